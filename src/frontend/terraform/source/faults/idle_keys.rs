//! Keys of a managed node group that terraform-aws-modules/eks reads, and then passes over because of another.
//!
//! Source: `aws_eks_node_group.this` in its `modules/eks-managed-node-group/main.tf`.

use super::keys::{RULE, key_place};
use crate::finding::Findings;
use crate::frontend::terraform::language::{Data, Keys, Val, merged};
use crate::frontend::terraform::source::evaluate::Evaluator;
use crate::syntax::Place;

/// The size of the disk of EKS's Linux images, in GiB.
const USUAL_DISK: i64 = 20;

impl Evaluator<'_> {
    pub(super) fn check_idle_keys(&mut self, instance: usize, findings: &mut Findings) {
        let Some(interface) = self.call(instance).interface.as_ref().filter(|_| self.is_given_by_user(instance)) else {
            return;
        };
        let Some(major) = interface.major().filter(|&major| major >= 18) else { return };
        let nowhere = Place::default();
        let groups = match interface.address {
            "terraform-aws-modules/eks/aws" => {
                let mut given = |name| self.given(instance, name).unwrap_or_else(|| Data::Null.at(&nowhere));
                let defaults = given("eks_managed_node_group_defaults");
                let groups = given("eks_managed_node_groups");
                groups.entries().map(|(_, group)| group.with(merged(&[defaults.clone(), group.clone()]))).collect()
            }
            "terraform-aws-modules/eks/aws//modules/eks-managed-node-group" => {
                let names = self.given_names(instance).into_iter();
                let entries = names.filter_map(|name| Some((name.clone(), self.given(instance, &name)?)));
                vec![Data::map(entries.collect(), Keys::Closed).at(&nowhere)]
            }
            _ => return,
        };
        for group in &groups {
            check_disk_size(group, major, findings);
            check_release_version(group, major, findings);
        }
    }
}

/// Whether a switch is on, where `default` is what it is if it is not set.
fn is_on(group: &Val, key: &str, default: bool) -> bool {
    let value = group.get(key);
    if value.is_null() { default } else { value.truth().is_yes() }
}

fn check_disk_size(group: &Val, major: u64, findings: &mut Findings) {
    let size = group.get("disk_size");
    let switch = if major == 18 { "create_launch_template" } else { "use_custom_launch_template" };
    let mappings = group.get("block_device_mappings");
    let sizes_no_disk = mappings.is_null()
        || (mappings.is_known()
            && mappings.entries().all(|(_, disk)| disk.at("ebs.volume_size").is_null())
            && mappings.items().is_empty());
    let is_idle = is_on(group, switch, true) && is_on(group, "create_launch_template", true) && sizes_no_disk;
    let Some(gibibytes) = size.int().filter(|&size| size > USUAL_DISK && is_idle) else { return };
    let message = format!(
        "`disk_size` is dropped in silence while the module makes a launch template, so the nodes do not get {gibibytes} GiB"
    );
    let mapping = format!("root = {{ device_name = \"/dev/xvda\", ebs = {{ volume_size = {gibibytes} }} }}");
    let help = format!("write `block_device_mappings = {{ {mapping} }}`; Bottlerocket keeps its data on `/dev/xvdb`");
    let finding = findings.under(RULE).warning(key_place("disk_size", &size), message);
    finding.related(size.place.clone(), "the size").discriminator("disk_size").help(help);
}

fn check_release_version(group: &Val, major: u64, findings: &mut Findings) {
    let version = group.get("ami_release_version");
    if version.str().is_some_and(|text| !text.is_empty()) && is_on(group, "use_latest_ami_release_version", major >= 21)
    {
        let message = "`ami_release_version` is dropped in silence while `use_latest_ami_release_version` is on, so each apply may replace the nodes";
        let finding = findings.under(RULE).warning(key_place("ami_release_version", &version), message);
        finding.discriminator("ami_release_version").help("set `use_latest_ami_release_version = false` beside it");
    }
}
