//! Putting into words where a system failed, or left a test inconclusive.

use super::driver::{Driver, Event, Halt};
use super::lines::Violation;
use super::observation::Observation;
use super::product::ProductModel;
use super::{Deviation, Verdict};
use crate::model::walker::Move;
use crate::model::{Action, ActionId, ActionKind, StateGraph};
use crate::suite::procedure::{Reaction, Stimulus};
use crate::text::listed;
use crate::{Result, Setting};

const SHOWN_ACTIONS: usize = 24;

/// A forbidden reaction in a few words, in a sentence, and as it is stored.
struct Wording {
    observed: String,
    message: String,
    stored: Observation,
}

impl Driver<'_> {
    /// The system has failed by `violation`.
    pub fn failure(&self, product: &mut ProductModel, violation: &Violation) -> Result<Halt> {
        let allowed = product.walker().reactions(violation.states, violation.stimulus)?;
        let graph = product.graph();
        let Wording { observed, message, stored: last } = self.describe(violation, graph);
        let mut run = Vec::from_iter(self.events.iter().filter_map(|&event| stored(event, graph)));
        run.push(last);
        let deviation = Deviation {
            steps: self.steps(graph),
            allowed: allowed.iter().map(|reaction| spell_reaction(reaction, graph)).collect(),
            observed,
            source: violation.lines(product, &self.events)?,
            run,
        };
        Ok(Halt::at(deviation, Verdict::Failed, message))
    }

    fn describe(&self, violation: &Violation, graph: &StateGraph) -> Wording {
        const FORBIDDEN: &str = "which the model does not allow";
        let observed = spell_reaction(violation.reaction, graph);
        match (violation.stimulus, violation.reaction) {
            (Stimulus::Offer(action) | Stimulus::Input(action), Reaction::Did(_)) => {
                let message = format!("the system accepted {}, {FORBIDDEN}", graph.action(action));
                Wording { observed, message, stored: Observation::Did(label(action, graph)) }
            }
            (Stimulus::Offer(action) | Stimulus::Input(action), _) => {
                let message = format!("the system refused {}, {FORBIDDEN}", graph.action(action));
                Wording { observed, message, stored: Observation::Refused(label(action, graph)) }
            }
            (Stimulus::Observe, Reaction::Did(None)) => {
                let timeout = Setting::OutputTimeout.set_to(self.timeouts.output.as_secs_f64());
                let message = format!("no output came within {timeout}");
                Wording { observed, message, stored: Observation::Quiescence }
            }
            (Stimulus::Observe, &Reaction::Did(Some(output))) => {
                let message = format!("the system said {observed}, {FORBIDDEN}");
                Wording { observed, message, stored: Observation::Did(label(output, graph)) }
            }
            (Stimulus::Observe, _) => {
                let output = Action::new(&format!("{}!", self.last_names.concat()));
                let message = format!("the system said {output}, which is no output of the model");
                Wording {
                    observed: output.to_string(),
                    message,
                    stored: Observation::Did(output.label().into()),
                }
            }
            (Stimulus::AskEnabled, _) => {
                let observed = spell_ready(self.last_names.iter().map(|name| Action::new(name)));
                let message = format!("the system is {observed}, {FORBIDDEN}");
                Wording { observed, message, stored: Observation::Ready(self.last_names.clone()) }
            }
        }
    }

    /// The system has shown a `reaction` that the model allows, but the test needs another, in these words.
    pub fn also_allowed(&self, graph: &StateGraph, needed: String, reaction: &Reaction) -> Halt {
        let observed = match reaction {
            Reaction::Ready(_) => {
                let ready = spell_reaction(reaction, graph);
                let message = format!("the system is {ready}, which the model also allows");
                return Halt::because(Verdict::Inconclusive, message);
            }
            Reaction::Did(next) => spell(*next, graph),
            _ => spell_reaction(reaction, graph),
        };
        let message = format!("the test needs {needed}, but the model also allows {observed}");
        let allowed = vec![needed, observed.clone()];
        let deviation = Deviation { steps: self.steps(graph), allowed, observed, ..Deviation::default() };
        Halt::at(deviation, Verdict::Inconclusive, message)
    }

    /// The system has given the `last` output of a burst, in an order after which the test cannot go on.
    pub fn other_states(&self, graph: &StateGraph, last: Move) -> Halt {
        let observed = spell(last, graph);
        let allowed = vec![observed.clone()];
        let deviation = Deviation { steps: self.steps(graph), allowed, observed, ..Deviation::default() };
        let message =
            "the model allows the outputs in this order too, but is then in other states than the test needs";
        Halt::at(deviation, Verdict::Inconclusive, message)
    }

    pub fn not_taken(&self, graph: &StateGraph, input: ActionId) -> Halt {
        let deviation = Deviation {
            steps: self.steps(graph),
            allowed: vec![spell(Some(input), graph)],
            observed: spell_event(Event::NotTaken(input), graph),
            ..Deviation::default()
        };
        let message = format!("the system could not take the input {}", graph.action(input));
        Halt::at(deviation, Verdict::Inconclusive, message)
    }

    fn steps(&self, graph: &StateGraph) -> Vec<String> {
        self.events.iter().map(|&event| spell_event(event, graph)).collect()
    }
}

pub(super) fn spell(next: Move, graph: &StateGraph) -> String {
    match next {
        Some(action) => graph.action(action).to_string(),
        None => "quiescence".into(),
    }
}

pub(super) fn spell_event(event: Event, graph: &StateGraph) -> String {
    match event {
        Event::Did(next) => spell(next, graph),
        Event::Refused(action) => format!("{} refused", graph.action(action)),
        Event::Ignored(input) | Event::NotTaken(input) => format!("{} ignored", graph.action(input)),
    }
}

fn spell_reaction(reaction: &Reaction, graph: &StateGraph) -> String {
    match reaction {
        &Reaction::Did(Some(action)) if graph.action(action).kind() == ActionKind::Plain => {
            format!("{} accepted", graph.action(action))
        }
        Reaction::Did(next) => spell(*next, graph),
        Reaction::Refused(action) => spell_event(Event::Refused(*action), graph),
        Reaction::Ready(actions) => spell_ready(actions.iter().map(|&action| graph.action(action))),
        Reaction::Unknown => "an unknown action".into(),
    }
}

fn spell_ready(actions: impl Iterator<Item = impl std::fmt::Display>) -> String {
    format!("ready for {{{}}}", listed(actions, SHOWN_ACTIONS))
}

fn label(action: ActionId, graph: &StateGraph) -> String {
    graph.action(action).label().into()
}

/// An input that was not taken has changed nothing, so it is not stored.
fn stored(event: Event, graph: &StateGraph) -> Option<Observation> {
    match event {
        Event::Did(None) => Some(Observation::Quiescence),
        Event::Did(Some(action)) => Some(Observation::Did(label(action, graph))),
        Event::Refused(action) => Some(Observation::Refused(label(action, graph))),
        Event::Ignored(input) => Some(Observation::Given(label(input, graph))),
        Event::NotTaken(_) => None,
    }
}
