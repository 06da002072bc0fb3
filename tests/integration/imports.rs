//! The direction of imports that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// Each layer, and the layers that it may import. `error`, `progress` and `spelling` serve all of them.
const LAYERS: [(&str, &[&str]); 11] = [
    ("syntax", &[]),
    ("finding", &["syntax"]),
    ("source", &["syntax"]),
    ("template", &["syntax", "source"]),
    ("model", &["syntax", "source"]),
    ("expression", &["syntax", "model"]),
    ("fields", &["syntax", "finding", "model", "expression"]),
    ("project", &["syntax", "finding", "model", "source"]),
    ("frontend", &["syntax", "finding", "model", "source", "template", "fields", "project"]),
    ("rules", &["syntax", "finding", "model", "source", "expression", "fields"]),
    ("report", &["syntax", "finding"]),
];
/// These drive the others, and each may import only those before it.
const DRIVERS: [&str; 5] = ["engine", "fetch", "fix", "server", "cli"];

fn modules_in(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect()
}

/// For each module of `folder`, those of its siblings that it names. `path` is how code names the folder.
fn imports(folder: &Path, path: &str) -> BTreeMap<String, BTreeSet<String>> {
    let modules = modules_in(folder);
    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let from_anywhere = Regex::new(&format!(r"{path}::(\{{[^;]*\}}|\w+)")).unwrap();
    let from_top = Regex::new(&format!(r"(?:{path}|\buse super)::(\{{[^;]*\}}|\w+)")).unwrap();
    for file in walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|file| file.path().is_file()) {
        let first = Path::new(file.path().strip_prefix(folder).unwrap().iter().next().unwrap());
        let own = first.file_stem().unwrap().to_string_lossy().into_owned();
        let is_top = file.depth() == 1 || (file.depth() == 2 && file.file_name() == "mod.rs");
        let text = fs::read_to_string(file.path()).unwrap();
        for found in if is_top { &from_top } else { &from_anywhere }.captures_iter(&text) {
            let names = found[1].split([',', '{', '}']).filter_map(|item| item.trim().split("::").next());
            let siblings = names.filter(|name| modules.contains(*name) && *name != own).map(str::to_owned);
            imports.entry(own.clone()).or_default().extend(siblings);
        }
    }
    imports
}

fn source() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn each_layer_imports_only_those_below_it() {
    let imports = imports(&source(), "crate");
    assert!(imports["rules"].contains("model"));
    for (layer, imported) in &imports {
        let allowed: Vec<&str> = match DRIVERS.iter().position(|driver| driver == layer) {
            Some(at) => LAYERS.iter().map(|(name, _)| *name).chain(DRIVERS[..at].iter().copied()).collect(),
            None => LAYERS.iter().find(|(name, _)| name == layer).map_or(vec!["syntax"], |(_, own)| own.to_vec()),
        };
        let is_shared = |name: &str| ["error", "progress", "spelling"].contains(&name);
        let wrong: Vec<_> =
            imported.iter().filter(|name| !allowed.contains(&name.as_str()) && !is_shared(name)).collect();
        assert!(wrong.is_empty(), "`{layer}` imports {wrong:?}");
    }
}

#[test]
fn no_two_front_ends_import_each_other() {
    let mut imports = imports(&source().join("frontend"), "crate::frontend");
    assert!(imports["flux"].contains("helm"));
    // These two hold what the front ends add, so they know them all.
    imports.retain(|name, _| name != "root" && name != "survey");
    // Whatever imports nothing that is left can be no part of a cycle.
    while let Some(leaf) = imports.iter().find(|(_, own)| own.iter().all(|name| !imports.contains_key(name))) {
        imports.remove(&leaf.0.clone());
    }
    assert!(imports.is_empty(), "these are in a cycle, or import one: {imports:?}");
}
