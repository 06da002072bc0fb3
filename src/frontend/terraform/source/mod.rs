//! Roots of `.tf` files, evaluated with no `init`, no provider and no state.

mod blocks;
mod calls;
mod commands;
mod environments;
mod evaluate;
mod expand;
mod faults;
mod files;
mod folders;
mod inputs;
mod installed;
mod interface;
mod json;
mod known;
mod module;
mod names;
mod references;
mod runs;
mod states;
mod terragrunt;
mod upstream;
mod variables;

use std::path::Path;

use rayon::prelude::*;

use super::GuessedRun;
use super::graph::Graph;
use super::program::Program;
use crate::error::working_on;
use crate::finding::{Cause, Findings};
use crate::frontend::Survey;
use crate::project::Mark;
use crate::syntax::hcl::STACK_BYTES;
use environments::Environments;
use folders::Modules;
use runs::{Layout, Run};
use terragrunt::Units;

pub(super) fn programs(survey: &mut Survey<'_>) -> Vec<Program> {
    let project = survey.project;
    let folders = folders::list(survey);
    if folders.is_empty() && !terragrunt::is_used(project) {
        return Vec::new();
    }
    let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).stack_size(STACK_BYTES);
    let Ok(threads) = threads.build() else {
        let files = folders.values().filter_map(|files| files.first().copied()).chain(terragrunt::unit_files(project));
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
        let modules = Modules::new(project, folders);
        let relevant = modules.about_clusters(&mut survey.findings);
        let units = Units::find(&modules);
        let environments =
            Environments::new(&modules, &terragrunt::unit_files(project).map(|file| file.folder()).collect());
        let layout = Layout {
            project,
            modules: &modules,
            units: &units,
            environments: &environments,
            states: Default::default(),
        };
        let runs = layout.runs(&relevant, &mut survey.findings);
        runs.into_par_iter().filter_map(|run| working_on(run.folder(), || program(&layout, run))).collect()
    });
    let mut programs = Vec::new();
    for Evaluated { program, findings, guessed } in evaluated {
        survey.guessed_runs.extend(guessed);
        survey.findings.append(findings);
        // A cluster tool's own file is still that tool's, though Terraform takes values from it.
        let is_owned = |path: &Path| project.entry(path).is_ok_and(|entry| !entry.has(Mark::Eksctl));
        program.inputs.iter().filter(|path| is_owned(path)).for_each(|path| survey.claim(path));
        programs.push(program);
    }
    programs
}

struct Evaluated {
    program: Program,
    findings: Findings,
    guessed: Option<GuessedRun>,
}

fn program<'m>(layout: &Layout<'m>, run: Run<'m>) -> Option<Evaluated> {
    let mut findings = Findings::default();
    let setup = layout.set_up(run, &mut findings)?;
    faults::report_written(layout, &setup, &mut findings);
    let graph = references::graph(&setup.calls);
    report_cycles(&graph, &mut findings);
    let program = Program {
        folder: setup.run.folder().to_owned(),
        stated: if let Run::Stated(_, stated) = setup.run { Some(stated.name.value.clone()) } else { None },
        graph,
        ..Program::default()
    };
    let program = evaluate::run(layout, &setup, program, &mut findings);
    let guessed = program.of_kind("aws_eks_cluster").next().and_then(|_| guessed(layout, &setup.run));
    Some(Evaluated { program, findings, guessed })
}

fn guessed(layout: &Layout<'_>, run: &Run<'_>) -> Option<GuessedRun> {
    let Run::Environment(root, environment) = run else { return None };
    let has_workspace = layout.modules.mentions(root, &["terraform.workspace"]);
    let is_settled = environment.files.is_empty() || (environment.is_shown && !has_workspace);
    (!is_settled).then(|| GuessedRun {
        root: root.to_path_buf(),
        environment: environment.name.clone(),
        files: environment.files.iter().map(|file| file.path.clone()).collect(),
        has_workspace,
    })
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
