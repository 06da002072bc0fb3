//! A version that skips a minor release or goes back, or a step that the machines cannot take.

use std::collections::HashSet;

use super::differs;
use crate::finding::Findings;
use crate::model::anywhere::{Anywhere, MachineGroup, Provider};
use crate::model::eksctl::{is_blank, is_used};
use crate::model::{Defined, Version};
use crate::rules::anywhere::if_applied;
use crate::rules::cluster::REFUSED;
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::Fact;

const SKIP_RELEASE_CHECK: &str = "anywhere.eks.amazonaws.com/skip-eksa-version-skew-check";

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (Some(before), cluster, faults) = (defined.before, defined.cluster, &mut Faults::new(findings, REFUSED)) else {
        return;
    };
    let versions = before.version.as_ref().zip(cluster.version.as_ref());
    if let Some((old, new)) = versions {
        let is_rollback = cluster.is_eks() && old.value.0.checked_sub(new.value.0) == Some(1);
        let outcome =
            if is_rollback { Outcome::warning("it is refused unless EKS allows a rollback") } else { REFUSED };
        check_step(old.value, new, &mut faults.by(outcome));
    }
    let Some((old, new)) = before.anywhere().zip(cluster.anywhere()) else { return };
    let rises = versions.is_some_and(|(old, new)| old.value < new.value);
    for group in new.groups() {
        if let Some(earlier) = old.same_group(&group) {
            check_group(new, [earlier, group], rises, faults);
        }
    }
    if rises
        && new.provider() == Some(Provider::Tinkerbell)
        && worker_names(old).zip(worker_names(new)).is_some_and(|(was, is)| was != is)
    {
        let fault = "gains or loses a group while the version changes";
        faults.field(
            new.spec(),
            "workerNodeGroupConfigurations",
            fault,
            "upgrade first, and scale in a change of its own",
        );
    }
    check_release([old, new], faults);
}

fn worker_names(anywhere: &Anywhere) -> Option<HashSet<&str>> {
    anywhere.workers().map(|group| group.name()).collect()
}

fn check_step(old: Version, new: &Fact<Version>, faults: &mut Faults<'_>) {
    if new.value < old {
        faults.at(&new.place, format!("the version goes back from {old} to {}", new.value), format!("keep {old}"));
    } else if new.value.0 - old.0 > 1 {
        faults.at(
            &new.place,
            format!("the version goes from {old} to {} in one step", new.value),
            format!("upgrade to {} first", Version(old.0 + 1)),
        );
    }
}

fn check_group(anywhere: &Anywhere, [old, new]: [MachineGroup<'_>; 2], cluster_rises: bool, faults: &mut Faults<'_>) {
    let Some((was, is)) = old.version().zip(new.version()) else { return };
    let [had_own, has_own] = [old, new].map(|group| is_used(group.node.get("kubernetesVersion")));
    if had_own && !has_own && cluster_rises {
        let fault = format!("{} loses its own version while the cluster's rises", new.label());
        faults.between(&new.node.get("name").place(), &is.place, fault, "remove it in a change of its own");
    } else if had_own || has_own {
        check_step(was.value, &is, faults);
    }
    if anywhere.provider() == Some(Provider::Tinkerbell)
        && (cluster_rises || was.value != is.value)
        && old.count().zip(new.count()).is_some_and(|(was, is)| was != is)
    {
        let version = if cluster_rises { anywhere.spec().get("kubernetesVersion").place() } else { is.place.clone() };
        let help = "upgrade first, and scale in a change of its own";
        faults.between(&new.node.get("count").place(), &version, "`count` changes together with the version", help);
    }
    if was.value == is.value {
        return;
    }
    match anywhere.provider() {
        Some(Provider::Vsphere)
            if is_used(new.machine().get("template"))
                && !differs(old.machine().get("template"), new.machine().get("template"))
                && old.machine().is_set() =>
        {
            let outcome = Outcome::warning("it is refused unless the template has the new version's tag");
            let help = format!("import the template for {}, and name it here", is.value);
            faults.by(outcome).between(
                &new.machine().get("template").place(),
                &is.place,
                "the version changes, and the template does not",
                help,
            );
        }
        Some(Provider::Tinkerbell) => check_spares(anywhere, new, &is, faults),
        _ => {}
    }
}

/// The inventory lists either all machines or only the new ones, so only a count that fits neither is short.
fn check_spares(anywhere: &Anywhere, group: MachineGroup<'_>, version: &Fact<Version>, faults: &mut Faults<'_>) {
    let (strategy, selector) = (group.node.get("upgradeRolloutStrategy"), group.machine().get("hardwareSelector"));
    let surge = strategy.at("rollingUpdate.maxSurge").int_or(1).filter(|_| strategy.get("type").is("InPlace").is_no());
    let Some((surge, count)) =
        surge.zip(group.count()).filter(|_| anywhere.hardware().next().is_some() && selector.is_set())
    else {
        return;
    };
    let matches =
        |row: &crate::syntax::Node<'_>| !crate::model::Selector::of_map(selector).matches(row.get("labels")).is_no();
    let rows = anywhere.hardware().filter(matches).count() as i64;
    if rows < surge || (count..count.saturating_add(surge)).contains(&rows) {
        let outcome = Outcome::warning("the upgrade is refused unless such machines are registered already");
        let fault =
            format!("a rolling upgrade of {} needs {surge} spare, and the hardware file shows none", group.label());
        faults.by(outcome).between(
            &selector.key_place(),
            &version.place,
            fault,
            "add a row with this label, or upgrade `InPlace`",
        );
    }
}

fn check_release([old, new]: [&Anywhere; 2], faults: &mut Faults<'_>) {
    let annotations = new.objects().next().map(|cluster| cluster.at("metadata.annotations"));
    let is_checked =
        annotations.is_some_and(|all| all.get(SKIP_RELEASE_CHECK).str_or("").is_some_and(|on| on != "true"));
    if let Some((was, is)) = old.release().zip(new.release()).filter(|_| is_checked) {
        let (from, to) = (&was.value, &is.value);
        if from.major != to.major || to.minor < from.minor || to.minor - from.minor > 1 {
            faults.at(
                &is.place,
                format!("`eksaVersion` goes from {from} to {to}"),
                format!("go to {}.{} first", from.major, from.minor.saturating_add(1)),
            );
        }
    }
    let is_gone = |key| is_used(old.spec().get(key)) && is_blank(new.spec().get(key));
    for key in
        ["eksaVersion", "bundlesRef"].into_iter().filter(|key| is_gone(key) && is_blank(new.spec().get("eksaVersion")))
    {
        faults.by(if_applied(new)).field(new.spec(), key, "is removed", "keep it");
    }
}
