//! The rules, in folders by subject. Each folder lists its own; each rule's words are in its page under `rules/`.

/// One line of a folder's list: the rule's name, which is also its page's, and its check.
macro_rules! rule {
    ($name:literal, $check:expr) => {
        $crate::rules::Rule {
            name: $name,
            check: $check,
            module: module_path!(),
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $name, ".md")),
        }
    };
}

mod admission;
mod anywhere;
mod aws;
mod aws_auth;
mod building;
mod cluster;
mod cni;
mod credentials;
mod disruption;
mod eksctl;
mod faults;
mod fields;
mod images;
mod karpenter;
mod load_balancer;
mod naming;
mod network;
mod objects;
mod operations;
mod order;
mod page;
mod policies;
mod references;
mod scheduling;
mod storage;
mod upgrade;
mod values;
mod vsphere;

use std::sync::LazyLock;

pub(crate) use page::Need;

use crate::finding::Findings;
use crate::model::{Defined, Scope, Session};
use crate::{Error, spelling};

const SUBJECTS: &[&[Rule]] = &[
    // A subject a line.
    &[rule!("syntax", Check::WhileReading), rule!("unused-ignore", Check::WhileReading)],
    admission::RULES,
    anywhere::RULES,
    building::RULES,
    aws::RULES,
    aws_auth::RULES,
    cluster::RULES,
    cni::RULES,
    credentials::RULES,
    disruption::RULES,
    eksctl::RULES,
    fields::RULES,
    images::RULES,
    karpenter::RULES,
    load_balancer::RULES,
    naming::RULES,
    network::RULES,
    objects::RULES,
    operations::RULES,
    order::RULES,
    references::RULES,
    scheduling::RULES,
    storage::RULES,
    upgrade::RULES,
    values::RULES,
    vsphere::RULES,
];

#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// Reads objects that are applied together.
    Scope(fn(&Scope<'_>, &mut Findings)),
    /// Reads one cluster definition.
    Cluster(fn(&Defined<'_>, &mut Findings)),
    /// Reads all of the project's definitions, and writes to the findings of the one at fault, by its position.
    Fleet(fn(&[Defined<'_>], &mut [Findings])),
    /// Reads one set of AWS credentials, and what runs under it.
    Session(fn(&Session, &mut Findings)),
    /// A front end or the engine reports it: the fault never reaches the model.
    WhileReading,
    /// One of the [`WALKS`] reports it.
    InWalk,
}

/// Checks that serve several rules in one pass, and name the rule of each finding themselves.
pub(crate) const WALKS: &[Check] = fields::WALKS;

/// What the name of a team's own policy starts with, as a rule.
pub(crate) const POLICY: &str = "policy/";

pub(crate) struct Rule {
    pub(crate) name: &'static str,
    pub(crate) check: Check,
    module: &'static str,
    text: &'static str,
}

impl Rule {
    /// The folder of `rules` that lists it.
    pub(crate) fn subject(&self) -> &'static str {
        self.module.split("::").nth(2).unwrap_or("reading")
    }

    pub(crate) fn page(&self) -> page::Page {
        page::Page::parse(self.text)
    }
}

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    SUBJECTS.iter().copied().flatten()
}

/// The rules that can lie idle. Every run asks, so only their pages are parsed.
pub(crate) fn with_needs() -> &'static [(&'static Rule, Need)] {
    static RULES: LazyLock<Vec<(&Rule, Need)>> = LazyLock::new(|| {
        let needy = all().filter(|rule| rule.text.lines().take(5).any(|line| line.starts_with("needs:")));
        needy.filter_map(|rule| Some((rule, rule.page().needs?))).collect()
    });
    &RULES
}

pub(crate) fn find(name: &str) -> Result<&'static Rule, Error> {
    all().find(|rule| rule.name == name).ok_or_else(|| {
        let (nearest, _) = spelling::nearest(name, all().map(|rule| rule.name)).unwrap_or_default();
        let nearest =
            all().map(|rule| rule.name).find(|known| name.len() > 3 && known.contains(name)).unwrap_or(nearest);
        Error::new(format!("no rule is named `{name}`; the nearest name is `{nearest}`"))
    })
}

pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    find(name).map(drop)
}
