//! What some scopes make: their objects, and what controllers make of those.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::field::{Condition, Reached};
use super::lexicon::Lexicon;
use super::tables::{MAKERS, Maker, REFERENCES, makers_of, target_kind};
use crate::model::scope::inventory::MOST_ALTERNATIVES;
use crate::model::{Applied, Object};
use crate::syntax::{HOLE, Node, Place, Value};

/// An object that the cluster gets.
#[derive(Debug)]
pub(crate) struct Product {
    /// Unknown parts are masked.
    pub(crate) name: String,
    /// `None` if it is not known, or the kind has none, or it may be in any.
    pub(crate) namespace: Option<String>,
    /// Where its name comes from.
    written: Value,
    maker: Value,
    row: Option<&'static Maker>,
    /// Something that is not read may add to it.
    is_partial: bool,
    keys: OnceLock<Option<Lexicon<()>>>,
}

impl Product {
    pub(crate) fn place(&self) -> Place {
        self.written.node().place()
    }

    pub(crate) fn namespace_place(&self) -> Place {
        self.maker.node().at("metadata.namespace").or(self.written.node()).place()
    }

    pub(crate) fn maker_kind(&self) -> &str {
        self.maker.node().get("kind").written().unwrap_or_default()
    }

    /// A controller makes it unasked, so that nothing uses it says nothing.
    pub(super) fn is_by_product(&self) -> bool {
        self.row.is_some_and(|row| !row.names.is_empty())
    }

    /// `None` unless all of them are known.
    pub(super) fn keys(&self) -> Option<&Lexicon<()>> {
        self.keys.get_or_init(|| self.read_keys()).as_ref()
    }

    fn read_keys(&self) -> Option<Lexicon<()>> {
        let row = self.row?;
        let maker = self.maker.node();
        let is_filled = |mark: &str| MAKERS.filled.iter().any(|start| mark.starts_with(start));
        if self.is_partial || !Condition::any(&row.open_if, maker).is_no() || marks(row, maker).any(is_filled) {
            return None;
        }
        let mut keys = Lexicon::default();
        for key in self.written_keys()? {
            keys.entry(&key.scalar()?);
        }
        for key in &row.fixed_keys {
            keys.entry(key);
        }
        // An object with no keys is there to be filled.
        let has_any = keys.iter().len() > 0;
        has_any.then_some(keys)
    }

    /// The keys that its maker spells out. `None` if a map of them is open.
    pub(super) fn written_keys(&self) -> Option<Vec<Node<'_>>> {
        let row = self.row?;
        let maker = self.maker.node();
        let mut keys: Vec<_> = row.key_fields.iter().flat_map(|field| field.values(maker)).collect();
        for map in row.keys.iter().flat_map(|field| field.values(maker)) {
            if map.is_open() {
                return None;
            }
            keys.extend(map.entries().map(|(key, _)| key));
        }
        Some(keys)
    }

    /// The names that a user might take it to have: its maker's, and the one that a build has added to.
    fn other_names(&self) -> impl Iterator<Item = String> {
        let as_written = self.place().span().map(|span| span.text().trim_matches(['"', '\'']).to_owned());
        let of_maker = self.maker.node().at("metadata.name").str().map(str::to_owned);
        let names = as_written.filter(|text| self.name.contains(text.as_str())).into_iter().chain(of_maker);
        names.filter(|name| *name != self.name && !name.is_empty() && !self.is_by_product())
    }
}

fn marks<'a>(row: &Maker, maker: Node<'a>) -> impl Iterator<Item = &'a str> {
    let maps = row.marks.iter().flat_map(move |field| field.values(maker));
    maps.flat_map(Node::entries).filter_map(|(key, _)| key.written())
}

/// What goes by one name. Each list stops just past [`MOST_ALTERNATIVES`].
#[derive(Debug, Default)]
pub(super) struct Entry {
    pub(super) made: Vec<Arc<Product>>,
    /// They are applied under another name.
    pub(super) renamed: Vec<Arc<Product>>,
    /// Their files lie beside a kustomization that does not list them.
    pub(super) unlisted: Vec<Arc<Product>>,
}

/// The products of one kind.
#[derive(Debug, Default)]
pub(super) struct Shelf {
    /// Under the empty name are those with no known namespace.
    by_namespace: HashMap<String, Lexicon<Entry>>,
    pub(super) in_any_namespace: Lexicon<Entry>,
    /// By namespace, those whose names are known only in part.
    vague: HashMap<String, Vec<Arc<Product>>>,
}

impl Shelf {
    pub(super) fn within(&self, namespace: Option<&str>) -> Option<&Lexicon<Entry>> {
        self.by_namespace.get(namespace.unwrap_or_default())
    }

    pub(super) fn vague(&self, namespace: Option<&str>) -> &[Arc<Product>] {
        self.vague.get(namespace.unwrap_or_default()).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, product: Product, is_listed: bool) {
        let product = Arc::new(product);
        let keep = |list: &mut Vec<Arc<Product>>| {
            if list.len() <= MOST_ALTERNATIVES {
                list.push(Arc::clone(&product));
            }
        };
        let namespace = product.namespace.clone().unwrap_or_default();
        if product.name.contains(HOLE) {
            return keep(self.vague.entry(namespace).or_default());
        }
        let other_names: Vec<_> = product.other_names().filter(|_| is_listed).collect();
        for lexicon in [self.by_namespace.entry(namespace).or_default(), &mut self.in_any_namespace] {
            let entry = lexicon.entry(&product.name);
            keep(if is_listed { &mut entry.made } else { &mut entry.unlisted });
            other_names.iter().for_each(|name| keep(&mut lexicon.entry(name).renamed));
        }
    }
}

/// By kind.
pub(super) type Shelves = HashMap<&'static str, Shelf>;

pub(super) fn of(scopes: &[&Applied]) -> Shelves {
    let mut shelves = Shelves::new();
    for applied in scopes {
        let unread_steps: HashSet<_> = applied.unread.iter().map(|unread| unread.step).collect();
        for object in &applied.objects {
            let is_partial = object.handling.may_be_part
                || object.handling.is_unowned
                || unread_steps.contains(&object.slot.step)
                || (matches!(object.kind(), "ConfigMap" | "Secret") && object.asks_to_be_merged());
            for (kind, product) in made_by(object, is_partial) {
                shelves.entry(kind).or_default().add(product, applied.unlisted_by(object).is_none());
            }
        }
    }
    shelves
}

fn made_by(object: &Object, is_partial: bool) -> Vec<(&'static str, Product)> {
    let mut products = Vec::new();
    let mut add = |kind: &'static str, row, name: String, namespace: Option<&str>, written: Node<'_>| {
        let namespace = namespace.filter(|_| !REFERENCES.cluster_wide.contains(kind)).map(str::to_owned);
        let written = written.to_value();
        let maker = object.value.clone();
        products.push((kind, Product { name, namespace, written, maker, row, is_partial, keys: OnceLock::new() }));
    };
    let own_name = || object.node().at("metadata.name");
    let mut is_described = false;
    for row in makers_of(object).filter(|row| counts(row, object.node())) {
        is_described |= row.makes == object.kind();
        let is_copied = marks(row, object.node()).any(|mark| MAKERS.copied.iter().any(|known| known == mark));
        let mut names = row.field.as_ref().map(|field| field.reach(object.node())).unwrap_or_default();
        if names.is_empty() {
            names.push(Reached { holder: Node::unset(), value: own_name() });
        }
        for Reached { holder, value } in names {
            let Some(name) = value.masked() else { continue };
            let namespace = holder.get("namespace").str().or(object.namespace());
            let namespace = namespace.filter(|_| !row.any_namespace && !is_copied);
            let patterns = row.names.iter().map(String::as_str).chain(row.names.is_empty().then_some("{}"));
            for pattern in patterns {
                let name = pattern.replace('*', &HOLE.to_string()).replace("{}", &name);
                add(&row.makes, Some(row), name, namespace, value);
            }
        }
    }
    if let Some(kind) = target_kind(object.kind()).filter(|_| !is_described)
        && let Some(name) = own_name().masked()
    {
        add(kind, None, name.into_owned(), object.namespace(), own_name());
    }
    products
}

fn counts(row: &Maker, maker: Node<'_>) -> bool {
    let is_wanted = row.only_if.is_empty() || !Condition::any(&row.only_if, maker).is_no();
    is_wanted && !Condition::any(&row.unless, maker).is_yes()
}
