//! What one product's model allows after each trace: the subset construction, built on demand.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::features::Product;
use crate::index::index;
use crate::model::replay::{States, Variant};
use crate::model::{ActionId, ActionKind, Model, Transition};
use crate::suite::{Ending, Step, Test};
use crate::{Limits, Result};

/// Among observations, "no output came". Nobody can observe `tau`, so its number is free.
pub(super) const QUIESCENCE: ActionId = ActionId::TAU;

index! {
    /// A set of states that the model can be in after some trace.
    pub(super) NodeId
}

impl NodeId {
    pub const START: Self = Self(0);
}

pub(super) struct Node {
    /// Closed under `tau`.
    pub states: States,
    /// What can be observed next, in order, and where it leads once that is known.
    pub edges: Vec<(ActionId, Option<NodeId>)>,
    /// The distinct ready sets of the stable states, each in order.
    pub readies: Vec<Vec<ActionId>>,
    pub allows_output: bool,
    /// An error if the model was explored only in part, and what follows here is not known.
    pub known: Result<()>,
}

impl Node {
    pub fn allows(&self, observation: ActionId) -> bool {
        self.edges.binary_search_by_key(&observation, |edge| edge.0).is_ok()
    }
}

pub(super) struct Oracle<'a> {
    pub variant: Variant<'a>,
    pub nodes: Vec<Node>,
    pub outputs: HashMap<&'a str, ActionId>,
    ids: HashMap<States, NodeId>,
    stored: usize,
    limits: Limits,
}

/// The actions of one kind, by the names that the protocol gives them.
pub(super) fn by_name(model: &Model, kind: ActionKind) -> HashMap<&str, ActionId> {
    let actions = model.actions().iter().enumerate().filter(|(_, action)| action.kind() == kind);
    actions.map(|(at, action)| (action.name(), ActionId::new(at))).collect()
}

impl<'a> Oracle<'a> {
    pub fn new(model: &'a Model, product: &Product, limits: &Limits) -> Self {
        let mut oracle = Self {
            variant: Variant::new(model, product),
            nodes: Vec::new(),
            outputs: by_name(model, ActionKind::Output),
            ids: HashMap::new(),
            stored: 0,
            limits: limits.clone(),
        };
        oracle.intern(oracle.variant.closure(States::from([model.initial()])));
        oracle
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// [`QUIESCENCE`] is of the internal kind.
    pub fn kind(&self, action: ActionId) -> ActionKind {
        self.variant.model.action(action).kind()
    }

    pub fn step(&self, observation: ActionId) -> Step {
        if observation == QUIESCENCE {
            Step::Quiescence
        } else {
            Step::Action(self.variant.model.action(observation).clone())
        }
    }

    /// Whether `observation` is an output or quiescence.
    pub fn is_response(&self, observation: ActionId) -> bool {
        matches!(self.kind(observation), ActionKind::Output | ActionKind::Internal)
    }

    /// The outputs that are allowed at `node`, after quiescence if that is.
    pub fn responses(&self, node: NodeId) -> impl Iterator<Item = ActionId> {
        self.node(node).edges.iter().map(|edge| edge.0).filter(|&observation| self.is_response(observation))
    }

    /// Every transition that leaves a state of `node`, enabled or not.
    pub fn leaving(&self, node: NodeId) -> impl Iterator<Item = Transition> {
        self.node(node).states.iter().flat_map(|&state| self.variant.model.outgoing(state))
    }

    /// The actions that an adapter calls `labels`, in order, if they are a ready set at `node`.
    pub fn ready_set(&self, node: NodeId, labels: &[String]) -> Option<Vec<ActionId>> {
        let find = |label: &String| {
            let mut spellings = ["", "?", "!"].into_iter().map(|mark| format!("{label}{mark}"));
            spellings.find_map(|label| self.variant.model.find_action(&label))
        };
        let ready: Option<BTreeSet<_>> = labels.iter().map(find).collect();
        ready.map(Vec::from_iter).filter(|ready| self.node(node).readies.contains(ready))
    }

    /// Whether a correct system can leave `test` inconclusive: it has a choice somewhere on the way,
    /// an input races with an output, or the test needs the optional query for a ready set.
    pub fn leaves_choice(&mut self, test: &Test) -> Result<bool> {
        let model = self.variant.model;
        let mut at = NodeId::START;
        for step in &test.trace {
            let wanted = step.action().and_then(|action| model.action_id(action)).unwrap_or(QUIESCENCE);
            let node = self.node(at);
            let may_refuse = node.readies.iter().any(|ready| !ready.contains(&wanted));
            let has_choice = match self.kind(wanted) {
                ActionKind::Plain => may_refuse,
                ActionKind::Input => may_refuse || node.allows_output,
                ActionKind::Output | ActionKind::Internal => self.responses(at).count() > 1,
            };
            match self.after(at, wanted)? {
                Some(next) if !has_choice => at = next,
                _ => return Ok(has_choice),
            }
        }
        Ok(match &test.ending {
            Ending::Open => false,
            Ending::Ready(_) => true,
            Ending::Refuses(actions) => {
                let mut refused = actions.iter().filter_map(|action| model.action_id(action));
                self.responses(at).count() > 1 || refused.any(|action| self.node(at).allows(action))
            }
        })
    }

    /// Where `observation` leads from `from`, if the model allows it.
    pub fn after(&mut self, from: NodeId, observation: ActionId) -> Result<Option<NodeId>> {
        let node = self.node(from);
        let Ok(at) = node.edges.binary_search_by_key(&observation, |edge| edge.0) else { return Ok(None) };
        if let Some(known) = node.edges[at].1 {
            return Ok(Some(known));
        }
        let states = if observation == QUIESCENCE {
            node.states.iter().copied().filter(|&state| self.variant.is_quiescent(state)).collect()
        } else {
            self.variant.closure(self.variant.after(&node.states, observation))
        };
        let target = Some(self.intern(states));
        self.nodes[from.index()].edges[at].1 = target;
        self.limits.check_states(self.stored).map(|()| target)
    }

    fn intern(&mut self, states: States) -> NodeId {
        if let Some(&id) = self.ids.get(&states) {
            return id;
        }
        let (mut observations, mut readies) = (BTreeSet::new(), BTreeSet::new());
        for &state in &states {
            let mut enabled = self.variant.enabled(state);
            if !enabled.remove(&ActionId::TAU) {
                readies.insert(Vec::from_iter(enabled.iter().copied()));
            }
            observations.extend(enabled);
            observations.extend(self.variant.is_quiescent(state).then_some(QUIESCENCE));
        }
        let id = NodeId::new(self.nodes.len());
        self.stored += states.len();
        self.ids.insert(states.clone(), id);
        self.nodes.push(Node {
            known: states.iter().try_for_each(|&state| self.variant.model.require_explored(state)),
            states,
            allows_output: observations.iter().any(|&action| self.kind(action) == ActionKind::Output),
            edges: observations.into_iter().map(|observation| (observation, None)).collect(),
            readies: readies.into_iter().collect(),
        });
        id
    }
}
