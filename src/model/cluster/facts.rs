//! Facts that no manifest holds, as the configuration and the flags state them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::model::{AddressRange, FargateSelector, Network, Patterns, Region, Version};
use crate::syntax::Fact;

/// `None` is "not stated", which differs from an empty list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    pub(crate) region: Option<Fact<Region>>,
    pub(crate) allowed_regions: Option<Fact<Vec<Region>>>,
    pub(crate) version: Option<Fact<Version>>,
    /// When it is stated, the list is complete.
    pub(crate) existing_namespaces: Option<Fact<Patterns>>,
    pub(crate) existing_objects: Option<Fact<Patterns>>,
    /// Controllers, with their versions.
    pub(crate) installed: BTreeMap<String, Fact<String>>,
    pub(crate) schemas: Option<Vec<Fact<PathBuf>>>,
    pub(crate) policies: Option<Vec<Fact<PathBuf>>>,
    pub(crate) fargate: Option<Vec<FargateSelector>>,
    pub(crate) networks: Option<Vec<Network>>,
    /// From flags. They replace the DHCP ranges of `networks`, and count as those of the machines' own network.
    pub(crate) dhcp_ranges: Vec<Fact<AddressRange>>,
    pub(crate) templates: BTreeMap<String, Template>,
    pub(crate) running: Option<bool>,
}

/// A vSphere template.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub(crate) disk_gib: Option<Fact<i64>>,
    pub(crate) snapshot: Option<Fact<bool>>,
}

impl Facts {
    /// These facts, and for each key that they leave out, that of `farther`.
    #[must_use]
    pub(crate) fn over(self, farther: &Self) -> Self {
        let farther = farther.clone();
        Self {
            region: self.region.or(farther.region),
            allowed_regions: self.allowed_regions.or(farther.allowed_regions),
            version: self.version.or(farther.version),
            existing_namespaces: self.existing_namespaces.or(farther.existing_namespaces),
            existing_objects: self.existing_objects.or(farther.existing_objects),
            installed: farther.installed.into_iter().chain(self.installed).collect(),
            schemas: self.schemas.or(farther.schemas),
            policies: self.policies.or(farther.policies),
            fargate: self.fargate.or(farther.fargate),
            networks: self.networks.or(farther.networks),
            dhcp_ranges: self.dhcp_ranges,
            templates: farther.templates.into_iter().chain(self.templates).collect(),
            running: self.running.or(farther.running),
        }
    }

    pub(crate) fn lists_namespace(&self, name: &str) -> bool {
        self.existing_namespaces.as_ref().is_some_and(|list| list.value.fits([None, None, Some(name)]))
    }

    /// Whether `existing-objects` has this object. With no name it asks for any of the kind, and with no namespace in any.
    pub(crate) fn lists_object(&self, kind: &str, namespace: Option<&str>, name: Option<&str>) -> bool {
        self.existing_objects.as_ref().is_some_and(|list| list.value.fits([Some(kind), namespace, name]))
    }

    /// Looks a template up by its whole path, then by its last segment.
    pub(crate) fn template(&self, path: &str) -> Option<&Template> {
        self.templates.get(path).or_else(|| self.templates.get(path.rsplit('/').next()?))
    }
}
