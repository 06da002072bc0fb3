//! Karpenter's chart is given the cluster's name under a key that its release does not read.

use crate::finding::Findings;
use crate::model::{Controller, ControllerVersion, Installs, Scope};

const OLD_KEY: &str = "settings.aws.clusterName";
const NEW_KEY: &str = "settings.clusterName";
/// The first release that keeps the name under `settings`.
const FIRST: ControllerVersion = ControllerVersion(0, 19, None);
/// The first that reads the new key, and the first that reads no other.
const READS_BOTH: ControllerVersion = ControllerVersion(0, 32, None);
const READS_NEW: ControllerVersion = ControllerVersion(0, 33, None);

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for (_, install) in
        Installs::of(scope).own_installs().filter(|(controller, _)| *controller == Controller::Karpenter)
    {
        let Some(version) = install.version().filter(|version| !version.value.is_before(FIRST)) else { continue };
        let read: &[&str] = if version.value.is_before(READS_BOTH) {
            &[OLD_KEY]
        } else if version.value.is_before(READS_NEW) {
            &[NEW_KEY, OLD_KEY]
        } else {
            &[NEW_KEY]
        };
        let values = install.values();
        // The controller also takes the name from its environment.
        let variables = values.at("controller.env");
        let may_be_in_environment = variables.is_unknown()
            || variables.items().any(|variable| !variable.get("name").is("CLUSTER_NAME").is_no())
            || !values.at("controller.envFrom").is_absent();
        if may_be_in_environment || !read.iter().all(|key| values.at(key).is_absent()) {
            continue;
        }
        let Some(written) = [OLD_KEY, NEW_KEY, "clusterName"].into_iter().find(|key| !values.at(key).is_absent())
        else {
            continue;
        };
        let message = format!(
            "Karpenter {} takes the cluster's name from `{}` and not from `{written}`, so it does not start",
            version.value, read[0]
        );
        findings
            .error(values.at(written).key_place(), message)
            .related(version.place, "picks the release")
            .related(install.place(), "installs the chart")
            .object(install.label())
            .help(format!("move it to `{}`", read[0]));
    }
}
