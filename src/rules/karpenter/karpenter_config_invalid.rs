//! A label or tag that Karpenter reserves, and a release that is too old for the cluster.

use crate::finding::Findings;
use crate::model::names::is_in_domain;
use crate::model::{
    Controller, ControllerVersion, Installed, KarpenterFloor, NodeClass, NodePool, Pools, Scope, current_label, rows,
};
use crate::rules::faults::{Faults, Outcome};
use crate::spelling;
use crate::syntax::Place;

const REFUSED: Outcome<'_> = Outcome::error("Karpenter's CRD refuses it");
const OWN_DOMAIN: &str = "use a domain of your own, or `node.kubernetes.io/`";
/// From this release on, a pool may set labels under `kubernetes.io` and `k8s.io`.
const OPEN_DOMAINS_SINCE: ControllerVersion = ControllerVersion(1, 9, None);
const OWN_TAGS: [&str; 3] = ["karpenter.sh/nodepool", "karpenter.sh/nodeclaim", "karpenter.k8s.aws/ec2nodeclass"];
/// New releases add labels that begin like this.
const GROWING: [&str; 4] = ["instance-", "capacity-", "placement-", "nitro-"];

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, REFUSED);
    // A CRD in the tree holds these rules itself, and is enforced as it stands.
    for pool in Pools::of(scope).node_pools().filter(|pool| scope.definitions(pool.0).is_empty()) {
        check_labels(scope, pool, faults.about(pool.0.node()));
    }
    for class in Pools::of(scope).node_classes().filter(|class| scope.definitions(class.0).is_empty()) {
        check_tags(class, faults.about(class.0.node()));
    }
    check_release(scope, findings);
}

fn check_labels(scope: &Scope<'_>, pool: NodePool<'_>, faults: &mut Faults<'_>) {
    let required = pool.requirements().items().map(|requirement| requirement.get("key"));
    for key in pool.labels().entries().map(|(key, _)| key).chain(required) {
        let Some(name) = key.str().filter(|name| *name != "karpenter.sh/capacity-type") else {
            continue;
        };
        let is_in = |domains: &[&str]| domains.iter().any(|domain| is_in_domain(name, domain));
        let is_standard = matches!(
            current_label(name),
            "kubernetes.io/arch" | "kubernetes.io/os" | "topology.kubernetes.io/zone" | "topology.kubernetes.io/region"
        ) || is_in(&["node.kubernetes.io", "node-restriction.kubernetes.io", "kops.k8s.io"])
            || name == "beta.kubernetes.io/instance-type";
        let (fault, help) = (format!("the label `{name}` is reserved"), OWN_DOMAIN);
        if let Some(own) = name.strip_prefix("karpenter.k8s.aws/") {
            check_aws_label(own, &key.place(), faults);
        } else if name == "kubernetes.io/hostname" || is_in(&["karpenter.sh", "karpenter.k8s.aws"]) {
            faults.at(&key.place(), fault, help);
        } else if is_in(&["kubernetes.io", "k8s.io"]) && !is_standard {
            match Pools::of(scope).karpenter_versions() {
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

fn check_tags(class: NodeClass<'_>, faults: &mut Faults<'_>) {
    let is_reserved = |name: &&str| name.starts_with("kubernetes.io/cluster") || OWN_TAGS.contains(name);
    for (key, _) in class.0.spec().get("tags").entries() {
        if let Some(name) = key.masked().as_deref().filter(is_reserved) {
            faults.at(&key.place(), format!("the tag `{name}` is reserved"), "remove it: Karpenter sets it itself");
        }
    }
}

fn check_aws_label(name: &str, place: &Place, faults: &mut Faults<'_>) {
    let known = rows(include_str!("../../../rules/data/karpenter-labels.txt")).flatten();
    let (outcome, help) = match spelling::nearest(name, known) {
        Some((same, 0)) if same == name => return,
        _ if name == "instance-type" => (REFUSED, "write `node.kubernetes.io/instance-type`".to_owned()),
        _ if name == "capacity-type" => (REFUSED, "write `karpenter.sh/capacity-type`".to_owned()),
        Some((meant, 0..=2)) => (REFUSED, format!("write `karpenter.k8s.aws/{meant}`")),
        _ if GROWING.iter().any(|start| name.starts_with(start)) => (
            Outcome::warning("Karpenter's CRD refuses it, unless it is newer than ekslint's tables"),
            "use one of Karpenter's well-known labels".to_owned(),
        ),
        _ => (REFUSED, OWN_DOMAIN.to_owned()),
    };
    faults.by(outcome).at(place, format!("the label `karpenter.k8s.aws/{name}` is reserved"), help);
}

fn check_release(scope: &Scope<'_>, findings: &mut Findings) {
    let Some(cluster) = &scope.facts.version else { return };
    for installed in Installed::all(scope).filter(|installed| installed.controller == Controller::Karpenter) {
        let Some((own, floor)) = installed.version.zip(KarpenterFloor::of(cluster.value)) else { continue };
        if own.value.is_before(floor.least) {
            let message = format!(
                "Karpenter {} does not support Kubernetes {}, and may fail to launch or remove nodes",
                own.value, cluster.value
            );
            findings
                .warning(own.place, message)
                .related(cluster.place.clone(), "the cluster's version")
                .object(installed.install.label())
                .help(format!("upgrade Karpenter to {} or later", floor.least));
        }
    }
}
