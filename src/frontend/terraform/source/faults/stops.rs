//! Faults that an expression meets as it is evaluated: an output or a file that is not there. They stop the plan only if
//! no `try` catches them, and their branch is taken.

use std::collections::BTreeSet;
use std::path::Path;

use super::{advice, is_users};
use crate::finding::Severity;
use crate::frontend::terraform::language::{Data, Failure, ResourceId, Stop, Val};
use crate::frontend::terraform::source::calls::Origin;
use crate::frontend::terraform::source::evaluate::{Evaluator, argument_names};
use crate::frontend::terraform::source::files;
use crate::frontend::terraform::source::interface::Names;
use crate::frontend::terraform::source::runs::Run;
use crate::syntax::Place;
use crate::syntax::hcl::Block;

/// Only text with one of these can meet such a fault.
fn may_stop(text: &str) -> bool {
    text.contains("module.") || text.contains("file(")
}

fn block_may_stop(block: &Block) -> bool {
    block.header.span().and_then(|span| span.file.text().get(span.range().start..block.end)).is_some_and(may_stop)
}

impl Evaluator<'_> {
    /// Whether a fault in this instance's expressions is one of the run that is judged, and the user's to mend.
    pub(in crate::frontend::terraform::source) fn answers_for(&self, instance: usize) -> bool {
        self.instances[instance].run == 0 && is_users(self.layout.project, self.call(instance))
    }

    pub(in crate::frontend::terraform::source) fn stop(&mut self, stop: Stop) -> Failure {
        self.stops.push((stop, false));
        Failure::Stops(self.stops.len() - 1)
    }

    pub(super) fn evaluate_what_may_stop(&mut self, instance: usize) {
        let call = self.call(instance);
        if self.is_given_by_user(instance) && call.caller.is_some_and(|(_, block)| block_may_stop(block)) {
            for name in self.given_names(instance) {
                self.given(instance, &name);
            }
        }
        if !self.answers_for(instance) {
            return;
        }
        let module = call.module;
        for (name, _) in
            module.locals.iter().filter(|(_, value)| value.place.span().is_some_and(|span| may_stop(span.text())))
        {
            self.local(instance, name);
        }
        for (name, _) in module.outputs.iter().filter(|(_, block)| block_may_stop(block)) {
            self.output(instance, name);
        }
        for (name, block) in module.resources.iter().filter(|(_, block)| block_may_stop(block)) {
            let Some(made) = self.resource(instance, name) else { continue };
            for one in [&made].into_iter().chain(made.items()).chain(made.entries().map(|(_, one)| one)) {
                if let Data::Resource(id) = one.data {
                    self.evaluate_arguments(id, block);
                }
            }
        }
    }

    fn evaluate_arguments(&mut self, id: ResourceId, block: &Block) {
        for name in argument_names(block) {
            self.argument(id, name);
        }
    }

    /// The fault of reading this output from an instance of a module, if it is one.
    pub(in crate::frontend::terraform::source) fn missing_output(
        &self,
        instance: usize,
        name: &str,
        place: &Place,
    ) -> Option<Stop> {
        let call = self.call(instance);
        let (known, title): (BTreeSet<&str>, _) = match (&call.origin, &call.interface) {
            (Origin::Folder(_), _) if !call.module.is_incomplete && !call.module.outputs.contains_key(name) => {
                let title = if call.caller.is_some() { call.address() } else { "the dependency" };
                (call.module.outputs.keys().map(String::as_str).collect(), title.to_owned())
            }
            (Origin::Table(..), Some(interface)) => (interface.names(Names::Outputs), interface.title()),
            _ => return None,
        };
        let (is_certain, history) = match (&call.origin, &call.interface) {
            (Origin::Table(..), Some(interface)) => {
                let absence = interface.lacks(Names::Outputs, name, || advice::slip_of(name, &known).is_some())?;
                (absence.is_certain, absence.history.map(|history| format!(" ({history})")).unwrap_or_default())
            }
            _ => (true, String::new()),
        };
        let condition = if is_certain { "" } else { ", unless another release is installed" };
        Some(Stop {
            rule: "undefined-reference",
            severity: Severity::error_if(is_certain),
            place: place.clone(),
            name: name.to_owned(),
            message: format!(
                "{title} has no output `{name}`{history}: the plan fails with `Unsupported attribute`{condition}"
            ),
            help: help_for_output(name, &known),
        })
    }

    /// The fault of reading `name` from all the instances of a module at once, if it is one.
    pub(in crate::frontend::terraform::source) fn missing_key(
        &self,
        label: &str,
        all: &Val,
        name: &str,
        place: &Place,
    ) -> Option<Stop> {
        let (meta, index) = match &all.data {
            Data::List(_) if name.parse::<usize>().is_err() => ("count", "0"),
            Data::Map(_) if all.get(name).is_null() => {
                let Data::Module(first) = all.entries().next()?.1.data else { return None };
                self.call(first).module.outputs.contains_key(name).then_some(("for_each", "KEY"))?
            }
            _ => return None,
        };
        Some(Stop {
            rule: "instance-key-mismatch",
            severity: Severity::Error,
            place: place.clone(),
            name: format!("module.{label}"),
            message: format!(
                "module.{label} has `{meta}`, so `{name}` must be read from one instance: `Unsupported attribute`"
            ),
            help: format!("write `module.{label}[{index}].{name}`"),
        })
    }

    /// The fault of reading a file that is not there, unless something may put it there before the plan.
    pub(in crate::frontend::terraform::source) fn missing_file(
        &self,
        instance: usize,
        path: &Path,
        written: &Val,
    ) -> Option<Stop> {
        let setup = self.setup(instance);
        let is_copied_from_elsewhere = match setup.run {
            Run::Unit(unit) => self.layout.units.working_copy(unit).gains_files || !path.starts_with(setup.base),
            _ => setup.given.assumes_defaults,
        };
        let writes_files = |(name, block): (&String, &Block)| {
            name.starts_with("local_") || block.body.blocks_of("provisioner").next().is_some()
        };
        if is_copied_from_elsewhere || setup.calls.0.iter().flat_map(|call| &call.module.resources).any(writes_files) {
            return None;
        }
        let project = self.layout.project;
        let name = files::shown(project, path);
        Some(Stop {
            rule: "path-not-found",
            severity: Severity::Error,
            place: written.trail(),
            message: format!("`{name}` does not exist: the plan fails with `Invalid function argument`"),
            name,
            help: files::help_for_absent(project, path),
        })
    }
}

fn help_for_output(name: &str, known: &BTreeSet<&str>) -> String {
    /// A longer list is no help.
    const FEW: usize = 8;
    match advice::meant(name, known) {
        Some(meant) => format!("write `{meant}`"),
        None if (1..=FEW).contains(&known.len()) => {
            format!("its outputs are `{}`", Vec::from_iter(known.iter().copied()).join("`, `"))
        }
        None => "read an output that it has".to_owned(),
    }
}
