//! The files of each tool.

mod argo;
mod cloudformation;
mod flux;
mod helm;
mod kustomize;
mod pulumi;
mod terraform;

const OREGON: &str = "602401143452.dkr.ecr.us-west-2.amazonaws.com/cni";
const IN_CHINA: &str = "-- .ekslint.yaml --\nregion: cn-north-1\n";

fn account(namespace: &str) -> String {
    format!("apiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: api, namespace: {namespace}}}\n")
}

fn namespace(name: &str) -> String {
    format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}}}\n")
}

/// The image is on line 7.
fn pod(image: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: a, namespace: default}}\nspec:\n  containers:\n    - name: a\n      image: {image}\n"
    )
}
