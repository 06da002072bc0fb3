//! How near two names are, and a map that finds the near ones without comparing all.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::OnceLock;

use crate::spelling;

/// How many names are compared on each side of a name, in each of two orders.
const NEIGHBOURS: usize = 24;
/// Kubernetes takes no longer name, nor a longer label with its key.
const LONGEST: usize = 320;

/// The strongest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nearness {
    /// One slip of the hand apart. Nobody gives two things such names.
    Typo,
    /// One letter apart, as siblings can be: a plural, `ebs` and `efs`.
    Close,
    /// Two letters apart, or a word more or less.
    Alike,
}

fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect()
}

pub(super) fn nearness(written: &str, known: &str) -> Option<Nearness> {
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    if written == known || written.len().max(known.len()) > LONGEST || digits(written) != digits(known) {
        return None;
    }
    let own = words(written);
    let other = words(known);
    if own.concat() == other.concat() {
        return Some(Nearness::Typo);
    }
    if written.len().abs_diff(known.len()) <= 1 && strsim::osa_distance(written, known) == 1 {
        let differing = own.iter().zip(&other).find(|(own, other)| own != other);
        return match differing {
            Some((own_word, other_word)) if own.len() == other.len() => of_one_edit(own_word, other_word),
            _ => Some(Nearness::Typo),
        };
    }
    (spelling::meant(written, [known]).is_some() || differ_by_a_word(own, other)).then_some(Nearness::Alike)
}

/// For two words that are one edit apart.
fn of_one_edit(one: &str, other: &str) -> Option<Nearness> {
    let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let is_replaced = short.len() == long.len() && short.bytes().zip(long.bytes()).filter(|(a, b)| a != b).count() == 1;
    let is_plural = long.strip_suffix('s') == Some(short);
    // `zonea` and `zoneb`
    let stems = [short, long].map(|word| word.strip_suffix(['a', 'b', 'c', 'd']));
    let is_series = stems[0].is_some() && stems[0] == stems[1];
    match long.len() {
        _ if is_series => None,
        0 | 1 => None,
        2 => Some(Nearness::Close),
        3 if is_replaced => Some(Nearness::Close),
        _ if is_plural => Some(Nearness::Close),
        _ => Some(Nearness::Typo),
    }
}

/// Whether one has the words of the other in another order, or with one more.
fn differ_by_a_word(one: Vec<String>, other: Vec<String>) -> bool {
    let (short, mut long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    if long.len() > short.len() + 1 {
        return false;
    }
    for word in &short {
        let Some(at) = long.iter().position(|own| own == word) else { return false };
        long.swap_remove(at);
    }
    long.iter().all(|extra| extra.len() > 1)
}

#[derive(Debug)]
pub(super) struct Lexicon<T> {
    entries: BTreeMap<String, T>,
    /// Each name, spelt backwards. A slip near the start leaves a name beside the right one in this order.
    backwards: OnceLock<BTreeSet<String>>,
}

impl<T> Default for Lexicon<T> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), backwards: OnceLock::new() }
    }
}

fn backwards(name: &str) -> String {
    name.chars().rev().collect()
}

impl<T: Default> Lexicon<T> {
    pub(super) fn entry(&mut self, name: &str) -> &mut T {
        self.entries.entry(name.to_owned()).or_default()
    }

    pub(super) fn get(&self, name: &str) -> Option<&T> {
        self.entries.get(name)
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &T)> {
        self.entries.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The entries whose names are near this one, the nearest first.
    pub(super) fn near(&self, name: &str) -> Vec<(Nearness, &str, &T)> {
        let before = self.entries.range::<str, _>((Unbounded, Excluded(name))).rev().take(NEIGHBOURS);
        let after = self.entries.range::<str, _>((Excluded(name), Unbounded)).take(NEIGHBOURS);
        let mut compared: BTreeMap<_, _> = before.chain(after).collect();
        if self.entries.len() > NEIGHBOURS {
            let all = self.backwards.get_or_init(|| self.entries.keys().map(|name| backwards(name)).collect());
            let own = backwards(name);
            let before = all.range::<str, _>((Unbounded, Excluded(own.as_str()))).rev().take(NEIGHBOURS);
            let after = all.range::<str, _>((Excluded(own.as_str()), Unbounded)).take(NEIGHBOURS);
            compared.extend(before.chain(after).filter_map(|other| self.entries.get_key_value(&backwards(other))));
        }
        let near =
            compared.into_iter().filter_map(|(other, value)| Some((nearness(name, other)?, other.as_str(), value)));
        let mut near: Vec<_> = near.collect();
        near.sort_by_key(|(nearness, ..)| *nearness);
        near
    }
}
