//! The subjects among what is applied to a cluster: APIs, charts, controllers, node classes and budgets.

use super::subject::Subject;
use crate::model::{
    Api, Controller, ControllerApi, ControllerVersion, Install, Installed, KarpenterFloor, NodeClass, Object, Pools,
    Release, ReplicaCounts, Scope, Selector, Version, anywhere,
};
use crate::report::readiness::Verdict;
use crate::syntax::{HOLE, Place};

/// `scope` is built for `to`.
pub(super) fn subjects(scope: &Scope<'_>, to: Version) -> Vec<Subject> {
    let applied = scope.applied;
    let is_sent = |object: &&Object| applied.order.unit_at(object.slot).applier.sends_objects;
    let objects = applied.objects.iter().filter(is_sent).filter(|object| object.group() != anywhere::GROUP);
    let mut subjects: Vec<_> = objects.map(|object| api(object, to)).collect();
    subjects.extend(applied.releases.iter().map(|release| chart(release, to)));
    subjects.extend(Installed::all(scope).filter_map(|installed| controller(&installed, to)));
    let others = scope.facts.installed.iter().filter(|(name, _)| Controller::named(name).is_none());
    subjects.extend(others.map(|(name, version)| untabled(name, version.place.clone(), to)));
    subjects.extend(Pools::of(scope).node_classes().map(|class| node_class(class, to)));

    let counts = ReplicaCounts::new(scope);
    subjects.extend(applied.all_of_kind("policy", "PodDisruptionBudget").map(|own| budget(scope, own, &counts)));
    subjects
}

fn api(object: &Object, to: Version) -> Subject {
    let name = format!("API {} {}", object.api_version(), object.kind());
    let place = object.node().get("apiVersion").place();
    let of_karpenter = ControllerApi::of(object).filter(|api| api.controller == Controller::Karpenter);
    let subject = match (Api::of(object), of_karpenter.zip(KarpenterFloor::of(to))) {
        _ if object.api_version().contains(HOLE) => Subject::unknown(name, place, "its version is not known"),
        (Some(_), _) if !Api::known_versions().contains(&to) => {
            Subject::unknown(name, place, format!("ekslint's tables do not have Kubernetes {to}"))
        }
        (Some(api), _) if api.is_served_by(to) => Subject::ready(name, place, format!("Kubernetes {to} serves it")),
        (Some(_), _) => {
            Subject::unknown(name, place, format!("Kubernetes {to} does not serve it, and it may be applied"))
        }
        (None, Some((api, floor))) => match api.removed.filter(|removed| !floor.least.is_before(*removed)) {
            Some(removed) => {
                let message = format!("Kubernetes {to} needs Karpenter {}, and {removed} removed it", floor.least);
                Subject::new(name, place, Verdict::Blocked, message).help("move it to `v1` while Karpenter 1.0 runs")
            }
            None => Subject::ready(name, place, format!("a Karpenter that supports {to} serves it")),
        },
        (None, None) => Subject::unknown(name, place, "a custom resource lasts as long as its controller works"),
    };
    Subject { object: Some(object.label()), ..subject }
}

fn chart(release: &Release, to: Version) -> Subject {
    let chart = release.chart.node().masked().filter(|chart| !chart.is_empty());
    let name = format!("chart {}", chart.as_deref().unwrap_or(&release.label));
    let place = release.place.clone();
    if !release.rendered {
        Subject::unknown(name, place, "it is not rendered, so its APIs and its budgets are not seen")
    } else if release.has_unread_parts {
        Subject::unknown(name, place, "some of what its templates give is not known")
    } else {
        Subject::ready(name, place, format!("it renders for {to}, and its objects are judged by themselves"))
    }
}

fn untabled(name: &str, place: Place, to: Version) -> Subject {
    Subject::unknown(format!("controller {name}"), place, format!("ekslint has no table of its releases for {to}"))
        .help("read its release notes")
}

/// `None` for what is a subject already: an add-on, or a chart of which no more can be said.
fn controller(installed: &Installed<'_>, to: Version) -> Option<Subject> {
    let Installed { controller, install, version } = installed;
    let name = format!("controller {}", controller.name());
    let place = version.as_ref().map_or_else(|| install.place(), |version| version.place.clone());
    let version = version.as_ref().map(|version| version.value);
    Some(match (controller, install) {
        (_, Install::Addon(_)) => return None,
        (Controller::Karpenter, _) => match (version, KarpenterFloor::of(to).filter(|floor| floor.is_exact)) {
            (Some(version), Some(_)) => Subject::ready(name, place, format!("Karpenter {version} supports {to}")),
            (None, Some(floor)) => Subject::unknown(name, place, "the files do not give its release")
                .help(format!("{to} needs Karpenter {} or later", floor.least)),
            (_, None) => untabled(controller.name(), place, to),
        },
        // Its releases are numbered as Kubernetes is, unlike those of its chart.
        (Controller::ClusterAutoscaler, _) => {
            let tag = install.values().at("image.tag").str().and_then(ControllerVersion::parse);
            if tag.or(version).is_some_and(|own| (own.0, own.1) == (1, u32::from(to.0))) {
                Subject::ready(name, place, format!("it is the one for {to}"))
            } else {
                Subject::unknown(name, place, "each release is tested only with the Kubernetes of its own number")
                    .help(format!("run release {to} once the control plane does"))
            }
        }
        (_, Install::Chart(_)) => return None,
        _ => untabled(controller.name(), place, to),
    })
}

fn node_class(class: NodeClass<'_>, to: Version) -> Subject {
    let name = format!("node class {}", class.0.name().unwrap_or("…"));
    let alias = class.alias();
    let is_latest =
        class.image_terms().items().any(|term| term.get("alias").str().is_some_and(|own| own.ends_with("@latest")));
    let is_named_for = |image: Option<Version>| image == Some(to);
    let has_terms = class.image_terms().items().len() > 0;
    let subject = match &alias {
        Some(alias) if is_latest => {
            Subject::ready(name, alias.place.clone(), "Karpenter picks the image for the cluster's version")
        }
        Some(alias) => Subject::unknown(name, alias.place.clone(), "its alias pins a release of the image")
            .help(format!("see that this release is built for {to}")),
        None if has_terms && class.images().all(|image| is_named_for(image.and_then(|image| image.version()))) => {
            Subject::ready(name, class.0.place(), format!("its images are for {to}"))
        }
        None => {
            Subject::unknown(name, class.0.place(), format!("the files do not show that it selects images for {to}"))
                .help("select the new images once the control plane is raised, or use an `alias`")
        }
    };
    Subject { object: Some(class.0.label()), ..subject }
}

fn budget<'a>(scope: &Scope<'a>, budget: &'a Object, counts: &ReplicaCounts<'a>) -> Subject {
    let name = Vec::from_iter(budget.namespace().into_iter().chain([budget.name().unwrap_or("…")])).join("/");
    let name = format!("budget {name}");
    let spec = budget.spec();
    let (least, most) = (spec.get("minAvailable"), spec.get("maxUnavailable"));
    // Whether a least number leaves a pod to evict depends on how many there are.
    let knows_pods = || {
        let selected = scope.applied.selected(budget, Selector::of_label_selector(spec.get("selector")));
        !selected.is_empty() && selected.iter().all(|(own, verdict)| verdict.is_yes() && counts.of(*own).is_some())
    };
    let is_judged = !budget.possible && (most.scalar().is_some() || (least.scalar().is_some() && knows_pods()));
    let subject = if is_judged {
        Subject::ready(name, budget.place(), "it lets a drain evict a pod")
    } else {
        Subject::unknown(name, budget.place(), "the files do not settle whether it lets a drain evict a pod")
            .help("`kubectl get pdb` shows the disruptions that it allows")
    };
    let lines = [spec.key_place(), spec.get("selector").key_place(), least.place(), most.place()];
    Subject { object: Some(budget.label()), ..subject.with_lines(lines) }
}
