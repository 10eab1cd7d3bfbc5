//! The order among all products: from representatives where the classes are few, and else from one search over
//! pairs of products.

use super::representatives::{Cells, Progress};
use super::{Order, Related, describe, grouped};
use crate::features::{Set, Space};
use crate::model::{ActionId, StateGraph};
use crate::refine::Relation;
use crate::refine::evidence::unconfirmed;
use crate::refine::pair::WholePair;
use crate::refine::query::Query;
use crate::refine::search::algebra::Diagrams;
use crate::refine::search::cycles::can_hang;
use crate::{Result, tuning};

impl Order<'_> {
    /// Products that can ever do different actions are in different classes. That often shows
    /// at once that there are too many, where the search over pairs would take long.
    fn check_alphabets(&self, graph: &StateGraph, space: &mut Space) -> Result<()> {
        let scope = space.scope();
        let (guards, reachable) = (graph.guard_sets(space)?, graph.reachable(space, scope, &self.limits)?);
        let (mut doing, mut cells) = (vec![Set::FALSE; graph.actions().len()], vec![scope]);
        for step in graph.transitions().filter(|step| step.action != ActionId::TAU) {
            let live = space.and(reachable[step.source.index()], guards[step.guard.index()])?;
            doing[step.action.index()] = space.or(doing[step.action.index()], live)?;
        }
        doing.sort_unstable();
        doing.dedup();
        for products in doing {
            for cell in std::mem::take(&mut cells) {
                for half in [space.and(cell, products)?, space.minus(cell, products)?] {
                    if !space.is_empty(half)? {
                        cells.push(half);
                    }
                }
            }
            self.check_classes(cells.len())?;
        }
        Ok(())
    }

    pub(super) fn of_products(&self, pair: &mut WholePair, relation: Relation) -> Result<Related> {
        let mut space =
            Space::new(self.model.features(), &self.scope, pair.graphs[0].guards(), &self.limits)?;
        if relation.implies(Relation::WeakTrace) {
            self.check_alphabets(&pair.graphs[0], &mut space)?;
        }
        match self.by_representatives(pair, &mut space, relation)? {
            Some(related) => Ok(related),
            None => self.by_pairs(pair, space, relation),
        }
    }

    /// Whether it is an error that one product refines another although it can hang.
    fn forbids_hangs(&self, relation: Relation) -> bool {
        self.relation.is_none() && relation == Relation::WeakFailures
    }

    /// `None` if the search over pairs is needed, or is likely to be quicker.
    fn by_representatives(
        &self,
        pair: &WholePair,
        space: &mut Space,
        relation: Relation,
    ) -> Result<Option<Related>> {
        let (guards, graph) = (space.functions(pair.graphs[0].guards())?, &pair.guarded()[0]);
        let mut algebra = Diagrams::<false> { bdd: &mut space.bdd, guards: &guards };
        if self.forbids_hangs(relation) && can_hang(&mut algebra, graph, &self.limits)? {
            return Ok(None);
        }
        let is_tiny = pair.graphs[0].transitions().len() <= tuning::TRANSITIONS_OF_A_TINY_GRAPH;
        let most = self.tuning.budget.unwrap_or(if is_tiny { tuning::FEW_CLASSES } else { usize::MAX });
        let mut cells = Cells::new(pair, relation, &guards, space.scope());
        loop {
            match cells.add(space)? {
                Progress::Complete => break,
                Progress::Stuck => return Ok(None),
                Progress::Added if cells.found.len() > most => return Ok(None),
                Progress::Added if !relation.sees_quiescence() => self.check_classes(cells.found.len())?,
                // Several of these cells may yet turn out to be one class.
                Progress::Added if cells.found.len() > self.max_classes => return Ok(None),
                Progress::Added => {}
            }
        }
        let (cells, mut refines) = (cells.found, Vec::new());
        for cell in &cells {
            let row = cells.iter().map(|other| space.contains(other.below, &cell.representative));
            refines.push(row.collect::<Result<_>>()?);
        }
        let ((groups, related), mut classes) = (grouped(&refines), Vec::new());
        for group in groups {
            let members = space.bdd.any(group.iter().map(|&at| cells[at].members).collect())?;
            classes.push(describe(space, members)?);
        }
        Ok(Some((classes, related)))
    }

    /// One search over pairs of products. The classes are then read off its result.
    fn by_pairs(&self, pair: &mut WholePair, mut space: Space, relation: Relation) -> Result<Related> {
        if relation.sees_quiescence() {
            space.require_exact()?;
        }
        let (guards, mut rest) = (space.guards_twice(pair.graphs[0].guards())?, space.scope());
        let seconds = space.swapped(rest)?;
        let pairs = space.and(rest, seconds)?;
        let failing = pair.failing(&mut space.bdd, &guards, pairs, Query::of(relation))?;
        let refines = space.minus(pairs, failing)?;
        if self.forbids_hangs(relation) {
            require_no_hang(pair, &mut space, &guards, refines)?;
        }
        let is_refined = space.swapped(refines)?;
        let mut found = Vec::new();
        while let Some(product) = space.pick(rest)? {
            self.check_classes(found.len() + 1)?;
            let (below, above) =
                (space.paired_with(refines, &product)?, space.paired_with(is_refined, &product)?);
            let mut class = space.and(below, above)?;
            if relation.sees_quiescence() {
                // It is not transitive, so members must also refine, and be refined by, the same other products.
                for (related, wanted) in [(refines, above), (is_refined, below)] {
                    let wanted = space.swapped(wanted)?;
                    let differing = space.bdd.choice(related, !wanted, wanted)?;
                    let differing = space.without_second(differing)?;
                    class = space.minus(class, differing)?;
                }
            }
            rest = space.minus(rest, class)?;
            found.push((product, class, above));
        }
        let (mut classes, mut related) = (Vec::new(), Vec::new());
        for (at, &(_, class, above)) in found.iter().enumerate() {
            classes.push(describe(&mut space, class)?);
            for (other, (product, ..)) in found.iter().enumerate() {
                if at != other && space.contains(above, product)? {
                    related.push((at, other));
                }
            }
        }
        Ok((classes, related))
    }
}

/// Fails if, in one of the pairs of products of which the first `refines` the second, the first can
/// hang where the second cannot.
fn require_no_hang(pair: &mut WholePair, space: &mut Space, guards: &[Set], refines: Set) -> Result<()> {
    let pairs = pair.failing(&mut space.bdd, guards, refines, Query::HANGS)?;
    if pairs != Set::FALSE {
        space.require_exact()?;
    }
    let hanging = space.without_second(pairs)?;
    let Some(first) = space.pick(hanging)? else { return Ok(()) };
    let swapped = space.swapped(pairs)?;
    let partners = space.paired_with(swapped, &first)?;
    let second = space.pick(partners)?.ok_or_else(unconfirmed)?;
    let names = ["the model", &format!("the product {second}")];
    Err(pair.finding([&first, &second], Query::HANGS)?.ok_or_else(unconfirmed)?.hang(names, pair.limits)?)
}
