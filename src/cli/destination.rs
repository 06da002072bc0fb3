//! Where `--output` and `--write-baseline` write. A slip on the command line must not cost a user a file.
#![allow(clippy::disallowed_methods, reason = "it looks at what a report would overwrite")]

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::{Error, fix};

/// So much of a file tells what it is.
const HEAD_BYTES: u64 = 1 << 20;

#[rustfmt::skip]
const CONFIGURATION_ENDINGS: [&str; 22] = [
    "yaml", "yml", "tf", "tfvars", "tfstate", "tofu", "hcl", "csv", "env", "sh", "bash", "mk", "tpl", "tmpl", "tftpl",
    "template", "gotmpl", "j2", "jinja", "jinja2", "jsonnet", "libsonnet",
];
const CONFIGURATION_NAMES: [&str; 5] = ["Kustomization", "Makefile", "Chart.lock", "NOTES.txt", ".env"];

pub(super) struct Destination {
    path: PathBuf,
    kind: Kind,
}

enum Kind {
    Stdout,
    Stderr,
    /// A pipe, a terminal or an open descriptor, which is added to.
    Device,
    File,
}

impl Destination {
    /// Refuses a file that holds configuration. An earlier report or baseline may be replaced.
    pub(super) fn new(path: &Path) -> Result<Self, Error> {
        let is_descriptor = path.parent().is_some_and(|folder| folder.ends_with("fd"))
            && (path.starts_with("/dev") || path.starts_with("/proc"));
        let kind = match (path.to_str(), fs::metadata(path)) {
            (Some("/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1"), _) => Kind::Stdout,
            (Some("/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2"), _) => Kind::Stderr,
            (_, Ok(found)) if found.is_dir() => return Err(Error::at(path, "is a folder; name a file in it")),
            (_, Ok(found)) if is_descriptor || !found.is_file() => Kind::Device,
            (_, Ok(_)) if holds_configuration(path).map_err(|cause| Error::at(path, cause))? => {
                let cause = "holds configuration, not an earlier report or baseline, so it is not replaced";
                return Err(Error::at(path, format!("{cause}; name another file, or delete this one first")));
            }
            _ => Kind::File,
        };
        Ok(Self { path: path.to_owned(), kind })
    }

    pub(super) fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        let written = match self.kind {
            Kind::Stdout => return super::print(|out| out.write_all(bytes)),
            Kind::Stderr => io::stderr().write_all(bytes),
            Kind::Device => File::options().append(true).open(&self.path).and_then(|mut out| out.write_all(bytes)),
            Kind::File => fix::replace_file(&self.path, bytes),
        };
        written.map_err(|cause| Error::at(&self.path, cause))
    }
}

fn holds_configuration(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&head);
    let text = text.trim_start();
    if text.is_empty() || is_report(text) {
        return Ok(false);
    }
    // A link is written through, so the name of its target counts too.
    let is_named_so = [path, &path.canonicalize()?].into_iter().any(|path| {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        CONFIGURATION_ENDINGS.iter().any(|known| ending == *known)
            || CONFIGURATION_NAMES.iter().any(|name| path.ends_with(name))
    });
    let is_json = text.starts_with(['{', '[']) && text.contains("\":");
    let is_manifest = text.lines().any(|line| line.starts_with("apiVersion:") || line.starts_with("kind:"));
    Ok(is_named_so || is_json || is_manifest || text.starts_with("#!"))
}

/// Whether it begins as a baseline or one of the formats does.
fn is_report(text: &str) -> bool {
    const STARTS: [&str; 10] = [
        "error[",
        "warning[",
        "info[",
        "unchecked: ",
        "0 errors, ",
        "Nothing was checked",
        "::",
        "<?xml",
        "### ekslint",
        "[]",
    ];
    const IN_CONCISE_LINE: [&str; 4] = [": error[", ": warning[", ": info[", ":1: unchecked: "];
    let has_key = |key: &str| text.contains(&format!("\"{key}\":"));
    let is_json_report = match text.chars().next() {
        Some('{') => has_key("findings") || (has_key("runs") && has_key("version")),
        Some('[') => has_key("check_name"),
        _ => false,
    };
    let first_line = text.lines().next().unwrap_or_default();
    (is_json_report && !has_key("apiVersion"))
        || STARTS.iter().any(|start| text.starts_with(start))
        || IN_CONCISE_LINE.iter().any(|part| first_line.contains(part))
}
