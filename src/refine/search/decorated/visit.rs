//! Judging a node: whether SPEC's subset can show what IMPL's state does.

use super::{Fault, Search};
use crate::Result;
use crate::refine::relation::Decoration;
use crate::refine::search::algebra::Algebra;
use crate::refine::search::cycles::Endless;
use crate::refine::search::graph::{Edge, State};
use crate::refine::search::lts::Lts;
use crate::refine::search::menus;
use crate::refine::search::subsets::{EMPTY, Subset};
use crate::refine::search::suspension::{Side, refusing_too_much};

impl<A: Algebra, G: Lts<Guard = A::Guard>> Search<'_, A, G> {
    /// Takes `failing` out of `products`, and out of the whole search.
    #[inline]
    pub(super) fn fail(
        &mut self,
        at: u32,
        fault: Fault,
        failing: A::Set,
        products: A::Set,
    ) -> Result<A::Set> {
        if failing != A::NONE {
            self.first_failure.get_or_insert((at, fault));
            self.question.note_failure();
            self.failing = self.algebra.or(self.failing, failing)?;
        }
        self.algebra.minus(products, failing)
    }

    #[inline]
    pub(super) fn visit(&mut self, at: u32, mut products: A::Set) -> Result<()> {
        let node = &self.antichain.nodes[at as usize];
        let (state, mut subset) = (node.state, node.subset);
        if subset == EMPTY {
            self.fail(at, Fault::Step, products, products)?;
            return Ok(());
        }
        if G::ON_DEMAND {
            self.expand_state(state)?;
            subset = self.expand_subset(subset, products)?;
            if let Some(guide) = &mut self.guide {
                guide.leave(state, self.question.graphs[0]);
            }
        }
        let members = self.subsets.members(subset);
        if self.question.reflexive
            && !self.question.relation.sees_quiescence()
            && members.binary_search_by_key(&state, |member| member.0).is_ok()
        {
            return Ok(());
        }
        if let Some(judge) = &mut self.judge
            && !judge(state, members)?
        {
            products = self.fail(at, Fault::Menu, products, products)?;
        }
        match self.endless {
            Some(Endless::Divergence) => {
                // Once SPEC can diverge, anything is allowed.
                let free = self.spec_diverges(subset)?;
                products = self.algebra.minus(products, free)?;
                let diverging = self.algebra.and(products, self.cycles[0].at(state))?;
                products = self.fail(at, Fault::Divergence, diverging, products)?;
            }
            Some(Endless::Hang) => {
                let hanging = self.hanging_alone(state, subset, products)?;
                products = self.fail(at, Fault::Divergence, hanging, products)?;
            }
            Some(Endless::Livelock) => {
                let (sides, members) =
                    (Side::both(&self.question, &self.cycles), self.subsets.members(subset));
                let refusing = refusing_too_much(self.algebra, &sides, state, members, products)?;
                products = self.fail(at, Fault::Menu, refusing, products)?;
            }
            None => {}
        }
        let unmatched = match self.decoration {
            Decoration::None => A::NONE,
            _ if self.question.relation.decorates_every_state() => {
                let (own, graph, decoration) =
                    (self.question.graphs[0].edges(state), self.question.graphs[1], self.decoration);
                let keep = |algebra: &mut A, other, there| {
                    matching(algebra, decoration, there, own, graph.edges(other))
                };
                let filtered = self.subsets.filter(self.algebra, subset, keep)?;
                let (narrowed, matched) = self.subsets.narrow(self.algebra, filtered, products)?;
                subset = narrowed;
                self.algebra.minus(products, matched)?
            }
            _ => self.unmatched(state, subset, products)?,
        };
        products = self.fail(at, Fault::Menu, unmatched, products)?;
        if products != A::NONE {
            self.follow_edges(at, state, subset, products)?;
        }
        Ok(())
    }

    /// The products in which some member of `subset` can diverge.
    fn spec_diverges(&mut self, subset: Subset) -> Result<A::Set> {
        if self.cycles[1].is_empty() {
            return Ok(A::NONE);
        }
        if let Some(&known) = self.spec_diverges.get(&subset) {
            return Ok(known);
        }
        let mut products = A::NONE;
        for &(member, there) in self.subsets.members(subset) {
            let diverging = self.algebra.and(there, self.cycles[1].at(member))?;
            products = self.algebra.or(products, diverging)?;
        }
        self.spec_diverges.insert(subset, products);
        Ok(products)
    }

    /// Those of `products` in which `state` hangs and no member of `subset` does.
    fn hanging_alone(&mut self, state: State, subset: Subset, products: A::Set) -> Result<A::Set> {
        let mut alone = self.algebra.and(products, self.cycles[0].at(state))?;
        for &(member, there) in self.subsets.members(subset) {
            if alone == A::NONE {
                break;
            }
            let also = self.algebra.and(there, self.cycles[1].at(member))?;
            let also = self.algebra.some(also)?;
            alone = self.algebra.minus(alone, also)?;
        }
        Ok(alone)
    }

    /// Those of `products` in which no member of `subset` shows what `state` shows.
    #[inline]
    fn unmatched(&mut self, state: State, subset: Subset, products: A::Set) -> Result<A::Set> {
        let [implementation, specification] = self.question.graphs;
        let own = implementation.edges(state);
        let hiding = match self.decoration {
            Decoration::Completion => own,
            _ if self.weak => implementation.silent(state),
            _ => &[],
        };
        let hidden = menus::enabling(self.algebra, hiding)?;
        let mut open = self.algebra.minus(products, hidden)?;
        for &(other, there) in self.subsets.members(subset) {
            if open == A::NONE {
                break;
            }
            // Starting from the open products keeps the sets small, unless they are of the other copy.
            let there = if A::POINTWISE { self.algebra.and(there, open)? } else { there };
            let matched = matching(self.algebra, self.decoration, there, own, specification.edges(other))?;
            let matched = self.algebra.some(matched)?;
            open = self.algebra.minus(open, matched)?;
        }
        Ok(open)
    }
}

/// Those of `products` in which a SPEC state with the edges `other` can show what IMPL's `own` do.
#[inline]
fn matching<A: Algebra>(
    algebra: &mut A,
    decoration: Decoration,
    products: A::Set,
    own: &[Edge<A::Guard>],
    other: &[Edge<A::Guard>],
) -> Result<A::Set> {
    match decoration {
        Decoration::Readies => menus::alike(algebra, products, other, own),
        _ => menus::within(algebra, products, other, own),
    }
}
