//! The resources of the aws, awsx and eks packages.

use super::cni;
use super::stack::Record;
use crate::finding::Cause;
use crate::frontend::infrastructure::eks::Part;
use crate::frontend::infrastructure::{Payload, Term};
use crate::syntax::{Fact, Value};

pub(super) const CLUSTER: &str = "aws:eks/cluster:Cluster";
pub(super) const COMPONENT: &str = "eks:index:Cluster";

/// The inputs of the component, and where the cluster that it makes has them.
const PASSED_ON: [(&str, &[&str]); 11] = [
    ("name", &["name"]),
    ("version", &["version"]),
    ("kubernetesServiceIpAddressRange", &["kubernetesNetworkConfig", "serviceIpv4Cidr"]),
    ("ipFamily", &["kubernetesNetworkConfig", "ipFamily"]),
    ("endpointPublicAccess", &["vpcConfig", "endpointPublicAccess"]),
    ("endpointPrivateAccess", &["vpcConfig", "endpointPrivateAccess"]),
    ("publicAccessCidrs", &["vpcConfig", "publicAccessCidrs"]),
    ("authenticationMode", &["accessConfig", "authenticationMode"]),
    ("autoMode", &["computeConfig"]),
    ("autoMode", &["storageConfig", "blockStorage"]),
    ("autoMode", &["kubernetesNetworkConfig", "elasticLoadBalancing"]),
];

/// With `is_expanded`, components are left to the resources that they have made.
pub(super) fn payload(record: &Record, is_expanded: bool) -> Payload {
    let part = |part| Payload::Part(part, record.inputs.value());
    let range = || record.inputs.get("cidrBlock").value().node().fact();
    match record.kind.as_str() {
        CLUSTER => Payload::Cluster(record.inputs.value(), record.sources_of(&["vpcConfig"])),
        "aws:eks/fargateProfile:FargateProfile" => part(Part::FargateProfile),
        "aws:eks/nodeGroup:NodeGroup" => part(Part::NodeGroup),
        "aws:eks/addon:Addon" => part(Part::Addon),
        "aws:eks/accessEntry:AccessEntry" => part(Part::AccessEntry),
        "aws:eks/accessPolicyAssociation:AccessPolicyAssociation" => part(Part::AccessPolicy),
        "aws:eks/podIdentityAssociation:PodIdentityAssociation" => part(Part::PodIdentityAssociation),
        "aws:ec2/vpc:Vpc" => Payload::Vpc(range()),
        "aws:ec2/subnet:Subnet" => Payload::InVpc(record.sources_of(&["vpcId"]), None),
        "aws:ec2/vpcIpv4CidrBlockAssociation:VpcIpv4CidrBlockAssociation" => {
            Payload::InVpc(record.sources_of(&["vpcId"]), range())
        }
        "aws:autoscaling/group:Group" | "aws:cloudformation/stack:Stack" => Payload::Machines,
        "aws-native:eks:Cluster" | "aws-native:eks:Nodegroup" | "aws-native:eks:FargateProfile" => Payload::Unread(
            Cause::Unsupported,
            "a resource of the aws-native package",
            "state its `region`, `kubernetes-version` and `fargate` in .ekslint.yaml",
        ),
        _ if is_expanded => Payload::Nothing,
        "eks:index:NodeGroup" | "eks:index:NodeGroupV2" => Payload::Machines,
        "eks:index:ManagedNodeGroup" => part(Part::NodeGroup),
        "eks:index:Addon" => part(Part::Addon),
        "awsx:ec2/vpc:Vpc" if ["cidrBlock", "ipv4IpamPoolId"].iter().all(|key| record.inputs.get(key).is_null()) => {
            Payload::Vpc("10.0.0.0/16".parse().ok().map(|net| Fact::new(net, record.head.clone())))
        }
        "awsx:ec2/vpc:Vpc" => Payload::Vpc(range()),
        COMPONENT => {
            let given = PASSED_ON.iter().map(|(input, path)| (record.inputs.get(input), path));
            let empty = Value::map(Vec::new(), false, record.head.clone());
            let inputs = given.filter(|(value, _)| !value.is_null());
            let cluster = inputs.fold(empty, |map, (value, path)| map.with(path, Some(value.value())));
            Payload::Cluster(cluster, record.sources_of(&["vpcId", "subnetIds", "privateSubnetIds", "publicSubnetIds"]))
        }
        _ => Payload::Nothing,
    }
}

/// What `eks:Cluster` makes besides the cluster.
pub(super) fn made_by_component(record: &Record, version: Option<&semver::Version>) -> Vec<Payload> {
    let mut made = Vec::new();
    let fargate = record.inputs.get("fargate").value();
    let (fargate, place) = (fargate.node(), fargate.node().place());
    if !fargate.is_absent() && fargate.bool() != Some(false) {
        let map = |key: &str, value| Term::Map(vec![(Value::text(key, place.clone()), value)], place.clone());
        let usual = ["default", "kube-system"].map(|name| map("namespace", Term::text(name, place.clone())));
        let profile = match fargate.get("selectors").is_absent() {
            true => map("selectors", Term::List(usual.into(), place.clone())).value(),
            false => fargate.to_value(),
        };
        made.push(Payload::Part(Part::FargateProfile, profile));
    }
    if version.is_some_and(|version| version.major < 3) && record.inputs.get("useDefaultVpcCni").switch().value.is_no()
    {
        made.push(cni::images(record, version, &record.inputs.get("vpcCniOptions")));
    }
    made
}
