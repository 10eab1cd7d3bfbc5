//! The ways in which a walker can read guards: in one product, in all at once, or as may and must.
//!
//! Each remembers its answers by `GuardId`, so it must stay with one explorer. An explorer can serve many.

use super::Walker;
use crate::features::{Expr, FeatureModel, Product, Sat, Scope, Set, Space};
use crate::model::{Explorer, Model, StateGraph, Transition};
use crate::{Limits, Result};

/// Sets of products, and the set for each guard. With one product, a set is a `bool`.
pub(crate) trait Reading {
    type Set: Copy + Eq;

    const NONE: Self::Set;

    /// Evaluates those of a graph's `guards` that are new since the last call.
    fn learn(&mut self, guards: &[Expr]) -> Result<()>;

    /// The products whose traces can take `step`.
    fn follows(&self, step: Transition) -> Self::Set;

    /// The products in which `step` rules out that its action is refused. Only [`Modal`] tells these
    /// from the products that follow it.
    #[inline]
    fn blocks(&self, step: Transition) -> Self::Set {
        self.follows(step)
    }

    fn not(set: Self::Set) -> Self::Set;

    fn and(&mut self, a: Self::Set, b: Self::Set) -> Result<Self::Set>;

    #[inline]
    fn or(&mut self, a: Self::Set, b: Self::Set) -> Result<Self::Set> {
        Ok(Self::not(self.and(Self::not(a), Self::not(b))?))
    }

    #[inline]
    fn minus(&mut self, a: Self::Set, b: Self::Set) -> Result<Self::Set> {
        self.and(a, Self::not(b))
    }

    fn any(&mut self, mut sets: impl Iterator<Item = Self::Set>) -> Result<Self::Set> {
        sets.try_fold(Self::NONE, |union, set| self.or(union, set))
    }
}

/// The guards in one product.
#[derive(Clone, Debug)]
pub(crate) struct OneProduct {
    pub product: Product,
    holds: Vec<bool>,
}

pub(crate) type ProductWalker<'w, 'm> = Walker<'w, 'm, &'w mut OneProduct>;

impl OneProduct {
    pub fn new(product: &Product) -> Self {
        Self { product: product.clone(), holds: Vec::new() }
    }

    /// The product must be in the scope of `explorer`.
    pub fn walker<'w, 'm>(&'w mut self, explorer: &'w mut Explorer<'m>) -> ProductWalker<'w, 'm> {
        Walker { explorer, reading: self }
    }

    /// Whether the product has `step`, which leaves a state that its walker has been in.
    #[inline]
    pub fn enables(&self, step: Transition) -> bool {
        self.holds[step.guard.index()]
    }
}

impl Reading for &mut OneProduct {
    type Set = bool;

    const NONE: bool = false;

    #[inline]
    fn learn(&mut self, guards: &[Expr]) -> Result<()> {
        for guard in &guards[self.holds.len()..] {
            self.holds.push(self.product.satisfies(guard));
        }
        Ok(())
    }

    #[inline]
    fn follows(&self, step: Transition) -> bool {
        self.enables(step)
    }

    #[inline]
    fn not(set: bool) -> bool {
        !set
    }

    #[inline]
    fn and(&mut self, a: bool, b: bool) -> Result<bool> {
        Ok(a && b)
    }
}

/// An explorer whose guards are sets of one [`Space`], which must know the model's conditions.
pub(crate) struct FamilyExplorer<'m> {
    pub explorer: Explorer<'m>,
    /// By `GuardId`.
    guards: Vec<Set>,
}

/// The guards in all products of a [`Space`] at once.
pub(crate) struct AllProducts<'w, 's> {
    pub space: &'w mut Space<'s>,
    guards: &'w mut Vec<Set>,
}

pub(crate) type FamilyWalker<'w, 'm, 's> = Walker<'w, 'm, AllProducts<'w, 's>>;

impl<'m> FamilyExplorer<'m> {
    /// For walks in any valid product of `model`.
    pub fn new(model: &'m Model, space: &mut Space, limits: &Limits) -> Result<Self> {
        Self::with(Explorer::new(model, &Scope::all(), limits)?, space)
    }

    /// For walks in the products that are in the scope of `explorer`.
    pub fn with(explorer: Explorer<'m>, space: &mut Space) -> Result<Self> {
        Ok(Self { guards: space.functions(explorer.graph().guards())?, explorer })
    }

    pub fn walker<'w, 's>(&'w mut self, space: &'w mut Space<'s>) -> FamilyWalker<'w, 'm, 's> {
        Walker { explorer: &mut self.explorer, reading: AllProducts { space, guards: &mut self.guards } }
    }

    #[inline]
    pub fn graph(&self) -> &StateGraph {
        self.explorer.graph()
    }

    /// The guard of `step`, which leaves a state that a walker has expanded.
    #[inline]
    pub fn guard(&self, step: Transition) -> Set {
        self.guards[step.guard.index()]
    }

    /// The distinct guards so far, by their `GuardId`s.
    pub fn guards(&self) -> &[Set] {
        &self.guards
    }
}

impl Reading for AllProducts<'_, '_> {
    type Set = Set;

    const NONE: Set = Set::FALSE;

    #[inline]
    fn learn(&mut self, guards: &[Expr]) -> Result<()> {
        for guard in &guards[self.guards.len()..] {
            self.guards.push(self.space.function(guard)?);
        }
        Ok(())
    }

    #[inline]
    fn follows(&self, step: Transition) -> Set {
        self.guards[step.guard.index()]
    }

    #[inline]
    fn not(set: Set) -> Set {
        !set
    }

    #[inline]
    fn and(&mut self, a: Set, b: Set) -> Result<Set> {
        self.space.and(a, b)
    }

    fn any(&mut self, sets: impl Iterator<Item = Set>) -> Result<Set> {
        self.space.bdd.any(sets.collect())
    }
}

/// The guards under a configuration that leaves some of them open. A transition is *may* if some of its
/// products have it, and *must* if all do. Traces follow one kind, and the other rules out refusals.
pub(crate) struct Modal<'m> {
    /// It knows only the products of the configuration.
    sat: Sat<'m>,
    /// One of those, which answers half of all questions without the solver.
    sample: Product,
    follows_must: bool,
    may: Vec<bool>,
    must: Vec<bool>,
}

impl<'m> Modal<'m> {
    /// The reading in which traces follow may transitions. Fails if `configuration` has no product.
    pub fn may(features: &'m FeatureModel, configuration: &Expr, limits: &Limits) -> Result<Self> {
        let mut sat = Sat::new(features, limits);
        sat.require_some(configuration)?;
        let sample = sat.product();
        sat.require(configuration);
        Ok(Self { sat, sample, follows_must: false, may: Vec::new(), must: Vec::new() })
    }

    /// The reading in which traces follow must transitions.
    pub fn must(features: &'m FeatureModel, configuration: &Expr, limits: &Limits) -> Result<Self> {
        Ok(Self { follows_must: true, ..Self::may(features, configuration, limits)? })
    }

    pub fn walker<'w, 'e>(&'w mut self, explorer: &'w mut Explorer<'e>) -> Walker<'w, 'e, &'w mut Self> {
        Walker { explorer, reading: self }
    }
}

impl Reading for &mut Modal<'_> {
    type Set = bool;

    const NONE: bool = false;

    fn learn(&mut self, guards: &[Expr]) -> Result<()> {
        for guard in &guards[self.may.len()..] {
            let (holds, literal) = (self.sample.satisfies(guard), self.sat.literal(guard));
            let may = holds || self.sat.solve(&[literal])?;
            let must = holds && !self.sat.solve(&[!literal])?;
            self.may.push(may);
            self.must.push(must);
        }
        Ok(())
    }

    fn follows(&self, step: Transition) -> bool {
        if self.follows_must { self.must[step.guard.index()] } else { self.may[step.guard.index()] }
    }

    fn blocks(&self, step: Transition) -> bool {
        if self.follows_must { self.may[step.guard.index()] } else { self.must[step.guard.index()] }
    }

    fn not(set: bool) -> bool {
        !set
    }

    fn and(&mut self, a: bool, b: bool) -> Result<bool> {
        Ok(a && b)
    }
}
