//! Whether one node of a graph leads to another, without a table of all pairs.
//!
//! One depth-first pass numbers the nodes. A node reaches all that the pass found below it, and none that finished
//! after it or before everything it reaches. Those two tests settle nearly every question, and prune the search for the rest.

use std::collections::HashSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

#[derive(Clone, Copy, Debug, Default)]
struct Numbers {
    /// Its place in the order of finishing.
    finished: u32,
    /// The first to finish of those that the pass found below it.
    first_below: u32,
    /// The first to finish of all that it reaches.
    first_reached: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Reachability {
    graph: DiGraph<(), ()>,
    /// Each node's strongly connected component. The rest is about those, which have no cycles.
    component: Vec<usize>,
    next: Vec<Vec<usize>>,
    numbers: Vec<Numbers>,
}

impl Reachability {
    pub(crate) fn new(nodes: usize, edges: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut graph = DiGraph::with_capacity(nodes, 0);
        for _ in 0..nodes {
            graph.add_node(());
        }
        graph.extend_with_edges(edges);
        // They come last first.
        let components = kosaraju_scc(&graph);
        let mut component = vec![0; nodes];
        for (id, members) in components.iter().enumerate() {
            members.iter().for_each(|node| component[node.index()] = id);
        }
        let mut next = vec![Vec::new(); components.len()];
        for edge in graph.raw_edges() {
            let (from, to) = (component[edge.source().index()], component[edge.target().index()]);
            if from != to {
                next[from].push(to);
            }
        }
        // Taking the earliest successor first makes the pass follow the longest chains.
        next.iter_mut().for_each(|successors| successors.sort_unstable_by(|a, b| b.cmp(a)));
        Self { numbers: number(&next), graph, component, next }
    }

    /// The nodes that an edge leads to, each with that edge's index.
    pub(in crate::model) fn successors(&self, node: u32) -> impl Iterator<Item = (u32, usize)> {
        self.graph.edges(NodeIndex::from(node)).map(|edge| (edge.target().index() as u32, edge.id().index()))
    }

    /// Nodes that lead to each other have the same number.
    pub(in crate::model) fn component(&self, node: u32) -> usize {
        self.component[node as usize]
    }

    pub(crate) fn reaches(&self, from: u32, to: u32) -> bool {
        let goal = self.numbers[self.component[to as usize]].finished;
        let mut seen = HashSet::new();
        let mut pending = Vec::new();
        let mut at = Some(self.component[from as usize]);
        while let Some(node) = at {
            let numbers = self.numbers[node];
            if (numbers.first_below..=numbers.finished).contains(&goal) {
                return true;
            }
            if (numbers.first_reached..=numbers.finished).contains(&goal) && seen.insert(node) {
                pending.extend(&self.next[node]);
            }
            at = pending.pop();
        }
        false
    }
}

fn number(next: &[Vec<usize>]) -> Vec<Numbers> {
    let mut numbers = vec![Numbers::default(); next.len()];
    let mut seen = vec![false; next.len()];
    let mut finished = 0;
    for root in (0..next.len()).rev() {
        let mut stack = Vec::new();
        let mut entering = Some(root);
        loop {
            if let Some(node) = entering.filter(|&node| !std::mem::replace(&mut seen[node], true)) {
                numbers[node].first_below = finished;
                stack.push((node, next[node].iter().copied()));
            }
            let Some((node, successors)) = stack.last_mut() else { break };
            entering = successors.next();
            if entering.is_none() {
                let reached = next[*node].iter().map(|&successor| numbers[successor].first_reached).min();
                numbers[*node] = Numbers { finished, first_reached: reached.unwrap_or(finished), ..numbers[*node] };
                finished += 1;
                stack.pop();
            }
        }
    }
    numbers
}

#[cfg(test)]
mod tests {
    use petgraph::algo::has_path_connecting;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_a_plain_search(edges in prop::collection::vec((0..12u32, 0..12u32), 0..20)) {
            let index = Reachability::new(12, edges.into_iter());
            for (from, to) in (0..144).map(|pair| (pair / 12, pair % 12)) {
                prop_assert_eq!(index.reaches(from, to), has_path_connecting(&index.graph, from.into(), to.into(), None));
            }
        }
    }
}
