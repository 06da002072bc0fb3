//! The key that was probably meant by one that its chart cannot read.

use crate::frontend::helm::reads::{PathId, Reads};
use crate::spelling;
use crate::syntax::{Node, Shape};

/// `keys` lead to the unread key, which has `value` in `map`. `paths` are those of the chart that stand for that map.
pub(super) fn advice(reads: &Reads, paths: &[PathId], map: Node<'_>, keys: &[&str], value: Node<'_>) -> Option<String> {
    let (&name, above) = keys.split_last()?;
    let is_read = |keys: &mut dyn Iterator<Item = &str>| {
        keys.fold(paths.to_vec(), |paths, key| reads.follow(&paths, key)).iter().any(|&path| reads[path].is_read)
    };
    if name.contains('.') && is_read(&mut name.split('.')) {
        return Some("a dot in a key does not nest it: write a map for each part".to_owned());
    }
    if let Some(parent) = empty_key_before(map, name)
        && reads.follow(paths, parent).iter().any(|&path| takes_key(reads, path, name))
    {
        return Some(format!("indent it, to put it under `{parent}`"));
    }
    let mut siblings: Vec<_> = paths.iter().flat_map(|&path| read_keys(reads, path)).map(|(key, _)| key).collect();
    siblings.retain(|sibling| map.get(sibling).is_missing());
    let beside = |sibling: &str| [above, &[sibling]].concat().join(".");
    let meant = spelling::meant(name, siblings.iter().copied())
        .map(beside)
        .or_else(|| elsewhere(reads, keys, value))
        .or_else(|| {
            spelling::nearest(name, siblings.into_iter().filter(|own| has_stem_of(name, own)))
                .map(|(own, _)| beside(own))
        });
    meant.map(|meant| format!("did you mean `{meant}`?"))
}

fn read_keys(reads: &Reads, map: PathId) -> impl Iterator<Item = (&str, PathId)> {
    reads[map].keys.iter().filter(|&(_, &path)| reads[path].is_read).map(|(key, &path)| (&**key, path))
}

fn takes_key(reads: &Reads, map: PathId, key: &str) -> bool {
    reads[map].is_read_whole || !reads.follow(&[map], key).is_empty()
}

/// The nearest key above this one that has no value, as one has whose entries lack their indent.
fn empty_key_before<'a>(map: Node<'a>, name: &str) -> Option<&'a str> {
    let before = map.entries().take_while(|(key, _)| key.written() != Some(name));
    before.filter(|(_, value)| value.written() == Some("") && value.shape() == Shape::Null).last()?.0.written()
}

/// `replicaCount` and `replicas`.
fn has_stem_of(written: &str, known: &str) -> bool {
    let shared = written.bytes().zip(known.bytes()).take_while(|(one, other)| one.eq_ignore_ascii_case(other)).count();
    shared >= 4 && shared + 1 >= written.len().min(known.len())
}

/// A path of the same keys in another order, or else the nearest that ends in the same key.
fn elsewhere(reads: &Reads, keys: &[&str], value: Node<'_>) -> Option<String> {
    let mut to_leaf = keys.to_vec();
    let first_entries = std::iter::successors(value.entries().next(), |(_, inner)| inner.entries().next());
    to_leaf.extend(first_entries.map_while(|(key, _)| key.written()));
    let name = keys.last()?;

    let mut namesakes = Vec::new();
    let mut pending = vec![(Reads::TOP, Vec::new())];
    while let Some((path, own)) = pending.pop() {
        let written = to_leaf.get(..own.len()).filter(|written| written.len() >= keys.len());
        if written.is_some_and(|written| written.iter().all(|key| own.contains(key))) {
            return Some(own.join("."));
        }
        let fits_below = to_leaf.get(keys.len()).is_none_or(|inner| takes_key(reads, path, inner));
        let is_within = |short: &[&str], long: &[&str]| short.iter().all(|key| long.contains(key));
        if own.last() == Some(name) && fits_below && (is_within(&own, keys) || is_within(keys, &own)) {
            namesakes.push((own.len().abs_diff(keys.len()), own.join(".")));
        }
        pending.extend(read_keys(reads, path).map(|(key, inner)| (inner, [&own[..], &[key]].concat())));
    }
    // A level too many or too few is a slip. Further off, or among several, a name such as `enabled` says nothing.
    namesakes.sort();
    match &namesakes[..] {
        [(distance, only)] if *distance <= 2 => Some(only.clone()),
        [(1, nearest), (2.., _), ..] => Some(nearest.clone()),
        _ => None,
    }
}
