//! Karpenter takes its interruption queue by name.

use crate::finding::Findings;
use crate::model::{Controller, Installs, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for (_, install) in
        Installs::of(scope).own_installs().filter(|(controller, _)| *controller == Controller::Karpenter)
    {
        let in_values =
            ["settings.interruptionQueue", "settings.aws.interruptionQueueName"].map(|key| install.values().at(key));
        for queue in in_values.into_iter().chain([install.variable("INTERRUPTION_QUEUE")]) {
            let what = match queue.masked() {
                Some(text) if text.starts_with("arn:") => "an ARN",
                Some(text) if text.starts_with("https://") => "a URL",
                _ => continue,
            };
            // What a provider computes has no line of its own.
            let place = if queue.is_unknown() { queue.key_place() } else { queue.place() };
            findings
                .error(
                    place,
                    format!("Karpenter's interruption queue is given as {what}, so the controller does not find it"),
                )
                .object(install.label())
                .help("give the queue's name alone; the Karpenter module has it as `queue_name`");
        }
    }
}
