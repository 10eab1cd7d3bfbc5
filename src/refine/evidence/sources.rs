//! The source lines at which two sides part.

use hashbrown::HashSet;

use super::confirm::{Observer, menu};
use super::variant::States;
use super::{Counterexample, Evidence, QUIESCENCE};
use crate::Location;
use crate::model::{Action, ActionKind, StateId, Transition};

const STATES_SHOWN: usize = 3;
const TRANSITIONS_SHOWN: usize = 4;

/// A transition that bears on a [`Counterexample`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Whether it is on the side that shows the counterexample.
    pub shows: bool,
    /// The state that this side is in.
    pub state: String,
    /// Where the transition is written.
    #[serde(flatten)]
    pub location: Location,
    /// The transition as `.fam` writes it. Empty if there is none near the state.
    pub transition: String,
    /// Why it is listed.
    pub role: Role,
}

/// Why a [`Source`] is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It leaves the state, and the product has it.
    Enabled,
    /// It leaves the state, but its guard keeps it from the product.
    Disabled,
    /// No transition from the state has an action in question. This one only shows where the state is written.
    Nearby,
}

/// The sources of the side that shows the counterexample, then those of the other.
pub(crate) fn sources(counterexample: &Counterexample, [own, other]: [Observer; 2]) -> Vec<Source> {
    let Counterexample { trace, evidence, .. } = counterexample;
    let (prefix, last) = match (evidence, trace.split_last()) {
        (Evidence::Trace | Evidence::Formula(_), Some((last, prefix))) => (prefix, Some(last)),
        (Evidence::Refusals(sets), Some((last, prefix))) if sets[trace.len()].is_empty() => {
            (prefix, Some(last))
        }
        _ => (&trace[..], None),
    };
    let mut states = [own.after(prefix), other.after(prefix)];
    match (evidence, last) {
        (Evidence::Formula(_), _) => {}
        (Evidence::Output { output: next, .. }, _) | (_, Some(next)) => {
            if own.relation.sees_quiescence() && next.label() == QUIESCENCE {
                states[0] = own.quiescent(&states[0]);
            } else {
                states[0].retain(|&state| menu(own.moves, state).any(|action| action == next));
            }
        }
        _ => states[0] = own.ends(trace, evidence),
    }
    if !matches!(evidence, Evidence::Formula(_)) {
        states[0] = states[0].iter().copied().take(1).collect();
    }
    let seen = states[1].iter().filter(|&&state| other.sees(state)).take(STATES_SHOWN);
    let offered: Vec<HashSet<_>> = seen.map(|&state| menu(other.moves, state).collect()).collect();
    let observed: HashSet<_> = match evidence {
        Evidence::Refusal(actions) | Evidence::Ready(actions) => actions.iter().collect(),
        Evidence::Refusals(sets) | Evidence::Readies(sets) => sets[trace.len()].iter().collect(),
        _ => HashSet::new(),
    };
    let matters = |action: &Action| match (evidence, last) {
        (_, Some(last)) => action == last,
        (Evidence::Refusal(_) | Evidence::Refusals(_), _) if !observed.is_empty() => {
            observed.contains(action)
        }
        (Evidence::Ready(_) | Evidence::Readies(_), _) => {
            offered.iter().any(|menu| menu.contains(action) != observed.contains(action))
        }
        (Evidence::Output { .. }, _) => action.kind() == ActionKind::Output,
        (Evidence::Completion, _) => true,
        _ => action.kind() == ActionKind::Internal,
    };
    // A livelock is explained by its `tau` steps.
    let is_livelock = own.ends_in_livelock(counterexample);
    let matters_here =
        |action: &Action| matters(action) || is_livelock && action.kind() == ActionKind::Internal;
    let mut sources = of_side(own, true, &states[0], prefix, &matters_here);
    sources.extend(of_side(other, false, &states[1], prefix, &matters));
    sources
}

/// The transitions of one side that `matter`, from some of the `states` that it is in after `prefix`.
fn of_side(
    side: Observer,
    shows: bool,
    states: &States,
    prefix: &[Action],
    matters: &dyn Fn(&Action) -> bool,
) -> Vec<Source> {
    let graph = side.moves.graph;
    let relevant = |state| graph.outgoing(state).filter(|step| matters(graph.action(step.action)));
    let mut states = Vec::from_iter(states.iter().copied());
    // An unstable state is listed only if it has a relevant transition, or if there is no other.
    if states.iter().any(|&state| side.sees(state) || relevant(state).next().is_some()) {
        states.retain(|&state| side.sees(state) || relevant(state).next().is_some());
    }
    states.sort_by_key(|&state| relevant(state).next().is_none());
    let mut sources = Vec::new();
    for state in states.into_iter().take(STATES_SHOWN) {
        let role = |step| (step, if side.moves.enables(step) { Role::Enabled } else { Role::Disabled });
        let mut steps: Vec<_> = relevant(state).map(role).take(TRANSITIONS_SHOWN).collect();
        if steps.is_empty()
            && let Some(step) = nearby(side, state, prefix)
        {
            steps.push((step, Role::Nearby));
        }
        let source = |location, transition, role| Source {
            shows,
            state: graph.describe(state).into(),
            location,
            transition,
            role,
        };
        if steps.is_empty() {
            sources.push(source(Location::whole(graph.name()), String::new(), Role::Nearby));
        }
        for (step, role) in steps {
            let written =
                graph.origins(step.id).map(|origin| (graph.location(origin), graph.as_written(origin)));
            sources.extend(written.map(|(location, written)| source(location, written.show(), role)));
        }
    }
    sources
}

/// The step that led to `state`, or else one that leaves it.
fn nearby(side: Observer, state: StateId, prefix: &[Action]) -> Option<Transition> {
    let graph = side.moves.graph;
    let arrival = prefix.split_last().and_then(|(last, before)| {
        let mut steps = side.after(before).into_iter().flat_map(|source| side.moves.successors(source));
        steps.find(|step| step.target == state && graph.action(step.action) == last)
    });
    arrival
        .or_else(|| graph.outgoing(state).next())
        .or_else(|| graph.transitions().find(|step| step.target == state))
}
