//! Roots of `.tf` files, evaluated with no `init`, no provider and no state.

mod blocks;
mod calls;
mod evaluate;
mod expand;
mod folders;
mod installed;
mod json;
mod known;
mod module;
mod names;
mod references;
mod variables;

use std::path::Path;

use rayon::prelude::*;

use super::graph::Graph;
use super::program::Program;
use crate::error::working_on;
use crate::finding::{Cause, Findings};
use crate::frontend::Survey;
use crate::project::{Mark, Project, StatedCluster};
use crate::syntax::hcl::STACK_BYTES;
use calls::Calls;
use folders::{Folders, Modules};

pub(super) fn programs(survey: &mut Survey<'_>) -> Vec<Program> {
    let project = survey.project;
    let folders = folders::list(survey);
    if folders.is_empty() {
        return Vec::new();
    }
    let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).stack_size(STACK_BYTES);
    let Ok(threads) = threads.build() else {
        let files = folders.values().filter_map(|files| files.first());
        files.for_each(|file| {
            survey.findings.unchecked_file(
                &file.path,
                Cause::OverLimit,
                "no memory for a thread to read HCL",
                "raise the limit on memory",
            )
        });
        return Vec::new();
    };
    let evaluated: Vec<_> = threads.install(|| {
        let calls_one = |folder| calls_remote_cluster_module(project, &folders, folder);
        let relevant = folders::about_clusters(project, &folders, calls_one, &mut survey.findings);
        let modules = Modules::read(project, &folders, &relevant, &mut survey.findings);
        let runs = modules
            .roots(&relevant)
            .into_iter()
            .flat_map(|root| variables::stated_for(project, root).into_iter().map(move |stated| (root, stated)));
        let runs: Vec<_> = runs.collect();
        runs.par_iter().map(|&(root, stated)| working_on(root, || program(project, &modules, root, stated))).collect()
    });
    let mut programs = Vec::new();
    for (program, findings) in evaluated {
        survey.findings.append(findings);
        // A cluster tool's own file is still that tool's, though Terraform takes values from it.
        let is_owned = |path: &Path| project.entry(path).is_ok_and(|entry| !entry.has(Mark::Eksctl));
        program.inputs.iter().filter(|path| is_owned(path)).for_each(|path| survey.claim(path));
        programs.push(program);
    }
    programs
}

/// A root may say nothing of clusters itself, and leave all that to a module of another repository.
fn calls_remote_cluster_module<'p>(project: &'p Project, folders: &Folders<'p>, folder: &'p Path) -> bool {
    let unreported = &mut Findings::default();
    let modules = Modules::read(project, folders, &[folder].into(), unreported);
    let calls = Calls::new(project, &modules, folder, unreported);
    calls.0.iter().any(|call| folders::is_about_clusters(project, call.module))
}

fn program(
    project: &Project,
    modules: &Modules<'_>,
    root: &Path,
    stated: Option<&StatedCluster>,
) -> (Program, Findings) {
    let mut findings = Findings::default();
    let calls = Calls::new(project, modules, root, &mut findings);
    let graph = references::graph(&calls);
    report_cycles(&graph, &mut findings);
    let given = variables::Given::read(project, root, stated, modules.is_driven_from_outside(root), &mut findings);
    let program = Program {
        folder: root.to_owned(),
        stated: stated.map(|stated| stated.name.value.clone()),
        graph,
        ..Program::default()
    };
    (evaluate::run(project, &calls, &given, program, &mut findings), findings)
}

fn report_cycles(graph: &Graph, findings: &mut Findings) {
    /// More references than these help no reader.
    const SHOWN: usize = 8;
    for mut cycle in graph.cycles() {
        cycle.retain(|(.., place)| place.span().is_some());
        cycle.sort_by_key(|(.., place)| place.span().map(|span| (span.path(), span.range().start)));
        let Some((&(waiting, needed, place), others)) = cycle.split_first() else { continue };
        let how = if waiting == needed { "itself".to_owned() } else { format!("{needed}, which leads back to it") };
        let message = format!("{waiting} refers to {how}: Terraform refuses the cycle");
        let finding = findings.under("dependency-cycle").error(place.clone(), message).label("part of the cycle");
        for &(waiting, needed, place) in others.iter().take(SHOWN) {
            finding.related(place.clone(), format!("{waiting} refers to {needed}"));
        }
        finding.help("remove one of these references; move what both sides need into a local of its own");
    }
}
