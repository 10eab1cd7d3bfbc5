//! Products and systems as plain Mealy machines, and what tests and conformance say about them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use refam::model::{Action, ActionKind};
use refam::suite::{Ending, Step, Test};

use crate::suite::naive::Lts;

/// The outputs after a stimulus and the next state, or `None` if it is refused or unspecified.
pub type Reaction = Option<(Vec<Action>, usize)>;

/// State 0 is initial. A system that is still being enumerated lacks some entries.
#[derive(Clone, Debug)]
pub struct Mealy {
    pub stimuli: Vec<Action>,
    pub greeting: Vec<Action>,
    pub states: usize,
    /// By state and stimulus.
    pub reactions: BTreeMap<(usize, usize), Reaction>,
}

/// What comes of running a test.
pub enum Outcome {
    Passes,
    Inconclusive,
    Fails,
    /// After this many steps, it needs an entry that the system lacks.
    Needs(usize, (usize, usize)),
}

fn of_kinds(lts: &Lts, kinds: &[ActionKind]) -> Vec<Action> {
    lts.graph.actions().iter().filter(|action| kinds.contains(&action.kind())).cloned().collect()
}

pub fn outputs(lts: &Lts) -> Vec<Action> {
    of_kinds(lts, &[ActionKind::Output])
}

fn then(trace: &[Step], step: Step) -> Vec<Step> {
    [trace, &[step]].concat()
}

/// Adds to `trace` the outputs that come after it, and gives them, unless there is a choice or no end.
fn settle(lts: &Lts, trace: &mut Vec<Step>) -> Option<Vec<Action>> {
    let mut word = Vec::new();
    while word.len() < 30 {
        let responses = outputs(lts).into_iter().map(Step::Action).chain([Step::Quiescence]);
        let possible = Vec::from_iter(responses.filter(|it| !lts.after(&then(trace, it.clone())).is_empty()));
        let [response] = &possible[..] else { return None };
        let Some(output) = response.action() else { return Some(word) };
        word.push(output.clone());
        trace.push(response.clone());
    }
    None
}

impl Mealy {
    /// The machine of a product without livelocks, if it is deterministic and comes to rest.
    pub fn of(lts: &Lts) -> Option<Self> {
        let stimuli = of_kinds(lts, &[ActionKind::Input, ActionKind::Plain]);
        let mut start = Vec::new();
        let greeting = settle(lts, &mut start)?;
        let (mut sets, mut traces, mut reactions) = (vec![lts.after(&start)], vec![start], BTreeMap::new());
        let mut state = 0;
        while let Some(trace) = traces.get(state).cloned() {
            for (at, stimulus) in stimuli.iter().enumerate() {
                let mut longer = then(&trace, Step::Action(stimulus.clone()));
                if lts.after(&longer).is_empty() {
                    reactions.insert((state, at), None);
                    continue;
                }
                if lts.shows(&Test::new(trace.clone(), Ending::Refuses(vec![stimulus.clone()]))) {
                    return None;
                }
                let word = settle(lts, &mut longer)?;
                let set = lts.after(&longer);
                let target = sets.iter().position(|known| *known == set).unwrap_or(sets.len());
                if target == sets.len() {
                    sets.push(set);
                    traces.push(longer);
                }
                reactions.insert((state, at), Some((word, target)));
            }
            state += 1;
        }
        Some(Self { stimuli, greeting, states: sets.len(), reactions }.minimal())
    }

    /// Whether two states have the same sequences of stimuli, with the same responses.
    fn are_equivalent(&self, pair: (usize, usize)) -> bool {
        let (mut seen, mut stack) = (BTreeSet::from([pair]), vec![pair]);
        while let Some((one, other)) = stack.pop() {
            for at in 0..self.stimuli.len() {
                match (&self.reactions[&(one, at)], &self.reactions[&(other, at)]) {
                    (None, None) => {}
                    (Some((word, next)), Some((same, twin))) if word == same => {
                        stack.extend(seen.insert((*next, *twin)).then_some((*next, *twin)));
                    }
                    _ => return false,
                }
            }
        }
        true
    }

    fn minimal(self) -> Self {
        let first = |state| (0..=state).find(|&other| self.are_equivalent((state, other))).unwrap();
        let kept = Vec::from_iter((0..self.states).filter(|&state| first(state) == state));
        let number = |state| kept.binary_search(&first(state)).unwrap();
        let entries = self.reactions.iter().filter(|((state, _), _)| kept.contains(state));
        let renumbered = entries.map(|(&(state, at), reaction)| {
            ((number(state), at), reaction.clone().map(|(word, target)| (word, number(target))))
        });
        Self { states: kept.len(), reactions: renumbered.collect(), ..self.clone() }
    }

    pub fn is_input(&self, stimulus: usize) -> bool {
        self.stimuli[stimulus].kind() == ActionKind::Input
    }

    fn entry(&self, state: usize, stimulus: &Action) -> (usize, usize) {
        (state, self.stimuli.iter().position(|own| own == stimulus).unwrap())
    }

    /// Runs a test of a deterministic model as an adapter would, which takes nothing while an output is pending.
    pub fn run(&self, test: &Test) -> Outcome {
        let (mut state, mut pending) = (0, VecDeque::from_iter(&self.greeting));
        for (done, step) in test.trace.iter().enumerate() {
            let Some(stimulus) = step.action().filter(|action| action.kind() != ActionKind::Output) else {
                if pending.pop_front() != step.action() {
                    return Outcome::Fails;
                }
                continue;
            };
            let entry = self.entry(state, stimulus);
            match self.reactions.get(&entry) {
                _ if !pending.is_empty() => return Outcome::Inconclusive,
                None => return Outcome::Needs(done, entry),
                Some(None) if self.is_input(entry.1) => return Outcome::Inconclusive,
                Some(None) => return Outcome::Fails,
                Some(Some((word, target))) => (pending, state) = (word.iter().collect(), *target),
            }
        }
        for action in test.ending.actions() {
            // A composed model may name actions that never occur.
            if !self.stimuli.contains(action) {
                continue;
            }
            let entry = self.entry(state, action);
            match self.reactions.get(&entry) {
                None => return Outcome::Needs(test.trace.len(), entry),
                Some(None) => {}
                Some(Some((word, target))) if self.is_input(entry.1) && word.is_empty() => state = *target,
                Some(Some(_)) => return Outcome::Fails,
            }
        }
        Outcome::Passes
    }

    /// Whether `system` is sure to conform to this model. It may react in any way to an unspecified input.
    pub fn allows(&self, system: &Self) -> bool {
        self.pairs(system).1
    }

    /// Whether `system` is in one state after traces that lead this minimal model to two.
    pub fn is_confused_by(&self, system: &Self) -> bool {
        let (pairs, _) = self.pairs(system);
        BTreeSet::from_iter(pairs.iter().map(|pair| pair.1)).len() < pairs.len()
    }

    /// The pairs of states that traces lead the two to, and whether the system conforms in all of them.
    fn pairs(&self, system: &Self) -> (BTreeSet<(usize, usize)>, bool) {
        let (mut seen, mut stack) = (BTreeSet::from([(0, 0)]), vec![(0, 0)]);
        let mut conforms = self.greeting == system.greeting;
        while let Some((own, other)) = stack.pop() {
            for at in 0..self.stimuli.len() {
                match (&self.reactions[&(own, at)], system.reactions.get(&(other, at))) {
                    (None, _) if self.is_input(at) => {}
                    (None, Some(None)) => {}
                    (Some((word, next)), Some(Some((same, twin)))) if word == same => {
                        stack.extend(seen.insert((*next, *twin)).then_some((*next, *twin)));
                    }
                    _ => conforms = false,
                }
            }
        }
        (seen, conforms)
    }
}
