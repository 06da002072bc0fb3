//! Go's maps and structs, which templates share and change.

use std::cell::{Cell, Ref, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{Origin, Type, Value};
use crate::syntax::HOLE;

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) key_origin: Origin,
    pub(crate) value: Value,
}

struct Shared {
    entries: RefCell<BTreeMap<Arc<str>, Entry>>,
    is_open: Cell<bool>,
    depth: Cell<usize>,
}

/// A clone is the same map, as in Go. A key with a [`HOLE`] stands for any number of unknown keys.
#[derive(Clone)]
pub(crate) struct Map(Rc<Shared>, &'static Type);

impl Default for Map {
    fn default() -> Self {
        Self::of_type(Type::DICT)
    }
}

impl Map {
    pub(crate) fn of_type(of_type: &'static Type) -> Self {
        Self(Rc::new(Shared { entries: RefCell::default(), is_open: Cell::new(false), depth: Cell::new(1) }), of_type)
    }

    /// A map of which nothing is known.
    pub(crate) fn unknown() -> Self {
        let map = Self::default();
        map.open();
        map
    }

    /// Notes that it may have further keys.
    pub(crate) fn open(&self) {
        self.insert(HOLE.to_string(), Value::unknown());
    }

    #[must_use]
    pub(crate) fn with(self, key: &str, value: impl Into<Value>) -> Self {
        self.insert(key, value.into());
        self
    }

    pub(crate) fn go_type(&self) -> &'static Type {
        self.1
    }

    /// The same map, as another type.
    #[must_use]
    pub(crate) fn viewed_as(self, of_type: &'static Type) -> Self {
        Self(self.0, of_type)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.0.is_open.get()
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// How deep it is nested, as far as its own entries have told it.
    pub(super) fn depth(&self) -> usize {
        self.0.depth.get()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.entries.borrow().len()
    }

    /// The value that is certainly there.
    pub(crate) fn get(&self, key: &str) -> Option<Value> {
        self.0.entries.borrow().get(key).map(|entry| entry.value.clone())
    }

    /// The value, which is unknown if the key may be among the unknown ones.
    pub(crate) fn look_up(&self, key: &str) -> Option<Value> {
        self.get(key).or_else(|| self.is_open().then(Value::unknown))
    }

    pub(crate) fn insert(&self, key: impl Into<Arc<str>>, value: Value) {
        self.insert_entry(key.into(), Entry { key_origin: Origin::default(), value });
    }

    pub(crate) fn insert_entry(&self, key: Arc<str>, entry: Entry) {
        if !key.is_ascii() && key.contains(HOLE) {
            self.0.is_open.set(true);
        }
        self.0.depth.set(self.0.depth.get().max(entry.value.depth() + 1));
        self.0.entries.borrow_mut().insert(key, entry);
    }

    pub(crate) fn remove(&self, key: &str) -> Option<Value> {
        self.0.entries.borrow_mut().remove(key).map(|entry| entry.value)
    }

    /// The entries as they are now, in the order of their keys' bytes. The map may be changed meanwhile.
    pub(crate) fn entries(&self) -> Vec<(Arc<str>, Entry)> {
        self.borrow().iter().map(|(key, entry)| (Arc::clone(key), entry.clone())).collect()
    }

    /// The entries, for a walk that changes no map.
    pub(crate) fn borrow(&self) -> Ref<'_, BTreeMap<Arc<str>, Entry>> {
        self.0.entries.borrow()
    }

    /// A new map that shares the values.
    #[must_use]
    pub(crate) fn copy_as(&self, of_type: &'static Type) -> Self {
        let Shared { entries, is_open, depth } = &*self.0;
        Self(Rc::new(Shared { entries: entries.clone(), is_open: is_open.clone(), depth: depth.clone() }), of_type)
    }

    /// A new map that shares nothing that can be changed.
    #[must_use]
    pub(crate) fn deep_copy(&self) -> Self {
        let copy = self.copy_as(self.go_type());
        for entry in copy.0.entries.borrow_mut().values_mut().filter(|entry| entry.value.depth() > 0) {
            entry.value = entry.value.deep_copy();
        }
        copy
    }
}
