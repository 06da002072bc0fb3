//! Keys and values that YAML turns into other text, which the API server then takes.

use crate::finding::{Findings, Repair};
use crate::model::Scope;
use crate::syntax::Shape;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for object in super::manifests(scope) {
        let (node, is_config) = (object.node(), object.is("", "ConfigMap"));
        let data = (is_config || object.is("", "Secret")).then(|| [node.get("data"), node.get("stringData")]);
        let maps =
            [node.at("metadata.labels"), node.at("metadata.annotations")].into_iter().chain(data.into_iter().flatten());
        for (key, value) in maps.flat_map(|map| map.entries()) {
            let read = match key.literal_shape() {
                Shape::Bool(read) => Some(read.to_string()),
                Shape::Int(read) => Some(read.to_string()),
                Shape::Float(read) => Some(read.to_string()),
                _ => None,
            };
            let (at, text, fault) = match (read.zip(key.written()), value.written()) {
                (Some((read, text)), _) if read != text => {
                    (key, text, format!("the key `{text}` is stored as `{read}`"))
                }
                (_, Some(text)) if is_config && !text.is_empty() && value.literal_shape() == Shape::Null => {
                    (value, text, format!("the value `{text}` is stored as an empty string"))
                }
                _ => continue,
            };
            findings
                .warning(at.place(), format!("{fault}, so whatever expects `{text}` does not find it"))
                .object(object.label())
                .help(format!("quote it: `\"{text}\"`"))
                .repair(Repair::risky("Quote it").replace(&at.place(), text, format!("\"{text}\"")));
        }
    }
}
