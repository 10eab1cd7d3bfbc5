//! What a tester can do to a system, and how a model can react to that.
//!
//! A model allows just the reactions that it could show itself. So the same functions serve a model
//! that judges a system, and a model that stands for the system.

use crate::Result;
use crate::model::walker::{Move, ProductWalker, Reading, StateSet, Walker};
use crate::model::{ActionId, ActionKind, StateGraph};

/// What a tester can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stimulus {
    /// Offer a plain action.
    Offer(ActionId),
    /// Give an input.
    Input(ActionId),
    /// Wait for an output.
    Observe,
    /// Ask which actions are enabled.
    AskEnabled,
}

/// What a system does in answer to a [`Stimulus`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reaction {
    /// It accepts the plain action, takes the input, gives an output or stays quiescent.
    Did(Move),
    /// It refuses the plain action, or does not take the input.
    Refused(ActionId),
    /// It enables just these actions, which are sorted.
    Ready(Vec<ActionId>),
    /// It names an action that the model does not have.
    Unknown,
}

impl Stimulus {
    /// What to do so that `next` may happen.
    #[inline]
    pub fn towards(next: Move, graph: &StateGraph) -> Self {
        let Some(action) = next else { return Self::Observe };
        match graph.action(action).kind() {
            ActionKind::Plain => Self::Offer(action),
            ActionKind::Input => Self::Input(action),
            ActionKind::Output | ActionKind::Internal => Self::Observe,
        }
    }

    /// Whether a transition with `action`, which is of this `kind`, is a reaction to the stimulus.
    #[inline]
    pub fn awaits(self, action: ActionId, kind: ActionKind) -> bool {
        match self {
            Self::Offer(own) | Self::Input(own) => action == own,
            Self::Observe => kind == ActionKind::Output,
            Self::AskEnabled => false,
        }
    }
}

impl ProductWalker<'_, '_> {
    /// All reactions that the product can show to `stimulus` in `states`, in order.
    pub(crate) fn reactions(&mut self, states: &StateSet, stimulus: Stimulus) -> Result<Vec<Reaction>> {
        let mut reactions = Vec::new();
        match stimulus {
            Stimulus::Offer(action) | Stimulus::Input(action) => {
                if self.enabling(states, action)? {
                    reactions.push(Reaction::Did(Some(action)));
                }
                if !self.resting_without(states, |own| own == action)?.is_empty() {
                    reactions.push(Reaction::Refused(action));
                }
            }
            Stimulus::Observe => reactions.extend(self.responses(states)?.into_keys().map(Reaction::Did)),
            Stimulus::AskEnabled => {
                for ready in self.ready_sets(states)? {
                    reactions.push(Reaction::Ready(ready.actions.into_keys().collect()));
                }
                reactions.sort_unstable();
                reactions.dedup();
            }
        }
        Ok(reactions)
    }

    /// Where the product can be once it has shown `reaction` in `states`: nowhere, if it cannot show it.
    pub(crate) fn after_reaction(&mut self, states: &StateSet, reaction: &Reaction) -> Result<StateSet> {
        match reaction {
            Reaction::Did(next) => self.after(states, *next),
            Reaction::Refused(action) => self.resting_without(states, |own| own == *action),
            Reaction::Ready(actions) => {
                let mut ready_sets = self.ready_sets(states)?;
                ready_sets.retain(|ready| ready.actions.keys().eq(actions));
                let resting = self.gather(ready_sets.iter().map(|ready| (ready.state, true)).collect())?;
                self.close(resting)
            }
            Reaction::Unknown => Ok(StateSet::default()),
        }
    }

    /// Whether a correct system is sure to take `input` in `states`.
    pub(crate) fn must_take(&mut self, states: &StateSet, input: ActionId) -> Result<bool> {
        Ok(!self.missing(states, input)?)
    }
}

impl<R: Reading> Walker<'_, '_, R> {
    /// The products that need not take `input` in `states`: they can refuse it, or give an output first.
    pub(crate) fn missing(&mut self, states: &StateSet<R::Set>, input: ActionId) -> Result<R::Set> {
        let refusing = self.resting_without(states, |own| own == input)?;
        let (refusing, giving) = (self.products(&refusing)?, self.giving_output(states)?);
        self.reading.or(refusing, giving)
    }

    /// The products that can give an output in `states`.
    pub(super) fn giving_output(&mut self, states: &StateSet<R::Set>) -> Result<R::Set> {
        let (graph, mut giving) = (self.explorer.graph(), R::NONE);
        for (state, products) in states.iter() {
            for step in graph.spontaneous(state) {
                if step.action != ActionId::TAU {
                    let taking = self.reading.and(products, self.reading.follows(step))?;
                    giving = self.reading.or(giving, taking)?;
                }
            }
        }
        Ok(giving)
    }
}
