//! `sources` and `--source` with folders, which need no fetch.

use super::*;
use crate::tree::NONE;

const CHARTS: &str = "https://charts.example.com";

fn write_web(tree: &Tree, folder: &str, version: &str) {
    tree.write(&format!("{folder}/Chart.yaml"), chart_file("web", version));
    tree.write(&format!("{folder}/templates/deployment.yaml"), DEPLOYMENT);
}

fn vendoring(version: &str) -> Tree {
    let tree = release(CHARTS, version);
    tree.write(".ekslint.yaml", format!("root: true\nsources:\n  {CHARTS}: vendor\n"));
    tree
}

#[test]
fn a_chart_is_found_packed_or_not_and_the_highest_that_fits_wins() {
    let tree = vendoring("1.x");
    let judged = |version: &str| {
        let report = tree.check(&[]);
        assert_eq!(faults(&report), SLIP);
        assert!(message(&report).contains(&format!("chart web {version}")), "{}", message(&report));
    };
    write_web(&tree, "vendor/web", "1.0.0");
    judged("1.0.0");
    write_web(&tree, "vendor/web-1.1.0", "1.1.0");
    judged("1.1.0");
    tree.write("vendor/web-1.2.0.tgz", web("1.2.0")).write("vendor/web-2.0.0.tgz", web("2.0.0"));
    tree.write("vendor/web-admin-1.9.0.tgz", web("1.9.0"));
    judged("1.2.0");
    tree.write(".gitignore", "vendor/\n");
    judged("1.2.0");
}

#[test]
fn a_range_means_what_it_does_to_helm() {
    let tree = vendoring("RANGE");
    let text = tree.read("web.yaml");
    for version in ["0.2.3", "0.2.9", "0.3.0", "1.2.0", "1.2.7", "1.3.0", "1.4.0-rc.1", "2.0.0"] {
        tree.write(&format!("vendor/web-{version}.tgz"), web(version));
    }
    let picks = [
        ("*", "2.0.0"),
        ("1.2", "1.2.7"),
        ("v1.2.0", "1.2.0"),
        ("^0.2.3", "0.2.9"),
        ("~1", "1.3.0"),
        (">=1.0.0 <2", "1.3.0"),
        (">=1.0.0-0, <2.0.0", "1.4.0-rc.1"),
        ("0.1 - 1.2", "1.2.7"),
        ("<=1.2.x, !=1.2.7", "1.2.0"),
        ("0.3.x || 9", "0.3.0"),
    ];
    for (range, version) in picks {
        let report = tree.write("web.yaml", text.replace("RANGE", range)).check(&[]);
        assert!(message(&report).contains(&format!("chart web {version})")), "{range}: {}", message(&report));
    }
}

#[test]
fn another_version_is_not_judged_in_its_place() {
    let server = repository();
    let tree = release(&server.url, "2.0.0");
    tree.write(".ekslint.yaml", format!("sources:\n  {}: vendor\n", server.url));
    write_web(&tree, "vendor/web", "1.0.0");
    let report = tree.check(&[]);
    assert_eq!(faults(&report), NONE);
    assert_eq!(report.unchecked(), [format!("{HEAD} remote chart that is not in its folder of `sources`")]);
    User::new().fails(&tree, "not in its folder of `sources`");
    assert_eq!(server.connections(), 0);
}

#[test]
fn the_longest_prefix_wins_and_counts_whole_parts_only() {
    let tree = release("oci://registry.example.com/team/charts", "1.x");
    write_web(&tree, "short/team/charts/web", "1.1.0");
    write_web(&tree, "long/web", "1.2.0");
    let judged = |sources: &[&str]| {
        let flags: Vec<_> = sources.iter().flat_map(|source| ["--source", source]).collect();
        let report = tree.check(&flags);
        (!faults(&report).is_empty()).then(|| message(&report).rsplit(' ').next().unwrap().to_owned())
    };
    let short = "oci://registry.example.com=short";
    assert_eq!(judged(&[short]).unwrap(), "1.1.0)");
    assert_eq!(judged(&["oci://registry.example.com/team/=long", short]).unwrap(), "1.2.0)");
    assert_eq!(judged(&["oci://registry.example.com/te=long"]), None);
}

#[test]
fn a_folder_outside_the_project_needs_a_flag_or_must_be_a_clone() {
    let both = tree(&format!(
        "-- cluster/.ekslint.yaml --
root: true
sources: {{'https://github.com/example/platform': ../platform}}
-- cluster/kustomization.yaml --
resources:
  - https://github.com/example/platform//db?ref=v1
-- platform/db/kustomization.yaml --
resources: [service.yaml]
-- platform/db/service.yaml --
{BAD_SERVICE}"
    ));
    let fault = ["error cluster/kustomization.yaml:2"];
    let report = both.check(&["cluster"]);
    assert_eq!(faults(&report), NONE);
    assert!(report.unchecked()[0].contains("outside the project"), "{:?}", report.unchecked());
    assert_eq!(faults(&both.check(&["cluster", "--source", "git@github.com:example/platform.git=platform"])), fault);

    both.git(&["-C", "platform", "init", "-q"]);
    both.git(&["-C", "platform", "remote", "add", "origin", "git@github.com:example/other.git"]);
    assert_eq!(faults(&both.check(&["cluster"])), NONE);
    both.git(&["-C", "platform", "remote", "add", "upstream", "ssh://git@github.com:22/Example/platform.git"]);
    assert_eq!(faults(&both.check(&["cluster"])), fault);
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_a_folder_or_an_archive() {
    let outside = tree(&format!("-- db.yaml --\n{BAD_SERVICE}"));
    write_web(&outside, "web", "1.0.0");
    let tree = vendoring("1.0.0");
    std::os::unix::fs::symlink(outside.root(), tree.path("vendor")).unwrap();
    assert_eq!(faults(&tree.check(&[])), NONE);

    std::fs::remove_file(tree.path("vendor")).unwrap();
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    archive.append_path_with_name(outside.path("web/Chart.yaml"), "web/Chart.yaml").unwrap();
    archive.append_path_with_name(outside.path("web/templates/deployment.yaml"), "web/shared.yaml").unwrap();
    for (name, target) in
        [("web/templates/out.yaml", outside.path("db.yaml")), ("web/templates/in.yaml", "../shared.yaml".into())]
    {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Symlink);
        header.set_size(0);
        archive.append_link(&mut header, name, target).unwrap();
    }
    tree.write("vendor/web-1.0.0.tgz", archive.into_inner().unwrap().finish().unwrap());
    assert_eq!(faults(&tree.check(&[])), SLIP);
}

#[test]
fn a_wrong_entry_is_a_wrong_call() {
    let tree = release(CHARTS, "1.0.0");
    for (flag, words) in
        [("vendor", "PREFIX=PLACE"), ("./a=.", "starts with an address"), ("https://a.example=gone", "not a folder")]
    {
        let run = tree.run(&["check", "--source", flag]);
        assert!(run.status == 2 && run.stderr.contains(words), "{flag}: {}", run.stderr);
    }
    let run = tree.write(".ekslint.yaml", "sources:\n  https://a.example: ''\n").run(&["check"]);
    assert!(run.status == 2 && run.stderr.contains(".ekslint.yaml:2:3"), "{}", run.stderr);
}

#[test]
fn a_chart_beside_its_kustomization_is_rendered_and_patched() {
    let tree = tree(
        "-- kustomization.yaml --
helmCharts:
  - {name: web, repo: 'https://charts.example.com', version: 1.0.0, releaseName: web, valuesInline: {replicas: many}}
",
    );
    write_web(&tree, "charts/web-1.0.0/web", "1.0.0");
    let report = tree.check(&[]);
    assert_eq!(faults(&report), ["error kustomization.yaml:2"]);
    assert_eq!(report.unchecked(), NONE);
    tree.write("kustomization.yaml", tree.read("kustomization.yaml") + "replicas: [{name: web, count: 2}]\n");
    assert_eq!(faults(&tree.check(&[])), NONE);
}

#[test]
fn render_and_plan_take_sources_and_name_only_the_trees_files() {
    let outside =
        tree(&format!("-- kustomization.yaml --\nresources: [db.yaml, gone.yaml]\n-- db.yaml --\n{BAD_SERVICE}"));
    let tree = tree("-- kustomization.yaml --\nresources:\n  - github.com/example/platform?ref=v1\n");
    let source = format!("github.com/example/platform={}", outside.root().display());
    let run = tree.run(&["render", ".", "--source", &source]);
    assert!(run.stdout.contains("name: db"), "{}", run.stdout);
    assert!(run.stderr.starts_with("kustomization.yaml:2:5: error[path-not-found]"), "{}", run.stderr);
    assert!(tree.run(&["plan", "--source", &source]).stdout.contains("Service/db"));
}
