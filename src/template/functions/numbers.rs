//! Sprig's functions on numbers (`numeric.go`). What is no number counts as 0.

use super::Param::{Any, Float, Int, String as Str, Whole};
use super::{Function, Outcome};
use crate::template::{Data, Evaluator, Failure, Text, Type, Value, literal};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("int", &[Any], |_, a| Ok(Data::Int(to_int(&a[0])).into())),
    Function::new("int64", &[Any], |_, a| int64(to_int(&a[0]))),
    Function::new("float64", &[Any], |_, a| float(to_float(&a[0]))),
    Function::new("atoi", &[Str], |_, a| Ok(Data::Int(a[0].str().parse().unwrap_or(0)).into())),
    Function::new("toDecimal", &[Whole], |_, a| int64(i64::from_str_radix(a[0].printed().str(), 8).unwrap_or(0))),
    Function::new("add1", &[Any], |_, a| int64(to_int(&a[0]).wrapping_add(1))),
    Function::new("add", &[], |_, a| fold_integers(a, i64::wrapping_add)).and_more(Any),
    Function::new("sub", &[Any, Any], |_, a| fold_integers(a, i64::wrapping_sub)),
    Function::new("mul", &[Any], |_, a| fold_integers(a, i64::wrapping_mul)).and_more(Any),
    Function::new("div", &[Any, Any], |_, a| divide(a, i64::wrapping_div)),
    Function::new("mod", &[Any, Any], |_, a| divide(a, i64::wrapping_rem)),
    Function::new("max", &[Any], |_, a| fold_integers(a, i64::max)).and_more(Any),
    Function::new("min", &[Any], |_, a| fold_integers(a, i64::min)).and_more(Any),
    Function::new("add1f", &[Any], |_, a| fold_decimals(&[a[0].clone(), Data::Int(1).into()], |x, y| x + y)),
    Function::new("addf", &[], |_, a| fold_decimals(a, |x, y| x + y)).and_more(Any),
    Function::new("subf", &[Any], |_, a| fold_decimals(a, |x, y| x - y)).and_more(Any),
    Function::new("mulf", &[Any], |_, a| fold_decimals(a, |x, y| x * y)).and_more(Any),
    Function::new("divf", &[Any], |_, a| divide_decimals(a)).and_more(Any),
    Function::new("maxf", &[Any], |_, a| float(a.iter().map(to_float).fold(f64::MIN, f64::max))).and_more(Any),
    Function::new("minf", &[Any], |_, a| float(a.iter().map(to_float).fold(f64::MAX, f64::min))).and_more(Any),
    Function::new("floor", &[Any], |_, a| float(to_float(&a[0]).floor())),
    Function::new("ceil", &[Any], |_, a| float(to_float(&a[0]).ceil())),
    Function::new("round", &[Any, Int], |_, a| float(round(a))).and_more(Float),
    Function::new("until", &[Int], |evaluator, a| {
        Ok(Value::list_of(Type::INTS, steps(evaluator, 0, a[0].int(), a[0].int().signum())?))
    }),
    Function::new("untilStep", &[Int, Int, Int], |evaluator, a| {
        Ok(Value::list_of(Type::INTS, steps(evaluator, a[0].int(), a[1].int(), a[2].int())?))
    }),
    Function::new("seq", &[], sequence).and_more(Int),
];

fn int64(value: i64) -> Outcome {
    Ok(Data::Int64(value).into())
}

fn float(value: f64) -> Outcome {
    Ok(Data::Float(value).into())
}

/// As `ToInt64` of <https://github.com/spf13/cast> does: `"010"` is 8, `"1.0"` is 1, and `"1.5"` is 0.
pub(super) fn to_int(value: &Value) -> i64 {
    match &value.data {
        Data::Int(value) | Data::Int64(value) => *value,
        Data::Float(value) => *value as i64,
        Data::Bool(value) => (*value).into(),
        Data::Text(text) => {
            let zero_fraction =
                |(_, fraction): &(&str, &str)| !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
            let whole = text.as_str().split_once('.').filter(zero_fraction).map_or(text.as_str(), |(whole, _)| whole);
            literal::integer(whole).unwrap_or(0)
        }
        _ => 0,
    }
}

fn to_float(value: &Value) -> f64 {
    match &value.data {
        Data::Float(value) => *value,
        Data::Text(text) => text.as_str().parse().unwrap_or(0.0),
        _ => to_int(value) as f64,
    }
}

fn fold_integers(values: &[Value], operation: fn(i64, i64) -> i64) -> Outcome {
    int64(values.iter().map(to_int).reduce(operation).unwrap_or(0))
}

fn divide(pair: &[Value], operation: fn(i64, i64) -> i64) -> Outcome {
    if to_int(&pair[1]) == 0 {
        return Err(Failure::new("integer divide by zero").blaming(&pair[1]));
    }
    fold_integers(pair, operation)
}

/// Sprig computes in decimals, so `addf 0.1 0.2` is 0.3. Rounding to 15 digits takes away the error of binary floats.
fn fold_decimals(values: &[Value], operation: fn(f64, f64) -> f64) -> Outcome {
    let result = values.iter().map(to_float).reduce(operation).unwrap_or(0.0);
    float(if result.fract() == 0.0 { result } else { format!("{result:.14e}").parse().unwrap_or(result) })
}

/// Each quotient is rounded to 16 places.
fn divide_decimals(values: &[Value]) -> Outcome {
    let mut quotient = to_float(&values[0]);
    for divisor in &values[1..] {
        if to_float(divisor) == 0.0 {
            return Err(Failure::new("decimal division by 0").blaming(divisor));
        }
        quotient /= to_float(divisor);
        quotient = format!("{quotient:.16}").parse().unwrap_or(quotient);
    }
    float(quotient)
}

fn round(arguments: &[Value]) -> f64 {
    let scale = 10_f64.powf(arguments[1].int() as f64);
    let scaled = to_float(&arguments[0]) * scale;
    let rounds_up = scaled.fract() >= arguments.get(2).map_or(0.5, to_float);
    (if rounds_up { scaled.ceil() } else { scaled.floor() }) / scale
}

/// From `start` towards `stop`, which is left out.
fn steps(evaluator: &mut Evaluator<'_>, start: i64, stop: i64, step: i64) -> Result<Vec<Value>, Failure> {
    let leads_there = step != 0 && (stop < start) == (step < 0);
    let count = if leads_there { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
    evaluator.spend_on_list(usize::try_from(count).unwrap_or(usize::MAX))?;
    Ok((0..count as i64).map(|index| Data::Int(start.wrapping_add(index.wrapping_mul(step))).into()).collect())
}

fn sequence(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let (start, step, end) = match arguments {
        [end] => (1, None, end.int()),
        [start, end] => (start.int(), None, end.int()),
        [start, step, end] => (start.int(), Some(step.int()), end.int()),
        _ => return Ok("".into()),
    };
    let direction = if end < start { -1 } else { 1 };
    let numbers = steps(evaluator, start, end.saturating_add(direction), step.unwrap_or(direction))?;
    Ok(Text::joined(&numbers, " ").into())
}
