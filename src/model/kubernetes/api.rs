//! Kubernetes' built-in APIs, and the releases that serve each.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::model::{Object, Version, rows};

/// One kind in one version of one group.
pub(crate) struct Api {
    /// `apps/v1/Deployment`, as the tables of fields have it.
    pub(crate) title: &'static str,
    pub(crate) api_version: &'static str,
    pub(crate) kind: &'static str,
    /// `None` if it is older than the tables.
    pub(crate) since: Option<Version>,
    pub(crate) deprecated: Option<Version>,
    /// `None` too if its removal is only planned.
    pub(crate) removed: Option<Version>,
}

struct Apis {
    span: [Version; 2],
    by_kind: HashMap<&'static str, Vec<Api>>,
}

static APIS: LazyLock<Apis> = LazyLock::new(|| {
    let minor = |word: Option<&str>| word?.parse().ok().map(Version);
    let mut rows = rows(include_str!("../../../rules/data/kubernetes-apis.txt"));
    let mut first = rows.next().into_iter().flatten().skip(1);
    let span = [(); 2].map(|()| minor(first.next()).unwrap_or(Version(0)));
    let mut by_kind: HashMap<_, Vec<_>> = HashMap::new();
    for mut row in rows {
        let title = row.next().unwrap_or_default();
        let (api_version, kind) = title.rsplit_once('/').unwrap_or_default();
        let [since, deprecated, removed] = [(); 3].map(|()| minor(row.next()).filter(|version| *version <= span[1]));
        by_kind.entry(kind).or_default().push(Api { title, api_version, kind, since, deprecated, removed });
    }
    Apis { span, by_kind }
});

impl Api {
    /// The Kubernetes versions that the tables describe.
    pub(crate) fn known_versions() -> std::ops::RangeInclusive<Version> {
        APIS.span[0]..=APIS.span[1]
    }

    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        APIS.by_kind.values().flatten()
    }

    pub(crate) fn with_kind(kind: &str) -> &'static [Self] {
        APIS.by_kind.get(kind).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn of(object: &Object) -> Option<&'static Self> {
        Self::with_kind(object.kind()).iter().find(|api| api.api_version == object.api_version())
    }

    /// Empty for the core group.
    pub(crate) fn group(&self) -> &'static str {
        self.api_version.split_once('/').unwrap_or_default().0
    }

    pub(crate) fn is_served_by(&self, version: Version) -> bool {
        self.since.is_none_or(|since| since <= version) && self.removed.is_none_or(|removed| version < removed)
    }

    /// The API to write for a kind: the one that lasts longest of those that a cluster serves, or else the newest does.
    pub(crate) fn best_for(kind: &str, version: Option<Version>) -> Option<&'static Self> {
        let version = version.unwrap_or(*Self::known_versions().end());
        let served =
            Self::with_kind(kind).iter().filter(|api| api.is_served_by(version) && !api.title.contains("alpha"));
        served.max_by_key(|api| (!api.title.contains("beta"), api.api_version))
    }
}
