//! Reading a diagram: its value, its variables, and its assignments.

use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;

use super::{Bdd, Manager, Var};
use crate::Result;

impl Manager {
    pub fn evaluate(&self, mut f: Bdd, value: impl Fn(Var) -> bool) -> bool {
        while !f.is_constant() {
            let (low, high) = self.branches(f, self.top(f));
            f = if value(self.top(f)) { high } else { low };
        }
        f == Bdd::TRUE
    }

    /// `f` and all functions below it in its diagram, without the constants. Each comes after its children.
    pub fn descendants(&self, f: Bdd) -> Vec<Bdd> {
        let (mut seen, mut stack) = (HashSet::new(), vec![f]);
        while let Some(f) = stack.pop() {
            if !f.is_constant() && seen.insert(f) {
                stack.extend(<[Bdd; 2]>::from(self.branches(f, self.top(f))));
            }
        }
        let mut descendants = Vec::from_iter(seen);
        descendants.sort_unstable();
        descendants
    }

    /// The variables on which `f` depends, in order.
    pub fn support(&self, f: Bdd) -> Vec<Var> {
        let mut support: Vec<_> = self.descendants(f).into_iter().map(|f| self.top(f)).collect();
        support.sort_unstable();
        support.dedup();
        support
    }

    /// How many assignments to `variables` variables satisfy `f`, which depends on no others.
    pub fn count(&self, f: Bdd, variables: usize) -> BigUint {
        let all = BigUint::from(1_u8) << variables;
        let mut counts: HashMap<_, _> = HashMap::from([(Bdd::FALSE, BigUint::ZERO), (Bdd::TRUE, all)]);
        for f in self.descendants(f) {
            let (low, high) = self.branches(f, self.top(f));
            counts.insert(f, (&counts[&low] + &counts[&high]) >> 1);
        }
        counts.remove(&f).unwrap_or_default()
    }

    /// The variables that are true in a satisfying assignment with as few of them as possible.
    pub fn smallest(&self, mut f: Bdd) -> Vec<Var> {
        let mut costs: HashMap<_, _> = HashMap::from([(Bdd::FALSE, usize::MAX / 2), (Bdd::TRUE, 0)]);
        for f in self.descendants(f) {
            let (low, high) = self.branches(f, self.top(f));
            costs.insert(f, costs[&low].min(costs[&high] + 1));
        }
        let mut selected = Vec::new();
        while !f.is_constant() {
            let (low, high) = self.branches(f, self.top(f));
            let selects = costs[&high] < costs[&low];
            if selects {
                selected.push(self.top(f));
            }
            f = if selects { high } else { low };
        }
        selected
    }

    /// Visits the assignments to `variables` that satisfy `f`, in lexicographic order.
    pub fn assignments(&self, f: Bdd, variables: &[Var], visit: &mut impl FnMut(&[bool])) {
        self.visit_assignments(f, variables, &mut Vec::new(), visit);
    }

    fn visit_assignments(
        &self,
        f: Bdd,
        variables: &[Var],
        values: &mut Vec<bool>,
        visit: &mut impl FnMut(&[bool]),
    ) {
        match variables.get(values.len()) {
            _ if f == Bdd::FALSE => {}
            None => visit(values),
            Some(&var) => {
                let (low, high) = self.branches(f, var);
                for (value, rest) in [(false, low), (true, high)] {
                    values.push(value);
                    self.visit_assignments(rest, variables, values, visit);
                    values.pop();
                }
            }
        }
    }

    /// The assignments of `f` for which `keep` says so. It is asked in the order of [`Self::assignments`].
    pub fn select(&mut self, f: Bdd, variables: &[Var], keep: &mut impl FnMut() -> bool) -> Result<Bdd> {
        match variables.split_first() {
            _ if f == Bdd::FALSE => Ok(f),
            None if keep() => Ok(Bdd::TRUE),
            None => Ok(Bdd::FALSE),
            Some((&var, rest)) => {
                let (low, high) = self.branches(f, var);
                let (low, high) = (self.select(low, rest, keep)?, self.select(high, rest, keep)?);
                self.node(var, low, high)
            }
        }
    }
}
