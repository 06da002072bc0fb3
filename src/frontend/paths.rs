//! Following a path that a file names.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::finding::{Cause, Findings};
use crate::project::{PathKind, Project, Unreadable};
use crate::spelling;
use crate::syntax::Node;

/// What is at the path that `entry` names. If nothing is, it says why; `outcome` ends that message.
pub(super) fn find(
    project: &Project,
    path: &Path,
    entry: Node<'_>,
    outcome: &str,
    findings: &mut Findings,
) -> Option<PathKind> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match project.kind(path) {
        Ok(kind) => return Some(kind),
        Err(_) if entry.is_unknown() || entry.place().is_assumed() => findings.unchecked(
            &entry.place(),
            Cause::UnknownValue,
            "a path that is not known",
            "check the rendered text with `ekslint check -`",
        ),
        Err(Unreadable::NotCheckedOut(absence)) => {
            findings.unchecked(&entry.place(), Cause::NotCheckedOut, absence.to_string(), absence.remedy());
        }
        Err(Unreadable::Missing) if project.may_be_made(path) => {
            findings.unchecked(
                &entry.place(),
                Cause::NotCheckedOut,
                "a file that git ignores is not there",
                "make it before ekslint runs",
            );
        }
        Err(Unreadable::Missing) => {
            let folder = path.parent().unwrap_or(path);
            let siblings = project
                .below(folder)
                .iter()
                .take(1000)
                .filter_map(|other| other.path.strip_prefix(folder).ok()?.iter().next()?.to_str());
            let help = match spelling::meant(&name, siblings) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "add it, or remove this entry".to_owned(),
            };
            findings
                .under("path-not-found")
                .error(entry.place(), format!("`{}` does not exist: {outcome}", entry.written().unwrap_or(&name)))
                .caused_by(path.to_string_lossy())
                .help(help);
        }
        Err(cause) => findings.unchecked(
            &entry.place(),
            Cause::Unreadable,
            format!("a path that cannot be followed: {cause}"),
            "check the whole project that holds it",
        ),
    }
    None
}

/// A tool's own list of the files that it leaves out, in git's notation.
pub(super) struct IgnoreFile(Gitignore);

impl IgnoreFile {
    pub(super) fn read(project: &Project, folder: &Path, name: &str) -> Option<Self> {
        let source = project.entry(&folder.join(name)).and_then(|entry| project.source(&entry)).ok()?;
        Self::of(folder, &source.text)
    }

    pub(super) fn of(folder: &Path, text: &str) -> Option<Self> {
        let mut patterns = GitignoreBuilder::new(folder);
        text.lines().for_each(|line| _ = patterns.add_line(None, line.trim()));
        patterns.build().ok().map(Self)
    }

    pub(super) fn holds(&self, file: &Path) -> bool {
        file.starts_with(self.0.path()) && self.0.matched_path_or_any_parents(file, false).is_ignore()
    }
}
