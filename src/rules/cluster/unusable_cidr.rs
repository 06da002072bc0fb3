//! A range is of a size or a kind that its use does not allow.

use super::{EKS, REFUSED, if_new};
use crate::finding::Findings;
use crate::model::anywhere::{Anywhere, Role};
use crate::model::names::CIDR;
use crate::model::{Defined, Range, RangeRole, is_private};
use crate::rules::faults::{Faults, Outcome};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (cluster, faults) = (defined.cluster, &mut Faults::new(findings, REFUSED));
    let sized = |faults: &mut Faults<'_>, range: &Range, widest: u8, narrowest: u8| {
        let fits = (widest..=narrowest).contains(&range.net.prefix_len()) || range.net.addr().is_ipv6();
        if !fits {
            faults.at(
                &range.place,
                format!("{range} is of the wrong size"),
                format!("its prefix must be from /{widest} to /{narrowest}"),
            );
        }
        fits
    };
    for range in &cluster.network.ranges {
        let is_remote = matches!(range.role, RangeRole::RemoteNodes | RangeRole::RemotePods);
        let must_be_private = match (range.role, cluster.anywhere()) {
            (RangeRole::Pods, Some(anywhere)) => {
                check_pods(anywhere, range, faults);
                false
            }
            (RangeRole::Services, Some(_)) => {
                sized(faults, range, 12, 28);
                false
            }
            (RangeRole::Services, None) => sized(&mut faults.by(if_new(defined, EKS)), range, 12, 24),
            _ if is_remote && range.net.addr().is_ipv6() => {
                faults.by(EKS).at(&range.place, format!("{range} is not IPv4"), "take an IPv4 range");
                false
            }
            _ => is_remote && sized(&mut faults.by(EKS), range, 8, 32),
        };
        if must_be_private && !is_private(range.net) {
            let outcome = Outcome::warning("EKS documents only private ranges here, and may refuse it");
            faults.by(outcome).at(
                &range.place,
                format!("{range} is not private"),
                "take one within 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16",
            );
        }
    }
    cluster.network.written_services.iter().for_each(|range| faults.form(range.node(), "the service range", CIDR));
    for (block, narrowest) in &cluster.network.new_vpc {
        sized(&mut faults.by(if_new(defined, REFUSED)), block, 16, *narrowest);
    }
    if let Some(spec) = cluster.anywhere().map(Anywhere::spec) {
        for path in ["clusterNetwork.pods.cidrBlocks", "clusterNetwork.services.cidrBlocks"] {
            faults.require(spec, path, "a Cluster");
            if spec.at(path).items().len() > 1 {
                faults.field(spec, path, "has several ranges", "keep one");
            }
            spec.at(path).items().for_each(|block| faults.form(block, "the range", CIDR));
        }
    }
}

/// Each node takes one block of the pod range.
fn check_pods(anywhere: &Anywhere, range: &Range, faults: &mut Faults<'_>) {
    let written = anywhere.spec().at("clusterNetwork.nodes.cidrMaskSize");
    let Some(mask) = written.int_or(24) else { return };
    let bits = mask.saturating_sub(i64::from(range.net.prefix_len()));
    let place = if written.is_set() { written.place() } else { range.place.clone() };
    if !(1..=16).contains(&bits) {
        let help = "the node mask, `nodes.cidrMaskSize`, must be 1 to 16 bits longer than the pod range's prefix";
        return faults.between(
            &range.place,
            &place,
            format!("{range} cannot be cut into /{mask} blocks for the nodes"),
            help,
        );
    }
    let groups = || anywhere.groups().filter(|group| group.role != Role::Etcd);
    let nodes = groups().filter_map(|group| group.count()).fold(0, i64::saturating_add);
    let most = groups().filter_map(|group| group.node.at("autoscalingConfiguration.maxCount").int().max(group.count()));
    let (most, blocks) = (most.fold(1, i64::saturating_add), 1 << bits);
    let (outcome, needed) = match () {
        () if blocks < nodes => (Outcome::error("the others never get ready"), nodes),
        () if blocks < most => {
            (Outcome::warning("it runs out if the groups grow to their limits and one node is replaced"), most)
        }
        () => return,
    };
    let fault = format!("{range} has a /{mask} block for {blocks} nodes, of {needed}");
    faults.by(outcome).between(&range.place, &place, fault, "widen the pod range, or raise `nodes.cidrMaskSize`");
}
