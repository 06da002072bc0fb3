//! Finding something remote in the folder that `sources` names for it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;

use super::mounts::Content;
use super::resolver::remotes;
use super::{Disk, PathKind, Project, Store, Substitute, Unavailable};
use crate::source::{Address, Kind, Range, Remote};
use crate::syntax::{Dialect, File, Source};

const CHART_FILE: &str = "Chart.yaml";

/// A folder of `sources`, as it applies to one address.
pub(super) struct StatedFolder<'a> {
    substitute: &'a Substitute,
    folder: PathBuf,
    /// Where the rest of the address leads, within `folder`.
    pub(super) path: PathBuf,
}

impl Project {
    /// `rest` is the part of an address that follows the substitute's prefix.
    pub(super) fn stated_folder<'a>(&self, substitute: &'a Substitute, folder: &Path, rest: &str) -> StatedFolder<'a> {
        let folder = self.store.real_path(folder);
        let inner = Path::new("/").join(rest).clean();
        let path = self.store.real_path(&folder.join(inner.strip_prefix("/").unwrap_or(&inner))).clean();
        StatedFolder { substitute, folder, path }
    }

    /// The files of `remote`, and for a chart the version that they are.
    pub(super) fn in_stated_folder(
        &self,
        remote: &Remote,
        stated: &StatedFolder<'_>,
    ) -> Result<(Content, Option<String>), Unavailable> {
        let StatedFolder { substitute, folder, path } = stated;
        let is_open = folder.starts_with(&self.extent.root) || self.is_clone(folder, &substitute.prefix);
        let bound = match () {
            // A flag is trusted, and so are the links in the folder that it names.
            () if substitute.is_flag && !path.starts_with(folder) => path,
            () if substitute.is_flag || is_open => folder,
            () if self.is_clone(path, &remote.address) => path,
            () => return Err(Unavailable::FolderOutside),
        };
        if !path.starts_with(bound) {
            return Err(Unavailable::FolderOutside);
        }
        let content = Content { store: self.store_of(bound), bound: bound.clone(), top: path.clone() };
        match (remote.kind, content.store.kind(path)) {
            (Kind::Chart, _) => self.chart_among(remote, content),
            (Kind::Archive, Ok(PathKind::File)) => Ok((self.unpacked(&content)?, None)),
            (Kind::File, Ok(PathKind::File)) | (_, Ok(PathKind::Folder)) => Ok((content, None)),
            _ => Err(Unavailable::NotInFolder),
        }
    }

    /// The project's own store, unless the folder is outside it, or is one that git does not track.
    pub(super) fn store_of(&self, folder: &Path) -> Arc<dyn Store> {
        let is_own = folder.starts_with(&self.extent.root) && self.store.kind(folder).is_ok();
        Arc::clone(if is_own { &self.store } else { self.resolver.disk.get_or_init(|| Arc::new(Disk::default())) })
    }

    #[allow(clippy::disallowed_methods, reason = "git is about to be run in that folder")]
    fn is_clone(&self, folder: &Path, address: &Address) -> bool {
        let read = || if folder.join(".git").exists() { remotes(folder) } else { Vec::new() };
        self.resolver.clones.get(folder.to_owned(), read).contains(address)
    }

    /// The chart in the archive that is the top of `packed`.
    fn unpacked(&self, packed: &Content) -> Result<Content, Unavailable> {
        let unpack = || Content::of_chart(&packed.top, &packed.read(&packed.top)?);
        self.resolver.unpacked.get(packed.top.clone(), unpack).map_err(Unavailable::Unreadable)
    }

    /// Looks for `NAME-VERSION.tgz`, `NAME-VERSION/` and `NAME/`: in the stated folder, and where the address leads in it.
    fn chart_among(&self, remote: &Remote, stated: Content) -> Result<(Content, Option<String>), Unavailable> {
        let name = remote.address.name();
        let whole = Content { top: stated.bound.clone(), ..stated.clone() };
        let charts = self.resolver.charts.get(whole.top.clone(), || charts_below(&whole));
        let is_near =
            |chart: &Path| [Some(&*stated.bound), stated.top.parent(), Some(&stated.top)].contains(&chart.parent());
        let versioned = charts.iter().filter(|chart| is_near(chart) || **chart == stated.top).filter_map(|chart| {
            let own = chart.file_name().and_then(OsStr::to_str)?;
            let suffix = own.strip_prefix(name).and_then(|rest| rest.strip_prefix('-'));
            let suffix =
                suffix.filter(|rest| rest.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit()));
            let version = match own.strip_suffix(".tgz") {
                Some(_) => suffix?.trim_end_matches(".tgz").to_owned(),
                None if own == name || suffix.is_some() || *chart == stated.top => version_in(&whole, chart)?,
                None => return None,
            };
            Some((version, chart))
        });
        let picked = Range::pick(&remote.wanted.as_version(), versioned, |(version, _)| version);
        let (version, chart) = picked.ok_or(Unavailable::NotInFolder)?;
        let content = Content { top: chart.clone(), ..stated };
        Ok((if is_archive(chart) { self.unpacked(&content)? } else { content }, Some(version)))
    }
}

fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tgz")
}

/// The archives, and the folders that have a `Chart.yaml`.
fn charts_below(content: &Content) -> Arc<[PathBuf]> {
    let chart = |file: PathBuf| {
        if file.ends_with(CHART_FILE) {
            file.parent().map(Path::to_owned)
        } else {
            Some(file).filter(|file| is_archive(file))
        }
    };
    content.files().into_iter().filter_map(chart).collect()
}

fn version_in(content: &Content, chart: &Path) -> Option<String> {
    let path = chart.join(CHART_FILE);
    let file = File::parse(Arc::new(Source::decode(&path, &content.read(&path).ok()?, Arc::default())));
    Some(file.documents(Dialect::Kubectl).next()?.get("version").written()?.to_owned())
}
