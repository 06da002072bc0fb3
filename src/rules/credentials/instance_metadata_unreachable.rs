//! A controller asks the instance metadata service for its VPC or its credentials, and cannot reach it.

use crate::finding::{Findings, Severity};
use crate::model::{Controller, Credentials, Install, Installs, NodeClass, ROLE_ANNOTATION, Scope, Sought};
use crate::syntax::Place;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for (controller, install) in Installs::of(scope).own_installs() {
        let Some((need, help)) = need(scope, controller, install) else { continue };
        let host_network = match install {
            Install::Pods(workload, _) => workload.pod().get("hostNetwork"),
            _ => install.pod_values(controller).get("hostNetwork"),
        };
        let (severity, outcome, cause, label) = if let Some(selector) =
            Installs::of(scope).install_on_fargate(controller, install)
        {
            (Severity::Error, "Fargate does not have", selector.place.clone(), "sends the pod to Fargate")
        } else if let Some(cause) = blocked_everywhere(scope, controller).filter(|_| host_network.is("true").is_no()) {
            (Severity::Warning, "no node in the tree lets a pod reach", cause, "the hop limit is 1")
        } else {
            continue;
        };
        let condition = if severity == Severity::Error { "" } else { " unless it runs on other nodes" };
        let message = format!(
            "{} asks the instance metadata service for {need}, which {outcome}, so it fails{condition}",
            controller.name()
        );
        findings.report(severity, install.place(), message).related(cause, label).object(install.label()).help(help);
    }
}

/// What it is certain to ask for, and how to spare it that.
fn need<'a>(scope: &Scope<'a>, controller: Controller, install: Install<'a>) -> Option<(&'static str, String)> {
    let lacks = |key, flag| {
        let setting = install.setting(key, flag);
        setting.node().str_or("") == Some("")
    };
    match controller {
        Controller::LoadBalancer if lacks("vpcId", "--aws-vpc-id") && lacks("vpcTags", "--aws-vpc-tags") => {
            Some(("its VPC", install.how_to_set("vpcId", "--aws-vpc-id", "VPC_ID") + ", and give it the region too"))
        }
        Controller::LoadBalancer | Controller::Karpenter | Controller::Ebs
            if lacks_credentials(scope, controller, install) =>
        {
            Some((
                "credentials",
                format!("give its service account a role, by `{ROLE_ANNOTATION}` or, off Fargate, by Pod Identity"),
            ))
        }
        _ => None,
    }
}

fn lacks_credentials<'a>(scope: &Scope<'a>, controller: Controller, install: Install<'a>) -> bool {
    let values = install.pod_values(controller);
    let lacks_own = match install {
        Install::Stated(_) => false,
        Install::Addon(addon) => !addon.has_credentials,
        Install::Chart(_) => {
            values.at("serviceAccount.create").bool_or(true) == Some(true)
                && values.at("serviceAccount.annotations").get(ROLE_ANNOTATION).is_absent()
                && ["env", "envFrom", "envSecretName", "controller.env", "controller.envFrom"]
                    .iter()
                    .all(|key| values.at(key).is_absent())
        }
        Install::Pods(workload, _) => {
            Credentials::of(scope)
                .account_of(workload)
                .is_some_and(|account| account.annotations().get(ROLE_ANNOTATION).is_absent())
                && ["AWS_ACCESS_KEY_ID", "AWS_ROLE_ARN", "AWS_SHARED_CREDENTIALS_FILE"]
                    .iter()
                    .all(|name| install.variable(name).is_absent())
        }
    };
    // A module that could not be read may make an association.
    let is_whole = scope.clusters.iter().all(|cluster| cluster.identities.is_complete)
        || !scope.inventory.doubts(Sought::Anywhere);
    lacks_own
        && is_whole
        && install
            .account(controller)
            .is_some_and(|name| !Credentials::of(scope).may_have_role(install.namespace(), name))
}

/// One of the settings that keep pods from the service, if all known nodes have such a one.
fn blocked_everywhere(scope: &Scope<'_>, controller: Controller) -> Option<Place> {
    let is_shown = scope.cluster_is(|cluster| !cluster.in_auto_mode() & cluster.shows_nodes().into());
    let groups = scope.clusters.iter().flat_map(|cluster| &cluster.node_groups);
    let of_groups = groups.map(|group| {
        group
            .metadata_hop_limit
            .clone()
            .map(|limit| (limit.value, if limit.is_default() { group.place.clone() } else { limit.place }))
    });
    // Karpenter never runs on its own nodes.
    let classes =
        scope.inventory.of_kind("karpenter.k8s.aws", "EC2NodeClass").filter(|_| controller != Controller::Karpenter);
    let of_classes =
        classes.map(|(_, class)| NodeClass(class).metadata_hop_limit().map(|limit| (limit.value, limit.place)));
    let mut limits = of_groups.chain(of_classes).map(|limit| limit.filter(|(hops, _)| *hops <= 1));
    let (_, first) = limits.next().filter(|_| is_shown.is_yes() && scope.has_whole_cluster())??;
    limits.all(|limit| limit.is_some()).then_some(first)
}
