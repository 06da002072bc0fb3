//! An image comes from an ECR registry outside the cluster's region.

use crate::finding::{Draft, Findings, Repair, Severity};
use crate::model::{Credentials, EcrHost, Facts, Region, Scope};
use crate::syntax::Place;

/// Amazon's add-on registry in the older regions. Each newer one has an account of its own.
const USUAL_ACCOUNT: &str = "602401143452";

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for workload in scope.applied.workloads() {
        for image in workload.containers().map(|container| container.get("image")) {
            let Some(host) = image.masked().as_deref().and_then(EcrHost::of_image) else { continue };
            let holders =
                [Some(workload.pod()), Credentials::of(scope).account_of(workload).map(|account| account.node())];
            let mut lists = holders.into_iter().flatten().map(|holder| holder.get("imagePullSecrets"));
            let has_secrets = lists.any(|secrets| secrets.items().len() > 0 || secrets.is_open());
            if let Some(finding) = check_image(scope.facts, &host, image.place(), has_secrets, findings) {
                finding.object(workload.object.label());
            }
        }
    }
    for loose in &scope.applied.loose_images {
        let image = loose.image.node();
        let Some(host) = image.masked().as_deref().and_then(EcrHost::of_image) else { continue };
        let Some(finding) = check_image(scope.facts, &host, image.place(), false, findings) else { continue };
        finding.object(loose.owner.clone());
        if let Some((how, region)) = loose.how_to_change.as_ref().zip(scope.facts.region.as_ref()) {
            let account = region.value.addon_account().unwrap_or("ACCOUNT");
            finding.label(format!("has a built-in manifest whose images are in {}", host.region));
            finding.help(how.replace("{registry}", &host.moved(account, &region.value).to_string()));
        }
    }
    for release in scope.applied.releases.iter().filter(|release| !release.rendered && !release.possible) {
        for image in release.images() {
            let Some(host) = image.masked().as_deref().and_then(EcrHost::of_image) else { continue };
            let place = image.place().via(release.place.clone(), "the release");
            if let Some(finding) = check_image(scope.facts, &host, place, release.may_have_pull_secrets(), findings) {
                finding.object(release.label.clone());
            }
        }
    }
}

fn check_image<'f>(
    facts: &Facts,
    host: &EcrHost,
    place: Place,
    has_pull_secrets: bool,
    findings: &'f mut Findings,
) -> Option<&'f mut Draft> {
    let from = &host.region;
    let Some(region) = facts.region.as_ref().filter(|region| region.value != *from) else {
        let account =
            from.addon_account().filter(|&account| host.account == USUAL_ACCOUNT && account != USUAL_ACCOUNT)?;
        let right = host.moved(account, from).to_string();
        let message = format!(
            "Amazon's registry in {from} is account {account}, so the pull fails unless {USUAL_ACCOUNT} keeps a copy there too"
        );
        let repair = Repair::safe(format!("Pull from {right}")).replace(&place, &host.to_string(), &right);
        return Some(
            findings
                .warning(place, message)
                .label("the account of other regions")
                .help(format!("pull from {right}"))
                .repair(repair),
        );
    };
    let home = &region.value;
    let allowed = facts.allowed_regions.as_ref();
    let is_other_partition = from.partition() != home.partition();
    let (severity, outcome) = match allowed {
        Some(allowed) if !allowed.value.contains(from) => {
            (Severity::Error, format!("`allowed-regions` does not let nodes reach {from}"))
        }
        _ if is_other_partition && has_pull_secrets => (
            Severity::Warning,
            "that is another partition, so the pull fails unless a pull secret covers it".to_owned(),
        ),
        _ if is_other_partition => {
            (Severity::Error, "that is another partition, where the node's role does not exist".to_owned())
        }
        Some(_) => (Severity::Warning, "the pull fails if the nodes have no route to that region".to_owned()),
        None => (
            Severity::Warning,
            "the pull fails if a policy or the lack of a route keeps nodes in their region".to_owned(),
        ),
    };
    let (help, repair) = remedy(host, home, &place);
    let finding = findings.report(
        severity,
        place,
        format!("image is pulled from {from}, but the cluster is in {home}: {outcome}"),
    );
    finding
        .label(format!("a registry in {from}"))
        .related(region.place.clone(), "the cluster's region")
        .help(help)
        .repair(repair);
    if let Some(allowed) = allowed.filter(|allowed| !allowed.value.contains(from)) {
        finding.related(allowed.place.clone(), "the regions that nodes may reach");
    }
    Some(finding)
}

fn remedy(host: &EcrHost, home: &Region, place: &Place) -> (String, Option<Repair>) {
    let rewrite = |repair: fn(String) -> Repair, right: &EcrHost| {
        repair(format!("Pull from {right}")).replace(place, &host.to_string(), right.to_string())
    };
    if host.is_amazons() || host.account == USUAL_ACCOUNT {
        return match home.addon_account().map(|account| host.moved(account, home)) {
            Some(right) => {
                (format!("pull from {right}: Amazon keeps a copy in every region"), rewrite(Repair::safe, &right))
            }
            None => {
                (format!("pull from Amazon's add-on registry for {home}; the EKS User Guide lists its account"), None)
            }
        };
    }
    if host.region.partition() != home.partition() {
        return (format!("copy the image to a registry of an account in {home}, and pull it from there"), None);
    }
    let right = host.moved(&host.account, home);
    (format!("replicate the repository to {home}, and pull from {right}"), rewrite(Repair::risky, &right))
}
