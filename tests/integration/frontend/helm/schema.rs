//! Values against a chart's `values.schema.json`.

use std::process::Command;

use super::{CHART, installed};
use crate::tree::{NONE, Tree, tree};

const RULE: &str = "value-breaks-schema";
const SCHEMA: &str = r##"{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "additionalProperties": false,
  "required": ["name"],
  "definitions": {"port": {"type": "integer", "maximum": 65535}},
  "properties": {
    "name": {"type": "string", "pattern": "^[a-z]+$"},
    "nodeSelector": {"type": "object"},
    "ports": {"items": {"$ref": "#/definitions/port"}},
    "image": {"anyOf": [{"type": "string"}, {"type": "object", "properties": {"policy": {"enum": ["Always"]}}}]}
  }
}"##;

/// Values, and where they are refused.
const SAMPLES: &[(&str, &[&str])] = &[
    ("name: a\nports: [80, 443.0]\nimage: a", &[]),
    ("name: a\nnode_selector: {}", &["error prod.yaml:2"]),
    ("name: a\nports:\n  - 80\n  - \"81\"\n  - 70000", &["error prod.yaml:4", "error prod.yaml:5"]),
    ("name: a\nimage:\n  tag: a\n  policy: Never", &["error prod.yaml:4"]),
    ("image: 1\nname: A", &["error prod.yaml:1", "error prod.yaml:2"]),
    ("image: a", &["error .ekslint.yaml:2"]),
];

fn with_schema(values: &str) -> Tree {
    let tree = installed("", values);
    tree.write("api/values.schema.json", SCHEMA);
    tree
}

#[test]
fn each_fault_stands_on_the_line_of_its_value() {
    for (values, expected) in SAMPLES {
        assert_eq!(with_schema(values).found(RULE), *expected, "{values}");
    }
    let report = with_schema("name: a\nnode_selector: {a: b}").check(&[]);
    assert_eq!(report.only(RULE)["help"], "did you mean `nodeSelector`?");
    assert_eq!(report.of("unread-value"), NONE);
}

#[test]
#[ignore = "needs helm and helm3"]
fn both_helms_refuse_just_those_values() {
    for (helm, (values, expected)) in
        ["helm", "helm3"].iter().flat_map(|helm| SAMPLES.iter().map(move |own| (helm, own)))
    {
        let tree = with_schema(values);
        let output = Command::new(helm).current_dir(tree.root()).args(["template", "api", "-f", "prod.yaml"]).output();
        assert_eq!(output.unwrap().status.success(), expected.is_empty(), "{helm}: {values}");
    }
}

#[test]
fn an_unknown_value_is_never_refused() {
    assert_eq!(with_schema("name: ${NAME}\nports: [\"${PORT}\"]\nimage: {policy: \"${POLICY}\"}").found(RULE), NONE);
}

#[test]
fn a_refused_value_is_not_quoted() {
    let tree = installed("", "password: hunter2");
    tree.write("api/values.schema.json", r#"{"properties": {"password": {"pattern": "^x", "format": "ipv4"}}}"#);
    let run = tree.run(&["check"]);
    assert!(run.stdout.contains(RULE) && !run.stdout.contains("hunter2"), "{}", run.stdout);
}

#[test]
fn a_chart_that_nothing_installs_may_leave_values_to_its_user() {
    let tree = tree(&format!("{CHART}-- api/values.schema.json --\n{SCHEMA}\n-- api/values-prod.yaml --\nimage: a"));
    assert_eq!(tree.found(RULE), NONE);
    assert_eq!(tree.write("api/values-prod.yaml", "image: 1").found(RULE), ["warning api/values-prod.yaml:1"]);
}

#[test]
fn a_release_may_skip_the_schema() {
    let helmfile = "-- helmfile.yaml --\nreleases: [{name: a, chart: ./api, skipSchemaValidation: true}]";
    let tree = tree(&format!("{CHART}-- api/values.schema.json --\n{SCHEMA}\n{helmfile}"));
    assert_eq!(tree.found(RULE), NONE);
    assert_eq!(tree.edit("helmfile.yaml", "true", "false").found(RULE), ["error helmfile.yaml:1"]);
}

#[test]
fn a_remote_schema_is_unchecked_until_it_is_at_hand() {
    let tree = installed("", "a: 1");
    tree.write("api/values.schema.json", r#"{"$ref": "https://example.com/schemas/top.json"}"#);
    assert_eq!(
        tree.check(&[]).unchecked(),
        ["api/values.schema.json:1 a schema of values that refers to a remote source"]
    );
    assert!(tree.run(&["fetch", "--list"]).stdout.contains("https://example.com/schemas/top.json"));
    tree.write("kept/top.json", r#"{"properties": {"a": {"$ref": "inner.json#/text"}}}"#);
    tree.write("kept/inner.json", r#"{"text": {"type": "string"}}"#);
    assert_eq!(tree.check(&["--source=https://example.com/schemas=kept"]).of(RULE), ["error prod.yaml:1"]);
}

#[test]
fn a_schema_that_cannot_be_used_is_never_passed_over() {
    let tree = installed("", "a: 1");
    let found = tree.write("api/values.schema.json", "{\n\"type\": \"object\",\n}").found("syntax");
    assert_eq!(found, ["error api/values.schema.json:3"]);
    let doubling = (0..40)
        .map(|at| format!(r##""{at}": {{"allOf": [{{"$ref": "#/$defs/{0}"}}, {{"$ref": "#/$defs/{0}"}}]}}"##, at + 1));
    let schema =
        format!(r##"{{"$ref": "#/$defs/0", "$defs": {{{}, "40": {{}}}}}}"##, Vec::from_iter(doubling).join(","));
    assert!(tree.write("api/values.schema.json", schema).check(&[]).unchecked()[0].contains("multiply"));
}
