//! `ekslint plan`.

use std::process::ExitCode;

use super::input::Input;
use crate::report::plan::{self, Format};
use crate::{Error, engine, progress};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    input: Input,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let options = args.input.options()?;
    let clusters = progress::shown(|| engine::plan(&options))?;
    super::print(|out| plan::write(&clusters, args.format, out))?;
    Ok(ExitCode::SUCCESS)
}
