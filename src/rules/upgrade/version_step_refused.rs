//! A version that skips a minor release or goes back, or a step that the machines cannot take.

use std::collections::HashSet;

use super::differs;
use crate::finding::Findings;
use crate::model::anywhere::{Anywhere, MachineGroup, Provider};
use crate::model::eksctl::{is_blank, is_used};
use crate::model::{Defined, Version};
use crate::rules::anywhere::{by_cli, if_applied};
use crate::rules::cluster::REFUSED;
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::{Fact, Node};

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
    if new.provider() == Some(Provider::Tinkerbell) {
        check_metal([old, new], rises, faults);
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
    let templates = [old, new].map(|group| group.machine().get("template"));
    if anywhere.provider() == Some(Provider::Vsphere)
        && was.value != is.value
        && is_used(templates[1])
        && !differs(templates[0], templates[1])
        && old.machine().is_set()
    {
        let outcome = Outcome::warning("it is refused unless the template has the new version's tag");
        let help = format!("import the template for {}, and name it here", is.value);
        faults.by(outcome).between(
            &templates[1].place(),
            &is.place,
            "the version changes, and the template does not",
            help,
        );
    }
}

/// Tinkerbell replaces machines one by one from those to spare, and cannot scale meanwhile.
fn check_metal([old, new]: [&Anywhere; 2], cluster_rises: bool, faults: &mut Faults<'_>) {
    let changed = |was: Node<'_>, is: Node<'_>| (is_used(was) && is_used(is) && differs(was, is)).then(|| is.place());
    let pairs = || new.groups().filter_map(|group| Some([old.same_group(&group)?, group]));
    let new_version = |[was, is]: [MachineGroup<'_>; 2]| {
        was.version().zip(is.version()).filter(|(was, is)| was.value != is.value).map(|(_, is)| is.place)
    };
    let for_all = changed(old.datacenter().get("osImageURL"), new.datacenter().get("osImageURL"))
        .or_else(|| changed(old.spec().get("eksaVersion"), new.spec().get("eksaVersion")));
    let is_rolling = new.spec().at("controlPlaneConfiguration.upgradeRolloutStrategy.type").is("InPlace").is_no();

    // The webhook looks only at the cluster's own version.
    let (outcome, cause) = match cluster_rises {
        true => (Some(REFUSED), Some(new.spec().get("kubernetesVersion").place())),
        false => (by_cli(new).filter(|_| is_rolling), pairs().find_map(new_version).or(for_all.clone())),
    };
    if let Some(cause) = cause {
        let (faults, help) = (&mut faults.by(outcome), "upgrade first, and scale in a change of its own");
        for [_, group] in pairs().filter(|[was, is]| was.count().zip(is.count()).is_some_and(|(was, is)| was != is)) {
            faults.between(&group.node.get("count").place(), &cause, "`count` changes together with an upgrade", help);
        }
        let names = worker_names(old).zip(worker_names(new));
        if names.is_some_and(|(was, is)| !is.is_subset(&was) || (cluster_rises && was != is)) {
            faults.field(new.spec(), "workerNodeGroupConfigurations", "gains or loses a group in an upgrade", help);
        }
    }
    for [earlier, group] in pairs().filter(|_| is_rolling) {
        let image = || changed(earlier.machine().get("osImageURL"), group.machine().get("osImageURL"));
        let cause = new_version([earlier, group]).or_else(image).or(for_all.clone());
        let surge = group.node.at("upgradeRolloutStrategy.rollingUpdate.maxSurge").int_or(1);
        if let Some((cause, surge)) = cause.zip(surge)
            && let Some(selector) = group.hardware_selectors().find(|selector| new.lacks_spares(old, *selector, surge))
        {
            faults.by(Outcome::warning("the upgrade is refused unless such machines are registered already")).between(
                &selector.key_place(),
                &cause,
                format!("a rolling upgrade of {} needs {surge} spare, and the hardware file shows none", group.label()),
                "add a row with this label, or upgrade `InPlace`",
            );
        }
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
