//! The clusters of a program, each with the resources that belong to it and the ranges of its VPC.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use crate::finding::Findings;
use crate::frontend::infrastructure::Properties;
use crate::frontend::infrastructure::eks::{self, Part};
use crate::frontend::terraform::language::{Data, ResourceId, Val};
use crate::frontend::terraform::program::{Program, Provider, Resource};
use crate::model::{Cluster, Range, RangeRole, Region};
use crate::project::{PathKind, Project};
use crate::syntax::{Fact, HOLE, Value};

pub(super) struct Clusters<'a> {
    program: &'a Program,
    /// Those that the program creates come first. Of the rest it has only parts.
    pub(super) all: Vec<Cluster>,
    by_id: HashMap<ResourceId, usize>,
    /// Unknown parts are masked.
    by_name: HashMap<String, usize>,
}

pub(super) fn region(program: &Program, resource: &Resource) -> Option<Fact<Region>> {
    let own = resource.values.get("region");
    if own.is_null() { program.provider(resource)?.values.get("region").fact() } else { own.fact() }
}

/// Its arguments as a tree. What `jsonencode` makes keeps its structure.
fn properties(resource: &Resource) -> Value {
    let decode = |part: Val| match &part.data {
        Data::Text(text) if let Some(encoded) = text.encoded() => encoded.clone(),
        _ => part,
    };
    resource.values.map_parts(&decode).to_value(&resource.head)
}

impl<'a> Clusters<'a> {
    pub(super) fn new(project: &Project, program: &'a Program, findings: &mut Findings) -> Self {
        let mut clusters = Self { program, all: Vec::new(), by_id: HashMap::new(), by_name: HashMap::new() };
        let has_own_nodes = program.of_kind("aws_autoscaling_group").next().is_some();
        let blocks = vpc_blocks(program);
        for (id, resource) in program.of_kind("aws_eks_cluster") {
            if resource.possible {
                super::applied::list_as_possible(resource, findings);
                continue;
            }
            let mut cluster = eks::cluster(Properties(properties(resource).node()), resource.head.clone());
            cluster.network.ranges.extend(vpc_ranges(program, &blocks, &resource.values.block("vpc_config")));
            cluster.has_unknown_nodes = !program.unread.is_empty() || has_own_nodes;
            cluster.has_unknown_addons = !program.unread.is_empty();
            cluster.lends_to = vec![program.folder.clone()];
            let at = clusters.push(cluster, resource);
            clusters.by_id.insert(id, at);
            let remedy =
                "put that in .ekslint.yaml, or name the cluster's `terraform: {var-files: […]}` under `clusters`";
            let has_version = !resource.values.get("version").is_null();
            eks::list_unknown_facts(project, &program.folder, &clusters.all[at], has_version, remedy, findings);
        }
        program.resources.values().for_each(|resource| clusters.add_part(resource));
        let trusts = super::trust::all(program);
        clusters.all.iter_mut().for_each(|cluster| cluster.identities.trusts.clone_from(&trusts));
        for (_, bootstrap) in program.of_kind("flux_bootstrap_git") {
            let folder =
                bootstrap.values.get("path").str().and_then(|path| synced_folder(project, &program.folder, &path));
            if let Some((at, folder)) = clusters.reached_by(program.provider(bootstrap)).zip(folder) {
                clusters.all[at].lends_to.insert(0, folder);
            }
        }
        clusters
    }

    fn push(&mut self, cluster: Cluster, resource: &Resource) -> usize {
        let (program, at) = (self.program, self.all.len());
        self.by_name.extend(cluster.name().map(|name| (name.to_owned(), at)));
        let (inputs, stated) = (program.inputs.clone(), program.stated.clone());
        self.all.push(Cluster { region: region(program, resource), inputs, stated, ..cluster });
        at
    }

    /// The cluster that a name, or any other attribute of one, belongs to.
    fn named(&self, value: &Val) -> Option<usize> {
        let looked_up = self.program.origin(value, "data.aws_eks_cluster").map(|(_, data)| data.values.get("name"));
        let value = looked_up.as_ref().unwrap_or(value);
        value.origin.and_then(|id| self.by_id.get(&id)).or_else(|| self.by_name.get(&*value.str()?)).copied()
    }

    /// The cluster that a provider talks to. With nothing to say otherwise, that is the program's only one.
    pub(super) fn reached_by(&self, provider: Option<&Provider>) -> Option<usize> {
        let host = provider.map(|provider| provider.connection("host"));
        let is_another = host.as_ref().and_then(|host| self.program.origin(host, "data.aws_eks_cluster")).is_some_and(
            |(_, data)| {
                data.values.get("name").str().is_some() && self.all.iter().all(|cluster| cluster.name.is_some())
            },
        );
        let is_only = self.all.len() == 1 && !is_another && provider.is_none_or(|provider| provider.alias.is_empty());
        let at = host.and_then(|host| self.named(&host)).or(is_only.then_some(0));
        at.filter(|&at| !self.all[at].lends_to.is_empty())
    }

    fn add_part(&mut self, resource: &Resource) {
        let part = match resource.kind.as_str() {
            "aws_eks_access_policy_association" if !resource.possible => Part::AccessPolicy,
            "aws_eks_node_group" => Part::NodeGroup,
            "aws_eks_fargate_profile" => Part::FargateProfile,
            "aws_eks_addon" => Part::Addon,
            "aws_eks_access_entry" => Part::AccessEntry,
            "aws_eks_pod_identity_association" => Part::PodIdentityAssociation,
            _ => return,
        };
        let name = resource.values.get("cluster_name");
        let at = self
            .named(&name)
            .or_else(|| self.sharing_unknown_name(&name))
            .unwrap_or_else(|| self.outside(&name, resource));
        let cluster = &mut self.all[at];
        eks::add(cluster, part, Properties(properties(resource).node()), resource.head.clone(), resource.possible);
        if let Some(group) = cluster.node_groups.last_mut().filter(|_| part == Part::NodeGroup && !resource.possible) {
            group.metadata_hop_limit = hop_limit(self.program, &resource.values);
        }
        // Of a cluster that is made elsewhere, only this says anything about the manifests beside it.
        if part == Part::FargateProfile && cluster.lends_to.is_empty() {
            cluster.lends_to.push(self.program.folder.clone());
        }
    }

    /// The only cluster, if its name is the same unknown value: both are `var.name`.
    fn sharing_unknown_name(&self, name: &Val) -> Option<usize> {
        let (id, &at) = self.by_id.iter().next().filter(|_| self.by_id.len() == 1)?;
        let own = self.program.resources[id].values.get("name");
        (own.place.span() == name.place.span() && own.masked() == name.masked()).then_some(at)
    }

    /// A cluster that something else creates.
    fn outside(&mut self, name: &Val, part: &Resource) -> usize {
        // An unknown name is told from others by where it comes from.
        let key = name.str().map_or_else(|| format!("{HOLE}{:?}{:?}", name.place.span(), name.origin), Into::into);
        if let Some(&at) = self.by_name.get(&key) {
            return at;
        }
        // It might be one of the program's own.
        for cluster in
            self.all.iter_mut().take(self.by_id.len()).filter(|own| name.str().is_none() || own.name.is_none())
        {
            (cluster.has_unknown_nodes, cluster.has_unknown_addons) = (true, true);
        }
        let (place, name) = (part.head.clone(), name.fact());
        let at = self.push(
            Cluster { name, place, has_unknown_nodes: true, has_unknown_addons: true, ..Cluster::default() },
            part,
        );
        self.by_name.insert(key, at);
        at
    }
}

fn hop_limit(program: &Program, group: &Val) -> Option<Fact<i64>> {
    let names = ["launch_template.id", "launch_template.name"].map(|path| group.at(path));
    match names.iter().find_map(|name| program.origin(name, "aws_launch_template")) {
        Some((_, template)) => template.values.at("metadata_options.http_put_response_hop_limit").fact(),
        None => group.at("ekslint.hop_limit").fact(),
    }
}

/// The known ranges of each VPC, secondary ones too.
fn vpc_blocks(program: &Program) -> HashMap<ResourceId, Vec<Range>> {
    let further = program.of_kind("aws_vpc_ipv4_cidr_block_association");
    let further = further.filter_map(|(_, block)| Some((block.values.get("vpc_id").origin?, block)));
    let mut blocks: HashMap<_, Vec<_>> = HashMap::new();
    for (vpc, block) in program.of_kind("aws_vpc").chain(further).filter(|(_, block)| !block.possible) {
        let net = block.values.get("cidr_block").fact();
        blocks.entry(vpc).or_default().extend(net.map(|net| Range::new(RangeRole::Vpc, net)));
    }
    blocks
}

/// The blocks of the VPC that a cluster's subnets are in.
fn vpc_ranges(program: &Program, blocks: &HashMap<ResourceId, Vec<Range>>, config: &Val) -> Vec<Range> {
    let subnets = config.get("subnet_ids");
    let subnets = subnets.each().iter().filter_map(|id| program.origin(id, "aws_subnet"));
    let ids = subnets.map(|(_, subnet)| subnet.values.get("vpc_id")).chain([config.get("vpc_id")]);
    let vpcs: BTreeSet<_> = ids.filter_map(|id| Some(program.origin(&id, "aws_vpc")?.0)).collect();
    vpcs.iter().filter_map(|id| blocks.get(id)).flatten().cloned().collect()
}

/// Flux's path starts at the top of a repository, which is some folder above the root.
fn synced_folder(project: &Project, root: &Path, path: &str) -> Option<PathBuf> {
    let tops = root.ancestors().take_while(|above| above.starts_with(&project.extent.root));
    let folders = tops.map(|top| top.join(path.trim_start_matches('/')).clean());
    folders.filter(|folder| project.kind(folder) == Ok(PathKind::Folder)).last()
}
