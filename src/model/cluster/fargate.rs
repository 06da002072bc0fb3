//! Which pods a Fargate profile takes.

use wildmatch::WildMatch;

use super::Subnets;
use crate::model::{COMPUTE_TYPE, Workload};
use crate::syntax::{Fact, HOLE, Node, Place, Truth};

/// A profile as a whole. What it selects is in the cluster's list of selectors.
#[derive(Clone, Debug, Default)]
pub(crate) struct FargateProfile {
    pub(crate) name: Option<Fact<String>>,
    /// Its head, or that of the list of all profiles.
    pub(crate) place: Place,
    pub(crate) subnets: Subnets,
    /// How many selectors it has, if that is known.
    pub(crate) selectors: Option<Fact<usize>>,
}

/// `*` and `?` are wildcards throughout, and unknown parts are masked.
#[derive(Clone, Debug)]
pub(crate) struct FargateSelector {
    pub(crate) namespace: String,
    pub(crate) labels: Vec<(String, String)>,
    /// It may ask for further, unknown labels.
    pub(crate) more_labels: bool,
    pub(crate) place: Place,
}

fn matches(pattern: &str, text: Option<&str>) -> Truth {
    match text {
        _ if pattern == "*" => Truth::Yes,
        Some(text) if !text.contains(HOLE) && !pattern.contains(['*', '?', HOLE]) => (pattern == text).into(),
        Some(text) if !text.contains(HOLE) => {
            let fits = WildMatch::new(&pattern.replace(HOLE, "*")).matches(text);
            if fits && pattern.contains(HOLE) { Truth::Unknown } else { fits.into() }
        }
        _ => Truth::Unknown,
    }
}

impl FargateSelector {
    /// From a namespace and a map of labels. `None` if there is no namespace.
    pub(crate) fn new(namespace: Node<'_>, labels: Node<'_>) -> Option<Self> {
        let text = |node: Node<'_>| node.masked().unwrap_or_default().into_owned();
        Some(Self {
            namespace: namespace.masked()?.into_owned(),
            labels: labels.entries().map(|(key, value)| (text(key), text(value))).collect(),
            more_labels: labels.is_open(),
            place: namespace.place(),
        })
    }

    pub(crate) fn covers_namespace(&self, namespace: Option<&str>) -> Truth {
        matches(&self.namespace, namespace)
    }

    /// Whether it takes a pod with these labels. A namespace of `None` is unknown.
    pub(crate) fn selects(&self, namespace: Option<&str>, labels: Node<'_>) -> Truth {
        let unseen = if labels.is_open() { Truth::Unknown } else { Truth::No };
        let has = |(key, value): &(String, String)| {
            let fits = |(name, text): (Node<'_>, Node<'_>)| {
                matches(key, name.scalar().as_deref()) & matches(value, text.scalar().as_deref())
            };
            Truth::any(labels.entries().map(fits)) | unseen
        };
        let complete = if self.more_labels { Truth::Unknown } else { Truth::Yes };
        self.covers_namespace(namespace) & Truth::all(self.labels.iter().map(has)) & complete
    }

    pub(crate) fn takes(&self, workload: Workload<'_>) -> Truth {
        self.takes_in(workload.object.namespace(), workload)
    }

    /// Whether it takes the workload's pods once they are in this namespace.
    pub(crate) fn takes_in(&self, namespace: Option<&str>, workload: Workload<'_>) -> Truth {
        // A DaemonSet is meant for the nodes.
        if workload.object.kind() == "DaemonSet" || self.covers_namespace(namespace).is_no() {
            return Truth::No;
        }
        self.takes_pod(namespace, workload.labels(), workload.template().at("metadata.annotations"))
    }

    /// An annotation keeps a pod on the nodes, whatever selects it.
    pub(in crate::model) fn takes_pod(
        &self,
        namespace: Option<&str>,
        labels: Node<'_>,
        annotations: Node<'_>,
    ) -> Truth {
        !annotations.get(COMPUTE_TYPE).is("ec2") & self.selects(namespace, labels)
    }
}
