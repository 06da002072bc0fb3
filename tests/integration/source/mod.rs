//! Remote charts, modules, bases and repositories. Every server is one that the test starts on loopback.

mod cache;
mod charts;
mod findings;
mod folders;
mod git;
mod modules;
mod offline;
mod registry;
mod server;

use std::path::PathBuf;

use assert_cmd::Command;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use self::server::{Reply, Server};
use crate::tree::{Report, Run, Tree, tree};

/// Somebody with an empty cache, and no credentials but those that a test puts in their home folder.
struct User {
    home: Tree,
    variables: Vec<(String, String)>,
}

impl User {
    fn new() -> Self {
        Self { home: tree(""), variables: Vec::new() }
    }

    fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.variables.push((name.to_owned(), value.into()));
        self
    }

    fn cache(&self) -> PathBuf {
        self.home.path("cache")
    }

    fn equip(&self, mut command: Command) -> Command {
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("HOME", self.home.root()).env("XDG_CONFIG_HOME", self.home.path("config"));
        command.env("SOURCE_DATE_EPOCH", "1798156800").env("EKSLINT_CACHE", self.cache());
        command.envs(self.variables.clone());
        command
    }

    fn run(&self, tree: &Tree, args: &[&str]) -> Run {
        self.equip(tree.command(args)).output().unwrap().into()
    }

    /// `ekslint fetch`, which must get all. Gives what it said.
    #[track_caller]
    fn fetch(&self, tree: &Tree) -> String {
        let run = self.run(tree, &["fetch"]);
        assert_eq!(run.status, 0, "{}", run.stderr);
        run.stderr
    }

    /// `ekslint fetch`, which must fail with these words.
    #[track_caller]
    fn fails(&self, tree: &Tree, words: &str) -> String {
        let run = self.run(tree, &["fetch"]);
        assert!(run.status == 1 && run.stderr.contains(words), "exit {}: {}", run.status, run.stderr);
        run.stderr
    }

    #[track_caller]
    fn check(&self, tree: &Tree, args: &[&str]) -> Report {
        let run = self.run(tree, &[&["check", "--format", "json"], args].concat());
        assert!(run.status < 2, "exit {}: {}", run.status, run.stderr);
        Report(serde_json::from_str(&run.stdout).unwrap())
    }

    /// The errors and warnings of a check, each as `SEVERITY FILE:LINE`.
    #[track_caller]
    fn faults(&self, tree: &Tree) -> Vec<String> {
        faults(&self.check(tree, &[]))
    }
}

fn faults(report: &Report) -> Vec<String> {
    let grave = report.findings().iter().filter(|finding| finding["severity"] != "info");
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    grave.map(|one| format!("{} {}:{}", text(&one["severity"]), text(&one["file"]), one["line"])).collect()
}

/// The message of the first error or warning.
#[track_caller]
fn message(report: &Report) -> &str {
    let first = report.findings().iter().find(|finding| finding["severity"] != "info");
    first.unwrap_or_else(|| panic!("no finding: {:#}", report.0))["message"].as_str().unwrap()
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A .tgz archive. The names go in as they are, even those that no packer would write.
fn pack(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(contents.len() as u64);
        header.set_mode(0o644);
        header.set_cksum();
        archive.append(&header, *contents).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: nginx
";

fn chart_file(name: &str, version: &str) -> String {
    format!("apiVersion: v2\nname: {name}\nversion: {version}\n")
}

/// The packed chart `web`, with more files or other ones.
fn web_with(version: &str, more: &[(&str, &str)]) -> Vec<u8> {
    let chart = chart_file("web", version);
    let own = [("Chart.yaml", &*chart), ("values.yaml", "replicas: 1\n"), ("templates/deployment.yaml", DEPLOYMENT)];
    let kept = own.iter().filter(|(name, _)| more.iter().all(|(other, _)| other != name));
    let files: Vec<_> = kept.chain(more).map(|(name, text)| (format!("web/{name}"), text.as_bytes())).collect();
    pack(&files.iter().map(|(name, bytes)| (name.as_str(), *bytes)).collect::<Vec<_>>())
}

fn web(version: &str) -> Vec<u8> {
    web_with(version, &[])
}

/// Has the server offer these versions of `web`, as a chart repository does.
fn offer(server: &Server, versions: &[(&str, &[u8])]) {
    let mut index = "apiVersion: v1\nentries:\n  web:\n".to_owned();
    for (version, archive) in versions {
        let name = format!("web-{version}.tgz");
        index += &format!("    - {{version: {version}, digest: '{}', urls: [files/{name}]}}\n", sha256(archive));
        server.serve(&format!("/files/{name}"), Reply::ok(*archive));
    }
    server.serve("/index.yaml", Reply::ok(index));
}

/// A repository that has `web` 1.0.0.
fn repository() -> Server {
    let server = Server::start();
    offer(&server, &[("1.0.0", &web("1.0.0"))]);
    server
}

/// Where [`release`] has a value that the chart `web` turns into a faulty Deployment, and where it names the chart.
const SLIP: [&str; 1] = ["error web.yaml:17"];
const HEAD: &str = "web.yaml:13";

/// A tree in which Flux installs `web`.
fn release(url: &str, version: &str) -> Tree {
    let kind = if url.starts_with("oci") { "oci" } else { "default" };
    tree(&format!(
        "-- web.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {{name: charts, namespace: default}}
spec: {{interval: 1h, type: {kind}, url: '{url}'}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: web, namespace: default}}
spec:
  interval: 1h
  chart:
    spec:
      chart: web
      version: '{version}'
      sourceRef: {{kind: HelmRepository, name: charts}}
  values:
    replicas: many
"
    ))
}

/// A Service with a port that is no number, on its fifth line.
const BAD_SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: db}\nspec:\n  ports: [{port: many}]\n";
