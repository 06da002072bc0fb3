//! Counting what was seen and judged for a cluster, and finding the rules that lay idle.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use super::Options;
use super::bind::Planned;
use crate::finding::{Cause, Unchecked};
use crate::model::{Cluster, Defined, Facts, Scope, Sought};
use crate::project::Project;
use crate::report::{Clusters, Coverage, Tally};
use crate::rules::{self, Check, Need};
use crate::syntax::Place;

/// `skips` are what building and judging the scope listed as unchecked.
pub(super) fn of_scope(
    planned: &Planned<'_>,
    scope: &Scope<'_>,
    skips: &[Unchecked],
    project: &Project,
    options: &Options,
) -> Clusters {
    // Only what the report could list as unchecked is counted.
    let takes_all = project.extent.names(&project.extent.root);
    let is_listed = |path: &Path| (takes_all || project.extent.names(path)) && !project.settings.excludes(path);
    let counts = |place: &Place| place.path().map_or(takes_all, is_listed);

    let applied = scope.applied;
    let objects = applied.objects.iter().filter(|object| counts(&object.place()));
    let mut objects: Tally = objects.map(|object| !object.possible).collect();
    let without_schema = skips.iter().filter(|skip| skip.cause == Cause::NoSchema && is_listed(&skip.path));
    objects.judged = objects.judged.saturating_sub(without_schema.count());
    let releases = applied.releases.iter().filter(|release| counts(&release.place));
    let modules = applied.modules.iter().filter(|call| counts(&call.place));
    let mut coverage = Coverage {
        objects,
        releases: releases.map(|release| release.rendered).collect(),
        modules: modules.map(|call| call.is_read).collect(),
        roots: planned.roots.len(),
        ..Coverage::default()
    };

    let is_in_doubt = scope.inventory.doubts(Sought::Anywhere);
    note_idle(&mut coverage, options, |check, need| match need {
        _ if !matches!(check, Check::Scope(_)) => None,
        Need::Region if scope.facts.region.is_none() => Some("the region is not known"),
        Need::WholeCluster if !scope.has_whole_cluster() => Some("the tree does not define the cluster"),
        Need::WholeCluster | Need::AllRead if is_in_doubt => Some("something unread may make what it looks for"),
        _ => None,
    });
    if options.verbose {
        note_stated(&mut coverage, scope.facts);
    }
    Clusters::of(&planned.names, &coverage)
}

pub(super) fn of_definition(defined: &Defined<'_>, options: &Options) -> Clusters {
    let Defined { cluster, facts, .. } = defined;
    let mut coverage = Coverage::default();
    coverage.definitions.extend(cluster.place.path().map(Path::to_owned));
    let has_dhcp = !facts.dhcp_ranges.is_empty() || facts.networks.iter().flatten().any(|own| !own.dhcp.is_empty());
    note_idle(&mut coverage, options, |_, need| match need {
        Need::Base if options.base.is_none() => Some("no `--base` is given"),
        Need::Dhcp if !has_dhcp && !cluster.is_eks() => Some("no `dhcp` range is stated"),
        _ => None,
    });
    if options.verbose {
        note_defined(&mut coverage, cluster);
        note_stated(&mut coverage, facts);
    }
    Clusters::of(defined.name.as_slice(), &coverage)
}

fn note_idle(coverage: &mut Coverage, options: &Options, why: impl Fn(Check, Need) -> Option<&'static str>) {
    for (rule, need) in rules::with_needs().iter().filter(|(rule, _)| options.runs(rule.name)) {
        coverage.idle.extend(why(rule.check, *need).map(|reason| (rule.name, reason)));
    }
}

fn note<T: Display>(coverage: &mut Coverage, key: &'static str, values: impl IntoIterator<Item = T>) {
    let mut values: BTreeSet<_> = values.into_iter().map(|value| value.to_string()).collect();
    let facts = coverage.facts.get_or_insert_default();
    if !values.is_empty() {
        facts.entry(key).or_default().append(&mut values);
    }
}

fn note_defined(coverage: &mut Coverage, cluster: &Cluster) {
    note(coverage, "region", cluster.region.iter().map(|region| &region.value));
    note(coverage, "kubernetes-version", cluster.version.iter().map(|version| &version.value));
    note(coverage, "ranges", &cluster.network.ranges);
    note(coverage, "fargate", cluster.fargate.iter().map(|selector| &selector.namespace));
}

fn note_stated(coverage: &mut Coverage, facts: &Facts) {
    let networks = || facts.networks.iter().flatten();
    let dhcp = networks().flat_map(|network| &network.dhcp).filter(|_| facts.dhcp_ranges.is_empty());
    note(coverage, "region", facts.region.iter().map(|region| &region.value));
    note(coverage, "allowed-regions", facts.allowed_regions.iter().flat_map(|list| &list.value));
    note(coverage, "kubernetes-version", facts.version.iter().map(|version| &version.value));
    for (key, list) in
        [("existing-namespaces", &facts.existing_namespaces), ("existing-objects", &facts.existing_objects)]
    {
        note(coverage, key, list.iter().map(|list| format!("[{}]", list.value.join(", "))));
    }
    for (key, paths) in [("schemas", &facts.schemas), ("policies", &facts.policies)] {
        note(coverage, key, paths.iter().flatten().map(|path| path.value.display()));
    }
    note(coverage, "installed", facts.installed.iter().map(|(name, version)| format!("{name} {}", version.value)));
    note(coverage, "fargate", facts.fargate.iter().flatten().map(|selector| &selector.namespace));
    note(coverage, "networks", networks().flat_map(|network| &network.cidr).map(|cidr| cidr.value));
    note(coverage, "dhcp", dhcp.chain(&facts.dhcp_ranges).map(|range| range.value));
    note(coverage, "vsphere-templates", facts.templates.keys());
    note(coverage, "running", facts.running);
}
