//! Terraform's values, of which any part may be unknown.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use super::{Failure, Outcome, Text, Type};
use crate::syntax::{Fact, HOLE, Place, Truth, could_be};

/// One instance of a resource or a data source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ResourceId(pub(crate) usize);

#[derive(Clone, Debug)]
pub(crate) struct Val {
    pub(crate) data: Data,
    /// Where it is written.
    pub(crate) place: Place,
    /// The last reference that it came through.
    pub(crate) used: Option<Place>,
    /// The resource that it is an attribute of. That ties resources together even where an id is unknown.
    pub(crate) origin: Option<ResourceId>,
    /// Its type, where the data do not show it. Without one, a list is a tuple and a map is an object.
    pub(crate) given_type: Option<Arc<Type>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Unknown,
    /// In a list: any number of unknown items.
    Gap,
    Null,
    Bool(bool),
    Number(f64),
    Text(Text),
    List(Arc<List>),
    Map(Arc<Map>),
    Resource(ResourceId),
    /// An instance of a module, by its position.
    Module(usize),
}

#[derive(Debug)]
pub(crate) struct List {
    pub(crate) items: Vec<Val>,
    pub(crate) is_set: bool,
    pub(crate) has_gap: bool,
    size: Size,
}

#[derive(Debug)]
pub(crate) struct Map {
    pub(crate) entries: BTreeMap<String, Val>,
    pub(crate) keys: Keys,
    size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keys {
    Closed,
    /// There may be further, unknown ones, and those that are there may have holes.
    Open,
    /// The arguments of a block. One that is left out is not set, but the provider may give it a value.
    Block,
}

/// With every shared part counted each time that it is used.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub(super) parts: usize,
    pub(super) depth: usize,
}

impl Size {
    fn around<'a>(inner: impl Iterator<Item = &'a Val>) -> Self {
        inner.map(Val::size).fold(Self { parts: 1, depth: 1 }, |all, one| Self {
            parts: all.parts.saturating_add(one.parts),
            depth: all.depth.max(one.depth + 1),
        })
    }
}

/// Terraform's numbers have 512 bits. One of up to 15 digits is written the same way there and here.
fn is_short(number: f64) -> bool {
    (number.fract() == 0.0 && number.abs() < 9e15)
        || number.to_string().bytes().filter(u8::is_ascii_digit).count() <= 15
}

/// The place of what is computed from some values at `place`. It is no more certain than they are.
pub(super) fn derived_from(values: &[Val], place: &Place) -> Place {
    let is_assumed = |value: &Val| match &value.data {
        Data::Text(text) => value.place.is_assumed() || text.filled_from().any(Place::is_assumed),
        _ => value.place.is_assumed(),
    };
    if values.iter().any(is_assumed) { place.clone().assumed() } else { place.clone() }
}

impl Data {
    pub(crate) fn at(self, place: &Place) -> Val {
        Val { data: self, place: place.clone(), used: None, origin: None, given_type: None }
    }

    pub(crate) fn text(text: &str) -> Self {
        Self::Text(Text::plain(text.into()))
    }

    pub(crate) fn list(items: Vec<Val>) -> Self {
        Self::sequence(items, false)
    }

    pub(super) fn sequence(items: Vec<Val>, is_set: bool) -> Self {
        let (size, has_gap) = (Size::around(items.iter()), items.iter().any(Val::is_gap));
        Self::List(Arc::new(List { items, is_set, has_gap, size }))
    }

    pub(crate) fn map(entries: BTreeMap<String, Val>, keys: Keys) -> Self {
        let mut size = Size::around(entries.values());
        size.parts = size.parts.saturating_add(entries.keys().map(|key| Text::parts_of(key.len())).sum());
        Self::Map(Arc::new(Map { entries, keys, size }))
    }

    pub(super) fn truth(truth: Truth) -> Self {
        if truth == Truth::Unknown { Self::Unknown } else { Self::Bool(truth.is_yes()) }
    }
}

impl Val {
    pub(super) fn size(&self) -> Size {
        match &self.data {
            Data::List(list) => list.size,
            Data::Map(map) => map.size,
            Data::Text(text) => text.size(),
            _ => Size { parts: 1, depth: 0 },
        }
    }

    /// Other data, from the same place.
    #[must_use]
    pub(crate) fn with(&self, data: Data) -> Self {
        Self { data, place: self.place.clone(), used: self.used.clone(), origin: self.origin, given_type: None }
    }

    #[must_use]
    pub(super) fn of_type(self, given: Type) -> Self {
        Self { given_type: Some(Arc::new(given)), ..self }
    }

    /// A number or a boolean that Terraform has made a string of, if something unknown beside it is one.
    pub(super) fn may_be_string(&self) -> bool {
        matches!(self.data, Data::Number(_) | Data::Bool(_)) && self.given_type.as_deref() == Some(&Type::Unknown)
    }

    pub(super) fn is_set(&self) -> bool {
        matches!(&self.data, Data::List(list) if list.is_set)
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub(crate) fn is_gap(&self) -> bool {
        matches!(self.data, Data::Gap)
    }

    /// Nothing of it can be seen.
    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown | Data::Gap | Data::Resource(_) | Data::Module(_))
    }

    /// Known through and through.
    pub(crate) fn is_known(&self) -> bool {
        match &self.data {
            Data::Text(text) => !text.as_str().contains(HOLE),
            Data::Number(value) => is_short(*value),
            Data::List(list) => list.items.iter().all(Self::is_known),
            Data::Map(map) => map.keys == Keys::Closed && map.entries.values().all(Self::is_known),
            _ => !self.is_unknown(),
        }
    }

    /// As a string, with [`HOLE`] for what is unknown. `None` for what Terraform cannot make a string of.
    pub(crate) fn masked(&self) -> Option<Cow<'_, str>> {
        match &self.data {
            Data::Text(text) => Some(text.as_str().into()),
            Data::Bool(value) => Some(value.to_string().into()),
            Data::Number(value) if is_short(*value) => Some(value.to_string().into()),
            Data::Number(_) | Data::Unknown | Data::Gap => Some(HOLE.to_string().into()),
            _ => None,
        }
    }

    /// As a string that is wholly known.
    pub(crate) fn str(&self) -> Option<Cow<'_, str>> {
        self.masked().filter(|text| !text.contains(HOLE))
    }

    pub(crate) fn number(&self) -> Option<f64> {
        match &self.data {
            Data::Number(value) => Some(*value),
            Data::Text(text) => text.as_str().parse().ok().filter(|value: &f64| value.is_finite()),
            _ => None,
        }
    }

    pub(crate) fn int(&self) -> Option<i64> {
        self.number().filter(|value| value.fract() == 0.0 && value.abs() < 9e15).map(|value| value as i64)
    }

    /// Null is no, as for an argument that is off by default.
    pub(crate) fn truth(&self) -> Truth {
        match &self.data {
            Data::Bool(value) => (*value).into(),
            Data::Null => Truth::No,
            Data::Text(text) => text.as_str().parse::<bool>().ok().into(),
            _ => Truth::Unknown,
        }
    }

    pub(crate) fn fact<T: FromStr>(&self) -> Option<Fact<T>> {
        Some(Fact::new(self.str()?.parse().ok()?, self.trail()))
    }

    /// Where it is written, with the other lines that take part.
    pub(crate) fn trail(&self) -> Place {
        let mut place = self.place.clone();
        if let Data::Text(text) = &self.data {
            place = text.filled_from().take(4).fold(place, |place, part| place.via(part.clone(), "part of the value"));
        }
        self.used.iter().fold(place, |place, used| place.via(used.clone(), "used here"))
    }

    /// A list's items; none for anything else.
    pub(crate) fn items(&self) -> &[Self] {
        if let Data::List(list) = &self.data { &list.items } else { &[] }
    }

    /// A map's entries; none for anything else.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        if let Data::Map(map) = &self.data { Some(&map.entries) } else { None }.into_iter().flatten()
    }

    pub(crate) fn keys(&self) -> Option<Keys> {
        if let Data::Map(map) = &self.data { Some(map.keys) } else { None }
    }

    /// An argument as it is set: null if it is not, and unknown if it might be.
    pub(crate) fn get(&self, key: &str) -> Self {
        match &self.data {
            Data::Map(map) if let Some(value) = map.entries.get(key) => value.clone(),
            _ if self.is_unknown() || self.keys() == Some(Keys::Open) => self.with(Data::Unknown),
            _ => Data::Null.at(&self.place),
        }
    }

    /// The items of a list, or the blocks of one name, which JSON may write as a lone object.
    pub(crate) fn each(&self) -> &[Self] {
        match &self.data {
            Data::List(list) => &list.items,
            Data::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// The only block of a name.
    pub(crate) fn block(&self, name: &str) -> Self {
        self.get(name).each().first().cloned().unwrap_or_else(|| Data::Null.at(&self.place))
    }

    /// Follows single blocks to an argument: `vpc_config.subnet_ids`.
    pub(crate) fn at(&self, path: &str) -> Self {
        match path.split_once('.') {
            Some((block, rest)) => self.block(block).at(rest),
            None => self.get(path),
        }
    }

    /// `self[key]`, as Terraform has it.
    pub(super) fn index(&self, key: &Self) -> Outcome {
        let unknown = || Ok(self.with(Data::Unknown));
        match (&self.data, key.str()) {
            _ if self.is_unknown() => unknown(),
            (Data::List(_) | Data::Map(_), None) if !key.is_null() => unknown(),
            (Data::Map(map), Some(key)) => match map.entries.get(&*key) {
                Some(value) => Ok(value.clone()),
                None if map.keys == Keys::Closed => Err(Failure::Invalid),
                None => unknown(),
            },
            (Data::List(list), _) if !list.is_set => {
                let at = key.int().and_then(|at| usize::try_from(at).ok()).ok_or(Failure::Invalid)?;
                match list.has_gap && list.items.iter().take(at + 1).any(Self::is_gap) {
                    true => unknown(),
                    false => list.items.get(at).cloned().ok_or(Failure::Invalid),
                }
            }
            _ => Err(Failure::Invalid),
        }
    }

    /// The keys and values that a loop goes through. `None` stands for any number of unknown ones.
    pub(crate) fn pairs(&self) -> Outcome<Vec<Option<(Self, Self)>>> {
        match &self.data {
            Data::List(list) => {
                let mut is_past_gap = false;
                let pair = |(at, item): (usize, &Self)| {
                    is_past_gap |= item.is_gap();
                    let key = if is_past_gap { Data::Unknown } else { Data::Number(at as f64) };
                    (!item.is_gap())
                        .then(|| (if list.is_set { item.clone() } else { key.at(&item.place) }, item.clone()))
                };
                Ok(list.items.iter().enumerate().map(pair).collect())
            }
            Data::Map(map) => {
                let known = map.entries.iter().map(|(key, value)| {
                    Some((Data::text(key).at(value.used.as_ref().unwrap_or(&value.place)), value.clone()))
                });
                Ok(known.chain((map.keys != Keys::Closed).then_some(None)).collect())
            }
            _ if self.is_unknown() => Ok(vec![None]),
            _ => Err(Failure::Invalid),
        }
    }

    /// `==`.
    pub(super) fn equals(&self, other: &Self) -> Truth {
        match (&self.data, &other.data) {
            (Data::Resource(_) | Data::Module(_), Data::Null) => Truth::No,
            _ if self.is_unknown() || other.is_unknown() => Truth::Unknown,
            _ if (self.may_be_string() || other.may_be_string()) && self.masked() == other.masked() => Truth::Unknown,
            (Data::Null, Data::Null) => Truth::Yes,
            (Data::Bool(a), Data::Bool(b)) => (a == b).into(),
            (Data::Number(a), Data::Number(b)) if is_short(*a) && is_short(*b) => (a == b).into(),
            (Data::Number(_), Data::Number(_)) => Truth::Unknown,
            (Data::Text(a), Data::Text(b)) => match (self.is_known(), other.is_known()) {
                (_, true) => could_be(a.as_str(), b.as_str()),
                (true, false) => could_be(b.as_str(), a.as_str()),
                (false, false) => Truth::Unknown,
            },
            // Collections that look alike are equal only if their types are, and types are not followed.
            (Data::List(a), Data::List(b)) if !a.has_gap && !b.has_gap && a.items.len() != b.items.len() => Truth::No,
            (Data::Map(a), Data::Map(b))
                if a.keys == Keys::Closed && b.keys == Keys::Closed && !a.entries.keys().eq(b.entries.keys()) =>
            {
                Truth::No
            }
            (Data::List(_), Data::List(_)) | (Data::Map(_), Data::Map(_)) => Truth::Unknown,
            _ => Truth::No,
        }
    }
}
