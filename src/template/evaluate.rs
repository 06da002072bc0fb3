//! Running the nodes of a template. It follows `exec.go`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::format::NO_VALUE;
use super::map::Entry;
use super::tree::{Body, Branch, Node, Pipeline, Template};
use super::{Data, Failure, Functions, MAX_CALL_DEPTH, MAX_ITEMS, MAX_STEPS, MAX_TEXT_BYTES, Map, Rank, Text, Value};
use crate::syntax::{HOLE, MAX_DEPTH, Truth};

/// Answers the calls of the functions that are made with [`Function::hosted`](super::Function::hosted), by name.
pub(crate) type Host<'a> = &'a dyn Fn(&str, &[Value]) -> Result<Value, Failure>;

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    /// The functions that the strings of `tpl` may call.
    pub(crate) functions: &'a Functions,
    /// Go's `missingkey=error`. Otherwise a key that a map lacks gives nil.
    pub(crate) refuses_missing_keys: bool,
    /// With none, what a hosted function gives is unknown.
    pub(crate) host: Option<Host<'a>>,
    /// Someone will give it more values. So what fails for want of one is unknown, and so is a nil that it prints.
    pub(crate) awaits_values: bool,
    /// Some files that define templates are not at hand. So a call of one that is not defined gives an unknown.
    pub(crate) may_lack_templates: bool,
}

impl<'a> Options<'a> {
    pub(crate) fn new(functions: &'a Functions) -> Self {
        Self { functions, refuses_missing_keys: false, host: None, awaits_values: false, may_lack_templates: false }
    }
}

/// Runs templates that share their definitions and one budget.
///
/// When it is dropped, the lists and maps that templates have stored in other maps are taken out again, since they may
/// form cycles.
pub(crate) struct Evaluator<'a> {
    pub(super) options: Options<'a>,
    named: HashMap<Arc<str>, Arc<Body>>,
    /// The named templates that are running, the innermost last.
    calls: Vec<Arc<str>>,
    patterns: HashSet<Box<str>>,
    steps: usize,
    call_depth: usize,
    /// How many unknown conditions enclose what is being run.
    pub(super) doubts: usize,
    stored: Vec<(Map, Arc<str>)>,
}

/// One run of one template.
pub(super) struct Frame<'t> {
    pub(super) body: &'t Body,
    pub(super) variables: Vec<(&'t str, Value)>,
    pub(super) output: Text,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
}

impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        for (map, key) in &self.stored {
            map.remove(key);
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(options: Options<'a>) -> Self {
        Self {
            options,
            named: HashMap::new(),
            calls: Vec::new(),
            patterns: HashSet::new(),
            steps: 0,
            call_depth: 0,
            doubts: 0,
            stored: Vec::new(),
        }
    }

    /// Lets templates call this one by `name`, and its definitions by theirs. The last of a name wins.
    pub(crate) fn add(&mut self, name: &str, template: &Template) {
        self.named.insert(name.into(), Arc::clone(&template.main));
        self.define(template);
    }

    /// Returns what each name stood for before.
    fn define(&mut self, template: &Template) -> Vec<(Arc<str>, Option<Arc<Body>>)> {
        let mut replaced = Vec::new();
        for (name, body) in &template.definitions {
            if !body.is_blank() || !self.named.contains_key(name) {
                replaced.push((Arc::clone(name), self.named.insert(Arc::clone(name), Arc::clone(body))));
            }
        }
        replaced
    }

    pub(crate) fn render(&mut self, template: &Template, dot: &Value) -> Result<Text, Failure> {
        self.run(&template.main, dot)
    }

    /// Runs the template of that name, as `include` does.
    pub(crate) fn include(&mut self, name: &Value, dot: &Value) -> Result<Text, Failure> {
        self.run_named(name.str(), dot).unwrap_or_else(|| {
            let shown = if name.whole_origin().rank() < Rank::Default {
                format!("{:?}", name.str())
            } else {
                "of that name".into()
            };
            Err(Failure::new(format!("no template {shown} is defined")).blaming(name))
        })
    }

    fn run_named(&mut self, name: &str, dot: &Value) -> Option<Result<Text, Failure>> {
        let Some((name, body)) = self.named.get_key_value(name) else {
            return self.options.may_lack_templates.then(|| Ok(HOLE.to_string().into()));
        };
        let body = Arc::clone(body);
        self.calls.push(Arc::clone(name));
        let output = self.run(&body, dot);
        self.calls.pop();
        Some(output)
    }

    /// Runs a string as a template, as `tpl` does. Its definitions last as long as it runs.
    pub(crate) fn render_string(&mut self, string: &Value, dot: &Value) -> Result<Text, Failure> {
        self.spend(string.str().len())?;
        let template = Template::parse(string.str(), string.whole_origin(), self.options.functions);
        let template = template.map_err(Failure::within_string)?;
        let replaced = self.define(&template);
        let output = self.render(&template, dot);
        for (name, earlier) in replaced {
            match earlier {
                Some(body) => self.named.insert(name, body),
                None => self.named.remove(&name),
            };
        }
        output
    }

    fn run(&mut self, body: &Body, dot: &Value) -> Result<Text, Failure> {
        if self.call_depth >= MAX_CALL_DEPTH {
            return Err(Failure::limit(format!("templates call each other more than {MAX_CALL_DEPTH} deep")));
        }
        let dot = if dot.is_nil() { &Data::NoValue.into() } else { dot };
        let mut frame = Frame { body, variables: vec![("$", dot.clone())], output: Text::default() };
        self.spend(1 + self.call_depth / 16)?;
        self.call_depth += 1;
        // One template, with its blocks nested to the limit, needs less than this even in a build with no optimisation.
        let outcome = stacker::maybe_grow(1 << 20, 8 << 20, || self.nodes(&mut frame, &body.nodes, dot));
        self.call_depth -= 1;
        outcome.map(|_| frame.output)
    }

    /// How many runs of the template of that name enclose what is being run.
    pub(super) fn calls_of(&self, name: &str) -> usize {
        self.calls.iter().filter(|own| ***own == *name).count()
    }

    /// Whether this render has not used the regular expression yet.
    pub(super) fn is_new_pattern(&mut self, pattern: &str) -> bool {
        !self.patterns.contains(pattern) && self.patterns.insert(pattern.into())
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Failure> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            return Err(Failure::limit(format!("rendering takes more than {} million steps", MAX_STEPS / 1_000_000)));
        }
        Ok(())
    }

    /// Pays for a text of this length, before it is made.
    pub(super) fn spend_on_text(&mut self, bytes: usize) -> Result<(), Failure> {
        check_length(bytes)?;
        self.spend(bytes / 16)
    }

    /// Pays for a list of this length, before it is made.
    pub(super) fn spend_on_list(&mut self, items: usize) -> Result<(), Failure> {
        if items > MAX_ITEMS {
            return Err(Failure::limit(format!("a list has more than {MAX_ITEMS} items")));
        }
        self.spend(items)
    }

    /// Pays for a walk over all of a value, which may share its parts or hold itself. Tells whether all of it is known.
    pub(crate) fn spend_on_walk(&mut self, value: &Value) -> Result<bool, Failure> {
        self.walk(value, 0)
    }

    fn walk(&mut self, value: &Value, depth: usize) -> Result<bool, Failure> {
        if depth > MAX_DEPTH {
            return Err(Failure::limit(format!("a value is nested more than {MAX_DEPTH} deep")));
        }
        self.spend(1 + (value.str().len() + depth) / 16)?;
        let mut is_known = !value.is_partial();
        for item in value.as_list().unwrap_or_default() {
            is_known &= self.walk(item, depth + 1)?;
        }
        if let Some(map) = value.as_map() {
            is_known &= !map.is_open();
            for (key, entry) in map.borrow().iter() {
                self.spend(key.len() / 16)?;
                is_known &= self.walk(&entry.value, depth + 1)?;
            }
        }
        Ok(is_known)
    }

    /// Changes a map for a template. Under an unknown condition, the key may as well keep its old value.
    pub(super) fn store(&mut self, map: &Map, key: Arc<str>, mut entry: Entry) {
        if self.doubts > 0 {
            entry.value.data = Data::Unknown;
        }
        if entry.value.depth() > 0 {
            self.stored.push((map.clone(), Arc::clone(&key)));
        }
        map.insert_entry(key, entry);
    }

    pub(super) fn nodes<'t>(&mut self, frame: &mut Frame<'t>, nodes: &'t [Node], dot: &Value) -> Result<Flow, Failure> {
        for node in nodes {
            let outer_variables = frame.variables.len();
            let flow = self.node(frame, node, dot)?;
            if matches!(node, Node::If(_) | Node::With(_) | Node::Range(_)) {
                frame.variables.truncate(outer_variables);
            }
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn node<'t>(&mut self, frame: &mut Frame<'t>, node: &'t Node, dot: &Value) -> Result<Flow, Failure> {
        let body = frame.body;
        match node {
            Node::Text(span) => {
                let paid = self.spend(2 + span.len() / 16).and(check_length(frame.output.as_str().len()));
                paid.map_err(|failure| failure.at(body.origin_of(span)))?;
                frame.output.begin(body.origin.part(span.clone()));
                frame.output.push_str(&body.text[span.clone()]);
                if !body.text[span.clone()].is_ascii() && body.text[span.clone()].contains(HOLE) {
                    frame.output.mark_partial();
                }
            }
            Node::Action(pipeline) => {
                let value = self.pipeline(frame, pipeline, dot)?;
                if pipeline.variables.is_empty() {
                    frame.output.begin(body.origin_of(&pipeline.span));
                    self.print(frame, &value).map_err(|failure| failure.at(body.origin_of(&pipeline.span)))?;
                }
            }
            Node::If(branch) => return self.branch(frame, branch, dot, false),
            Node::With(branch) => return self.branch(frame, branch, dot, true),
            Node::Range(branch) => return self.range(frame, branch, dot),
            Node::Template { name, argument, span } => {
                let argument = match argument {
                    Some(pipeline) => self.pipeline(frame, pipeline, dot)?,
                    None => Value::default(),
                };
                frame.output.begin(body.origin_of(span));
                let undefined = || Err(Failure::new(format!("no template {name:?} is defined")));
                let printed = self
                    .run_named(name, &argument)
                    .unwrap_or_else(undefined)
                    .and_then(|text| self.print(frame, &text.into()));
                printed.map_err(|failure| failure.at(body.origin_of(span)))?;
            }
            Node::Break => return Ok(Flow::Break),
            Node::Continue => return Ok(Flow::Continue),
        }
        Ok(Flow::Next)
    }

    fn print(&mut self, frame: &mut Frame<'_>, value: &Value) -> Result<(), Failure> {
        self.spend_on_walk(value)?;
        let runs_before = frame.output.runs().len();
        if value.is_nil() && self.options.awaits_values {
            frame.output.push_char(HOLE);
        } else if value.is_nil() {
            frame.output.push_str(NO_VALUE);
        } else {
            frame.output.push(value);
        }
        self.spend(frame.output.runs().len() - runs_before)?;
        check_length(frame.output.as_str().len())
    }

    fn branch<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        branch: &'t Branch,
        dot: &Value,
        moves_dot: bool,
    ) -> Result<Flow, Failure> {
        let value = self.pipeline(frame, &branch.pipeline, dot)?;
        let inner_dot = if moves_dot { &value } else { dot };
        match value.truth() {
            Truth::Yes => self.nodes(frame, &branch.then, inner_dot),
            Truth::No => self.nodes(frame, &branch.otherwise, dot),
            Truth::Unknown => self.either(frame, &branch.pipeline, (&branch.then, inner_dot), (&branch.otherwise, dot)),
        }
    }

    fn range<'t>(&mut self, frame: &mut Frame<'t>, branch: &'t Branch, dot: &Value) -> Result<Flow, Failure> {
        let pipeline = &branch.pipeline;
        let collection = self.pipeline(frame, pipeline, dot)?;
        let body = frame.body;
        let turns = self.turns(&collection).map_err(|failure| failure.at(body.origin_of(&pipeline.span)))?;
        if turns.is_empty() {
            return self.nodes(frame, &branch.otherwise, dot);
        }
        let outer_variables = frame.variables.len();
        let is_only_turn = turns.len() == 1;
        for (key, item) in turns {
            // An unknown item or key may stand for any number of them, and so for none.
            let is_doubtful = if collection.as_list().is_some() { item.is_unknown() } else { key.is_partial() };
            set_loop_variables(frame, pipeline, key, &item);
            let flow = if is_doubtful {
                let otherwise = if is_only_turn { &branch.otherwise[..] } else { &[] };
                self.either(frame, pipeline, (&branch.then, &item), (otherwise, dot))?
            } else {
                self.nodes(frame, &branch.then, &item)?
            };
            frame.variables.truncate(outer_variables);
            if flow == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }

    /// The key and the item of each turn of a loop.
    fn turns(&mut self, collection: &Value) -> Result<Vec<(Value, Value)>, Failure> {
        let index = |index: usize| Value::from(Data::Int(index as i64));
        match &collection.data {
            Data::Nil | Data::NoValue => Ok(Vec::new()),
            Data::Unknown => Ok(vec![(collection.clone(), collection.clone())]),
            Data::List(list) => {
                self.spend(list.items.len())?;
                Ok(list.items.iter().enumerate().map(|(at, item)| (index(at), item.clone())).collect())
            }
            Data::Map(map) if map.go_type().kind == "map" => {
                self.spend(map.len())?;
                let turn =
                    |(key, entry): (Arc<str>, Entry)| (Value::from(&*key).with_origin(entry.key_origin), entry.value);
                Ok(map.entries().into_iter().map(turn).collect())
            }
            Data::Int(count) | Data::Int64(count) => {
                let count = usize::try_from(*count).unwrap_or(0);
                self.spend_on_list(count)?;
                Ok((0..count).map(|at| (index(at), index(at))).collect())
            }
            _ => {
                Err(Failure::new(format!("range can't iterate over a {}", collection.type_name())).blaming(collection))
            }
        }
    }
}

fn check_length(bytes: usize) -> Result<(), Failure> {
    if bytes > MAX_TEXT_BYTES {
        return Err(Failure::limit(format!("it makes a text of more than {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    Ok(())
}

fn set_loop_variables(frame: &mut Frame<'_>, pipeline: &Pipeline, key: Value, item: &Value) {
    let mut set = |name: &str, value: Value| {
        if let Some((_, slot)) = frame.variables.iter_mut().rev().find(|(own, _)| *own == name) {
            *slot = value;
        }
    };
    match &pipeline.variables[..] {
        [item_name] => set(item_name, item.clone()),
        [key_name, item_name] => {
            set(key_name, key);
            set(item_name, item.clone());
        }
        _ => {}
    }
}
