//! Small inputs that once took without end, or ended the run.

use crate::tree::{NONE, tree};

const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}";

fn script_skips(body: &str) -> Vec<String> {
    let tree = tree(&format!("-- a.sh --\neksctl version; {body}\n-- b.sh --\nexit\n{}", "# words\n".repeat(20_000)));
    tree.check(&[]).unchecked()
}

#[test]
fn a_script_pays_for_all_the_work_that_it_causes() {
    let variables: String = (0..5000).map(|at| format!("v{at}=1; ")).collect();
    for body in [
        variables + &"(a); ".repeat(5000),
        format!("A='{}'; for a in {}; do x {}; done", "a ".repeat(2000), "1 ".repeat(60), "$A ".repeat(200)),
        "./b.sh; ".repeat(3000),
    ] {
        let skips = script_skips(&body);
        assert!(skips.len() == 1 && skips[0].ends_with(":1 a script that takes more than 100000 steps to follow"));
    }
    assert_eq!(script_skips("./b.sh; (a); ${a[("), NONE);
}

#[test]
fn what_nests_too_deeply_in_a_script_is_listed() {
    let nested = |depth| format!("{}a{}", "( ".repeat(depth), " )".repeat(depth));
    for body in [nested(300), "${a[(".repeat(20_000), "f() { f; }; f".to_owned()] {
        assert_eq!(script_skips(&body), ["a.sh:1 commands or calls that nest more than 255 levels deep"]);
    }
    assert_eq!(script_skips(&nested(200)), NONE);
}

#[test]
fn a_patch_that_copies_an_object_into_itself_ends() {
    let copies: String = (0..60).map(|at| format!("- {{op: copy, from: '', path: /x{at}}}\n")).collect();
    let tree = tree(&format!(
        "-- kustomization.yaml --\nresources: [a.yaml]\npatches: [{{path: p.yaml, target: {{kind: ConfigMap}}}}]\n\
         -- a.yaml --\n{CONFIG_MAP}\n-- p.yaml --\n{copies}- {{op: remove, path: /x59}}"
    ));
    assert_eq!(tree.found("patch-not-applicable"), NONE);
    assert_eq!(tree.edit("p.yaml", "remove, path: /x59", "remove, path: /y").found("patch-not-applicable").len(), 1);
}

fn expression_skips(expression: &str) -> Vec<String> {
    let resource = "resource \"kubernetes_config_map_v1\" \"a\" {\n  metadata { name = \"a\" }";
    tree(&format!("-- main.tf --\n{resource}\n  data = {{ a = {expression} }}\n}}")).check(&[]).unchecked()
}

#[test]
fn a_glob_too_large_to_compile_gives_an_unknown_value() {
    assert_eq!(expression_skips(&format!("fileset(\".\", \"{}\")", "?".repeat(300_000))), NONE);
}

#[test]
fn compiling_a_pattern_counts_as_many_steps() {
    let repeated =
        |old| format!("length([for a in range(50) : [for b in range(50) : replace(\"a\", \"{old}\", \"\")]])");
    assert_eq!(expression_skips(&repeated("/a+/")), ["main.tf:3 an expression that grows too large to evaluate"]);
    assert_eq!(expression_skips(&repeated("a")), NONE);
}

#[test]
fn a_map_with_countless_faults_is_cut_short() {
    for keys in [(0..20_000).map(|at| format!("k{at}: v\n")).collect(), "data: {}\n".repeat(20_000)] {
        let report = tree(&format!("-- a.yaml --\n{CONFIG_MAP}\n{keys}")).check(&[]);
        assert_eq!(report.findings().len(), 101);
        assert!(report.unchecked()[0].ends_with("the rest of a map with more than 100 faults"));
    }
}
