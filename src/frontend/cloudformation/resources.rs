//! What each type of resource carries.

use std::path::Path;

use super::stacks::{Declared, Stacks};
use super::template::call;
use crate::finding::{Cause, Findings};
use crate::frontend::infrastructure::{
    Chart, Described, Kind, Objects, Origin, PLAIN_USER_DATA, Part, Payload, Resource, Target, Term, patched_images,
};
use crate::model::{Delivery, Handling, Manner, Release, Spelling};
use crate::source::Reference;
use crate::syntax::{Node, Place, Shape, Truth, Value};

/// Gives the resource its payload and its cluster.
pub(super) fn fill<'t>(stacks: &Stacks<'t>, declared: &Declared<'t>, resource: &mut Resource, findings: &mut Findings) {
    let written = declared.body.get("Properties");
    let kind = declared.body.get("Type").written().unwrap_or_default();
    let is_wrapped = matches!(kind, "Custom::AWSCDK-EKS-Cluster" | "Custom::AWSCDK-EKS-FargateProfile");
    let written = if is_wrapped { written.get("Config") } else { written };
    let all = || stacks.evaluate(declared.stack, written);
    let get = |name: &str| stacks.evaluate(declared.stack, written.get(name));
    let either = |name: &str| Some(get(name)).filter(|term| !term.is_null()).unwrap_or_else(|| get(&lower_first(name)));
    resource.payload = match kind {
        "Custom::AWSCDK-EKS-Cluster" => Payload::Aws(Kind::Cluster, Described::of(&all())),
        "Custom::AWSCDK-EKS-FargateProfile" => Payload::Aws(Kind::Part(Part::FargateProfile), Described::of(&all())),
        "AWS::EC2::LaunchTemplate" => {
            let given = written.at("LaunchTemplateData.UserData");
            let encoded = call(given).filter(|(function, _)| *function == "Base64");
            let plain = encoded.map(|(_, text)| stacks.argument(declared.stack, given, text).value());
            Payload::Aws(
                Kind::LaunchTemplate,
                Described::of(&all()).with(&["LaunchTemplateData", PLAIN_USER_DATA], plain),
            )
        }
        _ if let Some(kind) = Kind::in_cloudformation(kind) => Payload::Aws(kind, Described::of(&all())),
        "Custom::AWSCDK-EKS-KubernetesResource" => manifest(&get, findings),
        "Custom::AWSCDK-EKS-HelmChart" => chart(&get, findings),
        "Custom::AWSCDK-EKS-KubernetesPatch" => match document(&get("ApplyPatchJson"), findings) {
            Some(patch) => patched_images(patch.node(), &resource.name),
            None => Payload::Nothing,
        },
        "AWSQS::Kubernetes::Resource" | "AWSQS::Kubernetes::Helm" => Payload::Unread(
            Cause::Program,
            "a resource of a registry extension",
            "check what it applies with `ekslint check -`",
        ),
        "AWS::CloudFormation::Stack" if declared.inner.is_none() && !is_plumbing(declared) => Payload::Unread(
            Cause::RemoteModule,
            "a nested stack whose template is not at hand",
            "name the template by a path in `TemplateURL`, or run `cdk synth` again",
        ),
        "" => Payload::Unread(Cause::Program, "resources that a macro makes", "check the processed template"),
        _ => Payload::Nothing,
    };
    // Stacks that name no account may each go to another.
    resource.account = Some(declared.stack.to_string());
    let name = match resource.payload {
        Payload::Nothing => return,
        Payload::Aws(Kind::Cluster, _) => either("Name"),
        _ => either("ClusterName"),
    };
    resource.target = match name {
        Term::Unknown(Origin::Resource(at), _) => Target::Resource(at),
        name if name.is_null() => Target::Any,
        name => Target::Named(name.identity(), stacks.all[declared.stack].top.environment.clone()),
    };
}

/// The CDK's own resources spell properties as the EKS API does.
fn lower_first(name: &str) -> String {
    name.split_at_checked(1).map(|(first, rest)| first.to_ascii_lowercase() + rest).unwrap_or_default()
}

/// The stacks of the CDK's own Lambda functions.
fn is_plumbing(declared: &Declared<'_>) -> bool {
    declared.id.written().is_some_and(|id| id.contains("awscdkawseks") || id.contains("KubectlProvider"))
}

fn document(text: &Term, findings: &mut Findings) -> Option<Value> {
    text.documents(findings)?.into_iter().next()
}

const UNVALIDATED: Delivery = Delivery { keeps_copy: Truth::Yes, ..Delivery::LENIENT };

fn manifest(get: &dyn Fn(&str) -> Term, findings: &mut Findings) -> Payload {
    let Some(list) = document(&get("Manifest"), findings).filter(|list| list.node().shape() == Shape::List) else {
        return Payload::Unread(
            Cause::UnknownValue,
            "a manifest that is not known before the deploy",
            "keep tokens inside its strings",
        );
    };
    let objects = list.node().items().flat_map(|item| {
        let is_list = item.get("kind").str() == Some("List");
        item.get("items").items().filter(move |_| is_list).chain((!is_list).then_some(item))
    });
    Payload::Objects(Objects {
        values: (0..).zip(objects.map(Node::to_value)).collect(),
        handling: Handling {
            must_be_new: get("Overwrite").switch().value.is_no(),
            // With no validation, kubectl lets the server drop the fields that it does not know.
            delivery: (!get("SkipValidation").switch().value.is_no()).then_some(&UNVALIDATED),
            ..Handling::default()
        },
        namespace: None,
    })
}

fn chart(get: &dyn Fn(&str) -> Term, findings: &mut Findings) -> Payload {
    let (text, asset) = (get("Values"), get("ChartAssetURL"));
    let values = if text.is_null() { Some(text.value()) } else { document(&text, findings) };
    if values.is_none() {
        findings.unchecked(
            &text.place(),
            Cause::UnknownValue,
            "values that are not known before the deploy",
            "keep tokens inside strings",
        );
    }
    let reference = chart_reference(&["Repository", "Chart", "Version"].map(|key| get(key).value()));
    Payload::Chart(Box::new(Chart {
        name: get("Release").value(),
        chart: if asset.is_null() { get("Chart").value() } else { Value::unknown(asset.place()) },
        version: get("Version").value(),
        repository: get("Repository").value(),
        namespace: get("Namespace").value(),
        values: values.unwrap_or_else(|| Value::unknown(text.place())),
        spelling: Spelling::new("add `{yaml}` to the `values` of the construct"),
        creates_namespace: get("CreateNamespace").switch(),
        layers: Vec::new(),
        skips_crds: get("SkipCrds").switch().value.is_yes(),
        is_stored: true,
        manner: Manner {
            returns_early: (get("Wait").switch().value | get("Atomic").switch().value).is_no(),
            ..Manner::default()
        },
        switch: Place::default(),
        reference: reference.filter(|_| asset.is_null()),
    }))
}

/// The CDK's handler pulls an `oci://` repository as it stands, so there it ends with the chart's name.
fn chart_reference([repository, chart, version]: &[Value; 3]) -> Option<Reference> {
    let repository = repository.node().str_or("")?;
    let [repository, chart] =
        if repository.starts_with("oci://") { ["", repository] } else { [repository, chart.node().str()?] };
    let reference = Reference::chart(repository, chart, Release::version_text(version.node())?, Path::new(""))?;
    reference.remote().is_some().then_some(reference)
}
