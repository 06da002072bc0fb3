//! A project, and a stack for each of its stack files if its program is in YAML.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use path_clean::PathClean;

use super::aws;
use super::evaluate::{Evaluator, references};
use super::stack::{Record, Stack, is_about_clusters};
use crate::finding::Cause;
use crate::frontend::infrastructure::{Deployment, Term};
use crate::frontend::{Survey, manifest};
use crate::project::Entry;
use crate::syntax::{Dialect, Node, Value};

/// `with_output` names the projects of which the tree has a preview or an export.
pub(super) fn add(survey: &mut Survey<'_>, entry: &Entry, with_output: &HashSet<String>) {
    let Some(settings) = read(survey, entry) else { return };
    let (project, settings) = (survey.project, settings.node());
    let runtime = settings.get("runtime");
    if runtime.str().or(runtime.get("name").str()) != Some("yaml") {
        if !settings.get("name").str().is_some_and(|name| with_output.contains(name)) {
            let reason = "a Pulumi program with no output: run `pulumi preview --json --show-sames > preview.json`";
            survey.findings.unchecked(
                &runtime.place(),
                Cause::Program,
                reason,
                "then check again: ekslint reads previews and exports",
            );
        }
        return;
    }
    let within = |key| entry.folder().join(settings.get(key).str().unwrap_or(".")).clean();
    let (folder, stack_folder) = (within("main"), within("stackConfigDir"));
    let main = ["Main.json", "Main.yaml"].iter().find_map(|name| project.entry(&folder.join(name)).ok());
    let body = match &main {
        Some(main) => read(survey, main),
        None => Some(settings.to_value()),
    };
    let Some(body) = body else { return };
    let mut kinds = body.node().get("resources").entries().filter_map(|(_, resource)| resource.get("type").written());
    if !kinds.any(is_about_clusters) {
        return;
    }
    let inputs: Vec<_> = main.iter().map(|main| main.path.clone()).chain([entry.path.clone()]).collect();
    let files = project.below(&stack_folder).iter().filter(|file| file.folder() == stack_folder);
    let mut stacks: Vec<_> = files.filter_map(|file| Some(Some((stack_name(file)?, file)))).collect();
    if stacks.is_empty() {
        stacks.push(None);
    }
    for stack in stacks {
        let mut deployment = Deployment { folder: folder.clone(), inputs: inputs.clone(), ..Deployment::default() };
        let given = stack.and_then(|(_, file)| read(survey, file));
        if let Some((name, file)) = stack {
            deployment.inputs.push(file.path.clone());
            deployment.stated =
                project.settings.clusters().any(|stated| stated.name.value == name).then(|| name.into());
        }
        let evaluator = Evaluator::new(project, &folder, settings, body.node(), given.as_ref().map(Value::node));
        let stack = evaluate(&evaluator, body.node());
        evaluator.budget.report(&mut survey.findings);
        for path in evaluator.files.take() {
            survey.claim(&path);
            deployment.inputs.push(path);
        }
        stack.add_to(survey, deployment);
    }
}

fn stack_name(file: &Entry) -> Option<&str> {
    let stem = Path::new(file.name()).file_stem()?.to_str()?;
    stem.strip_prefix("Pulumi.").filter(|_| matches!(file.extension(), "yaml" | "yml"))
}

fn read(survey: &mut Survey<'_>, entry: &Entry) -> Option<Value> {
    survey.claim(&entry.path);
    let is_readable = manifest::is_readable(survey.project, entry, &mut survey.findings);
    let file = survey.project.parse(entry).ok().filter(|_| is_readable)?;
    manifest::report_faults(&file, Dialect::Kustomize, &mut survey.findings);
    file.documents(Dialect::Kustomize).next().map(Node::to_value)
}

/// `eks:Cluster` is `eks:index:Cluster`, and `aws:eks:Cluster` is `aws:eks/cluster:Cluster`.
fn long_form(kind: &str) -> String {
    match kind.split(':').collect::<Vec<_>>()[..] {
        [package, name] => format!("{package}:index:{name}"),
        [package @ ("aws" | "awsx"), module, name] if !module.contains('/') => {
            let (first, rest) = name.split_at_checked(1).unwrap_or_default();
            format!("{package}:{module}/{}{rest}:{name}", first.to_ascii_lowercase())
        }
        _ => kind.to_owned(),
    }
}

/// The resources, then the variables, which pass edges on.
fn evaluate<'a>(evaluator: &Evaluator<'a>, body: Node<'a>) -> Stack {
    let declared: Vec<_> = body.get("resources").entries().chain(body.get("variables").entries()).collect();
    let positions: HashMap<_, _> =
        declared.iter().enumerate().filter_map(|(at, (key, _))| Some((key.written()?, at))).collect();
    let resources = body.get("resources").entries().count();
    let defaults: HashMap<_, _> = (declared.iter().take(resources).enumerate())
        .filter(|(_, (_, written))| written.get("defaultProvider").bool() == Some(true))
        .filter_map(|(at, (_, written))| Some((written.get("type").written()?.strip_prefix("pulumi:providers:")?, at)))
        .collect();
    let record = |(at, &(key, written)): (usize, &(Node<'a>, Node<'a>))| {
        let waits =
            references(written).into_iter().filter_map(|(name, place)| Some((*positions.get(name)?, place))).collect();
        let key_text = key.written().unwrap_or_default();
        if at >= resources {
            return Record { waits, ..Record::new(key_text, key.place(), Node::unset(), Term::unknown(key.place())) };
        }
        let option = |name| evaluator.evaluate(written.get("options").get(name));
        let kind = long_form(written.get("type").written().unwrap_or_default());
        let inputs = Some(evaluator.evaluate(written.get("properties"))).filter(|inputs| !inputs.is_null());
        let inputs = inputs.unwrap_or_else(|| Term::Map(Vec::new(), key.place()));
        let default = kind.split(':').next().and_then(|package| defaults.get(package));
        let own =
            if option("provider").is_null() { Vec::from_iter(default.copied()) } else { option("provider").sources() };
        Record {
            parent: option("parent").sources().first().copied(),
            providers: [own, option("providers").sources()].concat(),
            waits,
            is_component: kind == aws::COMPONENT,
            version: option("version").known().and_then(|version| version.trim_start_matches('v').parse().ok()),
            exists: written.at("options.import").is_set(),
            read_by: written.get("get").is_set().then(|| evaluator.evaluate(written.at("get.id"))),
            kind,
            ..Record::new(written.get("name").str().unwrap_or(key_text), key.place(), written, inputs)
        }
    };
    Stack {
        records: declared.iter().enumerate().map(record).collect(),
        region: evaluator.config("aws:region").and_then(|region| region.value().node().fact()),
        has_own_naming: evaluator.config("pulumi:autonaming").is_some(),
        ..Stack::default()
    }
}
