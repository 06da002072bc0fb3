//! A controller's chart makes a ServiceAccount that something else has made.

use crate::finding::{Findings, Severity};
use crate::model::{Controller, Install, Relation, Release, Scope};
use crate::syntax::Place;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for release in scope.applied.releases.iter().filter(|it| it.is_stored && !it.possible && !it.manner.adopts) {
        let Some((key, name)) = made_account(release) else { continue };
        let Some(namespace) = release.namespace.node().str() else { continue };
        let Some((maker, is_first)) = other_maker(scope, release, namespace, name) else { continue };
        let condition = if is_first { "" } else { " if it comes second" };
        let message = format!(
            "the chart makes ServiceAccount `{namespace}/{name}` too, so Helm refuses to install it{condition}"
        );
        findings
            .report(Severity::error_if(is_first), release.place.clone(), message)
            .label(format!("`{key}` is not false"))
            .related(maker, "this makes the account")
            .object(release.label.clone())
            .help(release.spelling.how_to_set(key, "false"));
    }
}

/// The switch by which a known chart makes its controller's account, and that account's name.
fn made_account(release: &Release) -> Option<(&'static str, &str)> {
    let controller = Controller::named(release.chart.node().str()?)?;
    let key = match controller {
        Controller::LoadBalancer | Controller::Karpenter => "serviceAccount.create",
        Controller::Ebs | Controller::Efs => "controller.serviceAccount.create",
        _ => return None,
    };
    (release.values.node().at(key).bool_or(true)?).then_some((key, Install::Chart(release).account(controller)?))
}

/// What else makes the account, and whether that is certain to come first.
fn other_maker(scope: &Scope<'_>, release: &Release, namespace: &str, name: &str) -> Option<(Place, bool)> {
    let with_cluster = scope.in_every_cluster(|cluster| {
        let mut accounts =
            cluster.identities.accounts.iter().filter(|account| account.creates_account && !account.pod_identity);
        accounts.find(|account| account.is_for(Some(namespace), name).is_yes())
    });
    if let Some(account) = with_cluster {
        return Some((account.place.clone(), true));
    }
    // Where the chart is rendered, `object-owned-twice` sees both objects.
    let object = scope
        .applied
        .named("ServiceAccount", Some(namespace), name)
        .find(|object| !object.possible && !release.rendered)?;
    object.annotations().get("meta.helm.sh/release-name").is_absent().then_some(())?;
    match scope.applied.order.relation(object.slot, release.slot) {
        Relation::Before => Some((object.place(), true)),
        Relation::Racing => Some((object.place(), false)),
        Relation::After | Relation::Unrelated => None,
    }
}
