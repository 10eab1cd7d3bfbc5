//! Applying stimuli to a system, and remembering what happened since its last reset.

use super::control::Abort;
use super::product::ProductModel;
use super::{Deviation, System, Timeouts, Verdict};
use crate::Error;
use crate::model::walker::Move;
use crate::model::{ActionId, ActionKind, StateGraph};
use crate::suite::procedure::{Reaction, Stimulus};

/// Why a test or a walk ends before it has passed.
#[derive(Clone)]
pub(super) enum Halt {
    Verdict {
        verdict: Verdict,
        message: String,
        deviation: Option<Box<Deviation>>,
    },
    Stopped,
    /// The run itself cannot go on, which says nothing about the system.
    Fatal(Error),
}

impl Halt {
    pub fn because(verdict: Verdict, message: impl Into<String>) -> Self {
        Self::Verdict { verdict, message: message.into(), deviation: None }
    }

    pub fn at(deviation: Deviation, verdict: Verdict, message: impl Into<String>) -> Self {
        Self::Verdict { verdict, message: message.into(), deviation: Some(deviation.into()) }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        if let Self::Verdict { verdict, .. } = self { Some(*verdict) } else { None }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

/// For the error of a [`System`].
impl From<Box<dyn std::error::Error + Send + Sync>> for Halt {
    fn from(cause: Box<dyn std::error::Error + Send + Sync>) -> Self {
        match cause.downcast::<Abort>().map(|abort| *abort) {
            Ok(Abort::Stopped) => Self::Stopped,
            Ok(Abort::Unusable(error)) => Self::Fatal(error),
            Err(cause) => Self::because(Verdict::Error, cause.to_string()),
        }
    }
}

/// Something that happened, and that the model allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Did(Move),
    Refused(ActionId),
    /// An input that the system took, and is to ignore.
    Ignored(ActionId),
    /// An input that the adapter could not give.
    NotTaken(ActionId),
}

pub(super) struct Driver<'s> {
    pub system: &'s mut dyn System,
    pub timeouts: Timeouts,
    /// Those since the last reset. Whoever judges a reaction adds it.
    pub events: Vec<Event>,
    /// The names in the last ready set or unknown output, as the system spelt them.
    pub last_names: Vec<String>,
}

impl<'s> Driver<'s> {
    pub fn new(system: &'s mut dyn System, timeouts: Timeouts) -> Self {
        Self { system, timeouts, events: Vec::new(), last_names: Vec::new() }
    }

    pub fn reset(&mut self) -> Result<(), Halt> {
        self.events.clear();
        Ok(self.system.reset()?)
    }

    /// The system's reaction to `stimulus`, in the terms of `product`. `allowed` are the moves that the
    /// model can make now, and may be just its responses.
    #[inline]
    pub fn apply(
        &mut self,
        stimulus: Stimulus,
        product: &mut ProductModel,
        allowed: impl Iterator<Item = Move>,
    ) -> Result<Reaction, Halt> {
        let graph = product.graph();
        let (action, is_taken) = match stimulus {
            Stimulus::Offer(action) => (action, self.system.offer(graph.action(action).name())?),
            Stimulus::Input(input) => (input, self.system.input(graph.action(input).name())?),
            Stimulus::Observe => return self.observe(product, allowed),
            Stimulus::AskEnabled => return self.ask_enabled(graph),
        };
        Ok(if is_taken { Reaction::Did(Some(action)) } else { Reaction::Refused(action) })
    }

    fn observe(
        &mut self,
        product: &mut ProductModel,
        allowed: impl Iterator<Item = Move>,
    ) -> Result<Reaction, Halt> {
        // An output that is allowed may be slow, and one that came late would be judged in the wrong state.
        let allows_output =
            allowed.flatten().any(|action| product.graph().action(action).kind() == ActionKind::Output);
        let timeout = if allows_output { self.timeouts.output } else { self.timeouts.quiescence };
        let Some(name) = self.system.observe(timeout)? else { return Ok(Reaction::Did(None)) };
        let Some(output) = product.find(&name, ActionKind::Output) else {
            self.last_names = vec![name];
            return Ok(Reaction::Unknown);
        };
        Ok(Reaction::Did(Some(output)))
    }

    fn ask_enabled(&mut self, graph: &StateGraph) -> Result<Reaction, Halt> {
        let Some(names) = self.system.enabled()? else {
            let message = "the test ends in a ready set, and the adapter does not support `enabled`";
            return Err(Halt::because(Verdict::Inconclusive, message));
        };
        self.last_names = names;
        Ok(ready_for(&self.last_names, graph))
    }
}

/// The reaction of a system that says that just the actions with these `names` are enabled. They may
/// lack their marks.
pub(super) fn ready_for(names: &[String], graph: &StateGraph) -> Reaction {
    let find =
        |name: &String| ["", "?", "!"].iter().find_map(|mark| graph.find_action(&format!("{name}{mark}")));
    let Some(mut actions) = names.iter().map(find).collect::<Option<Vec<_>>>() else {
        return Reaction::Unknown;
    };
    actions.sort_unstable();
    actions.dedup();
    Reaction::Ready(actions)
}
