//! How each tool writes a reference. Every function gives `None` for a text that names nothing that could be found.

use std::path::Path;

use path_clean::PathClean;

use super::address::{FORGES, PUBLIC_MODULE_REGISTRY};
use super::{Address, Kind, Range, Reference, SemVer, Wanted};

impl Reference {
    /// A chart as `helm install CHART --repo REPOSITORY --version VERSION` takes it; the last two may be empty.
    /// With no repository, `chart` is an address, or a path from `folder`.
    pub(crate) fn chart(repository: &str, chart: &str, version: &str, folder: &Path) -> Option<Self> {
        if chart.contains("://") {
            let (address, named) = split_oci_tag(chart);
            let address = Address::parse(address)?;
            if address.is_oci() {
                return Self::new(Kind::Chart, address, named.unwrap_or_else(|| Wanted::version(version)), "");
            }
            return Self::new(Kind::Archive, Address::parse(chart)?, Wanted::Newest, "");
        }
        if repository.is_empty() || repository.starts_with(['.', '/']) {
            return Some(Self::Local(folder.join(repository).join(chart).clean()));
        }
        Self::new(Kind::Chart, Address::parse(repository)?.join(chart), Wanted::version(version), "")
    }

    /// An item of `dependencies` of the chart in `folder`. `None` also for one that is only to be had in `charts`.
    pub(crate) fn dependency(repository: &str, name: &str, version: &str, folder: &Path) -> Option<Self> {
        match repository.strip_prefix("file://") {
            Some(path) => Some(Self::Local(folder.join(path).clean())),
            None if repository.is_empty() => None,
            None => Self::chart(repository, name, version, folder),
        }
    }

    /// The source of an Argo CD Application that has `chart`. There an OCI registry is written with no scheme.
    pub(crate) fn argo_chart(repository: &str, chart: &str, revision: &str) -> Option<Self> {
        Self::new(Kind::Chart, Address::parse_or("oci", repository)?.join(chart), Wanted::version(revision), "")
    }

    /// The source of an Argo CD Application that has `path`. Its revision may be a range of tags.
    pub(crate) fn argo_path(repository: &str, revision: &str, path: &str) -> Option<Self> {
        let address = Address::parse(repository)?;
        let is_range = SemVer::parse(revision).is_none() && Range::parse(revision).is_some();
        let wanted = if is_range { Wanted::Version(revision.to_owned()) } else { Wanted::named(revision) };
        Self::new(if address.is_oci() { Kind::Artifact } else { Kind::Git }, address, wanted, path)
    }

    /// One file at an HTTP address: a values file, or the schema that a `$ref` names.
    pub(crate) fn file(url: &str) -> Option<Self> {
        let address = Address::parse(url.split('#').next()?).filter(Address::is_http)?;
        Self::new(Kind::File, address, Wanted::Newest, "")
    }

    /// An item of `resources` or `components` of the kustomization in `folder`
    /// (`NewRepoSpecFromURL` in kustomize's api/internal/git/repospec.go).
    pub(crate) fn kustomize(text: &str, folder: &Path) -> Option<Self> {
        let (rest, query) = text.strip_prefix("git::").unwrap_or(text).split_once('?').unwrap_or((text, ""));
        let rest = rest.strip_prefix("git::").unwrap_or(rest);
        let url = match rest.split_once(['/', ':']) {
            _ if rest.contains("://") || Address::parse(rest).is_some() => rest.to_owned(),
            Some((host, _)) if host.contains('@') && !host.starts_with('.') => format!("ssh://{rest}"),
            Some((host, path)) if FORGES.contains(&host) || query.contains("ref=") => format!("https://{host}/{path}"),
            _ => return Some(Self::Local(folder.join(text).clean())),
        };
        // kustomize tries a download first and a clone second. Offline, only the address can tell which will work.
        let revision = parameter(query, "ref").or_else(|| parameter(query, "version"));
        let start = path_start(&url);
        let path = &url[start..];
        let marked = split_at_marker(path);
        let is_manifest = [".yaml", ".yml", ".json"].iter().any(|extension| path.ends_with(extension));
        let is_forge = FORGES.contains(&Address::parse(&url)?.host());
        let is_download = is_manifest || (revision.is_none() && (!is_forge || path.contains("/releases/")));
        if text.starts_with("http") && marked.is_none() && is_download {
            return Self::file(text);
        }
        let unmarked = if url.starts_with("file://") { (path, "") } else { split_after_two_parts(path) };
        let (repository, inner) = marked.unwrap_or(unmarked);
        let address = Address::parse(&url[..start + repository.len()])?;
        Self::new(Kind::Git, address, Wanted::named(&revision.unwrap_or_default()), inner)
    }

    /// The `source` and `version` of a Terraform module that is called from `folder`
    /// (<https://developer.hashicorp.com/terraform/language/modules/sources>).
    pub(crate) fn module(source: &str, version: &str, folder: &Path) -> Option<Self> {
        if matches!(source.split(['/', '\\']).next(), Some("." | "..")) {
            return Some(Self::Local(folder.join(source.replace('\\', "/")).clean()));
        }
        let (is_git, source) = source.strip_prefix("git::").map_or((false, source), |rest| (true, rest));
        let (source, query) = source.split_once('?').unwrap_or((source, ""));
        let start = source.find("://").map_or(0, |at| at + "://".len() + 1).min(source.len());
        let (package, inner) = match source.get(start..)?.find("//") {
            Some(at) => (&source[..start + at], &source[start + at + 2..]),
            None => (source, ""),
        };
        let revision = Wanted::named(&parameter(query, "ref").unwrap_or_default());
        if let Some(address) = Address::parse(package) {
            if is_git || address.scheme() == "ssh" {
                return Self::new(Kind::Git, address, revision, inner);
            }
            // Terraform reads these two itself, and sends the rest on.
            let is_sent =
                |pair: &&str| !pair.is_empty() && !pair.starts_with("archive=") && !pair.starts_with("checksum=");
            let query = query.split('&').filter(is_sent).collect::<Vec<_>>().join("&");
            let whole = if query.is_empty() { address } else { Address::parse(&format!("{package}?{query}"))? };
            return Self::new(Kind::Archive, whole, Wanted::Newest, inner);
        }
        let parts: Vec<_> = package.split('/').collect();
        let url = match parts[..] {
            [host, owner, name, ref more @ ..] if host == "github.com" || host == "bitbucket.org" => {
                let address = Address::parse(&format!("https://{host}/{owner}/{name}"))?;
                return Self::new(Kind::Git, address, revision, &[&more.join("/"), inner].join("/"));
            }
            [namespace, _, _] if !namespace.contains(['.', ':']) => {
                format!("https://{PUBLIC_MODULE_REGISTRY}/{package}")
            }
            [host, _, _, _] if host.contains(['.', ':']) && !host.contains("::") => format!("https://{package}"),
            _ => return None,
        };
        let range = if version.is_empty() { String::new() } else { Range::from_terraform(version)? };
        Self::new(Kind::Module, Address::parse(&url)?, Wanted::version(&range), inner)
    }
}

fn parameter(query: &str, name: &str) -> Option<String> {
    url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// Helm takes `oci://HOST/NAME:TAG` and `oci://HOST/NAME@DIGEST` too.
fn split_oci_tag(url: &str) -> (&str, Option<Wanted>) {
    let start = path_start(url);
    match url[start..].find([':', '@']) {
        Some(at) => (&url[..start + at], Some(Wanted::named(&url[start + at + 1..]))),
        None => (url, None),
    }
}

/// Where the path begins, in a URL or in `user@host:path`.
fn path_start(url: &str) -> usize {
    let end_of_host = match url.split_once("://") {
        Some((scheme, rest)) => rest.find('/').map(|at| scheme.len() + "://".len() + at),
        None => url.find(':'),
    };
    end_of_host.map_or(url.len(), |at| at + 1)
}

/// The repository and the folder in it, where `_git/`, `//` or `.git` shows the end of the first.
fn split_at_marker(path: &str) -> Option<(&str, &str)> {
    let end = if let Some(at) = path.find("_git/") {
        let name = at + "_git/".len();
        path[name..].find('/').map_or(path.len(), |length| name + length)
    } else if let Some(at) = path.find("//") {
        at
    } else {
        path.find(".git/").or_else(|| path.strip_suffix(".git").map(str::len))? + ".git".len()
    };
    Some(path.split_at(end))
}

fn split_after_two_parts(path: &str) -> (&str, &str) {
    path.split_at(path.match_indices('/').nth(1).map_or(path.len(), |(at, _)| at))
}
