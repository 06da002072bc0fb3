//! Input that is broken, or that would never end.

use super::config_map;
use crate::tree::{NONE, tree};

#[test]
fn a_module_that_calls_itself_is_named() {
    let tree =
        tree(&format!("-- main.tf --\nmodule \"again\" {{\n  source = \"./\"\n}}\n{}", config_map("\"default\"", "")));
    assert_eq!(tree.found("dependency-cycle"), ["error main.tf:2"]);
    tree.edit("main.tf", "./", "./inner").write("inner/main.tf", "module \"back\" {\n  source = \"../\"\n}");
    assert_eq!(tree.found("dependency-cycle"), ["error inner/main.tf:2"]);
}

#[test]
fn a_cycle_of_locals_is_named() {
    let tree = tree(&format!(
        "-- main.tf --\nlocals {{\n  a = local.b\n  b = \"${{local.a}}x\"\n}}\n{}",
        config_map("local.a", "")
    ));
    let report = tree.check(&[]);
    assert_eq!(
        report.only("dependency-cycle")["message"],
        "local.a refers to local.b, which leads back to it: Terraform refuses the cycle"
    );
    assert_eq!(report.related("dependency-cycle"), ["main.tf:3"]);
    assert_eq!(tree.edit("main.tf", "${local.a}", "").found("dependency-cycle"), NONE);
}

#[test]
fn what_explodes_is_unchecked_and_the_rest_is_judged() {
    let loops = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]";
    let tree = tree(&format!(
        "-- main.tf --\nlocals {{\n  big = {loops}\n}}\n{}",
        config_map("\"shop\"", "data = { a = local.big }")
    ));
    let report = tree.check(&[]);
    assert_eq!(report.unchecked(), ["main.tf:2 an expression that grows too large to evaluate"]);
    assert_eq!(report.of("namespace-undeclared"), ["info main.tf:7"]);
}

#[test]
fn doubling_chains_and_counts_end() {
    let chain = |step: &str, length: usize| {
        let locals: String = (1..=length)
            .map(|at| format!("  v{at} = {}\n", step.replace('@', &format!("local.v{}", at - 1))))
            .collect();
        format!(
            "locals {{\n  v0 = \"a\"\n{locals}}}\n{}",
            config_map("\"default\"", &format!("data = {{ a = local.v{length} }}"))
        )
    };
    let nested =
        format!("locals {{\n  a = {}{}\n}}\n{}", "[".repeat(5000), "]".repeat(5000), config_map("\"default\"", ""));
    let shared = "locals { big = [for a in range(300) : range(300)] }\n".to_owned()
        + &config_map("var.unset", "count = 19000\n  data = { a = local.big }");
    for text in [
        shared,
        chain("\"${@}${@}\"", 60),
        chain("[@, @]", 60),
        chain("@", 3000),
        config_map("\"default\"", "count = 1000000000"),
        nested,
    ] {
        let report = tree(&format!("-- main.tf --\n{text}")).check(&["--ignore", "wrong-type"]);
        assert!(report.findings().is_empty() && !report.unchecked().is_empty(), "{}", report.0);
    }
}

#[test]
fn a_broken_file_is_a_finding_only_where_it_is_about_a_cluster() {
    let tree = tree("-- dns/main.tf --\nresource \"aws_route53_zone\" \"a\" {\n  name = = 1\n}");
    assert_eq!(tree.check(&[]).0["summary"]["files"], 0);
    tree.write("dns/eks.tf", config_map("\"shop\"", ""));
    assert_eq!(tree.found("syntax"), ["error dns/main.tf:2"]);
}
