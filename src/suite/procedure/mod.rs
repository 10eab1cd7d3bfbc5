//! How a test is run: what the tester does next, and what each reaction of the system means.
//!
//! This is the only definition of that. `run` puts a real system through it, `emit` writes it out as
//! code, and `reuse` puts a model of the implementation through it, along all of its choices at once.
//!
//! A reaction is *wanted* if it is part of the test's observation, and *allowed* if the model can show it
//! after the steps so far. A wanted reaction lets the test go on, another allowed one makes it
//! inconclusive, and any other fails it.
//!
//! | part of a test | instructions |
//! |---|---|
//! | a plain action | offer it |
//! | an input | give it |
//! | an output, or quiescence | observe |
//! | a refusal | offer its plain actions, give its inputs, and observe if it has inputs or outputs |
//! | a ready set | ask what is enabled |
//! | the end, if the last step is an input | observe, unless the refusal did |
//!
//! Within a burst of outputs, each one that is still owed is wanted, if the model allows it after those that
//! really came. The last one is wanted only if the model can then be in the same states as in the test's order.
//!
//! Whoever runs a procedure learns the next [`Position`] only from [`Procedure::judge`], and so does not
//! depend on there being a single way through it.

mod judge;
mod orders;
mod race;
mod reaction;

use std::collections::BTreeMap;

pub(crate) use judge::{Doubt, Judgement, Position};
pub(crate) use orders::{Orders, bursts};
pub(crate) use race::RACE;
pub(crate) use reaction::{Reaction, Stimulus};

use super::script::{End, Script};
use super::{Step, Test};
use crate::Result;
use crate::model::walker::{Move, Reading, ReadySet, StateSet, Walker};
use crate::model::{Action, ActionId, ActionKind};

/// A test, with all that a model says about each of its steps. `S` is a set of products, or `bool` if
/// there is just one.
pub(crate) struct Procedure<S = bool> {
    /// One for each move of the trace, and then those of the ending.
    pub instructions: Vec<Instruction<S>>,
    pub moves: Vec<Move>,
    /// Where the model can be after each number of moves, from 0.
    pub states: Vec<StateSet<S>>,
}

/// One stimulus with the reactions that are wanted, and the products that allow others.
pub(crate) enum Instruction<S> {
    ExpectAcceptance {
        action: ActionId,
        may_refuse: S,
    },
    ExpectRefusal {
        action: ActionId,
        may_accept: S,
    },
    /// An input that is not taken is never a failure, since an output may have come first.
    GiveInput {
        input: ActionId,
    },
    /// The input should have no effect, which only the response can show.
    GiveIgnoredInput {
        input: ActionId,
        may_take: S,
    },
    /// The allowed responses include the wanted ones.
    ExpectResponse {
        wanted: BTreeMap<Move, S>,
        allowed: BTreeMap<Move, S>,
    },
    /// The allowed ready sets include the wanted one.
    ExpectReadySet {
        wanted: Vec<ActionId>,
        allowed: Vec<ReadySet<S>>,
    },
}

impl<S: Copy + Eq> Procedure<S> {
    /// The procedure of `test` in `products`, to which it applies.
    pub fn new<R: Reading<Set = S>>(walker: &mut Walker<R>, test: &Test, products: S) -> Result<Self> {
        let Script { moves, end } = Script::compile(test, walker.explorer);
        let (mut instructions, mut earlier) = (Vec::new(), Vec::new());
        let mut states = walker.start(products)?;
        for (done, (step, &next)) in test.trace.iter().zip(&moves).enumerate() {
            walker.explorer.limits().tick(done)?;
            instructions.push(match next.zip(kind_of(step)) {
                Some((action, ActionKind::Plain)) => {
                    let refusing = walker.resting_without(&states, |own| own == action)?;
                    Instruction::ExpectAcceptance { action, may_refuse: walker.products(&refusing)? }
                }
                Some((input, ActionKind::Input)) => Instruction::GiveInput { input },
                _ => Instruction::ExpectResponse {
                    wanted: BTreeMap::from([(next, products)]),
                    allowed: walker.responses(&states)?,
                },
            });
            let after = walker.after(&states, next)?;
            earlier.push(std::mem::replace(&mut states, after));
        }

        let ending = match end {
            End::Open => Vec::new(),
            End::Refuses(_) => refusal(walker, &states, test.ending.actions())?,
            End::Ready(wanted) => {
                vec![Instruction::ExpectReadySet { wanted, allowed: walker.ready_sets(&states)? }]
            }
        };
        let observes = matches!(ending.last(), Some(Instruction::ExpectResponse { .. }));
        instructions.extend(ending);
        if !observes && test.trace.last().and_then(kind_of) == Some(ActionKind::Input) {
            let allowed = walker.responses(&states)?;
            instructions.push(Instruction::ExpectResponse { wanted: allowed.clone(), allowed });
        }
        earlier.push(states);
        Ok(Self { instructions, moves, states: earlier })
    }
}

fn kind_of(step: &Step) -> Option<ActionKind> {
    step.action().map(Action::kind)
}

/// The instructions that show that a system in `states` refuses all of `actions`.
fn refusal<R: Reading>(
    walker: &mut Walker<R>,
    states: &StateSet<R::Set>,
    actions: &[Action],
) -> Result<Vec<Instruction<R::Set>>> {
    let mut refused = Vec::new();
    for action in actions.iter().filter_map(|action| walker.explorer.action_id(action)) {
        if !refused.contains(&action) {
            refused.push(action);
        }
    }
    // The order can matter, so it must not depend on what an explorer happened to find first. It is that
    // of the model if the model lists its actions, and else that of the test.
    if walker.graph().model().is_flat() {
        refused.sort_unstable();
    }
    let of_kind = |kind| {
        Vec::from_iter(refused.iter().copied().filter(|&action| walker.graph().action(action).kind() == kind))
    };
    let (plain, inputs) = (of_kind(ActionKind::Plain), of_kind(ActionKind::Input));

    let mut instructions = Vec::new();
    for &action in &plain {
        instructions
            .push(Instruction::ExpectRefusal { action, may_accept: walker.enabling(states, action)? });
    }
    for input in inputs {
        instructions.push(Instruction::GiveIgnoredInput { input, may_take: walker.enabling(states, input)? });
    }
    if plain.len() < refused.len() {
        let refusing = walker.resting_without(states, |action| refused.contains(&action))?;
        let (wanted, allowed) = (walker.responses(&refusing)?, walker.responses(states)?);
        instructions.push(Instruction::ExpectResponse { wanted, allowed });
    }
    Ok(instructions)
}

impl<S> Instruction<S> {
    pub fn stimulus(&self) -> Stimulus {
        match *self {
            Self::ExpectAcceptance { action, .. } | Self::ExpectRefusal { action, .. } => {
                Stimulus::Offer(action)
            }
            Self::GiveInput { input } | Self::GiveIgnoredInput { input, .. } => Stimulus::Input(input),
            Self::ExpectResponse { .. } => Stimulus::Observe,
            Self::ExpectReadySet { .. } => Stimulus::AskEnabled,
        }
    }
}
