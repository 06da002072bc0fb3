//! A machine's image is not that of its Kubernetes version.

use std::collections::HashMap;

use super::{Anywhere, Defined, Faults, Outcome, Provider, is_blank};
use crate::model::Version;
use crate::syntax::{Fact, Node};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    let mut templates = HashMap::new();
    for group in anywhere.groups() {
        let (machine, Some(version)) = (group.machine(), group.version()) else { continue };
        match anywhere.provider() {
            Some(Provider::Tinkerbell) => {
                check_name(machine.get("osImageURL"), &version, faults);
                check_name(anywhere.datacenter().get("osImageURL"), &version, faults);
            }
            Some(Provider::Nutanix) if machine.at("image.type").is("name").is_yes() => {
                check_name(machine.at("image.name"), &version, faults)
            }
            Some(Provider::CloudStack)
                if is_blank(machine.at("template.name")) && machine.at("template.id").is_set() =>
            {
                faults.field(machine, "template", "has no `name` to tell its version by", "give the template's name");
            }
            Some(Provider::CloudStack) => check_name(machine.at("template.name"), &version, faults),
            Some(Provider::Vsphere) => {
                let Some(template) =
                    machine.get("template").fact::<String>().filter(|template| !template.value.is_empty())
                else {
                    continue;
                };
                let serves = (version.value, group.os_family());
                let (first, place) = templates.entry(template.value).or_insert((serves, version.place.clone()));
                if first.0 != serves.0 || first.1.zip(serves.1).is_some_and(|(one, other)| one != other) {
                    let outcome = Outcome::warning("it is refused unless the template has both sets of tags");
                    let place = place.clone().via(version.place, "the other use");
                    faults.by(outcome).between(
                        &template.place,
                        &place,
                        "one template serves two versions or OS families",
                        "give each a template of its own",
                    );
                }
            }
            _ => {}
        }
    }
}

fn check_name(image: Node<'_>, version: &Fact<Version>, faults: &mut Faults<'_>) {
    let digits = format!("1{}", version.value.0);
    if image.str().is_some_and(|name| !name.is_empty() && !name.replace(['-', '.', '_'], "").contains(&digits)) {
        let help =
            format!("use the image for {0}, and have `{0}` or `1-{1}` in its name", version.value, version.value.0);
        let finding = faults.at(
            &image.place(),
            format!("the image's name does not contain the version, {}", version.value),
            help,
        );
        finding.map(|finding| finding.related(version.place.clone(), "the version").discriminator(digits));
    }
}
