//! Where the parts of a formula under construction hold. Each is worked out only where it is asked, and once.

use hashbrown::HashMap;

use crate::model::Action;
use crate::refine::evidence::formula::{FormulaBuilder, Operator, Term};
use crate::refine::search::graph::{Graph, Label, State};
use crate::refine::search::lts::Lts;
use crate::{Limits, Result};

pub(super) struct Truth<'a> {
    /// It has no `tau` cycle, if the formula has `<tau*>`.
    graph: &'a Graph<()>,
    labels: HashMap<&'a Action, Label>,
    /// For a term and 64 states in a row: where it is known to be false, and where to be true.
    known: HashMap<(Term, State), [u64; 2]>,
    steps: usize,
    limits: &'a Limits,
}

impl<'a> Truth<'a> {
    pub fn new(graph: &'a Graph<()>, actions: &'a [Action], limits: &'a Limits) -> Self {
        Self { graph, labels: actions.iter().zip(0..).collect(), known: HashMap::new(), steps: 0, limits }
    }

    pub fn bytes(&self) -> usize {
        self.known.len() * 40
    }

    fn get(&self, term: Term, state: State) -> Option<bool> {
        let [is_false, is_true] =
            self.known.get(&(term, state / 64))?.map(|bits| bits >> (state % 64) & 1 == 1);
        (is_false || is_true).then_some(is_true)
    }

    pub fn holds(&mut self, formula: &FormulaBuilder, term: Term, state: State) -> Result<bool> {
        // A term, a state, and how many of the parts that it depends on have left it undecided.
        let mut stack = Vec::from_iter(self.get(term, state).is_none().then_some((term, state, 0)));
        while let Some((term, state, seen)) = stack.pop() {
            self.steps += 1;
            self.limits.tick(self.steps)?;
            let (operator, operands) = formula.parts(term);
            let part = match operator {
                Operator::And | Operator::Or | Operator::Not => operands.get(seen).map(|&part| (part, state)),
                Operator::Step(action) => self
                    .graph
                    .labelled(state, self.labels[action])
                    .get(seen)
                    .map(|it| (operands[0], it.target)),
                Operator::Silently if seen == 0 => Some((operands[0], state)),
                Operator::Silently => self.graph.silent(state).get(seen - 1).map(|edge| (term, edge.target)),
            };
            // One false part decides a conjunction, and one true part anything else.
            let decisive = *operator != Operator::And;
            let value = match part.map(|(term, state)| (term, state, self.get(term, state))) {
                None => !decisive,
                Some((.., Some(value))) if value == decisive => decisive,
                Some((.., Some(_))) => {
                    stack.push((term, state, seen + 1));
                    continue;
                }
                Some((part, there, None)) => {
                    stack.extend([(term, state, seen), (part, there, 0)]);
                    continue;
                }
            };
            let value = value != (*operator == Operator::Not);
            self.known.entry((term, state / 64)).or_default()[usize::from(value)] |= 1 << (state % 64);
        }
        Ok(self.get(term, state) == Some(true))
    }
}
