//! Terraform's module registry protocol (<https://developer.hashicorp.com/terraform/internals/module-registry-protocol>).

use std::path::Path;

use serde::Deserialize;

use super::charts::no_version_fits;
use super::http::{Reply, Request, parse_url};
use super::{Failure, Fetcher, Package, credentials, only_folder};
use crate::source::{Address, Kind, Range, Reference, Wanted, archive};

const LOGIN: &str = "sign in with `terraform login`, or set TF_TOKEN_…";

#[derive(Deserialize)]
struct Services {
    #[serde(rename = "modules.v1")]
    modules: String,
}

#[derive(Deserialize)]
struct Listing {
    modules: Vec<Module>,
}

#[derive(Deserialize)]
struct Module {
    versions: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    version: String,
}

#[derive(Deserialize)]
struct Download {
    location: String,
}

impl Fetcher {
    pub(super) fn download_module(
        &self,
        address: &Address,
        wanted: &Wanted,
        held: Option<&str>,
    ) -> Result<Option<Package>, Failure> {
        let get = |request: &Request| self.client.send(request)?.accepted(LOGIN);
        let module = self.discover(address)?;
        let listing: Listing = get(&module.join("versions")?)?.json()?;
        let versions = || listing.modules.iter().take(1).flat_map(|module| &module.versions).map(|item| &*item.version);
        let version =
            Range::pick(wanted.text(), versions(), |version| version).ok_or_else(|| no_version_fits(versions()))?;
        if held == Some(version) {
            return Ok(None);
        }
        let location = location(&get(&module.join(&format!("{version}/download"))?)?)?;
        let (remote, inner) = match Reference::module(&location, "", Path::new("")) {
            Some(Reference::Remote(remote, inner)) if remote.kind != Kind::Module => (remote, inner),
            _ => return Err(Failure::new("the registry keeps it in a place that is neither Git nor HTTP")),
        };
        let mut package = self.download(&remote, None)?.expect("nothing is held");
        // `//*` stands for the one folder of an archive, whatever its name.
        package.top = match inner.strip_prefix("*") {
            Ok(rest) => only_folder(&archive::read(&package.archive)?).unwrap_or_default().join(rest),
            Err(_) => inner,
        };
        Ok(Some(package.at_version(version)))
    }

    /// The request for `…/NAMESPACE/NAME/PROVIDER/`, wherever the host says that its modules are.
    fn discover(&self, address: &Address) -> Result<Request, Failure> {
        let host = address.host();
        let at = |scheme: &str| parse_url(&format!("{scheme}://{host}/.well-known/terraform.json")).map(Request::new);
        let mut request = at(if address.scheme() == "http" { "http" } else { self.client.scheme_of(&at("http")?) })?;
        request.authorization = credentials::terraform_token(host).map(|token| format!("Bearer {token}"));
        let reply = self.client.send(&request)?.accepted(LOGIN)?;
        let services: Services = reply.json()?;
        request.url = reply.url;
        request.join(&format!("{}/{}/", services.modules.trim_end_matches('/'), address.path()))
    }
}

/// The `source` that a registry sends its client on to. OpenTofu's has it in the body, and Terraform's in a header.
fn location(reply: &Reply) -> Result<String, Failure> {
    let in_body = reply.json::<Download>().ok().map(|download| download.location);
    let location = in_body.or_else(|| reply.header("x-terraform-get").map(str::to_owned));
    let location = location.ok_or_else(|| Failure::new("the registry does not say where it is"))?;
    let is_relative = ["/", "./", "../"].iter().any(|start| location.starts_with(start));
    Ok(reply.url.join(&location).ok().filter(|_| is_relative).map_or(location, String::from))
}
