//! Disruption budgets allow no eviction of some pod, so the drain of its node stalls.

use std::collections::HashMap;

use crate::finding::{Draft, Findings};
use crate::model::{Object, ReplicaCounts, Replicas, Scope, Selector, Workload};
use crate::syntax::{Node, Shape};

const OUTCOME: &str = "so a drain that is not forced stalls";

#[derive(Clone, Copy, PartialEq)]
enum Amount {
    Pods(i64),
    Percent(i64),
}

/// The workloads under a budget, but for DaemonSets, which a drain leaves alone, and those with no pods.
struct Covered<'a> {
    workloads: Vec<(Workload<'a>, Option<Replicas>)>,
    /// Nothing else might be under it.
    is_complete: bool,
}

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let mut budgets = scope.applied.of_kind("policy", "PodDisruptionBudget").peekable();
    if budgets.peek().is_none() {
        return;
    }
    let counts = ReplicaCounts::new(scope);
    let mut first_budget: HashMap<*const Object, &Object> = HashMap::new();
    for budget in budgets {
        let Some(covered) = covered(scope, budget, &counts) else { continue };
        if let Some(finding) = check_budget(budget, &covered, findings) {
            finding.object(budget.label());
            for (workload, replicas) in &covered.workloads {
                finding.related(workload.object.place(), format!("it covers the pods of {}", workload.object.label()));
                if let Some(replicas) = replicas.as_ref().filter(|replicas| replicas.is_written) {
                    finding.related(
                        replicas.place.clone(),
                        if replicas.is_autoscaled { "the autoscaler's minimum" } else { "their number" },
                    );
                }
            }
        }
        // Two copies of one budget are one object in the cluster.
        let mut rivals = covered
            .workloads
            .iter()
            .map(|(workload, _)| (workload, *first_budget.entry(workload.object).or_insert(budget)));
        let rivals: Vec<_> =
            rivals.by_ref().filter(|(_, other)| other.name().zip(budget.name()).is_some_and(|(a, b)| a != b)).collect();
        if let Some((workload, other)) = rivals.first() {
            let message = format!(
                "the pods of {} are under two budgets, this one and {}; such a pod cannot be evicted, {OUTCOME}",
                workload.object.label(),
                other.label()
            );
            findings
                .warning(budget.spec().get("selector").key_place(), message)
                .label("selects the pods")
                .related(other.spec().get("selector").key_place(), "so does this budget")
                .related(workload.object.place(), "the workload")
                .object(budget.label())
                .discriminator("two budgets")
                .help("narrow one of the selectors, or remove one budget");
        }
    }
}

/// `None` if the budget covers no pod that a drain would evict.
fn covered<'a>(scope: &Scope<'a>, budget: &'a Object, counts: &ReplicaCounts<'a>) -> Option<Covered<'a>> {
    let selector = Some(budget.spec().get("selector")).filter(|selector| selector.shape() == Shape::Map)?;
    // An empty selector covered nothing before policy/v1.
    let is_empty =
        selector.get("matchLabels").entries().next().is_none() && selector.get("matchExpressions").items().len() == 0;
    if is_empty && budget.api_version() != "policy/v1" {
        return None;
    }
    let selected = scope.applied.selected(budget, Selector::of_label_selector(selector));
    let is_complete =
        selected.iter().all(|(workload, verdict)| verdict.is_yes() && workload.object.kind() != "DaemonSet");
    let certain =
        selected.iter().filter(|(workload, verdict)| verdict.is_yes() && workload.object.kind() != "DaemonSet");
    let mut workloads: Vec<_> = certain.map(|&(workload, _)| (workload, counts.of(workload))).collect();
    workloads.retain(|(_, replicas)| replicas.as_ref().is_none_or(|replicas| replicas.count > 0));
    let is_idle = workloads.is_empty() && !selected.is_empty() && selected.iter().all(|(_, verdict)| verdict.is_yes());
    (!is_idle).then_some(Covered { workloads, is_complete })
}

fn amount(field: Node<'_>) -> Option<Amount> {
    field.int().map(Amount::Pods).or_else(|| field.str()?.strip_suffix('%')?.parse().ok().map(Amount::Percent))
}

fn check_budget<'f>(budget: &Object, covered: &Covered<'_>, findings: &'f mut Findings) -> Option<&'f mut Draft> {
    let (min, max) = (budget.spec().get("minAvailable"), budget.spec().get("maxUnavailable"));
    let (name, written) = (budget.label(), |field: Node<'_>| field.scalar().unwrap_or_default().into_owned());
    let allow_one = "set `maxUnavailable: 1` in its place, which lets one pod go at a time";
    if min.is_absent() && max.is_absent() && !covered.workloads.is_empty() {
        let message =
            format!("{name} has neither `minAvailable` nor `maxUnavailable`, and so allows no eviction, {OUTCOME}");
        return Some(
            findings
                .warning(budget.spec().key_place(), message)
                .help("add `maxUnavailable: 1`, which lets one pod go at a time"),
        );
    }
    if matches!(amount(max), Some(Amount::Pods(0) | Amount::Percent(0))) {
        let message = format!("`maxUnavailable: {}` allows no eviction, {OUTCOME}", written(max));
        return Some(
            findings
                .warning(max.place(), message)
                .label("no pod may go")
                .help("set `maxUnavailable: 1`, which lets one pod go at a time"),
        );
    }
    let needs_scale =
        if max.is_set() { Some(max) } else { matches!(amount(min), Some(Amount::Percent(_))).then_some(min) };
    if let Some((field, (workload, _))) =
        needs_scale.zip(covered.workloads.iter().find(|(workload, _)| !workload.has_scale()))
    {
        let message = format!(
            "{name} needs a number of replicas, which {} does not have; it allows no eviction while those pods run, {OUTCOME}",
            workload.object.label()
        );
        return Some(
            findings
                .warning(field.place(), message)
                .label("relative to the replicas")
                .help("use a whole number for `minAvailable`, or keep these pods out of the selector"),
        );
    }
    if amount(min)? == Amount::Percent(100) {
        return Some(
            findings
                .warning(min.place(), format!("`minAvailable: 100%` allows no eviction, {OUTCOME}"))
                .label("every pod must stay")
                .help(allow_one),
        );
    }
    let counts =
        covered.workloads.iter().map(|(_, replicas)| replicas.as_ref().map(|replicas| i128::from(replicas.count)));
    let pods = counts.sum::<Option<i128>>().filter(|&pods| pods > 0 && covered.is_complete)?;
    let is_blocked = match amount(min)? {
        Amount::Pods(least) => i128::from(least) >= pods,
        Amount::Percent(percent) => pods * (100 - i128::from(percent)) < 100,
    };
    let is_autoscaled =
        covered.workloads.iter().any(|(_, replicas)| replicas.as_ref().is_some_and(|replicas| replicas.is_autoscaled));
    let when = if is_autoscaled { " while the workload is at its autoscaler's minimum" } else { "" };
    let message = format!(
        "`minAvailable: {}` of {pods} {} allows no eviction{when}, {OUTCOME}",
        written(min),
        if pods == 1 { "pod" } else { "pods" }
    );
    is_blocked.then(|| {
        findings
            .warning(min.place(), message)
            .label("every pod must stay")
            .help(format!("{allow_one}, or run more replicas"))
    })
}
