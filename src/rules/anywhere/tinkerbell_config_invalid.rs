//! Tinkerbell's datacenter and machine configs.

use super::{Anywhere, Defined, Faults, Form, Provider, REFUSED, by_cli, is_blank, is_on, is_used};
use crate::model::Version;
use crate::syntax::Node;

const NO_BOTTLEROCKET: Version = Version(29);
const LOCATION: Form = Form {
    fits: |text| text.starts_with('/') || url::Url::parse(text).is_ok(),
    what: "an absolute URL",
    help: "start it with `http://` or `https://`",
};
const ISO: Form =
    Form { fits: |url| url.ends_with(".iso"), what: "that of an ISO image", help: "it must end in `.iso`" };

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for datacenter in anywhere.parts("TinkerbellDatacenterConfig") {
        let spec = datacenter.get("spec");
        for key in ["osImageURL", "hookImagesURLPath", "hookIsoURL"] {
            faults.about(datacenter).form(spec.get(key), &format!("`{key}`"), LOCATION);
        }
        faults.form(spec.get("hookIsoURL"), "the URL", ISO);
        if is_on(spec.get("isoBoot")).is_no() {
            faults.forbid(spec, "hookIsoURL", spec.get("isoBoot"), "without `isoBoot: true`");
        }
    }
    for machine in anywhere.parts("TinkerbellMachineConfig") {
        let (spec, shared) = (machine.get("spec"), anywhere.datacenter().get("osImageURL"));
        check_selection(spec, faults.about(machine));
        // The webhook fills in Bottlerocket, and the CLI nothing.
        let version = anywhere.spec().get("kubernetesVersion").fact::<Version>();
        let lacks_default = version.is_some_and(|version| version.value >= NO_BOTTLEROCKET);
        let outcome = if lacks_default { Some(REFUSED) } else { by_cli(anywhere) };
        faults.by(outcome).require(spec, "osFamily", "the machine config");
        faults.one_of(spec, "osFamily", "ubuntu redhat bottlerocket");
        faults.form(spec.get("osImageURL"), "`osImageURL`", LOCATION);
        if is_used(shared) {
            faults.forbid(spec, "osImageURL", shared, "when the datacenter has one");
        } else if is_blank(shared) && matches!(spec.get("osFamily").str(), Some("ubuntu" | "redhat")) {
            faults.require(spec, "osImageURL", "this `osFamily`, here or in the datacenter,");
        }
    }
    if anywhere.provider() == Some(Provider::Tinkerbell) {
        check_systems(anywhere, faults);
    }
}

fn check_selection(spec: Node<'_>, faults: &mut Faults<'_>) {
    let (selector, affinity) = (spec.get("hardwareSelector"), spec.get("hardwareAffinity"));
    match selector.entries().count() {
        0 if selector.is_open() => {}
        0 if is_blank(affinity) => drop(faults.at(
            &selector.key_place(),
            "the machine config selects no hardware",
            "set `hardwareSelector` or `hardwareAffinity`",
        )),
        0 => {}
        1 => faults.exclusive(spec, "hardwareSelector", "hardwareAffinity"),
        _ => faults.field(spec, "hardwareSelector", "has several labels", "keep one, or use `hardwareAffinity`"),
    }
    if is_used(affinity) {
        faults.require(affinity, "required", "`hardwareAffinity`");
    }
    let terms = affinity
        .get("required")
        .items()
        .chain(affinity.get("preferred").items().map(|item| item.get("hardwareAffinityTerm")));
    for expression in terms.flat_map(|term| term.at("labelSelector.matchExpressions").items()) {
        match expression.get("operator").str() {
            Some("In" | "NotIn") => faults.require(expression, "values", "this operator"),
            Some("Exists" | "DoesNotExist") => {
                faults.forbid(expression, "values", expression.get("operator"), "with this operator")
            }
            _ => faults.one_of(expression, "operator", "In NotIn Exists DoesNotExist"),
        }
    }
}

fn check_systems(anywhere: &Anywhere, faults: &mut Faults<'_>) {
    let plane = anywhere.groups().next().and_then(|plane| plane.machine().get("osFamily").fact::<String>());
    for group in anywhere.groups() {
        let Some(family) = group.machine().get("osFamily").fact::<String>() else { continue };
        if let Some(plane) = plane.as_ref().filter(|plane| plane.value != family.value) {
            faults.between(
                &family.place,
                &plane.place,
                "the workers' `osFamily` is not the control plane's",
                "use one family throughout",
            );
        }
        match group.version() {
            Some(version) if version.value >= NO_BOTTLEROCKET && family.value == "bottlerocket" => {
                faults.between(
                    &family.place,
                    &version.place,
                    "there is no Bottlerocket for bare metal from Kubernetes 1.29 on",
                    "use `ubuntu` or `redhat`",
                );
            }
            Some(version) if version.value == Version(20) => {
                faults.at(&version.place, "Tinkerbell does not run Kubernetes 1.20", "take a newer version");
            }
            _ => {}
        }
    }
}
