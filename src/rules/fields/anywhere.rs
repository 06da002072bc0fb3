//! EKS Anywhere's objects, as the CLI or the API server reads them.

use crate::fields::{self, Case, Reader, Reading, Response, Table, Zero};
use crate::finding::{Cause, Findings};
use crate::model::Defined;
use crate::model::anywhere::{GROUP, Route};
use crate::spelling;
use crate::syntax::Node;

static TABLE: Table = Table::new(&[include_str!("../../../rules/data/anywhere-fields.txt")]);
/// The release line that the table is of.
const TABLE_RELEASE: &str = "0.26.";

/// The table also names the types of their fields.
const KINDS: [&str; 18] = [
    "AWSIamConfig",
    "CloudStackDatacenterConfig",
    "CloudStackMachineConfig",
    "Cluster",
    "DockerDatacenterConfig",
    "FluxConfig",
    "GitOpsConfig",
    "NutanixDatacenterConfig",
    "NutanixMachineConfig",
    "OIDCConfig",
    "SnowDatacenterConfig",
    "SnowIPPool",
    "SnowMachineConfig",
    "TinkerbellDatacenterConfig",
    "TinkerbellMachineConfig",
    "TinkerbellTemplateConfig",
    "VSphereDatacenterConfig",
    "VSphereMachineConfig",
];

const APPLIED: Reader = Reader { zero_values: Zero::Judged, ..Reader::API_SERVER };

const STRICT_CLI: Reader = Reader {
    name: "the CLI",
    unknown_field: Response::Refuses,
    letter_case: Case::Ignored,
    repeated_key: Response::Refuses,
    merged_keys_repeat: true,
    repeated_entry: Response::Accepts,
    scalar_for_text: Response::Accepts,
    converts_scalars: false,
    missing_field: Response::Accepts,
    zero_values: Zero::Passed,
};

const LENIENT_CLI: Reader =
    Reader { unknown_field: Response::Drops, repeated_key: Response::Drops, merged_keys_repeat: false, ..STRICT_CLI };

const IF_APPLIED: Response =
    Response::MayRefuse("the CLI takes it, but it is refused if it is applied with kubectl or through GitOps");

const STRICT_EITHER: Reader = Reader {
    name: "EKS Anywhere",
    letter_case: Case::Matters(IF_APPLIED),
    repeated_key: Response::MayRefuse("the CLI refuses it, and kubectl keeps only the last"),
    scalar_for_text: IF_APPLIED,
    missing_field: IF_APPLIED,
    ..STRICT_CLI
};

const LENIENT_EITHER: Reader = Reader {
    unknown_field: Response::MayRefuse("the CLI drops it in silence, and the API server refuses it"),
    repeated_key: Response::Drops,
    merged_keys_repeat: false,
    ..STRICT_EITHER
};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let Some(anywhere) = defined.cluster.anywhere() else { return };
    let release = anywhere.cluster.as_ref().and_then(|cluster| cluster.node().at("spec.eksaVersion").str());
    let is_exact = release.is_some_and(|release| release.trim_start_matches('v').starts_with(TABLE_RELEASE));
    for object in anywhere.cluster.iter().chain(&anywhere.parts).map(|object| object.node()) {
        let kind = object.get("kind").str().unwrap_or_default();
        let Some(expected) = TABLE.get(kind).filter(|_| KINDS.contains(&kind)) else {
            report_unknown_kind(object.get("kind"), findings);
            continue;
        };
        check_version(object.get("apiVersion"), anywhere.route, findings);
        let is_strict = kind == "Cluster" || (kind.ends_with("DatacenterConfig") && kind != "SnowDatacenterConfig");
        let reader = match (anywhere.route, is_strict) {
            (Route::Applied, _) => &APPLIED,
            (Route::Cli | Route::Unknown, true) => &STRICT_CLI,
            (Route::Cli | Route::Unknown, false) => &LENIENT_CLI,
            (Route::Either, true) => &STRICT_EITHER,
            (Route::Either, false) => &LENIENT_EITHER,
        };
        fields::check(object, expected, Reading { reader, version: None, is_exact }, findings);
    }
}

fn report_unknown_kind(kind: Node<'_>, findings: &mut Findings) {
    let Some(name) = kind.str() else { return };
    match spelling::nearest(name, KINDS).filter(|&(_, edits)| edits <= 2) {
        Some((meant, _)) => {
            let message = format!("EKS Anywhere has no kind `{name}`: the CLI skips it, and the API server refuses it");
            findings.under("unknown-api").error(kind.place(), message).help(format!("write `{meant}`"));
        }
        None => {
            let reason = format!("no schema for {name} of {GROUP}");
            findings.unchecked(
                &kind.place(),
                Cause::NoSchema,
                reason,
                "ask the cluster, with `kubectl apply --dry-run=server`",
            );
        }
    }
}

/// Another version may be a newer one. On the CLI's route, `unresolved-reference` compares it with the Cluster's.
fn check_version(version: Node<'_>, route: Route, findings: &mut Findings) {
    let known = format!("{GROUP}/v1alpha1");
    if route != Route::Cli && version.is(&known).is_no() {
        let message = "the API server refuses this version, unless it is newer than ekslint's tables";
        findings.under("unknown-api").warning(version.place(), message).help(format!("write `{known}`"));
    }
}

#[test]
fn the_table_parses() {
    assert_eq!(TABLE.malformed(), [""; 0]);
}
