//! The source lines at which two sides part.

use hashbrown::HashSet;

use super::confirm::{Observer, menu};
use super::side::Parting;
use super::variant::States;
use super::{Counterexample, Evidence, QUIESCENCE};
use crate::distinct::once_each;
use crate::model::run::Path;
use crate::model::{Action, ActionKind, OriginId};
use crate::{Limits, Location};

pub(super) const STATES_SHOWN: usize = 3;

/// A transition that bears on a [`Counterexample`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Whether it is on the side that shows the counterexample.
    pub shows: bool,
    /// The state that this side is in.
    pub state: String,
    /// If given, the side was in that state before this last step of the trace, and the transition would have
    /// taken it on to the step that is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Action>,
    /// Where the transition is written.
    #[serde(flatten)]
    pub location: Location,
    /// The transition as `.fam` writes it, up to its updates. Empty if there is none near the state.
    pub transition: String,
    /// Why it is listed.
    pub role: Role,
    /// What keeps it from being taken, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    #[serde(skip)]
    pub(crate) origin: Option<OriginId>,
}

/// Why a [`Source`] is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It leaves the state, and the product has it.
    Enabled,
    /// Its guard, or that of its component, keeps it from the product.
    Disabled,
    /// It leaves the state, but the data stop it: its `when` is false, it is an `else` that is overruled,
    /// or its arguments have other values.
    Blocked,
    /// It has an action in question, but its component is not where it can take that.
    Elsewhere,
    /// No transition from the state has an action in question. This one only shows where the state is written.
    Nearby,
}

/// The sources of the side that shows the counterexample, by `path`, and then those of the other.
pub(super) fn sources(
    counterexample: &Counterexample,
    [own, other]: [Observer; 2],
    path: Option<&Path>,
    limits: &Limits,
) -> Vec<Source> {
    let Counterexample { trace, evidence, .. } = counterexample;
    let (prefix, last) = match (evidence, trace.split_last()) {
        (Evidence::Trace | Evidence::Formula(_), Some((last, prefix))) => (prefix, Some(last)),
        (Evidence::Refusals(sets), Some((last, prefix))) if sets[trace.len()].is_empty() => {
            (prefix, Some(last))
        }
        _ => (&trace[..], None),
    };
    // The step that only the first side can take, if that is what they differ in.
    let extra = match evidence {
        Evidence::Output { output, .. } => Some(output),
        _ => last,
    };
    let extra = extra.filter(|action| !own.relation.sees_quiescence() || action.label() != QUIESCENCE);
    let is_formula = matches!(evidence, Evidence::Formula(_));
    let own_states = match path {
        _ if is_formula => own.after(prefix),
        Some(path) => [path.state_after(path.steps.len() - usize::from(extra.is_some()))].into(),
        None => States::new(),
    };
    let other_states = other.after(prefix);

    let seen = other_states.iter().filter(|&&state| other.sees(state)).take(STATES_SHOWN);
    let offered: Vec<Vec<_>> = seen.map(|&state| menu(other.moves, state).collect()).collect();
    let observed = match evidence {
        Evidence::Refusal(actions) | Evidence::Ready(actions) => &actions[..],
        Evidence::Refusals(sets) | Evidence::Readies(sets) => &sets[trace.len()][..],
        _ => &[],
    };
    let (in_observed, menus) =
        (HashSet::<_>::from_iter(observed), Vec::from_iter(offered.iter().map(HashSet::<_>::from_iter)));
    let matters = |action: &Action| match (evidence, last) {
        (_, Some(last)) => action == last,
        (Evidence::Refusal(_) | Evidence::Refusals(_), _) if !observed.is_empty() => {
            in_observed.contains(action)
        }
        (Evidence::Ready(_) | Evidence::Readies(_), _) => {
            menus.iter().any(|menu| menu.contains(&action) != in_observed.contains(action))
        }
        (Evidence::Output { .. }, _) => action.kind() == ActionKind::Output,
        (Evidence::Completion, _) => true,
        _ => action.kind() == ActionKind::Internal,
    };
    let matters_here = |action: &Action| match extra {
        Some(extra) => action == extra,
        // A livelock is explained by its `tau` steps.
        None => matters(action) || counterexample.livelock && action.kind() == ActionKind::Internal,
    };

    let all_offered = || Vec::from_iter(once_each(offered.iter().flatten().copied()));
    let [own_missed, other_missed]: [Vec<&Action>; 2] = match (evidence, extra) {
        (_, Some(extra)) => [vec![extra], vec![extra]],
        (Evidence::Refusal(_) | Evidence::Refusals(_), _) => [observed.iter().collect(), Vec::new()],
        (Evidence::Ready(_) | Evidence::Readies(_), _) => [all_offered(), observed.iter().collect()],
        (Evidence::Output { allowed, .. }, _) => [allowed.iter().collect(), Vec::new()],
        (Evidence::Completion, _) => [all_offered(), Vec::new()],
        _ => [Vec::new(), Vec::new()],
    };
    let own = Parting { side: own, shows: true, prefix, matters: &matters_here, missed: &own_missed, limits };
    let other = Parting { side: other, shows: false, matters: &matters, missed: &other_missed, ..own };
    let other_states = match (extra, own_states.first()) {
        (Some(_), Some(&state)) if !is_formula => {
            other.nearest_to_missed(&other_states, &own.side.moves.graph.valuation(state))
        }
        _ => other_states.into_iter().collect(),
    };
    [own.sources(own_states.into_iter().collect()), other.sources(other_states)].concat()
}
