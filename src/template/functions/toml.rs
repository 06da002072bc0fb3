//! TOML, in the layout of <https://github.com/BurntSushi/toml>, which Helm uses.

use toml_edit::{DocumentMut, Item};

use crate::template::{Data, Map, Text, Value, format};

pub(super) fn write(value: &Value) -> Value {
    let mut text = Text::default();
    match value.as_map() {
        Some(map) => table(&mut text, map, &mut Vec::new()),
        None => inline(&mut text, value),
    }
    text.into()
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { name.to_owned() } else { serde_json::Value::from(name).to_string() }
}

/// The maps of a value that is written under headers: a map, or a list of nothing but maps.
fn tables(value: &Value) -> Option<Vec<&Map>> {
    let all = value.as_list().unwrap_or(std::slice::from_ref(value));
    all.iter().map(Value::as_map).collect::<Option<Vec<_>>>().filter(|maps| !maps.is_empty())
}

fn table(text: &mut Text, map: &Map, path: &mut Vec<String>) {
    let entries = map.entries();
    for (name, entry) in entries.iter().filter(|(_, entry)| !entry.value.is_nil() && tables(&entry.value).is_none()) {
        text.pad(2 * path.len());
        text.push_str(&format!("{} = ", key(name)));
        inline(text, &entry.value);
        text.push_str("\n");
    }
    for (name, entry) in &entries {
        path.push(key(name));
        for inner in tables(&entry.value).unwrap_or_default() {
            let is_in_list = entry.value.as_list().is_some();
            if (is_in_list || path.len() == 1) && !text.as_str().is_empty() {
                text.push_str("\n");
            }
            text.pad(2 * (path.len() - 1));
            text.push_str(&if is_in_list {
                format!("[[{}]]\n", path.join("."))
            } else {
                format!("[{}]\n", path.join("."))
            });
            table(text, inner, path);
        }
        path.pop();
    }
}

fn inline(text: &mut Text, value: &Value) {
    match &value.data {
        Data::Text(string) => text.push_computed(&serde_json::Value::from(string.as_str()).to_string(), value),
        Data::Float(number) => {
            let digits = format::shortest(*number);
            text.push_computed(&if digits.contains(['.', 'e']) { digits } else { digits + ".0" }, value);
        }
        Data::List(list) => {
            text.push_str("[");
            for (index, item) in list.items.iter().enumerate() {
                text.push_str(if index > 0 { ", " } else { "" });
                inline(text, item);
            }
            text.push_str("]");
        }
        Data::Map(map) => {
            text.push_str("{");
            for (index, (name, entry)) in map.entries().iter().filter(|(_, entry)| !entry.value.is_nil()).enumerate() {
                text.push_str(&format!("{}{} = ", if index > 0 { ", " } else { "" }, key(name)));
                inline(text, &entry.value);
            }
            text.push_str("}");
        }
        _ => text.push(value),
    }
}

/// `None` if it is not TOML.
pub(super) fn read(string: &Value) -> Option<Value> {
    let document: DocumentMut = string.str().parse().ok()?;
    let whole = Item::Table(document.into_table()).into_value().ok()?;
    Some(convert(&whole, string))
}

fn convert(toml: &toml_edit::Value, string: &Value) -> Value {
    let value: Value = match toml {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => Data::Int64(*number.value()).into(),
        toml_edit::Value::Float(number) => Data::Float(*number.value()).into(),
        toml_edit::Value::Boolean(value) => (*value.value()).into(),
        toml_edit::Value::Datetime(_) => Value::unknown(),
        toml_edit::Value::Array(items) => Value::list(items.iter().map(|item| convert(item, string)).collect()),
        toml_edit::Value::InlineTable(entries) => {
            entries.iter().fold(Map::default(), |map, (key, value)| map.with(key, convert(value, string))).into()
        }
    };
    value.with_origin(string.origin.computed())
}
