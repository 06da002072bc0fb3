//! `ekslint explain`.

use std::process::ExitCode;

use crate::{Error, rules};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The rule's name, as a finding or `ekslint rules` shows it
    rule: String,
}

pub(super) fn run(args: &Args) -> Result<ExitCode, Error> {
    let page = match args.rule.strip_prefix(rules::POLICY) {
        Some(name) => crate::engine::policies::page(name)?,
        None => rules::find(&args.rule)?.page().markdown(&args.rule),
    };
    super::print(|out| out.write_all(page.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
