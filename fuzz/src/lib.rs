//! What the targets share. An input is a tree of files, each after a line `-- PATH --`, and is checked whole.

mod seeds;

use std::path::Path;
use std::{fs, panic};

/// Writes the seeds that `is_wanted` picks into the target's corpus, and makes any panic a crash.
pub fn start(target: &str, is_wanted: fn(&str) -> bool) {
    seeds::write(target, is_wanted);
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // This scanner's panics are caught, and reported as faults of syntax.
        if !panic.location().is_some_and(|at| at.file().contains("libyaml-safer")) {
            abort(panic);
        }
    }));
}

/// Checks the tree `input`. What stands before its first heading is the file `first`.
pub fn check(first: &str, input: &[u8]) {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    // No path in the input leads out of a project with this setting.
    fs::write(scratch.path().join(".ekslint.yaml"), "root: true").expect("a scratch file");
    for (name, bytes) in files(first, input).into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let path = scratch.path().join("tree").join(name);
        // The input may use one name for a file and a folder.
        let _ = fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::write(&path, bytes));
    }
    match ekslint::check(&ekslint::Options::new(["."]).in_dir(scratch.path())) {
        Ok(report) => drop(report.to_json()),
        Err(error) => assert!(!error.to_string().starts_with("internal fault"), "{error}"),
    }
}

/// Checks a chart with one release. `input` is its template of that name, and may go on with other files of the tree.
pub fn check_template(name: &str, input: &[u8]) {
    const TREE: &str = "-- .ekslint.yaml --\nclusters: [{name: a, releases: [{chart: chart, name: a, namespace: a}]}]\n\
        -- chart/Chart.yaml --\nname: a\nversion: 1.0.0\n\
        -- chart/values.yaml --\nword: a\nzero: 0\nlist: [1, b, {c: d}]\nkeys: {a: 1, b: {c: '{{ .Values.word }}'}}\n";
    let heading = format!("-- chart/templates/{name} --\n");
    check("unused", &[TREE.as_bytes(), heading.as_bytes(), input].concat());
}

fn files<'a>(first: &'a str, input: &'a [u8]) -> Vec<(&'a str, Vec<u8>)> {
    let mut files = vec![(first, Vec::new())];
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        match (heading(line), files.last_mut()) {
            (None, Some((_, bytes))) => bytes.extend(line),
            (name, _) => files.extend(name.map(|name| (name, Vec::new()))),
        }
    }
    files
}

/// No name leads out of the scratch folder.
fn heading(line: &[u8]) -> Option<&str> {
    let name = str::from_utf8(line.strip_prefix(b"-- ")?.strip_suffix(b" --\n")?).ok()?;
    let is_inside = Path::new(name).is_relative() && !name.contains("..");
    (is_inside && !name.contains(".git/")).then_some(name)
}
