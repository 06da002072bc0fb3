//! Ingresses and Services as the AWS Load Balancer Controller, or Auto Mode's, reads them.

use std::collections::{BTreeMap, HashSet};

use crate::model::{Object, ServiceRef};
use crate::syntax::{Dialect, Node, Truth, Value};

pub(crate) const ALB_PREFIX: &str = "alb.ingress.kubernetes.io/";
pub(crate) const NLB_PREFIX: &str = "service.beta.kubernetes.io/aws-load-balancer-";
pub(crate) const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";

/// The annotations that a field of IngressClassParams replaces.
const REPLACED: [(&str, &str); 11] = [
    ("certificate-arn", "certificateArn"),
    ("group.name", "group.name"),
    ("inbound-cidrs", "inboundCIDRs"),
    ("ip-address-type", "ipAddressType"),
    ("load-balancer-name", "loadBalancerName"),
    ("scheme", "scheme"),
    ("ssl-policy", "sslPolicy"),
    ("ssl-redirect", "sslRedirectPort"),
    ("subnets", "subnets"),
    ("target-type", "targetType"),
    ("wafv2-acl-arn", "wafv2AclArn"),
];

/// An IngressClass whose Ingresses get an Application Load Balancer.
#[derive(Clone, Copy)]
pub(crate) struct AlbClass<'a> {
    /// The `spec` of its IngressClassParams.
    pub(crate) params: Node<'a>,
    pub(crate) is_auto_mode: Truth,
}

#[derive(Clone, Copy)]
pub(crate) struct Alb<'a> {
    pub(crate) ingress: &'a Object,
    pub(crate) class: AlbClass<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Listener {
    pub(crate) port: i64,
    pub(crate) is_secure: bool,
}

impl Listener {
    pub(crate) fn protocol(self) -> &'static str {
        if self.is_secure { "HTTPS" } else { "HTTP" }
    }
}

/// The items of a comma-separated annotation.
pub(crate) fn comma_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// The pairs of an annotation of `key=value` items, or the first item that is none. A backslash escapes a comma.
pub(crate) fn comma_pairs(text: &str) -> Result<BTreeMap<String, String>, String> {
    let text = text.replace("\\,", "\0");
    let items = comma_list(&text).map(|item| item.replace('\0', ","));
    let pair = |item: String| match item.split_once('=') {
        Some((key, value)) if !key.trim().is_empty() => Ok((key.trim().to_owned(), value.trim().to_owned())),
        _ => Err(item.trim().to_owned()),
    };
    items.map(pair).collect()
}

/// The list or map that an annotation holds as JSON.
pub(crate) fn json(annotation: Node<'_>) -> Option<Value> {
    annotation.embedded()?.documents(Dialect::Kubectl).next().map(Node::to_value)
}

pub(in crate::model) fn annotation<'a>(object: &'a Object, prefix: &str, key: &str) -> Node<'a> {
    let annotations = object.annotations();
    if annotations.is_absent() { annotations } else { annotations.get(&[prefix, key].concat()) }
}

impl<'a> Alb<'a> {
    pub(crate) fn annotation(self, key: &str) -> Node<'a> {
        annotation(self.ingress, ALB_PREFIX, key)
    }

    /// What the class has in place of an annotation.
    pub(crate) fn replacement(self, key: &str) -> Node<'a> {
        let field = REPLACED.iter().find(|(annotation, _)| *annotation == key);
        let replacement = field.map_or(Node::unset(), |(_, field)| self.class.params.at(field));
        if key == "certificate-arn" { replacement.or(self.class.params.get("certificateARNs")) } else { replacement }
    }

    /// An annotation, unless the class replaces it. One on a backend's Service beats the Ingress's.
    pub(crate) fn setting(self, key: &str, backend: Option<&'a Object>) -> Node<'a> {
        let of_service = backend.map_or(Node::unset(), |service| annotation(service, ALB_PREFIX, key));
        self.replacement(key).or(of_service).or(self.annotation(key))
    }

    /// The name of the group whose load balancer it shares. Auto Mode takes that from the class alone.
    pub(crate) fn group(self) -> Node<'a> {
        if self.class.is_auto_mode.is_yes() { self.replacement("group.name") } else { self.setting("group.name", None) }
    }

    /// `None` unless each of them is known.
    pub(crate) fn listeners(self) -> Option<Vec<Listener>> {
        let written = self.annotation("listen-ports");
        if written.is_absent() {
            let certificate = self.setting("certificate-arn", None);
            let is_secure = certificate.is_set();
            let is_known = is_secure || (certificate.is_absent() && self.annotation("create-acm-cert").is_absent());
            return is_known.then(|| vec![Listener { port: if is_secure { 443 } else { 80 }, is_secure }]);
        }
        let list = json(written).filter(|list| list.node().items().len() > 0 && !written.is_unknown())?;
        let listener = |(protocol, port): (Node<'_>, Node<'_>)| {
            let protocol = protocol.str().filter(|name| matches!(*name, "HTTP" | "HTTPS"))?;
            Some(Listener { port: port.int()?, is_secure: protocol == "HTTPS" })
        };
        list.node().items().flat_map(Node::entries).map(listener).collect()
    }

    /// Whether it is certain to have no listener that uses a certificate.
    pub(crate) fn is_plain(self) -> bool {
        self.listeners().is_some_and(|all| all.iter().all(|listener| !listener.is_secure))
    }

    /// The backends that are Services, with those that its actions forward to.
    pub(crate) fn targets(self) -> Vec<ServiceRef> {
        let (actions, mut targets): (Vec<_>, Vec<_>) =
            ServiceRef::of_ingress(self.ingress).into_iter().partition(|backend| backend.is_action().is_yes());
        let mut seen = HashSet::new();
        let names = actions.iter().filter_map(ServiceRef::name).filter(|name| seen.insert(*name));
        for action in names.filter_map(|name| json(self.annotation(&format!("actions.{name}")))) {
            let groups = action.node().get_in_any_case("forwardConfig").get_in_any_case("targetGroups").items();
            let forwarded = groups.map(|group| {
                ServiceRef::new(group.get_in_any_case("serviceName"), group.get_in_any_case("servicePort"))
            });
            targets.extend(forwarded.filter(|target| target.name.node().is_set()));
        }
        targets
    }
}

/// A Service that gets a load balancer of AWS's.
#[derive(Clone, Copy)]
pub(crate) struct Nlb<'a> {
    pub(crate) service: &'a Object,
}

impl<'a> Nlb<'a> {
    pub(crate) fn annotation(self, key: &str) -> Node<'a> {
        annotation(self.service, NLB_PREFIX, key)
    }

    pub(crate) fn class(self) -> Node<'a> {
        self.service.spec().get("loadBalancerClass")
    }

    /// Whether the controller, or Auto Mode, takes it without the help of a webhook.
    pub(crate) fn is_claimed(self) -> Truth {
        let (class, kind, target) = (self.class(), self.annotation("type"), self.annotation("nlb-target-type"));
        match class.is_absent() {
            true => kind.is("nlb-ip") | (kind.is("external") & (target.is("ip") | target.is("instance"))),
            false => class.is("service.k8s.aws/nlb") | class.is("eks.amazonaws.com/nlb"),
        }
    }
}
