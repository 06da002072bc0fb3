//! The AWS side of a cluster, whichever tool defines it.

mod every_tool;

use crate::tree::tree;

/// Checks `sound`, in which `rule` must find nothing, and then each change of it: the old text, the new text, and the
/// severities that the rule must then give.
#[track_caller]
fn changes(rule: &str, sound: &str, rows: &[(&str, &str, &[&str])]) {
    let severities = |files: &str| {
        let found = tree(files).found(rule);
        Vec::from_iter(found.iter().map(|finding| finding.split(' ').next().unwrap().to_owned()))
    };
    assert_eq!(severities(sound), [""; 0], "{rule} before any change");
    for (old, new, expected) in rows {
        assert!(sound.contains(old), "there is no `{old}`");
        assert_eq!(severities(&sound.replacen(old, new, 1)), *expected, "{rule} with `{new}` for `{old}`");
    }
}

const ERROR: &[&str] = &["error"];
const WARNING: &[&str] = &["warning"];
const QUIET: &[&str] = &[];
