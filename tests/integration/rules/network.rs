//! Ranges and addresses that collide.

use crate::samples::cluster_config;
use crate::tree::{NONE, Tree, tree};

fn anywhere(name: &str, endpoint: &str) -> String {
    format!(
        "apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: Cluster
metadata: {{name: {name}}}
spec:
  datacenterRef: {{kind: VSphereDatacenterConfig, name: {name}}}
  controlPlaneConfiguration: {{endpoint: {{host: {endpoint}}}}}
  clusterNetwork:
    pods: {{cidrBlocks: [192.168.0.0/16]}}
    services: {{cidrBlocks: [10.96.0.0/12]}}
---
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: VSphereDatacenterConfig
metadata: {{name: {name}}}
spec: {{server: vcenter.example.com, network: /dc/network/workload}}
"
    )
}

fn lab(network: &str) -> Tree {
    tree(&format!("-- lab.yaml --\n{}-- .ekslint.yaml --\nnetworks:\n  - {network}", anywhere("lab", "172.16.0.10")))
}

#[test]
fn a_dhcp_range_is_an_error_on_the_machines_own_network_and_a_warning_on_another() {
    let report = lab("{name: workload, dhcp: [192.168.2.1-254]}").check(&[]);
    assert_eq!(report.of("cidr-dhcp-overlap"), ["error lab.yaml:8"]);
    assert_eq!(report.related("cidr-dhcp-overlap"), [".ekslint.yaml:2"]);
    assert_eq!(lab("{name: office, dhcp: [192.168.2.1-254]}").found("cidr-dhcp-overlap"), ["warning lab.yaml:8"]);
}

#[test]
fn one_shared_address_is_an_overlap_and_none_is_not() {
    assert_eq!(lab("{name: workload, dhcp: [10.111.255.255-10.112.0.9]}").found("cidr-dhcp-overlap").len(), 1);
    assert_eq!(lab("{name: workload, dhcp: [10.112.0.0-10.112.0.9]}").found("cidr-dhcp-overlap"), NONE);
}

#[test]
fn the_suggested_range_overlaps_nothing_known() {
    let tree = lab("{name: workload, dhcp: [192.168.2.1-254, 172.18.0.0/15]}");
    let report = tree.check(&[]);
    let suggested = report.only("cidr-dhcp-overlap")["help"].as_str().unwrap().rsplit(' ').next().unwrap();
    tree.edit("lab.yaml", "192.168.0.0/16", suggested);
    assert_eq!([tree.found("cidr-dhcp-overlap"), tree.found("cidr-overlap")], [NONE, NONE]);
}

#[test]
fn an_unstated_dhcp_range_is_mentioned_once() {
    let tree = tree(&format!("-- a.yaml --\n{}-- b.yaml --\n{}", anywhere("a", "10.0.0.1"), anywhere("b", "10.0.0.2")));
    assert_eq!(tree.found("cidr-dhcp-overlap"), ["info a.yaml:8"]);
    assert_eq!(tree.check(&["--dhcp-range", "10.0.1.0/24"]).of("cidr-dhcp-overlap"), NONE);
}

#[test]
fn pods_and_services_may_not_share_addresses() {
    let tree = lab("{name: workload}");
    assert_eq!(tree.found("cidr-overlap"), NONE);
    assert_eq!(tree.edit("lab.yaml", "10.96.0.0/12", "192.168.128.0/24").found("cidr-overlap"), ["error lab.yaml:8"]);
    assert_eq!(tree.edit("lab.yaml", "192.168.128.0/24", "\"${SERVICES}\"").found("cidr-overlap"), NONE);
}

#[test]
fn a_service_range_may_not_lie_in_the_vpc_that_eksctl_makes_by_default() {
    let config = cluster_config("a", "eu-west-1") + "kubernetesNetworkConfig: {serviceIPv4CIDR: 192.168.0.0/24}\n";
    assert_eq!(tree(&format!("-- a.yaml --\n{config}")).found("cidr-overlap"), ["error a.yaml:6"]);
    assert_eq!(tree(&format!("-- a.yaml --\n{config}vpc: {{id: vpc-0123}}")).found("cidr-overlap"), NONE);
}

#[test]
fn an_endpoint_conflicts_with_the_gateway_and_with_leases_that_are_not_reserved() {
    let found = |network| lab(network).found("endpoint-address-conflict");
    assert_eq!(found("{name: workload, gateway: 172.16.0.10}"), ["error lab.yaml:6"]);
    assert_eq!(found("{name: workload, dhcp: [172.16.0.2-99]}"), ["warning lab.yaml:6"]);
    assert_eq!(found("{name: workload, dhcp: [172.16.0.2-99], reserved: [172.16.0.10]}"), NONE);
}

#[test]
fn two_clusters_may_not_share_an_endpoint_but_two_definitions_of_one_may() {
    let found = |other| {
        let files = format!("-- a.yaml --\n{}-- b.yaml --\n{}", anywhere("a", "10.0.0.9"), anywhere(other, "10.0.0.9"));
        tree(&files).found("endpoint-address-conflict")
    };
    assert_eq!(found("b"), ["error b.yaml:6"]);
    assert_eq!(found("a"), NONE);
}
