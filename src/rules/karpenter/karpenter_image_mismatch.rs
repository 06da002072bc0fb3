//! A node class picks images that do not fit its family, its pools or the cluster's version.

use crate::finding::{Findings, Repair};
use crate::model::{
    ARCHITECTURE, Architecture, ImageFamily, NodeClass, NodePool, Os, Pools, Requirement, Scope, current_label,
};
use crate::syntax::Truth;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for class in Pools::of(scope).node_classes() {
        check_family(class, findings);
        check_user_data(class, findings);
        check_version(scope, class, findings);
    }
    for pool in Pools::of(scope).node_pools() {
        Pools::of(scope).class_of(pool).into_iter().for_each(|class| check_architecture(pool, class, findings));
    }
}

fn family_name(os: Os) -> &'static str {
    match os {
        Os::AmazonLinux2 => "AL2",
        Os::AmazonLinux2023 => "AL2023",
        Os::Bottlerocket => "Bottlerocket",
        Os::Ubuntu => "Ubuntu",
        Os::Windows => "Windows",
    }
}

fn check_family(class: NodeClass<'_>, findings: &mut Findings) {
    let Some((family, image)) = class.os().zip(class.images().next().flatten()) else { return };
    let is_other = class.images().all(|image| image.and_then(|image| image.os()).is_some_and(|os| os != family.value));
    let Some(os) = image.os().filter(|_| is_other) else { return };
    let (written, right) = (family_name(family.value), family_name(os));
    findings
        .error(
            family.place.clone(),
            format!("the images are {right} and get the user data of {written}, so their nodes never join"),
        )
        .related(image.node.place(), format!("an image of {right}"))
        .object(class.0.label())
        .repair(Repair::risky(format!("Write `{right}`")).replace(&family.place, written, right))
        .help(format!("write `amiFamily: {right}`, or select images of {written}"));
}

fn check_user_data(class: NodeClass<'_>, findings: &mut Findings) {
    let (Some(family), data) = (class.os(), class.0.spec().get("userData")) else { return };
    let Some(text) = data.masked() else { return };
    let finding = match family.value {
        // A script's variables look like holes, and its first line gives it away.
        Os::Bottlerocket if !data.is_unknown() || text.starts_with("MIME-Version") || text.starts_with("#!") => {
            let Err(error) = toml_edit::Document::parse(&*text) else { return };
            findings
                .error(
                    data.key_place(),
                    format!(
                        "Bottlerocket's `userData` is not TOML ({}), so Karpenter launches no node",
                        error.message().trim()
                    ),
                )
                .help("write Bottlerocket's settings as TOML: it runs no script")
        }
        Os::AmazonLinux2023 if runs_bootstrap(&text) => findings
            .warning(
                data.place().narrow("/etc/eks/bootstrap.sh").unwrap_or_else(|| data.key_place()),
                "AL2023 has no working `/etc/eks/bootstrap.sh`, so the script fails there unless the image brings one",
            )
            .help("remove the call, and give the kubelet's settings under `spec.kubelet` or in a NodeConfig"),
        _ => return,
    };
    finding.related(family.place, "the family").object(class.0.label());
}

fn runs_bootstrap(script: &str) -> bool {
    let is_prefix =
        |word: &&str| matches!(*word, "sudo" | "exec" | "bash" | "sh" | "/bin/bash") || word.starts_with('-');
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut commands = lines.flat_map(|line| line.split([';', '&']));
    commands.any(|command| command.split_whitespace().find(|word| !is_prefix(word)) == Some("/etc/eks/bootstrap.sh"))
}

fn check_version(scope: &Scope<'_>, class: NodeClass<'_>, findings: &mut Findings) {
    for image in class.images().flatten() {
        let newer = image.version().zip(scope.facts.version.as_ref()).filter(|(own, cluster)| *own > cluster.value);
        let finding = match newer {
            Some((own, cluster)) => findings
                .warning(image.node.place(), format!("the image is for Kubernetes {own} and the cluster runs {}, so its kubelet is too new unless the cluster is upgraded first", cluster.value))
                .related(cluster.place.clone(), "the cluster's version"),
            None if image.takes_any_version() => findings.warning(image.node.place(), "the name leaves the Kubernetes version open, so Karpenter takes the newest image even if its kubelet is newer than the cluster"),
            None => continue,
        };
        finding.object(class.0.label()).help("put the cluster's version in the name, or use an `alias`");
    }
    let (Some(version), Some(alias)) = (&scope.facts.version, class.alias()) else { return };
    if let Some(last) = ImageFamily::named("AmazonLinux2")
        .and_then(|family| family.last)
        .filter(|last| alias.value == "al2" && version.value > *last)
    {
        findings
            .error(alias.place.clone(), format!("Amazon Linux 2 has no EKS image after {last} and the cluster runs {}, so Karpenter launches no node", version.value))
            .related(version.place.clone(), "the cluster's version")
            .object(class.0.label())
            .repair(Repair::risky("Use AL2023").replace(&alias.place, "al2@latest", "al2023@latest").filter(|_| class.0.spec().get("amiFamily").is_absent()))
            .help("use an alias of `al2023` or `bottlerocket`");
    }
}

fn check_architecture(pool: NodePool<'_>, class: NodeClass<'_>, findings: &mut Findings) {
    let Some(image) = class.images().next().flatten() else { return };
    let is_only =
        |own: &Architecture| class.images().all(|image| image.and_then(|image| image.architecture()) == Some(*own));
    let Some(own) = image.architecture().filter(is_only) else { return };
    let other = if own == Architecture::Arm { Architecture::X86 } else { Architecture::Arm };
    let requirements = pool.requirements().items().filter_map(Requirement::of_expression);
    let limits: Vec<_> = requirements.filter(|limit| current_label(limit.key) == ARCHITECTURE).collect();
    let allows =
        |architecture: Architecture| Truth::all(limits.iter().map(|limit| limit.allows(Some(architecture.label()))));
    let Some(limit) = limits.first().filter(|_| allows(other).is_yes()) else { return };
    let (place, [own_name, other_name]) = (limit.values.key_place(), [own, other].map(Architecture::label));
    let finding = match allows(own) {
        Truth::No => findings.error(place, format!("the pool allows only {other_name} and its class has images only for {own_name}, so it launches no node")),
        Truth::Yes => findings.warning(place, format!("the pool allows {other_name} and its class has images only for {own_name}, so a launch fails if it picks {other_name}")),
        Truth::Unknown => return,
    };
    finding
        .related(image.node.place(), format!("an image for {own_name}"))
        .object(pool.0.label())
        .help(format!("allow only `{own_name}`, or use an `alias`, which covers both"));
}
