//! Fetching from a Helm repository.

use super::*;
use crate::tree::NONE;

/// `reader:open-sesame`.
const BASIC: &str = "Basic cmVhZGVyOm9wZW4tc2VzYW1l";

fn signed_in(url: &str) -> User {
    let user = User::new();
    let entry = format!("repositories:\n  - {{name: own, url: '{url}', username: reader, password: open-sesame}}\n");
    user.home.write("config/helm/repositories.yaml", entry);
    user
}

#[test]
fn a_chart_is_unchecked_until_it_is_fetched_and_then_judged() {
    let server = repository();
    let tree = release(&server.url, "1.0.0");
    let user = User::new();
    assert_eq!(user.check(&tree, &[]).unchecked(), [format!("{HEAD} remote chart")]);
    assert!(user.run(&tree, &["check"]).stdout.contains("ekslint fetch"));
    assert_eq!(user.run(&tree, &["fetch", "--list"]).stdout, format!("chart {}/web 1.0.0\n", server.url));

    user.fetch(&tree);
    let report = user.check(&tree, &[]);
    assert_eq!(faults(&report), SLIP);
    assert_eq!(report.unchecked(), NONE);
    assert_eq!(user.run(&tree, &["fetch", "--list"]).stdout, "");
    assert_eq!(user.faults(tree.edit("web.yaml", "many", "2")), NONE);
}

#[test]
fn check_fetches_first_if_it_is_told_to() {
    let server = repository();
    assert_eq!(faults(&User::new().check(&release(&server.url, "1.0.0"), &["--fetch"])), SLIP);
}

#[test]
fn a_pinned_version_is_fetched_once_and_a_range_is_resolved_again() {
    let server = repository();
    let pinned = release(&server.url, "1.0.0");
    let ranged = release(&server.url, "1.x");
    let user = User::new();
    user.fetch(&pinned);
    user.fetch(&ranged);
    server.requests();

    user.fetch(&pinned);
    assert_eq!(server.paths(), NONE);
    user.fetch(&ranged);
    assert_eq!(server.paths(), ["/index.yaml"]);

    let versions = ["1.2.0", "1.10.0", "1.11.0-rc.1", "2.0.0"].map(|version| (version, web(version)));
    offer(&server, &versions.each_ref().map(|(version, archive)| (*version, archive.as_slice())));
    assert!(message(&user.check(&ranged, &[])).contains("chart web 1.0.0"));
    user.fetch(&ranged);
    assert!(message(&user.check(&ranged, &[])).contains("chart web 1.10.0"));
}

#[test]
fn every_installer_leads_to_the_chart() {
    let server = repository();
    let url = &server.url;
    let tree = tree(&format!(
        r#"-- argo/application.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: web, namespace: argocd}}
spec:
  project: default
  destination: {{server: "https://kubernetes.default.svc", namespace: default}}
  source:
    repoURL: {url}
    chart: web
    targetRevision: 1.0.0
    helm:
      valuesObject: {{replicas: many}}
-- helmfile/helmfile.yaml --
repositories:
  - {{name: own, url: "{url}"}}
releases:
  - name: web
    namespace: default
    chart: own/web
    version: ~1.0
    values:
      - replicas: many
-- kustomize/kustomization.yaml --
helmCharts:
  - name: web
    repo: {url}
    version: 1.0.0
    releaseName: web
    valuesInline: {{replicas: many}}
-- pulumi/Pulumi.yaml --
name: web
runtime: yaml
resources:
  web:
    type: kubernetes:helm.sh/v3:Release
    properties:
      chart: web
      version: 1.0.0
      repositoryOpts: {{repo: "{url}"}}
      values: {{replicas: many}}
-- terraform/main.tf --
resource "helm_release" "web" {{
  name       = "web"
  repository = "{url}"
  chart      = "web"
  values     = [yamlencode({{ replicas = "many" }})]
}}
resource "helm_release" "packed" {{
  name   = "packed"
  chart  = "{url}/files/web-1.0.0.tgz"
  values = [yamlencode({{ replicas = "many" }})]
}}
"#
    ));
    let user = User::new();
    assert_eq!(user.faults(&tree), NONE);
    user.fetch(&tree);
    let places = [
        "argo/application.yaml:12",
        "helmfile/helmfile.yaml:9",
        "kustomize/kustomization.yaml:6",
        "pulumi/Pulumi.yaml:10",
        "terraform/main.tf:5",
        "terraform/main.tf:10",
    ];
    assert_eq!(user.faults(&tree), places.map(|place| format!("error {place}")));
}

#[test]
fn dependencies_and_schemas_are_followed_until_nothing_new_is_named() {
    let server = Server::start();
    let url = &server.url;
    let schema = format!(r#"{{"$ref": "{url}/values.json"}}"#);
    offer(&server, &[("1.0.0", &web_with("1.0.0", &[("values.schema.json", &schema)]))]);
    server.serve("/values.json", Reply::ok(r#"{"properties": {"replicas": {"$ref": "count.json"}}}"#));
    server.serve("/count.json", Reply::ok(r#"{"type": "integer", "maximum": 3}"#));
    let tree = tree(&format!(
        "-- shop/Chart.yaml --
apiVersion: v2
name: shop
version: 0.1.0
dependencies:
  - {{name: web, version: ^1.0.0, repository: '{url}'}}
-- shop/values.yaml --
web:
  replicas: 7
"
    ));
    let user = User::new();
    user.fetch(&tree);
    assert_eq!(server.paths(), ["/index.yaml", "/files/web-1.0.0.tgz", "/values.json", "/count.json"]);
    assert!(user.faults(&tree).iter().any(|fault| fault.ends_with("shop/values.yaml:2")));
    assert_eq!(user.faults(tree.edit("shop/values.yaml", "7", "3")), NONE);
}

#[test]
fn a_failure_is_named_with_its_cause_and_the_rest_is_fetched() {
    let server = repository();
    let tree = release(&server.url, "1.0.0");
    let other = |name: &str| tree.read("web.yaml").replace("name: web", &format!("name: {name}"));
    tree.write("other/newer.yaml", other("newer").replace("1.0.0", "3.0.0"));
    tree.write("third/misspelt.yaml", other("misspelt").replace("chart: web", "chart: wep"));
    let user = User::new();
    let said = user.fails(&tree, "/web 3.0.0, which other/newer.yaml names: no version fits; the newest is 1.0.0");
    assert!(said.contains("no such chart; the nearest name is `web`"), "{said}");
    assert_eq!(user.faults(&tree), SLIP);
}

#[test]
fn what_is_not_the_chart_that_was_promised_is_refused_and_not_kept() {
    let archive = web("1.0.0");
    let half = &archive[..archive.len() / 2];
    let replies = [
        (Reply::ok(web("6.6.6")), "the download has the digest"),
        (Reply::ok(half).claiming(archive.len()), "cut short"),
        (Reply::ok("").claiming(1 << 40), "larger than 100 MiB"),
        (Reply::status(404), "/files/web-1.0.0.tgz is not found (404)"),
        (Reply::status(302).header("Location", "/files/web-1.0.0.tgz"), "redirects more than 10 times"),
    ];
    for (reply, cause) in replies {
        let server = repository();
        server.serve("/files/web-1.0.0.tgz", reply);
        let tree = release(&server.url, "1.0.0");
        let user = User::new();
        user.fails(&tree, cause);
        assert!(!user.cache().exists(), "{cause}");
    }
}

#[test]
fn an_archive_that_escapes_or_swells_is_refused() {
    // Members of a gzip file follow each other, so one packed megabyte can stand for many.
    let gzip = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        std::io::Write::write_all(&mut encoder, bytes).unwrap();
        encoder.finish().unwrap()
    };
    let mut header = tar::Header::new_gnu();
    header.set_path("web/zeros").unwrap();
    header.set_size(1 << 30);
    header.set_cksum();
    let swelling = [gzip(header.as_bytes()), gzip(&vec![0; 1 << 20]).repeat(1 << 10)].concat();
    let archives = [
        (pack(&[("web/Chart.yaml", b""), ("web/../../escaped", b"")]), "leads out of its folder"),
        (pack(&[("web/Chart.yaml", b""), ("/escaped", b"")]), "leads out of its folder"),
        (swelling, "unpacks to more than 100 MiB"),
        (pack(&[("web/README.md", b"")]), "holds no chart"),
        (b"<html>Sign in</html>".to_vec(), "the archive cannot be read"),
    ];
    for (archive, cause) in archives {
        let server = Server::start();
        offer(&server, &[("1.0.0", &archive)]);
        let user = User::new();
        user.fails(&release(&server.url, "1.0.0"), cause);
        assert!(!user.cache().exists(), "{cause}");
    }
}

#[test]
fn an_index_is_read_as_it_is_really_saved() {
    let server = repository();
    let tree = release(&server.url, "1.0.0");
    let json = r#"{"entries": {"gone": null, "web": [null, {"version": "v1.0.0", "urls": ["/files/web-1.0.0.tgz"]}]}}"#;
    let yaml =
        "\u{feff}entries:\r\n  web:\r\n  - version: 1.0\r\n    digest:\r\n    urls:\r\n    - files/web-1.0.0.tgz\r\n";
    for index in [json, yaml] {
        server.serve("/index.yaml", Reply::ok(index));
        User::new().fetch(&tree);
    }
    for index in ["", "<html>Sign in</html>"] {
        server.serve("/index.yaml", Reply::ok(index));
        User::new().fails(&tree, "is not the index of a chart repository");
    }
}

#[test]
fn a_busy_server_is_asked_again_but_not_for_ever() {
    let server = repository();
    let tree = release(&server.url, "1.0.0");
    let mut refusals = vec![Reply::status(503), Reply::status(429).header("Retry-After", "0")];
    server.guard(move |_| refusals.pop());
    User::new().fetch(&tree);

    server.requests();
    server.guard(|_| Some(Reply::status(429).header("Retry-After", "0")));
    User::new().fails(&tree, "too many requests (429)");
    assert_eq!(server.paths().len(), 4);

    server.guard(|_| Some(Reply::status(429).header("Retry-After", "3600")));
    User::new().fails(&tree, "too many requests (429)");
    assert_eq!(server.paths().len(), 1);
}

#[test]
fn helms_credentials_go_to_their_own_host_alone() {
    let own = repository();
    let storage = repository();
    own.demand(BASIC);
    own.serve(
        "/files/web-1.0.0.tgz",
        Reply::status(302).header("Location", format!("{}/files/web-1.0.0.tgz", storage.url)),
    );
    let tree = release(&own.url, "1.0.0");
    User::new().fails(&tree, "refuses access (401)");
    signed_in(&storage.url).fails(&tree, "refuses access (401)");
    assert!(own.requests().iter().all(|request| request.authorization.is_none()));

    signed_in(&own.url).fetch(&tree);
    // An index may also name the other host itself.
    let index = format!("entries: {{web: [{{version: 1.0.0, urls: ['{}/files/web-1.0.0.tgz']}}]}}", storage.url);
    own.serve("/index.yaml", Reply::ok(index));
    signed_in(&own.url).fetch(&tree);
    let seen: Vec<_> = storage.requests().into_iter().map(|request| request.authorization).collect();
    assert_eq!(seen, [None, None]);
}

#[test]
fn a_password_in_an_address_is_used_and_neither_printed_nor_stored() {
    let server = repository();
    server.demand(BASIC);
    let tree = release(&format!("http://reader:open-sesame@{}", server.address), "1.x");
    let user = User::new();
    let mut texts =
        vec![user.run(&tree, &["fetch", "--list"]).stdout, user.fetch(&tree), user.run(&tree, &["check"]).stdout];
    server.demand("another");
    texts.push(user.fails(&tree, "refuses access"));
    for record in std::fs::read_dir(user.cache().join("records")).unwrap() {
        texts.push(std::fs::read_to_string(record.unwrap().path()).unwrap());
    }
    assert!(texts.iter().all(|text| !text.is_empty() && !text.contains("sesame")), "{texts:?}");
}

#[test]
fn the_proxy_of_the_environment_is_asked() {
    let proxy = Server::start();
    proxy.guard(|_| Some(Reply::status(403)));
    let server = repository();
    let secure = release(&format!("https://{}", server.address), "1.0.0");
    let plain = release(&server.url, "1.0.0");
    User::new().with("HTTPS_PROXY", &proxy.url).fails(&secure, "proxy");
    assert_eq!(proxy.paths(), [server.address.to_string()]);
    assert_eq!(server.connections(), 0);

    User::new().with("HTTPS_PROXY", &proxy.url).fetch(&plain);
    User::new().with("http_proxy", &proxy.url).with("NO_PROXY", "127.0.0.1").fetch(&plain);
    assert_eq!(proxy.paths(), NONE);
}

#[test]
fn sources_may_send_fetch_to_a_mirror() {
    let origin = Server::start();
    let mirror = repository();
    let tree = release(&format!("{}/stable", origin.url), "1.0.0");
    let flagged = User::new();
    let flag = format!("{}/stable={}", origin.url, mirror.url);
    assert_eq!(flagged.run(&tree, &["fetch", "--source", &flag]).status, 0);
    assert_eq!(flagged.faults(&tree), SLIP);

    // What one project's file says must not decide what another project is judged with.
    let user = User::new();
    tree.write(".ekslint.yaml", format!("sources:\n  {}/stable: {}\n", origin.url, mirror.url));
    user.fetch(&tree);
    assert_eq!(user.faults(&tree), SLIP);
    assert_eq!(user.faults(tree.write(".ekslint.yaml", "")), NONE);
    assert_eq!(origin.connections(), 0);
}

#[test]
fn the_base_revisions_sources_are_fetched_too() {
    let server = Server::start();
    offer(&server, &[("1.0.0", &web("1.0.0")), ("2.0.0", &web("2.0.0"))]);
    let tree = release(&server.url, "1.0.0");
    tree.commit().edit("web.yaml", "1.0.0", "2.0.0");
    let user = User::new();
    assert_eq!(user.run(&tree, &["fetch", "--base", "HEAD"]).status, 0);
    assert_eq!(user.faults(&tree), SLIP);
    assert_eq!(user.faults(tree.edit("web.yaml", "2.0.0", "1.0.0")), SLIP);
}

#[test]
fn a_lock_file_settles_a_range_that_it_fits() {
    let server = Server::start();
    let url = &server.url;
    for (locked, wanted) in [("1.0.0", "1.0.0"), ("0.9.0", "1.x")] {
        let lock = format!("dependencies: [{{name: web, repository: '{url}', version: {locked}}}]\n");
        let chart = format!("-- a/Chart.yaml --\n{}{}", chart_file("a", "1.0.0"), lock.replace(locked, "1.x"));
        let helmfile = format!(
            "-- helmfile.yaml --\nrepositories: [{{name: own, url: '{url}'}}]\nreleases: [{{name: a, chart: own/web, version: 1.x}}]\n"
        );
        for (files, name) in [(chart, "a/Chart.lock"), (helmfile, "helmfile.lock")] {
            let listed = User::new().run(tree(&files).write(name, &lock), &["fetch", "--list"]).stdout;
            assert_eq!(listed, format!("chart {url}/web {wanted}\n"), "{name}");
        }
    }
}

#[test]
fn what_a_mirror_gave_is_fetched_again_from_its_own_address() {
    let origin = Server::start();
    offer(&origin, &[("1.0.0", &web_with("1.0.0", &[("templates/deployment.yaml", "# {{ .Values.replicas }}")]))]);
    let mirror = repository();
    let tree = release(&origin.url, "1.0.0");
    let user = User::new();
    assert_eq!(user.run(&tree, &["fetch", "--source", &format!("{}={}", origin.url, mirror.url)]).status, 0);
    assert_eq!(user.faults(&tree), SLIP);
    user.fetch(&tree);
    assert_eq!(user.faults(&tree), NONE);
}
