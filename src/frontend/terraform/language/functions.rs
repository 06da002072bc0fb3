//! Calling a function. One that is not known here gives an unknown value.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use super::convert::cast;
use super::val::derived_from;
use super::{Data, Failure, Outcome, Scope, Text, Type, Val, collections, encoding, signatures, strings};
use crate::syntax::Place;
use crate::syntax::hcl::Expr;

/// These look at no more of an argument than its top.
const SHALLOW: [&str; 8] = ["coalesce", "concat", "element", "keys", "length", "merge", "one", "values"];

/// What these pick from an unknown list still belongs to the resource that the list does.
const SELECTING: [&str; 3] = ["element", "one", "values"];
/// So does what these make of a list, or of its unknown items.
const ARRANGING: [&str; 4] = ["distinct", "reverse", "slice", "sort"];

/// What compiling a regular expression or a glob counts as.
const PATTERN_STEPS: usize = 500;

impl Scope<'_> {
    pub(super) fn call(&mut self, name: &str, written: &[Expr], spreads: bool, place: &Place) -> Outcome {
        let name = name.strip_prefix("core::").unwrap_or(name);
        if name == "try" || name == "can" {
            return self.attempt(name == "can", written, place);
        }
        if name == "given" && self.stands_for.is_some() {
            return self.first_given(written, place);
        }
        let mut arguments = written.iter().map(|argument| self.evaluate(argument)).collect::<Outcome<Vec<_>>>()?;
        if spreads && let Some(last) = arguments.pop() {
            arguments.extend_from_slice(last.each());
            // Only these two can do without knowing how many arguments they have.
            if last.each().iter().any(|item| item.is_gap() || last.is_unknown()) && !matches!(name, "merge" | "concat")
            {
                return Ok(Data::Unknown.at(place));
            }
        }
        let place = &derived_from(&arguments, place);
        if let Some(outcome) = self.names.function(name, &arguments, place) {
            return outcome;
        }
        match (name, arguments.as_slice()) {
            ("lookup", [map, key, default @ ..]) if !map.is_null() => {
                return match (self.index(map, key), default) {
                    (Err(failure), [default]) if failure.is_terraforms() => {
                        signatures::default_of(map, default).ok_or(Failure::Invalid)
                    }
                    (outcome, _) => outcome,
                };
            }
            ("fileexists", [path]) => {
                let is_there = self.names.file(path).map_or(Some(false), |file| file.map(|_| true));
                return Ok(is_there.map_or(Data::Unknown, Data::Bool).at(place));
            }
            ("file", [path]) => return self.read(path, None, place),
            ("filebase64", [path]) => {
                return self.read(path, None, place).map(|plain| Data::Text(Text::base64(&plain)).at(place));
            }
            ("templatefile", [path, variables]) => return self.read(path, Some(variables), place),
            ("templatestring", [text, variables]) => return self.render_text(text, variables, place),
            ("fileset", [folder, pattern]) => return self.fileset(folder, pattern, place),
            ("documents", [text]) if self.stands_for.is_some() => return Ok(encoding::documents(text).at(place)),
            ("join", [_, list])
                if let [only] = list.items()
                    && !only.is_gap()
                    && only.masked().is_some() =>
            {
                return Ok(cast(only, &Type::String));
            }
            ("replace", [_, old, _]) if old.str().is_some_and(|old| old.len() > 1 && old.starts_with('/')) => {
                self.spend(PATTERN_STEPS, place)?;
            }
            ("regex" | "regexall", _) => self.spend(PATTERN_STEPS, place)?,
            ("sensitive", [value]) => {
                value.conceal();
                return Ok(value.with(Data::Unknown));
            }
            // A path stays relative, as `path.cwd` does, so that no finding depends on where the tree lies.
            ("nonsensitive" | "abspath", [value]) => return Ok(value.clone()),
            _ => {}
        }
        let is_shallow = SHALLOW.contains(&name);
        let cost = arguments.iter().map(|argument| if is_shallow { 1 } else { argument.size().parts });
        self.spend(cost.sum(), place)?;
        let arguments = self.converted(name, arguments, place)?;
        let value = collections::call(name, &arguments, place)
            .or_else(|| encoding::call(name, &arguments, place))
            .or_else(|| strings::call(name, &arguments, place))
            .unwrap_or_else(|| {
                let origin = match arguments.first() {
                    Some(list) if SELECTING.contains(&name) => list.origin,
                    Some(list) if ARRANGING.contains(&name) => list.each().iter().find_map(|item| item.origin),
                    _ => None,
                };
                Ok(Val { origin, ..Data::Unknown.at(place) })
            })?;
        let made = if is_shallow { value.items().len() + value.entries().count() } else { value.size().parts };
        self.spend(made, place)?;
        Ok(signatures::typed(name, &arguments, value))
    }

    fn converted(&mut self, name: &str, arguments: Vec<Val>, place: &Place) -> Outcome<Vec<Val>> {
        if matches!(name, "coalesce" | "concat") {
            // A stand-in joins what a module takes in several spellings.
            if self.stands_for.is_some() {
                return Ok(arguments);
            }
            self.spend(arguments.iter().map(|argument| argument.size().parts).sum::<usize>() / 4, place)?;
        }
        signatures::converted(name, arguments).ok_or(Failure::Invalid)
    }

    fn attempt(&mut self, only_asks: bool, written: &[Expr], place: &Place) -> Outcome {
        for argument in written {
            match self.evaluate(argument) {
                Err(failure) if failure.is_terraforms() => {}
                Ok(value) if only_asks => {
                    return Ok(if value.is_unknown() { Data::Unknown } else { Data::Bool(true) }.at(place));
                }
                outcome => return outcome,
            }
        }
        if only_asks { Ok(Data::Bool(false).at(place)) } else { Err(Failure::Invalid) }
    }

    /// For the tables of modules: the first argument that neither fails nor is null.
    fn first_given(&mut self, written: &[Expr], place: &Place) -> Outcome {
        let mut outcomes = written.iter().map(|argument| self.evaluate(argument));
        let is_given = |outcome: &Outcome| {
            outcome.as_ref().map_or_else(|&failure| failure == Failure::Limit, |value| !value.is_null())
        };
        outcomes.find(is_given).unwrap_or_else(|| Ok(Data::Null.at(place)))
    }

    fn fileset(&mut self, folder: &Val, pattern: &Val, place: &Place) -> Outcome {
        let unknown = Ok(Data::Unknown.at(place));
        let Some((folder, pattern)) = folder.str().zip(pattern.str()) else { return unknown };
        let glob = GlobBuilder::new(pattern.trim_start_matches("./")).literal_separator(true).build();
        let (Ok(glob), Some(files)) = (glob, self.names.files_below(Path::new(&*folder))) else { return unknown };
        if pattern.contains("..") || pattern.starts_with('/') {
            return unknown;
        }
        self.spend(PATTERN_STEPS + files.len(), place)?;
        let Ok(glob) = GlobSet::new([glob]) else { return unknown };
        let found = files.iter().filter(|file| glob.is_match(file)).map(|file| Data::text(file).at(place));
        Ok(cast(&Data::list(found.collect()).at(place), &Type::set(Type::String)))
    }
}
