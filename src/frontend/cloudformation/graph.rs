//! What each resource is called, and what it waits for.

use super::evaluate::attribute;
use super::resources;
use super::stacks::{Declared, Stacks};
use super::template::{call, long_call, substitutions};
use crate::finding::Findings;
use crate::frontend::infrastructure::{Resource, Wait};
use crate::model::{Applier, Delivery, Order, Retry, Slot};
use crate::syntax::{Block, Node, Place, Truth};

static CLOUDFORMATION: Applier = Applier {
    name: "CloudFormation",
    retry: Retry::Never,
    resolves_kinds_first: true,
    sends_objects: true,
    delivery: Delivery { keeps_copy: Truth::Yes, ..Delivery::STRICT },
    how_to_order: |order, first, then| match names(order, first, then) {
        Some((first, then)) => format!("add {first} to the `DependsOn` of {then}"),
        None => WITHIN.to_owned(),
    },
};

static CDK: Applier = Applier {
    name: "the CDK",
    how_to_order: |order, first, then| match names(order, first, then) {
        Some((first, then)) => {
            format!(
                "call `later.node.addDependency(first)`, where `later` is the construct {then} and `first` is {first}"
            )
        }
        None => WITHIN.to_owned(),
    },
    ..CLOUDFORMATION
};

const ADD_NAMESPACE: &str = "Write `const ns = cluster.addManifest('{namespace}', {apiVersion: 'v1', kind: 'Namespace', \
    metadata: {name: '{namespace}'}})`, then call `node.addDependency(ns)` on the construct {unit} itself: \
    a dependency of the chart or of its add-on does not hold that construct back";

const WITHIN: &str = "a manifest's list is applied in the order written: put it first, or in a manifest of its own that this one depends on";

fn names(order: &Order, first: Slot, then: Slot) -> Option<(&str, &str)> {
    (first.step != then.step).then(|| (order.unit_at(first).name.as_str(), order.unit_at(then).name.as_str()))
}

/// The declared resources, then the start and the end of each stack.
pub(super) fn resources(stacks: &Stacks<'_>, findings: &mut Findings) -> Vec<Resource> {
    let mut all: Vec<Resource> = Vec::new();
    let mut exist: Vec<Truth> = Vec::new();
    let mut ends = vec![Vec::new(); stacks.all.len()];
    for (at, declared) in stacks.declared.iter().enumerate() {
        let (stack, condition) = (&stacks.all[declared.stack], declared.body.get("Condition"));
        let own = if condition.is_absent() { Truth::Yes } else { stacks.condition(declared.stack, condition) };
        let exists = own & stack.caller.map_or(Truth::Yes, |caller| exist[caller]);
        exist.push(exists);
        let mut resource = named(stacks, declared);
        (resource.run, resource.region, resource.possible) =
            (stack.top.run, stack.top.region.clone(), !exists.is_yes());
        if !exists.is_no() {
            resources::fill(stacks, declared, &mut resource, findings);
            resource.waits = stacks.waits(declared);
            ends[declared.stack].push(wait(at, Place::default()));
        }
        all.push(resource);
    }
    let mut bounds = Vec::new();
    for ((at, stack), mut inside) in stacks.all.iter().enumerate().zip(ends) {
        // The resource that nests a stack stands for its end, and the stack's start takes over what that waits for.
        let before = match stack.caller {
            Some(caller) => std::mem::replace(&mut all[caller].waits, vec![wait(stacks.end(at), Place::default())]),
            None => stack.top.after.iter().map(|(first, place)| wait(stacks.end(*first), place.clone())).collect(),
        };
        inside.push(wait(stacks.start(at), Place::default()));
        let file = stack.template.path().file_name().unwrap_or_default().to_string_lossy();
        for (bound, waits) in [("start", before), ("end", inside)] {
            let name = format!("the {bound} of {file}");
            bounds.push(Resource {
                waits,
                run: stack.top.run,
                ..Resource::new(name, Place::default(), &CLOUDFORMATION)
            });
        }
    }
    for (at, declared) in stacks.declared.iter().enumerate() {
        let (imports, own) = std::mem::take(&mut all[at].waits)
            .into_iter()
            .partition::<Vec<_>, _>(|wait| wait.on >= stacks.declared.len() && wait.place.span().is_some());
        all[at].waits = own;
        // An import holds back its whole stack.
        bounds[2 * declared.stack].waits.extend(imports);
    }
    all.extend(bounds);
    // Nothing waits for what a condition leaves out.
    for wait in all.iter_mut().flat_map(|resource| &mut resource.waits) {
        wait.is_certain &= exist.get(wait.on).is_none_or(|exists| exists.is_yes());
    }
    all
}

fn wait(on: usize, place: Place) -> Wait {
    Wait { on, place, is_certain: true }
}

fn named(stacks: &Stacks<'_>, declared: &Declared<'_>) -> Resource {
    let (id, stack) = (declared.id.written().unwrap_or_default(), &stacks.all[declared.stack]);
    let path =
        declared.body.get("Metadata").get("aws:cdk:path").written().or(stack.top.paths.get(id).map(String::as_str));
    let path = path.map(|path| path.trim_end_matches("/Default").trim_end_matches("/Resource"));
    let (name, head) = (format!("`{}`", path.unwrap_or(id)), declared.id.place());
    if let Some((head, body)) = head.span().zip(declared.body.place().span()) {
        head.file.source.name_block(Block { head: head.range(), end: body.range().end, name: name.clone() });
    }
    match stack.template.file.source.is_generated() {
        true => Resource { how_to_add_namespace: Some(ADD_NAMESPACE), ..Resource::new(name, head, &CDK) },
        false => Resource::new(name, head, &CLOUDFORMATION),
    }
}

impl<'t> Stacks<'t> {
    fn start(&self, stack: usize) -> usize {
        self.declared.len() + 2 * stack
    }

    fn end(&self, stack: usize) -> usize {
        self.start(stack) + 1
    }

    fn waits(&self, declared: &Declared<'t>) -> Vec<Wait> {
        let (stack, listed) = (declared.stack, declared.body.get("DependsOn"));
        let mut waits = vec![wait(self.start(stack), Place::default())];
        let resource = |id: &str| self.all[stack].resources.get(id).copied();
        waits.extend(listed.items().chain([listed]).filter_map(|id| Some(wait(resource(id.written()?)?, id.place()))));
        let mut pending = vec![(declared.body.get("Properties"), true), (declared.body.get("Metadata"), true)];
        while let Some((node, mut is_certain)) = pending.pop() {
            let mut found = Vec::new();
            for (name, argument) in call(node).into_iter().chain(node.tag().and(long_call(node))) {
                match name {
                    "Ref" => found.extend(argument.written().and_then(resource)),
                    "GetAtt" => found.extend(attribute(argument).and_then(|(id, _)| resource(id))),
                    "Sub" => {
                        let mut items = argument.items();
                        let (text, own) = (items.next().unwrap_or(argument), items.next().unwrap_or(Node::unset()));
                        let names = substitutions(text.written().unwrap_or_default()).filter_map(|(_, name)| name);
                        let names = names.filter(|name| own.get(name).is_missing());
                        found.extend(names.filter_map(|name| resource(name.split('.').next()?)));
                    }
                    "ImportValue" => {
                        let export =
                            self.argument(stack, node, argument).known().and_then(|name| self.export(stack, name));
                        let other =
                            export.filter(|(other, _)| !std::ptr::eq(self.all[*other].top, self.all[stack].top));
                        found.extend(other.map(|(other, _)| self.end(other)));
                    }
                    "If" => is_certain = false,
                    _ => {}
                }
            }
            waits.extend(found.into_iter().map(|on| Wait { on, place: node.place(), is_certain }));
            pending.extend(node.items().chain(node.entries().map(|(_, value)| value)).map(|inner| (inner, is_certain)));
        }
        waits
    }
}
