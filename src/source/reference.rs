//! What a file names as the source of a chart, a module or a folder of manifests.

use std::fmt;
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::{Address, SemVer};

/// Each tool's way of writing one is parsed in `spellings`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reference {
    /// An absolute path: a folder, a file, or a chart's archive.
    Local(PathBuf),
    /// A path within something remote. It is empty for the top.
    Remote(Remote, PathBuf),
}

/// One thing that `ekslint fetch` gets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Remote {
    pub(crate) kind: Kind,
    pub(crate) address: Address,
    pub(crate) wanted: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A chart of a Helm repository or an OCI registry. Its address ends with its name.
    Chart,
    Git,
    /// Files in an OCI registry, as `flux push artifact` leaves them.
    Artifact,
    /// A module of a Terraform registry: `https://HOST/NAMESPACE/NAME/PROVIDER`.
    Module,
    /// An archive at a URL: a packed chart or module.
    Archive,
    /// One file at a URL.
    File,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    /// The highest version, the default branch, or the tag `latest`.
    Newest,
    /// One version or a range, in Helm's notation. In Git and OCI it picks among the tags.
    Version(String),
    /// A branch, a tag, a commit, a digest, or `TAG@DIGEST`.
    Named(String),
}

impl Wanted {
    /// A version or a range. An empty text asks for the newest.
    pub(crate) fn version(text: &str) -> Self {
        match text.trim() {
            "" | "*" => Self::Newest,
            text => Self::Version(text.to_owned()),
        }
    }

    /// A branch, a tag, a commit or a digest. An empty text asks for the default.
    pub(crate) fn named(text: &str) -> Self {
        match text.trim() {
            "" | "HEAD" => Self::Newest,
            text => Self::Named(text.to_owned()),
        }
    }

    /// As a range of a chart's versions. In an OCI tag, `_` stands for `+`.
    pub(crate) fn as_version(&self) -> String {
        self.text().split('@').next().unwrap_or_default().replace('_', "+")
    }

    pub(crate) fn text(&self) -> &str {
        match self {
            Self::Newest => "*",
            Self::Version(text) | Self::Named(text) => text,
        }
    }
}

impl Remote {
    /// How a finding names it, at the version that it turned out to be.
    pub(crate) fn title(&self, version: Option<&str>) -> String {
        // Twelve digits tell a commit or a digest from all others.
        let version = version.map(|text| text.strip_prefix("sha256:").unwrap_or(text));
        let version = version
            .map(|text| if SemVer::parse(text).is_some() { format!(" {text}") } else { format!(" at {text:.12}") });
        let name = match self.kind {
            Kind::Chart => format!("chart {}", self.address.name()),
            Kind::Module => format!("module {}", self.address.path()),
            _ => self.address.to_string(),
        };
        name + &version.unwrap_or_default()
    }

    /// Whether it will mean the same tomorrow: it has a whole version, a commit or a digest, if only in its URL.
    pub(crate) fn is_pinned(&self) -> bool {
        let is_fixed = |text: &str| {
            let is_commit = matches!(text.len(), 40 | 64) && text.chars().all(|digit| digit.is_ascii_hexdigit());
            is_commit || text.contains("sha256:") || SemVer::is_exact(text.trim_start_matches("refs/tags/"))
        };
        match self.kind {
            Kind::File | Kind::Archive => self.address.path().trim_end_matches(".tgz").split(['/', '-']).any(is_fixed),
            _ => is_fixed(self.wanted.text()),
        }
    }
}

impl Reference {
    /// `path` starts at the top of what is fetched, even with a slash before it. `None` if it leads out of it.
    pub(crate) fn new(kind: Kind, address: Address, wanted: Wanted, path: &str) -> Option<Self> {
        let path = Path::new(path.trim_start_matches('/')).clean();
        let path = if path == Path::new(".") { PathBuf::new() } else { path };
        (!path.starts_with("..")).then_some(Self::Remote(Remote { kind, address, wanted }, path))
    }

    pub(crate) fn remote(&self) -> Option<&Remote> {
        if let Self::Remote(remote, _) = self { Some(remote) } else { None }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Chart => "chart",
            Self::Git => "git",
            Self::Artifact => "artifact",
            Self::Module => "module",
            Self::Archive => "archive",
            Self::File => "file",
        })
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.address)?;
        if self.wanted == Wanted::Newest { Ok(()) } else { write!(f, " {}", self.wanted.text().escape_debug()) }
    }
}
