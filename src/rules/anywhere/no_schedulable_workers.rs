//! The cluster's own components would have no node to run on.

use super::{Anywhere, Defined, Faults, Provider, is_blank};
use crate::model::Version;
use crate::syntax::Node;

pub(super) fn check(anywhere: &Anywhere, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let spec = anywhere.spec();
    if is_blank(spec.get("workerNodeGroupConfigurations")) {
        match anywhere.provider() {
            Some(Provider::Tinkerbell)
                if defined.cluster.version.as_ref().is_none_or(|own| own.value >= Version(22)) =>
            {
                faults.forbid(spec, "controlPlaneConfiguration.taints", spec, "in a cluster with no workers")
            }
            Some(_) => faults.require(spec, "workerNodeGroupConfigurations", "a cluster of this provider"),
            None => {}
        }
    }
    let repels = |taint: &Node<'_>| matches!(taint.get("effect").str(), Some("NoSchedule" | "NoExecute"));
    let taints: Option<Vec<_>> =
        anywhere.workers().map(|group| group.node.get("taints").items().find(repels)).collect();
    if let Some((first, others)) =
        taints.as_deref().and_then(<[_]>::split_first).filter(|_| anywhere.is_self_managed().is_yes())
    {
        let fault = "every worker group of a management cluster has a taint that keeps pods off";
        if let Some(finding) =
            faults.at(&first.get("effect").place(), fault, "leave one group without `NoSchedule` and `NoExecute`")
        {
            for other in others {
                finding.related(other.get("effect").place(), "so has this one");
            }
        }
    }
}
