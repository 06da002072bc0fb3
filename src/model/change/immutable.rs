//! The changes of an object that the API server refuses to make in place.

use super::{Difference, FieldChange};
use crate::model::{Quantity, rows};
use crate::syntax::{Fact, Node};

/// The fields that differ and may not, each by its path and with its place in `after`.
pub(crate) fn refused_changes(before: Node<'_>, after: Node<'_>) -> Vec<Fact<&'static str>> {
    let group =
        after.get("apiVersion").str().and_then(|version| version.split_once('/')).map_or("", |(group, _)| group);
    if group.contains('.') && !group.ends_with(".k8s.io") {
        return Vec::new();
    }
    let refused = rows(include_str!("../../../rules/data/immutable-fields.txt")).filter_map(|mut row| {
        row.next().filter(|&kind| after.get("kind").str() == Some(kind))?;
        let path = row.next()?;
        let when = row.next()?;
        let (old, new) = (before.at(path), after.at(path));
        let changes = Difference::of(old, new).changes;
        let change = changes.iter().find(|change| match when {
            "any" => true,
            "frozen" => before.get("immutable").bool() == Some(true),
            "set" => change.path.ends_with(']') || (is_written_twice(change) && !is_same_quantity(change)),
            "grows" => quantity(old).zip(quantity(new)).is_some_and(|(old, new)| old.exceeds(new)),
            default => {
                [old, new].iter().all(|side| !side.is_absent())
                    || [old, new].iter().any(|side| side.scalar().is_some_and(|own| own != default[1..]))
            }
        })?;
        let place = if change.place.span().is_some() { change.place.clone() } else { after.get("kind").place() };
        Some(Fact::new(path, place))
    });
    refused.collect()
}

fn is_written_twice(change: &FieldChange<'_>) -> bool {
    [change.before, change.after].iter().all(|side| side.is_some_and(|side| side.node.str() != Some("")))
}

fn quantity(node: Node<'_>) -> Option<Quantity> {
    node.scalar()?.parse().ok()
}

/// `1Gi` and `1024Mi` are one value to the server.
fn is_same_quantity(change: &FieldChange<'_>) -> bool {
    let [old, new] = [change.before, change.after].map(|side| quantity(side?.node));
    change.path.contains("resources.") && old.zip(new).is_some_and(|(old, new)| !old.exceeds(new) && !new.exceeds(old))
}
