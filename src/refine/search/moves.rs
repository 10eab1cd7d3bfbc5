//! How one side may answer a step of the other in a simulation or bisimulation.
//!
//! A weak answer may take any number of `tau` steps, and to list all those for each pair would be cubic. So
//! an answer ends where it leaves a strongly connected component of `tau` edges, and what is still *owed* there
//! becomes a claim of its own. Such claims form no cycle, so none can be put off for ever.

use super::algebra::Algebra;
use super::graph::{Graph, Label, State, TAU};
use super::lts::Lts;
use super::reduce::tau_components;
use super::subsets::Subsets;
use crate::Result;
use crate::refine::Relation;

/// A way to answer, or to begin to: silently to `via`, and on to `target`.
#[derive(Clone, Copy)]
pub(crate) struct Answer<S> {
    /// Only in a branching bisimulation, where it must still be related to the state that stepped.
    pub via: Option<State>,
    pub target: State,
    /// The label that is still to be answered from the target.
    pub owed: Option<Label>,
    pub products: S,
}

pub(crate) struct Moves<'a, A: Algebra> {
    graph: &'a Graph<A::Guard>,
    relation: Relation,
    /// Their closures stay within a component. `None` if no answer takes `tau` steps.
    subsets: Option<Subsets<'a, A>>,
}

impl<'a, A: Algebra> Moves<'a, A> {
    pub fn new(graph: &'a Graph<A::Guard>, relation: Relation) -> Self {
        let subsets = relation.is_weak().then(|| Subsets::within_components(graph, tau_components(graph).0));
        Self { graph, relation, subsets }
    }

    pub fn bytes(&self) -> usize {
        self.subsets.as_ref().map_or(0, Subsets::bytes)
    }

    /// Replaces `answers` with those of `state` to `label`, the most direct first.
    pub fn answers(
        &mut self,
        algebra: &mut A,
        state: State,
        label: Label,
        answers: &mut Vec<Answer<A::Set>>,
    ) -> Result<()> {
        let Self { graph, relation, .. } = *self;
        let to = |target, products| Answer { via: None, target, owed: None, products };
        answers.clear();
        let Some(subsets) = &mut self.subsets else {
            let edges = graph.labelled(state, label).iter();
            answers.extend(edges.map(|edge| to(edge.target, algebra.guard(edge.guard))));
            return Ok(());
        };
        // A simulating state gains nothing by silent steps, until it needs them.
        if relation == Relation::WeakSimulation && label == TAU {
            answers.push(to(state, A::ALL));
            return Ok(());
        }
        let is_on_cycle = graph.silent(state).iter().any(|edge| subsets.is_together(state, edge.target));
        let cycle = if is_on_cycle { subsets.closure(algebra, state)? } else { state };
        let others = subsets.members(cycle).iter().copied().filter(|member| member.0 != state);
        for (middle, there) in std::iter::once((state, A::ALL)).chain(others) {
            let via = (relation == Relation::BranchingBisimulation).then_some(middle);
            // Staying put answers `tau`, as in semi-branching bisimulation (Basten, 1996).
            if label == TAU {
                answers.push(Answer { via, ..to(middle, there) });
            }
            for edge in graph.labelled(middle, label).iter().filter(|_| label != TAU || via.is_some()) {
                let may_go_on =
                    relation == Relation::WeakBisimulation && !graph.silent(edge.target).is_empty();
                let products = algebra.and(there, algebra.guard(edge.guard))?;
                answers.push(Answer { via, owed: may_go_on.then_some(TAU), ..to(edge.target, products) });
            }
            for edge in graph.silent(middle).iter().filter(|edge| !subsets.is_together(middle, edge.target)) {
                let products = algebra.and(there, algebra.guard(edge.guard))?;
                answers.push(Answer { owed: Some(label), ..to(edge.target, products) });
            }
        }
        Ok(())
    }
}
