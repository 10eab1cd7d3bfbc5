//! The tree and the parser of expressions over data, in `.fam` and in GraphWalker's JavaScript.

use crate::Result;
use crate::cursor::Cursor;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::model::compose::Operator;

pub(in crate::formats) struct Expression<'a, A> {
    pub span: &'a str,
    pub kind: Kind<'a, A>,
}

impl<A> Expression<'_, A> {
    /// The operands that it joins by "and", or else itself.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Binary(Infix::And, operands) => operands.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }
}

pub(in crate::formats) enum Kind<'a, A> {
    Boolean(bool),
    Atom(A),
    Not(Box<Expression<'a, A>>),
    Minus(Box<Expression<'a, A>>),
    Binary(Infix, Box<[Expression<'a, A>; 2]>),
    /// `test ? yes : no`
    Choice(Box<[Expression<'a, A>; 3]>),
    Call {
        function: &'a str,
        arguments: Vec<Expression<'a, A>>,
    },
}

#[derive(Clone, Copy)]
pub(in crate::formats) enum Infix {
    And,
    Or,
    Implies,
    Iff,
    /// These two are only in formulas.
    Until,
    Unless,
    Other(Operator),
}

/// The operands of a language, such as names and numbers. With them go its own operators.
pub(in crate::formats) trait Atom<'a>: Sized {
    /// Spelling, operator and tightness, beyond [`COMMON`].
    const INFIX: &'static [(&'static str, Infix, u8)];
    const NOT: &'static [&'static str];

    fn read(parser: &mut Parser<'a, '_>) -> Result<Self>;
}

const COMMON: &[(&str, Infix, u8)] = &[
    ("||", Infix::Or, 3),
    ("&&", Infix::And, 4),
    ("==", Infix::Other(Operator::Equal), 5),
    ("!=", Infix::Other(Operator::NotEqual), 5),
    ("<=", Infix::Other(Operator::AtMost), 6),
    (">=", Infix::Other(Operator::AtLeast), 6),
    ("<", Infix::Other(Operator::Less), 6),
    (">", Infix::Other(Operator::Greater), 6),
    ("+", Infix::Other(Operator::Add), 7),
    ("-", Infix::Other(Operator::Subtract), 7),
    ("*", Infix::Other(Operator::Multiply), 8),
];

const TEMPORAL: &[(&str, Infix, u8)] = &[("until", Infix::Until, 2), ("unless", Infix::Unless, 2)];

/// No word of a formula is reserved. These are the ones that a model has taken as names.
#[derive(Default)]
pub(in crate::formats) struct TakenWords {
    pub names: Vec<String>,
    /// Those of the names that take arguments.
    pub functions: Vec<String>,
}

/// Reads one expression, and leaves what follows it.
pub(in crate::formats) fn parse<'a, A: Atom<'a>>(cursor: &mut Cursor<'a>) -> Result<Expression<'a, A>> {
    Parser::new(cursor).expression()
}

pub(in crate::formats) struct Parser<'a, 'c> {
    pub cursor: &'c mut Cursor<'a>,
    /// False in a type, where a square bracket starts the size of an array.
    pub reads_indices: bool,
    /// Set while a formula is read, which has more operators than an expression.
    pub formula: Option<&'c TakenWords>,
    /// Counting them bounds the height of the tree.
    operators: usize,
}

impl<'a, 'c> Parser<'a, 'c> {
    pub fn new(cursor: &'c mut Cursor<'a>) -> Self {
        Self { cursor, reads_indices: true, formula: None, operators: 0 }
    }

    pub fn expression<A: Atom<'a>>(&mut self) -> Result<Expression<'a, A>> {
        let start = self.cursor.rest();
        let test = self.chain(0)?;
        if !self.cursor.eat("?") {
            return Ok(test);
        }
        self.count_operator()?;
        let yes = self.expression()?;
        self.cursor.expect(":")?;
        let kind = Kind::Choice(Box::new([test, yes, self.expression()?]));
        Ok(Expression { span: self.cursor.since(start), kind })
    }

    /// Operands joined by operators that are at least as tight as `least`.
    fn chain<A: Atom<'a>>(&mut self, least: u8) -> Result<Expression<'a, A>> {
        let start = self.cursor.rest();
        let mut left = self.operand()?;
        while let Some((infix, tightness)) = self.infix::<A>(least) {
            self.count_operator()?;
            // `a => b => c` is `a => (b => c)`.
            let groups_right = matches!(infix, Infix::Implies | Infix::Until | Infix::Unless);
            let right = self.chain(tightness + u8::from(!groups_right))?;
            let kind = Kind::Binary(infix, Box::new([left, right]));
            left = Expression { span: self.cursor.since(start), kind };
        }
        Ok(left)
    }

    /// Takes the operator that comes next, if it is at least as tight as `least`.
    fn infix<A: Atom<'a>>(&mut self, least: u8) -> Option<(Infix, u8)> {
        let temporal = if self.formula.is_some() { TEMPORAL } else { &[] };
        let seen = A::INFIX.iter().chain(COMMON).chain(temporal).filter(|(sign, ..)| self.cursor.sees(sign));
        let &(sign, infix, tightness) = seen.max_by_key(|(sign, ..)| sign.len())?;
        // `a--` changes `a`, and is no subtraction.
        if tightness < least || self.cursor.sees("++") || self.cursor.sees("--") {
            return None;
        }
        self.cursor.take(sign.len());
        Some((infix, tightness))
    }

    fn operand<A: Atom<'a>>(&mut self) -> Result<Expression<'a, A>> {
        let start = self.cursor.rest();
        let kind = if self.cursor.eat_any(A::NOT).is_some() {
            self.count_operator()?;
            Kind::Not(Box::new(self.operand()?))
        } else if !self.cursor.sees("--") && self.cursor.eat("-") {
            self.count_operator()?;
            Kind::Minus(Box::new(self.operand()?))
        } else if self.cursor.eat("(") {
            self.count_operator()?;
            let inner = self.expression()?;
            self.cursor.expect(")")?;
            inner.kind
        } else if let Some(word) = self.cursor.eat_any(&["true", "false"]) {
            Kind::Boolean(word == "true")
        } else {
            let atom = A::read(self)?;
            let function = self.cursor.since(start);
            if self.cursor.eat("(") {
                Kind::Call { function, arguments: self.arguments()? }
            } else {
                Kind::Atom(atom)
            }
        };
        Ok(Expression { span: self.cursor.since(start), kind })
    }

    /// What follows the opening parenthesis of a call.
    pub fn arguments<A: Atom<'a>>(&mut self) -> Result<Vec<Expression<'a, A>>> {
        self.count_operator()?;
        let mut arguments = Vec::new();
        while !self.cursor.eat(")") {
            if !arguments.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.unexpected("`,` or `)`"));
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    pub fn count_operator(&mut self) -> Result<()> {
        self.operators += 1;
        if self.operators <= MAX_DEPTH {
            return Ok(());
        }
        Err(too_deep()
            .with_help("each operator counts as a level: split the expression among several transitions"))
    }
}
