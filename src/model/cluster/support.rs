//! How long each Kubernetes version is supported.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::model::{Version, rows};

pub(crate) struct Support {
    pub(crate) version: Version,
    pub(crate) standard_ends: Date,
    pub(crate) extended_ends: Date,
    /// The minor releases of EKS Anywhere that have it.
    pub(crate) releases: RangeInclusive<u64>,
}

impl Support {
    /// The oldest first.
    pub(crate) fn on_eks() -> Vec<Self> {
        Self::read(include_str!("../../../rules/data/eks-versions.txt"))
    }

    pub(crate) fn on_anywhere() -> Vec<Self> {
        Self::read(include_str!("../../../rules/data/anywhere-versions.txt"))
    }

    fn read(table: &'static str) -> Vec<Self> {
        let read = rows(table).filter_map(|mut row| {
            let version = row.next()?.parse().ok()?;
            let [standard_ends, extended_ends] = [row.next()?, row.next()?].map(|day| day.parse().unwrap_or(Date::MIN));
            let mut release = || row.next().and_then(|minor| minor.parse().ok()).unwrap_or(0);
            Some(Self { version, standard_ends, extended_ends, releases: release()..=release() })
        });
        read.collect()
    }
}

pub(crate) fn today() -> Date {
    let stated = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.parse().ok());
    let stated = stated.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
    TimeZone::UTC.to_datetime(stated.unwrap_or_else(jiff::Timestamp::now)).date()
}
