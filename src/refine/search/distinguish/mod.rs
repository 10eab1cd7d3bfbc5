//! A formula that one state satisfies and another does not (Cleaveland, 1990; Korver, 1991).
//!
//! It needs only the moment at which each pair was shown to differ. Some step from such a pair has
//! only answers that were refuted earlier, so the construction is well founded. Under strong bisimilarity
//! the moments are rounds, so the formula has the least depth.
//!
//! To keep it small, a state is told from a whole set of others at once, by a single step where one will do.
//! Otherwise a conjunct is made for the state that was refuted last, and all others in which that conjunct is
//! false need none of their own (Martens and Groote, 2023).

mod attack;
mod truth;

use hashbrown::HashMap;

use super::graph::{Graph, Label, State};
use super::partition::Moment;
use super::{Question, check_size};
use crate::Result;
use crate::refine::Formula;
use crate::refine::evidence::formula::{FormulaBuilder, Term};
use crate::refine::evidence::unconfirmed;
pub(crate) use attack::Refutations;
use attack::{Attack, Attacker, Goal};
use truth::Truth;

/// A formula that IMPL satisfies and SPEC does not, and one way to a point where they part.
#[derive(Clone, Debug)]
pub(crate) struct Distinction {
    pub formula: Formula,
    /// Both sides can take all but the last of these steps.
    pub labels: Vec<Label>,
}

/// The work on one goal. Formulas can be too deep for recursion.
struct Frame {
    /// Its `others` are those that no conjunct rules out yet.
    goal: Goal,
    conjuncts: Vec<Term>,
    /// The conjunct under construction.
    waiting: Option<Waiting>,
}

/// An attack that waits for the formulas of its goals.
struct Waiting {
    attack: Attack,
    moment: Moment,
    after: Option<Term>,
}

impl Frame {
    fn new(goal: Goal) -> Self {
        Self { goal, conjuncts: Vec::new(), waiting: None }
    }
}

struct Distinguisher<'a> {
    question: Question<'a, Graph<()>>,
    attacker: Attacker<'a>,
    builder: FormulaBuilder,
    truth: Truth<'a>,
    /// By state: the conjuncts that were made for it, each with the moment that bounds its depth.
    made: HashMap<State, Vec<(Term, Moment)>>,
    labels: Vec<Label>,
}

/// For a bisimulation, both graphs are one. For a weak relation, the second has no `tau` cycle.
pub(crate) fn distinguish(question: Question<Graph<()>>, refutations: Refutations) -> Result<Distinction> {
    let mut work = Distinguisher {
        question,
        attacker: Attacker::new(question, refutations),
        builder: FormulaBuilder::default(),
        truth: Truth::new(question.graphs[1], question.actions, question.limits),
        made: HashMap::new(),
        labels: Vec::new(),
    };
    let [own, other] = question.initial;
    let (mut stack, mut finished) = (vec![Frame::new(Goal { own, others: vec![other] })], None);
    while let Some(frame) = stack.last_mut() {
        question.limits.check()?;
        check_size(question.limits, work.made.len(), work.made.len() * 160 + work.truth.bytes())?;
        match work.advance(frame, finished.take())? {
            Some(goal) => stack.push(Frame::new(goal)),
            None => finished = stack.pop().map(|frame| work.builder.all(frame.conjuncts)),
        }
    }
    Ok(Distinction { formula: work.builder.finish(finished.ok_or_else(unconfirmed)?), labels: work.labels })
}

impl Distinguisher<'_> {
    /// Goes on with `frame`, given the formula for the goal that it last asked for. Gives the next goal that it
    /// needs, or `None` if its conjuncts are complete.
    fn advance(&mut self, frame: &mut Frame, finished: Option<Term>) -> Result<Option<Goal>> {
        if let Some((mut waiting, term)) = frame.waiting.take().zip(finished) {
            let Some(after) = waiting.after else {
                waiting.after = Some(term);
                return Ok(Some(std::mem::take(&mut frame.waiting.insert(waiting).attack.before)));
            };
            let Attack { label, is_negated, .. } = waiting.attack;
            let action = &self.question.actions[label as usize];
            let step = self.builder.step(self.question.relation, term, action, after);
            let conjunct = if is_negated { self.builder.not(step) } else { step };
            self.made.entry(frame.goal.own).or_default().push((conjunct, waiting.moment));
            self.add(frame, conjunct)?;
        }
        while let Some((hardest, moment)) = self.attacker.hardest(&frame.goal)? {
            if let Some(conjunct) = self.known_conjunct(frame.goal.own, hardest, moment)? {
                self.add(frame, conjunct)?;
                continue;
            }
            let mut attack = self.attacker.attack(&mut frame.goal, hardest, moment)?;
            // The way to the first conjunct that is finished is the way that is shown.
            if self.made.is_empty() && (!attack.after.others.is_empty() || attack.before.others.is_empty()) {
                self.labels.push(attack.label);
            }
            let after = std::mem::take(&mut attack.after);
            frame.waiting = Some(Waiting { attack, moment, after: None });
            return Ok(Some(after));
        }
        Ok(None)
    }

    /// A conjunct that was made for `own`, is false in `other`, and is no deeper than `moment` allows.
    fn known_conjunct(&mut self, own: State, other: State, moment: Moment) -> Result<Option<Term>> {
        for &(conjunct, bound) in self.made.get(&own).into_iter().flatten() {
            if bound <= moment && !self.truth.holds(&self.builder, conjunct, other)? {
                return Ok(Some(conjunct));
            }
        }
        Ok(None)
    }

    fn add(&mut self, frame: &mut Frame, conjunct: Term) -> Result<()> {
        frame.conjuncts.push(conjunct);
        for other in std::mem::take(&mut frame.goal.others) {
            if self.truth.holds(&self.builder, conjunct, other)? {
                frame.goal.others.push(other);
            }
        }
        Ok(())
    }
}
