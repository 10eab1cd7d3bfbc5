//! Random formulas, each as text and as a tree.

use std::fmt;

use proptest::prelude::*;
use refam::features::Product;

use crate::network::data::Piece;
use crate::network::interpreter::{Move, Snapshot};

/// A state of a product, and the step that is taken from it, if it has any.
#[derive(Clone, Copy)]
pub struct Position<'p> {
    pub product: &'p Product,
    pub state: &'p Snapshot,
    pub step: Option<&'p Move>,
}

impl Position<'_> {
    fn on(self, name: &str) -> bool {
        self.step.is_some_and(|step| step.name == name)
    }

    fn enables(self, name: &str) -> bool {
        self.state.steps.iter().any(|step| step.name == name)
    }
}

pub type Atom = Piece<fn(Position) -> bool>;

const fn atom(text: &'static str, run: fn(Position) -> bool) -> Atom {
    Piece { text, run }
}

pub const FLAT_ATOMS: [Atom; 9] = [
    atom("s0", |at| at.state.places[0] == 0),
    atom("state.s1", |at| at.state.places[0] == 1),
    atom("(s2 | A & s3)", |at| at.state.places[0] == 2 || at.product.has("A") && at.state.places[0] == 3),
    atom("B", |at| at.product.has("B")),
    atom("on(a)", |at| at.on("a")),
    atom("on(b)", |at| at.on("b")),
    atom("on(tau)", |at| at.on("tau")),
    atom("enabled(a)", |at| at.enables("a")),
    atom("enabled(tau)", |at| at.enables("tau")),
];

pub const NETWORK_ATOMS: [Atom; 13] = [
    atom("P0.s0", |at| at.state.places[0] == 0),
    atom("P1.s1", |at| at.state.places[1] == 1),
    atom("(n == 0)", |at| at.state.data.n == 0),
    atom("(n > (C ? 0 : 1))", |at| at.state.data.n > i64::from(!at.product.has("C"))),
    atom("(len(q) > 0 & head(q) == 1)", |at| at.state.data.q.first() == Some(&1)),
    atom("on(a)", |at| at.on("a")),
    atom("on(z)", |at| at.on("z")),
    atom("on(b)", |at| at.on("b")),
    atom("on(v(_))", |at| at.on("v")),
    atom("on(v(1))", |at| at.on("v") && at.step.is_some_and(|step| step.value == 1)),
    atom("on(v(n))", |at| at.on("v") && at.step.is_some_and(|step| step.value == at.state.data.n)),
    atom("enabled(b)", |at| at.enables("b")),
    atom("enabled(v)", |at| at.enables("v")),
];

pub const FALSE: Atom = atom("false", |_| false);

#[derive(Clone)]
pub enum Formula {
    Atom(Atom),
    /// By the spelling of the operator.
    Unary(&'static str, Box<Formula>),
    Binary(&'static str, Box<[Formula; 2]>),
}

impl Formula {
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Atom(_) => &[],
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &**operands,
        }
    }

    pub fn operator(&self) -> &'static str {
        if let Self::Unary(operator, _) | Self::Binary(operator, _) = self { operator } else { "" }
    }

    /// Its parts that have a temporal operator at their top.
    pub fn temporal_parts(&self) -> Vec<&Self> {
        let is_temporal =
            ["next", "always", "never", "eventually", "until", "unless"].contains(&self.operator());
        self.operands().iter().flat_map(Self::temporal_parts).chain(is_temporal.then_some(self)).collect()
    }

    pub fn replace_atoms(&mut self, replace: &impl Fn(Atom) -> Atom) {
        match self {
            Self::Atom(atom) => *atom = replace(*atom),
            Self::Unary(_, operand) => operand.replace_atoms(replace),
            Self::Binary(_, operands) => {
                operands.iter_mut().for_each(|operand| operand.replace_atoms(replace))
            }
        }
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Atom(atom) => f.write_str(atom.text),
            Self::Unary(operator, operand) => write!(f, "({operator} {operand:?})"),
            Self::Binary(operator, operands) => write!(f, "({:?} {operator} {:?})", operands[0], operands[1]),
        }
    }
}

fn unary(operator: &'static str, operand: Formula) -> Formula {
    Formula::Unary(operator, operand.into())
}

fn joined(
    operands: BoxedStrategy<Formula>,
    unaries: &'static [&str],
    binaries: &'static [&str],
) -> BoxedStrategy<Formula> {
    let one =
        (prop::sample::select(unaries), operands.clone()).prop_map(|(operator, it)| unary(operator, it));
    let two = (prop::sample::select(binaries), [operands.clone(), operands]);
    prop_oneof![one, two.prop_map(|(operator, operands)| Formula::Binary(operator, operands.into()))].boxed()
}

/// One with no temporal operator.
fn condition(atoms: &'static [Atom]) -> BoxedStrategy<Formula> {
    let atom = prop::sample::select(atoms).prop_map(Formula::Atom);
    atom.prop_recursive(2, 3, 2, |inner| joined(inner, &["!", "!", "possibly"], &["&", "|", "|", "<=>"]))
        .boxed()
}

pub fn property(atoms: &'static [Atom]) -> impl Strategy<Value = Formula> {
    let unaries = &["!", "next", "always", "never", "eventually", "eventually"];
    let any = condition(atoms)
        .prop_recursive(3, 5, 2, |inner| joined(inner, unaries, &["&", "|", "=>", "<=>", "until", "unless"]));
    let implication =
        [any.clone(), any.clone()].prop_map(|sides| unary("always", Formula::Binary("=>", sides.into())));
    let recurrence = condition(atoms).prop_map(|it| unary("always", unary("eventually", it)));
    prop_oneof![4 => any, 2 => implication, 1 => recurrence, 1 => condition(atoms).prop_map(|it| unary("never", it))]
        .prop_filter("too large for the twin", |formula| formula.temporal_parts().len() <= 4)
}

/// What a `fair` line has after its guard. `None` is `components`.
pub fn fairness(atoms: &'static [Atom]) -> impl Strategy<Value = Option<Formula>> {
    prop::option::weighted(
        0.6,
        prop_oneof![5 => condition(atoms), 1 => condition(atoms).prop_map(|it| unary("next", it))],
    )
}
