//! The hook, the CI job, the editor, repairs and adoption.

mod adoption;
mod formats;
mod hook;
mod repairs;
mod server;

const ACCOUNT: &str = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: api, namespace: shop}\n";
const NAMESPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n";

/// An error on line 3, with a safe repair.
fn late() -> String {
    format!("{ACCOUNT}---\n{NAMESPACE}")
}

fn in_time() -> String {
    format!("{NAMESPACE}---\n{ACCOUNT}")
}

fn pod(image: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec:\n  containers:\n    - name: a\n      image: {image}\n"
    )
}

const OREGON: &str = "602401143452.dkr.ecr.us-west-2.amazonaws.com/cni:1";

/// The PATH with the program under test in front.
fn path_with_ekslint() -> std::ffi::OsString {
    let own = std::path::Path::new(env!("CARGO_BIN_EXE_ekslint")).parent().unwrap().to_owned();
    std::env::join_paths([own].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap()))).unwrap()
}
