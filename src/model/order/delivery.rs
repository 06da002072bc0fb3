//! The ways in which an applier sends an object, and what each makes of a fault that not all refuse.

use crate::syntax::Truth;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tolerance {
    Refuses,
    /// The deploy goes on, or may. The text says what happens, and ends a message.
    Tolerates(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Delivery {
    pub(crate) unknown_field: Tolerance,
    /// Two items with one key in a list that validation does not check, such as `env`.
    pub(crate) repeated_entry: Tolerance,
    /// It keeps a copy of each object in an annotation, as a client-side apply does. Unknown if a flag decides.
    pub(crate) keeps_copy: Truth,
}

const REFUSED_SERVER_SIDE: Tolerance = Tolerance::Tolerates("the API server refuses it if it is applied server-side");

impl Delivery {
    /// `kubectl apply`, which asks the API server for strict validation of fields.
    pub(crate) const STRICT: Self =
        Self { unknown_field: Tolerance::Refuses, repeated_entry: REFUSED_SERVER_SIDE, keeps_copy: Truth::No };

    /// A client that does not ask for that validation.
    pub(crate) const LENIENT: Self =
        Self { unknown_field: Tolerance::Tolerates("the API server drops it, so the setting is lost"), ..Self::STRICT };

    pub(crate) const SERVER_SIDE: Self = Self { repeated_entry: Tolerance::Refuses, ..Self::STRICT };

    /// The files do not show whether it is `LENIENT` or `SERVER_SIDE`.
    pub(crate) const UNSETTLED: Self = Self {
        unknown_field: Tolerance::Tolerates("the API server drops it, or refuses it if it is applied server-side"),
        ..Self::STRICT
    };

    /// Helm 3 is lenient, and Helm 4 applies server-side (`pkg/kube/client.go` of helm/helm).
    pub(crate) const ANY_HELM: Self = Self {
        unknown_field: Tolerance::Tolerates("it is dropped with Helm 3, and refused with Helm 4"),
        ..Self::STRICT
    };
}
