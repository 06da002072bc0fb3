//! What a key that is no field may stand for. Only one that cannot be a newer field is an error.

use super::types::{Field, Record, Type};
use super::walk::{Trail, Walk};
use super::{Case, Response};
use crate::finding::{Repair, Severity};
use crate::model::Version;
use crate::spelling;
use crate::syntax::Node;

/// A name that is at most this many edits from a known one is a slip, and no newer name.
pub(super) const NEAR: usize = 2;

enum Guess<'r> {
    OfOtherVersions(&'r Field),
    /// It differs from this field in letter case, and by so many edits.
    Slip(&'r str, usize),
    /// It is a field of the record above, which is at this path.
    Above(String),
    /// It is a field of this field.
    Below(&'r str),
    /// The nearest field, if any is like it at all.
    Nothing(Option<&'r str>),
}

fn guess<'r>(name: &str, record: &'r Record, trail: &Trail<'_>, version: Option<Version>) -> Guess<'r> {
    if let Some(field) = record.named(name).next() {
        return Guess::OfOtherVersions(field);
    }
    let nearest = spelling::nearest(name, record.fields(version).map(|field| &*field.name));
    let slip = |most| nearest.filter(|&(_, edits)| edits <= most).map(|(field, edits)| Guess::Slip(field, edits));
    let has_it = |other: &Record| other.field(name, version).is_some();
    let above = || trail.parent.filter(|(parent, _)| has_it(parent)).map(|(_, way)| Guess::Above(way.to_string()));
    let below = || {
        let holders = record.fields(version).filter(|field| field.expected.record().is_some_and(has_it));
        // What a user writes is never under `status`.
        holders
            .min_by_key(|field| (field.name != "spec", field.name == "status"))
            .map(|field| Guess::Below(&field.name))
    };
    let alike = nearest.filter(|&(field, edits)| 2 * edits <= field.len().max(name.len())).map(|(field, _)| field);
    slip(0).or_else(above).or_else(|| slip(1)).or_else(below).or_else(|| slip(NEAR)).unwrap_or(Guess::Nothing(alike))
}

impl Walk<'_> {
    /// Returns the field of this record that the key seems to be meant for.
    pub(super) fn unknown_field<'r>(
        &mut self,
        map: Node<'_>,
        key: Node<'_>,
        record: &'r Record,
        trail: &Trail<'_>,
    ) -> Option<&'r str> {
        let (name, reader) = (key.written()?, self.reading.reader);
        let guess = guess(name, record, trail, self.reading.version);
        if reader.unknown_field == Response::RefusesArgument {
            return self.unknown_argument(key, name, &guess, record);
        }
        let response = match (&guess, reader.letter_case) {
            _ if record.is_lenient => Response::Drops,
            (Guess::Slip(_, 0), Case::Matters(response)) => response,
            _ => reader.unknown_field,
        };
        let (mut severity, mut outcome) = reader.verdict(response)?;
        if let (Response::Tolerates(_), Guess::Slip(field, _) | Guess::Below(field)) = (response, &guess)
            && record.required(self.reading.version).any(|required| required.name == *field)
            && map.get(field).is_absent()
        {
            severity = Severity::Error;
            outcome = format!("without it `{field}` is missing, so {} refuses the object", reader.name);
        }
        if matches!(guess, Guess::Nothing(_)) && !self.reading.is_exact {
            severity = Severity::Warning;
            outcome += ", unless it is newer than ekslint's tables";
        }
        let finding = self.findings.under("unknown-field");
        let finding = finding.report(severity, key.place(), format!("{trail} has no field `{name}`: {outcome}"));
        finding.help(help(name, &guess, record, self.reading.version));
        match guess {
            Guess::Slip(field, edits) => {
                finding.label(if edits == 0 { "letter case matters" } else { "unknown field" });
                let is_free = map.get(field).is_missing() && 3 * edits < field.len();
                let title = format!("Rename it to `{field}`");
                // A key that was dropped starts to count.
                let repair = if edits == 0 && response == Response::Refuses { Repair::safe } else { Repair::risky };
                finding.repair(repair(title).replace(&key.place(), name, field).filter(|_| is_free));
                Some(field)
            }
            Guess::Below(field) => {
                finding.label("belongs a level down");
                Some(field)
            }
            Guess::Above(_) => {
                finding.label("belongs a level up");
                None
            }
            Guess::OfOtherVersions(_) | Guess::Nothing(_) => {
                finding.label("unknown field");
                None
            }
        }
    }

    /// The provider's names differ from Kubernetes' own, and from one of its versions to the next. So only a slip of a
    /// name is certain to be refused.
    fn unknown_argument<'r>(
        &mut self,
        key: Node<'_>,
        name: &str,
        guess: &Guess<'r>,
        record: &Record,
    ) -> Option<&'r str> {
        let &Guess::Slip(field, _) = guess else { return None };
        let (severity, outcome) = self.reading.reader.verdict(Response::RefusesArgument)?;
        let message = format!("the kubernetes provider has no `{}` here: {outcome}", snake_case(name));
        let finding = self.findings.under("unknown-field").report(severity, key.place(), message);
        // The provider names a list of blocks in the singular, as a rule.
        let is_list = record.named(field).any(|field| matches!(field.expected.bare(), Type::List(_)));
        let help = if is_list {
            format!("see how it spells Kubernetes' `{field}`")
        } else {
            format!("write `{}`", snake_case(field))
        };
        finding.label("unknown argument").help(help);
        Some(field)
    }
}

fn snake_case(name: &str) -> String {
    let mut written = String::new();
    let mut is_after_small = false;
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && is_after_small {
            written.push('_');
        }
        is_after_small = !letter.is_ascii_uppercase();
        written.push(letter.to_ascii_lowercase());
    }
    written
}

fn help(name: &str, guess: &Guess<'_>, record: &Record, version: Option<Version>) -> String {
    /// A longer list is no help.
    const FEW: usize = 12;
    match guess {
        Guess::OfOtherVersions(field) => match version.filter(|version| version.0 < *field.versions.start()) {
            Some(version) => {
                format!("it comes with Kubernetes {}, and the cluster runs {version}", Version(*field.versions.start()))
            }
            None => format!("remove it: Kubernetes {} was the last to have it", Version(*field.versions.end())),
        },
        Guess::Slip(field, _) => format!("write `{field}`"),
        Guess::Above(path) => format!("move `{name}` up: it is a field of {path}"),
        Guess::Below(field) => format!("move `{name}` down, under `{field}`"),
        Guess::Nothing(Some(field)) => format!("remove it; the nearest field is `{field}`"),
        Guess::Nothing(None) => {
            let fields: Vec<_> = record.fields(version).map(|field| &*field.name).collect();
            match spelling::nearest(name, fields.iter().copied()) {
                Some((field, _)) if fields.len() > FEW => {
                    format!("remove it; no field is like it, and the nearest is `{field}`")
                }
                Some(_) => format!("remove it; the fields here are `{}`", fields.join("`, `")),
                None => "remove it; there are no fields here".to_owned(),
            }
        }
    }
}
