//! Formulas of Hennessy-Milner logic, with a modality for any number of `tau` steps.

use std::fmt;

use hashbrown::HashMap;

use crate::model::{Action, ActionKind};
use crate::refine::Relation;

/// A formula with more operators than this names the parts that it repeats.
const INLINE: usize = 200;

/// A subformula's position. Operands come before the operators that use them.
pub(crate) type Term = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    /// Without operands, `true`.
    And,
    Or,
    Not,
    /// `<a>`.
    Step(Action),
    /// `<tau*>`.
    Silently,
}

/// What is still to be written of a formula.
enum Piece {
    Term(Term),
    Text(&'static str),
}

/// A modal formula that tells two systems apart.
///
/// `<a>f` says that some `a` step leads to a state where `f` holds, and `<tau*>f` that some number
/// of `tau` steps does. It prints with `true`, `!`, `&` and `|`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    pub(super) terms: Vec<(Operator, Vec<Term>)>,
    pub(super) root: Term,
}

#[derive(Default)]
pub(crate) struct FormulaBuilder {
    terms: Vec<(Operator, Vec<Term>)>,
    known: HashMap<(Operator, Vec<Term>), Term>,
}

impl FormulaBuilder {
    fn term(&mut self, operator: Operator, operands: Vec<Term>) -> Term {
        *self.known.entry((operator, operands)).or_insert_with_key(|term| {
            self.terms.push(term.clone());
            self.terms.len() - 1
        })
    }

    pub fn parts(&self, term: Term) -> (&Operator, &[Term]) {
        let (operator, operands) = &self.terms[term];
        (operator, operands)
    }

    fn is_true(&self, term: Term) -> bool {
        self.terms[term].1.is_empty()
    }

    pub fn not(&mut self, term: Term) -> Term {
        match &self.terms[term] {
            (Operator::Not, operands) => operands[0],
            _ => self.term(Operator::Not, vec![term]),
        }
    }

    pub fn all(&mut self, mut terms: Vec<Term>) -> Term {
        terms.retain(|&term| !self.is_true(term));
        terms.sort_unstable();
        terms.dedup();
        if let [only] = terms[..] { only } else { self.term(Operator::And, terms) }
    }

    fn silently(&mut self, term: Term) -> Term {
        let is_closed = self.is_true(term) || self.terms[term].0 == Operator::Silently;
        if is_closed { term } else { self.term(Operator::Silently, vec![term]) }
    }

    /// A step of the kind that `relation` sees, from a state where `before` holds to one where `after` does.
    pub fn step(&mut self, relation: Relation, before: Term, action: &Action, mut after: Term) -> Term {
        let is_tau = action.kind() == ActionKind::Internal;
        let branching = relation == Relation::BranchingBisimulation;
        if relation.is_weak() && (!branching || (is_tau && self.is_true(before))) {
            after = self.silently(after);
            if is_tau {
                return after;
            }
        }
        let mut step = self.term(Operator::Step(action.clone()), vec![after]);
        if branching && is_tau {
            step = self.term(Operator::Or, vec![after, step]);
        }
        let guarded = self.all(vec![before, step]);
        if relation.is_weak() { self.silently(guarded) } else { guarded }
    }

    pub fn finish(self, root: Term) -> Formula {
        Formula { root, terms: self.terms }
    }
}

impl Formula {
    /// The parts that get a name, so that the text is no longer than the formula is large.
    fn named(&self) -> Vec<Term> {
        let (mut uses, mut sizes) = (vec![0_usize; self.terms.len()], Vec::<usize>::new());
        uses[self.root] = 1;
        for (term, (_, operands)) in self.terms.iter().enumerate().rev() {
            if uses[term] > 0 {
                for &operand in operands {
                    uses[operand] += 1;
                }
            }
        }
        for (_, operands) in &self.terms {
            sizes.push(operands.iter().fold(1, |size, &operand| size.saturating_add(sizes[operand])));
        }
        (0..self.root)
            .filter(|&term| sizes[self.root] > INLINE && uses[term] > 1 && sizes[term] > 4)
            .collect()
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, top: Term, named: &[Term]) -> fmt::Result {
        let mut stack = vec![Piece::Term(top)];
        while let Some(next) = stack.pop() {
            let term = match next {
                Piece::Term(term) => term,
                Piece::Text(text) => {
                    f.write_str(text)?;
                    continue;
                }
            };
            let (operator, operands) = &self.terms[term];
            if let Some(at) = named.binary_search(&term).ok().filter(|_| term != top) {
                write!(f, "F{}", named.len() - at)?;
                continue;
            }
            match operator {
                Operator::And if operands.is_empty() => f.write_str("true")?,
                Operator::And | Operator::Or => {
                    f.write_str("(")?;
                    stack.push(Piece::Text(")"));
                }
                Operator::Not => f.write_str("!")?,
                Operator::Step(action) => write!(f, "<{action}>")?,
                Operator::Silently => f.write_str("<tau*>")?,
            }
            for (at, &operand) in operands.iter().enumerate().rev() {
                stack.push(Piece::Term(operand));
                if at > 0 {
                    stack.push(Piece::Text(if *operator == Operator::Or { " | " } else { " & " }));
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.named();
        self.write(f, self.root, &named)?;
        for (at, &term) in named.iter().rev().enumerate() {
            write!(f, "{} F{} = ", if at == 0 { " where" } else { "," }, at + 1)?;
            self.write(f, term, &named)?;
        }
        Ok(())
    }
}
