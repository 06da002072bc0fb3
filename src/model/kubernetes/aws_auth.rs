//! The aws-auth ConfigMap, whose lists are YAML inside strings.

use std::sync::Arc;

use crate::model::{Object, Scope};
use crate::syntax::{Dialect, Fact, FaultKind, File, HOLE, Node, Place, Shape, Value};

/// The authenticator fills these in itself, so they make no template of the text around them.
const TOKENS: [&str; 5] =
    ["{{EC2PrivateDNSName}}", "{{SessionName}}", "{{SessionNameRaw}}", "{{AccountID}}", "{{AccessKeyID}}"];

#[derive(Clone, Copy)]
pub(crate) struct AwsAuth<'a>(pub(crate) &'a Object);

/// `mapRoles` or `mapUsers`.
pub(crate) struct Mappings<'a> {
    pub(crate) key: &'static str,
    /// The field of an entry that holds its ARN.
    pub(crate) arn_field: &'static str,
    pub(crate) text: Node<'a>,
    file: Option<Arc<File>>,
}

impl<'a> AwsAuth<'a> {
    fn of(object: &'a Object) -> Option<Self> {
        (object.group().is_empty() && object.namespace().is_none_or(|name| name == "kube-system"))
            .then_some(Self(object))
    }

    /// The roles, then the users.
    pub(crate) fn lists(self) -> [Mappings<'a>; 2] {
        [("mapRoles", "rolearn"), ("mapUsers", "userarn")].map(|(key, arn_field)| {
            let text = self.0.node().get("data").get(key);
            Mappings { key, arn_field, text, file: text.embedded() }
        })
    }
}

impl Mappings<'_> {
    /// The parsed text. It is absent if the key is absent or blank, and unknown if it does not parse.
    pub(crate) fn list(&self) -> Node<'_> {
        let is_blank = self.text.str_or("").is_some_and(|text| matches!(text.trim(), "" | "``" | "\"\"" | "''"));
        match &self.file {
            _ if is_blank => Node::unset(),
            // What a function would encode is kept as it is.
            None if self.text.shape() == Shape::List => self.text,
            Some(file) if file.faults.is_empty() => file.documents(Dialect::Kubectl).next().unwrap_or(Node::unset()),
            _ => Node::unknown(),
        }
    }

    /// Each entry, with its ARN.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        self.list().items().map(|entry| (entry, entry.get_in_any_case(self.arn_field)))
    }

    /// Whether it may have entries that cannot be seen.
    pub(crate) fn is_open(&self) -> bool {
        !matches!(self.list().shape(), Shape::List | Shape::Null) || self.list().items().any(Node::is_unknown)
    }

    /// Why the text is not YAML, unless something that is filled in later may mend it.
    pub(crate) fn fault(&self) -> Option<Fact<String>> {
        let file = self.file.as_ref().filter(|_| !self.list().is_absent())?;
        let plain = TOKENS.iter().fold(file.text().to_owned(), |text, token| text.replace(token, "token"));
        let plain = Value::text(plain, self.text.place());
        let masked = plain.node().masked()?;
        let stands_for_lines = masked.lines().any(|line| line.trim_start().starts_with(HOLE));
        let fault = file.faults.iter().find(|fault| match fault.kind {
            FaultKind::Malformed => !stands_for_lines,
            FaultKind::Template => !masked.contains(HOLE),
            _ => false,
        })?;
        let cause = if fault.kind == FaultKind::Malformed { &fault.message } else { "this line cannot be read" };
        Some(Fact::new(cause.to_owned(), file.place(fault.range.clone())))
    }
}

/// The place of a token that begins a value with no quotes, where YAML reads its braces as a map.
pub(crate) fn bare_token(value: Node<'_>) -> Option<Place> {
    let place = value.place();
    let span = place.span()?;
    TOKENS
        .iter()
        .any(|token| span.text().starts_with(token) && value.written().is_some_and(|text| text.starts_with(HOLE)))
        .then_some(place)
}

/// How a scope's cluster tells who may use it.
#[derive(Clone, Copy)]
pub(crate) struct Access<'s, 'a> {
    scope: &'s Scope<'a>,
}

impl<'s, 'a> Access<'s, 'a> {
    pub(crate) fn of(scope: &'s Scope<'a>) -> Self {
        Self { scope }
    }

    /// The copies of aws-auth in this scope.
    pub(crate) fn aws_auth(self) -> impl Iterator<Item = AwsAuth<'a>> + use<'a> {
        self.scope.applied.called("ConfigMap", "aws-auth").filter(|object| !object.possible).filter_map(AwsAuth::of)
    }

    /// Those of every scope that might share the cluster.
    pub(crate) fn any_aws_auth(self) -> impl Iterator<Item = AwsAuth<'a>> + use<'a> {
        self.scope.inventory.called("ConfigMap", Some("aws-auth")).filter_map(|(_, object)| AwsAuth::of(object))
    }

    /// Where the cluster is given this authentication mode, if it has it.
    pub(crate) fn authenticates_by(self, mode: &str) -> Option<Place> {
        self.scope.in_every_cluster(|cluster| {
            let own = cluster.identities.authentication_mode.as_ref()?;
            (own.value == mode).then(|| own.place.clone())
        })
    }
}
