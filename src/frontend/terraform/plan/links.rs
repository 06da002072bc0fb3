//! Which resource a value of a plan comes from. In source, a value knows that itself.

use std::collections::{BTreeMap, HashMap};

use super::configuration::Configuration;
use crate::frontend::terraform::language::{Data, Keys, ResourceId, Val};
use crate::frontend::terraform::program::{Program, Resource};
use crate::syntax::Place;

/// Arguments that name another resource: the kind that has it, its path, and the kind that it names.
const LINKS: [(&str, &str, &str); 4] = [
    ("aws_eks_cluster", "vpc_config.subnet_ids", "aws_subnet"),
    ("aws_subnet", "vpc_id", "aws_vpc"),
    ("aws_vpc_ipv4_cidr_block_association", "vpc_id", "aws_vpc"),
    ("aws_eks_", "cluster_name", "aws_eks_cluster"),
];

/// Gives each argument that names another resource its origin, by a known id or by the configuration's references.
pub(super) fn link_resources(configuration: &Configuration<'_>, program: &mut Program) {
    let mut by_id = HashMap::new();
    let mut by_name: HashMap<String, Vec<ResourceId>> = HashMap::new();
    for (&id, resource) in &program.resources {
        by_id.extend(resource.values.get("id").str().map(|known| ((resource.kind.clone(), known.into_owned()), id)));
        by_name.entry(resource.name.clone()).or_default().push(id);
    }
    let mut links = Vec::new();
    for (&id, resource) in &program.resources {
        for (_, path, wanted) in LINKS.iter().filter(|(kind, ..)| resource.kind.starts_with(kind)) {
            let value = resource.values.at(path);
            let known =
                value.each().iter().find_map(|item| by_id.get(&((*wanted).to_owned(), item.str()?.into_owned())));
            let referred = || {
                let names = configuration.sources(&resource.name, path, &program.graph);
                let mut ids = names
                    .iter()
                    .filter_map(|name| by_name.get(name))
                    .filter(|ids| program.resources[&ids[0]].kind == *wanted);
                // The subnets of a cluster are all in one VPC, so any of them serves.
                match (ids.next()?.as_slice(), ids.next()) {
                    ([first, ..], _) if *wanted == "aws_subnet" && !resource.address.contains('[') => Some(*first),
                    ([only], None) => Some(*only),
                    _ => None,
                }
            };
            links.extend(known.copied().or_else(referred).map(|origin| (id, *path, origin)));
        }
    }
    for (id, path, origin) in links {
        if let Some(resource) = program.resources.get_mut(&id) {
            resource.values = with_origin(&resource.values, path, origin);
        }
    }
}

fn with_origin(value: &Val, path: &str, origin: ResourceId) -> Val {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    match &value.data {
        _ if path.is_empty() => Val { origin: Some(origin), ..value.clone() },
        Data::List(list) => {
            value.with(Data::list(list.items.iter().map(|item| with_origin(item, path, origin)).collect()))
        }
        Data::Map(map) => {
            let mut entries = map.entries.clone();
            entries.entry(name.to_owned()).and_modify(|inner| *inner = with_origin(inner, rest, origin));
            value.with(Data::map(entries, map.keys))
        }
        _ => value.clone(),
    }
}

/// Gives the provider at this position the origins of its host and its token.
pub(super) fn connect(configuration: &Configuration<'_>, key: &str, at: usize, program: &mut Program) {
    let [host, token] = ["host", "token"].map(|name| configuration.connection(key, name, &program.graph));
    let unknown = |origin, place| Val { origin, ..Data::Unknown.at(place) };
    let connection = BTreeMap::from([
        ("host".to_owned(), unknown(cluster(configuration, host.0, program), &host.1)),
        ("token".to_owned(), unknown(signer(configuration, &token.0, program), &token.1)),
    ]);
    let values = &mut program.providers[at].values;
    let nested = ("kubernetes".to_owned(), values.with(Data::map(connection.clone(), Keys::Block)));
    let own = values.entries().map(|(name, value)| (name.clone(), value.clone()));
    *values = values.with(Data::map(own.chain(connection).chain([nested]).collect(), Keys::Block));
}

/// The only cluster among some blocks, or among those that they look up.
fn cluster(configuration: &Configuration<'_>, mut names: Vec<String>, program: &Program) -> Option<ResourceId> {
    let lookups = names.iter().filter(|name| configuration.head(name, "data.aws_eks_cluster").is_some());
    let looked_up: Vec<_> = lookups.flat_map(|name| configuration.sources(name, "name", &program.graph)).collect();
    names.extend(looked_up);
    let mut clusters = program.of_kind("aws_eks_cluster").filter(|(_, cluster)| names.contains(&cluster.name));
    clusters.next().filter(|_| clusters.next().is_none()).map(|(id, _)| id)
}

/// Adds the `aws_eks_cluster_auth` among some blocks. A plan has read it already, and lists no change for it.
fn signer(configuration: &Configuration<'_>, names: &[String], program: &mut Program) -> Option<ResourceId> {
    const KIND: &str = "data.aws_eks_cluster_auth";
    let (name, head) = names.iter().find_map(|name| Some((name, configuration.head(name, KIND)?)))?;
    let resource = Resource {
        kind: KIND.to_owned(),
        name: name.clone(),
        address: name.clone(),
        head,
        vertex: program.graph.vertex(name),
        values: Data::Unknown.at(&Place::default()),
        provider: None,
        possible: false,
        exists: true,
        ignored: Vec::new(),
    };
    let id = ResourceId(program.resources.len());
    program.resources.insert(id, resource);
    Some(id)
}
