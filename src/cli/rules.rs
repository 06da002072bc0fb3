//! `ekslint rules`.

use std::process::ExitCode;

use serde_json::json;

use crate::engine::policies;
use crate::finding::Severity;
use crate::{Error, rules};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "human", alias = "concise")]
    Text,
    Json,
}

pub(super) fn run(args: &Args) -> Result<ExitCode, Error> {
    let built_in = rules::all().map(|rule| (rule.name, rule.page()));
    let mut rows: Vec<_> = built_in.map(|(name, page)| (name.to_owned(), page.severity, page.summary)).collect();
    rows.sort();
    rows.extend(policies::list().into_iter().map(|(name, summary)| (name, Severity::Error, summary)));
    super::print(|out| match args.format {
        Format::Text => {
            let width = rows.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
            rows.iter().try_for_each(|(name, severity, summary)| {
                writeln!(out, "{name:width$}  {:7}  {summary}", severity.as_str())
            })
        }
        Format::Json => {
            let rules = rows
                .iter()
                .map(|(name, severity, summary)| json!({"name": name, "severity": severity, "summary": summary}));
            writeln!(out, "{:#}", rules.collect::<serde_json::Value>())
        }
    })?;
    Ok(ExitCode::SUCCESS)
}
