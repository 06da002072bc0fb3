//! What a name that a module does not have may stand for.

use std::collections::BTreeSet;

use crate::finding::{Draft, Repair};
use crate::spelling;
use crate::syntax::Place;

/// Names that are commonly written for another, in either direction. Source: `docs/UPGRADE-*.md` of terraform-aws-eks.
const COUNTERPARTS: [(&str, &str); 9] = [
    ("cluster_version", "kubernetes_version"),
    ("desired_capacity", "desired_size"),
    ("instance_type", "instance_types"),
    ("k8s_labels", "labels"),
    ("max_capacity", "max_size"),
    ("min_capacity", "min_size"),
    ("node_groups", "eks_managed_node_groups"),
    ("subnets", "subnet_ids"),
    ("version", "addon_version"),
];

/// The one among `known` that is plainly meant: its counterpart, or one that it is a slip of.
pub(super) fn meant<'a>(name: &str, known: &BTreeSet<&'a str>) -> Option<&'a str> {
    let pairs = COUNTERPARTS.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    let mut counterparts = pairs.filter(|(one, _)| *one == name).map(|(_, other)| other.to_owned()).collect::<Vec<_>>();
    // Release 21 of that module has dropped this prefix from most names.
    counterparts.push(name.strip_prefix("cluster_").map_or_else(|| format!("cluster_{name}"), str::to_owned));
    let counterpart = counterparts.iter().find_map(|other| known.get(other.as_str()).copied());
    counterpart.or_else(|| slip_of(name, known))
}

pub(super) fn slip_of<'a>(name: &str, known: &BTreeSet<&'a str>) -> Option<&'a str> {
    /// Comparing each faulty name with more than these could take quadratic time.
    const MOST_COMPARED: usize = 500;
    spelling::meant(name, known.iter().copied().take(MOST_COMPARED))
}

/// Where the name is written that the value at `value` is given to, if that is on the same line.
pub(super) fn name_place(name: &str, value: &Place) -> Place {
    let found = value.span().and_then(|span| {
        let before = span.file.text()[..span.range().start].trim_end_matches([' ', '\t', '=', ':', '"', '\'']);
        before.ends_with(name).then(|| value.with_range(before.len() - name.len()..before.len()))
    });
    found.unwrap_or_else(|| value.clone())
}

/// Advises the name that is meant, and offers it as a repair. Otherwise the help is `otherwise`.
pub(super) fn advise(finding: &mut Draft, place: &Place, name: &str, meant: Option<&str>, otherwise: &str) {
    finding.discriminator(name);
    match meant {
        Some(meant) => {
            let repair = Repair::risky(format!("Rename it to `{meant}`")).replace(place, name, meant);
            finding.help(format!("write `{meant}`")).repair(repair)
        }
        None => finding.help(otherwise),
    };
}
