//! The selectors do not leave each group enough machines of the inventory.

use std::collections::BTreeMap;

use super::{Anywhere, Defined, Faults, Outcome, REFUSED, Route};
use crate::model::Selector;
use crate::model::anywhere::MachineGroup;
use crate::syntax::{Node, Truth};

/// The groups that pick their machines by one set of labels.
struct Demand<'a> {
    selector: Node<'a>,
    groups: Vec<MachineGroup<'a>>,
}

impl Demand<'_> {
    fn takes(&self, row: Node<'_>) -> Truth {
        Selector::of_map(self.selector).matches(row.get("labels"))
    }
}

pub(super) fn check(anywhere: &Anywhere, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let mut demands: BTreeMap<_, Demand<'_>> = BTreeMap::new();
    for group in anywhere.groups() {
        let selectors = group.hardware_selectors().map(|selector| {
            let pairs: BTreeMap<_, _> = selector.entries().map(|(key, value)| (key.masked(), value.masked())).collect();
            (pairs, selector)
        });
        for (pairs, selector) in selectors.filter(|(pairs, _)| !pairs.is_empty()).collect::<BTreeMap<_, _>>() {
            demands.entry(pairs).or_insert(Demand { selector, groups: Vec::new() }).groups.push(group);
        }
    }
    for row in anywhere.hardware() {
        let mut takers = demands.values().filter(|demand| demand.takes(row).is_yes());
        if let Some((first, second)) = takers.next().zip(takers.next()) {
            let fault = format!(
                "the machine matches two selectors, one of {} and one of {}",
                first.groups[0].label(),
                second.groups[0].label()
            );
            let place = row.get("labels").place().via(first.selector.place(), "one selector");
            faults.between(&place, &second.selector.place(), fault, "give each machine the label of one group");
        }
    }
    if let Some(before) = defined.before.and_then(|before| before.anywhere()) {
        demands.values().for_each(|demand| check_growth([before, anywhere], demand, faults));
    } else if !defined.is_running() && anywhere.has_whole_inventory {
        demands.values().for_each(|demand| check_demand(anywhere, demand, faults));
    }
}

fn check_growth([old, new]: [&Anywhere; 2], demand: &Demand<'_>, faults: &mut Faults<'_>) {
    let growth = |group: &MachineGroup<'_>| {
        let was = old.same_group(group).map_or(Some(0), |earlier| earlier.count())?;
        Some(group.count()?.saturating_sub(was)).filter(|more| *more > 0 && group.name().is_some())
    };
    let Some(group) = demand.groups.iter().find(|group| growth(group).is_some()) else { return };
    let more = demand.groups.iter().filter_map(growth).fold(0, i64::saturating_add);
    if new.lacks_spares(old, demand.selector, more) {
        faults.by(Outcome::warning("it is refused unless such machines are registered already")).between(
            &group.node.get("count").place(),
            &demand.selector.key_place(),
            format!(
                "the change takes {more} more of the selector's machines, and the hardware file shows fewer to spare"
            ),
            "add rows with this label to the hardware file",
        );
    }
}

fn check_demand(anywhere: &Anywhere, demand: &Demand<'_>, faults: &mut Faults<'_>) {
    let matching = anywhere.hardware().filter(|row| !demand.takes(*row).is_no()).count() as i64;
    let counts = || demand.groups.iter().filter_map(|group| Some((group, group.count()?)));
    let together = counts().fold(0, |sum: i64, (_, count)| sum.saturating_add(count));
    let (outcome, group, fault) = match counts().max_by_key(|(_, count)| *count) {
        Some((group, count)) if count > matching => {
            let spare = Outcome::warning("it is refused unless the management cluster has the rest to spare");
            let outcome = match anywhere.route {
                Route::Cli if anywhere.inventory.is_empty() => {
                    Outcome::warning("it is refused unless the file is filled first")
                }
                Route::Cli => REFUSED,
                _ => spare,
            };
            (outcome, group, format!("{} needs {count}", group.label()))
        }
        Some((group, _)) if together > matching => {
            let outcome =
                Outcome::warning("the CLI lets it pass, and creation stalls unless more machines are registered");
            (outcome, group, format!("the groups that share it need {together} together"))
        }
        _ => return,
    };
    let fault = format!("the selector matches {matching} of the machines, and {fault}");
    let place = demand.selector.entries().next().map_or(demand.selector, |(_, value)| value).place();
    let place = place.via(demand.selector.key_place(), "the selector");
    faults.by(outcome).between(
        &place,
        &group.node.get("count").place(),
        fault,
        "add rows with this label to the hardware file, or lower `count`",
    );
}
