//! Conversions, and Kubernetes' libraries for quantities, URLs and addresses.

use std::net::IpAddr;
use std::rc::Rc;

use ipnet::IpNet;

use super::Datum::{Address, Bool, Bytes, Duration, Float, Int, List, Map, Optional, Quantity, Range, Text, Time, Url};
use super::evaluate::Outcome;
use super::{Datum, Halt};
use crate::model;

impl Datum {
    /// As Go writes one: `1h30m`.
    pub(crate) fn duration(text: &str) -> Option<Self> {
        if text == "0" { "0s" } else { text }.parse().ok().map(Duration)
    }
}

/// The `url` crate mends much that Go refuses or keeps, so only a plain URL is taken.
fn plain_url(text: &str) -> Option<url::Url> {
    url::Url::parse(text).ok().filter(|url| url.has_host() && [text, &format!("{text}/")].contains(&url.as_str()))
}

/// `None` if ekslint has no such function for these operands.
pub(super) fn apply(name: &str, operands: &[Datum]) -> Option<Outcome> {
    let parsed = |value: Option<Datum>| Some(value.ok_or_else(|| Halt::failed(&format!("`{name}` refuses the text"))));
    let quantity = |text: &str| text.parse::<model::Quantity>().ok().map(|quantity| Quantity(quantity.0));
    Some(Ok(match (name, operands) {
        ("size", [Text(text)]) => Int(text.chars().count() as i64),
        ("size", [Bytes(bytes)]) => Int(bytes.len() as i64),
        ("size", [List(items)]) => Int(items.len() as i64),
        ("size", [Map(map)]) => return Some(map.whole().map(|entries| Int(entries.len() as i64))),
        ("type", [value]) => return Some(value.type_name().map(Datum::Type)),
        ("dyn", [value])
        | ("int", [value @ Int(_)])
        | ("double", [value @ Float(_)])
        | ("string", [value @ Text(_)])
        | ("bool", [value @ Bool(_)])
        | ("duration", [value @ Duration(_)])
        | ("timestamp", [value @ Time(_)]) => value.clone(),
        ("int", [Text(text)]) => return parsed(text.parse().ok().map(Int)),
        ("int", [Float(value)]) if value.abs() < 9e18 => Int(*value as i64),
        ("double", [Int(value)]) => Float(*value as f64),
        ("double", [Text(text)]) => Float(text.parse().ok()?),
        ("bool", [Text(text)]) => Bool(text.parse().ok()?),
        ("string", [Int(value)]) => Text(value.to_string().into()),
        ("string", [Bool(value)]) => Text(value.to_string().into()),
        ("string", [Bytes(bytes)]) => str::from_utf8(bytes).ok()?.into(),
        ("bytes", [Text(text)]) => Bytes(text.as_bytes().into()),
        ("duration", [Text(text)]) => Datum::duration(text)?,
        ("timestamp", [Text(text)]) => Time(text.parse().ok()?),
        ("getHours", [Duration(length)]) => Int(length.as_hours()),
        ("getMinutes", [Duration(length)]) => Int(length.as_mins()),
        ("getSeconds", [Duration(length)]) => Int(length.as_secs()),

        ("optional.of", [value]) => Optional(Some(Rc::new(value.clone()))),
        ("optional.none", []) => Optional(None),
        ("hasValue", [Optional(value)]) => Bool(value.is_some()),
        ("value", [Optional(value)]) => {
            return Some(value.as_deref().cloned().ok_or_else(|| Halt::failed("optional.none() dereference")));
        }

        ("isQuantity", [Text(text)]) => Bool(quantity(text).is_some()),
        ("quantity", [Text(text)]) => return parsed(quantity(text)),
        ("asApproximateFloat", [Quantity(value)]) => Float(*value),
        ("asInteger", [Quantity(value)]) if value.fract() == 0.0 && value.abs() < 9e15 => Int(*value as i64),
        ("sign", [Quantity(value)]) => Int(value.partial_cmp(&0.0)? as i64),
        ("add", [Quantity(left), Quantity(right)]) => Quantity(left + right),
        ("sub", [Quantity(left), Quantity(right)]) => Quantity(left - right),

        ("isURL", [Text(text)]) if !text.starts_with(['/', '*']) && !text.contains(':') => Bool(false),
        ("isURL", [Text(text)]) => Bool(plain_url(text).map(|_| true)?),
        ("url", [Text(text)]) => Url(Rc::new(plain_url(text)?)),
        ("getScheme", [Url(url)]) => url.scheme().into(),
        ("getHost", [Url(url)]) => url[url::Position::BeforeHost..url::Position::AfterPort].into(),
        ("getHostname", [Url(url)]) => url.host_str()?.trim_matches(['[', ']']).into(),
        ("getPort", [Url(url)]) => url[url::Position::BeforePort..url::Position::AfterPort].into(),

        ("isIP", [Text(text)]) => Bool(text.parse::<IpAddr>().is_ok()),
        ("isCIDR", [Text(text)]) => Bool(text.parse::<IpNet>().is_ok()),
        ("ip", [Text(text)]) => return parsed(text.parse().ok().map(Address)),
        ("cidr", [Text(text)]) => return parsed(text.parse().ok().map(Range)),
        ("ip", [Range(range)]) => Address(range.addr()),
        ("family", [Address(address)]) => Int(if address.is_ipv4() { 4 } else { 6 }),
        ("isLoopback", [Address(address)]) => Bool(address.is_loopback()),
        ("isUnspecified", [Address(address)]) => Bool(address.is_unspecified()),
        ("masked", [Range(range)]) => Range(range.trunc()),
        ("prefixLength", [Range(range)]) => Int(range.prefix_len().into()),
        ("containsIP", [Range(range), Address(address)]) => Bool(range.contains(address)),
        ("containsIP", [Range(range), Text(text)]) => Bool(range.contains(&text.parse::<IpAddr>().ok()?)),
        ("containsCIDR", [Range(range), Range(inner)]) => Bool(range.contains(inner)),
        ("containsCIDR", [Range(range), Text(text)]) => Bool(range.contains(&text.parse::<IpNet>().ok()?)),
        _ => return None,
    }))
}
