//! What `kubernetes_manifest` refuses during the plan, though kubectl takes it.
//!
//! Source: `manifest/provider/validate.go` of hashicorp/terraform-provider-kubernetes.

use crate::finding::Findings;
use crate::model::{Object, Scope};

pub(super) fn check<'a>(scope: &Scope<'a>, object: &'a Object, findings: &mut Findings) {
    if let Some((key, _)) = object.node().entries().find(|(key, _)| key.written() == Some("status")) {
        findings
            .under("unknown-field")
            .error(key.place(), "`kubernetes_manifest` takes no `status`: `Forbidden attribute key`")
            .help("remove `status`; for a decoded file, write `{ for key, value in … : key => value if key != \"status\" }`");
    }
    let metadata = object.node().get("metadata");
    let namespace = metadata.get("namespace");
    let kind = object.kind();
    match scope.is_namespaced(object) {
        Some(true) if namespace.str_or("") == Some("") => {
            let message =
                format!("`kubernetes_manifest` has no default namespace for this {kind}: `Namespace required`");
            findings
                .under("missing-field")
                .error(metadata.key_place(), message)
                .discriminator("metadata.namespace")
                .help("set `metadata.namespace`, even if it is `default`");
        }
        Some(false) if namespace.masked().is_some() && namespace.is_set() => {
            let message = format!(
                "a {kind} is in no namespace, and `kubernetes_manifest` refuses one: `Cluster level resource cannot take namespace`"
            );
            findings.under("conflicting-fields").error(namespace.place(), message).help("remove `metadata.namespace`");
        }
        _ => {}
    }
}
