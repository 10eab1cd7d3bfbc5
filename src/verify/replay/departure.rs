//! The first event of a log that no product allows, with what the model allows in its place.

use serde::Serialize;

use super::follower::{Follower, NodeId};
use super::vocabulary::QUIESCENCE;
use crate::features::{Expr, Product, Set};
use crate::model::obstacle::{Obstacle, Reason};
use crate::model::walker::Move;
use crate::model::{Action, ActionId, StateGraph, StateId};
use crate::text::cut_short;
use crate::{Result, tuning};

/// Where a log leaves the model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Departure {
    /// The line, counted from 1.
    pub line: usize,
    /// The event, as the log has it.
    pub observed: String,
    /// The actions that one of the remaining products allows there, in alphabetical order. Quiescence is among
    /// them if it is allowed, and the log has recorded it before.
    pub allowed: Vec<String>,
    /// The products that could have produced the log up to there, unless a limit was in the way.
    pub when_before: Option<Expr>,
    /// The last line before it that ruled out some products.
    pub narrowed_at: Option<usize>,
    /// Some of the states that the model can be in there.
    pub states: Vec<String>,
    /// The lines of the model that come nearest to allowing the event in one such product, with what stops each.
    pub obstacles: Vec<String>,
    #[serde(skip)]
    pub(super) state_count: usize,
    /// `None` is quiescence.
    #[serde(skip)]
    pub(crate) action: Option<Action>,
    #[serde(skip)]
    pub(crate) allowed_actions: Vec<Action>,
}

impl Departure {
    /// For an event that is `next` or else `other`, neither of which can happen at `node`. What only the log
    /// knows is left empty.
    pub(super) fn new(
        follower: &mut Follower,
        node: NodeId,
        next: Move,
        other: Option<Move>,
        lists_quiescence: bool,
    ) -> Result<Self> {
        let (states, products) = (follower.node(node).states.clone(), follower.node(node).products);
        follower.walker().widen(&states)?;
        let mut allowed_actions = Vec::new();
        for (action, enabling) in follower.walker().enabled(&states)? {
            if !follower.space.is_empty(enabling)? {
                allowed_actions.push(follower.graph().action(action).clone());
            }
        }
        allowed_actions.sort_by(|a, b| a.label().cmp(b.label()));
        let mut allowed = Vec::from_iter(allowed_actions.iter().map(|action| action.label().to_owned()));
        if lists_quiescence && follower.after(node, None)?.is_some() {
            allowed.push(QUIESCENCE.into());
        }
        let mut possible = Vec::new();
        for (state, there) in states.iter() {
            if there == products || !follower.space.is_empty(there)? {
                possible.push((state, there));
            }
        }
        let missed = Vec::from_iter(next.into_iter().chain(other.flatten()));
        // The verdict stands without an explanation.
        let obstacles = obstacles(follower, &possible, products, &missed).unwrap_or_default();
        let (when_before, graph) = (follower.space.short_condition(products).ok(), follower.graph());
        let shown = possible.iter().take(tuning::STATES_OF_A_DEPARTURE);
        Ok(Self {
            line: 0,
            observed: String::new(),
            allowed,
            when_before,
            narrowed_at: None,
            states: shown.map(|&(state, _)| graph.describe(state).into()).collect(),
            obstacles,
            state_count: possible.len(),
            action: next.map(|action| graph.action(action).clone()),
            allowed_actions,
        })
    }
}

/// What keeps one of `products` from the `missed` actions, in that of its `states` which comes nearest.
fn obstacles(
    follower: &mut Follower,
    states: &[(StateId, Set)],
    products: Set,
    missed: &[ActionId],
) -> Result<Vec<String>> {
    let Some(product) = follower.space.pick(products)? else { return Ok(Vec::new()) };
    let (graph, mut candidates) = (follower.graph(), Vec::new());
    for &(state, there) in states.iter().take(graph.states_to_ask()) {
        if follower.space.contains(there, &product)? {
            candidates.extend(missed.iter().map(|&action| obstacles_in(graph, state, action, &product)));
        }
    }
    let nearest =
        candidates.into_iter().min_by_key(|obstacles| graph.distance(obstacles)).unwrap_or_default();
    let line = |Obstacle { origin, reason }: &Obstacle| {
        let written = graph.as_written(*origin).show_with_condition();
        format!("{}: {}  ({reason})", graph.location(*origin), cut_short(&written))
    };
    let mut lines = Vec::from_iter(nearest.iter().map(line));
    lines.dedup();
    lines.truncate(tuning::STATES_OF_A_DEPARTURE);
    Ok(lines)
}

fn obstacles_in(graph: &StateGraph, state: StateId, action: ActionId, product: &Product) -> Vec<Obstacle> {
    let described = graph.obstacles(state, graph.action(action), None, product, false);
    if !described.is_empty() {
        return described;
    }
    let origins =
        graph.labelled(state, action).flat_map(|step| graph.lacking_origins(step.id, Some(product)));
    origins.map(|origin| Obstacle { origin, reason: Reason::SwitchedOff }).collect()
}
