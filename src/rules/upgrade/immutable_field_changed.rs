//! A change of a field that a running cluster keeps.

use super::{differs, paired, unchanged};
use crate::finding::Findings;
use crate::model::Defined;
use crate::model::anywhere::{Anywhere, Provider, Role};
use crate::model::eksctl::is_used;
use crate::rules::anywhere::{REFUSED, by_cli, if_applied};
use crate::rules::cluster::EKS;
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::Node;

const HELP: &str = "undo it, or create a new cluster";
const MODES: [&str; 3] = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"];

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (Some(before), faults) = (defined.before, &mut Faults::new(findings, REFUSED)) else { return };
    let modes = [before, defined.cluster].map(|cluster| {
        let mode = cluster.identities.authentication_mode.as_ref()?;
        Some((MODES.iter().position(|known| *known == mode.value)?, mode))
    });
    if let [Some((was, old)), Some((is, new))] = modes
        && is < was
    {
        let fault = format!("the authentication mode goes back from `{}` to `{}`", old.value, new.value);
        faults.by(EKS).at(&new.place, fault, format!("keep `{}`", old.value));
    }
    let Some((old, new)) = before.anywhere().zip(defined.cluster.anywhere()) else { return };
    for object in new.objects() {
        let is_same = |other: &Node<'_>| {
            ["kind", "metadata.name"].iter().all(|path| other.at(path).written() == object.at(path).written())
        };
        let Some(earlier) = old.objects().find(is_same) else { continue };
        // The webhooks let a paused object change, and the CLI does not.
        let is_paused = earlier.at("metadata.annotations").get("anywhere.eks.amazonaws.com/paused").is("true").is_yes();
        let kind = object.get("kind").str().unwrap_or_default();
        let may_pause = ["Cluster", "VSphere", "Nutanix", "CloudStack"].iter().any(|start| kind.starts_with(start));
        if !(is_paused && may_pause) {
            check_object([old, new], kind, [earlier, object], faults.about(object));
        }
    }
}

fn check_object([old, new]: [&Anywhere; 2], kind: &str, objects: [Node<'_>; 2], faults: &mut Faults<'_>) {
    let specs = objects.map(|object| object.get("spec"));
    let is_manager = new.is_self_managed().is_yes();
    let paths = match kind {
        "Cluster" => {
            unchanged(&mut faults.by(by_cli(new)), objects, "metadata.namespace=default", HELP);
            return check_cluster([old, new], specs, faults);
        }
        "VSphereDatacenterConfig" => {
            let path = |spec: Node<'_>| {
                spec.get("network")
                    .str()
                    .map(|path| path.split_once("/network/").map_or(path, |(_, name)| name).to_owned())
            };
            if path(specs[0]) == path(specs[1]) { "server datacenter" } else { "server datacenter network" }
        }
        "VSphereMachineConfig" => "osFamily=bottlerocket storagePolicyName",
        "TinkerbellDatacenterConfig" => {
            unchanged(&mut faults.by(if_applied(new)), specs, "hookImagesURLPath skipLoadBalancerDeployment", HELP);
            if !differs(old.spec().get("kubernetesVersion"), new.spec().get("kubernetesVersion")) {
                unchanged(
                    &mut faults.by(by_cli(new)),
                    specs,
                    "hookImagesURLPath",
                    "change it together with the Kubernetes version",
                );
            }
            "tinkerbellIP"
        }
        "TinkerbellMachineConfig" => {
            // The CLI makes up a user and a key for a file that has none.
            let has_key = |spec: &Node<'_>| {
                spec.get("users").items().flat_map(|user| user.get("sshAuthorizedKeys").items()).any(is_used)
            };
            let outline = |spec: Node<'_>| {
                let (users, user) = (spec.get("users").items().len(), spec.get("users").items().next()?);
                let keys = user.get("sshAuthorizedKeys").items();
                let key: Vec<_> = keys.clone().next()?.str()?.split_whitespace().take(2).map(str::to_owned).collect();
                Some((users, user.get("name").str()?.to_owned(), keys.len(), key))
            };
            let has_changed = specs.iter().all(has_key)
                && outline(specs[0]).zip(outline(specs[1])).is_some_and(|(was, is)| was != is);
            if has_changed { "osFamily users" } else { "osFamily" }
        }
        "NutanixDatacenterConfig" => "endpoint",
        "NutanixMachineConfig" => {
            if is_manager && new.groups().any(|group| group.role != Role::Worker && group.uses(objects[1])) {
                let outcome = Outcome::warning(
                    "the webhook refuses it for a management cluster's control plane, unless it is paused",
                );
                unchanged(
                    &mut faults.by(outcome),
                    specs,
                    "vcpuSockets vcpusPerSocket memorySize systemDiskSize users",
                    HELP,
                );
            }
            "osFamily=ubuntu bootType cluster subnet"
        }
        "CloudStackDatacenterConfig" => return check_zones(specs.map(|spec| spec.get("availabilityZones")), faults),
        "CloudStackMachineConfig" => "affinity affinityGroupIds",
        "SnowIPPool" => "pools",
        "FluxConfig" => {
            check_config_path(new, specs, faults);
            "branch=main systemNamespace=flux-system git github"
        }
        "GitOpsConfig" => {
            let github = specs.map(|spec| spec.at("flux.github"));
            check_config_path(new, github, faults);
            return unchanged(
                faults,
                github,
                "branch=main fluxSystemNamespace=flux-system owner repository personal",
                HELP,
            );
        }
        "AWSIamConfig" => "awsRegion partition=aws backendMode",
        "OIDCConfig" if is_manager => {
            "clientId issuerUrl groupsClaim groupsPrefix requiredClaims usernameClaim usernamePrefix"
        }
        _ => return,
    };
    unchanged(faults, specs, paths, HELP);
}

/// The CLI derives it from the management cluster's name.
fn check_config_path(anywhere: &Anywhere, holders: [Node<'_>; 2], faults: &mut Faults<'_>) {
    if let Some(manager) = anywhere.manager() {
        unchanged(faults, holders, &format!("clusterConfigPath=clusters/{manager}"), HELP);
    } else if holders.iter().all(|holder| is_used(holder.get("clusterConfigPath"))) {
        unchanged(faults, holders, "clusterConfigPath", HELP);
    }
}

fn check_zones(zones: [Node<'_>; 2], faults: &mut Faults<'_>) {
    // Zones that an old release has named may once be given their ids for names.
    let is_generated = |zone: Node<'_>| zone.get("name").str().is_some_and(|name| name.starts_with("default-az"));
    let is_id = |zone: Node<'_>| zone.get("name").str().is_none_or(|name| name.len() == 36);
    if zones[0].items().len() == zones[1].items().len()
        && zones[0].items().all(is_generated)
        && zones[1].items().all(is_id)
    {
        return;
    }
    let kept: Vec<_> = paired(zones, "name").collect();
    if kept.is_empty() && zones.iter().all(|list| list.items().len() > 0) {
        faults.at(&zones[1].key_place(), "no availability zone stays", "keep at least one of the old zones");
    }
    kept.into_iter().for_each(|zone| {
        unchanged(
            faults,
            zone,
            "zone domain account credentialsRef managementApiEndpoint",
            "add a zone under a new name",
        )
    });
}

fn check_cluster([old, new]: [&Anywhere; 2], specs: [Node<'_>; 2], faults: &mut Faults<'_>) {
    let fixed = "datacenterRef clusterNetwork.pods clusterNetwork.services clusterNetwork.dns clusterNetwork.nodes.cidrMaskSize proxyConfiguration";
    unchanged(faults, specs, fixed, HELP);
    if old.manager() != new.manager() {
        unchanged(faults, specs, "managementCluster.name", HELP);
    }
    let hosts = specs.map(|spec| {
        spec.at("controlPlaneConfiguration.endpoint.host").str().map(|host| host.trim_end_matches(":6443"))
    });
    if hosts[0] != hosts[1] {
        unchanged(faults, specs, "controlPlaneConfiguration.endpoint.host", HELP);
    }
    if specs.map(|spec| spec.get("externalEtcdConfiguration").is_set()).into_iter().filter(|has| *has).count() == 1 {
        unchanged(faults, specs, "externalEtcdConfiguration", HELP);
    }
    let iam = specs
        .map(|spec| spec.get("identityProviderRefs").items().find(|item| item.get("kind").is("AWSIamConfig").is_yes()));
    if let [Some(was), Some(is)] = iam {
        unchanged(faults, [was, is], "name", "keep the name, and change the object's mappings");
    }
    let by_flux = if new.is_self_managed().is_no() {
        Some(REFUSED)
    } else {
        by_cli(new).filter(|_| is_used(specs[0].get("gitOpsRef")))
    };
    unchanged(&mut faults.by(by_flux), specs, "gitOpsRef", HELP);
    let is_kindnetd = |spec: Node<'_>| {
        spec.at("clusterNetwork.cniConfig.kindnetd").is_set() || spec.at("clusterNetwork.cni").is("kindnetd").is_yes()
    };
    if is_kindnetd(specs[0]) != is_kindnetd(specs[1]) {
        faults.by(by_cli(new)).field(specs[1], "clusterNetwork.cniConfig", "has changed to another CNI", HELP);
    }
    for group in new.groups().filter(|_| new.provider() == Some(Provider::Tinkerbell)) {
        let Some(earlier) = old.same_group(&group) else { continue };
        let help = "undo it; for workers, add a group under a new name";
        unchanged(faults, [earlier.node, group.node], "labels taints", help);
        unchanged(&mut faults.by(by_cli(new)), [earlier.node, group.node], "machineGroupRef", help);
    }
}
