//! Finding the controllers that a scope, its neighbours or its cluster's definition install.

use crate::model::{Applied, COMPUTE_TYPE, Cluster, Controller, FargateSelector, Install, Scope, Sought, Workload};
use crate::syntax::{Place, Truth, Value};

/// More installs of one controller than this are alternatives that tell nothing further.
const MOST_INSTALLS: usize = 64;

/// Where in its scope a controller is installed.
#[derive(Clone, Copy, Debug)]
pub(in crate::model) enum Position {
    Release(usize),
    Object(usize),
}

impl Applied {
    fn controller_positions(&self) -> &[(Controller, Position)] {
        self.indexes.controllers.get_or_init(|| {
            let charts = self.releases.iter().enumerate().filter(|(_, release)| !release.rendered);
            let charts = charts.filter_map(|(at, release)| {
                Some((Controller::named(release.chart.node().str()?)?, Position::Release(at)))
            });
            let objects = self.objects.iter().enumerate();
            charts
                .chain(objects.filter_map(|(at, object)| Some((Controller::run_by(object)?.0, Position::Object(at)))))
                .collect()
        })
    }

    /// The controllers that it installs, each with whether it is certain to.
    fn controllers(&self) -> impl Iterator<Item = (Controller, Install<'_>, bool)> {
        self.controller_positions().iter().filter_map(|&(controller, position)| match position {
            Position::Release(at) => {
                Some((controller, Install::Chart(&self.releases[at]), !self.releases[at].possible))
            }
            Position::Object(at) => {
                let object = &self.objects[at];
                Some((
                    controller,
                    Install::Pods(Workload::of(object)?, Controller::run_by(object)?.1),
                    !object.possible,
                ))
            }
        })
    }
}

impl Cluster {
    fn controllers(&self) -> impl Iterator<Item = (Controller, Install<'_>)> {
        let addons =
            self.addons.iter().filter_map(|addon| Some((Controller::named(&addon.name.value)?, Install::Addon(addon))));
        addons.chain(self.karpenter.iter().map(|version| (Controller::Karpenter, Install::Stated(version))))
    }
}

/// The controllers of a scope's cluster.
#[derive(Clone, Copy)]
pub(crate) struct Installs<'s, 'a> {
    scope: &'s Scope<'a>,
}

impl<'s, 'a> Installs<'s, 'a> {
    pub(crate) fn of(scope: &'s Scope<'a>) -> Self {
        Self { scope }
    }

    /// The controllers that this scope's own files are certain to install.
    pub(crate) fn own_installs(self) -> impl Iterator<Item = (Controller, Install<'a>)> + use<'a> {
        let applied = self.scope.applied.controllers().filter(|&(_, _, is_certain)| is_certain);
        let defined = self.scope.defines.iter().flat_map(|cluster| cluster.controllers());
        applied.map(|(controller, install, _)| (controller, install)).chain(defined)
    }

    /// All that may put this controller into the scope's cluster. What the scope installs itself hides its neighbours'.
    pub(crate) fn installs(self, wanted: Controller) -> Vec<Install<'a>> {
        let of = |applied: &'a Applied| {
            applied.controllers().filter(move |&(controller, ..)| controller == wanted).map(|(_, install, _)| install)
        };
        let mut found: Vec<_> = of(self.scope.applied).take(MOST_INSTALLS).collect();
        if found.is_empty() {
            for part in self.scope.inventory.0 {
                let installs_any = |&home: &usize| !part.scopes[home].controller_positions().is_empty();
                let homes = part.installing.get_or_init(|| (0..part.scopes.len()).filter(installs_any).collect());
                found.extend(homes.iter().flat_map(|&home| of(part.scopes[home])).take(MOST_INSTALLS));
            }
        }
        let defined = self.scope.clusters.iter().flat_map(|cluster| cluster.controllers());
        found.extend(defined.filter(|&(controller, _)| controller == wanted).map(|(_, install)| install));
        let stated = self.scope.facts.installed.iter().filter(|(name, _)| Controller::named(name) == Some(wanted));
        found.extend(stated.map(|(_, version)| Install::Stated(version)));
        found
    }

    /// It is absent only from a cluster that the tree defines, and of which every part was read.
    pub(crate) fn has_controller(self, controller: Controller) -> Truth {
        let is_hidden = self.scope.inventory.doubts(Sought::Anywhere)
            || !self.scope.has_whole_cluster()
            || !self.scope.cluster_is(|cluster| cluster.has_unknown_addons.into()).is_no();
        Truth::from(!self.installs(controller).is_empty()) | if is_hidden { Truth::Unknown } else { Truth::No }
    }

    /// The selector that is certain to send a controller's pods to Fargate.
    pub(crate) fn install_on_fargate(
        self,
        controller: Controller,
        install: Install<'a>,
    ) -> Option<&'a FargateSelector> {
        if let Install::Pods(workload, _) = install {
            return self.scope.on_fargate(workload);
        }
        let annotations = install.pod_values(controller).get("podAnnotations");
        let stays = annotations.get(COMPUTE_TYPE).is("ec2");
        let [key, name] = ["app.kubernetes.io/name", controller.name()].map(|text| Value::text(text, Place::default()));
        let labels = Value::map(vec![(key, name)], true, Place::default());
        self.scope.fargate_selector(|selector| !stays & selector.selects(install.namespace(), labels.node()))
    }
}
