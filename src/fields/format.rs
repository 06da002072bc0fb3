//! Strings that a reader parses as it decodes them. A format is one row here, and a type's name in any table.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use crate::model::{Arn, Quantity};

pub(crate) struct Format {
    name: &'static str,
    /// As a message names it.
    pub(super) what: &'static str,
    pub(super) help: &'static str,
    pub(super) takes_numbers: bool,
    pub(super) fits: fn(&str) -> bool,
}

const fn text(name: &'static str, what: &'static str, help: &'static str, fits: fn(&str) -> bool) -> Format {
    Format { name, what, help, takes_numbers: false, fits }
}

static FORMATS: &[Format] = &[
    Format {
        takes_numbers: true,
        ..text(
            "quantity",
            "a quantity",
            "write a number with a suffix such as `m`, `Mi` or `Gi`: `500m`, `2Gi`",
            |text| text.trim().parse::<Quantity>().is_ok(),
        )
    },
    text("bytes", "base64", "encode it with `base64 -w0`", is_base64),
    text("time", "a time", "write it as `2026-01-31T12:00:00Z`", |text| text.parse::<jiff::Timestamp>().is_ok()),
    text("duration", "a duration", "write numbers with the units `h`, `m`, `s` or `ms`: `1h30m`", is_duration),
    text("cidr", "a CIDR", "write an address and a prefix length: `10.0.0.0/16`", |text| {
        text.parse::<ipnet::IpNet>().is_ok()
    }),
    text("arn", "an ARN", "write it as `arn:aws:SERVICE:REGION:ACCOUNT:RESOURCE`", |text| Arn::parse(text).is_some()),
];

pub(super) fn named(name: &str) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.name == name)
}

/// Go skips line breaks, and does not look at the spare bits of the last character.
fn is_base64(text: &str) -> bool {
    const GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    GO.decode(text.replace(['\r', '\n'], "")).is_ok()
}

/// As Go's `time.ParseDuration` takes it.
fn is_duration(text: &str) -> bool {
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
