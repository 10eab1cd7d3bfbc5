//! How one side may answer a step of the other in a simulation or bisimulation.

use super::algebra::Algebra;
use super::graph::{Graph, Label, State, TAU};
use super::lts::Lts;
use super::subsets::Subsets;
use crate::Result;
use crate::refine::Relation;

/// A way to answer: silently to `via`, and on to `target`.
#[derive(Clone, Copy)]
pub(crate) struct Answer<S> {
    /// Only in a branching bisimulation, where it must still be related to the state that stepped.
    pub via: Option<State>,
    pub target: State,
    pub products: S,
}

pub(crate) struct Moves<'a, A: Algebra> {
    graph: &'a Graph<A::Guard>,
    relation: Relation,
    subsets: Subsets<'a, A>,
}

impl<'a, A: Algebra> Moves<'a, A> {
    pub fn new(graph: &'a Graph<A::Guard>, relation: Relation) -> Self {
        Self { graph, relation, subsets: Subsets::new(graph, true) }
    }

    pub fn bytes(&self) -> usize {
        self.subsets.bytes()
    }

    /// The states that `state` can silently reach, itself first.
    pub fn silently(
        &mut self,
        algebra: &mut A,
        state: State,
    ) -> Result<impl Iterator<Item = (State, A::Set)> + use<'_, 'a, A>> {
        let closure = self.subsets.closure(algebra, state)?;
        let others = self.subsets.members(closure).iter().copied().filter(move |member| member.0 != state);
        Ok(std::iter::once((state, A::ALL)).chain(others))
    }

    /// Replaces `answers` with those of `state` to `label`.
    pub fn answers(
        &mut self,
        algebra: &mut A,
        state: State,
        label: Label,
        answers: &mut Vec<Answer<A::Set>>,
    ) -> Result<()> {
        let to = |(target, products)| Answer { via: None, target, products };
        let graph = self.graph;
        answers.clear();
        match self.relation {
            // A simulating state gains nothing by silent steps, until it needs them.
            Relation::WeakSimulation if label == TAU => answers.push(to((state, A::ALL))),
            Relation::WeakBisimulation if label == TAU => {
                answers.extend(self.silently(algebra, state)?.map(to))
            }
            Relation::WeakBisimulation => {
                let closure = self.subsets.closure(algebra, state)?;
                let after = self.subsets.after(algebra, closure, label)?;
                answers.extend(self.subsets.members(after).iter().copied().map(to));
            }
            Relation::WeakSimulation | Relation::BranchingBisimulation => {
                let branching = self.relation == Relation::BranchingBisimulation;
                for (middle, there) in self.silently(algebra, state)? {
                    let via = branching.then_some(middle);
                    // Staying put answers `tau`, as in semi-branching bisimulation (Basten, 1996).
                    if label == TAU {
                        answers.push(Answer { via, target: middle, products: there });
                    }
                    for edge in graph.labelled(middle, label) {
                        let products = algebra.and(there, algebra.guard(edge.guard))?;
                        answers.push(Answer { via, target: edge.target, products });
                    }
                }
            }
            _ => {
                let edges = graph.labelled(state, label).iter();
                answers.extend(edges.map(|edge| to((edge.target, algebra.guard(edge.guard)))));
            }
        }
        Ok(())
    }
}
