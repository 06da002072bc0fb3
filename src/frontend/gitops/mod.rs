//! Flux and Argo CD: objects that make a controller apply more. Each root is followed through them, and what they
//! reach is no root of its own.

mod bootstrap;
mod traversal;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::walk::{Destination, Reach, has_any, leads_on};
use super::{Root, Survey};
use crate::finding::Findings;
use crate::project::{Mark, Project};
use traversal::Traversal;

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
            true => {
                Traversal::new(project, builder, &root.anchor, None).explore((root.build)(&mut Findings::default()))
            }
            false => Reach::default(),
        })
    };
    let reaches: Vec<_> = roots.par_iter_mut().map(explore).collect();
    let is_taken = taken(&roots, &reaches);
    if reaches.iter().flatten().any(|reach| reach.has_bootstrap) {
        builder.take_any_folder();
        for (root, reach) in roots.iter_mut().zip(&reaches) {
            leave_to_flux(root, reach.as_ref().is_some_and(|reach| reach.has_bootstrap));
        }
    }
    let folders = roots.iter().zip(&reaches).filter_map(|(root, reach)| cluster_folder(root, reach.as_ref()?));
    let names = cluster_names(project, &folders.collect());
    for ((mut root, reach), _) in roots.into_iter().zip(reaches).zip(is_taken).filter(|(_, is_taken)| !is_taken) {
        let Some(reach) = reach else {
            survey.roots.push(root);
            continue;
        };
        if let Some(own) = cluster_folder(&root, &reach) {
            root.cluster = root.cluster.or_else(|| names.get(own).cloned());
            root.folder = own.to_owned();
        }
        let Reach { inputs, elsewhere, .. } = reach;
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
                Traversal::new(project, &builder, &anchor, Some(destination.clone())).follow(top, findings)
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

/// In a tree that Flux keeps in step, what no bootstrap reaches is mostly left over:
/// a patch, or an object that Flux once patched.
fn leave_to_flux(root: &mut Root<'_>, is_bootstrap: bool) {
    let inner = std::mem::replace(&mut root.build, Box::new(|_| Default::default()));
    let is_left_over = !is_bootstrap && root.cluster.is_none() && root.definition.is_none();
    root.build = Box::new(move |findings| {
        let mut applied = inner(findings);
        applied.objects.iter_mut().for_each(|object| object.handling.may_be_part = is_left_over);
        applied
    });
}

/// The folder that a root's own controller keeps in step, which stands for a cluster.
fn cluster_folder<'r>(root: &Root<'_>, reach: &'r Reach) -> Option<&'r Path> {
    reach
        .folders
        .iter()
        .filter(|folder| reach.has_bootstrap && root.folder.starts_with(folder))
        .max()
        .map(PathBuf::as_path)
}

/// Each folder's name, or where two share one, its path: `clusters/dev/blue` and `clusters/prod/blue` are two clusters.
fn cluster_names(project: &Project, folders: &BTreeSet<&Path>) -> HashMap<PathBuf, String> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    folders.iter().for_each(|folder| *counts.entry(folder.file_name()).or_default() += 1);
    let name = |folder: &Path| {
        let parts: Vec<_> =
            folder.strip_prefix(&project.extent.root).ok()?.iter().map(OsStr::to_string_lossy).collect();
        Some(if counts[&folder.file_name()] == 1 { parts.last()?.to_string() } else { parts.join("/") })
    };
    folders.iter().filter_map(|&folder| Some((folder.to_owned(), name(folder)?))).collect()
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
