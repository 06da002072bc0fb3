//! A safe repair changes nothing but its fault, and "repaired" is said only if it is so.

use crate::samples::*;
use crate::tree::{NONE, Tree, tree};

const CONFIG: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

/// Whether `--fix` changes the file. If it does not, it must say `why`, and `--unsafe-fixes` must change it.
#[track_caller]
fn assert_withheld(tree: &Tree, file: &str, why: &str) {
    let before = tree.read(file);
    let run = tree.run(&["check", "--fix"]);
    assert!(run.stderr.contains(why) && !run.stderr.contains(": repaired"), "{}{}", run.stderr, run.stdout);
    assert_eq!(tree.read(file), before);
    tree.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_ne!(tree.read(file), before);
}

#[track_caller]
fn assert_repaired(tree: &Tree) {
    let run = tree.run(&["check", "--fix"]);
    assert!(run.status == 0 && run.stderr.contains(": repaired"), "{}{}", run.stderr, run.stdout);
    assert_eq!(tree.found("wrong-type"), NONE);
}

fn chart(other_template: &str) -> Tree {
    let releases = "clusters: [{name: a, releases: [{chart: chart, namespace: default, values: [prod.yaml]}]}]";
    tree(&format!(
        "-- .ekslint.yaml --\n{releases}\n-- prod.yaml --\nconfig:\n  debug: false\n\
         -- chart/Chart.yaml --\napiVersion: v2\nname: app\nversion: 1.0.0\n\
         -- chart/templates/a.yaml --\n{CONFIG}data:\n{{{{ toYaml .Values.config | indent 2 }}}}\n\
         -- chart/templates/b.yaml --\n{other_template}"
    ))
}

#[test]
fn a_helm_value_is_quoted_only_if_no_other_template_minds() {
    let other = CONFIG.replace("name: a", "name: b");
    let switched = format!("{{{{- if .Values.config.debug }}}}\n{other}{{{{- end }}}}");
    assert_withheld(&chart(&switched), "prod.yaml", "it would also add ConfigMap/b");
    let chosen = format!("{other}data: {{level: {{{{ if .Values.config.debug }}}}all{{{{ else }}}}few{{{{ end }}}}}}");
    assert_withheld(&chart(&chosen), "prod.yaml", "change `data.level` of ConfigMap/b");
    assert_repaired(&chart(&format!("{other}data:\n  debug: {{{{ .Values.config.debug | quote }}}}")));
}

fn manifest_of(value: &str) -> String {
    let object = format!(
        "{{ apiVersion = \"v1\", kind = \"ConfigMap\", metadata = {{ name = \"a\" }}, data = {{ a = {value} }} }}"
    );
    format!("resource \"kubectl_manifest\" \"a\" {{\n  yaml_body = yamlencode({object})\n}}\n")
}

fn bucket(condition: &str) -> String {
    format!("-- bucket.tf --\nresource \"aws_s3_bucket\" \"b\" {{\n  count = {condition} == false ? 1 : 0\n}}\n")
}

#[test]
fn a_terraform_value_is_quoted_only_if_nothing_else_reads_it() {
    let local = format!("-- main.tf --\nlocals {{\n  public = false\n}}\n{}", manifest_of("local.public"));
    assert_repaired(&tree(&local));
    assert_withheld(&tree(&(local + &bucket("local.public"))), "main.tf", "`local.public` is also read at bucket.tf:2");

    let given = format!(
        "-- terraform.tfvars --\npublic = false\n-- main.tf --\nvariable \"public\" {{}}\n{}",
        manifest_of("var.public")
    );
    assert_repaired(&tree(&given));
    assert_withheld(&tree(&(given + &bucket("var.public"))), "terraform.tfvars", "`var.public` is also read");

    let chained =
        format!("-- main.tf --\nlocals {{\n  a = false\n  b = {{ c = local.a }}\n}}\n{}", manifest_of("local.b.c"));
    assert_withheld(&tree(&(chained + &bucket("local.b.c"))), "main.tf", "`local.a` is also read");

    let decoded = "-- main.tf --\nlocals {\n  all = yamldecode(file(\"all.yaml\"))\n}\n".to_owned()
        + &manifest_of("local.all.public");
    let decoded = format!("{decoded}-- all.yaml --\npublic: false\n{}", bucket("local.all.public"));
    assert_withheld(&tree(&decoded), "all.yaml", "`local.all` is also read");

    let called = format!(
        "-- main.tf --\nmodule \"a\" {{\n  source = \"./a\"\n  public = false\n}}\n-- a/main.tf --\nvariable \"public\" {{}}\n{}",
        manifest_of("var.public")
    );
    assert_repaired(&tree(&called));
    assert_withheld(
        &tree(&(called + &bucket("var.public").replace("-- b", "-- a/b"))),
        "main.tf",
        "`var.public` is also read",
    );
}

#[test]
fn a_value_that_kustomize_copies_into_an_unchecked_object_is_left() {
    let files = format!(
        "-- a.yaml --\n{CONFIG}data:\n  port: 80\n\
         -- b.yaml --\napiVersion: example.com/v1\nkind: Gate\nmetadata: {{name: b}}\nspec: {{settings: {{}}}}\n\
         -- kustomization.yaml --\nresources: [a.yaml, b.yaml]\n"
    );
    assert_repaired(&tree(&files));
    let copy = "replacements: [{source: {kind: ConfigMap, fieldPath: data}, targets: [{select: {kind: Gate}, fieldPaths: [spec.settings]}]}]";
    assert_withheld(&tree(&(files + copy)), "a.yaml", "change `spec.settings.port` of Gate/b");
}

#[test]
fn a_repair_that_leaves_the_fault_is_not_made() {
    let body: String = format!("{CONFIG}data:\n  a: ${{var.n}}").lines().map(|line| format!("    {line}\n")).collect();
    let text = format!(
        "variable \"n\" {{\n  type    = number\n  default = 5\n}}\nresource \"kubectl_manifest\" \"a\" {{\n  yaml_body = <<-Y\n{body}  Y\n}}\n"
    );
    let tree = tree(&format!("-- main.tf --\n{text}"));
    let run = tree.run(&["check", "--fix", "--unsafe-fixes"]);
    assert!(run.stderr.contains("is not repaired: afterwards") && !run.stderr.contains(": repaired"), "{}", run.stderr);
    assert_eq!(tree.read("main.tf"), text);
}

#[test]
fn many_refused_repairs_do_not_keep_a_good_one_from_its_turn() {
    let pods: Vec<_> =
        (0..130).map(|number| pod(OREGON_CNI).replace("{name: api}", &format!("{{name: a{number}}}"))).collect();
    let tree = tree(&format!(
        "-- .ekslint.yaml --\nclusters: [{{name: eu, roots: [eu], region: eu-west-2}}, {{name: us, roots: [us], region: us-west-2}}]\n\
         -- base/kustomization.yaml --\nresources: [a.yaml]\n-- base/a.yaml --\n{}\
         -- us/kustomization.yaml --\nresources: [../base]\n\
         -- eu/kustomization.yaml --\nresources: [../base, z.yaml]\n-- eu/z.yaml --\n{}",
        pods.join("---\n"),
        pod(OREGON_CNI)
    ));
    tree.run(&["check", "--fix"]);
    assert_eq!(tree.read("base/a.yaml"), pods.join("---\n"));
    assert!(tree.read("eu/z.yaml").contains("eu-west-2"));
}

#[test]
fn a_nested_work_tree_is_repaired_only_when_it_is_named() {
    let tree = tree("-- README --\n");
    tree.commit().git(&["worktree", "add", "-q", "old"]).write("old/a.yaml", late());
    tree.run(&["check", "--fix"]);
    assert_eq!(tree.read("old/a.yaml"), late());
    tree.run(&["check", "--fix", "old"]);
    assert_eq!(tree.read("old/a.yaml"), in_time());
}

#[test]
fn a_generated_file_is_known_by_its_header_its_name_or_its_attribute() {
    let licence = "# Copyright\n".repeat(12);
    for (name, header, attributes) in [
        ("a.yaml", format!("{licence}\n# This file is auto-generated.\n"), ""),
        ("a.yaml", "---\n# Source: app/templates/a.yaml\n".to_owned(), ""),
        ("a.generated.yaml", String::new(), ""),
        ("out/a.yaml", String::new(), "out/** linguist-generated=true"),
    ] {
        let tree = tree(&format!("-- .gitattributes --\n{attributes}\n-- {name} --\n{header}{}", late()));
        assert!(tree.commit().run(&["check", "--fix"]).stderr.contains("it is generated"), "{name}: {header}");
        assert_eq!(tree.read(name), header + &late());
    }
    let attributes = "*.yaml linguist-generated\na.yaml -linguist-generated";
    let tree = tree(&format!("-- .gitattributes --\n{attributes}\n-- a.yaml --\n{}# Do not edit the name\n", late()));
    assert_eq!(tree.commit().run(&["check", "--fix"]).status, 0);
}

#[test]
fn the_hook_fails_until_the_repair_is_staged() {
    let tree = tree("-- README --\n");
    tree.commit().write("a.yaml", late()).git(&["add", "-A"]);
    let run = tree.run(&["check", "--staged", "--fix"]);
    assert!(run.status == 1 && run.stderr.contains("`git add`"), "{}", run.stderr);
    assert_eq!(tree.read("a.yaml"), in_time());
    assert_eq!(tree.git(&["add", "-A"]).run(&["check", "--staged", "--fix"]).status, 0);
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_leaves_no_temporary_file() {
    use std::process::{Command, Stdio};
    const FILES: usize = 300;
    let tree = tree("");
    for number in 0..FILES {
        tree.write(
            &format!("{number}.yaml"),
            CONFIG.replace("name: a", &format!("name: a{number}")) + "data: {a: 1}\n",
        );
    }
    let count = || std::fs::read_dir(tree.root()).unwrap().count();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ekslint"));
    command.args(["check", "--fix"]).current_dir(tree.root()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if count() > FILES {
            Command::new("sh").args(["-c", "kill $0", &child.id().to_string()]).status().unwrap();
            break;
        }
    }
    child.wait().unwrap();
    assert_eq!(count(), FILES);
    // All are repaired, or none.
    assert!([0, FILES].contains(&tree.found("wrong-type").len()));
}
