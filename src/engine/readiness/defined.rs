//! The subjects that a cluster's definition holds, and the credentials that its upgrade runs under.

use super::steps::first_release;
use super::subject::{CONTROL_PLANE, Subject};
use crate::model::anywhere::{Anywhere, MachineGroup, Provider, Role};
use crate::model::{Addon, Cluster, NodeGroup, Session, Support, Version, Wait};
use crate::syntax::{Node, Place};

/// The add-ons that a cluster has unless it is made without them.
const DEFAULT_ADDONS: [&str; 3] = ["coredns", "kube-proxy", "vpc-cni"];
/// A cluster that runs this version or a later one has no nodes of Amazon Linux 2 that EKS picked the image for.
const FIRST_WITHOUT_AL2: Version = Version(33);

/// `is_listed_elsewhere` says whether another definition of the same cluster has an add-on.
pub(super) fn subjects(
    cluster: &Cluster,
    from: Option<Version>,
    to: Version,
    is_listed_elsewhere: impl Fn(&str) -> bool,
) -> Vec<Subject> {
    match cluster.anywhere() {
        Some(anywhere) if anywhere.cluster.is_none() => Vec::new(),
        Some(anywhere) => of_anywhere(anywhere, from, to),
        None => of_eks(cluster, from, to, is_listed_elsewhere),
    }
}

fn version_unknown(place: Place) -> Subject {
    Subject::unknown(CONTROL_PLANE, place, "the files do not give its version, so the steps on the way are not known")
        .help("state `kubernetes-version` in .ekslint.yaml")
}

fn beyond_tables(name: impl Into<String>, place: Place, to: Version) -> Subject {
    Subject::unknown(name, place, format!("ekslint's tables do not have Kubernetes {to}"))
}

fn of_eks(
    cluster: &Cluster,
    from: Option<Version>,
    to: Version,
    is_listed_elsewhere: impl Fn(&str) -> bool,
) -> Vec<Subject> {
    let is_listed = Support::on_eks().iter().any(|support| support.version == to);
    let head = || cluster.place.clone();
    let place = cluster.version.as_ref().map_or_else(head, |version| version.place.clone());
    let groups = cluster.node_groups.iter().map(|group| node_group(group, cluster, from, to, is_listed));
    let mut subjects: Vec<_> = groups.chain(cluster.addons.iter().map(|own| addon(own, to))).collect();
    // Resources that add to a cluster which is made elsewhere answer only for themselves.
    if !cluster.is_made_here && cluster.eksctl().is_none() {
        return subjects;
    }

    subjects.push(match from {
        None => version_unknown(place),
        Some(_) if is_listed => Subject::ready(CONTROL_PLANE, place, format!("EKS offers {to}")),
        Some(_) => beyond_tables(CONTROL_PLANE, place, to),
    });
    if cluster.in_auto_mode().is_yes() {
        let place = cluster.auto_mode.as_ref().map_or_else(head, |mode| mode.place.clone());
        subjects.push(Subject::ready("Auto Mode", place, "EKS replaces its nodes and its controllers by itself"));
    }
    let mut unread = Vec::new();
    if cluster.has_unknown_nodes {
        unread.push(Subject::unknown("other nodes", head(), "the cluster may have nodes that could not be read"));
    }
    if cluster.has_unknown_addons {
        unread.push(Subject::unknown("other add-ons", head(), "the cluster may have add-ons that could not be read"));
    }
    let has_defaults = cluster.default_addons.as_ref().is_none_or(|comes| comes.value);
    if has_defaults && !cluster.in_auto_mode().is_yes() {
        let unlisted =
            DEFAULT_ADDONS.into_iter().filter(|name| cluster.addon(name).is_none() && !is_listed_elsewhere(name));
        unread.extend(unlisted.map(|name| unpinned(name, head(), to)));
    }
    // These have no line of their own, so no finding is about them.
    subjects.extend(unread.into_iter().map(|subject| Subject { lines: Vec::new(), ..subject }));
    subjects
}

fn node_group(group: &NodeGroup, cluster: &Cluster, from: Option<Version>, to: Version, is_listed: bool) -> Subject {
    let name = group.name.as_ref().map_or("node group".to_owned(), |name| format!("node group {}", name.value));
    let place = group.place.clone();
    let family = group.family().filter(|family| !family.is_default());
    let is_clusters = |own: &Place| cluster.version.as_ref().is_some_and(|its| its.place.span() == own.span());
    let pin = group.kubelet().filter(|own| !is_clusters(&own.place));
    let stays =
        pin.as_ref().map(|own| format!(", and its nodes stay at {} until their own version is raised", own.value));
    let stays = stays.unwrap_or_default();

    let subject = match &family {
        _ if group.custom_image => Subject::unknown(name, place, "it may bring an image of its own")
            .help(format!("have an image for {to}, and see that its user data still fits")),
        _ if !is_listed => beyond_tables(name, place, to),
        _ if group.written.is_unknown("amiType") => Subject::unknown(name, place, "its image type is not known")
            .help("ask `aws eks describe-nodegroup` for its `amiType`"),
        _ if group.written.is_unknown("version") && from.is_some() => {
            Subject::unknown(name, place, "the version that its nodes are held at is not known")
                .help("ask `aws eks describe-nodegroup` for its `version`")
        }
        Some(family) => Subject::ready(name, place, format!("{} has images for {to}{stays}", family.value.name)),
        None if group.ami_type.is_some() || group.image_family.as_ref().is_some_and(|own| !own.is_default()) => {
            Subject::unknown(name, place, "ekslint's tables do not have its image family")
        }
        None if from >= Some(FIRST_WITHOUT_AL2) || to < FIRST_WITHOUT_AL2 => {
            Subject::ready(name, place, format!("the default image family has images for {to}{stays}"))
        }
        None => {
            let message =
                "the files do not give its image family, and an older group has Amazon Linux 2, which ends with 1.32";
            Subject::unknown(name, place, message).help("ask `aws eks describe-nodegroup` for its `amiType`")
        }
    };
    let lines = [family.map(|own| own.place), pin.map(|own| own.place), group.release_kubelet().map(|own| own.place)];
    subject.with_lines(lines.into_iter().flatten())
}

fn ask_eks(to: Version) -> String {
    format!("`aws eks describe-addon-versions --kubernetes-version {to} --addon-name NAME` lists those that fit")
}

fn unpinned(name: &str, place: Place, to: Version) -> Subject {
    let message = "the files do not give the version that runs, and EKS never raises it by itself";
    Subject::unknown(format!("add-on {name}"), place, message).help(ask_eks(to))
}

fn addon(addon: &Addon, to: Version) -> Subject {
    let name = format!("add-on {}", addon.name.value);
    let Some(version) = addon.version.as_ref().filter(|version| version.value != "latest") else {
        return unpinned(&addon.name.value, addon.name.place.clone(), to);
    };
    let place = version.place.clone();
    match addon.kube_proxy_version().map(|own| own.value) {
        Some(own) if own == to => Subject::ready(name, place, format!("it is the one for {to}")),
        Some(own) => Subject::ready(name, place, format!("{own} may trail a control plane of {to}"))
            .help(format!("raise it to {to} after the nodes")),
        None => Subject::unknown(name, place, format!("only EKS knows whether it offers this version for {to}"))
            .help(ask_eks(to)),
    }
}

fn of_anywhere(anywhere: &Anywhere, from: Option<Version>, to: Version) -> Vec<Subject> {
    let place = anywhere.spec().get("kubernetesVersion").place();
    let least = first_release(to).map(|minor| format!("the first release with {to} is 0.{minor}"));
    let is_listed = |minor| Support::on_anywhere().iter().any(|support| support.releases.contains(&minor));
    let plane = match (&least, anywhere.release()) {
        _ if from.is_none() => version_unknown(place),
        (None, _) => beyond_tables(CONTROL_PLANE, place, to),
        (Some(_), Some(release)) if is_listed(release.value.minor) => {
            Subject::ready(CONTROL_PLANE, place, format!("EKS Anywhere {} has {to}", release.value))
        }
        (Some(least), _) => {
            Subject::unknown(CONTROL_PLANE, place, "the files give no release of EKS Anywhere that ekslint knows")
                .help(least)
        }
    };
    let mut subjects = vec![Subject { least, ..plane }];
    subjects.extend(anywhere.groups().map(|group| machines(anywhere, group, to)));
    if anywhere.provider() == Some(Provider::Tinkerbell) {
        subjects.extend(anywhere.groups().filter_map(|group| spare_hardware(anywhere, group)));
    }
    subjects
}

fn group_name(group: MachineGroup<'_>) -> String {
    match group.role {
        Role::ControlPlane => "control plane machines".to_owned(),
        Role::Etcd => "etcd machines".to_owned(),
        Role::Worker => format!("worker group {}", group.name().unwrap_or_default()),
    }
}

fn machines(anywhere: &Anywhere, group: MachineGroup<'_>, to: Version) -> Subject {
    let machine = group.machine();
    let images = ["template", "template.name", "image.name", "osImageURL", "amiID"].map(|path| machine.at(path));
    let images = images.into_iter().chain([anywhere.datacenter().get("osImageURL")]).filter(|image| image.is_set());
    let images: Vec<_> = images.map(Node::place).collect();
    let place = group.node.get("name").or(group.node.get("machineGroupRef")).key_place();
    let comes_with_release = match anywhere.provider() {
        Some(Provider::Docker) => true,
        Some(Provider::Vsphere) => images.is_empty() && group.os_family() == Some("bottlerocket"),
        _ => false,
    };
    let subject = if comes_with_release {
        Subject::ready(group_name(group), place, "their image comes with the release of EKS Anywhere")
    } else {
        Subject::unknown(group_name(group), place, format!("the files do not show that an image for {to} is at hand"))
    };
    let own = [group.node.get("kubernetesVersion"), machine.get("osFamily")];
    subject.with_lines(images).with_lines(own.into_iter().filter(|node| node.is_set()).map(Node::place))
}

fn spare_hardware(anywhere: &Anywhere, group: MachineGroup<'_>) -> Option<Subject> {
    let name = format!("spare hardware for {}", group_name(group));
    let place = group.hardware_selectors().next()?.key_place();
    let strategy = group.node.get("upgradeRolloutStrategy");
    let surge = strategy.at("rollingUpdate.maxSurge").int_or(1);
    let subject = if strategy.get("type").is("InPlace").is_yes() || surge == Some(0) {
        Subject::ready(name, place, "the upgrade adds no machine")
    } else if anywhere.has_whole_inventory && surge.is_some() {
        Subject::ready(name, place, "the hardware file shows enough machines to spare")
    } else {
        Subject::unknown(
            name,
            place,
            "a rolling upgrade needs machines to spare, and no whole hardware file shows them",
        )
    };
    Some(subject.with_lines(group.hardware_selectors().map(Node::key_place)))
}

/// `None` for credentials under which no part of an upgrade runs.
pub(super) fn credentials(session: &Session) -> Option<Subject> {
    let is_of_upgrade = |name: &str| !name.ends_with("create cluster") && !name.ends_with("delete cluster");
    let operations = || session.operations.iter().filter(|operation| is_of_upgrade(&operation.name));
    let name = format!("credentials of `{}`", operations().next()?.name);
    let place = session.place.clone();
    let subject = if operations().all(|operation| matches!(operation.wait, Wait::AtMost(_))) {
        Subject::ready(name, place, "they outlast the timeouts of what runs under them")
    } else {
        Subject::unknown(name, place, "nothing bounds how long they are needed")
    };
    let lines = operations().map(|operation| operation.place.clone()).chain([session.lifetime.place.clone()]);
    Some(subject.with_lines(lines))
}
