//! What EKS Anywhere refuses. These read its objects in their own spelling.

mod cloudstack_config_invalid;
mod cluster_setting_invalid;
mod cni_config_invalid;
mod endpoint_address_invalid;
mod gitops_config_invalid;
mod hardware_row_invalid;
mod hardware_shortage;
mod host_settings_invalid;
mod identity_config_invalid;
mod image_version_mismatch;
mod no_schedulable_workers;
mod nutanix_config_invalid;
mod proxy_mirror_invalid;
mod rollout_strategy_invalid;
mod snow_config_invalid;
mod tinkerbell_config_invalid;
mod unresolved_reference;
mod version_skew;
mod vsphere_config_invalid;

use super::faults::{Faults, Outcome};
use super::{Check, Rule};
use crate::model::Defined;
use crate::model::anywhere::{Anywhere, Provider, Role, Route};
use crate::model::eksctl::{is_blank, is_on, is_used};
use crate::model::names::Form;

macro_rules! objects {
    ($module:ident) => {
        Check::Cluster(|defined, findings| {
            if let Some(anywhere) = defined.cluster.anywhere() {
                $module::check(anywhere, defined, &mut Faults::new(findings, REFUSED));
            }
        })
    };
}

pub(super) const RULES: &[Rule] = &[
    rule!("cloudstack-config-invalid", objects!(cloudstack_config_invalid)),
    rule!("cluster-setting-invalid", objects!(cluster_setting_invalid)),
    rule!("cni-config-invalid", objects!(cni_config_invalid)),
    rule!("endpoint-address-invalid", Check::Fleet(endpoint_address_invalid::check)),
    rule!("gitops-config-invalid", objects!(gitops_config_invalid)),
    rule!("hardware-row-invalid", objects!(hardware_row_invalid)),
    rule!("hardware-shortage", objects!(hardware_shortage)),
    rule!("host-settings-invalid", objects!(host_settings_invalid)),
    rule!("identity-config-invalid", objects!(identity_config_invalid)),
    rule!("image-version-mismatch", objects!(image_version_mismatch)),
    rule!("no-schedulable-workers", objects!(no_schedulable_workers)),
    rule!("nutanix-config-invalid", objects!(nutanix_config_invalid)),
    rule!("proxy-mirror-invalid", objects!(proxy_mirror_invalid)),
    rule!("rollout-strategy-invalid", objects!(rollout_strategy_invalid)),
    rule!("snow-config-invalid", objects!(snow_config_invalid)),
    rule!("tinkerbell-config-invalid", objects!(tinkerbell_config_invalid)),
    rule!("unresolved-reference", Check::Fleet(unresolved_reference::check)),
    rule!("version-skew", Check::Fleet(version_skew::check)),
    rule!("vsphere-config-invalid", objects!(vsphere_config_invalid)),
];

pub(super) const REFUSED: Outcome<'_> = Outcome::error("EKS Anywhere refuses it");

/// For what only the CLI refuses.
pub(super) fn by_cli(anywhere: &Anywhere) -> Option<Outcome<'static>> {
    match anywhere.route {
        Route::Cli => Some(Outcome::error("the CLI refuses it")),
        Route::Either => Some(Outcome::warning("it is refused if the file is given to the CLI")),
        Route::Applied | Route::Unknown => None,
    }
}

/// For what the CLI would fill in.
pub(super) fn if_applied(anywhere: &Anywhere) -> Option<Outcome<'static>> {
    match anywhere.route {
        Route::Applied => Some(REFUSED),
        Route::Either => Some(Outcome::warning("it is refused if it is applied with kubectl or through GitOps")),
        Route::Cli | Route::Unknown => None,
    }
}

const CERTIFICATE: Form = Form {
    fits: |text| text.contains("-----BEGIN CERTIFICATE-----") && text.contains("-----END CERTIFICATE-----"),
    what: "a PEM certificate",
    help: "paste it whole, from `-----BEGIN CERTIFICATE-----`, below a `|`",
};

/// The managers of a fleet's clusters, by name. A name that several definitions have is left out.
fn by_name<'a>(fleet: &[Defined<'a>]) -> std::collections::HashMap<&'a str, Option<&'a Anywhere>> {
    let mut found = std::collections::HashMap::new();
    for (name, anywhere) in fleet.iter().filter_map(|defined| defined.cluster.name().zip(defined.cluster.anywhere())) {
        found.entry(name).and_modify(|only| *only = None).or_insert(Some(anywhere));
    }
    found
}
