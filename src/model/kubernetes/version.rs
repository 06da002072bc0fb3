//! Kubernetes versions.

use std::fmt;
use std::str::FromStr;

/// The minor release 1.N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Version(pub(crate) u16);

impl FromStr for Version {
    type Err = &'static str;

    /// Also takes `v1.33` and `1.33.2`. Where a tool is stricter, a rule of that tool's says so.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let rest = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.").unwrap_or_default();
        let minor = rest.split('.').next().and_then(|minor| minor.parse().ok());
        minor.map(Self).ok_or("not a Kubernetes version; write one such as \"1.33\"")
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}
