//! A Helm repository: an index, and the archives that it lists (<https://helm.sh/docs/topics/chart_repository/>).

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::http::Request;
use super::{Failure, Fetcher, Package, check_digest, oci};
use crate::source::{Address, Range, Reference, SemVer, Wanted, archive};
use crate::spelling;

/// The largest public ones have some 30 MiB.
const MAX_INDEX_BYTES: u64 = 128 << 20;

#[derive(Deserialize)]
pub(super) struct Index {
    /// Helm passes over an item that is null.
    entries: HashMap<String, Option<Vec<Option<Listed>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    version: String,
    digest: Option<String>,
    urls: Option<Vec<String>>,
}

impl Index {
    fn pick(&self, name: &str, wanted: &Wanted) -> Result<&Listed, Failure> {
        let Some(versions) = self.entries.get(name) else {
            let nearest = spelling::nearest(name, self.entries.keys().map(String::as_str));
            let hint = nearest.map(|(nearest, _)| format!("; the nearest name is `{nearest}`")).unwrap_or_default();
            return Err(Failure(format!("the repository has no such chart{hint}")));
        };
        let listed = || versions.iter().flatten().flatten();
        Range::pick(wanted.text(), listed(), |item| &item.version)
            .ok_or_else(|| no_version_fits(listed().map(|item| item.version.as_str())))
    }
}

pub(super) fn no_version_fits<'a>(versions: impl Iterator<Item = &'a str>) -> Failure {
    let newest = versions.filter_map(SemVer::parse).max_by_key(|version| (!version.is_prerelease(), version.clone()));
    Failure(format!("no version fits{}", newest.map(|newest| format!("; the newest is {newest}")).unwrap_or_default()))
}

impl Fetcher {
    pub(super) fn download_chart(
        &self,
        address: &Address,
        wanted: &Wanted,
        held: Option<&str>,
    ) -> Result<Option<Package>, Failure> {
        let repository = address.parent();
        let of_index = Request::with_helm_credentials(&repository.join("index.yaml"))?;
        let index = self.indexes.get(repository, || self.index(&of_index))?;
        let listed = index.pick(address.name(), wanted)?;
        if held == Some(&listed.version) {
            return Ok(None);
        }
        let url = listed.urls.iter().flatten().next().ok_or_else(|| Failure::new("the index has no address for it"))?;
        let in_registry =
            Reference::chart("", url, &listed.version, Path::new("")).filter(|_| url.starts_with("oci://"));
        if let Some(remote) = in_registry.as_ref().and_then(Reference::remote) {
            return oci::download(&self.client, remote, None);
        }
        let mut request = of_index.join(url)?.limit(archive::MAX_BYTES);
        // Helm hands the repository's query on to a relative address (`ResolveReferenceURL` in pkg/repo/v1/chartrepo.go).
        if !url.contains("://") {
            request.url.set_query(of_index.url.query());
        }
        let bytes = self.client.get(&request)?.body;
        if let Some(digest) = listed.digest.as_deref().filter(|digest| !digest.is_empty()) {
            check_digest(&bytes, digest)?;
        }
        Ok(Some(Package::of_chart(bytes)?.at_version(&listed.version)))
    }

    fn index(&self, request: &Request) -> Result<Arc<Index>, Failure> {
        let body = self.client.get(&request.clone().limit(MAX_INDEX_BYTES))?.body;
        serde_yaml::from_str(String::from_utf8_lossy(&body).trim_start_matches('\u{feff}')).map(Arc::new).map_err(
            |cause| {
                let line = cause.location().map(|at| format!(" (line {})", at.line())).unwrap_or_default();
                Failure(format!("its index.yaml is not the index of a chart repository{line}"))
            },
        )
    }
}
