//! HTTP, with limits, retries, and credentials that stay with their host.

use std::collections::HashSet;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::http::HeaderMap;
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig};
use url::{Host, Origin, Url};

use super::Failure;
use crate::source::{Address, Memo};
use crate::syntax::MAX_FILE_BYTES;

const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A server that asks for a longer one is given up.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;
const CONNECT_LIMIT: Duration = Duration::from_secs(15);
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
const REQUEST_LIMIT: Duration = Duration::from_secs(600);

/// The PEM files of a repository in Helm's configuration.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Certificates {
    pub(super) authority: Option<PathBuf>,
    /// The client's certificate and its key.
    pub(super) client: Option<(PathBuf, PathBuf)>,
}

#[derive(Clone)]
pub(super) struct Request {
    pub(super) url: Url,
    /// The scheme, host and port that `authorization` and `certificates` are for. No other is shown them.
    home: Origin,
    pub(super) authorization: Option<String>,
    pub(super) certificates: Certificates,
    pub(super) accept: &'static str,
    /// With any, the request is a POST.
    pub(super) form: Vec<(&'static str, String)>,
    limit: u64,
}

pub(super) fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}

impl Request {
    /// A user and password in the URL become its credentials.
    pub(super) fn new(mut url: Url) -> Self {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        let authorization = (!url.username().is_empty())
            .then(|| basic(&decoded(url.username()), &decoded(url.password().unwrap_or_default())));
        // Only a URL with no host refuses these, and it has no user either.
        let _ = url.set_username("").and(url.set_password(None));
        Self {
            home: url.origin(),
            url,
            authorization,
            certificates: Certificates::default(),
            accept: "*/*",
            form: Vec::new(),
            limit: MAX_FILE_BYTES,
        }
    }

    pub(super) fn to(address: &Address) -> Result<Self, Failure> {
        parse_url(&address.with_secrets()).map(Self::new)
    }

    /// A request for an address that may be relative to this one. The credentials stay with their host.
    pub(super) fn join(&self, address: &str) -> Result<Self, Failure> {
        Ok(Self { url: self.url.join(address).map_err(not_a_url)?, ..self.clone() })
    }

    pub(super) fn limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }
}

pub(super) fn parse_url(text: &str) -> Result<Url, Failure> {
    Url::parse(text).map_err(not_a_url)
}

fn not_a_url(cause: url::ParseError) -> Failure {
    Failure(format!("an address is not valid: {cause}"))
}

/// Without its query, which often holds a signature.
fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => IpAddr::from(address).is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub(super) struct Reply {
    /// Where the redirects ended.
    pub(super) url: Url,
    pub(super) status: u16,
    headers: HeaderMap,
    pub(super) body: Vec<u8>,
}

impl Reply {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// `login` says how a user signs in to such a server.
    pub(super) fn accepted(self, login: &str) -> Result<Self, Failure> {
        let (url, status) = (shown(&self.url), self.status);
        match status {
            200..300 => Ok(self),
            401 | 403 => Err(Failure(format!("{url} refuses access ({status}); {login}"))),
            404 => Err(Failure(format!("{url} is not found (404)"))),
            429 => Err(Failure(format!("{url} has had too many requests (429); try again later"))),
            _ => Err(Failure(format!("{url} answers with the status {status}"))),
        }
    }

    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        // The parser's own words could quote a token.
        let unexpected = |_| Failure(format!("{} does not answer with the JSON that is expected", shown(&self.url)));
        serde_json::from_slice(&self.body).map_err(unexpected)
    }
}

#[derive(Default)]
pub(super) struct Client {
    agents: Memo<Certificates, Result<Agent, Failure>>,
    /// Hosts that have let a connection time out. Waiting for each of their charts in turn would take minutes.
    silent: Mutex<HashSet<Origin>>,
}

impl Client {
    /// A reply with a status of success.
    pub(super) fn get(&self, request: &Request) -> Result<Reply, Failure> {
        self.send(request)?.accepted("if it is a chart repository, sign in with `helm repo add --username`")
    }

    /// The scheme of a server that is named without one: HTTPS, unless it is on this machine and answers `plain`.
    pub(super) fn scheme_of(&self, plain: &Request) -> &'static str {
        // A server that wants TLS answers 400, or hangs up.
        let answers = || matches!(self.attempt(plain, &plain.url), Ok(Ok(reply)) if reply.status != 400);
        if is_loopback(&plain.url) && answers() { "http" } else { "https" }
    }

    /// The reply at the end of the redirects, whatever its status.
    pub(super) fn send(&self, request: &Request) -> Result<Reply, Failure> {
        let mut url = request.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.insist(request, &url)?;
            let is_redirect = matches!(reply.status, 301..=303 | 307 | 308) && request.form.is_empty();
            let Some(location) = reply.header("location").filter(|_| is_redirect) else { return Ok(reply) };
            let next = url.join(location).map_err(not_a_url)?;
            if next.scheme() != "https" && next.scheme() != url.scheme() {
                return Err(Failure(format!("{} redirects to an address that is not HTTPS", shown(&url))));
            }
            url = next;
        }
        Err(Failure(format!("{} redirects more than {MAX_REDIRECTS} times", shown(&request.url))))
    }

    /// Tries again after a 429, a 5xx or a cut connection, with growing pauses.
    fn insist(&self, request: &Request, url: &Url) -> Result<Reply, Failure> {
        let mut attempt = 1;
        loop {
            let outcome = self.attempt(request, url)?;
            let backoff = FIRST_PAUSE * 2u32.pow(attempt - 1);
            let pause = match &outcome {
                Ok(reply) if reply.status == 429 || reply.status >= 500 => {
                    let asked = reply.header("retry-after").and_then(|seconds| seconds.parse().ok());
                    Some(asked.map_or(backoff, Duration::from_secs))
                }
                Err(ureq::Error::Io(cause)) if is_cut(cause) => Some(backoff),
                _ => None,
            };
            match pause {
                Some(pause) if attempt < ATTEMPTS && pause <= LONGEST_PAUSE => std::thread::sleep(pause),
                _ => return outcome.map_err(|cause| explain(url, &cause)),
            }
            attempt += 1;
        }
    }

    fn attempt(&self, request: &Request, url: &Url) -> Result<Result<Reply, ureq::Error>, Failure> {
        let silent = || self.silent.lock().unwrap_or_else(PoisonError::into_inner);
        if silent().contains(&url.origin()) {
            return Ok(Err(ureq::Error::Timeout(ureq::Timeout::Connect)));
        }
        let is_home = url.origin() == request.home;
        let certificates = if is_home { request.certificates.clone() } else { Certificates::default() };
        let agent = self.agents.get(certificates.clone(), || agent(&certificates))?;
        let outcome = exchange(&agent, request, url, request.authorization.as_deref().filter(|_| is_home));
        if matches!(outcome, Err(ureq::Error::Timeout(ureq::Timeout::Connect))) {
            silent().insert(url.origin());
        }
        Ok(outcome)
    }
}

fn exchange(agent: &Agent, request: &Request, url: &Url, authorization: Option<&str>) -> Result<Reply, ureq::Error> {
    let mut head = ureq::http::Request::builder().uri(url.as_str()).header("accept", request.accept);
    if let Some(authorization) = authorization {
        head = head.header("authorization", authorization);
    }
    // The library takes the proxy for HTTPS for plain HTTP too, which curl and Go do not.
    let has_plain_proxy =
        || ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"].iter().any(|name| std::env::var_os(name).is_some());
    let proxy = agent.config().proxy().filter(|_| url.scheme() == "https" || has_plain_proxy()).cloned();
    let mut response = if request.form.is_empty() {
        agent.run(agent.configure_request(head.body(())?).proxy(proxy).build())?
    } else {
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&request.form).finish();
        let head = head.method("POST").header("content-type", "application/x-www-form-urlencoded");
        agent.run(agent.configure_request(head.body(form)?).proxy(proxy).build())?
    };
    if response.body().content_length().is_some_and(|length| length > request.limit) {
        return Err(ureq::Error::BodyExceedsLimit(request.limit));
    }
    let body = response.body_mut().with_config().limit(request.limit).read_to_vec()?;
    Ok(Reply { url: url.clone(), status: response.status().as_u16(), headers: response.headers().clone(), body })
}

fn is_cut(cause: &std::io::Error) -> bool {
    use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(cause.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
}

fn explain(url: &Url, cause: &ureq::Error) -> Failure {
    let cause = match cause {
        ureq::Error::BodyExceedsLimit(limit) => format!("the reply is larger than {} MiB", limit >> 20),
        ureq::Error::Timeout(_) => "the server does not answer in time".to_owned(),
        ureq::Error::Io(cause) if is_cut(cause) => "the download was cut short".to_owned(),
        ureq::Error::Io(cause) => cause.to_string(),
        // These quote the address in full.
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "no valid request can be made of it".to_owned(),
        other => other.to_string(),
    };
    Failure(format!("{}: {cause}", shown(url)))
}

/// It trusts the system's certificates, or those of `SSL_CERT_FILE`, and takes its proxy from the environment.
fn agent(certificates: &Certificates) -> Result<Agent, Failure> {
    let system = rustls_native_certs::load_native_certs().certs;
    let mut roots: Vec<_> = system.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    if let Some(path) = &certificates.authority {
        roots.extend(read_pem(path)?.0);
    }
    let client = match &certificates.client {
        Some((chain, key)) => {
            let no_key = || Failure(format!("{} holds no private key", key.display()));
            Some(ClientCert::new_with_certs(&read_pem(chain)?.0, read_pem(key)?.1.ok_or_else(no_key)?))
        }
        None => None,
    };
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is small and needs only a C compiler")]
    let cryptography = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(cryptography))
        .root_certs(RootCerts::new_with_certs(&roots))
        .client_cert(client);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("ekslint/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(CONNECT_LIMIT))
        .timeout_per_read(Some(SILENCE_LIMIT))
        .timeout_global(Some(REQUEST_LIMIT));
    Ok(config.build().new_agent())
}

#[allow(clippy::disallowed_methods, reason = "the user's own certificates are no part of a project")]
fn read_pem(path: &Path) -> Result<(Vec<Certificate<'static>>, Option<PrivateKey<'static>>), Failure> {
    let bytes = std::fs::read(path).map_err(|cause| Failure(format!("{}: {cause}", path.display())))?;
    let mut certificates = Vec::new();
    let mut key = None;
    for item in ureq::tls::parse_pem(&bytes).flatten() {
        match item {
            PemItem::Certificate(certificate) => certificates.push(certificate),
            PemItem::PrivateKey(found) => key = Some(found),
            _ => {}
        }
    }
    Ok((certificates, key))
}
