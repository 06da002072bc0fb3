//! Who may reach the cluster, beyond access entries: the creator, identity mappings and identity providers.

use super::{ClusterConfig, Defined, EKS, Faults, MAY_BE_NEW, Outcome, if_new, on_creation_of_nodes};
use crate::model::eksctl::{is_blank, is_used};

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let access = config.at("accessConfig");
    faults.by(MAY_BE_NEW).one_of(access, "authenticationMode", "API API_AND_CONFIG_MAP CONFIG_MAP");
    let creator = access.get("bootstrapClusterCreatorAdminPermissions");
    let has_no_entries =
        is_blank(access.get("accessEntries")) || access.get("authenticationMode").is("CONFIG_MAP").is_yes();
    if creator.bool() == Some(false) && has_no_entries {
        let alone = if_new(defined, Outcome::warning("nobody can reach the API until an entry is made"));
        let outcome = if is_used(config.at("nodeGroups")) { on_creation_of_nodes(defined) } else { alone };
        let fault = "the creator gets no access, and no access entry gives any";
        faults.by(outcome).at(&creator.place(), fault, "add an access entry for whoever runs eksctl");
    }
    for mapping in config.at("iamIdentityMappings").items() {
        for (one, other) in [("serviceName", "namespace"), ("namespace", "serviceName")] {
            if is_used(mapping.get(one)) {
                faults.require(mapping, other, &format!("a mapping with `{one}`"));
            }
        }
        if ["arn", "username", "groups"].iter().all(|key| is_used(mapping.get(key))) {
            faults.exclusive(mapping, "arn", "serviceName");
        }
        faults.exclusive(mapping, "account", "arn username groups serviceName");
    }
    for provider in config.at("identityProviders").items() {
        let url = provider.get_in_any_case("issuerURL");
        if url.str().is_some_and(|url| !url.is_empty() && !url.starts_with("https://")) {
            faults.by(EKS).at(&url.place(), "the issuer's URL is not `https://`", "start it with `https://`");
        }
    }
}
