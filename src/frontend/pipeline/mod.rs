//! GitHub workflows, GitLab CI, Makefiles and shell scripts: their AWS sessions, and the clusters and releases that
//! they create.

mod clusters;
mod commands;
mod github;
mod gitlab;
mod make;
mod releases;
mod run;
mod shell;

use std::sync::Arc;

use rayon::prelude::*;

use super::survey::Name;
use super::{Survey, manifest};
use crate::finding::{Cause, Findings};
use crate::project::{Entry, Mark, Project};
use crate::syntax::{Dialect, FaultKind, File, Source};
pub(super) use releases::survey as survey_releases;
use run::Run;

fn is_workflow(entry: &Entry) -> bool {
    entry.is_data() && entry.folder().ends_with(".github/workflows")
}

fn is_gitlab(project: &Project, entry: &Entry) -> bool {
    entry.is_data() && Name::of(project, &entry.path).is_gitlab_pipeline()
}

fn is_script(entry: &Entry) -> bool {
    matches!(entry.extension(), "sh" | "bash")
}

/// Only its first line says whether it is a shell script.
fn is_command(project: &Project, entry: &Entry) -> bool {
    entry.extension().is_empty() && Name::of(project, &entry.path).may_be_command()
}

fn is_shell(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("sh"))
}

fn is_makefile(entry: &Entry) -> bool {
    make::NAMES.contains(&entry.name())
}

/// A pipeline that does not parse never runs. How kubectl splits documents has no bearing on it.
fn report_faults(file: &Arc<File>, findings: &mut Findings) {
    for fault in file.faults.iter().filter(|fault| fault.kind != FaultKind::Separator) {
        manifest::report_fault(file, fault, findings);
    }
}

fn is_program(project: &Project, entry: &Entry) -> bool {
    is_script(entry)
        || is_command(project, entry)
        || is_makefile(entry)
        || matches!(entry.extension(), "jsonnet" | "libsonnet")
}

/// The pipelines and programs that no other tool owns.
pub(super) fn programs<'p>(survey: &Survey<'p>) -> Vec<(&'p Entry, Arc<Source>)> {
    let project = survey.project;
    let is_wanted = |entry: &&Entry| is_workflow(entry) || is_gitlab(project, entry) || is_program(project, entry);
    let files: Vec<_> = survey.unclaimed().filter(is_wanted).collect();
    files.into_par_iter().filter_map(|entry| Some((entry, project.source(entry).ok()?))).collect()
}

/// Follows the commands of a file.
fn read<'p>(project: &'p Project, entry: &Entry, text: &str) -> Option<Run<'p>> {
    let mut run = Run::new(project, entry);
    if is_makefile(entry) {
        make::read(&mut run, entry);
    } else if is_script(entry) || (is_command(project, entry) && is_shell(text)) {
        run.script_file(entry);
    } else if !is_program(project, entry) {
        let file = project.parse(entry).ok()?;
        if text.contains("eksctl") {
            report_faults(&file, &mut run.findings);
        }
        let Some(document) = file.documents(Dialect::Kustomize).last() else { return Some(run) };
        if is_workflow(entry) { github::read(&mut run, document) } else { gitlab::read(&mut run, document) }
    }
    Some(run)
}

/// After the cluster definitions, since a command may name one.
pub(super) fn survey(survey: &mut Survey<'_>) {
    let project = survey.project;
    let texts = programs(survey);
    let may_matter = texts.iter().any(|(_, source)| source.text.contains("eksctl"));
    let runs = texts.par_iter().filter_map(|(entry, source)| {
        let logs_in = ["configure-aws-credentials", "AWS_SESSION_TOKEN", "--duration-seconds"]
            .iter()
            .any(|word| source.text.contains(word));
        // What a pipeline includes or runs is not in its own text.
        let is_pipeline = !is_program(project, entry) && (may_matter || is_gitlab(project, entry));
        (logs_in || source.text.contains("eksctl") || is_pipeline).then(|| read(project, entry, &source.text))?
    });
    let mut creations = Vec::new();
    for mut run in runs.collect::<Vec<_>>() {
        survey.sessions.append(&mut run.sessions);
        survey.findings.append(run.findings);
        creations.append(&mut run.creations);
    }
    clusters::add(&mut survey.clusters, creations);
    for (entry, source) in texts {
        let defines = |mark, kind| entry.has(mark) && source.text.contains(kind);
        if defines(Mark::Eksctl, "ClusterConfig") || defines(Mark::Anywhere, "controlPlaneConfiguration") {
            let remedy = "keep the definition in a file of its own, or check the output with `ekslint check -`";
            survey.findings.unchecked_file(
                &entry.path,
                Cause::Program,
                "a program that holds a cluster definition",
                remedy,
            );
        }
    }
}
