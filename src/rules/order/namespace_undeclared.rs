//! Nothing that might share the cluster creates a namespace that is in use.

use std::collections::BTreeMap;

use crate::finding::Findings;
use crate::model::{NamespaceUse, Namespaces, Scope};
use crate::spelling;

/// Comparing each missing name with every known one would be quadratic.
const MOST_COMPARED: usize = 200;
/// Whatever installs Flux makes this, and that is often a command outside the tree.
const FLUX_NAMESPACE: &str = "flux-system";

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let mut groups: BTreeMap<_, Vec<NamespaceUse<'_>>> = BTreeMap::new();
    for used in Namespaces::of(scope).namespace_uses().into_iter().chain(Namespaces::of(scope).package_namespace_uses())
    {
        groups.entry((scope.applied.order.step(used.slot.step).unit, used.namespace)).or_default().push(used);
    }
    groups.retain(|&(_, namespace), _| {
        namespace != FLUX_NAMESPACE
            && scope.inventory.making(namespace).next().is_none()
            && !scope.inventory.might_make(namespace)
    });
    if groups.is_empty() {
        return;
    }
    let listed = scope.facts.existing_namespaces.as_ref();
    let listed_names = listed.iter().flat_map(|list| list.value.iter()).map(String::as_str);
    let mut known: Vec<&str> = listed_names.chain(scope.inventory.made_namespaces()).take(MOST_COMPARED + 1).collect();
    if known.len() > MOST_COMPARED {
        known.clear();
    }
    known.sort_unstable();
    let cluster = match scope.names {
        [] => String::new(),
        names => format!(" for cluster `{}`", names.join("` or `")),
    };
    for ((_, namespace), users) in groups {
        let Some((first, further)) = users.split_first() else { continue };
        let finding = match listed {
            Some(list) if !Namespaces::of(scope).unread_may_serve(first) => {
                let source = list.place.flag_name().unwrap_or("existing-namespaces");
                findings.error(
                    first.place(),
                    format!("nothing creates namespace `{namespace}`{cluster}, and `{source}` does not list it"),
                )
            }
            Some(_) => findings
                .info(first.place(), format!("nothing that could be read creates namespace `{namespace}`{cluster}")),
            None => {
                findings.info(first.place(), format!("nothing in the tree creates namespace `{namespace}`{cluster}"))
            }
        };
        finding.label(format!("{} needs it", first.label())).object(first.label()).only_first_deploy();
        finding.discriminator(namespace).caused_by(namespace);
        if let Some(list) = listed {
            finding.related(list.place.clone(), "all that are made outside the tree");
        }
        for used in further {
            finding.related(used.place(), format!("{} needs it too", used.label()));
        }
        let create = format!(
            "add a Namespace `{namespace}`, or list it under `existing-namespaces` in .ekslint.yaml if it is made elsewhere"
        );
        match spelling::meant(namespace, known.iter().copied()) {
            Some(meant) => finding.help(format!("did you mean `{meant}`? If not, {create}")),
            None => finding.help(create),
        };
    }
}
