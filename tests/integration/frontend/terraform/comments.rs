//! Ignore comments in HCL.

use crate::tree::{NONE, tree};

#[test]
fn an_ignore_comment_above_a_block_covers_that_block_alone() {
    let comment = "# ekslint: ignore[unsupported-version] kept\n";
    let cluster = |name: &str| {
        format!("resource \"aws_eks_cluster\" \"{name}\" {{\n  name = \"{name}\"\n  version = \"1.20\"\n}}\n")
    };
    let tree = tree(&format!("-- main.tf --\n{comment}{}{}", cluster("a"), cluster("b")));
    let report = tree.check(&[]);
    assert_eq!((report.of("unsupported-version").len(), report.of("unused-ignore").len()), (1, 0));
    assert_eq!(report.only("unsupported-version")["line"], 8);
    let local = format!("{comment}locals {{\n  old = \"1.20\"\n}}\n{}", cluster("a").replace("\"1.20\"", "local.old"));
    assert_eq!(tree.write("main.tf", local).found("unsupported-version"), NONE);
}
