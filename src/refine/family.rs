//! From the set of products that fail to a verdict.

use std::sync::atomic::{AtomicBool, Ordering};

use super::evidence::unconfirmed;
use super::pair::{Pair, Query};
use super::spelling::require_same_spelling;
use super::{Check, Counterexample, Evidence, Failing, FamilyVerdict, MissingProducts, Relation, hangs};
use crate::features::{Expr, FeatureModel, Product, Scope, Set, Space};
use crate::{BigUint, Error, ErrorKind, Limit, Limits, Result, Warning};

/// The products of a check, each paired with its counterparts in the specification.
pub(crate) struct Family<'a> {
    check: &'a Check<'a>,
    pub features: [&'a FeatureModel; 2],
    /// Whether the feature models differ.
    joint: bool,
    /// Whether the failures come from shards, which name products but not against which counterparts.
    pub is_merged: bool,
    pub space: Space<'a>,
    pub pairs: Set,
    guards: Vec<Set>,
    pair: Pair<'a>,
    unmatched: Option<MissingProducts>,
    product_count: Option<Option<BigUint>>,
    failure_found: AtomicBool,
}

impl<'a> Family<'a> {
    pub fn new(check: &'a Check<'a>) -> Result<Self> {
        Self::naming(check, &[])
    }

    /// A family whose space knows these `conditions` too.
    pub fn naming(check: &'a Check<'a>, conditions: &[&Expr]) -> Result<Self> {
        let Check { models, scope, limits, .. } = check;
        require_same_spelling(*models)?;
        let features = check.features();
        models.iter().zip(features).try_for_each(|(model, features)| model.check_guards(features))?;
        let guards = || models.iter().flat_map(|model| model.guards());
        let named = guards().chain(conditions.iter().copied());
        let joint = !std::ptr::eq(features[0], features[1]) && !features[0].same_as(features[1]);
        let (mut space, pairs) = if joint {
            Space::joint(features[0], features[1], scope, named, limits)?
        } else {
            (Space::new(features[0], scope, named, limits)?, Set::TRUE)
        };
        if let Some(shard) = check.shard {
            space.keep_shard(shard)?;
        }
        Ok(Self {
            check,
            features,
            joint,
            is_merged: false,
            pairs: space.and(pairs, space.scope())?,
            guards: space.functions(guards())?,
            space,
            pair: Pair::new(*models, check.tuning, limits)?,
            unmatched: if joint {
                unmatched(features[1], features[0], scope.condition(), limits)?
            } else {
                None
            },
            product_count: None,
            failure_found: AtomicBool::new(false),
        })
    }

    /// `query`, and for an equivalence its reverse.
    fn directions(&self, query: Query) -> impl Iterator<Item = Query> + use<> {
        let both = self.check.equivalence && !query.relation.is_symmetric();
        [query].into_iter().chain(both.then_some(Query { reversed: true, ..query }))
    }

    /// Those of `pairs` for which `relation` fails, as far as the limits let them be found.
    pub fn failing(&mut self, relation: Relation, pairs: Set) -> Result<Failing<Set>> {
        let (lonely, mut open, mut limit) = (self.lonely()?, pairs, None);
        for query in self.directions(Query::of(relation)) {
            self.failure_found.fetch_or(lonely != Set::FALSE || open != pairs, Ordering::Relaxed);
            let found = Some(&self.failure_found);
            let failing = match self.pair.search(&mut self.space.bdd, &self.guards, open, query, found) {
                Err(error) if ends_search(&error) => Failing { products: Set::FALSE, limit: Some(error) },
                failing => failing?,
            };
            (open, limit) = (self.space.minus(open, failing.products)?, failing.limit);
            if limit.is_some() {
                break;
            }
        }
        Ok(Failing { products: self.space.minus(pairs, open)?, limit })
    }

    /// Why weak failures say too little of some pairs that are not `failing`, if one side can hang
    /// in them where the other cannot.
    pub fn hang(&mut self, failing: Set) -> Result<Option<Error>> {
        let passing = self.space.minus(self.pairs, failing)?;
        for query in self.directions(Query::HANGS) {
            let pairs = self.pair.failing(&mut self.space.bdd, &self.guards, passing, query)?;
            let hanging = self.space.firsts(pairs)?;
            let Some(product) = self.space.pick(hanging)? else { continue };
            let counterpart = self.counterpart(pairs, &product)?;
            let products = [&product, counterpart.as_ref().unwrap_or(&product)];
            let hang = hangs::between(&mut self.pair, products, query, Counterexample::CHECKED)?;
            return Ok(Some(hang.ok_or_else(unconfirmed)?));
        }
        Ok(None)
    }

    /// A product of the specification that makes one of `pairs` with `product`, if the feature models differ.
    fn counterpart(&mut self, pairs: Set, product: &Product) -> Result<Option<Product>> {
        if !self.joint {
            return Ok(None);
        }
        Ok(Some(self.space.counterpart(pairs, product, self.features[1])?.ok_or_else(unconfirmed)?))
    }

    /// The products of the implementation that have no counterpart.
    fn lonely(&mut self) -> Result<Set> {
        let matched = self.space.firsts(self.pairs)?;
        self.space.minus(self.space.scope(), matched)
    }

    /// A product of the specification that has no counterpart, if that fails the check.
    fn lacking(&self) -> Option<Product> {
        self.unmatched.as_ref().filter(|_| self.check.equivalence).map(|lack| lack.product.clone())
    }

    /// Whether the check holds, given exactly the `pairs` that fail.
    pub fn holds(&mut self, pairs: Set) -> Result<bool> {
        let lonely = self.lonely()?;
        Ok(self.lacking().is_none() && self.space.is_empty(lonely)? && self.space.is_empty(pairs)?)
    }

    /// The verdict, with `wanted` counterexamples, given the pairs that fail.
    ///
    /// Fails with the limit that ended their search, unless some product is known to fail.
    pub fn verdict(
        &mut self,
        relation: Relation,
        failing: Failing<Set>,
        wanted: usize,
    ) -> Result<FamilyVerdict> {
        self.verdict_by(relation, failing, wanted, |family, products| family.shortest(relation, products))
    }

    /// As [`Family::verdict`], with the counterexamples that `refute` finds for failing pairs.
    pub fn verdict_by(
        &mut self,
        relation: Relation,
        Failing { products: pairs, limit }: Failing<Set>,
        wanted: usize,
        refute: impl Fn(&mut Self, [&Product; 2]) -> Result<Option<Counterexample>>,
    ) -> Result<FamilyVerdict> {
        let holds = self.holds(pairs)?;
        if holds && let Some(limit) = limit {
            return Err(limit);
        }
        if holds {
            self.check.require_all_judged(relation)?;
        }
        let (lonely, misbehaving) = (self.lonely()?, self.space.firsts(pairs)?);
        let failing = self.space.or(lonely, misbehaving)?;
        let (failing_when, failing_products) = (self.space.condition(failing)?, self.space.listed(failing)?);
        let without_counterpart = [(self.space.pick(lonely)?, false), (self.lacking(), true)];

        // The verdict stands from here on, even if the time runs out.
        let (mut counterexamples, mut warnings) = (Vec::new(), Vec::new());
        match self.refute_some(relation, pairs, wanted, refute, &mut counterexamples) {
            Err(error) if ends_search(&error) => {
                warnings.push(Warning::new(format!("the search for a counterexample {}", error.message())));
            }
            outcome => outcome?,
        }
        for (product, reversed) in without_counterpart {
            if product.is_some() && wanted > 0 {
                let found = Counterexample::new(relation, Vec::new(), Evidence::NoCounterpart);
                counterexamples.push(Counterexample { product, reversed, ..found });
            }
        }
        if self.product_count.is_none() {
            self.product_count = Some(self.count(self.space.scope())?);
        }
        let product_count = self.product_count.clone().flatten();
        let failing_count = match failing_when {
            Expr::False => Some(0_u8.into()),
            _ if product_count.is_none() || failing == self.space.scope() => product_count.clone(),
            _ => self.count(failing)?,
        };
        Ok(FamilyVerdict {
            relation,
            up_to: None,
            equivalence: self.check.equivalence,
            holds,
            product_count,
            failing_count,
            failing_when,
            cut_short: limit.filter(|_| failing != self.space.scope()),
            failing_products,
            counterexamples,
            unmatched: self.unmatched.clone(),
            warnings,
        })
    }

    /// Time that runs out here costs the count, not the verdict.
    fn count(&mut self, products: Set) -> Result<Option<BigUint>> {
        match self.space.count(products) {
            Err(error) if ends_search(&error) => Ok(None),
            count => count,
        }
    }

    /// Adds to `found` a counterexample for each of `wanted` products that fail in `pairs`.
    fn refute_some(
        &mut self,
        relation: Relation,
        pairs: Set,
        wanted: usize,
        refute: impl Fn(&mut Self, [&Product; 2]) -> Result<Option<Counterexample>>,
        found: &mut Vec<Counterexample>,
    ) -> Result<()> {
        let mut left = self.space.firsts(pairs)?;
        while found.len() < wanted
            && let Some(product) = self.space.pick(left)?
        {
            let alike = self.space.like(&product)?;
            let mut pairs = self.space.and(pairs, alike)?;
            if self.is_merged {
                pairs = self.failing(relation, pairs)?.complete()?;
                if self.space.is_empty(pairs)? {
                    return Err(foreign_shards());
                }
            }
            let counterpart = self.counterpart(pairs, &product)?;
            let shortest = refute(self, [&product, counterpart.as_ref().unwrap_or(&product)])?;
            found.push(Counterexample { counterpart, ..shortest.ok_or_else(unconfirmed)? });
            left = self.space.minus(left, alike)?;
        }
        Ok(())
    }

    fn shortest(&mut self, relation: Relation, products: [&Product; 2]) -> Result<Option<Counterexample>> {
        let mut found = Vec::new();
        for query in self.directions(Query::of(relation)) {
            match self.pair.counterexample(products, query) {
                Err(error) if ends_search(&error) && !found.is_empty() => {}
                shortest => found.extend(shortest?),
            }
        }
        Ok(found.into_iter().min_by_key(|found| found.trace.len()))
    }
}

/// Whether `error` is a limit that ends a search, and leaves all that was found before it valid.
pub(crate) fn ends_search(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Limit(Limit::Timeout | Limit::MaxStates | Limit::Memory))
}

pub(super) fn foreign_shards() -> Error {
    Error::input("the shards are not of this check").with_help("run them again")
}

/// The products of `model` that have no counterpart in `other`, within `scope` if it speaks of them.
pub(crate) fn unmatched(
    model: &FeatureModel,
    other: &FeatureModel,
    scope: &Expr,
    limits: &Limits,
) -> Result<Option<MissingProducts>> {
    let scope = if model.check_names(scope).is_ok() { scope } else { &Expr::True };
    let (mut space, pairs) = Space::joint(model, other, &Scope::all(), [scope], limits)?;
    let (wanted, matched) = (space.of(scope)?, space.firsts(pairs)?);
    let lonely = space.minus(wanted, matched)?;
    let Some(product) = space.pick(lonely)? else { return Ok(None) };
    Ok(Some(MissingProducts { when: space.condition(lonely)?, product_count: space.count(lonely)?, product }))
}
