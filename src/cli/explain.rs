//! `ekslint explain`.

use std::process::ExitCode;

use crate::{Error, rules};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The rule's name, as a finding or `ekslint rules` shows it
    rule: String,
}

pub(super) fn run(args: &Args) -> Result<ExitCode, Error> {
    let page = rules::find(&args.rule)?.page();
    super::print(|out| out.write_all(page.markdown(&args.rule).as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
