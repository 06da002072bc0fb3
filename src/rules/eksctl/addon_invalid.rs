//! An add-on, a capability or Karpenter cannot be installed as it is written.

use super::{ClusterConfig, Defined, Faults, MAY_BE_NEW, on_creation};
use crate::model::eksctl::{is_on, is_used};
use crate::model::names::LETTER_FIRST_LABEL;

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    for addon in config.at("addons").items() {
        faults.form(addon.at("namespaceConfig.namespace"), "the namespace", LETTER_FIRST_LABEL);
        let policy = addon.get("resolveConflicts").str().map(str::to_lowercase);
        if policy.is_some_and(|policy| !matches!(policy.as_str(), "none" | "overwrite" | "preserve")) {
            faults.by(MAY_BE_NEW).one_of(addon, "resolveConflicts", "none overwrite preserve");
        }
    }
    for capability in config.at("capabilities").items() {
        faults.by(MAY_BE_NEW).one_of(capability, "type", "ACK KRO ARGOCD");
        if capability.get("type").is("ARGOCD").is_yes() {
            faults.require(capability, "configuration.argocd.awsIdc", "a capability of type `ARGOCD`");
        }
    }
    check_karpenter(config, faults);

    let is_bare = is_on(config.at("addonsConfig.disableDefaultAddons")) & !defined.cluster.lists_addon("vpc-cni");
    if (is_bare & !defined.cluster.in_auto_mode()).is_yes() {
        let (cause, with) = (config.at("addonsConfig.disableDefaultAddons"), "with no `vpc-cni` among the add-ons");
        let faults = &mut faults.by(on_creation(defined));
        faults.forbid(
            config.0,
            "fargateProfiles karpenter gitops iam.serviceAccounts iam.podIdentityAssociations",
            cause,
            with,
        );
        for group in config.groups().filter(|group| group.at("desiredCapacity").int() > Some(0)) {
            let fault = format!("nodes cannot start {with}");
            faults.between(
                &group.at("desiredCapacity").place(),
                &cause.place(),
                fault,
                "list `vpc-cni`, or add the nodes once a CNI runs",
            );
        }
    }
}

fn check_karpenter(config: ClusterConfig<'_>, faults: &mut Faults<'_>) {
    if !is_used(config.at("karpenter")) {
        return;
    }
    if is_on(config.at("iam.withOIDC")).is_no() {
        faults.field(config.0, "karpenter", "needs an OIDC provider", "set `iam.withOIDC: true`");
    }
    let version = config.at("karpenter.version").str().filter(|version| !version.is_empty());
    if version.is_some_and(|version| release(version).is_none_or(|release| release < (0, 20))) {
        faults.field(config.0, "karpenter.version", "is no release from 0.20.0 on", "write one such as `1.6.0`");
    }
}

/// The major and the minor number of a version such as `v1.6.0`.
fn release(version: &str) -> Option<(u64, u64)> {
    let mut numbers = version.trim_start_matches('v').split(['.', '-']).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next().unwrap_or(Ok(0)).ok()?))
}
