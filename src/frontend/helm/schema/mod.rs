//! A chart's `values.schema.json`. It follows Helm's `pkg/chart/common/util/jsonschema.go`.

mod compile;
mod faults;

use serde_json::Value as Json;

use super::chart::Chart;
use super::dependencies::Part;
use super::render::Certainty;
use crate::finding::{Cause, Findings, Severity};
use crate::model::Release;
use crate::project::Project;
use crate::syntax::HOLE;
use crate::template::{Data, Map, Value};
use compile::{Problem, Schema};
use faults::Judge;

/// Judges the coalesced values of a part and of its dependencies. Tells whether Helm takes them.
pub(super) fn check(
    project: &Project,
    part: &Part,
    values: &Map,
    (release, certainty): (&Release, Certainty),
    findings: &mut Findings,
) -> bool {
    let Ok(chart) = &part.chart else { return true };
    let mut is_taken = true;
    if let Some(schema) = Schema::of(project, chart, &part.place) {
        let values = Value::from(values.clone());
        match &schema.compiled {
            Ok((schemas, index)) => {
                let json = to_json(&values);
                if let Err(error) = schemas.validate(&json, *index) {
                    let judge = Judge { schema: &schema, part, release, certainty, values: &values };
                    is_taken = !judge.report(&error, findings);
                }
            }
            Err(problem) => report_problem(problem, &schema, chart, part, findings),
        }
    }
    for inner in &part.parts {
        let section = values.get(&inner.name).unwrap_or_default().map();
        is_taken &= check(project, inner, &section, (release, certainty), findings);
    }
    is_taken
}

fn report_problem(problem: &Problem, schema: &Schema, chart: &Chart, part: &Part, findings: &mut Findings) {
    let own_place =
        |offset: usize| schema.file.as_ref().filter(|_| !chart.is_foreign).map(|file| file.place(offset..offset));
    match problem {
        Problem::Remote(cause) => {
            let (reason, remedy) = cause.explain(Cause::RemoteSource);
            let reason = format!("a schema of values that refers to a {reason}");
            findings.unchecked(&own_place(0).unwrap_or(part.place.clone()), Cause::RemoteSource, reason, remedy);
        }
        Problem::Syntax(offset, cause) if let Some(place) = own_place(*offset) => {
            let message = format!("the schema is no valid JSON, so Helm refuses the chart: {cause}");
            let finding = findings.under("syntax").report(Severity::error_if(part.is_on.is_yes()), place, message);
            finding.help("mend it; JSON has no comments, and no comma after a last item");
        }
        Problem::Syntax(_, cause) | Problem::Unusable(cause) => {
            let reason = format!("a schema of values that cannot be used: {cause}");
            let place = own_place(0).unwrap_or(part.place.clone());
            findings.unchecked(&place, Cause::Unsupported, reason, "see what `helm lint` says of the chart");
        }
    }
}

/// The names of all keys that the chart's schema requires, at whatever depth.
pub(super) fn required_names(project: &Project, chart: &Chart) -> Vec<String> {
    Schema::of(project, chart, &chart.place()).map(|schema| schema.required.clone()).unwrap_or_default()
}

fn to_json(value: &Value) -> Json {
    match &value.data {
        Data::Nil | Data::NoValue => Json::Null,
        Data::Unknown => HOLE.to_string().into(),
        Data::Bool(value) => (*value).into(),
        Data::Int(value) | Data::Int64(value) => (*value).into(),
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 9e15 => (*value as i64).into(),
        Data::Float(value) => (*value).into(),
        Data::Text(text) => text.as_str().into(),
        Data::List(list) => list.items.iter().map(to_json).collect(),
        Data::Map(map) => {
            let entries = map.borrow();
            let known = entries.iter().filter(|(key, _)| !key.contains(HOLE));
            known.map(|(key, entry)| (key.to_string(), to_json(&entry.value))).collect()
        }
    }
}
