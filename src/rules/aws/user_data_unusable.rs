//! User data that EKS refuses, or that a node does not read as it is meant.

use crate::finding::Findings;
use crate::model::{NodeGroup, Os, Pools, Scope, Version};
use crate::syntax::{HOLE, Node, Place};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for group in scope.defines.iter().flat_map(|cluster| &cluster.node_groups) {
        check_group(group, findings);
        check_removed_flag(scope, group, findings);
    }
    // Karpenter parses the parts itself, to merge its own in.
    for class in Pools::of(scope).node_classes() {
        if class.os().is_some_and(|os| matches!(os.value, Os::AmazonLinux2 | Os::AmazonLinux2023)) {
            check_headers(class.0.spec().get("userData"), "Karpenter", findings);
        }
    }
}

fn check_group(group: &NodeGroup, findings: &mut Findings) {
    let Some(template) = &group.launch_template else { return };
    let user_data = template.user_data.node();
    let Some(text) = user_data.masked().filter(|text| !text.trim().is_empty()) else { return };
    let is_amazon_linux = group.has_default_image || matches!(group.os(), Some(Os::AmazonLinux2 | Os::AmazonLinux2023));
    let may_be_mime = text.trim_start().starts_with(HOLE) || text.to_lowercase().contains("multipart/");
    if is_amazon_linux && template.has_image.value.is_no() && !may_be_mime {
        let message = format!(
            "the user data of {} is not MIME multi-part, so EKS cannot merge its own in, and fails the group",
            group.label()
        );
        let help = "start it with `MIME-Version: 1.0` and `Content-Type: multipart/mixed; boundary=\"PART\"`, and make this a part";
        findings
            .error(user_data.place(), message)
            .related(template.place.clone(), "the node group takes it")
            .help(help);
    }
    // On Amazon Linux 2, cloud-init reads the parts, and forgives a missing empty line.
    if group.os() == Some(Os::AmazonLinux2023) || text.contains("application/node.eks.aws") {
        check_headers(user_data, "nodeadm", findings);
    }
    // https://github.com/awslabs/amazon-eks-ami/blob/v20251120/templates/al2/runtime/bootstrap.sh
    let export = "export KUBELET_EXTRA_ARGS=";
    if text.contains(export)
        && text.contains("--kubelet-extra-args")
        && !text.contains("$KUBELET_EXTRA_ARGS")
        && !text.contains("{KUBELET_EXTRA_ARGS")
    {
        findings
            .warning(
                line_place(user_data, export),
                "`--kubelet-extra-args` replaces this variable, so the kubelet never gets these arguments",
            )
            .discriminator("KUBELET_EXTRA_ARGS")
            .help("give them all to `--kubelet-extra-args`");
    }
}

/// The Amazon EKS User Guide, "Review release notes for Kubernetes versions on standard support".
fn check_removed_flag(scope: &Scope<'_>, group: &NodeGroup, findings: &mut Findings) {
    const FLAG: &str = "--pod-infra-container-image";
    const REMOVED_IN: Version = Version(35);
    let Some(user_data) = group.launch_template.as_ref().map(|template| template.user_data.node()) else { return };
    let is_given = |text: &str| text.lines().any(|line| line.contains(FLAG) && !line.trim_start().starts_with('#'));
    if scope.version() >= Some(REMOVED_IN) && user_data.masked().is_some_and(|text| is_given(&text)) {
        let message = format!("a kubelet of {REMOVED_IN} or later does not start if it is given `{FLAG}`");
        findings.warning(line_place(user_data, FLAG), message).discriminator(FLAG).help("remove the flag");
    }
}

fn line_place(text: Node<'_>, line: &str) -> Place {
    text.place().narrow(line).unwrap_or_else(|| text.place())
}

fn check_headers(user_data: Node<'_>, reader: &str, findings: &mut Findings) {
    let Some(text) = user_data.written() else { return };
    let Some(line) = stray_header(text) else { return };
    let message = format!(
        "no empty line ends the headers above, so {reader} takes this line for one, and the nodes do not start as it says"
    );
    findings
        .warning(line_place(user_data, line), message)
        .help("put an empty line between the headers and what follows");
}

/// The first line that stands among the headers of a MIME message or of one of its parts, and is none.
fn stray_header(text: &str) -> Option<&str> {
    let is_header = |line: &str| {
        let line = line.to_lowercase();
        ["content-", "mime-version:", "merge-type:", "x-"].iter().any(|start| line.starts_with(start))
    };
    let (_, rest) = text.split_once("boundary=").filter(|_| is_header(text.trim_start()))?;
    let boundary = format!("--{}", rest.split(['\n', ';']).next()?.trim().trim_matches('"'));
    let mut is_in_headers = true;
    for line in text.trim_start().lines() {
        // An unknown part may hold the empty line.
        if line.trim().is_empty() || line.starts_with(HOLE) || line.starts_with("${") {
            is_in_headers = false;
        } else if is_in_headers && !is_header(line) && !line.starts_with([' ', '\t']) {
            return Some(line);
        } else if line.trim_end() == boundary {
            is_in_headers = true;
        }
    }
    None
}
