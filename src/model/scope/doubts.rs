//! What is applied and could not be read, and how far the doubt about each such thing reaches.

use std::collections::HashSet;

use crate::model::{Applied, Release, StepId};
use crate::syntax::{Node, Place, Shape};

/// Something that is applied and could not be read, so it might make anything.
#[derive(Clone, Debug)]
pub(crate) struct Unread {
    pub(crate) step: StepId,
    pub(crate) place: Place,
}

/// What a rule has looked for and not found.
#[derive(Clone, Copy)]
pub(crate) enum Sought<'a> {
    /// An object in this namespace.
    In(&'a str),
    /// The Namespace of this name.
    Namespace(&'a str),
    /// An object outside any namespace, or one whose namespace is not known.
    Anywhere,
}

impl<'a> Sought<'a> {
    pub(crate) fn within(namespace: Option<&'a str>) -> Self {
        namespace.map_or(Self::Anywhere, Self::In)
    }
}

/// The namespaces that a chart may reach, as far as its release shows: its own, and those that its values name.
#[derive(Debug, Default)]
struct Namespaces {
    names: HashSet<String>,
    /// There may be others.
    is_open: bool,
}

impl Namespaces {
    fn holds(&self, name: &str) -> bool {
        self.is_open || self.names.contains(name)
    }

    fn add(&mut self, name: Node<'_>) {
        self.is_open |= name.is_unknown();
        self.names.extend(name.str().map(str::to_owned));
    }

    /// Takes each key and text below a key such as `namespaceOverride`, and the names of free Namespace objects.
    fn add_values(&mut self, values: Node<'_>, is_about_namespaces: bool) {
        match values.shape() {
            Shape::Map => {
                let is_namespace = values.get("kind").is("Namespace").is_yes();
                for (key, value) in values.entries() {
                    self.add_values(key, is_about_namespaces);
                    let is_about = is_namespace || key.written().is_some_and(|key| key.contains("amespace"));
                    self.add_values(value, is_about_namespaces || is_about);
                }
            }
            Shape::List => values.items().for_each(|item| self.add_values(item, is_about_namespaces)),
            _ if is_about_namespaces => self.add(values),
            // Charts also take a free object as text.
            _ => self.is_open |= values.written().is_some_and(|text| text.contains("kind: Namespace")),
        }
    }
}

/// What some unread things might make.
#[derive(Debug, Default)]
pub(in crate::model) struct Doubts {
    /// One of them is no chart, so nothing bounds it.
    is_boundless: bool,
    /// One of them is a chart that no table describes.
    has_unread_chart: bool,
    /// Where the charts may put objects.
    filled: Namespaces,
    /// The Namespace objects that the charts may hold.
    made: Namespaces,
}

impl Doubts {
    pub(super) fn of<'a>(scopes: impl IntoIterator<Item = &'a Applied>) -> Self {
        let mut doubts = Self::default();
        for scope in scopes {
            doubts.is_boundless |= !scope.unread.is_empty();
            scope.releases.iter().for_each(|release| doubts.add(release));
        }
        doubts
    }

    fn add(&mut self, release: &Release) {
        if release.rendered && !release.has_unread_parts {
            return;
        }
        let namespace = release.namespace.node();
        let values = release.values.node();
        self.filled.is_open |= namespace.str().is_none_or(str::is_empty);
        self.filled.add(namespace);
        self.filled.add_values(values, false);
        self.made.add_values(values, false);
        if release.is_unread() {
            self.has_unread_chart = true;
            self.made.add(namespace);
            // Values that are not known may hold free objects, and a missing namespace can be an error.
            self.made.is_open |= values.is_open();
        }
    }

    pub(super) fn reach(&self, sought: Sought<'_>) -> bool {
        self.is_boundless
            || match sought {
                Sought::In(name) => self.filled.holds(name),
                Sought::Namespace(name) => self.made.holds(name),
                Sought::Anywhere => self.has_unread_chart,
            }
    }
}

impl Release {
    /// Whether its chart may hold objects of which nothing is known.
    pub(crate) fn is_unread(&self) -> bool {
        if self.rendered { self.has_unread_parts } else { !self.is_in_table() }
    }
}

impl Applied {
    /// Whether something unread is applied in this step or before it.
    pub(crate) fn follows_unread(&self, step: StepId) -> bool {
        let follows = self.indexes.after_unread.get_or_init(|| {
            let charts = self.releases.iter().filter(|release| release.is_unread()).map(|release| release.slot.step);
            self.order.from(self.unread.iter().chain(&self.syncs).map(|unread| unread.step).chain(charts))
        });
        follows[step.index()]
    }

    /// The steps in which something unread might make this namespace.
    pub(super) fn unread_makers<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = StepId> + use<'a> {
        let charts = self.indexes.unread_charts.get_or_init(|| {
            let unrendered = self.releases.iter().filter(|release| !release.rendered || release.has_unread_parts);
            let with_doubts = unrendered.map(|release| {
                let mut doubts = Doubts::default();
                doubts.add(release);
                (release.slot.step, doubts)
            });
            with_doubts.collect()
        });
        let charts = charts.iter().filter(move |(_, doubts)| doubts.reach(Sought::Namespace(namespace)));
        self.unread.iter().chain(&self.syncs).map(|unread| unread.step).chain(charts.map(|(step, _)| *step))
    }
}
