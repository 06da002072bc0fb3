//! A linked clone has its template's disk, and needs a snapshot of it.

use crate::finding::{Draft, Findings, Repair, Severity};
use crate::model::Defined;
use crate::model::anywhere::{BOTTLEROCKET_DISK_GIB, MIN_DISK_GIB, Route, VsphereMachine};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let Some(anywhere) = defined.cluster.anywhere() else { return };
    for machine in anywhere
        .vsphere_machines(&defined.facts)
        .filter(|machine| machine.spec.get("cloneMode").str() == Some("linkedClone"))
    {
        if let Some(finding) = check_machine(machine, anywhere.route, findings) {
            finding.object(machine.label());
        }
    }
}

fn check_machine<'f>(machine: VsphereMachine<'_>, route: Route, findings: &'f mut Findings) -> Option<&'f mut Draft> {
    let (mode, disk, name) = (machine.spec.get("cloneMode"), machine.spec.get("diskGiB"), machine.name());
    let size = machine.template.and_then(|template| template.disk_gib.as_ref());
    let snapshot = machine.template.and_then(|template| template.snapshot.as_ref());
    // Only the CLI checks this. Applied, the values go to Cluster API as they are written.
    let (severity, outcome) = match route {
        Route::Cli => (Severity::Error, "the CLI refuses it"),
        Route::Applied => (Severity::Warning, "the machine fails if it needs what was asked for"),
        Route::Either | Route::Unknown => (Severity::Warning, "it is refused if the file is given to the CLI"),
    };
    let or_full = format!("or set `cloneMode: fullClone`, though {}", super::FULL_CLONE_RISK);
    if let Some(snapshot) = snapshot.filter(|snapshot| !snapshot.value) {
        let finding = findings.report(
            severity,
            mode.place(),
            format!("machine config `{name}` is a linked clone of a template with no snapshot: {outcome}"),
        );
        return Some(
            finding
                .label("needs a snapshot")
                .related(snapshot.place.clone(), "the template has none")
                .help(format!("take a snapshot of the template, {or_full}")),
        );
    }
    if let Some(size) = size.filter(|size| size.value < MIN_DISK_GIB && route != Route::Applied) {
        let message = format!(
            "machine config `{name}` is a linked clone of a {} GiB template, and no machine gets under {MIN_DISK_GIB} GiB: {outcome}",
            size.value
        );
        let finding = findings.report(severity, mode.place(), message).label("cannot grow the disk");
        return Some(
            finding
                .related(size.place.clone(), "the template's disk")
                .help(format!("use a template of at least {MIN_DISK_GIB} GiB, {or_full}")),
        );
    }
    let asked = disk.int()?;
    let (severity, limit) = match size.map(|size| size.value) {
        Some(size) if asked > size => (severity, format!("its template's {size} GiB: {outcome}")),
        None if machine.is_bottlerocket() && asked > BOTTLEROCKET_DISK_GIB => (
            severity,
            format!("a Bottlerocket template's disk, which is at most {BOTTLEROCKET_DISK_GIB} GiB: {outcome}"),
        ),
        None if !machine.is_bottlerocket() && asked > MIN_DISK_GIB => {
            (Severity::Warning, "its template's disk: it fails unless the template is at least that large".to_owned())
        }
        _ => return None,
    };
    let state_size = if size.is_none() && !machine.is_bottlerocket() {
        "state the template's size under `vsphere-templates` in .ekslint.yaml, "
    } else {
        ""
    };
    let finding = findings
        .report(
            severity,
            disk.place(),
            format!("machine config `{name}` asks for {asked} GiB, but a linked clone cannot grow beyond {limit}"),
        )
        .label("the size asked for")
        .related(mode.place(), "a linked clone keeps the template's disk")
        .repair(Repair::risky("Remove `diskGiB`, and take the template's size").remove(&disk.key_place()))
        .help(format!(
            "remove `diskGiB` to take the template's size, use a template of {asked} GiB, {state_size}{or_full}"
        ));
    if let Some(size) = size {
        finding.related(size.place.clone(), "the template's disk");
    }
    Some(finding)
}
