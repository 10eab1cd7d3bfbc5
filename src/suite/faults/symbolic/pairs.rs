//! The right model and one faulty model side by side, as relations between sets of pairs of their states.
//!
//! The faulty model leads, and the right one follows: by a step with the same label, or else by hidden steps up to
//! one. The invariant: if a trace leads the faulty model to a state, then that state is paired with one that the trace
//! leads the right model to, unless a pair on the way has shown a difference or a doubt. A test fails only where *no*
//! such state of the right model allows what it sees. So if no pair shows either, the fault is equivalent.
//!
//! The converse holds if the right model is deterministic. Otherwise another of its states may allow what one pair
//! shows, and only a simulation of the trace can tell.

use super::twins::Twins;
use crate::Result;
use crate::suite::cover::pacing::Pacing;
use crate::symbolic::{Direction, Relation, Relations, States};

/// The number of each relation that adds nothing to a trace.
pub(super) const HIDDEN: usize = usize::MAX;

/// What a relation stands for. All but the first three change nothing, and only test for a set of pairs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// An output or a hidden step.
    Spontaneous,
    /// A plain action, or an input, which the faulty model may ignore.
    Stimulus,
    /// The faulty model alone takes an input that the right one ignores.
    UnexpectedInput,
    /// The right model needs hidden steps before it can follow.
    Behind,
    WrongResponse,
    WrongRefusal,
    WrongAcceptance,
    /// The pairs may miss something that follows.
    Doubt,
}

pub(super) struct Pairs<'t, 'm> {
    pub twins: &'t Twins<'m>,
    /// The steps, with and without regard to races. The last of each are the right model's hidden steps.
    paced: [Move; 3],
    unpaced: [Move; 2],
    /// The test for pairs in which a stimulus races with nothing.
    quiescent: Relations,
    wrong_responses: Relations,
    wrong_refusals: Relations,
    wrong_acceptances: Relations,
    unexpected_inputs: Relations,
    faulty_hidden: Relations,
    pub doubts: Relations,
}

/// Steps that start only where one of some tests holds. To build the tests into the relations would make each depend
/// on all components, which undoes saturation.
#[derive(Clone)]
pub(super) struct Move {
    tests: Option<Relations>,
    pub relations: Relations,
}

impl Move {
    pub fn image(&self, pairs: &States, direction: Direction) -> Result<States> {
        match direction {
            _ if self.relations.iter().next().is_none() => Ok(pairs.diagrams().constant(false)),
            Direction::Forwards => self.relations.image(&self.allowed(pairs.clone())?, direction),
            Direction::Backwards => self.allowed(self.relations.image(pairs, direction)?),
        }
    }

    /// Those of `pairs` in which its steps may start.
    pub fn allowed(&self, pairs: States) -> Result<States> {
        match &self.tests {
            Some(tests) => passing(tests, &pairs),
            None => Ok(pairs),
        }
    }
}

/// Those of `pairs` for which one of `tests` holds.
pub(super) fn passing(tests: &Relations, pairs: &States) -> Result<States> {
    tests.image(pairs, Direction::Forwards)
}

impl<'t, 'm> Pairs<'t, 'm> {
    /// Each of the `relations` has its role and its number.
    pub fn new(
        twins: &'t Twins<'m>,
        relations: &[(Role, usize, Relation)],
        faulty_hidden: Relations,
    ) -> Result<Self> {
        let encoding = &twins.right.encoding;
        let with = |roles: &[Role]| {
            let own = relations.iter().filter(|(role, ..)| roles.contains(role));
            Relations::new(own.map(|(_, number, relation)| (*number, relation.clone())), encoding)
        };
        let quiescent =
            Relations::new([(HIDDEN, twins.staying.starting_in(&twins.right_rest.quiescent)?)], encoding);
        let free = |roles: &[Role]| Move { tests: None, relations: with(roles) };
        let stimuli = Move { tests: Some(quiescent.clone()), relations: with(&[Role::Stimulus]) };
        let catching_up =
            Move { tests: Some(with(&[Role::Behind])), relations: twins.right_rest.hidden.clone() };
        Ok(Self {
            twins,
            paced: [free(&[Role::Spontaneous]), stimuli, catching_up.clone()],
            unpaced: [free(&[Role::Spontaneous, Role::Stimulus]), catching_up],
            quiescent,
            wrong_responses: with(&[Role::WrongResponse]),
            wrong_refusals: with(&[Role::WrongRefusal]),
            wrong_acceptances: with(&[Role::WrongAcceptance]),
            unexpected_inputs: with(&[Role::UnexpectedInput]),
            faulty_hidden,
            doubts: with(&[Role::Doubt]),
        })
    }

    pub fn moves(&self, pacing: Pacing) -> &[Move] {
        if pacing == Pacing::AtOnce { &self.unpaced } else { &self.paced }
    }

    /// Where one step leads from `pairs`, or from where one leads to them.
    pub fn image(&self, pairs: &States, pacing: Pacing, direction: Direction) -> Result<States> {
        let images = self.moves(pacing).iter().map(|it| it.image(pairs, direction));
        pairs.diagrams().any(images.collect::<Result<Vec<_>>>()?)
    }

    /// The initial pair, in all products.
    pub fn initial(&self) -> Result<States> {
        self.twins.right.initial.and(&self.twins.copy.initial)
    }

    /// The pairs that traces lead to from these `pairs`.
    pub fn reachable(&self, mut pairs: States) -> Result<States> {
        let [steps, catching_up] = &self.unpaced;
        loop {
            let closed =
                steps.relations.reach(&pairs, &self.twins.right.everything(), Direction::Forwards)?;
            pairs = closed.or(&catching_up.image(&closed, Direction::Forwards)?)?;
            if pairs == closed {
                return Ok(pairs);
            }
        }
    }

    fn allowing_stimuli(&self, pairs: &States, pacing: Pacing) -> Result<States> {
        if pacing == Pacing::AtOnce { Ok(pairs.clone()) } else { passing(&self.quiescent, pairs) }
    }

    /// Those of `pairs` in which the faulty model can fail a test.
    pub fn failing(&self, pairs: &States, pacing: Pacing) -> Result<States> {
        self.failing_a_step(pairs, pacing)?.or(&self.failing_a_refusal(pairs, pacing)?)
    }

    /// Those of `pairs` in which it can fail the next step of a trace.
    pub fn failing_a_step(&self, pairs: &States, pacing: Pacing) -> Result<States> {
        let refusing = passing(&self.wrong_refusals, &self.allowing_stimuli(pairs, pacing)?)?;
        passing(&self.wrong_responses, pairs)?.or(&refusing)
    }

    /// Those of `pairs` in which it can fail a refusal, which ends a test.
    pub fn failing_a_refusal(&self, pairs: &States, pacing: Pacing) -> Result<States> {
        let (pairs, everything) = (self.allowing_stimuli(pairs, pacing)?, self.twins.right.everything());
        let after_input = self.unexpected_inputs.image(&pairs, Direction::Forwards)?;
        let after_input = self.faulty_hidden.reach(&after_input, &everything, Direction::Forwards)?;
        let responding = passing(&self.wrong_responses, &after_input)?;
        let responding = self.faulty_hidden.reach(&responding, &after_input, Direction::Backwards)?;
        let taking = self.unexpected_inputs.image(&responding, Direction::Backwards)?.and(&pairs)?;
        passing(&self.wrong_acceptances, &pairs)?.or(&taking)
    }
}
