//! The intrinsic functions, as far as the templates settle them.

use ipnet::Ipv4Net;

use super::stacks::Stacks;
use super::template::{call, long_call, substitutions};
use crate::frontend::infrastructure::{Origin, Term};
use crate::syntax::{Node, Place, Shape, Truth, Value};

/// `Fn::Cidr` makes no more.
const MAX_SUBNETS: usize = 256;

fn item(list: Node<'_>, at: usize) -> Node<'_> {
    list.items().nth(at).unwrap_or(Node::unknown())
}

/// The resource and the attribute that a `Fn::GetAtt` names.
pub(super) fn attribute(argument: Node<'_>) -> Option<(&str, &str)> {
    match argument.written() {
        Some(text) => text.split_once('.'),
        None => Some((item(argument, 0).written()?, item(argument, 1).written().unwrap_or_default())),
    }
}

/// What was chosen by these is as uncertain as they are.
fn chosen_by(term: Term, keys: &[Term]) -> Term {
    match keys.iter().map(Term::place).find(Place::is_assumed) {
        Some(default) => term.moved(&|place| place.via(default.clone(), "chooses it")),
        None => term,
    }
}

impl<'t> Stacks<'t> {
    pub(super) fn evaluate(&self, stack: usize, node: Node<'t>) -> Term {
        self.budget.step(node, || self.call_or_walk(stack, node, call(node)))
    }

    /// The argument of the function that `node` calls.
    pub(super) fn argument(&self, stack: usize, node: Node<'t>, argument: Node<'t>) -> Term {
        match node.tag() {
            Some(_) => self.call_or_walk(stack, node, long_call(node)),
            None => self.evaluate(stack, argument),
        }
    }

    fn call_or_walk(&self, stack: usize, node: Node<'t>, call: Option<(&str, Node<'t>)>) -> Term {
        let unknown = || Term::unknown(node.place());
        match call {
            Some((name, argument)) => self.apply(stack, node, name, argument).unwrap_or_else(unknown),
            // A macro may add anything beside its own key.
            None if node.entries().any(|(key, _)| key.written().is_some_and(|key| key.starts_with("Fn::"))) => {
                unknown()
            }
            None => Term::of(node, |inner| self.evaluate(stack, inner)),
        }
    }

    fn apply(&self, stack: usize, node: Node<'t>, name: &str, argument: Node<'t>) -> Option<Term> {
        let nth = |at| self.evaluate(stack, item(argument, at));
        let place = node.place();
        Some(match name {
            "Ref" => self.reference(stack, argument.written()?, place),
            "GetAtt" => attribute(argument).and_then(|(id, name)| self.get_attribute(stack, id, name, place))?,
            "Join" => self.budget.join(node, &nth(0), nth(1)),
            "Sub" => self.substitute(stack, argument)?,
            "Split" => nth(1).split(&nth(0).known()?),
            "Select" => {
                let index = nth(0);
                chosen_by(Some(nth(1).get(&index.known()?)).filter(|item| !item.is_null())?, &[index])
            }
            "FindInMap" => {
                let keys = [0, 1, 2].map(nth);
                let mappings = self.all[stack].template.section("Mappings");
                let found = keys.iter().try_fold(mappings, |map, key| Some(map.get(&key.known()?)))?;
                let found = self.evaluate(stack, Some(found).filter(|found| found.is_set())?);
                chosen_by(found.moved(&|own| own.via(place.clone(), "used here")), &keys)
            }
            "Cidr" => {
                let keys = [0, 1, 2].map(nth);
                let (block, count): (Ipv4Net, usize) = (keys[0].known()?.parse().ok()?, keys[1].known()?.parse().ok()?);
                let nets = block.subnets(32u8.checked_sub(keys[2].known()?.parse().ok()?)?).ok()?;
                let nets = nets.take(count.min(MAX_SUBNETS)).map(|net| Term::text(&net.to_string(), place.clone()));
                chosen_by(Term::List(nets.collect(), place.clone()), &keys)
            }
            "If" => match self.condition(stack, item(argument, 0)) {
                Truth::Yes => nth(1),
                Truth::No => nth(2),
                Truth::Unknown => return None,
            },
            "ImportValue" => {
                let name = self.argument(stack, node, argument);
                match name.known().and_then(|name| self.export(stack, name)) {
                    Some((exporter, value)) => chosen_by(self.evaluate(exporter, value), &[name]),
                    None => Term::Unknown(Origin::Input(name.identity()), place),
                }
            }
            "ToJsonString" => Term::Encoded(Box::new(self.argument(stack, node, argument))),
            _ => return None,
        })
    }

    fn reference(&self, stack: usize, name: &str, place: Place) -> Term {
        let own = &self.all[stack];
        if name == "AWS::NoValue" {
            return Term::Scalar(Value::null(place));
        }
        if let Some(&resource) = own.resources.get(name) {
            return Term::Unknown(Origin::Resource(resource), place);
        }
        let unknown = Term::Unknown(Origin::Input(format!("{stack}/{name}")), place.clone());
        let Some(parameter) = own.parameters.get(name) else { return unknown };
        let kind = parameter.get("Type").written().unwrap_or_default();
        // Such a parameter is given the name of its value.
        if kind.starts_with("AWS::SSM::") || parameter.get("NoEcho").is("true").is_yes() {
            let default = parameter.get("Default");
            if !kind.starts_with("AWS::SSM::") {
                default.conceal();
            }
            return match default.is_absent() {
                true => unknown,
                false => unknown.moved(&|own| own.via(default.place(), "the parameter's default")),
            };
        }
        let caller = own.caller.map(|caller| &self.declared[caller]);
        let given = caller.map(|caller| (caller.stack, caller.body.at("Properties.Parameters").get(name)));
        let value = match (given.filter(|(_, given)| !given.is_absent()), parameter.get("Default")) {
            (Some((outer, given)), _) => self.evaluate(outer, given),
            (None, default) if default.is_absent() => return unknown,
            (None, default) => self.evaluate(stack, default).moved(&Place::assumed),
        };
        // Every parameter is text, however it is written.
        let value = value.known().map_or(value.clone(), |text| Term::text(&text, value.place()));
        let is_list = kind.starts_with("List<") || kind == "CommaDelimitedList";
        let value = if is_list { value.split(",") } else { value };
        value.moved(&|own| own.via(place.clone(), "used here"))
    }

    fn get_attribute(&self, stack: usize, id: &str, name: &str, place: Place) -> Option<Term> {
        let at = *self.all[stack].resources.get(id)?;
        let resource = &self.declared[at];
        if let Some((inner, output)) = resource.inner.zip(name.strip_prefix("Outputs.")) {
            return Some(self.evaluate(inner, self.all[inner].outputs.get(output)?.get("Value")));
        }
        let written = resource.body.at("Properties.CidrBlock");
        Some(match name {
            "CidrBlock" if written.is_set() => self.evaluate(stack, written),
            // These name the resource, as its `Ref` does.
            "Arn" | "GroupId" | "InternetGatewayId" | "LaunchTemplateId" | "RouteTableId" | "SubnetId" | "VpcId" => {
                Term::Unknown(Origin::Resource(at), place)
            }
            _ => Term::Unknown(Origin::Input(format!("{at}.{name}")), place),
        })
    }

    fn substitute(&self, stack: usize, argument: Node<'t>) -> Option<Term> {
        let is_list = argument.literal_shape() == Shape::List;
        let (text, variables) =
            if is_list { (item(argument, 0), item(argument, 1)) } else { (argument, Node::unset()) };
        let (place, mut parts) = (text.place(), Vec::new());
        for (before, name) in substitutions(text.written()?) {
            parts.push(Term::text(before, place.clone()));
            let Some(name) = name else { continue };
            parts.push(self.budget.step(variables, || match name.split_once('.') {
                _ if variables.get(name).is_set() => self.evaluate(stack, variables.get(name)),
                Some((id, name)) => {
                    self.get_attribute(stack, id, name, place.clone()).unwrap_or(Term::unknown(place.clone()))
                }
                None => self.reference(stack, name, place.clone()),
            }));
        }
        Some(Term::join(parts, place))
    }

    /// Whether the condition that `name` names holds. A parameter's default settles none.
    pub(super) fn condition(&self, stack: usize, name: Node<'t>) -> Truth {
        let written = name.written().and_then(|name| self.all[stack].conditions.get(name));
        written.map_or(Truth::Unknown, |&written| self.truth(stack, written))
    }

    fn truth(&self, stack: usize, node: Node<'t>) -> Truth {
        let verdict = self.budget.step(node, || {
            let each = |list: Node<'t>| list.items().map(|inner| self.truth(stack, inner));
            let truth = match call(node) {
                Some(("Equals", sides)) => {
                    let sides = [0, 1].map(|at| self.evaluate(stack, item(sides, at)));
                    match sides.map(|side| side.known().filter(|_| !side.place().is_assumed())) {
                        [Some(left), Some(right)] => (left == right).into(),
                        _ => Truth::Unknown,
                    }
                }
                Some(("Not", list)) => !Truth::all(each(list)),
                Some(("And", list)) => Truth::all(each(list)),
                Some(("Or", list)) => Truth::any(each(list)),
                Some(("Condition", name)) => self.condition(stack, name),
                _ => node.bool().map_or_else(|| self.condition(stack, node.get("Condition")), Truth::from),
            };
            match truth {
                Truth::Unknown => Term::unknown(node.place()),
                known => Term::Scalar(Value::bool(known.is_yes(), node.place())),
            }
        });
        verdict.value().node().bool().map_or(Truth::Unknown, Truth::from)
    }
}
