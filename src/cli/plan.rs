//! `ekslint plan`.

use std::process::ExitCode;

use super::input::Input;
use crate::report::plan::{self, Format};
use crate::report::{Syntax, defused};
use crate::syntax::redact;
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
    let syntax = if matches!(args.format, Format::Json) { Syntax::Json } else { Syntax::Text };
    super::print(|out| {
        let mut bytes = Vec::new();
        plan::write(&clusters, args.format, &mut bytes)?;
        // A step may be named by an address.
        out.write_all(defused(&redact(&String::from_utf8_lossy(&bytes), []), syntax).as_bytes())
    })?;
    Ok(ExitCode::SUCCESS)
}
