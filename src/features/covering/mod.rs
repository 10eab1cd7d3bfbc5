//! Covering arrays under constraints: few valid rows that hold every valid T-wise interaction.
//!
//! Products of a feature model and frames of a test specification are both such rows. A greedy
//! pass covers everything, and a local search then takes rows away. Effort is counted in steps of
//! work and never read off the clock, so the same seed gives the same rows on any machine.
//!
//! The greedy pass of `greedy` serves any strength, and stores nothing for each interaction. That of `pairwise`
//! stores a bit for each pair, and so can fill tens of thousands of long rows.

mod array;
mod demand;
mod greedy;
mod pairwise;
mod shrink;
mod solver;
mod table;

use fastrand::Rng;

use super::cnf::{Cnf, Lit};
use crate::{Limit, Limits, Result, tuning};
pub(crate) use array::Array;
use demand::{Demand, MAX_STRENGTH};
use solver::Solver;
use table::{Table, has};

/// A parameter and one of its values, both counted from 0.
pub(crate) type Setting = (usize, usize);

/// Says whether an interaction has to be covered.
pub(crate) type Filter<'a> = &'a dyn Fn(&[Setting]) -> bool;

/// Parameters, the constraints on their values, and what to cover.
#[derive(Clone, Default)]
pub(crate) struct Covering<'a> {
    /// The constraints. [`Covering::is`] gives the literals to build them from.
    pub cnf: Cnf,
    /// For each parameter its values, of which exactly one holds.
    pub parameters: Vec<Vec<Lit>>,
    /// So many of the last parameters get values, but are in no interaction.
    pub passive: usize,
    /// Parameters that are also covered among themselves, and at what strength.
    pub groups: Vec<(Vec<usize>, usize)>,
    /// Without a filter, every valid interaction is covered.
    pub filter: Option<Filter<'a>>,
    /// Rows, whole or partial, that the array starts with. Each must be [`Covering::allowed`].
    pub seeds: Vec<Vec<Setting>>,
    /// Parameters with a weight for each value, which decides where coverage does not.
    pub weights: Vec<(usize, Vec<u32>)>,
    /// The most work for making the array smaller, in steps of a nanosecond or two. 0 keeps the greedy array.
    pub effort: u64,
    /// The seed of the random choices.
    pub seed: u64,
}

impl Covering<'_> {
    /// Parameters with so many values each, and no constraint.
    pub fn new(sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut covering = Self { effort: tuning::BRIEF_COVERING_EFFORT, ..Self::default() };
        for size in sizes {
            let values = covering.one_of(size);
            covering.parameters.push(values);
        }
        covering
    }

    /// Variables of `cnf` as parameters: value 0 is false, and 1 is true.
    pub fn of_variables(cnf: Cnf, variables: impl IntoIterator<Item = Lit>) -> Self {
        let parameters = variables.into_iter().map(|literal| vec![!literal, literal]).collect();
        Self { cnf, parameters, ..Self::new([]) }
    }

    fn one_of(&mut self, size: usize) -> Vec<Lit> {
        if size == 2 {
            let second = self.cnf.fresh();
            return vec![!second, second];
        }
        let values: Vec<_> = (0..size).map(|_| self.cnf.fresh()).collect();
        self.cnf.clauses.push(values.clone());
        self.at_most_one(&values);
        values
    }

    /// Rules out the rows in which two of `literals` hold.
    pub fn at_most_one(&mut self, literals: &[Lit]) {
        if literals.len() <= tuning::PAIRWISE_PARAMETER_VALUES {
            for (at, &first) in literals.iter().enumerate() {
                self.cnf.clauses.extend(literals[..at].iter().map(|&second| vec![!first, !second]));
            }
            return;
        }
        // The binary encoding: each literal implies the digits of its position, which rules out the others.
        for place in 0..=literals.len().ilog2() {
            let digit = self.cnf.fresh();
            let implication = |(at, &literal): (usize, &Lit)| {
                vec![!literal, if at >> place & 1 == 1 { digit } else { !digit }]
            };
            self.cnf.clauses.extend(literals.iter().enumerate().map(implication));
        }
    }

    /// The literal that holds in the rows that have `setting`.
    pub fn is(&self, (parameter, value): Setting) -> Lit {
        self.parameters[parameter][value]
    }

    /// Rules out the rows that have all these settings.
    pub fn forbid(&mut self, settings: impl IntoIterator<Item = Setting>) {
        let clause = settings.into_iter().map(|setting| !self.is(setting)).collect();
        self.cnf.clauses.push(clause);
    }

    /// For each partial row, whether some valid row agrees with it.
    pub fn allowed(&self, rows: &[Vec<Setting>], limits: &Limits) -> Result<Vec<bool>> {
        let Some(mut solver) = Solver::new(self, limits)? else { return Ok(vec![false; rows.len()]) };
        rows.iter().map(|row| solver.allows(&solver.literals(row))).collect()
    }

    /// Every valid row in lexical order, or `None` if there are more than `most`.
    pub fn all_rows(&self, most: usize, limits: &Limits) -> Result<Option<Vec<Vec<usize>>>> {
        Solver::new(self, limits)?.map_or(Ok(Some(Vec::new())), |mut solver| solver.all_rows(most))
    }

    /// Valid rows, each a value for every parameter, that hold every valid interaction of
    /// `strength` parameters. The seeds come first. There are none if no row is valid.
    pub fn rows(&self, strength: usize, limits: &Limits) -> Result<Vec<Vec<usize>>> {
        Ok(self.array(strength, limits)?.rows().collect())
    }

    /// The same as [`Covering::rows`], in a compact form.
    pub fn array(&self, strength: usize, limits: &Limits) -> Result<Array> {
        // At strength 1, long rows are few or quick to fill.
        let cells = if strength > 1 { Limit::RowValues.most() } else { usize::MAX };
        self.array_within(strength, cells, limits)
    }

    fn array_within(&self, strength: usize, cells: usize, limits: &Limits) -> Result<Array> {
        let most = self.seeds.len().saturating_add(cells / self.parameters.len().max(1));
        let everything = (self.active().collect(), strength);
        let groups: Vec<_> = [&everything].into_iter().chain(&self.groups).collect();
        let groups: Vec<_> =
            groups.iter().map(|(members, strength)| (&members[..], members.len().min(*strength))).collect();
        let interactions = self.interactions(&groups)?;
        let Some(mut solver) = Solver::new(self, limits)? else { return Ok(Array::default()) };
        let demand = Demand::new(&solver, &groups, self.filter);
        let seeds: Vec<_> = self.seeds.iter().map(|seed| solver.literals(seed)).collect();
        let mut random = Rng::with_seed(self.seed);
        let table = greedy::cover(&mut solver, &demand, &seeds, most, &mut random)?;
        let lower_bound = self.lower_bound(&groups, &table, &solver).max(seeds.len());
        let mut search = shrink::Search::new(table, &mut solver, &demand, &seeds, interactions, random);
        search.shrink(lower_bound, self.effort)?;
        search.apply_weights(&self.weights)?;
        let rows = search.into_rows();
        Ok(Array::new(solver, rows))
    }

    /// Like [`Covering::array`] at strength 2, for thousands of parameters and of rows. It takes a bit of
    /// memory for each pair, needs two parameters that are not passive, and knows no groups, filter or weights.
    /// If its rows have fewer than `least_values` values in all, it leaves the work to [`Covering::array`].
    pub fn large_pairwise_array(&self, least_values: usize, limits: &Limits) -> Result<Array> {
        let members: Vec<_> = self.active().collect();
        let groups = [(&members[..], 2)];
        let interactions = self.interactions(&groups)?;
        let Some(mut solver) = Solver::new(self, limits)? else { return Ok(Array::default()) };
        let seeds: Vec<_> = self.seeds.iter().map(|seed| solver.literals(seed)).collect();
        let mut random = Rng::with_seed(self.seed);
        let (mut rows, lower_bound) = pairwise::cover(&mut solver, members.len(), &seeds, &mut random)?;
        if rows.len() * self.parameters.len() < least_values {
            return self.array(2, limits);
        }
        let lower_bound = lower_bound.max(seeds.len());
        if rows.len() > lower_bound && self.effort > 0 {
            let (table, demand) = (Table::new(solver.width, rows), Demand::new(&solver, &groups, None));
            let mut search = shrink::Search::new(table, &mut solver, &demand, &seeds, interactions, random);
            search.shrink(lower_bound, self.effort)?;
            rows = search.into_rows();
        }
        Ok(Array::new(solver, rows))
    }

    fn active(&self) -> std::ops::Range<usize> {
        0..self.parameters.len() - self.passive
    }

    /// How many interactions there are, valid or not. Fails if they are too many.
    fn interactions(&self, groups: &[(&[usize], usize)]) -> Result<f64> {
        let mut total = 0.0;
        for &(members, strength) in groups {
            Limit::Strength.check(strength)?;
            let mut ways = [0.0; MAX_STRENGTH + 1];
            ways[0] = 1.0;
            for &member in members {
                for size in (1..=strength).rev() {
                    ways[size] += ways[size - 1] * self.parameters[member].len() as f64;
                }
            }
            total += ways[strength];
        }
        Limit::Interactions
            .check(total as usize)
            .map_err(|limit| limit.with_detail(format!("there are {total:.1e}")))?;
        Ok(total)
    }

    /// Each valid interaction of one set of parameters needs a row of its own. This counts them for the
    /// parameters with the most values.
    fn lower_bound(&self, groups: &[(&[usize], usize)], table: &Table, solver: &Solver) -> usize {
        let of_largest = |&(members, strength): &(&[usize], usize)| {
            let mut members = members.to_vec();
            members.sort_by_key(|&member| std::cmp::Reverse(self.parameters[member].len()));
            let settings = |row: &Vec<u64>| -> Vec<Setting> {
                let value = |member: usize| solver.values[member].iter().position(|&value| has(row, value));
                members[..strength].iter().filter_map(|&member| Some((member, value(member)?))).collect()
            };
            let wanted = table
                .rows()
                .iter()
                .map(settings)
                .filter(|settings| self.filter.is_none_or(|wanted| wanted(settings)));
            wanted.collect::<hashbrown::HashSet<_>>().len()
        };
        groups.iter().map(of_largest).fold(1, usize::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Decisions give up after one conflict here, so the SAT solver completes many rows.
    #[test]
    fn rows_under_tight_constraints_are_valid_and_cover_all_that_is() {
        let (mut random, limits) = (Rng::with_seed(1), Limits::default());
        let settings = |row: &Vec<usize>| Vec::from_iter(row.iter().copied().enumerate());
        for strength in [1, 2].repeat(40) {
            let mut covering = Covering { effort: 0, ..Covering::new([2; 14]) };
            for _ in 0..45 {
                let parameters = random.choose_multiple(0..14, 3);
                covering.forbid(parameters.into_iter().map(|parameter| (parameter, random.usize(..2))));
            }
            let interactions = |rows: &[Vec<usize>]| {
                let mut found = std::collections::BTreeSet::new();
                for row in rows.iter().map(settings) {
                    let pairs = row.iter().flat_map(|&first| row.iter().map(move |&second| [first, second]));
                    found.extend(pairs.filter(|[first, second]| strength == 2 || first == second));
                }
                found
            };
            let valid = covering.all_rows(usize::MAX, &limits).unwrap().unwrap();
            let rows = covering.rows(strength, &limits).unwrap();
            assert!(rows.iter().all(|row| valid.contains(row)));
            assert_eq!(interactions(&rows), interactions(&valid));
        }
    }

    #[test]
    fn longer_rows_reach_the_limit_sooner() {
        let rows = |sizes: &[usize]| {
            Covering::new(sizes.to_vec())
                .array_within(2, 50, &Limits::default())
                .map(|array| array.rows().count())
        };
        assert_eq!(rows(&[5, 5]).unwrap(), 25);
        assert_eq!(rows(&[5, 5, 2]).unwrap_err().kind(), crate::ErrorKind::Limit(Limit::RowValues));
    }
}
