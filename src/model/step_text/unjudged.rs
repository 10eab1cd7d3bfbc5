//! The differences in text that a check cannot judge, and that leave it without a verdict.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::{Part, canonical, is_text_compared};
use crate::features::Scope;
use crate::model::{ActionId, Model, StateGraph, TransitionId};
use crate::{Error, Inconclusive, Limits, Location, Result, Setting};

/// Something that one diagram has and the other lacks, and where it is written.
type Difference = (String, Location);

/// Fails if `specification` has text that `implementation` lacks.
pub(crate) fn require_text_judged(
    implementation: &Model,
    specification: &Model,
    limits: &Limits,
) -> Result<()> {
    if !is_text_compared([implementation, specification]) {
        return Ok(());
    }
    let difference = match specification.chart() {
        None => changed_guard(implementation, specification),
        Some(_) if specification.has_text() => {
            let [own, wanted] =
                [implementation, specification].map(|it| it.state_graph(&Scope::all(), limits));
            lacking_step_text(&own?, &wanted?).or_else(|| lacking_start_effect(implementation, specification))
        }
        Some(_) => None,
    };
    refuse(difference, implementation)
}

/// For the relations that leave an unspecified input free. With other text, an input would pass for such
/// a one. So this fails if the first of `models` has a further way to answer an input that is specified.
pub(crate) fn require_no_rival_inputs(models: [&Model; 2], limits: &Limits) -> Result<()> {
    if !models[0].has_inputs_with_text() {
        return Ok(());
    }
    let implementation = &models[0].state_graph(&Scope::all(), limits)?;
    let specification = &models[1].state_graph(&Scope::all(), limits)?;
    let specified = |action| specification.action_id(implementation.action(action));
    let allowed = variants_of_inputs(specification);
    for (variants, step) in variants_of_inputs(implementation) {
        let guard = |action| implementation.input_origin(action).map_or("", |origin| &origin.guard);
        let known_guards: HashSet<_> = variants
            .iter()
            .filter(|&&action| specified(action).is_some())
            .map(|&action| guard(action))
            .collect();
        // Two different guards may exclude each other, and then the input is indeed not specified.
        let is_rival = |&action: &ActionId| {
            guard(action).is_empty() || known_guards.contains("") || known_guards.contains(guard(action))
        };
        let rivals: Vec<_> = variants.iter().copied().filter(is_rival).collect();
        let has_all = |theirs: &BTreeSet<ActionId>| {
            rivals.iter().all(|&rival| specified(rival).is_some_and(|same| theirs.contains(&same)))
        };
        if !known_guards.is_empty() && rivals.len() > 1 && !allowed.keys().any(has_all) {
            let labels = rivals.iter().map(|&rival| format!("`{}`", implementation.action(rival).label()));
            let what = format!("a state with the choice of {}", crate::text::listed(labels, 4));
            return refuse(Some((what, implementation.first_location(step))), models[1]);
        }
    }
    Ok(())
}

/// The sets of labels that one input has in one state, if they are several. Each comes with a transition.
fn variants_of_inputs(model: &StateGraph) -> BTreeMap<BTreeSet<ActionId>, TransitionId> {
    let mut found = BTreeMap::new();
    if !model.model.has_inputs_with_text() {
        return found;
    }
    for state in model.states() {
        let mut by_trigger = BTreeMap::<_, (BTreeSet<_>, _)>::new();
        for step in model.outgoing(state) {
            let trigger = model.input_origin(step.action).map_or(step.action, |origin| origin.trigger);
            by_trigger.entry(trigger).or_insert((BTreeSet::new(), step.id)).0.insert(step.action);
        }
        found.extend(by_trigger.into_values().filter(|(variants, _)| variants.len() > 1));
    }
    found
}

fn refuse(difference: Option<Difference>, lacking: &Model) -> Result<()> {
    let Some((what, place)) = difference else { return Ok(()) };
    let message = format!("{} does not have {what}, and text cannot be evaluated", lacking.name());
    Err(no_verdict_on_text(message).at(place))
}

pub(crate) fn no_verdict_on_text(message: String) -> Error {
    Error::inconclusive(Inconclusive::Text, message).with_help(format!(
        "write the same text in both diagrams, or leave all text out with {}",
        Setting::IgnoreText
    ))
}

fn lacking_step_text(implementation: &StateGraph, specification: &StateGraph) -> Option<Difference> {
    let mut known = HashSet::new();
    for step in implementation.steps_with_text() {
        let action = implementation.action(step.action);
        known.extend(
            implementation.step_text(step.id).parts().map(|(part, text)| (action, part, canonical(text))),
        );
    }
    specification.steps_with_text().into_iter().find_map(|step| {
        let action = specification.action(step.action);
        let mut parts = specification.step_text(step.id).parts();
        let (part, text) = parts.find(|&(part, text)| !known.contains(&(action, part, canonical(text))))?;
        let noun = if part == Part::Guard { "guard" } else { "effect" };
        Some((format!("the {noun} `{text}` on `{}`", action.label()), specification.first_location(step.id)))
    })
}

fn lacking_start_effect(implementation: &Model, specification: &Model) -> Option<Difference> {
    let wanted = specification.start_effect();
    let is_lacking = !wanted.is_empty() && canonical(wanted) != canonical(implementation.start_effect());
    is_lacking.then(|| (format!("the effect `{wanted}` at the start"), Location::whole(specification.name())))
}

/// A guard of an activity or a sequence diagram belongs to no action, and a scenario may well leave a
/// branch out. But if each diagram has a guard that the other lacks, one has been changed.
fn changed_guard(implementation: &Model, specification: &Model) -> Option<Difference> {
    let texts =
        |model: &Model| HashSet::<_>::from_iter(model.text_guards().iter().map(|it| canonical(&it.text)));
    let (own, wanted) = (texts(implementation), texts(specification));
    if own.is_subset(&wanted) {
        return None;
    }
    let guard = specification.text_guards().iter().find(|guard| !own.contains(&canonical(&guard.text)))?;
    Some((format!("the guard `{}`", guard.text), guard.location.clone()))
}
