//! What the page needs to walk the model.
//!
//! Of components with data it gets the rules, which its script interprets, so a walk can go anywhere. Of any other
//! model it gets the states near the start, and it says so where they end.

use hashbrown::HashMap;
use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

use super::Report;
use crate::model::schematic::Schematic;
use crate::model::{Binding, Explored, StateGraph, StateId};
use crate::report::picture::model::Subject;

/// A page lists states until they have this many transitions.
const MOST_LISTED: usize = 100_000;

impl Report<'_> {
    /// The panel that the script fills with steps.
    pub(super) fn walker(&self, subject: &Subject) -> Markup {
        html! {
            div #walker.scripted {
                (PreEscaped(include_str!("walker.html")))
                // Only a file that lists its states has names for them that a reader would know.
                @if self.model.is_flat() && subject.explored.is_some() {
                    input #state list="state-names" placeholder="Start from another state"
                        aria-label="Start from another state" autocomplete="off";
                    datalist #state-names {}
                }
            }
        }
    }

    /// What `script/data.mjs` calls a `Model`. The guards that it needs are added to the `schematic`.
    pub(super) fn walk_data(&self, explored: &Explored, schematic: &mut Schematic) -> Value {
        let graph = explored.graph();
        let parts = parts(graph, &Vec::from_iter(schematic.components.iter().map(|it| it.presence)));
        let network =
            self.model.description().and_then(|it| it.export(&mut |guard| schematic.add_guard(guard)));
        let (kind, machine) = match network {
            Some(mut network) => {
                network["hidden"] = json!(self.model.hidden_actions());
                ("network", network)
            }
            None => ("listed", listed_states(explored, schematic)),
        };
        let guards = Value::from_iter(schematic.guards.iter().map(ToString::to_string));
        json!({"parts": parts, "guards": guards, kind: machine})
    }
}

/// The components and the variables of a state, each as what `script/data.mjs` calls a `Part`. `presences` has the
/// guards of the components, which come first.
pub(super) fn parts(graph: &StateGraph, presences: &[usize]) -> Value {
    let part = |(at, Binding { name, is_variable, .. })| {
        let presence: Option<&usize> = presences.get::<usize>(at).filter(|_| !is_variable);
        json!({"name": name, "isVariable": is_variable, "presence": presence.unwrap_or(&0)})
    };
    graph.valuation(graph.initial()).into_iter().enumerate().map(part).collect()
}

/// Items in the order in which they were first met.
struct Numbering<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Copy + Eq + std::hash::Hash> Numbering<T> {
    fn new() -> Self {
        Self { items: Vec::new(), numbers: HashMap::new() }
    }

    fn of(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

/// What `script/data.mjs` calls `ListedStates`: breadth first from the start, and then those that it never leads to.
fn listed_states(explored: &Explored, schematic: &mut Schematic) -> Value {
    let graph = explored.graph();
    let (mut states, mut actions) = (Numbering::<StateId>::new(), Numbering::new());
    let (mut outgoing, mut size) = (Vec::new(), 0);
    let mut roots = [graph.initial()].into_iter().chain(graph.states().filter(|_| graph.model().is_flat()));
    while size < MOST_LISTED {
        let Some(&state) = states.items.get(outgoing.len()) else {
            let Some(root) = roots.next() else { break };
            states.of(root);
            continue;
        };
        size += graph.outgoing(state).len().max(1);
        let steps = graph.outgoing(state).map(|step| {
            let (shown, written) = (graph.action(step.action), graph.unhidden_action(step.id));
            let action = actions.of((written, written != shown && shown.label() == "tau"));
            let head = [action, schematic.add_guard(graph.guard(step).clone()), states.of(step.target)];
            Value::from_iter(head.into_iter().chain(schematic.lines_of(graph, step)))
        });
        outgoing.push(if explored.is_at_edge(state) { Value::Null } else { steps.collect() });
    }
    let action = |(action, is_hidden)| json!({"action": action, "isHidden": is_hidden});
    let values = |state| Value::from_iter(graph.valuation(state).into_iter().map(|binding| binding.value));
    let states = || states.items.iter().copied();
    json!({
        "actions": Value::from_iter(actions.items.into_iter().map(action)),
        "values": Value::from_iter(states().map(values)),
        "places": Value::from_iter(states().map(|state| schematic.places_of(graph, state))),
        "finals": Value::from_iter(states().map(|state| schematic.add_guard(graph.final_when(state)))),
        "outgoing": outgoing,
    })
}
