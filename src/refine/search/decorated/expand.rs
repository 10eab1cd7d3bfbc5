//! What a search must find out about states that are explored on demand.
//!
//! A visit first expands the node's states, and only then closes its subset under `tau`.
//! SPEC's livelocks and divergences follow from that closure. IMPL is never closed, since its closure may
//! be its whole state space. Its livelocks and divergences are looked for among the states that have been
//! expanded, now and then and at the end, and their nodes are visited again. Learning of them late is
//! sound, because they only add to what IMPL can show.

use super::Search;
use crate::Result;
use crate::refine::search::Question;
use crate::refine::search::algebra::Algebra;
use crate::refine::search::cycles::Cycles;
use crate::refine::search::graph::State;
use crate::refine::search::lts::Lts;
use crate::refine::search::subsets::Subset;

impl<A: Algebra, G: Lts<Guard = A::Guard>> Search<'_, A, G> {
    /// The cycles among the expanded states of one side.
    pub(super) fn known_cycles(&mut self, graph: &G) -> Result<Cycles<A>> {
        let Question { actions, limits, .. } = self.question;
        match self.endless {
            Some(endless) => {
                Cycles::new(self.algebra, graph, endless, |label| G::kind(actions, label), limits)
            }
            None => Ok(Cycles::none()),
        }
    }

    /// Looks for IMPL's cycles anew, and queues the nodes of the states that turn out to be on one.
    pub(super) fn revisit_new_cycles(&mut self) -> Result<()> {
        let cycles = self.known_cycles(self.question.graphs[0])?;
        if !cycles.is_empty() {
            for at in 0..self.antichain.nodes.len() {
                let state = self.antichain.nodes[at].state;
                let new = self.algebra.minus(cycles.at(state), self.cycles[0].at(state))?;
                self.antichain.revisit(self.algebra, at as u32, new)?;
            }
        }
        self.cycles[0] = cycles;
        Ok(())
    }

    /// Expands a state of IMPL, on demand.
    #[inline]
    pub(super) fn expand_state(&mut self, state: State) -> Result<()> {
        if G::ON_DEMAND {
            self.question.graphs[0].expand(state)?;
            self.antichain.make_room(self.question.graphs[0].states());
        }
        Ok(())
    }

    /// Finds out, on demand, all that a visit reads of SPEC. Gives `subset` closed under `tau`, if the
    /// relation is weak.
    pub(super) fn expand_subset(&mut self, mut subset: Subset, products: A::Set) -> Result<Subset> {
        let Question { graphs: [_, graph], actions, limits, .. } = self.question;
        subset = if self.weak {
            self.subsets.closure_in(self.algebra, subset, products)?
        } else {
            self.subsets.narrow(self.algebra, subset, products)?.0
        };
        let mut has_tau = false;
        for at in 0..self.subsets.members(subset).len() {
            let (member, _) = self.subsets.members(subset)[at];
            self.subsets.expand(member)?;
            has_tau |= !graph.silent(member).is_empty();
        }
        if let Some(endless) = self.endless
            && has_tau
            && self.analysed.insert(subset)
        {
            let region = Vec::from_iter(self.subsets.members(subset).iter().map(|&(member, _)| member));
            let kind = |label| G::kind(actions, label);
            self.cycles[1].extend(self.algebra, graph, &region, endless, kind, limits)?;
        }
        Ok(subset)
    }
}
