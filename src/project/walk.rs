//! Finding a project's files on disk.
#![allow(clippy::disallowed_methods, reason = "the store of the disk lists its files with this")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::WalkDir;

use super::checkout::Indexes;
use super::store::Listing;
use super::{Extent, Reach};

fn is_never_read(name: &OsStr) -> bool {
    [".git", ".terraform", "node_modules"].iter().any(|never| name == *never)
}

/// Whether a walk would list this file, were there no `.gitignore`.
pub(super) fn comes_by(extent: &Extent, file: &Path) -> bool {
    extent.holds(file) && !file.strip_prefix(&extent.root).is_ok_and(|own| own.iter().any(is_never_read))
}

/// What the walk has passed over because of a `.gitignore`.
struct Ignored {
    path: PathBuf,
    is_folder: bool,
}

/// Links to folders are not entered, so there are no loops: what they lead to is found under its own name.
pub(super) fn list(extent: &Extent, indexes: &Indexes) -> Listing {
    let mut listing = Listing::default();
    let mut ignored = Vec::new();
    match extent.reach {
        Reach::Named => {}
        Reach::Siblings => walk(&extent.root, 1, &mut listing, &mut ignored),
        Reach::Open | Reach::Bounded => walk(&extent.root, usize::MAX, &mut listing, &mut ignored),
    }
    // What is named is read even if git ignores it.
    let walked = listing.files.len();
    for named in extent.named.iter().filter(|&named| *named != extent.root || extent.reach == Reach::Named) {
        let next = listing.files[..walked].partition_point(|file| file < named);
        if listing.files[..walked].get(next).is_some_and(|file| file.starts_with(named)) {
            continue;
        }
        if named.is_dir() {
            walk(named, usize::MAX, &mut listing, &mut ignored);
        } else {
            listing.files.push(named.clone());
        }
    }
    add_tracked(&ignored, extent, indexes, &mut listing);
    listing
}

/// A `.gitignore` has no say over a file that git tracks.
fn add_tracked(ignored: &[Ignored], extent: &Extent, indexes: &Indexes, listing: &mut Listing) {
    let Some(first) = ignored.first() else { return };
    let index = match indexes.of(&extent.root) {
        Some(Ok(index)) => index,
        Some(Err(cause)) => {
            let cause = format!("`.gitignore` matches it, and git does not say whether it is tracked: {cause}");
            return listing.failures.push((first.path.clone(), cause));
        }
        None => return,
    };
    for Ignored { path, is_folder } in ignored {
        if *is_folder {
            let is_there = |file: &Path| file.symlink_metadata().is_ok_and(|found| !found.is_dir());
            let tracked = index.files_below(path).into_iter();
            listing.files.extend(tracked.filter(|file| comes_by(extent, file) && is_there(file)));
        } else if index.tracks(path) {
            listing.files.push(path.clone());
        }
    }
}

fn walk(root: &Path, depth: usize, listing: &mut Listing, ignored: &mut Vec<Ignored>) {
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
                true if is_folder => walk(path, usize::MAX, listing, ignored),
                true => listing.files.push(entry.into_path()),
                false if is_never_read => {}
                false => ignored.push(Ignored { path: entry.into_path(), is_folder }),
            }
        } else if is_folder {
            ignores.push(ignore_file(path));
            listing.folders.push(path.to_owned());
        } else {
            listing.files.push(entry.into_path());
        }
    }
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
