//! How Terraform applies a resource, and how a user orders two.

use crate::model::{Applier, Delivery, Order, Retry, Slot};

const fn applier(retry: Retry) -> Applier {
    Applier {
        name: "Terraform",
        retry,
        resolves_kinds_first: false,
        sends_objects: true,
        delivery: Delivery::STRICT,
        how_to_order,
    }
}

pub(super) static TERRAFORM: Applier = applier(Retry::Never);
/// The kubectl provider, with `apply_retry_count`.
pub(super) static RETRYING: Applier = applier(Retry::AtOnce);

/// The plan, which asks the API server for the schema of each `kubernetes_manifest`.
pub(super) static PLANNING: Applier = Applier {
    how_to_order: |order, first, _| {
        let first = &order.unit_at(first).name;
        format!(
            "use `kubectl_manifest` with `depends_on`, or apply {first} in an earlier run: `depends_on` does not hold back a plan"
        )
    },
    ..applier(Retry::Never)
};

fn how_to_order(order: &Order, first: Slot, then: Slot) -> String {
    let [first, then] = [first, then].map(|slot| order.unit_at(slot).name.as_str());
    if first == then {
        return format!(
            "move it from {first} into a resource of its own, and name that in `depends_on`: instances are made in no order"
        );
    }
    // Only blocks of one module can name each other.
    let [first, then] =
        [first, then].map(|name| name.split(' ').next().unwrap_or_default().split('.').collect::<Vec<_>>());
    let [first, then] = [&first, &then].map(|parts| parts.chunks(2).map(|block| block.join(".")));
    match first.zip(then).find(|(first, then)| first != then) {
        Some((first, then)) => {
            format!("add `depends_on = [{first}]` to {then}, or take the value from an attribute of {first}")
        }
        None => "the module installs its releases in no order: give this one `create_namespace = true`, or make it a `helm_release` that depends on the module"
            .to_owned(),
    }
}
