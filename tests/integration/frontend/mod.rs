//! The files of each tool.

mod application_set;
mod argo;
mod cloudformation;
mod delivery;
mod flux;
mod gitops_sources;
mod helm;
mod helmfile;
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

/// An Application of `https://example.com/a.git`. The source is on line 7, and `more` on line 8.
fn application_of(path: &str, options: &str, more: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: shop, namespace: argocd}}\nspec:\n  project: default\n  \
         destination: {{name: in-cluster, namespace: default}}\n  source: {{repoURL: 'https://example.com/a.git', path: {path}, {options}}}\n  {more}\n"
    )
}

/// A Kustomization of the source `flux-system`, whose path has its name. The spec is on line 4.
fn flux_kustomization(name: &str, more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 1h, prune: true, sourceRef: {{kind: GitRepository, name: flux-system}}, path: ./{name}, {more}}}\n"
    )
}

fn git_repository(name: &str, url: &str, more: &str) -> String {
    format!(
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 1h, url: '{url}', ref: {{branch: main}}, {more}}}\n"
    )
}

/// What `flux bootstrap` writes for `clusters/prod`. `more` goes into the spec of the GitRepository.
fn bootstrap(more: &str) -> String {
    let source = git_repository("flux-system", "ssh://git@example.com/platform/fleet", more);
    let own = flux_kustomization("flux-system", "").replace("./flux-system", "./clusters/prod");
    format!("-- clusters/prod/flux-system/gotk-sync.yaml --\n{source}---\n{own}")
}

/// The namespaces that objects go to, which shows what a controller has made of them.
fn namespaces_used(tree: &crate::tree::Tree) -> Vec<String> {
    let report = tree.check(&["--select", "namespace-undeclared", "--existing-namespace", "argocd"]);
    let name = |finding: &serde_json::Value| {
        let after = finding["message"].as_str()?.split_once("namespace `")?.1;
        Some(after.split_once('`')?.0.to_owned())
    };
    let mut names: Vec<_> = report.findings().iter().map(|finding| name(finding).unwrap()).collect();
    names.sort();
    names.dedup();
    names
}
