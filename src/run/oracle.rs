//! What one product allows after each trace: the subset construction, built on demand.
//!
//! A random walk comes through the same sets of states again and again, so this remembers what the
//! walker has said about them. It starts again whenever it has grown large.

use hashbrown::HashMap;

use super::product::ProductModel;
use crate::index::index;
use crate::model::walker::{Move, StateSet};
use crate::model::{StateGraph, Transition};
use crate::suite::Step;
use crate::{Result, tuning};

index! {
    /// A set of states that the model can be in after some trace. It is valid for one generation.
    pub(super) NodeId
}

impl NodeId {
    pub const START: Self = Self(0);
}

pub(super) struct Node {
    /// Closed under `tau`.
    pub states: StateSet,
    /// The moves that are allowed here, in order.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub label: Move,
    /// `None` until it is needed.
    pub target: Option<NodeId>,
    /// Whether the system has made this move here.
    pub was_taken: bool,
}

impl Node {
    /// The position of the edge with this label, if there is one.
    #[inline]
    pub fn edge(&self, label: Move) -> Option<usize> {
        self.edges.binary_search_by_key(&label, |edge| edge.label).ok()
    }

    #[inline]
    pub fn allows(&self, next: Move) -> bool {
        self.edge(next).is_some()
    }

    pub fn moves(&self) -> impl Iterator<Item = Move> {
        self.edges.iter().map(|edge| edge.label)
    }
}

pub(super) struct Oracle<'m> {
    pub product: ProductModel<'m>,
    pub nodes: Vec<Node>,
    ids: HashMap<StateSet, NodeId>,
    /// How often it has started again.
    pub generation: usize,
    /// The room that the nodes take and may take, counted in transitions.
    size: usize,
    max_size: usize,
    max_actions: usize,
}

impl<'m> Oracle<'m> {
    pub fn new(mut product: ProductModel<'m>) -> Result<Self> {
        product.walker().explorer.add_constant_actions();
        let max_actions = product.graph().actions().len() + tuning::MANY_ACTIONS;
        // A flat model is in memory anyway, so there is room for a few nodes for each of its states.
        let listed = product.graph().states().len() + product.graph().transitions().len();
        let max_size = tuning::LARGE_EXPLORER + 2 * tuning::SIZE_OF_A_NODE * listed;
        let mut oracle = Self {
            product,
            nodes: Vec::new(),
            ids: HashMap::new(),
            generation: 0,
            size: 0,
            max_size,
            max_actions,
        };
        oracle.add_start()?;
        Ok(oracle)
    }

    #[inline]
    pub fn graph(&self) -> &StateGraph {
        self.product.graph()
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// `next` as a step of a test.
    pub fn step(&self, next: Move) -> Step {
        match next {
            Some(action) => Step::Action(self.graph().action(action).clone()),
            None => Step::Quiescence,
        }
    }

    /// Every transition that leaves a state of `node`, whether the product has it or not.
    pub fn leaving(&self, node: NodeId) -> impl Iterator<Item = Transition> {
        self.node(node).states.states().flat_map(|state| self.graph().outgoing(state))
    }

    /// The product's transitions that leave a state of `node`.
    pub fn enabled(&self, node: NodeId) -> impl Iterator<Item = Transition> {
        self.leaving(node).filter(|&step| self.product.enables(step))
    }

    /// Where `next` leads from `from`, if the model allows it.
    pub fn after(&mut self, from: NodeId, next: Move) -> Result<Option<NodeId>> {
        match self.node(from).edge(next) {
            Some(edge) => self.target(from, edge).map(Some),
            None => Ok(None),
        }
    }

    /// Where the edge at position `edge` leads from `from`.
    #[inline]
    pub fn target(&mut self, from: NodeId, edge: usize) -> Result<NodeId> {
        let node = &self.nodes[from.index()];
        if let Some(known) = node.edges[edge].target {
            return Ok(known);
        }
        let states = self.product.walker().after(&node.states, node.edges[edge].label)?;
        let target = self.intern(states)?;
        self.nodes[from.index()].edges[edge].target = Some(target);
        Ok(target)
    }

    #[inline]
    pub fn is_large(&self) -> bool {
        self.size > self.max_size && self.nodes.len() > tuning::FEW_EXPANSIONS || self.product.is_large()
    }

    /// Whether data has made many more actions than the model spells out.
    #[inline]
    pub fn has_many_actions(&self) -> bool {
        self.graph().actions().len() > self.max_actions
    }

    /// Begins a new generation if the oracle is large, with just the start and the `current` node, whose
    /// index it returns. Actions keep theirs.
    #[inline]
    pub fn restart_if_large(&mut self, current: NodeId) -> Result<NodeId> {
        if self.is_large() { self.restart(current) } else { Ok(current) }
    }

    #[cold]
    fn restart(&mut self, current: NodeId) -> Result<NodeId> {
        let kept = self.product.forget_states_but(self.nodes[current.index()].states.states())?;
        self.nodes.clear();
        self.ids.clear();
        self.size = 0;
        self.generation += 1;
        self.add_start()?;
        let states = self.product.walker().gather(kept.into_iter().map(|state| (state, true)).collect())?;
        self.intern(states)
    }

    /// Begins a new generation in which not even the actions keep their indices.
    pub fn forget_everything(&mut self) -> Result<()> {
        *self = Self { generation: self.generation + 1, ..Self::new(self.product.unexplored()?)? };
        Ok(())
    }

    fn add_start(&mut self) -> Result<()> {
        let states = self.product.walker().start(true)?;
        self.intern(states)?;
        Ok(())
    }

    fn intern(&mut self, states: StateSet) -> Result<NodeId> {
        if let Some(&id) = self.ids.get(&states) {
            return Ok(id);
        }
        let mut walker = self.product.walker();
        let mut moves = Vec::new();
        if !walker.quiescent(&states)?.is_empty() {
            moves.push(None);
        }
        moves.extend(walker.enabled(&states)?.into_keys().map(Some));
        let edges =
            Vec::from_iter(moves.into_iter().map(|label| Edge { label, target: None, was_taken: false }));

        let id = NodeId::new(self.nodes.len());
        self.size += tuning::SIZE_OF_A_NODE + states.len() + edges.len();
        self.ids.insert(states.clone(), id);
        self.nodes.push(Node { states, edges });
        Ok(id)
    }
}
