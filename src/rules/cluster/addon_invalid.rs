//! An add-on's configuration values are no JSON object or YAML map.

use serde::de::IgnoredAny;

use crate::model::Defined;
use crate::rules::faults::Faults;
use crate::syntax::{Dialect, FaultKind, Shape};

pub(in crate::rules) fn check(defined: &Defined<'_>, faults: &mut Faults<'_>) {
    for values in defined.cluster.addons.iter().flat_map(|addon| &addon.configuration_text).map(|text| text.node()) {
        let Some(file) = values.embedded().filter(|_| !values.is_unknown()) else { continue };
        if let Some(fault) = file.faults.iter().find(|fault| fault.kind == FaultKind::Malformed) {
            let message = format!("the configuration values do not parse ({})", fault.message);
            faults.at(&file.place(fault.range.clone()), message, fault.help.unwrap_or("mend it"));
        } else if file.documents(Dialect::Kubectl).any(|document| document.shape() != Shape::Map) {
            let help = "write a JSON object or a YAML map in the string";
            if let Some(finding) = faults.at(&values.place(), "the configuration values are no map", help) {
                finding.discriminator("configurationValues");
            }
        } else if values.str().is_some_and(|text| serde_json::from_str::<IgnoredAny>(text).is_err()) {
            // YAML is read strictly, and JSON is passed on as it is.
            for (first, second) in file.repeated_keys() {
                let fault = format!("the configuration values set `{}` twice", second.written().unwrap_or_default());
                faults.between(&second.place(), &first.place(), fault, "join the two");
            }
        }
    }
}
