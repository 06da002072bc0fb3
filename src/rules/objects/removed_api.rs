//! An API that the cluster no longer serves.

use crate::finding::{Draft, Findings, Repair, Severity};
use crate::model::{Api, Object, Scope, Version};

/// Kinds whose successor takes the same fields with the same meaning.
const ALIKE: [&str; 10] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "CronJob",
    "FlowSchema",
    "IngressClass",
    "Lease",
    "PriorityClass",
    "Role",
    "RoleBinding",
    "StorageClass",
];
/// The Amazon EKS User Guide, "Review release notes for Kubernetes versions on standard support".
const NO_GIT_VOLUMES_SINCE: Version = Version(36);

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    check_git_volumes(scope, findings);
    for object in scope.sent_objects() {
        let Some((api, removed)) = Api::of(object).and_then(|api| Some((api, api.removed?))) else { continue };
        let (is_proven, outcome) = match scope.version() {
            Some(version) if version < removed => continue,
            Some(version) => (true, format!("and the cluster runs {version}")),
            None if removed <= *Api::known_versions().start() => (true, "so no supported cluster has it".to_owned()),
            None => (false, "so it is refused unless the cluster is older".to_owned()),
        };
        let message = format!("Kubernetes {removed} removed {} from `{}`, {outcome}", api.kind, api.api_version);
        let finding = findings.report(Severity::error_if(is_proven), object.node().get("apiVersion").place(), message);
        if let Some(version) = &scope.facts.version {
            finding.related(version.place.clone(), "the cluster's version");
        }
        advise(finding, object, api, scope.version());
    }
}

fn check_git_volumes(scope: &Scope<'_>, findings: &mut Findings) {
    let Some(version) = scope.facts.version.as_ref().filter(|own| own.value >= NO_GIT_VOLUMES_SINCE) else { return };
    for workload in super::workloads(scope) {
        let sources = workload.pod().get("volumes").items().map(|volume| volume.get("gitRepo"));
        for source in sources.filter(|source| source.is_set()) {
            let message = format!("from Kubernetes {NO_GIT_VOLUMES_SINCE} on, no pod with a `gitRepo` volume starts");
            findings
                .error(source.key_place(), message)
                .related(version.place.clone(), "the cluster's version")
                .object(workload.object.label())
                .help("clone into an `emptyDir` in an init container");
        }
    }
}

/// Names the API to move to.
pub(super) fn advise(finding: &mut Draft, object: &Object, api: &Api, version: Option<Version>) {
    finding.object(object.label());
    let Some(best) = Api::best_for(api.kind, version).filter(|best| best.title != api.title) else {
        finding.help(match api.kind {
            "PodSecurityPolicy" => "remove it, and label the namespace for Pod Security admission instead",
            _ => "this cluster has no successor to it: remove it, or move it once the cluster is upgraded",
        });
        return;
    };
    if object.handling.is_translated {
        finding.help(format!(
            "use the type of resource that stands for `{}`; its name ends in the version",
            best.api_version
        ));
        return;
    }
    let is_alike = ALIKE.contains(&api.kind) || api.api_version == "autoscaling/v2beta2";
    let repair = Repair::safe(format!("Write `{}`", best.api_version));
    let place = object.node().get("apiVersion").place();
    finding
        .help(format!(
            "write `{}`{}",
            best.api_version,
            if is_alike { "" } else { ", whose fields or defaults differ" }
        ))
        .repair(repair.replace(&place, api.api_version, best.api_version).filter(|_| is_alike));
}
