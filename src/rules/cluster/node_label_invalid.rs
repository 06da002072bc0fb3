//! A label or a taint that a node cannot have.

use super::{EKS, REFUSED};
use crate::finding::Findings;
use crate::model::Defined;
use crate::model::names::{LABEL_KEY, LABEL_VALUE, is_for_kubelet};
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::Node;

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, REFUSED);
    for group in defined.cluster.anywhere().iter().flat_map(|anywhere| anywhere.groups()) {
        check_forms(group.node.get("labels"), faults);
    }
    for group in &defined.cluster.node_groups {
        for labels in group.labels.iter().map(|labels| labels.node()) {
            check_forms(labels, faults);
            for (key, name) in labels.entries().filter_map(|(key, _)| Some((key, key.str()?))) {
                let help = "use a domain of your own, or `node.kubernetes.io/`";
                let is_reserved =
                    ["kubernetes.io/", "k8s.io/", "eks.amazonaws.com/"].iter().any(|prefix| name.starts_with(prefix));
                if !is_for_kubelet(name) {
                    let outcome = Outcome::error("it is refused, or else the kubelet does not start");
                    faults.by(outcome).at(&key.place(), format!("a node may not give itself the label `{name}`"), help);
                } else if group.managed && is_reserved {
                    faults.by(EKS).at(&key.place(), format!("label `{name}` has a reserved prefix"), help);
                }
            }
        }
        for effect in &group.api_effects {
            faults.among(effect.node(), "`effect`", "NO_SCHEDULE PREFER_NO_SCHEDULE NO_EXECUTE");
        }
        for taint in group.taints.iter().flat_map(|taints| taints.node().items()) {
            faults.require(taint, "key effect", "a taint");
            faults.form(taint.get("key"), "the taint's key", LABEL_KEY);
            faults.form(taint.get("value"), "the taint's value", LABEL_VALUE);
            faults.one_of(taint, "effect", "NoSchedule PreferNoSchedule NoExecute");
        }
    }
}

fn check_forms(labels: Node<'_>, faults: &mut Faults<'_>) {
    for (key, value) in labels.entries() {
        faults.form(key, "the label's key", LABEL_KEY);
        faults.form(value, "the value", LABEL_VALUE);
    }
}
