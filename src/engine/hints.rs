//! What may settle a finding from outside the tree: a placeholder that is replaced, or a cluster that runs already.

use crate::finding::{Finding, Severity};
use crate::spelling::is_stand_in;

/// Makes an error a warning if the value at fault asks to be replaced.
pub(super) fn soften(finding: &mut Finding) {
    if finding.severity == Severity::Error
        && let Some(word) = placeholder(finding).filter(|word| asks_to_be_replaced(word))
    {
        finding.message = format!("{}, unless `{word}` is replaced first", finding.message);
        finding.severity = Severity::Warning;
    }
}

/// `only_first_deploy` is for a cluster of which it is not stated whether it runs.
pub(super) fn add(finding: &mut Finding, only_first_deploy: bool) {
    if finding.severity == Severity::Info {
        return;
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
    let is_marked = |word: &str| word.contains('_') || ["CHANGEME", "REPLACEME", "TODO"].contains(&word);
    let word = value
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .find(|word| word.starts_with(char::is_uppercase) && is_stand_in(word) && is_marked(word))?;
    (!after.trim_start().starts_with([':', '=']) && !finding.field.contains(".env[")).then_some(word)
}

/// Such a word names what is to take its place, so the fault is no proof.
fn asks_to_be_replaced(word: &str) -> bool {
    word.split('_').any(|part| ["REPLACE", "REPLACEME", "CHANGEME", "YOUR", "REGION", "PREFIX"].contains(&part))
}
