//! What the API server demands of a pod's containers, taken together.

use super::refused;
use crate::finding::Findings;
use crate::model::{Quantity, Workload};
use crate::syntax::{Fact, Node};

pub(super) fn check(workload: Workload<'_>, findings: &mut Findings) {
    let pod = workload.pod();
    if !is_distinct(workload) {
        let names = workload.containers().map(|container| container.get("name"));
        let known = names.filter_map(|name| Some(Fact::new(name.str()?.to_owned(), name.place())));
        refused(findings, "duplicate-entry").unique(known, "the container");
    }
    for container in workload.containers() {
        resources(container.get("resources"), findings);
        sleep(container.at("lifecycle.preStop.sleep.seconds"), pod, findings);
        if pod.get("hostNetwork").bool() == Some(true) {
            container.get("ports").items().for_each(|port| host_port(port, pod, findings));
        }
        if container.at("securityContext.privileged").bool_or(false) == Some(false) {
            let modes = container.get("volumeMounts").items().map(|mount| mount.get("mountPropagation"));
            for mode in modes.filter(|mode| mode.str() == Some("Bidirectional")) {
                let help = "write `HostToContainer`, or set `securityContext.privileged: true`";
                let fault = "only a privileged container may have a `Bidirectional` mount";
                refused(findings, "conflicting-fields").at(&mode.place(), fault, help);
            }
        }
    }
}

/// Settles the usual case of a few containers without a table. False for more.
fn is_distinct(workload: Workload<'_>) -> bool {
    const FEW: usize = 12;
    let names = || workload.containers().map(|container| container.get("name").written());
    names().enumerate().all(|(position, name)| position < FEW && names().take(position).all(|other| other != name))
}

fn resources(resources: Node<'_>, findings: &mut Findings) {
    /// A longer map is not compared, so that the time stays linear.
    const MOST_RESOURCES: usize = 32;
    let amount = |node: Node<'_>| node.scalar()?.parse::<Quantity>().ok();
    for (name, request) in resources.get("requests").entries().take(MOST_RESOURCES) {
        let Some((name, asked)) = name.str().zip(amount(request)) else { continue };
        let limit = resources.get("limits").get(name);
        let is_fixed = name.starts_with("hugepages-") || (name.contains('/') && !name.contains("kubernetes.io/"));
        let (fault, help) = match amount(limit) {
            Some(most) if asked.exceeds(most) => ("is above its limit", "lower the request, or raise the limit"),
            Some(most) if is_fixed && most.exceeds(asked) => ("must equal its limit", "make the two equal"),
            None if is_fixed && limit.is_missing() => ("has no limit", "set a limit equal to the request"),
            _ => continue,
        };
        let fault = format!("the request for {} of `{name}` {fault}", request.scalar().unwrap_or_default());
        refused(findings, "conflicting-fields").between(&request.place(), &limit.place(), fault, help);
    }
}

fn sleep(seconds: Node<'_>, pod: Node<'_>, findings: &mut Findings) {
    let Some(length) = seconds.int() else { return };
    let grace = pod.get("terminationGracePeriodSeconds");
    if let Some(most) = grace.int_or(30).filter(|most| length > *most) {
        let fault = format!("a sleep of {length} seconds outlasts the pod's grace period of {most}");
        let help = "shorten the sleep, or raise `terminationGracePeriodSeconds`";
        refused(findings, "conflicting-fields").between(&seconds.place(), &grace.place(), fault, help);
    }
}

fn host_port(port: Node<'_>, pod: Node<'_>, findings: &mut Findings) {
    if let Some((outer, inner)) = port.get("hostPort").int().zip(port.get("containerPort").int())
        && outer != 0
        && outer != inner
    {
        let fault = format!("on the host's network, `hostPort: {outer}` must equal `containerPort: {inner}`");
        let [own, cause] = [port.get("hostPort"), pod.get("hostNetwork")].map(Node::place);
        refused(findings, "conflicting-fields").between(&own, &cause, fault, "remove `hostPort`");
    }
}
