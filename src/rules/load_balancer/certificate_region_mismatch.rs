//! A load balancer takes only certificates of its own region.

use crate::finding::{Findings, Severity};
use crate::model::{Arn, Balancers, Object, Region, Scope, comma_list};
use crate::spelling::is_stand_in;
use crate::syntax::{HOLE, Node};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for alb in Balancers::of(scope)
        .albs()
        .into_iter()
        .filter(|alb| alb.replacement("certificate-arn").is_absent() && !alb.is_plain())
    {
        check_list(scope, alb.ingress, alb.annotation("certificate-arn"), findings);
    }
    for nlb in Balancers::of(scope).nlbs() {
        check_list(scope, nlb.service, nlb.annotation("ssl-cert"), findings);
    }
    for params in ["elbv2.k8s.aws", "eks.amazonaws.com"]
        .into_iter()
        .flat_map(|group| scope.applied.of_kind(group, "IngressClassParams"))
    {
        for certificate in params.spec().get("certificateArn").or(params.spec().get("certificateARNs")).items() {
            check_list(scope, params, certificate, findings);
        }
    }
}

fn check_list(scope: &Scope<'_>, owner: &Object, list: Node<'_>, findings: &mut Findings) {
    let Some(text) = list.masked() else { return };
    for (position, item) in comma_list(&text).enumerate() {
        let place = list.place().narrow(item).unwrap_or_else(|| list.place());
        let finding = match Arn::parse(item).filter(|arn| arn.partition != "arn") {
            Some(arn) => {
                let region = arn
                    .region
                    .parse::<Region>()
                    .ok()
                    .filter(|region| arn.service == "acm" && region.addon_account().is_some());
                let Some((region, own)) =
                    region.zip(scope.facts.region.as_ref()).filter(|(region, own)| *region != own.value)
                else {
                    continue;
                };
                let message = format!(
                    "the certificate is in {region} and the cluster in {}, so Elastic Load Balancing refuses the listener",
                    own.value
                );
                findings
                    .error(place, message)
                    .related(own.place.clone(), "the cluster's region")
                    .help(format!("request or import the certificate in {}, and name that one", own.value))
            }
            None if item.contains(HOLE) || is_stand_in(item) => continue,
            None => {
                let is_id = item.len() == 36 && item.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
                let is_meant = is_id || item.contains("certificate/");
                let condition = if is_meant { "" } else { ", unless something replaces it first" };
                findings
                    .report(
                        Severity::error_if(is_meant),
                        place,
                        format!("`{item}` is no ARN, so the listener is refused{condition}"),
                    )
                    .help("write `arn:aws:acm:REGION:ACCOUNT:certificate/ID`")
            }
        };
        finding.object(owner.label()).discriminator(position.to_string());
    }
}
