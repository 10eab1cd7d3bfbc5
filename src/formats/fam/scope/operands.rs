//! The meaning of the operands of expressions.

use super::members::UNRESOLVED;
use super::values::members;
use super::{Meaning, OPEN, Scope, open};
use crate::formats::fam::mistakes::unknown;
use crate::formats::fam::tree::{Expression, Name, Operand, Quantified, Quantifier, Values, ValuesKind};
use crate::formats::syntax::expression::{self, Infix, Kind};
use crate::formats::syntax::typing::{self, ANY_TYPE, Environment, Typed};
use crate::model::compose::{Domain, Operator, Term};
use crate::{Error, Result};

const BUILT_IN: [&str; 4] = ["min", "max", "len", "head"];

impl<'e> Environment<Operand<'e>> for Scope<'_> {
    fn value(&mut self, expression: &expression::Expression<Operand<'e>>) -> Result<Typed> {
        self.deeper(|scope| {
            let comparison = scope.comparison_with_local_value(expression);
            let comparison = comparison.map_err(|error| error.about(expression.span))?;
            comparison.map_or_else(|| typing::value(scope, expression), Ok)
        })
    }

    fn atom(&mut self, operand: &Operand<'e>) -> Result<Typed> {
        let meaning = self.meaning_of(operand)?;
        let name = match (operand, &meaning) {
            (Operand::Name(name), _) => name.text.to_string(),
            (_, Meaning::Variable(reference)) => reference.name.to_string(),
            _ => String::new(),
        };
        self.value_of(meaning, &name)
    }

    /// Here `x{1..3}` is three arguments.
    fn arguments(&mut self, arguments: &[expression::Expression<Operand<'e>>]) -> Result<Vec<Typed>> {
        let mut values = Vec::new();
        for argument in arguments {
            let Kind::Atom(Operand::Name(name)) = &argument.kind else {
                values.push(self.value(argument)?);
                continue;
            };
            for spelling in self.spellings(name)? {
                values.push(self.value_named(&spelling).map_err(|error| error.about(name.span))?);
            }
        }
        Ok(values)
    }

    fn check_comparable(&self, left: &Domain, right: &Domain) -> Result<()> {
        let (Domain::Symbols(first), Domain::Symbols(second)) = (left, right) else { return Ok(()) };
        // A `def` may well compare its parameter with a value that this argument never has.
        if self.expansion.is_in_call || first.iter().any(|value| second.contains(value)) {
            return Ok(());
        }
        let [left, right] = [left, right].map(|side| side.describe(&self.symbols.names));
        Err(Error::input(format!("{left} and {right} have no value in common"))
            .with_help("compare a variable with one of its own values"))
    }
}

impl<'a> Scope<'a> {
    /// Like [`Environment::value`], but a variable stays one, so that it can be an array or a queue.
    pub(super) fn variable_or_value(&mut self, expression: &Expression) -> Result<Meaning<'a>> {
        let Kind::Atom(operand) = &expression.kind else { return self.value(expression).map(Meaning::Value) };
        let meaning = self.deeper(|scope| match scope.meaning_of(operand)? {
            meaning @ (Meaning::Function(..) | Meaning::Type(_)) => {
                scope.value_of(meaning, expression.span).map(Meaning::Value)
            }
            meaning => Ok(meaning),
        });
        meaning.map_err(|error| error.about(expression.span))
    }

    fn meaning_of(&mut self, operand: &Operand) -> Result<Meaning<'a>> {
        match operand {
            Operand::Name(name) => self.spelling(name).and_then(|name| self.meaning(&name)),
            Operand::Quoted(name) => self.quoted_feature(name).map(Meaning::Value),
            Operand::Call(function, arguments) => self.call(function, arguments).map(Meaning::Value),
            Operand::Member { instance, arguments, member } => self.member(instance, arguments, member),
            Operand::Element(parts) => Ok(self.element(parts)?.map_or(Meaning::Open, Meaning::Variable)),
            Operand::Quantified(quantified) => self.quantified(quantified).map(Meaning::Value),
            Operand::Modal(_) => Err(typing::formula_for_value()),
        }
    }

    fn quoted_feature(&mut self, name: &Name) -> Result<Typed> {
        if let Some(feature) = self.feature_called(&name.text) {
            self.note_hidden_state(&name.text);
            return Ok(feature);
        }
        if self.observed.is_some() {
            return self.observed_value(&name.text).ok_or_else(|| self.unknown_name(&name.text));
        }
        let features = Vec::from_iter(self.features.iter().flat_map(|features| features.names()));
        let error = unknown("feature", &name.text, features.iter().copied());
        Err(if features.is_empty() {
            error.with_help("only a feature stands in double quotes here")
        } else {
            error
        })
    }

    fn call(&mut self, function: &Name, arguments: &[Expression]) -> Result<Typed> {
        let name = self.spelling(function)?;
        match (self.declared_meaning(&name).cloned(), name.as_str()) {
            (Some(Meaning::Function(function, visible)), _) => {
                let arguments = arguments.iter().map(|argument| self.variable_or_value(argument));
                let arguments = arguments.collect::<Result<_>>()?;
                self.expand(&name, &function, visible, arguments)
            }
            (_, "min" | "max") => typing::extremum(self, &name, arguments),
            (_, "len" | "head") => self.length_or_head(&name, arguments),
            (Some(Meaning::Open), _) => Ok(open(ANY_TYPE)),
            (Some(Meaning::Variable(_)), _) => {
                Err(Error::input(format!("`{name}` is a variable, and no function"))
                    .with_help(format!("an index stands in square brackets, as in `{name}[0]`")))
            }
            (None, _) if self.meanings.contains_key(&name) => {
                Err(Error::input(format!("`{name}` is not declared yet"))
                    .with_help("a `def` can use only the names that are declared before it, and not itself"))
            }
            (None, _) if self.mistakes.explain(&name) => Ok(open(ANY_TYPE)),
            _ => {
                let is_function =
                    |name: &&String| matches!(self.declared_meaning(name), Some(Meaning::Function(..)));
                let defined = self.declared.iter().filter(is_function).map(String::as_str);
                Err(unknown("function", &name, defined.chain(BUILT_IN)).about(function.span))
            }
        }
    }

    /// Writes a quantifier out, with its operands in the order of the values.
    fn quantified(
        &mut self,
        Quantified { quantifier, variable, values, body }: &Quantified,
    ) -> Result<Typed> {
        let (neutral, join, domain): (_, fn(Term, Term) -> Term, _) = match quantifier {
            Quantifier::Any => (Term::FALSE, Term::or, Domain::Bool),
            Quantifier::All => (Term::TRUE, Term::and, Domain::Bool),
            Quantifier::Count | Quantifier::Sum => {
                (Term::Value(0), |left, right| Term::binary(Operator::Add, left, right), Domain::INTEGERS)
            }
        };
        let wanted = if *quantifier == Quantifier::Sum { Domain::INTEGERS } else { Domain::Bool };
        let (name, mut operands) = (self.spelling(variable)?, Vec::new());
        for (value, is_included) in self.range_of(values).map_err(|error| error.about(values.span))? {
            let operand = self.with_local(&name, Meaning::Value(value), |scope| scope.term(body, &wanted));
            let operand = operand.map_err(|error| match &body.kind {
                Kind::Binary(Infix::Other(operator), _)
                    if operator.compares()
                        && domain != Domain::Bool
                        && error.message().starts_with("expected") =>
                {
                    error.with_help(
                        "to compare the result, write parentheses, as in `(count k in 0..3 : call[k]) > 1`",
                    )
                }
                _ => error,
            })?;
            operands.push(Term::choice(is_included, operand, neutral.clone()));
        }
        Ok(Typed { term: Term::joined(operands, join).unwrap_or(neutral), domain })
    }

    /// Each value that a quantifier may range over, with the condition that it does. The bounds of a range
    /// may depend on the state, and may leave it empty.
    pub(super) fn range_of(&mut self, values: &Values) -> Result<Vec<(Typed, Term)>> {
        let ValuesKind::Range(bounds) = &values.kind else {
            let domain = self.domain(values)?;
            return Ok(members(&domain)?.into_iter().map(|value| (value, Term::TRUE)).collect());
        };
        let low = self.term(&bounds[0], &Domain::INTEGERS)?.folded();
        let high = self.term(&bounds[1], &Domain::INTEGERS)?.folded();
        let slots = [low.variables(), high.variables()].concat();
        if let Some(&unknown) = slots.iter().find(|&&slot| slot == OPEN || slot == UNRESOLVED) {
            return Ok(vec![(open(Domain::INTEGERS), Term::Variable(unknown))]);
        }
        let of_variable = |slot| self.variable_at(slot).map_or((0, 0), |variable| variable.domain.bounds());
        // All integers would stand for a range that is open. One fewer are refused as too many.
        let (least, most) = (low.bounds(&of_variable).0.max(i64::MIN + 1), high.bounds(&of_variable).1);
        let at_most = |left: &Term, right: &Term| Term::binary(Operator::AtMost, left.clone(), right.clone());
        let mut range = Vec::new();
        for value in if least <= most { members(&Domain::Range(least, most))? } else { Vec::new() } {
            self.expansion.count(&low).and(self.expansion.count(&high))?;
            let is_included = at_most(&low, &value.term).and(at_most(&value.term, &high)).folded();
            range.push((value, is_included));
        }
        Ok(range)
    }
}
