//! A scratch tree, and what the program says of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Tree(TempDir);

/// Lays out files, each after a line `-- PATH --`.
pub(crate) fn tree(files: &str) -> Tree {
    let tree = Tree(tempfile::tempdir().unwrap());
    for file in format!("\n{files}").split("\n-- ").skip(1) {
        let (name, text) = file.split_once(" --").unwrap();
        tree.write(name, format!("{}\n", text.strip_prefix('\n').unwrap_or(text).trim_end_matches('\n')));
    }
    tree
}

impl Tree {
    pub(crate) fn root(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces the first `old` in a file, which must have it.
    #[track_caller]
    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no `{old}`");
        self.write(name, text.replacen(old, new, 1))
    }

    /// Runs git in this tree, under no user's configuration.
    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> &Self {
        let mut git = Command::new("git");
        git.current_dir(self.root()).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args).assert().success();
        self
    }

    /// Commits every file, in a repository that is made if there is none.
    #[track_caller]
    pub(crate) fn commit(&self) -> &Self {
        self.git(&["init", "-q", "-b", "main"]).git(&["add", "-A"]).git(&[
            "commit",
            "-q",
            "--allow-empty",
            "-m",
            "Change",
        ])
    }

    /// The program, in this tree, on 2026-12-25.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ekslint"));
        command.current_dir(self.root()).env("SOURCE_DATE_EPOCH", "1798156800").args(args);
        // What the developer has fetched must not change a result.
        command.env("EKSLINT_CACHE", self.path("no-cache"));
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    /// `ekslint check --format json ARGS`.
    #[track_caller]
    pub(crate) fn check(&self, args: &[&str]) -> Report {
        let run = self.run(&[&["check", "--format", "json"], args].concat());
        assert!(run.status < 2, "exit {}: {}", run.status, run.stderr);
        Report(serde_json::from_str(&run.stdout).unwrap())
    }

    /// What one rule finds, as `SEVERITY FILE:LINE`.
    #[track_caller]
    pub(crate) fn found(&self, rule: &str) -> Vec<String> {
        self.check(&["--select", rule]).of(rule)
    }
}

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }
}

pub(crate) struct Report(pub(crate) Value);

fn place(entry: &Value) -> String {
    format!("{}:{}", entry["file"].as_str().unwrap(), entry["line"])
}

impl Report {
    pub(crate) fn findings(&self) -> &[Value] {
        self.0["findings"].as_array().unwrap()
    }

    /// Each finding of a rule, as `SEVERITY FILE:LINE`.
    pub(crate) fn of(&self, rule: &str) -> Vec<String> {
        let findings = self.findings().iter().filter(|finding| finding["rule"] == rule);
        findings.map(|finding| format!("{} {}", finding["severity"].as_str().unwrap(), place(finding))).collect()
    }

    /// The one finding of a rule.
    #[track_caller]
    pub(crate) fn only(&self, rule: &str) -> &Value {
        assert_eq!(self.of(rule).len(), 1, "{:#}", self.0);
        self.findings().iter().find(|finding| finding["rule"] == rule).unwrap()
    }

    /// The related places of the one finding of a rule, as `FILE:LINE`.
    #[track_caller]
    pub(crate) fn related(&self, rule: &str) -> Vec<String> {
        self.only(rule)["related"].as_array().unwrap().iter().map(place).collect()
    }

    /// Each as `FILE:LINE REASON`.
    pub(crate) fn unchecked(&self) -> Vec<String> {
        let entries = self.0["unchecked"].as_array().unwrap().iter();
        entries.map(|entry| format!("{} {}", place(entry), entry["reason"].as_str().unwrap())).collect()
    }
}

pub(crate) const NONE: [&str; 0] = [];
