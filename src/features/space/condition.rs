//! A short expression for a set. Assignments that are no products may go either way.

use super::{Set, Space};
use crate::features::Expr;
use crate::features::bdd::{Bdd, Var};
use crate::features::shorten::Shortener;
use crate::features::sums::{Cube, Interval, Sum};
use crate::{Limit, Result, tuning};

/// The feature names in a condition.
struct Names {
    written: usize,
    most: usize,
}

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

    /// A condition for some of the products of `set`, which must have one. It takes no steps with diagrams, so it
    /// can be had even after their limit.
    pub fn condition_of_some(&mut self, set: Set) -> Option<Expr> {
        if self.exact {
            let selected = self.bdd.smallest(set);
            let cube =
                self.bdd.support(set).into_iter().map(|var| (var, selected.binary_search(&var).is_ok()));
            return Some(self.conjunction(&cube.collect()));
        }
        let product = self.solve(set).ok()??;
        let (mut rest, mut path) = (set, Cube::new());
        while !rest.is_constant() {
            let var = self.bdd.top(rest);
            let (is_selected, (low, high)) = (product.has(self.name(var)?), self.bdd.branches(rest, var));
            rest = if is_selected { high } else { low };
            path.push((var, is_selected));
        }
        Some(self.conjunction(&path))
    }

    /// As [`Space::condition`], for the one set that a whole answer is about. It is worth some questions to the
    /// solver. Over many features it fails early if it would be far too long to read.
    pub fn main_condition(&mut self, set: Set) -> Result<Expr> {
        let features = self.bdd.support(set).len();
        // The condition of listed products may spell each of them out, and a text lists them in its place.
        let is_bounded = features > tuning::FEW_FEATURES && self.listed.is_none();
        let most = if is_bounded { tuning::NAMES_PER_FEATURE * features } else { usize::MAX };
        let among =
            if self.exact || features > tuning::FEW_FEATURES { self.valid } else { self.valid_around(set)? };
        self.condition_within(set, among, most)
    }

    /// For a space that is not exact: all assignments but those in or next to a case of `set` that the solver
    /// rules out. With those as don't-cares, no case is void, or names a feature that the rest of it implies.
    fn valid_around(&mut self, set: Set) -> Result<Set> {
        let sums = self
            .bdd
            .attempt(tuning::STEPS_OF_A_REWORDING, |bdd| Interval { lower: set, upper: set }.sums(bdd))?;
        let literals = |sum: &Sum| sum.cubes.iter().map(Vec::len).sum::<usize>();
        let shortest = sums.into_iter().flatten().min_by_key(literals);
        let mut valid = Set::TRUE;
        for cube in
            shortest.filter(|sum| literals(sum) <= tuning::FEW_FEATURES).iter().flat_map(|sum| &sum.cubes)
        {
            for flipped in 0..=cube.len() {
                let near = cube.iter().enumerate().map(|(at, &(var, value))| (var, value != (at == flipped)));
                let near = self.bdd.cube(near)?;
                if self.is_empty(near)? {
                    valid = self.minus(valid, near)?;
                }
            }
        }
        Ok(valid)
    }

    /// An expression that holds in the valid products of `set`, and in no other valid product.
    pub fn condition(&mut self, set: Set) -> Result<Expr> {
        self.condition_among(set, self.valid)
    }

    /// An expression that tells the products of `set` from the others of `among`.
    pub fn condition_among(&mut self, set: Set, among: Set) -> Result<Expr> {
        self.condition_within(set, among, usize::MAX)
    }

    fn condition_within(&mut self, set: Set, among: Set, most_names: usize) -> Result<Expr> {
        if !self.meet(set, among)? {
            return Ok(Expr::False);
        }
        if self.is_subset(among, set)? {
            return Ok(Expr::True);
        }
        let interval = Interval::around(&mut self.bdd, set, among)?;
        let pruned = self.bdd.attempt(tuning::CONDITION_PRUNING_STEPS, |bdd| interval.pruned(bdd))?;
        self.express(
            pruned.unwrap_or(interval),
            &mut Names { written: 0, most: most_names.min(Limit::ConditionSize.most()) },
        )
    }

    /// An expression for a function in the interval.
    fn express(&mut self, interval: Interval, names: &mut Names) -> Result<Expr> {
        let sums = interval.sums(&mut self.bdd)?;
        let Some(shortest) = self.shortest(sums) else { return self.split(interval.lower, names) };
        names.written += shortest.features().count();
        Limit::ConditionSize.check_against(names.most, names.written)?;
        Ok(shortest)
    }

    /// Cuts the diagram where it is narrow and near the middle, and expresses the halves.
    fn split(&mut self, f: Bdd, names: &mut Names) -> Result<Expr> {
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
