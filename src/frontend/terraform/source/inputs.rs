//! The values of a module's variables: what its caller or its run gives it, or else their defaults.

use std::collections::BTreeSet;

use super::calls::Origin;
use super::evaluate::{Evaluator, Owner};
use super::interface::INPUTS;
use super::variables::Setting;
use crate::frontend::terraform::language::{Data, Keys, Outcome, Val, convert};
use crate::syntax::Place;
use crate::syntax::hcl::{Block, Expr, Form};

impl<'m> Evaluator<'m> {
    /// The `module` block that gives an instance its values. `None` if the run gives them.
    fn giver(&self, instance: usize) -> Option<&'m Block> {
        let is_wrapped = self.setup(instance).wrapped == Some(self.instances[instance].call);
        self.call(instance).caller.filter(|_| !is_wrapped).map(|(_, block)| block)
    }

    fn root_of(&self, instance: usize) -> usize {
        self.runs[self.instances[instance].run].instance
    }

    pub(super) fn given_names(&mut self, instance: usize) -> BTreeSet<String> {
        if let Some(block) = self.giver(instance) {
            let names = block.body.attributes.iter().map(|argument| argument.name.clone());
            return names.filter(|name| name != "depends_on" && name != "providers").collect();
        }
        let inputs = self.unit_inputs(self.root_of(instance));
        inputs.entries().map(|(name, _)| name).chain(self.setup(instance).given.values.keys()).cloned().collect()
    }

    /// What an instance is given for a variable, before its type has a say. `None` if it is given nothing.
    pub(super) fn given(&mut self, instance: usize, name: &str) -> Option<Val> {
        let (reader, bound, expr, is_assumed) = match self.giver(instance) {
            Some(block) => {
                let repeat = &self.instances[instance].repeat;
                (repeat.instance, repeat.bound.clone(), block.body.get(name)?, false)
            }
            None => match self.setup(instance).given.values.get(name) {
                Some(Setting::Written(expr)) => (self.root_of(instance), Vec::new(), expr, false),
                Some(Setting::Assumed(expr)) => (self.root_of(instance), Vec::new(), expr, true),
                Some(Setting::Unknown) => return Some(Data::Unknown.at(&Place::default())),
                None => return self.given_by_unit(instance, name),
            },
        };
        Some(self.once(Owner::Instance(instance), format!("given.{name}"), &expr.place, |this| {
            let value = this.evaluate(reader, bound, expr)?;
            Ok(if is_assumed { value.assumed() } else { value })
        }))
    }

    /// Terragrunt sets a `TF_VAR_` variable for each input that is not null. Any file of variables beats that.
    fn given_by_unit(&mut self, instance: usize, name: &str) -> Option<Val> {
        let call = self.call(instance);
        let is_dropped = call.interface.as_ref().is_some_and(|it| it.lacks(INPUTS, name, || false).is_some());
        if is_dropped {
            return None;
        }
        if self.setup(instance).given.is_incomplete {
            return Some(Data::Unknown.at(&Place::default()));
        }
        let value = Some(self.unit_inputs(self.root_of(instance)).get(name)).filter(|value| !value.is_null())?;
        // Terraform parses the text of such a variable only if it has a type.
        let is_text = call.module.variables.get(name).is_some_and(|block| block.body.get("type").is_none());
        Some(match value.data {
            Data::Bool(_) | Data::Number(_) | Data::List(_) | Data::Map(_) if is_text => value.to_json_text(),
            _ => value,
        })
    }

    pub(super) fn variable(&mut self, instance: usize, name: &str, used: &Place) -> Val {
        let call = self.call(instance);
        if let (Origin::Table(version, head), "version") = (&call.origin, name) {
            return Data::Number(*version as f64).at(head);
        }
        let declared = call.module.variables.get(name);
        let setting = |name| declared.and_then(|block| block.body.get(name));
        let place = declared.map_or(used, |block| &block.header);
        self.once(Owner::Instance(instance), format!("var.{name}"), place, |this| {
            let refuses_null = matches!(setting("nullable"), Some(Expr { form: Form::Bool(false), .. }));
            let given = this.given(instance, name).filter(|value| !(refuses_null && value.is_null()));
            let value = match (given, setting("default")) {
                (Some(value), _) if value.is_unknown() && value.place.span().is_none() => {
                    Val { place: place.clone(), ..value }
                }
                (Some(value), _) => value,
                (None, _) if call.stands_for().is_some() => Data::Null.at(place),
                (None, Some(default)) => this.default(instance, name, default)?,
                (None, None) => Data::Unknown.at(place),
            };
            if matches!(setting("sensitive"), Some(Expr { form: Form::Bool(true), .. })) {
                value.conceal();
                return Ok(value.with(Data::Unknown));
            }
            match setting("type") {
                Some(wanted) => this.within(instance, Vec::new(), |scope| convert(scope, &value, wanted)),
                None => Ok(value),
            }
        })
    }

    fn default(&mut self, instance: usize, name: &str, default: &Expr) -> Outcome {
        let given = &self.setup(instance).given;
        let is_assumed = self.giver(instance).is_none() && (given.assumes_defaults || given.contested.contains(name));
        let value = self.evaluate(instance, Vec::new(), default)?;
        Ok(if is_assumed { value.assumed() } else { value })
    }

    /// For a stand-in: all that its caller sets.
    pub(super) fn inputs(&mut self, instance: usize, place: &Place) -> Val {
        self.once(Owner::Instance(instance), "var".to_owned(), place, |this| {
            let names = this.given_names(instance).into_iter();
            let entries = names.map(|name| (name.clone(), this.variable(instance, &name, place))).collect();
            let is_closed = this.giver(instance).is_some() || this.given(instance, "").is_none();
            Ok(Data::map(entries, if is_closed { Keys::Closed } else { Keys::Open }).at(place))
        })
    }
}
