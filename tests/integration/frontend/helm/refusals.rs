//! When a chart that does not install is proved not to.

use super::*;

const NEEDS_OLD_CLUSTER: &str =
    r#"{{ if semverCompare ">=1.33-0" .Capabilities.KubeVersion.Version }}{{ fail "too new" }}{{ end }}"#;
const RELEASE: &str = "releases:\n- name: a\n  chart: ./api\n";

fn by_helmfile(helmfile: &str, template: &str) -> Tree {
    tree(&format!("{CHART}-- api/templates/a.yaml --\n{template}\n-- helmfile.yaml.gotmpl --\n{helmfile}"))
}

#[test]
fn a_version_that_is_guessed_proves_nothing() {
    let tree = by_helmfile(RELEASE, NEEDS_OLD_CLUSTER);
    let report = tree.check(&[]);
    assert_eq!(report.of("build-fails"), ["warning api/templates/a.yaml:1"]);
    assert!(report.only("build-fails")["message"].as_str().unwrap().contains("if the cluster runs Kubernetes 1.34"));
    assert_eq!(tree.check(&["--kubernetes-version", "1.34"]).of("build-fails"), ["error api/templates/a.yaml:1"]);
    assert_eq!(by_helmfile(&format!("{RELEASE}  kubeVersion: 1.30.0\n"), NEEDS_OLD_CLUSTER).found("build-fails"), NONE);

    let needs_old_helm = NEEDS_OLD_CLUSTER.replace("1.33-0", "4.0.0").replace("KubeVersion", "HelmVersion");
    assert_eq!(by_helmfile(RELEASE, &needs_old_helm).found("build-fails"), NONE);
}

#[test]
fn helmfile_may_get_values_that_its_files_do_not_show() {
    let template = pod("{{ required \"image\" .Values.image }}");
    let found = |defaults: &str, script: &str| {
        let tree = by_helmfile(&format!("helmDefaults: {{{defaults}}}\n{RELEASE}"), &template);
        tree.write("deploy.sh", script).found("build-fails")
    };
    assert_eq!(found("args: [--set, image=a]", ""), NONE);
    assert_eq!(found("reuseValues: true", ""), NONE);
    assert_eq!(found("", "helmfile apply \\\n  --set image=\"$IMAGE\"\n"), NONE);
    assert_eq!(found("args: [--wait]", "helmfile apply --state-values-set a=b\n"), ["error api/templates/a.yaml:7"]);
}

#[test]
fn a_helmfile_may_insist_on_an_environment() {
    let found = |environments: &str, barred: &str| {
        let guard = format!("{{{{ if eq .Environment.Name \"{barred}\" }}}}{{{{ fail \"give -e\" }}}}{{{{ end }}}}");
        by_helmfile(&format!("environments: {{{environments}}}\n---\n{guard}\n{RELEASE}"), "").found("build-fails")
    };
    assert_eq!(found("default: {}, prod: {}", "default"), NONE);
    assert_eq!(found("default: {}, prod: {}", "prod"), ["error helmfile.yaml.gotmpl:3"]);
    assert_eq!(found("default: {}", "default"), ["error helmfile.yaml.gotmpl:3"]);
}

#[test]
fn a_library_and_a_chart_that_lacks_a_dependency_cannot_be_installed() {
    let found = |more: &str, helmfile: &str| {
        by_helmfile(helmfile, "").edit("api/Chart.yaml", "1.0.0\n", &format!("1.0.0\n{more}\n")).found("build-fails")
    };
    let lacking = "dependencies: [{name: db, version: 1.0.0}]";
    assert_eq!(found("type: library", RELEASE), ["error helmfile.yaml.gotmpl:2"]);
    assert_eq!(found(lacking, RELEASE), ["error api/Chart.yaml:4"]);
    assert_eq!(found(lacking, "releases: []\n"), NONE);
    assert_eq!(found(&lacking.replace('}', ", repository: '@own'}"), RELEASE), NONE);
}
