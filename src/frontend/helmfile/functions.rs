//! What helmfile adds to Sprig (`pkg/tmpl/context_funcs.go`). All that would run a program or read a secret is unknown.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use path_clean::PathClean;

use crate::project::{PathKind, Project, Unreadable};
use crate::syntax::{self, Dialect, File, Stitched};
use crate::template::Param::{Any, Dict, String as Str, Whole};
use crate::template::{Evaluator, Failure, Function, Functions, Origin, Rank, Reading, Value};

const OWN: &[Function] = &[
    Function::unknowable("requiredEnv", &[Str]),
    Function::unknowable("exec", &[Str, Any]).and_more(Any),
    Function::unknowable("envExec", &[Any, Str, Any]).and_more(Any),
    Function::unknowable("fetchSecretValue", &[Str]),
    Function::unknowable("expandSecretRefs", &[Any]),
    Function::unknowable("readDirEntries", &[Str]),
    Function::hosted("readFile", &[Str]),
    Function::hosted("readDir", &[Str]),
    Function::hosted("isFile", &[Str]),
    Function::hosted("isDir", &[Str]),
    Function::new("get", &[Str, Any], |_, a| get(a)).and_more(Any).with_unknowns(),
    Function::new("getOrNil", &[Str, Any], |_, a| Ok(at_path(&a[0], &a[1]).unwrap_or_default())).with_unknowns(),
    Function::new("setValueAtPath", &[Str, Whole, Dict], |_, a| set_at_path(a[0].str(), &a[1], &a[2])),
    // It lays out as go-yaml 3 does, and keeps the last line end.
    Function::new("toYaml", &[Whole], |evaluator, a| {
        Ok(evaluator.render_string(&"{{ toYamlPretty . }}\n".into(), &a[0])?.into())
    })
    .with_unknowns(),
    Function::new("fromYaml", &[Str], |evaluator, a| from_yaml(evaluator, &a[0])).with_unknowns(),
];

pub(super) static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    let like_helm = ["include", "tpl", "required", "toYamlPretty"].into_iter();
    let like_helm = like_helm.filter_map(|name| Functions::helm().get(name)).map(std::slice::from_ref);
    like_helm.fold(Functions::sprig().with_alias("sprigGet", "get").with(OWN), Functions::with)
});

/// Whole numbers stay integers, unlike in Helm.
pub(super) fn value_of(node: syntax::Node<'_>) -> Value {
    Reading { rank: Rank::Given, keeps_integers: true, ..Reading::default() }.value(node)
}

/// `get PATH MAP` or `get PATH DEFAULT MAP`.
fn get(arguments: &[Value]) -> Result<Value, Failure> {
    match arguments {
        [path, map] => {
            at_path(path, map).ok_or_else(|| Failure::new(format!("map has no entry for key {:?}", path.str())))
        }
        [path, default, map] => Ok(at_path(path, map).unwrap_or_else(|| default.clone())),
        _ => Err(Failure::new("wrong number of args for get: want 2 or 3")),
    }
}

fn at_path(path: &Value, map: &Value) -> Option<Value> {
    if path.is_partial() {
        return Some(Value::unknown());
    }
    let mut keys = path.str().split('.').filter(|key| !key.is_empty());
    keys.try_fold(map.clone(), |value, key| if value.is_unknown() { Some(value) } else { value.as_map()?.look_up(key) })
}

/// It stores a copy, so that no map comes to hold itself.
fn set_at_path(path: &str, value: &Value, map: &Value) -> Result<Value, Failure> {
    let (above, key) = path.rsplit_once('.').unwrap_or(("", path));
    match at_path(&above.into(), map) {
        Some(inner) if inner.as_map().is_some() => inner.map().insert(key, value.deep_copy()),
        Some(inner) if inner.is_unknown() => {}
        _ => return Err(Failure::new("`setValueAtPath` finds no map at its path")),
    }
    Ok(map.clone())
}

fn from_yaml(evaluator: &mut Evaluator<'_>, string: &Value) -> Result<Value, Failure> {
    evaluator.spend(string.str().len() / 2)?;
    let mut text = Stitched::default();
    text.push_unquoted(string.str(), string.whole_origin().place().unwrap_or_default());
    let file = text.parse();
    if !file.faults.is_empty() {
        let is_certain = !string.is_partial() && !string.str().contains("{{");
        return if is_certain { Err(Failure::new("`fromYaml` is given no valid YAML")) } else { Ok(Value::unknown()) };
    }
    let value = file.documents(Dialect::Kustomize).next().map(value_of).unwrap_or_default();
    evaluator.spend_on_walk(&value)?;
    Ok(value)
}

/// Answers the functions that look at files. They see nothing outside the project.
pub(super) struct Files<'a> {
    pub(super) project: &'a Project,
    pub(super) folder: &'a Path,
    pub(super) looked_at: RefCell<BTreeSet<PathBuf>>,
}

impl Files<'_> {
    pub(super) fn answer(&self, function: &str, arguments: &[Value]) -> Result<Value, Failure> {
        let name = arguments.first().map_or("", Value::str);
        let path = self.folder.join(name).clean();
        let kind = match self.project.kind(&path) {
            Ok(kind) => Some(kind),
            Err(Unreadable::Missing) if !self.project.may_be_made(&path) => None,
            Err(_) => return Ok(Value::unknown()),
        };
        self.looked_at.borrow_mut().insert(path.clone());
        match (function, kind) {
            ("isFile", _) => Ok((kind == Some(PathKind::File)).into()),
            ("isDir", _) => Ok((kind == Some(PathKind::Folder)).into()),
            (_, None) => Err(Failure::new(format!("`{function}` is given a path that does not exist"))),
            ("readDir", _) => {
                let files = self.project.below(&path).iter().filter(|entry| entry.folder() == path);
                let named =
                    files.map(|entry| Path::new(name).join(entry.name()).clean().to_string_lossy().into_owned());
                Ok(Value::list(named.map(Value::from).collect()))
            }
            _ => {
                let source = self.project.entry(&path).and_then(|entry| self.project.source(&entry));
                let Ok(file) = source.map(File::unparsed) else { return Ok(Value::unknown()) };
                Ok(Value::from(file.text()).with_origin(Origin::of_file(&file, Rank::Template)))
            }
        }
    }
}
