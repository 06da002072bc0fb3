//! A rule's page: a header in YAML, then Markdown.

use serde::{Deserialize, Serialize};

use crate::finding::Severity;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Page {
    pub(crate) summary: String,
    /// The gravest that the rule reports unless the configuration says otherwise.
    pub(crate) severity: Severity,
    /// Without this the rule lies idle.
    pub(crate) needs: Option<Need>,
    #[serde(skip)]
    body: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Need {
    Region,
    Dhcp,
    #[serde(rename = "--base")]
    Base,
    /// The rule is about absence, so nothing that is applied may be unread.
    AllRead,
    /// The same, and the tree must define the cluster.
    WholeCluster,
}

impl Page {
    pub(super) fn parse(text: &'static str) -> Self {
        let (header, body) = text.trim_start_matches('-').split_once("\n---").unwrap_or_default();
        let header: Self = serde_yaml::from_str(header).expect("a test reads every page");
        Self { body: body.trim_start(), ..header }
    }

    pub(crate) fn needs_base(&self) -> bool {
        self.needs == Some(Need::Base)
    }

    pub(crate) fn markdown(&self, name: &str) -> String {
        format!("# {name}\n\n{} Severity: up to {}.\n\n{}", self.summary, self.severity.as_str(), self.body)
    }
}
