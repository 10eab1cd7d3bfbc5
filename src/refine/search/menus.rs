//! A state's *menu* is the set of actions that it enables. These functions compare menus, and give the
//! products in which the comparison holds.

use super::algebra::Algebra;
use super::graph::{Edge, leading};
use crate::Result;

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
