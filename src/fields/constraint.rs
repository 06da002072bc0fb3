//! What the fields of one record demand of each other, and the notation for it.
//!
//! A path has dots between its keys, `*` for each item of a list, and a number for one item.
//!
//! | word | meaning |
//! | --- | --- |
//! | `needs(a,b)`, `bans(a,b)` | each of these is set; none is |
//! | `one(a,b)`, `some(a,b)`, `lone(a,b)` | exactly one is set; at least one; at most one |
//! | `unique(list)`, `unique(list,a,b)` | the items differ; they differ in these keys |
//! | `keyed(list)`, `keyed(list,a,b)` | the same, but only a server-side apply demands it |
//! | `ordered(a,b)`, `below(a,b)` | the first number is at most the second; it is less |
//! | `check(path:TYPE)` | the value is of this type as well |
//! | `not(TEST)` | the test fails |
//! | `if(TEST&TEST)WORD` | one of the above, where all these tests pass |
//!
//! A test is `path` (it is set), `path=a|b` (an empty choice stands for absent), `path^prefix`, `!path`, `path!=a|b`, or
//! the cluster's version as `@28-31`.

use std::ops::RangeInclusive;

use super::table::span;
use super::types::{ALL_VERSIONS, Name, Type};

pub(super) struct Constraint {
    pub(super) tests: Vec<Test>,
    /// Any but the widest needs a known version.
    pub(super) versions: RangeInclusive<u16>,
    pub(super) demand: Demand,
}

pub(super) struct Test {
    pub(super) path: &'static str,
    pub(super) expects: Expects,
    pub(super) is_negated: bool,
}

pub(super) enum Expects {
    Anything,
    OneOf(&'static str),
    Prefix(&'static str),
}

pub(super) enum Demand {
    Needs(Vec<Name>),
    Bans(Vec<Name>),
    Count(RangeInclusive<usize>, Vec<Name>),
    Unique(Name, Vec<Name>),
    Keyed(Name, Vec<Name>),
    Ordered { low: &'static str, high: &'static str, may_be_equal: bool },
    Check(&'static str, Type),
    Not(Test),
}

impl Constraint {
    pub(super) fn always(demand: Demand) -> Self {
        Self { tests: Vec::new(), versions: ALL_VERSIONS, demand }
    }

    /// Whether a word of a table is a constraint, and no field.
    pub(super) fn is_one(word: &str) -> bool {
        word.trim_start_matches(|letter: char| letter.is_ascii_lowercase()).starts_with('(')
    }

    pub(super) fn parse(word: &'static str, parse_type: impl Fn(&'static str) -> Option<Type>) -> Option<Self> {
        let (condition, call) = word.strip_prefix("if(").map_or(Some(("", word)), |rest| rest.split_once(')'))?;
        let (name, inside) = call.strip_suffix(')')?.split_once('(')?;
        let paths = |list: &'static str| list.split_terminator(',').map(Name::from).collect();
        let mut constraint = Self::always(match name {
            "needs" => Demand::Needs(paths(inside)),
            "bans" => Demand::Bans(paths(inside)),
            "one" => Demand::Count(1..=1, paths(inside)),
            "some" => Demand::Count(1..=usize::MAX, paths(inside)),
            "lone" => Demand::Count(0..=1, paths(inside)),
            "unique" | "keyed" => {
                let (list, keys) = inside.split_once(',').unwrap_or((inside, ""));
                let demand = if name == "keyed" { Demand::Keyed } else { Demand::Unique };
                demand(list.into(), paths(keys))
            }
            "ordered" | "below" => {
                let (low, high) = inside.split_once(',')?;
                Demand::Ordered { low, high, may_be_equal: name == "ordered" }
            }
            "check" => inside.split_once(':').and_then(|(path, text)| Some(Demand::Check(path, parse_type(text)?)))?,
            "not" => Demand::Not(Test::parse(inside)),
            _ => return None,
        });
        for test in condition.split_terminator('&') {
            match test.strip_prefix('@') {
                Some(versions) => constraint.versions = span(versions, "-", ALL_VERSIONS)?,
                None => constraint.tests.push(Test::parse(test)),
            }
        }
        Some(constraint)
    }
}

impl Test {
    fn parse(text: &'static str) -> Self {
        let (path, expects) = match (text.split_once('='), text.split_once('^')) {
            (Some((path, choices)), _) => (path, Expects::OneOf(choices)),
            (_, Some((path, prefix))) => (path, Expects::Prefix(prefix)),
            _ => (text, Expects::Anything),
        };
        Self { path: path.trim_matches('!'), expects, is_negated: path.contains('!') }
    }
}
