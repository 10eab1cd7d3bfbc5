//! Boolean expressions over feature names.

use std::fmt;
use std::sync::Arc;

use super::parse;
use crate::text::quote;

/// A Boolean expression over feature names: a guard, a constraint or a condition.
///
/// ```
/// use refam::features::Expr;
///
/// let guard: Expr = "Soda and not Free".parse()?;
/// assert_eq!(guard, Expr::feature("Soda") & !Expr::feature("Free"));
/// assert_eq!(guard.to_string(), "Soda & !Free");
/// assert!(guard.evaluate(&|name| name == "Soda"));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Expr {
    /// Holds in every product.
    True,
    /// Holds in no product.
    False,
    /// The named feature is selected.
    Feature(Arc<str>),
    /// The operand does not hold.
    Not(Box<Expr>),
    /// Every operand holds.
    And(Vec<Expr>),
    /// Some operand holds.
    Or(Vec<Expr>),
    /// If the first holds, so does the second.
    Implies(Box<Expr>, Box<Expr>),
    /// Both hold, or neither.
    Iff(Box<Expr>, Box<Expr>),
}

impl Expr {
    /// The named feature is selected.
    pub fn feature(name: impl Into<Arc<str>>) -> Self {
        Self::Feature(name.into())
    }

    pub(crate) fn literal(name: impl Into<Arc<str>>, selected: bool) -> Self {
        if selected { Self::feature(name) } else { !Self::feature(name) }
    }

    /// The conjunction of `operands`. Every feature that they name stays named.
    pub fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for operand in operands {
            match operand {
                Self::True => {}
                Self::And(inner) if flat.is_empty() => flat = inner,
                Self::And(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        if flat.len() > 1 { Self::And(flat) } else { flat.pop().unwrap_or(Self::True) }
    }

    /// The disjunction of `operands`. Every feature that they name stays named.
    pub fn any(operands: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for operand in operands {
            match operand {
                Self::False => {}
                Self::Or(inner) if flat.is_empty() => flat = inner,
                Self::Or(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        if flat.len() > 1 { Self::Or(flat) } else { flat.pop().unwrap_or(Self::False) }
    }

    /// `self => consequence`.
    #[must_use]
    pub fn implies(self, consequence: Self) -> Self {
        Self::Implies(Box::new(self), Box::new(consequence))
    }

    /// `self <=> other`.
    #[must_use]
    pub fn iff(self, other: Self) -> Self {
        Self::Iff(Box::new(self), Box::new(other))
    }

    /// Whether the expression holds when `selected` says which features are selected.
    pub fn evaluate(&self, selected: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::True => true,
            Self::False => false,
            Self::Feature(name) => selected(name),
            Self::Not(operand) => !operand.evaluate(selected),
            Self::And(operands) => operands.iter().all(|operand| operand.evaluate(selected)),
            Self::Or(operands) => operands.iter().any(|operand| operand.evaluate(selected)),
            Self::Implies(left, right) => !left.evaluate(selected) || right.evaluate(selected),
            Self::Iff(left, right) => left.evaluate(selected) == right.evaluate(selected),
        }
    }

    /// The feature names as written, from left to right, repeats included.
    pub fn features(&self) -> impl Iterator<Item = &Arc<str>> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            loop {
                match stack.pop()? {
                    Self::True | Self::False => {}
                    Self::Feature(name) => return Some(name),
                    Self::Not(operand) => stack.push(operand),
                    Self::And(operands) | Self::Or(operands) => stack.extend(operands.iter().rev()),
                    Self::Implies(left, right) | Self::Iff(left, right) => stack.extend([&**right, &**left]),
                }
            }
        })
    }

    /// Replaces each feature with an expression.
    pub(crate) fn substitute(&self, replace: &impl Fn(&Arc<str>) -> Self) -> Self {
        let inner = |operand: &Self| operand.substitute(replace);
        match self {
            Self::True | Self::False => self.clone(),
            Self::Feature(name) => replace(name),
            Self::Not(operand) => !inner(operand),
            Self::And(operands) => Self::all(operands.iter().map(inner)),
            Self::Or(operands) => Self::any(operands.iter().map(inner)),
            Self::Implies(left, right) => inner(left).implies(inner(right)),
            Self::Iff(left, right) => inner(left).iff(inner(right)),
        }
    }

    /// The same expression with `!`, `&` and `|` only, as answers show it. Each `<=>` doubles
    /// its operands, so one inside several others stays as it is.
    pub(crate) fn basic(&self) -> Self {
        const NESTED_EQUIVALENCES: u32 = 8;
        self.expand(NESTED_EQUIVALENCES)
    }

    fn expand(&self, doublings: u32) -> Self {
        let inner = |operand: &Self| operand.expand(doublings);
        match self {
            Self::Not(operand) => !inner(operand),
            Self::And(operands) => Self::all(operands.iter().map(inner)),
            Self::Or(operands) => Self::any(operands.iter().map(inner)),
            Self::Implies(left, right) => !inner(left) | inner(right),
            Self::Iff(left, right) if doublings > 0 => {
                let (left, right) = (left.expand(doublings - 1), right.expand(doublings - 1));
                (left.clone() & right.clone()) | (!left & !right)
            }
            _ => self.clone(),
        }
    }

    fn precedence(&self) -> u8 {
        match self {
            Self::Iff(..) => 0,
            Self::Implies(..) => 1,
            Self::Or(_) => 2,
            Self::And(_) => 3,
            _ => 4,
        }
    }

    fn write_operand(&self, f: &mut fmt::Formatter<'_>, lowest_without_brackets: u8) -> fmt::Result {
        if self.precedence() < lowest_without_brackets { write!(f, "({self})") } else { write!(f, "{self}") }
    }

    fn write_chain<'a>(
        &self,
        f: &mut fmt::Formatter<'_>,
        operands: impl IntoIterator<Item = &'a Self>,
        operator: &str,
    ) -> fmt::Result {
        for (at, operand) in operands.into_iter().enumerate() {
            if at > 0 {
                f.write_str(operator)?;
            }
            operand.write_operand(f, self.precedence() + 1)?;
        }
        Ok(())
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::True => f.write_str("true"),
            Self::False => f.write_str("false"),
            Self::Feature(name) if parse::REFAM.is_bare(name) => f.write_str(name),
            Self::Feature(name) => f.write_str(&quote(name)),
            Self::Not(operand) => f.write_str("!").and_then(|()| operand.write_operand(f, 4)),
            Self::And(operands) if operands.is_empty() => f.write_str("true"),
            Self::Or(operands) if operands.is_empty() => f.write_str("false"),
            Self::And(operands) => self.write_chain(f, operands, " & "),
            Self::Or(operands) => self.write_chain(f, operands, " | "),
            Self::Implies(left, right) => self.write_chain(f, [&**left, &**right], " => "),
            Self::Iff(left, right) => self.write_chain(f, [&**left, &**right], " <=> "),
        }
    }
}

impl std::str::FromStr for Expr {
    type Err = crate::Error;

    fn from_str(text: &str) -> crate::Result<Self> {
        parse::REFAM.parse(text, &mut Vec::new())
    }
}

impl serde::Serialize for Expr {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.basic())
    }
}

impl std::ops::Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            Self::Not(operand) => *operand,
            other => Self::Not(Box::new(other)),
        }
    }
}

impl std::ops::BitAnd for Expr {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl std::ops::BitOr for Expr {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}
