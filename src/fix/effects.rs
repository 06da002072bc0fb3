//! What repairs change in all that is built. A safe one changes nothing but its fault.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::Path;

use super::trial::{Candidate, Objections};
use crate::finding::{Edit, Form, Product};
use crate::syntax::{Node, Place, Shape, Span};

/// The edits of some candidates, by file and start, each with its candidate's position.
pub(super) struct Edits<'c>(HashMap<&'c Path, BTreeMap<usize, (&'c Edit, usize)>>);

impl<'c> Edits<'c> {
    pub(super) fn of(candidates: &[Candidate<'c>]) -> Self {
        let mut edits: HashMap<_, BTreeMap<_, _>> = HashMap::new();
        for (position, candidate) in candidates.iter().enumerate() {
            for edit in &candidate.repair.edits {
                edits.entry(edit.source.path.as_path()).or_default().insert(edit.range.start, (edit, position));
            }
        }
        Self(edits)
    }

    /// Those in a span, or at its ends.
    fn within(&self, span: &Span) -> impl Iterator<Item = (&'c Edit, usize)> {
        let range = span.range();
        let before = self.0.get(span.path()).into_iter().flat_map(move |edits| edits.range(..=range.end).rev());
        before.map(|(_, &found)| found).take_while(move |(edit, _)| edit.range.end >= range.start)
    }

    /// The edit that a value comes from.
    fn behind(&self, place: &Place) -> Option<(&'c Edit, usize)> {
        let places = std::iter::once(place).chain(place.links().into_iter().map(|(link, _)| link));
        places.filter_map(Place::span).find_map(|span| self.within(span).next())
    }

    /// The candidates that edit a key or a value of what is built. The others mend how a file is read.
    pub(super) fn reaching(&self, products: &[Product]) -> HashSet<usize> {
        let mut reaching = HashSet::new();
        let mut waiting: Vec<_> = products.iter().map(|product| product.value.node()).collect();
        while let Some(node) = waiting.pop() {
            waiting.extend(node.items().chain(node.entries().flat_map(|(key, value)| [key, value])));
            if !matches!(node.literal_shape(), Shape::Map | Shape::List) {
                let place = node.place();
                reaching.extend(place.span().into_iter().flat_map(|span| self.within(span)).map(|(_, at)| at));
                reaching.extend(self.behind(&place).map(|(_, at)| at));
            }
        }
        reaching
    }
}

/// A scalar that an edit has changed.
struct Change<'p> {
    product: &'p Product,
    field: String,
    /// It is the edited text itself, not a use of it.
    is_written_there: bool,
    /// It was text and is other text, though the edit only adds or removes quotes.
    has_taken_quotes: bool,
}

struct Comparison<'a, 'c> {
    edits: Edits<'c>,
    /// By candidate.
    changes: BTreeMap<usize, Vec<Change<'a>>>,
    /// The first difference that is at no edit.
    stray: Option<String>,
}

/// Objects to each difference between two builds that is not one of the faults.
pub(super) fn compare(candidates: &[Candidate<'_>], before: &[Product], after: &[Product], found: &mut Objections) {
    let mut comparison = Comparison { edits: Edits::of(candidates), changes: BTreeMap::new(), stray: None };
    for pair in paired(before, after) {
        match pair {
            (Some(old), Some(new)) => comparison.values(old, old.value.node(), new.value.node(), &mut Vec::new()),
            (Some(old), None) => comparison.stray(|| format!("remove {}", old.label)),
            (None, Some(new)) => comparison.stray(|| format!("add {}", new.label)),
            (None, None) => {}
        }
    }
    let cause = |effect: &str| format!("it would also {effect}; `--unsafe-fixes` makes it anyway");
    for (position, changes) in &comparison.changes {
        if let Some(change) = beyond_fault(&candidates[*position], changes) {
            found.blame(*position, cause(&format!("change `{}` of {}", change.field, change.product.label)));
        }
    }
    if let Some(effect) = comparison.stray {
        found.blame_any(cause(&effect));
    }
}

/// Pairs by name, and then what is left by kind, since a repair may be of the name.
fn paired<'p>(before: &'p [Product], after: &'p [Product]) -> Vec<(Option<&'p Product>, Option<&'p Product>)> {
    let mut pairs: Vec<_> = before.iter().map(|old| (Some(old), None)).collect();
    let mut left: Vec<_> = after.iter().collect();
    for goes_by_name in [true, false] {
        let key = |own: &'p Product| (&own.group, goes_by_name.then_some(&own.name));
        let mut by_key: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
        for new in left {
            by_key.entry(key(new)).or_default().push_back(new);
        }
        for (old, new) in pairs.iter_mut().filter(|(_, new)| new.is_none()) {
            *new = old.and_then(|old| by_key.get_mut(&key(old))?.pop_front());
        }
        left = by_key.into_values().flatten().collect();
    }
    pairs.extend(left.into_iter().map(|new| (None, Some(new))));
    pairs
}

impl<'a> Comparison<'a, '_> {
    fn values(&mut self, product: &'a Product, old: Node<'a>, new: Node<'a>, path: &mut Vec<&'a str>) {
        match (old.literal_shape(), new.literal_shape()) {
            (Shape::Map, Shape::Map) => self.maps(product, old, new, path),
            (Shape::List, Shape::List) if old.items().len() == new.items().len() => {
                old.items().zip(new.items()).for_each(|(old, new)| self.values(product, old, new, path));
            }
            (Shape::Float(was), Shape::Float(is)) if was.total_cmp(&is).is_eq() => {}
            (was, is) if was == is && was != Shape::List => {}
            (was, is) => {
                let (place, field) = (old.place(), path.join("."));
                let behind = self.edits.behind(&place).filter(|_| !matches!(was, Shape::Map | Shape::List));
                let Some((edit, position)) = behind else {
                    return self.stray(|| format!("change `{field}` of {}", product.label));
                };
                // The quotes of YAML inside a string are meant to be there.
                let is_embedded = old.written().is_some_and(|text| text.contains(": ") && place.links().is_empty());
                let are_texts = matches!((was, is), (Shape::Text(_), Shape::Text(_)));
                self.changes.entry(position).or_default().push(Change {
                    product,
                    field,
                    is_written_there: place.links().is_empty(),
                    has_taken_quotes: is_of_quotes(edit) && are_texts && !is_embedded,
                });
            }
        }
    }

    fn maps(&mut self, product: &'a Product, old: Node<'a>, new: Node<'a>, path: &mut Vec<&'a str>) {
        let name = |key: Node<'a>| key.written().unwrap_or_default();
        let mut new_values: BTreeMap<_, _> = new.entries().map(|(key, value)| (name(key), value)).collect();
        // A key that is spelt anew may replace one that a base has.
        let gone = old.entries().filter(|&(key, _)| !new_values.contains_key(name(key)));
        let respelt = gone.filter_map(|(key, _)| Some([name(key), &self.edits.behind(&key.place())?.0.replacement]));
        let respelt: HashSet<_> = respelt.flatten().map(str::to_lowercase).collect();
        let is_respelt = |key: &str| !respelt.is_empty() && respelt.contains(&key.to_lowercase());
        for (key, value) in old.entries().filter(|&(key, _)| !is_respelt(name(key))) {
            path.push(name(key));
            match new_values.remove(name(key)) {
                Some(new) => self.values(product, value, new, path),
                None => self.stray(|| format!("remove `{}` of {}", path.join("."), product.label)),
            }
            path.pop();
        }
        if let Some(key) = new_values.into_keys().find(|key| !is_respelt(key)) {
            self.stray(|| format!("add `{key}` to {}", product.label));
        }
    }

    fn stray(&mut self, effect: impl FnOnce() -> String) {
        self.stray.get_or_insert_with(effect);
    }
}

/// The first of a candidate's changes that is in a field which did not have the fault.
fn beyond_fault<'c, 'p>(candidate: &Candidate<'_>, changes: &'c [Change<'p>]) -> Option<&'c Change<'p>> {
    let is_own = |change: &Change<'_>| candidate.finding.object.as_ref() == Some(&change.product.label);
    let fault = changes.iter().find(|change| is_own(change)).or(changes.first())?;
    let changes_type = candidate.repair.edits.iter().all(is_of_quotes);
    let last_key = |change: &'c Change<'_>| change.field.rsplit('.').next();
    let shares_fault = |change: &'c Change<'p>| {
        // Overlays and releases give one object many names.
        let is_same_field = change.field == fault.field && kind(change.product) == kind(fault.product);
        // A HelmRelease holds the values that its chart's objects get.
        let passes_it_on = change.is_written_there && !fault.is_written_there && change.product.form != Form::Release;
        let is_alike =
            if changes_type { change.product.form == Form::BuiltIn } else { last_key(change) == last_key(fault) };
        is_own(change) || is_same_field || passes_it_on || is_alike
    };
    changes.iter().find(|change| change.has_taken_quotes || !shares_fault(change))
}

fn kind(product: &Product) -> &str {
    product.label.split('/').next().unwrap_or_default()
}

fn is_of_quotes(edit: &Edit) -> bool {
    edit.source.text[edit.range.clone()].trim_matches(['"', '\'']) == edit.replacement.trim_matches(['"', '\''])
}
