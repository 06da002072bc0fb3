//! `ekslint diff`.

use std::process::ExitCode;

use super::input::Input;
use crate::report::diff::Format;
use crate::{Error, engine, progress};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The revision that the work tree is compared with
    #[arg(long, value_name = "GIT-REF")]
    base: String,
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    input: Input,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let diff = progress::shown(|| engine::diff(&args.input.options()?, &args.base))?;
    super::print(|out| diff.write(args.format, super::has_colour(), out))?;
    Ok(ExitCode::from(u8::from(diff.report.has_errors())))
}
