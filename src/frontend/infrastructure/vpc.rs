//! VPCs, their subnets, and where those lead.

use std::collections::{BTreeSet, HashSet};

use ipnet::IpNet;

use super::catalogue::{Catalogue, Entry, Referrers};
use super::{Kind, Links, Properties};
use crate::model::{Range, RangeRole, Subnet, Subnets, WayOut, is_private};
use crate::syntax::{Fact, HOLE, Place, Shape};

pub(super) struct Vpcs<'a> {
    catalogue: &'a Catalogue<'a>,
    blocks: Referrers<'a>,
    associations: Referrers<'a>,
    routes: Referrers<'a>,
    /// Something that is not followed may give any subnet a way to the registry.
    has_hidden_way_out: bool,
}

/// Whether a route may lead out of the private address space.
fn may_lead_out(route: Properties<'_>) -> bool {
    let destination = route.at("destinationCidrBlock|cidrBlock");
    // A route with no IPv4 destination is for IPv6 or a list of prefixes.
    destination.fact::<IpNet>().is_none_or(|net| !is_private(net.value))
}

impl<'a> Vpcs<'a> {
    /// With `is_partial`, something that is not read may add routes.
    pub(super) fn new(catalogue: &'a Catalogue<'a>, is_partial: bool) -> Self {
        let routes = catalogue.referrers(Kind::Route, "routeTableId", Kind::RouteTable);
        let may_serve_registry = |endpoint: Entry<'_>| {
            endpoint
                .at("serviceName")
                .masked()
                .is_none_or(|name| name.value.contains("ecr") || name.value.ends_with(HOLE))
        };
        let has_hidden_way_out = is_partial
            || routes.loose.iter().any(|route| may_lead_out(route.properties))
            || catalogue.all(Kind::OtherRouting).next().is_some()
            || catalogue.all(Kind::VpcEndpoint).any(may_serve_registry);
        Self {
            catalogue,
            blocks: catalogue.referrers(Kind::VpcBlock, "vpcId", Kind::Vpc),
            associations: catalogue.referrers(Kind::RouteTableAssociation, "subnetId", Kind::Subnet),
            routes,
            has_hidden_way_out,
        }
    }

    /// The known ranges of the VPCs that a cluster's network settings lead to, secondary ones too.
    pub(super) fn ranges(&self, settings: Properties<'_>) -> Vec<Range> {
        let of_subnets =
            self.catalogue.sources(settings, Kind::Subnet).filter_map(|subnet| subnet.at("vpcId").source());
        let vpcs: BTreeSet<_> = of_subnets.chain(settings.1.sources()).collect();
        let vpcs = vpcs.into_iter().filter_map(|position| self.catalogue.get(position, Kind::Vpc));
        let blocks = vpcs.flat_map(|vpc| std::iter::once(vpc).chain(self.blocks.of(vpc.position).iter().copied()));
        let nets = blocks.filter(|block| !block.resource.possible).filter_map(|block| block.at("cidrBlock").fact());
        nets.map(|net| Range::new(RangeRole::Vpc, net)).collect()
    }

    /// The subnets that a list of ids names.
    pub(super) fn subnets(&self, ids: Properties<'_>) -> Subnets {
        let mut subnets =
            Subnets { place: ids.0.place(), is_complete: ids.0.shape() == Shape::List, ..Subnets::default() };
        let mut seen = HashSet::new();
        for id in ids.each() {
            let before = subnets.known.len();
            // An item that is not known may stand for several, and so may a subnet whose count is not known.
            let mut is_one = matches!(id.1, Links::To(_));
            for subnet in self.catalogue.sources(id, Kind::Subnet).filter(|subnet| seen.insert(subnet.position)) {
                is_one &= !subnet.resource.possible;
                subnets.known.push(self.subnet(subnet));
            }
            if id.0.str().is_some() && id.1.sources().is_empty() {
                subnets.known.push(Subnet { place: id.0.place(), ..Subnet::default() });
            } else {
                subnets.is_complete &= is_one && subnets.known.len() > before;
            }
        }
        subnets
    }

    fn subnet(&self, subnet: Entry<'_>) -> Subnet {
        let (head, address) = (&subnet.resource.head, subnet.at("mapPublicIpOnLaunch"));
        Subnet {
            place: head.clone(),
            zone: subnet.at("availabilityZone|availabilityZoneId").fact(),
            is_found_by_id: false,
            way_out: self.way_out(subnet),
            gives_public_address: address.switch(false),
        }
    }

    /// `None` if it leads to a NAT gateway or the like, or that is not known.
    fn way_out(&self, subnet: Entry<'_>) -> Option<Fact<WayOut>> {
        let nowhere = |place: &Place| (!self.has_hidden_way_out).then(|| Fact::new(WayOut::Nowhere, place.clone()));
        // A stand-in names the table itself, so that it is known however many subnets there are.
        let table = match (subnet.at("ekslint.routeTableId"), self.associations.of(subnet.position)) {
            (own, _) if !own.is_unset() => own,
            (_, [only]) if !only.resource.possible => only.at("routeTableId"),
            // It takes the main table, which starts with no route out.
            (_, []) if self.associations.loose.is_empty() && !subnet.resource.exists => {
                self.catalogue.source(subnet.at("vpcId"), Kind::Vpc).filter(|vpc| !vpc.resource.exists)?;
                return nowhere(&subnet.resource.head);
            }
            _ => return None,
        };
        let table = self.catalogue.source(table, Kind::RouteTable)?;
        let inline = table.at("route|routes").each().map(|route| (route, false));
        let apart = self.routes.of(table.position).iter().map(|route| (route.properties, route.resource.possible));
        let outward: Vec<_> = inline.chain(apart).filter(|(route, _)| may_lead_out(*route)).collect();
        if outward.is_empty() && table.at("propagatingVgws").is_unset() {
            return nowhere(&table.resource.head);
        }
        let certain = outward.into_iter().filter(|(_, is_possible)| !is_possible);
        certain.into_iter().find_map(|(route, _)| {
            let (destination, gateway) = (route.at("destinationCidrBlock|cidrBlock"), route.at("gatewayId"));
            let is_internet = self.catalogue.source(gateway, Kind::InternetGateway).is_some()
                || gateway.0.str().is_some_and(|id| id.starts_with("igw-"));
            let is_default = destination.0.str() == Some("0.0.0.0/0");
            (is_internet && is_default).then(|| Fact::new(WayOut::InternetGateway, destination.0.place()))
        })
    }

    /// The subnets of each endpoint that has any.
    pub(super) fn endpoints(&self) -> Vec<Subnets> {
        let certain = self.catalogue.all(Kind::VpcEndpoint).filter(|endpoint| !endpoint.resource.possible);
        certain.map(|endpoint| self.subnets(endpoint.at("subnetIds"))).filter(|subnets| subnets.is_complete).collect()
    }
}
