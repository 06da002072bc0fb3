//! A chart of the tree to its objects, through the real `helm template`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::origins::Origins;
use super::{CHART_FILE, ownership};
use crate::finding::{Cause, Findings};
use crate::frontend::manifest;
use crate::model::{Release, Version};
use crate::project::{Job, NotRendered, Project};
use crate::syntax::{Dialect, File, HOLE, Node, Place, Shape, Value};

/// Stands for a name or a namespace that is not known. It is a DNS label, as Helm demands.
const UNKNOWN: &str = "unknown-to-ekslint";
const DEFAULT_VERSION: Version = Version(34);
const MAX_CHART_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(in crate::frontend) struct Rendered {
    /// From the `crds` folder.
    pub(in crate::frontend) definitions: Vec<Value>,
    pub(in crate::frontend) objects: Vec<Value>,
    /// Those that only possibly exist.
    pub(in crate::frontend) doubtful: Vec<Value>,
    /// There may be more.
    pub(in crate::frontend) is_open: bool,
}

/// `None`, with the cause among the findings, if it cannot be rendered.
pub(in crate::frontend) fn render(
    project: &Project,
    chart: &Path,
    release: &Release,
    findings: &mut Findings,
) -> Option<Rendered> {
    let Some(job) = job(project, chart, release) else {
        findings.unchecked(
            &release.place,
            Cause::OverLimit,
            "a chart that is larger than 64 MiB",
            "list what it does not need under `exclude`",
        );
        return None;
    };
    let mentions = |words: &Regex| {
        job.files.iter().any(|(name, bytes)| {
            name.iter().any(|part| part == "templates") && words.is_match(&String::from_utf8_lossy(bytes))
        })
    };
    static ASKS_CLUSTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\blookup\b|\.Capabilities").expect("the pattern is valid"));
    static VARIES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\{\{[^}]*\b(rand[A-Z]\w*|uuidv4|now|gen[A-Z]\w*|shuffle|htpasswd|bcrypt)\b")
            .expect("the pattern is valid")
    });
    let is_doubtful = hides_switch(release.values.node(), "");
    let output = match project.renderer.render(&job) {
        Ok(output) => output,
        Err(cause) => {
            let is_proof = !has_unknown(release.values.node())
                && !release.possible
                && !mentions(&ASKS_CLUSTER)
                && release.namespace.node().str().is_some();
            report(project, chart, release, &cause, is_proof, findings);
            return None;
        }
    };
    // What differs between two runs is chance or the time, and counts as unknown.
    let again = mentions(&VARIES).then(|| project.renderer.render(&at_another_time(job.clone())).ok()).flatten();
    let (output, again) =
        (output.replace(UNKNOWN, &HOLE.to_string()), again.map(|again| again.replace(UNKNOWN, &HOLE.to_string())));
    let mut others = again.iter().flat_map(|again| again.split("\n# Source: ").skip(1));
    let mut origins = Origins::new(project, chart, release);
    let mut rendered = Rendered { is_open: is_doubtful, ..Rendered::default() };
    for (source, text) in output.split("\n# Source: ").skip(1).filter_map(|part| part.split_once('\n')) {
        let other = others.next().and_then(|other| Some(other.split_once('\n')?.1));
        let (file, asks_cluster) = origins.parse(source, text, other);
        let manifests = manifest::of_file(&file, Dialect::Kubectl, &mut Findings::default());
        rendered.is_open |= manifests.is_incomplete || asks_cluster;
        match source.split('/').any(|part| part == "templates") {
            false => rendered.definitions.extend(manifests.objects),
            true if is_doubtful || asks_cluster => rendered.doubtful.extend(manifests.objects),
            true => rendered.objects.extend(manifests.objects),
        }
    }
    if is_doubtful {
        let reason = "a chart with values that are not known: only what no values could mend is judged";
        findings.unchecked(
            &release.place,
            Cause::UnknownValue,
            reason,
            "check its output with `helm template … | ekslint check -`",
        );
        rendered.objects = super::unrendered::read(project, chart, findings).objects;
    }
    Some(rendered)
}

fn has_unknown(values: Node<'_>) -> bool {
    values.is_open() || values.items().chain(values.entries().map(|(_, value)| value)).any(has_unknown)
}

/// Whether something unknown may decide which objects there are, and is not just text in them.
fn hides_switch(values: Node<'_>, key: &str) -> bool {
    match values.shape() {
        Shape::Map if !values.is_open() => {
            values.entries().any(|(key, value)| hides_switch(value, &key.written().unwrap_or_default().to_lowercase()))
        }
        Shape::Map => true,
        _ => {
            values.is_unknown()
                && (key.is_empty()
                    || ["enable", "create", "install", "type", "mode", "kind"].iter().any(|word| key.contains(word)))
        }
    }
}

/// The copy holds no link, since each file is read through the project.
fn job(project: &Project, chart: &Path, release: &Release) -> Option<Job> {
    let (mut files, mut size) = (BTreeMap::new(), 0);
    for (name, path) in ownership::files(project, chart) {
        let Ok(bytes) = project.bytes(&path) else { continue };
        size += bytes.len();
        (size <= MAX_CHART_BYTES).then(|| files.insert(Path::new("chart").join(name), bytes))?;
    }
    let values = Some(release.values.node())
        .filter(|values| values.shape() == Shape::Map)
        .map_or("{}".to_owned(), |values| values.to_json().to_string());
    files.insert("values.json".into(), values.into_bytes());
    let label = |value: &Value| {
        value.node().str().filter(|text| (crate::model::names::DNS_SUBDOMAIN.fits)(text)).unwrap_or(UNKNOWN).to_owned()
    };
    let version = project.settings.facts(chart, None).version.map_or(DEFAULT_VERSION, |version| version.value);
    let mut arguments =
        vec![label(&release.name), "./chart".into(), "--values=values.json".into(), "--skip-tests".into()];
    arguments.extend([format!("--namespace={}", label(&release.namespace)), format!("--kube-version={version}.0")]);
    arguments.extend((!release.skips_crds).then(|| "--include-crds".to_owned()));
    Some(Job { files, arguments })
}

fn at_another_time(mut job: Job) -> Job {
    static NOW: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\{\{[^}]*?[ (|]|\{\{)now\b").expect("the pattern is valid"));
    for (_, bytes) in job.files.iter_mut().filter(|(name, _)| name.iter().any(|part| part == "templates")) {
        *bytes = NOW
            .replace_all(&String::from_utf8_lossy(bytes), "$1(dateModify \"9999h7m7s\" now)")
            .into_owned()
            .into_bytes();
    }
    job.files.insert("again".into(), Vec::new());
    job
}

fn report(
    project: &Project,
    chart: &Path,
    release: &Release,
    cause: &NotRendered,
    is_proof: bool,
    findings: &mut Findings,
) {
    let (reason, remedy) = match cause {
        NotRendered::NoHelm => ("a chart, and no `helm` to render it", "put Helm 3.16 or later on the PATH"),
        NotRendered::Failed(said) if said.contains("unknown flag") => {
            ("a chart, and no `helm` to render it", "put Helm 3.16 or later on the PATH")
        }
        NotRendered::Untrusted => ("a chart in a workspace that is not trusted", "trust the workspace"),
        NotRendered::NotSaved => ("a chart that is not rendered yet", "save the file"),
        NotRendered::PastLimit => {
            ("a chart that takes over 20 seconds or gives over 64 MiB", "list it under `exclude`")
        }
        NotRendered::Failed(said) if said.contains("missing in charts/") => {
            ("a chart whose dependencies are not there", "run `helm dependency build` first")
        }
        NotRendered::Failed(said) => match failing_line(project, chart, said).filter(|_| is_proof) {
            Some((place, cause)) => {
                let finding = findings
                    .under("build-fails")
                    .error(place, format!("Helm cannot render the chart for {}: {cause}", release.label));
                finding
                    .related(release.place.clone(), "the release")
                    .help("give the release the value that the template needs, or mend the template");
                return;
            }
            None => (
                "a chart that Helm cannot render with what is known of its values",
                "run `helm template` on it to see why",
            ),
        },
    };
    findings.unchecked(&release.place, Cause::UnrenderedChart, reason, remedy);
}

/// The template's line that Helm's error names, and the last part of its words.
fn failing_line(project: &Project, chart: &Path, said: &str) -> Option<(Place, String)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[^/ (]+/((?:charts/[^/ ]+/)*templates/[^: ]+):(\d*)").expect("the pattern is valid")
    });
    let found = PLACE.captures_iter(said).last()?;
    let path: PathBuf =
        [chart.join(&found[1]), chart.join(CHART_FILE)].into_iter().find(|path| project.entry(path).is_ok())?;
    let file = File::unparsed(project.source(&*project.entry(&path).ok()?).ok()?);
    super::origins::conceal_secrets(&file);
    let words = said.split("\n\nUse --debug").next()?.trim();
    let cause = words.rsplit(['\n', '>']).next()?.rsplit("): ").next()?.trim_start_matches([':', ' ']);
    // The words of a YAML error may quote the rendered text.
    static FAULT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"yaml: (line \d+: [a-z ]+)").expect("the pattern is valid"));
    let cause = match FAULT.captures(said) {
        _ if !said.contains("YAML parse error") => cause.to_owned(),
        Some(fault) => format!("the template gives no valid YAML, at its output's {}", fault[1].trim_end()),
        None => "the template gives no valid YAML".to_owned(),
    };
    Some((file.place(file.source.line(found[2].parse().unwrap_or(1))), cause))
}
