//! Which parts of a value are secret, by where they stand in it. The value may be parsed or built.

use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::names::{Named, is_about, is_map_of_secrets, is_slip, is_value_key, looks_like_name};
use super::redact::SHORTEST_BARE;
use super::{MASK, masked, redact, text};
use crate::syntax::{Node, Shape, Span};

/// What is known of a value from the keys above it and beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Open,
    /// A CRD's schema, in which `password` names a field.
    Schema,
    /// Every scalar in it is secret.
    Data,
    Named(Named),
    /// A Secret, or a patch of one.
    Secret,
    /// The `metadata` of a Secret.
    Metadata,
    /// Its `labels` or `annotations`.
    Labels,
    /// A `secretGenerator`, or an item of it.
    Generator,
    /// Its `envs` or `files`, where a literal may have strayed.
    Paths,
}

#[rustfmt::skip]
const METADATA: [&str; 12] = [
    "name", "namespace", "generateName", "ownerReferences", "finalizers", "uid", "resourceVersion", "generation",
    "creationTimestamp", "deletionTimestamp", "managedFields", "selfLink",
];

/// What is known of the documents of a file before any of them is read.
#[derive(Clone, Copy)]
pub(super) struct Screen(Setting);

impl Screen {
    pub(super) const OPEN: Self = Self(Setting::Open);

    pub(super) fn over(self, document: Node<'_>) -> Screened<'_> {
        Screened { node: document, setting: self.0, is_input: false }
    }
}

/// A value that knows which of its parts are secret. Start at a whole object, and step inward from there.
#[derive(Clone, Copy)]
pub(crate) struct Screened<'a> {
    pub(crate) node: Node<'a>,
    setting: Setting,
    /// It is among the values that an object hands to a chart, or the variables that Flux fills in.
    is_input: bool,
}

impl<'a> Screened<'a> {
    pub(crate) fn of(object: Node<'a>) -> Self {
        Self { node: object, setting: Setting::Open, is_input: false }
    }

    /// A patch that is known to be for a Secret, though it may not say so.
    pub(crate) fn of_secret(patch: Node<'a>) -> Self {
        Self { node: patch, setting: Setting::Secret, is_input: false }
    }

    /// Whether it is a scalar that is secret as a whole. One that is not may still hold a secret, as an address does.
    pub(crate) fn is_secret(self) -> bool {
        if matches!(self.node.literal_shape(), Shape::Map | Shape::List | Shape::Null | Shape::Absent) {
            return false;
        }
        let value = || self.node.written().map(Into::into).or_else(|| self.node.scalar()).unwrap_or_default();
        match self.setting {
            Setting::Data | Setting::Secret | Setting::Metadata | Setting::Generator => true,
            Setting::Named(named) => named.hides(&value()),
            Setting::Paths => value().split_once('=').is_some_and(|(_, path)| !path.contains(['.', '/'])),
            Setting::Open | Setting::Labels | Setting::Schema => false,
        }
    }

    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        // In a list of arguments, the one after `--password` is its value.
        self.node.items().scan(None, move |flag: &mut Option<Named>, node| {
            let word = node.written().unwrap_or_default();
            let given = flag.take().filter(|_| self.setting == Setting::Open && !word.starts_with('-'));
            *flag = Some(word).filter(|word| word.starts_with("--") && !word.contains(['=', ' '])).and_then(Named::of);
            Some(Self { node, setting: given.map_or(self.setting, Setting::Named), ..self })
        })
    }

    /// Keys and values. A key is secret where a wrong indent or a lost blank has turned data into one.
    pub(crate) fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        self.screen(self.node.entries())
    }

    fn screen(self, entries: impl Iterator<Item = (Node<'a>, Node<'a>)>) -> impl Iterator<Item = (Self, Self)> {
        let map = Map::of(self);
        entries.map(move |(key, value)| {
            let name = key.written().unwrap_or_default();
            let setting = map.setting_of(name, value);
            let is_guarded = setting == Setting::Data || matches!(map.setting, Setting::Named(_));
            let is_bare = value.literal_shape() == Shape::Null && !is_slip(name, "data") && !is_string_data(name);
            let is_data = is_guarded && (is_bare || name.contains(['=', '@', ' ']));
            let has_lost_blank = map.named.is_some() && name.starts_with("value:");
            let of_key = if is_data || has_lost_blank { Setting::Data } else { Setting::Open };
            let is_input = self.is_input || matches!(name, "values" | "valuesObject" | "parameters" | "substitute");
            (Self { node: key, setting: of_key, is_input: false }, Self { node: value, setting, is_input })
        })
    }

    /// Calls `visit` for each scalar and key, those that a repeated key overrides too.
    pub(super) fn scalars(self, visit: &mut impl FnMut(Self)) {
        match self.node.literal_shape() {
            _ if self.setting == Setting::Schema => {}
            Shape::List => self.items().for_each(|item| item.scalars(visit)),
            Shape::Map => self.screen(self.node.written_entries()).for_each(|(key, value)| {
                visit(key);
                value.scalars(visit);
            }),
            _ => visit(self),
        }
    }

    /// For a string that holds a Secret or a patch of one: how to screen the documents in it.
    pub(super) fn holds_secret(self) -> Option<Screen> {
        let Shape::Text(text) = self.node.literal_shape() else { return None };
        if self.setting == Setting::Secret {
            return Some(Screen(Setting::Secret));
        }
        let is_manifest = names_secret_kind(text) || text.contains("stringData") || text.contains("secretGenerator");
        (is_manifest && self.setting == Setting::Open).then_some(Screen::OPEN)
    }

    /// The value as it may be shown, with [`MASK`] for each secret.
    pub(crate) fn to_json(self) -> serde_json::Value {
        match self.node.literal_shape() {
            _ if self.setting == Setting::Schema => self.node.to_json(),
            Shape::List => self.items().map(Self::to_json).collect(),
            Shape::Map => {
                let name = |key: Self| if key.is_secret() { MASK } else { key.node.written().unwrap_or_default() };
                let without_secret = |key| masked(name(key), text::find(name(key)).into_iter().map(|at| at.range));
                self.entries().map(|(key, value)| (without_secret(key), value.to_json())).collect()
            }
            Shape::Null | Shape::Absent | Shape::Unknown => self.node.to_json(),
            _ if self.is_secret() || self.is_copy_of_secret() => MASK.into(),
            Shape::Text(text) => self.shown(text).into(),
            _ if self.node.scalar().is_some_and(|text| !self.concealed_parts(&text).is_empty()) => MASK.into(),
            _ => self.node.to_json(),
        }
    }

    /// The parts of its text that a build has put into a Secret, as a chart does with a value of any name.
    fn concealed_parts(self, text: &str) -> Vec<Range<usize>> {
        // A chart also puts its name, a host or a port into a Secret, and the other objects that it makes show those.
        let may_be_values = self.is_input || text.contains('\n');
        let place = self.node.place();
        let links = place.links();
        let spans = place.span().into_iter().chain(links.iter().filter_map(|(link, _)| link.span()));
        let secrets = spans.flat_map(Span::concealed_lines);
        let secrets =
            secrets.filter(|secret| may_be_values || (secret.len() >= SHORTEST_BARE && !looks_like_name(secret)));
        let secrets: Vec<_> = secrets.collect();
        let Some(Ok(search)) = (!secrets.is_empty()).then(|| AhoCorasick::new(secrets)) else { return Vec::new() };
        let is_whole = |part: &Range<usize>| {
            !text[..part.start].ends_with(char::is_alphanumeric) && !text[part.end..].starts_with(char::is_alphanumeric)
        };
        let parts = search.find_overlapping_iter(text).map(|found| found.range());
        parts.filter(|part| part.len() >= SHORTEST_BARE || is_whole(part)).collect()
    }

    /// Whether it is written where its file shows it to be secret, as a value that is copied out of a Secret is.
    fn is_copy_of_secret(self) -> bool {
        let Some(value) = self.node.scalar() else { return false };
        self.node.place().span().is_some_and(|span| span.secrets().any(|secret| secret == value))
    }

    fn shown(self, text: &str) -> String {
        // The key `stringData` names a Secret's field, and holds none.
        let may_hold_secret = self.holds_secret().is_some() && !is_string_data(text);
        if may_hold_secret && self.node.embedded().is_some_and(|file| !file.secrets().is_empty()) {
            return MASK.to_owned();
        }
        let shown =
            masked(text, text::find(text).into_iter().map(|found| found.range).chain(self.concealed_parts(text)));
        // A variable that is filled in from a Secret hangs on the place as a link.
        let place = self.node.place();
        let links = place.links();
        if links.is_empty() { shown } else { redact(&shown, links.iter().filter_map(|(link, _)| link.span())) }
    }
}

/// What a map's keys say of each other.
#[derive(Clone, Copy)]
struct Map<'a> {
    node: Node<'a>,
    setting: Setting,
    /// What its `name`, or the `path` of a patch, says of its `value`.
    named: Option<Named>,
    /// It is a Secret's labels or annotations, and a wrong indent has put `data` among them.
    has_stray_data: bool,
}

impl<'a> Map<'a> {
    fn of(Screened { node, setting, .. }: Screened<'a>) -> Self {
        let path = node.get("path").written().filter(|path| path.starts_with('/'));
        let is_patch = path.is_some() && node.get("op").is_set();
        let is_for_data = path.is_some_and(|path| {
            path.starts_with("/stringData") || (setting == Setting::Secret && !path.starts_with("/metadata"))
        });
        let name = node.written_entries().find(|(key, _)| key.written().is_some_and(is_name_key));
        let variable = || node.get("key").written().filter(|key| !key.contains(char::is_lowercase));
        let name = name.and_then(|(_, name)| name.written()).or(path.filter(|_| is_patch)).or_else(variable);
        let setting = match setting {
            Setting::Data | Setting::Schema => setting,
            Setting::Secret if is_patch => Setting::Open,
            _ if is_secret_object(node) => Setting::Secret,
            _ => setting,
        };
        let is_bare = |key| node.get(key).literal_shape() == Shape::Null;
        let has_stray_data = setting == Setting::Labels && (is_bare("data") || is_bare("stringData"));
        Self {
            node,
            setting,
            has_stray_data,
            named: if is_for_data { Some(Named::Secret) } else { name.and_then(Named::of) },
        }
    }

    fn setting_of(self, key: &str, value: Node<'_>) -> Setting {
        let is_nested = || matches!(value.literal_shape(), Shape::Map | Shape::List);
        match (self.setting, key) {
            (Setting::Data | Setting::Schema, _) | (_, "<<") => self.setting,
            (Setting::Secret, "apiVersion" | "kind" | "type" | "immutable" | "sops" | "$patch") => Setting::Open,
            (Setting::Secret, "items") => Setting::Secret,
            (Setting::Secret, "metadata") => Setting::Metadata,
            (Setting::Secret | Setting::Metadata, "labels" | "annotations") => Setting::Labels,
            (Setting::Secret | Setting::Metadata, _) if METADATA.contains(&key) => Setting::Open,
            (Setting::Generator, "name" | "namespace" | "type" | "behavior" | "options") => Setting::Open,
            (Setting::Generator, "env" | "envs" | "files") => Setting::Paths,
            (Setting::Secret | Setting::Metadata | Setting::Generator, _) => Setting::Data,
            // kubectl keeps a copy of the whole object, data included, in an annotation.
            (Setting::Labels, _) if is_nested() || key.ends_with("/last-applied-configuration") => Setting::Data,
            (Setting::Labels, _) if self.has_stray_data => Setting::Data,
            (Setting::Named(_), _) if !is_about(key) && (!is_nested() || is_value_key(key)) => self.setting,
            (Setting::Named(_), "data") if value.literal_shape() == Shape::Map => Setting::Data,
            (_, "openAPIV3Schema") => Setting::Schema,
            (_, "patch") if self.node.at("target.kind").written() == Some("Secret") => Setting::Secret,
            // An ExternalSecret names the key that it fills.
            (_, "secretKey") if self.node.get("remoteRef").is_set() => Setting::Open,
            _ if is_string_data(key) => Setting::Data,
            _ if is_slip(key, "secretGenerator") => Setting::Generator,
            _ => match self.named {
                Some(Named::Secret) if is_value_key(key) && is_nested() && !key.ends_with('s') => Setting::Data,
                Some(named) if is_value_key(key) || (key == "valueFrom" && !is_nested()) => Setting::Named(named),
                _ => by_name(key, value),
            },
        }
    }
}

fn by_name(key: &str, value: Node<'_>) -> Setting {
    let is_map = |node: Node<'_>| node.literal_shape() == Shape::Map;
    if is_map(value) && (is_map_of_secrets(key) || (key == "secret" && is_map(value.get("data")))) {
        return Setting::Named(Named::SecretOrName);
    }
    match Named::of(key) {
        // `secret: {secretName: …}` and its like hold settings, whose own keys speak for them.
        Some(Named::SecretOrName) if is_map(value) => Setting::Open,
        Some(named) => Setting::Named(named),
        None if key == "key" && value.written().is_some_and(looks_random) => Setting::Data,
        None => Setting::Open,
    }
}

/// A bare `key` nearly always names a label or an entry, and such a name has few digits.
fn looks_random(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    value.len() >= 16 && digits >= 3 && !value.contains(['/', '.', '_', '-', ':', '{']) && !looks_like_name(value)
}

fn is_name_key(key: &str) -> bool {
    is_slip(key, "name") || key == "ParameterKey"
}

fn is_string_data(key: &str) -> bool {
    is_slip(key, "stringData")
}

/// Whether a map is a Secret, even with a slip in its `kind` or none at all. A reference to a Secret is not one.
fn is_secret_object(map: Node<'_>) -> bool {
    let (mut says_so, mut has_body) = (false, false);
    for (key, value) in map.written_entries() {
        let (key, value) = (key.written().unwrap_or_default(), value.written().unwrap_or_default());
        let is_of_secret = ["Opaque", "kubernetes.io/tls", "kubernetes.io/dockerconfigjson"].contains(&value);
        says_so |= (is_slip(value, "Secret") || value == "SecretList") && is_slip(key, "kind");
        says_so |=
            key == "type" && is_of_secret && map.get("data").literal_shape() == Shape::Map && !map.get("kind").is_set();
        has_body |= matches!(key, "metadata" | "data" | "items") || is_string_data(key);
    }
    says_so && (has_body || (map.get("apiVersion").is_set() && !map.get("name").is_set()))
}

pub(super) fn names_secret_kind(text: &str) -> bool {
    let punctuation = [' ', '\t', '"', '\'', '\\', ':', '='];
    text.match_indices("ecret").any(|(at, _)| {
        let before = text[..at].strip_suffix(['S', 's']).unwrap_or_default().trim_end_matches(punctuation);
        before.ends_with("kind") || before.ends_with("Kind")
    })
}
