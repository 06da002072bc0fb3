//! A pod names a service account that nothing creates in its namespace.

use crate::finding::{Findings, Severity};
use crate::model::Scope;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for workload in scope.applied.workloads() {
        let (written, namespace) = (workload.account(), workload.object.namespace());
        let Some(name) = written.str().filter(|name| !matches!(*name, "" | "default")) else { continue };
        if !scope.has_object("ServiceAccount", namespace, name).is_no()
            || scope.account_roles(namespace, name).any(|role| role.creates_account)
        {
            continue;
        }
        let role_only = scope.account_roles(namespace, name).find(|role| !role.pod_identity);
        let defined =
            || scope.account_roles(None, name).find(|role| role.creates_account).map(|role| role.place.clone());
        let of_cluster = scope.inventory.called("ServiceAccount", Some(name)).next();
        let elsewhere = scope
            .applied
            .called("ServiceAccount", name)
            .next()
            .or(of_cluster.filter(|(home, _)| scope.shares_cluster(home)).map(|(_, account)| account))
            .map(|account| account.node().at("metadata.namespace").place());
        let other_end = match role_only {
            Some(role) => Some((role.place.clone(), "this makes only the role")),
            None => elsewhere.or_else(defined).map(|place| (place, "one of that name is in another namespace")),
        };
        let severity = if other_end.is_some() { Severity::Warning } else { Severity::Info };
        let (place, label) = other_end.unwrap_or_default();
        let path = namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}/{name}"));
        findings
            .report(
                severity,
                written.place(),
                format!("nothing creates service account `{path}`, so no pod is made unless it exists already"),
            )
            .related(place, label)
            .object(workload.object.label())
            .caused_by(&path)
            .help(format!(
                "create it in the pod's namespace, or list `ServiceAccount/{path}` under `existing-objects`"
            ));
    }
}
