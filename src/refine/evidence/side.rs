//! The lines of one side at the point where two sides part: what it can do there, and what stops the rest.

use super::confirm::Observer;
use super::sources::{Role, STATES_SHOWN, Source};
use super::variant::States;
use crate::model::obstacle::{Obstacle, Reason};
use crate::model::run::Route;
use crate::model::{Action, ActionId, OriginId, StateId, Transition};
use crate::{Limits, Location, tuning};

const TRANSITIONS_SHOWN: usize = 4;
const OBSTACLES_SHOWN: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Parting<'a> {
    pub side: Observer<'a>,
    /// Whether this is the side that shows the counterexample.
    pub shows: bool,
    /// The steps that both sides have taken.
    pub prefix: &'a [Action],
    /// Whether the transitions with an action are listed.
    pub matters: &'a dyn Fn(&Action) -> bool,
    /// In a state that lacks one of these, the reason is listed.
    pub missed: &'a [&'a Action],
    pub limits: &'a Limits,
}

impl Parting<'_> {
    /// Of the `states` that hidden steps lead to, those that come nearest to taking a missed step.
    pub fn nearest_to_missed(&self, states: States) -> States {
        let distance = |state| {
            let obstacles = self.obstacles(state);
            let at_hand = obstacles.iter().filter(|obstacle| obstacle.is_at_hand()).count();
            (at_hand > 0).then(|| obstacles.len() - at_hand)
        };
        let looked_at = states.iter().take(tuning::STATES_TO_LOOK_FOR_OBSTACLES);
        let distances = Vec::from_iter(looked_at.filter_map(|&state| Some((distance(state)?, state))));
        let Some(&(least, _)) = distances.iter().min() else { return states };
        distances.into_iter().filter(|&(distance, _)| distance == least).map(|(_, state)| state).collect()
    }

    /// The lines for some of the `states` that the side is in.
    pub fn sources(&self, states: &States) -> Vec<Source> {
        let is_relevant = |state| self.relevant(state).next().is_some();
        let mut states = Vec::from_iter(states.iter().copied());
        // An unstable state is listed only if it has a relevant transition, or if there is no other.
        if states.iter().any(|&state| self.side.sees(state) || is_relevant(state)) {
            states.retain(|&state| self.side.sees(state) || is_relevant(state));
        }
        states.sort_by_key(|&state| !is_relevant(state));
        // Many composed states differ only in components that play no part.
        let same_line = |(a, b): (&Source, &Source)| (a.origin, a.role) == (b.origin, b.role);
        let mut groups = Vec::<Vec<Source>>::new();
        for state in states.into_iter().take(STATES_SHOWN) {
            let group = self.of_state(state);
            let is_known =
                |known: &Vec<Source>| known.len() == group.len() && known.iter().zip(&group).all(same_line);
            if !groups.iter().any(is_known) {
                groups.push(group);
            }
        }
        groups.concat()
    }

    fn relevant(&self, state: StateId) -> impl Iterator<Item = Transition> {
        let graph = self.side.moves.graph;
        graph.outgoing(state).filter(|step| (self.matters)(graph.action(step.action)))
    }

    fn of_state(&self, state: StateId) -> Vec<Source> {
        let (variant, graph) = (self.side.moves, self.side.moves.graph);
        let source = |origin: Option<OriginId>, role, why| {
            let (location, transition) = match origin.map(|origin| graph.source_line(origin)) {
                Some(line) => (line.location, line.transition),
                None => (Location::whole(graph.name()), String::new()),
            };
            Source {
                shows: self.shows,
                state: graph.describe(state).into(),
                location,
                transition,
                role,
                why,
                origin,
            }
        };
        let stopped =
            |Obstacle { origin, reason }| source(Some(origin), role_of(&reason), Some(reason.to_string()));

        let mut sources =
            Vec::from_iter(self.obstacles(state).into_iter().take(OBSTACLES_SHOWN).map(stopped));
        let is_explained = !sources.is_empty();
        let steps = self.relevant(state).filter(|&step| !is_explained || variant.enables(step));
        for step in steps.take(TRANSITIONS_SHOWN) {
            let lines = if variant.enables(step) {
                Vec::from_iter(graph.origins(step.id).map(|origin| source(Some(origin), Role::Enabled, None)))
            } else {
                self.switched_off(step).into_iter().map(stopped).collect()
            };
            for line in lines {
                if !sources.contains(&line) {
                    sources.push(line);
                }
            }
        }
        if sources.is_empty() {
            let origin = self.nearby(state).and_then(|step| graph.origins(step.id).next());
            sources.push(source(origin, Role::Nearby, None));
        }
        sources
    }

    /// What stops the missed steps in `state`. Those that leave the present state come first.
    fn obstacles(&self, state: StateId) -> Vec<Obstacle> {
        let (variant, graph) = (self.side.moves, self.side.moves.graph);
        let enabled = variant.enabled(state);
        let lacks = |action: &&&Action| graph.action_id(action).is_none_or(|id| !enabled.contains(&id));
        let mut obstacles = Vec::new();
        for action in self.missed.iter().filter(lacks).take(TRANSITIONS_SHOWN) {
            let of_product = |product| graph.obstacles(state, action, product, self.side.relation.is_weak());
            let mut found = variant.product.as_ref().map_or(Vec::new(), of_product);
            if found.is_empty() {
                found = self.switched_off_ways(state, action);
            }
            for obstacle in found {
                if !obstacles.contains(&obstacle) {
                    obstacles.push(obstacle);
                }
            }
        }
        obstacles.sort_by_key(|obstacle| !obstacle.is_at_hand());
        obstacles
    }

    /// The transitions from `state` that the product lacks, and that have `action` or else lead to it unseen.
    fn switched_off_ways(&self, state: StateId, action: &Action) -> Vec<Obstacle> {
        let (variant, graph) = (self.side.moves, self.side.moves.graph);
        let Some(action) = graph.action_id(action) else { return Vec::new() };
        let lacking =
            |wanted| graph.outgoing(state).filter(move |&it| it.action == wanted && !variant.enables(it));
        let leads_there = |step: &Transition| {
            let route =
                Route { starts: &[step.target], moves: &[Some(action)], is_weak: true, admits: &|_, _| true };
            let mut budget = 0..tuning::STATES_BEHIND_A_HIDDEN_STEP;
            let successors = |state| budget.next().map(|_| graph.outgoing(state)).into_iter().flatten();
            matches!(route.shortest(successors, self.limits), Ok(Some(_)))
        };
        let mut steps = Vec::from_iter(lacking(action));
        if steps.is_empty() && self.side.relation.is_weak() {
            steps.extend(lacking(ActionId::TAU).take(TRANSITIONS_SHOWN).filter(leads_there));
        }
        steps.into_iter().take(TRANSITIONS_SHOWN).flat_map(|step| self.switched_off(step)).collect()
    }

    /// The lines whose guards keep `step` from the product, or all of its lines if no one of them does.
    fn switched_off(&self, step: Transition) -> Vec<Obstacle> {
        let (product, graph) = (self.side.moves.product.as_ref(), self.side.moves.graph);
        let is_off = |&origin: &OriginId| product.is_some_and(|product| !graph.has_origin(product, origin));
        let mut origins = Vec::from_iter(graph.origins(step.id));
        if origins.iter().any(is_off) {
            origins.retain(is_off);
        }
        origins.into_iter().map(|origin| Obstacle { origin, reason: Reason::SwitchedOff }).collect()
    }

    /// The step that led to `state`, or else one that leaves it.
    fn nearby(&self, state: StateId) -> Option<Transition> {
        let (side, graph) = (self.side, self.side.moves.graph);
        let arrival = self.prefix.split_last().and_then(|(last, before)| {
            let mut steps = side.after(before).into_iter().flat_map(|source| side.moves.successors(source));
            steps.find(|step| step.target == state && graph.action(step.action) == last)
        });
        arrival
            .or_else(|| graph.outgoing(state).next())
            .or_else(|| graph.transitions().find(|step| step.target == state))
    }
}

fn role_of(reason: &Reason) -> Role {
    match reason {
        Reason::SwitchedOff | Reason::Absent { .. } => Role::Disabled,
        Reason::Condition { .. } | Reason::Overruled { .. } | Reason::Arguments { .. } => Role::Blocked,
        Reason::Elsewhere { .. } | Reason::Replying { .. } => Role::Elsewhere,
    }
}
