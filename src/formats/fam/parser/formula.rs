//! The grammar of `invariant`, `property` and `fair` lines, and of what a formula has beyond an expression.

use super::Parser;
use super::expressions::name;
use crate::cursor::Cursor;
use crate::features::parse::is_word_char;
use crate::formats::fam::lexer::{
    self, CLAIM_KEYWORDS, FAM, INFIX_OPERATORS, Level, PREFIX_OPERATORS, Token,
};
use crate::formats::fam::tree::{ActionPattern, Claim, ClaimKind, Expression, Modal, Prefix};
use crate::formats::syntax::expression::{self, TakenWords};
use crate::limits::check_brackets;
use crate::model::ActionKind;
use crate::text::split_list;
use crate::{Error, Result};

const FORMULA_HELP: &str = "a formula has expressions, `on(action)`, `enabled(action)`, `always`, `eventually`, `never`, \
    `next`, `possibly`, `until`, `unless`, `!`, `&`, `|`, `=>` and `<=>`";

impl<'a> Parser<'a, '_> {
    /// Reads the line if it is an `invariant`, a `property` or a `fair` line.
    pub fn claim(&mut self) -> Result<Option<Claim<'a>>> {
        let (kind, help) = match self.cursor.eat_any(&CLAIM_KEYWORDS) {
            Some("invariant") => (ClaimKind::Invariant, "write it as `invariant Bounded : count <= 3`"),
            Some("property") => (
                ClaimKind::Property,
                "write it as `property Served [Guard] @REQ-7 : always (on(press) => eventually on(open))`",
            ),
            Some(_) => (ClaimKind::Fair, "write `fair on(tick)`, `fair [Guard] !busy` or `fair components`"),
            None => return Ok(None),
        };
        let claim = if kind == ClaimKind::Fair { self.bare_claim(kind) } else { self.named_claim(kind) };
        claim.map(Some).map_err(|error| error.or_help(help))
    }

    fn named_claim(&mut self, kind: ClaimKind) -> Result<Claim<'a>> {
        let has_name = ![":", "[", "@"].iter().any(|sign| self.cursor.sees(sign));
        let own = has_name.then(|| {
            lexer::state(&mut self.cursor, Level::Core).map_err(|_| self.cursor.unexpected("a name"))
        });
        let name = own.transpose()?.map(|token| name(token, Level::Core)).transpose()?;
        let mut requirements = Vec::new();
        self.requirements(&mut requirements)?;
        let guard = self.guard()?;
        self.requirements(&mut requirements)?;
        self.cursor.expect(":")?;
        Ok(Claim { kind, name, guard, requirements, formula: self.formula_text()? })
    }

    /// A formula with no name, perhaps after a guard.
    pub fn bare_claim(&mut self, kind: ClaimKind) -> Result<Claim<'a>> {
        let guard = if self.cursor.sees("[]") { None } else { self.guard()? };
        Ok(Claim { kind, name: None, guard, requirements: Vec::new(), formula: self.formula_text()? })
    }

    fn formula_text(&mut self) -> Result<&'a str> {
        if self.cursor.is_at_end() {
            return Err(self.cursor.unexpected("a formula"));
        }
        Ok(self.cursor.take(self.rest().len()))
    }
}

/// Reads all of `text`.
pub(in crate::formats::fam) fn formula<'a>(text: &'a str, taken: &TakenWords) -> Result<Expression<'a>> {
    check_brackets(text)?;
    let mut cursor = Cursor::new(text, FAM);
    let mut parser = expression::Parser::new(&mut cursor);
    parser.formula = Some(taken);
    let formula = parser.expression();
    formula
        .and_then(|formula| cursor.expect_end().map(|()| formula))
        .map_err(|error| error.or_help(advice(text, &cursor)))
}

/// For a formula that cannot be read on from `cursor`.
fn advice(text: &str, cursor: &Cursor) -> &'static str {
    match () {
        () if lexer::unquoted_length(text, |c| c == '@') < text.len() => {
            "the ids of requirements stand before the colon"
        }
        () if text.contains("->") => "write `=>` for \"implies\"",
        () if cursor.sees("=") => "compare with `==`",
        () if cursor.sees("[]") || cursor.sees("<>") => "write `always` for `[]`, and `eventually` for `<>`",
        () => FORMULA_HELP,
    }
}

/// Reads an operand that only a formula has, if one comes next.
pub(super) fn modal<'a>(parser: &mut expression::Parser<'a, '_>) -> Result<Option<Modal<'a>>> {
    let Some(taken) = parser.formula else { return Ok(None) };
    let (word, mut ahead) = (parser.cursor.next_token(), *parser.cursor);
    let Some(operator) = ahead.eat_any(&PREFIX_OPERATORS).or_else(|| ahead.eat_any(&["on", "enabled"]))
    else {
        return Ok(None);
    };
    let is_among = |names: &[String]| names.iter().any(|name| name == word);
    if is_among(&taken.functions) && ahead.sees("(") && ahead.gap().is_empty() {
        return Ok(None);
    }
    let prefix = match operator {
        "on" | "enabled" if !ahead.eat("(") => return Ok(None),
        "on" | "enabled" => {
            *parser.cursor = ahead;
            let pattern = pattern(parser.cursor)?;
            return Ok(Some(if operator == "on" { Modal::On(pattern) } else { Modal::Enabled(pattern) }));
        }
        _ if is_among(&taken.names) && !starts_operand(ahead) => return Ok(None),
        "always" => Prefix::Always,
        "eventually" => Prefix::Eventually,
        "never" => Prefix::Never,
        "next" => Prefix::Next,
        _ => Prefix::Possibly,
    };
    *parser.cursor = ahead;
    parser.count_operator()?;
    Ok(Some(Modal::Prefixed(prefix, parser.expression()?)))
}

/// Whether what comes next cannot follow a name.
fn starts_operand(mut cursor: Cursor) -> bool {
    let starts_like_one = cursor.rest().starts_with(|c| is_word_char(c) || matches!(c, '(' | '"' | '!'));
    starts_like_one && cursor.eat_any(&["!=", "and", "or"]).or(cursor.eat_any(&INFIX_OPERATORS)).is_none()
}

/// What follows the parenthesis of `on(`.
fn pattern<'a>(cursor: &mut Cursor<'a>) -> Result<ActionPattern<'a>> {
    const HELP: &str =
        "write `on(send)`, `on(send(1, _)!)` or `on(\"serve tea\")`; for two actions, `on(a) | on(b)`";
    let span = lexer::parenthesised(cursor).map_err(|error| error.with_help(HELP))?;
    let mut inside = Cursor::new(span, crate::cursor::Lexicon { end: "`)`", ..FAM });
    let token = lexer::label(&mut inside, Level::Full).and_then(|token| inside.expect_end().map(|()| token));
    let token = token.map_err(|error: Error| error.with_help(HELP))?;
    let Some(call) = token.quoted.is_none().then(|| lexer::call(token.span)).flatten() else {
        return Ok(ActionPattern {
            span,
            name: name(token, Level::Full)?,
            kind: ActionKind::Plain,
            arguments: None,
        });
    };
    let arguments =
        if call.arguments.trim().is_empty() { Vec::new() } else { split_list(call.arguments).collect() };
    let name = name(Token::bare(call.name), Level::Full)?;
    Ok(ActionPattern { span, name, kind: call.kind, arguments: Some(arguments) })
}
