//! The value of a pipeline: operands, fields, and calls with Go's checks of their arguments.

use std::sync::Arc;

use super::evaluate::Frame;
use super::functions::Action;
use super::tree::{Operand, Pipeline, Term};
use super::{Data, Evaluator, Failure, FailureKind, Function, MAX_CALL_DEPTH, Map, Origin, Param, Rank, Type, Value};
use crate::syntax::Truth;

/// What a command hands to its first operand.
struct Arguments<'t> {
    written: &'t [Operand],
    /// The value of the command before it.
    piped: Option<Value>,
}

impl Arguments<'_> {
    const NONE: Self = Self { written: &[], piped: None };

    fn len(&self) -> usize {
        self.written.len() + usize::from(self.piped.is_some())
    }
}

impl Evaluator<'_> {
    pub(super) fn pipeline<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        pipeline: &'t Pipeline,
        dot: &Value,
    ) -> Result<Value, Failure> {
        let mut piped = None;
        for command in &pipeline.commands {
            if matches!(command.head.term, Term::Nil) {
                return Err(Failure::new("nil is not a command").at(frame.body.origin_of(&command.span)));
            }
            let mut value =
                self.operand(frame, &command.head, Arguments { written: &command.arguments, piped }, dot)?;
            if value.is_nil() {
                value.data = Data::NoValue;
            }
            piped = Some(value);
        }
        let value = piped.unwrap_or_default();
        for name in &pipeline.variables {
            if pipeline.assigns {
                let body = frame.body;
                let slot = self.variable(frame, name).map_err(|failure| failure.at(body.origin_of(&pipeline.span)))?;
                *slot = value.clone();
            } else {
                frame.variables.push((name, value.clone()));
            }
        }
        Ok(value)
    }

    fn variable<'f>(&mut self, frame: &'f mut Frame<'_>, name: &str) -> Result<&'f mut Value, Failure> {
        self.spend(frame.variables.len() / 64)?;
        let found = frame.variables.iter_mut().rev().find(|(own, _)| *own == name);
        found.map(|(_, value)| value).ok_or_else(|| Failure::new(format!("undefined variable: {name}")))
    }

    fn operand<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        operand: &'t Operand,
        arguments: Arguments<'t>,
        dot: &Value,
    ) -> Result<Value, Failure> {
        match self.term_and_fields(frame, operand, arguments, dot) {
            Err(failure)
                if self.options.awaits_values
                    && matches!(failure.kind, FailureKind::Missing | FailureKind::Refusal) =>
            {
                // `fail` prints nothing, and `required` its value.
                let is_fail = matches!(operand.term, Term::Function(function) if function.name == "fail");
                Ok(if is_fail { "".into() } else { Value::unknown() })
            }
            // What fails in an argument has its place already, and this operand is no caller of it.
            Err(failure) if failure.origin.is_none() => Err(failure.at(frame.body.origin_of(&operand.span))),
            outcome => outcome,
        }
    }

    fn term_and_fields<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        operand: &'t Operand,
        arguments: Arguments<'t>,
        dot: &Value,
    ) -> Result<Value, Failure> {
        self.spend(1 + operand.fields.len())?;
        let Some((last, path)) = operand.fields.split_last() else { return self.term(frame, operand, arguments, dot) };
        let mut receiver = self.term(frame, operand, Arguments::NONE, dot)?;
        for name in path {
            receiver = self.field(frame, operand, (receiver, name), Arguments::NONE, dot)?;
        }
        self.field(frame, operand, (receiver, last), arguments, dot)
    }

    fn term<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        operand: &'t Operand,
        arguments: Arguments<'t>,
        dot: &Value,
    ) -> Result<Value, Failure> {
        let constant = match &operand.term {
            Term::Function(function) => return self.call(frame, operand, (function, None), arguments, dot),
            _ if arguments.len() > 0 => return Err(Failure::new("can't give argument to non-function")),
            Term::Dot => return Ok(dot.clone()),
            Term::Variable(name) => return self.variable(frame, name).cloned(),
            Term::Pipeline(pipeline) => return self.pipeline(frame, pipeline, dot),
            Term::Nil => Data::NoValue,
            Term::Bool(value) => Data::Bool(*value),
            Term::Int(value) => Data::Int(*value),
            Term::Float(value) => Data::Float(*value),
            Term::Text(text) => Data::Text(Arc::clone(text)),
        };
        Ok(Value { data: constant, origin: frame.body.origin_of(&operand.span) })
    }

    fn field<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        operand: &'t Operand,
        (receiver, name): (Value, &str),
        arguments: Arguments<'t>,
        dot: &Value,
    ) -> Result<Value, Failure> {
        let methods = match &receiver.data {
            Data::Map(map) => map.go_type().methods,
            Data::List(list) => list.of_type.methods,
            _ => &[],
        };
        if let Some(method) = methods.iter().find(|method| method.name == name) {
            return self.call(frame, operand, (method, Some(receiver)), arguments, dot);
        }
        let no_field = || Failure::new(format!("can't evaluate field {name} in type {}", receiver.type_name()));
        let is_strict = self.options.refuses_missing_keys;
        match &receiver.data {
            Data::Unknown => Ok(receiver),
            Data::NoValue if is_strict => Err(Failure::new(format!("nil data; no entry for key {name:?}"))),
            Data::NoValue => Ok(receiver),
            Data::Nil => Err(Failure::new(format!("nil pointer evaluating interface {{}}.{name}")).blaming(&receiver)),
            Data::Map(_) if arguments.len() > 0 => {
                Err(Failure::new(format!("{name} is not a method but has arguments")))
            }
            Data::Map(map) => match map.look_up(name) {
                Some(value) => Ok(value),
                None if map.go_type().kind != "map" => Err(no_field()),
                None if is_strict => Err(Failure::new(format!("map has no entry for key {name:?}"))),
                None if map.go_type().name == Type::STRING_MAP.name => Ok("".into()),
                None => Ok(Value::default()),
            },
            _ => Err(no_field().blaming(&receiver)),
        }
    }

    fn call<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        operand: &'t Operand,
        (function, receiver): (&Function, Option<Value>),
        arguments: Arguments<'t>,
        dot: &Value,
    ) -> Result<Value, Failure> {
        let wanted = function.params.len();
        if arguments.len() < wanted || (arguments.len() > wanted && function.further.is_none()) {
            let at_least = if function.further.is_some() { "at least " } else { "" };
            let counts = format!("want {at_least}{wanted} got {}", arguments.len());
            return Err(Failure::new(format!("wrong number of args for {}: {counts}", function.name)));
        }
        if let Action::StopAt(stop) = function.action {
            return self.short_circuit(frame, stop, arguments, dot);
        }

        let mut values = Vec::with_capacity(arguments.len() + 1);
        values.extend(receiver);
        let mut params = function.params.iter().copied().chain(function.further.into_iter().cycle());
        let mut is_spoiled = false;
        for (argument, param) in arguments.written.iter().zip(params.by_ref()) {
            let value = self.operand(frame, argument, Arguments::NONE, dot)?;
            let value = as_constant(&argument.term, param).unwrap_or(value);
            values.push(self.admit(function, param, value, &mut is_spoiled)?);
        }
        if let Some((value, param)) = arguments.piped.zip(params.next()) {
            values.push(self.admit(function, param, value, &mut is_spoiled)?);
        }

        let site = || frame.body.origin_of(&operand.span);
        let result = match (&function.action, self.options.host) {
            (Action::Compute(compute), _) if !is_spoiled => compute(self, &values),
            (Action::Host, Some(host)) if !is_spoiled => host(function.name, &values),
            _ => Ok(Value::unknown()),
        };
        let mut result = result.and_then(|result| self.pay_for(result)).map_err(|failure| failure.at(site()))?;
        let has_pieces = matches!(&result.data, Data::Text(text) if !text.runs().is_empty());
        if result.origin.is_none() && !has_pieces {
            result.origin = computed_from(&values).unwrap_or_else(site);
        }
        Ok(result)
    }

    fn pay_for(&mut self, result: Value) -> Result<Value, Failure> {
        match &result.data {
            Data::Text(text) => {
                self.spend_on_text(text.as_str().len())?;
                self.spend(text.runs().len())?;
            }
            Data::List(list) => self.spend_on_list(list.items.len())?,
            _ => {}
        }
        if result.depth() > MAX_CALL_DEPTH / 2 {
            return Err(Failure::limit(format!("a value is nested more than {} deep", MAX_CALL_DEPTH / 2)));
        }
        Ok(result)
    }

    /// Checks the type of an argument, and notes whether it makes the result unknown.
    fn admit(
        &mut self,
        function: &Function,
        param: Param,
        value: Value,
        is_spoiled: &mut bool,
    ) -> Result<Value, Failure> {
        let is_known = if param == Param::Whole { self.spend_on_walk(&value)? } else { !value.is_partial() };
        self.spend(value.str().len() / 64)?;
        let is_number = matches!(param, Param::Int | Param::Float);
        *is_spoiled |= !is_known && (is_number || !function.takes_unknowns);
        match (param, &value.data) {
            (Param::Any | Param::Whole, Data::NoValue) => Ok(Value::default().with_origin(value.origin)),
            (Param::String, Data::Unknown) => Ok(value.printed()),
            (Param::Dict, Data::Unknown) => Ok(Map::unknown().into()),
            (Param::Dict, Data::NoValue) => Ok(Map::default().into()),
            (Param::Dict, Data::Map(map)) if map.go_type().kind == "map" => Ok(value),
            (Param::Any | Param::Whole, _)
            | (_, Data::Unknown)
            | (Param::String, Data::Text(_))
            | (Param::Int, Data::Int(_))
            | (Param::Float, Data::Float(_))
            | (Param::Bool, Data::Bool(_)) => Ok(value),
            _ => {
                let found = if value.is_nil() { "nil" } else { value.type_name() };
                let types = format!("expected {}; got {found}", param.type_name());
                Err(Failure::new(format!("wrong type for an argument of `{}`; {types}", function.name)).blaming(&value))
            }
        }
    }

    /// `and` and `or`, which give the first argument whose truth is `stop`, or else the last.
    fn short_circuit<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        stop: bool,
        arguments: Arguments<'t>,
        dot: &Value,
    ) -> Result<Value, Failure> {
        let mut last = Value::default();
        let mut may_have_stopped = false;
        for argument in arguments.written.iter().map(Some).chain(arguments.piped.is_some().then_some(None)) {
            let outcome = match argument {
                Some(argument) => self.operand(frame, argument, Arguments::NONE, dot),
                None => Ok(arguments.piped.clone().unwrap_or_default()),
            };
            last = match outcome {
                Err(failure) if may_have_stopped && failure.kind != FailureKind::Limit => return Ok(Value::unknown()),
                outcome => outcome?,
            };
            let truth = last.truth();
            if truth == stop.into() {
                // Whichever argument stops it, the truth is the same. Only `or` has many true values to choose from.
                let is_settled = !may_have_stopped || !stop || matches!(last.data, Data::Bool(_));
                return Ok(if is_settled { last } else { Value::unknown() });
            }
            may_have_stopped |= truth == Truth::Unknown;
        }
        Ok(if may_have_stopped { Value::unknown() } else { last })
    }
}

/// A number that is written in the call takes the type of its parameter.
fn as_constant(term: &Term, param: Param) -> Option<Value> {
    match (term, param) {
        (Term::Int(value), Param::Float) => Some(Data::Float(*value as f64).into()),
        (Term::Float(value), Param::Int) if value.fract() == 0.0 => Some(Data::Int(*value as i64).into()),
        _ => None,
    }
}

/// The origins of the arguments that the user's files give.
fn computed_from(arguments: &[Value]) -> Option<Origin> {
    let is_users = |origin: &Origin| origin.rank() >= Rank::Default || origin.rank() == Rank::Release;
    let origins: Vec<_> = arguments.iter().map(Value::whole_origin).filter(is_users).collect();
    (!origins.is_empty()).then(|| Origin::of_several(origins))
}
