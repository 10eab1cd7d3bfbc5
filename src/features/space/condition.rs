//! A short expression for a set. Assignments that are no products may go either way.
//!
//! Those assignments are don't-cares, so any function in an interval will do: one that `lower` implies, and
//! that implies `upper`.

use std::collections::BTreeMap;

use super::{Set, Space};
use crate::features::Expr;
use crate::features::bdd::{Bdd, Manager, Var};
use crate::{Limit, Result, tuning};

/// A conjunction of variables, each with its value.
type Cube = Vec<(Var, bool)>;

/// Whether cubes describe a set, or its complement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Sum,
    NegatedSum,
}

impl Space<'_> {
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
        let interval = (self.and(set, among)?, self.or(set, !among)?);
        let pruned = self.bdd.attempt(tuning::CONDITION_PRUNING_STEPS, |bdd| prune(bdd, interval))?;
        let (lower, upper) = pruned.unwrap_or(interval);
        self.express(lower, upper, &mut 0)
    }

    /// An expression for a function in the interval. `names` counts the feature names that were written.
    fn express(&mut self, lower: Bdd, upper: Bdd, names: &mut usize) -> Result<Expr> {
        let mut sum_of_products = |lower, upper| -> Result<_> {
            let mut cubes = Vec::new();
            Ok(cover(&mut self.bdd, lower, upper, &mut Vec::new(), &mut cubes)?.map(|_| cubes))
        };
        let (sum, negated) = (sum_of_products(lower, upper)?, sum_of_products(!upper, !lower)?);
        let candidates = [
            sum.map(|sum| self.factor(sum, Form::Sum)),
            negated.map(|sum| self.factor(sum, Form::NegatedSum)),
        ];
        let Some(shortest) = candidates.into_iter().flatten().min_by_key(|e| e.features().count()) else {
            return self.split(lower, names);
        };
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
            terms.push(self.express(exactly, !less, names)? & self.express(rest, rest, names)?);
        }
        Ok(Expr::any(terms))
    }

    /// The sum of `cubes`, or its negation, with common literals factored out.
    fn factor(&self, mut cubes: Vec<Cube>, form: Form) -> Expr {
        let positive = form == Form::Sum;
        let [sum, product]: [fn(Vec<Expr>) -> Expr; 2] =
            if positive { [Expr::any, Expr::all] } else { [Expr::all, Expr::any] };
        let mut terms: Vec<Expr> = Vec::new();
        while !cubes.is_empty() {
            if cubes.iter().any(Vec::is_empty) {
                return product(Vec::new());
            }
            let mut uses = BTreeMap::<_, usize>::new();
            for &literal in cubes.iter().flatten() {
                *uses.entry(literal).or_default() += 1;
            }
            let commonest = uses.into_iter().rev().max_by_key(|entry| entry.1).unwrap_or_default().0;
            let mut with: Vec<Cube> = cubes.extract_if(.., |cube| cube.contains(&commonest)).collect();
            for cube in with.iter_mut() {
                cube.retain(|&literal| literal != commonest);
            }
            let name = self.name(commonest.0).cloned().unwrap_or_default();
            let term = product(vec![Expr::literal(name, commonest.1 == positive), self.factor(with, form)]);
            terms.push(self.in_declared_order(term));
        }
        self.in_declared_order(sum(terms))
    }

    /// Short operands first, and equally long ones as the feature model lists them.
    fn in_declared_order(&self, mut expression: Expr) -> Expr {
        if let Expr::And(operands) | Expr::Or(operands) = &mut expression {
            operands.sort_by_cached_key(|e| {
                (e.features().count(), e.features().next().map(|name| self.model.id(name)))
            });
        }
        expression
    }
}

/// Narrows an interval to functions of fewer variables.
fn prune(bdd: &mut Manager, (mut lower, mut upper): (Bdd, Bdd)) -> Result<(Bdd, Bdd)> {
    if lower == upper {
        return Ok((lower, upper));
    }
    let mut support = [bdd.support(lower), bdd.support(upper)].concat();
    support.sort_unstable();
    support.dedup();
    // Dropping variables one by one could miss a single literal that lies in the interval.
    for (&var, value) in support.iter().map(|var| (var, true)).chain(support.iter().map(|var| (var, false))) {
        let literal = bdd.literal(var, value)?;
        if bdd.implies(lower, literal)? && bdd.implies(literal, upper)? {
            return Ok((literal, literal));
        }
    }
    for var in support {
        let (grown, shrunk) =
            (bdd.exists(lower, |other| other == var)?, !bdd.exists(!upper, |other| other == var)?);
        if bdd.implies(grown, shrunk)? {
            (lower, upper) = (grown, shrunk);
        }
    }
    Ok((lower, upper))
}

/// An irredundant sum of products in the interval (Minato, 1992), unless it has too many cubes.
fn cover(
    bdd: &mut Manager,
    lower: Bdd,
    upper: Bdd,
    prefix: &mut Cube,
    cubes: &mut Vec<Cube>,
) -> Result<Option<Bdd>> {
    if lower == Bdd::FALSE {
        return Ok(Some(lower));
    }
    if upper == Bdd::TRUE {
        cubes.push(prefix.clone());
        return Ok((cubes.len() <= tuning::CONDITION_CUBES).then_some(upper));
    }
    let var = bdd.top(lower).min(bdd.top(upper));
    let (lowers, uppers) =
        (<[Bdd; 2]>::from(bdd.branches(lower, var)), <[Bdd; 2]>::from(bdd.branches(upper, var)));
    let (mut covered, mut left) = ([Bdd::FALSE; 2], Bdd::FALSE);
    for side in 0..2 {
        let needs_literal = bdd.and(lowers[side], !uppers[1 - side])?;
        prefix.push((var, side == 1));
        let Some(with_literal) = cover(bdd, needs_literal, uppers[side], prefix, cubes)? else {
            return Ok(None);
        };
        covered[side] = with_literal;
        prefix.pop();
        let uncovered = bdd.and(lowers[side], !covered[side])?;
        left = bdd.or(left, uncovered)?;
    }
    let both = bdd.and(uppers[0], uppers[1])?;
    let Some(rest) = cover(bdd, left, both, prefix, cubes)? else { return Ok(None) };
    let sides = bdd.node(var, covered[0], covered[1])?;
    Ok(Some(bdd.or(sides, rest)?))
}
