//! `ekslint fetch`: check the tree, fetch what that looked for, and go on until nothing new is named.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::Options;
use crate::finding::Cause;
use crate::project::{Need, Project, Revision, Supply};
use crate::report::Report;
use crate::source::{Cache, Failure, Fetched, Fetcher};
use crate::{Error, progress};

/// How deep the things that are fetched may name further ones.
const MAX_ROUNDS: usize = 16;
/// They mostly wait, so there are more of them than cores.
const DOWNLOADS_AT_ONCE: usize = 8;

/// All that a check of the tree looks for in the cache now, or misses in a folder of `sources`. With `--base`, that revision's too.
pub(crate) fn needs(options: &Options) -> Result<Vec<Need>, Error> {
    let of_one = |project: &Project| {
        let mut options = options.clone();
        options.base = None;
        super::check_project(project, &options, &mut Report::new(options.working_dir()?)).map(|_| project.needs())
    };
    let mut needs = Vec::new();
    for project in super::open(options, |disk| Arc::new(disk))? {
        needs.extend(of_one(&project)?);
        if let Some(revision) = &options.base {
            let past = project.as_in(Arc::new(Revision::open(&project.extent.root, revision)?));
            // Today's configuration may not fit that revision, and then it has nothing to compare.
            needs.extend(of_one(&past).unwrap_or_default());
        }
    }
    needs.sort_by_cached_key(|need| (need.remote().to_string(), need.from.clone()));
    let mut seen = HashSet::new();
    needs.retain(|need| seen.insert(need.remote().clone()));
    Ok(needs)
}

/// Something that was needed, and what came of fetching it.
pub(crate) type Attempt = (Need, Result<Fetched, Failure>);

/// Fetches all that the tree names, however indirectly.
pub(crate) fn fetch(options: &Options, cache: &Cache) -> Result<Vec<Attempt>, Error> {
    let fetcher = Fetcher::new(cache.clone());
    let threads = rayon::ThreadPoolBuilder::new().num_threads(DOWNLOADS_AT_ONCE).build();
    let threads = threads.map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?;
    let fetch_one = |need: Need| {
        let outcome = match &need.supply {
            // A run that lacks the flag looks under the address that the tree names.
            Supply::Cache { dialled, is_by_flag } => fetcher.fetch(dialled, is_by_flag.then_some(&need.named)),
            Supply::Lacking(cause) => Err(Failure::new(format!("it is a {}", cause.explain(Cause::RemoteSource).0))),
        };
        progress::advance();
        (need, outcome)
    };
    let mut tried = HashSet::new();
    let mut outcomes = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let mut round = needs(options)?;
        round.retain(|need| tried.insert(need.remote().clone()));
        if round.is_empty() {
            return Ok(outcomes);
        }
        progress::begin("fetching", round.len());
        let round: Vec<_> = threads.install(|| round.into_par_iter().with_max_len(1).map(fetch_one).collect());
        outcomes.extend(round);
    }
    let deeper = needs(options)?.into_iter().filter(|need| !tried.contains(need.remote()));
    let too_deep = Failure::new(format!("it is more than {MAX_ROUNDS} references away from the tree"));
    outcomes.extend(deeper.map(|need| (need, Err(too_deep.clone()))));
    Ok(outcomes)
}
