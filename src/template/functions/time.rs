//! Sprig's functions on time (`date.go`), and Helm's on durations.
//!
//! A point in time is unknown: it comes from the clock, or is read and written in the machine's own time zone.

use super::Param::{Any, String as Str};
use super::{Function, Outcome};
use crate::template::{Data, Failure, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::unknowable("now", &[]),
    Function::unknowable("ago", &[Any]),
    Function::unknowable("date", &[Str, Any]),
    Function::unknowable("dateInZone", &[Str, Any, Str]),
    Function::unknowable("dateModify", &[Str, Any]),
    Function::unknowable("htmlDate", &[Any]),
    Function::unknowable("htmlDateInZone", &[Any, Str]),
    Function::unknowable("toDate", &[Str, Str]),
    Function::unknowable("unixEpoch", &[Any]),
    Function::new("duration", &[Any], |_, a| Ok(written(whole_seconds(&a[0]) as f64).into())),
    Function::new("durationRound", &[Any], |_, a| Ok(rounded(&a[0]).into())),
];

pub(super) const HELM_FUNCTIONS: &[Function] = &[
    Function::new("mustToDuration", &[Any], |_, a| {
        seconds(&a[0])
            .map(|seconds| written(seconds).into())
            .ok_or_else(|| Failure::new("invalid duration").blaming(&a[0]))
    }),
    Function::new("durationNanoseconds", &[Any], |_, a| count(&a[0], 1e9)),
    Function::new("durationMicroseconds", &[Any], |_, a| count(&a[0], 1e6)),
    Function::new("durationMilliseconds", &[Any], |_, a| count(&a[0], 1e3)),
    Function::new("durationSeconds", &[Any], |_, a| measure(&a[0], 1.0)),
    Function::new("durationMinutes", &[Any], |_, a| measure(&a[0], MINUTE)),
    Function::new("durationHours", &[Any], |_, a| measure(&a[0], HOUR)),
    Function::new("durationDays", &[Any], |_, a| measure(&a[0], DAY)),
    Function::new("durationWeeks", &[Any], |_, a| measure(&a[0], 7.0 * DAY)),
    Function::new("durationRoundTo", &[Any, Any], |_, a| Ok(to_multiple(a, f64::round))),
    Function::new("durationTruncateTo", &[Any, Any], |_, a| Ok(to_multiple(a, f64::trunc))),
];

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;

/// Sprig takes a string or an `int64`, and counts any other number as 0.
fn whole_seconds(value: &Value) -> i64 {
    if let Data::Int64(seconds) = value.data { seconds } else { value.str().parse().unwrap_or(0) }
}

/// The seconds of a duration such as `1h30m`.
fn parse(text: &str) -> Option<f64> {
    text.parse::<jiff::SignedDuration>().ok().map(|duration| duration.as_secs_f64())
}

fn seconds(value: &Value) -> Option<f64> {
    match &value.data {
        Data::Int(seconds) | Data::Int64(seconds) => Some(*seconds as f64),
        Data::Float(seconds) => Some(*seconds),
        _ => parse(value.str().trim()).or_else(|| value.str().trim().parse().ok()),
    }
}

/// As Go prints a duration: `1h0m5s`.
fn written(seconds: f64) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    let size = seconds.abs();
    let hours = (size / HOUR).floor();
    let minutes = (size % HOUR / MINUTE).floor();
    let rest = (size % MINUTE * 1e9).round() / 1e9;
    match size {
        HOUR.. => format!("{sign}{hours}h{minutes}m{rest}s"),
        MINUTE.. => format!("{sign}{minutes}m{rest}s"),
        0.0 | 1.0.. => format!("{sign}{rest}s"),
        _ => format!("{sign}{}ms", (size * 1e9).round() / 1e6),
    }
}

/// In the largest unit that it exceeds.
fn rounded(value: &Value) -> String {
    let seconds = if let Data::Int64(nanoseconds) = value.data {
        nanoseconds as f64 / 1e9
    } else {
        parse(value.str()).unwrap_or(0.0)
    };
    let units = [(365.0 * DAY, "y"), (30.0 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (1.0, "s")];
    let unit = units.into_iter().find(|(size, _)| seconds.abs() > *size);
    unit.map_or_else(|| "0s".to_owned(), |(size, name)| format!("{}{name}", (seconds.abs() / size).floor()))
}

fn count(duration: &Value, per_second: f64) -> Outcome {
    Ok(Data::Int64((seconds(duration).unwrap_or(0.0) * per_second) as i64).into())
}

fn measure(duration: &Value, unit: f64) -> Outcome {
    Ok(Data::Float(seconds(duration).unwrap_or(0.0) / unit).into())
}

fn to_multiple(pair: &[Value], round: fn(f64) -> f64) -> Value {
    let duration = seconds(&pair[0]).unwrap_or(0.0);
    let unit = seconds(&pair[1]).filter(|unit| *unit > 0.0);
    written(unit.map_or(duration, |unit| round(duration / unit) * unit)).into()
}
