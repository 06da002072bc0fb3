//! Steps wait for each other, so none of them starts.

use crate::finding::Findings;
use crate::model::{Edge, Order, Scope, StepId};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let order = &scope.applied.order;
    for edges in order.cycles() {
        // A tool's own order has no place, and is not for the user to change.
        let mut written: Vec<&Edge> = edges.iter().copied().filter(|edge| edge.place.span().is_some()).collect();
        written.sort_by_key(|edge| edge.place.span().map(|span| (span.path(), span.range().start)));
        let Some(&first) = written.first() else { continue };
        let mut names = vec![name(order, first.to), name(order, first.from)];
        names.extend(order.path(first.to, first.from).iter().rev().map(|edge| name(order, edge.from)));
        names.dedup();
        let message = match names.as_slice() {
            [only] => format!("{only} waits for itself, so it never starts"),
            _ => format!("{} waits for {}: none of them can finish", names[0], names[1..].join(", which waits for ")),
        };
        let finding = findings.error(first.place.clone(), message).label(label(order, first));
        for edge in &written[1..] {
            finding.related(edge.place.clone(), label(order, edge));
        }
        for edge in edges {
            finding.between(edge.from.index(), edge.to.index());
        }
        finding.help("remove one of these dependencies; move what both sides need into a step that comes before both");
    }
}

fn name(order: &Order, step: StepId) -> &str {
    &order.unit_at(step.at(0)).name
}

fn label(order: &Order, edge: &Edge) -> String {
    format!("{} waits for {}", name(order, edge.to), name(order, edge.from))
}
