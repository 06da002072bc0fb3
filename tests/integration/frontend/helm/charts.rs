//! Loading a chart: its files, its dependencies and its values.

use std::path::Path;
use std::process::Command;

use super::{CHART, installed, objects};
use crate::frontend::{OREGON, pod};
use crate::tree::{NONE, Run, tree};

const FIXTURE: [&str; 3] = ["shop", "--namespace=retail", "--values=prod.yaml"];

fn fixtures() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/helm"))
}

fn sorted(run: Run) -> Vec<serde_json::Value> {
    assert_eq!(run.status, 0, "{}", run.stderr);
    let mut found = objects(&run.stdout);
    found.sort_by_key(|object| object["metadata"]["name"].to_string());
    found
}

fn expected() -> Vec<serde_json::Value> {
    sorted(Run {
        status: 0,
        stdout: std::fs::read_to_string(fixtures().join("expected.txt")).unwrap(),
        stderr: String::new(),
    })
}

#[test]
fn the_fixture_renders_as_helm_renders_it() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ekslint"));
    command.current_dir(fixtures()).arg("render").args(FIXTURE).args(["--release=web", "--kubernetes-version=1.33"]);
    assert_eq!(sorted(command.output().unwrap().into()), expected());
}

#[test]
#[ignore = "needs helm and helm3"]
fn both_helms_render_the_fixture_so() {
    for helm in ["helm", "helm3"] {
        let mut command = Command::new(helm);
        command
            .current_dir(fixtures())
            .args(["template", "web"])
            .args(FIXTURE)
            .args(["--include-crds", "--kube-version=1.33.0"]);
        assert_eq!(sorted(command.output().unwrap().into()), expected(), "{helm}");
    }
}

#[test]
fn a_fault_in_a_packed_dependency_stands_on_the_users_line() {
    let tree = installed("", "db:\n  other: 1");
    tree.edit("api/Chart.yaml", "version: 1.0.0\n", "version: 1.0.0\ndependencies:\n  - {name: db, version: 1.0.0}\n");
    let files = [
        ("db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n".to_owned()),
        ("db/values.yaml", format!("image: {OREGON}\n")),
        ("db/templates/a.yaml", pod("{{ .Values.image }}")),
    ];
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    tree.write("api/charts/db-1.0.0.tgz", archive.into_inner().unwrap().finish().unwrap())
        .write(".gitignore", "*.tgz\n");
    assert_eq!(tree.commit().found("image-region-mismatch"), ["error api/Chart.yaml:5"]);
    tree.edit("prod.yaml", "other: 1", &format!("image: {OREGON}"));
    assert_eq!(tree.found("image-region-mismatch"), ["error prod.yaml:2"]);
}

#[test]
fn a_dependency_that_is_not_at_hand_is_listed_and_spoils_only_what_it_gives() {
    let template = pod(&format!("{OREGON}:{{{{ include \"db.tag\" . }}}}{{{{ .Values.db.image.tag }}}}"));
    let tree = installed(&template, "");
    let listed = "version: 1.0.0\ndependencies:\n  - {name: db, version: 1.0.0, repository: \"https://charts.example.com\", condition: db.enabled}\n";
    let report = tree.edit("api/Chart.yaml", "version: 1.0.0\n", listed).check(&[]);
    assert_eq!(report.of("image-region-mismatch"), ["error api/templates/a.yaml:7"]);
    assert_eq!(report.of("build-fails"), NONE);
    assert_eq!(report.unchecked(), ["api/Chart.yaml:5 remote chart"]);
    tree.write("api/templates/a.yaml", "").write("prod.yaml", "db: {enabled: false}");
    assert_eq!(tree.check(&[]).unchecked(), NONE);
}

#[test]
fn dependencies_in_a_circle_are_refused_at_once() {
    let tree = installed("", "");
    tree.edit(
        "api/Chart.yaml",
        "version: 1.0.0\n",
        "version: 1.0.0\ndependencies: [{name: api, repository: \"file://.\"}]\n",
    );
    assert!(tree.check(&[]).unchecked()[0].contains("form a circle"));
}

#[test]
#[cfg(unix)]
fn linked_and_excluded_templates_count_and_a_link_out_of_the_project_does_not() {
    let tree = installed(&pod("{{ include \"image\" . }}"), "");
    tree.write("shared/_image.tpl", format!("{{{{ define \"image\" }}}}{OREGON}{{{{ end }}}}"));
    std::os::unix::fs::symlink("../../shared", tree.path("api/templates/shared")).unwrap();
    assert_eq!(tree.check(&["shared"]).of("image-region-mismatch"), ["error shared/_image.tpl:1"]);

    let outside = crate::tree::tree(&format!("-- a.yaml --\n{}", pod(OREGON)));
    let tree = installed("", "");
    std::os::unix::fs::symlink(outside.path("a.yaml"), tree.path("api/templates/b.yaml")).unwrap();
    let report = tree.commit().check(&[]);
    assert_eq!(report.of("image-region-mismatch"), NONE);
    assert!(report.unchecked().iter().any(|entry| entry.contains("`b.yaml` cannot be read")));

    let tree = installed(&pod("{{ include \"image\" . }}"), "");
    tree.write("api/templates/_image.tpl", "{{ define \"image\" }}a{{ end }}");
    tree.write(".ekslint.yaml", tree.read(".ekslint.yaml") + "exclude: [\"**/*.tpl\"]\n");
    assert_eq!(tree.found("build-fails"), NONE);
}

#[test]
fn a_chart_is_read_alike_with_crlf_and_a_byte_order_mark() {
    let tree = installed("", "");
    let saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    tree.write(
        "api/templates/a.yaml",
        saved(&format!("{{{{- if true }}}}\n---\n{}{{{{- end }}}}\n", pod("{{ .Values.image }}"))),
    );
    tree.write("prod.yaml", saved(&format!("a: 1\nimage: {OREGON}\n")))
        .write("api/Chart.yaml", saved(&tree.read("api/Chart.yaml")));
    assert_eq!(tree.found("image-region-mismatch"), ["error prod.yaml:2"]);
}

#[test]
fn the_text_of_a_values_file_is_checked() {
    assert_eq!(installed("", "a:\n\tb: 1").found("syntax"), ["error prod.yaml:2"]);
    assert_eq!(installed("", "replicas:2").found("syntax"), ["error prod.yaml:1"]);
    assert_eq!(installed("", "a: 1\na: 2").found("repeated-key"), ["warning prod.yaml:2"]);
    assert_eq!(installed("", "# nothing yet\n---\n").check(&[]).findings().len(), 0);
    assert_eq!(tree(&format!("{CHART}-- api/values.yaml --\na: b: c")).found("syntax"), ["error api/values.yaml:1"]);
    assert_eq!(tree("-- north.values.yaml --\na: b: c").found("syntax"), ["warning north.values.yaml:1"]);
    assert_eq!(tree("-- north.values.yaml --\n%{ if a }\na: b: c").found("syntax"), NONE);
}

#[test]
fn a_description_that_helm_refuses_is_reported() {
    let found = |text: &str| tree(&format!("-- api/Chart.yaml --\napiVersion: v2\n{text}")).found("build-fails");
    assert_eq!(found("name: api\nversion: latest"), ["error api/Chart.yaml:3"]);
    assert_eq!(found("name: api\nversion: 1.2"), NONE);
    assert_eq!(found("name: api\nversion: ${VERSION}"), NONE);
    assert_eq!(found("name: <CHARTNAME>"), NONE);
}

#[test]
fn a_null_default_fails_only_if_both_helms_fail() {
    let tree = installed("{{ if not (hasKey .Values \"a\") }}{{ fail \"no a\" }}{{ end }}", "");
    assert_eq!(tree.found("build-fails"), ["error api/templates/a.yaml:1"]);
    assert_eq!(tree.write("api/values.yaml", "a: null").found("build-fails"), NONE);
}

#[test]
fn the_cluster_gives_its_version_and_its_kinds() {
    let found = |condition: &str| {
        let tree = installed(&format!("{{{{ if {condition} }}}}{{{{ fail \"so\" }}}}{{{{ end }}}}"), "");
        tree.write(".ekslint.yaml", tree.read(".ekslint.yaml") + "kubernetes-version: \"1.32\"\n")
            .found("build-fails")
            .len()
    };
    assert_eq!(found("eq .Capabilities.KubeVersion.Minor \"32\""), 1);
    assert_eq!(found("semverCompare \">=1.25-0\" .Capabilities.KubeVersion.GitVersion"), 1);
    assert_eq!(found("semverCompare \">=1.25\" .Capabilities.KubeVersion.GitVersion"), 0);
    assert_eq!(found(".Capabilities.APIVersions.Has \"policy/v1/PodDisruptionBudget\""), 1);
    assert_eq!(found(".Capabilities.APIVersions.Has \"policy/v1beta1\""), 0);
    assert_eq!(found("not (.Capabilities.APIVersions.Has \"monitoring.coreos.com/v1\")"), 0);
}

#[test]
fn a_range_of_versions_must_hold_what_eks_reports() {
    let found = |range: &str, settings: &str| {
        let tree = installed("", "");
        tree.write("api/Chart.yaml", tree.read("api/Chart.yaml") + &format!("kubeVersion: \"{range}\"\n"));
        tree.write(".ekslint.yaml", tree.read(".ekslint.yaml") + settings).found("chart-version-refused")
    };
    let stated = "kubernetes-version: \"1.33\"\n";
    assert_eq!(found(">=1.30.0", stated), ["error api/Chart.yaml:4"]);
    assert_eq!(found(">=1.34.0-0", stated), ["error api/Chart.yaml:4"]);
    assert_eq!(found(">=1.33.2-0", stated), NONE);
    assert_eq!(found(">=1.30.0", ""), ["warning api/Chart.yaml:4"]);
    assert_eq!(found(">=1.34.0-0", ""), NONE);
}
