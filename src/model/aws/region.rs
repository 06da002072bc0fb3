//! AWS regions and partitions.

use std::fmt;
use std::str::FromStr;

/// Anything of a region's form, so that one newer than the tables is still a region.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Region(Box<str>);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Partition {
    pub(crate) name: &'static str,
    prefix: &'static str,
    pub(crate) domain: &'static str,
    pub(crate) dual_stack_domain: Option<&'static str>,
}

/// The first whose prefix fits a region is that region's.
pub(in crate::model) const PARTITIONS: [Partition; 8] = [
    Partition { name: "aws-us-gov", prefix: "us-gov-", domain: "amazonaws.com", dual_stack_domain: Some("on.aws") },
    Partition {
        name: "aws-cn",
        prefix: "cn-",
        domain: "amazonaws.com.cn",
        dual_stack_domain: Some("on.amazonwebservices.com.cn"),
    },
    Partition { name: "aws-eusc", prefix: "eusc-", domain: "amazonaws.eu", dual_stack_domain: None },
    Partition { name: "aws-iso", prefix: "us-iso-", domain: "c2s.ic.gov", dual_stack_domain: None },
    Partition { name: "aws-iso-b", prefix: "us-isob-", domain: "sc2s.sgov.gov", dual_stack_domain: None },
    Partition { name: "aws-iso-e", prefix: "eu-isoe-", domain: "cloud.adc-e.uk", dual_stack_domain: None },
    Partition { name: "aws-iso-f", prefix: "us-isof-", domain: "csp.hci.ic.gov", dual_stack_domain: None },
    Partition { name: "aws", prefix: "", domain: "amazonaws.com", dual_stack_domain: Some("on.aws") },
];

impl Region {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The region of a text that has the form of a zone's name: `eu-west-2a`.
    pub(crate) fn of_zone(zone: &str) -> Option<Self> {
        let region: Self = zone.strip_suffix(|c: char| c.is_ascii_lowercase())?.parse().ok()?;
        region.addon_account().map(|_| region)
    }

    pub(crate) fn partition(&self) -> &'static Partition {
        let [others @ .., commercial] = &PARTITIONS;
        others.iter().find(|partition| self.0.starts_with(partition.prefix)).unwrap_or(commercial)
    }

    /// The regions that EKS is known to serve, each with the account of Amazon's add-on registry there.
    pub(crate) fn known() -> impl Iterator<Item = (&'static str, &'static str)> {
        crate::model::rows(include_str!("../../../rules/data/regions.txt"))
            .filter_map(|mut row| row.next().zip(row.next()))
    }

    pub(crate) fn addon_account(&self) -> Option<&'static str> {
        Self::known().find(|&(region, _)| region == self.as_str()).map(|(_, account)| account)
    }
}

impl FromStr for Region {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (words, number) = text.rsplit_once('-').unwrap_or_default();
        let is_word = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_number = (1..=2).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit());
        let fits = is_number && words.contains('-') && words.split('-').all(is_word);
        fits.then(|| Self(text.into())).ok_or("not an AWS region; write one such as eu-west-2")
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
