//! Reduced ordered binary decision diagrams with complement edges (Bryant, 1986; Brace, Rudell
//! and Bryant, 1990).
//!
//! A low edge is never complemented, so equal functions have equal handles. Nodes are never
//! freed, which makes a handle a plain number that searches can copy and hash.
//!
//! Every operation that can reach a limit returns a `Result`. One that fails leaves behind only complete
//! nodes and correct cache entries, so every handle that was ever given out stays right.

mod build;
mod quantify;
mod query;
#[cfg(test)]
mod tests;

pub(crate) use build::force_order;

use crate::{Error, Limit, Limits, Result, tuning};

/// A variable, named by its level: smaller ones are nearer the root.
pub(crate) type Var = u32;

/// A Boolean function in some [`Manager`]: twice the index of its node, plus one if it is complemented.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Bdd(u32);

impl Bdd {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }
}

impl std::ops::Not for Bdd {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    var: Var,
    low: Bdd,
    high: Bdd,
}

/// An entry of the computed table: a conjunction, or [`NOT_EMPTY`] if only that much is known of it.
#[derive(Clone, Copy, Default)]
struct CacheEntry {
    operands: (Bdd, Bdd),
    result: Bdd,
}

const NOT_EMPTY: Bdd = Bdd(u32::MAX);

/// Owns the nodes.
pub(crate) struct Manager {
    nodes: Vec<Node>,
    /// The unique table, with open addressing. Zero, the terminal, marks a free slot.
    unique: Vec<u32>,
    cache: Vec<CacheEntry>,
    steps: usize,
    /// The step at which the innermost [`Manager::attempt`] gives up.
    budget: usize,
    limits: Limits,
}

#[inline]
fn hash(a: u32, b: u32, c: u32) -> usize {
    let key = (u64::from(a) << 32 | u64::from(b)) ^ u64::from(c).wrapping_mul(0xC2B2_AE3D_27D4_EB4F);
    ((key ^ key >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize
}

impl Manager {
    pub fn new(limits: &Limits) -> Self {
        Self {
            nodes: vec![Node { var: Var::MAX, low: Bdd::FALSE, high: Bdd::FALSE }],
            unique: vec![0; 256],
            cache: vec![CacheEntry::default(); 256],
            steps: 0,
            budget: usize::MAX,
            limits: limits.clone(),
        }
    }

    /// Fails once only the nodes are left that are kept for explaining a failure.
    pub fn check_reserve(&self) -> Result<()> {
        let most = self.limits.max_nodes;
        if self.nodes.len() > most - most / tuning::RESERVE_DIVISOR as usize {
            Err(self.out_of_nodes())
        } else {
            Ok(())
        }
    }

    fn out_of_nodes(&self) -> Error {
        Limit::BddNodes.reached_at(self.limits.max_nodes)
    }

    /// The steps that all operations have taken so far.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The result of `work`, or `None` if it takes more than `steps`. The nodes that it made are then
    /// freed, so `work` must keep no handle except in its result.
    pub fn attempt<T>(
        &mut self,
        steps: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let (outer_budget, nodes) = (self.budget, self.nodes.len());
        self.budget = outer_budget.min(self.steps.saturating_add(steps));
        let result = work(self);
        let gave_up = self.steps > self.budget;
        self.budget = outer_budget;
        if !gave_up {
            return result.map(Some);
        }
        self.nodes.truncate(nodes);
        self.rebuild(self.unique.len());
        Ok(None)
    }

    /// Lets every operation fail once `steps` more have been taken. For work that drops all errors.
    pub fn allow(&mut self, steps: usize) {
        self.budget = self.steps.saturating_add(steps);
    }

    /// Counts other work, which takes as long as `steps`, against the budget.
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps.saturating_sub(1);
        self.step()
    }

    /// Counts one step of a recursion, and fails if it may not go on.
    #[inline]
    fn step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps > self.budget {
            // The attempt that set the budget drops this error.
            return Err(Error::internal("an attempt with decision diagrams ran out of steps"));
        }
        self.limits.tick(self.steps)
    }

    /// The first variable that `f` tests. Constants come after all variables.
    #[inline]
    pub fn top(&self, f: Bdd) -> Var {
        self.nodes[f.0 as usize / 2].var
    }

    /// `f` with `var` false and with `var` true, where `f` tests nothing before `var`.
    #[inline]
    pub fn branches(&self, f: Bdd, var: Var) -> (Bdd, Bdd) {
        let node = self.nodes[f.0 as usize / 2];
        if node.var == var { (Bdd(node.low.0 ^ f.0 & 1), Bdd(node.high.0 ^ f.0 & 1)) } else { (f, f) }
    }

    /// "If `var` then `high` else `low`", where both test only later variables.
    pub fn node(&mut self, var: Var, low: Bdd, high: Bdd) -> Result<Bdd> {
        if low == high {
            return Ok(low);
        }
        let sign = low.0 & 1;
        let node = Node { var, low: Bdd(low.0 ^ sign), high: Bdd(high.0 ^ sign) };
        let slot = self.slot(node);
        if self.unique[slot] != 0 {
            return Ok(Bdd(self.unique[slot] * 2 + sign));
        }
        if self.nodes.len() >= self.limits.max_nodes {
            return Err(self.out_of_nodes());
        }
        let index = self.nodes.len() as u32;
        self.unique[slot] = index;
        self.nodes.push(node);
        if self.nodes.len() * 2 > self.unique.len() {
            self.rebuild(self.unique.len() * 2);
        }
        Ok(Bdd(index * 2 + sign))
    }

    #[inline]
    fn slot(&self, node: Node) -> usize {
        let mask = self.unique.len() - 1;
        let mut slot = hash(node.low.0, node.high.0, node.var) & mask;
        while self.unique[slot] != 0 && self.nodes[self.unique[slot] as usize] != node {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[cold]
    fn rebuild(&mut self, slots: usize) {
        self.unique = vec![0; slots];
        for index in 1..self.nodes.len() {
            let slot = self.slot(self.nodes[index]);
            self.unique[slot] = index as u32;
        }
        self.cache = vec![CacheEntry::default(); slots.min(tuning::BDD_CACHE_ENTRIES)];
    }

    pub fn literal(&mut self, var: Var, value: bool) -> Result<Bdd> {
        let selected = self.node(var, Bdd::FALSE, Bdd::TRUE)?;
        Ok(if value { selected } else { !selected })
    }

    #[inline]
    fn cached(&mut self, operands: (Bdd, Bdd)) -> &mut CacheEntry {
        let slot = hash(operands.0.0, operands.1.0, 0) & (self.cache.len() - 1);
        &mut self.cache[slot]
    }

    #[inline]
    pub fn and(&mut self, f: Bdd, g: Bdd) -> Result<Bdd> {
        let (f, g) = (f.min(g), f.max(g));
        match f {
            Bdd::TRUE => Ok(g),
            _ if f == Bdd::FALSE || f == !g => Ok(Bdd::FALSE),
            _ if f == g => Ok(f),
            _ => self.and_by_cofactors(f, g),
        }
    }

    fn and_by_cofactors(&mut self, f: Bdd, g: Bdd) -> Result<Bdd> {
        let cached = *self.cached((f, g));
        if cached.operands == (f, g) && cached.result != NOT_EMPTY {
            return Ok(cached.result);
        }
        self.step()?;
        let var = self.top(f).min(self.top(g));
        let ((f0, f1), (g0, g1)) = (self.branches(f, var), self.branches(g, var));
        let (low, high) = (self.and(f0, g0)?, self.and(f1, g1)?);
        let result = self.node(var, low, high)?;
        *self.cached((f, g)) = CacheEntry { operands: (f, g), result };
        Ok(result)
    }

    /// Whether `f` and `g` share an assignment. Builds no node.
    pub fn meet(&mut self, f: Bdd, g: Bdd) -> Result<bool> {
        let (f, g) = (f.min(g), f.max(g));
        if f == Bdd::FALSE || f == !g || f == Bdd::TRUE || f == g {
            return Ok(f != Bdd::FALSE && f != !g);
        }
        let cached = *self.cached((f, g));
        if cached.operands == (f, g) {
            return Ok(cached.result != Bdd::FALSE);
        }
        self.step()?;
        let var = self.top(f).min(self.top(g));
        let ((f0, f1), (g0, g1)) = (self.branches(f, var), self.branches(g, var));
        let meet = self.meet(f0, g0)? || self.meet(f1, g1)?;
        *self.cached((f, g)) =
            CacheEntry { operands: (f, g), result: if meet { NOT_EMPTY } else { Bdd::FALSE } };
        Ok(meet)
    }

    #[inline]
    pub fn or(&mut self, f: Bdd, g: Bdd) -> Result<Bdd> {
        Ok(!self.and(!f, !g)?)
    }

    pub fn implies(&mut self, f: Bdd, g: Bdd) -> Result<bool> {
        Ok(!self.meet(f, !g)?)
    }

    /// "If `test` then `yes` else `no`".
    pub fn choice(&mut self, test: Bdd, yes: Bdd, no: Bdd) -> Result<Bdd> {
        let (yes, no) = (self.and(test, yes)?, self.and(!test, no)?);
        self.or(yes, no)
    }
}
