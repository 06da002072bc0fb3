//! Terragrunt's own functions. Those that run a command, or ask AWS or the environment, give an unknown value.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::UNIT_FILE;
use super::config::Found;
use super::session::Session;
use crate::frontend::terraform::language::{Data, Failure, Keys, Outcome, Val};
use crate::frontend::terraform::source::files;
use crate::project::{PathKind, work_tree};
use crate::syntax::Place;

fn relative(to: &Path, from: &Path) -> Option<PathBuf> {
    pathdiff::diff_paths(to, from).map(|path| path.clean())
}

impl Session<'_> {
    /// `None` if it is none of these functions, or its result is unknown.
    pub(super) fn function(&mut self, frame: usize, name: &str, arguments: &[Val], place: &Place) -> Option<Outcome> {
        let folder = self.frames[frame].folder.clone();
        let root = &self.units.project.extent.root;
        // A tree with no `.git` is taken for a copy of the whole repository.
        let top = || work_tree(root).unwrap_or(root);
        let path = match (name, arguments) {
            ("find_in_parent_folders", _) => return self.find_above(&folder, arguments, place),
            ("read_terragrunt_config", [path, default @ ..]) => return self.read_config(&folder, path, default, place),
            ("read_tfvars_file", [path]) => return self.read_variables(frame, path, place),
            ("get_env", [name, default @ ..]) => return self.environment(&name.str()?, !default.is_empty(), place),
            ("mark_as_read", [path]) => return Some(Ok(path.clone())),
            ("get_terragrunt_dir", []) => folder,
            ("get_original_terragrunt_dir", []) => self.frames[0].folder.clone(),
            ("abspath", [path]) => self.frames[0].folder.join(&*path.str()?).clean(),
            ("get_parent_terragrunt_dir", _) => self.include_folder(frame, arguments)?,
            ("path_relative_to_include", _) => relative(&folder, &self.include_folder(frame, arguments)?)?,
            ("path_relative_from_include", _) => relative(&self.include_folder(frame, arguments)?, &folder)?,
            ("get_repo_root", []) => top().to_owned(),
            ("get_path_from_repo_root", []) => relative(&self.frames[0].folder, top())?,
            ("get_path_to_repo_root", []) => relative(top(), &self.frames[0].folder)?,
            _ => return None,
        };
        Some(Ok(Data::text(&path.to_str()?.replace('\\', "/")).at(place)))
    }

    /// Notes a path that is not known, since an environment variable may be what picks the file.
    pub(super) fn known_path(&mut self, path: &Val) -> Option<String> {
        self.has_unknown_path |= path.str().is_none();
        path.str().map(Into::into)
    }

    fn environment(&mut self, name: &str, has_default: bool, place: &Place) -> Option<Outcome> {
        if !has_default {
            self.asked.insert(name.to_owned());
        }
        let guess = self.guess.filter(|guess| guess.variable == name)?;
        Some(Ok(Data::text(&guess.value).at(&place.clone().assumed())))
    }

    /// The folder of the included file: the one that is being evaluated, the only one, or the one of this label.
    fn include_folder(&self, frame: usize, label: &[Val]) -> Option<PathBuf> {
        let own = &self.frames[frame];
        let included = match (own.includes.as_slice(), label) {
            _ if own.includer.is_some() => frame,
            ([], _) => return Some(own.folder.clone()),
            ([only], _) => only.frame,
            (all, [label]) => {
                let label = label.str()?;
                all.iter().find(|include| include.block.labels.first().is_some_and(|own| *own == label))?.frame
            }
            _ => return None,
        };
        self.frames[included].config?.path.parent().map(Path::to_owned)
    }

    fn find_above(&mut self, folder: &Path, arguments: &[Val], place: &Place) -> Option<Outcome> {
        let name = arguments.first().map_or(Some(String::new()), |name| self.known_path(name))?;
        let name = if name.is_empty() { UNIT_FILE } else { &name };
        match self.units.configs.search(self.units.project, folder.parent()?, name) {
            Found::At(path) => Some(Ok(Data::text(&path.to_str()?.replace('\\', "/")).at(place))),
            // A file that rests on a guess and is not there may be one that the guess misses.
            Found::Nowhere if self.guess.is_none() => Some(arguments.get(1).cloned().ok_or(Failure::Invalid)),
            Found::Nowhere | Found::Unknown => None,
        }
    }

    fn read_config(&mut self, folder: &Path, path: &Val, default: &[Val], place: &Place) -> Option<Outcome> {
        let project = self.units.project;
        let mut path = folder.join(self.known_path(path)?).clean();
        if project.kind(&path) == Ok(PathKind::Folder) {
            path.push(UNIT_FILE);
        }
        let Some(config) = self.config(&path) else {
            return files::is_surely_absent(project, &path).then(|| default.first().cloned().ok_or(Failure::Invalid));
        };
        let what = format!("reading {}", path.file_name()?.to_string_lossy());
        let home = path.parent()?;
        let value = self.once((0, path.to_string_lossy().into_owned()), &what, place, |this| {
            let frame = this.open(Some(config), home);
            this.whole(frame, place)
        });
        Some(Ok(if self.guess.is_some() { value.assumed() } else { value }))
    }

    /// A file of variables, as JSON.
    fn read_variables(&mut self, frame: usize, path: &Val, place: &Place) -> Option<Outcome> {
        let path = self.known_path(path)?;
        let config = self.config(&self.frames[0].folder.join(path).clean()).filter(|config| config.is_read)?;
        let entries = config.body.attributes.iter().map(|it| (it.name.clone(), self.evaluate(frame, &it.value)));
        let value = Data::map(entries.collect(), Keys::Closed).at(place);
        Some(Ok(if self.guess.is_some() { value.assumed() } else { value }.to_json_text()))
    }
}
