//! What the names in a module stand for.

use std::path::Path;
use std::sync::Arc;

use path_clean::PathClean;

use super::calls::Origin;
use super::evaluate::{Declared, Evaluator, Owner, kind_of};
use super::known;
use crate::frontend::terraform::language::{Budget, Data, Keys, Names, Outcome, ResourceId, Scope, Val, convert};
use crate::project::Mark;
use crate::syntax::hcl::{Expr, Form, Step};
use crate::syntax::{File, Place};

/// An argument that names another resource, and goes on naming it when it is read back.
const LINKS: [&str; 2] = ["cluster_name", "vpc_id"];

/// Arguments that the provider reads back in another form: this one loses its `https://`.
const REWRITTEN: [(&str, &str); 1] = [("aws_iam_openid_connect_provider", "url")];

pub(super) struct Within<'e, 'm> {
    pub(super) evaluator: &'e mut Evaluator<'m>,
    pub(super) instance: usize,
}

impl Names for Within<'_, '_> {
    fn resolve(&mut self, name: &str, steps: &[Step], place: &Place) -> Outcome<(Val, usize)> {
        let (this, instance) = (&mut *self.evaluator, self.instance);
        let (value, taken) = match (name, steps) {
            ("var", [Step::Attribute(name), ..]) => (Some(this.variable(instance, name, place)), 1),
            ("var", _) if this.call(instance).stands_for().is_some() => (Some(this.inputs(instance, place)), 0),
            ("local", [Step::Attribute(name), ..]) => (this.local(instance, name), 1),
            ("module", [Step::Attribute(name), ..]) => (this.module(instance, name), 1),
            ("path", [Step::Attribute(name), ..]) => {
                (this.path(instance, name).map(|path| Data::text(&path).at(place)), 1)
            }
            ("terraform" | "tofu", [Step::Attribute(name), ..]) if name == "workspace" => {
                (this.given.workspace.as_ref().map(|name| Data::text(&name.value).at(&name.place)), 1)
            }
            ("data" | "ephemeral", [Step::Attribute(kind), Step::Attribute(third), ..]) => {
                (this.resource(instance, &format!("{name}.{kind}.{third}")), 2)
            }
            (_, [Step::Attribute(second), ..]) => (this.resource(instance, &format!("{name}.{second}")), 1),
            _ => (None, 0),
        };
        Ok((value.unwrap_or_else(|| Data::Unknown.at(place)), taken))
    }

    fn member(&mut self, of: &Val, name: &str) -> Outcome {
        let value = match of.data {
            Data::Resource(id) => Some(self.evaluator.attribute(id, name, &of.place)),
            Data::Module(instance) => self.evaluator.output(instance, name),
            _ => None,
        };
        Ok(value.unwrap_or_else(|| of.with(Data::Unknown)))
    }

    fn file(&mut self, path: &Path) -> Option<Arc<File>> {
        let project = self.evaluator.project;
        let path = self.evaluator.folder.join(path).clean();
        self.evaluator.files.insert(path.clone());
        let entry = project.entry(&path).ok()?;
        let source = project.source(&entry).ok().filter(|_| !entry.has(Mark::Encrypted))?;
        // Its tree tells which of its lines are secret.
        if entry.is_data() { project.parse(&entry).ok() } else { Some(File::unparsed(source)) }
    }

    fn files_below(&mut self, folder: &Path) -> Option<Vec<String>> {
        let folder = self.evaluator.folder.join(folder).clean();
        let below = self.evaluator.project.below(&folder).iter();
        let names = below.filter_map(|entry| Some(entry.path.strip_prefix(&folder).ok()?.to_str()?.replace('\\', "/")));
        // A folder with no files may be one that git ignores.
        Some(names.collect()).filter(|names: &Vec<_>| !names.is_empty())
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.evaluator.budget
    }
}

impl Evaluator<'_> {
    fn variable(&mut self, instance: usize, name: &str, used: &Place) -> Val {
        let call = self.call(instance);
        if let (Origin::Table(version, head), "version") = (&call.origin, name) {
            return Data::Number(*version as f64).at(head);
        }
        let declared = call.module.variables.get(name);
        let setting = |name| declared.and_then(|block| block.body.get(name));
        let place = declared.map_or(used, |block| &block.header);
        self.once(Owner::Instance(instance), format!("var.{name}"), place, |this| {
            let given = match call.caller {
                Some((_, block)) => {
                    let repeat = &this.instances[instance].repeat;
                    let (outer, bound) = (repeat.instance, repeat.bound.clone());
                    block.body.get(name).map(|expr| this.evaluate(outer, bound, expr)).transpose()?
                }
                None => this.given.values.get(name).map(|expr| this.evaluate(0, Vec::new(), expr)).transpose()?,
            };
            let refuses_null = matches!(setting("nullable"), Some(Expr { form: Form::Bool(false), .. }));
            let is_root = call.caller.is_none();
            let value = match (given.filter(|value| !(refuses_null && value.is_null())), setting("default")) {
                (Some(value), _) => value,
                (None, _) if call.stands_for().is_some() => Data::Null.at(place),
                (None, Some(default)) if !(is_root && this.given.is_incomplete) => {
                    let value = this.evaluate(instance, Vec::new(), default)?;
                    if is_root && this.given.assumes_defaults { value.assumed() } else { value }
                }
                (None, _) => Data::Unknown.at(place),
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

    /// For a stand-in: all that its caller sets.
    fn inputs(&mut self, instance: usize, place: &Place) -> Val {
        self.once(Owner::Instance(instance), "var".to_owned(), place, |this| {
            let written = this.call(instance).caller.iter().flat_map(|(_, block)| &block.body.attributes);
            let written = written.filter(|argument| argument.name != "depends_on");
            let entries =
                written.map(|argument| (argument.name.clone(), this.variable(instance, &argument.name, place)));
            Ok(Data::map(entries.collect(), Keys::Closed).at(place))
        })
    }

    fn local(&mut self, instance: usize, name: &str) -> Option<Val> {
        let expr = self.call(instance).module.locals.get(name)?;
        Some(self.named(instance, format!("local.{name}"), expr))
    }

    fn output(&mut self, instance: usize, name: &str) -> Option<Val> {
        let expr = self.call(instance).module.outputs.get(name)?.body.get("value")?;
        Some(self.named(instance, format!("output.{name}"), expr))
    }

    fn named(&mut self, instance: usize, name: String, expr: &Expr) -> Val {
        let place = self.place(instance, &expr.place);
        self.once(Owner::Instance(instance), name, &place, |this| this.evaluate(instance, Vec::new(), expr))
    }

    fn path(&self, instance: usize, name: &str) -> Option<String> {
        let relative = match (name, &self.call(instance).origin) {
            ("module", Origin::Folder(folder)) => pathdiff::diff_paths(folder, &self.folder)?.clean(),
            ("root" | "cwd", _) => ".".into(),
            _ => return None,
        };
        Some(relative.to_str()?.replace('\\', "/"))
    }

    /// An argument that is read back, or what the provider is known to make of the arguments.
    fn attribute(&mut self, id: ResourceId, name: &str, head: &Place) -> Val {
        let is_rewritten = REWRITTEN.contains(&(kind_of(self.resources[id.0].name), name));
        let value = self.argument(id, name).filter(|value| !value.is_null() && !is_rewritten).or_else(|| {
            let Declared { name: address, ref repeat, .. } = self.resources[id.0];
            let (instance, kind) = (repeat.instance, kind_of(address).trim_end_matches("_v1"));
            let expr = known::derived().resources.get(&format!("{kind}.derived"))?.body.get(name)?;
            let bound = vec![("self".to_owned(), Data::Resource(id).at(head))];
            Some(self.once(Owner::Resource(id), format!("derived.{name}"), head, |evaluator| {
                Scope::new(&mut Within { evaluator, instance }, bound, Some(head.clone())).evaluate(expr)
            }))
        });
        let value = value.unwrap_or_else(|| Data::Unknown.at(head));
        Val { origin: value.origin.filter(|_| LINKS.contains(&name)).or(Some(id)), ..value }
    }
}
