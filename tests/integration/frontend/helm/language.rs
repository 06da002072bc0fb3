//! Go templates and their functions, against what the real Helm makes of them.

use std::process::Command;

use super::{CHART, objects};
use crate::tree::{Run, Tree, tree};

/// Each template, with its output unless it fails.
fn cases() -> Vec<(&'static str, Option<String>)> {
    let lines: Vec<_> =
        include_str!("language.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let expected = |line: &str| (line.trim() != "fails").then(|| serde_json::from_str(line).unwrap());
    lines.chunks(2).map(|pair| (pair[0], expected(pair[1]))).collect()
}

fn check_cases(render: impl Fn(&Tree) -> Run) {
    let template =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  out: {{ include \"case\" . | toJson }}";
    let tree = tree(&format!("{CHART}-- api/templates/a.yaml --\n{template}"));
    tree.write("api/values.yaml", include_str!("language-values.yaml"));
    let mut wrong = Vec::new();
    for (template, expected) in cases() {
        tree.write("api/templates/_case.tpl", format!("{{{{ define \"case\" }}}}{template}{{{{ end }}}}"));
        let run = render(&tree);
        let output = (run.status == 0).then(|| objects(&run.stdout)[0]["data"]["out"].as_str().unwrap().to_owned());
        if output != expected {
            wrong.push(format!("{template}\n   gives {output:?}\n     not {expected:?}\n{}", run.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn templates_give_what_helm_gives() {
    check_cases(|tree| tree.run(&["render", "api"]));
}

#[test]
#[ignore = "needs helm and helm3"]
fn both_helms_give_what_the_cases_say() {
    for helm in ["helm", "helm3"] {
        check_cases(|tree| {
            Command::new(helm).current_dir(tree.root()).args(["template", "api"]).output().unwrap().into()
        });
    }
}

#[test]
fn what_go_does_not_parse_is_an_error_on_its_line() {
    let refused = [
        "{{ if true }}",
        "{{ end }}",
        "{{ else }}",
        "{{ if 1 }}{{ else }}{{ else }}{{ end }}",
        "{{ if 1 }}{{ else with 1 }}{{ end }}",
        "{{ if 1 }}{{ $a := 1 }}{{ end }}{{ $a }}",
        "{{ if 1 }}{{ define \"a\" }}{{ end }}{{ end }}",
        "{{ define \"a\" }}a{{ end }}{{ define \"a\" }}b{{ end }}",
        "{{ range 1 }}{{ else }}{{ break }}{{ end }}",
        "{{ if false }}{{ env \"HOME\" }}{{ end }}",
        "{{-end }}",
        "{{ .a-1 }}",
        "{{ len(.a) }}",
        "{{ \"a\"\"b\" }}",
        "{{ 10Gi }}",
        "{{ 08 }}",
        "{{ \"\\d\" }}",
        "{{ .a | \"x\" }}",
        "{{ /* a */ }}",
        "{{/* a */ }}",
        "{{ (1 }}",
        "{{ 1) }}",
        "{{ }}",
        "{{ $a=1 }}",
        "{{ $a, $b := 1 }}",
        "{{ .a }",
    ];
    for template in refused {
        let tree = tree(&format!("{CHART}-- api/templates/_a.tpl --\n# first\n{template}"));
        assert_eq!(tree.found("syntax"), ["error api/templates/_a.tpl:2"], "{template}");
    }
}
