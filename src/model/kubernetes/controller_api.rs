//! What each release of a controller works with: versions of its custom resources, and of Kubernetes.

use std::sync::LazyLock;

use crate::model::{Addon, Controller, ControllerVersion, Install, Installs, Object, Scope, Version, rows};
use crate::source::Reference;
use crate::syntax::Fact;

/// Custom resources in a version that only some releases of their controller serve.
pub(crate) struct ControllerApi {
    pub(crate) controller: Controller,
    pub(crate) api_version: &'static str,
    kinds: Vec<&'static str>,
    /// The first release that serves it, after the patches that brought it to older lines.
    firsts: Vec<ControllerVersion>,
    pub(crate) removed: Option<ControllerVersion>,
}

static ALL: LazyLock<Vec<ControllerApi>> = LazyLock::new(|| {
    let read = rows(include_str!("../../../rules/data/controller-apis.txt")).filter_map(|mut row| {
        Some(ControllerApi {
            controller: Controller::named(row.next()?)?,
            api_version: row.next()?,
            kinds: row.next()?.split(',').collect(),
            firsts: row.next()?.split(',').filter_map(ControllerVersion::parse).collect(),
            removed: ControllerVersion::parse(row.next()?),
        })
    });
    read.collect()
});

impl ControllerApi {
    pub(crate) fn of(object: &Object) -> Option<&'static Self> {
        ALL.iter().find(|api| api.api_version == object.api_version() && api.kinds.contains(&object.kind()))
    }

    /// The newest version of the object's kind that a release serves.
    pub(crate) fn best_for(object: &Object, release: ControllerVersion) -> Option<&'static Self> {
        let is_of_kind = |api: &Self| {
            api.kinds.contains(&object.kind()) && api.api_version.split('/').next() == Some(object.group())
        };
        ALL.iter().rfind(|api| is_of_kind(api) && api.is_served_by(release))
    }

    /// The release from which on every line has it.
    pub(crate) fn since(&self) -> Option<ControllerVersion> {
        self.firsts.last().copied()
    }

    pub(crate) fn is_served_by(&self, release: ControllerVersion) -> bool {
        let is_patched =
            |first: &ControllerVersion| (first.0, first.1) == (release.0, release.1) && !release.is_before(*first);
        let has_come = self.since().is_none_or(|since| !release.is_before(since)) || self.firsts.iter().any(is_patched);
        has_come && self.removed.is_none_or(|removed| release.is_before(removed))
    }
}

/// The oldest release of Karpenter that supports a version of Kubernetes.
pub(crate) struct KarpenterFloor {
    pub(crate) least: ControllerVersion,
    /// The table has this very version. Otherwise it is newer, and may need a later release still.
    pub(crate) is_exact: bool,
}

impl KarpenterFloor {
    pub(crate) fn of(kubernetes: Version) -> Option<Self> {
        let table = rows(include_str!("../../../rules/data/karpenter-versions.txt"))
            .filter_map(|mut row| Some((row.next()?.parse::<Version>().ok()?, ControllerVersion::parse(row.next()?)?)));
        let (listed, least) = table.take_while(|(listed, _)| *listed <= kubernetes).last()?;
        Some(Self { least, is_exact: listed == kubernetes })
    }
}

impl Addon {
    /// kube-proxy is numbered as Kubernetes is: `v1.35.0-eksbuild.2`.
    pub(crate) fn kube_proxy_version(&self) -> Option<Fact<Version>> {
        let version = self.version.as_ref().filter(|_| self.name.value == "kube-proxy")?;
        Some(Fact::new(version.value.parse().ok()?, version.place.clone()))
    }
}

/// A controller that a scope's own files install, or that is stated for it.
pub(crate) struct Installed<'a> {
    pub(crate) controller: Controller,
    pub(crate) install: Install<'a>,
    /// Its place is the line that picks the release.
    pub(crate) version: Option<Fact<ControllerVersion>>,
}

impl<'a> Installed<'a> {
    pub(crate) fn all(scope: &Scope<'a>) -> impl Iterator<Item = Self> + use<'a> {
        let stated = scope.facts.installed.iter();
        let stated = stated.filter_map(|(name, version)| Some((Controller::named(name)?, Install::Stated(version))));
        let releases = &scope.applied.releases;
        Installs::of(scope).own_installs().chain(stated).map(move |(controller, install)| {
            let mut version = install.version();
            // The image of a remote chart comes with the chart's version.
            if let (Install::Pods(workload, _), Some(version)) = (install, &mut version)
                && let Some(release) = releases.iter().find(|release| {
                    release.slot.step == workload.object.slot.step
                        && matches!(release.reference, Some(Reference::Remote(..)))
                        && release.chart.node().str().and_then(Controller::named) == Some(controller)
                })
            {
                version.place = release.version.node().or(release.chart.node()).place();
            }
            Self { controller, install, version }
        })
    }
}
