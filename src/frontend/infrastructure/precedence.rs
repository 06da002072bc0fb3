//! Which resources wait for which, whether or not they go into a cluster.

use std::cell::OnceCell;

use super::Resource;
use crate::model::Reachability;
use crate::syntax::Truth;

/// A graph whose edges lead from what waits to what it waits for.
#[derive(Default)]
pub(in crate::frontend) struct Precedence {
    vertices: usize,
    edges: Vec<(u32, u32)>,
    /// Each resource's vertex, by its position.
    vertex_of: Vec<u32>,
    reachability: OnceCell<Reachability>,
}

impl Precedence {
    /// Those of `hiding` may wait for more than can be seen.
    pub(in crate::frontend) fn new(
        vertices: usize,
        edges: impl Iterator<Item = (usize, usize)>,
        hiding: impl Iterator<Item = usize>,
        vertex_of: impl Iterator<Item = usize>,
    ) -> Self {
        // One more vertex stands for all that cannot be seen.
        let edges = edges.chain(hiding.map(|vertex| (vertex, vertices))).map(|(from, to)| (from as u32, to as u32));
        let vertex_of = vertex_of.map(|vertex| vertex as u32).collect();
        Self { vertices, edges: edges.collect(), vertex_of, reachability: OnceCell::new() }
    }

    /// For a tool that gives every resource its waits.
    pub(super) fn of(resources: &[Resource]) -> Self {
        let numbered = || resources.iter().enumerate();
        let edges = numbered().flat_map(|(at, resource)| resource.waits.iter().map(move |wait| (at, wait.on)));
        let hiding = numbered().filter(|(_, resource)| resource.hides_waits).map(|(at, _)| at);
        Self::new(resources.len(), edges, hiding, 0..resources.len())
    }

    pub(super) fn waits_for(&self, later: usize, first: usize) -> Truth {
        let (Some(&later), Some(&first)) = (self.vertex_of.get(later), self.vertex_of.get(first)) else {
            return Truth::Unknown;
        };
        let graph = self.reachability.get_or_init(|| Reachability::new(self.vertices + 1, self.edges.iter().copied()));
        let unseen = if graph.reaches(later, self.vertices as u32) { Truth::Unknown } else { Truth::No };
        Truth::from(graph.reaches(later, first)) | unseen
    }
}
