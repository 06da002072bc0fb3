//! The parts that most charts spell alike in their values, for a chart that is not rendered.

use crate::model::{ALB_PREFIX, Applied, NLB_PREFIX, Object, Release};
use crate::syntax::{Node, Shape, Value};

impl Release {
    /// The maps under this key, at any depth of its values, but for parts that are switched off.
    pub(in crate::model) fn parts(&self, wanted: &str) -> Vec<Node<'_>> {
        fn collect<'a>(node: Node<'a>, wanted: &str, found: &mut Vec<Node<'a>>) {
            let is_on =
                |part: Node<'_>| ["enabled", "create"].iter().all(|key| part.get(key).bool_or(true) == Some(true));
            for (key, part) in node.entries().filter(|&(_, part)| part.shape() == Shape::Map && is_on(part)) {
                if key.str() == Some(wanted) { found.push(part) } else { collect(part, wanted, found) }
            }
        }
        let mut found = Vec::new();
        if !self.rendered && !self.possible {
            collect(self.values.node(), wanted, &mut found);
        }
        found
    }

    fn object(&self, api_version: &str, kind: &str, annotations: Value, spec: Value) -> Option<Object> {
        let text = |text| Value::text(text, self.place.clone());
        let metadata =
            [("name", self.name.clone()), ("namespace", self.namespace.clone()), ("annotations", annotations)];
        let fields =
            [("apiVersion", text(api_version)), ("kind", text(kind)), ("metadata", self.map(metadata)), ("spec", spec)];
        Object::new(self.map(fields), self.slot)
    }

    fn map<const N: usize>(&self, fields: [(&str, Value); N]) -> Value {
        let entries = fields.map(|(key, value)| (Value::text(key, self.place.clone()), value));
        Value::map(entries.into(), false, self.place.clone())
    }

    fn ingress(&self, part: Node<'_>) -> Option<Object> {
        let given = annotations(part, ALB_PREFIX).filter(|_| part.get("enabled").bool() == Some(true))?;
        // The chart may add annotations of its own.
        let entries = given.entries().map(|(key, value)| (key.to_value(), value.to_value()));
        let mut annotations = Value::map(entries.collect(), true, given.place());
        if given.get(crate::model::CLASS_ANNOTATION).is_absent() {
            annotations = annotations.with(&[crate::model::CLASS_ANNOTATION], Some(Value::null(given.place())));
        }
        let one = |item| Value::list(vec![item], self.place.clone());
        let path = self.map([("backend", self.map([("service", Value::unknown(self.place.clone()))]))]);
        let rules = one(self.map([("http", self.map([("paths", one(path))]))]));
        let class = Some(part.get("ingressClassName").or(part.get("className"))).filter(|class| class.is_set());
        let spec = self.map([("ingressClassName", class.unwrap_or(Node::unknown()).to_value()), ("rules", rules)]);
        self.object("networking.k8s.io/v1", "Ingress", annotations, spec)
    }

    fn service(&self, part: Node<'_>) -> Option<Object> {
        let given = annotations(part, NLB_PREFIX)?;
        let field = |key| part.get(key).or(part.get("spec").get(key));
        // Such annotations are given only where the chart's default is a load balancer.
        let default = Value::text("LoadBalancer", given.key_place());
        let spec = self.map([
            ("type", field("type").or(default.node()).to_value()),
            ("loadBalancerClass", field("loadBalancerClass").to_value()),
            ("ports", Value::unknown(self.place.clone())),
        ]);
        self.object("v1", "Service", given.to_value(), spec)
    }
}

fn annotations<'a>(part: Node<'a>, prefix: &str) -> Option<Node<'a>> {
    let given = part.get("annotations");
    given.entries().any(|(key, _)| key.str().is_some_and(|key| key.starts_with(prefix))).then_some(given)
}

impl Applied {
    /// The Ingresses or Services to which values give a load balancer's annotations. Their backends are unknown.
    pub(in crate::model) fn chart_objects<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Object> {
        let all = self.indexes.chart_objects.get_or_init(|| {
            let mut all = Vec::new();
            for release in &self.releases {
                all.extend(release.parts("ingress").into_iter().filter_map(|part| release.ingress(part)));
                all.extend(release.parts("service").into_iter().filter_map(|part| release.service(part)));
            }
            all
        });
        all.iter().filter(move |object| object.kind() == kind)
    }
}
