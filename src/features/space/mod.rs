//! Exact sets of products, as decision diagrams over just the features that a question names.
//!
//! An operation that reaches a limit gives an error and no set, so every set is exact.

mod answer;
mod condition;
mod implicants;
mod nodes;
mod pairs;
mod shard;
mod valid;

use std::sync::Arc;

use hashbrown::HashMap;

use super::bdd::{Bdd, Manager, Var};
use super::shorten::Shortener;
use super::{Expr, FeatureModel, Product, Sat, Scope};
use crate::{Limits, Result};
pub(super) use implicants::Subject;
pub(crate) use valid::Effort;

/// A set of products in some [`Space`]. Equal handles are equal sets. To learn that two sets
/// differ, or that one has a member, ask the space.
pub(crate) type Set = Bdd;

/// The sets of products that some expressions can tell apart.
pub(crate) struct Space<'a> {
    pub bdd: Manager,
    model: &'a FeatureModel,
    /// A feature's variable is even. The odd one after it stands for that feature in the second product of a pair.
    variables: HashMap<Arc<str>, Var>,
    /// The features that sets may depend on, in the order of their variables.
    named: Vec<(Var, Arc<str>)>,
    /// The whole feature model, if its diagram is small.
    whole: Option<Bdd>,
    valid: Set,
    /// Whether `valid` is exact. If not, it also holds invalid assignments, and only the SAT solver can tell
    /// whether a set has a product.
    exact: bool,
    scope: Set,
    listed: Option<Vec<Product>>,
    sat: Option<Sat<'a>>,
    shortener: Option<Box<Shortener>>,
    limits: Limits,
}

/// A space that is kept without its feature model, by somebody who owns that too.
pub(super) struct Detached(Space<'static>);

impl Detached {
    /// The space again, for the `model` that it was made for.
    pub fn attach(self, model: &FeatureModel) -> Space<'_> {
        self.0.with_model(model)
    }
}

impl<'a> Space<'a> {
    /// A space in which [`Space::of`] works for any expression over the features of `expressions`.
    ///
    /// Fails if a name is unknown, or if no product is in `scope`.
    pub fn new<'e>(
        model: &'a FeatureModel,
        scope: &Scope,
        expressions: impl IntoIterator<Item = &'e Expr>,
        limits: &Limits,
    ) -> Result<Self> {
        Self::with_effort(Effort::Full, model, scope, expressions, limits)
    }

    /// As [`Space::new`], with this `effort` for the diagram of the valid products.
    pub fn with_effort<'e>(
        effort: Effort,
        model: &'a FeatureModel,
        scope: &Scope,
        expressions: impl IntoIterator<Item = &'e Expr>,
        limits: &Limits,
    ) -> Result<Self> {
        let expressions = Vec::from_iter(expressions);
        expressions.iter().try_for_each(|expression| model.check_names(expression))?;
        Self::over(effort, model, scope, &expressions, limits)
    }

    pub(super) fn detach(self) -> Detached {
        Detached(self.with_model(FeatureModel::empty()))
    }

    fn with_model(self, model: &FeatureModel) -> Space<'_> {
        let Self { bdd, variables, named, whole, valid, exact, scope, listed, shortener, limits, .. } = self;
        Space {
            bdd,
            model,
            variables,
            named,
            whole,
            valid,
            exact,
            scope,
            listed,
            sat: None,
            shortener,
            limits,
        }
    }

    /// Whether there is a diagram of the whole feature model, which makes counting quick.
    pub(super) fn has_whole_model(&self) -> bool {
        self.whole.is_some()
    }

    /// Every valid product, in the scope or not.
    pub fn valid(&self) -> Set {
        self.valid
    }

    /// The products in the scope. A listed one stands for all that agree with it on the named features.
    pub fn scope(&self) -> Set {
        self.scope
    }

    /// The valid products that satisfy `expression`.
    pub fn of(&mut self, expression: &Expr) -> Result<Set> {
        let function = self.function(expression)?;
        self.bdd.and(function, self.valid)
    }

    /// The assignments that satisfy `expression`, valid or not: a smaller diagram than that of
    /// [`Space::of`], and as good wherever it is only intersected with a set, or taken from one.
    pub fn function(&mut self, expression: &Expr) -> Result<Bdd> {
        let Self { bdd, variables, named, .. } = self;
        let is_named = |var: &Var| named.binary_search_by_key(var, |named| named.0).is_ok();
        expression.diagram(bdd, &|name| {
            let var = variables.get(name).copied().filter(is_named);
            var.expect("a space is made from every expression that it is asked about")
        })
    }

    /// [`Space::function`] of each of `expressions`.
    pub fn functions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Bdd>> {
        expressions.into_iter().map(|expression| self.function(expression)).collect()
    }

    /// Whether [`Space::of`] works for `expression`.
    pub fn knows(&self, expression: &Expr) -> bool {
        expression
            .features()
            .all(|name| self.variables.get(name).is_some_and(|&var| self.name(var).is_some()))
    }

    fn name(&self, var: Var) -> Option<&Arc<str>> {
        self.named.binary_search_by_key(&var, |named| named.0).ok().map(|at| &self.named[at].1)
    }

    /// The variables that sets may depend on, in order.
    pub fn named(&self) -> Vec<Var> {
        self.named.iter().map(|named| named.0).collect()
    }

    /// The products that agree with `product` on the named features.
    pub fn like(&mut self, product: &Product) -> Result<Set> {
        let own = self.named.iter().filter(|(_, name)| self.model.id(name).is_some());
        self.bdd.cube(own.map(|(var, name)| (*var, product.has(name))))
    }

    /// The products that are [`Space::like`] one of `products`.
    pub fn like_any(&mut self, products: &[Product]) -> Result<Set> {
        let alike = products.iter().map(|product| self.like(product)).collect::<Result<_>>()?;
        self.bdd.any(alike)
    }

    pub fn and(&mut self, a: Set, b: Set) -> Result<Set> {
        self.bdd.and(a, b)
    }

    pub fn or(&mut self, a: Set, b: Set) -> Result<Set> {
        self.bdd.or(a, b)
    }

    /// The products of `a` that are not in `b`.
    pub fn minus(&mut self, a: Set, b: Set) -> Result<Set> {
        self.bdd.and(a, !b)
    }

    /// Narrows `products` to those in each of `sets` in turn, and skips a set that would leave none.
    pub fn narrow_greedily(&mut self, mut products: Set, sets: impl IntoIterator<Item = Set>) -> Result<Set> {
        for set in sets {
            if self.meet(products, set)? {
                products = self.and(products, set)?;
            }
        }
        Ok(products)
    }

    pub fn is_subset(&mut self, a: Set, b: Set) -> Result<bool> {
        Ok(!self.meet(a, !b)?)
    }

    /// Whether some product is in both sets. Cheaper than building their intersection.
    pub fn meet(&mut self, a: Set, b: Set) -> Result<bool> {
        if self.exact {
            return self.bdd.meet(a, b);
        }
        let both = self.and(a, b)?;
        Ok(!self.is_empty(both)?)
    }

    pub fn is_empty(&mut self, set: Set) -> Result<bool> {
        if self.exact || set == Set::FALSE { Ok(set == Set::FALSE) } else { Ok(self.solve(set)?.is_none()) }
    }

    pub fn contains(&self, set: Set, product: &Product) -> Result<bool> {
        Ok(self.bdd.evaluate(set, |var| self.name(var).is_some_and(|name| product.has(name))))
    }
}
