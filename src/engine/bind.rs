//! Which cluster each root is for, and so which facts it has and which other roots it might share a cluster with.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::finding::Findings;
use crate::frontend::{Context, Root};
use crate::model::{Applied, Cluster, Defined, Facts};
use crate::project::{Project, StatedCluster};
use crate::syntax::Fact;

/// A scope that is not built yet.
pub(crate) struct Planned<'a> {
    /// Several only for a stated cluster.
    pub(crate) roots: Vec<&'a Root<'a>>,
    /// The definitions that could be its cluster's.
    pub(crate) clusters: Vec<&'a Cluster>,
    pub(crate) names: Vec<&'a str>,
    stated: Option<&'a StatedCluster>,
}

/// The scopes of one cluster, or of several that the tree does not tell apart.
pub(crate) type Site<'a> = Vec<Planned<'a>>;

/// No two bound sites share a cluster.
pub(crate) struct Sites<'a> {
    pub(crate) bound: Vec<Site<'a>>,
    /// The scopes whose cluster is not known. They might share it with any other.
    pub(crate) unbound: Site<'a>,
    pub(crate) definitions: Vec<Defined<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Stated(&'a str),
    /// The outermost folder that a definition lends its facts to.
    Folder(&'a Path),
    /// The front end's own name for the cluster.
    Named(&'a str),
    /// A definition, by its position, that does not have its folder to itself.
    Defined(usize),
}

/// Finds what claims a path, by the folders above it.
struct Claims<'a, T>(HashMap<&'a Path, Vec<&'a T>>);

impl<'a, T> Claims<'a, T> {
    fn new(claims: impl Iterator<Item = (&'a Path, &'a T)>) -> Self {
        let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
        claims.for_each(|(path, claimant)| by_path.entry(path).or_default().push(claimant));
        Self(by_path)
    }

    /// The nearest first.
    fn on(&self, path: &Path) -> impl Iterator<Item = (&'a Path, &'a T)> {
        let claims = path.ancestors().filter_map(|above| self.0.get_key_value(above));
        claims.flat_map(|(&folder, claimants)| claimants.iter().map(move |&claimant| (folder, claimant)))
    }
}

impl<'a> Sites<'a> {
    pub(crate) fn new(project: &'a Project, roots: &'a [Root<'a>], clusters: &'a [Cluster]) -> Self {
        let stated_by_name: HashMap<&str, &StatedCluster> =
            project.settings.clusters().map(|stated| (stated.name.value.as_str(), stated)).collect();
        let stated_roots = Claims::new(
            project
                .settings
                .clusters()
                .flat_map(|stated| stated.roots.iter().map(move |root| (root.value.as_path(), stated))),
        );
        let stated_for = |cluster: &'a Cluster| {
            let by_name =
                cluster.stated.as_deref().or(cluster.name()).and_then(|name| stated_by_name.get(name).copied());
            by_name.or_else(|| stated_roots.on(cluster.place.path()?).next().map(|(_, stated)| stated))
        };
        let lenders: Vec<_> = clusters.iter().filter(|cluster| !cluster.lends_to.is_empty()).collect();
        let lent = Claims::new(
            lenders.iter().flat_map(|&cluster| cluster.lends_to.iter().map(move |folder| (folder.as_path(), cluster))),
        );
        let mut by_name: HashMap<&str, Vec<&Cluster>> = HashMap::new();
        for &cluster in &lenders {
            if let Some(name) = stated_for(cluster).map(|stated| stated.name.value.as_str()).or(cluster.name()) {
                by_name.entry(name).or_default().push(cluster);
            }
        }
        // Definitions of one name are alternatives for one cluster.
        let has_one_cluster = lenders.len() == 1
            || lenders.iter().all(|cluster| cluster.name().is_some() && cluster.name() == lenders[0].name());
        let has_one_cluster = has_one_cluster && !lenders.is_empty() && stated_by_name.is_empty();

        let lenders_of = |root: &Root<'_>| -> Vec<&'a Cluster> {
            let above: Vec<_> = lent.on(&root.folder).map(|(_, cluster)| cluster).collect();
            if above.is_empty() && has_one_cluster { lenders.clone() } else { above }
        };
        // A folder that Flux keeps in step is the cluster that lends it its facts, unless that lends to other such folders.
        let mut synced: HashMap<Option<&str>, usize> = HashMap::new();
        for root in roots.iter().filter(|root| root.is_named_by_folder) {
            *synced.entry(only_name(&lenders_of(root))).or_default() += 1;
        }
        let is_defined_elsewhere = |root: &Root<'_>| {
            let is_unheard_of = |name| !stated_by_name.contains_key(name) && !by_name.contains_key(name);
            root.is_named_by_folder
                && root.cluster.as_deref().is_some_and(is_unheard_of)
                && only_name(&lenders_of(root)).is_some_and(|name| synced[&Some(name)] == 1)
        };
        // The folders that one definition alone lends to are one site.
        let site_of = |folder: &'a Path| match lent.0[folder].as_slice() {
            [only] => Key::Folder(&only.lends_to[0]),
            _ => Key::Folder(folder),
        };

        let mut bound: BTreeMap<Key<'a>, Site<'a>> = BTreeMap::new();
        let mut unbound = Vec::new();
        for root in roots {
            let own_name = root.cluster.as_deref().filter(|_| !is_defined_elsewhere(root));
            let mut stated: Vec<_> = stated_roots.on(&root.anchor).map(|(_, stated)| stated).collect();
            // A root that was evaluated for one stated cluster is that one's alone.
            if let Some(&named) = own_name
                .and_then(|name| stated_by_name.get(name))
                .filter(|named| stated.is_empty() || named.holds(&root.anchor))
            {
                stated = vec![named];
            }
            stated.retain(|stated| !root.is_alternative || own_name == Some(&stated.name.value));
            stated.dedup_by_key(|stated| &stated.name.value);
            for &stated in &stated {
                let name = stated.name.value.as_str();
                let site = bound.entry(Key::Stated(name)).or_default();
                let facts_from = |root: &Root<'_>| project.settings.nearest_facts(&root.folder);
                match site.iter_mut().find(|planned| facts_from(planned.roots[0]) == facts_from(root)) {
                    Some(planned) => planned.roots.push(root),
                    None => site.push(Planned {
                        roots: vec![root],
                        clusters: by_name.get(name).cloned().unwrap_or_default(),
                        names: vec![name],
                        stated: Some(stated),
                    }),
                }
            }
            if !stated.is_empty() {
                continue;
            }
            let above: Vec<_> = lent.on(&root.folder).collect();
            let (key, clusters) = match (own_name.and_then(|name| by_name.get(name)), above.last()) {
                _ if let Some(at) = root.definition => {
                    let key = match above.as_slice() {
                        _ if has_one_cluster && lenders.len() == 1 => None,
                        &[(folder, only)] if std::ptr::eq(only, &clusters[at]) => Some(site_of(folder)),
                        _ => Some(Key::Defined(at)),
                    };
                    (key, vec![&clusters[at]])
                }
                _ if has_one_cluster && own_name.is_none() => (None, lenders.clone()),
                (Some(named), _) => (Some(Key::Folder(&named[0].lends_to[0])), named.clone()),
                (None, Some(&(outermost, _))) => {
                    (Some(site_of(outermost)), above.iter().map(|&(_, cluster)| cluster).collect())
                }
                (None, None) => (own_name.map(Key::Named), if has_one_cluster { lenders.clone() } else { Vec::new() }),
            };
            let mut names: Vec<_> = own_name
                .map_or_else(|| clusters.iter().filter_map(|cluster| cluster.name()).collect(), |name| vec![name]);
            names.sort_unstable();
            names.dedup();
            let planned = Planned { roots: vec![root], clusters, names, stated: None };
            key.map_or(&mut unbound, |key| bound.entry(key).or_default()).push(planned);
        }
        let definitions = clusters.iter().map(|cluster| {
            let stated = stated_for(cluster);
            let folder = cluster.place.path().and_then(Path::parent).unwrap_or(&project.extent.root);
            let name = stated.map(|stated| stated.name.value.as_str()).or(cluster.name());
            Defined { cluster, facts: project.settings.facts(folder, stated), name, before: None, replaces: None }
        });
        Self { bound: bound.into_values().collect(), unbound, definitions: definitions.collect() }
    }

    pub(crate) fn scopes(&self) -> impl Iterator<Item = &Planned<'a>> {
        self.bound.iter().flatten().chain(&self.unbound)
    }
}

/// The name that these definitions share.
fn only_name<'a>(clusters: &[&'a Cluster]) -> Option<&'a str> {
    let name = clusters.first()?.name()?;
    clusters.iter().all(|cluster| cluster.name() == Some(name)).then_some(name)
}

impl Planned<'_> {
    pub(crate) fn folder(&self) -> &Path {
        &self.roots[0].folder
    }

    /// Every file and folder that its objects and its definitions come from.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        let own = self.roots.iter().flat_map(|root| &root.inputs);
        own.chain(self.clusters.iter().flat_map(|cluster| &cluster.inputs)).map(|input| input.as_path())
    }

    /// The definitions that stand in the files of its own roots.
    pub(crate) fn defines(&self) -> Vec<&Cluster> {
        let is_own = |path: &Path| self.roots.iter().flat_map(|root| &root.inputs).any(|input| path.starts_with(input));
        self.clusters.iter().copied().filter(|cluster| cluster.place.path().is_some_and(is_own)).collect()
    }

    /// The keys under which it is counted: its names, or `None` if it has none.
    pub(crate) fn clusters_named(&self) -> Vec<Option<String>> {
        let names = self.names.iter().map(|&name| Some(name.to_owned()));
        names.chain(self.names.is_empty().then_some(None)).collect()
    }

    /// What `--cluster` may call it: its cluster's names, and the name of the folder that Flux keeps in step.
    pub(crate) fn all_names(&self) -> impl Iterator<Item = &str> {
        let by_folder = self.roots.iter().filter(|root| root.is_named_by_folder && self.stated.is_none());
        self.names.iter().copied().chain(by_folder.filter_map(|root| root.cluster.as_deref()))
    }

    /// Whether it is for this cluster. `None` stands for any.
    pub(crate) fn is_for(&self, cluster: Option<&str>) -> bool {
        cluster.is_none_or(|name| self.all_names().any(|own| own == name))
    }

    pub(crate) fn build(&self, context: Context<'_>, findings: &mut Findings) -> Applied {
        let mut built = self.roots.iter().map(|root| root.build(context, findings));
        let mut applied = built.next().unwrap_or_default();
        built.for_each(|other| applied.absorb(other));
        applied.objects.iter().for_each(crate::model::Object::conceal_if_secret);
        applied
    }

    /// What is stated for it, with the region and the version that its definitions agree on.
    pub(crate) fn facts(&self, project: &Project) -> Facts {
        let stated = project.settings.facts(self.folder(), self.stated);
        let deployed_in = self.roots[0].region.clone().filter(|_| self.roots.len() == 1);
        Facts {
            region: self.nearer(stated.region.clone(), deployed_in.or_else(|| self.agreed(|cluster| &cluster.region))),
            version: self.nearer(stated.version.clone(), self.agreed(|cluster| &cluster.version)),
            ..stated
        }
    }

    fn agreed<T: Clone + PartialEq>(&self, fact: impl Fn(&Cluster) -> &Option<Fact<T>>) -> Option<Fact<T>> {
        let first = fact(self.clusters.first()?).as_ref()?;
        self.clusters
            .iter()
            .all(|cluster| fact(cluster).as_ref().is_some_and(|other| other.value == first.value))
            .then(|| first.clone())
    }

    /// The configuration wins, unless the definition stands between it and the scope.
    fn nearer<T>(&self, stated: Option<Fact<T>>, defined: Option<Fact<T>>) -> Option<Fact<T>> {
        let folder = |fact: &Option<Fact<T>>| Some(fact.as_ref()?.place.path()?.parent()?.to_owned());
        match folder(&stated).zip(folder(&defined)) {
            Some((config, definition))
                if self.stated.is_none()
                    && !config.starts_with(&definition)
                    && self.folder().starts_with(&definition) =>
            {
                defined
            }
            _ => stated.or(defined),
        }
    }
}
