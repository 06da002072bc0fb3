//! Repairs as a unified diff, which shows no secret.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use similar::{DiffTag, TextDiff};

use super::texts::{Change, Texts, encoded};
use crate::report::is_runner_command;
use crate::syntax::{File, MASK, Source};

impl Texts {
    pub(crate) fn diff(&self, name: impl Fn(&Path) -> String) -> String {
        self.0.iter().map(|(path, change)| of_file(&name(path), change)).collect()
    }
}

/// Takes as much context as may be shown. If a changed line may not, it is blanked out, and the patch is only for
/// reading.
fn of_file(name: &str, change: &Change) -> String {
    let after = Arc::new(Source::new(&change.before.path, change.after.clone(), Arc::default()));
    let files = [Arc::clone(&change.before), after].map(File::parse);
    let mut secret: HashSet<&str> = files.iter().flat_map(secret_lines).collect();
    let [old, new] = files.each_ref().map(|file| encoded(file.text(), &change.before));
    let diff = TextDiff::from_lines(&old, &new);

    // Only the old text has been built, which may be what showed a line to be secret.
    let [old_lines, new_lines] = [&old, &new].map(|text| text.lines().map(bare).collect::<Vec<_>>());
    for (_, removed, added) in diff.ops().iter().map(|op| op.as_tag_tuple()).filter(|op| op.0 == DiffTag::Replace) {
        if old_lines.get(removed).into_iter().flatten().any(|line| secret.contains(line)) {
            secret.extend(new_lines.get(added).into_iter().flatten().filter(|line| !line.trim().is_empty()));
        }
    }

    let with_context = |lines| diff.unified_diff().context_radius(lines).to_string();
    let is_hidden =
        |line: &str| is_runner_command(line) || line.get(1..).is_some_and(|line| secret.contains(bare(line)));
    let hunks = [3, 1].into_iter().map(with_context).find(|hunks| !hunks.lines().any(is_hidden));
    let hunks = hunks.unwrap_or_else(|| {
        let blank = |line: &str| if is_hidden(line) { format!("{}{MASK}\n", &line[..1]) } else { line.to_owned() };
        with_context(0).split_inclusive('\n').map(blank).collect()
    });
    format!("--- {}\n+++ {}\n{hunks}", header("a", name), header("b", name))
}

/// git reads a name in C's quotes, which JSON's are for these characters.
fn header(side: &str, name: &str) -> String {
    if name.contains(['"', '\\']) || name.contains(char::is_control) || is_runner_command(name) {
        return serde_json::Value::from(format!("{side}/{name}")).to_string().replace('#', "\\043");
    }
    format!("{side}/{name}{}", if name.contains(' ') { "\t" } else { "" })
}

fn bare(line: &str) -> &str {
    line.trim_matches(['\u{FEFF}', '\r', '\n'])
}

fn secret_lines(file: &Arc<File>) -> impl Iterator<Item = &str> {
    let lines = (1..=file.text().lines().count()).map(|number| file.source.line(number));
    lines.filter(|line| file.is_secret(line)).map(|line| &file.text()[line]).filter(|line| !line.trim().is_empty())
}
