//! A node group's image and the way in which its nodes start do not go together.

use super::{ClusterConfig, Defined, EKSCTL, Faults, Outcome};
use crate::model::eksctl::{Group, is_blank, is_used};
use crate::model::{Os, Version};
use crate::syntax::{Dialect, FaultKind, Node, Shape};

const OVERRIDE: &str = "overrideBootstrapCommand";

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    for group in config.groups() {
        let (family, has_image) = (group.at("amiFamily"), is_used(group.at("ami")));
        if has_image {
            faults.require(group.node, "amiFamily", "a group with `ami`");
        }
        match group.os() {
            Some(Os::Bottlerocket) => {
                faults.forbid(group.node, &format!("preBootstrapCommands {OVERRIDE}"), family, "with Bottlerocket")
            }
            Some(Os::AmazonLinux2 | Os::Ubuntu) if has_image => {
                faults.require(group.node, OVERRIDE, "an `ami` of this family");
            }
            Some(Os::AmazonLinux2023) if is_script(group.at(OVERRIDE)) => {
                let help = "write a nodeadm `NodeConfig` here, and move shell commands to `preBootstrapCommands`";
                faults.field(group.node, OVERRIDE, "is no YAML map, as Amazon Linux 2023 needs", help);
            }
            _ => {}
        }
        if group.managed {
            check_managed(group, faults);
        } else {
            check_self_managed(group, defined, faults);
        }
    }
}

fn is_script(text: Node<'_>) -> bool {
    // A script is full of `$VARIABLES`, which are no sign of a template here.
    let is_plain = text.written().is_some_and(|text| text.starts_with("#!")) || !text.is_unknown();
    text.embedded().filter(|_| is_plain).is_some_and(|file| {
        file.faults.iter().any(|fault| fault.kind == FaultKind::Malformed)
            || file.documents(Dialect::Kubectl).next().is_some_and(|document| document.shape() != Shape::Map)
    })
}

fn check_managed(group: Group<'_>, faults: &mut Faults<'_>) {
    let (node, family) = (group.node, group.at("amiFamily"));
    if group.at("ami").str().is_some_and(|image| !image.is_empty() && !image.starts_with("ami-")) {
        faults.field(node, "ami", "is no image id", "write an id that starts with `ami-`, or remove it");
    }
    faults.exclusive(node, "ami", "ssh.enableSsm releaseVersion");
    if group.at("maxPodsPerNode").int() > Some(0) {
        faults.exclusive(node, "ami", "maxPodsPerNode");
    }
    match group.os() {
        Some(Os::Windows) => faults.forbid(node, &format!("ami {OVERRIDE}"), family, "in a managed Windows group"),
        Some(Os::AmazonLinux2 | Os::Ubuntu) if is_blank(group.at("ami")) => {
            faults.forbid(node, OVERRIDE, family, "with this family and no `ami`")
        }
        Some(Os::Bottlerocket) => {
            let keys = "cluster-certificate api-server cluster-name cluster-dns-ip node-labels node-taints";
            faults.forbid(
                group.at("bottlerocket.settings.kubernetes"),
                keys,
                family,
                "in a managed group, where EKS sets it",
            );
            // SSH turns the admin container on.
            let causes = ["bottlerocket.enableAdminContainer", "ssh.allow"].map(|path| group.at(path));
            let cause = if causes[0].is_set() { Some(causes[0]) } else { Some(causes[1]).filter(|ssh| is_used(*ssh)) };
            let setting = group.at("bottlerocket.settings.host-containers.admin.enabled");
            if let Some(cause) = cause.filter(|_| setting.is_set()) {
                let fault = "the admin container is switched both here and under `settings`";
                faults.between(&cause.place(), &setting.place(), fault, "remove the one under `settings`");
            }
        }
        _ => {}
    }
}

fn check_self_managed(group: Group<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let (node, family, settings) = (group.node, group.at("amiFamily"), group.at("bottlerocket.settings.kubernetes"));
    match group.os() {
        Some(Os::Bottlerocket) => {
            if !matches!(settings.shape(), Shape::Map | Shape::Absent) && !settings.is_unknown() {
                faults.field(
                    node,
                    "bottlerocket.settings.kubernetes",
                    "is no map",
                    "write its settings as keys below it",
                );
            }
            faults.forbid(
                settings,
                "node-labels node-taints max-pods",
                family,
                "here, since the group has a field for it",
            );
            faults.exclusive(node, "clusterDNS", "bottlerocket.settings.kubernetes.cluster-dns-ip");
        }
        Some(_) => faults.forbid(node, "bottlerocket", family, "unless `amiFamily` is Bottlerocket"),
        None => {}
    }
    if matches!(group.os(), Some(Os::Bottlerocket | Os::Windows)) {
        faults.forbid(node, "kubeletExtraConfig", family, "with this family");
    }
    let own = "kind apiVersion address clusterDomain authentication authorization serverTLSBootstrap";
    for key in own.split(' ').filter(|key| group.at("kubeletExtraConfig").get(key).is_set()) {
        faults.field(group.at("kubeletExtraConfig"), key, "is eksctl's own to set", "remove it");
    }
    let is_docker = matches!(group.at("containerRuntime").str(), Some("dockerd" | "docker"));
    let outcome = match &defined.cluster.version {
        _ if !is_docker || group.written_os() == Some(Os::AmazonLinux2023) => Some(EKSCTL),
        Some(version) => (version.value >= Version(24)).then_some(EKSCTL),
        None => Some(Outcome::warning("eksctl refuses it from Kubernetes 1.24 on")),
    };
    faults.by(outcome).one_of(node, "containerRuntime", "containerd");
    faults.exclusive(node, OVERRIDE, "containerRuntime");
}
