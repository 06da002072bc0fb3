//! Sprig's functions on paths and addresses, from Go's `path` and `net/url`.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::Param::{Dict, String as Str};
use super::{Function, Outcome};
use crate::template::{Failure, Map, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("base", &[Str], |_, a| Ok(base(a[0].str()).into())),
    Function::new("dir", &[Str], |_, a| Ok(clean(a[0].str().trim_end_matches(|character| character != '/')).into())),
    Function::new("clean", &[Str], |_, a| Ok(clean(a[0].str()).into())),
    Function::new("ext", &[Str], |_, a| Ok(extension(a[0].str()).into())),
    Function::new("isAbs", &[Str], |_, a| Ok(a[0].str().starts_with('/').into())),
    Function::new("urlParse", &[Str], |_, a| parse_url(&a[0])),
    Function::new("urlJoin", &[Dict], |_, a| Ok(join_url(&a[0].map()))),
];

fn base(path: &str) -> &str {
    let name = path.rsplit('/').find(|name| !name.is_empty());
    name.unwrap_or(if path.is_empty() { "." } else { "/" })
}

fn clean(path: &str) -> String {
    path_clean::clean(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn extension(path: &str) -> &str {
    path.rfind(['.', '/']).map(|at| &path[at..]).filter(|end| end.starts_with('.')).unwrap_or_default()
}

/// The crate `url` will not do: it refuses an address with no scheme, and rewrites hosts, ports and paths.
fn parse_url(address: &Value) -> Outcome {
    let (rest, fragment) = address.str().split_once('#').unwrap_or((address.str(), ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let is_scheme = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    let (scheme, rest) = rest.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", rest));
    let (opaque, rest) = if !scheme.is_empty() && !rest.starts_with('/') { (rest, "") } else { ("", rest) };
    let (authority, path) =
        rest.strip_prefix("//").map_or(("", rest), |rest| rest.split_at(rest.find('/').unwrap_or(rest.len())));
    if authority.is_empty() && path.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(
            Failure::new("unable to parse url: first path segment in URL cannot contain colon").blaming(address)
        );
    }
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let has_port = |(_, port): &(&str, &str)| port.bytes().all(|digit| digit.is_ascii_digit());
    let name = host.rsplit_once(':').filter(has_port).map_or(host, |(name, _)| name).trim_matches(['[', ']']);
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let parts = [
        ("scheme", &*scheme.to_lowercase()),
        ("host", host),
        ("hostname", name),
        ("path", &decoded(path)),
        ("query", query),
        ("opaque", opaque),
        ("fragment", &decoded(fragment)),
        ("userinfo", user),
    ];
    let part = |text: &str| Value::from(text).with_origin(address.whole_origin().computed());
    Ok(parts.into_iter().fold(Map::default(), |map, (key, text)| map.with(key, part(text))).into())
}

fn join_url(parts: &Map) -> Value {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'?');
    if parts.borrow().values().any(|entry| entry.value.is_partial()) {
        return Value::unknown();
    }
    let part = |key| parts.get(key).unwrap_or_default().str().to_owned();
    let marked = |before: &str, text: &str, after: &str| {
        if text.is_empty() { String::new() } else { [before, text, after].concat() }
    };
    let escaped = |key| utf8_percent_encode(&part(key), ESCAPED).to_string();
    let mut address = marked("", &part("scheme"), ":") + &part("opaque");
    if part("opaque").is_empty() {
        let authority = marked("", &part("userinfo"), "@") + &part("host");
        let path = escaped("path");
        address += if !authority.is_empty() || (!address.is_empty() && !path.is_empty()) { "//" } else { "" };
        address += &authority;
        address += &marked(if authority.is_empty() || path.starts_with('/') { "" } else { "/" }, &path, "");
    }
    (address + &marked("?", &part("query"), "") + &marked("#", &escaped("fragment"), "")).into()
}
