//! What is known of a kind without its CRD.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Whether objects of this kind live in a namespace, for the built-in kinds and some widespread ones.
pub(crate) fn is_namespaced(group: &str, kind: &str) -> Option<bool> {
    static SCOPES: LazyLock<HashMap<(&str, &str), bool>> = LazyLock::new(|| {
        let mut scopes = HashMap::new();
        let tables = [
            include_str!("../../../rules/data/kind-scopes.txt"),
            include_str!("../../../rules/data/resource-scopes.txt"),
        ];
        for mut row in tables.into_iter().flat_map(crate::model::rows) {
            let (group, namespaced) = (row.next().unwrap_or_default(), row.next() == Some("namespaced"));
            scopes.extend(row.map(|kind| ((if group == "core" { "" } else { group }, kind), namespaced)));
        }
        scopes
    });
    SCOPES.get(&(group, kind)).copied()
}
