//! The grammar of names, operands and types.

use crate::cursor::{Cursor, Lexicon};
use crate::formats::fam::lexer::{self, FAM, Level, Token};
use crate::formats::fam::tree::{
    Expression, Hole, Name, Operand, Quantified, Quantifier, Type, Values, ValuesKind,
};
use crate::formats::syntax::expression::{Atom, Infix, Kind, Parser};
use crate::model::compose::Operator;
use crate::{Error, Result};

pub(super) fn name(token: Token<'_>, level: Level) -> Result<Name<'_>> {
    let span = token.span;
    let ranges = if level == Level::Full && token.quoted.is_none() { lexer::holes(span) } else { Vec::new() };
    if ranges.is_empty() {
        return Ok(Name { span, text: token.text(), holes: Vec::new() });
    }
    let hole = |range: std::ops::Range<usize>| {
        let inside = &span[range.start + 1..range.end - 1];
        if let Some(inner) = lexer::holes(inside).pop() {
            return Err(Error::input("a name inside braces cannot have braces itself")
                .with_help("give it a name of its own in a `const` line")
                .about(&inside[inner]));
        }
        let mut cursor = Cursor::new(inside, Lexicon { end: "`}`", ..FAM });
        let values = values(&mut cursor)?;
        cursor.expect_end().map(|()| Hole { range, values })
    };
    Ok(Name { span, text: span.into(), holes: ranges.into_iter().map(hole).collect::<Result<_>>()? })
}

pub(super) fn identifier<'a>(cursor: &mut Cursor<'a>) -> Result<Name<'a>> {
    name(lexer::identifier(cursor, Level::Full)?, Level::Full)
}

impl<'a> Atom<'a> for Operand<'a> {
    const INFIX: &'static [(&'static str, Infix, u8)] = &[
        ("<=>", Infix::Iff, 0),
        ("=>", Infix::Implies, 1),
        ("|", Infix::Or, 3),
        ("or", Infix::Or, 3),
        ("&", Infix::And, 4),
        ("and", Infix::And, 4),
        ("/", Infix::Other(Operator::Divide), 8),
        ("%", Infix::Other(Operator::Modulo), 8),
    ];
    const NOT: &'static [&'static str] = &["!", "not"];

    fn read(parser: &mut Parser<'a, '_>) -> Result<Self> {
        if let Some(modal) = super::formula::modal(parser)? {
            return Ok(Self::Modal(modal.into()));
        }
        if let Some(quantified) = quantified(parser)? {
            return Ok(Self::Quantified(quantified.into()));
        }
        if parser.cursor.sees("\"") {
            return name(lexer::feature(parser.cursor, Level::Full)?, Level::Full).map(Self::Quoted);
        }
        let start = parser.cursor.rest();
        let mut operand = named(parser)?;
        // After a blank, a square bracket starts a guard that is out of its place.
        while parser.reads_indices && parser.cursor.gap().is_empty() && parser.cursor.sees("[") {
            let whole = Expression { span: parser.cursor.since(start), kind: Kind::Atom(operand) };
            parser.count_operator()?;
            parser.cursor.expect("[")?;
            operand = Self::Element(Box::new([whole, parser.expression()?]));
            parser.cursor.expect("]")?;
        }
        Ok(operand)
    }
}

/// A number, or a name with its arguments and its member, if it has those.
fn named<'a>(parser: &mut Parser<'a, '_>) -> Result<Operand<'a>> {
    let first = name(lexer::operand(parser.cursor)?, Level::Full)?;
    if first.text.starts_with(|c: char| c.is_ascii_digit()) {
        return Ok(Operand::Name(first));
    }
    let arguments = if parser.cursor.eat("(") { Some(parser.arguments()?) } else { None };
    Ok(match (lexer::member(parser.cursor)?, arguments) {
        (Some(member), arguments) => {
            let member = name(member, Level::Full)?.into();
            Operand::Member { instance: first, arguments: arguments.unwrap_or_default(), member }
        }
        (None, Some(arguments)) => Operand::Call(first, arguments),
        (None, None) => Operand::Name(first),
    })
}

/// `count` may be a variable, so only `count k in` starts a quantifier. Its body reaches as far as it can.
fn quantified<'a>(parser: &mut Parser<'a, '_>) -> Result<Option<Quantified<'a>>> {
    let mut ahead = *parser.cursor;
    let quantifier = match ahead.eat_any(&["any", "all", "count", "sum"]) {
        Some("any") => Quantifier::Any,
        Some("all") => Quantifier::All,
        Some("count") => Quantifier::Count,
        Some(_) => Quantifier::Sum,
        None => return Ok(None),
    };
    let Some(variable) = identifier(&mut ahead).ok().filter(|_| ahead.eat("in")) else { return Ok(None) };
    *parser.cursor = ahead;
    parser.count_operator()?;
    let values = values_in(parser)?;
    parser.cursor.expect(":").map_err(|error| error.with_help("write it as `any k in 0..3 : call[k]`"))?;
    Ok(Some(Quantified { quantifier, variable, values, body: parser.expression()? }))
}

/// `bool`, `{red, green}`, `0..3`, the name of a type, or a single value.
pub(super) fn values<'a>(cursor: &mut Cursor<'a>) -> Result<Values<'a>> {
    let mut parser = Parser::new(cursor);
    parser.reads_indices = false;
    values_in(&mut parser)
}

fn values_in<'a>(parser: &mut Parser<'a, '_>) -> Result<Values<'a>> {
    let start = parser.cursor.rest();
    let kind = if parser.cursor.eat("bool") {
        ValuesKind::Bool
    } else if parser.cursor.eat("{") {
        let names = parser.cursor.list(identifier)?;
        parser.cursor.expect("}")?;
        ValuesKind::Enumeration(names)
    } else {
        match parser.expression()? {
            low if parser.cursor.eat("..") => ValuesKind::Range(Box::new([low, parser.expression()?])),
            Expression { kind: Kind::Atom(Operand::Name(name)), .. } => ValuesKind::Name(name),
            value => ValuesKind::Value(Box::new(value)),
        }
    };
    Ok(Values { span: parser.cursor.since(start), kind })
}

/// The type of a variable: [`values`], a queue of them, or an array of either.
pub(super) fn type_of<'a>(cursor: &mut Cursor<'a>) -> Result<Type<'a>> {
    let start = cursor.rest();
    let (mut ahead, mut capacity, mut sizes) = (*cursor, None, Vec::new());
    if ahead.eat("queue") && ahead.eat("(") {
        *cursor = ahead;
        capacity = Some(Parser::new(cursor).expression()?);
        let items_follow = cursor.expect(")").and_then(|()| cursor.expect("of"));
        items_follow.map_err(|error| error.with_help("write it as `queue(4) of 0..1`"))?;
    }
    // The parentheses of `(0..3)[4]` only help the reader. Those of `(N - 1)..N` belong to a bound.
    ahead = *cursor;
    let enclosed = ahead.eat("(").then(|| values(&mut ahead).ok()).flatten();
    let items = match enclosed {
        Some(range @ Values { kind: ValuesKind::Range(_), .. }) if ahead.eat(")") => {
            *cursor = ahead;
            range
        }
        _ => values(cursor)?,
    };
    while cursor.eat("[") {
        sizes.push(Parser::new(cursor).expression()?);
        cursor.expect("]").map_err(|error| error.with_help("an array has a size, as in `bool[4]`"))?;
    }
    Ok(Type { span: cursor.since(start), capacity, items, sizes })
}
