//! The objects of one build, and what is known to be wrong or unread in it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::fields::FieldSpec;
use super::resource::Resource;
use crate::finding::{Cause, Findings};
use crate::model::Release;
use crate::syntax::{Node, Place, Value};

/// Of the objects that one build holds, and of the components that it applies. Overlays can double both at each level.
const MAX_OBJECTS: usize = 200_000;
pub(super) const MAX_COMPONENTS: usize = 10_000;
pub(super) const FAILS: &str = "the build fails";

/// What has been gathered so far.
#[derive(Clone, Default)]
pub(in crate::frontend) struct Build {
    pub(super) resources: Vec<Resource>,
    /// From `configurations`.
    pub(super) fields: Vec<Arc<FieldSpec>>,
    pub(super) vars: Vec<Value>,
    pub(super) charts: Vec<Release>,
    pub(super) unread: Vec<Place>,
    /// The entries that name a file outside the folder of their kustomization.
    pub(super) outside_files: Vec<Value>,
    /// Whoever builds it lets those entries pass.
    pub(in crate::frontend) takes_any_folder: bool,
    pub(super) sort_options: Option<Value>,
    pub(super) is_patched: bool,
    /// It lists a file with no objects, such as one that `flux bootstrap` is yet to fill.
    pub(super) has_empty_file: bool,
    /// A schema of the user's own says how the lists of custom resources merge.
    pub(super) has_own_schema: bool,
    pub(super) findings: Findings,
    /// It was cut short, so it holds only for this way in.
    pub(super) is_cut: bool,
    pub(super) components: usize,
}

impl Build {
    pub(super) fn fail(
        &mut self,
        rule: &'static str,
        place: Place,
        fault: impl AsRef<str>,
        help: impl Into<String>,
    ) -> &mut crate::finding::Draft {
        self.findings.under(rule).error(place, format!("{}: {FAILS}", fault.as_ref())).help(help)
    }

    pub(super) fn skip(&mut self, place: Place, cause: Cause, reason: &str, remedy: &str) {
        self.findings.unchecked(&place, cause, reason, remedy);
        self.unread.push(place);
    }

    /// Whether it may hold objects that are not known.
    pub(super) fn is_open(&self) -> bool {
        !self.unread.is_empty() || self.charts.iter().any(|chart| !chart.rendered || chart.has_unread_parts)
    }

    pub(super) fn absorb(&mut self, base: &Self, entry: Node<'_>) {
        if self.resources.len() + base.resources.len() > MAX_OBJECTS {
            // What is kept would be copied again by each overlay above.
            self.resources.clear();
            return self.give_up(entry, &format!("the overlays multiply to more than {MAX_OBJECTS} objects"));
        }
        self.resources.extend_from_slice(&base.resources);
        let fields: Vec<_> = base.fields.iter().filter(|field| !self.fields.contains(field)).cloned().collect();
        self.fields.extend(fields);
        // One mark of each is enough, and a base that many ways lead to must not multiply them.
        self.vars.extend(base.vars.iter().take(MAX_COMPONENTS.saturating_sub(self.vars.len())).cloned());
        self.charts.extend(base.charts.iter().take(MAX_COMPONENTS.saturating_sub(self.charts.len())).cloned());
        self.outside_files
            .extend(base.outside_files.iter().take(MAX_COMPONENTS.saturating_sub(self.outside_files.len())).cloned());
        self.unread.extend(base.unread.first().cloned());
        self.findings.append_distinct(&base.findings);
        self.is_patched |= base.is_patched;
        self.has_empty_file |= base.has_empty_file;
        self.has_own_schema |= base.has_own_schema;
        self.is_cut |= base.is_cut;
    }

    /// Says that whoever builds it leaves out `--enable-helm`.
    pub(in crate::frontend) fn refuse_charts(&mut self, builder: &str, help: &str) {
        if let Some(place) = self.charts.last().map(|chart| chart.place.clone()) {
            self.fail("build-fails", place, format!("{builder} runs kustomize without `--enable-helm`"), help);
        }
    }

    pub(super) fn report_outside_files(&mut self) {
        for name in self.outside_files.iter().map(Value::node).filter(|_| !self.takes_any_folder) {
            let message = format!(
                "`{}` is outside the kustomization's folder: {FAILS} without `--load-restrictor LoadRestrictionsNone`",
                name.written().unwrap_or_default()
            );
            let help = "give the file's folder a kustomization and list that folder, or move the file";
            self.findings.under("file-outside-kustomization").warning(name.place(), message).help(help);
        }
    }

    pub(super) fn give_up(&mut self, entry: Node<'_>, fault: &str) {
        let message = format!("{fault}, so the rest is not built; kustomize needs as much");
        self.findings.under("build-fails").warning(entry.place(), message).help("list each base and component once");
        self.unread.push(entry.place());
    }

    pub(super) fn drop_repeats(&mut self) {
        let mut seen = HashMap::new();
        let is_first: Vec<_> = self
            .resources
            .iter()
            .enumerate()
            .map(|(at, resource)| *seen.entry(resource.id.key()).or_insert(at))
            .collect();
        for (at, first) in is_first.iter().copied().enumerate().filter(|(at, first)| at != first) {
            let [own, other] = [at, first].map(|at| self.resources[at].node().at("metadata.name"));
            if !own.is_unknown() {
                let (label, own, other) = (self.resources[at].label(), own.place(), other.place());
                let help = "keep one; to change an object of a base, list a patch under `patches`";
                // A base that is listed twice repeats every object of its folder.
                let folders = format!("{:?}", [&own, &other].map(|place| place.path().and_then(Path::parent)));
                self.fail("duplicate-object", own, format!("{label} is in the build twice"), help)
                    .related(other, "the other one")
                    .caused_by(folders)
                    .object(label);
            }
        }
        let mut keeps = is_first.into_iter().enumerate().map(|(at, first)| at == first);
        self.resources.retain(|_| keeps.next() == Some(true));
    }
}
