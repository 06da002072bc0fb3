//! Which Ingresses and Services get a load balancer of AWS's, and with what defaults.

use std::cell::OnceCell;

use super::load_balancer::{AlbClass, Listener, annotation};
use crate::model::scope::inventory::{Found, Lookup};
use crate::model::{ALB_PREFIX, Alb, CLASS_ANNOTATION, Controller, Install, Installs, Nlb, Object, Routes, Scope};
use crate::syntax::{Node, Place, Truth};

/// No more members of a group are compared across scopes, so that the time stays linear.
const MOST_MEMBERS: usize = 32;

/// The controller's `--default-target-type`.
pub(crate) enum DefaultTargets {
    /// The tree shows that it is `instance`, at this place.
    Instance(Place),
    /// The tree shows that it is `ip`, or may be.
    Ip,
    NotShown,
}

/// The load balancers that a scope's Ingresses and Services get.
#[derive(Clone, Copy)]
pub(crate) struct Balancers<'s, 'a> {
    scope: &'s Scope<'a>,
}

impl<'s, 'a> Balancers<'s, 'a> {
    pub(crate) fn of(scope: &'s Scope<'a>) -> Self {
        Self { scope }
    }

    /// The Ingresses that get an Application Load Balancer.
    pub(crate) fn albs(self) -> Vec<Alb<'a>> {
        self.albs_among(Routes::of(self.scope).ingresses().chain(self.scope.applied.chart_objects("Ingress")))
    }

    fn albs_among(self, ingresses: impl Iterator<Item = &'a Object>) -> Vec<Alb<'a>> {
        let default = OnceCell::new();
        let class_of = |ingress: &'a Object| {
            let (annotated, name) =
                (ingress.annotations().get(CLASS_ANNOTATION), ingress.spec().get("ingressClassName"));
            // The annotation wins, and brings no parameters.
            if annotated.is_set() {
                return annotated
                    .is("alb")
                    .is_yes()
                    .then(|| AlbClass { params: Node::unset(), is_auto_mode: self.may_serve_by_auto_mode() });
            }
            match name.str_or("")? {
                "" => *default.get_or_init(|| self.agreed_class(&self.scope.default_classes("IngressClass"))),
                name => self.alb_class(name),
            }
        };
        ingresses.filter_map(|ingress| Some(Alb { ingress, class: class_of(ingress)? })).collect()
    }

    /// With those that charts get a load balancer's annotations for.
    pub(crate) fn services(self) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.scope.applied.of_kind("", "Service").chain(self.scope.applied.chart_objects("Service"))
    }

    pub(crate) fn nlbs(self) -> impl Iterator<Item = Nlb<'a>> + use<'a> {
        self.services().map(|service| Nlb { service }).filter(|nlb| match nlb.service.spec().get("type").str() {
            Some("LoadBalancer") if nlb.class().is_absent() => true,
            Some(_) => nlb.is_claimed().is_yes(),
            None => nlb.service.spec().get("type").is_absent() && nlb.is_claimed().is_yes(),
        })
    }

    fn alb_class(self, name: &'a str) -> Option<AlbClass<'a>> {
        let classes = self.scope.alternatives("IngressClass", name)?;
        if !classes.is_empty() {
            return self.agreed_class(&classes);
        }
        // The controller's chart makes the class, and its parameters if it is given any.
        let mut charts = Installs::of(self.scope).installs(Controller::LoadBalancer);
        charts.retain(|install| {
            matches!(install, Install::Chart(_))
                && install.values().get("ingressClass").str_or("alb").unwrap_or("alb") == name
        });
        let given = |install: &Install<'a>| install.values().get("ingressClassParams");
        let params = match charts.as_slice() {
            [] if name != "alb" => return None,
            _ if ["IngressClass", "IngressClassParams"]
                .iter()
                .any(|kind| self.scope.facts.lists_object(kind, None, Some(name))) =>
            {
                Node::unknown()
            }
            [chart] if given(chart).get("name").is_absent() => given(chart).get("spec"),
            _ if charts.iter().all(|chart| given(chart).is_absent()) => Node::unset(),
            _ => Node::unknown(),
        };
        Some(AlbClass { params, is_auto_mode: self.may_serve_by_auto_mode() })
    }

    /// For a class that the tree does not hold.
    fn may_serve_by_auto_mode(self) -> Truth {
        let may_be_auto = self.scope.clusters.iter().any(|cluster| !cluster.in_auto_mode().is_no());
        if may_be_auto && Installs::of(self.scope).installs(Controller::LoadBalancer).is_empty() {
            Truth::Unknown
        } else {
            Truth::No
        }
    }

    /// What holds whichever of these IngressClasses is the cluster's.
    fn agreed_class(self, classes: &[&'a Object]) -> Option<AlbClass<'a>> {
        let controller = classes.first()?.spec().get("controller").str()?;
        let is_auto_mode = controller == "eks.amazonaws.com/alb";
        if !(is_auto_mode || controller == "ingress.k8s.aws/alb")
            || classes.iter().any(|class| !class.spec().get("controller").is(controller).is_yes())
        {
            return None;
        }
        let named = |class: &'a Object| {
            self.scope.alternatives("IngressClassParams", class.spec().at("parameters.name").str()?)
        };
        let params = match classes {
            _ if classes.iter().all(|class| class.spec().get("parameters").is_absent()) => Node::unset(),
            [class] if let Some(&[params]) = named(class).as_deref() => params.spec(),
            _ => Node::unknown(),
        };
        Some(AlbClass { params, is_auto_mode: is_auto_mode.into() })
    }

    pub(crate) fn default_targets(self) -> DefaultTargets {
        let mut shown = DefaultTargets::NotShown;
        for install in Installs::of(self.scope)
            .installs(Controller::LoadBalancer)
            .into_iter()
            .filter(|install| !matches!(install, Install::Stated(_)))
        {
            let setting = install.setting("defaultTargetType", "--default-target-type");
            if setting.node().str_or("instance") != Some("instance") {
                return DefaultTargets::Ip;
            }
            // Another scope's controller is this cluster's only if both are bound to it.
            if !self.scope.clusters.is_empty()
                || Installs::of(self.scope).own_installs().any(|(own, _)| own == Controller::LoadBalancer)
            {
                shown = DefaultTargets::Instance(if setting.node().is_set() {
                    setting.node().place()
                } else {
                    install.place()
                });
            }
        }
        shown
    }

    fn members(self, group: &'a str) -> impl Iterator<Item = Found<'a>> + use<'a> {
        let key = |ingress: &'a Object| {
            (ingress.kind() == "Ingress").then(|| annotation(ingress, ALB_PREFIX, "group.name").written())?
        };
        self.scope.inventory.look_up(Lookup::GroupMember, key, group)
    }

    /// Whether an Ingress of any scope that might share the cluster names this group and may listen with HTTPS.
    pub(crate) fn has_secure_member(self, group: &'a str, port: i64) -> bool {
        let members =
            self.members(group).map(|(_, ingress)| ingress).chain(self.scope.applied.chart_objects("Ingress"));
        members.enumerate().any(|(count, ingress)| {
            let plain = Alb { ingress, class: AlbClass { params: Node::unset(), is_auto_mode: Truth::No } };
            let is_secure = |all: Vec<Listener>| all.iter().any(|listener| listener.is_secure && listener.port == port);
            count >= MOST_MEMBERS || plain.listeners().is_none_or(is_secure)
        })
    }

    /// The members of a group in the scopes that come before this one and have its cluster's definition.
    /// A scope that has an Ingress of the same name as one of these is an alternative to this one.
    pub(crate) fn earlier_members(self, group: &'a str) -> Vec<Alb<'a>> {
        let is_other = |(home, _): &Found<'a>| !std::ptr::eq(*home, self.scope.applied);
        let mut found: Vec<_> = self
            .members(group)
            .take(MOST_MEMBERS)
            .take_while(|found| !self.scope.clusters.is_empty() && is_other(found))
            .collect();
        let has_copy = |ingress: &Object| {
            ingress.name().is_none_or(|name| self.scope.applied.called("Ingress", name).next().is_some())
        };
        let alternatives: Vec<_> =
            found.iter().filter(|(_, ingress)| has_copy(ingress)).map(|&(home, _)| home).collect();
        found.retain(|(home, ingress)| {
            !ingress.possible && !alternatives.iter().any(|other| std::ptr::eq(*other, *home))
        });
        self.albs_among(found.into_iter().map(|(_, ingress)| ingress))
    }
}
