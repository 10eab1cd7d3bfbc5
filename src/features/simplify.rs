//! Unit propagation, subsumption and variable elimination on clauses (Eén and Biere, 2005).
//!
//! The clauses and the units together stay equivalent to the input, with the eliminated variables
//! existentially quantified. That also holds when the budget cuts a step short.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cnf::Lit;
use crate::{Limits, Result};

/// How an elimination may change the number of clauses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Growth {
    Never,
    Any,
}

/// Which variables to eliminate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Eliminate {
    Hidden,
    /// Also those that other visible variables define, which leaves the number of solutions as it is.
    HiddenOrDefined,
}

/// What one clause means for a larger one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subsumption {
    None,
    /// The larger clause is redundant.
    Whole,
    /// Self-subsuming resolution takes this literal out of the larger clause.
    Strengthens(Lit),
}

#[derive(Default)]
pub(super) struct Simplifier {
    /// Each is sorted and has two literals or more. A removed one is empty.
    clauses: Vec<Vec<Lit>>,
    /// A bit for each variable of a clause, modulo 64. None for a removed clause.
    signatures: Vec<u64>,
    /// By literal. May still list clauses that have lost it.
    occurrences: Vec<Vec<usize>>,
    /// By literal: the clauses that have it, and whether it is a unit.
    counts: Vec<usize>,
    holds: Vec<bool>,
    pub units: Vec<Lit>,
    /// How many of the units have been propagated.
    propagated: usize,
    pub eliminated: Vec<bool>,
    pub is_unsatisfiable: bool,
    /// Clauses that may subsume or strengthen others.
    unchecked: Vec<usize>,
    /// Variables whose clauses have changed.
    touched: Vec<usize>,
    /// The steps that are left, each a few nanoseconds.
    pub budget: i64,
}

fn signature(clause: &[Lit]) -> u64 {
    clause.iter().fold(0, |bits, literal| bits | 1 << (literal.vidx() % 64))
}

/// Both clauses are sorted.
fn subsumption(small: &[Lit], large: &[Lit]) -> Subsumption {
    let (mut found, mut rest) = (Subsumption::Whole, large.iter());
    for &literal in small {
        match rest.find(|other| other.vidx() >= literal.vidx()) {
            Some(&other) if other == literal => {}
            Some(&other) if other == !literal && found == Subsumption::Whole => {
                found = Subsumption::Strengthens(other)
            }
            _ => return Subsumption::None,
        }
    }
    found
}

/// The clause in order and without repeats, or `None` if it is a tautology.
fn normalised(mut clause: Vec<Lit>) -> Option<Vec<Lit>> {
    clause.sort_unstable();
    clause.dedup();
    clause.windows(2).all(|pair| pair[0] != !pair[1]).then_some(clause)
}

impl Simplifier {
    pub fn new<'a>(variables: usize, clauses: impl IntoIterator<Item = &'a Vec<Lit>>, budget: i64) -> Self {
        let mut simplifier = Self {
            occurrences: vec![Vec::new(); 2 * variables],
            counts: vec![0; 2 * variables],
            holds: vec![false; 2 * variables],
            eliminated: vec![false; variables],
            budget,
            ..Self::default()
        };
        for clause in clauses {
            simplifier.add(clause.clone());
        }
        simplifier.propagate();
        simplifier
    }

    /// The clauses that are left, without the units.
    pub fn clauses(&self) -> impl Iterator<Item = &Vec<Lit>> {
        self.clauses.iter().filter(|clause| !clause.is_empty())
    }

    pub fn occurs(&self, variable: usize) -> bool {
        self.counts[2 * variable] + self.counts[2 * variable + 1] > 0
    }

    pub fn add(&mut self, clause: Vec<Lit>) {
        let Some(mut clause) = normalised(clause) else { return };
        if clause.iter().any(|literal| self.holds[literal.lidx()]) {
            return;
        }
        clause.retain(|&literal| !self.holds[(!literal).lidx()]);
        match clause[..] {
            [] => self.is_unsatisfiable = true,
            [unit] => {
                self.holds[unit.lidx()] = true;
                self.units.push(unit);
            }
            _ => {
                for literal in &clause {
                    self.occurrences[literal.lidx()].push(self.clauses.len());
                    self.counts[literal.lidx()] += 1;
                }
                self.unchecked.push(self.clauses.len());
                self.signatures.push(signature(&clause));
                self.clauses.push(clause);
            }
        }
    }

    fn remove(&mut self, id: usize) -> Vec<Lit> {
        let clause = std::mem::take(&mut self.clauses[id]);
        self.signatures[id] = 0;
        for literal in &clause {
            self.counts[literal.lidx()] -= 1;
            self.touched.push(literal.vidx());
        }
        self.budget -= 10 + 4 * clause.len() as i64;
        clause
    }

    /// The clauses that have `literal`.
    fn clauses_with(&mut self, literal: Lit) -> Vec<usize> {
        let list = &mut self.occurrences[literal.lidx()];
        self.budget -= 10 + list.len() as i64;
        if list.len() != self.counts[literal.lidx()] {
            list.retain(|&id| self.signatures[id] != 0);
        }
        list.clone()
    }

    pub fn propagate(&mut self) {
        while let Some(&unit) = self.units.get(self.propagated) {
            self.propagated += 1;
            for id in [self.clauses_with(unit), self.clauses_with(!unit)].concat() {
                let clause = self.remove(id);
                self.add(clause);
            }
        }
    }

    /// Removes the clauses that others subsume, and the literals that one resolution step would.
    pub fn subsume(&mut self) {
        while self.budget > 0 {
            let Some(id) = self.unchecked.pop() else { return };
            let rarity = |literal: &&Lit| self.counts[literal.lidx()] + self.counts[(!**literal).lidx()];
            let Some(&rarest) = self.clauses[id].iter().min_by_key(rarity) else { continue };
            for other in [self.clauses_with(rarest), self.clauses_with(!rarest)].concat() {
                if other == id || self.signatures[id] & !self.signatures[other] != 0 {
                    continue;
                }
                self.budget -= 4 + self.clauses[other].len() as i64 / 2;
                match subsumption(&self.clauses[id], &self.clauses[other]) {
                    Subsumption::None => {}
                    Subsumption::Whole => drop(self.remove(other)),
                    Subsumption::Strengthens(needless) => {
                        let mut stronger = self.remove(other);
                        stronger.retain(|&literal| literal != needless);
                        self.add(stronger);
                    }
                }
            }
            self.propagate();
        }
    }

    fn is_subsumed(&mut self, clause: &[Lit]) -> bool {
        let bits = signature(clause);
        let subsumes = |&id: &usize| {
            let own = self.signatures[id];
            own & !bits == 0 && own != 0 && subsumption(&self.clauses[id], clause) == Subsumption::Whole
        };
        // A subsuming clause has two literals, so the longest list can be left out.
        let longest = clause.iter().max_by_key(|literal| self.occurrences[literal.lidx()].len());
        let mut lists = clause.iter().filter(|&literal| Some(literal) != longest);
        lists.any(|literal| {
            self.budget -= self.occurrences[literal.lidx()].len() as i64 / 2;
            self.occurrences[literal.lidx()].iter().any(subsumes)
        })
    }

    /// Clauses that make `output` the conjunction of other literals: the long one comes last.
    fn gate(&mut self, output: Lit) -> Option<Vec<usize>> {
        let binary = |id: usize| match self.clauses[id][..] {
            [first, second] => Some((if first == !output { second } else { first }, id)),
            _ => None,
        };
        let lists = [!output, output].map(|literal| &self.occurrences[literal.lidx()]);
        self.budget -= 4 * (lists[0].len() + lists[1].len()) as i64;
        let implied: hashbrown::HashMap<_, _> = lists[0].iter().filter_map(|&id| binary(id)).collect();
        let gate = |&id: &usize| {
            let inputs = self.clauses[id].iter().filter(|&&literal| literal != output);
            inputs
                .map(|&literal| implied.get(&!literal).copied())
                .chain([Some(id)])
                .collect::<Option<Vec<_>>>()
        };
        lists[1].iter().filter(|&&id| self.signatures[id] != 0).filter_map(gate).min_by_key(Vec::len)
    }

    /// Clauses that say how the variable depends on others, which `is_input` all accepts.
    fn definition(&mut self, variable: usize, is_input: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let positive = Lit::positive(variable as u32);
        let gates = [self.gate(positive), self.gate(!positive)].into_iter().flatten();
        let reads_inputs =
            |gate: &Vec<usize>| gate.iter().flat_map(|&id| &self.clauses[id]).all(|l| is_input(l.vidx()));
        gates.filter(reads_inputs).min_by_key(Vec::len)
    }

    /// Replaces a variable's clauses with their resolvents, unless that is too costly.
    fn eliminate(&mut self, variable: usize, mut gate: Vec<usize>, growth: Growth) {
        let pivot = Lit::positive(variable as u32);
        let (positive, negative) = (self.clauses_with(pivot), self.clauses_with(!pivot));
        let most = if growth == Growth::Never { positive.len() + negative.len() } else { usize::MAX };
        gate.sort_unstable();
        let in_gate = |id: &usize| gate.binary_search(id).is_ok();
        let (inside, outside): (Vec<_>, Vec<_>) = negative.iter().copied().partition(in_gate);
        let mut resolvents = Vec::new();
        for first in &positive {
            // With a gate, only resolvents of a gate's clause with one of the others are needed.
            for &second in if gate.is_empty() || in_gate(first) { &outside } else { &inside } {
                let both = self.clauses[*first].iter().chain(&self.clauses[second]);
                let resolvent: Vec<_> = both.filter(|literal| literal.vidx() != variable).copied().collect();
                self.budget -= 30 + 6 * resolvent.len() as i64;
                resolvents.extend(normalised(resolvent));
                if resolvents.len() > most || self.budget < 0 {
                    return;
                }
            }
        }
        for id in positive.into_iter().chain(negative) {
            self.remove(id);
        }
        resolvents.sort_by_key(Vec::len);
        for resolvent in resolvents {
            if growth == Growth::Never || self.budget < 0 || !self.is_subsumed(&resolvent) {
                self.add(resolvent);
            }
        }
        self.eliminated[variable] = true;
        self.propagate();
    }

    /// Eliminates variables, those with the fewest resolvents first.
    pub fn eliminate_all(
        &mut self,
        hidden: &[bool],
        which: Eliminate,
        growth: Growth,
        limits: &Limits,
    ) -> Result<()> {
        let cost = |simplifier: &Self, variable: usize| {
            let [positive, negative] = [0, 1].map(|sign| simplifier.counts[2 * variable + sign] as i64);
            positive * negative - positive - negative
        };
        let mut queue = BinaryHeap::new();
        let mut queued = vec![None; hidden.len()];
        self.touched = (0..hidden.len()).collect();
        for step in 0.. {
            limits.tick(step)?;
            for variable in std::mem::take(&mut self.touched) {
                let cost = cost(self, variable);
                if (hidden[variable] || which == Eliminate::HiddenOrDefined)
                    && queued[variable].replace(cost) != Some(cost)
                {
                    queue.push(Reverse((cost, variable)));
                }
            }
            if self.budget <= 0 {
                break;
            }
            let Some(Reverse((cost, variable))) = queue.pop() else { break };
            // The queue also holds earlier costs of a variable, which are skipped.
            if queued[variable].take_if(|latest| *latest == cost).is_none() || !self.occurs(variable) {
                continue;
            }
            let gate = self.definition(variable, |input| hidden[variable] || !hidden[input]);
            if hidden[variable] || gate.is_some() {
                self.eliminate(variable, gate.unwrap_or_default(), growth);
            }
            if growth == Growth::Any {
                self.subsume();
            }
        }
        Ok(())
    }
}
