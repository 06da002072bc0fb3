//! The control plane's or Tinkerbell's address is missing, or is none.

use super::{Defined, Faults, Form, Outcome, Provider, REFUSED, by_cli, by_name};
use crate::finding::Findings;
use crate::model::names::ADDRESS;

const HOST_AND_PORT: Form = Form {
    fits: |text| {
        text.split_once(':')
            .is_none_or(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok_and(|port| port > 0))
            || (ADDRESS.fits)(text)
    },
    what: "a host with an optional port",
    help: "write `host` or `host:6443`",
};

pub(super) fn check(fleet: &[Defined<'_>], findings: &mut [Findings]) {
    let clusters = by_name(fleet);
    for (defined, findings) in fleet.iter().zip(findings) {
        let Some(anywhere) = defined.cluster.anywhere() else { continue };
        let (plane, faults) = (anywhere.spec().get("controlPlaneConfiguration"), &mut Faults::new(findings, REFUSED));
        let host = plane.at("endpoint.host");
        match anywhere.provider() {
            None => {}
            Some(Provider::Docker) => faults.by(by_cli(anywhere)).forbid(
                plane,
                "endpoint",
                anywhere.spec().at("datacenterRef.kind"),
                "on Docker",
            ),
            Some(provider) => {
                faults.require(plane, "endpoint.host", "the control plane");
                let (outcome, form) = match provider {
                    Provider::CloudStack => (REFUSED, HOST_AND_PORT),
                    Provider::Tinkerbell => (
                        Outcome::warning("the cluster does not come up unless a load balancer serves that name"),
                        ADDRESS,
                    ),
                    _ => (REFUSED, ADDRESS),
                };
                faults.by(outcome).form(host, "the endpoint", form);
            }
        }
        let manager = anywhere.manager().and_then(|name| *clusters.get(name)?);
        for datacenter in anywhere.parts("TinkerbellDatacenterConfig") {
            let own = datacenter.at("spec.tinkerbellIP");
            faults.about(datacenter).require(datacenter.get("spec"), "tinkerbellIP", "the datacenter");
            faults.form(own, "`tinkerbellIP`", ADDRESS);
            let theirs = manager.and_then(|manager| manager.datacenter().get("tinkerbellIP").fact::<String>());
            if let Some(theirs) = theirs.filter(|theirs| own.is(&theirs.value).is_no() && own.is_set()) {
                faults.between(
                    &own.place(),
                    &theirs.place,
                    "`tinkerbellIP` is not that of the management cluster",
                    format!("write {}", theirs.value),
                );
            }
        }
    }
}
