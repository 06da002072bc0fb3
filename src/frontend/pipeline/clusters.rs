//! What eksctl's `create` commands say about clusters.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::commands::{Word, has_flag, option};
use super::run::Run;
use crate::model::{Cluster, FargateSelector};
use crate::syntax::{Fact, HOLE, Place};

pub(super) enum Creation {
    /// `create cluster -f`.
    FromFile { path: PathBuf, command: Place, defers_node_groups: bool },
    /// `create cluster --fargate` or `create fargateprofile`, with no file.
    OnFargate { cluster: Option<Fact<String>>, command: Place, folder: PathBuf, selectors: Vec<FargateSelector> },
}

fn selector(namespace: &str, labels: &str, place: &Place) -> FargateSelector {
    let pairs = labels.split(',').filter_map(|pair| pair.split_once('='));
    FargateSelector {
        namespace: namespace.to_owned(),
        labels: pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
        more_labels: labels.contains(HOLE),
        place: place.clone(),
    }
}

impl Run<'_> {
    pub(super) fn create_cluster(&mut self, words: &[Word], command: &Place) {
        if let Some(file) = option(words, &["-f", "--config-file"]) {
            let name = if file.value == "-" { self.piped.as_deref() } else { Some(file.value) };
            let path = name.and_then(|name| Some(self.find(name)?.path.clone()));
            let defers_node_groups =
                has_flag(words, "--without-nodegroup") || option(words, &["--include", "--exclude"]).is_some();
            self.creations.extend(path.map(|path| Creation::FromFile {
                path,
                command: command.clone(),
                defers_node_groups,
            }));
        } else if let Some(flag) =
            words.iter().find(|word| matches!(word.text.as_str(), "--fargate" | "--fargate=true"))
        {
            let selectors = ["default", "kube-system"].map(|name| selector(name, "", &flag.place));
            self.add_selectors(option(words, &["-n", "--name"]), command, selectors.into());
        }
    }

    pub(super) fn create_profile(&mut self, words: &[Word], command: &Place) {
        let Some(namespace) = option(words, &["--namespace"]) else { return };
        let labels = option(words, &["-l", "--labels"]).map_or("", |labels| labels.value);
        let selectors = vec![selector(namespace.value, labels, &namespace.place)];
        self.add_selectors(option(words, &["-c", "--cluster"]), command, selectors);
    }

    fn add_selectors(&mut self, name: Option<Fact<&str>>, command: &Place, selectors: Vec<FargateSelector>) {
        let cluster = name.filter(|name| !name.value.contains(HOLE)).map(|name| name.map(str::to_owned));
        self.creations.push(Creation::OnFargate {
            cluster,
            command: command.clone(),
            folder: self.home.clone(),
            selectors,
        });
    }
}

/// Flags define a cluster only in a tree with no other definition, since they say so little of it.
pub(super) fn add(clusters: &mut Vec<Cluster>, creations: Vec<Creation>) {
    let mut by_file = HashMap::new();
    let mut by_name: BTreeMap<Option<String>, Cluster> = BTreeMap::new();
    for creation in creations {
        match creation {
            Creation::FromFile { path, command, defers_node_groups } => {
                let (first, defers) = by_file.entry(path).or_insert((command.clone(), defers_node_groups));
                if *defers && !defers_node_groups {
                    (*first, *defers) = (command, false);
                }
            }
            Creation::OnFargate { cluster: name, command, folder, selectors } => {
                let cluster = by_name.entry(name.as_ref().map(|name| name.value.clone())).or_insert_with(|| Cluster {
                    name,
                    inputs: command.path().map(Into::into).into_iter().collect(),
                    place: command,
                    lends_to: vec![folder],
                    has_unknown_nodes: true,
                    has_unknown_addons: true,
                    ..Cluster::default()
                });
                cluster.fargate.extend(selectors);
            }
        }
    }
    for cluster in clusters.iter_mut() {
        if let Some((command, defers)) = cluster.place.path().and_then(|path| by_file.get(path)) {
            (cluster.created_by, cluster.defers_node_groups) = (Some(command.clone()), *defers);
        }
        if let Some(flags) = cluster.name().and_then(|name| by_name.get(&Some(name.to_owned()))) {
            cluster.fargate.extend(flags.fargate.iter().cloned());
        }
    }
    if clusters.is_empty() {
        clusters.extend(by_name.into_values());
    }
}
