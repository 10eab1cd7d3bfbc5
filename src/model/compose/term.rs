//! Expressions over data. Readers check the types, so here every value is an integer.

use std::sync::Arc;

use crate::{Error, Result};

/// The value of a variable that nothing has been assigned to yet.
pub(crate) const UNSET: i64 = i64::MIN;

/// The values that a variable or an expression can have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Domain {
    Bool,
    /// From the first to the second.
    Range(i64, i64),
    /// Positions among the network's symbols.
    Symbols(Arc<[i64]>),
}

impl Domain {
    pub const INTEGERS: Self = Self::Range(i64::MIN, i64::MAX);

    pub fn bounds(&self) -> (i64, i64) {
        match self {
            Self::Bool => (0, 1),
            Self::Range(low, high) => (*low, *high),
            Self::Symbols(all) => all.iter().fold((i64::MAX, 0), |(low, high), &v| (low.min(v), high.max(v))),
        }
    }

    pub fn contains(&self, value: i64) -> bool {
        match self {
            Self::Symbols(all) => all.contains(&value),
            _ => (self.bounds().0..=self.bounds().1).contains(&value),
        }
    }

    /// Every value, unless there are more than `most`.
    pub fn values(&self, most: usize) -> Option<Vec<i64>> {
        let (low, high) = self.bounds();
        match self {
            Self::Symbols(all) => (all.len() <= most).then(|| all.to_vec()),
            _ => (high.abs_diff(low) < most as u64).then(|| (low..=high).collect()),
        }
    }

    pub fn same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub fn show(&self, value: i64, symbols: &[String]) -> String {
        match self {
            Self::Bool => (value != 0).to_string(),
            Self::Range(..) => value.to_string(),
            Self::Symbols(_) => symbols[value as usize].clone(),
        }
    }

    /// The domain as a declaration writes it.
    pub fn describe(&self, symbols: &[String]) -> String {
        match self {
            Self::Bool => "bool".into(),
            Self::Range(low, high) => format!("{low}..{high}"),
            Self::Symbols(all) => {
                format!("{{{}}}", crate::text::listed(all.iter().map(|&v| &symbols[v as usize]), 12))
            }
        }
    }
}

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

    fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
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
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Value(i64),
    Variable(usize),
    Binary(Operator, Box<[Term; 2]>),
    /// The second if the first is not 0, else the third. The connectives are made of this.
    Choice(Box<[Term; 3]>),
}

/// In prefix form, with variables by their positions.
impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Value(value) => write!(f, "{value}"),
            Self::Variable(variable) => write!(f, "${variable}"),
            Self::Binary(operator, parts) => write!(f, "({operator:?} {} {})", parts[0], parts[1]),
            Self::Choice(parts) => write!(f, "(If {} {} {})", parts[0], parts[1], parts[2]),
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

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Value(_) | Self::Variable(_) => &[],
            Self::Binary(_, operands) => &**operands,
            Self::Choice(operands) => &**operands,
        }
    }

    /// The variables that it reads, repeats included.
    pub fn variables(&self) -> Vec<usize> {
        match self {
            Self::Variable(variable) => vec![*variable],
            _ => self.operands().iter().flat_map(Self::variables).collect(),
        }
    }

    /// Half of all terms are leaves, which should not cost a call.
    #[inline]
    pub fn evaluate(&self, variables: &[i64]) -> Result<i64> {
        match *self {
            Self::Value(value) => Ok(value),
            Self::Variable(variable) if variables[variable] != UNSET => Ok(variables[variable]),
            _ => self.compute(variables),
        }
    }

    fn compute(&self, variables: &[i64]) -> Result<i64> {
        match self {
            Self::Value(_) | Self::Variable(_) => {
                Err(Error::input("a variable is read before it has a value")
                    .with_help("give it one in the model's `actions`"))
            }
            Self::Choice(parts) => {
                parts[if parts[0].evaluate(variables)? != 0 { 1 } else { 2 }].evaluate(variables)
            }
            Self::Binary(operator, parts) => {
                let (left, right) = (parts[0].evaluate(variables)?, parts[1].evaluate(variables)?);
                operator.apply(left, right).filter(|&value| value != UNSET).ok_or_else(|| {
                    Error::input(if right == 0 { "division by zero" } else { "a number outgrows 64 bits" })
                        .with_help("rule this case out with a condition")
                })
            }
        }
    }
}
