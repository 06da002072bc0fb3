//! CEL's values, and the ways in which an evaluation ends without one.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::rc::Rc;

use crate::syntax::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Halt {
    /// It rests on a value that the files do not give.
    Unknown,
    /// The API server's evaluation fails too, for this reason.
    Failed(Rc<str>),
    /// ekslint lacks this.
    Lacks(Rc<str>),
}

impl Halt {
    pub(super) fn lacks(what: &str) -> Self {
        Self::Lacks(what.into())
    }

    pub(super) fn failed(why: &str) -> Self {
        Self::Failed(why.into())
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("it reads a value that the files do not give"),
            Self::Failed(why) => f.write_str(why),
            Self::Lacks(what) => write!(f, "ekslint lacks {what}"),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Datum {
    /// Whatever reads it halts.
    Halted(Halt),
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    Bytes(Rc<[u8]>),
    List(Rc<[Self]>),
    Map(Rc<Map>),
    Optional(Option<Rc<Self>>),
    Duration(jiff::SignedDuration),
    Time(jiff::Timestamp),
    Quantity(f64),
    Url(Rc<url::Url>),
    Address(IpAddr),
    Range(ipnet::IpNet),
    Type(&'static str),
}

/// Only strings are keys, as in JSON.
#[derive(Clone, Default)]
pub(crate) struct Map {
    pub(crate) entries: BTreeMap<Rc<str>, Datum>,
    /// It may have further keys.
    pub(crate) is_open: bool,
    /// Where it is written, if it is part of the judged object.
    pub(crate) origin: Option<Value>,
}

impl Map {
    pub(super) fn find(&self, key: &str) -> Result<Option<Datum>, Halt> {
        match self.entries.get(key) {
            None if self.is_open => Err(Halt::Unknown),
            found => found.cloned().map(Datum::known).transpose(),
        }
    }

    pub(super) fn whole(&self) -> Result<&BTreeMap<Rc<str>, Datum>, Halt> {
        if self.is_open { Err(Halt::Unknown) } else { Ok(&self.entries) }
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Map> for Datum {
    fn from(map: Map) -> Self {
        Self::Map(Rc::new(map))
    }
}

impl From<Result<Self, Halt>> for Datum {
    fn from(outcome: Result<Self, Halt>) -> Self {
        outcome.unwrap_or_else(Self::Halted)
    }
}

impl Datum {
    pub(crate) const UNKNOWN: Self = Self::Halted(Halt::Unknown);

    pub(crate) fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>, is_open: bool) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Map { entries, is_open, origin: None }.into()
    }

    pub(super) fn known(self) -> Result<Self, Halt> {
        if let Self::Halted(halt) = self { Err(halt) } else { Ok(self) }
    }

    pub(super) fn truth(self) -> Result<bool, Halt> {
        if let Self::Bool(truth) = self.known()? { Ok(truth) } else { Err(Halt::lacks("a truth for this value")) }
    }

    /// About how many steps it takes to go through it once.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Text(text) => text.len() / 16,
            Self::Bytes(bytes) => bytes.len() / 16,
            Self::List(items) => items.len(),
            _ => 0,
        }
    }

    pub(super) fn type_name(&self) -> Result<&'static str, Halt> {
        Ok(match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "double",
            Self::Text(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Type(_) => "type",
            _ => return Err(Halt::lacks("the name of this type")),
        })
    }

    /// `None` if the two have no order.
    pub(super) fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => Some(left.cmp(right)),
            (Self::Int(left), Self::Int(right)) => Some(left.cmp(right)),
            (Self::Int(left), Self::Float(right)) => (*left as f64).partial_cmp(right),
            (Self::Float(left), Self::Int(right)) => left.partial_cmp(&(*right as f64)),
            (Self::Float(left), Self::Float(right)) => left.partial_cmp(right),
            (Self::Text(left), Self::Text(right)) => Some(left.cmp(right)),
            (Self::Bytes(left), Self::Bytes(right)) => Some(left.cmp(right)),
            (Self::Duration(left), Self::Duration(right)) => Some(left.cmp(right)),
            (Self::Time(left), Self::Time(right)) => Some(left.cmp(right)),
            // `0.3` and `300m` differ in a float's last bits.
            (Self::Quantity(left), Self::Quantity(right)) => match (left - right).abs() <= left.abs() * 1e-14 {
                true => Some(Ordering::Equal),
                false => left.partial_cmp(right),
            },
            _ => None,
        }
    }
}
