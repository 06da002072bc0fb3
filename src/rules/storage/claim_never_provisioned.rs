//! A claim has no class, or nothing serves its class.

use crate::finding::Findings;
use crate::model::{Claim, Cluster, Controller, Driver, Install, Installs, Scope, Sought, Version, Volumes};
use crate::rules::references::slips;
use crate::syntax::Fact;

/// From this version on, a new cluster's `gp2` is not the default class.
const NO_DEFAULT_SINCE: Version = Version(30);

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    // At a place that gets a finding from both, the warning about a slip speaks for the info.
    slips::check("claim-never-provisioned", scope, findings);
    for claim in Volumes::of(scope).dynamic_claims().filter(|_| scope.is_on_eks()) {
        match Volumes::of(scope).provisioning(claim) {
            Some(class) => check_driver(scope, claim, &class.driver, findings),
            None => check_class(scope, claim, findings),
        }
    }
}

fn check_class<'a>(scope: &Scope<'a>, claim: Claim<'a>, findings: &mut Findings) {
    let makes_classes = |install: Install<'_>| {
        let values = install.values();
        matches!(install, Install::Addon(_) | Install::Chart(_))
            && (!values.get("storageClasses").is_absent()
                || !values.at("defaultStorageClass.enabled").is("true").is_no())
    };
    if scope.inventory.doubts(Sought::Anywhere)
        || [Controller::Ebs, Controller::Efs]
            .into_iter()
            .flat_map(|driver| Installs::of(scope).installs(driver))
            .any(makes_classes)
    {
        return;
    }
    if let Some(name) = claim.class_name().str() {
        if scope.has_whole_cluster() && scope.has_object("StorageClass", None, name).is_no() {
            findings
                .info(
                    claim.place(),
                    format!(
                        "nothing creates storage class `{name}`, so the claim stays Pending unless it exists already"
                    ),
                )
                .object(claim.owner.label())
                .caused_by(name)
                .help(format!("create it, or list `StorageClass/{name}` under `existing-objects`"));
        }
    } else if let Some(version) = scope.facts.version.as_ref().filter(|version| version.value >= NO_DEFAULT_SINCE)
        && Volumes::of(scope).default_storage_classes().is_empty()
        && !scope.facts.lists_object("StorageClass", None, None)
    {
        findings
            .warning(claim.place(), format!("the claim names no class, and a cluster that is created at {NO_DEFAULT_SINCE} or later has no default one, so it stays Pending unless one is made elsewhere"))
            .related(version.place.clone(), "the cluster's version")
            .object(claim.owner.label())
            .only_first_deploy()
            .caused_by("no default class")
            .help("set `storageClassName`, or annotate a class with `storageclass.kubernetes.io/is-default-class: \"true\"`");
    }
}

fn check_driver(scope: &Scope<'_>, claim: Claim<'_>, driver: &Fact<Driver>, findings: &mut Findings) {
    let auto_mode = scope.cluster_is(Cluster::in_auto_mode);
    let has_only_auto_mode = auto_mode.is_yes()
        && scope.cluster_is(|cluster| (cluster.node_groups.is_empty() && !cluster.has_unknown_nodes).into()).is_yes();
    let (fault, help) = match driver.value.controller() {
        None if auto_mode.is_no() && scope.has_whole_cluster() => (
            "its provisioner is Auto Mode's, and the cluster is not in Auto Mode".to_owned(),
            "use `ebs.csi.aws.com`, with the add-on `aws-ebs-csi-driver`".to_owned(),
        ),
        Some((Controller::Ebs, _))
            if has_only_auto_mode && Installs::of(scope).installs(Controller::Karpenter).is_empty() =>
        {
            (
                "Auto Mode's nodes take only volumes of `ebs.csi.eks.amazonaws.com`".to_owned(),
                "use a class with `provisioner: ebs.csi.eks.amazonaws.com`".to_owned(),
            )
        }
        Some((controller, name))
            if (Installs::of(scope).has_controller(controller) | scope.has_object("CSIDriver", None, name)).is_no() =>
        {
            let name = controller.name();
            (format!("nothing installs `{name}`"), format!("add the add-on `{name}`, or list it under `installed`"))
        }
        _ => return,
    };
    findings
        .warning(
            claim.place(),
            format!("the claim's class has no driver: {fault}, so it stays Pending unless that is mended elsewhere"),
        )
        .related(driver.place.clone(), "the class's provisioner")
        .related(scope.clusters.first().map(|cluster| cluster.place.clone()).unwrap_or_default(), "the cluster")
        .object(claim.owner.label())
        .caused_by(fault)
        .help(help);
}
