//! What a Kconfig tree means.
//!
//! Kconfig is no set of constraints but a function: from the values that a user asks for, it works out the
//! value of every symbol. A product is a fixpoint of that function, which is a `.config` that `make olddefconfig`
//! leaves unchanged. `evaluate` is the function, and `constraints` says in formulas what its fixpoints are.
//! Where the tools differ, as they do on `imply`, both follow Kconfiglib.

mod cases;
mod constraints;
mod evaluate;
mod expression;
mod formulas;
mod objection;
mod order;
mod tree;
mod value;

pub(crate) use evaluate::{Evaluation, Wishes};
pub(crate) use expression::{ChoiceId, Expression, Operand, SymbolId};
pub(crate) use tree::{
    Choice, Condition, Definition, Entry, Kconfig, Line, Property, Reverse, Symbol, Variables,
};
pub(crate) use value::{Kind, Tristate, Value};
