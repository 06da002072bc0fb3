//! Settings of the VPC CNI that stop it, that its add-on refuses, or that the nodes cannot serve.

use crate::finding::{Findings, Repair};
use crate::model::{Capacity, Controller, Install, Installs, InstanceType, Nodes, Scope, rows};
use crate::rules::faults::{Faults, Outcome};
use crate::spelling;
use crate::syntax::{Fact, Node, Place, Shape};

const STOPS: Outcome<'_> = Outcome::error("aws-node does not start");
const PREFIXES: &str = "ENABLE_PREFIX_DELEGATION";
const POD_ENI: &str = "ENABLE_POD_ENI";

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, STOPS);
    for (_, install) in Installs::of(scope).own_installs().filter(|&(controller, _)| controller == Controller::VpcCni) {
        check_settings(scope, install, faults);
        check_nodes(scope, install, faults);
        if matches!(install, Install::Addon(_)) {
            check_schema(install.values(), faults);
        }
    }
    // Where the tree shows the switch, the fault is reported there. Fargate needs no switch.
    if let Some(policy) = scope.applied.of_kind("vpcresources.k8s.aws", "SecurityGroupPolicy").next()
        && Capacity::of(scope).fargate_selectors().next().is_none()
        && Installs::of(scope).installs(Controller::VpcCni).iter().all(|install| install.variable(POD_ENI).is_absent())
    {
        check_trunks(scope, &policy.place(), faults);
    }
    for (cluster, scope) in scope.own_clusters().filter(|(cluster, _)| cluster.is_eks()) {
        let Some(family) = cluster.ipv6.as_ref().filter(|family| family.value) else { continue };
        for kind in instance_types(&scope).filter(|kind| !kind.value.is_nitro()) {
            faults.between(
                &kind.place,
                &family.place,
                format!("IPv6 needs Nitro, and {} is not built on it", kind.value.name),
                "take a current type, such as m6i or t3",
            );
        }
    }
}

fn instance_types<'a>(scope: &Scope<'a>) -> impl Iterator<Item = Fact<InstanceType<'a>>> + use<'a> {
    scope.clusters.iter().flat_map(|cluster| &cluster.node_groups).flat_map(|group| group.types())
}

fn check_settings(scope: &Scope<'_>, install: Install<'_>, faults: &mut Faults<'_>) {
    let (prefixes, warm) = (install.variable(PREFIXES), install.variable("WARM_PREFIX_TARGET"));
    let is_zero = |name| install.variable(name).is_absent() || install.variable(name).is("0").is_yes();
    if (prefixes.is("true") & warm.is("0")).is_yes() && is_zero("WARM_IP_TARGET") && is_zero("MINIMUM_IP_TARGET") {
        let fault = "with prefix delegation, `WARM_PREFIX_TARGET` cannot be 0 unless another target is set";
        faults.between(
            &warm.place(),
            &prefixes.place(),
            fault,
            "make it 1, or set `WARM_IP_TARGET` or `MINIMUM_IP_TARGET`",
        );
    }
    let switch = install.variable("ENABLE_IPv6");
    let of_cluster = || {
        scope.in_every_cluster(|cluster| cluster.ipv6.clone().filter(|family| family.value)).map(|family| family.place)
    };
    let ipv6 = if switch.is("true").is_yes() { Some(switch.place()) } else { of_cluster() };
    if let Some(cause) = &ipv6 {
        let custom = install.variable("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG");
        if custom.is("true").is_yes() {
            faults.between(&custom.place(), cause, "custom networking does not go with IPv6", "switch it off");
        }
        // EKS switches it on by itself in its add-on.
        if prefixes.is("false").is_yes()
            || (prefixes.is_absent() && switch.is("true").is_yes() && !matches!(install, Install::Addon(_)))
        {
            faults.between(
                &prefixes.or(switch).place(),
                cause,
                "IPv6 needs prefix delegation",
                format!("set `{PREFIXES}` to `\"true\"`"),
            );
        }
    }
    let least = if ipv6.is_some() { 1280 } else { 576 };
    for name in ["AWS_VPC_ENI_MTU", "POD_MTU"] {
        if let Some(mtu) = install.variable(name).fact::<i64>().filter(|mtu| !(least..=9001).contains(&mtu.value)) {
            faults.at(
                &mtu.place,
                format!("`{name}` cannot be {}", mtu.value),
                format!("it must be from {least} to 9001"),
            );
        }
    }
}

fn check_nodes(scope: &Scope<'_>, install: Install<'_>, faults: &mut Faults<'_>) {
    let (prefixes, groups) = (install.variable(PREFIXES), install.variable(POD_ENI));
    let is_ipv4 = scope.cluster_is(|cluster| cluster.ipv6.as_ref().map(|family| !family.value).into());
    if let Some(kind) =
        instance_types(scope).find(|kind| !kind.value.is_nitro()).filter(|_| (prefixes.is("true") & is_ipv4).is_yes())
    {
        let fault = format!("prefix delegation needs Nitro, and {} is not built on it", kind.value.name);
        faults.by(Outcome::info("those nodes fall back on single addresses")).between(
            &prefixes.place(),
            &kind.place,
            fault,
            "take a current type, such as m6i or t3",
        );
    }
    if groups.is("true").is_yes() {
        check_trunks(scope, &groups.place(), faults);
    }
}

/// `cause` asks for security groups for pods.
fn check_trunks(scope: &Scope<'_>, cause: &Place, faults: &mut Faults<'_>) {
    let knows_all = || {
        Capacity::of(scope).ec2_nodes().is_some_and(|mut nodes| {
            nodes.all(|kind| matches!(kind, Nodes::Group(group, _) if !group.has_unknown_types))
        })
    };
    if let Some(kind) = instance_types(scope).next().filter(|_| knows_all())
        && instance_types(scope).all(|kind| kind.value.is_burstable())
    {
        let outcome = Outcome::warning("a pod with security groups stays Pending unless other nodes exist");
        faults.by(outcome).between(
            cause,
            &kind.place,
            "no node of the `t` family takes security groups for pods",
            "add nodes of another family, such as m6i",
        );
    }
}

/// The add-on's own schema is stricter than the chart's.
fn check_schema(values: Node<'_>, faults: &mut Faults<'_>) {
    let known = || rows(include_str!("../../../rules/data/vpc-cni-variables.txt")).flatten();
    let may_be_new = Outcome::warning("EKS refuses the add-on's values, unless the key is newer than ekslint's tables");
    let settings = values.get("env").entries().chain(values.at("init.env").entries());
    for (key, value) in
        settings.filter(|(_, value)| matches!(value.shape(), Shape::Bool(_) | Shape::Int(_) | Shape::Float(_)))
    {
        let text = value.scalar().unwrap_or_default();
        let fault = format!("`{}` is not a text", key.written().unwrap_or_default());
        faults.by(Outcome::error("EKS refuses the add-on's values")).at(
            &value.place(),
            fault,
            format!("write `\"{text}\"`"),
        );
    }
    let switch = values.get("enableNetworkPolicy");
    if let Some(on) = switch.bool() {
        let outcome = Outcome::warning("EKS refuses the add-on's values, unless its schema has changed");
        faults.by(outcome).at(&switch.place(), "`enableNetworkPolicy` is not a text", format!("write `\"{on}\"`"));
    }
    for (key, name) in values.get("env").entries().filter_map(|(key, _)| Some((key, key.str()?))) {
        let (help, repair) = match spelling::nearest(name, known()) {
            _ if name == "DISABLE_TCP_EARLY_DEMUX" => ("move it under `init.env`".to_owned(), None),
            _ if known().any(|known| known == name) => continue,
            Some((meant, 0..=2)) => (
                format!("write `{meant}`"),
                Repair::risky(format!("Write `{meant}`")).replace(&key.place(), name, meant),
            ),
            _ => ("remove it".to_owned(), None),
        };
        faults
            .by(may_be_new)
            .at(&key.place(), format!("`env` has no key `{name}`"), help)
            .map(|finding| finding.repair(repair));
    }
    for (key, name) in values.entries().filter_map(|(key, _)| Some((key, key.str()?))) {
        if known().any(|known| known == name) {
            let outcome = Outcome::error("EKS refuses the add-on's values");
            faults.by(outcome).at(&key.place(), format!("`{name}` is at the top level"), "move it under `env`");
        } else if name.starts_with(char::is_uppercase) {
            // The schema's types have such names, and its keys never do.
            let help = "write the key as the chart has it, such as `env` or `init.env`";
            faults.by(may_be_new).at(&key.place(), format!("the add-on has no key `{name}`"), help);
        } else if let Some((meant, _)) = spelling::nearest(name, ["enableNetworkPolicy", "eniConfig"])
            .filter(|&(meant, edits)| meant != name && edits <= 3 && edits * 4 < meant.len())
        {
            faults.by(may_be_new).at(
                &key.place(),
                format!("the add-on has no key `{name}`"),
                format!("write `{meant}`"),
            );
        }
    }
}
