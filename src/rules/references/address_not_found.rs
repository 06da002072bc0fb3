//! An address inside the cluster misses the Service that it was meant for.

use super::slips;
use crate::finding::Findings;
use crate::model::{Names, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let names = Names::of(scope);
    for address in names.addresses() {
        if let Some(slip) = names.slip(&address) {
            slips::report(&address, slip, findings);
        }
    }
}
