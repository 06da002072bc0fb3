//! Charts in the tree, and helmfile.

use super::*;
use crate::tree::{NONE, Tree, tree};

const CHART: &str = "-- api/Chart.yaml --\napiVersion: v2\nname: api\nversion: 1.0.0\n";

fn installed(template: &str, values: &str) -> Tree {
    let helmfile = "releases: [{name: api, namespace: default, chart: ./api, values: [prod.yaml]}]";
    tree(&format!(
        "{IN_CHINA}{CHART}-- api/templates/a.yaml --\n{template}-- prod.yaml --\n{values}\n-- helmfile.yaml --\n{helmfile}"
    ))
}

#[test]
#[ignore = "needs helm"]
fn a_finding_points_at_the_value_and_at_the_template() {
    let template = format!("{{{{- if true }}}}\n{}{{{{- end }}}}\n", pod("\"{{ .Values.image.name }}:1\""));
    let report = installed(&template, &format!("image:\n  name: {OREGON}")).check(&[]);
    assert_eq!(report.of("image-region-mismatch"), ["error prod.yaml:2"]);
    assert!(report.related("image-region-mismatch").contains(&"api/templates/a.yaml:8".to_owned()));
}

#[test]
#[ignore = "needs helm"]
fn a_required_value_that_is_missing_fails_on_its_line() {
    let template = pod("{{ required \"set image\" .Values.image }}");
    assert_eq!(installed(&template, "").found("build-fails"), ["error api/templates/a.yaml:7"]);
    assert_eq!(installed(&template, "image: a").found("build-fails"), NONE);
}

#[test]
#[ignore = "needs helm"]
fn chance_and_the_time_cause_no_finding() {
    for name in ["{{ randAlpha 20 | upper }}", "X{{ now | date \"2006\" }}"] {
        let template = format!("apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {name}\n");
        let report = installed(&template, "").check(&[]);
        assert_eq!((report.findings().len(), report.unchecked().len()), (0, 0), "{name}");
    }
}

#[test]
#[ignore = "needs helm"]
#[cfg(unix)]
fn a_link_out_of_the_project_is_not_rendered() {
    let outside = tree(&format!("-- a.yaml --\n{}", pod(OREGON)));
    let tree = installed(&account("default"), "");
    std::os::unix::fs::symlink(outside.path("a.yaml"), tree.path("api/templates/b.yaml")).unwrap();
    assert_eq!(tree.commit().found("image-region-mismatch"), NONE);
}

#[test]
fn without_helm_a_release_is_unchecked_and_says_why() {
    let output = installed(&pod("a"), "").command(&["check"]).env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("unchecked: a chart, and no `helm` to render it"));
}

#[test]
fn a_chart_that_nothing_installs_is_judged_only_for_what_no_values_mend() {
    let found = |image| {
        tree(&format!(
            "{IN_CHINA}{CHART}-- api/values.yaml --\nimage: {OREGON}\n-- api/templates/a.yaml --\n{}",
            pod(image)
        ))
        .found("image-region-mismatch")
    };
    assert_eq!(found("{{ .Values.image }}"), NONE);
    assert_eq!(found(&format!("{OREGON}:{{{{ .Values.tag }}}}")), ["error api/templates/a.yaml:7"]);
}

#[test]
fn a_bare_need_is_in_the_namespace_of_its_release() {
    let found = |need| {
        tree(&format!("-- helmfile.yaml --\nreleases:\n  - {{name: a, namespace: one, chart: r/a}}\n  - {{name: b, namespace: two, chart: r/b, needs: [{need}]}}")).found("unknown-dependency")
    };
    assert_eq!(found("a"), ["error helmfile.yaml:3"]);
    assert_eq!(found("one/a"), NONE);
}

#[test]
#[ignore = "needs helm"]
fn the_defaults_of_a_chart_that_nothing_installs_prove_nothing_missing() {
    let report = |helm: &str| {
        let files = format!(
            "{CHART}-- api/templates/a.yaml --\n{}-- top/Chart.yaml --\napiVersion: v2\nname: top\nversion: 1.0.0\n\
             -- top/templates/a.yaml --\n{{{{- if true }}}}\napiVersion: argoproj.io/v1alpha1\nkind: Application\n\
             metadata: {{name: api, namespace: argocd}}\nspec:\n  project: default\n  destination: {{name: in-cluster, namespace: default}}\n  \
             source:\n    repoURL: https://example.com/a\n    path: api\n    helm:\n      {helm}\n{{{{- end }}}}\n",
            pod("{{ required \"set image\" .Values.image }}")
        );
        let report = tree(&files).check(&[]);
        [report.of("build-fails").len(), report.of("path-not-found").len()]
    };
    assert_eq!(report("values: |\n        {{- toYaml .Values | nindent 8 }}"), [0, 0]);
    assert_eq!(report("valueFiles:\n        - values-{{ .Values.stage }}.yaml"), [0, 0]);
    assert_eq!(report("valueFiles:\n        - values-prod.yaml"), [0, 1]);
    assert_eq!(report("releaseName: api"), [1, 0]);
}

#[test]
#[ignore = "needs helm"]
fn a_release_with_unknown_values_is_listed_and_still_judged() {
    let report = installed(&pod(OREGON), "enabled: ${ON}").check(&[]);
    assert_eq!(report.of("image-region-mismatch"), ["error api/templates/a.yaml:7"]);
    assert!(report.unchecked()[0].contains("values that are not known"));
}
