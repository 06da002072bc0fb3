//! Operators, and the functions on lists that compare their items.

use std::cmp::Ordering;

use cel::common::ast::operators as op;

use super::Datum::{Address, Bool, Duration, Float, Int, List, Map, Null, Optional, Range, Text, Time, Type};
use super::evaluate::{Outcome, settle};
use super::{Datum, Evaluator, Halt, functions, text};

fn arithmetic(name: &str, operands: &[Datum]) -> Option<Outcome> {
    let checked = |value: Option<Datum>| Some(value.ok_or_else(|| Halt::failed("overflow, or division by zero")));
    Some(Ok(match (name, operands) {
        (op::NEGATE, [Int(value)]) => return checked(value.checked_neg().map(Int)),
        (op::ADD, [Int(left), Int(right)]) => return checked(left.checked_add(*right).map(Int)),
        (op::SUBSTRACT, [Int(left), Int(right)]) => return checked(left.checked_sub(*right).map(Int)),
        (op::MULTIPLY, [Int(left), Int(right)]) => return checked(left.checked_mul(*right).map(Int)),
        (op::DIVIDE, [Int(left), Int(right)]) => return checked(left.checked_div(*right).map(Int)),
        (op::MODULO, [Int(left), Int(right)]) => return checked(left.checked_rem(*right).map(Int)),
        (op::NEGATE, [Float(value)]) => Float(-value),
        (op::ADD, [Float(left), Float(right)]) => Float(left + right),
        (op::SUBSTRACT, [Float(left), Float(right)]) => Float(left - right),
        (op::MULTIPLY, [Float(left), Float(right)]) => Float(left * right),
        (op::DIVIDE, [Float(left), Float(right)]) => Float(left / right),
        (op::ADD, [Duration(left), Duration(right)]) => Duration(left.checked_add(*right)?),
        (op::SUBSTRACT, [Duration(left), Duration(right)]) => Duration(left.checked_sub(*right)?),
        (op::ADD, [Time(time), Duration(length)]) => Time(time.checked_add(*length).ok()?),
        (op::SUBSTRACT, [Time(time), Duration(length)]) => Time(time.checked_sub(*length).ok()?),
        (op::SUBSTRACT, [Time(later), Time(earlier)]) => Duration(later.duration_since(*earlier)),
        (op::ADD, [Text(left), Text(right)]) => Text(format!("{left}{right}").into()),
        (op::ADD, [List(left), List(right)]) => List(left.iter().chain(right.iter()).cloned().collect()),
        (op::LOGICAL_NOT, [Bool(value)]) => Bool(!value),
        (op::LESS | "isLessThan", [left, right]) => Bool(left.order(right)?.is_lt()),
        (op::GREATER | "isGreaterThan", [left, right]) => Bool(left.order(right)?.is_gt()),
        (op::LESS_EQUALS, [left, right]) => Bool(left.order(right)?.is_le()),
        (op::GREATER_EQUALS, [left, right]) => Bool(left.order(right)?.is_ge()),
        ("compareTo", [left, right]) => Int(left.order(right)? as i64),
        ("sum", [List(items)]) => {
            let (first, rest) = items.split_first().unwrap_or((&Int(0), &[]));
            rest.iter().try_fold(first.clone(), |sum, item| arithmetic(op::ADD, &[sum, item.clone()])?.ok())?
        }
        ("min" | "max", [List(items)]) => {
            let beats = if name == "min" { Ordering::Less } else { Ordering::Greater };
            let best = |best, item| Some(if Datum::order(item, best)? == beats { item } else { best });
            items.iter().try_fold(items.first()?, best)?.clone()
        }
        ("isSorted", [List(items)]) => {
            let orders = items.array_windows().map(|[left, right]| left.order(right));
            Bool(orders.collect::<Option<Vec<_>>>()?.into_iter().all(Ordering::is_le))
        }
        _ => return None,
    }))
}

impl Evaluator<'_> {
    /// A member function's receiver is the first operand.
    pub(super) fn apply(&mut self, name: &str, operands: &[Datum]) -> Outcome {
        Ok(Bool(match (name, operands) {
            (op::EQUALS, [left, right]) => self.equal(left, right)?,
            (op::NOT_EQUALS, [left, right]) => !self.equal(left, right)?,
            (op::IN, [item, List(items)]) => self.has(items, item)?,
            (op::IN, [Text(key), Map(map)]) => map.find(key)?.is_some(),
            ("sets.contains", [List(all), List(some)]) => self.has_all(all, some)?,
            ("sets.equivalent", [List(left), List(right)]) => {
                self.has_all(left, right)? && self.has_all(right, left)?
            }
            ("sets.intersects", [List(left), List(right)]) => {
                settle(right.iter().map(|item| self.has(left, item)), true)?
            }
            ("indexOf", [List(items), wanted]) => {
                for (position, item) in (0..).zip(items.iter()) {
                    if self.equal(item, wanted)? {
                        return Ok(Int(position));
                    }
                }
                return Ok(Int(-1));
            }
            ("distinct", [List(items)]) => {
                let mut kept = Vec::new();
                for item in items.iter() {
                    if !self.has(&kept, item)? {
                        kept.push(item.clone());
                    }
                }
                return Ok(List(kept.into()));
            }
            _ => {
                let outcome = arithmetic(name, operands).or_else(|| functions::apply(name, operands));
                let outcome = outcome.or_else(|| text::apply(name, operands).map(Ok));
                let value = outcome.unwrap_or_else(|| Err(Halt::lacks(&format!("`{name}` for these values"))))?;
                self.spend(value.weight())?;
                return value.known();
            }
        }))
    }

    fn has(&mut self, items: &[Datum], wanted: &Datum) -> Result<bool, Halt> {
        self.spend(items.len())?;
        settle(items.iter().map(|item| self.equal(item, wanted)), true)
    }

    fn has_all(&mut self, items: &[Datum], wanted: &[Datum]) -> Result<bool, Halt> {
        settle(wanted.iter().map(|item| self.has(items, item)), false)
    }

    fn equal(&mut self, left: &Datum, right: &Datum) -> Result<bool, Halt> {
        self.spend(1 + left.weight())?;
        match (left, right) {
            (Datum::Halted(halt), _) | (_, Datum::Halted(halt)) => Err(halt.clone()),
            (Null, Null) | (Optional(None), Optional(None)) => Ok(true),
            (Optional(Some(left)), Optional(Some(right))) => self.equal(left, right),
            (Type(left), Type(right)) => Ok(left == right),
            (Address(left), Address(right)) => Ok(left == right),
            (Range(left), Range(right)) => Ok(left == right),
            (Datum::Url(left), Datum::Url(right)) => Ok(left == right),
            (List(left), List(right)) if left.len() == right.len() => {
                settle(left.iter().zip(right.iter()).map(|(left, right)| self.equal(left, right)), false)
            }
            (Map(left), Map(right)) => {
                let (left, right) = (left.whole()?, right.whole()?);
                self.spend(left.len())?;
                let each = left.values().zip(right.values()).map(|(left, right)| self.equal(left, right));
                if left.keys().eq(right.keys()) { settle(each, false) } else { Ok(false) }
            }
            _ => Ok(left.order(right) == Some(Ordering::Equal)),
        }
    }
}
