//! All that a project builds, for the trial of a repair.

use super::world::World;
use crate::finding::{Built, Form, Product};
use crate::frontend::{Shelves, Survey};
use crate::model::{Definition, Object, Release};

pub(super) fn add(built: &mut Built, survey: &Survey<'_>, shelves: &Shelves<'_>) {
    let project = survey.project;
    let scopes = World::new(survey, shelves).visit(
        |_| true,
        |planned, scope, _| {
            let scope_name = format!("{} {}", planned.folder().display(), planned.names.join(" "));
            let objects = scope.applied.objects.iter().map(|object| of_object(object, &scope_name));
            // The objects of a rendered chart show all that its values do.
            let unrendered = scope.applied.releases.iter().filter(|release| !release.rendered);
            objects.chain(unrendered.map(|release| of_release(release, &scope_name))).collect::<Vec<_>>()
        },
    );
    built.products.extend(scopes.into_iter().flatten());
    for cluster in &survey.clusters {
        if let Definition::Eksctl(value) = &cluster.definition {
            built.products.push(Product {
                group: format!("{} ClusterConfig", cluster.place.path().unwrap_or(&project.extent.root).display()),
                name: cluster.name().unwrap_or_default().to_owned(),
                label: cluster.label().unwrap_or_default(),
                form: Form::Custom,
                value: value.clone(),
            });
        }
    }
    let terraform = project.entries().iter().filter(|entry| matches!(entry.extension(), "tf" | "tofu"));
    built.terraform.extend(terraform.filter_map(|entry| project.source(entry).ok()));
}

fn of_object(object: &Object, scope: &str) -> Product {
    let is_built_in = !object.group().contains('.') || object.group().ends_with(".k8s.io");
    Product {
        group: format!("{scope} {} {}", object.kind(), object.possible),
        name: format!("{}/{}", object.namespace().unwrap_or_default(), object.name().unwrap_or_default()),
        label: object.label(),
        form: if is_built_in { Form::BuiltIn } else { Form::Custom },
        value: object.value.clone(),
    }
}

fn of_release(release: &Release, scope: &str) -> Product {
    Product {
        group: format!("{scope} release"),
        name: release.label.clone(),
        label: release.label.clone(),
        form: Form::Release,
        value: release.values.clone(),
    }
}
