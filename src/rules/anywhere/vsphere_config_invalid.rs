//! vSphere's datacenter and machine configs.

use super::{Anywhere, Defined, Faults, REFUSED, Role, by_cli, if_applied, is_blank, is_used};
use crate::model::anywhere::os_family;
use crate::syntax::Node;

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for machine in anywhere.parts("VSphereMachineConfig") {
        let spec = machine.get("spec");
        faults.about(machine).require(spec, "datastore resourcePool", "the machine config");
        faults.one_of(spec, "osFamily", "bottlerocket ubuntu redhat");
        match os_family(machine) {
            Some("ubuntu" | "redhat") if is_blank(spec.get("template")) => {
                let fault = "the machine config has no `template`, and only Bottlerocket's can be imported";
                faults.by(REFUSED).between(
                    &spec.get("osFamily").place(),
                    &spec.key_place(),
                    fault,
                    "build one, and set `template` to its path",
                );
            }
            _ => faults.by(if_applied(anywhere)).require(spec, "template", "the machine config"),
        }
        for group in anywhere.groups().filter(|group| group.role != Role::Worker && group.uses(machine)) {
            faults.by(by_cli(anywhere)).forbid(
                spec,
                "networks",
                group.node.at("machineGroupRef.name"),
                &format!("for {}", group.label()),
            );
        }
        let plane = anywhere.groups().next().filter(|_| is_used(anywhere.spec().get("externalEtcdConfiguration")));
        if let Some(plane) =
            plane.filter(|plane| plane.os_family().zip(os_family(machine)).is_some_and(|(one, other)| one != other))
        {
            let fault = "with external etcd, `osFamily` differs from the control plane's";
            faults.between(
                &spec.get("osFamily").place(),
                &plane.machine().get("osFamily").place(),
                fault,
                "use one family throughout",
            );
        }
    }
    for datacenter in anywhere.parts("VSphereDatacenterConfig") {
        check_datacenter(anywhere, datacenter.get("spec"), faults.about(datacenter));
    }
}

fn check_datacenter(anywhere: &Anywhere, spec: Node<'_>, faults: &mut Faults<'_>) {
    faults.require(spec, "server datacenter network", "the datacenter");
    let domains = spec.get("failureDomains").items();
    domains.clone().for_each(|domain| {
        faults.require(domain, "name computeCluster resourcePool datastore folder network", "a failure domain")
    });
    if let Some(name) = spec.get("datacenter").str().filter(|name| !name.is_empty()) {
        let (top, folder) = (format!("/{name}"), format!("/{name}/network"));
        // The datacenter's own network gets the folder put in front, unless it starts with the datacenter.
        let own = Some(spec).filter(|spec| spec.get("network").str().is_some_and(|path| path.starts_with(&top)));
        for holder in own.into_iter().chain(domains.clone()) {
            if holder.get("network").str().is_some_and(|path| !path.is_empty() && !path.starts_with(&folder)) {
                faults.field(holder, "network", &format!("is not under `{folder}`"), format!("write `{folder}/NAME`"));
            }
        }
    }
    for group in anywhere.workers().filter(|_| domains.len() > 0) {
        let listed = group.node.get("failureDomains").items();
        if listed.len() > 1 {
            faults.field(
                group.node,
                "failureDomains",
                "has several items",
                "give each domain a worker group of its own",
            );
        }
        for name in listed
            .filter_map(Node::fact::<String>)
            .filter(|name| domains.clone().all(|domain| domain.get("name").is(&name.value).is_no()))
        {
            faults.at(
                &name.place,
                format!("the datacenter declares no failure domain `{}`", name.value),
                "name one of its `failureDomains`",
            );
        }
    }
}
