//! A baseline: the findings and the skips that a team has accepted for now.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Cause, Finding, Unchecked};
use crate::Error;

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Baseline {
    version: u32,
    findings: Vec<Held>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<HeldSkip>,
}

/// Only the fingerprint is compared. The rest is for whoever reviews the file, and names no line, since lines move.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Held {
    file: String,
    rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    object: Option<String>,
    fingerprint: String,
}

/// The file and the cause are compared. A reason may be reworded, so it is only for whoever reviews the file.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct HeldSkip {
    file: String,
    cause: Cause,
    reason: String,
}

impl Baseline {
    pub(crate) fn of(findings: &[Finding], skips: &[Unchecked], name: impl Fn(&Path) -> String) -> Self {
        let held = findings.iter().map(|finding| Held {
            file: name(&finding.location.path),
            rule: finding.rule.clone(),
            object: finding.object.clone(),
            fingerprint: finding.fingerprint.clone(),
        });
        let mut findings: Vec<_> = held.collect();
        findings.sort();
        let hold =
            |skip: &Unchecked| HeldSkip { file: name(&skip.path), cause: skip.cause, reason: skip.reason.clone() };
        let mut unchecked: Vec<_> = skips.iter().map(hold).collect();
        unchecked.sort();
        Self { version: VERSION, findings, unchecked }
    }

    #[allow(clippy::disallowed_methods, reason = "a flag names the baseline, which is no part of a project")]
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let refusal = |cause: String| Error::at(path, format!("{cause}; `--write-baseline` writes a baseline"));
        let bytes = std::fs::read(path).map_err(|cause| refusal(cause.to_string()))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let malformed = |cause| refusal(format!("not a baseline: {cause}"));
        match serde_json::from_str::<Versioned>(&text).map_err(malformed)?.version {
            VERSION => serde_json::from_str(&text).map_err(malformed),
            other => Err(refusal(format!("a baseline of version {other}, and this ekslint reads version {VERSION}"))),
        }
    }

    pub(crate) fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    /// Drops the findings that it holds, each as often as it is held. Returns how many.
    pub(crate) fn subtract_from(&self, findings: &mut Vec<Finding>) -> usize {
        let mut held: HashMap<&str, Vec<&Held>> = HashMap::new();
        self.findings.iter().for_each(|item| held.entry(&item.fingerprint).or_default().push(item));
        let before = findings.len();
        findings.retain(|finding| held.get_mut(finding.fingerprint.as_str()).and_then(Vec::pop).is_none());
        before - findings.len()
    }

    /// The same for skips. `name` is what the baseline calls a file.
    pub(crate) fn subtract_skips(&self, skips: &mut Vec<Unchecked>, name: impl Fn(&Path) -> String) -> usize {
        let mut held: HashMap<_, Vec<_>> = HashMap::new();
        self.unchecked.iter().for_each(|item| held.entry((item.file.clone(), item.cause)).or_default().push(item));
        let before = skips.len();
        skips.retain(|skip| held.get_mut(&(name(&skip.path), skip.cause)).and_then(Vec::pop).is_none());
        before - skips.len()
    }
}
