//! Whether one side shows an observation, straight from the definitions of the relations.

use hashbrown::{HashMap, HashSet};

use super::variant::{States, Stem, Variant};
use super::{Counterexample, Evidence, QUIESCENCE, unconfirmed};
use crate::model::{Action, ActionId, ActionKind, StateId};
use crate::refine::Relation;
use crate::{Limits, Result};

const STEPS_AFTER_A_STEM: usize = 2;

/// One side of a comparison, as one relation sees it.
#[derive(Clone, Copy)]
pub(crate) struct Observer<'a> {
    /// The transitions that traces follow.
    pub moves: &'a Variant<'a>,
    /// The transitions that keep an action from being refused. Of one product, the same.
    pub offers: &'a Variant<'a>,
    pub relation: Relation,
}

/// The distinct actions that `variant` enables in `state`.
pub(crate) fn menu<'a>(variant: &Variant<'a>, state: StateId) -> impl Iterator<Item = &'a Action> + use<'a> {
    let graph = variant.graph;
    variant.enabled(state).into_iter().map(|id| graph.action(id))
}

impl<'a> Observer<'a> {
    pub fn of(product: &'a Variant<'a>, relation: Relation) -> Self {
        Self { moves: product, offers: product, relation }
    }

    fn close_if_weak(&self, states: States) -> States {
        if self.relation.is_weak() { self.moves.closure(states) } else { states }
    }

    pub fn start(&self) -> States {
        self.close_if_weak([self.moves.graph.initial()].into())
    }

    pub fn step(&self, states: &States, action: &Action) -> States {
        if self.relation.sees_quiescence() && action.label() == QUIESCENCE {
            return self.quiescent(states);
        }
        let id = self.moves.graph.find_action(action.label());
        self.close_if_weak(id.map(|id| self.moves.after(states, id)).unwrap_or_default())
    }

    pub fn after(&self, trace: &[Action]) -> States {
        // An explanation asks several times about one trace, with and without its last steps.
        let mut stem = self.moves.stem.borrow_mut();
        let known =
            stem.take().filter(|stem| stem.relation == self.relation && trace.starts_with(&stem.trace));
        let known = known.unwrap_or_else(|| {
            let trace = trace[..trace.len().saturating_sub(STEPS_AFTER_A_STEM)].to_vec();
            Stem { relation: self.relation, states: self.along(self.start(), &trace), trace }
        });
        let known = stem.insert(known);
        self.along(known.states.clone(), &trace[known.trace.len()..])
    }

    fn along(&self, states: States, trace: &[Action]) -> States {
        trace.iter().fold(states, |states, action| self.step(&states, action))
    }

    /// Those of `states` that the relation takes to be stable and quiescent, though they enable `tau`.
    pub fn livelocks(&self, states: &States) -> States {
        if self.relation == Relation::IoFailures { self.moves.livelocks(states) } else { States::new() }
    }

    /// Those of `states` in which no output comes.
    pub fn quiescent(&self, states: &States) -> States {
        let quiescent = states.iter().copied().filter(|&state| self.moves.is_quiescent(state));
        quiescent.chain(self.livelocks(states)).collect()
    }

    /// Those of `states` that refuse all of `actions`. A livelock does if no `tau` steps lead to one.
    pub fn refusing(&self, states: &States, actions: &[Action]) -> States {
        let is_refused = |action| actions.contains(self.moves.graph.action(action));
        let livelocks = self.moves.trapped(&self.livelocks(states), is_refused);
        states.iter().copied().filter(|&state| self.refuses(state, actions)).chain(livelocks).collect()
    }

    /// Whether the relation observes what `state` enables. A weak one does so only in stable states.
    pub fn sees(&self, state: StateId) -> bool {
        !self.relation.is_weak() || self.moves.is_stable(state)
    }

    pub fn refuses(&self, state: StateId, actions: &[Action]) -> bool {
        let offered: HashSet<_> = menu(self.offers, state).collect();
        self.sees(state) && !actions.iter().any(|action| offered.contains(action))
    }

    fn is_ready(&self, state: StateId, actions: &[Action]) -> bool {
        let [least, most] = [self.offers, self.moves].map(|side| HashSet::<_>::from_iter(menu(side, state)));
        let ready = HashSet::from_iter(actions);
        self.sees(state) && least.is_subset(&ready) && ready.is_subset(&most)
    }

    /// Those of `states`, which are closed under `tau`, that are on a `tau` cycle or after one.
    pub fn diverging(&self, states: &States) -> States {
        let silent = |state| self.moves.steps(state, ActionId::TAU);
        // States that no `tau` step enters are removed, with their steps, until none is left to remove.
        let mut arrivals = HashMap::<_, usize>::new();
        for step in states.iter().flat_map(|&state| silent(state)) {
            *arrivals.entry(step.target).or_default() += 1;
        }
        let mut removed =
            Vec::from_iter(states.iter().copied().filter(|state| !arrivals.contains_key(state)));
        while let Some(state) = removed.pop() {
            for step in silent(state) {
                let left = arrivals.entry(step.target).or_default();
                *left -= 1;
                if *left == 0 {
                    removed.push(step.target);
                }
            }
        }
        arrivals.into_iter().filter(|&(_, left)| left > 0).map(|(state, _)| state).collect()
    }

    /// Those of `states` that show what is observed after `at` steps of the trace.
    pub fn keep(&self, at: usize, trace: &[Action], evidence: &Evidence, mut states: States) -> States {
        if let Evidence::Refusal(actions) = evidence
            && at == trace.len()
        {
            return self.refusing(&states, actions);
        }
        states.retain(|&state| match evidence {
            Evidence::Refusals(sets) => self.refuses(state, &sets[at]),
            Evidence::Readies(sets) => self.is_ready(state, &sets[at]),
            _ if at < trace.len() => true,
            Evidence::Completion => self.offers.successors(state).next().is_none(),
            Evidence::Ready(actions) => self.is_ready(state, actions),
            _ => true,
        });
        states
    }

    /// The states in which the observation can end.
    pub fn ends(&self, trace: &[Action], evidence: &Evidence) -> States {
        let keep = |at, states| self.keep(at, trace, evidence, states);
        let steps = trace.iter().enumerate();
        let states = steps
            .fold(keep(0, self.start()), |states, (at, action)| keep(at + 1, self.step(&states, action)));
        match evidence {
            Evidence::Divergence => self.diverging(&states),
            Evidence::Output { output, .. } => self.step(&states, output),
            _ => states,
        }
    }

    pub fn shows(&self, counterexample: &Counterexample, limits: &Limits) -> Result<bool> {
        match &counterexample.evidence {
            Evidence::Formula(formula) => formula.holds_in(self.moves, limits),
            evidence => Ok(!self.ends(&counterexample.trace, evidence).is_empty()),
        }
    }

    /// Whether, as a specification under io-failures, this side constrains what `counterexample` shows.
    fn constrains_under_io_failures(&self, counterexample: &Counterexample) -> bool {
        let trace = &counterexample.trace[..];
        match (&counterexample.evidence, trace.split_last()) {
            (Evidence::Output { output, .. }, _) => {
                let is_response = output.kind() == ActionKind::Output || output.label() == QUIESCENCE;
                is_response && !self.after(trace).is_empty()
            }
            (Evidence::Trace, Some((last, before))) => {
                last.kind() == ActionKind::Plain && !self.after(before).is_empty()
            }
            (Evidence::Refusal(actions), _) => {
                let states = self.after(trace);
                let is_offered =
                    |action: &Action| action.is_refusable() && !self.step(&states, action).is_empty();
                !actions.is_empty() && actions.iter().all(is_offered)
            }
            _ => false,
        }
    }

    /// Whether, as a specification, this side demands anything after `trace`.
    fn constrains(&self, trace: &[Action]) -> bool {
        let mut states = self.start();
        for next in trace.iter().map(Some).chain([None]) {
            let is_free = match self.relation {
                Relation::FailuresDivergences => !self.diverging(&states).is_empty(),
                Relation::Ioco | Relation::Uioco if states.is_empty() => true,
                Relation::Uioco => next.is_some_and(|input| {
                    let refuses = |&state: &StateId| self.refuses(state, std::slice::from_ref(input));
                    input.kind() == ActionKind::Input && states.iter().any(refuses)
                }),
                Relation::Ioco => false,
                _ => return true,
            };
            if is_free {
                return false;
            }
            states = next.map(|action| self.step(&states, action)).unwrap_or_default();
        }
        true
    }
}

/// Fails unless the first side shows the counterexample, and the second forbids it.
pub(crate) fn confirm(
    counterexample: &Counterexample,
    [own, other]: [Observer; 2],
    limits: &Limits,
) -> Result<()> {
    let is_constrained = match other.relation {
        Relation::IoFailures => other.constrains_under_io_failures(counterexample),
        _ => other.constrains(&counterexample.trace),
    };
    let is_forbidden = is_constrained && !other.shows(counterexample, limits)?;
    if is_forbidden && own.shows(counterexample, limits)? { Ok(()) } else { Err(unconfirmed()) }
}
