//! The host names of private ECR registries.

use std::fmt;

use super::region::PARTITIONS;
use crate::model::Region;
use crate::syntax::HOLE;

/// `ACCOUNT.SERVICE.REGION.DOMAIN`. The account and the domain may hold holes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EcrHost {
    pub(crate) account: String,
    service: &'static str,
    pub(crate) region: Region,
    domain: String,
}

const SERVICES: [&str; 4] = [".dkr.ecr.", ".dkr.ecr-fips.", ".dkr-ecr.", ".dkr-ecr-fips."];

impl EcrHost {
    /// The registry of an image whose holes are masked, if it is ECR and its region is known.
    pub(crate) fn of_image(image: &str) -> Option<Self> {
        let host = image.split('/').next()?;
        let (service, (account, rest)) =
            SERVICES.into_iter().find_map(|service| Some((service, host.split_once(service)?)))?;
        let (region, domain) = rest.split_once('.')?;
        let is_account =
            account.chars().all(|c| c.is_ascii_digit() || c == HOLE) && (account.len() == 12 || account.contains(HOLE));
        let is_domain = domain.starts_with(HOLE)
            || PARTITIONS
                .iter()
                .any(|partition| partition.domain == domain || partition.dual_stack_domain == Some(domain));
        let region = region.parse().ok().filter(|_| is_account && is_domain)?;
        Some(Self { account: account.to_owned(), service, region, domain: domain.to_owned() })
    }

    /// Whether this is Amazon's add-on registry of its region.
    pub(crate) fn is_amazons(&self) -> bool {
        self.region.addon_account() == Some(&self.account)
    }

    /// The same service of `account` in `region`.
    pub(crate) fn moved(&self, account: &str, region: &Region) -> Self {
        let partition = region.partition();
        let (service, domain) = match partition.dual_stack_domain {
            Some(domain) if self.service.starts_with(".dkr-") => (self.service, domain),
            _ if self.service.starts_with(".dkr-") => (SERVICES[0], partition.domain),
            _ => (self.service, partition.domain),
        };
        // FIPS endpoints exist only in the United States and Canada.
        let has_fips = ["us-", "ca-"].iter().any(|prefix| region.as_str().starts_with(prefix));
        let plain = if service.starts_with(".dkr-") { SERVICES[2] } else { SERVICES[0] };
        Self {
            account: account.to_owned(),
            service: if has_fips { service } else { plain },
            region: region.clone(),
            domain: domain.to_owned(),
        }
    }
}

impl fmt::Display for EcrHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}.{}", self.account, self.service, self.region, self.domain)
    }
}
