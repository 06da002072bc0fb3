//! Trying repairs out. Afterwards each file must parse, each finding be gone, and the project have no new error. A safe
//! repair must also leave all that is built as it was, but for its fault.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::effects::{self, Edits};
use super::readers::Readers;
use super::texts::{Change, Texts};
use crate::finding::{Finding, Repair, Severity};
use crate::report::Report;
use crate::syntax::{File, Source};
use crate::{Error, Options};

/// Each trial is a run over the whole project. Past so many, a group that fails for no known culprit is given up whole.
const MAX_TRIALS: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Candidate<'r> {
    pub(super) finding: &'r Finding,
    pub(super) repair: &'r Repair,
}

pub(super) struct Trial {
    options: Options,
    /// Repairs may change behaviour.
    takes_unsafe: bool,
    /// On the texts as the passes so far have left them.
    report: Report,
    count: usize,
}

/// A candidate that is in neither list waits for the next pass.
#[derive(Default)]
pub(super) struct Sifted<'r> {
    pub(super) passed: Vec<Candidate<'r>>,
    pub(super) failed: Vec<(Candidate<'r>, String)>,
}

/// What speaks against the candidates of one trial.
#[derive(Default)]
pub(super) struct Objections {
    /// By the culprit's position.
    of_one: BTreeMap<usize, String>,
    /// One whose culprit is not known.
    of_any: Option<String>,
}

impl Objections {
    pub(super) fn blame(&mut self, position: usize, cause: String) {
        self.of_one.entry(position).or_insert(cause);
    }

    pub(super) fn blame_any(&mut self, cause: String) {
        self.of_any.get_or_insert(cause);
    }
}

impl Trial {
    pub(super) fn new(options: &Options, takes_unsafe: bool) -> Result<Self, Error> {
        let options = options.for_trial();
        Ok(Self { report: crate::check(&options)?, options, takes_unsafe, count: 0 })
    }

    /// Makes in `texts` those repairs that pass. Known culprits are dropped together, so they cost the others one trial.
    /// A group that fails for an unknown one is split, until the culprits stand alone.
    pub(super) fn sift<'r>(&mut self, batch: Vec<Candidate<'r>>, texts: &mut Texts) -> Result<Sifted<'r>, Error> {
        let (start, mut sifted) = (texts.clone(), Sifted::default());
        let (mut batch, compares) = self.admit(batch, &mut sifted);
        batch.sort_by_key(|candidate| &candidate.finding.rule);
        let mut waiting = VecDeque::from([batch]);
        let mut last = None;
        while let Some(mut group) = waiting.pop_front() {
            if group.is_empty() {
                continue;
            }
            let all = [group.as_slice(), &sifted.passed].concat();
            let edited = start.edited(all.iter().flat_map(|candidate| &candidate.repair.edits));
            let report = crate::check(&edited.laid_over(&self.options))?;
            self.count += 1;
            let Objections { mut of_one, of_any } = self.objections(&all, &edited, &report, compares);
            // What passed before has been broken by one of this group.
            let of_any = of_any.or(of_one.split_off(&group.len()).into_values().next());
            if !of_one.is_empty() {
                let mut spared = Vec::new();
                for (position, candidate) in group.into_iter().enumerate() {
                    match of_one.remove(&position) {
                        Some(cause) => sifted.failed.push((candidate, cause)),
                        None => spared.push(candidate),
                    }
                }
                waiting.push_front(spared);
            } else if let Some(cause) = of_any {
                if group.len() > 1 && self.count < MAX_TRIALS {
                    let second = group.split_off(seam(&group));
                    waiting.extend([group, second]);
                } else {
                    let cause = if group.len() > 1 { format!("for it or one like it, {cause}") } else { cause };
                    sifted.failed.extend(group.into_iter().map(|candidate| (candidate, cause.clone())));
                }
            } else {
                sifted.passed.append(&mut group);
                (*texts, last) = (edited, Some(report));
            }
        }
        if let Some(report) = last {
            self.report = report;
        }
        Ok(sifted)
    }

    /// The candidates of this pass, and whether what is built must stay the same.
    fn admit<'r>(&self, batch: Vec<Candidate<'r>>, sifted: &mut Sifted<'r>) -> (Vec<Candidate<'r>>, bool) {
        if self.takes_unsafe {
            return (batch, false);
        }
        let mut readers = Readers::new(&self.report.built.terraform);
        let reaching = Edits::of(&batch).reaching(&self.report.built.products);
        let (mut of_values, mut of_reading) = (Vec::new(), Vec::new());
        for (position, candidate) in batch.into_iter().enumerate() {
            match readers.others(&candidate) {
                Some(others) => sifted.failed.push((candidate, format!("{others}; `--unsafe-fixes` makes it anyway"))),
                None if reaching.contains(&position) => of_values.push(candidate),
                None => of_reading.push(candidate),
            }
        }
        // A repair that lets a file be read, or a build go on, is meant to bring objects. It takes a pass of its own.
        if of_reading.is_empty() { (of_values, true) } else { (of_reading, false) }
    }

    fn objections(&self, candidates: &[Candidate<'_>], texts: &Texts, after: &Report, compares: bool) -> Objections {
        let mut found = Objections::default();
        if !texts.0.values().all(still_parses) || after.unchecked.len() > self.report.unchecked.len() {
            found.blame_any("the file would no longer parse".to_owned());
            return found;
        }
        self.faults_left(candidates, after, &mut found);
        self.new_errors(candidates, after, &mut found);
        if compares {
            effects::compare(candidates, &self.report.built.products, &after.built.products, &mut found);
        }
        found
    }

    fn faults_left(&self, candidates: &[Candidate<'_>], after: &Report, found: &mut Objections) {
        // An edit may change a fingerprint, and leave the fault. Then as many findings have its words as before.
        fn words(finding: &Finding) -> (&str, &str, Option<&str>) {
            (&finding.rule, &finding.message, finding.object.as_deref())
        }
        let mut mended: HashMap<_, isize> = HashMap::new();
        for (report, change) in [(&self.report, 1), (after, -1)] {
            report.findings.iter().for_each(|finding| *mended.entry(words(finding)).or_default() += change);
        }
        let left: HashMap<_, _> = after.findings.iter().map(|finding| (finding.identity(), finding)).collect();
        for (position, Candidate { finding, .. }) in candidates.iter().enumerate() {
            if let Some(left) = left.get(&finding.identity()) {
                found.blame(position, format!("afterwards {}", left.message));
            } else if mended.get(&words(finding)).is_some_and(|&count| count <= 0) {
                found.blame(position, format!("afterwards {}", finding.message));
            }
        }
    }

    fn new_errors(&self, candidates: &[Candidate<'_>], after: &Report, found: &mut Objections) {
        // A repair may rename the field that an old error is known by, so errors are counted.
        let mut added: HashMap<_, isize> = HashMap::new();
        for (report, change) in [(&self.report, -1), (after, 1)] {
            errors(report).for_each(|error| *added.entry((&error.location.path, &error.rule)).or_default() += change);
        }
        let old: HashSet<_> = errors(&self.report).map(Finding::identity).collect();
        let fields = candidates.iter().map(|candidate| (&candidate.finding.location.path, &candidate.finding.field));
        let by_field: HashMap<_, _> = fields.zip(0..).collect();
        for error in errors(after).filter(|error| !old.contains(&error.identity())) {
            if added.get(&(&error.location.path, &error.rule)).is_some_and(|&count| count > 0) {
                let cause = format!("it would bring a new error, `{}`: {}", error.rule, error.message);
                match by_field.get(&(&error.location.path, &error.field)) {
                    Some(&position) => found.blame(position, cause),
                    None => found.blame_any(cause),
                }
            }
        }
    }
}

/// Where to split a group of two or more. Repairs that fail are mostly of one rule, and then of one file.
fn seam(group: &[Candidate<'_>]) -> usize {
    let nearest_middle = |differs: fn(&Finding, &Finding) -> bool| {
        let seams = (1..group.len()).filter(|&at| differs(group[at - 1].finding, group[at].finding));
        seams.min_by_key(|at| at.abs_diff(group.len() / 2))
    };
    nearest_middle(|a, b| a.rule != b.rule)
        .or_else(|| nearest_middle(|a, b| a.location.path != b.location.path))
        .unwrap_or(group.len() / 2)
}

fn errors(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|finding| finding.severity == Severity::Error)
}

/// This holds even where `syntax` is switched off. For other syntaxes, that rule speaks.
fn still_parses(change: &Change) -> bool {
    let Change { before, after } = change;
    let faults = |source| File::parse(source).faults.len();
    !before.path.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known))
        || faults(Arc::new(Source::new(&before.path, after.clone(), Arc::default()))) <= faults(Arc::clone(before))
}
