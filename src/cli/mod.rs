//! The command line: arguments, subcommands and exit status.

mod check;
mod destination;
mod diff;
mod explain;
mod fetch;
mod init;
mod input;
mod manual;
mod plan;
mod readiness;
mod render;
mod repair;
mod rules;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::Error;
use crate::report::{Syntax, defused, printable};
use crate::syntax::redact;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Lint files and folders
    Check(Box<check::Args>),
    /// Fill the cache with the charts, modules and repositories that the tree names
    Fetch(Box<fetch::Args>),
    /// Show what the change since a revision does to each cluster
    Diff(Box<diff::Args>),
    /// Show what stands in the way of upgrading each cluster
    Readiness(Box<readiness::Args>),
    /// Show a rule's page
    Explain(explain::Args),
    /// List every rule
    Rules(rules::Args),
    /// Write a starter .ekslint.yaml from what the tree shows
    Init(init::Args),
    /// Show what is applied to which cluster, in what order
    Plan(Box<plan::Args>),
    /// Print the objects that applying a folder yields
    Render(render::Args),
    /// Run the language server on standard input and output
    Server {
        /// Editors pass this, and there is no other way
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a shell's completion script
    Completions(manual::CompletionsArgs),
    /// Print the man page
    Man(manual::ManArgs),
}

/// Runs the `ekslint` program on the process's arguments.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    // A panic is reported below, with the file that it was about.
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let outcome = crate::error::guarded(|| match command {
        Command::Check(args) => check::run(*args),
        Command::Fetch(args) => fetch::run(*args),
        Command::Diff(args) => diff::run(*args),
        Command::Readiness(args) => readiness::run(*args),
        Command::Explain(args) => explain::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Plan(args) => plan::run(*args),
        Command::Render(args) => render::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Server { .. } => crate::server::serve().map(|is_orderly| ExitCode::from(u8::from(!is_orderly))),
        Command::Completions(args) => manual::completions(&args),
        Command::Man(args) => manual::man(&args),
    });
    outcome.unwrap_or_else(|error| {
        note(&error.to_string());
        ExitCode::from(2)
    })
}

/// Writes to standard output. A reader that has gone, as `head` does, is no fault.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// A line on standard error, which may be closed.
fn note(text: &str) {
    let line = format!("ekslint: {}\n", printable(&redact(text, [])));
    let _ = io::stderr().write_all(defused(&line, Syntax::Text).as_bytes());
}

fn has_colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
