//! Expressions over data. Readers check the types, so here every value is an integer.
//!
//! A term reads the *slots* of a state: one for each variable, and then one for each component.

use std::ops::Range;
use std::sync::Arc;

use super::UNSET;
use crate::features::Expr;
use crate::text::counted;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Leaves a [`Operator::Modulo`].
    Divide,
    /// Never negative.
    Modulo,
    /// Has the sign of its left operand, as in JavaScript.
    Remainder,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Equal | Self::NotEqual | Self::Less | Self::AtMost | Self::Greater | Self::AtLeast
        )
    }

    #[inline]
    pub fn apply(self, left: i64, right: i64) -> Result<i64> {
        let value = match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div_euclid(right),
            Self::Modulo => left.checked_rem_euclid(right),
            Self::Remainder => left.checked_rem(right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            Self::Equal => Some((left == right).into()),
            Self::NotEqual => Some((left != right).into()),
            Self::Less => Some((left < right).into()),
            Self::AtMost => Some((left <= right).into()),
            Self::Greater => Some((left > right).into()),
            Self::AtLeast => Some((left >= right).into()),
        };
        value.filter(|&value| value != UNSET).ok_or_else(|| {
            Error::input(if right == 0 { "division by zero" } else { "a number outgrows 64 bits" })
                .with_help("rule this case out with a condition")
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Value(i64),
    /// The value in a slot.
    Variable(usize),
    /// 1 in the products that satisfy it, and 0 in the others.
    Guard(Box<Expr>),
    Binary(Operator, Box<[Term; 2]>),
    /// The second if the first is not 0, else the third. The connectives are made of this.
    Choice(Box<[Term; 3]>),
    /// The value in a slot that depends on the state.
    Element(Box<Place>),
    /// The value of an index, which goes wrong unless it is in range.
    Index(Box<Index>),
}

/// The variable that is `offset` after the first of `among`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub among: Range<usize>,
    pub offset: Term,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Index {
    /// The index, and the length that it must stay below.
    pub operands: [Term; 2],
    /// The name of the array or the queue.
    pub of: Arc<str>,
}

impl Index {
    #[inline]
    pub(super) fn check(&self, index: i64, length: i64) -> Result<i64> {
        if (0..length).contains(&index) { Ok(index) } else { Err(self.out_of_range(index, length)) }
    }

    #[cold]
    fn out_of_range(&self, index: i64, length: i64) -> Error {
        let name = &self.of;
        let message = match length {
            0 => format!("the queue `{name}` is empty, and has no item to read"),
            _ => format!("the index {index} is out of range, as `{name}` has {}", counted(length, "item")),
        };
        Error::input(message).with_help("rule this case out with a `when` condition")
    }
}

/// In prefix form, with variables by their positions.
impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Value(value) => write!(f, "{value}"),
            Self::Variable(variable) => write!(f, "${variable}"),
            Self::Guard(guard) => write!(f, "[{guard}]"),
            Self::Binary(operator, parts) => write!(f, "({operator:?} {} {})", parts[0], parts[1]),
            Self::Choice(parts) => write!(f, "(If {} {} {})", parts[0], parts[1], parts[2]),
            Self::Element(place) => write!(f, "(Element {} {})", place.among.start, place.offset),
            Self::Index(index) => write!(f, "(Index {} {})", index.operands[0], index.operands[1]),
        }
    }
}

impl Term {
    pub const TRUE: Self = Self::Value(1);
    pub const FALSE: Self = Self::Value(0);

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    pub fn choice(test: Self, yes: Self, no: Self) -> Self {
        Self::Choice(Box::new([test, yes, no]))
    }

    pub fn guard(guard: Expr) -> Self {
        if guard == Expr::True { Self::TRUE } else { Self::Guard(guard.into()) }
    }

    /// `other` is only evaluated if this holds.
    pub fn and(self, other: Self) -> Self {
        Self::choice(self, other, Self::FALSE)
    }

    /// `other` is only evaluated if this does not hold.
    pub fn or(self, other: Self) -> Self {
        Self::choice(self, Self::TRUE, other)
    }

    pub fn negated(self) -> Self {
        Self::choice(self, Self::FALSE, Self::TRUE)
    }

    /// Joins `terms` in their order, in a tree that is as low as can be. `None` if there are none.
    pub fn joined(mut terms: Vec<Self>, join: fn(Self, Self) -> Self) -> Option<Self> {
        if terms.len() < 2 {
            return terms.pop();
        }
        let second_half = terms.split_off(terms.len() / 2);
        Some(join(Self::joined(terms, join)?, Self::joined(second_half, join)?))
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Value(_) | Self::Variable(_) | Self::Guard(_) => &[],
            Self::Binary(_, operands) => &**operands,
            Self::Choice(operands) => &**operands,
            Self::Element(place) => std::slice::from_ref(&place.offset),
            Self::Index(index) => &index.operands,
        }
    }

    /// Itself and all terms in it, from left to right.
    pub fn subterms(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let term = stack.pop()?;
            stack.extend(term.operands().iter().rev());
            Some(term)
        })
    }

    /// The slots that it may read, repeats included.
    pub fn variables(&self) -> Vec<usize> {
        let own = |term: &Self| match term {
            Self::Variable(variable) => *variable..variable.saturating_add(1),
            Self::Element(place) => place.among.clone(),
            _ => 0..0,
        };
        self.subterms().flat_map(own).collect()
    }

    /// Its conditions on features.
    pub fn guards(&self) -> impl Iterator<Item = &Expr> {
        self.subterms().filter_map(|term| if let Self::Guard(guard) = term { Some(&**guard) } else { None })
    }

    pub fn reads_features(&self) -> bool {
        self.guards().next().is_some()
    }

    /// Its value in all products. Fails if it goes wrong, or comes to a feature.
    #[inline]
    pub fn evaluate(&self, slots: &[i64]) -> Result<i64> {
        self.value(slots, &|_| Err(Error::input("the value depends on the product")))
    }

    /// Its value in the product that has the `selected` features.
    pub fn evaluate_in(&self, slots: &[i64], selected: &impl Fn(&str) -> bool) -> Result<i64> {
        self.value(slots, &|guard| Ok::<_, Error>(guard.evaluate(selected)))
    }

    /// Like [`Self::evaluate`], but `None` if it comes to a feature. That is too usual to pay for an error.
    #[inline]
    pub(super) fn evaluate_up_to_features(&self, slots: &[i64]) -> Option<Result<i64>> {
        match self.value(slots, &|_| Err(None::<Error>)) {
            Ok(value) => Some(Ok(value)),
            Err(error) => error.map(Err),
        }
    }

    /// Half of all terms are leaves, which should not cost a call.
    #[inline]
    fn value<E: From<Error>>(
        &self,
        slots: &[i64],
        holds: &impl Fn(&Expr) -> Result<bool, E>,
    ) -> Result<i64, E> {
        match *self {
            Self::Value(value) => Ok(value),
            Self::Variable(variable) if slots[variable] != UNSET => Ok(slots[variable]),
            _ => self.compute(slots, holds),
        }
    }

    fn compute<E: From<Error>>(
        &self,
        slots: &[i64],
        holds: &impl Fn(&Expr) -> Result<bool, E>,
    ) -> Result<i64, E> {
        Ok(match self {
            Self::Value(_) | Self::Variable(_) => {
                let error = Error::input("a variable is read before it has a value");
                return Err(error.with_help("give it one in the model's `actions`").into());
            }
            Self::Guard(guard) => holds(guard)?.into(),
            Self::Choice(parts) => {
                return parts[if parts[0].value(slots, holds)? != 0 { 1 } else { 2 }].value(slots, holds);
            }
            Self::Binary(operator, parts) => {
                operator.apply(parts[0].value(slots, holds)?, parts[1].value(slots, holds)?)?
            }
            Self::Element(place) => slots[place.among.start + place.offset.value(slots, holds)? as usize],
            Self::Index(index) => {
                index.check(index.operands[0].value(slots, holds)?, index.operands[1].value(slots, holds)?)?
            }
        })
    }
}
