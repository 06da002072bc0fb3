//! Units that wait for each other in a ring.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

use super::{Unit, Units};
use crate::finding::Findings;

/// More references than these help no reader.
const SHOWN: usize = 8;

/// Reports the rings that these units are in, or wait for.
pub(super) fn report(units: &Units<'_>, first: &[&Unit], findings: &mut Findings) {
    let mut graph = DiGraph::new();
    let mut vertices: HashMap<&Path, _> = first.iter().map(|&unit| (&*unit.folder, graph.add_node(unit))).collect();
    let mut pending = first.to_vec();
    while let Some(unit) = pending.pop() {
        for (needed, place) in unit.dependencies.iter().filter_map(|(folder, place)| Some((units.at(folder)?, place))) {
            let to = *vertices.entry(&needed.folder).or_insert_with(|| {
                pending.push(needed);
                graph.add_node(needed)
            });
            graph.add_edge(vertices[&*unit.folder], to, place);
        }
    }
    let name = |vertex| {
        let unit: &&Unit = &graph[vertex];
        let inner = unit.folder.strip_prefix(&units.project.extent.root).unwrap_or(&unit.folder);
        format!("`{}`", path_clean::clean(inner).display())
    };
    for component in kosaraju_scc(&graph) {
        let members: HashSet<_> = component.iter().collect();
        let mut edges: Vec<_> = component
            .iter()
            .flat_map(|&vertex| graph.edges(vertex))
            .filter(|edge| members.contains(&edge.target()))
            .collect();
        edges.sort_by_key(|edge| (&graph[edge.source()].folder, &graph[edge.target()].folder));
        let Some((edge, others)) = edges.split_first() else { continue };
        let needed =
            if component.len() == 1 { "itself".to_owned() } else { name(edge.target()) + ", which leads back to it" };
        let message = format!("unit {} depends on {needed}: Terragrunt refuses the cycle", name(edge.source()));
        let finding = findings.under("dependency-cycle").error((*edge.weight()).clone(), message);
        for other in others.iter().take(SHOWN) {
            finding.related(
                (*other.weight()).clone(),
                format!("{} depends on {}", name(other.source()), name(other.target())),
            );
        }
        finding
            .label("part of the cycle")
            .help("remove one of these; move what both sides need into a unit of its own");
    }
}
