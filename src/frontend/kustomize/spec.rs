//! What kustomize refuses in a kustomization file itself.

use std::sync::Arc;

use super::build::Build;
use super::resource::text;
use crate::fields::{self, Case, Reader, Reading, Response, Table, Zero};
use crate::syntax::{Dialect, File, Node, Place};

static TABLE: Table = Table::new(&[include_str!("../../../rules/data/kustomization-fields.txt")]);

/// `Kustomization.Unmarshal` in `api/types/kustomization.go` of kubernetes-sigs/kustomize.
pub(in crate::frontend) const STRICT: Reader = Reader {
    name: "kustomize",
    unknown_field: Response::Refuses,
    letter_case: Case::Ignored,
    repeated_key: Response::Drops,
    merged_keys_repeat: false,
    repeated_entry: Response::Accepts,
    scalar_for_text: Response::Refuses,
    converts_scalars: false,
    missing_field: Response::Accepts,
    zero_values: Zero::Passed,
};

/// `reader` is the first program to decode the file.
pub(super) fn check(file: &Arc<File>, reader: &Reader, build: &mut Build) {
    // Unlike the files that it lists, it is read as kubectl reads.
    let Some(spec) = file.documents(Dialect::Kubectl).next() else { return };
    if let Some(expected) = TABLE.get("Kustomization") {
        let reading = Reading { reader, version: None, is_exact: false };
        fields::check_unnamed(spec, expected, reading, &mut build.findings);
    }
    let version = if text(spec, "kind") == "Component" { "v1alpha1" } else { "v1beta1" };
    let version = format!("kustomize.config.k8s.io/{version}");
    let choices = [
        ("kind", &["Kustomization", "Component"][..]),
        ("apiVersion", &[version.as_str()]),
        ("sortOptions.order", &["fifo", "legacy"]),
    ];
    for (path, taken) in choices {
        if let Some(written) = spec.at(path).str().filter(|written| !written.is_empty() && !taken.contains(written)) {
            let help = format!("write `{}`", taken.join("` or `"));
            build.fail("invalid-value", spec.at(path).place(), format!("`{path}` cannot be `{written}`"), help);
        }
    }
    check_bare_patches(spec.get("patches"), build);
    for item in spec.get("resources").items().filter(|item| item.is_absent()) {
        build.fail("wrong-type", item.place(), "an item of `resources` is empty", "remove it");
    }
}

/// kustomize 4 reads a list of file names as `patchesStrategicMerge` (`useLegacyPatch` in its `api/types/fix.go`).
fn check_bare_patches(patches: Node<'_>, build: &mut Build) {
    let has_maps = patches.items().any(|item| item.entries().next().is_some());
    for item in patches.items().filter(|item| item.str().is_some()) {
        let help = "write it as `- path: FILE`";
        if has_maps {
            build.fail("wrong-type", item.place(), "an item of `patches` is no map", help);
        } else {
            let message = "an item of `patches` is no map: the build fails from kustomize 5 and kubectl 1.27 on";
            build.findings.under("wrong-type").warning(item.place(), message).help(help);
        }
    }
}

/// For a file that was read whole, after any controller has edited it. `start` is the top of the file.
pub(super) fn check_not_empty(spec: Node<'_>, start: Place, build: &mut Build) {
    let is_said =
        |(key, value): (Node<'_>, Node<'_>)| !matches!(key.str(), Some("apiVersion" | "kind")) && !value.is_absent();
    if !spec.is_open() && !spec.entries().any(is_said) {
        build.fail("build-fails", start, "the kustomization is empty", "write `resources: []`");
    }
}

#[test]
fn the_table_parses() {
    assert_eq!(TABLE.malformed(), [""; 0]);
}
