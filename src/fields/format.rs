//! The forms that a string may be held to. A format is one row here, and a type's name in any table.

use std::net::IpAddr;

use super::cron;
use crate::model::names::{self, DNS_LABEL, DNS_SUBDOMAIN, Form, LABEL_KEY, LABEL_VALUE};
use crate::model::{Arn, Quantity};

pub(crate) struct Format {
    pub(super) name: &'static str,
    pub(super) form: Form,
    pub(super) takes_numbers: bool,
}

const fn of(name: &'static str, form: Form) -> Format {
    Format { name, form, takes_numbers: false }
}

const fn text(name: &'static str, what: &'static str, help: &'static str, fits: fn(&str) -> bool) -> Format {
    of(name, Form { fits, what, help })
}

const fn quantity(name: &'static str, what: &'static str, fits: fn(&str) -> bool) -> Format {
    let help = "write a number with a suffix such as `m`, `Mi` or `Gi`: `500m`, `2Gi`";
    Format { takes_numbers: true, ..text(name, what, help, fits) }
}

const TIME: &str = "write it as `2026-01-31T12:00:00Z`";
const DURATION: &str = "write numbers with the units `h`, `m`, `s` or `ms`: `1h30m`";
const HOST: &str = "write a name in lower case with no scheme, port or path; only its first part may be `*`";
const PERCENT: &str = "write a number with no quotes, or a percentage such as `25%`";

#[rustfmt::skip]
static FORMATS: &[Format] = &[
    quantity("quantity", "a quantity", |text| amount(text).is_some()),
    quantity("amount", "a quantity of zero or more", |text| amount(text) >= Some(0.0)),
    quantity("size", "a quantity above zero", |text| amount(text) > Some(0.0)),
    text("percent", "a percentage", PERCENT, |text| percentage(text).is_some()),
    text("share", "a percentage up to 100", PERCENT, |text| percentage(text).is_some_and(|share| share <= 100)),
    text("bytes", "base64", "encode it with `base64 -w0`", is_base64),
    text("arn", "an ARN", "write it as `arn:aws:SERVICE:REGION:ACCOUNT:RESOURCE`", |text| Arn::parse(text).is_some()),
    text("uuid", "a UUID", "write 32 hexadecimal digits, grouped 8-4-4-4-12", |text| {
        text.bytes().filter(|&byte| byte != b'-').count() == 32 && holds_only(text, b"-", u8::is_ascii_hexdigit)
    }),

    text("time", "a time", TIME, |text| text.parse::<jiff::Timestamp>().is_ok()),
    text("microtime", "a time in microseconds", "write it as `2026-01-31T12:00:00.000000Z`", |text| {
        text.contains('.') && text.parse::<jiff::Timestamp>().is_ok()
    }),
    text("date", "a date", "write it as `2026-01-31`", |text| text.parse::<jiff::civil::Date>().is_ok()),
    text("date-time", "a time", TIME, |text| text.split(['T', 't']).next().is_some_and(|day| {
        day != text && day.parse::<jiff::civil::Date>().is_ok()
    })),
    text("duration", "a duration", DURATION, is_duration),
    // A CRD's format takes any text with a number and a unit in it, days and weeks too.
    text("any-duration", "a duration", DURATION, |text| {
        text == "0" || (text.contains(|each: char| each.is_ascii_digit()) && text.contains(char::is_alphabetic))
    }),
    text("cron", "a schedule", "write five fields, from the minute to the day of the week: `30 2 * * 1-5`", cron::is_valid),
    text("zoneless", "free of a time zone", "move the zone to `timeZone`", |text| !text.contains("TZ")),
    text("zone", "a time zone", "write a name such as `Europe/London` or `Etc/UTC`", |text| {
        !text.eq_ignore_ascii_case("local") && holds_only(text, b"/_+-.", u8::is_ascii_alphanumeric)
            && text.split('/').all(|part| part.starts_with(char::is_alphabetic))
    }),

    of("label", DNS_LABEL),
    of("subdomain", DNS_SUBDOMAIN),
    of("labelkey", LABEL_KEY),
    of("labelvalue", LABEL_VALUE),
    of("segment", names::PATH_SEGMENT),
    of("optional", Form { fits: |text| text.is_empty() || (DNS_SUBDOMAIN.fits)(text), ..DNS_SUBDOMAIN }),
    of("prefix", Form { fits: |text| names::begins(text, DNS_SUBDOMAIN), ..DNS_SUBDOMAIN }),
    of("fqdn", Form { fits: |text| (DNS_SUBDOMAIN.fits)(text.strip_suffix('.').unwrap_or(text)), ..DNS_SUBDOMAIN }),
    of("annotationkey", Form { fits: |text| in_any_case(text, LABEL_KEY), ..LABEL_KEY }),
    text("driver", "a driver's name", "use at most 63 letters, digits, and inner hyphens and dots", |text| {
        text.len() <= 63 && in_any_case(text, DNS_SUBDOMAIN)
    }),
    text("kind", "a kind's name", "use at most 63 letters, digits and inner hyphens", |text| {
        in_any_case(text, names::LETTER_FIRST_LABEL)
    }),
    text("qualified", "a domain of three parts or more", "write one such as `pods.example.com`", |text| {
        (DNS_SUBDOMAIN.fits)(text) && text.split('.').count() >= 3
    }),
    text("portname", "a port's name", "use at most 15 lower-case letters, digits and single inner hyphens; a number takes no quotes", |text| {
        text.len() <= 15 && (DNS_LABEL.fits)(text) && text.contains(char::is_alphabetic) && !text.contains("--")
    }),
    text("resource", "a container's resource", "write `cpu`, `memory`, `ephemeral-storage`, or a name such as `nvidia.com/gpu`", |text| {
        matches!(text, "cpu" | "memory" | "ephemeral-storage") || text.starts_with("hugepages-")
            || (text.contains('/') && (LABEL_KEY.fits)(text))
    }),
    text("quota", "a resource that can be limited", "write one such as `requests.cpu`, `limits.memory` or `count/jobs.batch`", |text| {
        let name = text.strip_prefix("requests.").or(text.strip_prefix("limits.")).unwrap_or(text);
        matches!(name, "cpu" | "memory" | "storage" | "ephemeral-storage" | "pods" | "services" | "secrets" | "configmaps")
            || matches!(name, "resourcequotas" | "replicationcontrollers" | "persistentvolumeclaims")
            || matches!(name, "services.nodeports" | "services.loadbalancers")
            || name.starts_with("hugepages-") || (text.contains('/') && (LABEL_KEY.fits)(text))
    }),
    text("configkey", "a key for data", "use at most 253 letters, digits, `-`, `_` and `.`", |text| {
        text.len() <= 253 && holds_only(text, b"-_.", u8::is_ascii_alphanumeric) && text != "." && !text.starts_with("..")
    }),
    text("envname", "a variable's name", "use printable ASCII other than `=`", |text| {
        holds_only(text, b" ", u8::is_ascii_graphic) && !text.contains('=')
    }),
    text("oldenvname", "a variable's name before Kubernetes 1.32", "use letters, digits, `-`, `_` and `.`, with no digit first", |text| {
        holds_only(text, b"-_.", u8::is_ascii_alphanumeric) && !text.starts_with(char::is_numeric)
    }),
    text("header", "a header's name", "use letters, digits and hyphens", |text| holds_only(text, b"-", u8::is_ascii_alphanumeric)),
    text("trimmed", "free of blanks at its ends", "remove the blanks", |text| text.trim() == text),
    text("envfield", "a field that a variable can take", "write one such as `metadata.name`, `status.podIP` or `metadata.labels['KEY']`", |text| {
        is_pod_field(text) || matches!(text, "spec.nodeName" | "spec.host" | "spec.serviceAccountName")
            || matches!(text, "status.hostIP" | "status.hostIPs" | "status.podIP" | "status.podIPs")
    }),
    text("filefield", "a field that a file can take", "write one such as `metadata.name` or `metadata.labels`", |text| {
        is_pod_field(text) || matches!(text, "metadata.labels" | "metadata.annotations")
    }),

    text("absolute", "an absolute path", "start it with `/`", |text| text.starts_with('/')),
    text("forward", "a path without `..`", "write the path that it leads to", is_forward),
    text("relative", "a relative path without `..`", "remove any leading `/`, and any `..`", is_relative),
    text("projected", "a relative path without `..`", "remove any leading `/`, and any `..`", |text| {
        is_relative(text) && !text.starts_with("..")
    }),
    text("plainpath", "a normalised path", "remove any `//`, `/./`, `/../` and `%2f`", |text| {
        !["//", "/./", "/../", "%2f", "%2F"].iter().any(|part| text.contains(part))
            && !text.ends_with("/.") && !text.ends_with("/..")
    }),

    of("cidr", names::CIDR),
    of("range", Form { fits: is_range, ..names::CIDR }),
    of("ip", Form { fits: is_address, ..names::ADDRESS }),
    text("clusterip", "an IP address or `None`", "write `None`, or leave it out", |text| text == "None" || is_address(text)),
    text("wildcard", "a host name", HOST, is_host),
    text("host", "a host name", HOST, |text| is_host(text) && text.parse::<IpAddr>().is_err()),
    text("search", "a search domain", DNS_SUBDOMAIN.help, |text| {
        text.len() <= 254 && holds_only(text, b"-_.", |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    }),
    text("uri", "a URI", "write it with a scheme: `https://example.com`", |text| text.contains(':') || text.starts_with(['/', '*'])),
    text("https", "an HTTPS URL with no query", "write it as `https://HOST/PATH`", |text| {
        text.get(..8).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https://"))
            && text.split_once('?').is_none_or(|(_, query)| query.is_empty())
    }),
];

pub(super) fn named(name: &str) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.name == name)
}

fn amount(text: &str) -> Option<f64> {
    text.trim().parse::<Quantity>().ok().map(|quantity| quantity.0)
}

fn percentage(text: &str) -> Option<u64> {
    text.strip_suffix('%').filter(|digits| holds_only(digits, b"", u8::is_ascii_digit))?.parse().ok()
}

/// False for an empty text.
fn holds_only(text: &str, marks: &[u8], class: fn(&u8) -> bool) -> bool {
    !text.is_empty() && text.bytes().all(|byte| class(&byte) || marks.contains(&byte))
}

fn in_any_case(text: &str, form: Form) -> bool {
    (form.fits)(text) || (form.fits)(&text.to_ascii_lowercase())
}

fn is_pod_field(text: &str) -> bool {
    let is_keyed = |map| text.strip_prefix(map).is_some_and(|key: &str| key.ends_with("']"));
    matches!(text, "metadata.name" | "metadata.namespace" | "metadata.uid")
        || ["metadata.labels['", "metadata.annotations['"].into_iter().any(is_keyed)
}

fn is_forward(text: &str) -> bool {
    text.split('/').all(|step| step != "..")
}

fn is_relative(text: &str) -> bool {
    !text.starts_with('/') && is_forward(text)
}

fn is_host(text: &str) -> bool {
    text.len() <= 253 && (DNS_SUBDOMAIN.fits)(text.strip_prefix("*.").unwrap_or(text))
}

/// Kubernetes lets leading zeros pass.
fn is_address(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok()
        || (text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok()))
}

fn is_range(text: &str) -> bool {
    text.trim().split_once('/').is_some_and(|(address, length)| {
        let longest = if address.contains(':') { 128 } else { 32 };
        is_address(address) && length.parse::<u8>().is_ok_and(|length| length <= longest)
    })
}

/// Go skips line breaks, and does not look at the spare bits of the last character.
fn is_base64(text: &str) -> bool {
    let symbols = || text.bytes().filter(|byte| !b"\r\n".contains(byte));
    let padding = || symbols().skip_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte));
    symbols().count() % 4 == 0 && padding().count() <= 2 && padding().all(|byte| byte == b'=')
}

/// As Go's `time.ParseDuration` takes it.
pub(super) fn is_duration(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut units = unsigned.split(is_numeric).filter(|unit| !unit.is_empty());
    let mut numbers = unsigned.split(|character| !is_numeric(character)).filter(|number| !number.is_empty());
    unsigned == "0"
        || (unsigned.starts_with(is_numeric)
            && !unsigned.ends_with(is_numeric)
            && units.all(|unit| matches!(unit, "ns" | "us" | "µs" | "μs" | "ms" | "s" | "m" | "h"))
            && numbers.all(|number| number.parse::<f64>().is_ok()))
}
