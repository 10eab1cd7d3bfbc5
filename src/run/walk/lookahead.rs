//! Steering a walk towards the written transitions that it has not covered.
//!
//! In a large model nearly every step leads to a new state, so trying what is new in a state says little.
//! This looks ahead from the current node instead, breadth first. It follows each written transition only
//! a few times, so one search grows with the size of the file and not with the number of states.

use hashbrown::HashMap;

use super::coverage::Coverage;
use super::route::{BreadthFirst, Hop, Route};
use crate::model::{ActionId, OriginId, Transition};
use crate::run::oracle::{NodeId, Oracle};
use crate::tuning;

#[derive(Default)]
pub(super) struct Lookahead {
    route: Route,
    /// How often the walk has set out for each written transition.
    attempts: HashMap<OriginId, u8>,
    /// The steps until it may look beyond the current node again. Each node that a search finds costs
    /// a step, so that searching takes no longer than walking.
    pause: usize,
    /// The searches in a row that found nothing. Each doubles the next pause.
    failures: u32,
}

impl Lookahead {
    /// The next hop from `node` towards an uncovered transition, if one is known.
    pub fn next(&mut self, oracle: &mut Oracle, coverage: &Coverage, node: NodeId) -> Option<Hop> {
        self.pause = self.pause.saturating_sub(1);
        if let Some(hop) = self.route.next_from(node) {
            return Some(hop);
        }
        self.route = match self.goal_at(oracle, coverage, node) {
            Some(step) => Route::default().followed_by(node, Hop::Make(Some(step.action))),
            None if self.pause == 0 => self.search(oracle, coverage, node).unwrap_or_default(),
            None => Route::default(),
        };
        self.route.next_from(node)
    }

    /// For an oracle that has started again.
    pub fn forget_route(&mut self) {
        self.route = Route::default();
    }

    /// A transition from `node` that is worth setting out for. That counts as an attempt.
    fn goal_at(&mut self, oracle: &Oracle, coverage: &Coverage, node: NodeId) -> Option<Transition> {
        for step in oracle.enabled(node) {
            for origin in oracle.graph().origins(step.id).filter(|&origin| !coverage.has(origin)) {
                let attempts = self.attempts.entry(origin).or_default();
                if *attempts < tuning::ATTEMPTS_PER_GOAL {
                    *attempts += 1;
                    return Some(step);
                }
            }
        }
        None
    }

    fn search(&mut self, oracle: &mut Oracle, coverage: &Coverage, from: NodeId) -> Option<Route> {
        let (mut search, mut followed) = (BreadthFirst::new(from), HashMap::new());
        search.add(from, Hop::Reset, NodeId::START);
        let mut route = None;
        while let Some(node) = search.next_node() {
            if let Some(step) = self.goal_at(oracle, coverage, node) {
                let way = search.route_to(node);
                // Coming to a node is enough to cover its `tau` steps.
                let is_tau = step.action == ActionId::TAU;
                route = Some(if is_tau { way } else { way.followed_by(node, Hop::Make(Some(step.action))) });
                break;
            }
            for action in actions_to_follow(oracle, node, &mut followed) {
                if search.found() >= tuning::NODES_OF_A_LOOKAHEAD || oracle.is_large() {
                    break;
                }
                // A step that goes wrong is an error only once the system takes it.
                if let Ok(Some(target)) = oracle.after(node, Some(action)) {
                    search.add(node, Hop::Make(Some(action)), target);
                }
            }
        }
        self.failures = if route.is_some() { 0 } else { self.failures + 1 };
        self.pause = (search.found() + 1).saturating_mul(2_usize.saturating_pow(self.failures));
        route
    }
}

/// The visible actions at `node` with a written transition that has not been `followed` often.
fn actions_to_follow(oracle: &Oracle, node: NodeId, followed: &mut HashMap<OriginId, u8>) -> Vec<ActionId> {
    let mut actions = Vec::new();
    for step in oracle.enabled(node).filter(|step| step.action != ActionId::TAU) {
        for origin in oracle.graph().origins(step.id) {
            let times = followed.entry(origin).or_default();
            if *times < tuning::REPEATS_OF_A_LOOKAHEAD {
                *times += 1;
                actions.push(step.action);
            }
        }
    }
    actions.dedup();
    actions
}
