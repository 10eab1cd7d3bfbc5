//! Decisions on top of unit propagation that learn from their conflicts (Marques-Silva and Sakallah, 1999).
//!
//! This finds a solution that follows as many of thousands of preferences as it can. A SAT solver takes those as
//! assumptions, and starts afresh for each one that it has to drop.
//!
//! Each learnt clause is a resolvent of the propagator's clauses, so they keep their solutions. The search is
//! not complete: it gives up after so many conflicts, and the caller then asks the SAT solver.

use super::cnf::Lit;
use super::propagate::Propagator;
use crate::tuning;

/// Before the first decision, the trail of the propagator must have only literals that hold in every solution.
///
/// A method gives `None` once a required literal is lost, or the conflicts are too many. [`Decisions::restart`] must follow.
pub(super) struct Decisions {
    /// The literals that the solution must have.
    required: Vec<Lit>,
    /// Each decision, and the length of the trail before it.
    levels: Vec<(Lit, usize)>,
    /// By variable, where it is on the trail. Only right for the first `indexed` literals of the trail.
    positions: Vec<u32>,
    indexed: usize,
    /// By variable, whether the conflict that is being analysed rests on it.
    is_seen: Vec<bool>,
    conflicts: usize,
}

impl Decisions {
    pub fn new(variables: usize) -> Self {
        let (positions, is_seen) = (vec![0; variables], vec![false; variables]);
        Self { required: Vec::new(), levels: Vec::new(), positions, indexed: 0, is_seen, conflicts: 0 }
    }

    /// Takes all decisions back. What is left on the trail holds in every solution.
    pub fn restart(&mut self, propagator: &mut Propagator) {
        propagator.undo(self.root(propagator));
        self.required.clear();
        self.levels.clear();
        self.indexed = self.indexed.min(propagator.trail.len());
        self.conflicts = 0;
    }

    /// Takes `literal` as a decision. The caller has assumed it when the trail had the length `mark`.
    pub fn accept(&mut self, literal: Lit, mark: usize) {
        self.levels.push((literal, mark));
    }

    /// Makes these `literals` hold, from now on. This comes before all other decisions.
    pub fn require(&mut self, propagator: &mut Propagator, literals: &[Lit]) -> Option<()> {
        literals.iter().try_for_each(|&literal| self.prefer(propagator, literal))?;
        self.required.extend(literals);
        self.check_required(propagator)
    }

    /// Makes `literal` hold, unless it has its value already or conflicts with the decisions so far. Those may
    /// turn out to be in conflict themselves, and the latest of them then give way.
    #[inline]
    pub fn prefer(&mut self, propagator: &mut Propagator, literal: Lit) -> Option<()> {
        if !propagator.is_open(literal.vidx()) || self.decide(propagator, literal) {
            return Some(());
        }
        self.recover(propagator)?;
        self.check_required(propagator)
    }

    /// Gives a value to the variable of each of the `preferred` literals.
    pub fn decide_all(
        &mut self,
        propagator: &mut Propagator,
        preferred: impl Iterator<Item = Lit> + Clone,
    ) -> Option<()> {
        // A jump back can reopen a variable that had been implied, so one round may not be enough.
        while preferred.clone().any(|literal| propagator.is_open(literal.vidx())) {
            preferred.clone().try_for_each(|literal| self.prefer(propagator, literal))?;
        }
        Some(())
    }

    fn check_required(&self, propagator: &Propagator) -> Option<()> {
        self.required.iter().all(|&literal| propagator.holds(literal)).then_some(())
    }

    fn decide(&mut self, propagator: &mut Propagator, literal: Lit) -> bool {
        self.levels.push((literal, propagator.trail.len()));
        propagator.assume(literal)
    }

    /// Resolves the conflict of the last decision, and makes the decisions again that this takes back.
    fn recover(&mut self, propagator: &mut Propagator) -> Option<()> {
        let mut undone = Vec::new();
        loop {
            self.conflicts += 1;
            if self.conflicts > tuning::CONFLICTS_OF_ONE_SOLUTION {
                return None;
            }
            let clause = self.analyse(propagator)?;
            self.backtrack(propagator, self.levels.len() - 1, &mut undone);
            if clause.len() > 1 {
                propagator.add(&clause);
            }
            // A jump back means deciding much again, so it waits until the clause fails here too.
            if clause.len() == 1 || !propagator.try_assume(clause[0]) {
                let latest = clause.get(1).map(|literal| self.positions[literal.vidx()] as usize);
                let kept = self.levels.partition_point(|&(_, mark)| Some(mark) <= latest);
                self.backtrack(propagator, kept, &mut undone);
                if !propagator.assume(clause[0]) {
                    continue;
                }
            }
            let mut again = std::iter::from_fn(|| undone.pop());
            if again.all(|literal| !propagator.is_open(literal.vidx()) || self.decide(propagator, literal)) {
                return Some(());
            }
        }
    }

    /// Keeps so many decisions, and adds the others to `undone`, the latest first.
    fn backtrack(&mut self, propagator: &mut Propagator, kept: usize, undone: &mut Vec<Lit>) {
        if let Some(&(_, mark)) = self.levels.get(kept) {
            propagator.undo(mark);
            self.indexed = self.indexed.min(mark);
            undone.extend(self.levels.drain(kept..).rev().map(|(literal, _)| literal));
        }
    }

    fn root(&self, propagator: &Propagator) -> usize {
        self.levels.first().map_or(propagator.trail.len(), |&(_, mark)| mark)
    }

    /// The clause of the conflict's first unique implication point, with the latest literals first. Only its
    /// first literal got its value after the last decision.
    fn analyse(&mut self, propagator: &Propagator) -> Option<Vec<Lit>> {
        let (root, &(_, level)) = (self.root(propagator), self.levels.last()?);
        let trail = &propagator.trail;
        for (position, literal) in trail.iter().enumerate().skip(self.indexed) {
            self.positions[literal.vidx()] = position as u32;
        }
        self.indexed = trail.len();
        let position = |literal: Lit| self.positions[literal.vidx()] as usize;
        let (mut seen, mut unresolved, mut next) = (Vec::new(), 0, trail.len());
        let mut antecedent = propagator.conflict();
        let point = loop {
            for literal in antecedent.into_iter().filter(|&literal| position(literal) >= root) {
                if !std::mem::replace(&mut self.is_seen[literal.vidx()], true) {
                    seen.push(literal);
                    unresolved += usize::from(position(literal) >= level);
                }
            }
            let latest = (level..next).rfind(|&at| self.is_seen[trail[at].vidx()]);
            let Some(latest) = latest.filter(|_| unresolved > 1) else { break latest };
            let Some(reason) = propagator.reason(trail[latest], |other| position(other) < latest) else {
                break None;
            };
            (antecedent, unresolved, next) = (reason, unresolved - 1, latest);
        };
        for literal in &seen {
            self.is_seen[literal.vidx()] = false;
        }
        let point = point?;
        seen.retain(|&literal| position(literal) <= point);
        seen.sort_unstable_by_key(|&literal| std::cmp::Reverse(position(literal)));
        Some(seen)
    }
}
