//! What single kinds demand of fields that lie too far apart for a table.

use super::refused;
use crate::finding::Findings;
use crate::model::{CLASS_ANNOTATION, Object, Quantity};
use crate::rules::faults::Outcome;
use crate::syntax::Node;

/// The keys that each type of Secret needs. A blank joins those of which one is enough.
const SECRET_KEYS: [(&str, &[&str]); 5] = [
    ("kubernetes.io/tls", &["tls.crt", "tls.key"]),
    ("kubernetes.io/dockerconfigjson", &[".dockerconfigjson"]),
    ("kubernetes.io/dockercfg", &[".dockercfg"]),
    ("kubernetes.io/ssh-auth", &["ssh-privatekey"]),
    ("kubernetes.io/basic-auth", &["username password"]),
];
const LARGEST_DATA: usize = 1 << 20;

pub(super) fn check(object: &Object, findings: &mut Findings) {
    let spec = object.spec();
    match object.kind() {
        "Secret" => secret(object.node(), findings),
        "ConfigMap" => config_map(object.node(), findings),
        "Ingress" => ingress_class(object, findings),
        "LimitRange" => spec.get("limits").items().for_each(|limit| limit_range(limit, findings)),
        "NetworkPolicy" => {
            let peers = [("ingress", "from"), ("egress", "to")]
                .into_iter()
                .flat_map(|(rules, side)| spec.get(rules).items().flat_map(move |rule| rule.get(side).items()));
            peers.for_each(|peer| exceptions(peer.get("ipBlock"), findings));
        }
        "CustomResourceDefinition" => {
            joined_name(object, "names.plural", findings);
            let stored = || spec.get("versions").items().map(|version| version.get("storage").bool_or(false));
            let count = stored().filter(|is_stored| *is_stored == Some(true)).count();
            if stored().len() > 0 && stored().all(|known| known.is_some()) && count != 1 {
                let fault = format!("has {count} versions with `storage: true`");
                refused(findings, "invalid-value").field(spec, "versions", &fault, "set it on exactly one");
            }
        }
        "Namespace" => {
            let labels = object.node().at("metadata.labels");
            for key in [
                "pod-security.kubernetes.io/enforce",
                "pod-security.kubernetes.io/audit",
                "pod-security.kubernetes.io/warn",
            ] {
                refused(findings, "invalid-value").among(labels.get(key), key, "privileged baseline restricted");
            }
        }
        "Service" if matches!(spec.get("type").str(), Some("NodePort" | "LoadBalancer")) => {
            let outcome =
                Outcome::warning("the API server refuses it, unless its range of node ports has been changed");
            for port in spec.get("ports").items().filter(|port| port.get("nodePort").int().is_some_and(|own| own != 0))
            {
                refused(findings, "invalid-value").by(outcome).within(port, "nodePort", 30000..=32767);
            }
        }
        "APIService" => joined_name(object, "version", findings),
        _ => {}
    }
}

fn secret(secret: Node<'_>, findings: &mut Findings) {
    let Some(kind) = secret.get("type").str() else { return };
    let lacks = |key: &str| ["data", "stringData"].iter().all(|map| secret.get(map).get(key).is_missing());
    let needed = SECRET_KEYS.iter().filter(|(own, _)| *own == kind).flat_map(|(_, keys)| *keys);
    let mut report = |what: &str, place: &str| {
        let (fault, help) = (format!("a Secret of type `{kind}` needs `{what}`"), format!("add it to `{place}`"));
        let faults = &mut refused(findings, "missing-field");
        faults.at(&secret.get("type").place(), fault, help).map(|finding| finding.discriminator(what));
    };
    needed.filter(|keys| keys.split(' ').all(lacks)).for_each(|keys| report(&keys.replace(' ', "` or `"), "data"));
    let account = "kubernetes.io/service-account.name";
    if kind == "kubernetes.io/service-account-token"
        && secret.at("metadata.annotations").get(account).str_or("") == Some("")
    {
        report(account, "metadata.annotations");
    }
    let text = secret.get("stringData").get(".dockerconfigjson");
    let is_json = |text| serde_json::from_str::<Option<serde_json::Map<_, _>>>(text).is_ok();
    if kind == "kubernetes.io/dockerconfigjson" && text.str().is_some_and(|text| !is_json(text)) {
        let help = r#"write it as `{"auths": {"REGISTRY": {"auth": "…"}}}`"#;
        refused(findings, "invalid-value").at(&text.key_place(), "`.dockerconfigjson` is not a JSON object", help);
    }
}

fn config_map(map: Node<'_>, findings: &mut Findings) {
    let size: usize = map.get("data").entries().filter_map(|(_, value)| value.written()).map(str::len).sum();
    if size > LARGEST_DATA {
        let fault = format!("holds {size} bytes, and the limit is {LARGEST_DATA}");
        refused(findings, "invalid-value").field(map, "data", &fault, "split it among several ConfigMaps");
    }
}

fn ingress_class(ingress: &Object, findings: &mut Findings) {
    let (annotated, named) = (ingress.annotations().get(CLASS_ANNOTATION), ingress.spec().get("ingressClassName"));
    if let Some((old, new)) = annotated.str().zip(named.str()).filter(|(old, new)| old != new) {
        let fault = format!("the annotation names the class `{old}`, and `ingressClassName` names `{new}`");
        refused(findings, "conflicting-fields")
            .at(&annotated.place(), fault, "remove the annotation")
            .map(|finding| finding.related(named.place(), "the other name").only_first_deploy());
    }
}

fn limit_range(limit: Node<'_>, findings: &mut Findings) {
    const RISING: [&str; 4] = ["min", "defaultRequest", "default", "max"];
    /// A longer map is not compared, so that the time stays linear.
    const MOST_RESOURCES: usize = 32;
    for (position, lower) in RISING.into_iter().enumerate() {
        for (name, low) in limit.get(lower).entries().take(MOST_RESOURCES) {
            let Some((name, low)) = name.str().zip(low.fact::<Quantity>()) else { continue };
            let mut higher = RISING[position + 1..]
                .iter()
                .filter_map(|own| Some((own, limit.get(own).get(name).fact::<Quantity>()?)));
            if let Some((higher, high)) = higher.find(|(_, high)| low.value.exceeds(high.value)) {
                let fault = format!("`{lower}` is above `{higher}` for `{name}`");
                refused(findings, "conflicting-fields").between(
                    &low.place,
                    &high.place,
                    fault,
                    "lower it, or raise the other",
                );
            }
        }
    }
}

fn exceptions(block: Node<'_>, findings: &mut Findings) {
    let Some(range) = block.get("cidr").fact::<ipnet::IpNet>() else { return };
    for except in block.get("except").items().filter_map(Node::fact::<ipnet::IpNet>) {
        if !range.value.contains(&except.value) || range.value.prefix_len() == except.value.prefix_len() {
            let fault = format!("the exception {} is not a part of {}", except.value, range.value);
            refused(findings, "conflicting-fields").between(
                &except.place,
                &range.place,
                fault,
                "narrow it, or remove it",
            );
        }
    }
}

/// The name must be the field at `first`, a dot, and the group.
fn joined_name(object: &Object, first: &str, findings: &mut Findings) {
    let (name, first) = (object.node().at("metadata.name"), object.spec().at(first));
    if let (Some(written), Some(start), Some(group)) = (name.str(), first.str(), object.spec().get("group").str_or(""))
        && written.split_once('.') != Some((start, group))
    {
        let (fault, help) =
            (format!("the name `{written}` does not follow from the spec"), format!("write `{start}.{group}`"));
        refused(findings, "conflicting-fields").between(&name.place(), &first.place(), fault, help);
    }
}
