//! Which of a model's marks a test passes, and which a product can reach.

use std::collections::BTreeMap;

use super::natural_order;
use crate::Result;
use crate::features::{Expr, Set, Space};
use crate::model::OriginId;
use crate::model::requirements::Marks;
use crate::model::walker::FamilyExplorer;
use crate::suite::cover::bounds::upper_bounds;
use crate::suite::cover::items::{Extent, Items};
use crate::suite::cover::pacing::Pacing;
use crate::suite::script::Script;
use crate::suite::{Cover, Criteria, Refusals, Test};

/// It must stay with the explorer and the space that it was made with.
pub(in crate::suite) struct Tracer {
    pub(super) marks: Marks,
    /// The written transitions. `None` if there is no mark, so that most models pay nothing.
    items: Option<Items>,
}

/// A mark that a test passes in some products.
pub(super) struct Passage {
    pub mark: usize,
    pub products: Set,
    /// False for a transition with a reply, if the test ends with its input. The reply is judged, so the test
    /// can fail there. But it asks for no particular one, so it does not cover the transition.
    pub covers: bool,
}

impl Tracer {
    /// For an explorer that knows as much of its model as `extent` says.
    pub fn new(family: &mut FamilyExplorer, space: &mut Space, extent: Extent) -> Result<Self> {
        let marks = Marks::of(family.graph().model());
        if marks.all.is_empty() {
            return Ok(Self { marks, items: None });
        }
        let initial = family.graph().initial();
        family.walker(space).expand(initial)?;
        let criteria = Criteria::new(Cover::Transitions, Refusals::None);
        Ok(Self { marks, items: Some(Items::new(family, space, &criteria, extent)?) })
    }

    /// For an explorer that works out states as tests need them.
    pub fn on_demand(family: &mut FamilyExplorer, space: &mut Space) -> Result<Self> {
        Self::new(family, space, Extent::Region { exact_in: Set::TRUE })
    }

    /// The ids that the model names. Some may repeat.
    pub fn ids(&self) -> Vec<String> {
        self.marks.all.iter().flat_map(|mark| &mark.ids).cloned().collect()
    }

    /// Replaces what `test` has inherited by the ids that it passes in the products to which it is `applying`.
    pub fn hand_down(
        &self,
        family: &mut FamilyExplorer,
        space: &mut Space,
        test: &mut Test,
        applying: Set,
    ) -> Result<()> {
        let passages = self.passages(family, space, test, applying)?;
        let mut inherited = Vec::new();
        for (id, products) in self.by_id(space, &passages)? {
            let is_everywhere = space.is_subset(applying, products)?;
            let when = if is_everywhere { Expr::True } else { space.condition_among(products, applying)? };
            inherited.push((id.to_owned(), when));
        }
        inherited.sort_by_cached_key(|(id, _)| natural_order(id));
        test.inherit(inherited);
        Ok(())
    }

    /// The ids of `passages`, each with the products that pass one of its marks.
    pub(super) fn by_id(&self, space: &mut Space, passages: &[Passage]) -> Result<BTreeMap<&str, Set>> {
        let mut by_id = BTreeMap::new();
        for passage in passages {
            for id in &self.marks.all[passage.mark].ids {
                let products = by_id.entry(id.as_str()).or_insert(Set::FALSE);
                *products = space.or(*products, passage.products)?;
            }
        }
        Ok(by_id)
    }

    /// What `test` passes in the products to which it is `applying`. Each passage has some product.
    pub(super) fn passages(
        &self,
        family: &mut FamilyExplorer,
        space: &mut Space,
        test: &Test,
        applying: Set,
    ) -> Result<Vec<Passage>> {
        let is_walked = test.external.is_none() && applying != Set::FALSE;
        let Some(items) = self.items.as_ref().filter(|_| is_walked) else { return Ok(Vec::new()) };
        let script = Script::compile(test, &mut family.explorer);
        let hits = items.hits(family, space, &script, applying)?;
        let covered = hits.iter().map(|hit| (OriginId(hit.item.0), hit.products, true));
        let begun = owed_replies(family, space, items, &script, applying)?;
        let begun = begun.into_iter().map(|(origin, products)| (origin, products, false));

        let mut found = Vec::from_iter(self.marks.at_start().map(|mark| Passage {
            mark,
            products: applying,
            covers: true,
        }));
        for (origin, products, covers) in covered.chain(begun) {
            found.extend(self.marks.passed_by(family.graph(), origin).map(|mark| Passage {
                mark,
                products,
                covers,
            }));
        }
        let mut passages = Vec::new();
        for passage in found {
            if !space.is_empty(passage.products)? {
                passages.push(passage);
            }
        }
        Ok(passages)
    }

    /// By mark, the valid products that can pass it. Unless the explorer has the whole graph, that is all which
    /// the written model does not rule out, so that a doubt shows as a gap.
    pub(super) fn reaching(&self, family: &FamilyExplorer, space: &mut Space) -> Result<Vec<Set>> {
        let (graph, valid) = (family.graph(), space.valid());
        let by_origin = match &self.items {
            Some(items) if items.is_whole() => {
                let reached = graph.reachable(space, valid, family.explorer.limits())?;
                items.coverable(family, space, Pacing::AtOnce, |state, _| reached[state.index()])?
            }
            Some(items) if graph.model().outline.is_some() => upper_bounds(&family.explorer, space, items)?,
            _ => return Ok(vec![valid; self.marks.all.len()]),
        };
        let mut reaching = vec![Set::FALSE; self.marks.all.len()];
        for mark in self.marks.at_start() {
            reaching[mark] = valid;
        }
        for (origin, products) in by_origin.into_iter().enumerate() {
            for mark in self.marks.passed_by(graph, OriginId::new(origin)) {
                let products = space.and(products, valid)?;
                reaching[mark] = space.or(reaching[mark], products)?;
            }
        }
        Ok(reaching)
    }
}

/// The written transitions whose replies may be due when `script` ends with an input, each with its products.
fn owed_replies(
    family: &mut FamilyExplorer,
    space: &mut Space,
    items: &Items,
    script: &Script,
    products: Set,
) -> Result<Vec<(OriginId, Set)>> {
    let (mut last, mut replies) = (Vec::new(), Vec::new());
    if script.awaits_response(family.graph()) {
        family.walker(space).follow(script, products, |_, done, states| {
            if done == script.moves.len() {
                last.extend(states.iter());
            }
        })?;
    }
    let graph = family.graph();
    for (state, there) in last {
        for step in graph.outgoing(state) {
            let origins = items.of_origins(graph, step).map(|(item, presence)| (OriginId(item.0), presence));
            for (origin, presence) in origins.filter(|&(origin, _)| graph.awaits_reply(state, origin)) {
                let taking = space.and(there, family.guard(step))?;
                replies.push((origin, space.and(taking, presence)?));
            }
        }
    }
    Ok(replies)
}
