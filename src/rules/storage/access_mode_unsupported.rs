//! A claim asks for an access mode that its class's driver refuses.

use crate::finding::{Findings, Repair, Severity};
use crate::model::{Driver, Scope, Volumes};
use crate::syntax::Node;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for claim in Volumes::of(scope).dynamic_claims() {
        let modes = claim.spec().get("accessModes").items();
        let shared = |mode: &Node<'_>| matches!(mode.str(), Some("ReadWriteMany" | "ReadOnlyMany"));
        let Some(class) = modes.clone().find(shared).and_then(|_| Volumes::of(scope).provisioning(claim)) else {
            continue;
        };
        let may_multi_attach =
            !(claim.spec().get("volumeMode").is("Block") & class.parameter("type").is("io2")).is_no();
        for mode in modes.clone().filter(shared) {
            let name = mode.str().unwrap_or_default();
            let (driver, help) = match (class.driver.value, name) {
                (Driver::Efs, "ReadOnlyMany") => ("EFS", "ask for `ReadWriteMany`, and mount it with `readOnly: true`"),
                (Driver::Efs, _) => continue,
                (_, "ReadWriteMany") if may_multi_attach => continue,
                _ => ("EBS", "ask for `ReadWriteOnce`, or take a class of EFS if several nodes must mount it"),
            };
            // Which class is the default may differ from one cluster to the next.
            let is_certain = claim.class_name().is_set()
                || !scope.clusters.is_empty()
                || scope.applied.of_kind("storage.k8s.io", "StorageClass").next().is_some();
            let condition = if is_certain { "" } else { " if that is the cluster's default class" };
            let repair = Repair::risky("Ask for `ReadWriteOnce`").replace(&mode.place(), name, "ReadWriteOnce");
            findings
                .report(
                    Severity::error_if(is_certain),
                    mode.place(),
                    format!("the {driver} driver refuses `{name}`, so the claim stays Pending{condition}"),
                )
                .related(claim.place(), "the claim's class")
                .related(class.driver.place.clone(), format!("that class is of {driver}"))
                .object(claim.owner.label())
                .repair(repair.filter(|_| driver == "EBS" && modes.len() == 1))
                .help(help);
        }
    }
}
