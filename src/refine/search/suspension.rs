//! What ioco and its relatives see of a state: whether it is quiescent and, under io-failures,
//! which inputs and plain actions it refuses.

use super::algebra::Algebra;
use super::cycles::Cycles;
use super::graph::{Edge, Label, State};
use super::lts::Lts;
use super::subsets::Member;
use super::{Question, menus};
use crate::Result;
use crate::model::ActionKind;

/// IMPL or SPEC. Under io-failures a livelock counts as quiescent and stable, and enables what its
/// `tau` steps can lead to. The other relations see no livelocks.
pub(crate) struct Side<'a, A: Algebra, G: Lts> {
    graph: &'a G,
    actions: &'a G::Actions,
    livelocks: &'a Cycles<A>,
}

impl<'a, A: Algebra, G: Lts<Guard = A::Guard>> Side<'a, A, G> {
    #[inline]
    pub fn both(question: &Question<'a, G>, livelocks: &'a [Cycles<A>; 2]) -> [Self; 2] {
        let Question { graphs, actions, .. } = *question;
        [0, 1].map(|side| Self { graph: graphs[side], actions, livelocks: &livelocks[side] })
    }

    #[inline]
    fn is_refusable(&self, label: Label) -> bool {
        matches!(G::kind(self.actions, label), ActionKind::Input | ActionKind::Plain)
    }

    /// Those of `products` in which `state` is quiescent.
    #[inline]
    pub fn quiescent(&self, algebra: &mut A, state: State, products: A::Set) -> Result<A::Set> {
        let spontaneous = self.graph.edges(state).iter().filter(|edge| !self.is_refusable(edge.label));
        self.without(algebra, state, spontaneous, products)
    }

    /// Those of `products` in which `state` is stable.
    #[inline]
    fn stable(&self, algebra: &mut A, state: State, products: A::Set) -> Result<A::Set> {
        self.without(algebra, state, self.graph.silent(state), products)
    }

    /// Those of `products` in which `state` enables none of its `edges`, or is a livelock.
    #[inline]
    fn without(
        &self,
        algebra: &mut A,
        state: State,
        edges: impl IntoIterator<Item = &'a Edge<A::Guard>>,
        products: A::Set,
    ) -> Result<A::Set> {
        let enabled = menus::enabling(algebra, edges)?;
        let active = algebra.minus(enabled, self.livelocks.at(state))?;
        algebra.minus(products, active)
    }

    /// The products in which `state` enables `label`.
    #[inline]
    fn enabling(&self, algebra: &mut A, state: State, label: Label) -> Result<A::Set> {
        let directly = menus::enabling(algebra, self.graph.labelled(state, label))?;
        let offers = self.livelocks.offers(state);
        match offers.binary_search_by_key(&label, |&(offered, _)| offered) {
            Ok(at) => algebra.or(directly, offers[at].1),
            Err(_) => Ok(directly),
        }
    }
}

/// Those of `products` in which IMPL's `state` is stable and refuses inputs or plain actions that
/// SPEC's `members` can take, while no stable member refuses them all.
pub(crate) fn refusing_too_much<A: Algebra, G: Lts<Guard = A::Guard>>(
    algebra: &mut A,
    [implementation, specification]: &[Side<A, G>; 2],
    state: State,
    members: &[Member<A>],
    products: A::Set,
) -> Result<A::Set> {
    let mut unexcused = implementation.stable(algebra, state, products)?;
    let mut refusing = A::NONE;
    for &(member, there) in members {
        let there = algebra.and(there, unexcused)?;
        if there == A::NONE {
            continue;
        }
        // The products in which the member enables something that IMPL refuses.
        let mut offering_more = A::NONE;
        let edges = specification.graph.edges(member).iter();
        let mut note = |algebra: &mut A, label, offered| -> Result<()> {
            let accepted = implementation.enabling(algebra, state, label)?;
            let refused = algebra.minus(offered, accepted)?;
            let refused = algebra.and(there, refused)?;
            offering_more = algebra.or(offering_more, refused)?;
            Ok(())
        };
        for edge in edges.filter(|edge| specification.is_refusable(edge.label)) {
            let offered = algebra.guard(edge.guard);
            note(algebra, edge.label, offered)?;
        }
        for &(label, offered) in specification.livelocks.offers(member) {
            note(algebra, label, offered)?;
        }
        refusing = algebra.or(refusing, offering_more)?;
        let stable = specification.stable(algebra, member, there)?;
        let excused = algebra.minus(stable, offering_more)?;
        unexcused = algebra.minus(unexcused, excused)?;
    }
    algebra.and(unexcused, refusing)
}
