//! GitHub Actions' workflows.

use std::collections::HashMap;

use super::run::{Run, State};
use crate::model::{CredentialSource, Session};
use crate::syntax::{Dialect, Fact, Node};

const DEFAULT_JOB_MINUTES: i64 = 360;
/// Of local actions that use each other.
const MAX_NESTING: usize = 8;

pub(super) fn read(run: &mut Run<'_>, workflow: Node<'_>) {
    for (_, job) in workflow.get("jobs").entries() {
        run.begin_job(job.get("timeout-minutes").int_or(DEFAULT_JOB_MINUTES).map(|minutes| minutes.saturating_mul(60)));
        for level in [workflow, job] {
            run.set_variables(level.get("env"));
            run.state.folder =
                level.at("defaults.run.working-directory").str().map(Into::into).or(run.state.folder.take());
        }
        steps(run, job.get("steps"), 0);
    }
}

/// Steps under different conditions may well be alternatives.
fn steps(run: &mut Run<'_>, list: Node<'_>, nesting: usize) {
    let mut branches: HashMap<&str, State> = HashMap::new();
    for item in list.items() {
        match item.get("if").written().filter(|condition| !condition.contains("always()")) {
            Some(condition) => {
                let own = branches.remove(condition).unwrap_or_else(|| run.state.clone());
                let common = std::mem::replace(&mut run.state, own);
                step(run, item, nesting);
                branches.insert(condition, std::mem::replace(&mut run.state, common));
            }
            None => {
                let mut ended: Vec<_> = branches.drain().collect();
                ended.sort_by_key(|(condition, _)| *condition);
                run.state = ended.into_iter().map(|(_, state)| state).fold(std::mem::take(&mut run.state), Run::either);
                step(run, item, nesting);
            }
        }
    }
}

fn step(run: &mut Run<'_>, step: Node<'_>, nesting: usize) {
    let action = step.get("uses").written().unwrap_or_default();
    if let Some(version) = action.to_lowercase().strip_prefix("aws-actions/configure-aws-credentials@") {
        let session = login(run, step, version);
        let profile = step.at("with.aws-profile").str().map(str::to_owned);
        if profile.is_none() && is_switched(step.at("with.output-env-credentials"), false) {
            return run.sessions.extend(session);
        }
        run.log_in(session);
        run.state.profile = profile;
        return;
    }
    if action.starts_with("./") && nesting < MAX_NESTING {
        let entry = ["action.yml", "action.yaml"].iter().find_map(|name| run.find(&format!("{action}/{name}")));
        let file = entry.and_then(|entry| run.project.parse(&entry).ok());
        let first = step.get("uses").place();
        for action in file.iter().flat_map(|file| file.documents(Dialect::Kustomize)) {
            if run.may_go_on(1, || first.clone()) {
                steps(run, action.at("runs.steps"), nesting + 1);
            }
        }
    }
    let has_own_keys = step.at("env.AWS_ACCESS_KEY_ID").is_set();
    let is_shell =
        step.get("shell").str_or("bash").is_some_and(|shell| shell.starts_with("bash") || shell.starts_with("sh"));
    if step.get("run").is_set() && is_shell && !has_own_keys {
        run.apart(|run| {
            run.set_variables(step.get("env"));
            run.state.folder = step.get("working-directory").str().map(Into::into).or(run.state.folder.take());
            run.state.step_limit = step.get("timeout-minutes").int().map(|minutes| minutes.saturating_mul(60));
            run.script_lines([step.get("run")]);
        });
        (run.state.step_limit, run.state.issued) = (None, None);
    }
}

/// An input is text, however it is written.
fn is_switched(input: Node<'_>, to: bool) -> bool {
    input.bool().or_else(|| input.str()?.parse().ok()) == Some(to)
}

fn login(run: &Run<'_>, step: Node<'_>, version: &str) -> Option<Session> {
    let inputs = step.get("with");
    inputs.get("role-to-assume").is_set().then_some(())?;
    let has_keys = inputs.get("aws-access-key-id").is_set();
    let is_chained = is_switched(inputs.get("role-chaining"), true);
    let is_old = ["v1", "v2"].iter().any(|old| version.split(['.', '-']).next() == Some(old));
    let default =
        if is_old && has_keys && !is_chained && inputs.get("aws-session-token").is_absent() { 21_600 } else { 3600 };
    let given = [inputs.get("role-duration-seconds"), step.at("env.ROLE_DURATION_SECONDS")]
        .into_iter()
        .find(|given| !given.is_absent());
    let lifetime = match (given, run.state.variables.get("ROLE_DURATION_SECONDS")) {
        (Some(given), _) => given.fact().or_else(|| {
            let name = given.written()?.strip_prefix("${{")?.strip_suffix("}}")?.trim();
            Some(Fact::new(run.variable(name).filter(|_| name.starts_with("env."))?.parse().ok()?, given.place()))
        })?,
        (None, Some(variable)) => Fact::new(variable.parse().ok()?, step.get("uses").place()),
        (None, None) => Fact::by_default(default),
    };
    let passes_token =
        inputs.get("aws-session-token").written().is_some_and(|token| token.contains("env.AWS_SESSION_TOKEN"));
    Some(Session {
        source: CredentialSource::Role {
            chained_from: run.role_login().filter(|_| (is_chained && !has_keys) || passes_token),
        },
        place: step.get("uses").place(),
        lifetime,
        setting: "role-duration-seconds",
        operations: Vec::new(),
    })
}
