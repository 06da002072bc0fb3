//! `--fix` and `--diff`.

use std::fs;

use proptest::prelude::*;

use crate::samples::*;
use crate::tree::{NONE, tree};

const WEBHOOK: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: gate, namespace: default}
spec:
  selector: {matchLabels: {app: gate}}
  template:
    metadata: {labels: {app: gate}}
    spec:
      hostNetwork: true
      containers:
        - name: gate
          image: gate:1
          args: [--port=10250, --kubelet-port, '10250']
          ports: [{containerPort: 10250}]
          readinessProbe: {tcpSocket: {port: 10250}}
---
apiVersion: v1
kind: Service
metadata: {name: gate, namespace: default}
spec: {selector: {app: gate}, ports: [{port: 443, targetPort: 10250}]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.example.com}
spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {name: gate, namespace: default}}
";

#[test]
fn a_webhook_moves_in_every_place_and_only_when_asked() {
    let tree = tree(&format!("-- a.yaml --\n{WEBHOOK}"));
    assert_eq!(tree.run(&["check", "--fix"]).status, 1);
    assert_eq!(tree.read("a.yaml"), WEBHOOK);
    assert_eq!(tree.run(&["check", "--fix", "--unsafe-fixes"]).status, 0);
    assert_eq!(tree.read("a.yaml"), WEBHOOK.replace("10250", "9443").replace("'9443'", "'10250'"));
}

#[test]
fn a_header_stays_on_top_and_a_file_under_sops_stays_whole() {
    let tree = tree(&format!("-- a.yaml --\n# Copyright\n{}", late()));
    tree.run(&["check", "--fix"]);
    assert_eq!(tree.read("a.yaml"), format!("# Copyright\n{}", in_time()));
    let sealed = format!("{}sops: {{mac: 'ENC[AES256_GCM,data:a]'}}\n", late());
    assert!(tree.write("a.yaml", &sealed).run(&["check", "--fix"]).stderr.contains("SOPS"));
    assert_eq!(tree.read("a.yaml"), sealed);
}

#[test]
fn a_network_policy_moves_with_the_webhook() {
    let policy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: a, namespace: default}\n\
                  spec: {podSelector: {}, ingress: [{ports: [{port: 10250}]}]}\n";
    let tree = tree(&format!("-- a.yaml --\n{WEBHOOK}-- b.yaml --\n{policy}"));
    tree.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(tree.read("b.yaml"), policy.replace("10250", "9443"));
}

#[test]
fn a_diff_writes_nothing_and_applies_with_git() {
    let tree = tree(&format!("-- a b.yaml --\n{}", late()));
    let patch = tree.commit().run(&["check", "--diff"]).stdout;
    assert_eq!(tree.read("a b.yaml"), late());
    tree.write("patch", patch).git(&["apply", "patch"]);
    assert_eq!(tree.read("a b.yaml"), in_time());
}

#[test]
fn a_diff_shows_no_secret() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: shop}\nstringData: {key: hunter2}\n";
    let patch = tree(&format!("-- a.yaml --\n{secret}---\n{NAMESPACE}")).run(&["check", "--diff"]).stdout;
    assert!(patch.contains("+kind: Namespace") && !patch.contains("hunter2"), "{patch}");
}

#[test]
fn a_file_that_may_not_be_written_stays_whole_and_says_why() {
    let tree = tree(&format!("-- a.yaml --\n{}", late()));
    let mut permissions = fs::metadata(tree.path("a.yaml")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(tree.path("a.yaml"), permissions).unwrap();
    let run = tree.run(&["check", "--fix"]);
    assert!(run.status == 2 && run.stderr.contains("read-only"), "{}", run.stderr);
    assert_eq!(tree.read("a.yaml"), late());
}

#[test]
#[cfg(unix)]
fn a_write_that_runs_out_of_room_leaves_the_original_and_nothing_else() {
    let tree = tree(&format!("-- a.yaml --\n{}", late()));
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" check --fix";
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_ekslint")]).current_dir(tree.root()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no file was changed"));
    assert_eq!((tree.read("a.yaml"), fs::read_dir(tree.root()).unwrap().count()), (late(), 1));
}

#[test]
fn generated_and_other_encodings_are_left_alone() {
    let tree = tree(&format!("-- a/a.yaml --\n# Generated. DO NOT EDIT\n{}", late()));
    tree.write("b/a.yaml", [b"# caf\xE9\n", late().replace("shop", "cafe").as_bytes()].concat());
    let run = tree.run(&["check", "--fix"]);
    assert!(run.stderr.contains("it is generated") && run.stderr.contains("not valid UTF-8"), "{}", run.stderr);
    assert_eq!(tree.found("namespace-before-use").len(), 2);
}

#[test]
#[cfg(unix)]
fn the_mode_and_a_link_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let tree = tree(&format!("-- real.txt --\n{}", late()));
    fs::set_permissions(tree.path("real.txt"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real.txt", tree.path("a.yaml")).unwrap();
    assert_eq!(tree.run(&["check", "--fix"]).status, 0);
    assert!(tree.path("a.yaml").is_symlink() && tree.read("real.txt") == in_time());
    assert_eq!(fs::metadata(tree.path("real.txt")).unwrap().permissions().mode() & 0o777, 0o750);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn after_any_repair_the_file_parses_and_no_error_is_left(
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(),
        quote in prop::sample::select(vec!["", "'", "\""]),
        separator in prop::sample::select(vec!["---\n", "--- # next\n", "\n---\n# above\n", "---\n---\n"]),
        start in prop::sample::select(vec!["", "---\n", "\u{FEFF}", "# head\n\n"]),
        line_end in prop::sample::select(vec!["\n", "\r\n"]),
        is_ended: bool,
    ) {
        let documents = [ACCOUNT.to_owned(), NAMESPACE.to_owned(), pod(&format!("{quote}{OREGON_CNI}{quote} # pinned")), WEBHOOK.to_owned()];
        let text = order.iter().map(|&at| documents[at].as_str()).collect::<Vec<_>>().join(separator);
        let text = format!("{start}{}", if is_ended { &text } else { text.trim_end() }).replace('\n', line_end);
        let tree = tree("-- .ekslint.yaml --\nregion: cn-north-1");
        prop_assert_eq!(tree.write("a.yaml", &text).run(&["check", "--fix", "--unsafe-fixes", "--fail-on", "info"]).status, 0);
        let repaired = tree.read("a.yaml");
        prop_assert_eq!(tree.check(&[]).unchecked(), NONE);
        for kept in ["#", "kind:", "\u{FEFF}", "'", "\""] {
            prop_assert_eq!(repaired.matches(kept).count(), text.matches(kept).count());
        }
        prop_assert_eq!(repaired.matches(line_end).count(), repaired.matches('\n').count());
        tree.run(&["check", "--fix", "--unsafe-fixes"]);
        prop_assert_eq!(tree.read("a.yaml"), repaired);
    }
}
