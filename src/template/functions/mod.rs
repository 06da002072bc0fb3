//! The functions that templates call: Go's own, Sprig's (<https://github.com/Masterminds/sprig>) and Helm's.

mod builtin;
mod cases;
mod dicts;
mod encoding;
mod helm;
mod json;
mod kinds;
mod lists;
mod numbers;
mod paths;
mod regex;
mod semver;
mod strings;
mod time;
mod toml;
mod unknowable;
mod yaml;

use std::collections::HashMap;
use std::sync::LazyLock;

pub(crate) use yaml::to_yaml;

use super::{Evaluator, Failure, Value};

/// The type of a parameter. Go converts no argument to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Param {
    /// Any value, of which the function sees only the top.
    Any,
    /// Any value, of which the function reads all that is in it.
    Whole,
    String,
    Int,
    Float,
    Bool,
    Dict,
}

impl Param {
    pub(super) fn type_name(self) -> &'static str {
        match self {
            Self::Any | Self::Whole => "interface {}",
            Self::String => "string",
            Self::Int => "int",
            Self::Float => "float64",
            Self::Bool => "bool",
            Self::Dict => "map[string]interface {}",
        }
    }
}

type Outcome = Result<Value, Failure>;
/// Gets as many arguments as its function has parameters, of their types.
type Compute = fn(&mut Evaluator<'_>, &[Value]) -> Outcome;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Compute(Compute),
    Host,
    /// `and` and `or` evaluate their arguments until one has this truth.
    StopAt(bool),
}

#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub(crate) name: &'static str,
    pub(crate) params: &'static [Param],
    /// The type of any number of further arguments.
    pub(crate) further: Option<Param>,
    /// It is called with unknown arguments too. Otherwise they make the result unknown.
    pub(super) takes_unknowns: bool,
    pub(super) action: Action,
}

impl Function {
    pub(crate) const fn new(name: &'static str, params: &'static [Param], compute: Compute) -> Self {
        Self { action: Action::Compute(compute), ..Self::hosted(name, params) }
    }

    /// One that needs what only the caller has, and so is answered by [`Options::host`](super::Options::host).
    pub(crate) const fn hosted(name: &'static str, params: &'static [Param]) -> Self {
        Self { name, params, further: None, takes_unknowns: false, action: Action::Host }
    }

    /// One whose result no file can settle.
    pub(crate) const fn unknowable(name: &'static str, params: &'static [Param]) -> Self {
        Self::new(name, params, |_, _| Ok(Value::unknown()))
    }

    pub(crate) const fn and_more(self, further: Param) -> Self {
        Self { further: Some(further), ..self }
    }

    /// An unknown string reaches it as a hole, and an unknown map as an open one.
    pub(crate) const fn with_unknowns(self) -> Self {
        Self { takes_unknowns: true, ..self }
    }
}

/// The functions of one program, by name.
#[derive(Clone, Default)]
pub(crate) struct Functions(HashMap<&'static str, &'static Function>);

impl Functions {
    /// Go's own and Sprig's. `env` and `expandenv` give unknowns.
    pub(crate) fn sprig() -> Self {
        let tables = [
            builtin::FUNCTIONS,
            cases::FUNCTIONS,
            dicts::FUNCTIONS,
            encoding::FUNCTIONS,
            json::FUNCTIONS,
            kinds::FUNCTIONS,
            lists::FUNCTIONS,
            numbers::FUNCTIONS,
            paths::FUNCTIONS,
            regex::FUNCTIONS,
            semver::FUNCTIONS,
            strings::FUNCTIONS,
            time::FUNCTIONS,
            unknowable::FUNCTIONS,
        ];
        let all = tables.into_iter().fold(Self::default(), Self::with);
        ALIASES.iter().fold(all, |all, (alias, name)| all.with_alias(alias, name))
    }

    /// Those of a chart. `lookup` is hosted.
    pub(crate) fn helm() -> &'static Self {
        static HELM: LazyLock<Functions> = LazyLock::new(|| {
            let own =
                Functions::sprig().without(&["env", "expandenv"]).with(helm::FUNCTIONS).with(time::HELM_FUNCTIONS);
            own.with_alias("mustToYaml", "toYaml").with_alias("mustToToml", "toToml")
        });
        &HELM
    }

    /// They replace those of their names.
    #[must_use]
    pub(crate) fn with(mut self, functions: &'static [Function]) -> Self {
        self.0.extend(functions.iter().map(|function| (function.name, function)));
        self
    }

    #[must_use]
    pub(crate) fn with_alias(mut self, alias: &'static str, name: &str) -> Self {
        self.0.extend(self.get(name).map(|function| (alias, function)));
        self
    }

    #[must_use]
    pub(crate) fn without(mut self, names: &[&str]) -> Self {
        self.0.retain(|name, _| !names.contains(name));
        self
    }

    /// In the order of the alphabet.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied().collect::<std::collections::BTreeSet<_>>().into_iter()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&'static Function> {
        self.0.get(name).copied()
    }
}

/// Sprig's second names. Most `must` functions return the error with which their twins panic, which stops a template alike.
const ALIASES: &[(&str, &str)] = &[
    ("biggest", "max"),
    ("date_in_zone", "dateInZone"),
    ("date_modify", "dateModify"),
    ("must_date_modify", "dateModify"),
    ("mustAppend", "append"),
    ("mustChunk", "chunk"),
    ("mustCompact", "compact"),
    ("mustDateModify", "dateModify"),
    ("mustDeepCopy", "deepCopy"),
    ("mustFirst", "first"),
    ("mustHas", "has"),
    ("mustInitial", "initial"),
    ("mustLast", "last"),
    ("mustMerge", "merge"),
    ("mustMergeOverwrite", "mergeOverwrite"),
    ("mustPrepend", "prepend"),
    ("mustPush", "append"),
    ("mustRegexFind", "regexFind"),
    ("mustRegexFindAll", "regexFindAll"),
    ("mustRegexReplaceAll", "regexReplaceAll"),
    ("mustRegexReplaceAllLiteral", "regexReplaceAllLiteral"),
    ("mustRegexSplit", "regexSplit"),
    ("mustRest", "rest"),
    ("mustReverse", "reverse"),
    ("mustSlice", "slice"),
    ("mustToDate", "toDate"),
    ("mustToJson", "toJson"),
    ("mustToPrettyJson", "toPrettyJson"),
    ("mustToRawJson", "toRawJson"),
    ("mustUniq", "uniq"),
    ("mustWithout", "without"),
    ("osBase", "base"),
    ("osClean", "clean"),
    ("osDir", "dir"),
    ("osExt", "ext"),
    ("osIsAbs", "isAbs"),
    ("push", "append"),
    ("trimall", "trimAll"),
    ("tuple", "list"),
];
