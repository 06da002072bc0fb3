//! `ekslint rules`.

use std::process::ExitCode;

use serde_json::json;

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
    let mut pages: Vec<_> = rules::all().map(|rule| (rule.name, rule.page())).collect();
    pages.sort_by_key(|(name, _)| *name);
    super::print(|out| match args.format {
        Format::Text => {
            let width = pages.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
            pages.iter().try_for_each(|(name, page)| {
                writeln!(out, "{name:width$}  {:7}  {}", page.severity.as_str(), page.summary)
            })
        }
        Format::Json => {
            let rules = pages
                .iter()
                .map(|(name, page)| json!({"name": name, "severity": page.severity, "summary": page.summary}));
            writeln!(out, "{:#}", rules.collect::<serde_json::Value>())
        }
    })?;
    Ok(ExitCode::SUCCESS)
}
