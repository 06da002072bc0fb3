//! Two resources each take all the attachments of one policy for their own.

use std::collections::HashMap;

use crate::finding::Findings;
use crate::model::Scope;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let mut owners = HashMap::new();
    for role in scope.applied.trusts.all() {
        let Some(account) = &role.account else { continue };
        for attachment in &role.exclusive_attachments {
            let (first_role, first) = *owners.entry((account, &attachment.policy)).or_insert((role, attachment));
            if first.position != attachment.position && (role.serves_cluster || first_role.serves_cluster) {
                let message = "two resources each own every attachment of one policy, so each apply detaches it from the other's roles";
                findings
                    .warning(attachment.place.clone(), message)
                    .related(first.place.clone(), "the other owner")
                    .help("attach it with `aws_iam_role_policy_attachment`, which owns one attachment only");
            }
        }
    }
}
