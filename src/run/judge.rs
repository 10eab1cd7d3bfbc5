//! One system after one reset, with each step judged against the model.
//!
//! A step fails if no state that the trace so far can lead to allows it. Refusals in a row are
//! judged together, as one refusal set, and say nothing about the steps after them. So a system
//! fails only if it breaks weak failures or ioco.

use std::sync::Arc;

use super::control::Abort;
use super::observation::Observation;
use super::oracle::{NodeId, Oracle, QUIESCENCE};
use super::{Deviation, Outcome, System, Timeouts, Verdict};
use crate::model::{Action, ActionId, ActionKind, Transition};
use crate::text::listed;
use crate::{Error, Result, Setting};

/// Why a test ends before it has passed.
#[derive(Clone)]
pub(super) enum Halt {
    Verdict(Verdict, String, Option<Box<Deviation>>),
    Stopped,
    Fatal(Error),
}

impl Halt {
    pub fn outcome(self, id: &Arc<str>, stopped: impl FnOnce() -> String) -> Result<Outcome> {
        match self {
            Self::Verdict(verdict, message, deviation) => {
                Ok(Outcome { deviation, ..Outcome::new(id, verdict, Some(message)) })
            }
            Self::Stopped => Ok(Outcome::new(id, Verdict::NotRun, Some(stopped()))),
            Self::Fatal(error) => Err(error),
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        if let Self::Verdict(verdict, ..) = self { Some(*verdict) } else { None }
    }
}

impl From<Box<dyn std::error::Error + Send + Sync>> for Halt {
    fn from(cause: Box<dyn std::error::Error + Send + Sync>) -> Self {
        match cause.downcast::<Abort>().map(|abort| *abort) {
            Ok(Abort::Stopped) => Self::Stopped,
            Ok(Abort::Unusable(error)) => Self::Fatal(error),
            Err(cause) => Self::Verdict(Verdict::Error, cause.to_string(), None),
        }
    }
}

/// Something that happened, and that the model allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    /// An action or quiescence, and where the model was before it.
    Seen(ActionId, NodeId),
    Refused(ActionId),
    /// An input that the system took, and is to ignore.
    Ignored(ActionId),
    /// An input that the adapter could not give.
    NotTaken(ActionId),
}

pub(super) struct Judge<'r, 'a> {
    pub oracle: &'r mut Oracle<'a>,
    pub system: &'r mut dyn System,
    timeouts: &'r Timeouts,
    pub node: NodeId,
    pub events: Vec<Event>,
    /// The node's ready sets that explain the refusals since the last step, if there were any.
    refusers: Vec<usize>,
}

impl<'r, 'a> Judge<'r, 'a> {
    pub fn new(oracle: &'r mut Oracle<'a>, system: &'r mut dyn System, timeouts: &'r Timeouts) -> Self {
        Self { oracle, system, timeouts, node: NodeId::START, events: Vec::new(), refusers: Vec::new() }
    }

    pub fn reset(&mut self) -> Result<(), Halt> {
        self.node = NodeId::START;
        self.events.clear();
        self.refusers.clear();
        Ok(self.system.reset()?)
    }

    pub fn action(&self, id: ActionId) -> &'a Action {
        self.oracle.variant.model.action(id)
    }

    fn require_known(&self) -> Result<(), Halt> {
        self.oracle.node(self.node).known.clone().map_err(Halt::Fatal)
    }

    /// Offers a plain action, and says whether it was accepted.
    pub fn offer(&mut self, action: ActionId) -> Result<bool, Halt> {
        self.require_known()?;
        let accepted = self.system.offer(self.action(action).name())?;
        let (allowed, did, may) = if accepted {
            (self.follow(action)?, "accepted", "refused")
        } else {
            (self.refuse(action), "refused", "accepted")
        };
        if allowed {
            return Ok(accepted);
        }
        let name = self.action(action);
        let source = self.source(|step| step.action == action);
        let message = format!("the system {did} {name}, which the model does not allow");
        let label = name.label().to_owned();
        let last = if accepted { Observation::Did(label) } else { Observation::Refused(label) };
        Err(self.failure(message, last, format!("{name} {did}"), vec![format!("{name} {may}")], source))
    }

    /// Gives an input that the model allows, and says whether the system took it.
    pub fn input(&mut self, action: ActionId) -> Result<bool, Halt> {
        let taken = self.system.input(self.action(action).name())? && self.follow(action)?;
        self.events.extend((!taken).then_some(Event::NotTaken(action)));
        Ok(taken)
    }

    /// Waits for an output, and returns it or [`QUIESCENCE`].
    pub fn observe(&mut self) -> Result<ActionId, Halt> {
        self.require_known()?;
        // An output that is allowed may be slow, and one that came late would be judged in the wrong state.
        let allows_output = self.oracle.node(self.node).allows_output;
        let timeout = if allows_output { self.timeouts.output } else { self.timeouts.quiescence };
        let name = self.system.observe(timeout)?;
        let response = name.as_deref().map_or(Some(QUIESCENCE), |name| self.output(name));
        if let Some(response) = response
            && self.follow(response)?
        {
            return Ok(response);
        }
        let source = self.source(|step| self.oracle.kind(step.action) == ActionKind::Output);
        let allowed = self.oracle.responses(self.node).map(|response| self.spell(response)).collect();
        let (came, last) = match response {
            Some(response) => (self.spell(response), self.observation(response)),
            None => {
                let output = Action::new(&format!("{}!", name.unwrap_or_default()));
                (output.to_string(), Observation::Did(output.label().into()))
            }
        };
        let message = match response {
            Some(QUIESCENCE) => {
                format!("no output came within {}", Setting::OutputTimeout.set_to(timeout.as_secs_f64()))
            }
            Some(_) => format!("the system said {came}, which the model does not allow"),
            None => format!("the system said {came}, which is no output of the model"),
        };
        Err(self.failure(message, last, came, allowed, source))
    }

    fn output(&self, name: &str) -> Option<ActionId> {
        self.oracle.outputs.get(name).copied().or_else(|| {
            let labels = [name.to_owned(), format!("{name}!")];
            let found = labels.iter().filter_map(|label| self.oracle.variant.model.find_action(label));
            found.into_iter().find(|&action| self.oracle.kind(action) == ActionKind::Output)
        })
    }

    /// The system's ready set, in order, if it can tell.
    pub fn ready(&mut self) -> Result<Option<Vec<ActionId>>, Halt> {
        self.require_known()?;
        let Some(labels) = self.system.enabled()? else { return Ok(None) };
        if let Some(ready) = self.oracle.ready_set(self.node, &labels) {
            return Ok(Some(ready));
        }
        let came = format!("ready for {{{}}}", listed(labels.iter().map(|label| Action::new(label)), 24));
        let readies = &self.oracle.node(self.node).readies;
        let allowed = readies.iter().map(|ready| self.spell_ready(ready)).collect();
        let message = format!("the system is {came}, which the model does not allow");
        Err(self.failure(message, Observation::Ready(labels), came, allowed, self.source(|_| true)))
    }

    fn follow(&mut self, observation: ActionId) -> Result<bool, Halt> {
        let Some(next) = self.oracle.after(self.node, observation).map_err(Halt::Fatal)? else {
            return Ok(false);
        };
        self.events.push(Event::Seen(observation, std::mem::replace(&mut self.node, next)));
        self.refusers.clear();
        Ok(true)
    }

    fn refuse(&mut self, action: ActionId) -> bool {
        let readies = &self.oracle.node(self.node).readies;
        if self.refusers.is_empty() {
            self.refusers.extend(0..readies.len());
        }
        self.refusers.retain(|&at| readies[at].binary_search(&action).is_err());
        self.events.extend((!self.refusers.is_empty()).then_some(Event::Refused(action)));
        !self.refusers.is_empty()
    }

    pub fn spell(&self, observation: ActionId) -> String {
        if observation == QUIESCENCE { "quiescence".into() } else { self.action(observation).to_string() }
    }

    pub fn spell_ready(&self, ready: &[ActionId]) -> String {
        format!("ready for {{{}}}", listed(ready.iter().map(|&action| self.action(action)), 24))
    }

    pub fn spell_event(&self, event: Event) -> String {
        match event {
            Event::Seen(observation, _) => self.spell(observation),
            Event::Refused(action) => format!("{} refused", self.action(action)),
            Event::Ignored(action) | Event::NotTaken(action) => format!("{} ignored", self.action(action)),
        }
    }

    fn observation(&self, seen: ActionId) -> Observation {
        if seen == QUIESCENCE { Observation::Quiescence } else { Observation::Did(self.label(seen)) }
    }

    fn label(&self, action: ActionId) -> String {
        self.action(action).label().into()
    }

    /// The system has failed by `last`, which is `observed` in words.
    fn failure(
        &self,
        message: String,
        last: Observation,
        observed: String,
        allowed: Vec<String>,
        source: Vec<String>,
    ) -> Halt {
        let steps = self.events.iter().map(|&event| self.spell_event(event)).collect();
        let before = self.events.iter().filter_map(|&event| match event {
            Event::Seen(seen, _) => Some(self.observation(seen)),
            Event::Refused(action) => Some(Observation::Refused(self.label(action))),
            Event::Ignored(input) => Some(Observation::Given(self.label(input))),
            Event::NotTaken(_) => None,
        });
        let deviation = Deviation { steps, allowed, observed, source, run: before.chain([last]).collect() };
        Halt::Verdict(Verdict::Failed, message, Some(Box::new(deviation)))
    }

    /// The `relevant` transitions from here; or else all from here; or else those that led here.
    fn source(&self, relevant: impl Fn(&Transition) -> bool) -> Vec<String> {
        let mut steps: Vec<_> = self.oracle.leaving(self.node).collect();
        if steps.iter().any(&relevant) {
            steps.retain(relevant);
        }
        let last = self.events.iter().rev().find_map(|event| match *event {
            Event::Seen(action, before) if action != QUIESCENCE => Some((action, before)),
            _ => None,
        });
        if let Some((action, before)) = last.filter(|_| steps.is_empty()) {
            steps.extend(self.oracle.leaving(before).filter(|step| step.action == action));
        }
        let variant = &self.oracle.variant;
        let line = |step: Transition| {
            let absent = if variant.enables(step) { "" } else { " (not in this product)" };
            format!("{}: {}{absent}", listed(variant.model.locations(step.id), 4), variant.model.show(step))
        };
        steps.into_iter().take(6).map(line).collect()
    }
}
