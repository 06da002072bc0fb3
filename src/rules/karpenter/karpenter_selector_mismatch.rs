//! A pool or a class refers to something, and finds nothing or too much.

use wildmatch::WildMatch;

use crate::finding::{Findings, Repair};
use crate::model::{Balancers, Controller, DISCOVERY_TAG, Installs, Names, NodeClass, Pools, Reference, Scope, Tags};
use crate::rules::references::slips;
use crate::syntax::{Node, Value};

/// The tags of the resources of one kind.
type Tagged = fn(&Tags) -> &[Value];

const SELECTORS: [(&str, &str, Tagged); 2] = [
    ("subnetSelectorTerms", "subnet", |tags| &tags.subnets),
    ("securityGroupSelectorTerms", "security group", |tags| &tags.security_groups),
];

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let names = Names::of(scope);
    for reference in names.required("karpenter-selector-mismatch").filter(|own| !names.is_supplied(own)) {
        match names.slip(&reference) {
            Some(slip) => slips::report(&reference, slip, findings),
            None => check_class_name(scope, &reference, findings),
        }
    }
    for class in Pools::of(scope).node_classes() {
        for (key, what, tagged) in SELECTORS {
            check_discovery(scope, class, class.0.spec().get(key), what, tagged, findings);
            class.0.spec().get(key).items().for_each(|term| check_ids(class, term, what, findings));
        }
        check_cluster_tag(scope, class, findings);
    }
}

fn check_class_name<'a>(scope: &Scope<'a>, reference: &Reference<'a>, findings: &mut Findings) {
    let Reference { kind, name, .. } = *reference;
    let group = if kind == "NodeClass" { "eks.amazonaws.com" } else { "karpenter.k8s.aws" };
    let other =
        scope.applied.of_kind(group, kind).next().or_else(|| Some(scope.inventory.of_kind(group, kind).next()?.1));
    if let Some(other) = other.filter(|_| scope.has_object(kind, None, name).is_no()) {
        findings
            .warning(
                reference.place(),
                format!("no {kind} is called `{name}`, so the pool is never ready unless that class is made elsewhere"),
            )
            .related(other.node().at("metadata.name").place(), "the tree has this one")
            .object(reference.referrer.label())
            .help(format!("name a class of the tree, or list `{kind}/{name}` under `existing-objects`"));
    }
}

/// Terms are alternatives, so each of them must miss.
fn check_discovery(
    scope: &Scope<'_>,
    class: NodeClass<'_>,
    terms: Node<'_>,
    what: &str,
    tagged: Tagged,
    findings: &mut Findings,
) {
    let Some(wanted) = terms.items().next().map(|term| term.get("tags").get(DISCOVERY_TAG)) else { return };
    let misses = |given: &str| {
        terms.items().all(|term| {
            term.get("tags").get(DISCOVERY_TAG).str().is_some_and(|wanted| !WildMatch::new(wanted).matches(given))
        })
    };
    let Some(given) = scope.in_every_cluster(|cluster| {
        let given = tagged(&cluster.tags).iter().map(|tags| tags.node().get(DISCOVERY_TAG));
        let mut given = given.filter(|tag| !tag.is_absent());
        given.clone().all(|tag| tag.str().is_some_and(misses)).then(|| given.next()?.fact::<String>())?
    }) else {
        return;
    };
    let text = wanted.str().unwrap_or_default();
    findings
        .warning(wanted.place(), format!("the cluster's `{DISCOVERY_TAG}` is `{}` and not `{text}`, so no {what} is found unless one is tagged elsewhere", given.value))
        .related(given.place, "the cluster's tag")
        .object(class.0.label())
        .repair(Repair::risky(format!("Select `{}`", given.value)).replace(&wanted.place(), text, &given.value))
        .help(format!("write `{}`", given.value));
}

fn check_ids(class: NodeClass<'_>, term: Node<'_>, what: &str, findings: &mut Findings) {
    let is_id = |text: &&str| {
        let digits = text.strip_prefix("subnet-").or(text.strip_prefix("sg-"));
        digits.is_some_and(|digits| matches!(digits.len(), 8 | 17) && digits.chars().all(|c| c.is_ascii_hexdigit()))
    };
    for (value, id) in term.get("tags").entries().filter_map(|(_, value)| Some((value, value.str().filter(is_id)?))) {
        findings
            .warning(
                value.place(),
                format!("`{id}` stands as a tag's value, so no {what} is found unless one is tagged with that id"),
            )
            .object(class.0.label())
            .help(format!("write the term as `- id: {id}`"));
    }
}

fn check_cluster_tag(scope: &Scope<'_>, class: NodeClass<'_>, findings: &mut Findings) {
    let has_load_balancers = || {
        scope.inventory.of_kind("networking.k8s.io", "Ingress").next().is_some()
            || Balancers::of(scope).nlbs().next().is_some()
            || !Installs::of(scope).installs(Controller::LoadBalancer).is_empty()
    };
    for term in class.0.spec().get("securityGroupSelectorTerms").items() {
        let tags: Vec<_> = term.get("tags").entries().collect();
        let &[(key, wanted)] = tags.as_slice() else { continue };
        let Some(name) = key.written().filter(|name| name.starts_with("kubernetes.io/cluster/")) else { continue };
        if !has_load_balancers() {
            continue;
        }
        // EKS gives its own cluster security group this tag, so any group of the tree that has it is a second one.
        // https://docs.aws.amazon.com/eks/latest/userguide/sec-group-reqs.html
        let is_selected = |value: &str| wanted.str().is_some_and(|wanted| WildMatch::new(wanted).matches(value));
        let second = scope.in_every_cluster(|cluster| {
            let mut given = cluster.tags.security_groups.iter().map(|tags| tags.node().get(name));
            given.find(|tag| tag.str().is_some_and(is_selected) && is_selected("owned"))
        });
        let outcome = "nodes get them all and the load balancer controller cannot register their pods";
        let finding = match second {
            Some(tag) => findings
                .warning(
                    key.place(),
                    format!("EKS's own security group and another have the cluster's tag, so {outcome}"),
                )
                .related(tag.place(), "the other group's tag"),
            None => findings.info(key.place(), format!("if several security groups have the cluster's tag, {outcome}")),
        };
        finding
            .object(class.0.label())
            .help(format!("select by `{DISCOVERY_TAG}`, by `aws:eks:cluster-name` or by `id`"));
    }
}
