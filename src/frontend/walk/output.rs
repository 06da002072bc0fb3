//! What a walk yields for its cluster: the units in their order, their objects, and findings.

use super::known::identity;
use super::route::Target;
use super::tasks::Task;
use crate::finding::{Cause, Findings};
use crate::frontend::paths;
use crate::model::{Applied, Applier, RunId, StepId, Unit, Unread};
use crate::project::{Located, PathKind, Project, Unavailable};
use crate::syntax::{Node, Place};

#[derive(Default)]
pub(in crate::frontend) struct Output {
    pub(in crate::frontend) applied: Applied,
    pub(in crate::frontend) findings: Findings,
    /// Controllers work side by side, so all their units are of one run.
    run: Option<RunId>,
}

impl Output {
    /// Adds a unit with its first step, after whatever applies its object.
    pub(in crate::frontend) fn begin(
        &mut self,
        task: &Task,
        target: &Target,
        applier: &'static Applier,
        step: &str,
    ) -> StepId {
        let [kind, _, name] = identity(task.object.node());
        let order = &mut self.applied.order;
        let run = *self.run.get_or_insert_with(|| order.add_run());
        let place = task.object.node().at("metadata.name").place();
        let unit = order.add_unit(Unit { name: format!("{kind} `{name}`"), place, applier, run, condition: None });
        let step = order.add_step(unit, step);
        if is_beside_parent(task, target) {
            if let Some(parent) = task.parent.after {
                order.add_edge(parent, step, Place::default());
            }
            if let Some(parent) = task.parent.with {
                order.add_intended_edge(parent, step, Place::default());
            }
        }
        step
    }

    /// Tells whatever waits for the unit which step is its last.
    pub(in crate::frontend) fn end(&mut self, task: &Task, target: &Target, last: StepId) {
        match task.parent.before.clone().filter(|_| is_beside_parent(task, target)) {
            Some((waiter, true, place)) => self.applied.order.add_edge(last, waiter, place),
            Some((waiter, false, place)) => self.applied.order.add_intended_edge(last, waiter, place),
            None => {}
        }
    }

    pub(in crate::frontend) fn skip(&mut self, step: StepId, place: Place, cause: Cause, reason: &str, remedy: &str) {
        self.findings.unchecked(&place, cause, reason, remedy);
        self.applied.unread.push(Unread { step, place });
    }

    /// The folder that `path` names, if it can be read. If not, it says why; `outcome` ends the message for a missing one.
    pub(in crate::frontend) fn enter<'f>(
        &mut self,
        project: &Project,
        found: &'f Result<Located, Unavailable>,
        path: Node<'_>,
        step: StepId,
        outcome: &str,
    ) -> Option<&'f Located> {
        match found {
            Ok(located) => match paths::find(project, &located.path, path, outcome, &mut self.findings) {
                Some(PathKind::Folder) => return Some(located),
                Some(_) => {
                    let message = format!(
                        "`{}` is a file, where a folder is needed: {outcome}",
                        path.written().unwrap_or_default()
                    );
                    self.findings.under("path-not-found").error(path.place(), message).help("name its folder");
                }
                None => {}
            },
            Err(_) if path.is_unknown() => {
                let remedy = "check the rendered text with `ekslint check -`";
                self.findings.unchecked(&path.place(), Cause::UnknownValue, "a path that is not known", remedy);
            }
            Err(unavailable) => unavailable.report(&path.place(), Cause::RemoteSource, &mut self.findings),
        }
        self.applied.unread.push(Unread { step, place: path.place() });
        None
    }
}

fn is_beside_parent(task: &Task, target: &Target) -> bool {
    target.is_wanted && task.parent.destination == target.destination
}
