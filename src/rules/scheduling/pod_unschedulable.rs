//! No node of the cluster can take a pod.

use std::cell::LazyCell;

use crate::finding::Findings;
use crate::model::{
    ARCHITECTURE, COMPUTE_TYPE, Capacity, Nodes, Placement, Requirement, SYSTEM, Scope, Workload, current_label,
};
use crate::syntax::{Node, Place, Truth, Value};

/// Comparing each pod with every kind of node would be quadratic.
const MOST_KINDS: usize = 64;
const MOST_SHOWN: usize = 4;

/// Add-ons with a controller: the key of its values, what a message calls it, and what the cluster lacks without it.
const ADDONS: [(&str, Option<&str>, &str, &str); 2] = [
    ("coredns", None, "CoreDNS", "DNS"),
    ("aws-ebs-csi-driver", Some("controller"), "the EBS controller", "new volumes"),
];

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let nodes = LazyCell::new(|| {
        Some(Capacity::of(scope).ec2_nodes()?.take(MOST_KINDS + 1).collect::<Vec<_>>())
            .filter(|all| all.len() <= MOST_KINDS)
    });
    for workload in scope.applied.workloads() {
        let pod = workload.pod();
        let is_scheduled = pod.get("nodeName").is_absent()
            && pod.get("schedulerName").str_or("default-scheduler") == Some("default-scheduler");
        if !pod.is_set() || !is_scheduled || workload.object.spec().get("replicas").int() == Some(0) {
            continue;
        }
        if workload.object.kind() == "DaemonSet" {
            check_daemon_set(scope, workload, nodes.as_ref().is_some_and(Vec::is_empty), findings);
        } else if let Some(selector) = scope.on_fargate(workload) {
            check_on_fargate(workload, &selector.place, findings);
        } else if let Some(nodes) = nodes
            .as_ref()
            .filter(|_| Capacity::of(scope).fargate_selectors().all(|selector| selector.takes(workload).is_no()))
        {
            check_on_nodes(scope, workload, nodes, findings);
        }
    }
    if !scope.defines.is_empty() {
        nodes.iter().for_each(|nodes| check_addons(scope, nodes, findings));
    }
}

fn check_daemon_set(scope: &Scope<'_>, workload: Workload<'_>, has_no_nodes: bool, findings: &mut Findings) {
    let stated = scope.facts.fargate.as_deref().and_then(<[_]>::first);
    let Some(selector) = stated.or_else(|| scope.in_every_cluster(|cluster| cluster.fargate.first())) else { return };
    let placement = workload.placement();
    let finding = match placement.toleration(COMPUTE_TYPE, "fargate", "NoSchedule") {
        Some((toleration, Truth::Yes)) if placement.selects(|wanted| Nodes::Fargate.meets(wanted)).is_yes() => findings
            .warning(toleration.place(), "the DaemonSet tolerates Fargate's taint, so it gets a pod that stays Pending for each Fargate node, and its rollouts never end while there is one")
            .help(format!("add a required node affinity of `{COMPUTE_TYPE} NotIn [fargate]`")),
        _ if has_no_nodes => findings
            .warning(workload.object.place(), "Fargate runs no DaemonSet, so this one has no pod unless nodes are made elsewhere")
            .help("run it as a sidecar, or add a node group"),
        _ => return,
    };
    finding.related(selector.place.clone(), "the cluster uses Fargate").object(workload.object.label());
}

fn check_on_fargate(workload: Workload<'_>, selector: &Place, findings: &mut Findings) {
    // `fargate-pod-unsupported` reports these two.
    let meets = |wanted: Requirement<'_>| {
        if matches!(current_label(wanted.key), ARCHITECTURE | SYSTEM) {
            Truth::Unknown
        } else {
            Nodes::Fargate.meets(wanted)
        }
    };
    let placement = workload.placement();
    if let Some(wanted) =
        placement.requirements().find(|&wanted| meets(wanted).is_no()).filter(|_| placement.selects(meets).is_no())
    {
        findings
            .warning(wanted.values.key_place(), format!("the pod asks for a node with `{}`, and a profile sends it to Fargate, so it stays Pending while that profile selects it", wanted.describe()))
            .related(selector.clone(), "sends the pod to Fargate")
            .object(workload.object.label())
            .help(format!("annotate the pod with `{COMPUTE_TYPE}: ec2`, or narrow the profile"));
    }
}

fn check_on_nodes<'a>(scope: &Scope<'a>, workload: Workload<'a>, nodes: &[Nodes<'a>], findings: &mut Findings) {
    let placement = workload.placement();
    let is_selected = |kind: &Nodes<'a>| !placement.selects(|wanted| kind.meets(wanted)).is_no();
    let taint = |kind: &Nodes<'a>| placement.repelled_by(kind.taints()).next();
    if nodes.iter().any(|kind| is_selected(kind) && taint(kind).is_none()) {
        return;
    }
    let unmet = placement.requirements().find(|&wanted| nodes.iter().all(|kind| kind.meets(wanted).is_no()));
    let wanted = unmet.or_else(|| placement.requirements().next());
    let tainted = nodes.iter().filter(|kind| is_selected(kind)).find_map(taint);
    let (place, fault, help) = match (tainted, wanted) {
        _ if nodes.is_empty() => (
            workload.object.node().at("metadata.namespace").place(),
            "the cluster has only Fargate, and no profile selects the pod".to_owned(),
            "add a selector for it to a profile",
        ),
        (Some(taint), _) => {
            let fault = format!(
                "the pod does not tolerate `{}`, and each node that it selects has such a taint",
                taint.get("key").str().unwrap_or_default()
            );
            (
                workload.pod().get("tolerations").key_place().via(taint.get("key").place(), "the taint"),
                fault,
                "add a toleration for it",
            )
        }
        (None, Some(wanted)) => {
            let rest = if unmet.is_some() { "" } else { " together with all else that the pod asks for" };
            (
                wanted.values.key_place(),
                format!("no node has `{}`{rest}", wanted.describe()),
                "ask for what a node group or a pool has, or add one",
            )
        }
        (None, None) => return,
    };
    let finding = findings
        .warning(place, format!("{fault}, so it stays Pending unless other nodes exist"))
        .object(workload.object.label())
        .help(help);
    for kind in nodes.iter().take(MOST_SHOWN) {
        finding.related(kind.place(), kind.label());
    }
    for selector in Capacity::of(scope).fargate_selectors().take(if nodes.is_empty() { MOST_SHOWN } else { 0 }) {
        finding.related(selector.place.clone(), "selects other pods");
    }
}

fn check_addons<'a>(scope: &Scope<'a>, nodes: &[Nodes<'a>], findings: &mut Findings) {
    // The nodes of Auto Mode serve DNS themselves.
    let whole = scope.defines.iter().find(|cluster| !cluster.may_be_part() && cluster.in_auto_mode().is_no());
    let Some(cluster) = whole.filter(|_| {
        Capacity::of(scope).fargate_selectors().all(|selector| selector.covers_namespace(Some("kube-system")).is_no())
    }) else {
        return;
    };
    let listed = ADDONS.iter().filter_map(|&(name, key, pods, loss)| Some((cluster.addon(name)?, key, pods, loss)));
    let listed = listed.map(|(addon, key, pods, loss)| {
        let values = addon.configuration.as_ref().map_or(Node::unset(), Value::node);
        (addon.name.value.as_str(), key.map_or(values, |key| values.get(key)), pods, loss)
    });
    // CoreDNS runs whether or not it is listed.
    let dns = cluster.addon("coredns").is_none().then(|| ("coredns", Node::unset(), ADDONS[0].2, ADDONS[0].3));
    for (name, values, pods, loss) in dns.into_iter().chain(listed).filter(|_| !cluster.has_unknown_addons) {
        let is_tolerated = |taint: &Node<'_>| {
            !taint.get("key").is("CriticalAddonsOnly").is_no()
                || (name == "aws-ebs-csi-driver" && !taint.get("effect").is("NoExecute").is_no())
        };
        let taint = |kind: &Nodes<'a>| Placement(values).repelled_by(kind.taints()).find(|taint| !is_tolerated(taint));
        let Some(first) = nodes.first().and_then(taint).filter(|_| nodes.iter().all(|kind| taint(kind).is_some()))
        else {
            continue;
        };
        let message = format!(
            "every node has a taint that {pods} does not tolerate, so the cluster has no {loss} unless other nodes exist"
        );
        let help = format!(
            "leave one group untainted, taint it with `CriticalAddonsOnly`, or give the `{name}` add-on `tolerations`"
        );
        let discriminator = if name == "coredns" { "" } else { name };
        findings
            .warning(first.get("key").place(), message)
            .discriminator(discriminator)
            .object(cluster.label())
            .help(help);
    }
}
