//! From the run that a search found to an observation, with as few refused actions as will do.

use hashbrown::HashSet;

use super::confirm::{Observer, menu};
use super::variant::States;
use super::{Counterexample, Evidence, QUIESCENCE};
use crate::model::{Action, ActionKind};
use crate::refine::Relation;
use crate::refine::relation::Decoration;
use crate::refine::search::decorated::Fault;
use crate::refine::search::graph::{Label, TAU};
use crate::refine::search::plain::Witness;

/// `other` is the side that cannot match the witness, whose labels are positions in `actions`.
pub(crate) fn explain(witness: &Witness, actions: &[Action], other: Observer) -> Counterexample {
    let action = |&label: &Label| actions[label as usize].clone();
    let (trace, evidence) = match witness {
        Witness::Path(path) | Witness::ReversedPath(path) => {
            let mut trace = path.trace(actions);
            let menus = path.menus.iter().map(|menu| menu.iter().map(action).collect()).collect();
            let evidence = observation(&mut trace, menus, path.fault, other);
            (trace, evidence)
        }
        Witness::Distinction(distinction) => {
            let visible =
                distinction.labels.iter().filter(|&&label| label != TAU || !other.relation.is_weak());
            (visible.map(action).collect(), Evidence::Formula(distinction.formula.clone()))
        }
    };
    Counterexample::new(other.relation, trace, evidence)
}

/// What is observed at the end of `trace`. A last output or quiescence moves from the trace into it.
fn observation(
    trace: &mut Vec<Action>,
    mut menus: Vec<Vec<Action>>,
    fault: Fault,
    other: Observer,
) -> Evidence {
    let is_response = |step: &mut Action| step.kind() == ActionKind::Output || step.label() == QUIESCENCE;
    if other.relation.sees_quiescence()
        && fault == Fault::Step
        && let Some(output) = trace.pop_if(is_response)
    {
        return Evidence::Output { output, allowed: outputs(other, &other.after(trace)) };
    }
    let states = other.after(trace);
    match (other.relation.decoration(), other.relation.decorates_every_state()) {
        _ if fault == Fault::Divergence => Evidence::Divergence,
        _ if states.is_empty() => Evidence::Trace,
        _ if other.relation == Relation::IoFailures => {
            Evidence::Refusal(refused_offers(&menus.pop().unwrap_or_default(), &states, other))
        }
        (Decoration::Readies, true) => Evidence::Readies(menus),
        (Decoration::Readies, false) => Evidence::Ready(menus.pop().unwrap_or_default()),
        (Decoration::Refusals, true) => Evidence::Refusals(refusals(trace, &menus, other)),
        (Decoration::Refusals, false) => {
            Evidence::Refusal(refusal(&menus.pop().unwrap_or_default(), &states, other))
        }
        _ => Evidence::Completion,
    }
}

/// Tretmans's `out(states)`: the outputs that can come, and quiescence if that can.
fn outputs(observer: Observer, states: &States) -> Vec<Action> {
    let graph = observer.moves.graph;
    let enabled: std::collections::BTreeSet<_> =
        states.iter().flat_map(|&state| observer.moves.enabled(state)).collect();
    let outputs =
        enabled.into_iter().map(|id| graph.action(id)).filter(|action| action.kind() == ActionKind::Output);
    let mut outputs = Vec::from_iter(outputs.cloned());
    if !observer.quiescent(states).is_empty() {
        outputs.push(Action::new(QUIESCENCE));
    }
    outputs
}

/// A small set of actions that a state with the menu `own` refuses, and that none of `states` does.
fn refusal(own: &[Action], states: &States, other: Observer) -> Vec<Action> {
    let seen = states.iter().filter(|&&state| other.sees(state));
    let own: HashSet<_> = own.iter().collect();
    let surplus = |&state| Vec::from_iter(menu(other.offers, state).filter(|action| !own.contains(action)));
    let mut surpluses: Vec<_> = seen.map(surplus).collect();
    surpluses.sort_by_key(Vec::len);
    let (mut refused, mut chosen) = (Vec::new(), HashSet::new());
    for surplus in surpluses {
        if let Some(&first) = surplus.first()
            && !surplus.iter().any(|action| chosen.contains(action))
        {
            chosen.insert(first);
            refused.push(first.clone());
        }
    }
    refused
}

/// Few inputs and plain actions outside `own` that `states` can take, and that none of them refuses together.
fn refused_offers(own: &[Action], states: &States, other: Observer) -> Vec<Action> {
    let own: HashSet<_> = own.iter().collect();
    let first_offer = |states: &States| {
        let mut offers = states.iter().flat_map(|&state| menu(other.moves, state));
        offers.find(|action| action.is_refusable() && !own.contains(action)).cloned()
    };
    let (mut refused, mut refusing) = (Vec::new(), other.refusing(states, &[]));
    while let Some(&state) = refusing.first()
        && let Some(action) = first_offer(&other.moves.closure([state].into()))
    {
        refusing = other.refusing(&refusing, std::slice::from_ref(&action));
        refused.push(action);
    }
    if refused.is_empty() {
        // No state is stable, so any one action will do.
        return Vec::from_iter(first_offer(states));
    }
    refused
}

/// For each point of `trace`, a small refusal, such that together they rule out every run of `other`.
fn refusals(trace: &[Action], menus: &[Vec<Action>], other: Observer) -> Vec<Vec<Action>> {
    let mut states = other.start();
    let refuse = |(at, own): (usize, &Vec<Action>)| {
        // A state that cannot take the next step needs no refusal to rule it out.
        let goes_on = |state| trace.get(at).is_none_or(|next| menu(other.moves, state).any(|it| it == next));
        states.retain(|&state| goes_on(state));
        let refused = refusal(own, &states, other);
        states.retain(|&state| other.refuses(state, &refused));
        states = trace.get(at).map(|next| other.step(&states, next)).unwrap_or_default();
        refused
    };
    menus.iter().enumerate().map(refuse).collect()
}
