//! The forms of Kubernetes' names and labels.

fn is_word(text: &str, longest: usize, is_letter: fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    let is_end = |byte: &u8| is_letter(byte) || byte.is_ascii_digit();
    bytes.len() <= longest
        && bytes.first().is_some_and(is_end)
        && bytes.last().is_some_and(is_end)
        && bytes.iter().all(|byte| is_end(byte) || inner.contains(byte))
}

/// A form that a text must have.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    pub(crate) fits: fn(&str) -> bool,
    /// As a message names it.
    pub(crate) what: &'static str,
    pub(crate) help: &'static str,
}

pub(crate) const DNS_LABEL: Form = Form {
    fits: |text| is_word(text, 63, u8::is_ascii_lowercase, b"-"),
    what: "a DNS label",
    help: "use at most 63 lower-case letters, digits and inner hyphens",
};

pub(crate) const LETTER_FIRST_LABEL: Form = Form {
    fits: |text| (DNS_LABEL.fits)(text) && text.starts_with(|c: char| c.is_ascii_lowercase()),
    what: "a DNS label that starts with a letter",
    help: "start with a letter, and use at most 63 lower-case letters, digits and inner hyphens",
};

pub(crate) const DNS_SUBDOMAIN: Form = Form {
    fits: |text| text.len() <= 253 && text.split('.').all(|part| is_word(part, 253, u8::is_ascii_lowercase, b"-")),
    what: "a DNS subdomain",
    help: "use at most 253 lower-case letters, digits, and inner hyphens and dots",
};

pub(crate) const LABEL_VALUE: Form = Form {
    fits: |text| text.is_empty() || is_word(text, 63, u8::is_ascii_alphabetic, b"-_."),
    what: "a label's value",
    help: "use at most 63 letters, digits, and inner `-`, `_` and `.`",
};

pub(crate) const LABEL_KEY: Form = Form {
    fits: |text| {
        let (prefix, name) = text.split_once('/').unwrap_or(("a", text));
        (DNS_SUBDOMAIN.fits)(prefix) && !name.is_empty() && (LABEL_VALUE.fits)(name)
    },
    what: "a qualified name",
    help: "write `name` or `domain/name`, where the name has at most 63 letters, digits, and inner `-`, `_` and `.`",
};

pub(crate) const PATH_SEGMENT: Form = Form {
    fits: |text| !matches!(text, "." | "..") && !text.contains(['/', '%']),
    what: "fit for a URL's path",
    help: "remove any `/` and `%`",
};

/// Whether `text` has this form once letters are put after it, as they are after a `generateName`.
pub(crate) fn begins(text: &str, form: Form) -> bool {
    (form.fits)(text) || text.strip_suffix('-').is_some_and(|start| (form.fits)(&format!("{start}a")))
}

pub(crate) const ADDRESS: Form = Form {
    fits: |text| text.parse::<std::net::IpAddr>().is_ok(),
    what: "an IP address",
    help: "write an address alone, such as 10.0.0.10",
};

pub(crate) const CIDR: Form = Form {
    fits: |text| text.parse::<ipnet::IpNet>().is_ok(),
    what: "a CIDR",
    help: "write an address and a prefix length, such as 10.0.0.0/16",
};

/// Whether a label's key is in this domain or one below it.
pub(crate) fn is_in_domain(key: &str, domain: &str) -> bool {
    let rest = key.split_once('/').and_then(|(prefix, _)| prefix.strip_suffix(domain));
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether a kubelet may give its own node this label.
pub(crate) fn is_for_kubelet(key: &str) -> bool {
    let is_listed = matches!(
        key.split_once('/'),
        Some(
            ("kubernetes.io", "hostname" | "os" | "arch")
                | ("topology.kubernetes.io" | "failure-domain.beta.kubernetes.io", "zone" | "region")
                | ("beta.kubernetes.io", "os" | "arch" | "instance-type")
        )
    );
    is_listed
        || ["kubelet.kubernetes.io", "node.kubernetes.io"].iter().any(|domain| is_in_domain(key, domain))
        || !["kubernetes.io", "k8s.io"].iter().any(|domain| is_in_domain(key, domain))
}
