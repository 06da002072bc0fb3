//! The types that functions take and give, from go-cty's `cty/function/stdlib` and Terraform's `internal/lang/funcs`.

use super::convert::{cast, common_type, conform};
use super::types::Unifier;
use super::{Data, Type, Val};

/// The arguments as the function sees them. `None` if Terraform finds no type for them.
pub(super) fn converted(name: &str, arguments: Vec<Val>) -> Option<Vec<Val>> {
    let wanted = match name {
        "tolist" | "distinct" | "chunklist" => Type::list(Type::Any),
        "toset" | "setunion" | "setintersection" | "setsubtract" => Type::set(Type::Any),
        "tomap" => Type::map(Type::Any),
        "compact" | "sort" => Type::list(Type::String),
        // A set stays one.
        "setproduct" => {
            let factor =
                |list: &Val| if list.is_set() { Some(list.clone()) } else { conform(list, &Type::list(Type::Any)) };
            return arguments.iter().map(factor).collect();
        }
        "coalesce" => return alike(&arguments),
        // Lists take one type, and tuples keep theirs.
        "concat" if arguments.iter().all(may_be_list) => return alike(&arguments).or(Some(arguments)),
        _ => return Some(arguments),
    };
    let conformed = arguments.iter().map(|argument| conform(argument, &wanted)).collect::<Option<Vec<_>>>()?;
    if name.starts_with("set") { alike(&conformed) } else { Some(conformed) }
}

fn alike(arguments: &[Val]) -> Option<Vec<Val>> {
    let common = common_type(arguments)?;
    Some(arguments.iter().map(|argument| cast(argument, &common)).collect())
}

fn may_be_list(value: &Val) -> bool {
    match value.given_type.as_deref() {
        Some(given) => matches!(given, Type::List(_) | Type::Unknown),
        None => value.is_unknown() || value.items().iter().any(Val::is_gap),
    }
}

/// The default of `lookup` takes the type of a map's elements. `None` if it cannot.
pub(super) fn default_of(map: &Val, default: &Val) -> Option<Val> {
    match map.given_type.as_deref() {
        Some(Type::Map(element)) => {
            Unifier::for_values([default]).unify([&**element, &Type::of(default)])?;
            Some(cast(default, element))
        }
        Some(Type::Unknown) => Some(cast(default, &Type::Unknown)),
        _ => Some(default.clone()),
    }
}

/// Gives a function's result its type, if it is a collection whose items do not show that.
pub(super) fn typed(name: &str, arguments: &[Val], result: Val) -> Val {
    let first = arguments.first().and_then(|first| first.given_type.as_deref());
    let are_alike = || arguments.iter().all(|argument| argument.given_type.as_deref().is_some_and(is_collection));
    let given = match (name, first) {
        ("split" | "compact" | "sort" | "cidrsubnets" | "formatlist", _) | ("keys", Some(Type::Map(_))) => {
            Type::list(Type::String)
        }
        ("one", Some(Type::List(element) | Type::Set(element))) if result.is_null() => return cast(&result, element),
        ("one", Some(Type::Unknown)) => return cast(&result, &Type::Unknown),
        ("range", _) => Type::list(Type::Number),
        ("values", Some(Type::Map(element))) | ("reverse", Some(Type::Set(element))) => Type::List(element.clone()),
        ("distinct" | "slice" | "reverse", Some(list @ Type::List(_))) => list.clone(),
        ("concat", Some(list @ Type::List(_))) if arguments.iter().all(may_be_list) => list.clone(),
        ("merge", Some(map @ Type::Map(element))) if element.is_primitive() && are_alike() => {
            if arguments.iter().any(|other| other.given_type.as_deref() != Some(map)) {
                return result;
            }
            map.clone()
        }
        // Whether these give a list or a tuple, a map or an object, is not followed any further.
        ("concat" | "merge" | "zipmap" | "keys" | "values" | "slice" | "reverse", _)
            if arguments.iter().any(|argument| argument.given_type.as_deref().is_some_and(is_collection)) =>
        {
            Type::Unknown
        }
        ("setproduct" | "chunklist" | "regexall", _) => Type::Unknown,
        _ => return result,
    };
    if matches!(result.data, Data::List(_) | Data::Map(_)) { result.of_type(given) } else { result }
}

fn is_collection(given: &Type) -> bool {
    matches!(given, Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Unknown)
}
