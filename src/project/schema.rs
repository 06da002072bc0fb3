//! The keys and types of `.ekslint.yaml`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::marker::PhantomData;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Deserializer, de};

use crate::finding::Level;
use crate::model::{AddressRange, Region, Version};

/// A value that is written as text. It is parsed while the reader still stands on it, so that an error has its line.
pub(super) struct Parsed<T>(pub(super) T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text<T>(PhantomData<T>);
        impl<T: FromStr<Err: Display>> de::Visitor<'_> for Text<T> {
            type Value = Parsed<T>;
            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a string")
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                text.parse().map(Parsed).map_err(|cause| E::custom(format!("`{text}`: {cause}")))
            }
        }
        deserializer.deserialize_str(Text(PhantomData))
    }
}

/// `KIND/NAME` or `KIND/NAMESPACE/NAME`, with wildcards.
pub(super) struct ObjectPattern(pub(super) String);

impl FromStr for ObjectPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let fits = (2..=3).contains(&text.split('/').count())
            && !text.split('/').any(str::is_empty)
            && !text.starts_with(char::is_lowercase);
        fits.then(|| Self(text.to_owned())).ok_or("not an object; write StorageClass/gp3 or ServiceAccount/shop/api")
    }
}

/// The facts stand both at the top and in each cluster, and serde cannot flatten a struct and refuse unknown keys.
macro_rules! with_facts {
    ($name:ident { $($field:ident: $type:ty,)* }) => {
        with_facts!(@ $name { $($field: $type,)* } {
            region: Parsed<Region>,
            allowed_regions: Vec<Parsed<Region>>,
            kubernetes_version: Parsed<Version>,
            existing_namespaces: Vec<String>,
            existing_objects: Vec<Parsed<ObjectPattern>>,
            installed: BTreeMap<String, String>,
            schemas: Vec<String>,
            policies: Vec<String>,
            fargate: Vec<Selector>,
            networks: Vec<Network>,
            vsphere_templates: BTreeMap<String, Template>,
            running: bool,
        });
    };
    (@ $name:ident { $($field:ident: $type:ty,)* } { $($fact:ident: $fact_type:ty,)* }) => {
        #[derive(Default, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a map of keys and values")]
        pub(super) struct $name {
            $(pub(super) $field: $type,)*
            $(pub(super) $fact: Option<$fact_type>,)*
        }

        impl $name {
            pub(super) fn take_facts(&mut self) -> Facts {
                Facts { $($fact: self.$fact.take(),)* }
            }
        }
    };
}

pub(super) struct Facts {
    pub(super) region: Option<Parsed<Region>>,
    pub(super) allowed_regions: Option<Vec<Parsed<Region>>>,
    pub(super) kubernetes_version: Option<Parsed<Version>>,
    pub(super) existing_namespaces: Option<Vec<String>>,
    pub(super) existing_objects: Option<Vec<Parsed<ObjectPattern>>>,
    pub(super) installed: Option<BTreeMap<String, String>>,
    pub(super) schemas: Option<Vec<String>>,
    pub(super) policies: Option<Vec<String>>,
    pub(super) fargate: Option<Vec<Selector>>,
    pub(super) networks: Option<Vec<Network>>,
    pub(super) vsphere_templates: Option<BTreeMap<String, Template>>,
    pub(super) running: Option<bool>,
}

with_facts!(Document {
    root: Option<bool>,
    clusters: Option<Vec<Cluster>>,
    sources: Option<BTreeMap<String, String>>,
    placeholders: Option<Vec<String>>,
    rules: Option<BTreeMap<String, Level>>,
    ignore: Option<Vec<Ignore>>,
    exclude: Option<Vec<Parsed<globset::Glob>>>,
});

with_facts!(Cluster {
    name: String,
    roots: Option<Vec<String>>,
    terraform: Option<Terraform>,
    releases: Option<Vec<Release>>,
});

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a map with `namespace` and `labels`")]
pub(super) struct Selector {
    pub(super) namespace: String,
    pub(super) labels: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a map that describes a network")]
pub(super) struct Network {
    pub(super) name: Option<String>,
    pub(super) cidr: Option<Parsed<IpNet>>,
    pub(super) gateway: Option<Parsed<IpAddr>>,
    pub(super) dhcp: Option<Vec<Parsed<AddressRange>>>,
    pub(super) reserved: Option<Vec<Parsed<AddressRange>>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a map with `disk-gib` and `snapshot`")]
pub(super) struct Template {
    pub(super) disk_gib: Option<u32>,
    pub(super) snapshot: Option<bool>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a map with `var-files` and `workspace`")]
pub(super) struct Terraform {
    pub(super) var_files: Option<Vec<String>>,
    pub(super) workspace: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a map with `chart`, `namespace` and `values`")]
pub(super) struct Release {
    pub(super) chart: String,
    pub(super) name: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) values: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a map with `rule`, `path`, `object` and `reason`")]
pub(super) struct Ignore {
    pub(super) rule: Option<String>,
    pub(super) path: Option<Parsed<globset::Glob>>,
    pub(super) object: Option<String>,
    #[serde(rename = "reason")]
    _reason: Option<String>,
}

#[cfg(test)]
impl<T> schemars::JsonSchema for Parsed<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "text".into()
    }

    /// A version may stand without quotes.
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["string", "number"]})
    }
}

#[test]
#[allow(clippy::disallowed_methods, reason = "it compares a file of this crate")]
fn the_published_schema_is_that_of_these_types() {
    let mut schema = schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Document>();
    schema.insert("title".into(), ".ekslint.yaml".into());
    let text = format!("{:#}\n", schema.as_value());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/ekslint.schema.json");
    if std::env::var_os("WRITE_SCHEMA").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "run this test with WRITE_SCHEMA=1");
}
