//! The keys of a helmfile (`ReleaseSetSpec` and `ReleaseSpec` in `pkg/state/state.go`), and knowing one by them.

use crate::finding::Findings;
use crate::project::{Entry, Project};
use crate::spelling;
use crate::syntax::{Dialect, Node, Shape};

const OF_HELMFILE: &[&str] = &[
    "apiVersions",
    "bases",
    "chart",
    "commonLabels",
    "defaultInherit",
    "environments",
    "helmBinary",
    "helmDefaults",
    "helmfiles",
    "hooks",
    "kubeContext",
    "kubeVersion",
    "kustomizeBinary",
    "llm",
    "lockFilePath",
    "missingFileHandler",
    "missingFileHandlerConfig",
    "namespace",
    "releases",
    "repositories",
    "templates",
    "values",
];

const OF_RELEASE: &[&str] = &[
    "adopt",
    "apiVersions",
    "atomic",
    "cascade",
    "chart",
    "chartPath",
    "cleanupOnFail",
    "condition",
    "conditionTemplate",
    "createNamespace",
    "deleteTimeout",
    "deleteWait",
    "dependencies",
    "description",
    "devel",
    "directory",
    "disableAutoDetectedKubeVersionForDiff",
    "disableOpenAPIValidation",
    "disableValidation",
    "disableValidationOnInstall",
    "enableDNS",
    "env",
    "force",
    "forceConflicts",
    "forceGoGetter",
    "forceNamespace",
    "helmStuckGrace",
    "historyMax",
    "hooks",
    "inherit",
    "insecureSkipTLSVerify",
    "installed",
    "installedTemplate",
    "jsonPatches",
    "keyring",
    "kubeContext",
    "kubeVersion",
    "kubedogBurst",
    "kubedogQPS",
    "labels",
    "missingFileHandler",
    "missingFileHandlerConfig",
    "name",
    "namespace",
    "needs",
    "plainHttp",
    "postRenderer",
    "postRendererArgs",
    "recreatePods",
    "reuseValues",
    "rollbackOnFailure",
    "secrets",
    "serverSide",
    "set",
    "setString",
    "setTemplate",
    "skipDeps",
    "skipKinds",
    "skipRefresh",
    "skipSchemaValidation",
    "strategicMergePatches",
    "suppressDiff",
    "suppressOutputLineRegex",
    "syncReleaseLabels",
    "takeOwnership",
    "timeout",
    "trackFailOnError",
    "trackFailedLogs",
    "trackKinds",
    "trackLogs",
    "trackMode",
    "trackResources",
    "trackTimeout",
    "transformers",
    "unitTests",
    "updateStrategy",
    "values",
    "valuesPathPrefix",
    "valuesTemplate",
    "verify",
    "verifyTemplate",
    "version",
    "wait",
    "waitForJobs",
    "waitRetries",
    "waitTemplate",
];

const LISTS: &[&str] =
    &["releases", "helmfiles", "bases", "repositories", "values", "secrets", "set", "setString", "needs"];

/// The words that begin a line and end in a colon.
pub(super) fn top_keys(text: &str) -> impl Iterator<Item = &str> {
    let keys = text.lines().filter_map(|line| Some(line.split_once(':')?.0));
    keys.filter(|key| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// `helmfile -f` takes a file of any name, so the text decides.
pub(super) fn is_helmfile(project: &Project, entry: &Entry) -> bool {
    let Ok(source) = project.source(entry) else { return false };
    let text = &source.text;
    let stem = entry.name().trim_end_matches(".gotmpl");
    if matches!(stem, "helmfile.yaml" | "helmfile.yml") && !entry.folder().ends_with("workflows") {
        return !top_keys(text).any(|key| matches!(key, "jobs" | "kind" | "tasks"));
    }
    if !text.contains("releases:") && !text.contains("helmfiles:") {
        return false;
    }
    let has = |wanted: &str| top_keys(text).any(|key| key == wanted);
    let is_named =
        stem.starts_with("helmfile") || ["helmfile.d", "helmfile"].iter().any(|own| entry.folder().ends_with(own));
    if has("kind") || !(has("releases") || has("helmfiles")) {
        return false;
    }
    if is_named || has("helmDefaults") {
        return true;
    }
    let has_own_keys = || top_keys(text).all(|key| OF_HELMFILE.contains(&key));
    has_own_keys() && (has("helmfiles") || lists_charts(project, entry, text))
}

/// Other programs have lists of releases too.
fn lists_charts(project: &Project, entry: &Entry, text: &str) -> bool {
    if super::is_template(entry) {
        return ["chart:", "inherit:", "<<:"].iter().any(|key| text.contains(key));
    }
    let Ok(file) = project.parse(entry) else { return false };
    let is_release = |item: Node<'_>| {
        (item.get("chart").written().is_some() || item.get("inherit").is_set())
            && item.entries().all(|(key, _)| key.written().is_some_and(|key| OF_RELEASE.contains(&key)))
            && item.get("values").shape() != Shape::Map
    };
    file.documents(Dialect::Kustomize).any(|document| document.get("releases").items().any(is_release))
}

/// helmfile refuses a key that it does not know. A later version may know more, so only a near miss is a proof.
pub(super) fn check(document: Node<'_>, findings: &mut Findings) {
    check_map(document, OF_HELMFILE, findings);
    for release in document.get("releases").items() {
        check_map(release, OF_RELEASE, findings);
    }
}

fn check_map(map: Node<'_>, known: &[&str], findings: &mut Findings) {
    for (key, value) in map.entries() {
        let Some(name) = key.str() else { continue };
        if known.contains(&name) {
            if LISTS.contains(&name) && !value.is_absent() && !value.is_open() && value.shape() != Shape::List {
                let message = format!("`{name}` is no list, so helmfile refuses the file");
                findings.under("build-fails").error(key.place(), message).help("begin each of its items with `- `");
            }
        } else if let Some(meant) = spelling::meant(name, known.iter().copied()) {
            let message = format!("helmfile has no field `{name}` here, and refuses the file");
            findings.under("unknown-field").error(key.place(), message).help(format!("did you mean `{meant}`?"));
        }
    }
}

/// A field that is declared as a boolean also takes the words of YAML 1.1.
pub(super) fn flag(node: Node<'_>, default: bool) -> Option<bool> {
    match node.str().map(|text| text.trim().to_ascii_lowercase()).as_deref() {
        Some("true" | "yes" | "on" | "y") => Some(true),
        Some("false" | "no" | "off" | "n") => Some(false),
        _ => node.bool_or(default),
    }
}
