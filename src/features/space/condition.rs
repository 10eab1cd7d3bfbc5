//! A short expression for a set. Assignments that are no products may go either way.

use super::{Set, Space};
use crate::features::Expr;
use crate::features::bdd::{Bdd, Var};
use crate::features::shorten::Shortener;
use crate::features::sums::{Interval, Sum};
use crate::{Limit, Result, tuning};

impl Space<'_> {
    /// As [`Space::condition`], but shorter where other features than the named ones allow that. So the space
    /// may not know the result.
    pub fn short_condition(&mut self, set: Set) -> Result<Expr> {
        let condition = self.condition(set)?;
        Ok(self.shorten(condition))
    }

    /// As [`FeatureModel::shorten`](crate::features::FeatureModel::shorten), with one budget for the whole space.
    pub fn shorten(&mut self, condition: Expr) -> Expr {
        if !Shortener::may_shorten(self.model, &condition) || self.limits.check_reserve().is_err() {
            return condition;
        }
        let shortener =
            self.shortener.get_or_insert_with(|| Box::new(Shortener::new(self.model, &self.limits)));
        shortener.shorten(self.model, condition)
    }

    /// A condition for some of the products of `set`, which must have one. It takes no steps, so it can be had
    /// even after a limit, but only in an exact space.
    pub fn condition_of_some(&self, set: Set) -> Option<Expr> {
        let selected = self.bdd.smallest(set);
        let cube = self.bdd.support(set).into_iter().map(|var| (var, selected.binary_search(&var).is_ok()));
        self.exact.then(|| self.conjunction(&cube.collect()))
    }

    /// An expression that holds in the valid products of `set`, and in no other valid product.
    pub fn condition(&mut self, set: Set) -> Result<Expr> {
        self.condition_among(set, self.valid)
    }

    /// An expression that tells the products of `set` from the others of `among`.
    pub fn condition_among(&mut self, set: Set, among: Set) -> Result<Expr> {
        if !self.meet(set, among)? {
            return Ok(Expr::False);
        }
        if self.is_subset(among, set)? {
            return Ok(Expr::True);
        }
        let interval = Interval::around(&mut self.bdd, set, among)?;
        let pruned = self.bdd.attempt(tuning::CONDITION_PRUNING_STEPS, |bdd| interval.pruned(bdd))?;
        self.express(pruned.unwrap_or(interval), &mut 0)
    }

    /// An expression for a function in the interval. `names` counts the feature names that were written.
    fn express(&mut self, interval: Interval, names: &mut usize) -> Result<Expr> {
        let sums = interval.sums(&mut self.bdd)?;
        let Some(shortest) = self.shortest(sums) else { return self.split(interval.lower, names) };
        Limit::ConditionSize.spend(names, shortest.features().count())?;
        Ok(shortest)
    }

    /// Cuts the diagram where it is narrow and near the middle, and expresses the halves.
    fn split(&mut self, f: Bdd, names: &mut usize) -> Result<Expr> {
        let (support, nodes) = (self.bdd.support(f), self.bdd.descendants(f));
        let below = |cut: Var| {
            let above = nodes.iter().filter(|&&node| self.bdd.top(node) < cut);
            let children =
                above.flat_map(|&node| <[Bdd; 2]>::from(self.bdd.branches(node, self.bdd.top(node))));
            let mut below: Vec<_> =
                children.filter(|&node| self.bdd.top(node) >= cut && node != Bdd::FALSE).collect();
            below.sort_unstable();
            below.dedup();
            (cut, below)
        };
        let middle = &support[support.len().div_ceil(3)..=support.len() * 2 / 3];
        let narrowest = middle
            .iter()
            .step_by(middle.len().div_ceil(8))
            .map(|&cut| below(cut))
            .min_by_key(|cut| cut.1.len());
        let (cut, rests) = narrowest.unwrap_or_default();
        let mut terms = Vec::new();
        for rest in rests {
            // The upper half must hold wherever `f` continues exactly as `rest`. It may hold wherever `rest`
            // adds nothing to `f`.
            let (members, non_members) = (self.and(f, !rest)?, self.and(!f, rest)?);
            let mut above_cut = |part| self.bdd.exists(part, |var| var >= cut);
            let (more, less) = (above_cut(members)?, above_cut(non_members)?);
            let exactly = self.and(!more, !less)?;
            let upper_half = self.express(Interval { lower: exactly, upper: !less }, names)?;
            terms.push(upper_half & self.express(Interval { lower: rest, upper: rest }, names)?);
        }
        Ok(Expr::any(terms))
    }

    pub(super) fn shortest(&self, sums: Vec<Sum>) -> Option<Expr> {
        sums.into_iter().map(|sum| self.factored(sum)).min_by_key(Expr::length)
    }

    pub(super) fn factored(&self, sum: Sum) -> Expr {
        sum.factored(self.model, &|var| self.name(var).cloned().unwrap_or_default())
    }
}
