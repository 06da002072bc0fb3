//! What a change does to each cluster, and the formats that this is written in.

mod text;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::{Report, Syntax, defused, json};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    /// For people
    Human,
    /// One JSON object
    Json,
    /// For a pull request or a job's summary
    Markdown,
}

pub(crate) struct Diff {
    /// Only those that the change touches.
    pub(crate) clusters: Vec<ClusterChange>,
    /// The findings and the skips that the change brings.
    pub(crate) report: Report,
}

#[derive(Serialize)]
pub(crate) struct ClusterChange {
    pub(crate) name: Option<String>,
    pub(crate) facts: Vec<FactChange>,
    pub(crate) objects: Vec<ObjectChange>,
}

#[derive(Serialize)]
pub(crate) struct FactChange {
    pub(crate) name: &'static str,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct ObjectChange {
    /// `Deployment/shop/api`
    pub(crate) object: String,
    pub(crate) change: Change,
    /// Where it is written. A removed object has its place in the old revision.
    #[serde(flatten)]
    pub(crate) at: Option<Line>,
    /// Its root's folder, where several roots give an object of this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) root: Option<String>,
    pub(crate) fields: Vec<FieldChange>,
    /// What the change destroys, or why it cannot be made in place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) danger: Option<String>,
    /// What is not known about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    Added,
    Removed,
    Changed,
}

#[derive(Serialize)]
pub(crate) struct FieldChange {
    pub(crate) path: String,
    /// Null for a field that is not there. Secrets are masked.
    pub(crate) before: Value,
    pub(crate) after: Value,
    #[serde(flatten)]
    pub(crate) at: Option<Line>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Line {
    pub(crate) file: String,
    pub(crate) line: usize,
}

impl Diff {
    pub(crate) fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
        let report = self.report.folded();
        let mut bytes = Vec::new();
        let syntax = match format {
            Format::Human => text::write_human(&self.clusters, &report, colour, &mut bytes).map(|()| Syntax::Text),
            Format::Markdown => text::write_markdown(&self.clusters, &report, &mut bytes).map(|()| Syntax::Markup),
            Format::Json => {
                let whole = json!({
                    "version": 1,
                    "clusters": self.clusters,
                    "findings": json::findings(&report),
                    "unchecked": json::unchecked(&report),
                });
                writeln!(bytes, "{whole:#}").map(|()| Syntax::Json)
            }
        };
        let text = String::from_utf8_lossy(&bytes).replace(crate::syntax::HOLE, "…");
        out.write_all(defused(&text, syntax?).as_bytes())
    }
}
