//! What stands in the way of each cluster's upgrade, and the formats that this is written in.

mod text;

use std::io::{self, Write};

use serde_json::{Value, json};

use super::diff::Format;
use super::{Syntax, defused};

pub(crate) struct Readiness {
    pub(crate) clusters: Vec<ClusterReadiness>,
}

pub(crate) struct ClusterReadiness {
    pub(crate) name: Option<String>,
    /// The file that defines a cluster whose name is not known.
    pub(crate) file: Option<String>,
    pub(crate) from: Option<String>,
    pub(crate) to: String,
    pub(crate) steps: Vec<String>,
    /// Sorted, so the blocked ones come first.
    pub(crate) items: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Blocked,
    Unknown,
    Ready,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Item {
    pub(crate) verdict: Verdict,
    /// `add-on kube-proxy`
    pub(crate) subject: String,
    /// The file and the line.
    pub(crate) at: Option<(String, usize)>,
    pub(crate) message: String,
    /// What to do, with the least version that works.
    pub(crate) help: Option<String>,
    /// The rule that gave the verdict, if one did.
    pub(crate) rule: Option<String>,
}

impl Verdict {
    fn as_str(self) -> &'static str {
        match self {
            Self::Blocked => "blocked",
            Self::Unknown => "unknown",
            Self::Ready => "ready",
        }
    }
}

impl Item {
    fn message_with_help(&self) -> String {
        self.help.as_ref().map_or_else(|| self.message.clone(), |help| format!("{}; {help}", self.message))
    }

    fn to_json(&self) -> Value {
        json!({
            "subject": self.subject,
            "verdict": self.verdict.as_str(),
            "message": self.message_with_help(),
            "file": self.at.as_ref().map(|(file, _)| file),
            "line": self.at.as_ref().map(|(_, line)| line),
            "rule": self.rule,
        })
    }
}

impl ClusterReadiness {
    fn count(&self, verdict: Verdict) -> usize {
        self.items.iter().filter(|item| item.verdict == verdict).count()
    }

    fn to_json(&self) -> Value {
        let items = Vec::from_iter(self.items.iter().map(Item::to_json));
        json!({"name": self.name, "from": self.from, "to": self.to, "steps": self.steps, "items": items})
    }
}

impl Readiness {
    pub(crate) fn is_blocked(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.count(Verdict::Blocked) > 0)
    }

    pub(crate) fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
        let mut bytes = Vec::new();
        let syntax = match format {
            Format::Human => text::write_human(&self.clusters, colour, &mut bytes).map(|()| Syntax::Text),
            Format::Markdown => text::write_markdown(&self.clusters, &mut bytes).map(|()| Syntax::Markup),
            Format::Json => {
                let clusters = Vec::from_iter(self.clusters.iter().map(ClusterReadiness::to_json));
                writeln!(bytes, "{:#}", json!({"version": 1, "clusters": clusters})).map(|()| Syntax::Json)
            }
        };
        out.write_all(defused(&String::from_utf8_lossy(&bytes), syntax?).as_bytes())
    }
}
