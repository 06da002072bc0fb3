//! The hardware file, as people save it.

use super::{definition, patched, verdicts};
use crate::tree::NONE;

const FILE: &str = "hostname,ip_address,netmask,gateway,nameservers,mac,disk,labels,bmc_ip,bmc_username,bmc_password
a,10.20.0.21,255.255.255.0,10.20.0.1,10.20.0.2|10.20.0.3,3c:ec:ef:00:00:01,/dev/sda,type=any,10.30.0.1,root,hunter2
b,10.20.0.22,255.255.255.0,10.20.0.1,10.20.0.2,3c:ec:ef:00:00:02,/dev/nvme0n1,type = any|rack=a,10.30.0.2,root,\"hunter2,\"\"\"
";

fn said(file: &str) -> String {
    let text = definition("tinkerbell", "").write("hardware.csv", file).run(&["check"]).stdout;
    assert!(!text.contains("hunter2"), "{text}");
    text
}

#[test]
fn line_ends_and_blank_lines_change_nothing() {
    for file in [FILE.to_owned(), FILE.replace('\n', "\r\n"), FILE.replace('\n', "\n\n"), FILE.trim_end().to_owned()] {
        assert_eq!(verdicts(definition("tinkerbell", "").write("hardware.csv", file), &[]), NONE);
    }
}

#[test]
fn a_form_that_the_cli_refuses_has_its_cause_named() {
    let forms = [
        (FILE.replace(',', ";"), "semicolons"),
        (format!("Our machines\n{FILE}"), "a row above the header"),
        (format!("{FILE},,,,,,,,,,\n"), "this row is empty"),
        (FILE.replace("hostname", "Hostname"), "capitals"),
        (format!("\u{FEFF}{FILE}"), "byte order mark"),
        (FILE.replace('\n', "\r"), "carriage returns"),
        (FILE.replace("ip_address", "ip"), "no column `ip_address`"),
        (FILE.lines().skip(1).collect(), "no header"),
        (FILE.lines().take(1).collect(), "unless the file is filled first"),
        (FILE.replace("root,hunter2", "hunter2"), "10 cells"),
        (FILE.replace("root,hunter2", "root,hunter2\"x"), "stray"),
        (FILE.replace("bmc_ip", "BMC IP"), "ignores the column `BMC IP`"),
        (FILE.replace("type=any", "any"), "exactly one `=`"),
    ];
    forms.iter().for_each(|(file, cause)| assert!(said(file).contains(cause), "{cause}"));
}

#[test]
fn rows_are_judged_against_each_other_and_against_the_cluster() {
    assert!(said(&FILE.replace("10.30.0.2", "10.30.0.1")).contains("`bmc_ip` `10.30.0.1` is there twice"));
    assert!(said(&FILE.replace("10.20.0.21", "10.20.0.10")).contains("error[endpoint-address-conflict]"));
    assert!(said(&FILE.replace("10.20.0.21", "10.21.0.21")).contains("outside the machine's subnet"));
    assert!(said(&FILE.replace("type=any", "type=other")).contains("warning[hardware-shortage]"));
}

#[test]
fn a_column_that_the_cli_ignores_may_hold_anything() {
    let file: String = FILE.lines().map(|line| format!("#1,{line}\n")).collect();
    assert_eq!(verdicts(definition("tinkerbell", "").write("hardware.csv", file), &[]), NONE);
}

#[test]
fn the_rows_are_still_judged_once_a_kustomization_applies_the_cluster() {
    let tree = definition("tinkerbell", "");
    tree.write("hardware.csv", FILE.replace(":02", ":01")).write("kustomization.yaml", "resources: [cluster.yaml]");
    assert_eq!(tree.found("hardware-row-invalid"), ["error hardware.csv:3"]);
}

#[test]
fn each_term_of_an_affinity_is_a_selector() {
    let terms = "[{labelSelector: {matchLabels: {type: any}}}, {labelSelector: {matchLabels: {rack: a}}}]";
    let patches = format!("Machine.spec.hardwareSelector: null ; Machine.spec.hardwareAffinity.required: {terms}");
    let found = definition("tinkerbell", &patches).write("hardware.csv", FILE).found("hardware-shortage");
    assert!(found.contains(&"error hardware.csv:3".to_owned()), "{found:?}");
}

#[test]
fn a_change_of_a_running_cluster_needs_machines_to_spare() {
    let spare = "c,10.20.0.23,255.255.255.0,10.20.0.1,10.20.0.2,3c:ec:ef:00:00:03,/dev/sda,type=any,,,\n";
    let changes = [
        ("Cluster.spec.workerNodeGroupConfigurations.0.count: 2", "warning hardware-shortage"),
        ("Datacenter.spec.osImageURL: /patched-1-35.gz", "warning version-step-refused"),
    ];
    let affinity = "Machine.spec.hardwareSelector: null ; \
        Machine.spec.hardwareAffinity.required: [{labelSelector: {matchLabels: {type: any}}}]";
    let selectors = ["Machine.spec.hardwareSelector.type: any", affinity];
    for ((patch, verdict), selector) in
        changes.into_iter().flat_map(|change| selectors.map(|selector| (change, selector)))
    {
        let tree = definition("tinkerbell", selector);
        tree.write("hardware.csv", FILE).commit();
        tree.write("cluster.yaml", patched("tinkerbell", &format!("{selector} ; {patch}")));
        let judge = |file: String| verdicts(tree.write("hardware.csv", file), &["--base", "HEAD"]);
        assert_eq!(judge(FILE.to_owned()), [verdict]);
        assert_eq!(judge(format!("{FILE}{spare}")), NONE);
        assert_eq!(judge(format!("{}\n{spare}", FILE.lines().next().unwrap())), NONE);
    }
}
