//! What deployments add to clusters that they do not create, and which those clusters' definitions therefore lack.

use std::collections::HashSet;

use crate::model::Cluster;

/// The names of the clusters that get more of each. `None` is a name that is not known.
#[derive(Default)]
pub(in crate::frontend) struct Additions {
    nodes: HashSet<Option<String>>,
    addons: HashSet<Option<String>>,
    identities: HashSet<Option<String>>,
}

impl Additions {
    /// `parts` has what one deployment gives a cluster that is made elsewhere.
    pub(super) fn note(&mut self, parts: &Cluster) {
        let name = || parts.name().map(str::to_owned);
        let (identities, has_nodes) = (&parts.identities, !parts.identities.node_roles.is_empty());
        self.nodes.extend(has_nodes.then(name));
        self.addons.extend((!parts.addons.is_empty()).then(name));
        let has_access = !identities.access_entries.is_empty() || identities.accounts.iter().next().is_some();
        self.identities.extend((has_nodes || has_access).then(name));
    }

    /// What is not read may give access to any cluster.
    pub(super) fn note_unread(&mut self) {
        self.identities.insert(None);
    }

    pub(in crate::frontend) fn leave_open(&self, clusters: &mut [Cluster]) {
        for cluster in clusters {
            let name = cluster.name().map(str::to_owned);
            let is_among = |names: &HashSet<_>| {
                names.contains(&None) || names.contains(&name) || (name.is_none() && !names.is_empty())
            };
            cluster.has_unknown_nodes |= is_among(&self.nodes);
            cluster.has_unknown_addons |= is_among(&self.addons);
            cluster.identities.is_complete &= !is_among(&self.identities);
        }
    }
}
