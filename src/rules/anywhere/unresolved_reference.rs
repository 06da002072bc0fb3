//! A Cluster refers to an object that is not there, or that is of the wrong kind or namespace.

use std::collections::HashSet;

use super::{Anywhere, Defined, Faults, Outcome, Provider, REFUSED, Route, by_cli, is_blank, is_used};
use crate::finding::Findings;
use crate::model::anywhere::references;
use crate::spelling;
use crate::syntax::{Dialect, Node};

const DATACENTERS: &str = "VSphereDatacenterConfig TinkerbellDatacenterConfig NutanixDatacenterConfig SnowDatacenterConfig \
    CloudStackDatacenterConfig DockerDatacenterConfig";

fn identity(object: Node<'_>) -> (Option<&str>, Option<&str>) {
    (object.get("kind").written(), object.at("metadata.name").written())
}

pub(super) fn check(fleet: &[Defined<'_>], findings: &mut [Findings]) {
    let all = fleet.iter().filter_map(|defined| defined.cluster.anywhere());
    let in_tree: HashSet<_> = all.flat_map(Anywhere::objects).map(identity).collect();
    for (defined, findings) in fleet.iter().zip(findings) {
        let Some(anywhere) = defined.cluster.anywhere().filter(|anywhere| anywhere.cluster.is_some()) else { continue };
        let faults = &mut Faults::new(findings, REFUSED);
        check_kinds(anywhere, faults);
        let own: HashSet<_> = anywhere.objects().map(identity).collect();
        // A document that is broken, or whose name is not known, may be the one.
        let file = defined.cluster.place.span().map(|span| &span.file);
        let documents = || file.into_iter().flat_map(|file| file.documents(Dialect::AnywhereCli));
        let is_whole = file.is_some_and(|file| file.faults.is_empty())
            && !documents().any(|document| document.at("metadata.name").is_unknown());
        for reference in anywhere.objects().flat_map(references).filter(|_| is_whole) {
            let Some((kind, name)) = reference.get("kind").str().zip(reference.get("name").str()) else { continue };
            let known = if anywhere.route == Route::Cli { &own } else { &in_tree };
            if known.contains(&(Some(kind), Some(name))) || name.is_empty() {
                continue;
            }
            let outcome = match anywhere.route {
                _ if kind == "TinkerbellTemplateConfig" => {
                    Outcome::warning("the default template is used, unless it is in the cluster already")
                }
                Route::Cli => Outcome::error("the CLI refuses it"),
                _ => Outcome::warning("the cluster is not reconciled unless it is there already"),
            };
            let alike = documents()
                .filter(|document| document.get("kind").is(kind).is_yes())
                .filter_map(|document| document.at("metadata.name").str());
            let help = spelling::nearest(name, alike).map_or(format!("add a {kind} of that name"), |(nearest, _)| {
                format!("add it, or refer to `{nearest}`")
            });
            faults.by(outcome).at(&reference.get("name").place(), format!("there is no {kind} named `{name}`"), help);
        }
        check_api_versions(anywhere, faults);
        check_namespaces(anywhere, faults);
    }
}

fn check_kinds(anywhere: &Anywhere, faults: &mut Faults<'_>) {
    let spec = anywhere.spec();
    faults.require(spec, "datacenterRef.kind datacenterRef.name", "a Cluster");
    faults.one_of(spec, "datacenterRef.kind", DATACENTERS);
    if let Some(datacenter) =
        spec.at("datacenterRef.kind").str().filter(|_| anywhere.provider().is_some_and(|own| own != Provider::Docker))
    {
        for group in anywhere.groups() {
            faults.require(
                group.node,
                if is_blank(group.node.get("machineGroupRef")) {
                    "machineGroupRef"
                } else {
                    "machineGroupRef.kind machineGroupRef.name"
                },
                &group.label(),
            );
            faults.one_of(group.node, "machineGroupRef.kind", &datacenter.replace("Datacenter", "Machine"));
        }
    }
    let providers = spec.get("identityProviderRefs").items().map(|reference| (reference, "OIDCConfig AWSIamConfig"));
    let git_ops = Some(spec.get("gitOpsRef")).filter(|reference| is_used(*reference));
    for (reference, kinds) in providers.chain(git_ops.map(|reference| (reference, "FluxConfig GitOpsConfig"))) {
        faults.require(reference, "kind name", "a reference");
        faults.one_of(reference, "kind", kinds);
    }
}

fn check_api_versions(anywhere: &Anywhere, faults: &mut Faults<'_>) {
    let mut versions =
        anywhere.objects().filter_map(|object| Some((object, object.get("apiVersion").fact::<String>()?)));
    let Some((_, home)) = versions.next() else { return };
    for (part, own) in versions.filter(|(_, own)| own.value != home.value) {
        let fault = "the object is not found, as its `apiVersion` is not the Cluster's";
        faults.about(part).by(by_cli(anywhere)).between(&own.place, &home.place, fault, "write the same in both");
    }
}

fn check_namespaces(anywhere: &Anywhere, faults: &mut Faults<'_>) {
    let mut objects = anywhere.objects();
    let Some(home) = objects.next().map(|cluster| cluster.at("metadata.namespace")) else { return };
    for part in objects {
        let (kind, own) = (part.get("kind").str().unwrap_or_default(), part.at("metadata.namespace"));
        let Some((one, other)) = home.str_or("").zip(own.str_or("")).filter(|(one, other)| one != other) else {
            continue;
        };
        // Applied, one that is left out comes from the command.
        let outcome = match (one, other) {
            _ if matches!(kind, "NutanixMachineConfig" | "SnowIPPool" | "TinkerbellTemplateConfig")
                && (one.is_empty() || other.is_empty()) =>
            {
                None
            }
            ("", _) | (_, "") => by_cli(anywhere),
            _ if anywhere.route == Route::Cli => by_cli(anywhere),
            _ => {
                Some(Outcome::warning("the cluster is not reconciled unless its own namespace has such an object too"))
            }
        };
        faults.about(part).by(outcome).between(
            &own.place(),
            &home.place(),
            format!("the {kind} is not in the Cluster's namespace"),
            "write the same `namespace` in every object, or in none",
        );
    }
}
