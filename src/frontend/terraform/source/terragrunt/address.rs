//! A unit's `source`, in the words of a `module` block.

use std::path::Path;

use path_clean::PathClean;

use crate::syntax::Place;
use crate::syntax::hcl::{Attribute, Block, Body, Expr, Form};

/// The block that would call the same module from the unit's folder.
pub(super) fn module_block(source: &str, version: &str, written: &Place, folder: &Path, head: &Place) -> Block {
    let (source, version) = respelled(source, version, folder);
    let attribute = |name: &str, text: String| Attribute {
        name: name.to_owned(),
        value: Expr { form: Form::Text(text.into()), place: written.clone() },
    };
    let label = folder.file_name().unwrap_or_default().to_string_lossy().replace(['.', ' '], "_");
    Block {
        kind: "module".to_owned(),
        labels: vec![label],
        body: Body { attributes: vec![attribute("source", source), attribute("version", version)], blocks: Vec::new() },
        header: head.clone(),
        end: 0,
    }
}

fn respelled(source: &str, version: &str, folder: &Path) -> (String, String) {
    if let Some(rest) = source.strip_prefix("tfr://") {
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let named = url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "version");
        let address = address.trim_start_matches('/').trim_end_matches("//.");
        return (address.to_owned(), named.map_or_else(|| version.to_owned(), |(_, version)| version.into_owned()));
    }
    // Terragrunt takes a path with no `./` before it, and an absolute one.
    let first = source.split('/').next().unwrap_or_default();
    let is_remote = !Path::new(source).is_absolute() && !first.starts_with('.') && first.contains(['.', ':', '@']);
    if is_remote {
        return (source.to_owned(), String::new());
    }
    let path = folder.join(source.replace("//", "/")).clean();
    let relative = pathdiff::diff_paths(&path, folder).unwrap_or(path);
    (format!("./{}", relative.to_string_lossy()), String::new())
}

/// The name of the folder that an address leads to: `eks` for `git::https://host/modules.git//aws/eks?ref=v1`.
pub(super) fn last_name(source: &str) -> String {
    let path = source.split('?').next().unwrap_or_default().trim_end_matches('/');
    path.rsplit('/').next().unwrap_or_default().trim_end_matches(".git").to_owned()
}
