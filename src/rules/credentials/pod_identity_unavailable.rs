//! A pod has a Pod Identity association, and cannot reach the agent that serves it.

use crate::finding::{Findings, Severity};
use crate::model::{
    AccountRole, Controller, Credentials, Install, Installs, ROLE_ANNOTATION, SYSTEM, Scope, Workload, variable,
};
use crate::syntax::{Node, Place};

const AGENT_ADDRESS: &str = "169.254.170.23";
const ON_FARGATE: &str = "Fargate";

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    if !scope.clusters.iter().flat_map(|cluster| cluster.identities.accounts.iter()).any(|role| role.pod_identity) {
        return;
    }
    check_agent(scope, findings);
    for workload in scope.applied.workloads() {
        let Some(role) = workload
            .account()
            .str_or("default")
            .and_then(|name| Credentials::of(scope).association(workload.object.namespace(), name))
        else {
            continue;
        };
        let system = workload.pod().get("nodeSelector").get(SYSTEM);
        let on_windows = system.is("windows").is_yes().then(|| ("Windows", system.place()));
        match scope.on_fargate(workload).map(|selector| (ON_FARGATE, selector.place.clone())).or(on_windows) {
            Some(host) => {
                let annotation = Credentials::of(scope)
                    .account_of(workload)
                    .map_or(Node::unset(), |account| account.annotations().get(ROLE_ANNOTATION));
                report(scope, (workload.object.label(), workload.account().place()), role, annotation, host, findings);
            }
            None => check_proxy(workload, role, findings),
        }
    }
    for (controller, install) in Installs::of(scope)
        .own_installs()
        .filter(|(_, install)| matches!(install, Install::Chart(_) | Install::Addon(_)))
    {
        let role =
            install.account(controller).and_then(|name| Credentials::of(scope).association(install.namespace(), name));
        let is_daemon =
            !matches!(controller, Controller::LoadBalancer | Controller::Karpenter | Controller::Ebs | Controller::Efs);
        if let Some((role, selector)) =
            role.zip(Installs::of(scope).install_on_fargate(controller, install)).filter(|_| !is_daemon)
        {
            let annotation = install.pod_values(controller).at("serviceAccount.annotations").get(ROLE_ANNOTATION);
            let label = install.label().unwrap_or_else(|| controller.name().to_owned());
            report(scope, (label, install.place()), role, annotation, (ON_FARGATE, selector.place.clone()), findings);
        }
    }
}

fn report<'a>(
    scope: &Scope<'a>,
    (label, place): (String, Place),
    role: &'a AccountRole,
    annotation: Node<'_>,
    (host, cause): (&str, Place),
    findings: &mut Findings,
) {
    let has_other = !annotation.is_absent()
        || Credentials::of(scope).account_roles(Some(&role.namespace), &role.name).any(|role| !role.pod_identity);
    let condition = if has_other { " unless it falls back on its role annotation" } else { "" };
    findings
        .report(
            Severity::error_if(!has_other),
            place,
            format!("{label} runs on {host}, which has no Pod Identity agent, so it gets no credentials{condition}"),
        )
        .related(role.place.clone(), "the association")
        .related(cause, format!("sends the pod to {host}"))
        .object(label)
        .help(format!(
            "replace the association with the annotation `{ROLE_ANNOTATION}`, or run the pod on Linux nodes"
        ));
}

/// Where the tool itself refuses such a definition, `workload-identity-invalid` reports it.
fn check_agent(scope: &Scope<'_>, findings: &mut Findings) {
    for (cluster, scope) in
        scope.own_clusters().filter(|(cluster, _)| !cluster.identities.demands_agent && !cluster.lends_to.is_empty())
    {
        let has_agent = Installs::of(&scope).has_controller(Controller::PodIdentityAgent) | cluster.in_auto_mode();
        if let Some(role) = cluster.identities.accounts.iter().find(|role| role.pod_identity && has_agent.is_no()) {
            findings
                .warning(role.place.clone(), "nothing installs `eks-pod-identity-agent`, so this association gives no credentials unless it is installed elsewhere")
                .related(cluster.place.clone(), "the cluster")
                .object(cluster.label())
                .help("add the add-on `eks-pod-identity-agent`, or list it under `installed`");
        }
    }
}

fn check_proxy(workload: Workload<'_>, role: &AccountRole, findings: &mut Findings) {
    for container in workload.containers() {
        let read = |name: &str| variable(container, name).or(variable(container, &name.to_lowercase()));
        let (proxy, exceptions) = (read("HTTP_PROXY"), read("NO_PROXY"));
        let covers = |item: &str| {
            let agent = AGENT_ADDRESS.parse::<std::net::IpAddr>();
            item == "*"
                || item.starts_with(AGENT_ADDRESS)
                || item.parse::<ipnet::IpNet>().is_ok_and(|net| agent.is_ok_and(|agent| net.contains(&agent)))
        };
        if proxy.is_set()
            && proxy.str() != Some("")
            && exceptions.str_or("").is_some_and(|list| !list.split(',').map(str::trim).any(covers))
        {
            findings
                .warning(exceptions.or(proxy).place(), format!("`NO_PROXY` lacks {AGENT_ADDRESS}, so an SDK that honours the proxy never reaches the Pod Identity agent"))
                .related(proxy.place(), "the proxy")
                .related(role.place.clone(), "the association")
                .object(workload.object.label())
                .help(format!("add `{AGENT_ADDRESS}` to `NO_PROXY`"));
        }
    }
}
