//! Values that depend on features, as decision lists, and formulas that drop their constants.

use crate::features::Expr;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Limit, Result};

/// The value is that of the first case whose condition holds. The last one always holds.
pub(super) type Cases = Vec<(Expr, String)>;

/// The conjunction of `operands`, which is `False` if one of them is.
pub(super) fn all(operands: impl IntoIterator<Item = Expr>) -> Expr {
    let operands = Vec::from_iter(operands);
    if operands.contains(&Expr::False) { Expr::False } else { Expr::all(operands) }
}

/// The disjunction of `operands`, which is `True` if one of them is.
pub(super) fn any(operands: impl IntoIterator<Item = Expr>) -> Expr {
    let operands = Vec::from_iter(operands);
    if operands.contains(&Expr::True) { Expr::True } else { Expr::any(operands) }
}

/// Holds where there is a first of the pairs whose condition holds, and its outcome does too.
///
/// Halving the list keeps the formula shallow, and repeats each condition only a logarithmic number of times.
pub(super) fn first_match(pairs: &[(Expr, Expr)]) -> Expr {
    let (earlier, later) = match pairs {
        [] => return Expr::False,
        [(condition, outcome)] => return all([condition.clone(), outcome.clone()]),
        _ => pairs.split_at(pairs.len() / 2),
    };
    any([first_match(earlier), all([none_overrides(earlier), first_match(later)])])
}

/// Holds where none of the `earlier` conditions does. Those whose outcome is `true` are left out, since it is no loss
/// if they match first.
pub(super) fn none_overrides(earlier: &[(Expr, Expr)]) -> Expr {
    all(earlier.iter().filter(|(_, outcome)| *outcome != Expr::True).map(|(condition, _)| !condition.clone()))
}

/// Counts the size of the formulas that a tree has become. Each comparison repeats all that the compared symbol
/// depends on, so a chain of them can grow exponentially.
#[derive(Default)]
pub(super) struct Size(std::cell::Cell<usize>);

impl Size {
    pub fn count(&self, formula: Expr) -> Result<Expr> {
        let (mut nodes, mut stack) = (self.0.get(), vec![(&formula, 0)]);
        while let Some((part, depth)) = stack.pop() {
            nodes += 1;
            match part {
                _ if depth > 2 * MAX_DEPTH => return Err(too_deep()),
                Expr::Not(operand) => stack.push((operand, depth + 1)),
                Expr::And(operands) | Expr::Or(operands) => {
                    stack.extend(operands.iter().map(|it| (it, depth + 1)))
                }
                Expr::Implies(left, right) | Expr::Iff(left, right) => {
                    stack.extend([(&**left, depth + 1), (&**right, depth + 1)]);
                }
                Expr::True | Expr::False | Expr::Feature(_) => {}
            }
        }
        self.0.set(nodes);
        Limit::KconfigFormulas.check(nodes).map(|()| formula)
    }
}
