//! The runs that a run takes values from, through Terragrunt's `dependency` or `terraform_remote_state`.
//!
//! They are evaluated in the same evaluator, so that a subnet's id still belongs to its subnet, and that to its VPC.

use std::path::Path;

use super::evaluate::{Evaluator, Instance, Owner, Started, kind_of};
use super::expand::Repeat;
use super::runs::Run;
use super::states::StateAddress;
use super::terragrunt::Host;
use crate::finding::Findings;
use crate::frontend::terraform::language::{Budget, Data, Failure, Outcome, ResourceId, Stop, Val};
use crate::syntax::Place;

/// A value is followed through this many runs, and no further, so that a long chain of units takes linear time.
const MOST_HOPS: usize = 3;
const MOST_RUNS: usize = 32;

impl<'m> Evaluator<'m> {
    /// The root instance of another run, which `reader` takes values from.
    fn start(&mut self, run: Run<'m>, reader: usize) -> Option<usize> {
        let is_it = |started: &&Started<'_>| {
            started.setup.run.folder() == run.folder() && started.setup.run.name() == run.name()
        };
        if let Some(started) = self.runs.iter().find(is_it) {
            return Some(started.instance);
        }
        let hops = self.runs[self.instances[reader].run].hops + 1;
        if hops > MOST_HOPS || self.runs.len() >= MOST_RUNS {
            return None;
        }
        // Its faults are reported where it is judged itself.
        let setup = self.setups.push_get(Box::new(self.layout.set_up(run, &mut Findings::default())?));
        self.files.extend(setup.files().cloned());
        let instance = self.instances.len();
        self.instances.push(Instance { run: self.runs.len(), call: 0, repeat: Repeat::default() });
        self.runs.push(Started { setup, instance, hops });
        Some(instance)
    }

    /// Its outputs, as those of a module.
    fn outputs_of(&mut self, run: Option<Run<'m>>, reader: usize, place: &Place) -> Val {
        let Some(instance) = run.and_then(|run| self.start(run, reader)) else { return Data::Unknown.at(place) };
        let setup = self.setup(instance);
        let wrapped = setup.root().callees.iter().find(|(_, call)| Some(**call) == setup.wrapped);
        wrapped.and_then(|(name, _)| self.module(instance, name)).unwrap_or_else(|| Data::Module(instance).at(place))
    }

    /// The attribute `outputs` of a `terraform_remote_state`.
    pub(super) fn remote_outputs(&mut self, id: ResourceId, place: &Place) -> Val {
        let reader = self.resources[id.0].repeat.instance;
        let setup = self.setup(reader);
        let arguments = self.argument(id, "backend").zip(self.argument(id, "config"));
        let address = arguments.and_then(|(backend, config)| StateAddress::of_values(&backend, &config, setup.base));
        let run = address.and_then(|address| self.layout.run_with_state(&address, &setup.run));
        self.outputs_of(run, reader, place)
    }

    /// What Terragrunt gives the run of this root instance. Null if it is no unit.
    pub(super) fn unit_inputs(&mut self, root: usize) -> Val {
        let Run::Unit(unit) = self.setup(root).run else { return Data::Null.at(&Place::default()) };
        self.once(Owner::Instance(root), "inputs".to_owned(), &unit.head, |evaluator| {
            Ok(evaluator.layout.units.inputs(unit, &mut Dependencies { evaluator, root }))
        })
    }

    /// Starts the units that this one only waits for.
    pub(super) fn start_dependencies(&mut self) {
        let Run::Unit(unit) = self.setup(0).run else { return };
        for dependency in unit.dependencies.iter().filter_map(|(folder, _)| self.layout.units.at(folder)) {
            self.start(Run::Unit(dependency), 0);
        }
    }

    /// The name of the cluster that the nearest runs before this one make, if they make just one.
    pub(super) fn upstream_cluster(&mut self) -> Option<String> {
        let hops = |id: &usize| self.runs[self.instances[self.resources[*id].repeat.instance].run].hops;
        let all = (0..self.resources.len()).filter(|&id| kind_of(self.resources[id].name) == "aws_eks_cluster");
        let nearest = all.clone().map(|id| hops(&id)).min().filter(|&hops| hops > 0)?;
        let [only] = all.filter(|id| hops(id) == nearest).collect::<Vec<_>>()[..] else { return None };
        self.argument(ResourceId(only), "name")?.str().map(Into::into)
    }
}

struct Dependencies<'e, 'm> {
    evaluator: &'e mut Evaluator<'m>,
    root: usize,
}

impl Host for Dependencies<'_, '_> {
    fn outputs(&mut self, unit: &Path, place: &Place) -> Val {
        let run = self.evaluator.layout.units.at(unit).map(Run::Unit);
        self.evaluator.outputs_of(run, self.root, place)
    }

    fn member(&mut self, of: &Val, name: &str, must_be_there: Option<&Place>) -> Outcome {
        if let (Data::Module(instance), Some(place)) = (&of.data, must_be_there)
            && !self.evaluator.setup(*instance).root().module.outputs.contains_key(name)
            && let Some(stop) = self.evaluator.missing_output(*instance, name, place)
        {
            return Err(self.stop(stop));
        }
        Ok(self.evaluator.member(of, name))
    }

    fn stop(&mut self, stop: Stop) -> Failure {
        if self.root == 0 { self.evaluator.stop(stop) } else { Failure::Invalid }
    }

    fn give_up(&mut self, failure: Failure) {
        self.evaluator.give_up(failure);
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.evaluator.budget
    }
}
