//! A rule's page: a header in YAML, then Markdown.

use serde::Deserialize;

use crate::finding::Severity;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Page {
    pub(crate) summary: String,
    /// The gravest that the rule reports unless the configuration says otherwise.
    pub(crate) severity: Severity,
    /// The fact or the flag without which the rule lies idle.
    pub(crate) needs: Option<String>,
    #[serde(skip)]
    body: &'static str,
}

impl Page {
    pub(super) fn parse(text: &'static str) -> Self {
        let (header, body) = text.trim_start_matches('-').split_once("\n---").unwrap_or_default();
        let header: Self = serde_yaml::from_str(header).expect("a test reads every page");
        Self { body: body.trim_start(), ..header }
    }

    pub(crate) fn needs_base(&self) -> bool {
        self.needs.as_deref() == Some("--base")
    }

    pub(crate) fn markdown(&self, name: &str) -> String {
        format!("# {name}\n\n{} Severity: up to {}.\n\n{}", self.summary, self.severity.as_str(), self.body)
    }
}
