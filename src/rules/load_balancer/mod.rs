//! Ingresses and Services, as the AWS Load Balancer Controller reads them.

mod actions;
mod backend_port_missing;
mod certificate_region_mismatch;
mod ingress_group_conflict;
mod ingress_path_wildcard;
mod instance_target_unusable;
mod load_balancer_annotation_ignored;
mod load_balancer_annotation_invalid;
mod service_without_pods;

use super::faults::{Faults, Outcome};
use super::{Check, Rule};
use crate::finding::Findings;
use crate::model::Alb;

pub(super) const RULES: &[Rule] = &[
    rule!("backend-port-missing", Check::Scope(backend_port_missing::check)),
    rule!("certificate-region-mismatch", Check::Scope(certificate_region_mismatch::check)),
    rule!("ingress-group-conflict", Check::Scope(ingress_group_conflict::check)),
    rule!("ingress-path-wildcard", Check::Scope(ingress_path_wildcard::check)),
    rule!("instance-target-unusable", Check::Scope(instance_target_unusable::check)),
    rule!("load-balancer-annotation-ignored", Check::Scope(load_balancer_annotation_ignored::check)),
    rule!("load-balancer-annotation-invalid", Check::Scope(load_balancer_annotation_invalid::check)),
    rule!("service-without-pods", Check::Scope(service_without_pods::check)),
];

const NOT_BUILT: Outcome<'_> = Outcome::error("the controller cannot build the load balancer");
const GROUP_STOPS: Outcome<'_> = Outcome::error("the controller stops updating every Ingress of the group");

/// For the faults that make the controller give up on an Ingress.
fn refusals<'f>(alb: Alb<'_>, findings: &'f mut Findings) -> Faults<'f> {
    let mut faults = Faults::new(findings, if alb.group().is_set() { GROUP_STOPS } else { NOT_BUILT });
    faults.about(alb.ingress.node());
    faults
}
