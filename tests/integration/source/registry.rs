//! OCI registries: the real one that Helm fills, and a stand-in for the ways of signing in.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use super::*;
use crate::tree::NONE;

const CHART_LAYER: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
/// `reader:open-sesame`.
const AUTH: &str = "cmVhZGVyOm9wZW4tc2VzYW1l";

/// Gives the digest of the manifest.
fn push(server: &Server, name: &str, tag: &str, media_type: &str, layer: &[u8]) -> String {
    let digest = format!("sha256:{}", sha256(layer));
    let manifest =
        format!(r#"{{"schemaVersion": 2, "layers": [{{"mediaType": "{media_type}", "digest": "{digest}"}}]}}"#);
    let own = format!("sha256:{}", sha256(manifest.as_bytes()));
    for reference in [tag, &own] {
        server.serve(&format!("/v2/{name}/manifests/{reference}"), Reply::ok(manifest.clone()));
    }
    server.serve(&format!("/v2/{name}/blobs/{digest}"), Reply::ok(layer));
    own
}

/// Has the registry send all who lack a token to `issuer`.
fn demand_token(registry: &Server, issuer: &Server) {
    let challenge = format!(r#"Bearer realm="{}/token",service="charts""#, issuer.url);
    registry.guard(move |request| {
        (request.authorization.as_deref() != Some("Bearer pass"))
            .then(|| Reply::status(401).header("WWW-Authenticate", &challenge))
    });
    issuer.serve("/token?scope=repository%3Acharts%2Fweb%3Apull&service=charts", Reply::ok(r#"{"token": "pass"}"#));
}

fn by_reference(url: &str, reference: &str) -> Tree {
    tree(&format!(
        "-- web.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {{name: web, namespace: default}}
spec:
  interval: 1h
  url: {url}
  ref: {{{reference}}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: web, namespace: default}}
spec:
  interval: 1h
  chartRef:
    {{kind: OCIRepository, name: web}}
  values:
    replicas: many
"
    ))
}

#[test]
fn a_range_is_resolved_over_all_pages_of_tags_with_an_anonymous_token() {
    let registry = Server::start();
    let issuer = Server::start();
    demand_token(&registry, &issuer);
    let next = "/v2/charts/web/tags/list?last=latest";
    let first =
        Reply::ok(r#"{"tags": ["1.0.0", "2.0.0", "latest"]}"#).header("Link", format!("<{next}>; rel=\"next\""));
    registry.serve("/v2/charts/web/tags/list", first);
    registry.serve(next, Reply::ok(r#"{"tags": ["1.2.0_eks.1"]}"#));
    push(&registry, "charts/web", "1.2.0_eks.1", CHART_LAYER, &web("1.2.0+eks.1"));
    let report = User::new().check(&release(&format!("oci://{}/charts", registry.address), "1.x"), &["--fetch"]);
    assert_eq!(faults(&report), SLIP);
    assert!(message(&report).contains("chart web 1.2.0+eks.1"), "{}", message(&report));
}

#[cfg(unix)]
#[test]
fn dockers_helper_signs_in_and_a_blobs_store_sees_no_token() {
    use std::os::unix::fs::PermissionsExt;

    let [registry, issuer, store] = [(); 3].map(|()| Server::start());
    demand_token(&registry, &issuer);
    issuer.demand("Basic cmVhZGVyOm9wZW4tc2VzYW1l");
    let archive = web("1.0.0");
    push(&registry, "charts/web", "1.0.0", CHART_LAYER, &archive);
    let moved = Reply::status(307).header("Location", format!("{}/blob", store.url));
    registry.serve(&format!("/v2/charts/web/blobs/sha256:{}", sha256(&archive)), moved);
    store.serve("/blob", Reply::ok(archive));
    let tree = release(&format!("oci://{}/charts", registry.address), "1.0.0");
    User::new().fails(&tree, "helm registry login");

    let user = User::new();
    user.home.write(".docker/config.json", format!(r#"{{"credHelpers": {{"{}": "test"}}}}"#, registry.address));
    let helper = "#!/bin/sh\ncat >/dev/null\necho '{\"Username\": \"reader\", \"Secret\": \"open-sesame\"}'\n";
    user.home.write("bin/docker-credential-test", helper);
    std::fs::set_permissions(user.home.path("bin/docker-credential-test"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", user.home.path("bin").display(), std::env::var("PATH").unwrap());
    user.with("PATH", path).fetch(&tree);
    assert_eq!(store.requests().into_iter().map(|request| request.authorization).collect::<Vec<_>>(), [None]);
}

#[test]
fn an_expired_login_does_not_bar_a_public_chart() {
    let [registry, issuer] = [(); 2].map(|()| Server::start());
    demand_token(&registry, &issuer);
    issuer.guard(|request| request.authorization.is_some().then(|| Reply::status(403)));
    push(&registry, "charts/web", "1.0.0", CHART_LAYER, &web("1.0.0"));
    let user = User::new();
    user.home.write(".docker/config.json", format!(r#"{{"auths": {{"{}": {{"auth": "{AUTH}"}}}}}}"#, registry.address));
    user.fetch(&release(&format!("oci://{}/charts", registry.address), "1.0.0"));
    assert_eq!(issuer.requests().len(), 2);
}

#[test]
fn a_manifest_and_a_layer_must_have_their_digests() {
    let registry = Server::start();
    let archive = web("1.0.0");
    let digest = push(&registry, "charts/web", "1.0.0", CHART_LAYER, &archive);
    let tree = by_reference(&format!("oci://{}/charts/web", registry.address), &format!("digest: '{digest}'"));
    assert_eq!(faults(&User::new().check(&tree, &["--fetch"])), SLIP);

    registry.serve(&format!("/v2/charts/web/blobs/sha256:{}", sha256(&archive)), Reply::ok(web("6.6.6")));
    User::new().fails(&tree, "the download has the digest");
    registry.serve(&format!("/v2/charts/web/manifests/{digest}"), Reply::ok("{}"));
    User::new().fails(&tree, &format!("should have {digest}"));
}

#[test]
fn flux_applies_the_files_of_an_artifact() {
    let registry = Server::start();
    let layer = pack(&[("db/service.yaml", BAD_SERVICE.as_bytes())]);
    push(&registry, "platform", "latest", "application/vnd.cncf.flux.content.v1.tar+gzip", &layer);
    let tree = tree(&format!(
        "-- db.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {{name: platform, namespace: default}}
spec: {{interval: 1h, url: 'oci://{}/platform'}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: db, namespace: default}}
spec:
  path: ./db
  interval: 1h
  prune: true
  targetNamespace: default
  sourceRef: {{kind: OCIRepository, name: platform}}
",
        registry.address
    ));
    let user = User::new();
    assert_eq!(user.faults(&tree), NONE);
    user.fetch(&tree);
    assert_eq!(user.faults(&tree), ["error db.yaml:10"]);
}

/// The registry of github.com/distribution/distribution, which ends with the test.
struct Distribution {
    process: Child,
    host: String,
}

impl Distribution {
    /// `settings` are further lines of its configuration, below `http`.
    fn start(folder: &Tree, settings: &str) -> Self {
        let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        folder.write(
            "registry.yaml",
            format!("version: 0.1\nstorage: {{inmemory: {{}}}}\nhttp:\n  addr: {host}\n{settings}"),
        );
        let mut command = std::process::Command::new("docker-registry");
        command.args(["serve", "registry.yaml"]).current_dir(folder.root()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut registry = Self { process: command.spawn().unwrap(), host };
        while TcpStream::connect(&registry.host).is_err() {
            assert!(registry.process.try_wait().unwrap().is_none(), "the registry does not start");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        registry
    }
}

impl Drop for Distribution {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}

/// Runs a program in the user's home folder. `line` is split at its blanks.
#[track_caller]
fn run(user: &User, line: &str) {
    let (program, args) = line.split_once(' ').unwrap();
    user.equip(Command::new(program)).current_dir(user.home.root()).args(args.split(' ')).assert().success();
}

#[test]
#[ignore = "needs helm and docker-registry"]
fn a_real_registry_serves_what_helm_has_pushed() {
    let maker = User::new();
    let registry = Distribution::start(&maker.home, "");
    let url = format!("oci://{}/team/charts", registry.host);
    for version in ["1.0.0", "1.1.0+eks.2", "2.0.0"] {
        maker.home.write("web.tgz", web(version));
        run(&maker, &format!("helm push --plain-http web.tgz {url}"));
    }
    let trees = [
        (release(&url, "1.0.0"), "1.0.0"),
        (release(&url, "^1"), "1.1.0+eks.2"),
        (by_reference(&format!("{url}/web"), "tag: 2.0.0"), "2.0.0"),
        (by_reference(&format!("{url}/web"), "semver: '<2'"), "1.1.0+eks.2"),
    ];
    for (tree, version) in trees {
        let report = User::new().check(&tree, &["--fetch"]);
        assert_eq!(faults(&report), SLIP);
        assert!(message(&report).contains(&format!("chart web {version})")), "{}", message(&report));
    }
    User::new().fails(&release(&url, "3.0.0"), "not found (404)");
}

#[test]
#[ignore = "needs helm, docker-registry and openssl"]
fn a_real_registry_with_tls_and_a_password_takes_helms_login() {
    let user = User::new();
    let request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    run(&user, &format!("{request} -subj /CN=authority -keyout authority.key -out authority.pem"));
    let leaf =
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -CA authority.pem -CAkey authority.key";
    run(&user, &format!("{request} -subj /CN=registry -keyout own.key -out own.pem {leaf}"));
    // The hash is bcrypt's, of `open-sesame`.
    user.home
        .write("passwords", "reader:$2a$10$PS1HRQ/xpC4pFQbjdyagLOya85IYJP0HelOfSY2XCqHe.r6Lb62Jy\n")
        .write("web.tgz", web("1.0.0"));
    let settings = "  tls: {certificate: own.pem, key: own.key}\nauth: {htpasswd: {realm: charts, path: passwords}}\n";
    let registry = Distribution::start(&user.home, settings);
    let url = format!("oci://{}/charts", registry.host);
    run(&user, &format!("helm registry login --ca-file authority.pem -u reader -p open-sesame {}", registry.host));
    run(&user, &format!("helm push --ca-file authority.pem web.tgz {url}"));

    let tree = release(&url, "1.0.0");
    let authority = user.home.path("authority.pem").display().to_string();
    user.fails(&tree, "certificate");
    User::new().with("SSL_CERT_FILE", &authority).fails(&tree, "refuses access (401)");
    let user = user.with("SSL_CERT_FILE", authority);
    user.fetch(&tree);
    assert_eq!(user.faults(&tree), SLIP);
}
