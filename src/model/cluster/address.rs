//! Ranges of IP addresses.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;

use ipnet::{IpNet, Ipv4Net};

/// Both ends are included, and are of one family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AddressRange {
    first: IpAddr,
    last: IpAddr,
}

impl AddressRange {
    pub(crate) fn new(first: IpAddr, last: IpAddr) -> Option<Self> {
        (first.is_ipv4() == last.is_ipv4() && first <= last).then_some(Self { first, last })
    }

    /// Every IPv4 address sorts before every IPv6 one, so ranges of two families never overlap.
    pub(crate) fn overlaps(self, other: impl Into<Self>) -> bool {
        let other = other.into();
        self.first <= other.last && other.first <= self.last
    }

    /// The first block with this prefix length, from `start` to the end of `within`, that overlaps nothing `taken`.
    pub(crate) fn free_block(within: Ipv4Net, start: Ipv4Addr, prefix: u8, taken: &[Self]) -> Option<Ipv4Net> {
        let mut taken = taken.to_vec();
        taken.sort();
        let from = |address: Ipv4Addr| {
            let block = Ipv4Net::new(address, prefix).ok()?.trunc();
            if block.network() == address { Some(block) } else { Ipv4Net::new(after(block.broadcast())?, prefix).ok() }
        };
        let mut block = from(start)?;
        for range in taken {
            if let IpAddr::V4(last) = range.last
                && range.overlaps(IpNet::V4(block))
            {
                block = from(after(last)?)?;
            }
        }
        within.contains(&block).then_some(block)
    }
}

/// Whether all of it is within the ranges of RFC 1918.
pub(crate) fn is_private(net: IpNet) -> bool {
    matches!(net, IpNet::V4(net) if net.prefix_len() >= 8 && net.network().is_private() && net.broadcast().is_private())
}

fn after(address: Ipv4Addr) -> Option<Ipv4Addr> {
    address.to_bits().checked_add(1).map(Ipv4Addr::from_bits)
}

impl From<IpNet> for AddressRange {
    fn from(net: IpNet) -> Self {
        Self { first: net.network(), last: net.broadcast() }
    }
}

impl From<IpAddr> for AddressRange {
    fn from(address: IpAddr) -> Self {
        Self { first: address, last: address }
    }
}

impl FromStr for AddressRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORMS: &str = "write a range as 10.0.2.1-10.0.2.254, 10.0.2.1-254, 10.0.2.0/24 or one address";
        if let Ok(net) = text.trim().parse::<IpNet>() {
            return Ok(net.into());
        }
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let first: IpAddr = first.trim().parse().map_err(|_| FORMS)?;
        let last = match (first, last.trim().parse::<u8>()) {
            (IpAddr::V4(first), Ok(octet)) => Ipv4Addr::from_bits(first.to_bits() & !0xFF | u32::from(octet)).into(),
            _ => last.trim().parse().map_err(|_| FORMS)?,
        };
        Self::new(first, last).ok_or("the range must end at or after its start, in the same address family")
    }
}

impl fmt::Display for AddressRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { write!(f, "{}", self.first) } else { write!(f, "{}-{}", self.first, self.last) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BASE: u32 = 0x0A00_0000;

    fn range((a, b): (u32, u32)) -> AddressRange {
        let address = |offset| IpAddr::V4(Ipv4Addr::from_bits(BASE + offset));
        AddressRange::new(address(a.min(b)), address(a.max(b))).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn ranges_overlap_exactly_when_they_share_an_address(a in (0..40u32, 0..40u32), b in (0..40u32, 0..40u32)) {
            let holds = |(x, y): (u32, u32), at| (x.min(y)..=x.max(y)).contains(&at);
            prop_assert_eq!(range(a).overlaps(range(b)), (0..40).any(|at| holds(a, at) && holds(b, at)));
        }

        #[test]
        fn a_range_reads_back_as_it_prints(ends in (0..70_000u32, 0..70_000u32)) {
            prop_assert_eq!(range(ends).to_string().parse(), Ok(range(ends)));
        }

        #[test]
        fn the_free_block_is_the_first_that_overlaps_nothing(
            taken in prop::collection::vec((0..1024u32, 0..90u32), 0..12),
            prefix in 24..30u8,
        ) {
            let taken: Vec<_> = taken.into_iter().map(|(start, length)| range((start, start + length))).collect();
            let within: Ipv4Net = "10.0.0.0/22".parse().unwrap();
            let is_free = |block: &Ipv4Net| !taken.iter().any(|range| range.overlaps(IpNet::V4(*block)));
            let expected = within.subnets(prefix).unwrap().find(is_free);
            prop_assert_eq!(AddressRange::free_block(within, within.network(), prefix, &taken), expected);
        }
    }

    #[test]
    fn every_written_form_is_read() {
        let read = |text: &str| text.parse::<AddressRange>().map(|range| range.to_string());
        assert_eq!(read("10.0.2.1-254").unwrap(), "10.0.2.1-10.0.2.254");
        assert_eq!(read("10.0.2.1 - 10.0.3.9").unwrap(), "10.0.2.1-10.0.3.9");
        assert_eq!(read("10.0.2.7/24").unwrap(), "10.0.2.0-10.0.2.255");
        assert!(read("10.0.2.9-1").is_err() && read("10.0.2.1-::1").is_err() && read("10.0.2.1-256").is_err());
    }
}
