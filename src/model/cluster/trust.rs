//! Which service accounts may take an IAM role through OIDC.

use std::collections::HashMap;

use crate::model::{Account, Scope, role_name};
use crate::syntax::{Fact, HOLE, Place};

#[derive(Clone, Debug)]
pub(crate) struct RoleTrust {
    /// A name that is not known is one hole, at the head of the role's resource. So is a reference to its ARN.
    pub(crate) role_name: Fact<String>,
    /// Each is `system:serviceaccount:NAMESPACE:NAME`, with whether `*` and `?` are wildcards in it. A policy that is not
    /// wholly known has one, which is a hole.
    pub(crate) subjects: Vec<(Fact<String>, bool)>,
}

/// By the role's name in lower case, as IAM compares them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trusts(pub(in crate::model) HashMap<String, Vec<RoleTrust>>);

impl Trusts {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(in crate::model) fn of(&self, role: &str) -> &[RoleTrust] {
        self.0.get(&role.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub(in crate::model) fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|(role, trusts)| self.0.entry(role).or_default().extend(trusts));
    }
}

impl FromIterator<RoleTrust> for Trusts {
    fn from_iter<I: IntoIterator<Item = RoleTrust>>(trusts: I) -> Self {
        let mut all = Self::default();
        trusts.into_iter().for_each(|trust| all.0.entry(trust.role_name.value.to_lowercase()).or_default().push(trust));
        all
    }
}

impl<'a> Scope<'a> {
    /// The roles that an account's annotation may name, and whether it is certain to name one of them.
    pub(crate) fn trusts_of(&self, account: Account<'a>) -> (Vec<&'a RoleTrust>, bool) {
        let Some(arn) = account.role().masked() else { return (Vec::new(), false) };
        let role = role_name(&arn);
        if role.contains(HOLE) {
            let source = account.role().place();
            let nameless = self.applied.trusts.of(&HOLE.to_string()).iter();
            return (nameless.filter(|trust| is_same_text(&trust.role_name.place, &source)).collect(), true);
        }
        let mut trusts = Vec::from_iter(self.applied.trusts.of(role));
        let defined = self.clusters.iter().map(|cluster| cluster.identities.trusts.of(role));
        if trusts.is_empty() && defined.clone().all(|trusts| !trusts.is_empty()) {
            trusts.extend(defined.flatten());
        }
        // What is applied apart from the cluster may go to another AWS account.
        if trusts.is_empty() { (self.inventory.trusts(role).collect(), false) } else { (trusts, true) }
    }
}

fn is_same_text(one: &Place, other: &Place) -> bool {
    one.span().zip(other.span()).is_some_and(|(one, other)| one.path() == other.path() && one.range() == other.range())
}
