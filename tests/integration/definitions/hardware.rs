//! The hardware file, as people save it.

use super::{definition, verdicts};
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
        (FILE.replace("root,hunter2", "hunter2"), "10 cells"),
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
