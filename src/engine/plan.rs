//! What is applied to each cluster, in what order, and why ekslint thinks so.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Options;
use super::bind::Planned;
use super::verdicts::{MadeFor, Verdicts};
use super::world::World;
use crate::finding::{Findings, Severity};
use crate::model::{Applied, Cluster, Facts, Patterns, Scope};
use crate::project::Project;
use crate::report::plan::{ClusterPlan, Fault, KnownFact, RootPlan, StepPlan};
use crate::report::relative;
use crate::rules::{self, Check};
use crate::syntax::{Fact, Place};
use crate::{Error, frontend};

pub(crate) fn plan(options: &Options) -> Result<Vec<ClusterPlan>, Error> {
    let (base, mut plans) = (options.working_dir()?, BTreeMap::<Option<String>, ClusterPlan>::new());
    let mut known_names = Vec::new();
    for project in super::open(options, |disk| Arc::new(disk))? {
        let survey = frontend::survey(&project);
        let shelves = frontend::Shelves::new(&project);
        let world = World::new(&survey, &shelves);
        let is_named = |planned: &Planned<'_>| {
            planned.inputs().any(|input| {
                project.extent.names(input) || project.extent.named.iter().any(|named| named.starts_with(input))
            })
        };
        let visited = world.visit(
            |site| site.iter().any(is_named),
            |planned, scope, _| {
                (is_named(planned) && planned.is_for(options.cluster.as_deref())).then(|| {
                    (
                        planned.clusters_named(),
                        known(scope.facts, scope.clusters, &base),
                        root(planned.folder(), scope, &project, &base),
                    )
                })
            },
        );
        for (names, facts, root) in visited.into_iter().flatten() {
            for name in names {
                let plan = plans.entry(name.clone()).or_insert_with(|| ClusterPlan { name, ..ClusterPlan::default() });
                plan.facts.extend(facts.iter().cloned());
                plan.roots.extend((!root.steps.is_empty()).then(|| root.clone()));
            }
        }
        known_names.extend(world.names());
        for defined in world
            .sites
            .definitions
            .iter()
            .filter(|defined| options.cluster.is_none() || defined.name == options.cluster.as_deref())
            .filter(|defined| defined.cluster.inputs.iter().any(|input| project.extent.names(input)))
        {
            let name = defined.name.map(str::to_owned);
            let facts = Facts {
                region: defined.cluster.region.clone(),
                version: defined.cluster.version.clone(),
                ..Facts::default()
            };
            let plan = plans.entry(name.clone()).or_insert_with(|| ClusterPlan { name, ..ClusterPlan::default() });
            plan.facts.extend(known(&defined.facts.clone().over(&facts), &[defined.cluster], &base));
        }
    }
    match &options.cluster {
        Some(name) if !known_names.contains(name) => Err(super::unknown_cluster(name, &known_names)),
        _ => Ok(plans.into_values().collect()),
    }
}

/// For a place in a remote source, the user's line that brings it in.
fn own_line<'a>(project: &'a Project, place: &'a Place) -> &'a Place {
    place.path().and_then(|path| project.provider(path)).map_or(place, |provider| &provider.entrance)
}

fn origin(place: &Place, base: &Path) -> Option<String> {
    let in_file = place
        .span()
        .map(|span| format!("{}:{}", relative(span.path(), base), span.file.source.position(span.range().start).line));
    in_file.or(place.flag_name().map(str::to_owned))
}

fn known(facts: &Facts, clusters: &[&Cluster], base: &Path) -> Vec<KnownFact> {
    fn text<T: ToString>(fact: &Fact<T>) -> (String, Place) {
        (fact.value.to_string(), fact.place.clone())
    }
    let list = |fact: &Fact<Patterns>| (fact.value.join(", "), fact.place.clone());
    let selectors = facts.fargate.iter().flatten().chain(clusters.iter().flat_map(|cluster| &cluster.fargate));
    let ranges = clusters.iter().flat_map(|cluster| &cluster.network.ranges);
    let groups = clusters.iter().flat_map(|cluster| &cluster.node_groups);
    let all: [(_, Vec<_>); 10] = [
        ("region", facts.region.iter().map(text).collect()),
        ("kubernetes-version", facts.version.iter().map(text).collect()),
        (
            "allowed-regions",
            facts
                .allowed_regions
                .iter()
                .map(|fact| {
                    text(&fact.clone().map(|all| Vec::from_iter(all.iter().map(ToString::to_string)).join(", ")))
                })
                .collect(),
        ),
        ("existing-namespaces", facts.existing_namespaces.iter().map(list).collect()),
        ("existing-objects", facts.existing_objects.iter().map(list).collect()),
        (
            "installed",
            facts
                .installed
                .iter()
                .map(|(name, version)| (format!("{name} {}", version.value), version.place.clone()))
                .collect(),
        ),
        (
            "dhcp",
            facts
                .networks
                .iter()
                .flatten()
                .flat_map(|network| &network.dhcp)
                .chain(&facts.dhcp_ranges)
                .map(text)
                .collect(),
        ),
        ("fargate", selectors.map(|selector| (selector.namespace.clone(), selector.place.clone())).collect()),
        ("range", ranges.map(|range| (range.to_string(), range.place.clone())).collect()),
        ("node-group", groups.filter_map(|group| group.name.as_ref()).map(text).collect()),
    ];
    let each =
        all.into_iter().flat_map(|(key, values)| values.into_iter().map(move |(value, place)| (key, value, place)));
    each.map(|(key, value, place)| KnownFact {
        key,
        value,
        from: origin(&place, base).unwrap_or("a default".to_owned()),
    })
    .collect()
}

fn root(folder: &Path, scope: &Scope<'_>, project: &Project, base: &Path) -> RootPlan {
    let (applied, order) = (scope.applied, &scope.applied.order);
    let mut findings = Findings::default();
    for rule in rules::all() {
        if let Check::Scope(check) = rule.check {
            check(scope, findings.under(rule.name));
        }
    }
    let mut steps: Vec<_> = order
        .steps()
        .map(|(id, step)| {
            let unit = order.unit(step.unit);
            StepPlan {
                id: id.index(),
                unit: unit.name.clone(),
                name: step.name.clone(),
                tool: unit.applier.name,
                from: origin(own_line(project, &unit.place), base),
                after: Vec::new(),
                applies: Vec::new(),
            }
        })
        .collect();
    order.edges().iter().for_each(|edge| steps[edge.to.index()].after.push(edge.from.index()));
    contents(applied, project, base).into_iter().for_each(|(step, label)| steps[step].applies.push(label));
    let ranks = order.ranks();
    steps.sort_by_key(|step| (ranks[step.id], step.id));
    // A plan marks only what `check` reports, under the same configuration and ignore comments.
    let made_for = MadeFor { names: &[], is_running: scope.facts.running };
    let found = Verdicts::new(findings, made_for, project, &Options::default()).findings;
    let faults = found.iter().filter(|finding| finding.severity > Severity::Info).flat_map(|finding| {
        let fault =
            |&(first, then)| Fault { rule: finding.rule.clone(), message: finding.message.clone(), first, then };
        finding.steps.iter().map(fault)
    });
    RootPlan { path: relative(folder, base), steps, faults: faults.collect() }
}

/// What each step applies, in its order.
fn contents(applied: &Applied, project: &Project, base: &Path) -> Vec<(usize, String)> {
    let objects = applied
        .objects
        .iter()
        .map(|object| (object.slot, object.label() + if object.possible { " (possibly)" } else { "" }));
    let releases = applied
        .releases
        .iter()
        .map(|release| (release.slot, format!("chart {}", release.chart.node().written().unwrap_or("(not known)"))));
    let namespaces = applied
        .implicit_namespaces
        .iter()
        .map(|creator| (creator.slot, format!("Namespace/{} (made by the tool)", creator.name)));
    let unread = applied.unread.iter().map(|unread| {
        let from = origin(own_line(project, &unread.place), base)
            .map_or_else(String::new, |origin| format!(", from {origin}"));
        (unread.step.at(u32::MAX), format!("(something that is not read{from})"))
    });
    let mut all: Vec<_> = objects.chain(releases).chain(namespaces).chain(unread).collect();
    all.sort_by_key(|(slot, _)| *slot);
    all.into_iter().map(|(slot, label)| (slot.step.index(), label.replace(crate::syntax::HOLE, "…"))).collect()
}
