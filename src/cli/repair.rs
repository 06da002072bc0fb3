//! The options of `ekslint check` that repair.

use crate::report::{Report, counted};
use crate::{Error, Options, fix, progress};

#[derive(clap::Args)]
#[command(next_help_heading = "Repairs", group = clap::ArgGroup::new("repairs").multiple(true))]
#[group(skip)]
pub(super) struct Args {
    /// Repair files in place, and report what is left
    #[arg(long, group = "repairs")]
    fix: bool,
    /// Print the repairs as a patch, and write nothing
    #[arg(long, group = "repairs")]
    pub(super) diff: bool,
    /// Include the repairs that change behaviour
    #[arg(long, requires = "repairs")]
    unsafe_fixes: bool,
}

pub(super) struct Outcome {
    /// On the files as they now are.
    pub(super) report: Report,
    /// A file could not be replaced.
    pub(super) has_failed: bool,
}

pub(super) fn run(args: &Args, report: Report, options: &Options) -> Result<Outcome, Error> {
    if !args.fix && !args.diff {
        return Ok(Outcome { report, has_failed: false });
    }
    let writes = !args.diff;
    if writes && options.stdin.is_some() {
        return Err(Error::new("`--fix` cannot repair standard input; `--diff` prints the repairs"));
    }
    let request = fix::Request { takes_unsafe: args.unsafe_fixes, writes };
    let (plan, repaired) = progress::shown(|| fix::plan(report.clone(), options, request))?;
    if writes {
        plan.texts.write()?;
        for finding in &plan.repaired {
            let title = finding.repair.as_ref().map_or("", |repair| &repair.title);
            super::note(&format!("{}: repaired `{}`: {title}", report.name(&finding.location.path), finding.rule));
        }
    } else {
        super::print(|out| out.write_all(plan.texts.diff(|path| report.name(path)).as_bytes()))?;
        super::note(&format!(
            "{} of {} would be repaired",
            plan.repaired.len(),
            counted(report.findings.len(), "finding")
        ));
    }
    for (path, notes) in &plan.refused {
        notes.iter().for_each(|note| super::note(&format!("{}: {note}", report.name(path))));
    }
    let report = if !writes {
        report
    } else if options.staged.is_some() && !plan.repaired.is_empty() {
        // The commit takes what is staged, and the repairs are not.
        super::note("the repairs are in the work tree; `git add` stages them");
        progress::shown(|| crate::check(options))?
    } else {
        repaired
    };
    Ok(Outcome { report, has_failed: plan.has_failed })
}
