//! The postman's graph for a set of products: what all of them can do, and the wanted items on it.
//!
//! A node is a state. For pairs it is the transition just taken, so that an arc is a pair.

use hashbrown::HashMap;

use crate::Result;
use crate::features::{Set, Space};
use crate::model::{ActionId, ActionKind, StateGraph, StateId, Transition, TransitionId};
use crate::suite::cover::Cover;
use crate::suite::cover::items::{ItemId, Refusal, cost};
use crate::suite::cover::pacing::Pacing;
use crate::suite::cover::survey::Survey;
use crate::suite::postman::{Graph, HUB};
use crate::suite::script::{End, Script, is_spontaneous};

const NO_NODE: u32 = u32::MAX;

/// The node of the initial state, to which the reset leads.
const START: u32 = HUB + 1;

/// What an arc stands for.
#[derive(Clone, Copy)]
enum Label {
    Reset,
    Take(TransitionId),
    Quiescence,
    /// Ends the test with the refusals of the node's state.
    Refuse,
    Stop,
}

#[derive(Clone, Copy)]
struct Node {
    state: StateId,
    /// For pairs, the transition that led there.
    last: Option<TransitionId>,
}

pub(super) struct TourGraph {
    pub graph: Graph,
    pub products: Set,
    pacing: Pacing,
    /// By arc.
    labels: Vec<Label>,
    /// The arcs that give a stimulus where some of the products are not quiescent, in order.
    races: Vec<u32>,
    /// By the postman's numbers.
    items: Vec<ItemId>,
    nodes: Vec<Node>,
    /// The wanted refusals that all the products show.
    refusals: HashMap<StateId, Vec<Refusal>>,
}

struct Builder<'b, 'a> {
    built: TourGraph,
    survey: &'b Survey<'b>,
    space: &'b mut Space<'a>,
    wanted: &'b dyn Fn(ItemId) -> bool,
    /// For each set that was asked about, whether all the products are in it.
    supersets: HashMap<Set, bool>,
    /// By state, or for pairs by transition: its node.
    node_numbers: Vec<u32>,
    /// The postman numbers just the items that it has.
    item_numbers: HashMap<ItemId, u32>,
    /// The numbers of the items on the arc that is added next.
    arc_items: Vec<u32>,
}

impl Builder<'_, '_> {
    fn holds(&mut self, set: Set) -> Result<bool> {
        if set.is_constant() {
            return Ok(set == Set::TRUE);
        }
        if !self.supersets.contains_key(&set) {
            self.supersets.insert(set, self.space.is_subset(self.built.products, set)?);
        }
        Ok(self.supersets[&set])
    }

    /// Puts the wanted ones of `items` on the arc that is added next.
    fn put(&mut self, items: impl IntoIterator<Item = ItemId>) {
        for item in items.into_iter().filter(|&item| (self.wanted)(item)) {
            let number = self.item_numbers.entry(item).or_insert_with(|| {
                self.built.items.push(item);
                self.built.items.len() as u32 - 1
            });
            self.arc_items.push(*number);
        }
    }

    /// Marks the arc that is added next as a race.
    fn mark_race(&mut self) {
        self.built.races.push(self.built.labels.len() as u32);
    }

    fn add_arc(&mut self, label: Label, to: u32, cost: usize) {
        self.arc_items.sort_unstable();
        self.arc_items.dedup();
        self.built.graph.push(to, cost as u8, &self.arc_items);
        self.built.labels.push(label);
        self.arc_items.clear();
    }

    fn node_after(&mut self, step: Transition) -> u32 {
        let last = (self.survey.items.criteria.cover == Cover::TransitionPairs).then_some(step.id);
        let number = &mut self.node_numbers[last.map_or(step.target.index(), TransitionId::index)];
        if *number == NO_NODE {
            *number = self.built.nodes.len() as u32;
            self.built.nodes.push(Node { state: step.target, last });
        }
        *number
    }

    fn add_arcs_from(&mut self, number: u32) -> Result<()> {
        let (Survey { family, items, .. }, node) = (self.survey, self.built.nodes[number as usize]);
        let is_output = |action| family.graph().action(action).kind() == ActionKind::Output;
        let quiescent = self.survey.pacing.allows_stimuli(family, self.space, node.state)?;
        let is_quiescent = self.holds(quiescent)?;
        let is_race = |action| !is_quiescent && !is_spontaneous(family.graph(), action);
        let pacing = self.built.pacing;
        let is_allowed = |action| pacing == Pacing::AtOnce || !is_race(action);
        let (mut refusals, mut absent_outputs, mut refused) = (Vec::new(), Vec::new(), Vec::new());
        for &refusal in items.refusals(node.state) {
            if (self.wanted)(refusal.item) && is_allowed(refusal.action) && self.holds(refusal.products)? {
                refusals.push(refusal);
                let list = if is_output(refusal.action) { &mut absent_outputs } else { &mut refused };
                list.push(refusal.item);
            }
        }
        for step in family.graph().outgoing(node.state) {
            if is_allowed(step.action) && self.holds(family.guard(step))? {
                if is_race(step.action) && items.includes(step.target) {
                    self.mark_race();
                }
                self.add_step(node, step, if is_output(step.action) { &absent_outputs } else { &[] })?;
            }
        }
        if !absent_outputs.is_empty() && self.holds(items.quiescent(node.state))? {
            self.put(absent_outputs);
            self.add_arc(Label::Quiescence, number, 1);
        }
        if !refused.is_empty() {
            if !is_quiescent {
                self.mark_race();
            }
            self.put(refused);
            self.add_arc(Label::Refuse, HUB, 0);
        }
        self.add_arc(Label::Stop, HUB, 0);
        if !refusals.is_empty() {
            self.built.refusals.insert(node.state, refusals);
        }
        Ok(())
    }

    /// Adds the arc for `step`, which also shows that the `absent_outputs` do not come.
    fn add_step(&mut self, from: Node, step: Transition, absent_outputs: &[ItemId]) -> Result<()> {
        let (items, graph) = (&self.survey.items, self.survey.graph());
        let to = if items.includes(step.target) {
            for (item, presence) in items.of_step(graph, step) {
                if self.holds(presence)? {
                    self.put([item]);
                }
            }
            if let Some(last) = from.last {
                self.put(items.of_pair(graph, graph.transition(last), step));
            }
            self.node_after(step)
        } else if absent_outputs.is_empty() {
            return Ok(());
        } else {
            // The step leaves the explored region, so the test ends with it.
            HUB
        };
        self.put(absent_outputs.iter().copied());
        self.add_arc(Label::Take(step.id), to, cost(step));
        Ok(())
    }
}

impl TourGraph {
    pub fn new(
        survey: &Survey,
        space: &mut Space,
        products: Set,
        pacing: Pacing,
        wanted: &dyn Fn(ItemId) -> bool,
    ) -> Result<Self> {
        let (graph, limits) = (survey.graph(), survey.family.explorer.limits());
        let nodes = vec![Node { state: graph.initial(), last: None }; START as usize + 1];
        let mut builder = Builder {
            built: Self {
                graph: Graph::default(),
                products,
                pacing,
                labels: Vec::new(),
                races: Vec::new(),
                items: Vec::new(),
                nodes,
                refusals: HashMap::new(),
            },
            survey,
            space,
            wanted,
            supersets: HashMap::new(),
            node_numbers: vec![NO_NODE; graph.states().len().max(graph.transitions().len())],
            item_numbers: HashMap::new(),
            arc_items: Vec::new(),
        };
        if survey.items.criteria.cover != Cover::TransitionPairs {
            builder.node_numbers[graph.initial().index()] = START;
        }
        builder.put(survey.items.of_state(graph.initial()));
        builder.add_arc(Label::Reset, START, 1);
        builder.built.graph.end_node();
        while builder.built.graph.node_count() < builder.built.nodes.len() {
            let node = builder.built.graph.node_count();
            limits.tick(node)?;
            limits.check_states(builder.built.labels.len())?;
            builder.add_arcs_from(node as u32)?;
            builder.built.graph.end_node();
        }
        Ok(builder.built)
    }

    fn source(&self, arc: u32) -> StateId {
        self.nodes[self.graph.arc(arc).from as usize].state
    }

    pub fn transition(&self, arc: u32) -> Option<TransitionId> {
        if let Label::Take(step) = self.labels[arc as usize] { Some(step) } else { None }
    }

    pub fn is_race(&self, arc: u32) -> bool {
        self.races.binary_search(&arc).is_ok()
    }

    pub fn items(&self, arc: u32) -> impl Iterator<Item = ItemId> {
        self.graph.items(arc).iter().map(|&number| self.items[number as usize])
    }

    /// The tests that a tour falls into.
    pub fn scripts(&self, graph: &StateGraph, tour: &[u32]) -> Vec<Script> {
        let paths = tour.split_inclusive(|&arc| self.graph.arc(arc).to == HUB);
        paths.map(|path| self.script(graph, path)).collect()
    }

    /// The test that follows a `path` from the hub.
    pub fn script(&self, graph: &StateGraph, path: &[u32]) -> Script {
        let mut script = Script::default();
        for &arc in path {
            match self.labels[arc as usize] {
                Label::Take(step) => {
                    let action = graph.transition(step).action;
                    if action != ActionId::TAU {
                        script.moves.push(Some(action));
                    }
                }
                Label::Quiescence => script.moves.push(None),
                Label::Refuse => {
                    let mut actions =
                        Vec::from_iter(self.refusals[&self.source(arc)].iter().map(|it| it.action));
                    actions.retain(|&action| graph.action(action).kind() != ActionKind::Output);
                    actions.sort_unstable();
                    actions.dedup();
                    script.end = End::Refuses(actions);
                }
                Label::Reset | Label::Stop => {}
            }
        }
        script
    }

    /// The assignments in which `arc` can be taken, and has its items.
    pub fn condition(&self, survey: &Survey, space: &mut Space, arc: u32) -> Result<Set> {
        let mut condition = match self.labels[arc as usize] {
            Label::Take(step) => self.pacing.guard(&survey.family, space, survey.graph().transition(step))?,
            Label::Quiescence => survey.items.quiescent(self.source(arc)),
            Label::Refuse => self.pacing.allows_stimuli(&survey.family, space, self.source(arc))?,
            Label::Reset | Label::Stop => Set::TRUE,
        };
        if !self.graph.items(arc).is_empty() {
            for refusal in self.refusals.get(&self.source(arc)).into_iter().flatten() {
                condition = space.and(condition, refusal.products)?;
            }
        }
        Ok(condition)
    }
}
