//! Which IAM role a service account names.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Account, Credentials, Role, role_name};
use crate::syntax::{HOLE, Place};

/// Roles by their names in lower case, as IAM compares them. Those whose name is not wholly known are under one hole.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trusts(pub(in crate::model) BTreeMap<String, Vec<Arc<Role>>>);

impl Trusts {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Role> {
        self.0.values().flatten().map(Arc::as_ref)
    }

    pub(in crate::model) fn of<'a>(&'a self, role: &str) -> impl Iterator<Item = &'a Role> + use<'a> {
        self.0.get(&role.to_lowercase()).into_iter().flatten().map(Arc::as_ref)
    }

    pub(in crate::model) fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|(role, trusts)| self.0.entry(role).or_default().extend(trusts));
    }
}

impl FromIterator<Arc<Role>> for Trusts {
    fn from_iter<I: IntoIterator<Item = Arc<Role>>>(roles: I) -> Self {
        let mut all = Self::default();
        for role in roles {
            let known = role.name.as_ref().filter(|name| !name.value.contains(HOLE));
            all.0.entry(known.map_or(HOLE.to_string(), |name| name.value.to_lowercase())).or_default().push(role);
        }
        all
    }
}

impl<'a> Credentials<'_, 'a> {
    /// The roles that its own files make, in sets that are each made together.
    pub(crate) fn own_roles(self) -> impl Iterator<Item = &'a Trusts> + use<'a> {
        self.scope.defines.iter().map(|cluster| &cluster.identities.trusts).chain([&self.scope.applied.trusts])
    }

    /// The roles that an account's annotation may name, and whether it is certain to name one of them.
    pub(crate) fn trusts_of(self, account: Account<'a>) -> (Vec<&'a Role>, bool) {
        let Some(arn) = account.role().masked() else { return (Vec::new(), false) };
        let role = role_name(&arn);
        if role.contains(HOLE) {
            // A module may make several roles at one place.
            let is_named = |role: &&Role| {
                let name =
                    role.name.clone().or_else(|| Some(role.name_prefix.clone()?.map(|start| format!("{start}{HOLE}"))));
                name.is_none_or(|name| arn.ends_with(&name.value))
            };
            let (source, nameless) = (account.role().place(), self.scope.applied.trusts.of(&HOLE.to_string()));
            return (nameless.filter(|role| is_same_text(&role.place, &source)).filter(is_named).collect(), true);
        }
        let mut trusts = Vec::from_iter(self.scope.applied.trusts.of(role));
        let defined = self.scope.clusters.iter().map(|cluster| cluster.identities.trusts.of(role));
        if trusts.is_empty() && defined.clone().all(|mut trusts| trusts.next().is_some()) {
            trusts.extend(defined.flatten());
        }
        // What is applied apart from the cluster may go to another AWS account.
        if trusts.is_empty() { (self.scope.inventory.trusts(role).collect(), false) } else { (trusts, true) }
    }
}

fn is_same_text(one: &Place, other: &Place) -> bool {
    one.span().zip(other.span()).is_some_and(|(one, other)| one.path() == other.path() && one.range() == other.range())
}
