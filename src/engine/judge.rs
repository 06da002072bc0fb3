//! Judging the sites that the named paths bear on, in parallel, and dropping each when it is done.

use std::path::Path;

use rayon::prelude::*;

use super::Options;
use super::sites::{Planned, Site, Sites};
use super::verdicts::{MadeFor, Verdicts};
use crate::error::working_on;
use crate::finding::{self, Finding, Findings};
use crate::frontend::{Shelves, Survey};
use crate::model::{Applied, Cluster, Defined, Neighbourhood, Neighbours, Scope, Session};
use crate::progress;
use crate::project::Project;
use crate::rules::{self, Check};

/// Files and folders whose findings are wanted. They are sorted, and none is in another.
struct Focus<'a>(Vec<&'a Path>);

impl<'a> Focus<'a> {
    fn new(paths: impl Iterator<Item = &'a Path>) -> Self {
        let mut paths = Vec::from_iter(paths);
        paths.sort_unstable();
        paths.dedup_by(|later, earlier| later.starts_with(earlier));
        Self(paths)
    }

    /// Whether `path` is in one of them, or holds one.
    fn touches(&self, path: &Path) -> bool {
        let (before, after) = self.0.split_at(self.0.partition_point(|own| *own < path));
        before.last().is_some_and(|own| path.starts_with(own)) || after.first().is_some_and(|own| own.starts_with(path))
    }

    fn bears_on(&self, site: &Site<'_>) -> bool {
        site.iter().flat_map(Planned::inputs).any(|input| self.touches(input))
    }
}

struct Judge<'a> {
    project: &'a Project,
    options: &'a Options,
    sites: &'a Sites<'a>,
    shelves: &'a Shelves<'a>,
    named: Focus<'a>,
    /// A configuration file is named, or one under `schemas` or `policies`, and that may bear on anything.
    takes_all: bool,
}

/// The findings that have a place in a named path, merged, and the names of the project's clusters.
pub(super) fn project(
    survey: Survey<'_>,
    shelves: &Shelves<'_>,
    past: &[Cluster],
    options: &Options,
) -> (Verdicts, Vec<String>) {
    let project = survey.project;
    let mut sites = Sites::new(project, &survey.roots, &survey.clusters);
    super::base::pair(&mut sites.definitions, past);
    let is_named = |finding: &Finding| finding.locations().any(|location| project.extent.names(&location.path));

    let named = Focus::new(project.extent.named.iter().map(|path| path.as_path()));
    let takes_all = project.settings.files().chain(shelves.paths()).any(|config| named.touches(config));
    let wanted: Vec<bool> = sites.bound.par_iter().map(|site| takes_all || named.bears_on(site)).collect();
    let judge = Judge { project, options, sites: &sites, shelves, named, takes_all };
    let mut verdicts = judge.sites(&wanted);
    // A file that other clusters share may have the same finding for them, and that is all one finding.
    let shared = Focus::new(
        verdicts.findings.iter().filter(|finding| is_named(finding)).map(|finding| finding.location.path.as_path()),
    );
    let widened: Vec<bool> =
        sites.bound.par_iter().zip(&wanted).map(|(site, &wanted)| wanted || shared.bears_on(site)).collect();
    if widened != wanted {
        verdicts = judge.sites(&widened);
    }

    let mut surveyed = Verdicts::new(survey.findings, MadeFor::default(), project, options);
    if options.cluster.is_some() {
        let scopes =
            sites.bound.iter().flatten().chain(&sites.unbound).filter(|planned| judge.is_selected(&planned.names));
        let inputs = Focus::new(scopes.flat_map(Planned::inputs));
        surveyed.findings.retain(|finding| inputs.touches(&finding.location.path));
        surveyed.unchecked.retain(|skip| inputs.touches(&skip.path));
    }
    let verdicts = verdicts.join(surveyed).join(judge.definitions()).join(judge.sessions(&survey.sessions));
    let unused = super::unused_ignores::find(&verdicts, project, options);
    let Verdicts { findings, mut unchecked, has_judged, silencers } =
        verdicts.join(Verdicts::new(unused, MadeFor::default(), project, options));
    let mut findings = finding::merge(findings, &project.extent.root);
    findings.retain(is_named);
    crate::frontend::withhold_renames(project, &mut findings);
    unchecked.retain(|skip| project.extent.names(&skip.path));

    let names = sites.bound.iter().flatten().chain(&sites.unbound).flat_map(|planned| planned.names.iter().copied());
    let names = names.chain(sites.definitions.iter().filter_map(|defined| defined.name));
    (Verdicts { findings, unchecked, has_judged, silencers }, names.map(str::to_owned).collect())
}

impl Judge<'_> {
    fn is_selected(&self, names: &[&str]) -> bool {
        self.options.cluster.as_deref().is_none_or(|name| names.contains(&name))
    }

    fn checks(&self) -> impl Iterator<Item = (&'static str, Check)> {
        let own = rules::all().filter(|rule| self.options.runs(rule.name)).map(|rule| (rule.name, rule.check));
        own.chain(rules::WALKS.iter().map(|&walk| ("", walk)))
    }

    /// Each bound site sees the unbound scopes whole, and those see a summary of each bound site.
    fn sites(&self, wanted: &[bool]) -> Verdicts {
        let Self { sites, named, takes_all, .. } = self;
        let takes_unbound = !sites.unbound.is_empty() && (*takes_all || named.bears_on(&sites.unbound));
        if !takes_unbound && !wanted.contains(&true) {
            return Verdicts::default();
        }
        progress::begin("judging roots", sites.bound.iter().chain([&sites.unbound]).map(Vec::len).sum());
        let (unbound, unbound_findings) = build(&sites.unbound);
        let beyond = Neighbourhood::new(unbound.iter().collect());
        let judge_bound = |selected: &(dyn Fn(bool) -> bool + Sync)| {
            let selected = sites.bound.par_iter().zip(wanted).filter(|(_, wanted)| selected(**wanted));
            let judged = selected.map(|(site, _)| {
                let (applied, findings) = build(site);
                let verdicts = self.site(site, &applied, findings, &beyond);
                let summaries = applied.into_iter().filter(|_| !unbound.is_empty()).map(Applied::summary);
                (verdicts, summaries.collect::<Vec<_>>())
            });
            judged.reduce(Default::default, |mut a: (Verdicts, Vec<_>), mut b| {
                a.1.append(&mut b.1);
                (a.0.join(b.0), a.1)
            })
        };
        let (mut verdicts, mut summaries) = judge_bound(&|wanted| wanted || takes_unbound);
        if !takes_unbound {
            // A finding of an unbound scope may point at a Namespace, a CRD or a policy in a named file.
            let mut summarised = summaries.iter().flat_map(|summary| &summary.objects);
            if !summarised.any(|object| object.place().path().is_some_and(|path| named.touches(path))) {
                return verdicts;
            }
            (verdicts, summaries) = judge_bound(&|_| true);
        }
        verdicts.join(self.site(
            &sites.unbound,
            &unbound,
            unbound_findings,
            &Neighbourhood::new(summaries.iter().collect()),
        ))
    }

    fn site(
        &self,
        site: &Site<'_>,
        applied: &[Applied],
        findings: Vec<Findings>,
        beyond: &Neighbourhood<'_>,
    ) -> Verdicts {
        let own = Neighbourhood::new(applied.iter().collect());
        let scopes =
            site.par_iter().zip(applied).zip(findings).filter(|((planned, _), _)| self.is_selected(&planned.names));
        let judged = scopes.map(|((planned, applied), mut findings)| {
            progress::advance();
            let facts = planned.facts(self.project);
            let scope = Scope {
                applied,
                facts: &facts,
                clusters: &planned.clusters,
                defines: &planned.defines(),
                neighbours: Neighbours([&own, beyond]),
                library: self.shelves,
            };
            working_on(planned.folder(), || {
                for (name, check) in self.checks() {
                    if let Check::Scope(check) = check {
                        check(&scope, findings.under(name));
                    }
                }
                let made_for = MadeFor { names: &planned.names, is_running: facts.running };
                let has_judged =
                    !(applied.objects.is_empty() && applied.releases.is_empty()) && self.names_any(planned.inputs());
                Verdicts { has_judged, ..Verdicts::new(findings, made_for, self.project, self.options) }
            })
        });
        judged.reduce(Verdicts::default, Verdicts::join)
    }

    /// Definitions are few and already read, so all of them are judged in every run.
    fn definitions(&self) -> Verdicts {
        let all = &self.sites.definitions;
        let mut drafted: Vec<Findings> = all.iter().map(|_| Findings::default()).collect();
        for (name, check) in self.checks() {
            if let Check::Fleet(check) = check {
                for findings in &mut drafted {
                    findings.under(name);
                }
                check(all, &mut drafted);
            }
        }
        let selected = all.par_iter().zip(drafted).filter(|(defined, _)| self.is_selected(defined.name.as_slice()));
        selected.map(|(defined, findings)| self.definition(defined, findings)).reduce(Verdicts::default, Verdicts::join)
    }

    fn definition(&self, defined: &Defined<'_>, mut findings: Findings) -> Verdicts {
        working_on(defined.cluster.place.path().unwrap_or(&self.project.extent.root), || {
            for (name, check) in self.checks() {
                if let Check::Cluster(check) = check {
                    check(defined, findings.under(name));
                }
            }
            for draft in findings.drafts.iter_mut().filter(|draft| draft.object.is_none()) {
                draft.object(defined.cluster.label());
            }
            let made_for = MadeFor {
                names: defined.name.as_slice(),
                is_running: defined.is_running().then_some(true).or(defined.facts.running),
            };
            let has_judged = self.names_any(defined.cluster.inputs.iter().map(|input| input.as_path()));
            Verdicts { has_judged, ..Verdicts::new(findings, made_for, self.project, self.options) }
        })
    }

    /// Credentials belong to no one cluster.
    fn sessions(&self, sessions: &[Session]) -> Verdicts {
        let mut findings = Findings::default();
        for (name, check) in self.checks().filter(|_| self.options.cluster.is_none()) {
            if let Check::Session(check) = check {
                sessions.iter().for_each(|session| check(session, findings.under(name)));
            }
        }
        let places = sessions
            .iter()
            .flat_map(|session| session.operations.iter().map(|operation| &operation.place).chain([&session.place]));
        let has_judged = !sessions.is_empty() && self.names_any(places.filter_map(|place| place.path()));
        Verdicts { has_judged, ..Verdicts::new(findings, MadeFor::default(), self.project, self.options) }
    }

    fn names_any<'i>(&self, mut inputs: impl Iterator<Item = &'i Path>) -> bool {
        self.takes_all || inputs.any(|input| self.named.touches(input))
    }
}

pub(super) fn build(site: &Site<'_>) -> (Vec<Applied>, Vec<Findings>) {
    let built = site.par_iter().map(|planned| {
        let mut findings = Findings::default();
        (planned.build(&mut findings), findings)
    });
    built.unzip()
}
