//! The walk down an expression: names, fields, literals, loops, and the operators that skip an operand.

use std::rc::Rc;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, ListExpr, LiteralValue, MapExpr, operators};

use super::{Datum, Evaluator, Halt, Map};

pub(super) type Outcome = Result<Datum, Halt>;

const DEEPEST: usize = 200;
const TYPES: [&str; 9] = ["null_type", "bool", "int", "double", "string", "bytes", "list", "map", "type"];
/// How a CRD's rule spells what cannot be in an identifier.
const ESCAPES: [(&str, &str); 4] = [("__dash__", "-"), ("__dot__", "."), ("__slash__", "/"), ("__underscores__", "__")];

/// `&&` and `||` of what may have halted: one `decisive` answer settles it, and a failure counts only if nothing is in doubt.
pub(super) fn settle(answers: impl IntoIterator<Item = Result<bool, Halt>>, decisive: bool) -> Result<bool, Halt> {
    let mut outcome = Ok(!decisive);
    for answer in answers {
        match answer {
            Ok(truth) if truth == decisive => return answer,
            Err(_) if matches!(outcome, Ok(_) | Err(Halt::Failed(_))) => outcome = answer,
            _ => {}
        }
    }
    outcome
}

/// What a loop goes through: a list's positions and items, or a map's keys and values.
fn pairs(range: &Datum) -> Result<Vec<(Datum, Datum)>, Halt> {
    match range {
        Datum::List(items) => Ok((0..).map(Datum::Int).zip(items.iter().cloned()).collect()),
        Datum::Map(map) => {
            Ok(map.whole()?.iter().map(|(key, value)| (Datum::Text(Rc::clone(key)), value.clone())).collect())
        }
        _ => Err(Halt::lacks("a loop over this value")),
    }
}

impl<'e> Evaluator<'e> {
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Halt> {
        self.budget = self.budget.saturating_sub(steps);
        if self.budget == 0 || self.depth > DEEPEST { Err(Halt::lacks("the budget for it")) } else { Ok(()) }
    }

    pub(super) fn evaluate(&mut self, tree: &'e IdedExpr) -> Outcome {
        self.spend(1)?;
        self.depth += 1;
        let outcome = match &tree.expr {
            Expr::Literal(literal) => literal_value(literal),
            Expr::Ident(name) => self.named(name),
            Expr::Select(select) => self.evaluate(&select.operand).and_then(|operand| match select.test {
                true => Ok(Datum::Bool(self.member(&operand, &select.field.as_str().into())?.is_some())),
                false => self.index(&operand, &select.field.as_str().into()),
            }),
            Expr::List(list) => self.list(list),
            Expr::Map(map) => self.map(map),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
            Expr::Call(call) => self.call(call),
            Expr::Struct(_) | Expr::Unspecified => Err(Halt::lacks("message literals")),
        };
        self.depth -= 1;
        outcome
    }

    fn named(&self, name: &str) -> Outcome {
        let bound = self.names.iter().rfind(|(known, _)| *known == name).map(|(_, value)| value.clone());
        let value = bound.or_else(|| TYPES.into_iter().find(|known| *known == name).map(Datum::Type));
        value.ok_or_else(|| Halt::lacks(&format!("`{name}`")))?.known()
    }

    fn member(&mut self, holder: &Datum, key: &Datum) -> Result<Option<Datum>, Halt> {
        match (holder, key) {
            (Datum::Optional(None), _) => Ok(None),
            (Datum::Optional(Some(inner)), _) => self.member(inner, key),
            (Datum::List(items), Datum::Int(at)) => {
                usize::try_from(*at).ok().and_then(|at| items.get(at)).cloned().map(Datum::known).transpose()
            }
            (Datum::Map(map), Datum::Text(key)) => {
                let mut key = Rc::clone(key);
                if key.contains("__") && !map.entries.contains_key(&key) {
                    let plain = ESCAPES.iter().fold(key.to_string(), |key, (from, to)| key.replace(from, to));
                    key = plain.strip_prefix("__").and_then(|word| word.strip_suffix("__")).unwrap_or(&plain).into();
                }
                if let Some(origin) = map.origin.as_ref().map(|origin| origin.node()) {
                    let field = origin.get(&key);
                    self.last_read = Some(if field.is_set() { field } else { origin }.to_value());
                }
                map.find(&key)
            }
            _ => Err(Halt::lacks("fields of this value")),
        }
    }

    fn index(&mut self, holder: &Datum, key: &Datum) -> Outcome {
        match (self.member(holder, key)?, holder, key) {
            (found, Datum::Optional(_), _) => Ok(Datum::Optional(found.map(Rc::new))),
            (Some(found), _, _) => Ok(found),
            (None, _, Datum::Text(key)) => Err(Halt::failed(&format!("no such key: {key}"))),
            (None, _, _) => Err(Halt::failed("index out of range")),
        }
    }

    fn list(&mut self, list: &'e ListExpr) -> Outcome {
        let mut items = Vec::new();
        for (position, element) in list.elements.iter().enumerate() {
            match self.evaluate(element)? {
                Datum::Optional(item) if list.optional_indices.contains(&position) => {
                    items.extend(item.map(Rc::unwrap_or_clone));
                }
                item => items.push(item),
            }
        }
        Ok(Datum::List(items.into()))
    }

    fn map(&mut self, literal: &'e MapExpr) -> Outcome {
        let mut map = Map::default();
        for entry in &literal.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else { continue };
            match self.evaluate(&entry.key)? {
                Datum::Text(key) if !entry.optional => map.entries.insert(key, self.evaluate(&entry.value)?),
                _ => return Err(Halt::lacks("this kind of key")),
            };
        }
        Ok(map.into())
    }

    fn with<const N: usize>(&mut self, names: [(&'e str, Datum); N], tree: &'e IdedExpr) -> Outcome {
        self.names.extend(names);
        let outcome = self.evaluate(tree);
        self.names.truncate(self.names.len() - N);
        outcome
    }

    fn comprehension(&mut self, each: &'e ComprehensionExpr) -> Outcome {
        let range = self.evaluate(&each.iter_range)?;
        let mut sum = self.evaluate(&each.accu_init)?;
        for (key, item) in pairs(&range)? {
            self.spend(1)?;
            let element = if matches!(range, Datum::Map(_)) { key } else { item };
            let names = [(each.accu_var.as_str(), sum.clone()), (each.iter_var.as_str(), element)];
            if matches!(self.with(names.clone(), &each.loop_cond), Ok(Datum::Bool(false))) {
                break;
            }
            sum = self.with(names, &each.loop_step).into();
        }
        self.with([(each.accu_var.as_str(), sum)], &each.result)
    }

    /// `all`, `exists` and `existsOne` with two variables, which the parser leaves as calls.
    fn quantify(&mut self, how: &str, range: &'e IdedExpr, names: [&'e str; 2], test: &'e IdedExpr) -> Outcome {
        let pairs = pairs(&self.evaluate(range)?)?;
        self.spend(pairs.len())?;
        let answers =
            pairs.into_iter().map(|(key, value)| self.with([(names[0], key), (names[1], value)], test)?.truth());
        Ok(Datum::Bool(match how {
            "all" | "exists" => settle(answers, how == "exists")?,
            _ => answers.map(|answer| answer.map(usize::from)).sum::<Result<usize, _>>()? == 1,
        }))
    }

    fn call(&mut self, call: &'e CallExpr) -> Outcome {
        let ident = |tree: &'e IdedExpr| if let Expr::Ident(name) = &tree.expr { Some(name.as_str()) } else { None };
        let (name, target) = (call.func_name.as_str(), call.target.as_deref());
        match (name, target, call.args.as_slice()) {
            (operators::LOGICAL_AND | operators::LOGICAL_OR, _, operands) => {
                let answers = operands.iter().map(|operand| self.evaluate(operand)?.truth());
                settle(answers, name == operators::LOGICAL_OR).map(Datum::Bool)
            }
            (operators::CONDITIONAL, _, [test, then, otherwise]) => {
                let chosen = if self.evaluate(test)?.truth()? { then } else { otherwise };
                self.evaluate(chosen)
            }
            (operators::NOT_STRICTLY_FALSE, _, [test]) => {
                Ok(Datum::Bool(!matches!(self.evaluate(test), Ok(Datum::Bool(false)))))
            }
            (operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT, _, [holder, key]) => {
                let (holder, key) = (self.evaluate(holder)?, self.evaluate(key)?);
                match name {
                    operators::INDEX => self.index(&holder, &key),
                    _ => Ok(Datum::Optional(self.member(&holder, &key)?.map(Rc::new))),
                }
            }
            ("all" | "exists" | "existsOne" | "exists_one", Some(range), [key, value, test])
                if let Some((key, value)) = ident(key).zip(ident(value)) =>
            {
                self.quantify(name, range, [key, value], test)
            }
            ("or" | "orValue", Some(optional), [fallback]) => match self.evaluate(optional)? {
                Datum::Optional(None) => self.evaluate(fallback),
                Datum::Optional(Some(value)) if name == "orValue" => Ok(Rc::unwrap_or_clone(value)),
                found @ Datum::Optional(_) => Ok(found),
                _ => Err(Halt::lacks("a fallback for this value")),
            },
            (_, _, arguments) => {
                let library = target.and_then(ident).filter(|name| matches!(*name, "sets" | "optional"));
                let operands = target.filter(|_| library.is_none()).into_iter().chain(arguments);
                let operands = operands.map(|operand| self.evaluate(operand)).collect::<Result<Vec<_>, _>>()?;
                self.spend(operands.iter().map(Datum::weight).sum())?;
                let name = library.map_or(name.to_owned(), |library| format!("{library}.{name}"));
                self.apply(&name, &operands)
            }
        }
    }
}

fn literal_value(literal: &LiteralValue) -> Outcome {
    Ok(match literal {
        LiteralValue::Null => Datum::Null,
        LiteralValue::Boolean(value) => Datum::Bool(*value.inner()),
        LiteralValue::Int(value) => Datum::Int(*value.inner()),
        LiteralValue::Double(value) => Datum::Float(*value.inner()),
        LiteralValue::String(text) => text.inner().into(),
        LiteralValue::Bytes(bytes) => Datum::Bytes(bytes.inner().into()),
        LiteralValue::UInt(_) => return Err(Halt::lacks("unsigned numbers")),
    })
}
