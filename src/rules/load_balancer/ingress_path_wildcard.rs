//! The controller takes wildcards only in a path of type `ImplementationSpecific`.

use crate::finding::{Findings, Repair};
use crate::model::{Balancers, Scope, ingress_paths};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for alb in Balancers::of(scope).albs() {
        for item in ingress_paths(alb.ingress) {
            let (path, kind) = (item.get("path"), item.get("pathType"));
            let (Some(text), Some(name @ ("Prefix" | "Exact"))) = (path.masked(), kind.str()) else { continue };
            if !text.contains(['*', '?']) {
                continue;
            }
            // A prefix covers all below it already.
            let prefix = text.strip_suffix("/*").filter(|rest| name == "Prefix" && !rest.contains(['*', '?']));
            let (help, repair) = match prefix.map(|rest| if rest.is_empty() { "/" } else { rest }) {
                Some(prefix) => (
                    format!("write `{prefix}`"),
                    Repair::safe("Drop the wildcard").replace(&path.place(), &text, prefix),
                ),
                None => (
                    "write `pathType: ImplementationSpecific`".to_owned(),
                    Repair::risky("Match it as a pattern").replace(&kind.place(), name, "ImplementationSpecific"),
                ),
            };
            if let Some(finding) = super::refusals(alb, findings).at(
                &path.place(),
                format!("the {name} path `{text}` holds a wildcard"),
                help,
            ) {
                finding.related(kind.place(), "this type takes none").repair(repair);
            }
        }
    }
}
