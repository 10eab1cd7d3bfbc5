//! Taking a system through one test, as "Running a test" in `docs/running.md` defines it.

use super::judge::{Event, Halt, Judge};
use super::oracle::QUIESCENCE;
use super::{Deviation, Verdict};
use crate::model::{Action, ActionId, ActionKind};
use crate::suite::{Ending, Test};

impl Judge<'_, '_> {
    /// Runs a test that applies, on a system that was just reset. `Ok` is a pass.
    pub fn perform(&mut self, test: &Test) -> Result<(), Halt> {
        let mut last = QUIESCENCE;
        for step in &test.trace {
            last = step.action().and_then(|action| self.id(action)).unwrap_or(QUIESCENCE);
            self.step(last)?;
        }
        let mut named: Vec<_> = test.ending.actions().iter().filter_map(|action| self.id(action)).collect();
        named.sort_unstable();
        named.dedup();
        let has_observed = match test.ending {
            Ending::Open => false,
            Ending::Refuses(_) => self.refusal(&named)?,
            Ending::Ready(_) => self.readiness(&named).map(|()| false)?,
        };
        if !has_observed && self.oracle.kind(last) == ActionKind::Input {
            self.observe()?;
        }
        Ok(())
    }

    fn id(&self, action: &Action) -> Option<ActionId> {
        self.oracle.variant.model.action_id(action)
    }

    fn step(&mut self, wanted: ActionId) -> Result<(), Halt> {
        match self.oracle.kind(wanted) {
            ActionKind::Plain if self.offer(wanted)? => Ok(()),
            ActionKind::Input if self.input(wanted)? => Ok(()),
            ActionKind::Input => Err(self.not_taken(wanted)),
            ActionKind::Output | ActionKind::Internal if self.observe()? == wanted => Ok(()),
            _ => Err(self.strayed(self.spell(wanted))),
        }
    }

    /// Offers the plain actions, then gives the inputs, then observes if there are inputs or
    /// outputs. Says whether it observed.
    fn refusal(&mut self, refused: &[ActionId]) -> Result<bool, Halt> {
        let (plain, mut marked): (Vec<_>, Vec<_>) =
            refused.iter().partition(|&&action| self.oracle.kind(action) == ActionKind::Plain);
        for action in plain {
            if self.offer(action)? {
                return Err(self.strayed(self.spell_event(Event::Refused(action))));
            }
        }
        if marked.is_empty() {
            return Ok(false);
        }
        let (node, mut may_have_moved) = (self.node, false);
        marked.retain(|&action| self.oracle.kind(action) == ActionKind::Input);
        for input in marked {
            let taken = self.system.input(self.action(input).name())?;
            may_have_moved |= taken && self.oracle.node(node).allows(input);
            self.events.push(if taken { Event::Ignored(input) } else { Event::NotTaken(input) });
        }
        let response = match self.observe() {
            Err(Halt::Verdict(Verdict::Failed, _, deviation)) if may_have_moved => {
                let message = "the system did not ignore an input, and the model also lets it take that";
                return Err(Halt::Verdict(Verdict::Inconclusive, message.into(), deviation));
            }
            response => response?,
        };
        let shows = |ready: &Vec<ActionId>| {
            let is_quiet = || !ready.iter().any(|&action| self.oracle.is_response(action));
            let responds = if response == QUIESCENCE { is_quiet() } else { ready.contains(&response) };
            responds && !ready.iter().any(|action| refused.contains(action))
        };
        if self.oracle.node(node).readies.iter().any(shows) {
            return Ok(true);
        }
        Err(self.strayed("a refusal".into()))
    }

    fn readiness(&mut self, wanted: &[ActionId]) -> Result<(), Halt> {
        let message = match self.ready()? {
            Some(ready) if ready == wanted => return Ok(()),
            Some(ready) => format!("the system is {}, which the model also allows", self.spell_ready(&ready)),
            None => "the test ends in a ready set, and the adapter does not support `enabled`".into(),
        };
        Err(Halt::Verdict(Verdict::Inconclusive, message, None))
    }

    /// The last event is one that the model allows, but not the `wanted` one.
    fn strayed(&self, wanted: String) -> Halt {
        let deviation = self.last_event(wanted.clone());
        let message = format!("the test needs {wanted}, but the model also allows {}", deviation.observed);
        Halt::Verdict(Verdict::Inconclusive, message, Some(deviation))
    }

    pub fn not_taken(&self, input: ActionId) -> Halt {
        let message = format!("the system could not take the input {}", self.action(input));
        let mut deviation = self.last_event(self.spell(input));
        deviation.allowed.truncate(1);
        Halt::Verdict(Verdict::Inconclusive, message, Some(deviation))
    }

    fn last_event(&self, wanted: String) -> Box<Deviation> {
        let mut steps: Vec<_> = self.events.iter().map(|&event| self.spell_event(event)).collect();
        let observed = steps.pop().unwrap_or_default();
        Box::new(Deviation {
            steps,
            allowed: vec![wanted, observed.clone()],
            observed,
            ..Deviation::default()
        })
    }
}
