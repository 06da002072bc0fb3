//! The Kubernetes version is none, or is not offered.

use super::REFUSED;
use crate::finding::Findings;
use crate::model::anywhere::{Anywhere, Provider};
use crate::model::eksctl::is_blank;
use crate::model::names::Form;
use crate::model::{Cluster, Defined, Support, Version, today};
use crate::rules::faults::{Faults, Outcome};

const MINOR: Form = Form {
    fits: |text| text.parse::<Version>().is_ok_and(|version| version.to_string() == text),
    what: "a minor version of Kubernetes",
    help: "write one such as \"1.34\", with no `v` and no patch number",
};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, REFUSED);
    match defined.cluster.anywhere() {
        Some(anywhere) => check_anywhere(anywhere, faults),
        None => check_eks(defined.cluster, faults),
    }
}

fn newest(table: &[Support]) -> Version {
    table.last().map_or(Version(0), |support| support.version)
}

fn check_eks(cluster: &Cluster, faults: &mut Faults<'_>) {
    cluster.written_version.iter().for_each(|written| faults.form(written.node(), "version", MINOR));
    let Some(version) = &cluster.version else { return };
    let (table, today) = (Support::on_eks(), today());
    let current =
        table.iter().find(|support| today < support.standard_ends).map_or(newest(&table), |support| support.version);
    let upgrade = format!("{current} is the oldest version in standard support; upgrade one minor version at a time");
    let is_standard = cluster.support_type.as_ref().is_some_and(|kind| kind.value == "STANDARD");
    let (outcome, fault, help) = match table.iter().find(|support| support.version == version.value) {
        None if version.value > newest(&table) => {
            let help = format!("the newest that ekslint knows is {}", newest(&table));
            (
                Outcome::warning("it is refused unless EKS offers it by now"),
                "is newer than ekslint's tables".to_owned(),
                help,
            )
        }
        Some(support) if today < support.standard_ends => return,
        Some(support) if today < support.extended_ends && !is_standard => {
            let fault = format!("is in extended support until {}", support.extended_ends);
            (Outcome::info("the control plane costs more"), fault, upgrade)
        }
        _ => {
            let outcome =
                Outcome::warning("going by today's date, EKS creates no such cluster, and upgrades one that runs");
            (outcome, format!("is past its {} support", if is_standard { "standard" } else { "extended" }), upgrade)
        }
    };
    faults.by(outcome).at(&version.place, format!("Kubernetes {} {fault}", version.value), help);
}

fn check_anywhere(anywhere: &Anywhere, faults: &mut Faults<'_>) {
    let (spec, table) = (anywhere.spec(), Support::on_anywhere());
    faults.require(spec, "kubernetesVersion", "a Cluster");
    let release = anywhere.release().filter(|release| {
        release.value.major == 0 && table.iter().any(|support| support.releases.contains(&release.value.minor))
    });
    for written in
        [spec].into_iter().chain(anywhere.workers().map(|group| group.node)).map(|node| node.get("kubernetesVersion"))
    {
        faults.form(written, "version", MINOR);
        let Some(version) = written.fact::<Version>() else { continue };
        let (support, name) = (table.iter().find(|support| support.version == version.value), version.value);
        if let Some(release) =
            release.as_ref().filter(|release| support.is_none_or(|row| !row.releases.contains(&release.value.minor)))
        {
            let offered: Vec<_> = table
                .iter()
                .filter(|row| row.releases.contains(&release.value.minor))
                .map(|row| row.version.to_string())
                .collect();
            let fault = format!("EKS Anywhere {} does not have Kubernetes {name}", release.value);
            faults.between(&version.place, &release.place, fault, format!("it has {}", offered.join(", ")));
        } else if name > newest(&table) {
            let help = format!("the newest that ekslint knows is {}", newest(&table));
            faults.by(Outcome::info("your release must have it")).at(
                &version.place,
                format!("Kubernetes {name} is newer than ekslint's tables"),
                help,
            );
        } else if support.is_none_or(|support| support.standard_ends < today())
            && is_blank(spec.get("licenseToken"))
            && anywhere.provider() != Some(Provider::Snow)
        {
            let outcome = Outcome::warning("going by today's date, a current release refuses it");
            let fault = format!("Kubernetes {name} is past its standard support, and there is no `licenseToken`");
            faults.by(outcome).at(&version.place, fault, "take a newer version, or add the token of a subscription");
        } else if release.is_none() && support.is_none() {
            let outcome = Outcome::warning("only an old release takes it");
            faults.by(outcome).at(
                &version.place,
                format!("Kubernetes {name} is older than ekslint's tables"),
                "take a newer version",
            );
        }
    }
}
