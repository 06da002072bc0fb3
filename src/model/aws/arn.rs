//! Amazon Resource Names.

/// The parts of `arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE`. Like AWS's own parser, it only counts colons.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arn<'a> {
    pub(crate) partition: &'a str,
    pub(crate) service: &'a str,
    pub(crate) region: &'a str,
    pub(crate) resource: &'a str,
}

impl<'a> Arn<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.strip_prefix("arn:")?.splitn(5, ':');
        Some(Self { partition: parts.next()?, service: parts.next()?, region: parts.next()?, resource: parts.nth(1)? })
    }
}
