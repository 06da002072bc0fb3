//! Manifests that a shell script beside them passes through an editor, so that they are not applied as they stand.

use std::collections::HashMap;
use std::path::Path;

use crate::project::{Entry, Project};

const EDITORS: [&str; 5] = ["awk", "jq", "perl", "sed", "yq"];

/// The script that edits each such file of `folder`, by that file's name.
pub(super) fn in_folder<'p>(project: &'p Project, folder: &Path) -> HashMap<String, &'p Entry> {
    let mut edited = HashMap::new();
    let is_script = |entry: &&Entry| matches!(entry.extension(), "sh" | "bash") && entry.folder() == folder;
    for script in project.below(folder).iter().map(|entry| &**entry).filter(is_script) {
        let Ok(source) = project.source(script) else { continue };
        let text = source.text.replace("\r\n", "\n").replace("\\\n", " ").replace("|\n", "| ");
        for command in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let words = || command.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
            if words().any(|word| EDITORS.contains(&word)) {
                edited.extend(words().filter(|word| word.contains('.')).map(|word| (word.to_owned(), script)));
            }
        }
    }
    edited
}
