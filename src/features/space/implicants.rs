//! The simplest cases of a condition: its shortest prime implicants, where assignments outside the scope are
//! don't-cares.

use hashbrown::HashMap;
use num_bigint::BigUint;

use super::{Set, Space};
use crate::features::Expr;
use crate::features::bdd::{Bdd, Manager, Var};
use crate::features::sums::{Cube, Interval, Sum};
use crate::{Result, tuning};

/// A condition whose cases are wanted.
pub(in crate::features) struct Subject {
    function: Bdd,
    /// The variables on which it depends.
    pub variables: Vec<Var>,
    /// The scope, and in an exact space just what it says of these variables.
    among: Set,
    interval: Interval,
}

impl Space<'_> {
    pub(in crate::features) fn subject(&mut self, condition: &Expr) -> Result<Subject> {
        let function = self.function(condition)?;
        let variables = self.bdd.support(function);
        let among = match self.exact {
            true => self.bdd.exists(self.scope, |var| variables.binary_search(&var).is_err())?,
            false => self.scope,
        };
        Ok(Subject {
            function,
            variables,
            among,
            interval: Interval::around(&mut self.bdd, function, among)?,
        })
    }

    /// An exact condition that is right only within the scope, if a brief search finds one.
    pub(in crate::features) fn reworded(&mut self, subject: &Subject) -> Result<Option<Expr>> {
        let sums =
            self.bdd.attempt(tuning::STEPS_OF_A_REWORDING, |bdd| subject.interval.pruned(bdd)?.sums(bdd))?;
        Ok(sums.and_then(|sums| self.shortest(sums)))
    }

    /// Up to `most` prime implicants, the shortest first. If the steps run out, those that were found.
    pub(in crate::features) fn prime_implicants(&mut self, subject: &Subject, most: usize) -> Vec<Cube> {
        let mut cubes = Vec::new();
        // Each cube is right by itself, so an error costs only the further ones.
        let _ = self.add_prime_implicants(subject, most, &mut cubes);
        cubes.sort_by_key(length);
        cubes
    }

    /// Each new cube has a product that the earlier ones lack.
    fn add_prime_implicants(&mut self, subject: &Subject, most: usize, cubes: &mut Vec<Cube>) -> Result<()> {
        let Interval { lower: mut left, upper } = subject.interval;
        let mut is_exhaustive = self.exact;
        while cubes.len() < most && !self.is_empty(left)? {
            let search = |bdd: &mut Manager| shortest_implicant(bdd, upper, left, &mut HashMap::new());
            let shortest = match is_exhaustive {
                true => self.bdd.attempt(tuning::STEPS_FOR_A_SHORTEST_CASE, search)?.flatten(),
                false => None,
            };
            is_exhaustive = shortest.is_some();
            let cube = shortest.map_or_else(|| self.some_prime_implicant(subject, left), Ok)?;
            let covered = self.bdd.cube(cube.iter().copied())?;
            cubes.push(cube);
            if !self.exact
                && cubes.iter().map(Vec::len).sum::<usize>() > tuning::LITERALS_OF_CASES_FROM_THE_SOLVER
            {
                break;
            }
            left = self.minus(left, covered)?;
        }
        Ok(())
    }

    /// Takes a member of `wanted` with few features, and drops every literal that it can do without.
    fn some_prime_implicant(&mut self, subject: &Subject, wanted: Set) -> Result<Cube> {
        let selected = match self.exact {
            true => self.bdd.smallest(wanted),
            false => {
                let product = self.solve(wanted)?;
                let named = self.named.iter().filter(|named| product.iter().any(|it| it.has(&named.1)));
                named.map(|named| named.0).collect()
            }
        };
        let mut cube = Cube::from_iter(subject.variables.iter().map(|&var| (var, selected.contains(&var))));
        // The negative literals are tried first.
        cube.sort_by_key(|&(_, value)| !value);
        // Most literals can go without a look at the feature model, which is far cheaper.
        for upper in [subject.function, subject.interval.upper] {
            drop_literals(&mut cube, |cube| {
                let cube = self.bdd.cube(cube.iter().copied())?;
                self.bdd.implies(cube, upper)
            })?;
        }
        if !self.exact {
            drop_literals(&mut cube, |cube| {
                self.bdd.spend(self.model.cnf().variables)?;
                let cube = self.bdd.cube(cube.iter().copied())?;
                self.is_subset(cube, subject.interval.upper)
            })?;
        }
        Ok(cube)
    }

    pub(in crate::features) fn conjunction(&self, cube: &Cube) -> Expr {
        self.factored(Sum { cubes: vec![cube.clone()], is_negated: false })
    }

    /// The members of `subject` that are in one of `cubes`, and all of them.
    pub(in crate::features) fn covered(&mut self, subject: &Subject, cubes: &[Cube]) -> Result<[Set; 2]> {
        let parts = cubes.iter().map(|cube| self.bdd.cube(cube.iter().copied())).collect::<Result<_>>()?;
        let union = self.bdd.any(parts)?;
        Ok([self.and(union, subject.among)?, subject.interval.lower])
    }

    /// In how many ways the products of a set from [`Space::covered`] select among the variables of `subject`.
    pub(in crate::features) fn combinations(&self, subject: &Subject, set: Set) -> Option<BigUint> {
        self.exact.then(|| self.bdd.count(set, subject.variables.len()))
    }
}

/// As [`Expr::length`].
fn length(cube: &Cube) -> (usize, usize) {
    (cube.len(), cube.iter().filter(|(_, value)| !value).count())
}

/// Drops each literal, from the last to the first, if the rest is still an implicant.
fn drop_literals(cube: &mut Cube, mut is_implicant: impl FnMut(&Cube) -> Result<bool>) -> Result<()> {
    for at in (0..cube.len()).rev() {
        let literal = cube.remove(at);
        if !is_implicant(cube)? {
            cube.insert(at, literal);
        }
    }
    Ok(())
}

/// A shortest cube that implies `upper` and meets `wanted`. It either has the first variable, with one of its
/// values, or is an implicant for both (Coudert and Madre, 1992).
fn shortest_implicant(
    bdd: &mut Manager,
    upper: Bdd,
    wanted: Bdd,
    known: &mut HashMap<(Bdd, Bdd), Option<Cube>>,
) -> Result<Option<Cube>> {
    let wanted = bdd.and(wanted, upper)?;
    if wanted == Bdd::FALSE || upper == Bdd::TRUE {
        return Ok((wanted != Bdd::FALSE).then(Cube::new));
    }
    if let Some(cube) = known.get(&(upper, wanted)) {
        return Ok(cube.clone());
    }
    bdd.spend(1)?;
    let var = bdd.top(upper).min(bdd.top(wanted));
    let (uppers, wanteds) = (bdd.branches(upper, var), bdd.branches(wanted, var));
    let (both, either) = (bdd.and(uppers.0, uppers.1)?, bdd.or(wanteds.0, wanteds.1)?);
    let (without, mut candidates) = (shortest_implicant(bdd, both, either, known)?, Vec::new());
    for (value, upper, wanted) in [(true, uppers.1, wanteds.1), (false, uppers.0, wanteds.0)] {
        // A literal is of use only if it leaves more room than there is without it.
        if upper != both
            && let Some(mut cube) = shortest_implicant(bdd, upper, wanted, known)?
        {
            cube.push((var, value));
            candidates.push(cube);
        }
    }
    let shortest = candidates.into_iter().chain(without).min_by_key(length);
    known.insert((upper, wanted), shortest.clone());
    Ok(shortest)
}
