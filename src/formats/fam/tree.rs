//! The syntax tree of `.fam`. A `span` is the slice of the file's text that a node was read from.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use crate::features::Expr;
use crate::formats::syntax::expression;
use crate::model::ActionKind;

/// What one line says.
pub(super) enum Statement<'a> {
    /// `format 1`
    Format,
    Import(Name<'a>),
    Features(Features<'a>),
    /// `component Door(side) [Guard] {`
    Open(Header<'a>),
    /// `}`
    Close,
    Member(Member<'a>),
    Instance(Instantiation<'a>),
    Relabel(Relabelling<'a>),
}

/// A part of the feature model.
pub(super) enum Features<'a> {
    List(Vec<Name<'a>>),
    /// `features from "file.uvl"`
    File(Name<'a>),
    Constraint(Guard<'a>),
}

pub(super) struct Header<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Name<'a>>,
    pub presence: Option<Guard<'a>>,
}

/// What may stand inside a component.
pub(super) enum Member<'a> {
    Declaration(Box<Declaration<'a>>),
    Initial(Name<'a>),
    Final(Final<'a>),
    Transition(Box<Transition<'a>>),
}

pub(super) struct Declaration<'a> {
    pub name: Name<'a>,
    pub definition: Definition<'a>,
}

pub(super) enum Definition<'a> {
    Constant(Expression<'a>),
    Type(Values<'a>),
    Variable { values: Values<'a>, initial: Expression<'a> },
}

pub(super) struct Final<'a> {
    pub states: Vec<Name<'a>>,
    pub guard: Option<Guard<'a>>,
}

pub(super) struct Transition<'a> {
    pub source: Name<'a>,
    pub target: Name<'a>,
    pub step: Step<'a>,
}

/// What follows the colon of a transition.
pub(super) struct Step<'a> {
    pub label: Label<'a>,
    pub guard: Option<Guard<'a>>,
    pub condition: Option<Expression<'a>>,
    pub updates: Vec<Update<'a>>,
}

pub(super) struct Label<'a> {
    /// What stands before the arguments. If there are none, it is the whole label, with its mark.
    pub name: Name<'a>,
    /// What a mark after the arguments, or before the whole, says.
    pub kind: ActionKind,
    pub arguments: Vec<Argument<'a>>,
    /// The text of the arguments, in pieces that an instance fills in, for showing the transition.
    pub written: Vec<Name<'a>>,
}

pub(super) enum Argument<'a> {
    /// `coin: 1..2`, which makes one transition for each value.
    Parameter(Name<'a>, Values<'a>),
    Value(Expression<'a>),
}

pub(super) struct Update<'a> {
    pub variable: Name<'a>,
    pub value: Expression<'a>,
}

/// `instance left = Door(1) [Guard] rename open as openLeft`
pub(super) struct Instantiation<'a> {
    pub name: Option<Name<'a>>,
    pub component: Name<'a>,
    pub arguments: Vec<Values<'a>>,
    pub presence: Option<Guard<'a>>,
    pub renamings: Vec<Renaming<'a>>,
}

pub(super) enum Relabelling<'a> {
    Hide(Vec<Name<'a>>),
    Rename(Vec<Renaming<'a>>),
}

pub(super) struct Renaming<'a> {
    pub old: Name<'a>,
    pub new: Name<'a>,
}

/// A name, a label or a number.
pub(super) struct Name<'a> {
    pub span: &'a str,
    /// Without quotes, and with the holes as they are written.
    pub text: Cow<'a, str>,
    pub holes: Vec<Hole<'a>>,
}

/// The `{i}` of `door{i}`. With several values, the name stands for a list.
pub(super) struct Hole<'a> {
    /// Where it is in the name's text.
    pub range: Range<usize>,
    pub values: Values<'a>,
}

pub(super) type Expression<'a> = expression::Expression<'a, Name<'a>>;

/// A type, or a single value.
pub(super) struct Values<'a> {
    pub span: &'a str,
    pub kind: ValuesKind<'a>,
}

pub(super) enum ValuesKind<'a> {
    Bool,
    Enumeration(Vec<Name<'a>>),
    Range(Box<[Expression<'a>; 2]>),
    /// Of a type or of a constant: only the scope can tell.
    Name(Name<'a>),
    Value(Box<Expression<'a>>),
}

/// A condition on features.
pub(super) struct Guard<'a> {
    pub span: &'a str,
    /// With the features as they are written.
    pub formula: Expr,
    /// The features of the formula, from left to right.
    pub features: Vec<Name<'a>>,
}

impl Guard<'_> {
    /// The formula, with one of `names` in place of each of its features.
    pub fn with_names(&self, names: Vec<String>) -> Expr {
        let names = RefCell::new(names.into_iter());
        self.formula.substitute(&|_| Expr::feature(names.borrow_mut().next().unwrap_or_default()))
    }
}
