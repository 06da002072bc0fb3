//! `ekslint readiness`.

use std::process::ExitCode;

use super::input::Input;
use crate::model::Version;
use crate::report::diff::Format;
use crate::{Error, engine, progress};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The Kubernetes version to upgrade to
    #[arg(long, value_name = "1.N")]
    to: Version,
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    input: Input,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let readiness = progress::shown(|| engine::readiness(&args.input.options()?, args.to))?;
    super::print(|out| readiness.write(args.format, super::has_colour(), out))?;
    Ok(ExitCode::from(u8::from(readiness.is_blocked())))
}
