//! A class's parameters make its driver refuse every claim.

use crate::finding::{Findings, Repair};
use crate::model::{Driver, Scope, rows};
use crate::rules::faults::{Faults, Outcome};
use crate::spelling;
use crate::syntax::Node;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for class in scope.applied.of_kind("storage.k8s.io", "StorageClass") {
        if class.node().get("provisioner").is("ebs.csi.aws.com").is_yes() {
            let outcome = Outcome::warning("the driver refuses its claims, unless it is newer than ekslint's tables");
            check_ebs(class.node().get("parameters"), Faults::new(findings, outcome).about(class.node()));
        }
    }
    for claim in scope.dynamic_claims() {
        let Some(class) = scope.provisioning(claim).filter(|class| class.driver.value == Driver::Efs) else { continue };
        let lacks_id = ["fileSystemId", "fileSystemIdConfigRef", "fileSystemIdSecretRef"]
            .iter()
            .all(|key| class.parameter(key).is_absent());
        let lacking = if class.parameter("provisioningMode").is_absent() {
            "provisioningMode"
        } else if lacks_id {
            "fileSystemId"
        } else {
            continue;
        };
        findings
            .warning(claim.place(), format!("the claim's class has no `{lacking}`, so it stays Pending unless a volume is made for it elsewhere"))
            .related(class.driver.place, "the class")
            .object(claim.owner.label())
            .help("give the class `provisioningMode: efs-ap`, `fileSystemId` and `directoryPerms`, or add a PersistentVolume");
    }
}

fn check_ebs(parameters: Node<'_>, faults: &mut Faults<'_>) {
    let known = || rows(include_str!("../../../rules/data/ebs-parameters.txt")).flatten();
    for (key, _) in parameters.entries() {
        let Some(name) =
            key.str().filter(|name| !name.starts_with("tagSpecification") && !name.starts_with("csi.storage.k8s.io/"))
        else {
            continue;
        };
        let Some((nearest, edits @ 1..)) = spelling::nearest(name, known()) else { continue };
        let (help, repair) = match edits <= 2 {
            true => (
                format!("write `{nearest}`"),
                Repair::risky(format!("Write `{nearest}`")).replace(&key.place(), name, nearest),
            ),
            false => ("remove it".to_owned(), None),
        };
        faults.at(&key.place(), format!("EBS has no parameter `{name}`"), help).map(|finding| finding.repair(repair));
    }
    let kind = parameters.get_in_any_case("type");
    if kind.is("io1").is_yes() && ["iops", "iopsPerGB"].iter().all(|key| parameters.get_in_any_case(key).is_absent()) {
        let outcome =
            Outcome::warning("EC2 refuses the volume, unless the claim brings them in a VolumeAttributesClass");
        faults.by(outcome).at(&kind.place(), "type `io1` is given no IOPS", "set `iops` or `iopsPerGB`");
    }
}
