//! What can be seen of one state, as the products in which it is seen.

use super::algebra::Algebra;
use super::graph::{Edge, Graph, State, TAU, leading};
use crate::{Limits, Result};

/// The products that enable one of `edges`.
#[inline]
pub(crate) fn enabling<'e, A: Algebra<Guard: 'e>>(
    algebra: &mut A,
    edges: impl IntoIterator<Item = &'e Edge<A::Guard>>,
) -> Result<A::Set> {
    let mut enabled = A::NONE;
    for edge in edges {
        enabled = algebra.or(enabled, algebra.guard(edge.guard))?;
        if enabled == A::ALL {
            break;
        }
    }
    Ok(enabled)
}

/// Those of `products` in which each action that `few` enables, `many` enables too.
///
/// It goes action by action, so optional actions cost a set operation each and never a case split.
#[inline]
pub(crate) fn within<A: Algebra>(
    algebra: &mut A,
    mut products: A::Set,
    few: &[Edge<A::Guard>],
    mut many: &[Edge<A::Guard>],
) -> Result<A::Set> {
    for edge in few {
        many = &many[many.iter().take_while(|other| other.label < edge.label).count()..];
        let matched = enabling(algebra, leading(many, edge.label))?;
        let unmatched = algebra.minus(algebra.guard(edge.guard), matched)?;
        products = algebra.minus(products, unmatched)?;
        if products == A::NONE {
            break;
        }
    }
    Ok(products)
}

/// Those of `products` in which both enable the same actions.
#[inline]
pub(crate) fn alike<A: Algebra>(
    algebra: &mut A,
    products: A::Set,
    a: &[Edge<A::Guard>],
    b: &[Edge<A::Guard>],
) -> Result<A::Set> {
    let products = within(algebra, products, a, b)?;
    within(algebra, products, b, a)
}

/// For each state, the products in which it can take `tau` steps for ever: a greatest fixpoint.
pub(crate) fn divergent<A: Algebra>(
    algebra: &mut A,
    graph: &Graph<A::Guard>,
    limits: &Limits,
) -> Result<Vec<A::Set>> {
    let backwards = graph.reversed(|edge| edge.label == TAU);
    let (mut divergent, mut waits) = (vec![A::ALL; graph.states()], vec![true; graph.states()]);
    let (mut queue, mut steps) = (std::collections::VecDeque::from_iter(0..graph.states() as State), 0);
    while let Some(state) = queue.pop_front() {
        steps += 1;
        limits.tick(steps)?;
        waits[state as usize] = false;
        let mut goes_on = A::NONE;
        for edge in graph.silent(state) {
            let this_way = algebra.and(algebra.guard(edge.guard), divergent[edge.target as usize])?;
            goes_on = algebra.or(goes_on, this_way)?;
        }
        if std::mem::replace(&mut divergent[state as usize], goes_on) != goes_on {
            let sources = backwards.edges(state).iter().map(|edge| edge.target);
            queue.extend(sources.filter(|&source| !std::mem::replace(&mut waits[source as usize], true)));
        }
    }
    Ok(divergent)
}
