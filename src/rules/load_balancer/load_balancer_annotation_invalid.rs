//! An annotation whose value the controller, or Elastic Load Balancing, refuses.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use ipnet::IpNet;

use super::{NOT_BUILT, actions, refusals};
use crate::finding::Findings;
use crate::model::names::Form;
use crate::model::{
    ALB_PREFIX, Alb, Balancers, Nlb, Object, Port, Routes, Scope, ServiceRef, Sought, comma_list, comma_pairs,
};
use crate::rules::faults::{Faults, Outcome};
use crate::spelling::is_stand_in;
use crate::syntax::Node;

const SCHEMES: &str = "internal internet-facing";

const GROUP_NAME: Form = Form {
    fits: |text| {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let is_word = text.starts_with(is_plain)
            && text.ends_with(is_plain)
            && text.chars().all(|c| is_plain(c) || "-.".contains(c));
        text.len() <= 63 && (is_word || is_stand_in(text))
    },
    what: "a group's name",
    help: "use at most 63 lower-case letters, digits, and inner hyphens and dots",
};

const NAME: Form = Form { fits: |text| text.len() <= 32, what: "a name of at most 32 characters", help: "shorten it" };

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for alb in Balancers::of(scope).albs() {
        let faults = &mut refusals(alb, findings);
        check_ingress(alb, faults);
        check_redirect(scope, alb, faults);
        check_target_groups(scope, alb, faults);
    }
    for nlb in Balancers::of(scope).nlbs().filter(|nlb| nlb.is_claimed().is_yes()) {
        check_service(nlb, Faults::new(findings, NOT_BUILT).about(nlb.service.node()));
    }
}

fn check_ingress(alb: Alb<'_>, faults: &mut Faults<'_>) {
    let own = |key| if alb.replacement(key).is_absent() { alb.annotation(key) } else { Node::unset() };
    actions::check_listeners(own("listen-ports"), faults);
    one_of(own("scheme"), "scheme", SCHEMES, faults);
    one_of(own("ip-address-type"), "ip-address-type", "ipv4 dualstack dualstack-without-public-ipv4", faults);
    ranges(own("inbound-cidrs"), faults);
    faults.form(own("load-balancer-name"), "`load-balancer-name`", NAME);
    if alb.class.is_auto_mode.is_no() {
        faults.by(NOT_BUILT).form(own("group.name"), "`group.name`", GROUP_NAME);
    }
    number(own("group.order"), "group.order", -1000..=1000, faults);
    number(own("ssl-redirect"), "ssl-redirect", 1..=65535, faults);
    let listeners = alb.listeners().into_iter().flatten();
    let of_listeners = listeners.map(|own| format!("listener-attributes.{}-{}", own.protocol(), own.port));
    for key in ["tags", "load-balancer-attributes"].map(str::to_owned).into_iter().chain(of_listeners) {
        pairs(alb.annotation(&key), &key, faults);
    }
    let backends = ServiceRef::of_ingress(alb.ingress);
    let actions = backends.iter().filter(|backend| backend.is_action().is_yes());
    for key in actions.filter_map(ServiceRef::name).map(|name| format!("actions.{name}")).collect::<BTreeSet<_>>() {
        actions::check_action(alb.annotation(&key), &key, faults);
    }
    for key in
        backends.iter().filter_map(ServiceRef::name).map(|name| format!("conditions.{name}")).collect::<BTreeSet<_>>()
    {
        actions::check_conditions(alb.annotation(&key), &key, faults);
    }
}

fn check_redirect<'a>(scope: &Scope<'a>, alb: Alb<'a>, faults: &mut Faults<'_>) {
    let written = alb.setting("ssl-redirect", None);
    let Some((port, listeners)) = written.fact::<i64>().and_then(|port| Some((port, alb.listeners()?))) else { return };
    let own = listeners.iter().rfind(|listener| listener.port == port.value);
    let fault = format!("`ssl-redirect` leads to port {}, where nothing listens with HTTPS", port.value);
    let help = format!(r#"add `{{"HTTPS": {}}}` to `listen-ports`"#, port.value);
    let listed = alb.annotation("listen-ports").place();
    match (own, alb.annotation("group.name").str()) {
        (Some(listener), _) if listener.is_secure => {}
        (None, _) if !alb.replacement("group.name").is_absent() => {}
        (None, Some(group))
            if Balancers::of(scope).has_secure_member(group, port.value)
                || scope.inventory.doubts(Sought::Anywhere) => {}
        (None, Some(_)) => {
            let outcome =
                Outcome::warning("the controller stops updating the group, unless a member outside the tree does");
            faults.by(outcome).between(&port.place, &listed, fault, help);
        }
        (None, None) if !alb.group().is_absent() => {}
        _ => faults.between(&port.place, &listed, fault, help),
    }
}

/// What a backend's Service may override.
fn check_target_groups(scope: &Scope<'_>, alb: Alb<'_>, faults: &mut Faults<'_>) {
    let mut seen = HashSet::new();
    let has_overrides = |service: &&Object| {
        service.annotations().is_open()
            || service.annotations().entries().any(|(key, _)| key.str().is_none_or(|key| key.starts_with(ALB_PREFIX)))
    };
    for backend in &alb.targets() {
        let service = Routes::of(scope).backend(alb.ingress, backend).map(|(_, service)| service).filter(has_overrides);
        if !seen.insert(service.map(std::ptr::from_ref)) {
            continue;
        }
        let setting = |key| alb.setting(key, service);
        for (key, values) in [
            ("target-type", "instance ip"),
            ("backend-protocol", "HTTP HTTPS"),
            ("backend-protocol-version", "HTTP1 HTTP2 GRPC"),
            ("healthcheck-protocol", "HTTP HTTPS"),
        ] {
            one_of(setting(key), key, values, faults);
        }
        pairs(setting("target-group-attributes"), "target-group-attributes", faults);
        let [interval, timeout] =
            [("healthcheck-interval-seconds", 5..=300, 15), ("healthcheck-timeout-seconds", 2..=120, 5)].map(
                |(key, range, default)| {
                    let written = setting(key);
                    (written, if written.is_absent() { Some(default) } else { number(written, key, range, faults) })
                },
            );
        if let Some((every, within)) = interval.1.zip(timeout.1).filter(|(every, within)| every <= within) {
            let fault = format!("the health check's interval of {every} seconds is not above its timeout of {within}");
            faults.between(
                &timeout.0.or(interval.0).place(),
                &interval.0.or(timeout.0).place(),
                fault,
                "make the interval longer than the timeout",
            );
        }
    }
}

fn check_service(nlb: Nlb<'_>, faults: &mut Faults<'_>) {
    let (scheme, addresses) = (nlb.annotation("scheme"), nlb.annotation("eip-allocations"));
    one_of(scheme, "aws-load-balancer-scheme", SCHEMES, faults);
    faults.form(nlb.annotation("name"), "`aws-load-balancer-name`", NAME);
    for key in ["attributes", "target-group-attributes", "additional-resource-tags"] {
        pairs(nlb.annotation(key), &format!("aws-load-balancer-{key}"), faults);
    }
    let cause = scheme.or(nlb.annotation("internal"));
    let (fault, help) = (
        "an internal load balancer cannot have Elastic IPs",
        "make the scheme `internet-facing`, or drop the addresses",
    );
    if addresses.is_set() && (cause.is("internal") | cause.is("true")).is_yes() {
        faults.between(&addresses.place(), &cause.place(), fault, help);
    } else if addresses.is_set() && cause.is_absent() {
        faults.by(Outcome::warning("with no scheme it is internal, unless the controller has another default")).at(
            &addresses.place(),
            fault,
            help,
        );
    }
    let private = nlb.annotation("private-ipv4-addresses");
    if private.is_set() && scheme.is("internet-facing").is_yes() {
        let fault = "only an internal load balancer can be given private addresses";
        faults.between(&private.place(), &scheme.place(), fault, "make the scheme `internal`, or drop the addresses");
    }
    let (subnets, count) = (nlb.annotation("subnets"), |list: Node<'_>| {
        Some(comma_list(list.str().filter(|text| !is_stand_in(text))?).count())
    });
    for key in ["eip-allocations", "private-ipv4-addresses"] {
        if let Some((own, wanted)) =
            count(nlb.annotation(key)).zip(count(subnets)).filter(|(own, wanted)| own != wanted)
        {
            let fault = format!("`{key}` lists {own} and `subnets` {wanted}");
            let finding = faults.at(&nlb.annotation(key).place(), fault, "give one address for each subnet");
            finding.map(|finding| finding.related(subnets.place(), "the subnets").discriminator("count"));
        }
    }
    let secure = nlb.annotation("ssl-ports");
    for port in comma_list(secure.str().unwrap_or_default()).map(Port::of_text) {
        if port.is_offered_by(nlb.service).is_no() {
            let fault = format!("`ssl-ports` lists {port}, which is no port of the Service");
            faults.between(
                &secure.place(),
                &nlb.service.spec().get("ports").key_place(),
                fault,
                "list only numbers and names under `ports`",
            );
        }
    }
}

fn one_of(written: Node<'_>, key: &str, values: &str, faults: &mut Faults<'_>) {
    if !written.str().is_some_and(|text| is_stand_in(text) && text.contains('_')) {
        faults.among(written, &format!("`{key}`"), values);
    }
}

/// Its value, if that is known and valid.
fn number(written: Node<'_>, key: &str, range: RangeInclusive<i64>, faults: &mut Faults<'_>) -> Option<i64> {
    let text = written.scalar().filter(|text| !is_stand_in(text))?;
    let value = text.parse().ok().filter(|value| range.contains(value));
    if value.is_none() {
        let help = format!("write a whole number from {} to {}", range.start(), range.end());
        faults.at(&written.place(), format!("`{key}` cannot be `{text}`"), help);
    }
    value
}

fn ranges(written: Node<'_>, faults: &mut Faults<'_>) {
    // A script may replace what has letters.
    let is_bad = |item: &&str| !item.contains(char::is_alphabetic) && item.parse::<IpNet>().is_err();
    if let Some(item) = comma_list(written.str().unwrap_or_default()).find(is_bad) {
        let help = "write ranges such as `192.0.2.1/32` with commas between them";
        faults.at(&written.place(), format!("`{item}` in `inbound-cidrs` is no CIDR"), help);
    }
}

fn pairs(written: Node<'_>, key: &str, faults: &mut Faults<'_>) {
    if let Some(Err(item)) = written.str().filter(|text| !is_stand_in(text)).map(comma_pairs) {
        faults.at(
            &written.place(),
            format!("`{item}` in `{key}` is no `key=value`"),
            "write `key=value` pairs with commas between them",
        );
    }
}
