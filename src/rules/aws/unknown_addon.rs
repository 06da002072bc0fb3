//! An add-on's name or version is not one that EKS lists.

use crate::finding::{Findings, Repair};
use crate::model::{Defined, rows};
use crate::rules::cluster::MAY_BE_NEW;
use crate::rules::faults::Faults;
use crate::spelling;
use crate::syntax::Fact;

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, MAY_BE_NEW);
    for addon in &defined.cluster.addons {
        let name = &addon.name;
        if let Some(meant) = meant(&name.value, defined.cluster.eksctl().is_some())
            && let Some(finding) =
                faults.at(&name.place, format!("EKS has no add-on `{}`", name.value), format!("write `{meant}`"))
        {
            finding.repair(Repair::risky(format!("Write `{meant}`")).replace(&name.place, &name.value, meant));
        }
        // eksctl takes any part of a version, and looks for the rest.
        if defined.cluster.eksctl().is_none() && names().any(|known| known == name.value) {
            addon.version.iter().for_each(|version| check_version(version, faults));
        }
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    rows(include_str!("../../../rules/data/addon-names.txt")).flatten()
}

/// The add-on that a name is a near miss of. One that is like none of them may be new.
fn meant(name: &str, ignores_case: bool) -> Option<&'static str> {
    if names().any(|known| known == name || (ignores_case && known.eq_ignore_ascii_case(name))) {
        return None;
    }
    // The words that people leave out or add.
    let core = |name: &str| {
        let words = name
            .split(['-', '_'])
            .filter(|word| !matches!(*word, "aws" | "amazon" | "eks" | "driver" | "agent" | "addon"));
        words.collect::<String>().to_lowercase()
    };
    let slip = spelling::nearest(name, names()).filter(|&(_, edits)| edits <= 2 && name.len() > 5);
    names().find(|known| core(known) == core(name)).or(slip.map(|(known, _)| known))
}

fn check_version(version: &Fact<String>, faults: &mut Faults<'_>) {
    let text = &version.value;
    let parts = text.strip_prefix('v').and_then(|rest| rest.split_once("-eksbuild."));
    let fits =
        parts.is_some_and(|(release, build)| release.split('.').chain([build]).all(|part| part.parse::<u32>().is_ok()));
    if !fits && !spelling::is_stand_in(text) {
        let help = "write one such as `v1.19.2-eksbuild.1`, from `aws eks describe-addon-versions`; one with `-minimal-` is an image's tag";
        faults.at(&version.place, format!("`{text}` is not the version of an add-on"), help);
    }
}
