//! Sets of products, standing in for the Booleans of the plain algorithms.

use std::hash::Hash;

use crate::Result;
use crate::features::bdd::{Bdd, Manager};

/// A Boolean algebra whose equal sets are equal values.
pub(crate) trait Algebra {
    type Set: Copy + Eq + Hash;
    /// What an edge carries.
    type Guard: Copy + Default + Ord;

    const NONE: Self::Set;
    const ALL: Self::Set;
    /// There is just one product.
    const PLAIN: bool = false;
    /// An operation costs more the less regular its sets are.
    const DIAGRAMS: bool = false;
    /// Both sides are in the same product. If not, each has a copy of the features.
    const POINTWISE: bool = true;

    fn guard(&self, guard: Self::Guard) -> Self::Set;
    fn and(&mut self, a: Self::Set, b: Self::Set) -> Result<Self::Set>;
    fn not(a: Self::Set) -> Self::Set;

    #[inline]
    fn or(&mut self, a: Self::Set, b: Self::Set) -> Result<Self::Set> {
        Ok(Self::not(self.and(Self::not(a), Self::not(b))?))
    }

    #[inline]
    fn minus(&mut self, a: Self::Set, b: Self::Set) -> Result<Self::Set> {
        self.and(a, Self::not(b))
    }

    #[inline]
    fn meet(&mut self, a: Self::Set, b: Self::Set) -> Result<bool> {
        Ok(self.and(a, b)? != Self::NONE)
    }

    /// The products of IMPL for which SPEC has some product in `set`.
    #[inline]
    fn some(&mut self, set: Self::Set) -> Result<Self::Set> {
        Ok(set)
    }

    /// Fails if there is little room left for more sets.
    #[inline]
    fn check_reserve(&self) -> Result<()> {
        Ok(())
    }
}

/// One product. Its graphs hold only the edges that it enables.
pub(crate) struct Plain;

impl Algebra for Plain {
    type Set = bool;
    type Guard = ();

    const NONE: bool = false;
    const ALL: bool = true;
    const PLAIN: bool = true;

    #[inline]
    fn guard(&self, (): ()) -> bool {
        true
    }

    #[inline]
    fn and(&mut self, a: bool, b: bool) -> Result<bool> {
        Ok(a & b)
    }

    #[inline]
    fn not(a: bool) -> bool {
        !a
    }
}

/// Decision diagrams. In a `UNION`, SPEC's guards are over the second copy of the features, and
/// SPEC shows whatever one of its products shows.
pub(crate) struct Diagrams<'a, const UNION: bool> {
    pub bdd: &'a mut Manager,
    pub guards: &'a [Bdd],
}

impl<const UNION: bool> Algebra for Diagrams<'_, UNION> {
    type Set = Bdd;
    type Guard = u32;

    const NONE: Bdd = Bdd::FALSE;
    const ALL: Bdd = Bdd::TRUE;
    const DIAGRAMS: bool = true;
    const POINTWISE: bool = !UNION;

    #[inline]
    fn guard(&self, guard: u32) -> Bdd {
        self.guards[guard as usize]
    }

    #[inline]
    fn and(&mut self, a: Bdd, b: Bdd) -> Result<Bdd> {
        self.bdd.and(a, b)
    }

    #[inline]
    fn not(a: Bdd) -> Bdd {
        !a
    }

    #[inline]
    fn meet(&mut self, a: Bdd, b: Bdd) -> Result<bool> {
        self.bdd.meet(a, b)
    }

    fn some(&mut self, set: Bdd) -> Result<Bdd> {
        Ok(if UNION { self.bdd.exists(set, |var| var & 1 == 1)? } else { set })
    }

    fn check_reserve(&self) -> Result<()> {
        self.bdd.check_reserve()
    }
}
