//! Small files that the tests of several subjects share.

pub(crate) fn namespace(name: &str) -> String {
    format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}}}\n")
}

/// Its `namespace` is on line 3.
pub(crate) fn account(namespace: &str) -> String {
    format!("apiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: api, namespace: {namespace}}}\n")
}

/// Its `image` is on line 7.
pub(crate) fn pod(image: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: api}}\nspec:\n  containers:\n    - name: api\n      image: {image}\n"
    )
}

/// An eksctl definition, with its `region` on line 5.
pub(crate) fn cluster_config(name: &str, region: &str) -> String {
    format!("apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\n  name: {name}\n  region: {region}\n")
}

pub(crate) const OREGON_IMAGE: &str = "602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/coredns:v1";

pub(crate) const ACCOUNT: &str = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: api, namespace: shop}\n";
pub(crate) const NAMESPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n";

/// An error on line 3, with a safe repair.
pub(crate) fn late() -> String {
    format!("{ACCOUNT}---\n{NAMESPACE}")
}

pub(crate) fn in_time() -> String {
    format!("{NAMESPACE}---\n{ACCOUNT}")
}

pub(crate) const OREGON_CNI: &str = "602401143452.dkr.ecr.us-west-2.amazonaws.com/cni:1";

/// The PATH with the program under test in front.
pub(crate) fn path_with_ekslint() -> std::ffi::OsString {
    let own = std::path::Path::new(env!("CARGO_BIN_EXE_ekslint")).parent().unwrap().to_owned();
    std::env::join_paths([own].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap()))).unwrap()
}
