//! The files and maps that give values to a helmfile's templates, or to a release.

use std::path::Path;
use std::sync::Arc;

use super::run::Loader;
use super::state::report_repeated_keys;
use super::templates::{Data, Part};
use crate::frontend::{helm, manifest};
use crate::model::Release;
use crate::syntax::{Dialect, FaultKind, File, Node, Shape, Value};

impl Loader<'_> {
    /// A file of values, rendered if its name says so. `None` if it cannot be read.
    fn read(&mut self, path: &Path, data: Data<'_>) -> Option<Arc<File>> {
        let project = self.project;
        let entry = project.entry(path).ok()?;
        self.run.files.insert(path.to_owned());
        self.run.parts.insert(path.to_owned());
        if !manifest::is_readable(project, &entry, &mut self.run.findings) || entry.extension() == "hcl" {
            return None;
        }
        if !super::is_template(&entry) {
            return project.parse(&entry).ok();
        }
        self.render(&*Part::whole(project, &entry)?, entry.folder(), data)
    }

    /// `of_file` gives the values of each file that the item names.
    fn layers(
        &mut self,
        (folder, may_lack): (&Path, bool),
        item: Node<'_>,
        data: Data<'_>,
        of_file: impl Fn(&mut Self, Arc<File>) -> Value,
    ) -> Vec<Value> {
        let unknown = || Value::unknown(item.place());
        let layers = match item.shape() {
            Shape::Map => vec![item.to_value()],
            Shape::Absent | Shape::Null => Vec::new(),
            _ => match self.find(folder, item, may_lack) {
                Some(paths) => {
                    let read = |path: &std::path::PathBuf| {
                        self.read(path, data).map_or_else(unknown, |file| of_file(self, file))
                    };
                    paths.iter().map(read).collect()
                }
                None => vec![unknown()],
            },
        };
        layers.into_iter().map(|layer| without_references(layer.node()).unwrap_or(layer)).collect()
    }

    /// The state values of one item of a list of `values`.
    pub(super) fn state_layers(&mut self, folder: &Path, item: Node<'_>, may_lack: bool, data: Data<'_>) -> Vec<Value> {
        self.layers((folder, may_lack), item, data, |loader, file| {
            let mut faults = file.faults.iter().filter(|fault| fault.kind != FaultKind::Separator).peekable();
            if faults.peek().is_some() {
                faults.for_each(|fault| manifest::report_fault(&file, fault, &mut loader.run.findings));
                return Value::unknown(item.place());
            }
            report_repeated_keys(&file, &mut loader.run.findings);
            match file.documents(Dialect::Kustomize).next() {
                Some(values) if values.shape() == Shape::Map => values.to_value(),
                Some(other) => {
                    if !other.is_unknown() {
                        let message = "these values are no map, so helmfile refuses them";
                        let finding = loader.run.findings.under("syntax").error(other.place(), message);
                        finding.help("write each as `key: value`, with a blank after the colon");
                    }
                    Value::unknown(other.place())
                }
                None => Value::null(item.place()),
            }
        })
    }

    /// The values that one item of a release's `values` gives its chart.
    pub(super) fn chart_layers(&mut self, folder: &Path, item: Node<'_>, may_lack: bool, data: Data<'_>) -> Vec<Value> {
        let layers = self.layers((folder, may_lack), item, data, |loader, file| {
            helm::values_in(Some(file), item, &mut loader.run.findings)
        });
        layers.into_iter().map(|layer| helm::with_plain_keys(layer.node()).unwrap_or(layer)).collect()
    }

    /// The `secrets` of a release or an environment. SOPS leaves the keys readable.
    pub(super) fn secrets(&mut self, folder: &Path, owner: Node<'_>, may_lack: bool) -> Vec<Value> {
        let data = Data { values: Node::unknown(), kube_context: Node::unknown(), release: Node::unknown() };
        let mut layers = Vec::new();
        for item in owner.get("secrets").items() {
            layers.extend(self.layers((folder, may_lack), item, data, |_, file| {
                file.source.conceal(0..file.text().len());
                match file.documents(Dialect::Kustomize).next().filter(|_| file.faults.is_empty()) {
                    Some(values) if values.shape() == Shape::Map && !values.get("data").is_unknown() => {
                        hidden(values.to_value().with(&["sops"], None).node())
                    }
                    _ => Value::unknown(item.place()),
                }
            }));
        }
        layers.iter().for_each(|layer| helm::may_read(layer.node(), &mut self.run.findings));
        layers
    }
}

/// The same maps, with every value unknown.
fn hidden(node: Node<'_>) -> Value {
    match node.shape() {
        Shape::Map => node.with_values(|_, value| Some(hidden(value))).unwrap_or_else(|| node.to_value()),
        _ => Value::unknown(node.place()),
    }
}

/// helmfile replaces `ref+vault://…` and the like with what a store of secrets holds. `None` if there is none.
fn without_references(node: Node<'_>) -> Option<Value> {
    match node.written() {
        Some(text) => (text.contains("ref+") && text.contains("://")).then(|| Value::unknown(node.place())),
        None => node.with_items(without_references).or_else(|| node.with_values(|_, value| without_references(value))),
    }
}

/// Applies an item of `set`, or with `is_text` of `setString` (`setFlags` in `pkg/state/state.go`).
pub(super) fn set(values: &Value, item: Node<'_>, is_text: bool) -> Value {
    let typed = |given: Node<'_>| match given.scalar().filter(|_| without_references(given).is_none()) {
        Some(text) if is_text => Value::text(text, given.place()),
        Some(text) => Release::typed_value(Value::text(text, given.place()).node()),
        None if given.written().is_some_and(|text| !text.contains("ref+")) => given.to_value(),
        None => Value::unknown(given.place()),
    };
    let list = item.get("values");
    let value = if !item.get("value").is_absent() && item.get("value").written() != Some("") {
        typed(item.get("value"))
    } else if list.items().len() > 0 {
        Value::list(list.items().map(typed).collect(), list.place())
    } else if !item.get("file").is_absent() || !item.get("name").is_set() && item.is_open() {
        Value::unknown(item.place())
    } else {
        return values.clone();
    };
    Release::set_value(values, item.get("name"), value)
}
