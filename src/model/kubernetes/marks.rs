//! What an object's own labels and annotations ask of whichever controller applies it.

use crate::model::Object;

const APPLY: &str = "kustomize.toolkit.fluxcd.io/ssa";

impl Object {
    /// It is laid over the cluster's copy, so it need not be whole.
    pub(crate) fn asks_to_be_merged(&self) -> bool {
        let options = self.annotations().get("argocd.argoproj.io/sync-options").str();
        self.has_mark(APPLY, "Merge") || options.is_some_and(|options| options.contains("ServerSideApply=true"))
    }

    /// Its applier is to make it anew where an update is refused, or never to update it.
    pub(crate) fn asks_to_be_replaced(&self) -> bool {
        let options = self.annotations().get("argocd.argoproj.io/sync-options").str();
        self.has_mark("kustomize.toolkit.fluxcd.io/force", "enabled")
            || self.has_mark(APPLY, "IfNotPresent")
            || options.is_some_and(|options| options.contains("Force=true"))
    }

    /// Its appliers are to leave it to each other.
    pub(crate) fn asks_to_be_shared(&self) -> bool {
        ["IfNotPresent", "Ignore", "Merge"].iter().any(|way| self.has_mark(APPLY, way))
            || ["kustomize.toolkit.fluxcd.io/prune", "kustomize.toolkit.fluxcd.io/reconcile"]
                .iter()
                .any(|key| self.has_mark(key, "disabled"))
    }

    fn has_mark(&self, key: &str, value: &str) -> bool {
        let marks = [self.annotations(), self.node().at("metadata.labels")];
        marks.iter().any(|marks| marks.get(key).str().is_some_and(|found| found.eq_ignore_ascii_case(value)))
    }
}
