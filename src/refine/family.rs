//! From the set of products that fail to a verdict.

use super::evidence::unconfirmed;
use super::pair::{Direction, Pair};
use super::{Check, Counterexample, Evidence, Relation, Unmatched, Verdict};
use crate::features::{Expr, FeatureModel, Product, Scope, Set, Space};
use crate::{Error, Limits, Result};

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
    unmatched: Option<Unmatched>,
    product_count: Option<Option<crate::BigUint>>,
}

impl<'a> Family<'a> {
    pub fn new(check: &'a Check<'a>) -> Result<Self> {
        Self::naming(check, &[])
    }

    /// A family whose space knows these `conditions` too.
    pub fn naming(check: &'a Check<'a>, conditions: &[&Expr]) -> Result<Self> {
        let Check { models, scope, limits, .. } = check;
        let features = check.features();
        models.iter().zip(features).try_for_each(|(model, features)| model.check_guards(features))?;
        let guards = || models.iter().flat_map(|model| &model.guards);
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
            pairs: space.and(pairs, space.scope()),
            guards: guards().map(|guard| space.function(guard)).collect(),
            space,
            pair: Pair::new(*models, check.tuning, limits)?,
            unmatched: if joint {
                unmatched(features[1], features[0], scope.condition(), limits)?
            } else {
                None
            },
            product_count: None,
        })
    }

    fn directions(&self, relation: Relation) -> impl Iterator<Item = Direction> + use<> {
        let both = self.check.equivalence && !relation.is_symmetric();
        [(relation, false)].into_iter().chain(both.then_some((relation, true)))
    }

    /// Those of `pairs` for which `relation` fails.
    pub fn failing(&mut self, relation: Relation, pairs: Set) -> Result<Set> {
        let mut open = pairs;
        for direction in self.directions(relation) {
            let failing = self.pair.failing(&mut self.space.bdd, &self.guards, open, direction)?;
            open = self.space.minus(open, failing);
        }
        Ok(self.space.minus(pairs, open))
    }

    /// The products of the implementation that have no counterpart.
    fn lonely(&mut self) -> Set {
        let matched = self.space.firsts(self.pairs);
        self.space.minus(self.space.scope(), matched)
    }

    /// A product of the specification that has no counterpart, if that fails the check.
    fn lacking(&self) -> Option<Product> {
        self.unmatched.as_ref().filter(|_| self.check.equivalence).map(|lack| lack.product.clone())
    }

    /// Whether the check holds, given exactly the `pairs` that fail.
    pub fn holds(&mut self, pairs: Set) -> Result<bool> {
        let lonely = self.lonely();
        Ok(self.lacking().is_none() && self.space.is_empty(lonely)? && self.space.is_empty(pairs)?)
    }

    /// The verdict, with `wanted` counterexamples, given exactly the `pairs` that fail.
    pub fn verdict(&mut self, relation: Relation, pairs: Set, wanted: usize) -> Result<Verdict> {
        self.verdict_by(relation, pairs, wanted, |family, products| family.shortest(relation, products))
    }

    /// As [`Family::verdict`], with the counterexamples that `refute` finds for failing pairs.
    pub fn verdict_by(
        &mut self,
        relation: Relation,
        pairs: Set,
        wanted: usize,
        refute: impl Fn(&mut Self, [&Product; 2]) -> Result<Option<Counterexample>>,
    ) -> Result<Verdict> {
        let (lonely, misbehaving) = (self.lonely(), self.space.firsts(pairs));
        let failing = self.space.or(lonely, misbehaving);
        let mut counterexamples = self.counterexamples(relation, pairs, wanted, refute)?;
        let holds = self.holds(pairs)?;
        for (product, reversed) in [(self.space.pick(lonely)?, false), (self.lacking(), true)] {
            let found = Counterexample::new(relation, Vec::new(), Evidence::NoCounterpart);
            counterexamples.extend((product.is_some() && wanted > 0).then(|| Counterexample {
                product,
                reversed,
                ..found
            }));
        }
        let failing_when = self.space.condition(failing)?;
        if self.product_count.is_none() {
            self.product_count = Some(self.space.count(self.space.scope())?);
        }
        let product_count = self.product_count.clone().flatten();
        let failing_count = match failing_when {
            Expr::False => Some(0_u8.into()),
            _ if product_count.is_none() || failing == self.space.scope() => product_count.clone(),
            _ => self.space.count(failing)?,
        };
        Ok(Verdict {
            relation,
            up_to: None,
            equivalence: self.check.equivalence,
            holds,
            product_count,
            failing_count,
            failing_when,
            failing_products: self.space.listed(failing)?,
            counterexamples,
            unmatched: self.unmatched.clone(),
            warnings: Vec::new(),
        })
    }

    fn counterexamples(
        &mut self,
        relation: Relation,
        pairs: Set,
        wanted: usize,
        refute: impl Fn(&mut Self, [&Product; 2]) -> Result<Option<Counterexample>>,
    ) -> Result<Vec<Counterexample>> {
        let (mut left, mut found) = (self.space.firsts(pairs), Vec::new());
        while found.len() < wanted
            && let Some(product) = self.space.pick(left)?
        {
            let alike = self.space.like(&product);
            let mut pairs = self.space.and(pairs, alike);
            if self.is_merged {
                pairs = self.failing(relation, pairs)?;
                if self.space.is_empty(pairs)? {
                    return Err(foreign_shards());
                }
            }
            let counterpart = match self.joint {
                true => {
                    Some(self.space.counterpart(pairs, &product, self.features[1])?.ok_or_else(unconfirmed)?)
                }
                false => None,
            };
            let shortest = refute(self, [&product, counterpart.as_ref().unwrap_or(&product)])?;
            found.push(Counterexample { counterpart, ..shortest.ok_or_else(unconfirmed)? });
            left = self.space.minus(left, alike);
        }
        Ok(found)
    }

    fn shortest(&mut self, relation: Relation, products: [&Product; 2]) -> Result<Option<Counterexample>> {
        let mut found = Vec::new();
        for direction in self.directions(relation) {
            found.extend(self.pair.counterexample(products, direction)?);
        }
        Ok(found.into_iter().min_by_key(|found| found.trace.len()))
    }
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
) -> Result<Option<Unmatched>> {
    let scope = if model.check_names(scope).is_ok() { scope } else { &Expr::True };
    let (mut space, pairs) = Space::joint(model, other, &Scope::all(), [scope], limits)?;
    let (wanted, matched) = (space.of(scope), space.firsts(pairs));
    let lonely = space.minus(wanted, matched);
    let Some(product) = space.pick(lonely)? else { return Ok(None) };
    Ok(Some(Unmatched { when: space.condition(lonely)?, product_count: space.count(lonely)?, product }))
}
