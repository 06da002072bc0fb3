//! The credentials that the user has given to Helm, Docker and Terraform. They are never printed or stored.
#![allow(clippy::disallowed_methods, reason = "the user's own files are no part of a project")]

use std::env;
use std::fs::{self, File};
use std::path::PathBuf;

use docker_credential::DockerCredential;
use serde::Deserialize;

use super::Failure;
use super::http::{Certificates, Request, basic, parse_url};
use crate::source::Address;

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where Helm keeps a file of its configuration (pkg/helmpath).
fn helm_file(own_variable: &str, name: &str) -> Option<PathBuf> {
    let platform = || match env::consts::OS {
        "windows" => variable("APPDATA"),
        "macos" => Some(env::home_dir()?.join("Library/Preferences")),
        _ => Some(env::home_dir()?.join(".config")),
    };
    let home =
        || variable("HELM_CONFIG_HOME").or_else(|| Some(variable("XDG_CONFIG_HOME").or_else(platform)?.join("helm")));
    variable(own_variable).or_else(|| Some(home()?.join(name)))
}

#[derive(Deserialize)]
struct HelmRepositories {
    repositories: Vec<HelmRepository>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HelmRepository {
    url: String,
    username: String,
    password: String,
    ca_file: String,
    cert_file: String,
    key_file: String,
}

/// What `helm repo add` has noted of the repository that holds `address`.
fn helm_repository(address: &Address) -> Option<HelmRepository> {
    let bytes = fs::read(helm_file("HELM_REPOSITORY_CONFIG", "repositories.yaml")?).ok()?;
    let all: HelmRepositories = serde_yaml::from_slice(&bytes).ok()?;
    let origin = |url: &str| parse_url(url).ok().map(|url| url.origin());
    let holds = |repository: &HelmRepository| {
        let is_above = Address::parse(&repository.url).is_some_and(|own| address.below(&own).is_some());
        is_above && origin(&repository.url) == origin(&address.to_string())
    };
    all.repositories.into_iter().filter(holds).max_by_key(|repository| repository.url.len())
}

impl Request {
    pub(super) fn with_helm_credentials(address: &Address) -> Result<Self, Failure> {
        let mut request = Self::to(address)?;
        let Some(repository) = helm_repository(address) else { return Ok(request) };
        if !repository.username.is_empty() {
            request.authorization.get_or_insert_with(|| basic(&repository.username, &repository.password));
        }
        let path = |text: String| (!text.is_empty()).then(|| PathBuf::from(text));
        request.certificates = Certificates {
            authority: path(repository.ca_file),
            client: path(repository.cert_file).zip(path(repository.key_file)),
        };
        Ok(request)
    }
}

/// What `helm registry login` has left for an OCI registry, or else `docker login`. Either may name a helper to ask.
pub(super) fn of_registry(host: &str) -> Option<DockerCredential> {
    let key = if host == super::oci::DOCKER_HUB { "https://index.docker.io/v1/" } else { host };
    let helm = helm_file("HELM_REGISTRY_CONFIG", "registry/config.json").and_then(|path| File::open(path).ok());
    let of_helm = helm.and_then(|file| docker_credential::get_credential_from_reader(file, key).ok());
    of_helm.or_else(|| docker_credential::get_credential(key).ok())
}

/// The token for a module registry (<https://developer.hashicorp.com/terraform/cli/config/config-file#credentials>).
pub(super) fn terraform_token(host: &str) -> Option<String> {
    let in_environment = env::vars_os().find_map(|(name, token)| {
        let named = name.to_str()?.strip_prefix("TF_TOKEN_")?.replace("__", "-").replace('_', ".");
        named.eq_ignore_ascii_case(host).then(|| token.into_string().ok())?
    });
    let in_home = |unix: &str, windows: &str| {
        if cfg!(windows) { Some(variable("APPDATA")?.join(windows)) } else { Some(env::home_dir()?.join(unix)) }
    };
    let in_configuration = || {
        let path = variable("TF_CLI_CONFIG_FILE").or_else(|| in_home(".terraformrc", "terraform.rc"))?;
        let body = hcl_edit::parser::parse_body(&fs::read_to_string(path).ok()?).ok()?;
        let block = body.get_blocks("credentials").find(|block| block.has_exact_labels(&[host]))?;
        Some(block.body.get_attribute("token")?.value.as_str()?.to_owned())
    };
    let from_login = || {
        let path = in_home(".terraform.d", "terraform.d")?.join("credentials.tfrc.json");
        let file: serde_json::Value = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        Some(file.get("credentials")?.get(host)?.get("token")?.as_str()?.to_owned())
    };
    in_environment.or_else(in_configuration).or_else(from_login)
}
