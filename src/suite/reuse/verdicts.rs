//! The verdicts that a test can have when one model is the system and another judges it.
//!
//! The invariant: a position of the test's [`Procedure`] is pending with exactly the states in which the
//! system can arrive there. It holds because every reaction leads to a later position, so all ways into
//! the earliest pending one have been followed.

use std::collections::BTreeMap;
use std::fmt;

use crate::model::walker::{ProductWalker, StateSet};
use crate::model::{ActionId, StateGraph};
use crate::suite::Test;
use crate::suite::procedure::{Judgement, Position, Procedure, Reaction, Stimulus};
use crate::suite::script::ABSENT;
use crate::{Limit, Result};

#[derive(Clone, Copy)]
enum Verdict {
    Pass,
    Inconclusive,
    Fail,
    /// The system takes `tau` steps for ever, and so may never answer.
    Hang,
}

/// When a verdict is possible. A model does not say when its outputs come, and a pass must stand for a
/// pass whichever kind of system is run, so the two kinds are kept apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Possible {
    #[default]
    Never,
    /// Only if an output can come before the test's next input or offer.
    ByEarlyOutput,
    /// Also if the system gives outputs only when the test waits for them.
    Anyway,
}

/// A set of possible verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::suite) struct Verdicts([Possible; 4]);

impl Verdicts {
    /// What `test`, which applies to `judge`, can yield on `system`.
    pub fn of(judge: &mut ProductWalker, system: &mut ProductWalker, test: &Test) -> Result<Self> {
        let procedure = Procedure::new(judge, test, true)?;
        let (mut verdicts, mut visits) = (Self::default(), 0);
        let mut pending = BTreeMap::from([(Position::START, system.start(true)?)]);
        while let Some((position, states)) = pending.pop_first() {
            Limit::Orders.check(pending.len())?;
            visits += 1;
            judge.explorer.limits().tick(visits)?;
            let Some(instruction) = procedure.instruction(&position) else {
                verdicts.add(Verdict::Pass, Possible::Anyway);
                continue;
            };
            let stimulus = for_system(instruction.stimulus(), judge.graph(), system.graph());
            if !system.trapped(&states, |action, kind| stimulus.awaits(action, kind))?.is_empty() {
                verdicts.add(Verdict::Hang, Possible::Anyway);
            }
            if matches!(stimulus, Stimulus::Offer(_) | Stimulus::Input(_)) {
                verdicts.add_early_outputs(judge, procedure.states_at(&position), system, &states)?;
            }
            for reaction in system.reactions(&states, stimulus)? {
                let seen = for_judge(&reaction, judge.graph(), system.graph());
                match procedure.judge(judge, &position, &seen)? {
                    Judgement::Continue(next) => {
                        let mut arriving = system.after_reaction(&states, &reaction)?;
                        if let Some(known) = pending.get(&next) {
                            arriving = system.gather(known.iter().chain(arriving.iter()).collect())?;
                        }
                        pending.insert(next, arriving);
                    }
                    Judgement::Inconclusive(_) => verdicts.add(Verdict::Inconclusive, Possible::Anyway),
                    Judgement::Fail => verdicts.add(Verdict::Fail, Possible::Anyway),
                }
            }
        }
        Ok(verdicts)
    }

    /// An output that the test does not wait for is never a wanted one.
    fn add_early_outputs(
        &mut self,
        judge: &mut ProductWalker,
        judge_states: &StateSet,
        system: &mut ProductWalker,
        system_states: &StateSet,
    ) -> Result<()> {
        for output in system.responses(system_states)?.into_keys().flatten() {
            let output = translated(output, system.graph(), judge.graph());
            let is_allowed = judge.enabling(judge_states, output)?;
            self.add(if is_allowed { Verdict::Inconclusive } else { Verdict::Fail }, Possible::ByEarlyOutput);
        }
        Ok(())
    }

    fn add(&mut self, verdict: Verdict, possible: Possible) {
        let known = &mut self.0[verdict as usize];
        *known = possible.max(*known);
    }

    pub fn can_pass(self) -> bool {
        self.0[Verdict::Pass as usize] == Possible::Anyway
    }
}

/// The number that an action of one graph has in another, or [`ABSENT`].
fn translated(action: ActionId, from: &StateGraph, to: &StateGraph) -> ActionId {
    from.actions().get(action.index()).and_then(|action| to.action_id(action)).unwrap_or(ABSENT)
}

fn for_system(stimulus: Stimulus, judge: &StateGraph, system: &StateGraph) -> Stimulus {
    match stimulus {
        Stimulus::Offer(action) => Stimulus::Offer(translated(action, judge, system)),
        Stimulus::Input(input) => Stimulus::Input(translated(input, judge, system)),
        Stimulus::Observe | Stimulus::AskEnabled => stimulus,
    }
}

fn for_judge(reaction: &Reaction, judge: &StateGraph, system: &StateGraph) -> Reaction {
    let translated = |action| translated(action, system, judge);
    match reaction {
        Reaction::Did(next) => Reaction::Did(next.map(translated)),
        Reaction::Refused(action) => Reaction::Refused(translated(*action)),
        Reaction::Ready(actions) => {
            let mut actions = Vec::from_iter(actions.iter().copied().map(translated));
            actions.sort_unstable();
            Reaction::Ready(actions)
        }
        Reaction::Unknown => Reaction::Unknown,
    }
}

impl fmt::Display for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Vec::new();
        for (verb, possible) in ["pass", "be inconclusive", "fail", "hang"].into_iter().zip(self.0) {
            match possible {
                Possible::Never => {}
                Possible::ByEarlyOutput => words.push(format!("{verb} by an early output")),
                Possible::Anyway => words.push(verb.to_owned()),
            }
        }
        write!(f, "can {}{}", if words.len() == 1 { "only " } else { "" }, words.join(" or "))
    }
}
