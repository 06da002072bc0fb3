//! The selector of a budget, a policy or a monitor just misses what it was meant for.

use super::slips::replacement;
use crate::finding::Findings;
use crate::model::{MisspeltLabel, Names, Routes, Scope, Selection, Sought, Workload};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let names = Names::of(scope);
    for selection in names.selections("selector-matches-nothing") {
        if let Some(misspelt) = names.misspelt_label(&selection) {
            report(&selection, &misspelt, findings);
        } else if let Some(workload) = missed_namesake(scope, &selection) {
            findings
                .warning(selection.labels.key_place(), message(&selection))
                .related(
                    workload.labels().key_place(),
                    format!("the labels of the pods of {}", workload.object.label()),
                )
                .object(selection.owner.label())
                .help("select by the labels of the pod template; the workload's own do not count");
        }
    }
}

fn message(selection: &Selection<'_>) -> String {
    let Selection { kind, outcome, .. } = selection;
    let subject = if *kind == "Pod" { "pod" } else { kind };
    format!("no {subject} has the labels `{}`, so {outcome} unless one is made elsewhere", selection.written())
}

pub(in crate::rules) fn report(selection: &Selection<'_>, misspelt: &MisspeltLabel<'_>, findings: &mut Findings) {
    let (wrong, meant) = misspelt.wrong_part();
    findings
        .warning(misspelt.value.place(), message(selection))
        .related(misspelt.meant_place(), format!("nearly the same label, of {}", misspelt.meant_for.label))
        .object(selection.owner.label())
        .repair(wrong.written().and_then(|written| replacement(&wrong.place(), written, meant)))
        .help(format!("write `{}: {}`", misspelt.meant_key, misspelt.meant_value));
}

/// The Deployment that has the name of a budget which selects no pod.
fn missed_namesake<'a>(scope: &Scope<'a>, selection: &Selection<'a>) -> Option<Workload<'a>> {
    let owner = selection.owner;
    let name = owner.name().filter(|_| owner.kind() == "PodDisruptionBudget" && !owner.handling.may_be_part)?;
    let names = [Some(name), name.strip_suffix("-pdb")].into_iter().flatten();
    let namesake = names.flat_map(|name| scope.applied.named("Deployment", owner.namespace(), name)).next()?;
    let may_select = Routes::of(scope).may_have_pods(owner, selection.labels)
        || scope.inventory.doubts(Sought::within(owner.namespace()));
    Workload::of(namesake).filter(|_| !may_select)
}
