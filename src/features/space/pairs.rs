//! Sets of pairs of products: of two feature models, or of one with a second copy of its features.

use hashbrown::HashSet;

use super::{Effort, Set, Space};
use crate::features::bdd::Bdd;
use crate::features::cnf::Lit;
use crate::features::{Expr, FeatureModel, Product, Sat, Scope};
use crate::{Limits, Result};

impl<'a> Space<'a> {
    /// A space for the products of `model`, in which `expressions` may name features of `other` too,
    /// and the set of pairs of a valid product and a counterpart in `other`.
    ///
    /// A set of pairs must go through [`Space::firsts`] before it is counted or described.
    pub fn joint<'e>(
        model: &'a FeatureModel,
        other: &FeatureModel,
        scope: &Scope,
        expressions: impl IntoIterator<Item = &'e Expr>,
        limits: &Limits,
    ) -> Result<(Self, Set)> {
        let expressions = Vec::from_iter(expressions);
        let named = expressions.iter().flat_map(|expression| expression.features());
        let further = model.further_constraints(other, named.filter_map(|name| other.id(name)), limits)?;
        let shared = |clause: &Vec<Lit>| {
            let features = clause.iter().filter_map(|literal| further.features().get(literal.vidx()));
            Expr::any(features.filter(|f| model.id(&f.name).is_some()).map(|f| Expr::feature(f.name.clone())))
        };
        let constrained: Vec<_> = further.cnf().clauses.iter().map(shared).collect();
        let mut named: Vec<&Expr> = constrained.iter().collect();
        for expression in expressions {
            expression
                .features()
                .filter(|name| other.id(name).is_none())
                .try_for_each(|name| model.resolve(name).map(drop))?;
            named.push(expression);
        }
        let mut space = Self::over(Effort::Full, model, scope, &named, limits)?;
        let counterparts = space.valid_in(&further)?;
        let pairs = space.and(space.valid, counterparts)?;
        Ok((space, pairs))
    }

    /// The products that are in some pair of `pairs`, in a [`Space::joint`].
    pub fn firsts(&mut self, pairs: Set) -> Result<Set> {
        let foreign = self.named.iter().filter(|(_, name)| self.model.id(name).is_none());
        let foreign: HashSet<_> = foreign.map(|named| named.0).collect();
        self.bdd.exists(pairs, |var| foreign.contains(&var))
    }

    /// A product of `other` that makes one of `pairs` with `product`, in a [`Space::joint`].
    pub fn counterpart(
        &mut self,
        pairs: Set,
        product: &Product,
        other: &FeatureModel,
    ) -> Result<Option<Product>> {
        let alike = self.like(product)?;
        let pairs = self.and(pairs, alike)?;
        let selected = self.bdd.smallest(pairs);
        let value = |name: &str| match self.model.id(name) {
            Some(_) => Some(product.has(name)),
            None => self.variables.get(name).map(|var| selected.contains(var)),
        };
        let assumptions: Vec<_> =
            other.ids().filter_map(|id| Some(id.literal(value(other.name(id))?))).collect();
        let mut sat = Sat::new(other, &self.limits);
        Ok((pairs != Set::FALSE && sat.solve(&assumptions)?).then(|| sat.product()))
    }

    /// Exchanges the two copies of the features. A set of products becomes a set of second members.
    pub fn swapped(&mut self, pairs: Bdd) -> Result<Bdd> {
        self.bdd.rename(pairs, |var| var ^ 1)
    }

    /// The functions of `guards` over the first copy of the features, and then over the second.
    pub fn guards_twice(&mut self, guards: &[Expr]) -> Result<Vec<Bdd>> {
        let firsts = self.functions(guards)?;
        let seconds = firsts.iter().map(|&guard| self.swapped(guard)).collect::<Result<_>>()?;
        Ok([firsts, seconds].concat())
    }

    /// The products that are in some pair of `pairs`, over two copies.
    pub fn without_second(&mut self, pairs: Bdd) -> Result<Set> {
        self.bdd.exists(pairs, |var| var & 1 == 1)
    }

    /// The products that make one of `pairs` with `second`, over two copies.
    pub fn paired_with(&mut self, pairs: Bdd, second: &Product) -> Result<Set> {
        let selected: HashSet<_> =
            self.named.iter().filter(|named| second.has(&named.1)).map(|named| named.0).collect();
        self.bdd.restrict(pairs, |var| (var & 1 == 1).then(|| selected.contains(&(var ^ 1))))
    }
}
