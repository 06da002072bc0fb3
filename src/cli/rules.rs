//! `ekslint rules`.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;

use crate::Error;
use crate::engine::policies;
use crate::finding::Severity;
use crate::rules::{self, Need};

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

#[derive(Serialize)]
struct Row {
    name: String,
    severity: Severity,
    summary: String,
    subject: &'static str,
    needs: Option<Need>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode, Error> {
    let built_in = rules::all().map(|rule| {
        let page = rule.page();
        Row {
            name: rule.name.to_owned(),
            severity: page.severity,
            summary: page.summary,
            subject: rule.subject(),
            needs: page.needs,
        }
    });
    let mut rows: Vec<_> = built_in.collect();
    rows.sort_by(|one, other| one.name.cmp(&other.name));
    let own = policies::list().into_iter();
    rows.extend(own.map(|(name, summary)| Row {
        name,
        severity: Severity::Error,
        summary,
        subject: "policies",
        needs: None,
    }));
    super::print(|out| match args.format {
        Format::Text => {
            let width = rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
            rows.iter()
                .try_for_each(|row| writeln!(out, "{:width$}  {:7}  {}", row.name, row.severity.as_str(), row.summary))
        }
        Format::Json => writeln!(out, "{:#}", json!(rows)),
    })?;
    Ok(ExitCode::SUCCESS)
}
