//! Long operations on a cluster, and the AWS credentials that they run under.

use crate::syntax::{Fact, Place};

/// Credentials with a known lifetime that nothing renews, from the login on.
#[derive(Clone, Debug)]
pub(crate) struct Session {
    pub(crate) source: CredentialSource,
    /// The login.
    pub(crate) place: Place,
    /// In seconds.
    pub(crate) lifetime: Fact<i64>,
    /// The input or flag that sets the lifetime, if there is one.
    pub(crate) setting: &'static str,
    pub(crate) operations: Vec<Operation>,
}

#[derive(Clone, Debug)]
pub(crate) enum CredentialSource {
    /// An assumed role, with the login of the role session that it was assumed from.
    Role { chained_from: Option<Place> },
    /// A user's temporary keys.
    SessionToken,
    /// A signed token for the cluster's API server.
    ClusterToken,
}

#[derive(Clone, Debug)]
pub(crate) struct Operation {
    /// The command: `eksctl upgrade nodegroup`.
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) wait: Wait,
    /// The earlier operation of the session that it follows on the longest way to it, by position.
    pub(crate) after: Option<usize>,
    /// It is in a second pass of a loop that may have only one.
    pub(crate) is_repeat: bool,
}

/// How long an operation may take.
#[derive(Clone, Debug)]
pub(crate) enum Wait {
    /// Its timeout in seconds, or what the limit of its job leaves of that.
    AtMost(i64),
    /// Nothing bounds it. The place is that of a cluster or a node group that it may have to build first.
    Open(Option<Place>),
}

impl Session {
    /// The token that is signed at `signed`, and that a run of `command` takes at `used`.
    /// `slow` is a cluster or a node group that the same run manages.
    pub(crate) fn cluster_token(signed: Place, command: &str, used: Place, slow: Option<Place>) -> Self {
        let operation =
            Operation { name: command.to_owned(), place: used, wait: Wait::Open(slow), after: None, is_repeat: false };
        Self {
            source: CredentialSource::ClusterToken,
            place: signed,
            lifetime: Fact::by_default(15 * 60),
            setting: "",
            operations: vec![operation],
        }
    }
}
