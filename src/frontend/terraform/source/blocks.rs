//! Evaluating nested blocks, `dynamic` ones too.

use std::collections::BTreeMap;

use super::module::made_by;
use crate::frontend::terraform::language::{Data, Keys, Outcome, Scope, Val};
use crate::syntax::Place;
use crate::syntax::hcl::{Block, Expr};

impl Scope<'_> {
    /// An argument that fails is unknown, and spoils no other.
    pub(super) fn block(&mut self, block: &Block) -> Outcome {
        let mut entries = self.blocks(block.body.blocks.iter())?;
        for attribute in &block.body.attributes {
            entries.insert(attribute.name.clone(), self.evaluate_or_give_up(&attribute.value));
        }
        Ok(Data::map(entries, Keys::Block).at(&self.place(&block.header)))
    }

    /// A list for each name.
    pub(super) fn blocks<'b>(&mut self, blocks: impl Iterator<Item = &'b Block>) -> Outcome<BTreeMap<String, Val>> {
        let mut lists: BTreeMap<&str, (Place, Vec<Val>)> = BTreeMap::new();
        for block in blocks {
            let head = self.place(&block.header);
            self.spend(1, &head)?;
            let (_, made) = lists.entry(made_by(block)).or_insert_with(|| (head.clone(), Vec::new()));
            let Some(content) = block.body.blocks_of("content").next().filter(|_| block.kind == "dynamic") else {
                made.push(self.block(block)?);
                continue;
            };
            let iterator =
                block.body.get("iterator").and_then(Expr::dotted).unwrap_or_else(|| made_by(block).to_owned());
            let pairs = block.body.get("for_each").and_then(|over| self.evaluate(over).ok()?.pairs().ok());
            for pair in pairs.unwrap_or_else(|| vec![None]) {
                self.spend(1, &head)?;
                made.push(match pair {
                    Some(pair) => {
                        self.binding(vec![(iterator.clone(), super::expand::each(pair))], |scope| scope.block(content))?
                    }
                    None => Data::Gap.at(&head),
                });
            }
        }
        Ok(lists.into_iter().map(|(name, (head, made))| (name.to_owned(), Data::list(made).at(&head))).collect())
    }
}
