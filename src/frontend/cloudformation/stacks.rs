//! The stacks of one deployment, nested ones too, with a position for each resource.

use std::collections::HashMap;

use super::Templates;
use super::template::Template;
use crate::frontend::infrastructure::Budget;
use crate::model::Region;
use crate::syntax::{Fact, Node, Place};

/// CloudFormation's own limit for a stack with all that it nests.
const MAX_NESTED_RESOURCES: usize = 2500;

/// A stack that is deployed by itself.
pub(super) struct Top<'t> {
    pub(super) template: &'t Template,
    pub(super) run: usize,
    /// Its account and region, as the CDK writes them.
    pub(super) environment: String,
    pub(super) region: Option<Fact<Region>>,
    /// The stacks that it waits for.
    pub(super) after: Vec<(usize, Place)>,
    /// Construct paths by logical id, for templates that do not hold them.
    pub(super) paths: HashMap<String, String>,
}

impl<'t> Top<'t> {
    pub(super) fn new(template: &'t Template, run: usize) -> Self {
        Self { template, run, environment: String::new(), region: None, after: Vec::new(), paths: HashMap::new() }
    }
}

pub(super) struct Stack<'t> {
    pub(super) template: &'t Template,
    pub(super) top: &'t Top<'t>,
    /// The resource that nests it.
    pub(super) caller: Option<usize>,
    pub(super) resources: HashMap<&'t str, usize>,
    pub(super) parameters: HashMap<&'t str, Node<'t>>,
    pub(super) conditions: HashMap<&'t str, Node<'t>>,
    pub(super) outputs: HashMap<&'t str, Node<'t>>,
}

pub(super) struct Declared<'t> {
    pub(super) stack: usize,
    pub(super) id: Node<'t>,
    pub(super) body: Node<'t>,
    /// The stack that it nests.
    pub(super) inner: Option<usize>,
}

pub(super) struct Stacks<'t> {
    /// The top-level ones come first, in their order.
    pub(super) all: Vec<Stack<'t>>,
    pub(super) declared: Vec<Declared<'t>>,
    /// By environment and name: the stack and the value. `None` if several export it.
    pub(super) exports: HashMap<(&'t str, String), Option<(usize, Node<'t>)>>,
    pub(super) budget: Budget,
}

impl<'t> Stacks<'t> {
    pub(super) fn new(templates: &'t Templates, tops: &'t [Top<'t>]) -> Self {
        let mut stacks =
            Self { all: Vec::new(), declared: Vec::new(), exports: HashMap::new(), budget: Budget::default() };
        tops.iter().for_each(|top| stacks.push(top.template, top, None));
        let limit = stacks.declared.len() + MAX_NESTED_RESOURCES * tops.len();
        let mut at = 0;
        while let Some(resource) = stacks.declared.get(at).filter(|_| stacks.declared.len() < limit) {
            let outer = &stacks.all[resource.stack];
            let inner = outer.template.nested_by(resource.body).and_then(|path| templates.get(&path));
            if let Some(inner) = inner.filter(|inner| !stacks.is_within(resource.stack, inner)) {
                let top = outer.top;
                stacks.declared[at].inner = Some(stacks.all.len());
                stacks.push(inner, top, Some(at));
            }
            at += 1;
        }
        let mut exports = HashMap::new();
        for (at, stack) in stacks.all.iter().enumerate() {
            for (_, output) in stack.template.section("Outputs").entries() {
                if let Some(name) = stacks.evaluate(at, output.at("Export.Name")).known() {
                    let export = exports.entry((stack.top.environment.as_str(), name));
                    export.and_modify(|several| *several = None).or_insert(Some((at, output.get("Value"))));
                }
            }
        }
        Self { exports, ..stacks }
    }

    fn is_within(&self, stack: usize, template: &Template) -> bool {
        let outer = |&at: &usize| Some(self.declared[self.all[at].caller?].stack);
        std::iter::successors(Some(stack), outer).any(|at| std::ptr::eq(self.all[at].template, template))
    }

    fn push(&mut self, template: &'t Template, top: &'t Top<'t>, caller: Option<usize>) {
        let index =
            |name| template.section(name).entries().filter_map(|(key, value)| Some((key.written()?, value))).collect();
        let (stack, mut resources) = (self.all.len(), HashMap::new());
        for (id, body) in template.section("Resources").entries() {
            resources.insert(id.written().unwrap_or_default(), self.declared.len());
            self.declared.push(Declared { stack, id, body, inner: None });
        }
        let [parameters, conditions, outputs] = ["Parameters", "Conditions", "Outputs"].map(index);
        self.all.push(Stack { template, top, caller, resources, parameters, conditions, outputs });
    }

    pub(super) fn export(&self, importer: usize, name: String) -> Option<(usize, Node<'t>)> {
        *self.exports.get(&(self.all[importer].top.environment.as_str(), name))?
    }
}
