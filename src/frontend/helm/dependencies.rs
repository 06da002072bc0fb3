//! A chart with its dependencies, as one release has them. It follows Helm's `pkg/chart/v2/util/dependencies.go`.

use std::sync::Arc;

use super::chart::Chart;
use crate::project::{Project, Unavailable};
use crate::source::{Range, Reference, SemVer, Wanted};
use crate::syntax::{self, Dialect, File, Node, Place, Truth};
use crate::template::{Data, Map, Value};

/// Charts may depend on each other in a circle, and aliases multiply them.
const MAX_PARTS: usize = 1000;

/// The chart of a release, or a dependency at any depth.
pub(in crate::frontend) struct Part {
    /// Its alias, or else its name. Its values are under this key of its parent's.
    pub(in crate::frontend) name: String,
    pub(in crate::frontend) chart: Result<Arc<Chart>, Unavailable>,
    /// The item of its parent's `dependencies`. A chart that just lies in `charts` has none.
    pub(in crate::frontend) listed: Option<syntax::Value>,
    /// The nearest line of the user's that brings it in.
    pub(in crate::frontend) place: Place,
    pub(in crate::frontend) parts: Vec<Part>,
    pub(super) is_on: Truth,
}

impl Part {
    /// With all dependencies, whether they are switched on or not. `None` if there are too many.
    pub(in crate::frontend) fn of(project: &Project, chart: Arc<Chart>, place: Place) -> Option<Self> {
        let name = chart.name().to_owned();
        let mut top = Self { name, chart: Ok(chart), listed: None, place, parts: Vec::new(), is_on: Truth::Yes };
        top.add_dependencies(project, &mut Vec::new(), &mut { MAX_PARTS })?;
        Some(top)
    }

    /// `above` are the charts that it is a dependency of.
    fn add_dependencies(&mut self, project: &Project, above: &mut Vec<Arc<Chart>>, room: &mut usize) -> Option<()> {
        let Ok(chart) = self.chart.clone() else { return Some(()) };
        if above.iter().any(|other| Arc::ptr_eq(other, &chart)) {
            return None;
        }
        let vendored: Vec<_> = chart
            .vendored
            .iter()
            .map(|path| (path, load(project, &Reference::Local(path.clone()), &self.place)))
            .collect();
        let own_place = if chart.is_foreign { self.place.clone() } else { chart.place() };
        for (path, found) in &vendored {
            let is_listed =
                |found: &Arc<Chart>| chart.dependencies().any(|item| item.get("name").written() == Some(found.name()));
            if !found.as_ref().is_ok_and(is_listed) {
                let file_name = path.file_name().unwrap_or_default().to_string_lossy();
                let name = found.as_ref().map_or(&*file_name, |found| found.name()).to_owned();
                self.push(name, found.clone(), None, own_place.clone());
            }
        }
        for item in chart.dependencies() {
            let at_hand = vendored.iter().filter_map(|(_, found)| found.as_ref().ok());
            let name = item.get("alias").or(item.get("name")).written().unwrap_or_default().to_owned();
            let place = if chart.is_foreign { own_place.clone() } else { item.get("name").place() };
            self.push(name, find(project, &chart, item, at_hand), Some(item.to_value()), place);
        }
        *room = room.checked_sub(self.parts.len())?;
        above.push(chart);
        for part in &mut self.parts {
            part.add_dependencies(project, above, room)?;
        }
        above.pop();
        Some(())
    }

    fn push(
        &mut self,
        name: String,
        chart: Result<Arc<Chart>, Unavailable>,
        listed: Option<syntax::Value>,
        place: Place,
    ) {
        self.parts.push(Self { name, chart, listed, place, parts: Vec::new(), is_on: Truth::Yes });
    }

    /// It and all below it.
    pub(in crate::frontend) fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.parts.iter().flat_map(Self::all)).collect()
    }

    pub(in crate::frontend) fn listing(&self) -> Node<'_> {
        self.listed.as_ref().map_or(Node::unset(), syntax::Value::node)
    }

    /// Takes out the dependencies that conditions and tags switch off. `values` are its own, and `tags` the top chart's.
    pub(super) fn switch(&mut self, values: &Value, tags: &Value) {
        for part in &mut self.parts {
            part.is_on = self.is_on & is_on(part.listing(), values, tags);
            part.switch(&at_path(values, &part.name), tags);
        }
        self.parts.retain(|part| !part.is_on.is_no());
    }
}

fn load(project: &Project, reference: &Reference, from: &Place) -> Result<Arc<Chart>, Unavailable> {
    Chart::load(project, &project.resolve(reference, from)?.path).map_err(Unavailable::Unreadable)
}

/// Argo CD and Flux build the dependencies themselves, so a folder that `file://` names beats a packed copy of it.
fn find<'c>(
    project: &Project,
    parent: &Chart,
    item: Node<'_>,
    vendored: impl Iterator<Item = &'c Arc<Chart>>,
) -> Result<Arc<Chart>, Unavailable> {
    let [name, repository, version] =
        ["name", "repository", "version"].map(|key| item.get(key).written().unwrap_or_default());
    let locked = parent.lock.as_ref().and_then(|lock| locked_version(lock, name, version));
    let reference = Reference::dependency(repository, name, locked.unwrap_or(version), &parent.folder);
    let follow = |reference: &Reference| load(project, reference, &item.get("name").place());
    if let Some(local @ Reference::Local(_)) = &reference
        && !parent.is_foreign
        && let Ok(chart) = follow(local)
    {
        return Ok(chart);
    }
    let range = Range::parse(version);
    let fits = |chart: &&Arc<Chart>| {
        let own = chart.fields().get("version").written().and_then(SemVer::parse);
        range.as_ref().zip(own).is_some_and(|(range, own)| range.holds(&own))
    };
    match vendored.filter(|chart| chart.name() == name).max_by_key(fits) {
        Some(chart) => Ok(Arc::clone(chart)),
        None => follow(&reference.ok_or(Unavailable::UnknownAddress)?),
    }
}

/// The version within `range` that a lock file of Helm or of helmfile has for a chart.
pub(in crate::frontend) fn locked_version<'l>(lock: &'l Arc<File>, name: &str, range: &str) -> Option<&'l str> {
    let items = lock.documents(Dialect::Kubectl).flat_map(|fields| fields.get("dependencies").items());
    let own = items.filter(|item| item.get("name").written() == Some(name));
    Range::pick(Wanted::version(range).text(), own.filter_map(|item| item.get("version").written()), |version| version)
}

/// Nil if there is nothing.
pub(super) fn at_path(values: &Value, path: &str) -> Value {
    path.split('.').fold(values.clone(), |value, key| match &value.data {
        Data::Map(map) => Map::look_up(map, key).unwrap_or_default(),
        Data::Unknown => value,
        _ => Value::default(),
    })
}

/// The first path of the condition that holds a boolean decides. If none does, one true tag is enough.
fn is_on(item: Node<'_>, values: &Value, tags: &Value) -> Truth {
    let switch = |value: Value| match value.data {
        Data::Bool(is_on) => Some(Truth::from(is_on)),
        Data::Unknown => Some(Truth::Unknown),
        _ => None,
    };
    let condition = item.get("condition").written().unwrap_or_default();
    let by_condition =
        condition.trim().split(',').filter(|path| !path.is_empty()).find_map(|path| switch(at_path(values, path)));
    let own_tags = item.get("tags").items().filter_map(Node::written);
    let tag = |name| if tags.is_unknown() { Some(tags.clone()) } else { tags.map().look_up(name) };
    by_condition.or_else(|| own_tags.filter_map(|name| switch(tag(name)?)).max()).unwrap_or(Truth::Yes)
}
