//! The Ingresses of a group share one load balancer, so they must agree on what it is like.

use std::collections::{BTreeSet, HashMap};

use crate::finding::Findings;
use crate::model::{Alb, Scope, comma_list, comma_pairs};
use crate::syntax::{Fact, Node};

const EXCLUSIVE: [&str; 7] =
    ["scheme", "load-balancer-name", "ip-address-type", "subnets", "security-groups", "wafv2-acl-arn", "ssl-redirect"];
/// Maps that merge by key, each with the field of IngressClassParams that overrides its keys.
const MAPS: [(&str, &str); 2] = [("load-balancer-attributes", "loadBalancerAttributes"), ("tags", "tags")];

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let mut first: HashMap<(&str, String), (Alb<'_>, Fact<String>)> = HashMap::new();
    for alb in scope.albs() {
        let Some(group) = alb.group().str().filter(|name| !name.is_empty()) else { continue };
        for (subject, own) in settings(alb) {
            let (other, theirs) = first.entry((group, subject.clone())).or_insert_with(|| (alb, own.clone()));
            // Two copies of one Ingress are alternatives.
            let is_copy =
                other.ingress.name() == alb.ingress.name() && !other.ingress.shares_namespace(alb.ingress).is_no();
            if theirs.value == own.value || is_copy {
                continue;
            }
            let fault = format!(
                "in group `{group}`, {subject} is `{}` here and `{}` in {}",
                own.value,
                theirs.value,
                other.ingress.label()
            );
            let help = "keep it on one member only, or give this Ingress a group of its own";
            if let Some(finding) = super::refusals(alb, findings).at(&own.place, fault, help) {
                finding
                    .related(theirs.place.clone(), "the other member")
                    .related(alb.group().place(), "the group")
                    .discriminator(subject);
            }
        }
    }
}

/// What it says of the shared load balancer, each under the words by which a message names it.
fn settings(alb: Alb<'_>) -> Vec<(String, Fact<String>)> {
    let own = |key: &str| {
        let written = alb.annotation(key);
        let text = written.scalar().filter(|_| alb.replacement(key).is_absent())?;
        let items: Vec<_> = comma_list(&text).collect::<BTreeSet<_>>().into_iter().collect();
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
        let protocol = if listener.is_secure { "HTTPS" } else { "HTTP" };
        let namespace = alb.ingress.namespace().map(|name| format!(" in {name}")).unwrap_or_default();
        let of_port = [
            ("the protocol", Some(Fact::new(protocol.to_owned(), alb.annotation("listen-ports").place()))),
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
