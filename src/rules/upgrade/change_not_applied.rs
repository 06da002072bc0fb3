//! An edit of a `ClusterConfig` that no eksctl command carries out.

use super::{paired, unchanged};
use crate::finding::Findings;
use crate::model::Defined;
use crate::model::eksctl::is_used;
use crate::rules::faults::{Faults, Outcome};

const FIXED: &str = "kubernetesNetworkConfig.ipFamily=IPv4 kubernetesNetworkConfig.serviceIPv4CIDR vpc.id vpc.cidr=192.168.0.0/16 \
    iam.serviceRoleARN accessConfig.bootstrapClusterCreatorAdminPermissions=true outpost availabilityZones vpc.subnets vpc.nat.gateway=Single privateCluster";
const FIXED_IN_GROUP: &str = "instanceType=m5.large instanceTypes instancesDistribution.instanceTypes instanceSelector amiFamily=AmazonLinux2023 ami \
    volumeSize=80 volumeType=gp3 volumeIOPS volumeThroughput volumeEncrypted volumeKmsKeyID additionalVolumes subnets availabilityZones \
    privateNetworking spot iam ssh preBootstrapCommands overrideBootstrapCommand";

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let Some(new) = defined.cluster.eksctl() else { return };
    if let Some(old) = defined.replaces.and_then(|old| old.eksctl()) {
        let faults = &mut Faults::new(
            findings,
            Outcome::warning("the file is now of another cluster, and the old one stays if it exists"),
        );
        unchanged(faults, [old.0, new.0], "metadata.name metadata.region", "give a new cluster a new file");
    }
    let Some(old) = defined.before.and_then(|old| old.eksctl()) else { return };
    let faults = &mut Faults::new(
        findings,
        Outcome::warning("no eksctl command applies that, so the file drifts from a cluster that runs"),
    );
    let both = |path| [old.at(path), new.at(path)];
    unchanged(faults, [old.0, new.0], FIXED, "undo it, or create a new cluster");
    if is_used(old.at("secretsEncryption.keyARN")) {
        unchanged(faults, [old.0, new.0], "secretsEncryption.keyARN", "keep the key; KMS can rotate it");
    }
    for groups in ["nodeGroups", "managedNodeGroups"].into_iter().flat_map(|key| paired(both(key), "name")) {
        unchanged(faults, groups, FIXED_IN_GROUP, "give the group a new name, create it, and delete the old one");
    }
    for profiles in paired(both("fargateProfiles"), "name") {
        unchanged(
            faults,
            profiles,
            "selectors subnets podExecutionRoleARN",
            "give the profile a new name, create it, and delete the old one",
        );
    }
    for entries in paired(both("accessConfig.accessEntries"), "principalARN") {
        unchanged(faults, entries, "type=STANDARD", "delete the entry, and create it again");
    }
}
