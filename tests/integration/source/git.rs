//! Git repositories: kustomize's bases, and the sources of Flux and Argo CD.

use super::*;
use crate::tree::NONE;

/// A repository whose folder `db` is sound at `v1.0.0` and on `main`, and faulty at `v1.1.0`.
fn platform() -> (Tree, String) {
    let sound = BAD_SERVICE.replace("many", "5432");
    let repository = tree(&format!(
        "-- .gitattributes --\ndb export-ignore\n-- db/kustomization.yaml --\nresources: [service.yaml]\n-- db/service.yaml --\n{sound}"
    ));
    repository.commit().git(&["tag", "v1.0.0"]);
    repository.write("db/service.yaml", BAD_SERVICE).commit().git(&["tag", "-a", "-m", "Release", "v1.1.0"]);
    repository.write("db/service.yaml", sound).commit();
    let url = format!("file://{}", repository.root().display());
    (repository, url)
}

fn overlay(base: &str) -> Tree {
    tree(&format!("-- kustomization.yaml --\nresources:\n  - '{base}'\n"))
}

#[test]
fn a_remote_base_is_built_at_the_revision_that_is_named() {
    let (repository, url) = platform();
    let commit =
        Command::new("git").current_dir(repository.root()).args(["rev-parse", "HEAD~"]).output().unwrap().stdout;
    let commit = String::from_utf8(commit).unwrap();
    let user = User::new();
    for (revision, is_faulty) in
        [("v1.0.0", false), ("v1.1.0", true), ("main", false), (commit.trim(), true), (&commit[..8], true)]
    {
        let tree = overlay(&format!("{url}//db?ref={revision}"));
        assert_eq!(user.check(&tree, &[]).unchecked(), ["kustomization.yaml:2 remote base"]);
        user.fetch(&tree);
        let report = user.check(&tree, &[]);
        assert_eq!(faults(&report), is_faulty.then_some("error kustomization.yaml:2").as_slice(), "{revision}");
        assert_eq!(report.unchecked(), NONE);
    }
    user.fails(&overlay(&format!("{url}//db?ref=v9")), "v9");
}

#[test]
fn a_patch_of_a_remote_base_is_judged_on_its_own_line() {
    let (_repository, url) = platform();
    let tree = tree(&format!(
        "-- kustomization.yaml --
resources: ['{url}//db?ref=v1.0.0']
patches: [{{path: patch.yaml}}]
-- patch.yaml --
apiVersion: v1
kind: Service
metadata: {{name: db}}
spec:
  publishNotReadyAddresses: sometimes
"
    ));
    assert_eq!(faults(&User::new().check(&tree, &["--fetch"])), ["error patch.yaml:5"]);
}

#[test]
fn a_branch_moves_with_each_fetch() {
    let (repository, url) = platform();
    let tree = overlay(&format!("{url}//db"));
    let user = User::new();
    user.fetch(&tree);
    repository.write("db/service.yaml", BAD_SERVICE).commit();
    assert_eq!(user.faults(&tree), NONE);
    user.fetch(&tree);
    assert_eq!(user.faults(&tree), ["error kustomization.yaml:2"]);
}

#[test]
fn a_base_may_name_a_file_at_a_url_and_itself() {
    let server = Server::start();
    server.serve("/db.yaml", Reply::ok(BAD_SERVICE));
    let (repository, url) = platform();
    repository.write("db/kustomization.yaml", format!("resources: ['{}/db.yaml']\n", server.url));
    repository.write("loop/kustomization.yaml", format!("resources: ['{url}//loop']\n")).commit();
    for folder in ["db", "loop"] {
        let report = User::new().check(&overlay(&format!("{url}//{folder}")), &["--fetch"]);
        assert_eq!(faults(&report), ["error kustomization.yaml:2"], "{folder}");
    }
}

#[test]
fn flux_and_argo_read_another_repository() {
    let (_repository, url) = platform();
    let tree = tree(&format!(
        "-- argo/db.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: db, namespace: argocd}}
spec:
  project: default
  destination: {{server: 'https://kubernetes.default.svc', namespace: default}}
  source:
    repoURL: {url}
    targetRevision: 1.*
    path: db
-- flux/db.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {{name: platform, namespace: default}}
spec: {{interval: 1h, url: '{url}', ref: {{semver: '>=1.0.0'}}}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: db, namespace: default}}
spec:
  path: ./db
  interval: 1h
  prune: true
  targetNamespace: default
  sourceRef: {{kind: GitRepository, name: platform}}
"
    ));
    let user = User::new();
    user.fetch(&tree);
    // Flux's own schema refuses a `file://` address.
    let found: Vec<_> = user.faults(&tree).into_iter().filter(|fault| !fault.ends_with("flux/db.yaml:4")).collect();
    assert_eq!(found, ["error argo/db.yaml:10", "error flux/db.yaml:10"]);
}

#[test]
fn an_address_or_a_revision_is_never_an_option_of_git() {
    let (repository, url) = platform();
    let witness = repository.path("witness");
    let user = User::new();
    user.fails(&overlay(&format!("{url}//db?ref=--upload-pack=touch%20{}", witness.display())), "no name of a branch");
    user.fails(&overlay(&format!("{url}//db?ref=main:refs/heads/other")), "no name of a branch");
    for base in ["ssh://-oProxyCommand=false/a/b.git", "git::ext::false"] {
        assert_eq!(user.run(&overlay(base), &["fetch", "--list"]).stdout, "", "{base}");
    }
    assert!(!witness.exists());
}

#[test]
fn a_token_in_a_git_address_is_not_printed() {
    let server = Server::start();
    server.guard(|_| Some(Reply::status(401).header("WWW-Authenticate", "Basic realm=\"git\"")));
    let tree = overlay(&format!("http://open-sesame@{}/team/platform.git//db?ref=v1", server.address));
    let said = User::new().fails(&tree, "git: ");
    assert!(!said.contains("sesame"), "{said}");
}

#[test]
fn each_spelling_of_a_base_names_its_repository() {
    let spellings = [
        ("github.com/team/repo/db?ref=v1", "git https://github.com/team/repo v1"),
        ("https://github.com/team/repo/config/db", "git https://github.com/team/repo"),
        ("git@github.com:team/repo.git/db?version=v1", "git ssh://github.com/team/repo.git v1"),
        ("git::https://git.example.com/a/b/c//db?ref=main&timeout=9", "git https://git.example.com/a/b/c main"),
        ("https://dev.azure.com/team/project/_git/repo/db", "git https://dev.azure.com/team/project/_git/repo"),
        (
            "https://github.com/team/repo/releases/download/v1/all.yaml",
            "file https://github.com/team/repo/releases/download/v1/all.yaml",
        ),
        ("https://team.github.io/repo/all.yaml?token=secret", "file https://team.github.io/repo/all.yaml"),
    ];
    for (base, listed) in spellings {
        assert_eq!(User::new().run(&overlay(base), &["fetch", "--list"]).stdout.trim(), listed);
    }
}

#[test]
fn argo_takes_a_branch_that_reads_like_a_range_and_its_chart_has_every_file() {
    let template = "{{ if .Files.Get \"site.css\" }}{{ fail \"it has the file\" }}{{ end }}";
    let chart = chart_file("web", "1.0.0");
    let repository = tree(&format!(
        "-- web/Chart.yaml --\n{chart}-- web/site.css --\np {{}}\n-- web/templates/a.yaml --\n{template}\n"
    ));
    repository.commit().git(&["branch", "1.x"]);
    let tree = tree(&format!(
        "-- web.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: web, namespace: argocd}}
spec:
  project: default
  destination: {{server: 'https://kubernetes.default.svc', namespace: default}}
  source: {{repoURL: 'file://{}', targetRevision: 1.x, path: web}}
",
        repository.root().display()
    ));
    assert!(message(&User::new().check(&tree, &["--fetch"])).contains("it has the file"));
}

#[test]
fn a_password_that_cuts_its_address_short_is_not_shown() {
    for password in ["hunter/2", "hunter?2", "/hunter2"] {
        let tree = overlay(&format!("https://bob:{password}@127.0.0.1:1/a/b.git//db?ref=main"));
        for args in [&["fetch", "--list"][..], &["check", "--verbose"]] {
            let run = User::new().run(&tree, args);
            let shown = run.stdout + &run.stderr;
            assert!(run.status < 2 && !shown.contains("hunter"), "{shown}");
        }
    }
}

#[test]
#[ignore = "waits for a minute"]
fn a_silent_server_is_given_up() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let tree = overlay(&format!("git://{}/a/b.git//db?ref=main", listener.local_addr().unwrap()));
    User::new().fails(&tree, "sent nothing for 60 seconds");
}
