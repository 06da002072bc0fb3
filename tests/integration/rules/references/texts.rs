use super::{FIRST, manifests, release};
use crate::tree::{NONE, tree};

const RULE: &str = "embedded-syntax";

/// The text starts on line 6 of the manifest. In the generator's file, five empty lines put it there too.
fn lines_at_fault(key: &str, text: &str) -> Vec<String> {
    let indented = text.replace('\n', "\n    ");
    let map = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  {key}: |\n    {indented}\n");
    let lines =
        |found: Vec<String>| found.iter().map(|one| one.rsplit(':').next().unwrap().to_owned()).collect::<Vec<_>>();
    let in_map = lines(tree("").write("map.yaml", &map).found(RULE));
    assert_eq!(lines(tree("").write("map.yaml", map.replace('\n', "\r\n")).found(RULE)), in_map);
    let generated = tree(&format!("-- kustomization.yaml --\nconfigMapGenerator: [{{name: a, files: [{key}]}}]"));
    assert_eq!(lines(generated.write(key, format!("\n\n\n\n\n{text}\n")).found(RULE)), in_map, "{text}");
    let saved_on_windows = format!("\u{FEFF}\n\n\n\n\n{text}\n").replace('\n', "\r\n");
    assert_eq!(lines(generated.write(key, saved_on_windows).found(RULE)), in_map, "{text}");
    in_map
}

#[test]
fn a_fault_is_on_its_own_line() {
    assert_eq!(lines_at_fault("a.json", "{\n  \"a\": 1,\n  \"b\": \"é\",\n}"), ["8"]);
    assert_eq!(lines_at_fault("a.json", "{\n  \"a\": 1\n  \"b\": 2\n}"), ["8"]);
    assert_eq!(lines_at_fault("a.yaml", "a: 1\nb: \"open\nc: 3"), ["7"]);
    assert_eq!(lines_at_fault("a.yml", "a: 1\n---\nb:\n  c: 1\n d: 2"), ["10"]);
    assert_eq!(lines_at_fault("a.toml", "[a]\nb = 1\nc = two"), ["8"]);
}

#[test]
fn what_is_not_meant_for_a_strict_parser_is_left_alone() {
    let texts = [
        ("a.json", "{\n  // why\n  \"a\": 1,\n}"),
        ("a.json", "{\"a\": 1}\n{\"a\": 2}"),
        ("a.json", "{\n  \"a\": $WORKERS\n}"),
        ("a.json", "{\n  \"a\": {{ .A }}\n}"),
        ("a.json", "/etc/a.json"),
        ("a.yaml", "a: !secret b\n---\nc: @version@"),
        ("a.toml", "[a]\nb = ${B}"),
        ("a.txt", "{\n  \"a\": 1,\n}"),
    ];
    for (key, text) in texts {
        assert_eq!(lines_at_fault(key, text), NONE, "{text}");
    }
}

#[test]
fn the_values_of_a_chart_are_read() {
    assert_eq!(manifests(&[release("wiki", "files: {a.json: '{\"a\": 1,}'}")]).found(RULE), FIRST);
    assert_eq!(manifests(&[release("wiki", "files: {a.json: '{\"a\": 1}', b.json: {c: 1}}")]).found(RULE), NONE);
}
