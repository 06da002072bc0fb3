//! A node's volume has settings that its type or its size does not allow.

use super::{ClusterConfig, Defined, Faults, MAY_BE_NEW, Outcome};
use crate::model::Os;
use crate::model::eksctl::{Group, is_blank, is_on, is_used};

/// Of the snapshot of Amazon Linux 2023.
const IMAGE_GIB: i64 = 20;

pub(super) fn check(config: ClusterConfig<'_>, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for group in config.groups() {
        let node = group.node;
        if is_on(group.at("volumeEncrypted")).is_no() {
            faults.forbid(node, "volumeKmsKeyID", group.at("volumeEncrypted"), "without `volumeEncrypted: true`");
        }
        let has_default_size = group.managed && is_blank(group.at("launchTemplate"));
        if !has_default_size && is_blank(group.at("volumeSize")) {
            faults.forbid(node, "volumeName volumeEncrypted volumeKmsKeyID", group.at("name"), "without `volumeSize`");
        }
        if group.managed && is_used(group.at("launchTemplate")) && group.os() == Some(Os::Bottlerocket) {
            let outcome = Outcome::warning("eksctl refuses it, unless a release after 0.230 no longer does so");
            faults.by(outcome).between(
                &group.at("amiFamily").place(),
                &group.at("launchTemplate").key_place(),
                "Bottlerocket gets a `volumeName` by default, which needs the `volumeSize` that a launch template excludes",
                "remove `launchTemplate`, or remove `amiFamily` and name the image in the template",
            );
        }
        let is_small = group.at("volumeSize").int().is_some_and(|size| (1..IMAGE_GIB).contains(&size));
        if is_small && group.os() == Some(Os::AmazonLinux2023) && is_blank(group.at("ami")) {
            let outcome = Outcome::warning("EC2 refuses it as long as the image keeps that size");
            faults.by(outcome).field(
                node,
                "volumeSize",
                &format!("is less than the image's {IMAGE_GIB} GiB"),
                format!("take {IMAGE_GIB} or more"),
            );
        }
        check_speed(group, config.is_on_outpost() || is_used(group.at("outpostARN")), faults);
    }
}

fn check_speed(group: Group<'_>, is_on_outpost: bool, faults: &mut Faults<'_>) {
    let (node, written) = (group.node, group.at("volumeType"));
    faults.by(MAY_BE_NEW).one_of(node, "volumeType", "gp3 gp2 io1 io2 st1 sc1 standard");
    // A self-managed group is checked before it gets its default type, within the limits of gp3.
    let default = if group.managed && is_on_outpost { "gp2" } else { "gp3" };
    let Some(kind) = written.str_or(default).filter(|kind| !kind.is_empty()) else { return };
    if kind != "gp3" {
        faults.forbid(node, "volumeThroughput", written, &format!("with a `{kind}` volume"));
    }
    let (range, per_gib) = match kind {
        "gp3" => (3000..=80_000, 500),
        "io1" => (100..=64_000, 50),
        "io2" => (100..=256_000, 1000),
        _ => return faults.forbid(node, "volumeIOPS", written, &format!("with a `{kind}` volume")),
    };
    faults.within(node, "volumeIOPS", range);
    if kind == "gp3" {
        faults.within(node, "volumeThroughput", 125..=2000);
        for (key, eksctl, ec2) in [("volumeIOPS", 16_000, 80_000), ("volumeThroughput", 1000, 2000)] {
            if group.at(key).int().is_some_and(|value| eksctl < value && value <= ec2) {
                let outcome = Outcome::warning("eksctl refuses it, unless a newer release follows EC2's limit");
                faults.by(outcome).field(node, key, &format!("is above {eksctl}"), format!("take {eksctl} or less"));
            }
        }
    }
    if let Some((iops, size)) = group.at("volumeIOPS").int().zip(group.at("volumeSize").int_or(80))
        && iops > size.saturating_mul(per_gib)
        && (kind != "gp3" || iops > 3000)
    {
        let outcome = Outcome::warning("EC2 refuses it under its present limits");
        faults.by(outcome).field(
            node,
            "volumeIOPS",
            &format!("is more than {per_gib} for each of {size} GiB"),
            "take a larger volume, or fewer IOPS",
        );
    }
}
