//! The CNI manifest that is built into pulumi-eks before 3.0.0. Its images are in us-west-2, wherever the cluster is.

use semver::Version;

use super::stack::Record;
use crate::frontend::infrastructure::{Payload, Term};
use crate::model::LooseImage;
use crate::syntax::Value;

pub(super) const KIND: &str = "eks:index:VpcCni";

const REGISTRY: &str = "602401143452.dkr.ecr.us-west-2.amazonaws.com";

struct Image {
    input: &'static str,
    repository: &'static str,
    in_manifest_from: Version,
    has_input_from: Version,
}

const fn image(input: &'static str, repository: &'static str, from: Version, has_input_from: Version) -> Image {
    Image { input, repository, in_manifest_from: from, has_input_from }
}

static IMAGES: [Image; 3] = [
    image("image", "amazon-k8s-cni", Version::new(0, 16, 2), Version::new(0, 30, 0)),
    image("initImage", "amazon-k8s-cni-init", Version::new(0, 23, 0), Version::new(0, 35, 0)),
    image("nodeAgentImage", "amazon/aws-network-policy-agent", Version::new(2, 2, 0), Version::new(2, 3, 0)),
];

/// The images that `options` gives, and one that stands for all that it leaves as they are.
pub(super) fn images(record: &Record, version: Option<&Version>, options: &Term) -> Payload {
    // An unknown version is taken to have the two that nearly all have.
    let version = version.cloned().unwrap_or(Version::new(1, 0, 0));
    let loose = |image, how_to_change| LooseImage { image, owner: format!("VpcCni/{}", record.name), how_to_change };
    let used = IMAGES.iter().filter(|image| version >= image.in_manifest_from);
    let (left, given): (Vec<_>, Vec<_>) = used.partition(|image| options.get(image.input).is_null());
    let mut images: Vec<_> = given.iter().map(|image| loose(options.get(image.input).value(), None)).collect();
    if let Some(first) = left.first() {
        let place = record.head.clone();
        images.push(loose(Value::text(format!("{REGISTRY}/{}", first.repository), place), Some(help(&left, &version))));
    }
    Payload::Images(images)
}

fn help(left: &[&Image], version: &Version) -> String {
    let list = |each: fn(&Image) -> String| left.iter().map(|image| each(image)).collect::<Vec<_>>().join(", ");
    let by_input = match left.iter().rfind(|image| *version < image.has_input_from) {
        Some(image) => format!("{version} has no `{}`, which came in {}", image.input, image.has_input_from),
        None => {
            let inputs = list(|image| format!("`{}: {{registry}}/{}:TAG`", image.input, image.repository));
            format!("or give `vpcCniOptions` {inputs}")
        }
    };
    format!(
        "pulumi-eks takes {} from us-west-2 in every region: set `useDefaultVpcCni: true` on the cluster, or upgrade to pulumi-eks 3; {by_input}",
        list(|image| image.repository.to_owned())
    )
}
