//! The pod of a known chart that the API server calls, worked out from the release's values.

use super::table::{Chart, ServerRow, is_on};
use super::{Release, constraint};
use crate::model::FargateSelector;
use crate::syntax::{Node, Place, Truth, Value};

/// The port of a server for which the table names no other.
const DEFAULT_PORT: i64 = 10250;

pub(crate) struct Server<'a> {
    /// "webhook", or "aggregated API".
    pub(crate) role: &'static str,
    pub(crate) port: i64,
    /// If not, it only listens.
    pub(crate) is_called: bool,
    /// The key that moves the port, if the chart has one, and its value there, which may be absent.
    pub(crate) port_key: Option<&'static str>,
    pub(crate) port_value: Node<'a>,
    pub(crate) host_network_key: Option<&'static str>,
    /// The line that puts it on the host network.
    pub(crate) host_network: Option<Place>,
    /// A failed call is known to refuse the request.
    pub(crate) fails_closed: bool,
    /// The versions that the table covers, if the release may take another.
    pub(crate) only_in_versions: Option<(&'static str, &'static str)>,
    namespace: Option<&'a str>,
    labels: Value,
    annotations: Node<'a>,
}

impl Server<'_> {
    pub(crate) fn is_taken_by(&self, selector: &FargateSelector) -> Truth {
        selector.takes_pod(self.namespace, self.labels.node(), self.annotations)
    }
}

impl Release {
    /// The servers that it is certain to run, if its chart is in the table.
    pub(crate) fn servers(&self) -> impl Iterator<Item = Server<'_>> {
        let chart = self.row().filter(|_| !self.possible);
        chart.into_iter().flat_map(|chart| chart.servers.iter().filter_map(|row| self.server(chart, row)))
    }

    fn server(&self, chart: &'static Chart, row: &'static ServerRow) -> Option<Server<'_>> {
        let values = self.values.node();
        let runs = Truth::all(self.switches(&row.needs_on)) & !Truth::any(self.switches(&row.needs_off));
        let port_key = row.port.iter().find(|key| !values.at(key).is_absent()).or(row.port.last()).map(String::as_str);
        let port_value =
            port_key.map(|key| values.at(key)).filter(|port| port.str() != Some("")).unwrap_or(Node::unset());
        let version = self.version.node().scalar();
        let is_covered = constraint::picks_between(version.as_deref().unwrap_or_default(), &row.since, &chart.newest);
        if !runs.is_yes() || (is_covered.is_no() && port_value.is_absent()) {
            return None;
        }
        let host_network =
            row.host_network.as_ref().map(|key| values.at(key)).filter(|switch| is_on(*switch, false).is_yes());
        let fails_closed = match row.failure_policy.as_ref().map(|key| values.at(key)) {
            Some(policy) if policy.str_or("") != Some("") => policy.is("Fail").is_yes(),
            _ => Truth::any(self.switches(&row.ignores_failure_if)).is_no(),
        };
        let moved = chart.namespace.as_ref().map(|key| values.at(key)).filter(|moved| moved.str_or("") != Some(""));
        Some(Server {
            role: &row.role,
            port: port_value
                .int_or(row.default_port.unwrap_or(DEFAULT_PORT))
                .or_else(|| port_value.str()?.parse().ok())?,
            is_called: !row.is_not_called,
            port_key,
            host_network_key: row.host_network.as_deref(),
            port_value,
            host_network: host_network.map(Node::place),
            fails_closed,
            only_in_versions: (!is_covered.is_yes()).then_some((&row.since, &chart.newest)),
            namespace: moved.unwrap_or(self.namespace.node()).str(),
            labels: self.pod_labels(row),
            annotations: values.at(&row.annotations),
        })
    }

    fn pod_labels(&self, row: &ServerRow) -> Value {
        let values = self.values.node();
        let text = |text: &str| if text == "RELEASE" { self.name.clone() } else { Value::text(text, Place::default()) };
        let is_renamed = values.get("nameOverride").str_or("") != Some("");
        let fixed = row.labels.iter().chain(row.named_labels.iter().filter(|_| !is_renamed));
        let fixed = fixed.map(|(key, value)| (&**key, &**value)).chain([("app.kubernetes.io/instance", "RELEASE")]);
        let fixed = Value::map(fixed.map(|(key, value)| (text(key), text(value))).collect(), false, Place::default());
        let mut more = row.more_labels.iter().map(|key| values.at(key));
        match more.find(|labels| labels.is_open() || labels.entries().next().is_some()) {
            Some(more) => Self::merge_values(fixed.node(), more),
            None => fixed,
        }
    }
}
