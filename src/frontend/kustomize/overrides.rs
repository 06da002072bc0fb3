//! An `images` entry finds an image by its name, so a repair that renames the image would switch the entry off.

use std::cell::LazyCell;
use std::collections::HashSet;

use regex::Regex;

use crate::finding::{Edit, Finding};
use crate::project::Project;

/// Takes such repairs away. The entry may be a kustomization's, Flux's or Argo CD's, in any root of the project.
pub(crate) fn withhold_renames(project: &Project, findings: &mut [Finding]) {
    let selected = LazyCell::new(|| {
        let entry = Regex::new(r#"(?:\bname["']?\s*:|-)\s*["']?(\d{12}\.dkr[\w./-]+)"#).expect("the pattern is valid");
        let sources =
            project.entries().iter().filter(|entry| entry.is_data()).filter_map(|entry| project.source(entry).ok());
        let mut names = HashSet::new();
        for source in sources.filter(|source| source.text.contains("images")) {
            names.extend(entry.captures_iter(&source.text).map(|found| found[1].to_owned()));
        }
        names
    });
    let renames = |edit: &Edit| {
        let rest = &edit.source.text[edit.range.start..];
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"_./-".contains(c)).next().unwrap_or_default();
        name.contains(".dkr") && selected.contains(name)
    };
    for finding in findings {
        if finding.repair.take_if(|repair| repair.edits.iter().any(renames)).is_some() {
            finding
                .help
                .iter_mut()
                .for_each(|help| help.push_str(". An `images` entry finds it by this name: change that too"));
        }
    }
}
