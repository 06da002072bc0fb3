//! The Ingresses of a group share one load balancer, so they must agree on what it is like.

use std::collections::{BTreeMap, HashMap};

use crate::finding::Findings;
use crate::model::{Alb, Balancers, Scope, comma_list, comma_pairs};
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::{Fact, Node};

const EXCLUSIVE: [&str; 7] =
    ["scheme", "load-balancer-name", "ip-address-type", "subnets", "security-groups", "wafv2-acl-arn", "ssl-redirect"];
/// Maps that merge by key, each with the field of IngressClassParams that overrides its keys.
const MAPS: [(&str, &str); 2] = [("load-balancer-attributes", "loadBalancerAttributes"), ("tags", "tags")];
const IF_BOTH: Outcome<'_> = Outcome::warning("the controller stops updating the group if both are applied");

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for alb in Balancers::of(scope).albs() {
        if let Some(group) = alb.group().str().filter(|name| !name.is_empty()) {
            groups.entry((group, alb.class.is_auto_mode.is_yes())).or_default().push(alb);
        }
    }
    for ((group, _), members) in groups {
        let (mut first, mut elsewhere) = (HashMap::new(), HashMap::new());
        for alb in Balancers::of(scope).earlier_members(group).into_iter().filter(|alb| alb.group().is(group).is_yes())
        {
            for (subject, own) in settings(alb) {
                elsewhere.entry(subject).or_insert((alb, own));
            }
        }
        for alb in members {
            for (subject, own) in settings(alb) {
                let differs = |(other, theirs): &&(Alb<'_>, Fact<String>)| {
                    // Two copies of one Ingress are alternatives.
                    theirs.value != own.value
                        && (other.ingress.name() != alb.ingress.name()
                            || other.ingress.shares_namespace(alb.ingress).is_no())
                };
                let near = Some(&*first.entry(subject.clone()).or_insert_with(|| (alb, own.clone()))).filter(differs);
                let Some((other, theirs)) = near.or(elsewhere.get(&subject).filter(differs)) else { continue };
                let fault = format!(
                    "in group `{group}`, {subject} is `{}` here and `{}` in {}",
                    own.value,
                    theirs.value,
                    other.ingress.label()
                );
                let help = "keep it on one member only, or give this Ingress a group of its own";
                let mut faults = Faults::new(findings, if near.is_some() { super::GROUP_STOPS } else { IF_BOTH });
                if let Some(finding) = faults.about(alb.ingress.node()).at(&own.place, fault, help) {
                    finding
                        .related(theirs.place.clone(), "the other member")
                        .related(alb.group().place(), "the group")
                        .discriminator(subject);
                }
            }
        }
    }
}

/// What it says of the shared load balancer, each under the words by which a message names it.
fn settings(alb: Alb<'_>) -> Vec<(String, Fact<String>)> {
    let has_acl_name = !alb.annotation("wafv2-acl-name").or(alb.class.params.get("wafv2AclName")).is_absent();
    let own = |key: &str| {
        let written = alb.setting(key, None);
        let text = written.scalar().filter(|_| key != "wafv2-acl-arn" || !has_acl_name)?;
        let mut items: Vec<_> = comma_list(&text).collect();
        // The controller compares security groups in their order.
        if key != "security-groups" {
            items.sort_unstable();
            items.dedup();
        }
        (!items.is_empty()).then(|| Fact::new(items.join(","), written.place()))
    };
    let mut found: Vec<_> = EXCLUSIVE.iter().filter_map(|key| Some((format!("`{key}`"), own(key)?))).collect();
    for (key, field) in MAPS {
        let (written, overrides) = (alb.annotation(key), alb.class.params.get(field));
        let is_settled =
            |name: &str| overrides.is_open() || overrides.items().any(|item| !item.get("key").is(name).is_no());
        let pairs = written.str().and_then(|text| comma_pairs(text).ok()).into_iter().flatten();
        for (name, value) in pairs.filter(|(name, _)| !is_settled(name)) {
            let place = written.place().narrow(&format!("{name}={value}")).unwrap_or_else(|| written.place());
            found.push((format!("`{name}` of `{key}`"), Fact::new(value, place)));
        }
    }
    let default: Node<'_> = alb.ingress.spec().get("defaultBackend").or(alb.ingress.spec().get("backend"));
    for listener in alb.listeners().into_iter().flatten() {
        let namespace = alb.ingress.namespace().map(|name| format!(" in {name}")).unwrap_or_default();
        let of_port = [
            ("the protocol", Some(Fact::new(listener.protocol().to_owned(), alb.annotation("listen-ports").place()))),
            ("`ssl-policy`", own("ssl-policy").filter(|_| listener.is_secure)),
            ("`inbound-cidrs`", own("inbound-cidrs")),
            (
                "the owner of the default backend",
                default.is_set().then(|| Fact::new(alb.ingress.label() + &namespace, default.key_place())),
            ),
        ];
        found.extend(
            of_port.into_iter().filter_map(|(what, value)| Some((format!("{what} of port {}", listener.port), value?))),
        );
    }
    found
}
