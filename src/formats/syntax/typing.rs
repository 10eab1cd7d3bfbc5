//! The types of expressions over data, and the terms that they stand for.

use hashbrown::HashMap;

use super::expression::{Expression, Infix, Kind};
use crate::model::compose::{Domain, Operator, Term};
use crate::{Error, Result};

/// A term and its type.
#[derive(Clone, Debug)]
pub(in crate::formats) struct Typed {
    pub term: Term,
    pub domain: Domain,
}

/// Stands for a type that is not known, and so fits every other. No declared range is empty, as this is.
pub(in crate::formats) const ANY_TYPE: Domain = Domain::Range(1, 0);

impl Typed {
    pub fn number(term: Term) -> Self {
        Self { term, domain: Domain::INTEGERS }
    }

    pub fn boolean(term: Term) -> Self {
        Self { term, domain: Domain::Bool }
    }

    /// The term, if it has the type of `wanted`.
    pub fn require(self, wanted: &Domain) -> Result<Term> {
        if self.domain.same_type(wanted) || self.domain == ANY_TYPE || *wanted == ANY_TYPE {
            return Ok(self.term);
        }
        let message = format!("expected {}, found {}", type_name(wanted), type_name(&self.domain));
        Err(Error::input(message).with_help("compare, as in `n > 0`, or choose, as in `b ? 1 : 0`"))
    }
}

pub(in crate::formats) fn type_name(domain: &Domain) -> &'static str {
    match domain {
        Domain::Bool => "a Boolean",
        Domain::Range(..) => "a number",
        Domain::Symbols(_) => "a named value",
    }
}

/// The error for a part of a formula that stands where a state must settle the value.
pub(in crate::formats) fn formula_for_value() -> Error {
    Error::input("this is about steps or runs, so it cannot be part of a calculation")
        .with_help("join it to the rest by `!`, `&`, `|`, `=>` or `<=>`, with parentheses around it")
}

/// The named values of all types, each at its position.
#[derive(Default)]
pub(in crate::formats) struct Symbols {
    pub names: Vec<String>,
    positions: HashMap<String, i64>,
}

impl Symbols {
    pub fn get(&self, name: &str) -> Option<i64> {
        self.positions.get(name).copied()
    }

    /// The value of `name`, which is added if it is new.
    pub fn value(&mut self, name: &str) -> i64 {
        *self.positions.entry_ref(name).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() as i64 - 1
        })
    }
}

/// What gives meaning to a language's atoms, `A`. From that follows the meaning of its expressions.
pub(in crate::formats) trait Environment<A> {
    fn atom(&mut self, atom: &A) -> Result<Typed>;

    /// The values of a list of arguments.
    fn arguments(&mut self, arguments: &[Expression<A>]) -> Result<Vec<Typed>> {
        arguments.iter().map(|argument| self.value(argument)).collect()
    }

    /// `value` as a condition.
    fn truth(value: Typed) -> Result<Term> {
        value.require(&Domain::Bool)
    }

    /// Fails if comparing values of these types must be a mistake.
    fn check_comparable(&self, _left: &Domain, _right: &Domain) -> Result<()> {
        Ok(())
    }

    fn condition(&mut self, expression: &Expression<A>) -> Result<Term> {
        Self::truth(self.value(expression)?).map_err(|error| error.about(expression.span))
    }

    /// The term of an expression that must have the type of `wanted`.
    fn term(&mut self, expression: &Expression<A>, wanted: &Domain) -> Result<Term> {
        self.value(expression)?.require(wanted).map_err(|error| error.about(expression.span))
    }

    fn value(&mut self, expression: &Expression<A>) -> Result<Typed> {
        value(self, expression)
    }
}

/// What [`Environment::value`] gives, unless a language has more to do.
pub(in crate::formats) fn value<A>(
    environment: &mut (impl Environment<A> + ?Sized),
    expression: &Expression<A>,
) -> Result<Typed> {
    let value = match &expression.kind {
        Kind::Boolean(value) => Ok(Typed::boolean(Term::Value((*value).into()))),
        Kind::Atom(atom) => environment.atom(atom),
        Kind::Not(operand) => {
            Ok(Typed::boolean(Term::choice(environment.condition(operand)?, Term::FALSE, Term::TRUE)))
        }
        Kind::Minus(operand) => Ok(Typed::number(match environment.term(operand, &Domain::INTEGERS)? {
            Term::Value(value) => Term::Value(-value),
            operand => Term::binary(Operator::Subtract, Term::Value(0), operand),
        })),
        Kind::Binary(infix, operands) => binary(environment, *infix, operands),
        Kind::Choice(parts) => choice(environment, parts),
        Kind::Call { function, arguments } => extremum(environment, function, arguments),
    };
    value.map_err(|error| error.about(expression.span))
}

fn binary<A>(
    environment: &mut (impl Environment<A> + ?Sized),
    infix: Infix,
    [left, right]: &[Expression<A>; 2],
) -> Result<Typed> {
    // An operand that can become the result must be a Boolean: in JavaScript, `1 || 2` is a number.
    let term = match infix {
        Infix::And => {
            Term::choice(environment.condition(left)?, environment.term(right, &Domain::Bool)?, Term::FALSE)
        }
        Infix::Or => Term::choice(
            environment.term(left, &Domain::Bool)?,
            Term::TRUE,
            environment.term(right, &Domain::Bool)?,
        ),
        Infix::Implies => {
            Term::choice(environment.condition(left)?, environment.condition(right)?, Term::TRUE)
        }
        Infix::Iff => {
            Term::binary(Operator::Equal, environment.condition(left)?, environment.condition(right)?)
        }
        Infix::Until | Infix::Unless => return Err(formula_for_value()),
        Infix::Other(operator @ (Operator::Equal | Operator::NotEqual)) => {
            let (first, second) = (environment.value(left)?, environment.value(right)?);
            environment.check_comparable(&first.domain, &second.domain)?;
            let second = second.require(&first.domain).map_err(|error| error.about(right.span))?;
            Term::binary(operator, first.term, second)
        }
        Infix::Other(operator) => {
            let first = environment.term(left, &Domain::INTEGERS)?;
            let term = Term::binary(operator, first, environment.term(right, &Domain::INTEGERS)?);
            if !operator.compares() {
                return Ok(Typed::number(term));
            }
            term
        }
    };
    Ok(Typed::boolean(term))
}

fn choice<A>(
    environment: &mut (impl Environment<A> + ?Sized),
    [test, yes, no]: &[Expression<A>; 3],
) -> Result<Typed> {
    let test = environment.condition(test)?;
    let (first, second) = (environment.value(yes)?, environment.value(no)?);
    let domain = match (&first.domain, &second.domain) {
        (Domain::Symbols(first), Domain::Symbols(second)) => {
            Domain::Symbols([&**first, second].concat().into())
        }
        (_, &ANY_TYPE) => ANY_TYPE,
        (domain, _) => domain.clone(),
    };
    let second = second.require(&domain).map_err(|error| error.about(no.span))?;
    Ok(Typed { term: Term::choice(test, first.term, second), domain })
}

/// A call of `min` or `max`.
pub(in crate::formats) fn extremum<A>(
    environment: &mut (impl Environment<A> + ?Sized),
    function: &str,
    arguments: &[Expression<A>],
) -> Result<Typed> {
    let operator = match function {
        "min" | "Math.min" => Operator::Min,
        "max" | "Math.max" => Operator::Max,
        _ => {
            return Err(Error::input(format!("the function `{function}` is not supported"))
                .with_help("the only functions are `min` and `max`")
                .about(function));
        }
    };
    let [first, second] = match <[Typed; 2]>::try_from(environment.arguments(arguments)?) {
        Ok(operands) => operands,
        // A name that is not known yet may stand for both.
        Err(mut operands) if operands.len() == 1 && operands[0].domain == ANY_TYPE => {
            return Ok(Typed::number(operands.remove(0).term));
        }
        Err(_) => {
            return Err(Error::input(format!("`{function}` takes 2 arguments"))
                .with_help(format!("write `{function}(a, b)`")));
        }
    };
    Ok(Typed::number(Term::binary(
        operator,
        first.require(&Domain::INTEGERS)?,
        second.require(&Domain::INTEGERS)?,
    )))
}
