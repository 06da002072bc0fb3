//! The run that creates a cluster also applies to it, and gets no access.

use super::if_new;
use crate::model::Defined;
use crate::rules::faults::{Faults, Outcome};

pub(in crate::rules) fn check(defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let (cluster, identities) = (defined.cluster, &defined.cluster.identities);
    let creator = identities.creator_has_access.as_ref().filter(|access| !access.value);
    let Some((creator, applied)) = creator.zip(cluster.first_applied.as_ref()) else { return };
    let has_entry =
        identities.access_entries.iter().any(|entry| entry.kind.as_ref().is_none_or(|kind| kind.value == "STANDARD"));
    // What is not read may make an entry.
    if !has_entry && !cluster.has_unknown_addons {
        let outcome = if_new(
            defined,
            Outcome::warning("what it applies to the cluster is `Unauthorized`, unless an entry is made elsewhere"),
        );
        let help = "add an access entry for whoever runs this; in the module of terraform-aws-modules, set \
            `enable_cluster_creator_admin_permissions = true`";
        faults.by(outcome).between(
            &creator.place,
            applied,
            "the creator gets no access, and no access entry gives any",
            help,
        );
    }
}
