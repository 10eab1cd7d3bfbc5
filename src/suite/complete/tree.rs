//! The tests so far, as a tree of paths through the machine.
//!
//! A node is there for all products that have its path, but a test need pass it only in those that rely on it.

use std::ops::Index;

use super::machine::{Edge, State, with_key};
use crate::features::Set;
use crate::features::bdd::Manager;
use crate::index::index;
use crate::model::ActionId;
use crate::{Limit, Result};

index! {
    /// A node of the tree. It is greater than its parent.
    pub(super) NodeId
}

#[derive(Clone)]
pub(super) struct Node {
    /// `None` if the edge is one of the machine's starts.
    pub parent: Option<NodeId>,
    pub edge: Edge,
    /// The steps of a test that ends here: a reset and the stimuli.
    pub length: usize,
    /// The products that have the path.
    pub products: Set,
    /// Those of them for which some test must come here.
    pub needed: Set,
    /// Sorted.
    pub children: Vec<(Edge, NodeId)>,
    /// Sorted: each stimulus with the products for which some test must see it refused here.
    pub refusals: Vec<(ActionId, Set)>,
}

impl Node {
    #[inline]
    pub fn state(&self) -> State {
        self.edge.target
    }

    #[inline]
    pub fn children_by(&self, stimulus: ActionId) -> &[(Edge, NodeId)] {
        with_key(&self.children, stimulus, |(edge, _)| edge.stimulus)
    }

    pub fn child(&self, edge: Edge) -> Option<NodeId> {
        self.children.binary_search_by_key(&edge, |child| child.0).ok().map(|at| self.children[at].1)
    }

    #[inline]
    pub fn has_refusal(&self, stimulus: ActionId) -> bool {
        self.refusals.binary_search_by_key(&stimulus, |refusal| refusal.0).is_ok()
    }

    pub fn is_leaf(&self) -> bool {
        self.children.is_empty() && self.refusals.is_empty()
    }

    /// The steps that it takes to get here before going on in a new way. The test of a leaf is just extended.
    pub fn cost_of_branching(&self) -> usize {
        if self.is_leaf() { 0 } else { self.length }
    }
}

#[derive(Clone, Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// About how many steps its tests have.
    steps: usize,
}

impl Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

impl Tree {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Adds a node for one of the machine's starts, which `products` have.
    pub fn add_root(&mut self, start: Edge, products: Set) -> NodeId {
        self.add(None, start, products)
    }

    /// The child of `parent` along `edge`, which is added if need be.
    pub fn extend(&mut self, parent: NodeId, edge: Edge, bdd: &mut Manager) -> Result<NodeId> {
        let at = match self[parent].children.binary_search_by_key(&edge, |child| child.0) {
            Ok(at) => return Ok(self[parent].children[at].1),
            Err(at) => at,
        };
        let cost = self[parent].cost_of_branching() + 1;
        Limit::CompleteSteps.spend(&mut self.steps, cost)?;
        let child = self.add(Some(parent), edge, bdd.and(self[parent].products, edge.guard)?);
        self.nodes[parent.index()].children.insert(at, (edge, child));
        Ok(child)
    }

    /// Demands that a test comes to `node` in `products`, which have its path.
    #[inline]
    pub fn require(&mut self, node: NodeId, products: Set, bdd: &mut Manager) -> Result<()> {
        let needed = &mut self.nodes[node.index()].needed;
        *needed = bdd.or(*needed, products)?;
        Ok(())
    }

    /// Demands that a test sees `stimulus` refused at `node` in `products`, which do refuse it there.
    pub fn require_refusal(
        &mut self,
        node: NodeId,
        stimulus: ActionId,
        products: Set,
        bdd: &mut Manager,
    ) -> Result<()> {
        let refusals = &mut self.nodes[node.index()].refusals;
        match refusals.binary_search_by_key(&stimulus, |refusal| refusal.0) {
            Ok(at) => refusals[at].1 = bdd.or(refusals[at].1, products)?,
            Err(at) => {
                refusals.insert(at, (stimulus, products));
                Limit::CompleteSteps.spend(&mut self.steps, 1)?;
            }
        }
        Ok(())
    }

    /// The edges from the start to `node`.
    pub fn path(&self, node: NodeId) -> Vec<Edge> {
        let nodes = std::iter::successors(Some(node), |&node| self[node].parent);
        let mut path = Vec::from_iter(nodes.map(|node| self[node].edge));
        path.reverse();
        path
    }

    fn add(&mut self, parent: Option<NodeId>, edge: Edge, products: Set) -> NodeId {
        let length = parent.map_or(0, |parent| self[parent].length) + 1;
        let (children, refusals) = (Vec::new(), Vec::new());
        self.nodes.push(Node { parent, edge, length, products, needed: Set::FALSE, children, refusals });
        NodeId::new(self.nodes.len() - 1)
    }
}
