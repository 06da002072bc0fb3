//! Repairs as a unified diff, which shows no secret.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use similar::TextDiff;

use super::texts::{Change, Texts, encoded};
use crate::syntax::{File, Source};

impl Texts {
    pub(crate) fn diff(&self, name: impl Fn(&Path) -> String) -> String {
        self.0.iter().map(|(path, change)| of_file(&name(path), change)).collect()
    }
}

/// Takes as much context as holds no secret. If a secret is on a changed line it is blanked out, and the patch is only
/// for reading.
fn of_file(name: &str, change: &Change) -> String {
    let after = Arc::new(Source::new(&change.before.path, change.after.clone(), Arc::default()));
    let files = [Arc::clone(&change.before), after].map(File::parse);
    let secret: HashSet<&str> = files.iter().flat_map(secret_lines).collect();
    let [old, new] = files.each_ref().map(|file| encoded(file.text(), &change.before));
    let diff = TextDiff::from_lines(&old, &new);
    let with_context = |lines| diff.unified_diff().context_radius(lines).to_string();
    let is_secret =
        |line: &str| line.get(1..).is_some_and(|line| secret.contains(line.trim_matches(['\u{FEFF}', '\r', '\n'])));
    let hunks = [3, 1].into_iter().map(with_context).find(|hunks| !hunks.lines().any(is_secret));
    let hunks = hunks.unwrap_or_else(|| {
        let blank = |line: &str| if is_secret(line) { format!("{}********\n", &line[..1]) } else { line.to_owned() };
        with_context(0).split_inclusive('\n').map(blank).collect()
    });
    // git reads a name in C's quotes, which JSON's are for these characters.
    let [a, b] = ["a", "b"].map(|side| match name.contains(['"', '\\']) || name.contains(char::is_control) {
        true => serde_json::Value::from(format!("{side}/{name}")).to_string(),
        false => format!("{side}/{name}{}", if name.contains(' ') { "\t" } else { "" }),
    });
    format!("--- {a}\n+++ {b}\n{hunks}")
}

fn secret_lines(file: &Arc<File>) -> impl Iterator<Item = &str> {
    let lines = (1..=file.text().lines().count()).map(|number| file.source.line(number));
    lines.filter(|line| file.is_secret(line)).map(|line| &file.text()[line]).filter(|line| !line.trim().is_empty())
}
