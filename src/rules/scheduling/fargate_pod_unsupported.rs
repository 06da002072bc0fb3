//! A profile sends a pod to Fargate, which cannot run it.

use crate::finding::{Findings, Severity};
use crate::model::{
    ARCHITECTURE, Capacity, Claim, Driver, Nodes, Quantity, Requirement, Routes, SYSTEM, Scope, Volumes, Workload,
    current_label,
};
use crate::syntax::{Node, Place, Truth};

const GIB: f64 = (1 << 30) as f64;
const LARGEST: [(&str, f64, &str); 3] = [
    ("cpu", 16.0, "16 vCPU"),
    ("memory", 120.0 * GIB, "120 GB of memory"),
    ("ephemeral-storage", 175.0 * GIB, "175 GiB of storage"),
];

/// Something that a pod asks for and Fargate lacks.
struct Want {
    what: String,
    place: Place,
    /// Only reports say that it is refused.
    is_reported: bool,
}

fn refused(what: impl Into<String>, place: Place) -> Want {
    Want { what: what.into(), place, is_reported: false }
}

fn reported(what: impl Into<String>, place: Place) -> Want {
    Want { is_reported: true, ..refused(what, place) }
}

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    if Capacity::of(scope).fargate_selectors().next().is_none() {
        return;
    }
    let mut report = |label: &str, selector: &Place, is_certain: bool, want: Want| {
        let condition = if is_certain { "" } else { " if it is applied to the namespace `default`" };
        let outcome = if want.is_reported {
            "is reported to refuse, so the pod may stay Pending"
        } else {
            "does not support, so the pod stays Pending"
        };
        findings
            .report(
                Severity::error_if(is_certain && !want.is_reported),
                want.place,
                format!("{label} asks for {}, which Fargate {outcome}{condition}", want.what),
            )
            .related(selector.clone(), "sends the pod to Fargate")
            .object(label.to_owned())
            .help("do without it, or narrow the profile so that the pod runs on EC2 nodes");
    };
    for workload in scope.applied.workloads() {
        let certain = scope.on_fargate(workload);
        let by_default = || {
            let has_none = workload.object.node().at("metadata.namespace").is_absent();
            scope.fargate_selector(|selector| Truth::from(has_none) & selector.takes_in(Some("default"), workload))
        };
        let Some(selector) = certain.or_else(by_default) else { continue };
        let mut wants = of_pod(workload);
        workload.containers().for_each(|container| of_container(container, &mut wants));
        of_volumes(scope, workload, &mut wants);
        wants.into_iter().for_each(|want| report(&workload.object.label(), &selector.place, certain.is_some(), want));
    }
    for release in &scope.applied.releases {
        for server in release.servers() {
            if let Some((place, selector)) =
                server.host_network.clone().zip(scope.fargate_selector(|selector| server.is_taken_by(selector)))
            {
                report(&release.label, &selector.place, true, refused("the host's network", place));
            }
        }
    }
}

fn of_pod(workload: Workload<'_>) -> Vec<Want> {
    let (pod, placement) = (workload.pod(), workload.placement());
    let mut wants = Vec::from_iter(
        (pod.get("hostNetwork").bool() == Some(true))
            .then(|| refused("the host's network", pod.get("hostNetwork").place())),
    );
    let meets = |wanted: Requirement<'_>| {
        if matches!(current_label(wanted.key), ARCHITECTURE | SYSTEM) {
            Nodes::Fargate.meets(wanted)
        } else {
            Truth::Unknown
        }
    };
    if let Some(wanted) =
        placement.requirements().find(|&wanted| meets(wanted).is_no()).filter(|_| placement.selects(meets).is_no())
    {
        wants.push(refused(format!("`{}`", wanted.describe()), wanted.values.key_place()));
    }
    for (resource, largest, words) in LARGEST {
        let requests =
            |list| pod.get(list).items().filter_map(move |container| request(container, resource).fact::<Quantity>());
        let running: f64 = requests("containers").map(|request| request.value.0).sum();
        let biggest =
            requests("containers").chain(requests("initContainers")).max_by(|a, b| a.value.0.total_cmp(&b.value.0));
        wants.extend(
            biggest
                .filter(|biggest| running.max(biggest.value.0) > largest)
                .map(|biggest| refused(format!("more than {words}"), biggest.place)),
        );
    }
    wants
}

/// A limit stands in for a request that is left out.
fn request<'a>(container: Node<'a>, resource: &str) -> Node<'a> {
    container.at("resources.requests").get(resource).or(container.at("resources.limits").get(resource))
}

fn of_container(container: Node<'_>, wants: &mut Vec<Want>) {
    let context = container.get("securityContext");
    if context.get("privileged").bool() == Some(true) {
        wants.push(refused("a privileged container", context.get("privileged").place()));
    } else if context.get("allowPrivilegeEscalation").bool() == Some(true) {
        wants.push(reported("privilege escalation", context.get("allowPrivilegeEscalation").place()));
    }
    let added = context
        .at("capabilities.add")
        .items()
        .find(|name| name.str().is_some_and(|name| !name.ends_with("NET_BIND_SERVICE")));
    wants.extend(added.map(|name| reported("an added capability", name.place())));
    for port in container.get("ports").items() {
        let (number, address) = (port.get("hostPort"), port.get("hostIP"));
        let used = if number.int() > Some(0) {
            Some(number)
        } else {
            address.str().filter(|text| !text.is_empty()).map(|_| address)
        };
        wants.extend(used.map(|used| refused("a port of the host", used.place())));
    }
    for device in ["nvidia.com/gpu", "amd.com/gpu", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore"] {
        let count = request(container, device).fact::<Quantity>().filter(|count| count.value.0 > 0.0);
        wants.extend(count.map(|count| refused(format!("`{device}`"), count.place)));
    }
}

fn of_volumes<'a>(scope: &Scope<'a>, workload: Workload<'a>, wants: &mut Vec<Want>) {
    let mut claims: Vec<_> = Claim::made_by(workload).map(|claim| (claim, claim.place())).collect();
    for volume in workload.pod().get("volumes").items() {
        for (key, what) in [("hostPath", "a `hostPath` volume"), ("awsElasticBlockStore", "an EBS volume")] {
            wants.extend(volume.get(key).is_set().then(|| refused(what, volume.get(key).key_place())));
        }
        let name = volume.at("persistentVolumeClaim.claimName");
        let found =
            name.str().and_then(|name| Routes::of(scope).beside(workload.object, "PersistentVolumeClaim", name));
        claims.extend(
            found.map(|(_, claim)| (Claim::of(claim), name.place().via(Claim::of(claim).place(), "the claim's class"))),
        );
    }
    for (claim, place) in claims {
        let is_dynamic = Volumes::of(scope).is_dynamic(claim);
        let Some(driver) = (if is_dynamic {
            Volumes::of(scope).provisioning(claim).map(|class| class.driver)
        } else {
            Volumes::of(scope).bound_driver(claim)
        }) else {
            continue;
        };
        let place = place.via(driver.place, "its driver");
        match driver.value {
            Driver::Ebs | Driver::AutoModeEbs => wants.push(refused("an EBS volume", place)),
            Driver::Efs if is_dynamic => wants.push(reported("a dynamically provisioned EFS volume", place)),
            Driver::Efs => {}
        }
    }
}
