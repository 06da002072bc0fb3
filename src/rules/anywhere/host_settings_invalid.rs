//! A machine's user, its key, and `hostOSConfiguration`.

use base64::Engine;

use super::{Anywhere, CERTIFICATE, Defined, Faults, Form, Outcome, REFUSED, by_cli, if_applied, is_blank, is_used};
use crate::model::anywhere::os_family;
use crate::model::names::ADDRESS;
use crate::syntax::Node;

/// The body of a key begins with its type once more.
const PUBLIC_KEY: Form = Form {
    fits: |text| {
        let bodies = text.split_whitespace().filter(|word| word.starts_with("AAAA"));
        bodies
            .filter_map(|body| base64::engine::general_purpose::STANDARD.decode(body).ok())
            .any(|bytes| bytes.len() >= 51)
    },
    what: "an OpenSSH public key",
    help: "paste the whole line of a `.pub` file",
};
const HOST: Form = Form {
    fits: |text| {
        (ADDRESS.fits)(text)
            || url::Url::parse(&format!("udp://{}", text.rsplit("://").next().unwrap_or_default()))
                .is_ok_and(|url| url.has_host())
    },
    what: "a host",
    help: "write a name or an address",
};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for machine in anywhere.objects() {
        let Some(provider) = machine.get("kind").str().and_then(|kind| kind.strip_suffix("MachineConfig")) else {
            continue;
        };
        check_host(machine.at("spec.hostOSConfiguration"), os_family(machine), faults.about(machine));
        if provider != "Snow" {
            check_user(anywhere, machine, provider, faults);
        }
    }
}

fn check_user(anywhere: &Anywhere, machine: Node<'_>, provider: &str, faults: &mut Faults<'_>) {
    faults.by(if_applied(anywhere)).require(machine.get("spec"), "users", "the machine config");
    let Some(user) = machine.at("spec.users").items().next() else { return };
    let key = user.get("sshAuthorizedKeys").items().next().unwrap_or(user.get("sshAuthorizedKeys"));
    if provider != "Tinkerbell" {
        faults.by(if_applied(anywhere)).require(user, "name", "the first user");
    }
    if is_blank(key) {
        faults.by(if_applied(anywhere)).at(&key.place(), "the first user has no key", PUBLIC_KEY.help);
    }
    let outcome = match provider {
        "Nutanix" => Some(Outcome::warning("nobody can log in, unless it is replaced first")),
        "Tinkerbell" => by_cli(anywhere),
        _ => Some(REFUSED),
    };
    // A key that ends in dots stands for one that is filled in later.
    let is_abridged = key.str().is_some_and(|key| key.contains("...") || key.contains('…'));
    faults.by(if is_abridged { None } else { outcome }).form(key, "the key", PUBLIC_KEY);
    if provider == "VSphere" && os_family(machine) == Some("bottlerocket") {
        faults.among(user.get("name"), "Bottlerocket's user", "ec2-user");
    }
}

fn check_host(host: Node<'_>, family: Option<&str>, faults: &mut Faults<'_>) {
    if is_used(host.get("ntpConfiguration")) {
        faults.require(host, "ntpConfiguration.servers", "`ntpConfiguration`");
    }
    host.at("ntpConfiguration.servers").items().for_each(|server| faults.form(server, "the NTP server", HOST));
    if family.is_some_and(|family| family != "bottlerocket") {
        return faults.forbid(
            host,
            "certBundles bottlerocketConfiguration",
            host,
            "unless `osFamily` is `bottlerocket`",
        );
    }
    for bundle in host.get("certBundles").items() {
        faults.require(bundle, "name data", "a bundle");
        faults.form(bundle.get("data"), "`data`", CERTIFICATE);
    }
    let own = host.get("bottlerocketConfiguration");
    let keys = ["kernel.sysctlSettings", "boot.bootKernelParameters"]
        .into_iter()
        .flat_map(|path| own.at(path).entries().map(|(key, _)| key));
    for empty in keys.chain(own.at("kubernetes.allowedUnsafeSysctls").items()).filter(|name| is_blank(*name)) {
        faults.at(&empty.place(), "a kernel setting has no name", "remove it");
    }
    own.at("kubernetes.clusterDNSIPs").items().for_each(|address| faults.form(address, "the name server", ADDRESS));
    faults.within(own, "kubernetes.maxPods", 0..=i64::MAX);
}
