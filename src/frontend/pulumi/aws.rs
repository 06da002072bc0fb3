//! The resources of the aws, awsx and eks packages.

use std::collections::BTreeSet;

use super::cni;
use super::stack::Record;
use crate::finding::Cause;
use crate::frontend::infrastructure::{Described, Kind, Links, Part, Payload, Term};
use crate::syntax::{Place, Value};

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
    let is_unset = |key| record.inputs.get(key).is_null();
    match record.kind.as_str() {
        // The provider sends this default itself.
        CLUSTER if is_unset("bootstrapSelfManagedAddons") && !record.exists => {
            let default = Value::bool(true, Place::default());
            Payload::Aws(Kind::Cluster, described(record).with(&["bootstrapSelfManagedAddons"], Some(default)))
        }
        kind if let Some(kind) = Kind::in_pulumi(kind) => Payload::Aws(kind, described(record)),
        "aws:cloudformation/stack:Stack" => Payload::Aws(Kind::Machines, described(record)),
        "aws-native:eks:Cluster" | "aws-native:eks:Nodegroup" | "aws-native:eks:FargateProfile" => Payload::Unread(
            Cause::Unsupported,
            "a resource of the aws-native package",
            "state its `region`, `kubernetes-version` and `fargate` in .ekslint.yaml",
        ),
        _ if is_expanded => Payload::Nothing,
        "eks:index:NodeGroup" | "eks:index:NodeGroupV2" => Payload::Aws(Kind::Machines, described(record)),
        // The component picks the image that fits the instance types.
        "eks:index:ManagedNodeGroup" if is_unset("amiType") => {
            let picked = Value::unknown(record.head.clone());
            Payload::Aws(Kind::Part(Part::NodeGroup), described(record).with(&["amiType"], Some(picked)))
        }
        "eks:index:ManagedNodeGroup" => Payload::Aws(Kind::Part(Part::NodeGroup), described(record)),
        "eks:index:Addon" => Payload::Aws(Kind::Part(Part::Addon), described(record)),
        "awsx:ec2/vpc:Vpc" if is_unset("cidrBlock") && is_unset("ipv4IpamPoolId") => {
            let default = Value::text("10.0.0.0/16", record.head.clone());
            Payload::Aws(Kind::Vpc, described(record).with(&["cidrBlock"], Some(default)))
        }
        "awsx:ec2/vpc:Vpc" => Payload::Aws(Kind::Vpc, described(record)),
        COMPONENT => {
            let given = PASSED_ON.iter().map(|(input, path)| (record.inputs.get(input), path));
            let empty = Value::map(Vec::new(), false, record.head.clone());
            let inputs = given.filter(|(value, _)| !value.is_null());
            let cluster = inputs.fold(empty, |map, (value, path)| map.with(path, Some(value.value())));
            // With no network settings at all, there would be nothing to link.
            let cluster = cluster.with(&["vpcConfig", "vpcId"], Some(Value::unknown(record.head.clone())));
            let network = record.sources_of(&["vpcId", "subnetIds", "privateSubnetIds", "publicSubnetIds"]);
            Payload::Aws(Kind::Cluster, Described { value: cluster, links: Links::Among(network) })
        }
        _ => Payload::Nothing,
    }
}

/// A recorded state says only which resources each input comes from.
fn described(record: &Record) -> Described {
    let inputs: BTreeSet<_> = record.sources.iter().map(|(input, _)| input.as_str()).collect();
    let link = |described: Described, input| described.linked(input, record.sources_of(&[input]));
    inputs.into_iter().fold(Described::of(&record.inputs), link)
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
        made.push(Payload::Aws(Kind::Part(Part::FargateProfile), Described { value: profile, links: Links::None }));
    }
    if version.is_some_and(|version| version.major < 3) && record.inputs.get("useDefaultVpcCni").switch().value.is_no()
    {
        made.push(cni::images(record, version, &record.inputs.get("vpcCniOptions")));
    }
    made
}
