//! Evaluating a formula on one run of one product, straight from the definitions. This shares nothing with the
//! automaton or the engines, so it can confirm what they find.
//!
//! Of a run that is only begun, the future is unknown. So a formula has three values here, as in Kleene's logic.

use hashbrown::{HashMap, HashSet};

use crate::features::Product;
use crate::model::property::{Formula, StepTest};
use crate::model::run::Path;
use crate::model::{Explorer, StateId, Transition};
use crate::{Error, Result, tuning};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    False,
    Unknown,
    True,
}

impl Truth {
    fn of(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }

    fn negated(self) -> Self {
        if self == Self::Unknown { self } else { Self::of(self == Self::False) }
    }
}

#[derive(Clone, Copy)]
enum Position {
    Taking(Transition),
    /// In a state with no step.
    Stuck(StateId),
    /// In a state from which the run takes some step.
    Leaving(StateId),
    Unknown,
}

/// The positions of a run. After the last comes the one at `loop_start`.
struct Lasso {
    positions: Vec<Position>,
    loop_start: usize,
}

pub(super) struct Evaluator<'e, 'm> {
    explorer: &'e mut Explorer<'m>,
    product: &'e Product,
    /// By the address of the operand of a `possibly`, and a state.
    possible: HashMap<(*const Formula, StateId), Truth>,
    steps_followed: usize,
}

impl<'e, 'm> Evaluator<'e, 'm> {
    /// The formulas that it is given must outlive it.
    pub fn new(explorer: &'e mut Explorer<'m>, product: &'e Product) -> Self {
        Self { explorer, product, possible: HashMap::new(), steps_followed: 0 }
    }

    /// Fails unless `path` is a run of the product that breaks `formula`, and satisfies `fairness` if it has a loop.
    /// Gives the fewest steps after which no way to go on can mend that, if there is such a point.
    pub fn confirm(&mut self, path: &Path, formula: &Formula, fairness: &Formula) -> Result<Option<usize>> {
        let steps = Vec::from_iter(path.steps.iter().flatten().copied());
        let (mut state, mut is_run) = (self.explorer.graph().initial(), true);
        for step in &steps {
            is_run &= self.steps_from(state)?.contains(step);
            state = step.target;
        }
        is_run &= match path.loop_start.map(|first| steps.get(first)) {
            Some(Some(first)) => first.source == state,
            Some(None) => self.steps_from(state)?.is_empty(),
            None => true,
        };
        let lasso = self.lasso(&steps, path.loop_start)?;
        let is_fair = path.loop_start.is_none() || self.values(fairness, &lasso)?[0] != Truth::False;
        let value = self.values(formula, &lasso)?[0];
        let is_broken = value == Truth::False
            || value == Truth::Unknown && self.steps_followed > tuning::STEPS_TO_CONFIRM_POSSIBLY;
        if !(is_run && is_fair && is_broken) {
            return Err(Error::internal("a counterexample to a property could not be confirmed"));
        }
        let Some(first) = path.loop_start else { return Ok(Some(steps.len())) };
        self.point_of_no_return(&[&steps[..], &steps[first..]].concat(), formula)
    }

    /// `path` without the cycles that it does not need in order to be fair and to break `formula`.
    pub fn without_detours(&mut self, mut path: Path, formula: &Formula, fairness: &Formula) -> Result<Path> {
        if path.steps.len() > tuning::STEPS_OF_A_SHORT_LASSO {
            return Ok(path);
        }
        let Some(mut first) = path.loop_start else { return Ok(path) };
        let mut steps = Vec::from_iter(path.steps.iter().flatten().copied());
        for start in (0..steps.len()).rev() {
            let last = if start < first { first } else { steps.len() };
            for end in (start + 1..=last).rev() {
                if steps[end - 1].target != steps[start].source || (start, end) == (first, steps.len()) {
                    continue;
                }
                let fewer = [&steps[..start], &steps[end..]].concat();
                let earlier = if start < first { first - (end - start) } else { first };
                let lasso = self.lasso(&fewer, Some(earlier))?;
                if self.values(formula, &lasso)?[0] == Truth::False
                    && self.values(fairness, &lasso)?[0] == Truth::True
                {
                    (steps, first) = (fewer, earlier);
                    break;
                }
            }
        }
        (path.steps, path.loop_start) = (steps.into_iter().map(Some).collect(), Some(first));
        Ok(path)
    }

    fn lasso(&mut self, steps: &[Transition], loop_start: Option<usize>) -> Result<Lasso> {
        match loop_start.filter(|&first| first < steps.len()) {
            Some(loop_start) => {
                Ok(Lasso { positions: steps.iter().copied().map(Position::Taking).collect(), loop_start })
            }
            None => self.begun_with(steps),
        }
    }

    fn point_of_no_return(&mut self, steps: &[Transition], formula: &Formula) -> Result<Option<usize>> {
        let (mut least, mut most) = (0, steps.len() + 1);
        while least < most {
            let middle = (least + most) / 2;
            let begun = self.begun_with(&steps[..middle])?;
            if self.values(formula, &begun)?[0] == Truth::False { most = middle } else { least = middle + 1 }
        }
        Ok(Some(least).filter(|&length| length <= steps.len()))
    }

    /// Any run that starts with `steps`.
    fn begun_with(&mut self, steps: &[Transition]) -> Result<Lasso> {
        let end = steps.last().map_or(self.explorer.graph().initial(), |step| step.target);
        let mut positions = Vec::from_iter(steps.iter().copied().map(Position::Taking));
        if self.steps_from(end)?.is_empty() {
            positions.push(Position::Stuck(end));
        } else {
            positions.extend([Position::Leaving(end), Position::Unknown]);
        }
        Ok(Lasso { loop_start: positions.len() - 1, positions })
    }

    fn steps_from(&mut self, state: StateId) -> Result<Vec<Transition>> {
        let graph = self.explorer.expand(state)?;
        Ok(graph.outgoing(state).filter(|&step| self.product.satisfies(graph.guard(step))).collect())
    }

    /// By position.
    fn values(&mut self, formula: &Formula, lasso: &Lasso) -> Result<Vec<Truth>> {
        if formula.operands().is_empty() || matches!(formula, Formula::Possibly(_)) {
            return lasso.positions.iter().map(|&position| self.atom(formula, position)).collect();
        }
        let operands = formula
            .operands()
            .iter()
            .map(|operand| self.values(operand, lasso))
            .collect::<Result<Vec<_>>>()?;
        let (first, last, count) = (&operands[0], &operands[operands.len() - 1], lasso.positions.len());
        let next = |at: usize| if at + 1 < count { at + 1 } else { lasso.loop_start };
        // A least fixpoint starts from false, and a greatest from true. Twice round the loop settles either.
        let mut values = vec![Truth::of(matches!(formula, Formula::Always(_) | Formula::Unless(_))); count];
        for at in (0..count).chain(0..count).rev() {
            values[at] = match formula {
                Formula::And(_) => first[at].min(last[at]),
                Formula::Or(_) => first[at].max(last[at]),
                Formula::Iff(_) => first[at].min(last[at]).max(first[at].max(last[at]).negated()),
                Formula::Next(_) => first[next(at)],
                Formula::Always(_) => first[at].min(values[next(at)]),
                Formula::Eventually(_) => first[at].max(values[next(at)]),
                Formula::Until(_) | Formula::Unless(_) => last[at].max(first[at].min(values[next(at)])),
                _ => first[at].negated(),
            };
        }
        Ok(values)
    }

    fn atom(&mut self, atom: &Formula, position: Position) -> Result<Truth> {
        let state = match position {
            Position::Taking(step) => step.source,
            Position::Stuck(state) | Position::Leaving(state) => state,
            Position::Unknown => return Ok(Truth::Unknown),
        };
        let (graph, is_stuck) = (self.explorer.graph(), matches!(position, Position::Stuck(_)));
        Ok(Truth::of(match (atom, position) {
            (Formula::State(term), _) => {
                let mut slots = Vec::new();
                graph.write_slots(state, &mut slots);
                term.evaluate_in(&slots, &|feature| self.product.has(feature)).is_ok_and(|value| value != 0)
            }
            (Formula::On(test), Position::Taking(step)) => graph.passes(step, test),
            (Formula::On(test), Position::Leaving(_)) if *test != StepTest::Any => return Ok(Truth::Unknown),
            (Formula::On(_), _) => !is_stuck,
            (Formula::Enabled(test), _) => {
                self.steps_from(state)?.iter().any(|&it| self.explorer.graph().passes(it, test))
            }
            (Formula::Possibly(goal), _) => return self.possibly(goal, state),
            _ => is_stuck && self.product.satisfies(&graph.final_when(state)),
        }))
    }

    fn possibly(&mut self, goal: &Formula, start: StateId) -> Result<Truth> {
        let key = |state| (&raw const *goal, state);
        if let Some(&known) = self.possible.get(&key(start)) {
            return Ok(known);
        }
        let (mut states, mut seen, mut value) = (vec![start], HashSet::<_>::from([start]), Truth::False);
        let mut visited = 0;
        while let Some(&state) = states.get(visited).filter(|_| value != Truth::True) {
            visited += 1;
            if self.steps_followed > tuning::STEPS_TO_CONFIRM_POSSIBLY {
                return Ok(Truth::Unknown);
            }
            let steps = self.steps_from(state)?;
            self.steps_followed += steps.len();
            states.extend(steps.iter().map(|step| step.target).filter(|&target| seen.insert(target)));
            let mut positions = Vec::from_iter(steps.iter().copied().map(Position::Taking));
            positions.extend(steps.is_empty().then_some(Position::Stuck(state)));
            // The goal is not temporal, so the order of these positions means nothing.
            value =
                self.values(goal, &Lasso { positions, loop_start: 0 })?.into_iter().fold(value, Truth::max);
        }
        let settled = if value == Truth::False { &states[..] } else { &states[..1] };
        self.possible.extend(settled.iter().map(|&state| (key(state), value)));
        Ok(value)
    }
}
