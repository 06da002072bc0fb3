//! Filling the cache. Only `ekslint fetch` comes here, and nothing else in the program opens a connection.

mod charts;
mod credentials;
mod git;
mod http;
mod modules;
mod oci;

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use self::http::{Client, Request};
use super::archive::{self, Files, Refusal, Unpacked};
use super::{Address, Cache, Kind, Memo, Record, Remote};

/// Why something could not be had, in words that hold no secret.
#[derive(Clone, Debug)]
pub(crate) struct Failure(String);

impl Failure {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self(cause.to_string())
    }
}

/// What a download gave, in the form that the cache keeps.
struct Package {
    /// A .tgz archive that is within the limits.
    archive: Vec<u8>,
    top: PathBuf,
    version: Option<String>,
}

impl Package {
    fn of_files(files: &Files, top: PathBuf) -> Result<Self, Failure> {
        Ok(Self { archive: archive::write(files)?, top, version: None })
    }

    /// A .tgz or .zip archive. If it is a packed chart, it begins at the chart's folder.
    fn of_archive(bytes: Vec<u8>) -> Result<Self, Failure> {
        if bytes.starts_with(b"PK") {
            return Self::of_files(&unzip(&bytes)?, PathBuf::new());
        }
        let files = archive::read(&bytes)?;
        let top = only_folder(&files).filter(|folder| files.contains_key(&folder.join("Chart.yaml")));
        Ok(Self { archive: bytes, top: top.unwrap_or_default(), version: None })
    }

    fn of_chart(bytes: Vec<u8>) -> Result<Self, Failure> {
        let package = Self::of_archive(bytes)?;
        if package.top.as_os_str().is_empty() { Err(Failure::new("the archive holds no chart")) } else { Ok(package) }
    }

    fn at_version(self, version: &str) -> Self {
        Self { version: Some(version.to_owned()), ..self }
    }
}

/// The folder that holds all these files, if there is one.
fn only_folder(files: &Files) -> Option<PathBuf> {
    let folder = Path::new(files.keys().next()?.iter().next()?);
    files.keys().all(|path| path.starts_with(folder) && path != folder).then(|| folder.to_owned())
}

fn unzip(bytes: &[u8]) -> Result<Files, Refusal> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(io::Error::from)?;
    let mut unpacked = Unpacked::default();
    for position in 0..zip.len() {
        let entry = zip.by_index(position).map_err(io::Error::from)?;
        if entry.is_file() {
            let path = PathBuf::from(&*String::from_utf8_lossy(entry.name_raw()));
            unpacked.add_file(&path, entry)?;
        }
    }
    unpacked.finish()
}

/// A thing that is in the cache now.
pub(crate) struct Fetched {
    pub(crate) record: Record,
    /// The cache did not hold it before.
    pub(crate) is_new: bool,
}

pub(crate) struct Fetcher {
    cache: Cache,
    client: Client,
    indexes: Memo<Address, Result<Arc<charts::Index>, Failure>>,
}

impl Fetcher {
    pub(crate) fn new(cache: Cache) -> Self {
        Self { cache, client: Client::default(), indexes: Memo::default() }
    }

    /// What is pinned is fetched once. All else is looked up again, and downloaded if it has moved on.
    /// The cache will also hold it as `alias`, until that is fetched itself.
    pub(crate) fn fetch(&self, remote: &Remote, alias: Option<&Remote>) -> Result<Fetched, Failure> {
        let held = self.cache.intact_record(remote);
        let held_version = held.as_ref().and_then(|record| record.version.as_deref());
        let package = if held.is_some() && remote.is_pinned() { None } else { self.download(remote, held_version)? };
        let cannot_write =
            |cause| Failure(format!("the cache {} cannot be written: {cause}", self.cache.folder().display()));
        let record = match package {
            Some(package) => self.cache.store(&package.archive, package.version, package.top).map_err(cannot_write)?,
            None => held.clone().expect("only what is held is not downloaded"),
        };
        let substitute = alias.filter(|alias| *alias != remote).map(|alias| (alias, record.as_substitute()));
        for (name, record) in [(remote, record.clone())].into_iter().chain(substitute) {
            if self.cache.record(name).as_ref() != Some(&record) {
                self.cache.remember(name, &record).map_err(cannot_write)?;
            }
        }
        Ok(Fetched { is_new: held.as_ref() != Some(&record), record })
    }

    /// `None` if it turns out to be at the version `held`.
    fn download(&self, remote: &Remote, held: Option<&str>) -> Result<Option<Package>, Failure> {
        let Remote { kind, address, wanted } = remote;
        match kind {
            Kind::Git => git::download(address, wanted, held),
            Kind::Chart | Kind::Artifact if address.is_oci() => oci::download(&self.client, remote, held),
            _ if !address.is_http() => Err(Failure(format!("ekslint cannot fetch from `{}://`", address.scheme()))),
            Kind::Chart => self.download_chart(address, wanted, held),
            Kind::Module => self.download_module(address, wanted, held),
            Kind::Archive | Kind::Artifact => {
                let request = Request::with_helm_credentials(address)?.limit(archive::MAX_BYTES);
                Package::of_archive(self.client.get(&request)?.body).map(Some)
            }
            Kind::File => {
                let body = self.client.get(&Request::to(address)?)?.body;
                let name = Path::new(address.name()).file_name().map_or("file".into(), PathBuf::from);
                Package::of_files(&Files::from([(name.clone(), body.into())]), name).map(Some)
            }
        }
    }
}

/// `digest` is in hexadecimal, with or without `sha256:` before it.
fn check_digest(bytes: &[u8], digest: &str) -> Result<(), Failure> {
    let expected = digest.strip_prefix("sha256:").unwrap_or(digest);
    let found = super::cache::sha256(bytes);
    if found.eq_ignore_ascii_case(expected) {
        return Ok(());
    }
    Err(Failure(format!("the download has the digest sha256:{found}, and should have {digest:.80}")))
}
