//! An `upgradeRolloutStrategy` that is incomplete, or that the provider does not offer.

use super::{Anywhere, Defined, Faults, Outcome, Provider, Role, by_cli, is_used};
use crate::model::anywhere::MachineGroup;

const KEY: &str = "upgradeRolloutStrategy";

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    let provider = anywhere.spec().at("datacenterRef.kind");
    for group in anywhere.groups().filter(|group| is_used(group.node.get(KEY))) {
        let strategy = group.node.get(KEY);
        if anywhere.provider() == Some(Provider::Nutanix) {
            faults.by(by_cli(anywhere)).forbid(group.node, KEY, provider, "on Nutanix");
        }
        faults.require(strategy, "type", "a rollout strategy");
        match strategy.get("type").str() {
            Some("RollingUpdate") if group.role == Role::Worker => {
                let steps = strategy.get("rollingUpdate");
                faults.require(strategy, "rollingUpdate", "a worker group's rolling update");
                ["maxSurge", "maxUnavailable"].into_iter().for_each(|key| faults.within(steps, key, 0..=i64::MAX));
                if steps.is_set()
                    && ["maxSurge", "maxUnavailable"].iter().all(|key| steps.get(key).int_or(0) == Some(0))
                {
                    faults.field(
                        strategy,
                        "rollingUpdate",
                        "allows neither a spare nor a missing machine",
                        "set `maxSurge: 1`",
                    );
                }
            }
            Some("RollingUpdate") => {
                // Validation passes, and then each provider's `template.go` reads the block without looking for it.
                if !matches!(anywhere.provider(), None | Some(Provider::Snow | Provider::Nutanix)) {
                    let outcome = Outcome::warning("EKS Anywhere crashes on it, unless a newer release mends that");
                    faults.by(outcome).require(strategy, "rollingUpdate", "the control plane's rolling update");
                }
                faults.within(strategy, "rollingUpdate.maxSurge", 0..=1);
            }
            Some("InPlace") => check_in_place(anywhere, group, faults),
            _ => faults.one_of(strategy, "type", "RollingUpdate InPlace"),
        }
    }
    let kind = |group: &MachineGroup<'_>| {
        group.node.get(KEY).get("type").str_or("RollingUpdate").map(|kind| kind == "InPlace")
    };
    let plane = anywhere.groups().next().filter(|_| anywhere.provider() == Some(Provider::Tinkerbell));
    for (plane, group) in plane.iter().flat_map(|plane| anywhere.workers().map(move |group| (plane, group))) {
        if kind(plane).zip(kind(&group)).is_some_and(|(one, other)| one != other) {
            let [own, other] = [&group, plane].map(|group| group.node.get(KEY).get("type").place());
            faults.between(
                &own,
                &other,
                "the workers and the control plane differ in their type of rollout",
                "give all groups the same type",
            );
        }
    }
}

fn check_in_place(anywhere: &Anywhere, group: MachineGroup<'_>, faults: &mut Faults<'_>) {
    let (strategy, cause) = (group.node.get(KEY), group.node.get(KEY).get("type"));
    faults.forbid(strategy, "rollingUpdate", cause, "with `InPlace`");
    match anywhere.provider() {
        Some(Provider::Tinkerbell) => {
            if group.os_family() == Some("bottlerocket") {
                faults.field(strategy, "type", "cannot be used with Bottlerocket", "write `RollingUpdate`");
            }
            anywhere
                .workers()
                .for_each(|worker| faults.forbid(worker.node, "autoscalingConfiguration", cause, "with `InPlace`"));
        }
        Some(Provider::Vsphere) => {
            let outcome = Outcome::warning("it is refused unless `VSPHERE_IN_PLACE_UPGRADE=true` is set");
            faults.by(outcome).field(
                strategy,
                "type",
                "is behind a feature flag on vSphere",
                "set that variable, or write `RollingUpdate`",
            );
            faults.forbid(anywhere.spec(), "externalEtcdConfiguration", cause, "with `InPlace`");
        }
        Some(_) => faults.field(strategy, "type", "is not offered by this provider", "write `RollingUpdate`"),
        None => {}
    }
}
