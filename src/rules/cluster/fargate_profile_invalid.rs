//! A Fargate profile that EKS does not take, or that leaves CoreDNS nowhere to run.

use super::{EKS, if_new};
use crate::finding::Findings;
use crate::model::Defined;
use crate::rules::faults::{Faults, Outcome};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (cluster, faults) = (defined.cluster, &mut Faults::new(findings, EKS));
    for profile in &cluster.fargate_profiles {
        if let Some(name) = profile.name.as_ref().filter(|name| name.value.starts_with("eks-")) {
            faults.at(&name.place, format!("profile name `{}` starts with `eks-`", name.value), "take another prefix");
        }
        if let Some(count) = profile.selectors.as_ref().filter(|count| !(1..=5).contains(&count.value)) {
            let help = "give each profile one to five; `*` in a namespace covers several";
            faults.at(&count.place, format!("the Fargate profile has {} selectors", count.value), help);
        }
        for (subnet, route) in profile.subnets.known.iter().filter_map(|it| Some((it, it.public_route()?))) {
            faults.between(
                &subnet.place,
                route,
                "a Fargate profile cannot use a public subnet",
                "list private subnets only",
            );
        }
    }
    let Some(first) = cluster.fargate_profiles.first() else { return };
    let has_nodes = !cluster.node_groups.is_empty() || cluster.has_unknown_nodes || !cluster.in_auto_mode().is_no();
    let runs_dns = cluster.fargate.iter().any(|selector| !selector.covers_namespace(Some("kube-system")).is_no());
    if !has_nodes && !cluster.is_hybrid() && !runs_dns && !cluster.fargate.is_empty() && !cluster.may_be_part() {
        let outcome = if_new(defined, Outcome::warning("CoreDNS has nowhere to run, unless nodes are added elsewhere"));
        let fault = "there are no nodes, and no profile selects `kube-system`";
        faults.by(outcome).at(&first.place, fault, "add a selector for `kube-system`");
    }
}
