//! One product of a model, followed step by step straight from the definitions.
//!
//! This shares nothing with the searches or with the walker, so it can confirm what they find.

use std::cell::RefCell;
use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use crate::features::Product;
use crate::model::{Action, ActionId, ActionKind, StateGraph, StateId, Transition};
use crate::refine::Relation;

/// The states that a product can be in.
pub(crate) type States = BTreeSet<StateId>;

/// Where the first steps of a trace lead.
#[derive(Clone, Debug)]
pub(super) struct Stem {
    pub relation: Relation,
    pub trace: Vec<Action>,
    pub states: States,
}

/// `M|p`: a graph with just the transitions that one product enables.
#[derive(Clone, Debug)]
pub(crate) struct Variant<'a> {
    pub graph: &'a StateGraph,
    /// The product. Where the transitions are those of a configuration, one of its products, or none.
    pub product: Option<Product>,
    /// By `GuardId`.
    holds: Vec<bool>,
    /// If given, runs stay among these states. To see that a side *can* show something, one run is enough,
    /// and all runs may be far too many.
    within: Option<&'a HashSet<StateId>>,
    /// That of the trace which was last asked about.
    pub(super) stem: RefCell<Option<Stem>>,
}

impl<'a> Variant<'a> {
    pub fn new(graph: &'a StateGraph, product: &Product) -> Self {
        Self::with_guards(graph, graph.guards().iter().map(|guard| product.satisfies(guard)).collect())
            .like(product)
    }

    /// The graph with the transitions whose guards hold, by their `GuardId`s.
    pub fn with_guards(graph: &'a StateGraph, holds: Vec<bool>) -> Self {
        Self { graph, product: None, holds, within: None, stem: RefCell::default() }
    }

    /// The same, with a `product` to explain why a step is missing.
    pub fn like(self, product: &Product) -> Self {
        Self { product: Some(product.clone()), ..self }
    }

    pub fn within(self, states: Option<&'a HashSet<StateId>>) -> Self {
        Self { within: states, stem: RefCell::default(), ..self }
    }

    pub fn enables(&self, transition: Transition) -> bool {
        self.holds[transition.guard.index()]
    }

    /// All enabled transitions from `state`. They decide what can be observed there.
    pub fn successors(&self, state: StateId) -> impl Iterator<Item = Transition> {
        self.graph.outgoing(state).filter(|&transition| self.enables(transition))
    }

    fn admits(&self, state: StateId) -> bool {
        self.within.is_none_or(|states| states.contains(&state))
    }

    /// The transitions by which runs go on from `state`.
    pub fn all_steps(&self, state: StateId) -> impl Iterator<Item = Transition> {
        self.successors(state).filter(|step| self.admits(step.target))
    }

    /// The transitions with `action` by which runs go on from `state`.
    pub fn steps(&self, state: StateId, action: ActionId) -> impl Iterator<Item = Transition> {
        self.successors(state).filter(move |step| step.action == action && self.admits(step.target))
    }

    /// `I(s)`.
    pub fn enabled(&self, state: StateId) -> BTreeSet<ActionId> {
        self.successors(state).map(|transition| transition.action).collect()
    }

    pub fn is_stable(&self, state: StateId) -> bool {
        self.successors(state).all(|transition| transition.action != ActionId::TAU)
    }

    pub fn is_quiescent(&self, state: StateId) -> bool {
        let mut kinds = self.successors(state).map(|transition| self.graph.action(transition.action).kind());
        !kinds.any(|kind| matches!(kind, ActionKind::Internal | ActionKind::Output))
    }

    /// Where one `action` leads from `states`.
    pub fn after(&self, states: &States, action: ActionId) -> States {
        states.iter().flat_map(|&state| self.steps(state, action)).map(|step| step.target).collect()
    }

    /// Where any number of `tau` steps leads from `states`.
    pub fn closure(&self, mut states: States) -> States {
        let mut stack = Vec::from_iter(states.iter().copied());
        while let Some(state) = stack.pop() {
            for step in self.steps(state, ActionId::TAU) {
                if states.insert(step.target) {
                    stack.push(step.target);
                }
            }
        }
        states
    }

    /// Those of `states`, which are closed under `tau`, from which `tau` steps reach one of `goals`.
    pub fn silently_reaching(&self, states: &States, goals: &States) -> States {
        let mut sources = HashMap::<_, Vec<_>>::new();
        for step in states.iter().flat_map(|&state| self.steps(state, ActionId::TAU)) {
            sources.entry(step.target).or_default().push(step.source);
        }
        let mut reaching = states & goals;
        let mut stack = Vec::from_iter(reaching.iter().copied());
        while let Some(state) = stack.pop() {
            for source in sources.remove(&state).unwrap_or_default() {
                if reaching.insert(source) {
                    stack.push(source);
                }
            }
        }
        reaching
    }

    /// Those of `states` from which `tau` steps reach neither a stable state nor an `awaited` action.
    pub fn trapped(&self, states: &States, awaited: impl Fn(ActionId) -> bool) -> States {
        // Nothing is known beyond the admitted states, so a `tau` step out of them may be a way out.
        let leads_out = |step: Transition| {
            awaited(step.action) || (step.action == ActionId::TAU && !self.admits(step.target))
        };
        let closure = self.closure(states.clone());
        let exits = closure
            .iter()
            .copied()
            .filter(|&state| self.is_stable(state) || self.successors(state).any(leads_out));
        states - &self.silently_reaching(&closure, &exits.collect())
    }

    /// Those of `states` from which `tau` steps reach neither a stable state nor an output.
    pub fn livelocks(&self, states: &States) -> States {
        self.trapped(states, |action| self.graph.action(action).kind() == ActionKind::Output)
    }
}
