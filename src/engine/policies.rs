//! A project's own policies as rules: their names and their pages.

use std::cell::OnceCell;

use super::Options;
use crate::frontend::Shelves;
use crate::project::Reach;
use crate::syntax::{Node, Value};
use crate::{Error, rules, spelling};

/// Every rule's name. The policies are read only if one of them is asked for.
pub(super) struct Names<'a> {
    pub(super) shelves: &'a Shelves<'a>,
    pub(super) policies: OnceCell<Vec<Value>>,
}

fn name_of(policy: &Value) -> Node<'_> {
    policy.node().at("metadata.name")
}

/// An overlay may put a prefix or a suffix on a name.
fn find<'a>(policies: &'a [Value], name: &str) -> Result<&'a Value, Error> {
    let exact = policies.iter().find(|policy| name_of(policy).is(name).is_yes());
    let is_within = |own: &str| name.ends_with(&format!("-{own}")) || name.starts_with(&format!("{own}-"));
    let loose =
        || policies.iter().find(|own| !name_of(own).is(name).is_no() || name_of(own).str().is_some_and(is_within));
    exact.or_else(loose).ok_or_else(|| {
        let unknown = format!("no rule is named `{}{name}`", rules::POLICY);
        Error::new(match spelling::nearest(name, policies.iter().filter_map(|policy| name_of(policy).str())) {
            Some((nearest, _)) => format!("{unknown}; the nearest name is `{}{nearest}`", rules::POLICY),
            None => format!("{unknown}: the project has no ValidatingAdmissionPolicy"),
        })
    })
}

impl Names<'_> {
    pub(super) fn check(&self, rule: &str) -> Result<(), Error> {
        match rule.strip_prefix(rules::POLICY) {
            Some(name) => find(self.policies.get_or_init(|| self.shelves.policies()), name).map(drop),
            None => rules::check_name(rule),
        }
    }
}

/// The policies of the working directory's project, if it reaches no further than `reach`.
fn here(reach: Reach) -> Result<Vec<Value>, Error> {
    let options = Options::new(["."]);
    let (folder, disk) = (options.working_dir()?, crate::project::Disk::default());
    if crate::project::Extent::locate(vec![folder.clone()], &folder, &disk)?.iter().any(|own| own.reach > reach) {
        return Ok(Vec::new());
    }
    let projects = super::open(&options, |disk| std::sync::Arc::new(disk))?;
    Ok(projects.iter().flat_map(|project| Shelves::new(project).policies()).collect())
}

fn demands(policy: &Value) -> impl Iterator<Item = (&str, &str)> {
    policy.node().at("spec.validations").items().map(|validation| {
        let [message, expression] = ["message", "expression"].map(|key| validation.get(key).written().map(str::trim));
        (message.unwrap_or("This must hold"), expression.unwrap_or_default())
    })
}

/// The name and summary of each policy. Only a marked project is searched, since a list of rules must come at once.
pub(crate) fn list() -> Vec<(String, String)> {
    let policies = here(Reach::Bounded).unwrap_or_default();
    let named = policies.iter().filter_map(|policy| {
        let stated = policy.node().at("spec.validations").items().find_map(|own| own.get("message").str());
        let summary = stated.unwrap_or("A ValidatingAdmissionPolicy of this project.").trim();
        Some((format!("{}{}", rules::POLICY, name_of(policy).str()?), summary.to_owned()))
    });
    named.collect::<std::collections::BTreeMap<_, _>>().into_iter().collect()
}

/// A page in Markdown, made from the policy itself.
pub(crate) fn page(name: &str) -> Result<String, Error> {
    let policies = here(Reach::Open)?;
    let policy = find(&policies, name)?;
    let (place, folder) = (name_of(policy).place(), Options::new(["."]).working_dir()?);
    let file = place.path().and_then(|path| pathdiff::diff_paths(path, folder)).unwrap_or_default();
    let head =
        format!("# {}{name}\n\nA ValidatingAdmissionPolicy of this project, in {}.\n", rules::POLICY, file.display());
    let parts =
        demands(policy).map(|(message, test)| format!("\n{message}:\n\n    {}\n", test.replace('\n', "\n    ")));
    Ok(head + &parts.collect::<String>())
}
