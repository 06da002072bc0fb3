//! An `apiVersion` and `kind` that the cluster has never served.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::finding::{Draft, Findings, Repair, Severity};
use crate::model::{Api, Applied, Controller, ControllerApi, ControllerVersion, Install, Installs, Object, Scope};
use crate::source::SemVer;
use crate::spelling;
use crate::syntax::HOLE;

static GROUPS: LazyLock<HashSet<&str>> = LazyLock::new(|| Api::all().map(Api::group).collect());

pub(super) fn check<'a>(scope: &Scope<'a>, findings: &mut Findings) {
    for object in super::manifests(scope).filter(|object| !object.api_version().contains(HOLE)) {
        super::about(object, findings, |findings| match Api::of(object) {
            Some(api) => too_new(scope, object, api, findings),
            None => match scope.definitions(object).as_slice() {
                [] if let Some(api) = ControllerApi::of(object) => not_in_release(scope, object, api, findings),
                [] => not_built_in(scope, object, findings),
                definitions => not_served(scope, object, definitions, findings),
            },
        });
    }
}

fn rewrite(finding: &mut Draft, object: &Object, key: &str, right: &str) {
    let written = object.node().get(key);
    let repair = Repair::risky(format!("Write `{right}`"));
    finding.help(format!("write `{key}: {right}`"));
    finding.repair(written.str().and_then(|wrong| repair.replace(&written.place(), wrong, right)));
}

fn too_new(scope: &Scope<'_>, object: &Object, api: &Api, findings: &mut Findings) {
    let Some((since, version)) = api.since.zip(scope.facts.version.as_ref()) else { return };
    if version.value < since {
        let message = format!(
            "{} comes to `{}` with Kubernetes {since}, and the cluster runs {}",
            api.kind, api.api_version, version.value
        );
        findings
            .error(object.node().get("apiVersion").place(), message)
            .related(version.place.clone(), "the cluster's version")
            .help(format!("upgrade the cluster to {since} first"));
    }
}

fn not_served<'a>(scope: &Scope<'a>, object: &Object, found: &[(&Applied, &'a Object)], findings: &mut Findings) {
    let wanted = object.api_version().rsplit('/').next().unwrap_or_default();
    let served = |definition: &'a Object| {
        let versions = definition.spec().get("versions").items();
        versions.filter(|own| own.get("served").bool() != Some(false)).map(|own| own.get("name"))
    };
    let lacks_it = |own: &'a Object| served(own).next().is_some() && served(own).all(|name| name.is(wanted).is_no());
    let Some(&(home, definition)) = found.first().filter(|_| found.iter().all(|(_, own)| lacks_it(own))) else {
        return;
    };
    // Another root may hold a stale copy of a CRD that something else installs.
    let is_proven = scope.shelves(&scope.facts.schemas).chain([scope.applied]).any(|own| std::ptr::eq(own, home));
    let condition = if is_proven { "" } else { ", if that CRD is the one that is installed" };
    let message = format!("the CRD of {} does not serve `{wanted}`, so it is refused{condition}", object.kind());
    let names: Vec<_> = served(definition).filter_map(|name| name.written()).collect();
    findings
        .report(Severity::error_if(is_proven), object.node().get("apiVersion").place(), message)
        .related(definition.spec().get("versions").key_place(), "its versions")
        .caused_by(format!("{}/{}", object.api_version(), object.kind()))
        .help(format!("write a version that it serves: `{}`", names.join("`, `")));
}

/// The installs that bring a controller's CRDs. Karpenter's own chart yields to the one that has only those.
fn installs_of_definitions<'a>(scope: &Scope<'a>, controller: Controller) -> Vec<Install<'a>> {
    let apart = (controller == Controller::Karpenter).then(|| Installs::of(scope).installs(Controller::KarpenterCrds));
    apart.filter(|installs| !installs.is_empty()).unwrap_or_else(|| Installs::of(scope).installs(controller))
}

/// Whether an install is known to leave the cluster with just the CRDs of its release.
fn decides_definitions(install: Install<'_>, api: &ControllerApi) -> bool {
    match install {
        Install::Chart(_) if api.controller == Controller::ExternalSecrets => {
            let values = install.values();
            let may_serve_old = values.at("crds.unsafeServeV1Beta1").bool_or(false) != Some(false);
            values.get("installCRDs").bool_or(true) == Some(true)
                && !(may_serve_old && api.api_version.ends_with("/v1beta1"))
        }
        Install::Chart(release) => !release.skips_crds,
        Install::Stated(_) => true,
        // CRDs that came with these would be among the objects.
        Install::Pods(..) | Install::Addon(_) => false,
    }
}

/// For a custom resource whose CRD is not at hand.
fn not_in_release(scope: &Scope<'_>, object: &Object, api: &ControllerApi, findings: &mut Findings) {
    let installs = installs_of_definitions(scope, api.controller);
    let lacks_it = |install: &Install<'_>| {
        decides_definitions(*install, api) && install.version().is_some_and(|own| !api.is_served_by(own.value))
    };
    let Some(&install) = installs.first().filter(|_| installs.iter().all(lacks_it)) else { return };
    let Some(version) = install.version() else { return };

    // Helm leaves CRDs alone that a running cluster has, and a private chart may be numbered in another way.
    let name = api.controller.name();
    let is_running = scope.facts.running == Some(true) || scope.before.is_some();
    let is_proven = !is_running
        && matches!(install, Install::Chart(release)
            if scope.applied.releases.element_offset(release).is_some()
                && !release.possible
                && release.version.node().str().is_some_and(SemVer::is_exact)
                && release.repository.node().str_or(name).is_some_and(|address| address.contains(name)));
    let condition = if is_proven { "" } else { ", unless the cluster has the CRDs of another release" };
    let message = format!(
        "{name} {} does not serve {} in `{}`, so it is refused{condition}",
        version.value,
        object.kind(),
        api.api_version
    );
    findings
        .report(Severity::error_if(is_proven), object.node().get("apiVersion").place(), message)
        .related(version.place, "the controller's release")
        .caused_by(format!("{} {}", api.api_version, version.value))
        .help(way_to_a_served_version(object, api, version.value));
}

fn way_to_a_served_version(object: &Object, api: &ControllerApi, release: ControllerVersion) -> String {
    let name = api.controller.name();
    match (api.since().filter(|since| release.is_before(*since)), ControllerApi::best_for(object, release)) {
        (Some(since), _) => format!("upgrade {name} to {since} or later"),
        (None, Some(best)) => format!("move it to `{}`, whose fields may differ", best.api_version),
        (None, None) => format!("move it to the kinds that {name} {release} has"),
    }
}

fn not_built_in(scope: &Scope<'_>, object: &Object, findings: &mut Findings) {
    let (group, kind, api_version) = (object.group(), object.kind(), object.api_version());
    let is_exact = scope.version().is_some_and(|version| Api::known_versions().contains(&version));
    let report = |findings: &mut Findings, key: &str, is_proven: bool, right: Option<&str>| {
        let condition =
            if is_proven { "" } else { ", unless it is newer than ekslint's tables or an add-on serves it" };
        let message = format!("`{api_version}` has no kind {kind}: the API server refuses it{condition}");
        let finding = findings.report(Severity::error_if(is_proven), object.node().get(key).place(), message);
        finding.help("correct `apiVersion` and `kind`; `kubectl api-resources` lists them");
        right.into_iter().for_each(|right| rewrite(finding, object, key, right));
    };
    // A CRD's group has a dot, so any other group is Kubernetes' own or a slip.
    let is_reserved = !group.contains('.') || GROUPS.contains(group);
    if let Some(best) = Api::best_for(kind, scope.version()) {
        let is_slip = spelling::nearest(group, [best.group()]).is_some_and(|(_, edits)| edits <= 1);
        if is_reserved || is_slip {
            let is_in_group = Api::with_kind(kind).iter().any(|api| api.group() == group);
            let level = api_version.rsplit('/').next().unwrap_or_default().trim_start_matches('v');
            let may_be_new = is_in_group && !is_exact && level.starts_with(['2', '3']);
            let may_be_custom = !is_in_group && group.contains('.') && is_reserved && !is_exact;
            report(findings, "apiVersion", !may_be_new && !may_be_custom, Some(best.api_version));
        }
    } else if is_reserved && object.node().get("metadata").is_set() && !kind.ends_with("List") {
        let mut kinds: Vec<_> = Api::all().filter(|api| api.api_version == api_version).map(|api| api.kind).collect();
        kinds.sort_unstable();
        let slip = spelling::nearest(kind, kinds.iter().copied()).filter(|(_, edits)| *edits <= 2);
        if !kinds.is_empty() {
            report(findings, "kind", is_exact || slip.is_some(), slip.map(|(right, _)| right));
        }
    }
}
