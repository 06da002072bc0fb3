//! A label that Karpenter reserves, and a release that is too old for the cluster.

use crate::finding::Findings;
use crate::model::names::is_in_domain;
use crate::model::{Controller, ControllerVersion, NodePool, Scope, Version, current_label, rows};
use crate::rules::faults::{Faults, Outcome};

const REFUSED: Outcome<'_> = Outcome::error("Karpenter's CRD refuses it");
/// From this release on, a pool may set labels under `kubernetes.io` and `k8s.io`.
const OPEN_DOMAINS_SINCE: ControllerVersion = ControllerVersion(1, 9, None);
/// How Karpenter's own well-known labels begin.
const WELL_KNOWN: [&str; 5] = [
    "karpenter.sh/capacity-type",
    "karpenter.k8s.aws/instance-",
    "karpenter.k8s.aws/capacity-",
    "karpenter.k8s.aws/placement-",
    "karpenter.k8s.aws/ec2nodeclass",
];

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, REFUSED);
    // A CRD in the tree holds these rules itself, and is enforced as it stands.
    for pool in scope.node_pools().filter(|pool| scope.definitions(pool.0).is_empty()) {
        check_labels(scope, pool, faults.about(pool.0.node()));
    }
    check_release(scope, findings);
}

fn check_labels(scope: &Scope<'_>, pool: NodePool<'_>, faults: &mut Faults<'_>) {
    let required = pool.requirements().items().map(|requirement| requirement.get("key"));
    for key in pool.labels().entries().map(|(key, _)| key).chain(required) {
        let Some(name) = key.str().filter(|name| !WELL_KNOWN.iter().any(|start| name.starts_with(start))) else {
            continue;
        };
        let is_in = |domains: &[&str]| domains.iter().any(|domain| is_in_domain(name, domain));
        let is_standard = matches!(
            current_label(name),
            "kubernetes.io/arch" | "kubernetes.io/os" | "topology.kubernetes.io/zone" | "topology.kubernetes.io/region"
        ) || is_in(&["node.kubernetes.io", "node-restriction.kubernetes.io", "kops.k8s.io"])
            || name == "beta.kubernetes.io/instance-type";
        let (fault, help) =
            (format!("the label `{name}` is reserved"), "use a domain of your own, or `node.kubernetes.io/`");
        if name == "kubernetes.io/hostname" || is_in(&["karpenter.sh", "karpenter.k8s.aws"]) {
            faults.at(&key.place(), fault, help);
        } else if is_in(&["kubernetes.io", "k8s.io"]) && !is_standard {
            match scope.karpenter_versions() {
                Some([oldest, _]) if !oldest.value.is_before(OPEN_DOMAINS_SINCE) => {}
                Some([_, newest]) if newest.value.is_before(OPEN_DOMAINS_SINCE) => {
                    faults.between(
                        &key.place(),
                        &newest.place,
                        format!("{fault} before Karpenter {OPEN_DOMAINS_SINCE}"),
                        help,
                    );
                }
                _ => drop(faults.by(Outcome::warning("Karpenter refuses it if it is older than 1.9")).at(
                    &key.place(),
                    fault,
                    help,
                )),
            }
        }
    }
}

fn check_release(scope: &Scope<'_>, findings: &mut Findings) {
    let Some(cluster) = &scope.facts.version else { return };
    for (_, install) in scope.own_installs().filter(|&(controller, _)| controller == Controller::Karpenter) {
        let table = rows(include_str!("../../../rules/data/karpenter-versions.txt"));
        let table = table
            .filter_map(|mut row| Some((row.next()?.parse::<Version>().ok()?, ControllerVersion::parse(row.next()?)?)));
        let least = table.filter(|(version, _)| *version <= cluster.value).map(|(_, least)| least).last();
        if let Some((own, least)) = install.version().zip(least).filter(|(own, least)| own.value.is_before(*least)) {
            findings
                .warning(
                    own.place,
                    format!(
                        "Karpenter {} does not support Kubernetes {}, and may fail to launch or remove nodes",
                        own.value, cluster.value
                    ),
                )
                .related(cluster.place.clone(), "the cluster's version")
                .object(install.label())
                .help(format!("upgrade Karpenter to {least} or later"));
        }
    }
}
