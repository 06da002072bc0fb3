//! Evaluating the files of one unit: what each name in them stands for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;

use super::config::Config;
use super::{UNIT_FILE, Units};
use crate::finding::{Cause, Findings};
use crate::frontend::terraform::language::{Budget, Data, Failure, Keys, MAX_STEPS, Names, Outcome, Scope, Stop, Val};
use crate::frontend::terraform::source::files;
use crate::syntax::hcl::{Block, Expr, Step};
use crate::syntax::{File, Place};

/// What a unit's files cannot tell by themselves.
pub(in crate::frontend::terraform::source) trait Host {
    /// The outputs of the unit in this folder.
    fn outputs(&mut self, unit: &Path, place: &Place) -> Val;

    /// An attribute of those outputs, or of a resource among them. With a place, an output that is not there is a fault.
    fn member(&mut self, of: &Val, name: &str, must_be_there: Option<&Place>) -> Outcome;

    /// As [`Names`] has them.
    fn stop(&mut self, stop: Stop) -> Failure;
    fn give_up(&mut self, failure: Failure);

    fn budget(&mut self) -> &mut Budget;
}

/// The host for which every dependency is unknown.
pub(super) struct Alone(pub(super) Budget);

impl Default for Alone {
    fn default() -> Self {
        Self(Budget::new(MAX_STEPS))
    }
}

impl Host for Alone {
    fn outputs(&mut self, _: &Path, place: &Place) -> Val {
        Data::Unknown.at(place)
    }

    fn member(&mut self, of: &Val, _: &str, _: Option<&Place>) -> Outcome {
        Ok(of.with(Data::Unknown))
    }

    fn stop(&mut self, _: Stop) -> Failure {
        Failure::Invalid
    }

    fn give_up(&mut self, _: Failure) {}

    fn budget(&mut self) -> &mut Budget {
        &mut self.0
    }
}

/// A value that an environment variable is taken to have.
pub(super) struct Guess {
    pub(super) variable: String,
    pub(super) value: String,
}

/// A file as it is evaluated for one unit.
pub(super) struct Frame<'a> {
    /// `None` if it is not there.
    pub(super) config: Option<&'a Config>,
    /// What `get_terragrunt_dir` gives: for an included file, the folder of the one that includes it.
    pub(super) folder: PathBuf,
    /// The frame that includes it.
    pub(super) includer: Option<usize>,
    /// In the order written.
    pub(super) includes: Vec<Include<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Include<'a> {
    pub(super) block: &'a Block,
    pub(super) frame: usize,
    pub(super) strategy: Strategy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    Shallow,
    Deep,
    NoMerge,
}

pub(super) struct Session<'a> {
    pub(super) units: &'a Units<'a>,
    pub(super) host: &'a mut dyn Host,
    pub(super) guess: Option<&'a Guess>,
    /// That of the unit's own file comes first.
    pub(super) frames: Vec<Frame<'a>>,
    /// By frame and name. `None` while it is being worked out.
    values: HashMap<(usize, String), Option<Val>>,
    /// Every file that has been read.
    pub(super) files: BTreeSet<PathBuf>,
    /// The environment variables that have been asked for with no default.
    pub(super) asked: BTreeSet<String>,
    /// A file was to be read by a path that is not known.
    pub(super) has_unknown_path: bool,
    /// A dependency's mocks fill in the outputs that it lacks.
    merges_mocks: bool,
    pub(super) findings: Findings,
}

impl<'a> Session<'a> {
    pub(super) fn new(units: &'a Units<'a>, folder: &Path, guess: Option<&'a Guess>, host: &'a mut dyn Host) -> Self {
        let mut session = Self {
            units,
            host,
            guess,
            frames: Vec::new(),
            values: HashMap::new(),
            files: BTreeSet::new(),
            asked: BTreeSet::new(),
            has_unknown_path: false,
            merges_mocks: false,
            findings: Findings::default(),
        };
        let config = session.config(&folder.join(UNIT_FILE));
        session.open(config, folder);
        session
    }

    pub(super) fn config(&mut self, path: &Path) -> Option<&'a Config> {
        let config = self.units.configs.get(self.units.project, path).ok()?;
        if self.files.insert(path.to_owned()) {
            self.findings.append(config.faults.clone());
        }
        Some(config)
    }

    /// Adds the frame of a file that stands by itself, and those of the files that it includes.
    pub(super) fn open(&mut self, config: Option<&'a Config>, folder: &Path) -> usize {
        let frame = self.frames.len();
        self.frames.push(Frame { config, folder: folder.to_owned(), includer: None, includes: Vec::new() });
        for block in self.blocks(frame, "include") {
            let config = self.included_by(frame, block);
            let strategy = match self.attribute(frame, block, "merge_strategy").str().as_deref() {
                Some("deep") => Strategy::Deep,
                Some("no_merge") => Strategy::NoMerge,
                _ => Strategy::Shallow,
            };
            let included = self.frames.len();
            self.frames.push(Frame { config, folder: folder.to_owned(), includer: Some(frame), includes: Vec::new() });
            self.frames[frame].includes.push(Include { block, frame: included, strategy });
        }
        frame
    }

    /// The file that an `include` block names. If there is none to read, it says why.
    fn included_by(&mut self, frame: usize, block: &Block) -> Option<&'a Config> {
        let written = block.body.get("path")?;
        let value = self.evaluate(frame, written);
        let Some(path) = value.str().map(|path| self.frames[frame].folder.join(&*path).clean()) else {
            let remedy = "name it by a path that the files settle, and run ekslint on a folder that holds it";
            self.findings.unchecked(&written.place, Cause::UnknownValue, "an included file that is not found", remedy);
            return None;
        };
        let Some(config) = self.config(&path) else {
            files::report_absent(self.units.project, &path, &written.place, "Terragrunt stops", &mut self.findings);
            return None;
        };
        let Some(inner) = config.body.blocks_of("include").next() else { return Some(config) };
        let message = "the file that this includes has an `include` itself: Terragrunt allows only one level";
        self.findings
            .under("dependency-cycle")
            .error(written.place.clone(), message)
            .related(inner.header.clone(), "the second level")
            .help("include both files in the unit, or read one with `read_terragrunt_config`");
        None
    }

    pub(super) fn blocks(&self, frame: usize, kind: &'a str) -> Vec<&'a Block> {
        self.frames[frame].config.into_iter().flat_map(|config| config.body.blocks_of(kind)).collect()
    }

    /// Whether the file is there and parses.
    pub(super) fn is_read(&self, frame: usize) -> bool {
        self.frames[frame].config.is_some_and(|config| config.is_read)
    }

    /// What fails is unknown.
    pub(super) fn evaluate(&mut self, frame: usize, expr: &Expr) -> Val {
        Scope::new(&mut Within { session: self, frame }, Vec::new(), None).evaluate_or_give_up(expr)
    }

    /// Null if it is not written.
    pub(super) fn attribute(&mut self, frame: usize, block: &Block, name: &str) -> Val {
        block.body.get(name).map_or_else(|| Data::Null.at(&block.header), |expr| self.evaluate(frame, expr))
    }

    /// A block's attributes.
    pub(super) fn attributes(&mut self, frame: usize, block: &Block) -> Val {
        let entries = block.body.attributes.iter().map(|it| (it.name.clone(), self.evaluate(frame, &it.value)));
        Data::map(entries.collect(), Keys::Closed).at(&block.header)
    }

    /// Works a value out once. One that needs itself is a cycle, which is reported as `what`, at `place`.
    pub(super) fn once(
        &mut self,
        key: (usize, String),
        what: &str,
        place: &Place,
        work: impl FnOnce(&mut Self) -> Val,
    ) -> Val {
        match self.values.get(&key) {
            Some(Some(known)) => return known.clone(),
            Some(None) => {
                self.findings
                    .under("dependency-cycle")
                    .error(place.clone(), format!("{what} leads back to itself: Terragrunt cannot evaluate it"))
                    .label("part of the cycle")
                    .help("remove this reference; move what both sides need into a file or a local of its own");
                return Data::Unknown.at(place);
            }
            None => {}
        }
        self.values.insert(key.clone(), None);
        let value = work(self);
        self.values.insert(key, Some(value.clone()));
        value
    }

    fn local(&mut self, frame: usize, name: &str, place: &Place) -> Option<Val> {
        let expr = self.frames[frame].config?.locals.get(name)?;
        let name = format!("local.{name}");
        Some(self.once((frame, name.clone()), &name, place, |this| this.evaluate(frame, expr)))
    }

    fn locals(&mut self, frame: usize, place: &Place) -> Val {
        let written = self.frames[frame].config.into_iter().flat_map(|config| config.locals.keys());
        let entries = written.filter_map(|name| Some((name.clone(), self.local(frame, name, place)?)));
        Data::map(entries.collect(), Keys::Closed).at(place)
    }

    /// A part of a file, as an exposed `include` and `read_terragrunt_config` offer it.
    fn part(&mut self, frame: usize, name: &str, place: &Place) -> Val {
        match name {
            _ if !self.is_read(frame) => Data::Unknown.at(place),
            "locals" => self.locals(frame, place),
            "inputs" => self.inputs(frame),
            "generate" => self.generated(frame),
            "remote_state" => self.remote_state(frame),
            "terraform" => {
                let source = self.source(frame).map(|(at, expr)| ("source".to_owned(), self.evaluate(at, expr)));
                Data::map(source.into_iter().collect(), Keys::Open).at(place)
            }
            "dependency" => {
                let labels = self.blocks(frame, "dependency").into_iter().filter_map(|block| block.labels.first());
                let entries = labels.map(|label| (label.clone(), self.dependency(frame, label, place)));
                Data::map(entries.collect(), Keys::Open).at(place)
            }
            _ => Data::Unknown.at(place),
        }
    }

    pub(super) fn whole(&mut self, frame: usize, place: &Place) -> Val {
        const PARTS: [&str; 6] = ["locals", "inputs", "generate", "remote_state", "terraform", "dependency"];
        let entries = PARTS.map(|name| (name.to_owned(), self.part(frame, name, place)));
        Data::map(BTreeMap::from(entries), Keys::Open).at(place)
    }

    /// What `include.LABEL.PART` stands for, and how many steps that takes. An `include` may have no label.
    fn exposed(&mut self, frame: usize, steps: &[Step], place: &Place) -> Option<(Val, usize)> {
        let name = |at: usize| match steps.get(at)? {
            Step::Attribute(name) => Some(name.as_str()),
            Step::Index(key) => key.literal(),
            Step::Splat | Step::AttributeSplat => None,
        };
        let includes = &self.frames[frame].includes;
        let labelled = includes.iter().find(|include| include.block.labels.first().map(String::as_str) == name(0));
        let include = *labelled.or_else(|| includes.iter().find(|include| include.block.labels.is_empty()))?;
        let taken = include.block.labels.len().min(1);
        Some(match name(taken) {
            Some(part) => (self.part(include.frame, part, place), taken + 1),
            None => (self.whole(include.frame, place), taken),
        })
    }

    /// What `dependency.LABEL` stands for. Its mocks stand in only while there is no state, so they are never its values
    /// unless the real ones are not asked for.
    fn dependency(&mut self, frame: usize, label: &str, place: &Place) -> Val {
        let family = self.frames[frame].includer.unwrap_or(frame);
        let merging = ["mock_outputs_merge_with_state", "mock_outputs_merge_strategy_with_state"];
        self.merges_mocks |= merging.iter().any(|name| self.dependency_setting(family, label, name).is_some());
        let mut setting = |name| self.dependency_setting(family, label, name).map(|(at, expr)| self.evaluate(at, expr));
        let is_real = setting("enabled").is_none_or(|enabled| enabled.truth().is_yes())
            && setting("skip_outputs").is_none_or(|skips| skips.truth().is_no());
        let is_mocked = setting("enabled").is_some_and(|enabled| enabled.truth().is_no())
            || setting("skip_outputs").is_some_and(|skips| skips.truth().is_yes());
        let outputs = if is_mocked {
            // Mocks for some commands only are there to let `validate` pass.
            setting("mock_outputs").filter(|_| setting("mock_outputs_allowed_terraform_commands").is_none())
        } else {
            let path = setting("config_path").filter(|_| is_real);
            let folder = path.and_then(|path| self.unit_folder(family, &path));
            folder.map(|folder| self.host.outputs(&folder, place))
        };
        Data::map(outputs.map(|outputs| ("outputs".to_owned(), outputs)).into_iter().collect(), Keys::Open).at(place)
    }

    /// The folder that a dependency's path names.
    pub(super) fn unit_folder(&self, frame: usize, path: &Val) -> Option<PathBuf> {
        let path = self.frames[frame].folder.join(&*path.str()?).clean();
        if path.ends_with(UNIT_FILE) { path.parent().map(Path::to_owned) } else { Some(path) }
    }

    /// The folder of the file itself, which the paths of Terraform's functions start at.
    fn home(&self, frame: usize) -> &Path {
        let frame = &self.frames[frame];
        frame.config.and_then(|config| config.path.parent()).unwrap_or(&frame.folder)
    }
}

struct Within<'s, 'a> {
    session: &'s mut Session<'a>,
    frame: usize,
}

impl Names for Within<'_, '_> {
    fn resolve(&mut self, name: &str, steps: &[Step], place: &Place) -> Outcome<(Val, usize)> {
        let found = match (name, steps) {
            ("local", [Step::Attribute(name), ..]) => {
                self.session.local(self.frame, name, place).map(|value| (value, 1))
            }
            ("dependency", [Step::Attribute(label), ..]) => {
                Some((self.session.dependency(self.frame, label, place), 1))
            }
            ("include", _) => self.session.exposed(self.frame, steps, place),
            _ => None,
        };
        Ok(found.unwrap_or_else(|| (Data::Unknown.at(place), 0)))
    }

    fn member(&mut self, of: &Val, name: &str, place: &Place) -> Outcome {
        self.session.host.member(of, name, (!self.session.merges_mocks).then_some(place))
    }

    fn stop(&mut self, stop: Stop) -> Failure {
        self.session.host.stop(stop)
    }

    fn give_up(&mut self, failure: Failure) {
        self.session.host.give_up(failure);
    }

    fn function(&mut self, name: &str, arguments: &[Val], place: &Place) -> Option<Outcome> {
        self.session.function(self.frame, name, arguments, place)
    }

    fn file(&mut self, path: &Val) -> Outcome<Option<Arc<File>>> {
        let Some(path) = self.session.known_path(path) else { return Ok(None) };
        let path = self.session.home(self.frame).join(path).clean();
        let file = files::read(self.session.units.project, &path)?;
        self.session.files.extend(file.is_some().then_some(path));
        Ok(file)
    }

    fn files_below(&mut self, folder: &Path) -> Option<Vec<String>> {
        files::below(self.session.units.project, &self.session.home(self.frame).join(folder).clean())
    }

    fn budget(&mut self) -> &mut Budget {
        self.session.host.budget()
    }
}
