//! A backend names a port that its Service does not have.

use std::collections::HashMap;

use crate::finding::{Findings, Repair, Severity};
use crate::model::{Balancers, CLASS_ANNOTATION, Object, Port, Routes, Scope, ServiceRef};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let albs: HashMap<_, _> =
        Balancers::of(scope).albs().into_iter().map(|alb| (std::ptr::from_ref(alb.ingress), alb)).collect();
    for ingress in Routes::of(scope).ingresses() {
        let alb = albs.get(&std::ptr::from_ref(ingress));
        for backend in alb.map_or_else(|| ServiceRef::of_ingress(ingress), |alb| alb.targets()) {
            check_backend(scope, ingress, &backend, alb.is_some(), findings);
        }
    }
    for (binding, backend) in Routes::of(scope).target_bindings() {
        check_backend(scope, binding, &backend, true, findings);
    }
}

fn check_backend(scope: &Scope<'_>, owner: &Object, backend: &ServiceRef, is_aws: bool, findings: &mut Findings) {
    let written = backend.port.node();
    let Some(((home, service), port)) = Routes::of(scope).backend(owner, backend).zip(Port::of(written)) else {
        return;
    };
    if !port.is_offered_by(service).is_no() || !service.spec().get("type").is("ExternalName").is_no() {
        return;
    }
    let ports = service.spec().get("ports");
    let meant = ports.items().find(|item| Port::of(item.get("targetPort")) == Some(port));
    let class = owner.annotations().get(CLASS_ANNOTATION).or(owner.spec().get("ingressClassName"));
    let is_nginx = class.written().is_some_and(|name| name.contains("nginx"));
    let (severity, outcome) = match meant {
        Some(_) if !is_aws && is_nginx => (Severity::Info, "which ingress-nginx takes and most others do not"),
        Some(_) if !is_aws => (Severity::Warning, "so it gets no traffic unless its ingress controller takes that too"),
        _ if !scope.shares_cluster(home) => {
            (Severity::Warning, "so it gets no traffic if both are applied to one cluster")
        }
        _ => (Severity::Error, "so it gets no traffic"),
    };
    let confusion = if meant.is_some() { ": that is its `targetPort`" } else { "" };
    let offered: Vec<_> = ports.items().filter_map(|item| item.get("port").scalar()).collect();
    let finding = findings
        .report(severity, written.place(), format!("{} has no port {port}{confusion}, {outcome}", service.label()))
        .related(ports.key_place(), "the Service's ports")
        .object(owner.label())
        .help(format!(
            "name a `port` of the Service: {}",
            if offered.is_empty() { "add one".to_owned() } else { offered.join(", ") }
        ));
    if let (Port::Number(old), Some(new)) = (port, meant.and_then(|item| item.get("port").int())) {
        finding.repair(Repair::safe(format!("Name port {new}")).replace(
            &written.place(),
            &old.to_string(),
            new.to_string(),
        ));
    }
}
