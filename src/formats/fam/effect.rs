//! The data on a transition: `pay(coin: 1..2, credit)? when credit < 3 do credit = credit + coin`.

use super::scope::{Scope, combinations};
use super::tree::{Argument, Step, Update};
use crate::Result;
use crate::formats::syntax::typing::{Environment, Typed};
use crate::model::compose::{Domain, Term, Wording};

/// What a transition does for one choice of its parameters.
pub(super) struct Effect {
    pub arguments: Vec<(Term, Domain)>,
    pub condition: Term,
    pub conjuncts: Vec<Term>,
    pub updates: Vec<(usize, Term)>,
}

/// The effects of `step`. `choices` gives the values to try for a parameter of a type.
pub(super) fn effects(
    step: &Step,
    scope: &mut Scope,
    choices: fn(&Domain) -> Result<Vec<Typed>>,
) -> Result<Vec<Effect>> {
    scope.nested(|scope| {
        let (mut parameters, mut values) = (Vec::new(), Vec::new());
        for argument in &step.label.arguments {
            if let Argument::Parameter(name, written) = argument {
                parameters.push(name);
                values.push(choices(&scope.domain(written)?).map_err(|error| error.about(written.span))?);
            }
        }
        let each = combinations(&values)?.into_iter().map(|values| {
            scope.nested(|scope| {
                parameters.iter().zip(values).try_for_each(|(name, value)| scope.bind(name, value))?;
                effect(step, scope)
            })
        });
        each.collect()
    })
}

fn effect(step: &Step, scope: &mut Scope) -> Result<Effect> {
    let mut arguments = Vec::new();
    for argument in &step.label.arguments {
        match argument {
            Argument::Parameter(name, _) => arguments.push(scope.atom(name)?),
            Argument::Value(value) => arguments.extend(scope.arguments(std::slice::from_ref(value))?),
        }
    }
    let condition = match &step.condition {
        Some(condition) => folded(scope.condition(condition)?),
        None => Term::TRUE,
    };
    let mut conjuncts = Vec::new();
    for conjunct in step.condition.iter().flat_map(|condition| condition.conjuncts()) {
        conjuncts.push(folded(scope.condition(conjunct)?));
    }
    let mut updates = Vec::new();
    for update in &step.updates {
        let (variable, domain) = scope.variable(&update.variable)?;
        updates.push((variable, folded(scope.term(&update.value, &domain)?)));
    }
    let arguments = arguments.into_iter().map(|Typed { term, domain }| (folded(term), domain)).collect();
    Ok(Effect { arguments, condition, conjuncts, updates })
}

pub(super) fn wording(step: &Step) -> Wording {
    let conjuncts = step.condition.iter().flat_map(|condition| condition.conjuncts());
    let update = |update: &Update| format!("{} = {}", update.variable.span, update.value.span);
    Wording {
        conjuncts: conjuncts.map(|conjunct| conjunct.span.into()).collect(),
        updates: step.updates.iter().map(update).collect(),
    }
}

/// `term` with its constant parts worked out, since exploring evaluates it in every state.
/// A part that goes wrong, such as `1 / 0`, stays: it is an error only if some product gets there.
fn folded(term: Term) -> Term {
    match term {
        Term::Value(_) | Term::Variable(_) => term,
        Term::Binary(operator, operands) => {
            let [left, right] = operands.map(folded);
            let is_constant = matches!((&left, &right), (Term::Value(_), Term::Value(_)));
            let term = Term::binary(operator, left, right);
            if is_constant { term.evaluate(&[]).map_or(term, Term::Value) } else { term }
        }
        Term::Choice(parts) => match parts.map(folded) {
            [Term::Value(0), _, no] => no,
            [Term::Value(_), yes, _] => yes,
            [test, Term::Value(1), Term::Value(0)] => test,
            [Term::Choice(negation), yes, no] if negation[1..] == [Term::FALSE, Term::TRUE] => {
                let [test, ..] = *negation;
                Term::choice(test, no, yes)
            }
            [test, yes, no] => Term::choice(test, yes, no),
        },
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::model::compose::Operator::{Add, Divide, Less, Modulo};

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
                (prop::sample::select(vec![Add, Divide, Modulo]), inner.clone(), inner.clone())
                    .prop_map(|(operator, left, right)| Term::binary(operator, left, right)),
                (test, inner.clone(), inner).prop_map(|(test, yes, no)| Term::choice(test, yes, no)),
            ]
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn folding_changes_no_value_and_no_fault(term in terms()) {
            let folded = folded(term.clone());
            for state in [[0, 0], [0, 1], [2, 0], [2, 1]] {
                prop_assert_eq!(folded.evaluate(&state).ok(), term.evaluate(&state).ok());
            }
            if term.variables().is_empty() && let Ok(value) = term.evaluate(&[]) {
                prop_assert_eq!(folded, Term::Value(value));
            }
        }
    }
}
