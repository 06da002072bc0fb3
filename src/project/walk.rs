//! Finding a project's files on disk.

use std::ffi::OsStr;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::WalkDir;

use super::store::Listing;
use super::{Extent, Reach};

pub(super) fn is_never_read(name: &OsStr) -> bool {
    [".git", ".terraform", "node_modules"].iter().any(|never| name == *never)
}

/// Links to folders are not entered, so there are no loops: what they lead to is found under its own name.
pub(super) fn list(extent: &Extent) -> Listing {
    let mut listing = Listing::default();
    match extent.reach {
        Reach::Named => {}
        Reach::Siblings => walk(&extent.root, 1, &mut listing),
        Reach::Open | Reach::Bounded => walk(&extent.root, usize::MAX, &mut listing),
    }
    // What is named is read even if git ignores it.
    let walked = listing.files.len();
    for named in extent.named.iter().filter(|&named| *named != extent.root || extent.reach == Reach::Named) {
        let next = listing.files[..walked].partition_point(|file| file < named);
        if listing.files[..walked].get(next).is_some_and(|file| file.starts_with(named)) {
            continue;
        }
        if named.is_dir() {
            walk(named, usize::MAX, &mut listing);
        } else {
            listing.files.push(named.clone());
        }
    }
    listing
}

fn walk(root: &Path, depth: usize, listing: &mut Listing) {
    // The ignore files of the folders that the walk is in, the outermost first.
    let mut ignores: Vec<Gitignore> = Vec::new();
    let mut entries = WalkDir::new(root).max_depth(depth).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                listing.failures.push((error.path().unwrap_or(root).to_owned(), cause));
                continue;
            }
        };
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        ignores.truncate(entry.depth());
        let verdict = ignores.iter().rev().map(|file| file.matched(path, is_folder)).find(|verdict| !verdict.is_none());
        let is_ignored = verdict.is_some_and(|verdict| verdict.is_ignore());
        let is_never_read = entry.depth() > 0 && is_never_read(entry.file_name());
        if is_never_read || is_ignored {
            if is_folder {
                entries.skip_current_dir();
            }
            match is_ignored && is_read_though_ignored(path) {
                true if is_folder => walk(path, usize::MAX, listing),
                true => listing.files.push(entry.into_path()),
                false => {}
            }
        } else if is_folder {
            ignores.push(ignore_file(path));
        } else {
            listing.files.push(entry.into_path());
        }
    }
}

/// Whether git ignores the path, or it is in a submodule that is not checked out.
pub(super) fn is_left_out(root: &Path, path: &Path) -> bool {
    let above = || path.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let is_ignored = |folder: &Path| {
        [false, true]
            .into_iter()
            .any(|is_folder| ignore_file(folder).matched_path_or_any_parents(path, is_folder).is_ignore())
    };
    let modules = std::fs::read_to_string(root.join(".gitmodules")).unwrap_or_default();
    let mut modules =
        modules.lines().filter_map(|line| line.trim().strip_prefix("path")?.trim_start().strip_prefix('='));
    above().any(is_ignored) || modules.any(|module| path.starts_with(root.join(module.trim())))
}

fn ignore_file(folder: &Path) -> Gitignore {
    let file = folder.join(".gitignore");
    if !file.is_file() {
        return Gitignore::empty();
    }
    let mut builder = GitignoreBuilder::new(folder);
    // Like git, pass over a line that is no pattern.
    builder.add(file);
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// What git usually ignores, though a deploy from this tree uses it.
fn is_read_though_ignored(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let variables = name.strip_suffix(".json").unwrap_or(name);
    variables == "terraform.tfvars"
        || variables.ends_with(".auto.tfvars")
        || (name == "cdk.out" && path.with_file_name("cdk.json").is_file())
}
