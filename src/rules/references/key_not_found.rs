//! A reference takes a key that its Secret or ConfigMap lacks.

use super::slips::replacement;
use crate::finding::Findings;
use crate::model::{Names, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let names = Names::of(scope);
    for reference in names.taking_keys().filter(|reference| names.is_live(reference.referrer)) {
        for (key, written) in reference.keys() {
            let Some(missing) = names.missing_key(&reference, key) else { continue };
            let place = written.map_or_else(|| reference.place(), |written| written.place());
            let target = reference.target();
            let message = format!("{target} has no key `{key}`: {} unless something else adds it", reference.outcome);
            let more = if missing.count > missing.offered.len() { ", …" } else { "" };
            let help = match missing.meant {
                Some(meant) if written.is_some() => format!("write `{meant}`"),
                _ => format!("add the key, or name one that it has: `{}`{more}", missing.offered.join("`, `")),
            };
            let repair = missing.meant.filter(|_| written.is_some()).and_then(|meant| replacement(&place, key, meant));
            findings
                .warning(place, message)
                .label(if written.is_some() { "no such key" } else { "this takes that key by default" })
                .related(missing.product.place(), format!("this {} gives it its keys", missing.product.maker_kind()))
                .object(reference.referrer.label())
                .repair(repair)
                .help(help);
        }
    }
}
