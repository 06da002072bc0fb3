//! Sprig's `semver` and `semverCompare`.

use std::cmp::Ordering;

use super::Param::{Any, String as Str};
use super::{Function, Outcome};
use crate::source::{Range, SemVer};
use crate::template::{Data, Evaluator, Failure, Map, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("semver", &[Str], |_, a| Ok(to_value(&parse(&a[0])?, a[0].str()))),
    Function::new("semverCompare", &[Str, Str], compare),
];

static VERSION: Type = Type {
    name: "*semver.Version",
    kind: "ptr",
    methods: &[
        Function::new("Compare", &[Any], |_, a| Ok(Data::Int(order(a)? as i64).into())),
        Function::new("Equal", &[Any], |_, a| Ok(order(a)?.is_eq().into())),
        Function::new("LessThan", &[Any], |_, a| Ok(order(a)?.is_lt().into())),
        Function::new("LessThanEqual", &[Any], |_, a| Ok(order(a)?.is_le().into())),
        Function::new("GreaterThan", &[Any], |_, a| Ok(order(a)?.is_gt().into())),
        Function::new("GreaterThanEqual", &[Any], |_, a| Ok(order(a)?.is_ge().into())),
        Function::new("IncMajor", &[], |_, a| next(&a[0], |[major, ..], _| [major.saturating_add(1), 0, 0])),
        Function::new("IncMinor", &[], |_, a| next(&a[0], |[major, minor, _], _| [major, minor.saturating_add(1), 0])),
        Function::new("IncPatch", &[], |_, a| {
            next(&a[0], |[major, minor, patch], is_early| [major, minor, patch.saturating_add(u64::from(!is_early))])
        }),
    ],
};

fn parse(string: &Value) -> Result<SemVer, Failure> {
    SemVer::parse(string.str()).ok_or_else(|| Failure::new("invalid semantic version").blaming(string))
}

fn compare(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    evaluator.spend(100)?;
    let range = Range::parse(arguments[0].str());
    let range = range.ok_or_else(|| Failure::new("improper constraint for `semverCompare`").blaming(&arguments[0]))?;
    Ok(range.holds(&parse(&arguments[1])?).into())
}

fn to_value(version: &SemVer, original: &str) -> Value {
    let [major, minor, patch] = version.numbers().map(|number| Data::Int64(number as i64));
    let fields = Map::of_type(&VERSION).with("Major", major).with("Minor", minor).with("Patch", patch);
    let fields = fields.with("Prerelease", version.0.pre.as_str()).with("Metadata", version.0.build.as_str());
    fields.with("Original", original).with("String", version.to_string()).into()
}

fn from_value(version: &Value) -> Result<SemVer, Failure> {
    parse(&version.map().get("String").unwrap_or_default())
}

fn order(pair: &[Value]) -> Result<Ordering, Failure> {
    Ok(from_value(&pair[0])?.cmp(&from_value(&pair[1])?))
}

/// `step` gets the numbers, and whether it is a pre-release.
fn next(version: &Value, step: fn([u64; 3], bool) -> [u64; 3]) -> Outcome {
    let version = from_value(version)?;
    let [major, minor, patch] = step(version.numbers(), version.is_prerelease());
    let next = SemVer::new(major, minor, patch);
    Ok(to_value(&next, &next.to_string()))
}
