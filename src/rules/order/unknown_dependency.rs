//! A step is told to wait for something that nothing applies.

use crate::finding::{Findings, Severity};
use crate::model::Scope;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for dependency in &scope.applied.unknown_dependencies {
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
