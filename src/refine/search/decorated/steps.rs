//! Leaving a node: each step of IMPL, and the subset with which SPEC follows it.

use super::{Fault, Goal, QUIESCENCE, Search};
use crate::Result;
use crate::model::ActionKind;
use crate::refine::Relation;
use crate::refine::search::algebra::Algebra;
use crate::refine::search::antichain::Step;
use crate::refine::search::graph::{Label, State, TAU};
use crate::refine::search::lts::Lts;
use crate::refine::search::menus;
use crate::refine::search::subsets::{EMPTY, Subset};
use crate::refine::search::suspension::Side;
use crate::tuning::TURNS_TO_PREFETCH;

/// A visible step that has been taken, and whose node is not yet queued.
pub(super) struct Arrival<S> {
    state: State,
    subset: Subset,
    products: S,
    from: Step,
}

impl<A: Algebra, G: Lts<Guard = A::Guard>> Search<'_, A, G> {
    #[inline]
    pub(super) fn follow_edges(
        &mut self,
        at: u32,
        state: State,
        subset: Subset,
        products: A::Set,
    ) -> Result<()> {
        for edge in self.question.graphs[0].edges(state) {
            let mut moving = self.algebra.and(products, self.algebra.guard(edge.guard))?;
            if moving == A::NONE {
                continue;
            }
            if self.weak && edge.label == TAU {
                self.reach(edge.target, subset, moving, (at, TAU))?;
                continue;
            }
            // Most steps come to a state that has been met. If that was with one of the states that SPEC now steps
            // to, the new subset need not be made.
            if A::PLAIN
                && let Some(known) = self.antichain.covering_state(edge.target)
                && self.subsets.has_step(subset, edge.label, known)
            {
                continue;
            }
            let kind = G::kind(self.question.actions, edge.label);
            if self.question.relation == Relation::Uioco && kind == ActionKind::Input {
                moving = self.specified(subset, edge.label, moving)?;
            }
            let (next, followed) = self.subsets.advance(self.algebra, subset, edge.label, moving)?;
            let obliged = if self.question.relation.leaves_open(kind) { followed } else { moving };
            self.step(edge.target, next, [obliged, followed], (at, edge.label))?;
        }
        if self.question.relation.sees_quiescence() {
            self.observe_quiescence(at, state, subset, products)?;
        }
        Ok(())
    }

    /// IMPL steps in the products `obliged`, and SPEC follows in those of them that are `followed`.
    #[inline]
    fn step(
        &mut self,
        target: State,
        next: Subset,
        [obliged, followed]: [A::Set; 2],
        from: Step,
    ) -> Result<()> {
        if let Some(deferred) = &mut self.deferred {
            let lost = self.algebra.minus(obliged, followed)?;
            for (subset, products) in [(next, followed), (EMPTY, lost)] {
                if products != A::NONE && !self.antichain.has_just_met(target, subset) {
                    deferred.push(Arrival { state: target, subset, products, from });
                }
            }
            return Ok(());
        }
        if followed != A::NONE {
            self.reach(target, next, followed, from)?;
        }
        if followed != obliged {
            let lost = self.algebra.minus(obliged, followed)?;
            let node = self.antichain.arrive(self.algebra, &mut self.subsets, (target, EMPTY), lost, from)?;
            // The failure usually waits its turn, since a shorter one may still be in the queue. On demand,
            // a limit could come first.
            if let Some(at) = node
                && G::ON_DEMAND
                && self.goal != Goal::ShortestFailure
            {
                self.fail(at, Fault::Step, lost, lost)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn reach(&mut self, state: State, subset: Subset, products: A::Set, from: Step) -> Result<()> {
        let node = self.antichain.arrive(self.algebra, &mut self.subsets, (state, subset), products, from)?;
        let Some(at) = node else { return Ok(()) };
        if G::ON_DEMAND
            && let Some(guide) = &mut self.guide
        {
            guide.add(at, state, subset, self.question.graphs);
        }
        Ok(())
    }

    pub(super) fn take_deferred_steps(&mut self) -> Result<()> {
        let Some(mut deferred) = self.deferred.take() else { return Ok(()) };
        for (at, &Arrival { state, subset, products, from }) in deferred.iter().enumerate() {
            if let Some(later) = deferred.get(at + 2 * TURNS_TO_PREFETCH) {
                self.antichain.prefetch_state(later.state);
                self.antichain.prefetch_newest_node(deferred[at + TURNS_TO_PREFETCH].state);
            }
            self.reach(state, subset, products, from)?;
            self.question.limits.check_states(self.antichain.nodes.len())?;
        }
        deferred.clear();
        self.deferred = Some(deferred);
        Ok(())
    }

    /// Those of `products` in which each stable member of `subset` enables `input`.
    fn specified(&mut self, subset: Subset, input: Label, mut products: A::Set) -> Result<A::Set> {
        let graph = self.question.graphs[1];
        for &(state, there) in self.subsets.members(subset) {
            let excused = menus::enabling(
                self.algebra,
                graph.silent(state).iter().chain(graph.labelled(state, input)),
            )?;
            let refusing = self.algebra.minus(there, excused)?;
            products = self.algebra.minus(products, refusing)?;
        }
        Ok(products)
    }

    /// Takes the step of observing that no output comes.
    #[inline]
    fn observe_quiescence(&mut self, at: u32, state: State, subset: Subset, products: A::Set) -> Result<()> {
        let [implementation, specification] = Side::both(&self.question, &self.cycles);
        let quiescent = implementation.quiescent(self.algebra, state, products)?;
        if quiescent != A::NONE {
            let still = self.subsets.filter(self.algebra, subset, |algebra, member, there| {
                specification.quiescent(algebra, member, there)
            })?;
            let (next, followed) = self.subsets.narrow(self.algebra, still, quiescent)?;
            self.step(state, next, [quiescent, followed], (at, QUIESCENCE))?;
        }
        Ok(())
    }
}
