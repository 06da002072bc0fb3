//! A class's parameters make its driver refuse every claim.

use crate::finding::{Findings, Repair};
use crate::model::{Claim, Driver, Quantity, Scope, Volumes, rows};
use crate::rules::faults::{Faults, Outcome};
use crate::spelling;
use crate::syntax::Node;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for class in scope.applied.of_kind("storage.k8s.io", "StorageClass") {
        if class.node().get("provisioner").is("ebs.csi.aws.com").is_yes() {
            let outcome = Outcome::warning("the driver refuses its claims, unless it is newer than ekslint's tables");
            check_ebs(class.node().get("parameters"), Faults::new(findings, outcome).about(class.node()));
        }
    }
    for claim in Volumes::of(scope).dynamic_claims() {
        let Some(class) = Volumes::of(scope).provisioning(claim) else { continue };
        if class.driver.value != Driver::Efs {
            check_iops(claim, |key| class.parameter(key), findings);
            continue;
        }
        let lacks_id = ["fileSystemId", "fileSystemIdConfigRef", "fileSystemIdSecretRef"]
            .iter()
            .all(|key| class.parameter(key).is_absent());
        let lacking = if class.parameter("provisioningMode").is_absent() {
            "provisioningMode"
        } else if lacks_id {
            "fileSystemId"
        } else {
            continue;
        };
        findings
            .warning(claim.place(), format!("the claim's class has no `{lacking}`, so it stays Pending unless a volume is made for it elsewhere"))
            .related(class.driver.place, "the class")
            .object(claim.owner.label())
            .help("give the class `provisioningMode: efs-ap`, `fileSystemId` and `directoryPerms`, or add a PersistentVolume");
    }
}

/// `capIOPS` in `pkg/cloud/cloud.go` of kubernetes-sigs/aws-ebs-csi-driver.
fn check_iops<'a>(claim: Claim<'a>, parameter: impl Fn(&str) -> Node<'a>, findings: &mut Findings) {
    const FEWEST: f64 = 100.0;
    const GIB: f64 = (1u64 << 30) as f64;
    let size = claim.spec().at("resources.requests.storage").fact::<Quantity>();
    let Some((size, per_gib)) = size.zip(parameter("iopsPerGB").fact::<u32>()) else { return };
    let iops = (size.value.0 / GIB).ceil() * f64::from(per_gib.value);
    let is_provisioned = matches!(parameter("type").str(), Some("io1" | "io2"));
    let raises = ["allowAutoIOPSPerGBIncrease", "allowAutoIOPSIncreaseOnModify"].map(|key| parameter(key).is("true"));
    let is_as_written = raises.iter().all(|on| on.is_no()) && claim.spec().get("volumeAttributesClassName").is_absent();
    if is_provisioned && is_as_written && iops < FEWEST {
        let message = format!(
            "the claim comes to {iops} IOPS and its type needs {FEWEST}, so it stays Pending unless EBS lowers that limit"
        );
        findings
            .warning(size.place, message)
            .related(per_gib.place, "for each GiB")
            .object(claim.owner.label())
            .help("give the class `allowAutoIOPSPerGBIncrease: \"true\"`, or ask for more storage");
    }
}

fn check_ebs(parameters: Node<'_>, faults: &mut Faults<'_>) {
    let known = || rows(include_str!("../../../rules/data/ebs-parameters.txt")).flatten();
    for (key, _) in parameters.entries() {
        let Some(name) =
            key.str().filter(|name| !name.starts_with("tagSpecification") && !name.starts_with("csi.storage.k8s.io/"))
        else {
            continue;
        };
        let Some((nearest, edits @ 1..)) = spelling::nearest(name, known()) else { continue };
        let (help, repair) = match edits <= 2 {
            true => (
                format!("write `{nearest}`"),
                Repair::risky(format!("Write `{nearest}`")).replace(&key.place(), name, nearest),
            ),
            false => ("remove it".to_owned(), None),
        };
        faults.at(&key.place(), format!("EBS has no parameter `{name}`"), help).map(|finding| finding.repair(repair));
    }
    let kind = parameters.get_in_any_case("type");
    if kind.is("io1").is_yes() && ["iops", "iopsPerGB"].iter().all(|key| parameters.get_in_any_case(key).is_absent()) {
        let outcome =
            Outcome::warning("EC2 refuses the volume, unless the claim brings them in a VolumeAttributesClass");
        faults.by(outcome).at(&kind.place(), "type `io1` is given no IOPS", "set `iops` or `iopsPerGB`");
    }
}
