//! A `ClusterConfig`, as eksctl reads it.

use crate::fields::{self, Case, Reader, Reading, Response, Table, Zero};
use crate::finding::Findings;
use crate::model::Defined;
use crate::model::eksctl::is_blank;
use crate::rules::cluster::REFUSED;
use crate::rules::eksctl::{EKSCTL, MAY_BE_NEW};
use crate::rules::faults::Faults;
use crate::syntax::{Fact, Value};

static TABLE: Table = Table::new(&[include_str!("../../../rules/data/eksctl-fields.txt")]);

const READER: Reader = Reader {
    name: "eksctl",
    unknown_field: Response::Refuses,
    letter_case: Case::Matters(Response::Drops),
    repeated_key: Response::Refuses,
    merged_keys_repeat: true,
    repeated_entry: Response::Accepts,
    scalar_for_text: Response::Refuses,
    converts_scalars: false,
    missing_field: Response::Refuses,
    zero_values: Zero::Judged,
};
const RETENTION_DAYS: &str = "0 1 3 5 7 14 30 60 90 120 150 180 365 400 545 731 1827 3653";

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    for Fact { value, place } in &defined.cluster.log_types {
        let faults = &mut Faults::new(findings.under("invalid-value"), REFUSED);
        faults.among(
            Value::text(value.as_str(), place.clone()).node(),
            "a log type",
            "api audit authenticator controllerManager scheduler",
        );
    }
    let Some((config, expected)) = defined.cluster.eksctl().zip(TABLE.get("ClusterConfig")) else { return };
    fields::check(config.0, expected, Reading { reader: &READER, version: None, is_exact: false }, findings);

    let (logging, faults) =
        (config.at("cloudWatch.clusterLogging"), &mut Faults::new(findings.under("invalid-value"), EKSCTL));
    faults.one_of(logging, "logRetentionInDays", RETENTION_DAYS);
    if is_blank(logging.get("enableTypes")) && logging.get("logRetentionInDays").int() > Some(0) {
        faults.forbid(logging, "logRetentionInDays", logging, "without `enableTypes`");
    }
    faults.by(MAY_BE_NEW).one_of(
        config.0,
        "controlPlaneScalingConfig.tier",
        "standard tier-xl tier-2xl tier-4xl tier-8xl",
    );
}

#[test]
fn the_table_parses() {
    assert_eq!(TABLE.malformed(), [""; 0]);
}
