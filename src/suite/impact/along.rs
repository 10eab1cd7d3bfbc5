//! Comparing two versions along one test, for models that are too large to match whole.
//!
//! The test is walked in both, and all that it can meet is listed with the states at both ends. A product
//! for which the two lists are equal meets the same part of both versions, under the pairing of states
//! that have the same labels. Any labels that tell apart the states after one number of steps are sound.
//! Poor ones only cost reruns.

use hashbrown::HashMap;

use super::text::{Text, text_of};
use crate::Result;
use crate::features::{Set, Space};
use crate::model::step_text::is_text_compared;
use crate::model::walker::{FamilyExplorer, StateSet};
use crate::model::{Action, ActionId, StateGraph, StateId};
use crate::suite::Test;
use crate::suite::script::Script;

/// A state's name, if names are used, and how many states with that name come before it in its set.
type Label = (String, usize);

/// A transition that a test can meet, in terms that both versions share.
#[derive(PartialEq, Eq, Hash)]
struct Met {
    after_moves: usize,
    source: Label,
    action: Action,
    text: Option<Text>,
    target: Label,
}

/// Those of `products` in which `test` can meet other transitions in one version than in the other. If its
/// outputs have too many orders to tell, that is all of them.
pub(super) fn differing_along(
    versions: &mut [FamilyExplorer; 2],
    space: &mut Space,
    test: &Test,
    products: Set,
) -> Result<Set> {
    let graphs = versions.each_ref().map(FamilyExplorer::graph);
    let compares_text = is_text_compared(graphs.map(StateGraph::model));
    // A variable or a component that only one version has changes every name.
    let uses_names = graphs[0].describe(graphs[0].initial()) == graphs[1].describe(graphs[1].initial());

    let mut met = HashMap::<Met, [Set; 2]>::new();
    for (side, family) in versions.iter_mut().enumerate() {
        let (script, mut visits) = (Script::compile(test, &mut family.explorer), Vec::new());
        let mut walker = family.walker(space);
        let visit = |_: &StateGraph, done, states: &StateSet<Set>| visits.push((done, states.clone()));
        let Some(orders) = walker.follow_every_order(&script, products, visit)? else { return Ok(products) };
        // The states in which another order ends need labels too, to tell whether they are the test's.
        let mut layers = vec![Vec::new(); script.moves.len() + 1];
        let points = orders.iter().flat_map(|orders| &orders.points).map(|point| (point.done, &point.states));
        for (done, states) in visits.iter().map(|(done, states)| (*done, states)).chain(points) {
            layers[done].extend(states.iter());
        }
        let layers = layers.into_iter().map(|layer| walker.gather(layer)).collect::<Result<Vec<_>>>()?;
        let graph = family.graph();
        let name = |state| if uses_names { graph.describe(state).into_owned() } else { String::new() };
        let labels = Vec::from_iter(layers.iter().map(|states| label_each(states, name)));
        for (done, states) in visits {
            for (state, there) in states.iter() {
                let mut steps = Vec::new();
                script.met(graph, done, state, &mut |step| steps.push(step));
                for step in steps {
                    let later = labels.get(done + usize::from(step.action != ActionId::TAU));
                    let target = later.and_then(|labels| labels.get(&step.target).cloned());
                    let key = Met {
                        after_moves: done,
                        source: labels[done][&state].clone(),
                        action: graph.action(step.action).clone(),
                        text: compares_text.then(|| text_of(graph, step)),
                        target: target.unwrap_or_else(|| (name(step.target), 0)),
                    };
                    let enabling = space.and(there, family.guard(step))?;
                    let known = &mut met.entry(key).or_insert([Set::FALSE; 2])[side];
                    *known = space.or(*known, enabling)?;
                }
            }
        }
    }
    differing(space, met.into_values())
}

fn label_each(states: &StateSet<Set>, name: impl Fn(StateId) -> String) -> HashMap<StateId, Label> {
    let mut counts = HashMap::new();
    let label = |state| {
        let name = name(state);
        let count = counts.entry(name.clone()).or_insert(0);
        *count += 1;
        (state, (name, *count - 1))
    };
    states.states().map(label).collect()
}

/// The products that are in just one set of some pair.
pub(super) fn differing(space: &mut Space, pairs: impl Iterator<Item = [Set; 2]>) -> Result<Set> {
    let pairs = pairs.filter(|[old, new]| old != new);
    let differences = pairs.map(|[old, new]| space.bdd.choice(old, !new, new)).collect::<Result<_>>()?;
    space.bdd.any(differences)
}
