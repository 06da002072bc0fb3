//! Terraform's types, and the one type that it gives to values that stand side by side.
//!
//! They matter because a number or a boolean beside a string becomes a string, which shows once `yamlencode` writes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Data, Keys, MAX_VALUE_DEPTH, Val};
use crate::syntax::hcl::{Expr, Form};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// `any`, which is also the type of a bare `null`.
    Any,
    /// The files do not settle it. A number or a boolean of this type may really be a string.
    Unknown,
    String,
    Number,
    Bool,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<[Type]>),
    Object(Arc<BTreeMap<String, Type>>),
}

impl Type {
    pub(super) fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    pub(super) fn set(element: Self) -> Self {
        Self::Set(Arc::new(element))
    }

    pub(super) fn map(element: Self) -> Self {
        Self::Map(Arc::new(element))
    }

    /// A variable's `type`.
    pub(crate) fn written(expr: &Expr) -> Self {
        match &expr.form {
            Form::Name(name) => match name.as_str() {
                "string" => Self::String,
                "number" => Self::Number,
                "bool" => Self::Bool,
                "list" => Self::list(Self::Any),
                "map" => Self::map(Self::Any),
                _ => Self::Any,
            },
            Form::Call { name, arguments, .. } if let Some(inner) = arguments.first() => {
                match (name.as_str(), &inner.form) {
                    ("optional", _) => Self::written(inner),
                    ("list", _) => Self::list(Self::written(inner)),
                    ("set", _) => Self::set(Self::written(inner)),
                    ("map", _) => Self::map(Self::written(inner)),
                    ("tuple", Form::List(items)) => Self::Tuple(items.iter().map(Self::written).collect()),
                    ("object", Form::Object(attributes)) => {
                        let attribute =
                            |(name, wanted): &(Expr, Expr)| Some((name.literal()?.to_owned(), Self::written(wanted)));
                        Self::Object(Arc::new(attributes.iter().filter_map(attribute).collect()))
                    }
                    _ => Self::Any,
                }
            }
            _ => Self::Any,
        }
    }

    pub(super) fn of(value: &Val) -> Self {
        if let Some(given) = &value.given_type {
            return Self::clone(given);
        }
        match &value.data {
            Data::Null => Self::Any,
            Data::Bool(_) => Self::Bool,
            Data::Number(_) => Self::Number,
            Data::Text(_) => Self::String,
            Data::List(list) if !list.has_gap && !list.is_set => Self::Tuple(list.items.iter().map(Self::of).collect()),
            Data::Map(map) if map.keys == Keys::Closed => {
                let attributes = map.entries.iter().map(|(key, value)| (key.clone(), Self::of(value)));
                Self::Object(Arc::new(attributes.collect()))
            }
            _ => Self::Unknown,
        }
    }

    /// HCL gives an expression that fails the type that its form shows.
    pub(super) fn of_failed(expr: &Expr) -> Self {
        match &expr.form {
            Form::Name(_) | Form::Path(..) | Form::Call { .. } => Self::Any,
            _ => Self::Unknown,
        }
    }

    /// The types of what it holds.
    pub(super) fn inner(&self) -> Vec<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(items) => items.iter().collect(),
            Self::Object(attributes) => attributes.values().collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn has_any(&self) -> bool {
        *self == Self::Any || self.inner().into_iter().any(Self::has_any)
    }

    pub(crate) fn has_object(&self) -> bool {
        matches!(self, Self::Object(_)) || self.inner().into_iter().any(Self::has_object)
    }

    pub(super) fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }
}

/// Finds the type that several have in common, as `unify` does in go-cty's `cty/convert/unify.go`.
pub(super) struct Unifier {
    /// A type can be far larger than an empty value of it. Past these steps the answer is [`Type::Unknown`].
    steps: usize,
    depth: usize,
}

impl Unifier {
    /// One whose work is in proportion to these values, which its caller has paid for.
    pub(super) fn for_values<'a>(values: impl IntoIterator<Item = &'a Val>) -> Self {
        let parts: usize = values.into_iter().map(|value| value.size().parts).sum();
        Self { steps: 256 + 8 * parts, depth: 0 }
    }

    /// `None` if they have none in common, which Terraform refuses.
    pub(super) fn unify<'a>(&mut self, types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
        let types: Vec<_> = types.into_iter().collect();
        if types.len() > self.steps || self.depth >= MAX_VALUE_DEPTH {
            self.steps = 0;
            return Some(Type::Unknown);
        }
        self.steps -= types.len();
        self.depth += 1;
        let common = self.common(&types);
        self.depth -= 1;
        common
    }

    fn common(&mut self, all: &[&Type]) -> Option<Type> {
        let types: Vec<_> = all.iter().copied().filter(|own| **own != Type::Any).collect();
        let are_all = |test: fn(&Type) -> bool| types.iter().all(|own| test(own));
        let Some(&first) = types.first() else { return Some(Type::Any) };
        if types.contains(&&Type::String) && are_all(|own| own.is_primitive() || *own == Type::Unknown) {
            return Some(Type::String);
        }
        if types.contains(&&Type::Unknown) {
            return Some(Type::Unknown);
        }
        if first.is_primitive() && types.iter().all(|&own| own == first) {
            return Some(first.clone());
        }
        // Beside `any`, go-cty leaves types that differ as they are, and its caller decides what comes of that.
        if types.len() < all.len() {
            return Some(if types.len() == 1 { first.clone() } else { Type::Unknown });
        }
        if are_all(|own| matches!(own, Type::Map(_) | Type::Object(_))) {
            return self.common_map(&types);
        }
        if are_all(|own| matches!(own, Type::List(_) | Type::Set(_) | Type::Tuple(_))) {
            return self.common_list(&types);
        }
        None
    }

    /// Objects with the same attributes stay objects. Otherwise all their attributes take one type.
    fn common_map(&mut self, types: &[&Type]) -> Option<Type> {
        if let Some(Type::Object(first)) = types.first()
            && types.iter().all(|own| matches!(own, Type::Object(own) if own.keys().eq(first.keys())))
        {
            return Some(Type::Object(Arc::new(first.keys().cloned().zip(self.columns(types)?).collect())));
        }
        self.unify(types.iter().flat_map(|own| own.inner())).map(Type::map)
    }

    /// Tuples of one length stay tuples. Otherwise all their items take one type.
    fn common_list(&mut self, types: &[&Type]) -> Option<Type> {
        if let Some(Type::Tuple(first)) = types.first()
            && types.iter().all(|own| matches!(own, Type::Tuple(own) if own.len() == first.len()))
        {
            return Some(Type::Tuple(self.columns(types)?.into()));
        }
        let element = self.unify(types.iter().flat_map(|own| own.inner()))?;
        let has = |test: fn(&Type) -> bool| types.iter().any(|own| test(own));
        let is_set = has(|own| matches!(own, Type::Set(_))) && !has(|own| matches!(own, Type::List(_)));
        Some(if is_set { Type::set(element) } else { Type::list(element) })
    }

    /// The common type of the first parts of all, of the second parts, and so on.
    fn columns(&mut self, types: &[&Type]) -> Option<Vec<Type>> {
        let rows: Vec<_> = types.iter().map(|own| own.inner()).collect();
        let width = rows.first().map_or(0, Vec::len);
        (0..width).map(|at| self.unify(rows.iter().filter_map(|row| row.get(at).copied()))).collect()
    }
}
