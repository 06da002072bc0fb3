//! Targets of type `instance` need a node port, and nodes.

use std::cell::LazyCell;
use std::collections::HashSet;

use crate::finding::{Findings, Repair, Severity};
use crate::model::{ALB_PREFIX, Applied, Balancers, Capacity, DefaultTargets, NLB_PREFIX, Object, Routes, Scope};
use crate::syntax::{Node, Place};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let default = LazyCell::new(|| Balancers::of(scope).default_targets());
    for alb in Balancers::of(scope).albs() {
        let mut seen = HashSet::new();
        for backend in alb.targets() {
            let Some((home, service)) = Routes::of(scope).backend(alb.ingress, &backend) else { continue };
            let written = alb.setting("target-type", Some(service));
            let is_default =
                written.is_absent() && alb.class.is_auto_mode.is_no() && !matches!(*default, DefaultTargets::Ip);
            if !(written.is("instance").is_yes() || is_default) || !seen.insert(std::ptr::from_ref(service)) {
                continue;
            }
            let place = if is_default { backend.name.node().place() } else { written.place() };
            let help = format!("set the annotation `{ALB_PREFIX}target-type: ip`");
            let kind = service.spec().get("type");
            if kind.str_or("ClusterIP") != Some("ClusterIP") {
                check_fargate(scope, alb.ingress, (home, service), place, help, findings);
                continue;
            }
            let (condition, shown) = match is_default.then(|| &*default) {
                Some(DefaultTargets::Instance(place)) => ("", Some(place)),
                Some(_) => (", unless the controller's default target type is `ip`", None),
                None if !scope.shares_cluster(home) => (", if both are applied to one cluster", None),
                None => ("", None),
            };
            let message = format!(
                "{} is ClusterIP, so it has no node port for `instance` targets and the controller cannot build the load balancer{condition}",
                service.label()
            );
            let repair = Repair::risky("Use `ip` targets").replace(&place, "instance", "ip").filter(|_| !is_default);
            findings
                .report(Severity::error_if(condition.is_empty()), place, message)
                .related(kind.place(), "ClusterIP")
                .related(backend.name.node().place(), "the backend")
                .related(shown.cloned().unwrap_or_default(), "the controller's default is `instance`")
                .object(alb.ingress.label())
                .discriminator(service.label())
                .repair(repair)
                .help(format!("{help}, or give the Service `type: NodePort`"));
        }
    }
    for (binding, backend) in Routes::of(scope).target_bindings() {
        if let Some((_, service)) =
            Routes::of(scope).backend(binding, &backend).filter(|(home, _)| scope.shares_cluster(home))
        {
            check_node_port(binding, binding.spec().get("targetType"), service, findings);
        }
    }
    for nlb in Balancers::of(scope).nlbs() {
        let (kind, target) = (nlb.annotation("type"), nlb.annotation("nlb-target-type"));
        if (nlb.is_claimed() & !kind.is("nlb-ip")).is_yes() {
            check_node_port(nlb.service, target, nlb.service, findings);
        }
        let is_default =
            target.is_absent() && nlb.class().is("eks.amazonaws.com/nlb").is_no() && kind.is("external").is_no();
        if kind.is("nlb-ip").is_no()
            && (target.is("instance").is_yes() || (is_default && !matches!(*default, DefaultTargets::Ip)))
        {
            let help =
                format!("set the annotations `{NLB_PREFIX}type: external` and `{NLB_PREFIX}nlb-target-type: ip`");
            let place = target.or(nlb.service.spec().get("type")).place();
            check_fargate(scope, nlb.service, (scope.applied, nlb.service), place, help, findings);
        }
    }
}

fn check_node_port(owner: &Object, target: Node<'_>, service: &Object, findings: &mut Findings) {
    let kind = service.spec().get("type");
    if target.is("instance").is_yes() && kind.str_or("ClusterIP") == Some("ClusterIP") {
        findings
            .error(
                target.place(),
                format!(
                    "{} is ClusterIP, so it has no node port for `instance` targets and gets no traffic",
                    service.label()
                ),
            )
            .related(kind.place(), "ClusterIP")
            .object(owner.label())
            .help("use `ip` targets, or give the Service `type: NodePort`");
    }
}

fn check_fargate(
    scope: &Scope<'_>,
    owner: &Object,
    (home, service): (&Applied, &Object),
    place: Place,
    help: String,
    findings: &mut Findings,
) {
    if Capacity::of(scope).fargate_selectors().next().is_none() {
        return;
    }
    let Some((pods, selector)) = home.pods_behind(service).find_map(|pods| Some((pods, scope.on_fargate(pods)?)))
    else {
        return;
    };
    let message = format!(
        "{} runs on Fargate, which has no instances to be targets, so it gets no traffic unless EC2 nodes pass it on",
        pods.object.label()
    );
    findings
        .warning(place, message)
        .related(selector.place.clone(), "sends the pods to Fargate")
        .related(service.spec().get("selector").key_place(), "the Service leads to them")
        .object(owner.label())
        .discriminator(service.label())
        .help(help);
}
