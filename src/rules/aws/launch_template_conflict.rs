//! A managed node group and its launch template set what only one of them may.

use crate::finding::Findings;
use crate::model::{Defined, LaunchSetting};
use crate::rules::cluster::EKS;
use crate::rules::faults::Faults;

/// What a group with any template may not have, and what to do.
const NEVER: [(LaunchSetting, &str, &str); 5] = [
    (LaunchSetting::GroupDiskSize, "a disk size", "size the volume in the template's block device mappings"),
    (LaunchSetting::GroupRemoteAccess, "remote access", "name the key in the template, or use no template"),
    (LaunchSetting::Subnet, "a subnet in the template", "remove it: the group's own subnets count"),
    (LaunchSetting::InstanceProfile, "an instance profile in the template", "remove it: the group's role counts"),
    (
        LaunchSetting::SpotMarket,
        "Spot options in the template",
        "remove them, and give the group the capacity type `SPOT`",
    ),
];

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, EKS);
    for group in &defined.cluster.node_groups {
        let Some(template) = &group.launch_template else { continue };
        for (setting, what, help) in NEVER {
            if let Some(place) = template.sets(setting) {
                faults.between(
                    place,
                    &template.place,
                    format!("{} has a launch template and {what}", group.label()),
                    help,
                );
            }
        }
        let types = template.sets(LaunchSetting::InstanceType).zip(template.sets(LaunchSetting::GroupInstanceTypes));
        if let Some((of_template, of_group)) = types {
            let fault = format!("both {} and its launch template name instance types", group.label());
            faults.between(of_template, of_group, fault, "name them in the node group alone");
        }
        if !template.has_image.value.is_yes() {
            continue;
        }
        let ami_type = group.ami_type.as_ref().filter(|kind| kind.value != "CUSTOM").map(|kind| &kind.place);
        let about_image = [
            (ami_type, "an AMI type"),
            (template.sets(LaunchSetting::GroupVersion), "a Kubernetes version"),
            (template.sets(LaunchSetting::GroupReleaseVersion), "a release version"),
        ];
        for (place, what) in about_image.into_iter().filter_map(|(place, what)| Some((place?, what))) {
            let fault = format!("{} has {what}, and its launch template names an image", group.label());
            faults.between(place, &template.has_image.place, fault, "remove it: the image decides");
        }
    }
}
