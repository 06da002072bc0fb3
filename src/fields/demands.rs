//! Holding a map to its record's constraints.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::Response;
use super::constraint::{Constraint, Demand, Expects, Test};
use super::faults::{place, quotable};
use super::types::{ALL_VERSIONS, Name, Record};
use super::walk::{Step, Trail, Walk};
use crate::finding::{Draft, Frame};
use crate::syntax::{Node, Shape, Truth};

/// Calls `visit` on each value that a path leads to, and on each that it would lead to if that were set.
fn reach<'n>(node: Node<'n>, path: &str, trail: &Trail<'_>, visit: &mut dyn FnMut(Node<'n>, &Trail<'_>)) {
    if path.is_empty() {
        return visit(node, trail);
    }
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    if step != "*" && !step.starts_with(|first: char| first.is_ascii_digit()) {
        return reach(node.get(step), rest, &trail.then(Step::Key(step)), visit);
    }
    if node.is_unknown() {
        return visit(Node::unknown(), trail);
    }
    let (skipped, taken) = step.parse().map_or((0, usize::MAX), |position| (position, 1));
    for (position, item) in node.items().enumerate().skip(skipped).take(taken) {
        reach(item, rest, &trail.then(Step::Item(position)), visit);
    }
}

/// A map, its record, and the way to it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) map: Node<'a>,
    pub(super) record: &'a Record,
    pub(super) trail: &'a Trail<'a>,
}

impl<'a> Subject<'a> {
    fn is_set(self, value: Node<'_>, path: &str) -> Truth {
        match value.literal_shape() {
            Shape::Absent | Shape::Null => Truth::No,
            _ if value.is_unknown() => Truth::Unknown,
            Shape::Text("") | Shape::Int(0) | Shape::Bool(false) => self.field_keeps(value, path),
            Shape::List | Shape::Map if value.items().len() + value.written_entries().len() == 0 => {
                if value.is_open() {
                    Truth::Unknown
                } else {
                    self.field_keeps(value, path)
                }
            }
            _ => Truth::Yes,
        }
    }

    fn field_keeps(self, zero: Node<'_>, path: &str) -> Truth {
        let field = self.record.field_at(path);
        field.map_or(zero.literal_shape() == Shape::Map, |field| !field.is_unset_by(zero)).into()
    }

    fn passes(self, test: &Test) -> Truth {
        let mut passes = Truth::No;
        reach(self.map, test.path, self.trail, &mut |value, _| {
            let text = || match value.literal_shape() {
                Shape::Absent | Shape::Null => Some("".into()),
                Shape::Bool(value) => Some(if value { "true" } else { "false" }.into()),
                _ => value.scalar(),
            };
            let own = match test.expects {
                Expects::Anything => self.is_set(value, test.path),
                Expects::OneOf(choices) => text().map(|text| choices.split('|').any(|choice| choice == text)).into(),
                Expects::Prefix(prefix) => text().map(|text| text.starts_with(prefix)).into(),
            };
            passes = passes | own;
        });
        if test.is_negated { !passes } else { passes }
    }

    /// The value that a test reads, and how a message says that it passes.
    fn describe(self, test: &Test) -> (Node<'a>, String) {
        let (mut found, path) = (self.map, test.path.split(".*").next().unwrap_or_default());
        reach(self.map, path, self.trail, &mut |value, _| found = value);
        let words = match (quotable(found), path.strip_suffix(".1")) {
            (_, Some(list)) => format!("several `{list}`"),
            (Some(text), _) if found.is_set() && !text.is_empty() => format!("`{path}: {text}`"),
            _ if test.is_negated || !found.is_set() => format!("no `{}`", test.path),
            _ => format!("`{path}`"),
        };
        (found, words)
    }
}

impl Walk<'_> {
    /// `is_whole` is false if a key below was not understood. That key may be meant for a field that seems to be missing.
    pub(super) fn constraint(&mut self, constraint: &Constraint, subject: Subject<'_>, is_whole: bool) {
        let Constraint { tests, versions, demand } = constraint;
        let is_in_force =
            *versions == ALL_VERSIONS || self.reading.version.is_some_and(|version| versions.contains(&version.0));
        let rests_on_absence = |test: &Test| test.is_negated || subject.map.at(test.path).is_absent();
        if !is_in_force
            || !tests.iter().all(|test| subject.passes(test).is_yes())
            || (!is_whole && tests.iter().any(rests_on_absence))
        {
            return;
        }
        if tests.is_empty() {
            return self.demand(demand, subject, is_whole);
        }
        let settings = || {
            let (causes, words): (Vec<_>, Vec<_>) = tests.iter().map(|test| subject.describe(test)).unzip();
            (words.join(" and "), causes.into_iter().filter(|cause| cause.is_set()).map(place).collect())
        };
        let reading = self.reading;
        self.findings.framed(Frame::Given(&settings), |findings| {
            Walk { reading, findings }.demand(demand, subject, is_whole);
        });
    }

    fn demand(&mut self, demand: &Demand, subject: Subject<'_>, is_whole: bool) {
        let Subject { map, trail, .. } = subject;
        match demand {
            Demand::Needs(paths) => paths.iter().filter(|_| is_whole).for_each(|path| {
                reach(map, path, trail, &mut |value, trail| {
                    if subject.is_set(value, path).is_no() {
                        self.refused("missing-field", value, format!("{trail} must be set"))
                            .discriminator(path.rsplit('.').next().unwrap_or_default())
                            .help(format!("set {trail}"));
                    }
                });
            }),
            Demand::Bans(paths) => paths.iter().for_each(|path| {
                reach(map, path, trail, &mut |value, trail| {
                    if subject.is_set(value, path).is_yes() {
                        self.refused("conflicting-fields", value, format!("{trail} cannot be set")).help("remove it");
                    }
                });
            }),
            Demand::Count(allowed, paths) => self.count(allowed, paths, subject, is_whole),
            Demand::Unique(list, keys) => self.unique(subject, list, keys, Response::Refuses),
            Demand::Keyed(list, keys) => self.unique(subject, list, keys, self.reading.reader.repeated_entry),
            Demand::Ordered { low, high, may_be_equal } => {
                if let Some((least, most)) = map.get(low).int().zip(map.get(high).int())
                    && (least > most || (least == most && !may_be_equal))
                {
                    let relation = if *may_be_equal { "at most" } else { "less than" };
                    let fault = format!("in {trail}, `{low}: {least}` must be {relation} `{high}: {most}`");
                    self.refused("conflicting-fields", map.get(low), fault)
                        .related(map.get(high).place(), "the upper bound")
                        .help(format!("lower `{low}`, or raise `{high}`"));
                }
            }
            Demand::Check(path, expected) => reach(map, path, trail, &mut |value, trail| {
                if value.is_set() && value.literal_shape() != Shape::Text("") {
                    self.value(value, expected, trail);
                }
            }),
            Demand::Not(test) if subject.passes(test).is_yes() => {
                let (value, words) = subject.describe(test);
                self.refused("conflicting-fields", value, format!("{trail} cannot have {words}"))
                    .help(format!("give `{}` another value, or remove it", test.path));
            }
            Demand::Not(_) => {}
        }
    }

    fn count(&mut self, allowed: &RangeInclusive<usize>, paths: &[Name], subject: Subject<'_>, is_whole: bool) {
        let Subject { map, trail, .. } = subject;
        let (mut first, mut is_empty) = (None, true);
        for path in paths {
            let is_set = subject.is_set(map.at(path), path);
            is_empty &= is_set.is_no();
            if is_set.is_yes()
                && let Some(other) = first.replace(path)
                && !allowed.contains(&2)
            {
                let fault = format!("{trail} has both `{other}` and `{path}`");
                let finding = self.refused("conflicting-fields", map.at(path), fault);
                finding.related(map.at(other).key_place(), "the other one").help("keep one of them");
            }
        }
        // A list that is there and that only a default leaves empty is the user's to fill.
        let is_left_open = || paths.iter().any(|path| !map.at(path).is_missing()) && map.key_place().is_assumed();
        if is_empty && is_whole && !allowed.contains(&0) && !is_left_open() {
            let fault = format!("{trail} has none of `{}`", paths.join("`, `"));
            self.refused("missing-field", map, fault).discriminator(&*paths[0]).help("set one of them");
        }
    }

    fn unique<'n>(&mut self, subject: Subject<'n>, name: &str, keys: &[Name], response: Response) {
        /// Up to so many items, pairs cost less than a table.
        const FEW: usize = 12;
        let list = subject.map.get(name);
        if list.items().len() < 2 {
            return;
        }
        // A port with no `protocol` is the same as one that says `TCP`.
        let item_record = subject.record.field(name, None).and_then(|field| field.expected.record());
        let default = move |key: &str| Some(item_record?.field(key, None)?.default.as_ref()?.node());
        let parts = |item: Node<'n>| {
            let parts = keys.iter().map(move |key| match item.get(key) {
                part if part.is_absent() => default(key).unwrap_or(part),
                part => part,
            });
            let parts = parts.chain(keys.is_empty().then_some(item));
            parts.map(|part| if part.is_absent() { Some("".into()) } else { part.scalar() })
        };
        let may_repeat = |(position, item)| list.items().take(position).any(|other| parts(item).eq(parts(other)));
        if list.items().len() <= FEW && !list.items().enumerate().any(may_repeat) {
            return;
        }
        let Some((severity, outcome)) = self.reading.reader.verdict(response) else { return };
        let trail = subject.trail.then(Step::Key(name));
        let mut seen = HashMap::new();
        for item in list.items().filter(|item| keys.is_empty() || keys.iter().any(|key| item.get(key).is_set())) {
            let identity = parts(item).collect::<Option<Vec<_>>>();
            let Some(identity) = identity.filter(|parts| parts.iter().any(|part| !part.is_empty())) else { continue };
            let own = keys.first().map_or(item, |key| item.get(key));
            if let Some(earlier) = seen.insert(identity, own) {
                let what = if keys.is_empty() { "value".to_owned() } else { format!("`{}`", keys.join("` and `")) };
                let shown = quotable(own).map(|text| format!(", `{text}`")).unwrap_or_default();
                let message = format!("two items of {trail} have the same {what}{shown}: {outcome}");
                self.findings
                    .under("duplicate-entry")
                    .report(severity, place(own), message)
                    .related(earlier.place(), "the other one")
                    .help("change or remove one of them");
            }
        }
    }

    pub(super) fn refused(&mut self, rule: &'static str, node: Node<'_>, fault: String) -> &mut Draft {
        self.findings.under(rule).error(place(node), format!("{fault}: {} refuses it", self.reading.reader.name))
    }
}
