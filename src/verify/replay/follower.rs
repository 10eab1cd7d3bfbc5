//! Where the products can be after each event: the subset construction, built on demand.
//!
//! A log mostly comes through the same few sets of states, so this remembers what the walker has said about
//! them, and an event then costs two look-ups. Once it holds much, it starts again from where the log stands.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::vocabulary::{Meaning, Vocabulary};
use crate::features::{Scope, Set, Space};
use crate::index::index;
use crate::model::walker::{FamilyExplorer, FamilyWalker, Move, StateSet};
use crate::model::{ActionId, Explorer, Model, StateGraph};
use crate::{Limits, Result, tuning};

index! {
    /// The position of a [`Node`]. It is valid until the next restart, as are actions.
    pub(super) NodeId
}

pub(super) struct Node {
    /// Closed under `tau`.
    pub states: StateSet<Set>,
    /// The products that can be in one of them. There is at least one.
    pub products: Set,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub target: NodeId,
    /// Whether the move takes each product to just one state, through which all its runs then pass.
    pub is_certain: bool,
}

pub(super) struct Follower<'m> {
    model: &'m Model,
    pub limits: &'m Limits,
    pub space: Space<'m>,
    family: FamilyExplorer<'m>,
    meanings: HashMap<Box<str>, Meaning<ActionId>>,
    nodes: Vec<Node>,
    ids: HashTable<NodeId>,
    hasher: DefaultHashBuilder,
    start: Option<NodeId>,
    /// `None` where no product allows the move.
    edges: HashMap<(NodeId, Move), Option<Edge>>,
    /// How often one of those was used again.
    hits: usize,
    /// The room that the nodes and the edges take and may take, counted in transitions.
    size: usize,
    max_size: usize,
    /// What they may take while they are of use.
    full_size: usize,
    /// How many more visible events may get a meaning. Each may have added an action to the explorer.
    events_left: usize,
}

impl<'m> Follower<'m> {
    pub fn new(model: &'m Model, scope: &Scope, limits: &'m Limits) -> Result<Self> {
        let mut space = Space::new(model.features(), scope, model.conditions(), limits)?;
        let family = FamilyExplorer::with(Explorer::selective(model, scope, limits)?, &mut space)?;
        // A flat model is in memory anyway, so there is room for a few nodes for each of its states.
        let listed = family.graph().states().len() + family.graph().transitions().len();
        let max_size = tuning::LARGE_EXPLORER + 2 * tuning::SIZE_OF_A_NODE * listed;
        let (meanings, nodes, ids, hasher, start, edges, size) = Default::default();
        Ok(Self {
            model,
            limits,
            space,
            family,
            meanings,
            nodes,
            ids,
            hasher,
            start,
            edges,
            hits: 0,
            size,
            max_size,
            full_size: max_size,
            events_left: tuning::MANY_ACTIONS + listed,
        })
    }

    pub fn graph(&self) -> &StateGraph {
        self.family.graph()
    }

    pub fn walker(&mut self) -> FamilyWalker<'_, 'm, 'm> {
        self.family.walker(&mut self.space)
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// Where the products in the scope can be before the first event.
    pub fn start(&mut self) -> Result<NodeId> {
        if let Some(start) = self.start {
            return Ok(start);
        }
        let products = self.space.scope();
        let states = self.walker().start(products)?;
        let start = self.intern(Node { states, products });
        Ok(*self.start.insert(start))
    }

    /// As [`Vocabulary::meaning`], with the actions' positions.
    #[inline]
    pub fn meaning(&mut self, event: &str, vocabulary: &mut Vocabulary) -> Result<Meaning<ActionId>> {
        if let Some(&known) = self.meanings.get(event) {
            return Ok(known);
        }
        let explorer = &mut self.family.explorer;
        let meaning = match vocabulary.meaning(event)? {
            Meaning::Hidden => Meaning::Hidden,
            Meaning::Quiescence => Meaning::Quiescence,
            Meaning::Action(action) => Meaning::Action(explorer.add_action(&action)),
            Meaning::Either(actions) => Meaning::Either(actions.map(|action| explorer.add_action(&action))),
        };
        // Hidden events may all differ, as those with a time do, and they are no reason for a restart.
        if !matches!(meaning, Meaning::Hidden) {
            self.events_left = self.events_left.saturating_sub(1);
        } else if self.meanings.len() >= tuning::MANY_ACTIONS || event.len() > tuning::LONG_EVENT {
            return Ok(meaning);
        }
        self.meanings.insert(event.into(), meaning);
        Ok(meaning)
    }

    /// Where `next` leads from `source`, if some product allows it.
    #[inline]
    pub fn after(&mut self, source: NodeId, next: Move) -> Result<Option<Edge>> {
        if let Some(&known) = self.edges.get(&(source, next)) {
            self.hits += 1;
            return Ok(known);
        }
        let edge = self.walk(source, next)?;
        self.edges.insert((source, next), edge);
        self.size += 1;
        Ok(edge)
    }

    fn walk(&mut self, source: NodeId, next: Move) -> Result<Option<Edge>> {
        let (source, mut walker) = (&self.nodes[source.index()], self.family.walker(&mut self.space));
        // The states of large sets recur in many others, so it pays to know all their steps.
        if next.is_none() || source.states.len() > tuning::FEW_EXPANSIONS {
            walker.widen(&source.states)?;
        }
        let targets = match next {
            Some(action) => walker.step_selectively(&source.states, action)?,
            None => walker.quiescent(&source.states)?,
        };
        let (space, mut products, mut is_certain) = (&mut *walker.reading.space, Set::FALSE, true);
        for (_, there) in targets.iter() {
            is_certain = is_certain && !space.bdd.meet(products, there)?;
            products = space.or(products, there)?;
        }
        // With a large feature model only the solver can tell that, so it is asked only after a change.
        if products != source.products && space.is_empty(products)? {
            return Ok(None);
        }
        let states = if next.is_some() { walker.close(targets)? } else { targets };
        Ok(Some(Edge { target: self.intern(Node { states, products }), is_certain }))
    }

    fn intern(&mut self, node: Node) -> NodeId {
        let Self { nodes, ids, hasher, size, .. } = self;
        let states_of = |id: &NodeId| &nodes[id.index()].states;
        let hash = hasher.hash_one(&node.states);
        if let Some(&known) = ids.find(hash, |id| *states_of(id) == node.states) {
            return known;
        }
        let id = NodeId::new(nodes.len());
        ids.insert_unique(hash, id, |id| hasher.hash_one(states_of(id)));
        *size += tuning::SIZE_OF_A_NODE + node.states.len();
        nodes.push(node);
        id
    }

    /// Whether it is time for a restart. Where single sets are huge, a new cache would be as large at once.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.edges.len() > tuning::FEW_EXPANSIONS
            && (self.size > self.max_size || self.family.explorer.is_large())
            || self.events_left == 0
    }

    /// Forgets all nodes but the `current` one, and returns its new position.
    #[cold]
    pub fn restart(&mut self, current: NodeId) -> Result<NodeId> {
        let Node { mut states, products } = self.nodes.swap_remove(current.index());
        let is_useful = self.hits > self.edges.len();
        self.max_size = if is_useful { self.full_size } else { tuning::IDLE_REPLAY_CACHE };
        (self.nodes, self.ids, self.edges, self.start, self.size, self.hits) = Default::default();
        if self.events_left == 0 || self.family.explorer.is_large() {
            let mut explorer = self.family.explorer.renewed(self.model)?;
            let adopt = |(state, there)| (explorer.adopt_state(&self.family.explorer, state), there);
            let entries = states.iter().map(adopt).collect();
            self.family = FamilyExplorer::with(explorer, &mut self.space)?;
            self.meanings.clear();
            self.events_left = tuning::MANY_ACTIONS;
            states = self.walker().gather(entries)?;
        }
        Ok(self.intern(Node { states, products }))
    }
}
