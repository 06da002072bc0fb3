//! The ways in which a definition's fields are at fault, so that a check is a line. None fires on what is unknown.
//!
//! Where a method takes several paths or values, blanks separate them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::finding::{Draft, Findings, Repair, Severity};
use crate::model::eksctl::{is_blank, is_used};
use crate::model::names::Form;
use crate::spelling;
use crate::syntax::{Fact, Node, Place, Shape};

/// More places of one fault help no reader.
const MAX_RELATED: usize = 20;

/// What comes of a fault. Its text ends the message.
#[derive(Clone, Copy)]
pub(super) struct Outcome<'a> {
    pub(super) severity: Severity,
    pub(super) text: &'static str,
    /// The command that meets the fault.
    pub(super) command: Option<&'a Place>,
}

impl Outcome<'_> {
    pub(super) const fn error(text: &'static str) -> Self {
        Self { severity: Severity::Error, text, command: None }
    }

    pub(super) const fn warning(text: &'static str) -> Self {
        Self { severity: Severity::Warning, text, command: None }
    }

    pub(super) const fn info(text: &'static str) -> Self {
        Self { severity: Severity::Info, text, command: None }
    }
}

pub(super) struct Faults<'f> {
    findings: &'f mut Findings,
    /// With none, nothing is reported.
    outcome: Option<Outcome<'f>>,
    object: Option<String>,
}

/// A list or a map is pointed at by its key.
pub(super) fn place(node: Node<'_>) -> Place {
    if matches!(node.literal_shape(), Shape::List | Shape::Map) { node.key_place() } else { node.place() }
}

fn listed(words: &str, last: &str) -> String {
    let words: Vec<_> = words.split(' ').map(|word| format!("`{word}`")).collect();
    match words.split_last() {
        Some((only, [])) => only.clone(),
        Some((end, rest)) => format!("{} {last} {end}", rest.join(", ")),
        None => String::new(),
    }
}

impl<'f> Faults<'f> {
    pub(super) fn new(findings: &'f mut Findings, outcome: impl Into<Option<Outcome<'f>>>) -> Self {
        Self { findings, outcome: outcome.into(), object: None }
    }

    /// For faults with another outcome.
    pub(super) fn by<'g>(&'g mut self, outcome: impl Into<Option<Outcome<'g>>>) -> Faults<'g> {
        Faults { findings: self.findings, outcome: outcome.into(), object: self.object.clone() }
    }

    /// Names the object that the following faults are in.
    pub(super) fn about(&mut self, object: Node<'_>) -> &mut Self {
        let identity = object.get("kind").written().zip(object.at("metadata.name").written());
        self.object = identity.map(|(kind, name)| format!("{kind}/{name}"));
        self
    }

    pub(super) fn at(&mut self, place: &Place, fault: impl AsRef<str>, help: impl Into<String>) -> Option<&mut Draft> {
        let Outcome { severity, text, command } = self.outcome?;
        let finding = self.findings.report(severity, place.clone(), format!("{}: {text}", fault.as_ref()));
        if let Some(command) = command {
            finding.related(command.clone(), "this creates the cluster from the file");
        }
        Some(finding.object(self.object.clone()).help(help))
    }

    /// A fault that two lines make together.
    pub(super) fn between(&mut self, own: &Place, other: &Place, fault: impl AsRef<str>, help: impl Into<String>) {
        self.at(own, fault, help).map(|finding| finding.related(other.clone(), "this takes part"));
    }

    /// `fault` follows the field's name, and its value if it has one.
    pub(super) fn field(&mut self, parent: Node<'_>, path: &str, fault: &str, help: impl Into<String>) {
        let node = parent.at(path);
        let is_quotable = |text: &str| text.len() <= 80 && !text.contains(['\n', '@']) && !text.is_empty();
        let subject = match node.scalar().filter(|text| is_quotable(text)) {
            Some(text) => format!("`{path}: {text}`"),
            None => format!("`{path}`"),
        };
        self.at(&place(node), format!("{subject} {fault}"), help).map(|finding| finding.discriminator(path));
    }

    pub(super) fn require(&mut self, parent: Node<'_>, paths: &str, by: &str) {
        for path in paths.split(' ').filter(|path| is_blank(parent.at(path))) {
            let finding =
                self.at(&parent.at(path).key_place(), format!("{by} needs `{path}`"), format!("set `{path}`"));
            finding.map(|finding| finding.discriminator(path));
        }
    }

    pub(super) fn require_any(&mut self, parent: Node<'_>, paths: &str, by: &str) {
        if paths.split(' ').all(|path| is_blank(parent.at(path))) {
            let finding =
                self.at(&parent.key_place(), format!("{by} needs {}", listed(paths, "or")), "set one of them");
            finding.map(|finding| finding.discriminator(paths));
        }
    }

    /// None of the fields goes with what `cause` stands for, which a message calls `with`.
    pub(super) fn forbid(&mut self, parent: Node<'_>, paths: &str, cause: Node<'_>, with: &str) {
        for path in paths.split(' ').filter(|path| is_used(parent.at(path))) {
            let fault = format!("`{path}` cannot be used {with}");
            if let Some(finding) = self.at(&parent.at(path).key_place(), fault, format!("remove `{path}`")) {
                finding.related(place(cause), "because of this").discriminator(path);
            }
        }
    }

    /// If `one` is used, none of `others` may be.
    pub(super) fn exclusive(&mut self, parent: Node<'_>, one: &str, others: &str) {
        if is_used(parent.at(one)) {
            self.forbid(parent, others, parent.at(one), &format!("together with `{one}`"));
        }
    }

    pub(super) fn at_most_one(&mut self, parent: Node<'_>, paths: &str) {
        let mut rest = paths;
        while let Some((first, later)) = rest.split_once(' ') {
            self.exclusive(parent, first, later);
            rest = later;
        }
    }

    pub(super) fn one_of(&mut self, parent: Node<'_>, path: &str, values: &str) {
        self.among(parent.at(path), &format!("`{path}`"), values);
    }

    /// An empty value passes.
    pub(super) fn among(&mut self, node: Node<'_>, subject: &str, values: &str) {
        let Some(text) = node.scalar().filter(|text| !text.is_empty() && !values.split(' ').any(|value| value == text))
        else {
            return;
        };
        let fault = format!("{subject} cannot be `{text}`");
        let finding = self.at(&node.place(), fault, format!("write {}", listed(values, "or")));
        if let Some((finding, (value, 0))) = finding.zip(spelling::nearest(&text, values.split(' '))) {
            finding.repair(Repair::safe(format!("Write `{value}`")).replace(&node.place(), &text, value));
        }
    }

    pub(super) fn within(&mut self, parent: Node<'_>, path: &str, range: RangeInclusive<i64>) {
        if parent.at(path).fact::<i64>().is_some_and(|number| !range.contains(&number.value)) {
            let bounds = match *range.end() {
                i64::MAX => format!("at least {}", range.start()),
                end => format!("from {} to {end}", range.start()),
            };
            self.field(parent, path, "is out of range", format!("it must be {bounds}"));
        }
    }

    /// An empty value passes.
    pub(super) fn form(&mut self, node: Node<'_>, subject: &str, form: Form) {
        if let Some(text) = node.scalar().filter(|text| !text.is_empty() && !(form.fits)(text)) {
            let is_secret = text.contains('@') || node.place().span().is_some_and(|span| span.is_secret());
            let quoted = if is_secret || text.len() > 100 { String::new() } else { format!(" `{text}`") };
            self.at(&node.place(), format!("{subject}{quoted} is not {}", form.what), form.help);
        }
    }

    /// A name is one finding, however often it is repeated.
    pub(super) fn unique(&mut self, names: impl IntoIterator<Item = Fact<String>>, what: &str) {
        let mut places: BTreeMap<String, Vec<Place>> = BTreeMap::new();
        for Fact { value, place } in names {
            places.entry(value).or_default().push(place);
        }
        for (value, places) in places {
            let [first, second, further @ ..] = places.as_slice() else { continue };
            let (times, help) = match further.len() {
                0 => ("twice".to_owned(), "change or remove one of them"),
                more => (format!("{} times", more + 2), "change or remove all but one of them"),
            };
            let Some(finding) = self.at(second, format!("{what} `{value}` is there {times}"), help) else { return };
            finding.related(first.clone(), "the other one");
            for place in further.iter().take(MAX_RELATED) {
                finding.related(place.clone(), "and again");
            }
        }
    }
}
