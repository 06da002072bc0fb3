//! CloudFormation templates, written by hand or synthesised by the CDK.

mod assembly;
mod evaluate;
mod graph;
mod resources;
mod stacks;
mod template;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use petgraph::unionfind::UnionFind;

use self::stacks::{Stacks, Top};
use self::template::Template;
use super::infrastructure::Deployment;
use super::{Survey, manifest};
use crate::finding::Cause;
use crate::project::{Entry, Mark};

/// Text without one of these has nothing for a rule to judge.
const ABOUT_EKS: [&str; 3] = ["AWS::EKS::", "AWSCDK-EKS-", "AWSQS::Kubernetes::"];

pub(super) fn survey_assemblies(survey: &mut Survey<'_>) {
    for assembly in assembly::claim(survey) {
        for entry in &assembly.templates {
            manifest::is_readable(survey.project, entry, &mut survey.findings);
        }
        if assembly.templates.iter().any(|entry| mentions(survey, entry, &ABOUT_EKS)) {
            let templates = read(survey, &assembly.templates);
            templates.values().for_each(|template| template.file.source.mark_generated());
            let (tops, inputs) = assembly.stacks(survey.project, &templates);
            let is_broken =
                |entry: &&Entry| !templates.contains_key(&entry.path) && mentions(survey, entry, &ABOUT_EKS);
            let is_partial = assembly.templates.iter().any(is_broken);
            add(
                survey,
                &templates,
                &tops,
                Deployment { folder: assembly.home, inputs, is_partial, ..Deployment::default() },
            );
        }
    }
}

pub(super) fn survey(survey: &mut Survey<'_>) {
    let mut entries = survey.unclaimed_with(Mark::CloudFormation);
    if entries.iter().any(|entry| mentions(survey, entry, &ABOUT_EKS)) {
        let words =
            [ABOUT_EKS.as_slice(), &["AWS::EC2::VPC", "AWS::EC2::Subnet", "AWS::CloudFormation::Stack"]].concat();
        entries.retain(|entry| mentions(survey, entry, &words));
        let templates = read(survey, &entries);
        for group in deployed_together(&templates) {
            add_by_hand(survey, &templates, &group);
        }
        list_cycles(survey, &templates);
    }
}

fn mentions(survey: &Survey<'_>, entry: &Entry, words: &[&str]) -> bool {
    survey.project.source(entry).is_ok_and(|source| words.iter().any(|word| source.text.contains(word)))
}

type Templates = BTreeMap<PathBuf, Template>;

fn read(survey: &mut Survey<'_>, entries: &[&Entry]) -> Templates {
    entries.iter().filter_map(|entry| Some((entry.path.clone(), Template::read(survey, entry)?))).collect()
}

/// The templates that no other nests.
fn outermost(templates: &Templates) -> Vec<&Template> {
    let nested: HashSet<_> =
        templates.values().flat_map(|outer| outer.nested().filter(|inner| inner != outer.path())).collect();
    templates.values().filter(|template| !nested.contains(template.path())).collect()
}

/// Templates that only nest each other are no stack's.
fn list_cycles(survey: &mut Survey<'_>, templates: &Templates) {
    let (mut pending, mut reached) = (outermost(templates), HashSet::new());
    while let Some(template) = pending.pop() {
        if reached.insert(template.path()) {
            pending.extend(template.nested().filter_map(|path| templates.get(&path)));
        }
    }
    for path in templates.keys().filter(|path| !reached.contains(path.as_path())) {
        survey.findings.unchecked_file(
            path,
            Cause::Unreadable,
            "templates that nest each other",
            "break the cycle of `TemplateURL`s",
        );
    }
}

/// Templates that lie side by side may be alternatives. Only an import that one template alone exports joins two.
fn deployed_together(templates: &Templates) -> Vec<Vec<&Template>> {
    let tops = outermost(templates);
    let mut exporters: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, top) in tops.iter().enumerate() {
        top.exported_names().for_each(|name| exporters.entry(name).or_default().push(at));
    }
    let mut sets = UnionFind::new(tops.len());
    for (at, top) in tops.iter().enumerate() {
        for name in top.imported_names() {
            if let Some(&[exporter]) = exporters.get(name).map(Vec::as_slice) {
                sets.union(at, exporter);
            }
        }
    }
    let mut groups: BTreeMap<usize, Vec<&Template>> = BTreeMap::new();
    tops.into_iter().enumerate().for_each(|(at, top)| groups.entry(sets.find(at)).or_default().push(top));
    groups.into_values().collect()
}

fn add_by_hand(survey: &mut Survey<'_>, templates: &Templates, group: &[&Template]) {
    let tops: Vec<_> = group.iter().enumerate().map(|(run, template)| Top::new(template, run)).collect();
    let home = group.iter().find(|template| template.file.text().contains("AWS::EKS::Cluster")).or(group.first());
    let folder = home.and_then(|template| template.path().parent()).map(Path::to_owned).unwrap_or_default();
    // Nodes and add-ons commonly have templates of their own.
    add(survey, templates, &tops, Deployment { folder, is_partial: true, ..Deployment::default() });
}

fn add(survey: &mut Survey<'_>, templates: &Templates, tops: &[Top<'_>], mut deployment: Deployment) {
    let stacks = Stacks::new(templates, tops);
    let files = || stacks.all.iter().map(|stack| stack.template);
    if files().any(|template| ABOUT_EKS.iter().any(|word| template.file.text().contains(word))) {
        deployment.inputs.extend(files().map(|template| template.path().to_owned()));
        deployment.resources = graph::resources(&stacks, &mut survey.findings);
        stacks.budget.report(&mut survey.findings);
        deployment.add_to(survey);
    }
}
