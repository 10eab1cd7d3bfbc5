//! One side of a search whose states are worked out when the search comes to them.
//!
//! The search reads the edges of one state while it expands others. So the edges of each state have an
//! allocation of their own, which never moves, and a shared reference is enough to add more.

use std::cell::{Cell, RefCell};

use elsa::FrozenVec;

use super::graph::{ABSENT, Edge, Label, State};
use super::lts::Lts;
use crate::features::Expr;
use crate::model::action::Alphabet;
use crate::model::{Action, ActionId, ActionKind, Explorer, StateId};
use crate::{Error, ErrorKind, Limits, Result, tuning};

/// How many steps a search may take. Reading one edge is a step.
#[derive(Clone, Copy)]
pub(crate) enum Budget {
    Unlimited,
    Steps(usize),
    /// This many more than a search takes that stays linear in the edges that it has found.
    BeyondLinear(usize),
}

/// What the two sides of one search have in common: their actions, and their budget.
pub(crate) struct Shared {
    alphabet: RefCell<Alphabet>,
    budget: Cell<Budget>,
    steps: Cell<usize>,
    expansions: Cell<usize>,
    edges: Cell<usize>,
    limits: Limits,
}

impl Shared {
    pub fn new(budget: Budget, limits: &Limits) -> Self {
        let (alphabet, steps, expansions, edges) = Default::default();
        Self { alphabet, budget: budget.into(), steps, expansions, edges, limits: limits.clone() }
    }

    /// The actions that either side has shown so far, by label.
    pub fn actions(&self) -> Vec<Action> {
        self.alphabet.borrow().actions.clone()
    }

    pub fn steps(&self) -> usize {
        self.steps.get()
    }

    #[inline]
    pub fn add_steps(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps);
    }

    /// Whether `error` only says that the budget is used up.
    pub fn has_caused(&self, error: &Error) -> bool {
        self.is_over_budget() && error.kind() == ErrorKind::Internal
    }

    /// Whether the budget is used up. Expanding a state then fails, which ends the search.
    fn is_over_budget(&self) -> bool {
        match self.budget.get() {
            Budget::Unlimited => false,
            Budget::Steps(most) => self.steps() > most,
            Budget::BeyondLinear(most) => {
                self.steps().saturating_sub(self.edges.get() * tuning::LINEAR_STEPS_PER_EDGE) > most
            }
        }
    }

    pub fn lift_budget(&self) {
        self.budget.set(Budget::Unlimited);
    }
}

/// What an edge carries for a guard, or `None` if none of the products in question satisfies the guard.
pub(crate) type ReadGuard<'a, G> = &'a dyn Fn(&Expr) -> Result<Option<G>>;

pub(crate) struct OnDemand<'a, G> {
    shared: &'a Shared,
    read_guard: ReadGuard<'a, G>,
    /// The edges of each expanded state, in the order of expansion.
    rows: FrozenVec<Box<[Edge<G>]>>,
    source: RefCell<Source<'a, G>>,
}

struct Source<'a, G> {
    explorer: Explorer<'a>,
    /// By state: its position in `rows`, or `ABSENT`.
    row_of: Vec<u32>,
    /// By `ActionId`.
    labels: Vec<Label>,
    /// By `GuardId`.
    guards: Vec<Option<G>>,
}

impl<'a, G: Copy + Default + Ord> OnDemand<'a, G> {
    pub fn new(explorer: Explorer<'a>, shared: &'a Shared, read_guard: ReadGuard<'a, G>) -> Self {
        let row_of = vec![ABSENT; explorer.graph().states().len()];
        let source = Source { explorer, row_of, labels: Vec::new(), guards: Vec::new() };
        Self { shared, read_guard, rows: FrozenVec::new(), source: source.into() }
    }

    pub fn initial(&self) -> State {
        self.source.borrow().explorer.graph().initial().0
    }

    /// Fails if a product can take one of the steps found so far that go wrong. The search need not have
    /// entered its target.
    pub fn require_no_error(&self) -> Result<()> {
        self.source.borrow().explorer.require_no_error()
    }

    pub fn into_explorer(self) -> Explorer<'a> {
        self.source.into_inner().explorer
    }

    fn add_row(&self, state: State) -> Result<()> {
        let Source { explorer, row_of, labels, guards } = &mut *self.source.borrow_mut();
        let graph = explorer.expand(StateId(state))?;
        for action in &graph.actions()[labels.len()..] {
            labels.push(self.shared.alphabet.borrow_mut().intern(action).0);
        }
        for guard in &graph.guards()[guards.len()..] {
            guards.push((self.read_guard)(guard)?);
        }
        let edges = graph.outgoing(StateId(state)).filter_map(|step| {
            let guard = guards[step.guard.index()]?;
            Some(Edge { label: labels[step.action.index()], target: step.target.0, guard })
        });
        let mut row = Box::<[_]>::from_iter(edges);
        row.sort_by_key(|edge| edge.label);
        self.shared.edges.set(self.shared.edges.get() + row.len() + 1);
        row_of.resize(graph.states().len(), ABSENT);
        row_of[state as usize] = self.rows.len() as u32;
        self.rows.push(row);
        Ok(())
    }
}

impl<G: Copy + Default + Ord> Lts for OnDemand<'_, G> {
    type Guard = G;
    type Actions = Shared;

    const ON_DEMAND: bool = true;

    #[inline]
    fn kind(shared: &Shared, label: Label) -> ActionKind {
        shared.alphabet.borrow()[ActionId(label)].kind()
    }

    fn states(&self) -> usize {
        self.source.borrow().row_of.len()
    }

    #[inline]
    fn edges(&self, state: State) -> &[Edge<G>] {
        let row = self.source.borrow().row_of[state as usize];
        self.rows.get(row as usize).unwrap_or_default()
    }

    /// The search calls this whenever it is about to read the edges of `state`, so it also counts the steps.
    fn expand(&self, state: State) -> Result<()> {
        if self.shared.is_over_budget() {
            return Err(Error::internal("a search on demand ran out of steps"));
        }
        self.shared.limits.tick(self.shared.expansions.replace(self.shared.expansions.get() + 1))?;
        let is_expanded = self.source.borrow().row_of[state as usize] != ABSENT;
        if !is_expanded {
            self.add_row(state)?;
        }
        self.shared.add_steps(self.edges(state).len() + 1);
        Ok(())
    }

    fn write_values(&self, state: State, values: &mut Vec<u64>) {
        self.source.borrow().explorer.graph().write_values(StateId(state), values);
    }
}
