//! Which findings are the same, within a run and from one run to the next.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::Finding;

/// Makes one of each fault that several overlays or clusters share, and gives each its fingerprint.
pub(crate) fn merge(mut findings: Vec<Finding>, root: &Path) -> Vec<Finding> {
    fn identity(finding: &Finding) -> impl Ord {
        (finding.location.key(), &finding.rule, &finding.discriminator)
    }
    // The gravest speaks for the rest. Nothing here may depend on the order in which scopes were judged.
    findings.sort_by(|a, b| {
        let by_identity = identity(a).cmp(&identity(b));
        by_identity.then(b.severity.cmp(&a.severity)).then_with(|| {
            (&a.clusters, &a.message, &a.help, &a.object).cmp(&(&b.clusters, &b.message, &b.help, &b.object))
        })
    });
    findings.dedup_by(|other, kept| {
        let is_same = identity(other) == identity(kept);
        if is_same {
            kept.clusters.append(&mut other.clusters);
            kept.related.append(&mut other.related);
            // A repair for one cluster may break another that shares the line.
            let texts = |finding: &Finding| {
                finding
                    .repair
                    .iter()
                    .flat_map(|repair| &repair.edits)
                    .map(|edit| edit.replacement.clone())
                    .collect::<Vec<_>>()
            };
            if texts(kept) != texts(other) {
                kept.repair = None;
            }
        }
        is_same
    });
    let mut occurrences = HashMap::new();
    for finding in &mut findings {
        let mut seen = HashSet::new();
        finding
            .related
            .retain(|location| seen.insert((location.path.clone(), location.start.line, location.start.column)));
        let file = pathdiff::diff_paths(&finding.location.path, root).unwrap_or_default();
        let file = file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let name = [finding.rule.as_str(), &file, &finding.field, &finding.discriminator].join("\0");
        let occurrence: &mut usize = occurrences.entry(name.clone()).or_default();
        *occurrence += 1;
        // Baselines store this hash, so what goes into it is fixed for good.
        finding.fingerprint = digest(&format!("{name}\0{occurrence}"));
    }
    findings
}

pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}
