//! The syntax tree of `.fam`. A `span` is the slice of the file's text that a node was read from.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::lexer::on_one_line;
use crate::features::Expr;
use crate::formats::syntax::expression;
use crate::model::ActionKind;

/// What one line says, with those that go on from it.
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
    Foreign(Foreign<'a>),
    Relabel(Relabelling<'a>),
    Claim(Box<Claim<'a>>),
}

/// `property Served [Large] @REQ-7 : always ...`, or the like with `invariant` or `fair`.
pub(super) struct Claim<'a> {
    pub kind: ClaimKind,
    pub name: Option<Name<'a>>,
    pub guard: Option<Guard<'a>>,
    pub requirements: Vec<String>,
    /// It is parsed once the model is known, whose names decide which words are operators.
    pub formula: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ClaimKind {
    Invariant,
    Property,
    Fair,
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
    Type(Type<'a>),
    /// A queue has no first value.
    Variable {
        kind: Type<'a>,
        initial: Option<Expression<'a>>,
    },
    Function(Rc<Function<'a>>),
}

/// `bool`, `0..3[N]` or `queue(4) of Item`
pub(super) struct Type<'a> {
    pub span: &'a str,
    /// If it is a queue, or an array of queues.
    pub capacity: Option<Expression<'a>>,
    pub items: Values<'a>,
    /// If it is an array, one for each of its indices.
    pub sizes: Vec<Expression<'a>>,
}

/// What follows the name in a `def` line.
pub(super) enum Function<'a> {
    /// `def above(f) = floor > f`
    Value { parameters: Vec<Name<'a>>, body: Expression<'a> },
    /// `def reset do x = 0, y = 0`
    Updates(Vec<Update<'a>>),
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
    pub reply: Option<Label<'a>>,
    pub guard: Option<Guard<'a>>,
    pub requirements: Vec<String>,
    pub is_else: bool,
    pub condition: Option<Expression<'a>>,
    pub updates: Vec<Update<'a>>,
}

pub(super) struct Label<'a> {
    pub span: &'a str,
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
    pub span: &'a str,
    /// What stands before the `=`. Without one, it is a call such as `pop(buffer)`, or the name of a `def`.
    pub target: Expression<'a>,
    pub value: Option<Expression<'a>>,
}

/// `instance left = Door(1) [Guard] rename open as openLeft`
pub(super) struct Instantiation<'a> {
    pub name: Option<Name<'a>>,
    pub component: Name<'a>,
    pub arguments: Vec<Values<'a>>,
    pub presence: Option<Guard<'a>>,
    pub renamings: Vec<Renaming<'a>>,
}

/// `instance pump = "pump.aut" [Guard] rename on as start`
pub(super) struct Foreign<'a> {
    pub name: Option<Name<'a>>,
    pub file: Name<'a>,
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

pub(super) type Expression<'a> = expression::Expression<'a, Operand<'a>>;

/// What the operators of an expression work on.
pub(super) enum Operand<'a> {
    Name(Name<'a>),
    /// A feature in double quotes.
    Quoted(Name<'a>),
    /// `above(2)`
    Call(Name<'a>, Vec<Expression<'a>>),
    /// `Alarm.armed`, `Door(i + 1).uses`, or a feature with a dot in its name.
    Member {
        instance: Name<'a>,
        arguments: Vec<Expression<'a>>,
        member: Box<Name<'a>>,
    },
    /// `call[k]`: an array or a queue, and an index.
    Element(Box<[Expression<'a>; 2]>),
    Quantified(Box<Quantified<'a>>),
    Modal(Box<Modal<'a>>),
}

/// What only a formula has.
pub(super) enum Modal<'a> {
    Prefixed(Prefix, Expression<'a>),
    On(ActionPattern<'a>),
    Enabled(ActionPattern<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prefix {
    Always,
    Eventually,
    Never,
    Next,
    Possibly,
}

/// The `send(1, _)!` of `on(send(1, _)!)`.
pub(super) struct ActionPattern<'a> {
    pub span: &'a str,
    /// As in a [`Label`].
    pub name: Name<'a>,
    pub kind: ActionKind,
    /// The text of each, which may be an expression or just text.
    pub arguments: Option<Vec<&'a str>>,
}

/// `any k in 0..3 : call[k]`
pub(super) struct Quantified<'a> {
    pub quantifier: Quantifier,
    pub variable: Name<'a>,
    pub values: Values<'a>,
    pub body: Expression<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantifier {
    Any,
    All,
    Count,
    Sum,
}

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

impl Update<'_> {
    /// As answers show it.
    pub fn text(&self) -> String {
        match &self.value {
            Some(value) => on_one_line(&format!("{} = {}", self.target.span, value.span)),
            None => on_one_line(self.span),
        }
    }
}

impl Label<'_> {
    /// False if its arguments certainly do not use `name`.
    pub fn mentions(&self, name: &str) -> bool {
        let is_use = |piece: &Name| piece.text == name || !piece.holes.is_empty();
        name.contains('{') || self.written.iter().any(is_use)
    }
}
