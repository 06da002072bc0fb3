//! A team's own rules: ValidatingAdmissionPolicies, evaluated as the API server does when an object is created.

mod bindings;
mod matching;
mod request;

use super::POLICY;
use super::faults::place;
use super::objects::schemas::Schemas;
use crate::expression::{Datum, Evaluator, Expression, Halt};
use crate::finding::{Cause, Findings, Severity};
use crate::model::{Object, Scope};
use crate::syntax::{Node, Truth, Value};
use bindings::Bound;

const GROUP: &str = "admissionregistration.k8s.io";

/// A policy's expressions, in the order written.
struct Parsed {
    conditions: Vec<Expression>,
    variables: Vec<Expression>,
    validations: Vec<Expression>,
}

impl Parsed {
    fn of(policy: &Object) -> Self {
        let [conditions, variables, validations] = ["matchConditions", "variables", "validations"].map(|list| {
            let sources = policy.spec().get(list).items().map(|item| item.get("expression").written());
            sources.map(|source| Expression::parse(source.unwrap_or_default())).collect()
        });
        Self { conditions, variables, validations }
    }
}

pub(super) fn check<'a>(scope: &Scope<'a>, findings: &mut Findings) {
    let mut schemas = Schemas::new(scope);
    for bound in bindings::in_force(scope) {
        let Some(parsed) = bound.home.derived(bound.policy, Parsed::of) else { continue };
        findings.under(format!("{POLICY}{}", bound.name));
        for object in scope.applied.objects().filter(|object| !object.kind().starts_with("ValidatingAdmissionPolicy")) {
            let is_matched = matching::matches(scope, &bound, object);
            if is_matched.is_no() {
                continue;
            }
            let has_schema = !schemas.of(object).is_empty();
            let is_sent = scope.applied.order.unit_at(object.slot).applier.sends_objects;
            let mut trial =
                Trial { bound: &bound, object, is_matched, knows_defaults: has_schema || !is_sent, findings };
            match object.handling.is_translated {
                true => trial.skip(&Halt::Unknown),
                false => trial.run(parsed, request::names(scope, &mut schemas, &bound, object)),
            }
        }
    }
}

/// One object before one policy.
struct Trial<'t> {
    bound: &'t Bound<'t>,
    object: &'t Object,
    is_matched: Truth,
    /// False for a custom resource with no CRD at hand.
    knows_defaults: bool,
    findings: &'t mut Findings,
}

impl Trial<'_> {
    fn run(&mut self, parsed: &Parsed, names: Vec<(&'static str, Datum)>) {
        let spec = self.bound.policy.spec();
        let messages: Vec<_> =
            spec.get("validations").items().map(|own| own.get("messageExpression").written()).collect();
        let messages: Vec<_> = messages
            .into_iter()
            .map(|source| std::cell::LazyCell::new(move || source.map(Expression::parse)))
            .collect();
        let mut evaluator = Evaluator::new(names);
        let conditions: Vec<_> = parsed.conditions.iter().map(|condition| evaluator.holds(condition)).collect();
        if conditions.contains(&Ok(false)) {
            return;
        }
        let halts = conditions.into_iter().zip(spec.get("matchConditions").items());
        let halts = halts.filter_map(|(answer, written)| Some((answer.err()?, written)));
        if let Some((halt, written)) = halts.min_by_key(|(halt, _)| matches!(halt, Halt::Failed(_))) {
            return self.halted(&halt, written, None);
        }
        let mut variables = Vec::new();
        for (written, expression) in spec.get("variables").items().zip(&parsed.variables) {
            variables.push((written.get("name").written().unwrap_or_default(), evaluator.run(expression).into()));
            evaluator.bind("variables", Datum::map(variables.iter().cloned(), false));
        }
        let read_by_variables = evaluator.last_read.take();
        for ((written, expression), computed) in spec.get("validations").items().zip(&parsed.validations).zip(&messages)
        {
            let answer = evaluator.holds(expression);
            let last_read = evaluator.last_read.take().or(read_by_variables.clone());
            match answer {
                Ok(true) => {}
                Ok(false) => {
                    // A computed message might quote a Secret's data.
                    let computed = computed.as_ref().filter(|_| self.object.kind() != "Secret");
                    let stated = || written.get("message").written().map(|text| text.trim().to_owned());
                    let message = computed.and_then(|text| evaluator.message(text)).or_else(stated);
                    let source = written.get("expression").written().unwrap_or_default().trim();
                    self.report(
                        &message.unwrap_or_else(|| format!("failed expression: {source}")),
                        written,
                        last_read,
                        "",
                    );
                }
                Err(halt) => self.halted(&halt, written, last_read),
            }
        }
    }

    fn halted(&mut self, halt: &Halt, written: Node<'_>, last_read: Option<Value>) {
        match (halt, self.bound.policy.spec().get("failurePolicy").str_or("Fail")) {
            (Halt::Failed(_), Some("Ignore")) => {}
            (Halt::Failed(why), Some(_)) => {
                let message = format!("the policy's expression fails on this object, which counts as a breach: {why}");
                let doubt = if self.knows_defaults { "" } else { ", unless its CRD has a default" };
                self.report(&message, written, last_read, doubt);
            }
            _ => self.skip(halt),
        }
    }

    fn skip(&mut self, halt: &Halt) {
        let reason = format!("{POLICY}{} cannot be evaluated: {halt}", self.bound.name);
        self.findings.unchecked(
            &self.object.place(),
            Cause::Unsupported,
            reason,
            "ask the cluster, with `kubectl apply --dry-run=server`",
        );
    }

    fn report(&mut self, message: &str, written: Node<'_>, last_read: Option<Value>, doubt: &str) {
        let doubt = match (self.is_matched, self.bound.is_certain) {
            (Truth::Unknown, false) => {
                let reason = format!("{POLICY}{} refuses it, but is not seen to reach it", self.bound.name);
                return self.findings.unchecked(
                    &self.object.place(),
                    Cause::MissingFact,
                    reason,
                    "name its cluster's `roots` in .ekslint.yaml",
                );
            }
            (Truth::Unknown, _) => ", if the policy selects this object, which the files do not settle",
            (_, false) => ", if this goes to the cluster that has the policy",
            _ => doubt,
        };
        let severity = if doubt.is_empty() { self.bound.severity } else { self.bound.severity.min(Severity::Warning) };
        let field = last_read.filter(|field| field.node().key().is_some() || field.node().get("kind").is_missing());
        let at = field.map_or_else(|| self.object.place(), |field| place(field.node()));
        let expression = written.get("expression");
        self.findings
            .report(severity, at, format!("{message}{doubt}"))
            .related(expression.place(), "the policy demands this")
            .discriminator(expression.written().unwrap_or_default().trim())
            .object(self.object.label())
            .help("change the object so that the expression holds, or exempt it in the policy's binding");
    }
}
