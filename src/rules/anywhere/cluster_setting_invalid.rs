//! Settings of the control plane and the kubelets that EKS Anywhere refuses.

use std::sync::LazyLock;

use regex::Regex;

use super::{Anywhere, Defined, Faults, Form, Outcome, Provider, by_cli, is_blank, is_used};
use crate::rules::cluster::if_new;
use crate::syntax::{FaultKind, Node, Shape};

const RELEASE: Form = Form {
    fits: |text| semver::Version::parse(text.trim_start_matches('v')).is_ok(),
    what: "a release of three numbers",
    help: "write one such as `v0.26.0`",
};
const SUBJECT_NAME: Form = Form {
    fits: |text| {
        static DOTTED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[a-z0-9]\.[a-z0-9][a-z0-9-]*[a-z0-9]").expect("the pattern is valid"));
        text.parse::<std::net::IpAddr>().is_ok() || DOTTED.is_match(text)
    },
    what: "an address or a dotted name",
    help: "write one such as `api.example.com`, in lower case",
};
const SOCKET: Form =
    Form { fits: |text| text.starts_with("unix://"), what: "a Unix socket", help: "start it with `unix://`" };
const OIDC_FLAGS: &str = "oidc-issuer-url oidc-client-id oidc-groups-claim oidc-groups-prefix oidc-required-claim oidc-username-claim oidc-username-prefix";

pub(super) fn check(anywhere: &Anywhere, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let (spec, plane) = (anywhere.spec(), anywhere.spec().get("controlPlaneConfiguration"));
    if is_used(spec.get("podIamConfig")) {
        faults.require(spec, "podIamConfig.serviceAccountIssuer", "`podIamConfig`");
    }
    if anywhere.is_self_managed().is_no() {
        faults.forbid(
            spec,
            "packages.controller packages.cronjob",
            spec.at("managementCluster.name"),
            "in a workload cluster",
        );
    }
    faults.at_most_one(spec, "eksaVersion bundlesRef");
    faults.form(spec.get("eksaVersion"), "`eksaVersion`", RELEASE);
    plane.get("certSans").items().for_each(|name| faults.form(name, "the certificate's name", SUBJECT_NAME));

    let flags = plane.get("apiServerExtraArgs");
    if flags.entries().next().is_some() {
        let outcome = Outcome::warning("it is refused unless `API_SERVER_EXTRA_ARGS_ENABLED=true` is set");
        faults.by(outcome).field(
            plane,
            "apiServerExtraArgs",
            "is behind a feature flag",
            "set that variable for the CLI and the controller",
        );
    }
    if let Some(oidc) = spec.get("identityProviderRefs").items().find(|item| item.get("kind").is("OIDCConfig").is_yes())
    {
        faults.forbid(flags, OIDC_FLAGS, oidc.get("kind"), "together with an OIDCConfig");
    }
    let policy = plane.get("auditPolicyContent").embedded();
    if let Some((file, fault)) = policy
        .iter()
        .flat_map(|file| file.faults.iter().map(move |fault| (file, fault)))
        .find(|(_, fault)| fault.kind == FaultKind::Malformed)
    {
        faults.at(
            &file.place(fault.range.clone()),
            format!("the audit policy does not parse ({})", fault.message),
            fault.help.unwrap_or("mend it"),
        );
    }
    check_encryption(anywhere, defined, faults);
    // One such group has the CLI judge the settings of all.
    let has_bottlerocket = anywhere.provider() == Some(Provider::Vsphere)
        && anywhere.groups().any(|group| group.os_family() == Some("bottlerocket"));
    for group in anywhere.groups() {
        check_kubelet(group.node.get("kubeletConfiguration"), by_cli(anywhere).filter(|_| has_bottlerocket), faults);
    }
}

fn check_kubelet(kubelet: Node<'_>, on_bottlerocket: Option<Outcome<'_>>, faults: &mut Faults<'_>) {
    static KEYS: &str = include_str!("../../../rules/data/kubelet-keys.txt");
    // It is decoded as a Kubernetes object.
    if kubelet.is_set() && is_blank(kubelet.get("kind")) {
        faults.at(&kubelet.key_place(), "`kubeletConfiguration` has no `kind`", "add `kind: KubeletConfiguration`");
    }
    faults.forbid(kubelet, "providerID", kubelet, "in `kubeletConfiguration`");
    let listed = |list: &str, name: &str| {
        crate::model::rows(KEYS).any(|mut row| row.next() == Some(list) && row.any(|key| key == name))
    };
    for (key, name) in kubelet.entries().filter_map(|(key, _)| Some((key, key.str()?))) {
        if !listed("all", name) && !listed("bottlerocket", name) {
            let outcome = Outcome::warning("it is refused, unless it is newer than ekslint's tables");
            faults.by(outcome).at(
                &key.place(),
                format!("the kubelet has no setting `{name}`"),
                "check its spelling and its level",
            );
        } else if !listed("bottlerocket", name) {
            faults.by(on_bottlerocket).at(
                &key.place(),
                format!("Bottlerocket does not take the kubelet's `{name}`"),
                "remove it",
            );
        }
    }
}

fn check_encryption(anywhere: &Anywhere, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let (spec, entries) = (anywhere.spec(), anywhere.spec().get("etcdEncryption"));
    if entries.shape() == Shape::List && is_blank(entries) {
        faults.field(spec, "etcdEncryption", "is an empty list", "remove it");
    }
    if !is_used(entries) {
        return;
    }
    if matches!(anywhere.provider(), Some(Provider::Tinkerbell | Provider::Snow | Provider::Docker)) {
        return faults.forbid(spec, "etcdEncryption", spec.at("datacenterRef.kind"), "with this provider");
    }
    let outcome = if_new(defined, Outcome::warning("it is refused if this creates the cluster"));
    faults.by(outcome).at(
        &entries.key_place(),
        "`etcdEncryption` can only be added to a cluster that runs",
        "create the cluster first, then add it in an upgrade",
    );
    for entry in entries.items() {
        faults.require(entry, "resources providers", "`etcdEncryption`");
        for extra in entry.get("providers").items().skip(1).chain(entries.items().skip(1)) {
            faults.at(&extra.place(), "`etcdEncryption` takes one entry with one provider", "keep one");
        }
        for provider in entry.get("providers").items() {
            faults.require(provider, "kms.name kms.socketListenAddress", "a provider");
            faults.form(provider.at("kms.socketListenAddress"), "the address", SOCKET);
        }
    }
}
