//! Between expressions and decision diagrams: sums of products, and their factored forms.
//!
//! Assignments that are no products are don't-cares, so any function in an [`Interval`] will do.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bdd::{Bdd, Manager, Var};
use super::{Expr, FeatureModel};
use crate::{Result, tuning};

/// A conjunction of variables, each with its value.
pub(crate) type Cube = Vec<(Var, bool)>;

impl Expr {
    /// The function of this expression, in which each name stands for its `variable`.
    pub(super) fn diagram(&self, bdd: &mut Manager, variable: &impl Fn(&str) -> Var) -> Result<Bdd> {
        match self {
            Self::True => Ok(Bdd::TRUE),
            Self::False => Ok(Bdd::FALSE),
            Self::Feature(name) => bdd.literal(variable(name), true),
            Self::Not(operand) => Ok(!operand.diagram(bdd, variable)?),
            Self::And(operands) | Self::Or(operands) => {
                let parts = operands.iter().map(|it| it.diagram(bdd, variable)).collect::<Result<_>>()?;
                if matches!(self, Self::And(_)) { bdd.all(parts) } else { bdd.any(parts) }
            }
            Self::Implies(left, right) | Self::Iff(left, right) => {
                let (left, right) = (left.diagram(bdd, variable)?, right.diagram(bdd, variable)?);
                let otherwise = if matches!(self, Self::Iff(..)) { !right } else { Bdd::TRUE };
                bdd.choice(left, right, otherwise)
            }
        }
    }

    /// How many names it has, and how many of them are negated. Of two conditions, the lesser reads better.
    pub(super) fn length(&self) -> (usize, usize) {
        (self.features().count(), self.negated_features().len())
    }

    /// The names that stand under a `!`, repeats included.
    pub(super) fn negated_features(&self) -> Vec<&Arc<str>> {
        match self {
            Self::True | Self::False | Self::Feature(_) => Vec::new(),
            Self::Not(operand) => operand.features().collect(),
            Self::And(operands) | Self::Or(operands) => {
                operands.iter().flat_map(Self::negated_features).collect()
            }
            Self::Implies(left, right) | Self::Iff(left, right) => {
                [left.negated_features(), right.negated_features()].concat()
            }
        }
    }
}

/// The functions that `lower` implies, and that imply `upper`.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub lower: Bdd,
    pub upper: Bdd,
}

impl Interval {
    /// The functions that agree with `f` on the assignments of `among`.
    pub fn around(bdd: &mut Manager, f: Bdd, among: Bdd) -> Result<Self> {
        Ok(Self { lower: bdd.and(f, among)?, upper: bdd.or(f, !among)? })
    }

    /// Leaves out each of `variables` in turn, if some function of the interval can do without it.
    pub fn leave_out(&mut self, bdd: &mut Manager, variables: &[Var]) -> Result<()> {
        let is_left_out = |var| variables.contains(&var);
        let (lower, upper) = (bdd.exists(self.lower, is_left_out)?, !bdd.exists(!self.upper, is_left_out)?);
        if bdd.implies(lower, upper)? {
            *self = Self { lower, upper };
        } else if variables.len() > 1 {
            let (first, second) = variables.split_at(variables.len() / 2);
            self.leave_out(bdd, first)?;
            self.leave_out(bdd, second)?;
        }
        Ok(())
    }

    /// Narrows the interval to functions of fewer variables.
    pub fn pruned(mut self, bdd: &mut Manager) -> Result<Self> {
        if self.lower == self.upper {
            return Ok(self);
        }
        let mut support = [bdd.support(self.lower), bdd.support(self.upper)].concat();
        support.sort_unstable();
        support.dedup();
        // Dropping variables one by one could miss a single literal that lies in the interval.
        for value in [true, false] {
            for &var in &support {
                let literal = bdd.literal(var, value)?;
                if bdd.implies(self.lower, literal)? && bdd.implies(literal, self.upper)? {
                    return Ok(Self { lower: literal, upper: literal });
                }
            }
        }
        support.into_iter().try_for_each(|var| self.leave_out(bdd, &[var]))?;
        Ok(self)
    }

    /// A sum of products in the interval, and one whose negation is, unless they have too many cubes.
    pub fn sums(self, bdd: &mut Manager) -> Result<Vec<Sum>> {
        let mut sums = Vec::new();
        for (is_negated, lower, upper) in [(false, self.lower, self.upper), (true, !self.upper, !self.lower)]
        {
            let mut cubes = Vec::new();
            if cover(bdd, lower, upper, &mut Vec::new(), &mut cubes)?.is_some() {
                sums.push(Sum { cubes, is_negated });
            }
        }
        Ok(sums)
    }
}

/// A disjunction of cubes, or its negation.
pub(super) struct Sum {
    pub cubes: Vec<Cube>,
    pub is_negated: bool,
}

impl Sum {
    /// The sum with common literals factored out, over the features of `model` that `name` gives for variables.
    pub fn factored(self, model: &FeatureModel, name: &impl Fn(Var) -> Arc<str>) -> Expr {
        let Self { mut cubes, is_negated } = self;
        let [sum, product]: [fn(Vec<Expr>) -> Expr; 2] =
            if is_negated { [Expr::all, Expr::any] } else { [Expr::any, Expr::all] };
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
            let literal = Expr::literal(name(commonest.0), commonest.1 != is_negated);
            let rest = Self { cubes: with, is_negated }.factored(model, name);
            terms.push(in_declared_order(product(vec![literal, rest]), model));
        }
        in_declared_order(sum(terms), model)
    }
}

/// Short operands first, and equally long ones as the feature model lists them.
fn in_declared_order(mut expression: Expr, model: &FeatureModel) -> Expr {
    if let Expr::And(operands) | Expr::Or(operands) = &mut expression {
        operands
            .sort_by_cached_key(|e| (e.features().count(), e.features().next().map(|name| model.id(name))));
    }
    expression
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
