//! The pipeline: paths to projects, a project to a survey, the survey to scopes, scopes to findings.

mod base;
mod judge;
mod options;
mod sites;
mod verdicts;

use std::path::PathBuf;
use std::sync::Arc;

pub use options::Options;

use crate::project::{Disk, Extent, Project, Reach, Settings, Store, Unreadable};
use crate::report::Report;
use crate::{Error, error, frontend, rules, spelling};

/// Checks the paths of `options`, each within its project.
///
/// # Errors
/// If an option or a configuration file is wrong, or a named path cannot be read. A faulty manifest is a finding.
pub fn check(options: &Options) -> Result<Report, Error> {
    error::guarded(|| {
        let working_dir = options.working_dir()?;
        let mut report = Report::new(working_dir.clone());
        let mut known_clusters = Vec::new();
        for project in open(options, working_dir)? {
            known_clusters.append(&mut check_project(&project, options, &mut report)?);
        }
        match &options.cluster {
            Some(name) if !known_clusters.contains(name) => Err(unknown_cluster(name, &known_clusters)),
            _ => Ok(report.sorted()),
        }
    })
}

fn open(options: &Options, working_dir: PathBuf) -> Result<Vec<Project>, Error> {
    let mut disk = Disk::default();
    let named = options.named_paths(&working_dir, &mut disk)?;
    let store: Arc<dyn Store> = Arc::new(disk);
    let extents = match options.isolated {
        true => vec![Extent::isolated(named, &*store)],
        false => Extent::locate(named, &working_dir, &*store)?,
    };
    let config = options.config.as_ref().map(|path| store.real_path(&working_dir.join(path)));
    let open = |extent| {
        Project::open(extent, Arc::clone(&store), Settings::new(options.facts.clone(), config.as_deref(), &*store)?)
    };
    extents.into_iter().map(open).collect()
}

/// Adds a project's findings to the report. Returns the names of its clusters.
pub(crate) fn check_project(project: &Project, options: &Options, report: &mut Report) -> Result<Vec<String>, Error> {
    refuse_unreadable(project)?;
    let mut survey = frontend::survey(project);
    options.select.iter().chain(&options.ignore).try_for_each(|name| rules::check_name(name))?;
    project.settings.check_rule_names(rules::check_name)?;
    if project.extent.reach != Reach::Named {
        project.settings.check_roots(|root| project.kind(root) == Err(Unreadable::Missing))?;
    }
    let past = options.base.as_deref().map(|revision| base::definitions(project, revision, &mut survey.findings));
    let (verdicts, clusters) = judge::project(survey, &past.transpose()?.unwrap_or_default(), options);
    report.has_judged |= verdicts.has_judged;
    report.add(verdicts.findings, verdicts.unchecked, project.parsed());
    Ok(clusters)
}

/// A file that was asked about by name must not pass unread. One that is too large is listed as unchecked.
fn refuse_unreadable(project: &Project) -> Result<(), Error> {
    for named in &project.extent.named {
        let file = project.below(named).first().filter(|entry| entry.path == *named);
        if let Some(cause) = file.and_then(|entry| entry.failure()).filter(|cause| **cause != Unreadable::TooLarge) {
            return Err(Error::at(named, cause));
        }
        if let Some((_, cause)) = project.unwalked.iter().find(|(path, _)| path == named) {
            return Err(Error::at(named, cause));
        }
    }
    Ok(())
}

fn unknown_cluster(name: &str, known: &[String]) -> Error {
    match spelling::nearest(name, known.iter().map(String::as_str)) {
        Some((nearest, _)) => Error::new(format!("no cluster is named `{name}`; the nearest name is `{nearest}`")),
        None => Error::new(format!("no cluster is named `{name}`: the project defines and states none")),
    }
}
