//! The objects that make Flux or Argo CD apply more.

use crate::syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GitOpsKind {
    Kustomization,
    HelmRelease,
    Application,
    ApplicationSet,
}

impl GitOpsKind {
    pub(crate) fn of(object: Node<'_>) -> Option<Self> {
        let (group, _) = object.get("apiVersion").written()?.split_once('/')?;
        match (group, object.get("kind").written()?) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Self::Kustomization),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Self::HelmRelease),
            ("argoproj.io", "Application") => Some(Self::Application),
            ("argoproj.io", "ApplicationSet") => Some(Self::ApplicationSet),
            _ => None,
        }
    }
}
