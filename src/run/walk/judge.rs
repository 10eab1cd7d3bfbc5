//! Judging each step of a walk as it happens.
//!
//! A step fails if no state that the trace so far can lead to allows it. Refusals in a row are judged
//! together, as one refusal set, and say nothing about the steps after them. So a system fails only if it
//! breaks weak failures or ioco.

use super::coverage::Coverage;
use crate::Result;
use crate::model::walker::{Move, StateSet};
use crate::model::{ActionId, ActionKind};
use crate::run::driver::{Driver, Event, Halt};
use crate::run::lines::Violation;
use crate::run::oracle::{NodeId, Oracle};
use crate::suite::procedure::{Reaction, Stimulus};
use crate::suite::{Ending, Test};

/// A node of the oracle, which stays apart from those of other generations.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub generation: usize,
    pub node: NodeId,
}

/// A stimulus, and where it was applied.
#[derive(Clone, Copy)]
pub(super) struct Applied {
    pub place: Place,
    pub stimulus: Stimulus,
}

/// A walk from a reset to a failure.
pub(super) struct Failure {
    /// The last one showed the failure.
    pub path: Vec<Applied>,
    pub halt: Halt,
    /// It applies to the product, and fails on a system that does the same again.
    pub test: Test,
}

pub(super) struct Judge<'s, 'm> {
    pub oracle: Oracle<'m>,
    pub driver: Driver<'s>,
    pub coverage: Coverage,
    pub node: NodeId,
    /// The stimuli since the last reset.
    path: Vec<Applied>,
    /// The event that the system is answering, as in [`Violation`], and the node that it left.
    cause: Option<(usize, NodeId)>,
    /// The node's states that explain the refusals since the last move, if those have ruled any out.
    refusing: Option<StateSet>,
}

impl<'s, 'm> Judge<'s, 'm> {
    pub fn new(oracle: Oracle<'m>, driver: Driver<'s>) -> Self {
        let coverage = Coverage::new(&oracle);
        Self { oracle, driver, coverage, node: NodeId::START, path: Vec::new(), cause: None, refusing: None }
    }

    pub fn reset(&mut self) -> Result<(), Halt> {
        self.node = NodeId::START;
        self.path.clear();
        self.cause = None;
        self.refusing = None;
        self.driver.reset()
    }

    /// Applies `stimulus`, which must not be an input that the model lacks here, and judges the reaction.
    #[inline]
    pub fn apply(&mut self, stimulus: Stimulus) -> Result<(), Halt> {
        let Oracle { product, nodes, generation, .. } = &mut self.oracle;
        self.path.push(Applied { place: Place { generation: *generation, node: self.node }, stimulus });
        let reaction = self.driver.apply(stimulus, product, nodes[self.node.index()].moves())?;
        let is_allowed = match (stimulus, &reaction) {
            (_, &Reaction::Did(next)) => self.follow(next)?,
            (Stimulus::Input(input), _) => return self.input_not_taken(input),
            (_, &Reaction::Refused(action)) => self.refuse(action)?,
            (_, Reaction::Ready(_) | Reaction::Unknown) => false,
        };
        if is_allowed { Ok(()) } else { Err(self.violation(stimulus, &reaction)?) }
    }

    /// Makes the move `next` if the model allows it, and says whether it does.
    #[inline]
    fn follow(&mut self, next: Move) -> Result<bool> {
        let Some(edge) = self.oracle.node(self.node).edge(next) else { return Ok(false) };
        // A restart keeps the moves of a node and their order.
        let generation = self.oracle.generation;
        let source = self.oracle.restart_if_large(self.node)?;
        self.node = self.oracle.target(source, edge)?;
        if !std::mem::replace(&mut self.oracle.nodes[source.index()].edges[edge].was_taken, true) {
            self.coverage.add_move(&self.oracle, source, next, self.node);
        }
        if self.oracle.generation != generation {
            self.cause = None;
        }
        if next
            .is_some_and(|action| self.cause.is_none() || self.oracle.graph().action(action).is_refusable())
        {
            self.cause = Some((self.driver.events.len(), source));
        }
        self.refusing = None;
        self.driver.events.push(Event::Did(next));
        Ok(true)
    }

    /// Notes that `action` was refused if the model allows that, and says whether it does.
    fn refuse(&mut self, action: ActionId) -> Result<bool> {
        let node = &self.oracle.nodes[self.node.index()];
        if node.allows(Some(action)) {
            let candidates = self.refusing.as_ref().unwrap_or(&node.states);
            let refusing =
                self.oracle.product.walker().after_reaction(candidates, &Reaction::Refused(action))?;
            if refusing.is_empty() {
                return Ok(false);
            }
            self.refusing = Some(refusing);
        }
        self.driver.events.push(Event::Refused(action));
        Ok(true)
    }

    fn input_not_taken(&mut self, input: ActionId) -> Result<(), Halt> {
        let states = &self.oracle.nodes[self.node.index()].states;
        if self.oracle.product.walker().must_take(states, input)? {
            return Err(self.driver.not_taken(self.oracle.graph(), input));
        }
        self.driver.events.push(Event::NotTaken(input));
        Ok(())
    }

    #[cold]
    fn violation(&mut self, stimulus: Stimulus, reaction: &Reaction) -> Result<Halt> {
        let Oracle { product, nodes, .. } = &mut self.oracle;
        let states = &nodes[self.node.index()].states;
        let cause = self.cause.map(|(event, source)| (event, &nodes[source.index()].states));
        self.driver.failure(product, &Violation { stimulus, reaction, states, cause })
    }

    /// The walk since the last reset, in which `stimulus` has just led to `halt`.
    pub fn failure(&mut self, stimulus: Stimulus, halt: Halt) -> Result<Failure> {
        let node = &self.oracle.nodes[self.node.index()];
        let has_stable_state = !self.oracle.product.walker().refusing(&node.states, |_| false)?.is_empty();
        let graph = self.oracle.graph();
        let mut trace = Vec::new();
        for event in &self.driver.events {
            if let Event::Did(next) = *event {
                trace.push(next);
            }
        }
        let mut ending = Ending::Open;
        match stimulus {
            Stimulus::Offer(action) if node.allows(Some(action)) => trace.push(Some(action)),
            Stimulus::Offer(action) if has_stable_state => {
                ending = Ending::Refuses(vec![graph.action(action).clone()]);
            }
            _ => {
                let is_response =
                    |next: &Move| next.is_none_or(|it| graph.action(it).kind() == ActionKind::Output);
                trace.extend(node.moves().find(is_response));
            }
        }
        let test = Test::new(trace.into_iter().map(|next| self.oracle.step(next)), ending);
        Ok(Failure { path: self.path.clone(), halt, test })
    }
}
