//! Binary decision diagrams from OxiDD, with refam's limits and its count of steps. No other file knows the library.
//!
//! Garbage is collected only here, between operations and after a number of nodes, so that the steps and the
//! limits of a job are the same on every machine.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use hashbrown::{HashMap, HashSet};
use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::util::AllocResult;
use oxidd::{BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function, Manager, ManagerRef};

use crate::{BigUint, Limit, Limits, Result, tuning};

/// A variable, named by its place in the order: smaller ones are nearer the root.
pub(crate) type Level = u32;

/// OxiDD gives its worker thread a stack of as many bytes as this variable says, and else a gibibyte.
pub(crate) const STACK_VARIABLE: &str = "OXIDD_STACK_SIZE";

/// Owns the nodes.
pub(crate) struct Diagrams {
    manager: BCDDManagerRef,
    none: BCDDFunction,
    limits: Limits,
    /// The most nodes that may be stored after an operation. OxiDD has room for a few more.
    most_nodes: usize,
    stored_nodes: AtomicUsize,
    /// The number of stored nodes at which garbage is next collected.
    next_collection: AtomicUsize,
    collections: AtomicUsize,
    /// See [`Diagrams::within_steps`].
    last_step: AtomicU64,
}

/// A set of pairs of a state and a product, or of steps between such pairs: a function of the variables.
#[derive(Clone)]
pub(crate) struct States {
    function: BCDDFunction,
    diagrams: Arc<Diagrams>,
}

impl Diagrams {
    /// Diagrams over this many `levels`, with at most `most_nodes` nodes.
    pub fn new(levels: usize, most_nodes: usize, limits: &Limits) -> Result<Arc<Self>> {
        let stack =
            std::env::var(STACK_VARIABLE).ok().and_then(|bytes| bytes.parse().ok()).unwrap_or(1 << 30);
        let affordable = limits.spare_address_space().saturating_sub(stack) / tuning::ADDRESS_SPACE_OF_A_NODE;
        if affordable < most_nodes.min(tuning::FEWEST_NODES_OF_STATE_SETS) as u64 {
            return Err(Limit::Memory
                .reached()
                .with_message("`ulimit` leaves no room for decision diagrams"));
        }
        let most_nodes = affordable.min(most_nodes as u64) as usize;
        // OxiDD starts to collect garbage on a thread of its own when it is 95 per cent full.
        let capacity = most_nodes + most_nodes / 8 + 100;
        let cache = (most_nodes / 4).min(1 << (levels / 2 + 6).min(30)).max(1);
        // It panics if the system refuses its threads.
        let manager = std::panic::catch_unwind(|| oxidd::bcdd::new_manager(capacity, cache, 1))
            .map_err(|_| Limit::Threads.reached())?;
        manager.with_manager_exclusive(|manager| manager.add_vars(levels as Level));
        Ok(Arc::new(Self {
            none: manager.with_manager_shared(|manager| BCDDFunction::f(manager)),
            manager,
            limits: limits.clone(),
            most_nodes,
            stored_nodes: 0.into(),
            next_collection: tuning::NODES_BEFORE_A_COLLECTION.into(),
            collections: 0.into(),
            last_step: u64::MAX.into(),
        }))
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// How often garbage has been collected. Whoever remembers many sets should then forget them.
    pub fn collections(&self) -> usize {
        self.collections.load(Relaxed)
    }

    /// The result of `job`, for which the nodes count as used up after this many `steps`.
    pub fn within_steps<T>(&self, steps: u64, job: impl FnOnce() -> Result<T>) -> Result<T> {
        self.last_step.store(self.limits.steps().saturating_add(steps), Relaxed);
        let result = job();
        self.last_step.store(u64::MAX, Relaxed);
        result
    }

    pub fn constant(self: &Arc<Self>, value: bool) -> States {
        let none = States { function: self.none.clone(), diagrams: self.clone() };
        if value { none.complement() } else { none }
    }

    pub fn variable(self: &Arc<Self>, level: Level) -> Result<States> {
        self.accept(self.manager.with_manager_shared(|manager| BCDDFunction::var(manager, level)))
    }

    /// The conjunction of `literals`. With all of them true, it names variables to quantify.
    pub fn cube(self: &Arc<Self>, literals: impl IntoIterator<Item = (Level, bool)>) -> Result<States> {
        let mut literals = Vec::from_iter(literals);
        literals.sort_unstable();
        literals.into_iter().rev().try_fold(self.constant(true), |rest, (level, value)| {
            let variable = self.variable(level)?;
            if value { rest.and(&variable) } else { rest.minus(&variable) }
        })
    }

    /// The intersection of `sets`. Neighbours in the order are joined first, as in a merge sort.
    pub fn all(self: &Arc<Self>, sets: impl IntoIterator<Item = States>) -> Result<States> {
        let mut sets = Vec::from_iter(sets);
        if sets.len() > 2 {
            sets.sort_by_cached_key(States::top);
        }
        while sets.len() > 1 {
            sets = sets.chunks(2).map(|pair| pair[0].and(&pair[pair.len() - 1])).collect::<Result<_>>()?;
        }
        Ok(sets.pop().unwrap_or_else(|| self.constant(true)))
    }

    /// The union of `sets`.
    pub fn any(self: &Arc<Self>, sets: impl IntoIterator<Item = States>) -> Result<States> {
        Ok(self.all(sets.into_iter().map(|set| set.complement()))?.complement())
    }

    /// Counts the steps of an operation that has just ended, and checks the limits.
    fn accept(self: &Arc<Self>, outcome: AllocResult<BCDDFunction>) -> Result<States> {
        let (nodes, collections) = self
            .manager
            .with_manager_shared(|manager| (manager.approx_num_inner_nodes(), manager.gc_count()));
        let is_full = nodes > self.most_nodes || collections != self.collections() as u64;
        let function = outcome.ok().filter(|_| !is_full);
        let nodes = if function.is_some() { nodes } else { self.most_nodes };
        let new_nodes = nodes.saturating_sub(self.stored_nodes.swap(nodes, Relaxed));
        self.limits.spend(tuning::STEPS_OF_AN_OPERATION + new_nodes * tuning::STEPS_OF_A_NODE)?;
        let function = function.filter(|_| self.limits.steps() <= self.last_step.load(Relaxed));
        let function = function.ok_or_else(|| Limit::StateNodes.reached_at(self.most_nodes))?;
        if nodes >= self.next_collection.load(Relaxed) {
            self.collect_garbage();
        }
        Ok(States { function, diagrams: self.clone() })
    }

    #[cold]
    fn collect_garbage(&self) {
        self.manager.with_manager_shared(|manager| manager.gc());
        let live = self.manager.with_manager_shared(|manager| manager.approx_num_inner_nodes());
        let next = (2 * live + tuning::NODES_BEFORE_A_COLLECTION).min(self.most_nodes / 4 * 3);
        // With so many live nodes, collecting again would free too few to pay.
        self.next_collection.store(if live > self.most_nodes / 2 { usize::MAX } else { next }, Relaxed);
        self.stored_nodes.store(live, Relaxed);
        self.collections.fetch_add(1, Relaxed);
    }
}

impl PartialEq for States {
    fn eq(&self, other: &Self) -> bool {
        self.function == other.function
    }
}

impl Eq for States {}

impl Hash for States {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.function.hash(state);
    }
}

impl States {
    pub fn diagrams(&self) -> &Arc<Diagrams> {
        &self.diagrams
    }

    pub fn is_empty(&self) -> bool {
        self.function == self.diagrams.none
    }

    pub fn is_everything(&self) -> bool {
        self.function.valid()
    }

    pub fn complement(&self) -> Self {
        let function = self.function.not().expect("a complement is a mark on an edge, and needs no node");
        Self { function, diagrams: self.diagrams.clone() }
    }

    pub fn and(&self, other: &Self) -> Result<Self> {
        match () {
            () if self.is_empty() || self == other => Ok(self.clone()),
            () if other.is_empty() => Ok(other.clone()),
            () => self.diagrams.accept(self.function.and(&other.function)),
        }
    }

    pub fn or(&self, other: &Self) -> Result<Self> {
        match () {
            () if other.is_empty() || self == other => Ok(self.clone()),
            () if self.is_empty() => Ok(other.clone()),
            () => self.diagrams.accept(self.function.or(&other.function)),
        }
    }

    pub fn minus(&self, other: &Self) -> Result<Self> {
        if self.is_empty() || other.is_empty() {
            return Ok(self.clone());
        }
        self.diagrams.accept(other.function.imp_strict(&self.function))
    }

    /// The members that are in none of `sets`. Their union may have a far larger diagram than the result, and to
    /// take them away one by one takes a pass for each. So they are taken away in batches.
    pub fn outside(&self, sets: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut sets = Vec::from_iter(sets.into_iter().filter(|set| !set.is_empty()));
        sets.sort_by_cached_key(|set| std::cmp::Reverse(set.top()));
        let (mut left, mut batch) = (self.clone(), self.diagrams.constant(false));
        for set in sets {
            if left.is_empty() {
                break;
            }
            batch = batch.or(&set)?;
            if batch.node_count() > tuning::NODES_OF_A_BATCH {
                (left, batch) = (left.minus(&batch)?, self.diagrams.constant(false));
            }
        }
        left.minus(&batch)
    }

    /// Where both sets have the same value.
    pub fn iff(&self, other: &Self) -> Result<Self> {
        self.diagrams.accept(self.function.equiv(&other.function))
    }

    /// "If this then `yes` else `no`".
    pub fn choice(&self, yes: &Self, no: &Self) -> Result<Self> {
        self.diagrams.accept(self.function.ite(&yes.function, &no.function))
    }

    /// The set with the variables of a [cube](Diagrams::cube) existentially quantified.
    pub fn exists(&self, variables: &Self) -> Result<Self> {
        self.diagrams.accept(self.function.exists(&variables.function))
    }

    /// The relational product: [`Self::and`] and then [`Self::exists`], without building the intersection.
    pub fn and_exists(&self, other: &Self, variables: &Self) -> Result<Self> {
        if self.is_empty() {
            return Ok(self.clone());
        }
        self.diagrams.accept(self.function.apply_exists(
            BooleanOperator::And,
            &other.function,
            &variables.function,
        ))
    }

    /// The first variable that it tests. Constants come after all variables.
    pub fn top(&self) -> Level {
        self.function.with_manager_shared(|manager, edge| manager.get_node(edge).level())
    }

    /// As [`Self::top`], but `None` for a constant.
    pub fn tested(&self) -> Option<Level> {
        Some(self.top()).filter(|&level| level != Level::MAX)
    }

    /// The set with `level` false and with `level` true, where it tests nothing before `level`.
    pub fn branches(&self, level: Level) -> [Self; 2] {
        match (self.top() == level).then(|| self.function.cofactors()).flatten() {
            Some((high, low)) => {
                [low, high].map(|function| Self { function, diagrams: self.diagrams.clone() })
            }
            None => [self.clone(), self.clone()],
        }
    }

    /// The opposite of [`Self::branches`].
    pub fn from_branches(level: Level, [low, high]: [Self; 2]) -> Result<Self> {
        if low == high { Ok(low) } else { low.diagrams.variable(level)?.choice(&high, &low) }
    }

    pub fn node_count(&self) -> usize {
        self.function.node_count()
    }

    /// Whether the sets have a member in common. Builds no node, and stops at the first.
    pub fn meets(&self, other: &Self) -> Result<bool> {
        let (mut stack, mut seen) = (vec![[self.clone(), other.clone()]], HashSet::new());
        while let Some([a, b]) = stack.pop() {
            if a.is_empty() || b.is_empty() || !seen.insert([a.clone(), b.clone()]) {
                continue;
            }
            if a == b || a.is_everything() || b.is_everything() {
                return Ok(true);
            }
            if seen.len() > tuning::PAIRS_OF_A_QUICK_MEETING {
                return Ok(!self.and(other)?.is_empty());
            }
            self.diagrams.limits.spend(tuning::STEPS_OF_AN_OPERATION)?;
            let level = a.top().min(b.top());
            let ([a0, a1], [b0, b1]) = (a.branches(level), b.branches(level));
            stack.extend([[a1, b1], [a0, b0]]);
        }
        Ok(false)
    }

    /// Whether the assignment that gives each variable its `value` is a member.
    pub fn contains(&self, value: impl Fn(Level) -> bool) -> bool {
        let mut rest = self.clone();
        while let Some(level) = rest.tested() {
            let [low, high] = rest.branches(level);
            rest = if value(level) { high } else { low };
        }
        !rest.is_empty()
    }

    /// A member, as a value for each of the `preferred` ones. It departs from those as late as it can.
    pub fn member(&self, preferred: &[bool]) -> Option<Vec<bool>> {
        let (mut rest, mut values) = (self.clone(), preferred.to_vec());
        while let Some(level) = rest.tested() {
            let (branches, value) = (rest.branches(level), &mut values[level as usize]);
            *value ^= branches[usize::from(*value)].is_empty();
            rest = branches[usize::from(*value)].clone();
        }
        (!rest.is_empty()).then_some(values)
    }

    /// Works out a value for each node from those of its low and its high child, given those of the `constants`.
    pub fn fold<T: Clone>(
        &self,
        constants: [T; 2],
        mut node: impl FnMut(Level, [&T; 2]) -> Result<T>,
    ) -> Result<T> {
        let [none, all] = constants;
        let mut known = HashMap::<_, _>::from([
            (self.diagrams.constant(false), none),
            (self.diagrams.constant(true), all),
        ]);
        let mut stack = vec![self.clone()];
        while let Some(set) = stack.pop() {
            if known.contains_key(&set) {
                continue;
            }
            self.diagrams.limits.spend(tuning::STEPS_OF_AN_OPERATION)?;
            let level = set.top();
            let [low, high] = set.branches(level);
            match known.get(&low).zip(known.get(&high)) {
                Some(values) => drop(known.insert(set, node(level, values.into())?)),
                None => stack.extend([set, high, low]),
            }
        }
        Ok(known[self].clone())
    }

    /// How many assignments to this many `variables` are members. The set depends on no others.
    pub fn count(&self, variables: usize) -> Result<BigUint> {
        self.fold([BigUint::ZERO, BigUint::from(1_u8) << variables], |_, [low, high]| Ok((low + high) >> 1))
    }
}
