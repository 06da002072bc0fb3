//! What holds for any tree. The seed is fixed, so a failure repeats.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::samples::{OREGON_IMAGE, account, cluster_config, namespace, pod};
use crate::tree::{Tree, tree};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn check(tree: &Tree, path: &str) -> Value {
    let report = ekslint::check(&ekslint::Options::new([path]).in_dir(tree.root()));
    serde_json::from_str(&report.unwrap().to_json()).unwrap()
}

fn document() -> impl Strategy<Value = String> {
    let widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: b}\n";
    let crd =
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}}\n";
    select(vec![
        account("a"),
        account("b"),
        namespace("a"),
        namespace("b"),
        pod(OREGON_IMAGE),
        widget.into(),
        crd.into(),
    ])
}

fn file() -> impl Strategy<Value = (String, String)> {
    let manifests = ("(x/|y/|x/z/)?[abc]\\.yaml", prop::collection::vec(document(), 1..4));
    let definition = (select(vec!["", "x/", "y/"]), "(one|two)", select(vec!["eu-west-2", "us-west-2"]));
    let overlay = (select(vec!["o/", "p/"]), select(vec!["../x/a.yaml", "../y/b.yaml", "../o"]), "[ab]");
    let config = (select(vec!["", "x/"]), select(vec!["region: eu-west-1", "existing-namespaces: [a]"]));
    prop_oneof![
        8 => manifests.prop_map(|(name, documents)| (name, documents.join("---\n"))),
        2 => definition.prop_map(|(at, name, region)| (format!("{at}cluster.yaml"), cluster_config(&name, region))),
        1 => overlay.prop_map(|(at, base, name)| {
            (format!("{at}kustomization.yaml"), format!("namespace: {name}\nresources: [{base}]\n"))
        }),
        1 => config.prop_map(|(at, text)| (format!("{at}.ekslint.yaml"), text.to_owned())),
    ]
}

fn laid_out(files: &[(String, String)]) -> Tree {
    let tree = tree("-- .git/HEAD --");
    files.iter().for_each(|(name, text)| _ = tree.write(name, text));
    tree
}

/// Bits of YAML, JSON and templates that are likely to meet a special case.
const SPLINTERS: &[&str] = &[
    "\n", "\r", "\t", " ", "- ", ": ", "---", "...", "{", "}", "[", "]", ",", "\"", "'", "\\", "#", "&a ", "*a",
    "<<: ", "!x", "!!int ", "|", ">", "? ", "{{", "}}", "{%", "${", "%", "é", "😀", "\u{FEFF}", "\u{2028}", "\0",
    "1e999", "~",
];

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn no_text_is_an_internal_fault(
        (_, mut text) in file(),
        edits in prop::collection::vec((any::<Index>(), 0..4usize, select(SPLINTERS)), 1..8),
    ) {
        for (at, dropped, splinter) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + dropped), splinter);
        }
        let report = check(tree("").write("a.yaml", &text), ".");
        for finding in report["findings"].as_array().unwrap() {
            prop_assert!(finding["line"].as_u64().unwrap() as usize <= text.split('\n').count());
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn checking_a_file_gives_the_whole_run_filtered(files in prop::collection::vec(file(), 2..9)) {
        let tree = laid_out(&files);
        let whole = check(&tree, ".");
        for (name, _) in &files {
            let is_in = |place: &Value| place["file"] == *name;
            let bears = |finding: &&Value| is_in(finding) || finding["related"].as_array().unwrap().iter().any(is_in);
            let expected: Value = whole["findings"].as_array().unwrap().iter().filter(bears).cloned().collect();
            prop_assert_eq!(&check(&tree, name)["findings"], &expected, "{}", name);
        }
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn the_number_of_threads_changes_no_byte(files in prop::collection::vec(file(), 10..20)) {
        let tree = laid_out(&files);
        let printed = |threads| tree.command(&["check"]).env("RAYON_NUM_THREADS", threads).output().unwrap().stdout;
        prop_assert_eq!(printed("1"), printed("8"));
    }
}
