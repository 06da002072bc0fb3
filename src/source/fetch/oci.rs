//! Pulling from an OCI registry (<https://github.com/opencontainers/distribution-spec/blob/main/spec.md#pull>), with
//! Docker's way of signing in (<https://distribution.github.io/distribution/spec/auth/token/>).

use std::sync::LazyLock;

use docker_credential::DockerCredential;
use regex::Regex;
use serde::Deserialize;
use url::Url;

use super::charts::no_version_fits;
use super::http::{Client, Reply, Request, basic, parse_url};
use super::{Failure, Package, check_digest, credentials};
use crate::source::{Address, Kind, Range, Remote, SemVer, Wanted, archive};

pub(super) const DOCKER_HUB: &str = "registry-1.docker.io";
const LOGIN: &str = "check the name, and sign in with `helm registry login` or `docker login`";
const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
                              application/vnd.docker.distribution.manifest.v2+json";
/// Helm takes the second from its first releases (pkg/registry/constants.go).
const CHART_LAYERS: [&str; 2] = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
/// The size that the specification asks every registry to accept.
const MAX_MANIFEST_BYTES: u64 = 4 << 20;
const MAX_PAGES: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    layers: Vec<Descriptor>,
    /// An index has these instead.
    manifests: Vec<Descriptor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    #[serde(default)]
    media_type: String,
    digest: String,
}

#[derive(Deserialize)]
struct Tags {
    tags: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Token {
    token: Option<String>,
    access_token: Option<String>,
}

pub(super) fn download(client: &Client, remote: &Remote, held: Option<&str>) -> Result<Option<Package>, Failure> {
    let mut repository = Repository::open(client, &remote.address)?;
    let is_chart = remote.kind == Kind::Chart;
    let tag = match &remote.wanted {
        Wanted::Newest if !is_chart => "latest".to_owned(),
        Wanted::Named(name) => name.rsplit('@').next().unwrap_or(name).replace('+', "_"),
        Wanted::Version(version) if is_chart && SemVer::is_exact(version) => version.replace('+', "_"),
        range => repository.highest_tag(range.text())?,
    };
    let (mut manifest, digest) = repository.manifest(&tag)?;
    // A tag that is no version may move, so only the digest tells whether it has.
    let version = if SemVer::is_exact(&tag.replace('_', "+")) { tag.replace('_', "+") } else { digest };
    if held == Some(&version) {
        return Ok(None);
    }
    if let Some(first) = manifest.manifests.first() {
        (manifest, _) = repository.manifest(&first.digest)?;
    }
    let chart = manifest.layers.iter().find(|layer| CHART_LAYERS.contains(&layer.media_type.as_str()));
    // Flux takes the first layer, unless it is told otherwise.
    let layer = chart.or(manifest.layers.first()).ok_or_else(|| Failure::new("its manifest has no layer"))?;
    let bytes = repository.get(&format!("blobs/{}", checked(&layer.digest)?), "*/*", archive::MAX_BYTES)?.body;
    check_digest(&bytes, &layer.digest)?;
    let package = if is_chart { Package::of_chart(bytes) } else { Package::of_archive(bytes) };
    Ok(Some(package?.at_version(&version)))
}

/// A tag or a digest goes into a URL, and must not change its meaning.
fn checked(reference: &str) -> Result<&str, Failure> {
    let is_plain = reference.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        && reference.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-:".contains(letter));
    if is_plain { Ok(reference) } else { Err(Failure::new("that is no tag and no digest")) }
}

struct Repository<'c> {
    client: &'c Client,
    host: &'c str,
    name: &'c str,
    /// For `/v2/NAME/`, with the token once there is one.
    base: Request,
}

impl<'c> Repository<'c> {
    fn open(client: &'c Client, address: &'c Address) -> Result<Self, Failure> {
        let host = if matches!(address.host(), "docker.io" | "index.docker.io") { DOCKER_HUB } else { address.host() };
        let request = |scheme: &str, path: &str| parse_url(&format!("{scheme}://{host}/v2/{path}")).map(Request::new);
        let scheme = match address.scheme() {
            "oci" => client.scheme_of(&request("http", "")?),
            _ => "http",
        };
        Ok(Self { client, host, name: address.path(), base: request(scheme, &format!("{}/", address.path()))? })
    }

    fn get(&mut self, path: &str, accept: &'static str, limit: u64) -> Result<Reply, Failure> {
        self.base.accept = accept;
        let request = |base: &Request| Ok::<_, Failure>(base.join(path)?.limit(limit));
        let mut reply = self.client.send(&request(&self.base)?)?;
        // Only the registry itself may say where its credentials go, not a host that it has redirected to.
        let is_challenge = reply.status == 401 && reply.url.origin() == self.base.url.origin();
        if let Some(challenge) = reply.header("www-authenticate").filter(|_| is_challenge) {
            self.base.authorization = self.answer(challenge)?;
            reply = self.client.send(&request(&self.base)?)?;
        }
        reply.accepted(LOGIN)
    }

    /// The `Authorization` header that a `WWW-Authenticate` header asks for.
    fn answer(&self, challenge: &str) -> Result<Option<String>, Failure> {
        let credential = credentials::of_registry(self.host);
        if !challenge.to_ascii_lowercase().starts_with("bearer") {
            let Some(DockerCredential::UsernamePassword(user, password)) = credential else { return Ok(None) };
            return Ok(Some(basic(&user, &password)));
        }
        let realm = parse_url(parameter(challenge, "realm").unwrap_or_default())?;
        if realm.scheme() != "https" && self.base.url.scheme() == "https" {
            return Err(Failure::new("the registry asks to sign in at an address that is not HTTPS"));
        }
        let service = parameter(challenge, "service");
        let mut reply = self.client.send(&self.token_request(&realm, service, credential.as_ref()))?;
        // An expired login must not bar the way to what is public.
        if credential.is_some() && (400..=403).contains(&reply.status) {
            reply = self.client.send(&self.token_request(&realm, service, None))?;
        }
        let token: Token = reply.accepted(LOGIN)?.json()?;
        Ok(token.token.or(token.access_token).map(|token| format!("Bearer {token}")))
    }

    fn token_request(&self, realm: &Url, service: Option<&str>, credential: Option<&DockerCredential>) -> Request {
        let mut request = Request::new(realm.clone());
        let mut fields = vec![("scope", format!("repository:{}:pull", self.name))];
        fields.extend(service.map(|service| ("service", service.to_owned())));
        if let Some(DockerCredential::IdentityToken(token)) = credential {
            let grant = [("grant_type", "refresh_token"), ("client_id", "ekslint"), ("refresh_token", token)];
            request.form = fields.into_iter().chain(grant.map(|(key, value)| (key, value.to_owned()))).collect();
            return request;
        }
        if let Some(DockerCredential::UsernamePassword(user, password)) = credential {
            request.authorization = Some(basic(user, password));
        }
        request.url.query_pairs_mut().extend_pairs(fields);
        request
    }

    /// The manifest of a tag or a digest, and its own digest.
    fn manifest(&mut self, reference: &str) -> Result<(Manifest, String), Failure> {
        let reply = self.get(&format!("manifests/{}", checked(reference)?), MANIFEST_TYPES, MAX_MANIFEST_BYTES)?;
        let stated = reply.header("docker-content-digest").filter(|digest| digest.starts_with("sha256:"));
        if let Some(digest) = Some(reference).filter(|reference| reference.contains(':')).or(stated) {
            check_digest(&reply.body, digest)?;
        }
        Ok((reply.json()?, format!("sha256:{}", crate::source::cache::sha256(&reply.body))))
    }

    fn highest_tag(&mut self, range: &str) -> Result<String, Failure> {
        let mut versions = Vec::new();
        let mut page = "tags/list".to_owned();
        for _ in 0..MAX_PAGES {
            let reply = self.get(&page, "application/json", MAX_MANIFEST_BYTES)?;
            let tags = reply.json::<Tags>()?.tags.unwrap_or_default();
            // A tag cannot hold a `+`, so Helm writes `_`.
            versions.extend(tags.iter().map(|tag| tag.replace('_', "+")).filter(|tag| SemVer::is_exact(tag)));
            let Some(next) = next_page(&reply) else {
                let found = Range::pick(range, &versions, |version| version).map(|version| version.replace('+', "_"));
                return found.ok_or_else(|| no_version_fits(versions.iter().map(String::as_str)));
            };
            page = next.into();
        }
        Err(Failure(format!("its list of tags has more than {MAX_PAGES} pages")))
    }
}

/// From `Link: </v2/NAME/tags/list?last=x>; rel="next"`.
fn next_page(reply: &Reply) -> Option<Url> {
    let link = reply.header("link")?.split(',').find(|link| link.contains("next"))?;
    reply.url.join(link.split_once('<')?.1.split_once('>')?.0).ok()
}

fn parameter<'a>(challenge: &'a str, name: &str) -> Option<&'a str> {
    static PARAMETER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([A-Za-z_]+)=(?:"([^"]*)"|([^ ,]*))"#).expect("the pattern is valid"));
    let found = PARAMETER.captures_iter(challenge).find(|found| found[1].eq_ignore_ascii_case(name))?;
    Some(found.get(2).or(found.get(3))?.as_str())
}
