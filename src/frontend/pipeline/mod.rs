//! GitHub workflows, GitLab CI and shell scripts: the AWS sessions in them, and what runs under each.

mod commands;
mod github;
mod gitlab;
mod run;
mod shell;

use std::path::Path;

use rayon::prelude::*;

use super::Survey;
use crate::project::{Entry, Mark};
use crate::syntax::Dialect;
use run::Run;

fn is_workflow(entry: &Entry) -> bool {
    entry.is_data() && entry.folder().ends_with(".github/workflows")
}

fn is_gitlab(entry: &Entry) -> bool {
    entry.is_data() && (entry.name().contains("gitlab-ci") || entry.folder().iter().any(|part| part == ".gitlab"))
}

fn is_script(entry: &Entry) -> bool {
    matches!(entry.extension(), "sh" | "bash")
}

/// After the cluster definitions, since a command may name one.
pub(super) fn survey(survey: &mut Survey<'_>) {
    let project = survey.project;
    let is_program = |entry: &Entry| is_script(entry) || matches!(entry.extension(), "jsonnet" | "libsonnet");
    let files: Vec<_> =
        survey.unclaimed().filter(|entry| is_workflow(entry) || is_gitlab(entry) || is_program(entry)).collect();
    let texts: Vec<_> = files.into_par_iter().filter_map(|entry| Some((entry, project.source(entry).ok()?))).collect();
    let may_matter = texts.iter().any(|(_, source)| source.text.contains("eksctl"));
    let runs = texts.par_iter().filter_map(|(entry, source)| {
        let logs_in = ["configure-aws-credentials", "AWS_SESSION_TOKEN"].iter().any(|word| source.text.contains(word));
        (logs_in || source.text.contains("eksctl") || (may_matter && !is_program(entry))).then_some(())?;
        let mut run = Run::new(project, entry);
        if is_script(entry) {
            run.script_file(entry);
        } else if !is_program(entry) {
            let file = project.parse(entry).ok()?;
            let document = file.documents(Dialect::Kustomize).last()?;
            if is_workflow(entry) { github::read(&mut run, document) } else { gitlab::read(&mut run, document) }
        }
        Some(run)
    });
    for mut run in runs.collect::<Vec<_>>() {
        survey.sessions.append(&mut run.sessions);
        survey.findings.append(run.findings);
        for (paths, command) in run.creations {
            let is_named = |path: &Path| paths.iter().any(|named| named == path);
            for cluster in survey.clusters.iter_mut().filter(|cluster| cluster.place.path().is_some_and(is_named)) {
                cluster.created_by.get_or_insert_with(|| command.clone());
            }
        }
    }
    for (entry, source) in texts {
        let defines = |mark, kind| entry.has(mark) && source.text.contains(kind);
        if defines(Mark::Eksctl, "ClusterConfig") || defines(Mark::Anywhere, "controlPlaneConfiguration") {
            let remedy = "keep the definition in a file of its own, or check the output with `ekslint check -`";
            survey.findings.unchecked_file(&entry.path, "a program that holds a cluster definition", remedy);
        }
    }
}
