//! Putting parameters into the texts of an ApplicationSet (`Render` in `applicationset/utils/utils.go` of argoproj/argo-cd).

use std::cell::LazyCell;
use std::sync::LazyLock;

use super::git_generator::normalize;
use super::parameters::lookup;
use crate::finding::{Cause, Findings, Severity};
use crate::syntax::{HOLE, Node, Value};
use crate::template::{
    self, Evaluator, Failure, FailureKind, Function, Functions, Options, Origin, Param, Rank, Reading, Template,
};

const LONGEST_TEXT: usize = 1 << 20;
const READING: Reading = Reading {
    rank: Rank::Given,
    keeps_integers: false,
    has_placeholders: true,
    keeps_built_integers: false,
    awaits_values: false,
};

const OWN_FUNCTIONS: &[Function] = &[
    Function::new("normalize", &[Param::String], |_, arguments| {
        let name = &arguments[0];
        Ok(template::Value::from(normalize(name.str())).with_origin(name.whole_origin().computed()))
    }),
    Function::unknowable("slugify", &[]).and_more(Param::Any),
];

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    let own = Functions::sprig().without(&["env", "expandenv", "getHostByName"]).with(OWN_FUNCTIONS);
    let like_helm = ["toYaml", "fromYaml", "fromYamlArray"].into_iter().filter_map(|name| Functions::helm().get(name));
    like_helm.map(std::slice::from_ref).fold(own, Functions::with)
});

pub(super) struct Templating {
    /// With `goTemplate`. Without it, only a parameter's name may stand between `{{` and `}}`.
    evaluator: Option<Evaluator<'static>>,
    /// A controller applies the set as it is written, so no other tool fills in its marks first.
    is_final: bool,
    pub(super) findings: Findings,
}

impl Templating {
    pub(super) fn new(spec: Node<'_>, is_final: bool) -> Self {
        let refuses_missing_keys =
            spec.get("goTemplateOptions").items().any(|option| option.is("missingkey=error").is_yes());
        let evaluator = || Evaluator::new(Options { refuses_missing_keys, ..Options::new(&FUNCTIONS) });
        let is_go = spec.get("goTemplate").bool() == Some(true);
        Self { evaluator: is_go.then(evaluator), is_final, findings: Findings::default() }
    }

    pub(super) fn is_go(&self) -> bool {
        self.evaluator.is_some()
    }

    /// Fills in every text below `node`. What the parameters do not show stays a hole.
    pub(super) fn fill(&mut self, node: Node<'_>, parameters: Node<'_>) -> Value {
        let dot = LazyCell::new(|| READING.value(parameters));
        let mut fill_text = |text: Node<'_>, written: &str| match &mut self.evaluator {
            None => replace_names(text, written, parameters),
            Some(evaluator) => run(evaluator, text, written, &dot).unwrap_or_else(|failure| {
                report(&failure, text, self.is_final, &mut self.findings);
                Value::text(HOLE.to_string(), text.place())
            }),
        };
        with_texts(node, &mut fill_text).unwrap_or_else(|| node.to_value())
    }
}

/// `None` if no text below `node` has marks.
fn with_texts(node: Node<'_>, fill: &mut dyn FnMut(Node<'_>, &str) -> Value) -> Option<Value> {
    match node.written() {
        Some(written) => written.contains("{{").then(|| fill(node, written)),
        None => node
            .with_items(|item| with_texts(item, fill))
            .or_else(|| node.with_values(|_, value| with_texts(value, fill))),
    }
}

fn run(evaluator: &mut Evaluator<'_>, node: Node<'_>, written: &str, dot: &template::Value) -> Result<Value, Failure> {
    /// A text with many parameters in it is a block, in which they are of little help.
    const MAX_LINKS: usize = 3;
    let template = Template::parse(written, Origin::of_node(node, Rank::Template), &FUNCTIONS)?;
    let output = template::Value::from(evaluator.render(&template, dot)?);
    let given = output.whole_origin().places().into_iter().filter(|(rank, _)| *rank == Rank::Given).take(MAX_LINKS);
    let place = given.fold(node.place(), |place, (_, parameter)| place.via(parameter, "a parameter in it"));
    Ok(Value::text(output.str(), place))
}

fn report(failure: &Failure, node: Node<'_>, is_final: bool, findings: &mut Findings) {
    let mut own = Findings::default();
    let place = failure.origin.place().unwrap_or_else(|| node.place());
    let has_other_marks =
        |text: &str| [".Values", ".Release", ".Chart"].iter().any(|word| text.contains(word)) || text.contains(HOLE);
    if failure.kind == FailureKind::Limit {
        own.unchecked(&place, Cause::OverLimit, &failure.message, "make the template simpler");
    } else if is_final || !node.written().is_some_and(has_other_marks) {
        let condition = if is_final { "" } else { ", unless another tool fills in these marks first" };
        let message = format!("{}: Argo CD fails to make the set's Applications{condition}", failure.message);
        let help = match failure.kind {
            FailureKind::Syntax => "with `goTemplate` a parameter starts with a dot, as in `{{ .name }}`",
            _ => "give every result of the generators this parameter, or read it with `dig` and a default",
        };
        own.under("build-fails").report(Severity::error_if(is_final), place, message).help(help);
    }
    // Each result of the generators fails alike.
    findings.append_distinct(&own);
}

fn replace_names(node: Node<'_>, written: &str, parameters: Node<'_>) -> Value {
    let mut parts = written.split("{{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    let mut place = node.place();
    for part in parts {
        if let Some((name, after)) = part.split_once("}}").filter(|_| text.len() < LONGEST_TEXT)
            && let value = lookup(parameters, name.trim())
            && let Some(filled) = value.scalar()
        {
            text.extend([&filled, after]);
            place = place.via(value.place(), "a parameter in it");
        } else {
            text.extend(["{{", part]);
        }
    }
    Value::text(text, place)
}
