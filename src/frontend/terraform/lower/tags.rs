//! The tags by which Karpenter may find the subnets and security groups of a program.

use crate::frontend::terraform::program::{Program, Resource};
use crate::model::{DISCOVERY_TAG, Tags};
use crate::syntax::{Node, Value};

const KINDS: [&str; 2] = ["aws_subnet", "aws_security_group"];

pub(super) fn all(program: &Program) -> Tags {
    let [subnets, security_groups] = KINDS.map(|kind| {
        let default = kind.replace("aws_", "aws_default_");
        let own = program.of_kind(kind).chain(program.of_kind(&default)).flat_map(|(_, resource)| {
            let defaults = program.provider(resource).map(|provider| provider.values.at("default_tags.tags"));
            [resource.values.get("tags")].into_iter().chain(defaults).map(|tags| tags.to_value(&resource.head))
        });
        let added = program.of_kind("aws_ec2_tag").filter_map(|(_, tag)| added(program, tag, kind));
        own.chain(added).filter(may_be_selected).collect()
    });
    Tags { subnets, security_groups }
}

fn may_be_selected(tags: &Value) -> bool {
    let is_cluster_tag = |key: Node<'_>| key.written().is_some_and(|key| key.starts_with("kubernetes.io/cluster/"));
    !tags.node().get(DISCOVERY_TAG).is_absent() || tags.node().entries().any(|(key, _)| is_cluster_tag(key))
}

/// What an `aws_ec2_tag` may give a resource of this kind.
fn added(program: &Program, tag: &Resource, kind: &str) -> Option<Value> {
    let [target, key, value] = ["resource_id", "key", "value"].map(|name| tag.values.get(name));
    let tagged = KINDS.into_iter().find(|kind| program.origin(&target, kind).is_some());
    if tagged.is_some_and(|tagged| tagged != kind) || key.str().is_some_and(|key| key != DISCOVERY_TAG) {
        return None;
    }
    let known = tagged.and(key.str()).map(|key| (value.key(&key), value.to_value(&tag.head)));
    let is_open = known.is_none();
    Some(Value::map(Vec::from_iter(known), is_open, tag.head.clone()))
}
