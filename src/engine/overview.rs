//! `--verbose`: what is known of each cluster, and which rules lie idle for want of a fact.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::Options;
use super::bind::Sites;
use crate::frontend::Survey;
use crate::model::{Cluster, Facts};
use crate::report::Overview;
use crate::rules::{self, Check};

pub(super) fn of(survey: &Survey<'_>, options: &Options) -> Vec<Overview> {
    let sites = Sites::new(survey.project, &survey.roots, &survey.clusters);
    let mut all: BTreeMap<Option<&str>, Overview> = BTreeMap::new();
    for defined in &sites.definitions {
        let overview = all.entry(defined.name).or_default();
        overview.definitions.extend(defined.cluster.place.path().map(ToOwned::to_owned));
        note_defined(overview, defined.cluster);
        note_stated(overview, &defined.facts);
    }
    for planned in sites.scopes() {
        for name in planned.names.iter().copied().map(Some).chain(planned.names.is_empty().then_some(None)) {
            let overview = all.entry(name).or_default();
            overview.roots += planned.roots.len();
            note_stated(overview, &planned.facts(survey.project));
        }
    }
    let rules: Vec<_> = rules::all().filter(|rule| options.runs(rule.name)).map(|rule| (rule, rule.page())).collect();
    all.retain(|name, _| options.cluster.is_none() || *name == options.cluster.as_deref());
    for (name, overview) in &mut all {
        overview.name = name.map(str::to_owned);
        for (rule, page) in &rules {
            let has_subject = match rule.check {
                Check::Cluster(_) | Check::Fleet(_) => !overview.definitions.is_empty(),
                _ => overview.roots > 0,
            };
            let is_known =
                |need: &str| overview.facts.contains_key(need) || (page.needs_base() && options.base.is_some());
            if let Some(need) = page.needs.as_ref().filter(|need| has_subject && !is_known(need)) {
                overview.idle.entry(need.clone()).or_default().insert(rule.name);
            }
        }
    }
    all.into_values().collect()
}

fn note<T: Display>(overview: &mut Overview, key: &'static str, values: impl IntoIterator<Item = T>) {
    let mut values: BTreeSet<_> = values.into_iter().map(|value| value.to_string()).collect();
    if !values.is_empty() {
        overview.facts.entry(key).or_default().append(&mut values);
    }
}

fn note_defined(overview: &mut Overview, cluster: &Cluster) {
    note(overview, "region", cluster.region.iter().map(|region| &region.value));
    note(overview, "kubernetes-version", cluster.version.iter().map(|version| &version.value));
    note(overview, "ranges", &cluster.network.ranges);
    note(overview, "fargate", cluster.fargate.iter().map(|selector| &selector.namespace));
}

fn note_stated(overview: &mut Overview, facts: &Facts) {
    let networks = || facts.networks.iter().flatten();
    let dhcp = networks().flat_map(|network| &network.dhcp).filter(|_| facts.dhcp_ranges.is_empty());
    note(overview, "region", facts.region.iter().map(|region| &region.value));
    note(overview, "allowed-regions", facts.allowed_regions.iter().flat_map(|list| &list.value));
    note(overview, "kubernetes-version", facts.version.iter().map(|version| &version.value));
    for (key, list) in
        [("existing-namespaces", &facts.existing_namespaces), ("existing-objects", &facts.existing_objects)]
    {
        note(overview, key, list.iter().map(|list| format!("[{}]", list.value.join(", "))));
    }
    for (key, paths) in [("schemas", &facts.schemas), ("policies", &facts.policies)] {
        note(overview, key, paths.iter().flatten().map(|path| path.value.display()));
    }
    note(overview, "installed", facts.installed.iter().map(|(name, version)| format!("{name} {}", version.value)));
    note(overview, "fargate", facts.fargate.iter().flatten().map(|selector| &selector.namespace));
    note(overview, "networks", networks().flat_map(|network| &network.cidr).map(|cidr| cidr.value));
    note(overview, "dhcp", dhcp.chain(&facts.dhcp_ranges).map(|range| range.value));
    note(overview, "vsphere-templates", facts.templates.keys());
    note(overview, "running", facts.running);
}
