//! A source that kustomize builds. Its options become `kustomize edit` commands on the folder's own kustomization
//! (`Build` in `util/kustomize/kustomize.go` of argoproj/argo-cd).

use std::path::Path;

use super::source::Source;
use crate::finding::Findings;
use crate::frontend::kustomize::{Kustomization, STRICT};
use crate::frontend::walk::Walk;
use crate::model::Release;
use crate::syntax::{Node, Value};

pub(super) fn objects(walk: &mut Walk<'_>, source: Source<'_>, folder: &Path) -> Vec<Value> {
    let options = source.fields.get("kustomize");
    let inputs = walk.kustomize.inputs(folder, vec![folder.to_owned()], options.get("components"));
    if !walk.route.reads(inputs, source.target) {
        return Vec::new();
    }
    let mut kustomization = Kustomization::open(walk.context, folder, &STRICT);
    for key in ["namePrefix", "nameSuffix", "namespace"] {
        kustomization.set(key, options.get(key));
    }
    for image in options.get("images").items().filter_map(image) {
        kustomization.put_named("images", image.node(), join_images);
    }
    for replicas in options.get("replicas").items() {
        kustomization.put_named("replicas", replicas, |_, new| {
            new.to_value().with(&["count"], Some(Release::typed_value(new.get("count"))))
        });
    }
    let findings = &mut walk.output.findings;
    if options.get("labelWithoutSelector").bool() == Some(true) {
        let labels = Value::null(options.place())
            .with(&["pairs"], Some(options.get("commonLabels").to_value()))
            .with(&["includeTemplates"], Some(options.get("labelIncludeTemplates").to_value()));
        kustomization.append("labels", [labels]);
    } else {
        add_pairs(&mut kustomization, options, "commonLabels", "forceCommonLabels", findings);
    }
    add_pairs(&mut kustomization, options, "commonAnnotations", "forceCommonAnnotations", findings);
    kustomization.append("patches", options.get("patches").items().map(Node::to_value));
    kustomization.add_components(options);
    kustomization.build().finish(&mut walk.output.applied, source.step, findings)
}

/// `kustomize edit add` refuses a key that the file has already, unless the option `force` is on.
fn add_pairs(
    kustomization: &mut Kustomization<'_>,
    options: Node<'_>,
    key: &str,
    force: &str,
    findings: &mut Findings,
) {
    let old = kustomization.get(key);
    let new = options.get(key);
    for (name, _) in new.entries().filter(|_| options.get(force).bool_or(false) == Some(false)) {
        if let Some(text) = name.str().filter(|text| old.get(text).is_set()) {
            let message = format!("the kustomization has `{text}` under `{key}` already, so Argo CD fails to add it");
            findings
                .under("build-fails")
                .error(name.place(), message)
                .related(old.get(text).key_place(), "the other one")
                .help(format!("keep one, or set `{force}: true`"));
        }
    }
    if new.is_set() {
        let merged = Release::merge_values(old, new);
        kustomization.set(key, merged.node());
    }
}

/// `old=new:tag` or `name:tag`, as an item of a kustomization's `images`.
fn image(item: Node<'_>) -> Option<Value> {
    let written = item.written()?;
    let (old, new) = written.split_once('=').unwrap_or(("", written));
    let (tagged, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, ""));
    let fields = [
        ("name", if old.is_empty() { name } else { old }),
        ("newName", if old.is_empty() { "" } else { name }),
        ("newTag", tag),
        ("digest", digest),
    ];
    let entries = fields.map(|(key, text)| (Value::text(key, item.place()), Value::text(text, item.place())));
    Some(Value::map(entries.into(), false, item.place()))
}

/// The new entry replaces the old one, but for the parts that it writes as `*`.
fn join_images(old: Node<'_>, new: Node<'_>) -> Value {
    let kept = |key: &str, part: Node<'_>| {
        let part = Some(part).filter(|part| key != "name" && part.written() == Some("*"))?;
        Some(old.get(key).or(Value::text("", part.place()).node()).to_value())
    };
    new.with_values(kept).unwrap_or_else(|| new.to_value())
}
