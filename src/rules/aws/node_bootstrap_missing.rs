//! With an image of its own, a managed node group gets no user data from EKS.

use crate::finding::Findings;
use crate::model::Defined;
use crate::syntax::HOLE;

/// In lower case: words of user data that gives a node the cluster's details, or fetches more that may.
const SIGNS: [&str; 9] =
    ["bootstrap", "apiserverendpoint", "api-server", "nodeadm ", "kubeconfig", "curl ", "wget ", "aws ", "ansible"];

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    for group in &defined.cluster.node_groups {
        let Some(template) = group.launch_template.as_ref().filter(|it| it.has_image.value.is_yes()) else { continue };
        let (user_data, image) = (template.user_data.node(), &template.has_image.place);
        let text = user_data.masked().unwrap_or_default().to_lowercase().replace("node.eks.aws", "");
        if text.contains(HOLE) || SIGNS.iter().any(|sign| text.contains(sign)) {
            continue;
        }
        let message = format!(
            "{} has an image of its own and no user data that names the cluster, so its nodes never join unless the image does that",
            group.label()
        );
        let help = "give the cluster's name, endpoint, certificate and service range in the user data; in the module of \
            terraform-aws-modules, set `enable_bootstrap_user_data = true`";
        let finding = findings.warning(image.clone(), message).label("with this, EKS adds no user data").help(help);
        finding.related(template.place.clone(), "the node group takes the template");
        if user_data.is_set() {
            finding.related(user_data.place(), "all the user data");
        }
    }
}
