//! Whether a formula holds, straight from the meaning of its operators.
//!
//! A part of a formula often matters in just a few states of a large graph. But after `<tau*>` it may matter
//! in most, and then a flag for each state is a hundred times quicker than a set.

use hashbrown::HashMap;

use super::formula::{Formula, Operator, Term};
use super::variant::{States, Variant};
use crate::model::{Action, ActionId, StateId};
use crate::{Limits, Result, tuning};

impl Formula {
    /// Whether the formula holds in the initial state.
    pub(crate) fn holds_in(&self, variant: &Variant, limits: &Limits) -> Result<bool> {
        match self.where_parts_matter(variant, limits)? {
            Some(states) => self.holds_among(states, variant, limits),
            None => Ok(self.holds_by_state(variant, limits)?[variant.graph.initial().index()]),
        }
    }

    /// For each term, the states in which it matters, unless they are too many.
    fn where_parts_matter(&self, variant: &Variant, limits: &Limits) -> Result<Option<Vec<States>>> {
        let graph = variant.graph;
        let flags = self.terms.len().saturating_mul(graph.states().len());
        let (budget, mut stored) = (graph.transitions().len() + flags / tuning::FLAGS_PER_MEMBER, 0);
        let mut states = vec![States::new(); self.terms.len()];
        states[self.root].insert(graph.initial());
        for (term, (operator, operands)) in self.terms.iter().enumerate().rev() {
            limits.check()?;
            let needed = match operator {
                Operator::Step(action) => {
                    graph.action_id(action).map(|id| variant.after(&states[term], id)).unwrap_or_default()
                }
                Operator::Silently => {
                    states[term] = variant.closure(std::mem::take(&mut states[term]));
                    states[term].clone()
                }
                _ => states[term].clone(),
            };
            stored += needed.len() * operands.len();
            if stored > budget {
                return Ok(None);
            }
            for &operand in operands {
                states[operand].extend(&needed);
            }
        }
        Ok(Some(states))
    }

    /// Keeps, of the `states` of each term, those in which it holds.
    fn holds_among(&self, mut states: Vec<States>, variant: &Variant, limits: &Limits) -> Result<bool> {
        for (term, (operator, operands)) in self.terms.iter().enumerate() {
            limits.check()?;
            let mut here = std::mem::take(&mut states[term]);
            let holds = |operand: &Term, state: &StateId| states[*operand].contains(state);
            match operator {
                Operator::And => here.retain(|state| operands.iter().all(|operand| holds(operand, state))),
                Operator::Or => here.retain(|state| operands.iter().any(|operand| holds(operand, state))),
                Operator::Not => here.retain(|state| !holds(&operands[0], state)),
                Operator::Step(action) => {
                    let id = variant.graph.action_id(action);
                    here.retain(|&state| {
                        let mut steps = variant.successors(state);
                        steps.any(|step| Some(step.action) == id && holds(&operands[0], &step.target))
                    });
                }
                Operator::Silently => here = variant.silently_reaching(&here, &states[operands[0]]),
            }
            states[term] = here;
        }
        Ok(states[self.root].contains(&variant.graph.initial()))
    }

    /// For each state, whether the formula holds there.
    fn holds_by_state(&self, variant: &Variant, limits: &Limits) -> Result<Vec<bool>> {
        let (graph, states) = (variant.graph, variant.graph.states().len());
        let (mut steps, mut silent_sources) = (HashMap::<&Action, Vec<_>>::new(), vec![Vec::new(); states]);
        for step in graph.transitions().filter(|&step| variant.enables(step)) {
            steps.entry(graph.action(step.action)).or_default().push((step.source, step.target));
            if step.action == ActionId::TAU {
                silent_sources[step.target.index()].push(step.source.index());
            }
        }
        let mut last_use = vec![0; self.terms.len()];
        for (term, (_, operands)) in self.terms.iter().enumerate() {
            operands.iter().for_each(|&operand| last_use[operand] = term);
        }
        let mut values = Vec::<Vec<bool>>::new();
        for (term, (operator, operands)) in self.terms[..=self.root].iter().enumerate() {
            limits.check()?;
            let mut here = vec![*operator == Operator::And; states];
            for operand in operands.iter().map(|&operand| &values[operand]) {
                let pairs = here.iter_mut().zip(operand);
                match operator {
                    Operator::And => pairs.for_each(|(own, holds)| *own &= holds),
                    Operator::Or => pairs.for_each(|(own, holds)| *own |= holds),
                    Operator::Not => pairs.for_each(|(own, holds)| *own = !holds),
                    Operator::Step(action) => {
                        for (source, target) in steps.get(action).into_iter().flatten() {
                            here[source.index()] |= operand[target.index()];
                        }
                    }
                    Operator::Silently => here = reaching(operand, &silent_sources),
                }
            }
            for &operand in operands.iter().filter(|&&operand| last_use[operand] == term) {
                values[operand] = Vec::new();
            }
            values.push(here);
        }
        Ok(values.swap_remove(self.root))
    }
}

/// For each state, whether steps lead from it to one of the `goals`, given the `sources` of the steps to each.
fn reaching(goals: &[bool], sources: &[Vec<usize>]) -> Vec<bool> {
    let (mut reaches, mut stack) = (goals.to_vec(), Vec::from_iter((0..goals.len()).filter(|&it| goals[it])));
    while let Some(state) = stack.pop() {
        for &source in &sources[state] {
            if !std::mem::replace(&mut reaches[source], true) {
                stack.push(source);
            }
        }
    }
    reaches
}
