//! Fetching the memory that the next visits will read.
//!
//! A visit follows a chain of references: from a state to its edges, from those to their targets, and from those to
//! their nodes. In a large graph each link misses the cache. So each is prefetched a few turns before the next.

use super::Search;
use crate::refine::search::algebra::Algebra;
use crate::refine::search::lts::Lts;
use crate::tuning::TURNS_TO_PREFETCH;

impl<A: Algebra, G: Lts<Guard = A::Guard>> Search<'_, A, G> {
    #[inline]
    pub(super) fn prefetch(&self) {
        let [Some(implementation), Some(specification)] = self.question.graphs.map(G::whole) else { return };
        let upcoming = |links: usize| self.antichain.upcoming(links * TURNS_TO_PREFETCH);
        if let Some(node) = upcoming(4) {
            implementation.prefetch_state(node.state);
            self.subsets.prefetch(node.subset);
        }
        if let Some(node) = upcoming(3) {
            implementation.prefetch_edges(node.state);
            for member in self.subsets.first_members(node.subset).into_iter().flatten() {
                specification.prefetch_state(member);
            }
        }
        if let Some(node) = upcoming(2) {
            for edge in implementation.edges(node.state) {
                self.antichain.prefetch_state(edge.target);
            }
            for member in self.subsets.first_members(node.subset).into_iter().flatten() {
                specification.prefetch_edges(member);
            }
        }
        if self.weak
            && let Some(node) = upcoming(1)
        {
            for edge in implementation.silent(node.state) {
                self.antichain.prefetch_newest_node(edge.target);
            }
        }
    }
}
