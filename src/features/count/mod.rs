//! Exact counting of products.
//!
//! The clauses are simplified, and variables that others define are eliminated (Lagniez, Lonca and
//! Marquis, 2016). What is left is searched, in an order that a tree decomposition suggests.

mod order;
mod search;

use num_bigint::BigUint;

use super::cnf::{Cnf, Lit};
use super::simplify::{Growth, Simplifier};
use super::{FeatureModel, Sat};
use crate::{Limits, Result};

const STEPS_PER_MICROSECOND: u64 = 450;
/// A search over more variables ends soon, if they fall apart into components, or else never.
const MANY_VARIABLES: usize = 4000;
const BRIEF_STEPS: i64 = 120_000_000;

/// The number of products of `model` that also satisfy `extra`, or `None` if finding it takes more
/// than `budget`, in units of roughly a microsecond. The helpers of `extra` are defined by equivalences.
pub(crate) fn count(
    model: &FeatureModel,
    extra: &Cnf,
    budget: u64,
    limits: &Limits,
) -> Result<Option<BigUint>> {
    let _phase = limits.phase("counting products");
    let steps = i64::try_from(budget.saturating_mul(STEPS_PER_MICROSECOND)).unwrap_or(i64::MAX);
    let variables = model.cnf().variables.max(extra.variables);
    let clauses = || model.cnf().clauses.iter().chain(&extra.clauses);
    let hidden = undefined_helpers(model, variables, clauses(), limits)?;
    let mut simplifier = Simplifier::new(variables, clauses(), steps / 4);
    simplifier.subsume();
    super::backbone::fix(&mut simplifier, limits)?;
    if simplifier.is_void {
        return Ok(Some(BigUint::ZERO));
    }
    for _ in 0..3 {
        simplifier.subsume();
        simplifier.eliminate_all(&hidden, true, Growth::Never, limits)?;
    }
    simplifier.subsume();
    let mut is_open: Vec<_> = simplifier.eliminated.iter().map(|eliminated| !eliminated).collect();
    simplifier.units.iter().for_each(|unit| is_open[unit.vidx()] = false);
    let open: Vec<_> = (0..variables as u32).filter(|&variable| is_open[variable as usize]).collect();
    let left = steps - steps / 4 + simplifier.budget;
    let left = if open.len() > MANY_VARIABLES { left.min(BRIEF_STEPS) } else { left };
    search::count(
        &simplifier.clauses().cloned().collect::<Vec<_>>(),
        &open,
        &hidden,
        left.max(0) as u64,
        limits,
    )
}

/// The variables that a product may leave open, and which therefore must not be counted.
/// Only a file's own helpers can be such, and what depends on them.
fn undefined_helpers<'a>(
    model: &FeatureModel,
    variables: usize,
    clauses: impl Iterator<Item = &'a Vec<Lit>>,
    limits: &Limits,
) -> Result<Vec<bool>> {
    let mut hidden = vec![false; variables];
    if model.helpers == 0 {
        return Ok(hidden);
    }
    let mut ending_in = vec![Vec::new(); variables];
    for clause in clauses {
        if let Some(last) = clause.iter().map(|literal| literal.vidx()).max() {
            ending_in[last].push(clause);
        }
    }
    // A helper is defined if its clauses cannot all hold without its help (Padoa, 1901).
    let none = FeatureModel::default();
    for helper in model.len()..variables {
        let mut numbers = hashbrown::HashMap::new();
        let mut sat = Sat::new(&none, limits);
        for clause in &ending_in[helper] {
            let others = || clause.iter().filter(|literal| literal.vidx() != helper);
            let is_tautology =
                [false, true].iter().all(|&sign| clause.contains(&Lit::new(helper as u32, sign)));
            if !is_tautology && !others().any(|literal| hidden[literal.vidx()]) {
                let renumbered = others().map(|literal| {
                    let own = *numbers.entry(literal.vidx()).or_insert_with(|| sat.pending.fresh());
                    if literal.is_pos() { own } else { !own }
                });
                let renumbered = renumbered.collect();
                sat.pending.clauses.push(renumbered);
            }
        }
        hidden[helper] = sat.solve(&[])?;
    }
    Ok(hidden)
}
