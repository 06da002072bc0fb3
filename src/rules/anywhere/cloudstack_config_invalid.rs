//! CloudStack's datacenter and machine configs.

use super::{Anywhere, Defined, Faults, Form, Outcome, is_blank, is_used};
use crate::model::names::LABEL_VALUE;
use crate::syntax::Node;

const RESERVED_DETAILS: &str = "keyboard cpu.corespersocket rootdisksize boot.mode nameonhypervisor nicAdapter rootDiskController \
    dataDiskController svga.vramSize nestedVirtualizationFlag ramReservation hypervisortoolsversion platform timeoffset \
    kvm.vnc.port kvm.vnc.address video.hardware video.ram smc.present firmware cpuNumber cpuSpeed memory cpuOvercommitRatio \
    memoryOvercommitRatio Message.ReservedCapacityFreed.Flag deployvm SSH.PublicKey SSH.KeyPairNames password \
    Encrypted.Password configDriveLocation nic network ip4Address ip6Address disk diskOffering configurationId keypairnames \
    controlNodeLoginUser";
const LINK: Form = Form {
    fits: |path| {
        path.starts_with('/')
            && !path.ends_with('/')
            && path.chars().all(|c| c.is_ascii_alphanumeric() || "._/-".contains(c))
    },
    what: "a plain absolute path",
    help: "start it with `/`, end it without one, and use letters, digits, `.`, `_` and `-`",
};
const MOUNT: Form = Form {
    fits: |path| path.len() > 1 && path.starts_with('/'),
    what: "a path below `/`",
    help: "write one such as `/data`",
};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for datacenter in anywhere.parts("CloudStackDatacenterConfig") {
        let spec = datacenter.get("spec");
        let outcome = Outcome::info("release 0.26 refuses it unless the bundle is overridden");
        let help = "stay on an older release, or build the provider's images yourself";
        faults.about(datacenter).by(outcome).at(
            &datacenter.get("kind").place(),
            "the CloudStack provider is deprecated",
            help,
        );
        faults.require_any(spec, "availabilityZones zones", "the datacenter");
        let zones = spec.get("availabilityZones").items();
        zones.clone().for_each(|zone| faults.form(zone.get("name"), "the zone's name", LABEL_VALUE));
        let old = spec.get("zones").items().filter(|_| is_blank(spec.get("availabilityZones")));
        for zone in zones.map(|zone| zone.get("zone")).chain(old) {
            faults.require_any(zone.get("network"), "id name", "a zone's network");
        }
    }
    for machine in anywhere.parts("CloudStackMachineConfig") {
        check_machine(machine.get("spec"), faults.about(machine));
    }
}

fn check_machine(spec: Node<'_>, faults: &mut Faults<'_>) {
    for key in ["computeOffering", "template"] {
        faults.require_any(spec.get(key), "id name", &format!("`{key}`"));
    }
    faults.one_of(spec, "affinity", "pro anti no");
    faults.exclusive(spec, "affinityGroupIds", "affinity");
    let disk = spec.get("diskOffering");
    if is_used(disk.get("id")) || is_used(disk.get("name")) {
        faults.require(disk, "device filesystem label mountPath", "`diskOffering`");
        faults.form(disk.get("mountPath"), "the mount path", MOUNT);
    } else if ["device", "filesystem", "label", "mountPath"].iter().any(|key| is_used(disk.get(key))) {
        faults.require_any(disk, "id name", "`diskOffering`");
    }
    for end in spec.get("symlinks").entries().flat_map(|(key, value)| [key, value]) {
        faults.form(end, "the link's end", LINK);
    }
    for (key, _) in spec.get("userCustomDetails").entries() {
        if let Some(name) = key.str().filter(|&name| RESERVED_DETAILS.split(' ').any(|reserved| reserved == name)) {
            faults.at(&key.place(), format!("`{name}` is reserved in `userCustomDetails`"), "remove it");
        }
    }
}
