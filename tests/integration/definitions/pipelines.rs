//! `credential-lifetime` in scripts, GitHub workflows and GitLab CI.

use crate::tree::{NONE, tree};

const RULE: &str = "credential-lifetime";
const LOGIN: &str = "keys=$(aws sts assume-role --role-arn a)\nexport AWS_SESSION_TOKEN=$(echo \"$keys\" | jq -r .t)\n";
const UPGRADE: &str = "eksctl upgrade nodegroup --name a";

fn script(body: &str) -> Vec<String> {
    tree(&format!("-- a.sh --\n{LOGIN}{}", body.replace("UP", UPGRADE))).found(RULE)
}

#[test]
fn waits_add_up_along_the_longest_way() {
    for body in [
        "UP --timeout=1h",
        "UP; UP",
        "for g in a b; do UP; done",
        "f() { UP; }; f && f",
        "T=1.5h; UP --timeout \"$T\"",
        "if a; then UP; fi; UP",
    ] {
        assert_eq!(script(body), ["warning a.sh:3"], "{body}");
    }
    assert_eq!(script("for g in $(list); do UP; done"), ["info a.sh:3"]);
}

#[test]
fn what_does_not_run_or_logs_in_again_is_quiet() {
    let again = format!("for g in a b; do\n{LOGIN}UP; done").replace("assume-role", "assume-role-with-web-identity");
    let bodies = [
        "if a; then UP; else UP; fi",
        "UP; echo UP # UP",
        "UP --timeout $T; UP",
        "UP & UP",
        "eksctl upgrade cluster",
        "UP || UP",
        "unset AWS_SESSION_TOKEN; UP; UP",
        &again,
    ];
    bodies.iter().for_each(|body| assert_eq!(script(body), NONE, "{body}"));
}

#[test]
fn a_chained_role_lasts_an_hour_at_most() {
    assert_eq!(script(&LOGIN.replace("--role-arn a", "--duration-seconds 7200")), ["error a.sh:3"]);
}

#[test]
fn a_workflow_reaches_its_scripts_and_its_limit_caps_them() {
    let workflow = |limit| {
        let steps = "- {uses: aws-actions/configure-aws-credentials@v5, with: {role-to-assume: a}}\n      - run: ./roll.sh ${{ inputs.group }}";
        tree(&format!("-- .github/workflows/a.yml --\njobs:\n  a:\n    timeout-minutes: {limit}\n    steps:\n      {steps}\n-- roll.sh --\n{UPGRADE} --timeout 2h")).found(RULE)
    };
    assert_eq!(workflow(90), ["warning roll.sh:1"]);
    assert_eq!(workflow(60), NONE);
}

#[test]
fn a_gitlab_job_takes_its_login_from_what_it_extends() {
    let login: String = LOGIN.lines().map(|line| format!("    - {line}\n")).collect();
    let file = format!(
        "-- .gitlab-ci.yml --\n.aws:\n  before_script:\n{login}roll:\n  extends: .aws\n  script:\n    - {UPGRADE} --timeout 2h\nother:\n  script: [{UPGRADE} --timeout 2h]"
    );
    assert_eq!(tree(&file).found(RULE), ["warning .gitlab-ci.yml:8"]);
}
