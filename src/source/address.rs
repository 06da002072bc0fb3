//! The address of something remote, and when two spellings of it are the same.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::syntax::HOLE;

pub(super) const PUBLIC_MODULE_REGISTRY: &str = "registry.terraform.io";

/// On these hosts the names of an owner and a repository may be written in any letter case.
pub(super) const FORGES: [&str; 3] = ["github.com", "gitlab.com", "bitbucket.org"];

/// Two are equal if they lead to the same thing: the HTTPS and SSH spellings of a Git repository are.
/// It is printed without its user, password and query, any of which may be a secret.
#[derive(Clone)]
pub(crate) struct Address {
    scheme: String,
    /// `user` or `user:password`.
    user: Option<String>,
    /// With its port. Empty for a `file://` address.
    host: String,
    /// With no slash at either end.
    path: String,
    query: Option<String>,
    /// It was written as `user@host:path`, where the path starts at the user's home folder.
    is_scp: bool,
    /// What is left when all that depends on the spelling is gone.
    key: String,
}

impl Address {
    /// A URL, or Git's `user@host:path`. `None` for a path, and for a text with holes.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.contains([HOLE, '{', '}', '<', '>', '$']) || text.contains(char::is_control) {
            return None;
        }
        let (text, query) = text.split_once('?').map_or((text, None), |(text, query)| (text, Some(query)));
        let is_scp = !text.contains("://");
        let (scheme, authority, path) = match text.split_once("://") {
            Some((scheme, rest)) => {
                let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
                (scheme, authority, path)
            }
            None => {
                let (authority, path) = text.split_once(':')?;
                (authority.contains('@') && !authority.contains('/')).then_some(("ssh", authority, path))?
            }
        };
        let (user, host) = authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
        // ssh would read a leading dash as an option.
        let is_host = !authority.starts_with('-') && !host.starts_with('-') && !host.contains(' ');
        // A `/` or a `?` in a password cuts the address short, and leaves a piece of it where the port belongs.
        let port = host.rsplit_once(':').map(|(_, port)| port).filter(|_| scheme != "file" && !host.ends_with(']'));
        let is_owner = scheme == "ssh" && !path.contains('@') && !query.is_some_and(|query| query.contains('@'));
        let is_cut = port.is_some_and(|port| port.parse::<u16>().is_err()) && !is_owner;
        if !is_scheme || !is_host || is_cut || (host.is_empty() && scheme != "file") {
            return None;
        }
        let address = Self {
            scheme: scheme.to_ascii_lowercase(),
            user: user.map(str::to_owned),
            host: host.to_ascii_lowercase(),
            path: if is_scp { path.trim_end_matches('/') } else { path.trim_matches('/') }.to_owned(),
            query: query.map(str::to_owned),
            is_scp,
            key: String::new(),
        };
        Some(address.keyed())
    }

    /// Like [`Self::parse`], for a tool that lets its users leave the scheme out.
    pub(crate) fn parse_or(scheme: &str, text: &str) -> Option<Self> {
        Self::parse(text).or_else(|| Self::parse(&format!("{scheme}://{text}")).filter(|_| !text.contains("://")))
    }

    /// A key of `sources`. A module of Terraform's public registry may be written without its host.
    pub(crate) fn parse_prefix(text: &str) -> Option<Self> {
        let first = text.split('/').next().unwrap_or_default();
        if first.is_empty() || first.starts_with('.') {
            None
        } else if first.contains(['.', ':']) || first == "localhost" {
            Self::parse_or("https", text.strip_prefix("git::").unwrap_or(text))
        } else {
            Self::parse(&format!("https://{PUBLIC_MODULE_REGISTRY}/{text}"))
        }
    }

    fn keyed(self) -> Self {
        let host = match self.host.rsplit_once(':') {
            Some((name, port)) if self.scheme == "ssh" || port == "443" => name,
            _ => &self.host,
        };
        let path = self.path.strip_suffix(".git").unwrap_or(&self.path);
        let mut parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).map(str::to_owned).collect();
        // Two services give SSH a host of its own, and Azure DevOps also another path.
        let host = match host {
            "ssh.github.com" => "github.com",
            "ssh.dev.azure.com" | "dev.azure.com" => {
                parts.retain(|part| part != "v3" && part != "_git");
                "dev.azure.com"
            }
            other => other,
        };
        if FORGES.contains(&host) {
            parts.iter_mut().take(2).for_each(|part| part.make_ascii_lowercase());
        }
        parts.insert(0, host.to_owned());
        Self { key: parts.join("/"), ..self }
    }

    pub(crate) fn scheme(&self) -> &str {
        &self.scheme
    }

    pub(crate) fn host(&self) -> &str {
        &self.host
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn is_http(&self) -> bool {
        matches!(self.scheme(), "http" | "https")
    }

    /// `oci+http://` is this program's own spelling, for a registry that has no TLS.
    pub(crate) fn is_oci(&self) -> bool {
        matches!(self.scheme(), "oci" | "oci+http")
    }

    /// The last part of its path: the name of a chart, a repository or a file.
    pub(crate) fn name(&self) -> &str {
        self.key.rsplit('/').next().unwrap_or_default()
    }

    /// The same for every spelling, and different for every other address.
    pub(super) fn identity(&self) -> [&str; 3] {
        [if self.is_oci() { "oci" } else { "" }, &self.key, self.query.as_deref().unwrap_or_default()]
    }

    #[must_use]
    pub(crate) fn join(&self, below: &str) -> Self {
        let path = [self.path.as_str(), below.trim_matches('/')].join("/");
        Self { path: path.trim_matches('/').to_owned(), ..self.clone() }.keyed()
    }

    #[must_use]
    pub(crate) fn parent(&self) -> Self {
        let path = self.path.rsplit_once('/').map_or("", |(parent, _)| parent);
        Self { path: path.to_owned(), ..self.clone() }.keyed()
    }

    /// What follows `prefix`, if this address starts with it. Only whole parts of a path count.
    pub(crate) fn below(&self, prefix: &Self) -> Option<&str> {
        let rest = self.key.strip_prefix(&prefix.key)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// What another program has said of this address, without the parts that may be secrets.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        let names = self.user.iter().flat_map(|user| user.split(':')).filter(|_| self.is_http());
        let secrets = names.chain(self.query.as_deref()).filter(|secret| !secret.is_empty());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "********"))
    }

    /// The address in full, to be dialled and never printed.
    pub(crate) fn with_secrets(&self) -> String {
        let user = self.user.as_ref().map(|user| format!("{user}@")).unwrap_or_default();
        let query = self.query.as_ref().map(|query| format!("?{query}")).unwrap_or_default();
        if self.is_scp {
            format!("{user}{}:{}", self.host, self.path)
        } else {
            format!("{}://{user}{}/{}{query}", self.scheme, self.host, self.path)
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.path.is_empty() { "" } else { "/" };
        write!(f, "{}://{}{slash}{}", self.scheme, self.host, self.path.trim_start_matches('/'))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Address {}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
