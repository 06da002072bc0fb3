//! `count` and `for_each`: from a block to its instances.

use std::collections::BTreeMap;

use super::evaluate::{Declared, Evaluator, Instance, Owner};
use crate::frontend::terraform::language::{Data, Keys, Limit, Outcome, ResourceId, Val};
use crate::syntax::hcl::Block;

/// How many instances of modules and resources a root may have.
const MAX_INSTANCES: usize = 20_000;

pub(super) type Bindings = Vec<(String, Val)>;

/// One repetition of a block.
#[derive(Default)]
pub(super) struct Repeat {
    /// The instance of the module that the block is written in.
    pub(super) instance: usize,
    /// `count` or `each`.
    pub(super) bound: Bindings,
    pub(super) address: String,
    /// It stands for any number of them, perhaps none.
    pub(super) possible: bool,
}

/// What `each`, or the iterator of a `dynamic` block, stands for.
pub(super) fn each((key, value): (Val, Val)) -> Val {
    let place = key.place.clone();
    Data::map(BTreeMap::from([("key".to_owned(), key), ("value".to_owned(), value)]), Keys::Closed).at(&place)
}

impl Evaluator<'_> {
    /// What `TYPE.NAME` stands for. `None` if there is no such block.
    pub(super) fn resource(&mut self, instance: usize, name: &str) -> Option<Val> {
        let (name, block) = self.call(instance).module.resources.get_key_value(name)?;
        Some(self.expand(instance, name, block, |this, repeat| {
            this.resources.push(Declared { name, block, repeat });
            Data::Resource(ResourceId(this.resources.len() - 1))
        }))
    }

    /// What `module.NAME` stands for.
    pub(super) fn module(&mut self, instance: usize, name: &str) -> Option<Val> {
        let caller = self.call(instance);
        let (block, &call) = caller.module.calls.get(name).zip(caller.callees.get(name))?;
        Some(self.expand(instance, &format!("module.{name}"), block, |this, repeat| {
            this.instances.push(Instance { run: this.instances[instance].run, call, repeat });
            Data::Module(this.instances.len() - 1)
        }))
    }

    fn expand(&mut self, instance: usize, name: &str, block: &Block, make: impl Fn(&mut Self, Repeat) -> Data) -> Val {
        let head = self.place(instance, &block.header);
        self.once(Owner::Instance(instance), name.to_owned(), &head, |this| {
            let add = |this: &mut Self, key: &str, bound: Option<(&str, Val)>, possible: bool| {
                let outer = &this.instances[instance].repeat;
                let dot = if outer.address.is_empty() { "" } else { "." };
                let repeat = Repeat {
                    instance,
                    bound: bound.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
                    address: format!("{}{dot}{name}{key}", outer.address),
                    possible: possible || outer.possible,
                };
                make(this, repeat).at(&head)
            };
            // Which resource an unknown value belongs to is still worth knowing.
            let add_unknown = |this: &mut Self, name: &str| {
                let made = add(this, "[*]", Some((name, Data::Unknown.at(&head))), true);
                Val {
                    origin: if let Data::Resource(id) = made.data { Some(id) } else { None },
                    ..Data::Unknown.at(&head)
                }
            };
            this.make_room(1, &head)?;
            if let Some(count) = block.body.get("count") {
                let count = this
                    .evaluate(instance, Vec::new(), count)
                    .ok()
                    .and_then(|count| usize::try_from(count.int()?).ok());
                let Some(count) = count.filter(|&count| this.make_room(count, &head).is_ok()) else {
                    return Ok(add_unknown(this, "count"));
                };
                let made = (0..count).map(|at| {
                    let index = BTreeMap::from([("index".to_owned(), Data::Number(at as f64).at(&head))]);
                    add(this, &format!("[{at}]"), Some(("count", Data::map(index, Keys::Closed).at(&head))), false)
                });
                return Ok(Data::list(made.collect()).at(&head));
            }
            let Some(over) = block.body.get("for_each") else { return Ok(add(this, "", None, false)) };
            let over = this.evaluate(instance, Vec::new(), over);
            // The keys of a map differ even where they are not known. The items of a set may turn out to be equal.
            let is_map = over.as_ref().is_ok_and(|over| over.keys().is_some());
            let pairs = over.and_then(|over| over.pairs()).ok();
            let pairs = pairs.filter(|pairs| this.make_room(pairs.len(), &head).is_ok()).unwrap_or_else(|| vec![None]);
            let (mut made, mut is_open) = (BTreeMap::new(), false);
            for pair in pairs {
                let Some(pair) = pair.filter(|(key, _)| is_map || key.str().is_some()) else {
                    is_open = true;
                    continue;
                };
                let shown = pair.0.str().map_or_else(|| "[*]".to_owned(), |key| format!("[{key:?}]"));
                let key = pair.0.masked().unwrap_or_default().into_owned();
                made.insert(key, add(this, &shown, Some(("each", each(pair))), false));
            }
            match is_open.then(|| add_unknown(this, "each")) {
                Some(unknown) if made.is_empty() => Ok(unknown),
                _ => Ok(Data::map(made, if is_open { Keys::Open } else { Keys::Closed }).at(&head)),
            }
        })
    }

    fn make_room(&mut self, more: usize, head: &crate::syntax::Place) -> Outcome<()> {
        let fits = self.instances.len() + self.resources.len() + more <= MAX_INSTANCES;
        if fits { Ok(()) } else { Err(self.budget.refuse(Limit::Steps, head)) }
    }
}
