//! Settings that would settle a finding, for its help to mention.

use crate::finding::{Finding, Severity};

/// `only_first_deploy` is for a cluster of which it is not stated whether it runs.
pub(super) fn add(finding: &mut Finding, only_first_deploy: bool) {
    if finding.severity == Severity::Info {
        return;
    }
    if let Some(word) =
        placeholder(finding).filter(|word| is_surely_replaced(word) && finding.severity == Severity::Error)
    {
        (finding.message, finding.severity) =
            (format!("{}, unless `{word}` is replaced first", finding.message), Severity::Warning);
    }
    let hint = match placeholder(finding) {
        Some(word) => format!("If a script replaces `{word}`, list it under `placeholders` in .ekslint.yaml"),
        None if only_first_deploy => {
            "If the cluster is deployed already, `running: true` in .ekslint.yaml makes this info".to_owned()
        }
        None => return,
    };
    finding.help = Some(finding.help.take().map_or(hint.clone(), |help| format!("{help}. {hint}")));
}

/// A word such as `ENDPOINT_IP` in the value at fault. Keys and variables' names are in capitals for other reasons.
fn placeholder(finding: &Finding) -> Option<&str> {
    let excerpt = &finding.location.excerpt;
    let (value, after) = (&excerpt.text[excerpt.highlight.clone()], &excerpt.text[excerpt.highlight.end..]);
    let is_stand_in = |word: &&str| {
        let is_capitals = word.starts_with(|c: char| c.is_ascii_uppercase()) && !word.contains(char::is_lowercase);
        is_capitals && (word.contains('_') || ["CHANGEME", "REPLACEME", "PLACEHOLDER", "TODO"].contains(word))
    };
    let word = value.split(|c: char| !c.is_alphanumeric() && c != '_').find(is_stand_in)?;
    (!after.trim_start().starts_with([':', '=']) && !finding.field.contains(".env[")).then_some(word)
}

fn is_surely_replaced(word: &str) -> bool {
    word.split('_')
        .any(|part| ["PLACEHOLDER", "REPLACE", "REPLACEME", "CHANGEME", "YOUR", "REGION", "PREFIX"].contains(&part))
}
