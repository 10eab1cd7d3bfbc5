//! Where a walk goes next.
//!
//! It goes first to the written transitions that it has not covered. Then it tries all that it has not
//! tried in each node, which it reaches by a shortest known way. After that it goes anywhere.

use std::collections::BTreeSet;

use fastrand::Rng;
use hashbrown::HashSet;

use super::coverage::Coverage;
use super::lookahead::Lookahead;
use super::route::{BreadthFirst, Hop, Route};
use crate::model::{Action, ActionId, ActionKind, Model, StateGraph, Transition};
use crate::run::oracle::{NodeId, Oracle};
use crate::suite::procedure::Stimulus;
use crate::tuning;

pub(super) struct Guide {
    random: Rng,
    /// `None` unless the model has more states than its file lists. Otherwise, to try all in each node
    /// is to cover all.
    lookahead: Option<Lookahead>,
    known: Known,
    /// Whether to wait for outputs: the model has inputs or outputs, or no other action.
    observes: bool,
    has_weights: bool,
}

/// What the guide knows about one generation of the oracle.
#[derive(Default)]
struct Known {
    generation: Option<usize>,
    /// By node. `None` until the walk has been there.
    visits: Vec<Option<Visit>>,
    route: Route,
    goal: Option<NodeId>,
    /// Whether the last search found nothing untried, and no node is new since.
    has_tried_all: bool,
    /// The plain actions among the first `action_count` of the graph.
    plain: Vec<ActionId>,
    action_count: usize,
    /// The plain actions of the components that the product lacks.
    of_absent_components: Vec<ActionId>,
}

struct Visit {
    /// The last is tried first.
    untried: Vec<Stimulus>,
    /// How often the walk set out for this node, and the system took it elsewhere.
    misses: u8,
}

impl Guide {
    pub fn new(model: &Model, seed: u64) -> Self {
        let has = |kind| model.written_actions().iter().any(|action| action.kind() == kind);
        let mut written = model.outline.iter().flat_map(|outline| &outline.transitions);
        Self {
            random: Rng::with_seed(seed),
            lookahead: (model.outline.is_some() && !model.is_flat()).then(Lookahead::default),
            known: Known::default(),
            observes: has(ActionKind::Input) || has(ActionKind::Output) || !has(ActionKind::Plain),
            has_weights: written.any(|transition| transition.weight.is_some()),
        }
    }

    /// What to do at `node`, or `None` to reset the system.
    #[inline]
    pub fn next(&mut self, oracle: &mut Oracle, coverage: &Coverage, node: NodeId) -> Option<Stimulus> {
        if self.known.generation != Some(oracle.generation) {
            self.begin_generation(oracle);
        }
        let towards_uncovered = self.lookahead.as_mut().and_then(|it| it.next(oracle, coverage, node));
        self.known.visits.resize_with(oracle.nodes.len(), || None);
        if self.known.visits[node.index()].is_none() {
            self.first_visit(oracle, node);
        }
        let hop = match towards_uncovered {
            Some(hop) => hop,
            None => {
                if let Some(stimulus) = self.take_untried(node) {
                    return Some(stimulus);
                }
                match self.towards_untried(oracle, node) {
                    Some(hop) => hop,
                    None if self.random.u32(..tuning::STEPS_PER_PROBE) == 0 => return Some(self.probe()),
                    None => self.any_hop(oracle, node),
                }
            }
        };
        match hop {
            Hop::Make(next) => Some(Stimulus::towards(next, oracle.graph())),
            Hop::Reset => None,
        }
    }

    /// Any offer, or else an observation.
    pub fn probe(&mut self) -> Stimulus {
        let plain = &self.known.plain;
        let choices = if self.observes || plain.is_empty() { plain.len() + 1 } else { plain.len() };
        plain.get(self.random.usize(..choices)).map_or(Stimulus::Observe, |&action| Stimulus::Offer(action))
    }

    fn begin_generation(&mut self, oracle: &Oracle) {
        self.known = Known { generation: Some(oracle.generation), ..Known::default() };
        self.known.learn_actions(oracle.graph());
        let absent = oracle.product.of_absent_components();
        let gates = HashSet::<_>::from_iter(absent.map(|(_, it)| Action::new(&it.action).gate().to_owned()));
        let plain = self.known.plain.iter().copied();
        self.known.of_absent_components =
            plain.filter(|&it| gates.contains(oracle.graph().action(it).gate())).collect();
        if let Some(lookahead) = &mut self.lookahead {
            lookahead.forget_route();
        }
    }

    /// Lists what to try at `node`: all that is allowed, the plain actions that just this product lacks
    /// there, and one other.
    fn first_visit(&mut self, oracle: &Oracle, node: NodeId) {
        let (graph, known) = (oracle.graph(), &mut self.known);
        known.learn_actions(graph);
        let mut moves =
            Vec::from_iter(oracle.node(node).moves().filter(|next| next.is_some() || self.observes));
        self.random.shuffle(&mut moves);

        let mut others = BTreeSet::from_iter(oracle.leaving(node).map(|step| step.action));
        if let Some(&any) = self.random.choice(&known.plain) {
            others.insert(any);
        }
        others.extend(
            self.random.choose_multiple(&known.of_absent_components, tuning::ABSENT_ACTIONS_PER_STATE),
        );
        others.retain(|&it| {
            graph.action(it).kind() == ActionKind::Plain && !oracle.node(node).allows(Some(it))
        });
        // They come last, so they are tried first: a refusal leaves the walk where it is.
        moves.extend(others.into_iter().map(Some));

        let untried = moves.into_iter().map(|next| Stimulus::towards(next, graph)).collect();
        known.visits[node.index()] = Some(Visit { untried, misses: 0 });
        known.has_tried_all = false;
    }

    #[inline]
    fn take_untried(&mut self, node: NodeId) -> Option<Stimulus> {
        let stimulus = self.known.visits[node.index()].as_mut()?.untried.pop()?;
        if self.known.goal == Some(node) {
            self.known.goal = None;
        }
        Some(stimulus)
    }

    /// The next hop on the way to a node with something untried.
    #[inline]
    fn towards_untried(&mut self, oracle: &Oracle, node: NodeId) -> Option<Hop> {
        if self.known.has_tried_all {
            return None;
        }
        if let Some(hop) = self.known.route.next_from(node) {
            return Some(hop);
        }
        self.known.plan_route(oracle, node);
        self.known.route.next_from(node)
    }

    fn any_hop(&mut self, oracle: &Oracle, node: NodeId) -> Hop {
        let mut action = if self.has_weights { self.weighted_action(oracle, node) } else { None };
        if action.is_none() {
            let edges = &oracle.node(node).edges;
            let with_actions = &edges[edges.partition_point(|edge| edge.label.is_none())..];
            action = self.random.choice(with_actions).and_then(|edge| edge.label);
        }
        if action.is_some() && self.random.u32(..tuning::MEAN_WALK_LENGTH) != 0 {
            Hop::Make(action)
        } else {
            Hop::Reset
        }
    }

    /// A choice by the model's weights. The transitions without one share what the others leave.
    fn weighted_action(&mut self, oracle: &Oracle, node: NodeId) -> Option<ActionId> {
        let steps = Vec::from_iter(oracle.enabled(node).filter(|step| step.action != ActionId::TAU));
        let weights = Vec::from_iter(steps.iter().map(|&step| weight(oracle.graph(), step)));
        let given: f64 = weights.iter().flatten().sum();
        let unweighted = weights.iter().filter(|weight| weight.is_none()).count();
        let rest = if unweighted == 0 { 0.0 } else { (1.0 - given).max(0.0) };
        let mut left = self.random.f64() * (given + rest);
        for (step, weight) in steps.into_iter().zip(weights) {
            left -= weight.unwrap_or(rest / unweighted as f64);
            if left < 0.0 {
                return Some(step.action);
            }
        }
        None
    }
}

fn weight(graph: &StateGraph, step: Transition) -> Option<f64> {
    graph.origins(step.id).find_map(|origin| graph.model().written(origin)?.weight)
}

impl Known {
    fn learn_actions(&mut self, graph: &StateGraph) {
        let new = (self.action_count..graph.actions().len()).map(ActionId::new);
        self.plain.extend(new.filter(|&action| graph.action(action).kind() == ActionKind::Plain));
        self.action_count = graph.actions().len();
    }

    /// Finds a route to the nearest node with something untried, over edges that the system has taken.
    fn plan_route(&mut self, oracle: &Oracle, from: NodeId) {
        if let Some(missed) = self.goal.take()
            && let Some(visit) = &mut self.visits[missed.index()]
        {
            visit.misses += 1;
        }
        let mut search = BreadthFirst::new(from);
        while let Some(node) = search.next_node() {
            if let Some(visit) = &self.visits[node.index()]
                && !visit.untried.is_empty()
                && visit.misses < tuning::ATTEMPTS_PER_GOAL
            {
                self.goal = Some(node);
                self.route = search.route_to(node);
                return;
            }
            for edge in oracle.node(node).edges.iter().filter(|edge| edge.was_taken) {
                if let Some(target) = edge.target {
                    search.add(node, Hop::Make(edge.label), target);
                }
            }
            search.add(node, Hop::Reset, NodeId::START);
        }
        self.route = Route::default();
        self.has_tried_all = true;
    }
}
