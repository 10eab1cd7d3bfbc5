//! The verdicts that a test can have when one model is the system and another judges it.
//!
//! This follows the way in which a test is run, over all the system's choices at once.

use std::fmt;

use crate::model::silent::cut_off;
use crate::model::{ActionId, ActionKind, StateId};
use crate::suite::script::{End, Move, Script};
use crate::suite::view::View;

const PASS: u8 = 1;
const INCONCLUSIVE: u8 = 2;
const FAIL: u8 = 4;
/// The system takes `tau` steps for ever, and never answers.
const HANG: u8 = 8;

/// A set of possible verdicts. A model does not say when its outputs come, and a pass must stand
/// for a pass whichever kind of system is run, so both kinds are kept apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::suite) struct Verdicts {
    /// If the system shows outputs only when the test looks for them.
    prompted: u8,
    /// If an output can also come before the test's next input or offer.
    all: u8,
}

impl Verdicts {
    /// The script must be an observation of `judge`, and is in its terms.
    pub fn of(judge: &View, system: &View, script: &Script) -> Self {
        let (allowed, states) = (judge.start(), system.start());
        let mut run = Run { judge, system, allowed, states, found: Self::default() };
        script.moves.iter().for_each(|&next| run.step(next));
        let has_observed = match &script.end {
            End::Open => false,
            End::Refuses(actions) => run.refusal(actions),
            End::Ready(actions) => run.readiness(actions),
        };
        let last = script.moves.last().copied().flatten();
        if !has_observed && last.is_some_and(|action| run.kind(action) == ActionKind::Input) {
            run.observe(|run, response| if run.allows(response) { PASS } else { FAIL });
        } else if !has_observed && !run.states.is_empty() {
            run.note(PASS);
        }
        run.found
    }

    pub fn can_pass(self) -> bool {
        self.prompted & PASS != 0
    }
}

impl fmt::Display for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [(PASS, "pass"), (INCONCLUSIVE, "be inconclusive"), (FAIL, "fail"), (HANG, "hang")];
        let word = |&(bit, word): &(u8, &str)| match (self.prompted & bit, self.all & bit) {
            (_, 0) => None,
            (0, _) => Some(format!("{word} by an early output")),
            _ => Some(word.to_owned()),
        };
        let words: Vec<_> = words.iter().filter_map(word).collect();
        write!(f, "can {}{}", if words.len() == 1 { "only " } else { "" }, words.join(" or "))
    }
}

/// Something that the system does, in the judge's terms. `None` is an action that the judge lacks.
type Shown = Option<Move>;

struct Run<'r, 'a> {
    judge: &'r View<'a>,
    system: &'r View<'a>,
    /// Where the judge is, and where the system can be while the test goes as written.
    allowed: Vec<StateId>,
    states: Vec<StateId>,
    found: Verdicts,
}

impl Run<'_, '_> {
    fn note(&mut self, verdicts: u8) {
        self.found.prompted |= verdicts;
        self.found.all |= verdicts;
    }

    fn kind(&self, action: ActionId) -> ActionKind {
        self.judge.model.action(action).kind()
    }

    fn own(&self, action: ActionId) -> Option<ActionId> {
        self.system.model.action_id(self.judge.model.action(action))
    }

    fn judged(&self, own: ActionId) -> Option<ActionId> {
        self.judge.model.action_id(self.system.model.action(own))
    }

    fn allows(&self, shown: Shown) -> bool {
        shown.is_some_and(|next| !self.judge.after(&self.allowed, next).is_empty())
    }

    /// The verdict for something other than what the test needs.
    fn astray(&self, shown: Shown) -> u8 {
        if self.allows(shown) { INCONCLUSIVE } else { FAIL }
    }

    fn taking(&self, action: ActionId) -> Vec<StateId> {
        self.own(action).map(|own| self.system.after(&self.states, Some(own))).unwrap_or_default()
    }

    /// The system's stable states that lack `action`.
    fn refusing(&self, action: ActionId) -> Vec<StateId> {
        let own = self.own(action);
        let refuses = |&state: &StateId| self.system.lacks(state, |a| a == ActionId::TAU || Some(a) == own);
        self.states.iter().copied().filter(refuses).collect()
    }

    fn outputs(&self) -> Vec<Shown> {
        let steps = self.states.iter().flat_map(|&state| self.system.enabled(state));
        let outputs = steps.filter(|step| self.system.model.action(step.action).kind() == ActionKind::Output);
        outputs.map(|step| self.judged(step.action).map(Some)).collect()
    }

    /// Notes whether the system can be where it reaches neither a stable state nor an `awaited` action.
    fn wait(&mut self, awaited: impl Fn(ActionId) -> bool) {
        let system = self.system;
        let answers =
            |state| system.lacks(state, |action| action == ActionId::TAU) || !system.lacks(state, &awaited);
        if !cut_off(self.states.iter().copied(), |state| system.enabled(state), answers).is_empty() {
            self.note(HANG);
        }
    }

    /// Notes `verdict` for each response that the system can give.
    fn observe(&mut self, verdict: impl Fn(&Self, Shown) -> u8) {
        let model = self.system.model;
        self.wait(|action| model.action(action).kind() == ActionKind::Output);
        let quiet = (!self.system.after(&self.states, None).is_empty()).then_some(Some(None));
        let responses = self.outputs().into_iter().chain(quiet);
        self.note(responses.fold(0, |found, response| found | verdict(self, response)));
    }

    /// Before the test offers or gives `action`.
    fn prompt(&mut self, action: ActionId) {
        let own = self.own(action);
        self.wait(|other| Some(other) == own);
        self.found.all |= self.outputs().into_iter().fold(0, |found, output| found | self.astray(output));
    }

    fn step(&mut self, next: Move) {
        match next.filter(|&action| self.kind(action) != ActionKind::Output) {
            None => {
                self.observe(|run, response| if response == Some(next) { 0 } else { run.astray(response) })
            }
            Some(action) => {
                self.prompt(action);
                let end = End::Refuses(vec![action]);
                let may_refuse = || self.allowed.iter().any(|&state| self.judge.ends(state, &end));
                if !self.refusing(action).is_empty() {
                    let is_excused = self.kind(action) == ActionKind::Input || may_refuse();
                    self.note(if is_excused { INCONCLUSIVE } else { FAIL });
                }
            }
        }
        self.states =
            next.map_or_else(|| self.system.after(&self.states, None), |action| self.taking(action));
        self.allowed = self.judge.after(&self.allowed, next);
    }

    /// Offers the plain actions, gives the inputs, and observes if there are inputs or outputs.
    /// Says whether it observed.
    fn refusal(&mut self, refused: &[ActionId]) -> bool {
        let (plain, marked): (Vec<_>, Vec<_>) =
            refused.iter().partition(|&&action| self.kind(action) == ActionKind::Plain);
        for action in plain {
            self.prompt(action);
            self.note(if self.taking(action).is_empty() { 0 } else { self.astray(Some(Some(action))) });
            self.states = self.refusing(action);
        }
        if marked.is_empty() {
            return false;
        }
        // Where the system is after an input that the judge also allows, and so cannot hold against it.
        let mut excused = Vec::new();
        for input in
            marked.into_iter().filter(|&action| self.judge.model.action(action).kind() == ActionKind::Input)
        {
            self.prompt(input);
            let (taking, refusing) = (self.taking(input), self.refusing(input));
            self.states = excused;
            self.prompt(input);
            excused = [self.taking(input), self.refusing(input)].concat();
            self.states = refusing;
            if self.allows(Some(Some(input))) { &mut excused } else { &mut self.states }.extend(taking);
            [&mut excused, &mut self.states].into_iter().for_each(|states| {
                states.sort_unstable();
                states.dedup();
            });
        }
        let end = End::Refuses(refused.to_vec());
        let mut witnesses = self.allowed.clone();
        witnesses.retain(|&state| self.judge.ends(state, &end));
        let verdict = |run: &Self, response: Shown| match response {
            Some(next) if !run.judge.after(&witnesses, next).is_empty() => PASS,
            _ => run.astray(response),
        };
        self.observe(verdict);
        self.states = excused;
        self.observe(|run, response| verdict(run, response).min(INCONCLUSIVE));
        true
    }

    /// Asks for the ready set, which is no observation of a response.
    fn readiness(&mut self, wanted: &[ActionId]) -> bool {
        self.wait(|_| false);
        for state in std::mem::take(&mut self.states) {
            let actions = self.system.enabled(state).map(|step| self.judged(step.action));
            let mut ready: Vec<_> = actions.collect();
            ready.sort_unstable();
            ready.dedup();
            let is_allowed = |ready: Vec<_>| {
                let end = End::Ready(ready);
                self.allowed.iter().any(|&state| self.judge.ends(state, &end))
            };
            if !ready.contains(&Some(ActionId::TAU)) {
                match ready.into_iter().collect::<Option<Vec<_>>>() {
                    Some(ready) if ready == wanted => self.states.push(state),
                    ready => self.note(if ready.is_some_and(is_allowed) { INCONCLUSIVE } else { FAIL }),
                }
            }
        }
        false
    }
}
