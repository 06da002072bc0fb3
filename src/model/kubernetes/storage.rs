//! Claims for volumes, and the class and driver that serve each.

use crate::model::scope::inventory::Lookup;
use crate::model::{Controller, Object, Scope, Workload};
use crate::syntax::{Fact, Node, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Driver {
    Ebs,
    /// The EBS provisioner that is built into Auto Mode.
    AutoModeEbs,
    Efs,
}

impl Driver {
    pub(crate) fn named(provisioner: Node<'_>) -> Option<Self> {
        match provisioner.str()? {
            "ebs.csi.aws.com" | "kubernetes.io/aws-ebs" => Some(Self::Ebs),
            "ebs.csi.eks.amazonaws.com" => Some(Self::AutoModeEbs),
            "efs.csi.aws.com" => Some(Self::Efs),
            _ => None,
        }
    }

    /// The controller that must be installed for it, and the name of its CSIDriver object.
    pub(crate) fn controller(self) -> Option<(Controller, &'static str)> {
        match self {
            Self::Ebs => Some((Controller::Ebs, "ebs.csi.aws.com")),
            Self::Efs => Some((Controller::Efs, "efs.csi.aws.com")),
            Self::AutoModeEbs => None,
        }
    }
}

/// A PersistentVolumeClaim, an item of `volumeClaimTemplates`, or an ephemeral volume's template.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) owner: &'a Object,
    /// Its `metadata` and `spec`.
    pub(crate) node: Node<'a>,
}

impl<'a> Claim<'a> {
    pub(crate) fn of(object: &'a Object) -> Self {
        Self { owner: object, node: object.node() }
    }

    /// The claims that a workload makes for its pods.
    pub(crate) fn made_by(workload: Workload<'a>) -> impl Iterator<Item = Self> {
        let owner = workload.object;
        let ephemeral = workload.pod().get("volumes").items().map(|volume| volume.at("ephemeral.volumeClaimTemplate"));
        let templates = owner.spec().get("volumeClaimTemplates").items().chain(ephemeral);
        templates.filter(|node| node.is_set()).map(move |node| Self { owner, node })
    }

    pub(crate) fn spec(self) -> Node<'a> {
        self.node.get("spec")
    }

    pub(crate) fn class_name(self) -> Node<'a> {
        let annotated = self.node.at("metadata.annotations").get("volume.beta.kubernetes.io/storage-class");
        if annotated.is_set() { annotated } else { self.spec().get("storageClassName") }
    }

    /// The class's name, or the `spec` that lacks it.
    pub(crate) fn place(self) -> Place {
        self.class_name().place()
    }
}

/// The class from which a claim gets a new volume.
pub(crate) struct Provisioning<'a> {
    /// At the class's `provisioner`.
    pub(crate) driver: Fact<Driver>,
    /// `None` for `gp2`, which EKS makes.
    pub(crate) class: Option<&'a Object>,
}

impl<'a> Provisioning<'a> {
    /// The EBS driver ignores the letter case of the keys.
    pub(crate) fn parameter(&self, key: &str) -> Node<'a> {
        self.class.map_or(Node::unset(), |class| class.node().get("parameters").get_in_any_case(key))
    }
}

/// A scope's claims, and what serves them.
#[derive(Clone, Copy)]
pub(crate) struct Volumes<'s, 'a> {
    scope: &'s Scope<'a>,
}

impl<'s, 'a> Volumes<'s, 'a> {
    pub(crate) fn of(scope: &'s Scope<'a>) -> Self {
        Self { scope }
    }

    /// The claims that need a new volume: they name none, and none in the tree may be bound to them.
    pub(crate) fn dynamic_claims(self) -> impl Iterator<Item = Claim<'a>> {
        let claims = self.scope.applied.of_kind("", "PersistentVolumeClaim").map(Claim::of);
        claims
            .chain(self.scope.applied.workloads().flat_map(Claim::made_by))
            .filter(move |claim| self.is_dynamic(*claim))
    }

    pub(crate) fn is_dynamic(self, claim: Claim<'a>) -> bool {
        let class_of = |volume: &'a Object| {
            volume.is("", "PersistentVolume").then(|| volume.spec().get("storageClassName").str_or(""))
        };
        let has_volume = |class| self.scope.inventory.look_up(Lookup::VolumeClass, class_of, class).next().is_some();
        let name = claim.class_name();
        claim.spec().is_set()
            && claim.spec().get("volumeName").str_or("") == Some("")
            && claim.spec().get("selector").is_absent()
            && name.str() != Some("")
            && name.str_or("").is_some_and(|name| !has_volume(Some(name)) && !has_volume(None))
            && !self.scope.facts.lists_object("PersistentVolume", None, None)
    }

    pub(crate) fn default_storage_classes(self) -> Vec<&'a Object> {
        self.scope.default_classes("StorageClass")
    }

    /// `None` unless the claim's class is known to be one of AWS's drivers.
    pub(crate) fn provisioning(self, claim: Claim<'a>) -> Option<Provisioning<'a>> {
        let name = claim.class_name().str_or("")?;
        let classes = if name.is_empty() {
            self.default_storage_classes()
        } else {
            self.scope.alternatives("StorageClass", name)?
        };
        let driver = |class: &Object| Driver::named(class.node().get("provisioner"));
        let Some(&class) = classes.first() else {
            let is_built_in = name == "gp2" && self.scope.clusters.iter().all(|cluster| cluster.is_eks());
            return is_built_in.then(|| Provisioning { driver: Fact::by_default(Driver::Ebs), class: None });
        };
        let parameters = |class: &Object| class.node().get("parameters").to_json();
        let is_alike = |other: &&Object| driver(other) == driver(class) && parameters(other) == parameters(class);
        let driver = Fact::new(driver(class)?, class.node().get("provisioner").place());
        (!class.possible && classes[1..].iter().all(is_alike)).then_some(Provisioning { driver, class: Some(class) })
    }

    /// The driver of the volume that a claim names.
    pub(crate) fn bound_driver(self, claim: Claim<'a>) -> Option<Fact<Driver>> {
        let &[volume] = self.scope.alternatives("PersistentVolume", claim.spec().get("volumeName").str()?)?.as_slice()
        else {
            return None;
        };
        let (legacy, driver) = (volume.spec().get("awsElasticBlockStore"), volume.spec().at("csi.driver"));
        Some(if legacy.is_set() {
            Fact::new(Driver::Ebs, legacy.key_place())
        } else {
            Fact::new(Driver::named(driver)?, driver.place())
        })
    }
}
