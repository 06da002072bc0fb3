//! Nobody, or no node, can reach the API server.

use ipnet::IpNet;

use super::{EKS, REFUSED, if_new};
use crate::finding::Findings;
use crate::model::{Defined, is_private};
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::Node;

const FOR_DOCUMENTATION: [&str; 3] = ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"];

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (cluster, faults) = (defined.cluster, &mut Faults::new(findings, REFUSED));
    let [public, private] = [&cluster.endpoint.public, &cluster.endpoint.private].map(Option::as_ref);
    let no_private = private.filter(|private| !private.value);
    if let Some((public, private)) = public.filter(|public| !public.value).zip(no_private) {
        let fault = "the API server would have neither public nor private access";
        faults.between(&public.place, &private.place, fault, "turn private access on");
    }
    if let Some(private) =
        no_private.filter(|private| cluster.endpoint.is_public_only_at_creation && !private.is_default())
    {
        let outcome = Outcome::warning("every eksctl command but `create cluster` refuses it");
        faults.by(outcome).at(
            &private.place,
            "`privateAccess` is off and `publicAccess` not written",
            "add `publicAccess: true`",
        );
    }

    let Some(list) = cluster.endpoint.public_ranges.as_ref().map(|ranges| ranges.node()) else { return };
    let ranges: Vec<_> = list.items().filter_map(Node::fact::<IpNet>).collect();
    for range in &ranges {
        let help = "list the public addresses that callers come from; private callers use private access";
        let is_in = |block: &&str| block.parse::<IpNet>().is_ok_and(|block| block.contains(&range.value));
        if is_private(range.value) {
            faults.by(EKS).at(&range.place, format!("public access range {} is private", range.value), help);
        } else if FOR_DOCUMENTATION.iter().any(is_in) {
            let fault = format!("public access range {} is reserved for documentation", range.value);
            faults.by(Outcome::warning("EKS refuses it unless it is replaced first")).at(&range.place, fault, help);
        }
    }
    let is_narrow = ranges.len() == list.items().len() && ranges.iter().all(|range| range.value.prefix_len() > 0);
    let has_nodes = !cluster.node_groups.is_empty() || !cluster.fargate_profiles.is_empty();
    if let Some(private) = no_private.filter(|_| is_narrow && has_nodes && !ranges.is_empty()) {
        let outcome = if_new(defined, Outcome::warning("nodes join only if their outgoing addresses are listed"));
        let fault = "public access is limited, and private access is off";
        faults.by(outcome).between(&list.key_place(), &private.place, fault, "turn private access on");
    }
}
