//! From the validator's errors to findings on the lines of the values. What rests on an unknown value is none.

use boon::{ErrorKind, InstanceToken, ValidationError};

use super::compile::Schema;
use crate::finding::{Findings, Severity};
use crate::frontend::helm::dependencies::Part;
use crate::frontend::helm::render::Certainty;
use crate::model::Release;
use crate::spelling;
use crate::template::{Origin, Rank, Value};

type Error<'e> = ValidationError<'e, 'e>;

pub(super) struct Judge<'a> {
    pub(super) schema: &'a Schema,
    pub(super) part: &'a Part,
    pub(super) release: &'a Release,
    pub(super) certainty: Certainty,
    pub(super) values: &'a Value,
}

struct Fault {
    /// `image.tag`
    path: String,
    /// What follows the path in a message. It quotes no value, since any may be a secret.
    words: String,
    origin: Origin,
    help: Option<String>,
    /// A value is wanted that the chart leaves to its user.
    is_want: bool,
}

/// A value that an error is about.
struct Subject {
    path: String,
    value: Value,
    key_origin: Origin,
}

impl Subject {
    fn field(&self, key: &str) -> Self {
        let entry = self.value.as_map().and_then(|map| map.borrow().get(key).cloned());
        let (key_origin, value) = entry.map(|entry| (entry.key_origin, entry.value)).unwrap_or_default();
        Self {
            path: if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) },
            value,
            key_origin,
        }
    }

    fn item(&self, index: usize) -> Self {
        let value = self.value.as_list().and_then(|items| items.get(index)).cloned().unwrap_or_default();
        Self { path: format!("{}[{index}]", self.path), key_origin: value.origin.clone(), value }
    }

    fn fault(&self, words: impl Into<String>) -> Fault {
        let is_collection = self.value.as_map().is_some() || self.value.as_list().is_some();
        let has_key = is_collection && !self.key_origin.is_none();
        let origin = if has_key { &self.key_origin } else { &self.value.origin }.clone();
        Fault { path: self.path.clone(), words: words.into(), origin, help: None, is_want: self.value.truth().is_no() }
    }
}

fn is_known(value: &Value) -> bool {
    let is_known_map =
        value.as_map().is_none_or(|map| !map.is_open() && map.borrow().values().all(|entry| is_known(&entry.value)));
    !value.is_partial() && is_known_map && value.as_list().unwrap_or_default().iter().all(is_known)
}

impl Judge<'_> {
    /// Tells whether it has found anything.
    pub(super) fn report(&self, error: &Error<'_>, findings: &mut Findings) -> bool {
        let mut faults = Vec::new();
        self.collect(error, is_known(self.values), &mut faults);
        let is_installed = self.certainty == Certainty::Installed;
        faults.retain(|fault| is_installed || !fault.is_want);
        let is_certain = is_installed && !self.release.possible && self.part.is_on.is_yes();
        for fault in &faults {
            // A default is for the release to override, unless the chart is judged by itself.
            let own = fault.origin.place().filter(|_| fault.origin.rank() >= Rank::Default);
            let subject = if fault.path.is_empty() { "the values".to_owned() } else { format!("`{}`", fault.path) };
            let message = format!("the schema of chart {} refuses {subject}: {}", self.part.name, fault.words);
            let place = own.unwrap_or_else(|| self.release.place.clone());
            let finding = findings.under("value-breaks-schema").report(Severity::error_if(is_certain), place, message);
            finding.related(self.release.place.clone(), format!("given to {}", self.release.label));
            finding.discriminator(&fault.path);
            finding.help(fault.help.as_deref().unwrap_or("give it a value that `values.schema.json` allows"));
        }
        !faults.is_empty()
    }

    fn subject(&self, error: &Error<'_>) -> Subject {
        let top = Subject { path: String::new(), value: self.values.clone(), key_origin: Origin::default() };
        error.instance_location.tokens.iter().fold(top, |subject, token| match token {
            InstanceToken::Prop(key) => subject.field(key),
            InstanceToken::Item(index) => subject.item(*index),
        })
    }

    fn collect(&self, error: &Error<'_>, is_all_known: bool, faults: &mut Vec<Fault>) {
        let subject = self.subject(error);
        let is_conditional = || error.schema_url.split('/').any(|word| matches!(word, "then" | "else"));
        if subject.value.is_partial() || (!is_all_known && is_conditional()) {
            return;
        }
        let is_open = subject.value.as_map().is_some_and(|map| map.is_open());
        match &error.kind {
            ErrorKind::Group | ErrorKind::Schema { .. } | ErrorKind::Reference { .. } | ErrorKind::AllOf => {
                error.causes.iter().for_each(|cause| self.collect(cause, is_all_known, faults));
            }
            ErrorKind::AdditionalProperties { got } => {
                // An unknown value may be a null that deletes its key.
                let extra = got.iter().filter(|key| !subject.field(key).value.is_unknown());
                faults.extend(extra.map(|key| self.extra_key(&subject, key, error)));
            }
            ErrorKind::Required { want: missing }
            | ErrorKind::Dependency { missing, .. }
            | ErrorKind::DependentRequired { missing, .. } => {
                for key in missing.iter().filter(|_| !is_open) {
                    let path = subject.field(key).path;
                    let origin = Some(subject.key_origin.clone()).filter(|own| own.rank() == Rank::Given);
                    let words = "it is required, and not set".to_owned();
                    let help = Some(self.release.spelling.how_to_set(&path, "…"));
                    faults.push(Fault { path, words, origin: origin.unwrap_or_default(), help, is_want: true });
                }
            }
            ErrorKind::Type { .. } => faults.push(subject.fault(words(&error.kind))),
            _ if !is_known(&subject.value) => {}
            ErrorKind::AnyOf | ErrorKind::OneOf(None) => self.collect_choice(error, &subject, is_all_known, faults),
            kind => faults.push(subject.fault(words(kind))),
        }
    }

    /// If only one of the choices takes a value of this type, its faults say more than that none fits.
    fn collect_choice(&self, error: &Error<'_>, subject: &Subject, is_all_known: bool, faults: &mut Vec<Fault>) {
        let depth = error.instance_location.tokens.len();
        let mut fitting = error.causes.iter().filter(|choice| !is_wrong_type(choice, depth));
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => self.collect(only, is_all_known, faults),
            _ => {
                let mut inner = Vec::new();
                error.causes.iter().for_each(|choice| self.collect(choice, is_all_known, &mut inner));
                let mut fault = subject.fault("it has none of the forms that are allowed");
                fault.is_want |= inner.iter().any(|own| own.is_want);
                faults.push(fault);
            }
        }
    }

    fn extra_key(&self, map: &Subject, key: &str, error: &Error<'_>) -> Fault {
        let allowed = self.schema.at(error.schema_url).and_then(|schema| schema.get("properties")?.as_object());
        let meant = spelling::meant(key, allowed.into_iter().flat_map(|fields| fields.keys()).map(String::as_str));
        let help = match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if key == "global" => "allow it in the schema: Helm gives that key to every dependency".to_owned(),
            None => "remove it, or move it to where the chart expects it".to_owned(),
        };
        let Subject { path, key_origin, .. } = map.field(key);
        Fault { path, words: "it allows no such key".to_owned(), origin: key_origin, help: Some(help), is_want: false }
    }
}

/// Whether the value at that depth is refused for its type alone.
fn is_wrong_type(error: &Error<'_>, depth: usize) -> bool {
    let is_wrapper = matches!(error.kind, ErrorKind::Group | ErrorKind::Reference { .. } | ErrorKind::AllOf);
    error.instance_location.tokens.len() == depth
        && (matches!(error.kind, ErrorKind::Type { .. })
            || (is_wrapper && error.causes.iter().any(|cause| is_wrong_type(cause, depth))))
}

fn words(kind: &ErrorKind<'_, '_>) -> String {
    match kind {
        ErrorKind::Type { got, want } => {
            let wanted: Vec<_> = want.iter().map(|own| own.to_string()).collect();
            format!("it must be of type {}, and is of type {got}", wanted.join(" or "))
        }
        ErrorKind::FalseSchema => "it allows no such value".to_owned(),
        ErrorKind::Not => "it has a form that is ruled out".to_owned(),
        ErrorKind::OneOf(_) => "it has several forms of which only one is allowed".to_owned(),
        ErrorKind::Pattern { want, .. } => format!("it must match `{want}`"),
        ErrorKind::Format { want, .. } => format!("it must have the format `{want}`"),
        ErrorKind::Minimum { want, .. } => format!("it must be at least {want}"),
        ErrorKind::Maximum { want, .. } => format!("it must be at most {want}"),
        ErrorKind::ExclusiveMinimum { want, .. } => format!("it must be more than {want}"),
        ErrorKind::ExclusiveMaximum { want, .. } => format!("it must be less than {want}"),
        ErrorKind::MultipleOf { want, .. } => format!("it must be a multiple of {want}"),
        other => other.to_string(),
    }
}
