//! The generators and templates of an ApplicationSet. The namespace of each Application shows what they gave.

use super::*;
use crate::tree::{NONE, Tree, tree};

const GO: &str = "goTemplate: true";

/// The generators are on line 5, and `namespace` on line 11.
fn set(generators: &str, namespace: &str, more: &str) -> Tree {
    tree(&format!(
        "-- sets/a.yaml --\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: a, namespace: argocd}}\nspec:\n  \
         generators: [{generators}]\n  template:\n    metadata: {{name: '{namespace}'}}\n    spec:\n      project: default\n      \
         source: {{repoURL: 'https://example.com/a.git', path: shop}}\n      destination: {{name: in-cluster, namespace: '{namespace}'}}\n  {more}\n\
         -- shop/a.yaml --\napiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: api}}\n\
         -- teams/One_/config.json --\n{{\"team\": {{\"name\": \"red\"}}}}\n-- teams/two/config.json --\n[{{\"team\": {{\"name\": \"blue\"}}}}]"
    ))
}

fn list(elements: &str) -> String {
    format!("{{list: {{elements: [{elements}]}}}}")
}

fn git(fields: &str) -> String {
    format!("{{git: {{repoURL: 'https://example.com/a.git', revision: HEAD, {fields}}}}}")
}

fn matrix(first: &str, second: &str) -> String {
    format!("{{matrix: {{generators: [{first}, {second}]}}}}")
}

#[test]
fn the_first_generator_of_a_matrix_wins_only_with_go_templates() {
    let generators = matrix(&list("{space: first}"), &list("{space: second}"));
    assert_eq!(namespaces_used(&set(&generators, "{{.space}}", GO)), ["first"]);
    assert_eq!(set(&generators, "{{.space}}", GO).found("conflicting-fields"), NONE);
    assert_eq!(set(&generators, "{{space}}", "").found("conflicting-fields"), ["error sets/a.yaml:5"]);
    assert_eq!(set(&generators.replace("second", "first"), "{{space}}", "").found("conflicting-fields"), NONE);
}

#[test]
fn the_second_generator_of_a_matrix_uses_the_parameters_of_the_first() {
    let generators = matrix(&list("{folder: two}"), &git("files: [{path: 'teams/{{.folder}}/config.json'}]"));
    assert_eq!(namespaces_used(&set(&generators, "{{.team.name}}", GO)), ["blue"]);
}

#[test]
fn a_selector_filters_the_results_of_any_generator() {
    let all = matrix(&list("{stage: a}, {stage: b}"), &list("{zone: x}"));
    let selected = all.replacen('{', "{selector: {matchLabels: {stage: b}}, ", 1);
    assert_eq!(namespaces_used(&set(&all, "{{stage}}-{{zone}}", "")), ["a-x", "b-x"]);
    assert_eq!(namespaces_used(&set(&selected, "{{stage}}-{{zone}}", "")), ["b-x"]);
}

#[test]
fn the_template_of_a_generator_wins_where_it_says_something() {
    let own = "{list: {elements: [{a: b}], template: {metadata: {}, spec: {project: '', destination: {name: '', namespace: own}}}}}";
    assert_eq!(namespaces_used(&set(&format!("{own}, {}", list("{a: c}")), "{{a}}", "")), ["c", "own"]);
}

#[test]
fn a_merge_overrides_by_key_and_what_it_only_may_override_is_unknown() {
    let used = |second: &str| {
        let first = list("{name: a, values: {space: one}}, {name: b, values: {space: two}}");
        namespaces_used(&set(
            &format!("{{merge: {{mergeKeys: [name], generators: [{first}, {second}]}}}}"),
            "{{.values.space}}",
            GO,
        ))
    };
    assert_eq!(used(&list("{name: b, values: {space: new}}, {name: c, values: {space: none}}")), ["new", "one"]);
    assert_eq!(used("{clusters: {values: {space: new}}}"), NONE);
    assert_eq!(used("{clusters: {values: {other: new}}}"), ["one", "two"]);
}

#[test]
fn a_git_generator_gives_the_same_in_both_notations() {
    let files = git("files: [{path: 'teams/**/config.json'}], pathParamPrefix: at");
    let expected = ["blue-two-teams", "red-one-teams"];
    assert_eq!(
        namespaces_used(&set(&files, "{{team.name}}-{{at.path.basenameNormalized}}-{{at.path[0]}}", "")),
        expected
    );
    let go = "{{.team.name}}-{{.at.path.basename | normalize}}-{{index .at.path.segments 0}}";
    assert_eq!(namespaces_used(&set(&files, go, GO)), expected);
}

#[test]
fn a_template_patch_is_run_for_each_result() {
    let patch = "templatePatch: |\n    {{- if .moved }}\n    spec: {destination: {namespace: {{ .name }}-moved}}\n    {{- end }}";
    let more = format!("{GO}\n  {patch}");
    let tree = set(&list("{name: a, moved: true}, {name: b, moved: false}"), "{{.name}}", &more);
    assert_eq!(namespaces_used(&tree), ["a-moved", "b"]);
    assert_eq!(tree.check(&[]).unchecked(), NONE);
    let unknown = set("{plugin: {configMapRef: {name: a}}}", "a", &more).check(&[]).unchecked();
    assert_eq!(unknown, ["sets/a.yaml:13 a `templatePatch` that rests on parameters that are not known"]);
}

#[test]
fn a_template_that_fails_is_an_error_where_a_controller_applies_the_set() {
    let strict = format!("{GO}\n  goTemplateOptions: [missingkey=error]");
    let elements = list("{name: a}, {name: b}");
    assert_eq!(set(&elements, "{{.nmae}}", GO).found("build-fails"), NONE);
    assert_eq!(set("{clusters: {}}", "{{.metadata.labels.team}}", &strict).found("build-fails"), NONE);
    for tree in [set(&elements, "{{.nmae}}", &strict), set(&elements, "{{name}}", GO)] {
        assert_eq!(tree.found("build-fails"), ["warning sets/a.yaml:7", "warning sets/a.yaml:11"]);
        tree.write("root.yaml", application_of("sets", "", ""));
        assert_eq!(tree.found("build-fails"), ["error sets/a.yaml:7", "error sets/a.yaml:11"]);
    }
}

#[test]
fn without_go_templates_a_list_takes_only_strings() {
    assert_eq!(set(&list("{count: 3}"), "a", "").found("wrong-type"), ["error sets/a.yaml:5"]);
    assert_eq!(set(&list("{count: '3', values: {a: b}}"), "a", "").found("wrong-type"), NONE);
    assert_eq!(set(&list("{count: 3}"), "a", GO).found("wrong-type"), NONE);
}

#[test]
fn without_go_templates_a_dotted_name_overrides_a_nested_one() {
    let used = |first: &str| {
        let second = list("{name: a, values.space: new}");
        let generators = format!("{{merge: {{mergeKeys: [name], generators: [{first}, {second}]}}}}");
        namespaces_used(&set(&generators, "{{values.space}}", ""))
    };
    assert_eq!(used(&list("{name: a, values: {space: old}}")), ["new"]);
    assert_eq!(used("{clusters: {values: {space: old}}}"), NONE);
}

#[test]
fn a_file_of_parameters_that_does_not_parse_is_reported() {
    let tree = set(&git("files: [{path: 'teams/**/config.json'}]"), "{{team.name}}", "");
    assert_eq!(tree.found("syntax"), NONE);
    assert_eq!(tree.write("teams/two/config.json", "{\"team\": }}").found("syntax"), ["error teams/two/config.json:1"]);
}

#[test]
fn a_matrix_that_multiplies_is_cut_short_though_its_selector_keeps_nothing() {
    let many = |key: &str| list(&(0..400).map(|number| format!("{{{key}: n{number}}}")).collect::<Vec<_>>().join(", "));
    let filtered = many("b").replacen('{', "{selector: {matchLabels: {b: none}}, ", 1);
    let unchecked = set(&matrix(&many("a"), &filtered), "{{a}}", "").check(&[]).unchecked();
    assert_eq!(unchecked, ["sets/a.yaml:5 the rest of an ApplicationSet whose generators give too many results"]);
}
