//! A workload's selector must select its own pods.

use crate::finding::Findings;
use crate::model::{Scope, Selector};
use crate::syntax::Shape;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for workload in super::workloads(scope) {
        let (object, labels) = (workload.object, workload.labels());
        let written = object.spec().get("selector");
        let selector = match object.kind() {
            "Pod" | "CronJob" => continue,
            // The API server adds labels of its own.
            "Job" if object.spec().get("manualSelector").bool() != Some(true) => continue,
            "ReplicationController" => Selector::of_map(written),
            _ => Selector::of_label_selector(written),
        };
        if workload.template().shape() != Shape::Map || !selector.matches(labels).is_no() {
            continue;
        }
        let wanted = if object.kind() == "ReplicationController" { written } else { written.get("matchLabels") };
        let differing = wanted.entries().find_map(|(key, value)| {
            let (key, text) = (key.written()?, value.scalar()?);
            labels.get(key).is(&text).is_no().then(|| (key, value, format!("`{key}: {text}`")))
        });
        let (own, other, asked) = match differing {
            Some((key, value, pair)) => (value.place(), labels.get(key).place(), pair),
            None => (written.key_place(), labels.key_place(), "labels".to_owned()),
        };
        findings
            .error(
                own,
                format!("the selector asks for {asked}, which the pod template lacks: the API server refuses it"),
            )
            .label("the selector")
            .related(other, "the pods' labels")
            .object(object.label())
            .help("give the pod template the selector's labels; a selector cannot be changed once it is applied");
    }
}
