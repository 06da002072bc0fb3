//! The families of node images, and the Kubernetes versions that each is built for.

use std::sync::LazyLock;

use crate::model::{Version, rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Os {
    AmazonLinux2,
    AmazonLinux2023,
    Bottlerocket,
    Ubuntu,
    Windows,
}

#[derive(Debug)]
pub(crate) struct ImageFamily {
    /// As eksctl spells it.
    pub(crate) name: &'static str,
    pub(crate) os: Os,
    pub(crate) first: Option<Version>,
    pub(crate) last: Option<Version>,
    /// How its values of `amiType` begin.
    ami_type: &'static str,
}

impl ImageFamily {
    pub(crate) fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<ImageFamily>> = LazyLock::new(|| {
            let families = rows(include_str!("../../../rules/data/image-families.txt")).filter_map(|mut row| {
                let name = row.next()?;
                let os = match name {
                    "AmazonLinux2" => Os::AmazonLinux2,
                    "AmazonLinux2023" => Os::AmazonLinux2023,
                    _ if name.starts_with("Bottlerocket") => Os::Bottlerocket,
                    _ if name.starts_with("Ubuntu") => Os::Ubuntu,
                    _ => Os::Windows,
                };
                let (first, last) = (row.next()?.parse().ok(), row.next()?.parse().ok());
                Some(ImageFamily { name, os, first, last, ami_type: row.next()? })
            });
            families.collect()
        });
        &ALL
    }

    /// eksctl ignores the letter case.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|family| family.name.eq_ignore_ascii_case(name))
    }

    pub(crate) fn of_ami_type(ami_type: &str) -> Option<&'static Self> {
        Self::all().iter().find(|family| ami_type.starts_with(family.ami_type))
    }

    pub(crate) fn serves(&self, version: Version) -> bool {
        self.first.is_none_or(|first| first <= version) && self.last.is_none_or(|last| version <= last)
    }
}
