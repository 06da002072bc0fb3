//! An unknown spoils only what it touches, and a template past a limit is refused.

use super::installed;
use crate::frontend::{OREGON, account, pod};
use crate::tree::NONE;

const ASKS: &str = "lookup \"v1\" \"Secret\" \"a\" \"b\"";

#[test]
fn chance_and_the_time_cause_no_finding() {
    for name in
        ["{{ randAlpha 20 | upper }}", "x{{ now | date \"2006\" }}", "{{ (genCA \"a\" 1).Cert | b64enc | trunc 5 }}"]
    {
        let template = format!("apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {name}\n");
        let report = installed(&template, "").check(&[]);
        assert_eq!((report.findings().len(), report.unchecked().len()), (0, 0), "{name}");
    }
}

#[test]
fn the_rest_of_an_object_is_judged_beside_unknown_lines() {
    let unknown_lines = [
        "{{- if .Values.on }}\n  hostNetwork: 3\n{{- end }}",
        "{{- if .Values.on }}\n    - name: 3\n{{- else }}\n  priority: high\n{{- end }}",
        "{{- range .Values.more }}\n    - {{ toYaml . | nindent 6 }}\n{{- end }}",
        "  {{- toYaml .Values.more | nindent 2 }}",
        "    {{- toYaml .Values.more | nindent 4 }}",
        "  priority: {{ if .Values.on }}high{{ else }}1{{ end }}",
        "{{- $p := \"high\" }}{{ if .Values.on }}{{ $p = 1 }}{{ end }}\n  priority: {{ $p }}",
        "{{- $d := dict \"p\" \"high\" }}{{ if .Values.on }}{{ $_ := set $d \"p\" 1 }}{{ end }}\n  priority: {{ $d.p }}",
        "{{- if not .Values.on }}{{ fail \"no\" }}{{ end }}",
        "  priority: {{ int .Values.on }}",
    ];
    for lines in unknown_lines {
        let report = installed(&format!("{}{lines}\n", pod(OREGON)), "\"on\": ${ON}\nmore: ${MORE}")
            .check(&["--ignore=unread-value"]);
        assert_eq!(report.only("image-region-mismatch")["line"], 7, "{lines}");
        assert_eq!((report.findings().len(), report.unchecked().len()), (1, 0), "{lines}: {:#}", report.0);
    }
}

#[test]
fn an_unknown_passes_through_yaml_and_back() {
    let helper = format!(
        "{{{{ define \"pod\" }}}}{}{{{{ if {ASKS} }}}}  priority: high\n{{{{ end }}}}{{{{ end }}}}",
        pod("{{ .Values.image }}")
    );
    let tree = installed("{{ include \"pod\" . | fromYaml | toYaml }}", &format!("image: {OREGON}"));
    let report = tree.write("api/templates/_pod.tpl", helper).check(&[]);
    // The unknown lines may hold a pull secret.
    assert_eq!(report.of("image-region-mismatch"), ["warning prod.yaml:1"]);
    assert_eq!(report.findings().len(), 1);
}

#[test]
fn documents_stay_apart_around_unknown_ones() {
    let more = "{{- range .Values.more }}\n---\n{{ toYaml . }}\n---\n{{- end }}\n";
    let report = installed(&format!("{}{more}{}", account("default"), pod(OREGON)), "more: ${MORE}")
        .check(&["--ignore=unread-value"]);
    assert_eq!((report.of("image-region-mismatch").len(), report.findings().len()), (1, 1), "{:#}", report.0);
    assert!(report.unchecked()[0].contains("values that are not known"));
}

#[test]
fn an_object_under_an_unknown_condition_may_create_and_is_never_blamed() {
    let possibly = |object: &str| format!("{{{{- if {ASKS} }}}}\n{object}{{{{- end }}}}\n");
    assert_eq!(installed(&possibly(&pod(OREGON)), "").found("image-region-mismatch"), NONE);

    let user = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a, namespace: shop}\n";
    let tree = installed(user, "");
    tree.write(".ekslint.yaml", tree.read(".ekslint.yaml") + "existing-namespaces: []\n");
    assert_eq!(tree.found("namespace-undeclared").len(), 1);
    tree.write("api/templates/b.yaml", possibly("apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"));
    assert_eq!(tree.found("namespace-undeclared"), NONE);
}

#[test]
fn a_runaway_template_is_refused_with_its_limit() {
    let deep = "{{ if true }}".repeat(200) + &"{{ end }}".repeat(200);
    let runaways = [
        ("{{ range until 100000 }}{{ $_ := repeat 1000000 \"a\" }}{{ end }}", "million steps"),
        ("{{ $a := repeat 999 \"a\" }}{{ range until 99 }}{{ $a = print $a $a }}{{ end }}", "more than 32 MiB"),
        ("{{ $a := dict }}{{ $_ := set $a \"a\" $a }}{{ printf \"\" $a }}", "nested more than"),
        ("{{ until 999999999999 }}", "items"),
        ("{{ $a := dict }}{{ $_ := set $a \"a\" $a }}{{ toYaml $a }}", "nested more than"),
        ("{{ $a := list }}{{ range until 99999 }}{{ $a = list $a }}{{ end }}", "nested more than"),
        ("{{ define \"a\" }}{{ template \"a\" }}{{ end }}{{ template \"a\" }}", "call each other"),
        (&deep, "nested more than"),
    ];
    for (template, limit) in runaways {
        let report = installed(template, "").check(&[]);
        assert!(report.findings().is_empty() && report.unchecked()[0].contains(limit), "{template}: {:#}", report.0);
    }
    let endless = "{{ define \"a\" }}{{ include \"a\" . }}{{ end }}{{ include \"a\" . }}";
    assert_eq!(installed(endless, "").found("build-fails"), ["error api/templates/a.yaml:1"]);
}
