//! Making unbounded data finite where that changes no behaviour.
//!
//! A variable on which no condition depends is never assigned. A counter that is read only to
//! be raised, or compared with constants, stops just above the largest of them: from
//! there on, no comparison can tell its values apart. Both leave a bisimilar model.

use super::{Domain, Network, Operator, Rule, Term, UNSET, Update};

impl Network {
    /// Bounds what it can, and says whether some variable is still unbounded.
    pub(super) fn bound_variables(&mut self) -> bool {
        if self.variables.iter().all(|variable| variable.domain != Domain::INTEGERS) {
            return false;
        }
        self.before_bounding = Some(self.clone().into());
        let matters = self.relevant_variables();
        for rule in &mut self.rules {
            rule.updates.retain(|update| update.writes().any(|variable| matters[variable]));
        }
        let mut is_unbounded = false;
        for (at, matters) in matters.into_iter().enumerate() {
            if self.variables[at].domain != Domain::INTEGERS {
                continue;
            }
            if !matters {
                self.variables[at].initial = UNSET;
            } else if let Some(largest) = self.largest_constant(at) {
                let variable = &mut self.variables[at];
                let top = largest.saturating_add(1);
                (variable.domain, variable.saturates) = (Domain::Range(i64::MIN, top), true);
                variable.initial = variable.initial.min(top);
            } else {
                is_unbounded = true;
            }
        }
        is_unbounded
    }

    fn observed_terms(&self) -> impl Iterator<Item = &Term> {
        self.rules.iter().flat_map(Rule::observed).chain(&self.observers)
    }

    /// Those that bear on a condition, an argument, a property, or a variable that is kept anyway.
    fn relevant_variables(&self) -> Vec<bool> {
        let bounded = (0..self.variables.len()).filter(|&at| self.variables[at].domain != Domain::INTEGERS);
        let mut stack: Vec<_> = self.observed_terms().flat_map(Term::variables).chain(bounded).collect();
        let mut matters = vec![false; self.variables.len()];
        while let Some(at) = stack.pop() {
            // A slot beyond the variables is a component's.
            if matters.get_mut(at).is_some_and(|matters| !std::mem::replace(matters, true)) {
                let updates = self.rules.iter().flat_map(|rule| &rule.updates);
                let terms = updates.filter(|update| update.writes().contains(&at)).flat_map(Update::terms);
                stack.extend(terms.flat_map(Term::variables));
            }
        }
        matters
    }

    /// The largest constant that `counter` is compared with, if it is used for nothing else.
    fn largest_constant(&self, counter: usize) -> Option<i64> {
        let updates = self.rules.iter().flat_map(|rule| &rule.updates);
        let others =
            updates.filter(|update| update.variable() != Some(counter) || !raises(&update.value, counter));
        let mut terms = self.observed_terms().chain(others.flat_map(Update::terms));
        terms.try_fold(0, |largest, term| Some(largest_in(term, counter)?.max(largest)))
    }
}

/// The constant beside `counter`, if those are the two operands.
fn constant_beside(operands: &[Term; 2], counter: usize) -> Option<i64> {
    match operands {
        [Term::Variable(at), Term::Value(value)] | [Term::Value(value), Term::Variable(at)]
            if *at == counter =>
        {
            Some(*value)
        }
        _ => None,
    }
}

/// Whether `term` adds a constant to `counter` that is not negative.
fn raises(term: &Term, counter: usize) -> bool {
    matches!(term, Term::Binary(Operator::Add, operands) if constant_beside(operands, counter).is_some_and(|step| step >= 0))
}

/// The largest constant that `term` compares `counter` with, or `None` if it reads it in another way.
fn largest_in(term: &Term, counter: usize) -> Option<i64> {
    match term {
        Term::Variable(at) if *at == counter => None,
        Term::Element(place) if place.among.contains(&counter) => None,
        Term::Binary(operator, operands)
            if operator.compares() && constant_beside(operands, counter).is_some() =>
        {
            constant_beside(operands, counter)
        }
        _ => term
            .operands()
            .iter()
            .try_fold(0, |largest, operand| Some(largest_in(operand, counter)?.max(largest))),
    }
}
