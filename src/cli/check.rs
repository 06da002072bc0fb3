//! `ekslint check`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;

use super::destination::Destination;
use super::input::Input;
use super::repair;
use crate::finding::{Baseline, Severity};
use crate::report::{Format, Report, counted};
use crate::{Error, progress};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Write a further report to a file; repeatable
    #[arg(long, value_name = "FORMAT=FILE", value_parser = output)]
    output: Vec<(Format, PathBuf)>,
    /// Exit with 1 if a finding is at least this grave
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,
    /// Exit with 1 if anything is unchecked
    #[arg(long)]
    fail_on_unchecked: bool,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<String>,
    /// Run all rules but these
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Judge what git has staged, and report what that change bears on
    #[arg(long)]
    staged: bool,
    /// The paths are those that pre-commit offers. One that is not staged means `--all-files`.
    #[arg(long, hide = true, requires = "staged")]
    pre_commit: bool,
    /// Also judge the change since this revision as an upgrade of a running cluster
    #[arg(long, value_name = "GIT-REF")]
    base: Option<String>,
    /// Run `ekslint fetch` first. What cannot be had is listed as unchecked.
    #[arg(long)]
    fetch: bool,
    /// Report only the findings and the unchecked entries that this file does not hold
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write all findings and unchecked entries to this baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "staged"])]
    write_baseline: Option<PathBuf>,
    /// List each unchecked entry, and each cluster's facts and idle rules
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    repairs: repair::Args,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Info,
    Never,
}

fn output(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = text.split_once('=').filter(|(_, file)| !file.is_empty()).ok_or("write it as sarif=FILE")?;
    let unknown = |_| format!("`{format}` is no format; `--format` lists them");
    Ok((Format::from_str(format, false).map_err(unknown)?, file.into()))
}

pub(super) fn run(mut args: Args) -> Result<ExitCode, Error> {
    let offered = if args.pre_commit { std::mem::take(&mut args.input.paths) } else { Vec::new() };
    let mut options = args.input.options()?;
    (options.select, options.ignore, options.base) = (args.select, args.ignore, args.base);
    (options.staged, options.verbose) = (args.staged.then_some(offered), args.verbose);
    options.baseline = args.baseline.as_deref().map(Baseline::read).transpose()?.map(Into::into);
    // A wrong destination is refused before anything is repaired or written.
    let outputs = args.output.iter().map(|(format, path)| Ok((*format, Destination::new(path)?)));
    let outputs = outputs.collect::<Result<Vec<_>, Error>>()?;
    let new_baseline = args.write_baseline.as_deref().map(Destination::new).transpose()?;

    if args.fetch && !options.isolated {
        super::fetch::fill_cache(&options)?;
    }
    let mut report = progress::shown(|| crate::check(&options))?;
    report.lists_skips |= args.fail_on_unchecked;
    drop(report.write_overviews(&mut io::stderr()));
    let repair::Outcome { report, has_failed } = repair::run(&args.repairs, report, &options)?;
    for (format, destination) in outputs {
        let mut bytes = Vec::new();
        report.write(format, false, &mut bytes).map_err(|cause| Error::new(cause.to_string()))?;
        destination.write(&bytes)?;
    }
    if let Some((path, destination)) = args.write_baseline.as_ref().zip(new_baseline) {
        let baseline = Baseline::of(&report.findings, &report.unchecked, |file| report.name_in_repository(file));
        destination.write(baseline.to_json().as_bytes())?;
        super::note(&format!("wrote {} to {}", counted(report.findings.len(), "finding"), path.display()));
    }
    let is_baseline_only = args.write_baseline.is_some() && args.format == Format::Human;
    if !args.repairs.diff && !is_baseline_only {
        super::print(|out| report.write(args.format, super::has_colour(), out))?;
    }
    let fails_on_skips = args.fail_on_unchecked && !report.unchecked.is_empty();
    let fails = args.write_baseline.is_none() && (args.fail_on.is_met_by(&report) || fails_on_skips);
    Ok(ExitCode::from(if has_failed { 2 } else { u8::from(fails) }))
}

impl FailOn {
    fn is_met_by(self, report: &Report) -> bool {
        let threshold = match self {
            Self::Error => Severity::Error,
            Self::Warning => Severity::Warning,
            Self::Info => Severity::Info,
            Self::Never => return false,
        };
        report.findings.iter().any(|finding| finding.severity >= threshold)
    }
}
