//! The definitions as they would be written for another version, and what the rules say of them.

use crate::engine::{Options, judge};
use crate::finding::Findings;
use crate::model::anywhere::Anywhere;
use crate::model::{Cluster, Defined, Definition, Facts, Version};
use crate::rules::Check;
use crate::syntax::{Fact, Node, Value};

pub(super) struct Judged {
    pub(super) today: Findings,
    pub(super) upgraded: Findings,
}

/// What becomes of nodes that have a version of their own.
#[derive(Clone, Copy, PartialEq)]
enum Pins {
    Stay,
    Follow,
}

pub(super) fn version(defined: &Defined<'_>) -> Option<Version> {
    defined.cluster.version.as_ref().or(defined.facts.version.as_ref()).map(|version| version.value)
}

/// In the order of `all`. Pinned nodes are judged twice: where they are, for the skew, and at the new version, for their image.
pub(super) fn judge(all: &[Defined<'_>], to: Version, options: &Options) -> Vec<Judged> {
    let today = run(all, options, |defined| (raised(defined.cluster, version(defined), Pins::Stay), None));
    let [stayed, followed] = [Pins::Stay, Pins::Follow].map(|pins| {
        run(all, options, |defined| {
            // The last step stands for all of them.
            let rises = version(defined).is_none_or(|from| from < to);
            let before = rises.then(|| raised(defined.cluster, Some(Version(to.0.saturating_sub(1))), pins));
            (raised(defined.cluster, Some(to), pins), before)
        })
    });
    let upgraded = stayed.into_iter().zip(followed).map(|(mut findings, others)| {
        findings.append_distinct(&others);
        findings
    });
    today.into_iter().zip(upgraded).map(|(today, upgraded)| Judged { today, upgraded }).collect()
}

/// `change` gives a definition as it is to be judged, and as it was before.
fn run(
    all: &[Defined<'_>],
    options: &Options,
    change: impl Fn(&Defined<'_>) -> (Cluster, Option<Cluster>),
) -> Vec<Findings> {
    let changed: Vec<_> = all.iter().map(change).collect();
    let fleet = Vec::from_iter(all.iter().zip(&changed).map(|(defined, (cluster, before))| Defined {
        cluster,
        facts: Facts { running: Some(true), ..defined.facts.clone() },
        name: defined.name,
        before: before.as_ref(),
        replaces: None,
    }));
    let mut drafted = vec![Findings::default(); fleet.len()];
    for (name, check) in judge::checks(options) {
        for findings in &mut drafted {
            findings.under(name);
        }
        match check {
            Check::Fleet(check) => check(&fleet, &mut drafted),
            Check::Cluster(check) => fleet.iter().zip(&mut drafted).for_each(|(own, findings)| check(own, findings)),
            _ => {}
        }
    }
    drafted
}

fn raised(cluster: &Cluster, to: Option<Version>, pins: Pins) -> Cluster {
    let mut raised = cluster.clone();
    let Some(to) = to else { return raised };
    let place = cluster.version.as_ref().map_or(&cluster.place, |version| &version.place);
    raised.version = Some(Fact::new(to, place.clone()));
    for group in &mut raised.node_groups {
        // A group that takes the very value of the cluster's version has none of its own.
        if let Some(own) = group.version.as_mut().filter(|own| pins == Pins::Follow || own.place.span() == place.span())
        {
            own.value = to;
        }
        if pins == Pins::Follow {
            group.release = None;
        }
    }
    if let Definition::Anywhere(Anywhere { cluster: Some(object), .. }) = &mut raised.definition {
        *object = raised_object(object, to, pins);
    }
    raised
}

/// EKS Anywhere's rules read its Cluster as it is written.
fn raised_object(object: &Value, to: Version, pins: Pins) -> Value {
    const KEY: &str = "kubernetesVersion";
    const WORKERS: &str = "workerNodeGroupConfigurations";
    let in_place_of = |written: Node<'_>| Some(Value::text(to.to_string(), written.place()));
    let spec = object.node().get("spec");
    let raised = object.with(&["spec", KEY], in_place_of(spec.get(KEY)));
    let workers = spec.get(WORKERS);
    if pins == Pins::Stay || workers.items().len() == 0 {
        return raised;
    }
    let groups = workers.items().map(|group| match group.get(KEY) {
        own if own.is_set() => group.to_value().with(&[KEY], in_place_of(own)),
        _ => group.to_value(),
    });
    raised.with(&["spec", WORKERS], Some(Value::list(groups.collect(), workers.place())))
}
