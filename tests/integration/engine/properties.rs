//! What holds for any tree. The seed is fixed, so a failure repeats.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::coverage::release;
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
    let service =
        "apiVersion: v1\nkind: Service\nmetadata: {name: api}\nspec: {selector: {app: api}, ports: [{port: 80}]}\n";
    select(vec![
        account("a"),
        account("b"),
        namespace("a"),
        namespace("b"),
        pod(OREGON_IMAGE),
        widget.into(),
        release("shop", "a", ""),
        service.into(),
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

/// Files that ekslint knows by their names, or by a folder's.
const GUESSED: [(&str, &str); 4] = [
    ("sales.csv", "hostname,ip_address\nshop,none\n"),
    ("template.json", "{\"Resources\": {}}"),
    ("deploy", "#!/bin/sh\naws sts assume-role --duration-seconds 99999\n"),
    ("agent.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a}]}\n"),
];

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn moving_the_checkout_changes_nothing(
        files in prop::collection::vec(file(), 2..9),
        above in select(vec!["hardware-team/scripts", "cdk.out/modules", "jenkins/testdata/bin", ".gitlab/flux-system"]),
    ) {
        let tree = tree("");
        let report_in = |folder: &str| {
            let all = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain(GUESSED);
            for (name, text) in all.chain([(".git/HEAD", "")]) {
                tree.write(&format!("{folder}/{name}"), text);
            }
            ekslint::check(&ekslint::Options::new(["."]).in_dir(tree.path(folder))).unwrap().to_json()
        };
        prop_assert_eq!(report_in("plain"), report_in(above));
    }

    #[test]
    fn an_unrelated_cluster_changes_no_finding(files in prop::collection::vec(file(), 2..9)) {
        let tree = tree("-- .git/HEAD --");
        for (name, text) in &files {
            tree.write(&format!("own/{name}"), text);
        }
        tree.write("own/own.yaml", cluster_config("own", "eu-west-2"));
        let before = check(&tree, "own");
        tree.write("other/cluster.yaml", cluster_config("other", "us-west-2"));
        tree.write("other/apps.yaml", [namespace("a"), account("b"), release("other", "b", "")].join("---\n"));
        prop_assert_eq!(&check(&tree, "own")["findings"], &before["findings"]);
    }

    #[test]
    fn what_is_seen_and_not_judged_is_listed(files in prop::collection::vec(file(), 2..9)) {
        let report = check(&laid_out(&files), ".");
        for (subject, cause) in [("objects", "no-schema"), ("releases", "remote-chart")] {
            let has_gap = |cluster: &Value| cluster[subject]["seen"] != cluster[subject]["judged"];
            let is_listed = report["unchecked"].as_array().unwrap().iter().any(|entry| entry["cause"] == cause);
            prop_assert_eq!(report["coverage"].as_array().unwrap().iter().any(has_gap), is_listed, "{}", subject);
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
