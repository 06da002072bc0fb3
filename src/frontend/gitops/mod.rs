//! Flux and Argo CD: objects that make a controller apply more. Each root is followed through them, and what they
//! reach is no root of its own.

mod application_set;
mod argo;
mod argo_sources;
mod bootstrap;
mod flux;
mod flux_release;
mod flux_sources;
mod substitution;
mod walk;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Root, Survey};
use crate::finding::Findings;
use crate::project::{Entry, Mark, Project};
use crate::syntax::Node;
use walk::{Destination, Reach, Walk};

pub(super) fn is_applier(object: Node<'_>) -> bool {
    let group = object.get("apiVersion").written().and_then(|version| version.split_once('/')).map(|(group, _)| group);
    matches!(
        group.zip(object.get("kind").written()),
        Some(
            ("kustomize.toolkit.fluxcd.io", "Kustomization")
                | ("helm.toolkit.fluxcd.io", "HelmRelease")
                | ("argoproj.io", "Application" | "ApplicationSet")
        )
    )
}

fn has_any(project: &Project, inputs: &[PathBuf], is_wanted: impl Fn(&Entry) -> bool) -> bool {
    inputs.iter().any(|input| project.below(input).iter().any(|entry| is_wanted(entry)))
}

/// Whether these files may hold an object that names another part of the tree.
fn leads_on(project: &Project, inputs: &[PathBuf]) -> bool {
    let words = ["kustomize.toolkit.fluxcd.io/v", "argoproj.io/v", "GitRepository", "ArtifactGenerator"];
    let names_path =
        |entry: &Entry| project.source(entry).is_ok_and(|source| words.iter().any(|word| source.text.contains(word)));
    has_any(project, inputs, |entry| (entry.has(Mark::Flux) || entry.has(Mark::Argo)) && names_path(entry))
}

/// After every other front end has added its roots.
pub(super) fn survey<'p>(survey: &mut Survey<'p>) {
    let project = survey.project;
    if !project.entries().iter().any(|entry| entry.has(Mark::Flux) || entry.has(Mark::Argo)) {
        return;
    }
    let (mut roots, builder) = (std::mem::take(&mut survey.roots), &survey.kustomize);
    let explore = |root: &mut Root<'p>| {
        let is_completed = bootstrap::complete(project, root);
        let has_controller = has_any(project, &root.inputs, |entry| entry.has(Mark::Flux) || entry.has(Mark::Argo));
        (is_completed || has_controller).then(|| match is_completed || leads_on(project, &root.inputs) {
            true => Walk::new(project, builder, &root.anchor, None).explore((root.build)(&mut Findings::default())),
            false => Reach::default(),
        })
    };
    let reaches: Vec<_> = roots.par_iter_mut().map(explore).collect();
    let is_taken = taken(&roots, &reaches);
    if reaches.iter().flatten().any(|reach| reach.has_bootstrap) {
        roots.iter_mut().for_each(leave_to_flux);
    }
    for ((mut root, reach), _) in roots.into_iter().zip(reaches).zip(is_taken).filter(|(_, is_taken)| !is_taken) {
        let Some(Reach { inputs, folders, elsewhere, has_bootstrap, .. }) = reach else {
            survey.roots.push(root);
            continue;
        };
        // A folder that its own controller keeps in step stands for a cluster.
        if let Some(own) = folders.iter().filter(|folder| root.folder.starts_with(folder) && has_bootstrap).max() {
            root.cluster = root.cluster.or(own
                .file_name()
                .filter(|_| *own != project.extent.root)
                .map(|name| name.to_string_lossy().into_owned()));
            root.folder.clone_from(own);
        }
        root.is_plain &= inputs.is_empty();
        root.inputs.extend(inputs);
        root.inputs.sort();
        root.inputs.dedup();
        let (inner, anchor) = (Arc::new(root.build), root.anchor.clone());
        let build_for = |destination: Destination| {
            let (inner, builder, anchor) = (Arc::clone(&inner), Arc::clone(&survey.kustomize), anchor.clone());
            Box::new(move |findings: &mut Findings| {
                let mut elsewhere = Findings::default();
                let top = inner(if destination.is_none() { findings } else { &mut elsewhere });
                Walk::new(project, &builder, &anchor, Some(destination.clone())).follow(top, findings)
            })
        };
        let others = elsewhere.into_iter().map(|(name, folder)| {
            let folder = folder.as_deref().unwrap_or(&root.folder);
            Root { cluster: Some(name.clone()), ..Root::new(folder, root.inputs.clone(), build_for(Some(name))) }
        });
        let others: Vec<_> = others.collect();
        survey.roots.push(Root { build: build_for(None), ..root });
        survey.roots.extend(others);
    }
}

/// In a tree that Flux keeps in step, what builds a kustomization is Flux, which takes files from any folder.
fn leave_to_flux(root: &mut Root<'_>) {
    let inner = std::mem::replace(&mut root.build, Box::new(|_| Default::default()));
    root.build = Box::new(move |findings| {
        let applied = inner(findings);
        findings.drafts.retain(|draft| draft.rule != "file-outside-kustomization");
        applied
    });
}

/// Whether another root's controllers apply each. Of two that reach each other, the first stays.
fn taken(roots: &[Root<'_>], reaches: &[Option<Reach>]) -> Vec<bool> {
    let mut takers: HashMap<&Path, Vec<usize>> = HashMap::new();
    for (at, reach) in reaches.iter().enumerate().filter_map(|(at, reach)| Some((at, reach.as_ref()?))) {
        reach.owned.iter().for_each(|path| takers.entry(path).or_default().push(at));
    }
    // A root is known by its first input: its kustomization, its chart or its first file.
    let takers_of = |at: usize| {
        let own = roots[at]
            .inputs
            .iter()
            .filter(|input| input.parent() == Some(&roots[at].folder) || **input == roots[at].folder);
        own.filter_map(|input| takers.get(input.as_path())).flatten().copied().collect::<HashSet<_>>()
    };
    let all: BTreeMap<_, _> = (0..roots.len()).map(|at| (at, takers_of(at))).collect();
    let is_free = |at: usize| roots[at].cluster.is_some() || roots[at].definition.is_some();
    all.iter()
        .map(|(&at, takers)| {
            !is_free(at) && takers.iter().any(|&other| other != at && (other < at || !all[&other].contains(&at)))
        })
        .collect()
}
