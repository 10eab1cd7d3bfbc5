//! What is known of a term without a state: its constant parts, bounds on its value, and the products that it can hold in.

use super::{Operator, Place, Term};
use crate::features::Expr;

impl Term {
    /// The term with its constant parts worked out, since exploring evaluates it in every state.
    /// A part that goes wrong, such as `1 / 0`, stays: it is an error only if some product gets there.
    pub fn folded(self) -> Self {
        let worked_out = |term: Self| {
            let is_constant = term.operands().iter().all(|operand| matches!(operand, Self::Value(_)));
            if is_constant { term.evaluate(&[]).map_or(term, Self::Value) } else { term }
        };
        match self {
            Self::Value(_) | Self::Variable(_) | Self::Guard(_) => self,
            Self::Binary(operator, operands) => {
                worked_out(Self::Binary(operator, operands.map(Self::folded).into()))
            }
            Self::Index(mut index) => {
                index.operands = index.operands.map(Self::folded);
                worked_out(Self::Index(index))
            }
            Self::Element(place) => match place.folded(1) {
                Place { among, offset: Self::Value(0) } => Self::Variable(among.start),
                place => Self::Element(place.into()),
            },
            Self::Choice(parts) => match parts.map(Self::folded) {
                [Self::Value(0), _, no] => no,
                [Self::Value(_), yes, _] => yes,
                [test, Self::Value(1), Self::Value(0)] => test,
                [Self::Choice(negation), yes, no] if negation[1..] == [Self::FALSE, Self::TRUE] => {
                    let [test, ..] = *negation;
                    Self::choice(test, no, yes)
                }
                [test, yes, no] => Self::choice(test, yes, no),
            },
        }
    }

    /// No value of the term is below the first, or above the second. `of_variable` says the same of variables.
    pub fn bounds(&self, of_variable: &impl Fn(usize) -> (i64, i64)) -> (i64, i64) {
        let hull = |a: (i64, i64), b: (i64, i64)| (a.0.min(b.0), a.1.max(b.1));
        match self {
            Self::Value(value) => (*value, *value),
            Self::Variable(variable) => of_variable(*variable),
            Self::Guard(_) => (0, 1),
            Self::Binary(operator, _) if operator.compares() => (0, 1),
            Self::Binary(operator, operands) => {
                operator.bounds(operands[0].bounds(of_variable), operands[1].bounds(of_variable))
            }
            Self::Choice(parts) => hull(parts[1].bounds(of_variable), parts[2].bounds(of_variable)),
            Self::Element(place) => place.among.clone().map(of_variable).reduce(hull).unwrap_or_default(),
            Self::Index(index) => (0, index.operands[1].bounds(of_variable).1),
        }
    }

    /// A condition on features that holds wherever this condition can be `wanted`. It is exact for one that
    /// only joins features by `!`, `&`, `|` and `=>`.
    pub(crate) fn can_be(&self, wanted: bool) -> Expr {
        let constant =
            |term: &Self| if let Self::Value(value) = term { Some((*value != 0) == wanted) } else { None };
        match self {
            Self::Guard(guard) if wanted => (**guard).clone(),
            Self::Guard(guard) => !(**guard).clone(),
            Self::Choice(parts) => {
                let [test, yes, no] = &**parts;
                // The test must have the value `leads_on` to get to the branch that is no constant.
                let (is_wanted, leads_on, other) = match (constant(yes), constant(no)) {
                    (_, Some(is_wanted)) => (is_wanted, true, yes),
                    (Some(is_wanted), _) => (is_wanted, false, no),
                    (None, None) => return Expr::True,
                };
                let (test, other) = (test.can_be(leads_on != is_wanted), other.can_be(wanted));
                match is_wanted {
                    true if test == Expr::True || other == Expr::True => Expr::True,
                    true => test | other,
                    false => test & other,
                }
            }
            _ if constant(self) == Some(false) => Expr::False,
            _ => Expr::True,
        }
    }
}

impl Place {
    /// With its offset folded. If that is a constant, it is among just the `width` variables from there on.
    pub fn folded(self, width: usize) -> Self {
        match self.offset.folded() {
            Term::Value(offset) => {
                let first = self.among.start + offset as usize;
                Self { among: first..first + width, offset: Term::Value(0) }
            }
            offset => Self { among: self.among, offset },
        }
    }
}

impl Operator {
    fn bounds(self, (a, b): (i64, i64), (c, d): (i64, i64)) -> (i64, i64) {
        let magnitude = |low: i64, high: i64| low.saturating_abs().max(high.saturating_abs());
        match self {
            Self::Add => (a.saturating_add(c), b.saturating_add(d)),
            Self::Subtract => (a.saturating_sub(d), b.saturating_sub(c)),
            Self::Multiply => {
                let corners =
                    [(a, c), (a, d), (b, c), (b, d)].map(|(left, right)| left.saturating_mul(right));
                corners.into_iter().fold((i64::MAX, i64::MIN), |(low, high), it| (low.min(it), high.max(it)))
            }
            Self::Min => (a.min(c), b.min(d)),
            Self::Max => (a.max(c), b.max(d)),
            Self::Modulo => (0, magnitude(c, d)),
            // A quotient or a remainder is no further from 0 than what is divided.
            _ => (-magnitude(a, b), magnitude(a, b)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::Index;
    use super::*;
    use Operator::{Add, Divide, Less, Max, Min, Modulo, Multiply, Subtract};

    /// Terms over a number, the variable 0, and a Boolean, the variable 1.
    fn terms() -> impl Strategy<Value = Term> {
        let leaf = prop_oneof![(0..3_i64).prop_map(Term::Value), (0..2_usize).prop_map(Term::Variable)];
        leaf.prop_recursive(5, 40, 3, |inner| {
            let test = prop_oneof![
                (0..2_i64).prop_map(Term::Value),
                Just(Term::choice(Term::Variable(1), Term::FALSE, Term::TRUE)),
                (inner.clone(), inner.clone()).prop_map(|(left, right)| Term::binary(Less, left, right)),
            ];
            prop_oneof![
                (
                    prop::sample::select(vec![Add, Subtract, Multiply, Divide, Modulo, Min, Max]),
                    inner.clone(),
                    inner.clone()
                )
                    .prop_map(|(operator, left, right)| Term::binary(operator, left, right)),
                inner.clone().prop_map(|index| {
                    let offset =
                        Term::Index(Index { operands: [index, Term::Value(2)], of: "a".into() }.into());
                    Term::Element(Place { among: 0..2, offset }.into())
                }),
                (test, inner.clone(), inner).prop_map(|(test, yes, no)| Term::choice(test, yes, no)),
            ]
        })
    }

    fn conditions() -> impl Strategy<Value = Term> {
        let feature = |name| Term::guard(Expr::feature(name));
        let leaf = prop::sample::select(vec![feature("A"), feature("B"), Term::Variable(0), Term::FALSE]);
        leaf.prop_recursive(4, 16, 2, |inner| {
            let joins: Vec<fn(Term, Term) -> Term> = vec![Term::and, Term::or, |a, b| a.negated().or(b)];
            (prop::sample::select(joins), inner.clone(), inner).prop_map(|(join, a, b)| join(a, b).folded())
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn folding_changes_no_value_and_no_fault(term in terms()) {
            let folded = term.clone().folded();
            for state in [[0, 0], [0, 1], [2, 0], [2, 1]] {
                prop_assert_eq!(folded.evaluate(&state).ok(), term.evaluate(&state).ok());
            }
            if term.variables().is_empty() && let Ok(value) = term.evaluate(&[]) {
                prop_assert_eq!(folded, Term::Value(value));
            }
        }

        #[test]
        fn a_condition_holds_only_where_it_is_said_to_be_possible(term in conditions(), wanted: bool) {
            let (possible, is_pure) = (term.can_be(wanted), term.variables().is_empty());
            for (selected, slot) in [[false, false], [false, true], [true, false], [true, true]].into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
                let has = |name: &str| selected[usize::from(name == "B")];
                let is_wanted = (term.evaluate_in(&[slot], &has).unwrap() != 0) == wanted;
                let is_possible = possible.evaluate(&has);
                prop_assert!(is_wanted == is_possible || is_possible && !is_pure);
            }
        }

        #[test]
        fn every_value_is_within_the_bounds(term in terms()) {
            let (low, high) = term.bounds(&|_| (0, 2));
            for state in [[0, 0], [0, 1], [1, 0], [2, 0], [2, 1]] {
                prop_assert!(term.evaluate(&state).ok().is_none_or(|value| low <= value && value <= high));
            }
        }
    }
}
