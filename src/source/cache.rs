//! The folder that `ekslint fetch` fills.
//!
//! `archives` holds each thing as one .tgz file, named by its SHA-256, and `records` says which archive an address and a
//! version led to. Every file is written under another name and then renamed, so runs that overlap or are cut short
//! need no lock.
#![allow(clippy::disallowed_methods, reason = "the cache is no part of a project")]

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Remote;

#[derive(Clone, Debug)]
pub(crate) struct Cache {
    folder: PathBuf,
}

/// What fetching one thing gave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The version, commit or digest that it turned out to be. A file or an archive at a URL has none.
    pub(crate) version: Option<String>,
    /// The folder within the archive where it begins.
    pub(crate) top: PathBuf,
    /// The SHA-256 of the archive.
    digest: String,
    /// It came from another address, which `--source` gave.
    #[serde(default)]
    is_substitute: bool,
}

impl Record {
    pub(crate) fn as_substitute(&self) -> Self {
        Self { is_substitute: true, ..self.clone() }
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Cache {
    /// `$EKSLINT_CACHE`, or else the platform's folder. `None` for a user with no home folder.
    pub(crate) fn locate() -> Option<Self> {
        let folder = match env::var_os("EKSLINT_CACHE").filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder).ok()?,
            None => etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("ekslint"),
        };
        Some(Self { folder: path_clean::clean(folder) })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    fn record_path(&self, remote: &Remote) -> PathBuf {
        let identity =
            [&remote.kind.to_string(), &remote.address.identity().join("\n"), remote.wanted.text()].join("\n");
        self.folder.join("records").join(sha256(identity.as_bytes()))
    }

    pub(crate) fn record(&self, remote: &Remote) -> Option<Record> {
        let record: Record = serde_json::from_slice(&fs::read(self.record_path(remote)).ok()?).ok()?;
        record.digest.chars().all(|digit| digit.is_ascii_hexdigit()).then_some(record)
    }

    /// The record, if it came from that very address, and its archive is there and undamaged.
    pub(crate) fn intact_record(&self, remote: &Remote) -> Option<Record> {
        self.record(remote).filter(|record| !record.is_substitute && self.archive(record).is_some())
    }

    pub(crate) fn archive_path(&self, record: &Record) -> PathBuf {
        self.folder.join("archives").join(format!("{}.tgz", record.digest))
    }

    /// `None` if it is gone or damaged.
    pub(crate) fn archive(&self, record: &Record) -> Option<Vec<u8>> {
        fs::read(self.archive_path(record)).ok().filter(|bytes| sha256(bytes) == record.digest)
    }

    /// Keeps an archive. Nothing leads to it until its record is given to [`Self::remember`].
    pub(crate) fn store(&self, archive: &[u8], version: Option<String>, top: PathBuf) -> io::Result<Record> {
        let record = Record { version, top, digest: sha256(archive), is_substitute: false };
        write_whole(&self.archive_path(&record), archive)?;
        Ok(record)
    }

    pub(crate) fn remember(&self, remote: &Remote, record: &Record) -> io::Result<()> {
        write_whole(&self.record_path(remote), &serde_json::to_vec(record)?)
    }
}

fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
