//! Makefiles: explicit rules and plain variables. Functions, patterns and conditional parts are unknown.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::commands::{Word, option};
use super::run::Run;
use crate::project::Entry;
use crate::syntax::{File, Stitched};

/// In the order in which make looks for them.
pub(super) const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Of variables that refer to each other, and of prerequisites.
const MAX_NESTING: usize = 16;
const MAX_EXPANSIONS: usize = 256;
/// A shell variable that is never set.
const UNKNOWN: &str = "${__}";

#[derive(Default)]
struct Rule<'t> {
    prerequisites: Vec<&'t str>,
    recipe: Vec<Range<usize>>,
}

struct Makefile<'t> {
    file: &'t Arc<File>,
    /// `None` if it cannot be known.
    variables: HashMap<&'t str, Option<String>>,
    rules: BTreeMap<&'t str, Rule<'t>>,
    first: Option<&'t str>,
    has_one_shell: bool,
}

/// Each target, as somebody would make it by hand.
pub(super) fn read(run: &mut Run<'_>, entry: &Entry) {
    open(run, entry, &[], |run, makefile| {
        for target in makefile.rules.keys() {
            run.apart(|run| makefile.make(run, target, &mut HashSet::new(), 0));
        }
    });
}

/// The command `make`.
pub(super) fn run(run: &mut Run<'_>, words: &[Word]) {
    if words.iter().any(|word| matches!(word.text.as_str(), "-n" | "--dry-run") || word.text.starts_with("-j")) {
        return;
    }
    run.apart(|run| {
        if let Some(folder) = option(words, &["-C", "--directory"]) {
            run.state.folder = Some(run.state.folder.take().unwrap_or_default().join(folder.value));
        }
        let names = option(words, &["-f", "--file"]).map_or(NAMES.to_vec(), |file| vec![file.value]);
        let Some(entry) = names.into_iter().find_map(|name| run.find(name)) else { return };
        let is_value =
            |at: usize| at > 0 && matches!(words[at - 1].text.as_str(), "-C" | "--directory" | "-f" | "--file");
        let plain = words.iter().enumerate().filter(|(at, word)| !is_value(*at) && !word.text.starts_with('-'));
        let (settings, targets): (Vec<_>, Vec<_>) =
            plain.map(|(_, word)| word.text.as_str()).partition(|word| word.contains('='));
        open(run, &entry, &settings, |run, makefile| {
            let mut made = HashSet::new();
            for target in targets.iter().copied().chain(makefile.first.filter(|_| targets.is_empty())) {
                makefile.make(run, target, &mut made, 0);
            }
        });
    });
}

fn open(run: &mut Run<'_>, entry: &Entry, settings: &[&str], work: impl FnOnce(&mut Run<'_>, &Makefile<'_>)) {
    // A recipe may well call make again.
    let Some(source) = run.project.source(entry).ok().filter(|_| run.stack.len() < MAX_NESTING) else { return };
    run.project.count_parsed(entry, 0);
    let file = File::unparsed(source);
    let mut makefile = Makefile::parse(&file, &run.state.variables);
    for (name, value) in settings.iter().filter_map(|setting| setting.split_once('=')) {
        makefile.variables.insert(name, Some(value.to_owned()));
    }
    run.stack.push(entry.path.clone());
    work(run, &makefile);
    run.stack.pop();
}

/// The lines, each with those that a backslash joins to it.
fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let breaks =
        text.match_indices('\n').map(|(at, _)| at).filter(|&at| !text[..at].trim_end_matches('\r').ends_with('\\'));
    breaks.chain([text.len()]).scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}

impl<'t> Makefile<'t> {
    fn parse(file: &'t Arc<File>, environment: &HashMap<String, String>) -> Self {
        let has_one_shell = file.text().contains(".ONESHELL");
        let mut makefile = Self { file, has_one_shell, variables: HashMap::new(), rules: BTreeMap::new(), first: None };
        let (mut targets, mut conditions) = (Vec::new(), 0_usize);
        for range in lines(file.text()) {
            let line = &file.text()[range.clone()];
            if let Some(command) = line.strip_prefix('\t') {
                let start = range.end - command.trim_start_matches(['@', '-', '+', ' ', '\t']).len();
                for target in targets.iter().filter(|_| conditions == 0) {
                    makefile.rules.entry(*target).or_default().recipe.push(start..range.end);
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim().trim_start_matches("export ");
            match (line.split([' ', '(']).next(), line.split_once('='), line.split_once(':')) {
                (Some("ifeq" | "ifneq" | "ifdef" | "ifndef" | "define"), ..) => conditions += 1,
                (Some("endif" | "endef"), ..) => conditions = conditions.saturating_sub(1),
                (_, Some((left, value)), _) => {
                    let scoped = left.trim_end_matches([':', '?', '+', '!']).trim();
                    let name = scoped.rsplit([' ', ':']).next().unwrap_or_default();
                    let is_plain = conditions == 0 && name == scoped && !left.ends_with(['+', '!']);
                    if !left.ends_with('?')
                        || !(environment.contains_key(name) || makefile.variables.contains_key(name))
                    {
                        makefile.variables.insert(name, is_plain.then(|| value.trim().replace("\\\n", " ")));
                    }
                }
                (_, None, Some((left, right))) => {
                    targets = left.split_whitespace().filter(|name| !name.starts_with('.')).take(MAX_NESTING).collect();
                    makefile.first = makefile.first.or(targets.first().copied());
                    for target in targets.iter().filter(|_| conditions == 0) {
                        makefile.rules.entry(*target).or_default().prerequisites.extend(right.split_whitespace());
                    }
                }
                _ => {}
            }
        }
        makefile
    }

    fn make(&self, run: &mut Run<'_>, target: &str, made: &mut HashSet<&'t str>, nesting: usize) {
        let Some((name, rule)) = self.rules.get_key_value(target) else { return };
        if nesting > MAX_NESTING || !made.insert(name) || !run.may_go_on(1, || self.file.place(0..0)) {
            return;
        }
        rule.prerequisites.iter().for_each(|earlier| self.make(run, earlier, made, nesting + 1));
        let shells = if self.has_one_shell { rule.recipe.len().max(1) } else { 1 };
        for lines in rule.recipe.chunks(shells) {
            let mut script = Stitched::default();
            lines.iter().for_each(|line| self.stitch(line.clone(), &mut script));
            run.apart(|run| run.script(&script.unparsed()));
        }
    }

    fn stitch(&self, mut line: Range<usize>, script: &mut Stitched) {
        while !line.is_empty() {
            let text = &self.file.text()[line.clone()];
            let part = first_part(text);
            let place = self.file.place(line.start..line.start + part.len());
            if part.starts_with('$') {
                script.push_computed(&self.expand(part, &mut 0), place);
            } else {
                script.push_unquoted(part, place);
            }
            line.start += part.len();
        }
        script.push_computed("\n", self.file.place(line));
    }

    /// What make does not set is left for the shell, which knows the environment.
    fn expand(&self, mut text: &str, expansions: &mut usize) -> String {
        let mut expanded = String::new();
        while !text.is_empty() {
            let part = first_part(text);
            let name = part.trim_matches(['$', '(', ')', '{', '}']);
            *expansions += usize::from(part.starts_with('$'));
            expanded += &match (part, self.variables.get(name)) {
                _ if !part.starts_with('$') => part.to_owned(),
                ("$$", _) => "$".to_owned(),
                _ if name == "MAKE" => "make".to_owned(),
                (_, Some(Some(value))) if *expansions < MAX_EXPANSIONS => self.expand(value, expansions),
                (_, None) if name.len() > 1 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                    format!("${{{name}}}")
                }
                _ => UNKNOWN.to_owned(),
            };
            text = &text[part.len()..];
        }
        expanded
    }
}

/// A reference such as `$(NAME)`, or the text before one.
fn first_part(text: &str) -> &str {
    let Some(rest) = text.strip_prefix('$') else { return text.split('$').next().unwrap_or_default() };
    let mut depth = 0;
    let last = rest.char_indices().find(|(_, c)| {
        depth += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
        depth <= 0
    });
    last.map_or(text, |(at, c)| &text[..1 + at + c.len_utf8()])
}
