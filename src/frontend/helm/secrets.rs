//! Hiding the values that are meant for a Secret and never reach one. Those that do are hidden as its text is read.

use std::collections::HashMap;

use super::dependencies::Part;
use super::documents::names_secret_kind;
use crate::model::Release;
use crate::syntax::{Node, Shape};

pub(super) fn makes_secrets(top: &Part) -> bool {
    let charts = top.all().into_iter().filter_map(|part| part.chart.as_ref().ok());
    charts.flat_map(|chart| chart.templates.values()).any(|template| names_secret_kind(template.file.text()))
}

/// For a chart that makes Secrets. Unless `are_rendered`, nothing shows which values go into them.
pub(super) fn conceal_unused(top: &Part, release: &Release, are_rendered: bool) {
    let own_chart = top.chart.as_ref().ok().filter(|chart| !chart.is_foreign);
    let defaults = own_chart.map(|chart| chart.default_values());
    let layers: Vec<_> = release.given_values().chain(defaults.iter().map(|values| values.node())).collect();
    layers.iter().copied().for_each(conceal_lost_entries);
    if are_rendered {
        conceal_overridden(&layers);
    } else {
        layers.into_iter().for_each(Node::conceal);
    }
}

/// `rivals` are what the layers have at one path. If one of them is a secret, all are.
fn conceal_overridden(rivals: &[Node<'_>]) {
    if rivals.len() < 2 {
        return;
    }
    let is_secret = |node: &Node<'_>| {
        !matches!(node.shape(), Shape::Map | Shape::List) && node.place().span().is_some_and(|span| span.is_secret())
    };
    if rivals.iter().any(is_secret) {
        return rivals.iter().copied().for_each(Node::conceal);
    }
    let mut by_step: HashMap<_, Vec<_>> = HashMap::new();
    for rival in rivals {
        let entries = rival.entries().map(|(key, value)| ((key.written(), 0), value));
        let items = rival.items().enumerate().map(|(position, item)| ((None, position), item));
        entries.chain(items).for_each(|(step, inner)| by_step.entry(step).or_default().push(inner));
    }
    by_step.values().for_each(|inner| conceal_overridden(inner));
}

/// The value that a repeated key loses is in no layer, and a finding shows its line.
fn conceal_lost_entries(layer: Node<'_>) {
    let place = layer.place();
    let Some(file) = place.span().map(|span| &span.file) else { return };
    for (lost, kept) in file.repeated_keys().filter_map(|(lost, kept)| lost.range().zip(kept.range())) {
        let between = file.text().get(lost.end..kept.start).unwrap_or_default();
        let line = between.lines().next().unwrap_or_default();
        let end = lost.end + line.len();
        file.source.conceal(end - line.trim_start_matches([':', ' ']).len()..end);
    }
}
