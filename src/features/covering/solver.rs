//! The constraints of a covering problem: valid rows that have given values.
//!
//! Unit propagation does nearly all the work. Where it runs into a conflict, [`Decisions`] learn from that. The SAT solver
//! settles what those leave in doubt, and each unsatisfiable core that it finds is added to the clauses of propagation.

use fastrand::Rng;

use super::table::{has, insert, remove};
use super::{Covering, Setting};
use crate::features::Sat;
use crate::features::cnf::Lit;
use crate::features::decisions::Decisions;
use crate::features::propagate::Propagator;
use crate::features::simplify::{Eliminate, Growth, Simplifier};
use crate::{Error, Limits, Result, tuning};

pub(super) struct Solver {
    /// For each parameter its values. Their variables are numbered before all others.
    pub values: Vec<Vec<Lit>>,
    /// The words that a set of values takes.
    pub width: usize,
    pub propagator: Propagator,
    pub decisions: Decisions,
    /// How much of the propagator's trail holds in every row.
    pub root: usize,
    pub limits: Limits,
    pub variables: usize,
    /// By literal, the given clauses of three literals or more that have it.
    occurrences: Vec<Vec<u32>>,
    sat: Sat<'static>,
}

impl Solver {
    /// `None` if no row is valid.
    pub fn new(covering: &Covering, limits: &Limits) -> Result<Option<Self>> {
        let mut numbers = vec![None; covering.cnf.variables];
        let mut variables = 0;
        let mut renumber = |literal: &Lit| {
            let number = *numbers[literal.vidx()].get_or_insert(variables);
            variables = variables.max(number + 1);
            Lit::new(number, literal.is_neg())
        };
        let values: Vec<Vec<_>> =
            covering.parameters.iter().map(|values| values.iter().map(&mut renumber).collect()).collect();
        let visible = values.iter().flatten().map(|value| value.vidx() + 1).max().unwrap_or(0);
        let mut hidden = vec![true; covering.cnf.variables];
        for value in covering.parameters.iter().flatten() {
            hidden[value.vidx()] = false;
        }
        let mut simplifier =
            Simplifier::new(hidden.len(), &covering.cnf.clauses, tuning::COVERING_SIMPLIFICATION_STEPS);
        simplifier.eliminate_all(&hidden, Eliminate::Hidden, Growth::Never, limits)?;
        simplifier.subsume();
        let clauses: Vec<Vec<_>> =
            simplifier.clauses().map(|clause| clause.iter().map(&mut renumber).collect()).collect();
        let units: Vec<_> =
            simplifier.units.iter().filter(|unit| !hidden[unit.vidx()]).map(renumber).collect();
        let variables = variables as usize;

        let mut propagator = Propagator::new(variables, &clauses);
        let clauses = clauses.into_iter().chain(units.iter().map(|&unit| vec![unit])).collect();
        let mut sat = Sat::of_clauses(variables, clauses, limits).randomised(covering.seed);
        if simplifier.is_unsatisfiable
            || !units.iter().all(|&unit| propagator.assume(unit))
            || !sat.solve(&[])?
        {
            return Ok(None);
        }
        let mut occurrences = vec![Vec::new(); 2 * variables];
        for (id, clause) in propagator.clauses.iter().enumerate() {
            for literal in clause.iter() {
                occurrences[literal.lidx()].push(id as u32);
            }
        }
        let (width, root) = (visible.div_ceil(32), propagator.trail.len());
        Ok(Some(Self {
            values,
            width,
            propagator,
            decisions: Decisions::new(variables),
            root,
            limits: limits.clone(),
            variables,
            occurrences,
            sat,
        }))
    }

    pub fn literals(&self, settings: &[Setting]) -> Vec<Lit> {
        settings.iter().map(|&(parameter, value)| self.values[parameter][value]).collect()
    }

    /// By value, how many literals it implies.
    pub fn implied_counts(&mut self) -> Result<Vec<usize>> {
        let mut counts = vec![0; 64 * self.width];
        for (step, value) in self.values.concat().into_iter().enumerate() {
            self.limits.tick(step)?;
            self.assume(&[value]);
            counts[value.lidx()] = self.propagator.trail.len() - self.root;
            self.reset();
        }
        Ok(counts)
    }

    /// Assumes all of `literals`, or none if propagation refutes them.
    #[inline]
    pub fn assume(&mut self, literals: &[Lit]) -> bool {
        if literals.iter().any(|&literal| self.propagator.holds(!literal)) {
            return false;
        }
        let before = self.propagator.trail.len();
        let is_consistent = literals.iter().all(|&literal| self.propagator.assume(literal));
        if !is_consistent {
            self.propagator.undo(before);
        }
        is_consistent
    }

    /// Drops all assumptions.
    pub fn reset(&mut self) {
        self.propagator.undo(self.root);
    }

    /// Whether a valid row has all of `literals`. If not, propagation knows so from now on.
    pub fn allows(&mut self, literals: &[Lit]) -> Result<bool> {
        let is_plausible = self.assume(literals);
        self.reset();
        if !is_plausible {
            self.learn(literals);
        } else if self.sat.solve(literals)? {
            return Ok(true);
        } else {
            let core = self.sat.core(literals);
            self.learn(&core);
        }
        Ok(false)
    }

    /// Fails unless a valid row has the values of `seed`.
    pub fn require_seed(&mut self, seed: &[Lit]) -> Result<()> {
        if self.allows(seed)? { Ok(()) } else { Err(Error::input("a seed row breaks the constraints")) }
    }

    /// Notes that no valid row has all of `literals`.
    fn learn(&mut self, literals: &[Lit]) {
        if literals.iter().any(|&literal| self.propagator.holds(!literal) || literals.contains(&!literal)) {
            return;
        }
        let mut clause: Vec<_> =
            literals.iter().filter(|&&held| !self.propagator.holds(held)).map(|&held| !held).collect();
        clause.sort_unstable();
        clause.dedup();
        match clause[..] {
            [] => {}
            [unit] => {
                self.propagator.assume(unit);
                self.root = self.propagator.trail.len();
            }
            _ => self.propagator.add(&clause),
        }
    }

    /// A valid row with the first `required` of the `assumed` literals, which it [`Solver::allows`],
    /// and with as many of the others as it can keep. Drops all assumptions.
    pub fn complete(&mut self, mut assumed: Vec<Lit>, required: usize, random: &mut Rng) -> Result<Vec<u64>> {
        let mut order: Vec<_> = (0..self.values.len()).collect();
        random.shuffle(&mut order);
        let mut is_stuck = false;
        for parameter in order {
            let size = self.values[parameter].len();
            let start = random.usize(..size);
            let mut is_assigned = false;
            for step in 0..size {
                let value = self.values[parameter][(start + step) % size];
                let is_decision = !self.propagator.holds(value);
                is_assigned = self.assume(&[value]);
                if is_assigned {
                    if is_decision {
                        assumed.push(value);
                    }
                    break;
                }
            }
            is_stuck |= !is_assigned;
        }
        let mut variables = (0..self.variables as u32).map(Lit::negative);
        is_stuck = is_stuck || !variables.all(|literal| self.assume(&[literal]) || self.assume(&[!literal]));
        if !is_stuck {
            let row = self.assumed_row();
            self.reset();
            return Ok(row);
        }
        self.reset();
        let row = self.decided_row(&assumed, required);
        self.undo_decisions();
        row.map_or_else(|| self.solved_row(assumed, required), Ok)
    }

    /// The row of [`Solver::complete`], if decisions find one.
    fn decided_row(&mut self, assumed: &[Lit], required: usize) -> Option<Vec<u64>> {
        self.decisions.require(&mut self.propagator, &assumed[..required])?;
        self.decisions.decide_all(&mut self.propagator, assumed.iter().copied())?;
        self.decide_rest(None)
    }

    /// The row of [`Solver::complete`], from the SAT solver. That starts afresh for each literal that it drops.
    fn solved_row(&mut self, mut assumed: Vec<Lit>, required: usize) -> Result<Vec<u64>> {
        while !self.sat.solve(&assumed)? {
            let core = self.sat.core(&assumed);
            self.learn(&core);
            let culprit = assumed[required..].iter().rposition(|literal| core.contains(literal));
            assumed.remove(culprit.map_or(assumed.len() - 1, |at| required + at));
        }
        let mut row = vec![0; self.variables.div_ceil(32)];
        for literal in (0..self.variables as u32).map(Lit::positive) {
            insert(&mut row, if self.sat.value(literal) { literal } else { !literal });
        }
        Ok(row)
    }

    /// The row in which the open variables are as in the row `near`, or else false, as far as the decisions allow.
    pub fn decide_rest(&mut self, near: Option<&[u64]>) -> Option<Vec<u64>> {
        let preferred = |it: Lit| if near.is_some_and(|row| has(row, it)) { it } else { !it };
        let variables = (0..self.variables as u32).map(Lit::positive);
        self.decisions.decide_all(&mut self.propagator, variables.map(preferred))?;
        Some(self.assumed_row())
    }

    /// Takes all decisions back, and keeps what they have shown to hold in every row.
    pub fn undo_decisions(&mut self) {
        self.decisions.restart(&mut self.propagator);
        self.root = self.propagator.trail.len();
    }

    /// The row that the assumptions make, once they have left no variable open.
    fn assumed_row(&self) -> Vec<u64> {
        let mut row = vec![0; self.variables.div_ceil(32)];
        for &literal in &self.propagator.trail {
            insert(&mut row, literal);
        }
        row
    }

    /// Changes the valid `row` to agree with the assumptions, and as little else as it finds
    /// necessary to stay valid. May fail, and leaves further assumptions behind.
    pub fn repair(&mut self, row: &mut [u64], changed: &mut Vec<Lit>, random: &mut Rng) -> bool {
        changed.clear();
        let (mut copied, mut checked) = (self.root, 0);
        let mut next_clause = 0;
        loop {
            for &literal in &self.propagator.trail[copied..] {
                if !has(row, literal) {
                    remove(row, !literal);
                    insert(row, literal);
                    changed.push(literal);
                }
            }
            self.propagator.steps += (self.propagator.trail.len() - copied) as u64 / 2;
            copied = self.propagator.trail.len();
            // Propagation satisfies the binary clauses, so only longer ones can be broken.
            let broken = loop {
                let Some(&literal) = changed.get(checked) else { return true };
                let rest = &self.occurrences[(!literal).lidx()][next_clause..];
                let is_broken =
                    |&id: &u32| !self.propagator.clauses[id as usize].iter().any(|&other| has(row, other));
                let found = rest.iter().position(is_broken);
                self.propagator.steps += 2 + 3 * found.unwrap_or(rest.len()) as u64;
                match found {
                    Some(at) => {
                        next_clause += at + 1;
                        break rest[at] as usize;
                    }
                    None => (checked, next_clause) = (checked + 1, 0),
                }
            };
            let clause = self.propagator.clauses[broken].clone();
            let start = random.usize(..clause.len());
            if !(0..clause.len()).any(|step| self.assume(&[clause[(start + step) % clause.len()]])) {
                return false;
            }
        }
    }

    /// Every valid row in lexical order, or `None` if there are more than `most`.
    pub fn all_rows(&mut self, most: usize) -> Result<Option<Vec<Vec<usize>>>> {
        // A depth-first search. For each value of `row`, `marks` has the length of the trail before it, and
        // `found` the number of rows.
        let (mut rows, mut row, mut assumed, mut marks) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // Until propagation has led to a dead end, the SAT solver is only asked about whole rows.
        let (mut next, mut met_dead_end, mut found) = (0, false, Vec::new());
        for step in 0.. {
            self.limits.tick(step)?;
            let values = self.values.get(row.len());
            if let Some(&value) = values.and_then(|values| values.get(next)) {
                let mark = self.propagator.trail.len();
                assumed.push(value);
                let is_known = self.propagator.holds(value);
                if self.assume(&[value]) && (is_known || !met_dead_end || self.sat.solve(&assumed)?) {
                    marks.push(mark);
                    found.push(rows.len());
                    row.push(std::mem::take(&mut next));
                } else {
                    self.propagator.undo(mark);
                    assumed.pop();
                    next += 1;
                }
                continue;
            }
            if values.is_none()
                && (self.propagator.trail.len() == self.variables || self.sat.solve(&assumed)?)
            {
                if rows.len() == most {
                    return Ok(None);
                }
                rows.push(row.clone());
            }
            let (Some(last), Some(mark)) = (row.pop(), marks.pop()) else { break };
            if found.pop() == Some(rows.len()) {
                met_dead_end = true;
            }
            self.propagator.undo(mark);
            assumed.pop();
            next = last + 1;
        }
        Ok(Some(rows))
    }
}
