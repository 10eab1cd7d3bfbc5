//! Kconfig's expressions.

use std::sync::Arc;

use super::value::Tristate;
use crate::features::comparison::Comparison;
use crate::index::index;

index! {
    /// A symbol's position in its tree.
    pub(crate) SymbolId
}

index! {
    /// A choice's position in its tree.
    pub(crate) ChoiceId
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    /// Also a number or another word that no line defines.
    Symbol(SymbolId),
    Tristate(Tristate),
    Text(Arc<str>),
}

impl Operand {
    /// What `text` is in quotes.
    pub fn constant(text: &str) -> Self {
        Tristate::named(text).map_or_else(|| Self::Text(text.into()), Self::Tristate)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expression {
    Operand(Operand),
    Compare(Operand, Comparison, Operand),
    Not(Box<Self>),
    /// `y` where the operand is `n`, and else `n`.
    IsNo(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    /// What `m` means in a condition: `m` if modules are enabled, and else `n`.
    ModuleIfEnabled,
    /// The mode of a choice, on which all in it depends: `y` to choose one member, `m` for any number as modules.
    Mode(ChoiceId),
}

impl Expression {
    pub const YES: Self = Self::Operand(Operand::Tristate(Tristate::Yes));

    /// The symbols that it compares.
    pub fn compared(&self) -> Vec<SymbolId> {
        match self {
            Self::Compare(left, _, right) => {
                let symbol =
                    |operand: &Operand| if let Operand::Symbol(id) = operand { Some(*id) } else { None };
                [left, right].into_iter().filter_map(symbol).collect()
            }
            Self::Not(operand) | Self::IsNo(operand) => operand.compared(),
            Self::And(operands) | Self::Or(operands) => operands.iter().flat_map(Self::compared).collect(),
            Self::Operand(_) | Self::ModuleIfEnabled | Self::Mode(_) => Vec::new(),
        }
    }

    /// Whether it is plain to see that `symbol` must be on for this to hold.
    pub fn requires(&self, symbol: SymbolId) -> bool {
        let symbol_is_on = |left: &Operand, comparison: Comparison, right: &Operand| {
            let Operand::Tristate(value) = right else { return false };
            let wanted = if *value == Tristate::No { Comparison::Unequal } else { Comparison::Equal };
            *left == Operand::Symbol(symbol) && comparison == wanted
        };
        match self {
            Self::Operand(operand) => *operand == Operand::Symbol(symbol),
            Self::Compare(left, comparison, right) => {
                symbol_is_on(left, *comparison, right) || symbol_is_on(right, *comparison, left)
            }
            Self::And(operands) => operands.iter().any(|operand| operand.requires(symbol)),
            Self::Not(_) | Self::IsNo(_) | Self::Or(_) | Self::ModuleIfEnabled | Self::Mode(_) => false,
        }
    }
}
