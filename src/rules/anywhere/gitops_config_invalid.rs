//! A FluxConfig or a GitOpsConfig.

use std::sync::LazyLock;

use regex::Regex;

use super::{Anywhere, Defined, Faults, Form, is_used};
use crate::syntax::Node;

const SSH_URL: Form = Form {
    fits: |text| url::Url::parse(text).is_ok_and(|url| url.scheme() == "ssh"),
    what: "an `ssh://` URL",
    help: "write `ssh://git@HOST/OWNER/REPOSITORY.git`, with a slash after the host",
};
const REPOSITORY: Form = Form {
    fits: |name| name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)),
    what: "a repository's name",
    help: "write the name alone, without its owner or a URL",
};
const BRANCH: Form = Form {
    fits: |name| {
        static FORM: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(?-u)[\w+,]+\.?/?[\w+,-]+$").expect("the pattern is valid"));
        FORM.is_match(name)
    },
    what: "a branch name that EKS Anywhere takes",
    help: "use at most one `/` or `.`, and no hyphen before it",
};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for config in anywhere.parts("FluxConfig") {
        let spec = config.get("spec");
        faults.about(config).require_any(spec, "git github", "a FluxConfig");
        faults.at_most_one(spec, "git github");
        if is_used(spec.get("git")) {
            faults.require(spec, "git.repositoryUrl", "a FluxConfig");
            faults.form(spec.at("git.repositoryUrl"), "the repository's URL", SSH_URL);
            faults.one_of(spec, "git.sshKeyAlgorithm", "rsa ecdsa ed25519");
        }
        if is_used(spec.get("github")) {
            check_github(spec.get("github"), faults);
        }
        faults.form(spec.get("branch"), "the branch", BRANCH);
    }
    for config in anywhere.parts("GitOpsConfig") {
        check_github(config.at("spec.flux.github"), faults.about(config));
        faults.form(config.at("spec.flux.github.branch"), "the branch", BRANCH);
    }
}

fn check_github(github: Node<'_>, faults: &mut Faults<'_>) {
    faults.require(github, "owner repository", "`github`");
    faults.form(github.get("repository"), "the repository", REPOSITORY);
}
