//! With no `cloneMode`, a disk larger than the template's makes the CLI choose a full clone.

use crate::finding::{Findings, Severity};
use crate::model::Defined;
use crate::model::anywhere::{BOTTLEROCKET_DISK_GIB, MIN_DISK_GIB, Route};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let Some(anywhere) = defined.cluster.anywhere().filter(|anywhere| anywhere.route != Route::Applied) else { return };
    for machine in
        anywhere.vsphere_machines(&defined.facts).filter(|machine| machine.spec.get("cloneMode").str_or("") == Some(""))
    {
        let disk = machine.spec.get("diskGiB");
        let size = machine.template.and_then(|template| template.disk_gib.as_ref());
        // With no snapshot it is a full clone whatever its size.
        let lacks_snapshot =
            machine.template.and_then(|template| template.snapshot.as_ref()).is_some_and(|snapshot| !snapshot.value);
        let Some(asked) = disk.int().filter(|&asked| asked > MIN_DISK_GIB && !lacks_snapshot) else { continue };
        let (severity, why) = match size.map(|size| size.value) {
            Some(size) if asked <= size => continue,
            Some(size) => (Severity::Warning, format!("as its template has {size} GiB")),
            None if machine.is_bottlerocket() && asked > BOTTLEROCKET_DISK_GIB => {
                (Severity::Warning, format!("as a Bottlerocket template has at most {BOTTLEROCKET_DISK_GIB} GiB"))
            }
            None if machine.is_bottlerocket() => continue,
            None => (Severity::Info, "if its template is smaller".to_owned()),
        };
        let message = format!(
            "`diskGiB: {asked}` with no `cloneMode` makes the CLI create `{}` as a full clone, {why}; some vSphere 8 releases refuse that",
            machine.name()
        );
        let finding = findings
            .report(severity, disk.place(), message)
            .label("more than a linked clone can have")
            .object(machine.label());
        if let Some(size) = size {
            finding.related(size.place.clone(), "the template's disk");
        }
        finding.help(format!(
            "remove `diskGiB` for a linked clone; if the space is needed, set `cloneMode: fullClone`, though {}",
            super::FULL_CLONE_RISK
        ));
    }
}
