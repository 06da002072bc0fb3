//! Words whose presence tells the survey that a file is worth parsing. One pass over the text finds them all.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    ApiVersion,
    /// `apiVersion` in UTF-16 with no byte order mark.
    WideApiVersion,
    Metadata,
    IgnoreComment,
    Eksctl,
    Anywhere,
    Flux,
    Argo,
    Kustomize,
    CloudFormation,
    TerraformPlan,
    Pulumi,
    AdmissionPolicy,
    CustomResourceDefinition,
    /// git-crypt's or Ansible Vault's header.
    Encrypted,
}

const WORDS: &[(&str, Mark)] = &[
    ("apiVersion", Mark::ApiVersion),
    ("apiversion", Mark::ApiVersion),
    ("ApiVersion", Mark::ApiVersion),
    ("a\0p\0i\0V\0e\0r\0s\0i\0o\0n", Mark::WideApiVersion),
    ("metadata", Mark::Metadata),
    ("ekslint:", Mark::IgnoreComment),
    ("eksctl.io", Mark::Eksctl),
    ("anywhere.eks.amazonaws.com", Mark::Anywhere),
    ("fluxcd.io", Mark::Flux),
    ("argoproj.io", Mark::Argo),
    ("kustomize.config.k8s.io", Mark::Kustomize),
    ("AWS::", Mark::CloudFormation),
    ("Custom::", Mark::CloudFormation),
    ("format_version", Mark::TerraformPlan),
    ("urn:pulumi:", Mark::Pulumi),
    ("ValidatingAdmissionPolicy", Mark::AdmissionPolicy),
    ("CustomResourceDefinition", Mark::CustomResourceDefinition),
    ("\0GITCRYPT", Mark::Encrypted),
    ("$ANSIBLE_VAULT;", Mark::Encrypted),
];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks(u32);

impl Marks {
    pub(super) fn of(text: &str) -> Self {
        // Only a leftmost search gets the vectorised prefilter.
        static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
            let mut builder = AhoCorasick::builder();
            builder
                .match_kind(aho_corasick::MatchKind::LeftmostFirst)
                .kind(Some(aho_corasick::AhoCorasickKind::ContiguousNFA));
            builder.build(WORDS.iter().map(|(word, _)| word)).expect("a few short words fit")
        });
        Self(SEARCH.find_iter(text).fold(0, |marks, found| marks | 1 << WORDS[found.pattern()].1 as u32))
    }

    pub(super) fn has(self, mark: Mark) -> bool {
        self.0 & 1 << mark as u32 != 0
    }
}
