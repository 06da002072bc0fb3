//! Modules that are known without their source. Each has a stand-in under `rules/data/terraform`.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::module::Module;
use crate::syntax::{File, Source, hcl};

type Version = [u64; 3];

struct Row {
    /// Its address in the registry and its repository, each with the folder in it.
    sources: [&'static str; 2],
    /// The oldest and the newest version that the stand-in was written for.
    versions: [Version; 2],
    text: &'static str,
    module: OnceLock<Module>,
}

macro_rules! row {
    ($file:literal, $sources:expr, $oldest:expr, $newest:expr) => {
        Row {
            sources: $sources,
            versions: [$oldest, $newest],
            text: include_str!(concat!("../../../../rules/data/terraform/", $file)),
            module: OnceLock::new(),
        }
    };
}

static TABLE: [Row; 18] = [
    row!(
        "eks.tf",
        ["terraform-aws-modules/eks/aws", "terraform-aws-modules/terraform-aws-eks"],
        [17, 0, 0],
        [21, 19, 0]
    ),
    row!(
        "fargate-profile.tf",
        [
            "terraform-aws-modules/eks/aws//modules/fargate-profile",
            "terraform-aws-modules/terraform-aws-eks//modules/fargate-profile"
        ],
        [18, 0, 0],
        [21, 19, 0]
    ),
    row!("vpc.tf", ["terraform-aws-modules/vpc/aws", "terraform-aws-modules/terraform-aws-vpc"], [2, 0, 0], [6, 6, 0]),
    row!(
        "addons.tf",
        ["aws-ia/eks-blueprints-addons/aws", "aws-ia/terraform-aws-eks-blueprints-addons"],
        [1, 0, 0],
        [1, 24, 3]
    ),
    row!("addons.tf", ["aws-ia/terraform-aws-eks-blueprints//modules/kubernetes-addons"; 2], [4, 0, 0], [4, 32, 1]),
    row!(
        "addon.tf",
        ["aws-ia/eks-blueprints-addon/aws", "aws-ia/terraform-aws-eks-blueprints-addon"],
        [1, 0, 0],
        [1, 3, 0]
    ),
    row!(
        "karpenter.tf",
        [
            "terraform-aws-modules/eks/aws//modules/karpenter",
            "terraform-aws-modules/terraform-aws-eks//modules/karpenter"
        ],
        [18, 0, 0],
        [21, 19, 0]
    ),
    row!(
        "pod-identity.tf",
        ["terraform-aws-modules/eks-pod-identity/aws", "terraform-aws-modules/terraform-aws-eks-pod-identity"],
        [1, 0, 0],
        [2, 8, 1]
    ),
    row!(
        "aws-auth.tf",
        [
            "terraform-aws-modules/eks/aws//modules/aws-auth",
            "terraform-aws-modules/terraform-aws-eks//modules/aws-auth"
        ],
        [20, 0, 0],
        [20, 37, 2]
    ),
    row!(
        "irsa.tf",
        [
            "terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts-eks",
            "terraform-aws-modules/terraform-aws-iam//modules/iam-role-for-service-accounts-eks"
        ],
        [4, 0, 0],
        [5, 60, 0]
    ),
    row!(
        "irsa.tf",
        [
            "terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts",
            "terraform-aws-modules/terraform-aws-iam//modules/iam-role-for-service-accounts"
        ],
        [6, 0, 0],
        [6, 2, 3]
    ),
    row!(
        "managed-node-group.tf",
        [
            "terraform-aws-modules/eks/aws//modules/eks-managed-node-group",
            "terraform-aws-modules/terraform-aws-eks//modules/eks-managed-node-group"
        ],
        [18, 0, 0],
        [21, 19, 0]
    ),
    row!(
        "node-group.tf",
        [
            "terraform-aws-modules/eks/aws//modules/self-managed-node-group",
            "terraform-aws-modules/terraform-aws-eks//modules/self-managed-node-group"
        ],
        [18, 0, 0],
        [21, 19, 0]
    ),
    row!(
        "security-group.tf",
        ["terraform-aws-modules/security-group/aws", "terraform-aws-modules/terraform-aws-security-group"],
        [3, 0, 0],
        [5, 3, 0]
    ),
    row!(
        "oidc-role.tf",
        [
            "terraform-aws-modules/iam/aws//modules/iam-assumable-role-with-oidc",
            "terraform-aws-modules/terraform-aws-iam//modules/iam-assumable-role-with-oidc"
        ],
        [3, 0, 0],
        [5, 60, 0]
    ),
    row!(
        "vpc-endpoints.tf",
        [
            "terraform-aws-modules/vpc/aws//modules/vpc-endpoints",
            "terraform-aws-modules/terraform-aws-vpc//modules/vpc-endpoints"
        ],
        [3, 0, 0],
        [6, 6, 0]
    ),
    row!(
        "transit-gateway.tf",
        ["terraform-aws-modules/transit-gateway/aws", "terraform-aws-modules/terraform-aws-transit-gateway"],
        [1, 0, 0],
        [3, 0, 0]
    ),
    row!("blueprints.tf", ["aws-ia/terraform-aws-eks-blueprints"; 2], [4, 0, 0], [4, 32, 1]),
];

/// Publishers and modules that make nothing inside a cluster.
const INERT: [&str; 4] = ["terraform-aws-modules/", "cloudposse/label/", "hashicorp/subnets/", "aws-ia/vpc/"];

pub(super) struct Known {
    pub(super) module: &'static Module,
    /// 1.16.1 is 1016001.
    pub(super) version: u64,
    /// The version is newer than the stand-in.
    pub(super) is_assumed: bool,
}

fn parse(text: &str) -> Module {
    let file = File::unparsed(Arc::new(Source::new(Path::new(""), text.to_owned(), Arc::default())));
    let mut module = Module::default();
    module.add(hcl::body(&file).expect("the stand-ins are well formed"));
    module
}

/// How to work out attributes that a provider computes, as a resource `derived` of each kind.
pub(super) fn derived() -> &'static Module {
    static DERIVED: OnceLock<Module> = OnceLock::new();
    DERIVED.get_or_init(|| parse(include_str!("../../../../rules/data/terraform/attributes.tf")))
}

/// A source with no host, and the `ref` of a repository.
pub(super) fn address(source: &str) -> (String, Option<&str>) {
    let (path, query) = source.split_once('?').unwrap_or((source, ""));
    let hosts = ["github.com/", "github.com:", "terraform.io/", "opentofu.org/"];
    let path = hosts.iter().find_map(|host| path.split_once(host)).map_or(path, |(_, path)| path);
    let path = path.replace(".git", "").trim_end_matches('/').to_ascii_lowercase();
    (path, query.split('&').find_map(|pair| pair.strip_prefix("ref=")))
}

pub(super) fn is_inert(source: &str) -> bool {
    let (path, _) = address(source);
    INERT.iter().any(|inert| path.starts_with(inert)) && !TABLE.iter().any(|row| row.sources.contains(&path.as_str()))
}

/// Takes the newest version that fits `constraint`, as `terraform init` does.
pub(super) fn find(source: &str, constraint: &str) -> Option<Known> {
    let (path, reference) = address(source);
    let row = TABLE.iter().find(|row| row.sources.contains(&path.as_str()))?;
    let [oldest, newest] = row.versions;
    // A branch or a commit says nothing of the version.
    let comparisons = comparisons(reference.unwrap_or(constraint));
    let fits = |version: &Version| comparisons.iter().flatten().all(|comparison| comparison.allows(*version));
    let all = (oldest[0]..=newest[0])
        .rev()
        .flat_map(|major| (0..100).rev().flat_map(move |minor| (0..10).rev().map(move |patch| [major, minor, patch])));
    let released = all.clone().find(|version| *version <= newest && fits(version));
    let [major, minor, patch] = released.or_else(|| all.clone().find(fits))?;
    Some(Known {
        module: row.module.get_or_init(|| parse(row.text)),
        version: (major * 1000 + minor) * 1000 + patch,
        is_assumed: released.is_none() || comparisons.is_none(),
    })
}

struct Comparison<'a> {
    operator: &'a str,
    version: Version,
    /// How many of its parts are written.
    parts: usize,
}

fn comparisons(constraint: &str) -> Option<Vec<Comparison<'_>>> {
    /// No real constraint has more.
    const MOST: usize = 16;
    let written = constraint.split(',').map(str::trim).filter(|text| !text.is_empty()).take(MOST);
    written
        .map(|text| {
            let number = text.trim_start_matches(['<', '>', '=', '~', '!']);
            let parts: Vec<u64> = number
                .trim()
                .trim_start_matches('v')
                .split('.')
                .map(|part| part.parse().ok())
                .collect::<Option<_>>()?;
            let version = [0, 1, 2].map(|at| parts.get(at).copied().unwrap_or(0));
            Some(Comparison { operator: &text[..text.len() - number.len()], version, parts: parts.len() })
        })
        .collect()
}

impl Comparison<'_> {
    fn allows(&self, version: Version) -> bool {
        match self.operator {
            "<" => version < self.version,
            "<=" => version <= self.version,
            ">" => version > self.version,
            ">=" => version >= self.version,
            "!=" => version != self.version,
            "~>" => version >= self.version && version.starts_with(&self.version[..self.parts.clamp(2, 3) - 1]),
            _ => version == self.version,
        }
    }
}
