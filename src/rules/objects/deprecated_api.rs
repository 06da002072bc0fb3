//! An API that the cluster still serves, and that a later release does not.

use super::removed_api::advise;
use crate::finding::Findings;
use crate::model::{Api, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let Some(stated) = &scope.facts.version else { return };
    let version = stated.value;
    for object in scope.sent_objects() {
        let Some(api) = Api::of(object).filter(|api| api.is_served_by(version)) else { continue };
        let place = || object.node().get("apiVersion").place();
        let subject = || format!("{} of `{}`", api.kind, api.api_version);
        let finding = match (api.removed, api.deprecated) {
            (Some(removed), _) => {
                findings.warning(place(), format!("{} is refused once the cluster is upgraded to {removed}", subject()))
            }
            (None, Some(since)) if since <= version && api.title.contains("beta") => {
                findings.info(place(), format!("{} is deprecated since {since}, and will be removed", subject()))
            }
            _ => continue,
        };
        advise(finding.related(stated.place.clone(), "the cluster's version"), object, api, Some(version));
    }
}
