//! A chart that nothing in the tree installs.

use super::CHART;
use crate::frontend::{IN_CHINA, OREGON, pod};
use crate::tree::{NONE, Tree, tree};

fn alone(template: &str, defaults: &str) -> Tree {
    tree(&format!("{IN_CHINA}{CHART}-- api/values.yaml --\n{defaults}\n-- api/templates/a.yaml --\n{template}"))
}

#[test]
fn what_values_might_mend_is_a_warning() {
    let found = |template: &str| alone(template, &format!("image: {OREGON}")).found("image-region-mismatch");
    assert_eq!(found(&pod("{{ .Values.image }}")), ["warning api/values.yaml:1"]);
    assert_eq!(
        found(&format!("{{{{ if .Values.image }}}}{}{{{{ end }}}}", pod(OREGON))),
        ["warning api/templates/a.yaml:7"]
    );
    assert_eq!(found(&pod(OREGON).replace("name: a", "name: {{ .Release.Name }}")), ["error api/templates/a.yaml:7"]);
}

#[test]
fn the_release_is_named_after_the_chart_and_not_its_folder() {
    let tree = tree(&CHART.replace("-- api/", "-- My+Checkout/"));
    tree.write("My+Checkout/templates/a.yaml", pod("a").replace("{name: a,", "{name: {{ .Release.Name }},"));
    assert_eq!(tree.found("invalid-value"), NONE);
}

#[test]
fn a_list_that_the_defaults_leave_empty_is_no_finding() {
    let ingress =
        "{{ if .Values.on }}\napiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: a}\nspec:\n  rules:
  {{- range .Values.hosts }}\n    - host: {{ . }}\n  {{- end }}\n{{ end }}";
    assert_eq!(alone(ingress, "'on': true\nhosts: []").found("missing-field"), NONE);
    let forgetful = ingress.split("  rules:").next().unwrap().to_owned() + "  ingressClassName: a\n{{ end }}";
    assert_eq!(alone(&forgetful, "'on': true").found("missing-field"), ["warning api/templates/a.yaml:5"]);
}

#[test]
fn each_values_file_of_its_own_is_tried() {
    for (name, count) in [("values-prod.yaml", 1), ("prod.values.yaml", 1), ("ci/big.yaml", 1), ("docs/big.yaml", 0)] {
        let tree = alone(&pod("{{ .Values.image }}"), "image: a");
        let found = tree.write(&format!("api/{name}"), format!("image: {OREGON}")).found("image-region-mismatch");
        assert_eq!(found, vec![format!("warning api/{name}:1"); count]);
    }
}

#[test]
fn a_value_that_is_left_to_the_user_is_no_finding() {
    let images = [
        "{{ required \"set it\" .Values.image }}",
        "{{ .Values.image | quote }}",
        "{{ .Values.none }}",
        "{{ .Values.a.b | upper }}",
    ];
    for image in images {
        let template = format!("{{{{ if not .Values.image }}}}{{{{ fail \"no\" }}}}{{{{ end }}}}{}", pod(image));
        let report = alone(&template, "image: \"\"").check(&[]);
        assert_eq!((report.findings().len(), report.unchecked().len()), (0, 0), "{image}: {:#}", report.0);
    }
    assert_eq!(alone(&pod("{{ include \"imgae\" . }}"), "").found("build-fails"), ["warning api/templates/a.yaml:7"]);
}

#[test]
fn the_applications_that_it_makes_are_followed() {
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: api, namespace: argocd}\nspec:\n  \
         project: default\n  destination: {name: in-cluster, namespace: default}\n  source:\n    repoURL: https://example.com/a\n    \
         path: api\n    helm:\n      values: |\n        {{- toYaml .Values.api | nindent 8 }}\n";
    let tree = alone(&pod("{{ required \"set image\" .Values.image }}"), "");
    tree.write("top/Chart.yaml", "apiVersion: v2\nname: top\nversion: 1.0.0\n").write("top/values.yaml", "api: {}\n");
    tree.write("top/templates/a.yaml", format!("{{{{- if true }}}}\n{application}{{{{- end }}}}\n"));
    assert_eq!(tree.found("build-fails"), NONE);
    tree.edit("top/templates/a.yaml", "nindent 8 }}\n", "nindent 8 }}\n        z: 2\n")
        .write("top/values.yaml", "api: {z: 1}\n");
    assert_eq!(tree.found("repeated-key"), NONE);
    tree.write("top/values-prod.yaml", format!("api:\n  a: 1\n  image: {OREGON}\n  z: 1\n"));
    assert_eq!(tree.found("image-region-mismatch"), ["warning top/values-prod.yaml:3"]);
}
