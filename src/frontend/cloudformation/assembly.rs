//! `cdk.out`: its stages, and what `manifest.json` says of each stack.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::stacks::Top;
use super::{Templates, mentions, outermost};
use crate::finding::Cause;
use crate::frontend::Survey;
use crate::frontend::survey::Name;
use crate::project::{Entry, Project};
use crate::syntax::{Dialect, Fact, Node, Value};

const STACK: &str = "aws:cloudformation:stack";

/// The output folder itself, or that of a stage in it.
pub(super) struct Assembly<'p> {
    folder: PathBuf,
    /// The folder of the program.
    pub(super) home: PathBuf,
    pub(super) templates: Vec<&'p Entry>,
}

/// Takes all that the CDK wrote, assets too, and lists each program that has written nothing.
pub(super) fn claim<'p>(survey: &mut Survey<'p>) -> Vec<Assembly<'p>> {
    let project = survey.project;
    let (mut outputs, mut programs) = (BTreeSet::new(), Vec::new());
    for entry in survey.unclaimed() {
        let is_manifest = entry.name() == "manifest.json" && mentions(survey, entry, &[STACK, "cdk:cloud-assembly"]);
        if is_manifest || (entry.is_data() && Name::of(project, &entry.path).is_in_cdk_output()) {
            let inside = entry.folder().ancestors().take_while(|above| above.starts_with(&project.extent.root));
            let named = inside.filter(|folder| folder.ends_with("cdk.out")).last();
            outputs.extend(named.or(is_manifest.then(|| entry.folder())));
        }
        programs.extend((entry.name() == "cdk.json").then_some(entry));
    }
    let mut assemblies = Vec::new();
    for output in outputs.iter().filter(|output| !output.ancestors().skip(1).any(|above| outputs.contains(above))) {
        let is_named = output.ends_with("cdk.out");
        let home = output.parent().filter(|above| above.starts_with(&project.extent.root)).unwrap_or(output);
        let mut folders: BTreeMap<&Path, Vec<&Entry>> = BTreeMap::new();
        for entry in project.below(output) {
            let within = entry.path.strip_prefix(output).unwrap_or(&entry.path);
            let is_asset = within.iter().any(|part| part.to_string_lossy().starts_with("asset."));
            let is_template = !is_asset && entry.name().ends_with(".template.json");
            if is_template {
                folders.entry(entry.folder()).or_default().push(entry);
            }
            // A folder of another name may hold the user's own files too.
            if is_named || is_asset || is_template {
                survey.claim(&entry.path);
            }
        }
        assemblies.extend(folders.into_iter().map(|(folder, templates)| Assembly {
            folder: folder.into(),
            home: home.into(),
            templates,
        }));
    }
    let written: BTreeSet<_> = assemblies.iter().flat_map(|assembly| assembly.folder.ancestors()).collect();
    for program in programs {
        if !written.contains(program.folder()) && !survey.is_claimed(&program.path) {
            let reason = "a CDK program with no output: run `cdk synth`";
            survey.findings.unchecked_file(
                &program.path,
                Cause::Program,
                reason,
                "then check again: ekslint reads cdk.out",
            );
        }
    }
    assemblies
}

fn document(project: &Project, path: &Path) -> Option<Value> {
    let file = project.parse(&*project.entry(path).ok()?).ok()?;
    file.source.mark_generated();
    file.documents(Dialect::Kubectl).next().map(Node::to_value)
}

impl Assembly<'_> {
    /// Its top-level stacks, and the files that describe them.
    pub(super) fn stacks<'t>(&self, project: &Project, templates: &'t Templates) -> (Vec<Top<'t>>, Vec<PathBuf>) {
        let mut inputs = vec![self.folder.join("manifest.json")];
        let manifest = document(project, &inputs[0]);
        let artifacts = manifest.iter().flat_map(|manifest| manifest.node().get("artifacts").entries());
        let artifacts: HashMap<_, _> = artifacts
            .filter(|(_, artifact)| artifact.get("type").str() == Some(STACK))
            .filter_map(|(id, artifact)| {
                Some((self.folder.join(artifact.at("properties.templateFile").str()?).clean(), (id.str()?, artifact)))
            })
            .collect();
        // The CDK leaves the templates of stacks that the program no longer has.
        let is_current = |path: &Path| artifacts.is_empty() || artifacts.contains_key(path);
        let tops: Vec<_> = outermost(templates).into_iter().filter(|template| is_current(template.path())).collect();
        let by_id: HashMap<_, _> =
            tops.iter().enumerate().filter_map(|(at, top)| Some((artifacts.get(top.path())?.0, at))).collect();
        let stacks = tops.iter().enumerate().map(|(at, template)| {
            // With no manifest, nothing says which stacks wait for each other.
            let Some(&(_, artifact)) = artifacts.get(template.path()) else { return Top::new(template, at) };
            let environment = artifact.get("environment");
            let region = environment.str().and_then(|text| text.rsplit('/').next());
            let region = region.filter(|region| *region != "unknown-region").and_then(|region| region.parse().ok());
            let further = artifact.get("additionalMetadataFile").str().map(|name| self.folder.join(name).clean());
            let metadata = further.as_ref().and_then(|path| document(project, path));
            inputs.extend(further);
            let dependencies = artifact.get("dependencies").items();
            Top {
                environment: environment.str().unwrap_or_default().to_owned(),
                region: region.map(|region| Fact::new(region, environment.place())),
                after: dependencies.filter_map(|id| Some((*by_id.get(id.str()?)?, id.place()))).collect(),
                paths: construct_paths(metadata.as_ref().map_or(artifact.get("metadata"), Value::node)),
                ..Top::new(template, 0)
            }
        });
        (stacks.collect(), inputs)
    }
}

fn construct_paths(metadata: Node<'_>) -> HashMap<String, String> {
    let notes = metadata.entries().flat_map(|(path, notes)| notes.items().map(move |note| (path, note)));
    notes
        .filter(|(_, note)| note.get("type").str() == Some("aws:cdk:logicalId"))
        .filter_map(|(path, note)| Some((note.get("data").str()?.into(), path.str()?.trim_start_matches('/').into())))
        .collect()
}
