//! The chain from what the API server calls, through a Service, to the port of a pod.

use crate::model::{Object, Scope, Workload};
use crate::syntax::{Fact, Node, Place, Shape};

/// A webhook, an aggregated API or a CRD's conversion webhook.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub(crate) object: &'a Object,
    /// `name`, `namespace` and `port` of the Service.
    pub(crate) reference: Node<'a>,
    /// A failed call is known to refuse the request.
    pub(crate) fails_closed: bool,
}

/// A pod that a caller reaches.
pub(crate) struct Backend<'a> {
    pub(crate) caller: Caller<'a>,
    /// The item of the Service's `ports` that leads here.
    pub(crate) service_port: Node<'a>,
    pub(crate) workload: Workload<'a>,
    /// At the `containerPort` if the pod declares it, else the `targetPort`, else the `port`.
    pub(crate) port: Fact<i64>,
}

impl Caller<'_> {
    pub(crate) fn noun(self) -> &'static str {
        match self.object.kind() {
            "APIService" => "aggregated API",
            "CustomResourceDefinition" => "conversion webhook",
            _ => "webhook",
        }
    }

    pub(crate) fn place(self) -> Place {
        self.reference.get("name").place()
    }
}

/// What the API server calls in a scope.
#[derive(Clone, Copy)]
pub(crate) struct Webhooks<'s, 'a> {
    scope: &'s Scope<'a>,
}

impl<'s, 'a> Webhooks<'s, 'a> {
    pub(crate) fn of(scope: &'s Scope<'a>) -> Self {
        Self { scope }
    }

    fn callers(self) -> impl Iterator<Item = Caller<'a>> {
        let applied = self.scope.applied;
        let kinds = ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"].into_iter();
        let admission =
            kinds.flat_map(|kind| applied.of_kind("admissionregistration.k8s.io", kind)).flat_map(|object| {
                object.node().get("webhooks").items().map(move |webhook| Caller {
                    object,
                    reference: webhook.at("clientConfig.service"),
                    fails_closed: webhook.get("failurePolicy").is("Ignore").is_no(),
                })
            });
        let always =
            |object: &'a Object, path| Caller { object, reference: object.spec().at(path), fails_closed: true };
        let aggregated =
            applied.of_kind("apiregistration.k8s.io", "APIService").map(move |object| always(object, "service"));
        let conversion = applied
            .of_kind("apiextensions.k8s.io", "CustomResourceDefinition")
            .filter(|object| object.spec().at("conversion.strategy").is("Webhook").is_yes())
            .map(move |object| always(object, "conversion.webhook.clientConfig.service"));
        admission.chain(aggregated).chain(conversion)
    }

    /// Each pod that a caller is certain to reach.
    pub(crate) fn webhook_backends(self) -> Vec<Backend<'a>> {
        self.callers().filter_map(|caller| self.follow(caller)).flatten().collect()
    }

    fn follow(self, caller: Caller<'a>) -> Option<Vec<Backend<'a>>> {
        let (name, namespace) = (caller.reference.get("name").str()?, caller.reference.get("namespace"));
        let (home, service) = match namespace.str() {
            Some(namespace) => self.scope.resolve("Service", Some(namespace), name)?,
            // One placeholder is filled the same way throughout a scope.
            None => self.scope.resolve("Service", None, name).filter(|(_, service)| {
                namespace.written().is_some()
                    && service.node().at("metadata.namespace").written() == namespace.written()
            })?,
        };
        let wanted = caller.reference.get("port").int_or(443)?;
        let service_port = service.spec().get("ports").items().find(|port| port.get("port").int() == Some(wanted))?;
        let backend =
            |workload| Some(Backend { caller, service_port, workload, port: pod_port(service_port, workload)? });
        Some(home.pods_behind(service).filter_map(backend).collect())
    }
}

fn pod_port(service_port: Node<'_>, workload: Workload<'_>) -> Option<Fact<i64>> {
    let mut declared = workload.containers().flat_map(|container| container.get("ports").items());
    let target = service_port.get("targetPort");
    let number = match target.shape() {
        Shape::Text(name) => declared.find(|port| port.get("name").str() == Some(name))?.get("containerPort"),
        shape => {
            let number = if matches!(shape, Shape::Absent | Shape::Null) { service_port.get("port") } else { target };
            declared.map(|port| port.get("containerPort")).find(|port| port.int() == number.int()).unwrap_or(number)
        }
    };
    Some(Fact::new(number.int()?, number.place()))
}
