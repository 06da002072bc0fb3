//! `unused-ignore`: comments and items of `ignore` that silenced nothing, though their rule ran.

use std::collections::HashSet;
use std::path::Path;

use super::Options;
use super::verdicts::Verdicts;
use crate::finding::{self, Findings, Level};
use crate::project::{Entry, Mark, Project};
use crate::rules;
use crate::syntax::File;

const RULE: &str = "unused-ignore";

pub(super) fn find(verdicts: &Verdicts, project: &Project, options: &Options) -> Findings {
    let mut findings = Findings::default();
    // Another cluster, or the rest of the project, may have what is silenced.
    if !options.runs(RULE) || options.cluster.is_some() || options.isolated {
        return findings;
    }
    let broken = verdicts.findings.iter().filter(|finding| finding.rule == "syntax").map(|found| &found.location.path);
    let search = Search {
        project,
        options,
        used: verdicts.silencers.iter().map(|(path, offset)| (path.as_path(), *offset)).collect(),
        unjudged: broken.chain(verdicts.unchecked.iter().map(|skip| &skip.path)).map(|path| path.as_path()).collect(),
    };
    findings.under(RULE);
    for entry in project.marked(Mark::IgnoreComment) {
        if entry.was_parsed() && project.extent.names(&entry.path) && !search.unjudged.contains(entry.path.as_path()) {
            search.comments(entry, &mut findings);
        }
    }
    search.items(&mut findings);
    findings
}

struct Search<'a> {
    project: &'a Project,
    options: &'a Options,
    used: HashSet<(&'a Path, usize)>,
    unjudged: HashSet<&'a Path>,
}

impl Search<'_> {
    fn ran(&self, rule: &str, path: &Path) -> bool {
        let lacks_base = self.options.base.is_none() && rules::find(rule).is_ok_and(|rule| rule.page().needs_base());
        self.options.runs(rule) && self.project.settings.level(rule, path) != Some(Level::Off) && !lacks_base
    }

    fn comments(&self, entry: &Entry, findings: &mut Findings) {
        let file =
            if entry.is_data() { self.project.parse(entry) } else { self.project.source(entry).map(File::unparsed) };
        let Ok(file) = file else { return };
        for directive in finding::directives(&file).into_values().flatten() {
            if self.used.contains(&(entry.path.as_path(), directive.range.start)) {
                continue;
            }
            let rule = directive.rule.unwrap_or_default();
            let (message, help) = match rules::check_name(&rule) {
                _ if rule.is_empty() => (
                    "this comment names no rule, so it silences nothing".to_owned(),
                    "write `# ekslint: ignore[rule-name] reason`".to_owned(),
                ),
                Err(unknown) if !rule.starts_with(rules::POLICY) => {
                    (format!("this comment silences nothing, since no rule is named `{rule}`"), unknown.to_string())
                }
                _ if !self.ran(&rule, &entry.path) => continue,
                _ => (
                    format!("`{rule}` finds nothing here to silence"),
                    "remove the comment, or move it to the line that the finding names first".to_owned(),
                ),
            };
            findings.info(file.place(directive.range), message).help(help).discriminator(rule);
        }
    }

    /// With its file named, every site has been judged.
    fn items(&self, findings: &mut Findings) {
        let runs_all = self.options.select.is_empty() && self.options.ignore.is_empty();
        // What an item is for may be in a file that could not be judged.
        let over_unjudged = self.unjudged.iter().flat_map(|path| self.project.settings.ignores_at(path));
        let over_unjudged: HashSet<_> = over_unjudged.map(std::ptr::from_ref).collect();
        for item in self.project.settings.all_ignores() {
            let Some(span) = item.place.span().filter(|span| self.project.extent.names(span.path())) else { continue };
            let ran = item.rule.as_ref().map_or(runs_all, |rule| self.ran(&rule.value, span.path()));
            let may_be_hidden = match item.path {
                Some(_) => over_unjudged.contains(&std::ptr::from_ref(item)),
                None => !self.unjudged.is_empty(),
            };
            if ran && !may_be_hidden && !self.used.contains(&(span.path(), span.range().start)) {
                findings
                    .info(item.place.clone(), "this item of `ignore` matches no finding")
                    .help("remove it, or mend its `path`, which starts at this file's folder, or its `object`");
            }
        }
    }
}
