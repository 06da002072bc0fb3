//! Working out a root's resources. Only what those about a cluster use is evaluated, and each value once.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::calls::{Call, Calls, Origin};
use super::expand::{Bindings, Repeat};
use super::module::made_by;
use super::names::Within;
use super::references;
use super::variables::Given;
use crate::finding::{Cause, Findings};
use crate::frontend::terraform::language::{Budget, Data, Keys, Limit, MAX_STEPS, Outcome, ResourceId, Scope, Val};
use crate::frontend::terraform::program::{self, Opaque, Program, Provider, Resource};
use crate::model::ModuleCall;
use crate::project::Project;
use crate::syntax::Place;
use crate::syntax::hcl::{Block, Expr, Form};

/// How many steps a whole root may take.
const TOTAL_STEPS: usize = 8 * MAX_STEPS;
/// Arguments and blocks that Terraform itself reads.
const META: [&str; 7] = ["count", "for_each", "depends_on", "provider", "lifecycle", "provisioner", "connection"];

/// An instance of a module.
pub(super) struct Instance {
    pub(super) call: usize,
    pub(super) repeat: Repeat,
}

/// An instance of a resource.
pub(super) struct Declared<'m> {
    /// `TYPE.NAME`, or `data.TYPE.NAME`.
    pub(super) name: &'m str,
    pub(super) block: &'m Block,
    pub(super) repeat: Repeat,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Instance(usize),
    Resource(ResourceId),
}

pub(super) struct Evaluator<'m> {
    pub(super) project: &'m Project,
    pub(super) calls: &'m [Call<'m>],
    pub(super) given: &'m Given,
    pub(super) folder: PathBuf,
    /// The root comes first.
    pub(super) instances: Vec<Instance>,
    pub(super) resources: Vec<Declared<'m>>,
    pub(super) budget: Budget,
    pub(super) files: BTreeSet<PathBuf>,
    /// `None` while it is being worked out.
    values: HashMap<(Owner, String), Option<Val>>,
}

pub(super) fn kind_of(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(kind, _)| kind)
}

/// Fills in a program that has only its folder and its graph.
pub(super) fn run(
    project: &Project,
    calls: &Calls<'_>,
    given: &Given,
    mut program: Program,
    findings: &mut Findings,
) -> Program {
    let mut evaluator = Evaluator {
        project,
        calls: &calls.0,
        given,
        folder: program.folder.clone(),
        instances: vec![Instance { call: 0, repeat: Repeat::default() }],
        resources: Vec::new(),
        budget: Budget::new(TOTAL_STEPS),
        files: calls.0.iter().flat_map(|call| &call.module.files).chain(&given.files).cloned().collect(),
        values: HashMap::new(),
    };
    let mut at = 0;
    while at < evaluator.instances.len() {
        evaluator.open(at, &mut program, findings);
        at += 1;
    }
    let mut providers = HashMap::new();
    // Reading one resource may make the instances of another.
    let mut at = 0;
    while at < evaluator.resources.len() {
        evaluator.collect(ResourceId(at), calls, &mut providers, &mut program);
        at += 1;
    }
    // A module that is not read inherits the root's default providers, and may use them.
    if evaluator.instances.iter().any(|instance| matches!(calls.0[instance.call].origin, Origin::Unread(..))) {
        let unused = ["kubernetes", "helm", "kubectl"].into_iter().filter(|&name| !providers.contains_key(&(0, name)));
        let configured = unused.filter(|&name| calls.0[0].module.providers.contains_key(name));
        program.providers.extend(configured.map(|name| evaluator.provider(0, (0, name))));
    }
    for (limit, place) in &evaluator.budget.exceeded {
        let reason = match limit {
            Limit::Steps => "an expression that grows too large to evaluate",
            Limit::Nesting => "an expression that nests too deeply to evaluate",
        };
        findings.unchecked(
            place,
            Cause::OverLimit,
            reason,
            "make it smaller, or check a plan: `terraform show -json PLAN > plan.json`",
        );
    }
    Program { inputs: evaluator.files.into_iter().collect(), ..program }
}

/// It runs a command that may reach into the cluster.
fn runs_script(block: &Block) -> bool {
    block.body.blocks_of("provisioner").next().is_some()
}

fn ignored_changes(block: &Block) -> Vec<String> {
    let lists = block.body.blocks_of("lifecycle").filter_map(|lifecycle| lifecycle.body.get("ignore_changes"));
    let paths =
        lists.flat_map(|list| if let Form::List(items) = &list.form { items } else { std::slice::from_ref(list) });
    // An older way to write an index is `scaling_config.0.desired_size`.
    paths.filter_map(Expr::dotted).map(|path| path.replace(".0.", ".")).collect()
}

impl<'m> Evaluator<'m> {
    pub(super) fn call(&self, instance: usize) -> &'m Call<'m> {
        &self.calls[self.instances[instance].call]
    }

    /// The user's line for something that is written in an instance.
    pub(super) fn place(&self, instance: usize, written: &Place) -> Place {
        self.call(instance).stands_for().unwrap_or(written).clone()
    }

    /// Works a value out once. What fails, or needs itself, is unknown.
    pub(super) fn once(
        &mut self,
        owner: Owner,
        name: String,
        place: &Place,
        work: impl FnOnce(&mut Self) -> Outcome,
    ) -> Val {
        let key = (owner, name);
        if let Some(known) = self.values.get(&key) {
            return known.clone().unwrap_or_else(|| Data::Unknown.at(place));
        }
        self.values.insert(key.clone(), None);
        let outer = std::mem::replace(&mut self.budget.steps, MAX_STEPS);
        let value = work(self).unwrap_or_else(|_| Data::Unknown.at(place));
        self.budget.steps = outer;
        self.values.insert(key, Some(value.clone()));
        value
    }

    pub(super) fn within<T>(&mut self, instance: usize, bound: Bindings, work: impl FnOnce(&mut Scope<'_>) -> T) -> T {
        let stands_for = self.call(instance).stands_for().cloned();
        work(&mut Scope::new(&mut Within { evaluator: self, instance }, bound, stands_for))
    }

    pub(super) fn evaluate(&mut self, instance: usize, bound: Bindings, expr: &Expr) -> Outcome {
        self.within(instance, bound, |scope| scope.evaluate(expr))
    }

    /// Makes the instances of a module's calls and of the resources that matter.
    fn open(&mut self, instance: usize, program: &mut Program, findings: &mut Findings) {
        let call = self.call(instance);
        let head = call.caller.map(|(_, block)| block.header.clone()).unwrap_or_default();
        let name = call.address().to_owned();
        if call.caller.is_some() && !matches!(call.origin, Origin::Inert) {
            program
                .modules
                .push(ModuleCall { place: head.clone(), is_read: !matches!(call.origin, Origin::Unread(..)) });
        }
        if let Origin::Unread(cause, reason, remedy) = call.origin {
            findings.unchecked(&head, cause, reason, remedy);
            program.unread.push(Opaque { vertex: program.graph.vertex(&name), name, head });
        } else if call.module.is_incomplete {
            let vertex = program.graph.vertex(&references::start(call));
            program.unread.push(Opaque { vertex, name: "the files that are not read".to_owned(), head });
        }
        for (name, block) in &call.module.resources {
            if program::is_read(kind_of(name)) || runs_script(block) {
                self.resource(instance, name);
            }
        }
        for name in call.module.calls.keys() {
            self.module(instance, name);
        }
    }

    fn collect(
        &mut self,
        id: ResourceId,
        calls: &Calls<'m>,
        providers: &mut HashMap<(usize, &'m str), usize>,
        program: &mut Program,
    ) {
        let Declared { name, block, ref repeat } = self.resources[id.0];
        let Repeat { instance, possible, .. } = *repeat;
        let (call, head) = (self.call(instance), self.place(instance, &block.header));
        let (whole, address) = (format!("{}{name}", call.prefix), repeat.address.clone());
        let vertex = program.graph.vertex(&whole);
        if runs_script(block) {
            program.unread.push(Opaque { name: whole.clone(), head: head.clone(), vertex });
        }
        if !program::is_read(kind_of(name)) && !program::is_consulted(kind_of(name)) {
            return;
        }
        let names = block.body.attributes.iter().map(|attribute| attribute.name.as_str());
        let names: BTreeSet<_> =
            names.chain(block.body.blocks.iter().map(made_by)).filter(|name| !META.contains(name)).collect();
        let entries = names.iter().filter_map(|&name| Some((name.to_owned(), self.argument(id, name)?)));
        // In JSON, `dynamic` is read as an argument, and may make any block.
        let keys = if names.contains("dynamic") { Keys::Open } else { Keys::Block };
        let values = Data::map(entries.collect(), keys).at(&head);
        let provider = calls.provider(self.instances[instance].call, block).map(|key| {
            *providers.entry(key).or_insert_with(|| {
                program.providers.push(self.provider(instance, key));
                program.providers.len() - 1
            })
        });
        let exists = self.calls[0].module.imports.contains(&whole);
        let ignored = ignored_changes(block);
        let (name, address) = match (call.stands_for(), values.at("ekslint.part").str()) {
            (Some(_), Some(part)) => (
                format!("{} ({part})", call.address()),
                format!("{} ({part})", self.instances[instance].repeat.address),
            ),
            (Some(_), None) => (call.address().to_owned(), self.instances[instance].repeat.address.clone()),
            (None, _) => (whole, address),
        };
        let kind = kind_of(self.resources[id.0].name).to_owned();
        program
            .resources
            .insert(id, Resource { kind, name, address, head, vertex, values, provider, possible, exists, ignored });
    }

    /// The `provider` block of a call that `user` is inside.
    fn provider(&mut self, user: usize, (call, name): (usize, &str)) -> Provider {
        let mut chain = std::iter::successors(Some(user), |&at| (at > 0).then(|| self.instances[at].repeat.instance));
        let instance = chain.find(|&at| self.instances[at].call == call).unwrap_or(0);
        let block = &self.calls[call].module.providers[name];
        let values = self.once(Owner::Instance(instance), format!("provider.{name}"), &block.header, |this| {
            this.within(instance, Vec::new(), |scope| scope.block(block))
        });
        let (kind, alias) = name.split_once('.').unwrap_or((name, ""));
        Provider { kind: kind.to_owned(), alias: format!("{}{alias}", self.calls[call].prefix), values }
    }

    /// An argument of a resource, or its blocks of that name. `None` if it is not written.
    pub(super) fn argument(&mut self, id: ResourceId, name: &str) -> Option<Val> {
        let Declared { block, ref repeat, .. } = self.resources[id.0];
        let (instance, written) = (repeat.instance, block.body.get(name));
        let mut blocks = block.body.blocks.iter().filter(|block| made_by(block) == name).peekable();
        let place = self.place(instance, written.map(|expr| &expr.place).or_else(|| Some(&blocks.peek()?.header))?);
        Some(self.once(Owner::Resource(id), name.to_owned(), &place, |this| {
            let value = this.within(instance, this.resources[id.0].repeat.bound.clone(), |scope| match written {
                Some(expr) => scope.evaluate(expr),
                None => Ok(scope.blocks(blocks)?.remove(name).unwrap_or_else(|| Data::Null.at(&place))),
            })?;
            this.budget.keep(&value, &place)?;
            Ok(value)
        }))
    }
}
