//! A pod names a service account that nothing creates in its namespace.

use crate::finding::{Findings, Severity};
use crate::model::{Credentials, Names, Reference, Scope};
use crate::rules::references::slips;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let names = Names::of(scope);
    for reference in names.required("service-account-missing").filter(|own| !names.is_supplied(own)) {
        if let Some(slip) = names.slip(&reference) {
            slips::report(&reference, slip, findings);
            continue;
        }
        let Reference { namespace, name, .. } = reference;
        if !scope.has_object("ServiceAccount", namespace, name).is_no() {
            continue;
        }
        let role_only = Credentials::of(scope).account_roles(namespace, name).find(|role| !role.pod_identity);
        let defined = || {
            Credentials::of(scope)
                .account_roles(None, name)
                .find(|role| role.creates_account)
                .map(|role| role.place.clone())
        };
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
        let path = reference.path();
        findings
            .report(
                severity,
                reference.place(),
                format!("nothing creates service account `{path}`, so no pod is made unless it exists already"),
            )
            .related(place, label)
            .object(reference.referrer.label())
            .caused_by(&path)
            .help(format!(
                "create it in the pod's namespace, or list `ServiceAccount/{path}` under `existing-objects`"
            ));
    }
}
