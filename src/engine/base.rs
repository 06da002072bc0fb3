//! `--base`: the cluster definitions of a git revision, each paired with what has become of it.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;
use std::sync::Arc;

use crate::finding::{Cause, Findings};
use crate::model::{Cluster, Defined};
use crate::project::{Project, Revision};
use crate::{Error, frontend};

/// What the revision defines. A file of it that cannot be read is listed in `findings` as unchecked.
pub(super) fn definitions(project: &Project, revision: &str, findings: &mut Findings) -> Result<Vec<Cluster>, Error> {
    let past = project.as_in(Arc::new(Revision::open(&project.extent.root, revision)?));
    let clusters = frontend::survey(&past).clusters;
    for entry in past.entries() {
        if let Some(cause) = entry.failure() {
            findings.unchecked_file(
                &entry.path,
                Cause::NotCheckedOut,
                format!("its text at `{revision}`: {cause}"),
                "fetch that revision in full",
            );
        }
    }
    Ok(clusters)
}

/// Pairs within a file first, so that of several definitions of one name each finds its own past. What is left is
/// paired by name, which follows a renamed file, and last by the file alone, which shows a renamed cluster.
pub(super) fn pair<'a>(definitions: &mut [Defined<'a>], past: &'a [Cluster]) {
    let mut taken = HashSet::new();
    for (by_file, by_name) in [(true, true), (false, true), (true, false)] {
        let key = |cluster: &'a Cluster| {
            let file = cluster.place.path().filter(|_| by_file || cluster.name.is_none());
            let region = cluster.region.as_ref().map(|region| region.value.to_string());
            (discriminant(&cluster.definition), &cluster.stated, file, by_name.then(|| (cluster.name(), region)))
        };
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, old) in past.iter().enumerate().rev().filter(|(position, _)| !taken.contains(position)) {
            waiting.entry(key(old)).or_default().push(position);
        }
        for defined in definitions.iter_mut().filter(|defined| defined.before.is_none()) {
            if let Some(position) = waiting.get_mut(&key(defined.cluster)).and_then(Vec::pop) {
                taken.insert(position);
                *if by_name { &mut defined.before } else { &mut defined.replaces } = Some(&past[position]);
            }
        }
    }
}
