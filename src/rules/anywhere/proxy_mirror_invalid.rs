//! The proxy and the registry mirror.

use super::{Anywhere, Defined, Faults, Form, Provider, by_cli, is_on, is_used};
use crate::model::names::ADDRESS;

const PROXY: Form = Form {
    fits: |text| {
        let authority =
            if text.starts_with("http") { text.split_once("://").map_or("", |(_, rest)| rest) } else { text };
        let authority = authority.split('/').next().and_then(|all| all.rsplit('@').next()).unwrap_or_default();
        authority.rsplit_once(':').is_some_and(|(host, port)| {
            let is_name = host.contains(|c: char| c.is_ascii_alphabetic()) && !host.contains(':');
            (is_name || (ADDRESS.fits)(host.trim_matches(['[', ']']))) && port.parse::<u16>().is_ok_and(|port| port > 0)
        })
    },
    what: "a host with a port",
    help: "write `http://HOST:PORT` or `HOST:PORT`; even port 80 must be written",
};
const PACKAGES_ACCOUNT: &str = "783794618700.dkr.ecr.";

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    let (proxy, mirror) =
        (anywhere.spec().get("proxyConfiguration"), anywhere.spec().get("registryMirrorConfiguration"));
    if is_used(proxy) {
        faults.require(proxy, "httpProxy httpsProxy", "`proxyConfiguration`");
        ["httpProxy", "httpsProxy"].into_iter().for_each(|key| faults.form(proxy.get(key), "the proxy", PROXY));
        if anywhere.provider() == Some(Provider::Tinkerbell) {
            faults.require(anywhere.datacenter(), "hookImagesURLPath", "a datacenter behind a proxy");
        }
    }
    if !is_used(mirror) {
        return;
    }
    faults.require(mirror, "endpoint", "the mirror");
    if mirror
        .get("port")
        .scalar()
        .is_some_and(|port| !port.is_empty() && !port.parse::<u16>().is_ok_and(|port| port > 0))
    {
        faults.field(mirror, "port", "is no port", "write a number from 1 to 65535");
    }
    let namespaces = mirror.get("ociNamespaces").items();
    namespaces.clone().for_each(|item| faults.require(item, "registry", "an item of `ociNamespaces`"));
    let mut packages = namespaces
        .map(|item| item.get("registry"))
        .filter(|name| name.str().is_some_and(|name| name.contains(PACKAGES_ACCOUNT)));
    if let Some((first, second)) = packages.next().zip(packages.next()) {
        faults.between(
            &second.place(),
            &first.place(),
            "the registry of the curated packages is mapped twice",
            "keep one region's",
        );
    }
    let bottlerocket = anywhere.groups().find(|group| group.os_family() == Some("bottlerocket"));
    if let Some(group) = bottlerocket.filter(|_| is_on(mirror.get("insecureSkipVerify")).is_yes()) {
        let help = "remove it, and give the mirror's certificate in `caCertContent`";
        let fault = "Bottlerocket cannot skip the check of the mirror's certificate";
        faults.by(by_cli(anywhere)).between(
            &mirror.get("insecureSkipVerify").place(),
            &group.machine().get("osFamily").place(),
            fault,
            help,
        );
    }
}
