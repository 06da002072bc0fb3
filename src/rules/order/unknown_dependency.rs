//! A step is told to wait for something that nothing applies.

use std::collections::HashSet;

use crate::finding::{Findings, Severity};
use crate::model::{Names, Reference, Scope};
use crate::rules::references::slips;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let names = Names::of(scope);
    let references: Vec<_> = names.required("unknown-dependency").collect();
    // Another root may supply it, and nothing waits in a root that is parked.
    let settled = references.iter().filter(|own| names.is_supplied(own) || !names.is_live(own.referrer));
    let settled: HashSet<_> = settled.map(Reference::target).collect();
    let unknown = &scope.applied.unknown_dependencies;
    // Where a part of the cluster is not read, it takes the evidence of a slip.
    let listed: HashSet<_> = unknown.iter().map(|dependency| &dependency.wanted.value).collect();
    for reference in references.iter().filter(|own| !listed.contains(&own.target())) {
        if let Some(slip) = names.slip(reference) {
            slips::report(reference, slip, findings);
        }
    }
    for dependency in unknown.iter().filter(|dependency| !settled.contains(&dependency.wanted.value)) {
        let unit = scope.applied.order.unit_at(dependency.step.at(0));
        let (name, wanted) = (&unit.name, &dependency.wanted.value);
        let message = match dependency.is_fatal {
            true => format!(
                "{name} needs {wanted}, which is not defined: {} stops before it installs anything",
                unit.applier.name
            ),
            false => format!(
                "{name} depends on {wanted}, which the tree does not apply: it waits for ever unless something else supplies it"
            ),
        };
        let help = match &dependency.nearest {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "define it, or remove the dependency".to_owned(),
        };
        findings
            .report(Severity::error_if(dependency.is_fatal), dependency.wanted.place.clone(), message)
            .label("nothing has this name")
            .related(unit.place.clone(), "waits for it")
            .between(dependency.step.index(), dependency.step.index())
            .caused_by(wanted)
            .help(help);
    }
}
