//! A Fargate profile that EKS does not take, or that leaves CoreDNS nowhere to run.

use std::collections::HashSet;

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
    }
    let Some(config) = cluster.eksctl() else { return };
    let public: HashSet<_> =
        config.subnets().filter(|subnet| !subnet.private).filter_map(|subnet| subnet.get("id").str()).collect();
    let subnets = config.at("fargateProfiles").items().flat_map(|profile| profile.get("subnets").items());
    for subnet in subnets.filter(|subnet| subnet.str().is_some_and(|id| public.contains(id))) {
        faults.at(&subnet.place(), "a Fargate profile cannot use a public subnet", "list private subnets only");
    }
    let has_nodes = !cluster.node_groups.is_empty() || cluster.has_unknown_nodes || !cluster.in_auto_mode().is_no();
    let runs_dns = cluster.fargate.iter().any(|selector| !selector.covers_namespace(Some("kube-system")).is_no());
    if !has_nodes && !runs_dns && !cluster.fargate.is_empty() && !cluster.may_be_part() {
        let outcome = if_new(defined, Outcome::warning("CoreDNS has nowhere to run, if this file creates the cluster"));
        let fault = "there are no nodes, and no profile selects `kube-system`";
        faults.by(outcome).at(&config.at("fargateProfiles").key_place(), fault, "add a selector for `kube-system`");
    }
}
