//! `ekslint readiness`: the project is built and judged as it is, and again as if its clusters ran the new version.
//!
//! The rules say what is blocked. The subjects are all that the upgrade bears on, so that what no rule speaks of is listed too.

mod applied;
mod defined;
mod items;
mod raised;
mod steps;
mod subject;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Options;
use super::bind::{Planned, Site};
use super::judge::{self, Focus};
use super::world::World;
use crate::finding::Findings;
use crate::frontend::{Shelves, Survey};
use crate::model::{Cluster, Controller, Installed, Scope, Version};
use crate::project::Project;
use crate::report::readiness::{ClusterReadiness, Item, Readiness, Verdict};
use crate::report::relative;
use crate::rules::Check;
use crate::syntax::{Place, Screened};
use crate::{Error, frontend};
use items::{Identity, Judgement, Writer};
use subject::{CONTROL_PLANE, Subject};

/// What the items are gathered under. The named clusters come first.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Key {
    Named(String),
    /// A definition whose name is not known, by its file.
    Defined(PathBuf),
    Unbound,
}

impl Key {
    fn of_definition(name: Option<&str>, cluster: &Cluster) -> Self {
        let by_file = || cluster.place.path().map_or(Self::Unbound, |file| Self::Defined(file.to_owned()));
        name.map_or_else(by_file, |name| Self::Named(name.to_owned()))
    }

    fn of_scope(planned: &Planned<'_>) -> Vec<Self> {
        match (planned.names.as_slice(), planned.clusters.as_slice()) {
            ([], []) => vec![Self::Unbound],
            ([], clusters) => clusters.iter().map(|cluster| Self::of_definition(None, cluster)).collect(),
            (names, _) => names.iter().map(|&name| Self::Named(name.to_owned())).collect(),
        }
    }
}

/// All that is known of one cluster's upgrade.
#[derive(Default)]
struct Gathered<'a> {
    /// What its scopes and its definitions give as today's version.
    versions: Vec<Version>,
    definitions: Vec<&'a Cluster>,
    /// The files and folders that feed it.
    inputs: Vec<&'a Path>,
    has_karpenter: bool,
    items: Vec<Item>,
}

/// One project's run.
struct Run<'a> {
    options: &'a Options,
    to: Version,
    writer: Writer<'a>,
    named: Focus<'a>,
    /// A configuration file is named, and that may bear on anything.
    takes_all: bool,
    clusters: BTreeMap<Key, Gathered<'a>>,
}

pub(crate) fn readiness(options: &Options, to: Version) -> Result<Readiness, Error> {
    let working_dir = options.working_dir()?;
    let mut clusters = Vec::new();
    let mut known_clusters = Vec::new();
    for project in super::open(options, |disk| Arc::new(disk))? {
        super::refuse_unreadable(&project)?;
        let survey = frontend::survey(&project);
        let shelves = Shelves::new(&project);
        let today = World::new(&survey, &shelves);
        let upgraded = World::new(&survey, &shelves).upgraded_to(to);
        known_clusters.append(&mut today.names());

        let mut run = Run::new(&project, options, to, &working_dir);
        run.add_scopes(&today, &upgraded);
        run.add_definitions(&today);
        run.add_survey(&survey);
        clusters.extend(run.finish());
    }
    if let Some(name) = options.cluster.as_ref().filter(|name| !known_clusters.contains(name)) {
        return Err(super::unknown_cluster(name, &known_clusters));
    }
    if clusters.is_empty() {
        return Err(Error::new("there is nothing to judge: these paths hold no cluster, and nothing that is applied"));
    }
    Ok(Readiness { clusters })
}

impl<'a> Run<'a> {
    fn new(project: &'a Project, options: &'a Options, to: Version, working_dir: &'a Path) -> Self {
        let named = Focus::new(project.extent.named.iter().map(|path| path.as_path()));
        let takes_all = project.settings.files().any(|config| named.touches(config));
        let writer = Writer { project, options, working_dir };
        Self { options, to, writer, named, takes_all, clusters: BTreeMap::new() }
    }

    fn is_named<'p>(&self, mut inputs: impl Iterator<Item = &'p Path>) -> bool {
        self.takes_all || inputs.any(|input| self.named.touches(input))
    }

    /// A cluster that a named path feeds is reported whole.
    fn add_scopes(&mut self, today: &'a World<'a>, upgraded: &World<'_>) {
        let selected = self.options.cluster.as_deref();
        for planned in today.sites.scopes().filter(|planned| planned.is_for(selected)) {
            if self.is_named(planned.inputs()) {
                for key in Key::of_scope(planned) {
                    let is_other = selected
                        .is_some_and(|name| planned.names.contains(&name) && key != Key::Named(name.to_owned()));
                    if !is_other {
                        self.clusters.entry(key).or_default();
                    }
                }
            }
        }
        let keys_of = |planned: &Planned<'_>| {
            let mut keys = Key::of_scope(planned);
            keys.retain(|key| {
                self.clusters.contains_key(key) && (*key != Key::Unbound || self.is_named(planned.inputs()))
            });
            keys
        };
        let is_wanted = |site: &Site<'_>| site.iter().any(|planned| !keys_of(planned).is_empty());

        let found_today = today.visit(
            |site| is_wanted(site),
            |planned, scope, findings| {
                let keys = keys_of(planned);
                let findings = if keys.is_empty() { findings } else { self.judge(scope, findings) };
                let identities = items::identities(findings);
                Vec::from_iter(keys.iter().flat_map(|key| identities.iter().map(|own| (key.clone(), own.clone()))))
            },
        );
        let found_today: HashSet<(Key, Identity)> = found_today.into_iter().flatten().collect();
        let judged = upgraded.visit(
            |site| is_wanted(site),
            |planned, scope, findings| {
                let keys = keys_of(planned);
                if keys.is_empty() {
                    return Vec::new();
                }
                let findings = self.judge(scope, findings);
                let subjects = applied::subjects(scope, self.to);
                let has_karpenter = Installed::all(scope).any(|own| own.controller == Controller::Karpenter);
                let of_cluster = |key: Key| {
                    let is_old = |identity: &Identity| found_today.contains(&(key.clone(), identity.clone()));
                    let items = self.writer.items(Judgement { subjects: &subjects, findings: &findings }, is_old);
                    (key, items, has_karpenter)
                };
                keys.into_iter().map(of_cluster).collect()
            },
        );
        let fed = Vec::from_iter(today.sites.scopes().map(|planned| (planned, keys_of(planned))));

        for (key, mut items, has_karpenter) in judged.into_iter().flatten() {
            let cluster = self.clusters.entry(key).or_default();
            cluster.items.append(&mut items);
            cluster.has_karpenter |= has_karpenter;
        }
        for (planned, keys) in fed {
            for key in keys {
                let cluster = self.clusters.entry(key).or_default();
                cluster.versions.extend(planned.facts(today.project).version.map(|version| version.value));
                cluster.inputs.extend(planned.inputs());
            }
        }
        self.add_left_out(today);
    }

    /// What is applied to no known cluster might be applied to any that is asked about.
    fn add_left_out(&mut self, world: &World<'_>) {
        if self.clusters.contains_key(&Key::Unbound) {
            return;
        }
        let unbound = world.sites.scopes().filter(|planned| Key::of_scope(planned) == [Key::Unbound]).count();
        if unbound == 0 {
            return;
        }
        let message = "it is not judged, and may be applied to this cluster";
        let subject = Subject::unknown("what no known cluster gets", Place::default(), message)
            .help("name the whole project with no `--cluster`, or state each cluster's `roots` in .ekslint.yaml");
        for cluster in self.clusters.values_mut() {
            cluster.items.push(self.writer.plain_item(&subject));
        }
    }

    fn judge(&self, scope: &Scope<'_>, mut findings: Findings) -> Findings {
        for (name, check) in judge::checks(self.options) {
            if let Check::Scope(check) = check {
                check(scope, findings.under(name));
            }
        }
        // Only the built object shows that a line of a patch or of a chart's values ends up as a password.
        scope.applied.objects.iter().for_each(|object| Screened::of(object.node()).conceal());
        findings
    }

    fn add_definitions(&mut self, world: &'a World<'a>) {
        let all = &world.sites.definitions;
        let mut addons = HashSet::new();
        for defined in all.iter().filter(|defined| defined.name.is_some()) {
            addons.extend(defined.cluster.addons.iter().map(|addon| (defined.name, addon.name.value.as_str())));
        }
        for (defined, judged) in all.iter().zip(raised::judge(all, self.to, self.options)) {
            let key = Key::of_definition(defined.name, defined.cluster);
            let is_selected = self.options.cluster.is_none() || self.options.cluster.as_deref() == defined.name;
            let inputs = || defined.cluster.inputs.iter().map(|input| input.as_path());
            if !(self.clusters.contains_key(&key) || (is_selected && self.is_named(inputs()))) {
                continue;
            }
            let from = raised::version(defined);
            let subjects =
                defined::subjects(defined.cluster, from, self.to, |name| addons.contains(&(defined.name, name)));
            let found_today = HashSet::<_>::from_iter(items::identities(judged.today));
            let judgement = Judgement { subjects: &subjects, findings: &judged.upgraded };
            let mut items = self.writer.items(judgement, |identity| found_today.contains(identity));

            let cluster = self.clusters.entry(key).or_default();
            cluster.items.append(&mut items);
            cluster.definitions.push(defined.cluster);
            cluster.inputs.extend(defined.cluster.inputs.iter().map(|input| input.as_path()));
            if cluster.versions.is_empty() {
                cluster.versions.extend(from);
            }
        }
    }

    /// Credentials, and the faults and skips of no one root, count for the clusters that their file feeds.
    fn add_survey(&mut self, survey: &Survey<'_>) {
        let mut findings = survey.findings.clone();
        let mut subjects = Vec::new();
        for session in &survey.sessions {
            subjects.extend(defined::credentials(session));
            for (name, check) in judge::checks(self.options) {
                if let Check::Session(check) = check {
                    check(session, findings.under(name));
                }
            }
        }
        let working_dir = self.writer.working_dir;
        let inputs = |cluster: &Gathered<'a>| Focus::new(cluster.inputs.iter().copied());
        let fed = Vec::from_iter(self.clusters.iter().map(|(key, cluster)| (key.clone(), inputs(cluster))));
        for item in self.writer.items(Judgement { subjects: &subjects, findings: &findings }, |_| true) {
            let Some(file) = item.at.as_ref().map(|(file, _)| absolute(file, working_dir)) else { continue };
            let mut keys =
                Vec::from_iter(fed.iter().filter(|(_, inputs)| inputs.touches(&file)).map(|(key, _)| key.clone()));
            if keys.is_empty() && self.is_named([file.as_path()].into_iter()) {
                keys.push(if let [(only, _)] = fed.as_slice() { only.clone() } else { Key::Unbound });
            }
            for key in keys {
                self.clusters.entry(key).or_default().items.push(item.clone());
            }
        }
    }

    fn finish(mut self) -> Vec<ClusterReadiness> {
        let clusters = std::mem::take(&mut self.clusters).into_iter();
        let clusters = clusters.filter(|(key, cluster)| matches!(key, Key::Named(_)) || !cluster.items.is_empty());
        clusters.map(|(key, cluster)| self.report(key, cluster)).collect()
    }

    fn report(&self, key: Key, cluster: Gathered<'_>) -> ClusterReadiness {
        let to = self.to;
        // Where the files disagree, the longest way is the one to plan for.
        let from = cluster.versions.iter().min().copied();
        let steps = from.map(|from| steps::between(from, to, &cluster)).unwrap_or_default();
        let mut items = cluster.items;
        if let Some(from) = from.filter(|from| *from > to) {
            let place = cluster.definitions.iter().find_map(|own| own.version.as_ref()).map(|own| own.place.clone());
            let message = format!("it runs {from} already, and an upgrade does not go back to {to}");
            let subject = Subject::new(CONTROL_PLANE, place.unwrap_or_default(), Verdict::Blocked, message);
            items = vec![self.writer.plain_item(&subject)];
        } else if !items.iter().any(|item| item.subject == CONTROL_PLANE) {
            let message = "the tree does not define the cluster, so it may have nodes and add-ons that are not judged";
            items.push(self.writer.plain_item(&Subject::unknown(CONTROL_PLANE, Place::default(), message)));
        }
        let (name, file) = match key {
            Key::Named(name) => (Some(items::readable(&name, &Place::default())), None),
            Key::Defined(file) => (None, Some(relative(&file, self.writer.working_dir))),
            Key::Unbound => (None, None),
        };
        let from = from.map(|from| from.to_string());
        ClusterReadiness { name, file, from, to: to.to_string(), steps, items: items::tidied(items) }
    }
}

/// The file that a report names so.
fn absolute(name: &str, working_dir: &Path) -> PathBuf {
    let mut path = working_dir.to_owned();
    for part in name.split('/') {
        if part == ".." {
            path.pop();
        } else {
            path.push(part);
        }
    }
    path
}
