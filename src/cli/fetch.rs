//! `ekslint fetch`.

use std::process::ExitCode;

use super::input::Input;
use crate::project::{Need, Supply};
use crate::report::{counted, printable};
use crate::source::Cache;
use crate::{Error, Options, engine, progress};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print what would be fetched, and open no connection
    #[arg(long)]
    list: bool,
    /// Also fetch what the tree named at this revision
    #[arg(long, value_name = "GIT-REF")]
    base: Option<String>,
    #[command(flatten)]
    input: Input,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let mut options = args.input.options()?;
    options.base = args.base;
    if args.list {
        return list(&options).map(|()| ExitCode::SUCCESS);
    }
    fill_cache(&options).map(|has_all| ExitCode::from(u8::from(!has_all)))
}

fn cache_for(options: &Options) -> Result<Cache, Error> {
    if options.isolated {
        return Err(Error::new("`--isolated` reads no cache, so nothing can be fetched for it"));
    }
    Cache::locate().ok_or_else(|| Error::new("there is no home folder for the cache; set EKSLINT_CACHE"))
}

fn list(options: &Options) -> Result<(), Error> {
    let cache = cache_for(options)?;
    let needs = progress::shown(|| engine::needs(options))?;
    let remotes = needs.iter().filter(|need| matches!(need.supply, Supply::Cache { .. })).map(Need::remote);
    let (held, wanted): (Vec<_>, Vec<_>) =
        remotes.partition(|remote| remote.is_pinned() && cache.intact_record(remote).is_some());
    super::print(|out| wanted.iter().try_for_each(|remote| writeln!(out, "{}", printable(&remote.to_string()))))?;
    super::note(&format!("{} to fetch, {} in the cache already", counted(wanted.len(), "source"), held.len()));
    Ok(())
}

/// Tells of its work on standard error, and returns whether all could be had.
pub(super) fn fill_cache(options: &Options) -> Result<bool, Error> {
    let cache = cache_for(options)?;
    let outcomes = progress::shown(|| engine::fetch(options, &cache))?;
    let mut new = 0;
    let mut failures = Vec::new();
    for (need, outcome) in &outcomes {
        let remote = need.remote();
        match outcome {
            Ok(fetched) if fetched.is_new => {
                let version = fetched.record.version.as_deref().filter(|_| !remote.is_pinned());
                super::note(&format!("fetched {remote}{}", version.map(|at| format!(" ({at})")).unwrap_or_default()));
                new += 1;
            }
            Ok(_) => {}
            Err(failure) => {
                let file = pathdiff::diff_paths(&need.from, options.working_dir()?).unwrap_or_default();
                failures.push(format!("cannot fetch {remote}, which {} names: {failure}", file.display()));
            }
        }
    }
    for failure in &failures {
        super::note(failure);
    }
    let held = outcomes.len() - new - failures.len();
    let failed = if failures.is_empty() { String::new() } else { format!(", {} failed", failures.len()) };
    super::note(&format!("{new} fetched, {held} up to date{failed}; the cache is {}", cache.folder().display()));
    Ok(failures.is_empty())
}
