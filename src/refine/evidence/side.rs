//! The lines of one side at the point where two sides part: what it can do there, and what stops the rest.

use hashbrown::{HashMap, HashSet};

use super::confirm::Observer;
use super::sources::{Role, STATES_SHOWN, Source};
use super::variant::States;
use crate::distinct::once_each;
use crate::model::obstacle::{Obstacle, Reason};
use crate::model::run::Route;
use crate::model::{Action, ActionId, Binding, OriginId, StateId, Transition};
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
    /// Of the `states` that hidden steps lead to, those that come nearest to taking a missed step. A specification
    /// often has the parts of its implementation, so those come first that are most like `rival`, a state of that.
    pub fn nearest_to_missed(&self, states: &States, rival: &[Binding]) -> Vec<StateId> {
        let graph = self.side.moves.graph;
        let values: HashMap<_, _> = rival.iter().map(|part| (&part.name, &part.value)).collect();
        let differs = |part: &&Binding| values.get(&part.name).is_some_and(|&value| *value != part.value);
        let mut states = Vec::from_iter(states.iter().copied().take(tuning::STATES_TO_SORT_BY_LIKENESS));
        if !graph.model().is_flat() {
            states.sort_by_cached_key(|&state| graph.valuation(state).iter().filter(differs).count());
            states.truncate(graph.states_to_ask());
        }
        let distances = Vec::from_iter(states.iter().map(|&state| graph.distance(&self.obstacles(state))));
        let least = distances.iter().min();
        states
            .iter()
            .zip(&distances)
            .filter(|&(_, distance)| Some(distance) == least)
            .map(|(&state, _)| state)
            .collect()
    }

    /// The lines for some of the `states` that the side is in.
    pub fn sources(&self, mut states: Vec<StateId>) -> Vec<Source> {
        let is_relevant = |state| self.relevant(state).next().is_some();
        // An unstable state is listed only if it has a relevant transition, or if there is no other.
        if states.iter().any(|&state| self.side.sees(state) || is_relevant(state)) {
            states.retain(|&state| self.side.sees(state) || is_relevant(state));
        }
        states.sort_by_key(|&state| !is_relevant(state));
        // Many composed states differ only in components that play no part.
        let same_line = |(a, b): (&Source, &Source)| (a.origin, a.role) == (b.origin, b.role);
        let mut groups = Vec::<Vec<Source>>::new();
        for &state in states.iter().take(STATES_SHOWN) {
            let group = self.of_state(state);
            let is_known =
                |known: &Vec<Source>| known.len() == group.len() && known.iter().zip(&group).all(same_line);
            if !groups.iter().any(is_known) {
                groups.push(group);
            }
        }
        groups.extend(states.first().and_then(|&state| self.one_step_earlier(state)));
        groups.concat()
    }

    /// If it is the last step that took the side to a `state` with no line for a missed step: what stopped the
    /// other lines with that action, which lead to one.
    fn one_step_earlier(&self, state: StateId) -> Option<Vec<Source>> {
        let (graph, last, now) = (self.side.moves.graph, self.prefix.last()?, self.obstacles(state));
        if self.lacking(state).is_empty() || now.iter().any(Obstacle::is_at_hand) {
            return None;
        }
        let admits = |done, end| done < self.prefix.len() || end == state;
        let path = self.side.shortest_path(&Vec::from_iter(self.prefix), &admits, self.limits).ok()??;
        let step = path.steps.iter().rev().flatten().find(|step| graph.action(step.action) == last)?;
        let mut obstacles = self.obstacles_to(&self.lacking(state), step.source, Some(last));
        let is_to_blame = |own: &Obstacle| {
            now.is_empty()
                || now.iter().any(|it| graph.component_of(it.origin) == graph.component_of(own.origin))
        };
        obstacles.retain(is_to_blame);
        let earlier = |obstacle| Source { before: Some(last.clone()), ..self.stopped(step.source, obstacle) };
        Some(obstacles.into_iter().take(TRANSITIONS_SHOWN).map(earlier).collect())
    }

    fn relevant(&self, state: StateId) -> impl Iterator<Item = Transition> {
        let graph = self.side.moves.graph;
        graph.outgoing(state).filter(|step| (self.matters)(graph.action(step.action)))
    }

    fn source(&self, state: StateId, origin: Option<OriginId>, role: Role) -> Source {
        let graph = self.side.moves.graph;
        let (location, transition) = match origin.map(|origin| graph.source_line(origin)) {
            Some(line) => (line.location, line.transition),
            None => (Location::whole(graph.name()), String::new()),
        };
        let state = graph.describe(state).into();
        Source { shows: self.shows, state, before: None, location, transition, role, why: None, origin }
    }

    fn stopped(&self, state: StateId, Obstacle { origin, reason }: Obstacle) -> Source {
        Source { why: Some(reason.to_string()), ..self.source(state, Some(origin), role_of(&reason)) }
    }

    fn of_state(&self, state: StateId) -> Vec<Source> {
        let (variant, graph) = (self.side.moves, self.side.moves.graph);
        let mut obstacles = self.obstacles(state);
        let steps = self.relevant(state).filter(|&step| obstacles.is_empty() || variant.enables(step));
        let (enabled, disabled): (Vec<_>, Vec<_>) =
            steps.take(TRANSITIONS_SHOWN).partition(|&step| variant.enables(step));
        obstacles.extend(disabled.into_iter().flat_map(|step| self.switched_off(step)));
        let enabled = Vec::from_iter(once_each(enabled.iter().flat_map(|&step| graph.telling_origins(step))));
        // A line is named once, with the reason if it has one that matters.
        obstacles.retain(|obstacle| obstacle.is_at_hand() || !enabled.contains(&obstacle.origin));
        let obstacles = once_per_line(obstacles);
        let enabled = enabled.into_iter().filter(|&origin| obstacles.iter().all(|it| it.origin != origin));
        let enabled = Vec::from_iter(enabled.map(|origin| self.source(state, Some(origin), Role::Enabled)));

        let stopped =
            obstacles.into_iter().take(OBSTACLES_SHOWN).map(|obstacle| self.stopped(state, obstacle));
        let mut sources = Vec::from_iter(stopped.chain(enabled));
        if sources.is_empty() {
            let origin = self.nearby(state).and_then(|step| graph.origins(step.id).next());
            sources.push(self.source(state, origin, Role::Nearby));
        }
        sources
    }

    /// The first few of the missed actions that `state` does not enable.
    fn lacking(&self, state: StateId) -> Vec<&Action> {
        let (enabled, graph) = (self.side.moves.enabled(state), self.side.moves.graph);
        let lacks = |action: &&Action| graph.action_id(action).is_none_or(|id| !enabled.contains(&id));
        self.missed.iter().copied().filter(lacks).take(TRANSITIONS_SHOWN).collect()
    }

    fn obstacles(&self, state: StateId) -> Vec<Obstacle> {
        self.obstacles_to(&self.lacking(state), state, None)
    }

    /// What stops `actions` in `state`, or `after` a further step. Lines that leave that state come first.
    fn obstacles_to(&self, actions: &[&Action], state: StateId, after: Option<&Action>) -> Vec<Obstacle> {
        let (variant, is_weak) = (self.side.moves, self.side.relation.is_weak());
        let of_action = |action: &&Action| {
            let of_product = |product| variant.graph.obstacles(state, action, after, product, is_weak);
            let found = variant.product.as_ref().map_or(Vec::new(), of_product);
            if found.is_empty() { self.switched_off_ways(state, action, after) } else { found }
        };
        let mut obstacles = Vec::from_iter(actions.iter().flat_map(of_action));
        obstacles.sort_by_key(|obstacle| !obstacle.is_at_hand());
        once_per_line(obstacles)
    }

    /// The transitions from `state` that the product lacks, and that have `action` or lead to it: by the
    /// action `after`, or else unseen.
    fn switched_off_ways(&self, state: StateId, action: &Action, after: Option<&Action>) -> Vec<Obstacle> {
        let (variant, graph, is_weak) =
            (self.side.moves, self.side.moves.graph, self.side.relation.is_weak());
        let Some(action) = graph.action_id(action) else { return Vec::new() };
        let lacking = |wanted: Option<ActionId>| {
            let steps =
                graph.outgoing(state).filter(move |&it| Some(it.action) == wanted && !variant.enables(it));
            steps.take(TRANSITIONS_SHOWN)
        };
        let leads_there = |step: &Transition| {
            let route =
                Route { starts: &[step.target], moves: &[Some(action)], is_weak, admits: &|_, _| true };
            let mut budget = 0..tuning::STATES_BEHIND_A_HIDDEN_STEP;
            let successors = |state| budget.next().map(|_| graph.outgoing(state)).into_iter().flatten();
            matches!(route.shortest(successors, self.limits), Ok(Some(_)))
        };
        let mut steps = Vec::from_iter(lacking(after.is_none().then_some(action)));
        if steps.is_empty() {
            let first = after.map_or(is_weak.then_some(ActionId::TAU), |first| graph.action_id(first));
            steps.extend(lacking(first).filter(leads_there));
        }
        steps.into_iter().flat_map(|step| self.switched_off(step)).collect()
    }

    fn switched_off(&self, step: Transition) -> Vec<Obstacle> {
        let origins = self.side.moves.graph.lacking_origins(step.id, self.side.moves.product.as_ref());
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
        Reason::Elsewhere { .. } | Reason::Replying | Reason::Unasked | Reason::NoSuchArguments { .. } => {
            Role::Elsewhere
        }
    }
}

fn once_per_line(mut obstacles: Vec<Obstacle>) -> Vec<Obstacle> {
    let mut seen = HashSet::new();
    obstacles.retain(|obstacle| seen.insert(obstacle.origin));
    obstacles
}
