//! From subjects, and what the rules found for the new version, to the items of the report.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::subject::Subject;
use crate::engine::Options;
use crate::engine::verdicts::{MadeFor, Verdicts};
use crate::finding::{Cause, Finding, Findings, Location, Severity, Unchecked};
use crate::project::Project;
use crate::report::readiness::{Item, Verdict};
use crate::report::relative;
use crate::rules::{self, Check};
use crate::syntax::{HOLE, Place, redact};

const LONGEST_TEXT: usize = 300;

/// The rules about versions and about the roll, each with what its warning means for an upgrade. What they say of a
/// subject counts even if they say it today too. Any other rule counts only with what the new version brings.
const RULES: [(&str, Verdict); 13] = [
    ("chart-version-refused", Verdict::Blocked),
    ("credential-lifetime", Verdict::Blocked),
    ("deprecated-api", Verdict::Ready),
    ("drain-blocked", Verdict::Blocked),
    ("image-family-mismatch", Verdict::Blocked),
    ("image-version-mismatch", Verdict::Blocked),
    ("karpenter-config-invalid", Verdict::Blocked),
    ("karpenter-image-mismatch", Verdict::Blocked),
    ("removed-api", Verdict::Blocked),
    ("unsupported-version", Verdict::Unknown),
    ("user-data-unusable", Verdict::Blocked),
    ("version-skew", Verdict::Blocked),
    ("version-step-refused", Verdict::Blocked),
];

/// What is the same for one fault in both builds: its rule, file, offset and object.
pub(super) type Identity = (String, PathBuf, usize, Option<String>);

fn identity(finding: &Finding) -> Identity {
    (finding.rule.clone(), finding.location.path.clone(), finding.location.bytes.start, finding.object.clone())
}

/// All of them, whatever silences them, and each in the file where it arose.
fn finished(findings: Findings) -> impl Iterator<Item = Finding> {
    let (drafts, _) = findings.into_parts();
    drafts.into_iter().filter_map(|draft| draft.finish(false))
}

pub(super) fn identities(findings: Findings) -> Vec<Identity> {
    finished(findings).map(|finding| identity(&finding)).collect()
}

/// What the second build shows of one scope or one definition.
pub(super) struct Judgement<'a> {
    pub(super) subjects: &'a [Subject],
    pub(super) findings: &'a Findings,
}

pub(super) struct Writer<'a> {
    pub(super) project: &'a Project,
    pub(super) options: &'a Options,
    pub(super) working_dir: &'a Path,
}

/// The positions of subjects, by the file and the offset of their lines.
struct Owners<'a> {
    subjects: &'a [Subject],
    by_line: HashMap<(&'a Path, usize), Vec<usize>>,
}

impl<'a> Owners<'a> {
    fn new(subjects: &'a [Subject]) -> Self {
        let mut by_line: HashMap<_, Vec<_>> = HashMap::new();
        for (position, subject) in subjects.iter().enumerate() {
            for span in subject.lines.iter().filter_map(Place::span) {
                by_line.entry((span.path(), span.range().start)).or_default().push(position);
            }
        }
        Self { subjects, by_line }
    }

    fn of(&self, finding: &Finding) -> Vec<usize> {
        let at = |location: &Location| self.by_line.get(&(location.path.as_path(), location.bytes.start)).cloned();
        // A chart's fault is in its own files, and leads on to the release.
        let places = if is_of_reading(finding) { usize::MAX } else { 1 };
        let mut owners = finding.locations().take(places).find_map(at).unwrap_or_default();
        owners.dedup();
        owners.retain(|&at| {
            self.subjects[at].object.as_ref().zip(finding.object.as_ref()).is_none_or(|(own, found)| own == found)
        });
        // Node groups may share a line of defaults, and the message then says which is meant.
        let is_meant = |at: &usize| finding.message.replace('`', "").contains(&format!("{} ", self.subjects[*at].name));
        if owners.iter().any(is_meant) {
            owners.retain(is_meant);
        }
        owners
    }
}

fn is_of_reading(finding: &Finding) -> bool {
    rules::all().any(|rule| rule.name == finding.rule && matches!(rule.check, Check::WhileReading))
}

/// `None` if the finding has no bearing on the upgrade.
fn verdict(finding: &Finding, is_new: bool, has_subject: bool) -> Option<Verdict> {
    let of_warning = RULES.iter().find(|(rule, _)| *rule == finding.rule).map(|(_, verdict)| *verdict);
    let counts = !finding.only_first_deploy && (is_new || (has_subject && of_warning.is_some()));
    match finding.severity {
        Severity::Error if counts => Some(Verdict::Blocked),
        // What does not build today hides what it would apply.
        Severity::Error if is_of_reading(finding) => Some(Verdict::Unknown),
        Severity::Warning if counts => Some(of_warning.unwrap_or(Verdict::Unknown)),
        Severity::Info if counts && finding.rule != "credential-lifetime" => Some(Verdict::Ready),
        Severity::Info if counts => Some(Verdict::Unknown),
        _ => None,
    }
}

impl Writer<'_> {
    pub(super) fn items(&self, judgement: Judgement<'_>, is_old: impl Fn(&Identity) -> bool) -> Vec<Item> {
        let Judgement { subjects, findings } = judgement;
        let owners = Owners::new(subjects);
        let is_silenced = self.silenced(findings);
        let mut spoken_of = HashSet::new();
        let mut items = Vec::new();
        for finding in finished(findings.clone()) {
            let own = owners.of(&finding);
            let is_new = !is_old(&identity(&finding));
            let Some(verdict) = verdict(&finding, is_new, !own.is_empty()) else { continue };
            if self.project.settings.excludes(&finding.location.path) {
                continue;
            }
            let mut item = self.item_of_finding(&finding, verdict);
            // Whoever silences a finding takes it on. That stops it from blocking, and does not make it ready.
            if verdict == Verdict::Blocked && is_silenced(&finding) {
                item.verdict = Verdict::Unknown;
                item.message += " (silenced for `check`)";
            }
            if own.is_empty() && verdict != Verdict::Ready {
                items.push(item.clone());
            }
            // A remark does not make ready what is not known to be.
            for at in own.into_iter().filter(|&at| verdict != Verdict::Ready || subjects[at].verdict == verdict) {
                let subject = &subjects[at];
                let help = Vec::from_iter(item.help.iter().chain(&subject.least).map(String::as_str)).join("; ");
                let name = readable(&subject.name, &subject.place);
                items.push(Item { subject: name, help: Some(help).filter(|help| !help.is_empty()), ..item.clone() });
                spoken_of.insert(at);
            }
        }
        let silent = subjects.iter().enumerate().filter(|(at, _)| !spoken_of.contains(at)).map(|(_, subject)| subject);
        let silent =
            silent.filter(|subject| !subject.place.path().is_some_and(|at| self.project.settings.excludes(at)));
        let mut plain: Vec<_> = silent.map(|subject| self.plain_item(subject)).collect();
        self.add_skips(&findings.unchecked, &mut plain);
        items.append(&mut plain);
        items
    }

    /// Whether the configuration or a comment keeps a finding from `check`'s report.
    fn silenced(&self, findings: &Findings) -> impl Fn(&Finding) -> bool {
        let verdicts = Verdicts::new(findings.clone(), MadeFor::default(), self.project, self.options);
        let has_silencers = !verdicts.silencers.is_empty();
        let kept: HashSet<_> = verdicts.findings.iter().map(identity).collect();
        let kept_anywhere: HashSet<_> = kept.iter().map(|(rule, .., object)| (rule.clone(), object.clone())).collect();
        move |finding| {
            let path = &finding.location.path;
            let level = self.project.settings.level(&finding.rule, path);
            // A finding in a remote file is moved to the user's own line.
            let is_kept = match self.project.provider(path) {
                Some(_) => kept_anywhere.contains(&(finding.rule.clone(), finding.object.clone())),
                None => kept.contains(&identity(finding)),
            };
            level.is_some_and(|level| level.severity() < Some(Severity::Warning)) || (has_silencers && !is_kept)
        }
    }

    /// A skip on the line of a subject that is unknown says why, and any other is an item of its own.
    fn add_skips(&self, skips: &[Unchecked], items: &mut Vec<Item>) {
        let unknown =
            items.iter().enumerate().filter(|(_, item)| item.verdict == Verdict::Unknown && item.help.is_none());
        let mut by_line: HashMap<_, Vec<_>> = HashMap::new();
        unknown.for_each(|(position, item)| by_line.entry(item.at.clone()).or_default().push(position));
        // The API of each object is a subject, whether its fields are checked or not.
        let skips = skips.iter().filter(|skip| skip.cause != Cause::NoSchema);
        for skip in skips.filter(|skip| !self.project.settings.excludes(&skip.path)) {
            let at = Some(self.line(&skip.path, skip.line));
            let help = Some(skip.remedy.clone());
            match by_line.get(&at) {
                Some(own) => own.iter().for_each(|&position| items[position].help.clone_from(&help)),
                None => items.push(Item {
                    verdict: Verdict::Unknown,
                    subject: "not judged".to_owned(),
                    at,
                    message: skip.reason.clone(),
                    help,
                    rule: None,
                }),
            }
        }
    }

    fn item_of_finding(&self, finding: &Finding, verdict: Verdict) -> Item {
        let Location { path, start, .. } = &finding.location;
        let origin = self.project.provider(path).map(|provider| format!(" (in {})", provider.title));
        Item {
            verdict,
            subject: finding.object.clone().unwrap_or_else(|| finding.rule.clone()),
            at: Some(self.line(path, start.line)),
            message: finding.message.clone() + &readable(&origin.unwrap_or_default(), &Place::default()),
            help: finding.help.clone(),
            rule: Some(finding.rule.clone()),
        }
    }

    /// The item of a subject that no rule speaks of.
    pub(super) fn plain_item(&self, subject: &Subject) -> Item {
        let place = &subject.place;
        Item {
            verdict: subject.verdict,
            subject: readable(&subject.name, place),
            at: place.span().map(|span| self.line(span.path(), span.file.source.position(span.range().start).line)),
            message: readable(&subject.message, place),
            help: subject.help.as_deref().map(|help| readable(help, place)),
            rule: None,
        }
    }

    /// For a line of a remote file, the user's own line that brings the file in.
    fn line(&self, path: &Path, line: usize) -> (String, usize) {
        match self.project.provider(path).and_then(|provider| provider.entrance.span()) {
            Some(own) => (relative(own.path(), self.working_dir), own.file.source.position(own.range().start).line),
            None => (relative(path, self.working_dir), line),
        }
    }
}

pub(super) fn readable(text: &str, about: &Place) -> String {
    let text = redact(text, about.span());
    let kept = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    kept.replace(HOLE, "…") + if kept.len() < text.len() { "…" } else { "" }
}

/// Sorts the items. An API is in use in many places, and one of them stands for all of which no rule speaks.
pub(super) fn tidied(mut items: Vec<Item>) -> Vec<Item> {
    items.sort();
    items.dedup();
    // The APIs are many, and would hide the rest.
    items.sort_by_key(|item| (item.verdict, item.subject.starts_with("API ")));
    let mut apis = HashSet::new();
    items.retain(|item| {
        let is_first = !item.subject.starts_with("API ") || apis.insert(item.subject.clone());
        is_first || item.rule.is_some() || item.verdict == Verdict::Blocked
    });
    items
}
