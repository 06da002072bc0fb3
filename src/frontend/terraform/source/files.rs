//! The files that an expression or a block names.

use std::path::Path;
use std::sync::Arc;

use crate::finding::{Cause, Findings};
use crate::frontend::terraform::language::{Failure, Outcome};
use crate::project::{Mark, Project, Unreadable};
use crate::spelling;
use crate::syntax::{File, Place};

/// `None` if what it holds is not known. It fails if there is surely no such file.
pub(super) fn read(project: &Project, path: &Path) -> Outcome<Option<Arc<File>>> {
    let Ok(entry) = project.entry(path) else {
        return if is_surely_absent(project, path) { Err(Failure::Invalid) } else { Ok(None) };
    };
    let Some(source) = project.source(&entry).ok().filter(|_| !entry.has(Mark::Encrypted)) else { return Ok(None) };
    // Its tree tells which of its lines are secret.
    Ok(if entry.is_data() { project.parse(&entry).ok() } else { Some(File::unparsed(source)) })
}

/// The files below a folder, by their paths from it. `None` if the folder cannot be seen.
pub(super) fn below(project: &Project, folder: &Path) -> Option<Vec<String>> {
    let entries = project.below(folder).iter();
    let names: Vec<_> =
        entries.filter_map(|entry| Some(entry.path.strip_prefix(folder).ok()?.to_str()?.replace('\\', "/"))).collect();
    // A folder with no files may be one that git ignores.
    (!names.is_empty()).then_some(names)
}

/// Whether nothing is at a path of this tree, and nothing is expected to be put there.
pub(super) fn is_surely_absent(project: &Project, path: &Path) -> bool {
    path.starts_with(&project.extent.root)
        && project.kind(path) == Err(Unreadable::Missing)
        && !path.iter().any(|part| part.to_string_lossy().starts_with('~'))
        && !project.may_be_made(path)
}

/// What to do about a path at which nothing is.
pub(super) fn help_for_absent(project: &Project, path: &Path) -> String {
    /// Of a larger folder, only so many files are compared.
    const MOST_COMPARED: usize = 1000;
    let folder = path.parent().unwrap_or(path);
    let entries = project.below(folder).iter().take(MOST_COMPARED);
    let siblings = entries.filter_map(|other| other.path.strip_prefix(folder).ok()?.iter().next()?.to_str());
    match spelling::meant(&path.file_name().unwrap_or_default().to_string_lossy(), siblings) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "add it, or mend the path".to_owned(),
    }
}

/// How a message names a path.
pub(super) fn shown(project: &Project, path: &Path) -> String {
    path.strip_prefix(&project.extent.root).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

/// Says why a file or a folder is not read, unless it is there. `outcome` ends the message.
pub(super) fn report_absent(project: &Project, path: &Path, place: &Place, outcome: &str, findings: &mut Findings) {
    match project.kind(path) {
        Ok(_) => {}
        Err(_) if is_surely_absent(project, path) => {
            let message = format!("`{}` does not exist: {outcome}", shown(project, path));
            findings.under("path-not-found").error(place.clone(), message).help(help_for_absent(project, path));
        }
        Err(cause) => {
            let reason = format!("a path that cannot be followed: {cause}");
            findings.unchecked(place, Cause::NotCheckedOut, reason, "check the whole project that holds it");
        }
    }
}
