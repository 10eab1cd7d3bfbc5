//! The grammar of what follows the colon of a transition.

use super::expressions::{identifier, name, values};
use super::{Parser, TRANSITION_HELP};
use crate::cursor::{Cursor, Lexicon};
use crate::formats::fam::lexer::{self, FAM, Level, Token};
use crate::formats::fam::tree::{Argument, Expression, Label, Operand, Step, Update};
use crate::formats::syntax::expression::{self, Atom, Kind};
use crate::model::{Action, ActionKind};
use crate::{Error, Result, Warning};

const ORDER_HELP: &str = "after the action come `/ reply!`, `[guard]`, `else` or `when condition`, and `do x = 1, y = 2`, in this order";

impl<'a> Parser<'a, '_> {
    /// Reads the rest of a transition.
    pub fn step(&mut self) -> Result<Step<'a>> {
        self.label_and_clauses().map_err(|error| error.or_help(TRANSITION_HELP))
    }

    fn label_and_clauses(&mut self) -> Result<Step<'a>> {
        let label = self.label()?;
        let (mut reply, mut guard, mut is_else, mut requirements) = (None, None, false, Vec::new());
        loop {
            self.requirements(&mut requirements)?;
            if reply.is_none() && self.eat_after_blank("/") {
                reply = Some(self.reply(&label)?);
            } else if guard.is_none() && self.cursor.sees("[") {
                guard = lexer::bracketed(&mut self.cursor)?;
            } else if !is_else && self.cursor.eat("else") {
                is_else = true;
            } else {
                break;
            }
        }
        self.needs_full_level |= lexer::starts_clause(&self.cursor);
        let guard = guard.map(|text| self.guard_in(text)).transpose()?;
        let condition = if self.cursor.eat("when") { Some(self.condition()?) } else { None };
        self.requirements(&mut requirements)?;
        let updates = if self.cursor.eat("do") { self.cursor.list(update)? } else { Vec::new() };
        self.requirements(&mut requirements)?;
        self.cursor.expect_end().map_err(|error| match self.level {
            Level::Core => error,
            Level::Full => error.with_help(ORDER_HELP),
        })?;
        Ok(Step { label, reply, guard, requirements, is_else, condition, updates })
    }

    fn reply(&mut self, input: &Label) -> Result<Label<'a>> {
        const HELP: &str = "write an input and the output that answers it, as in `begin? / ok!`";
        let reply = self.label()?;
        let kind = |label: &Label| match label.kind {
            ActionKind::Plain => Action::new(&label.name.text).kind(),
            marked => marked,
        };
        if !matches!(kind(input), ActionKind::Input | ActionKind::Plain) {
            return Err(Error::input("only an input can have a reply").with_help(HELP).about(input.span));
        }
        if kind(&reply) != ActionKind::Output {
            return Err(Error::input("a reply must be an output").with_help(HELP).about(reply.span));
        }
        Ok(reply)
    }

    /// Adds the ids that come next, as in `@REQ-1 @REQ-2`.
    pub(super) fn requirements(&mut self, ids: &mut Vec<String>) -> Result<()> {
        while self.eat_after_blank("@") {
            let id = lexer::requirement(&mut self.cursor)?.text().into_owned();
            if !ids.contains(&id) {
                ids.push(id);
            }
            let mut ahead = self.cursor;
            if ahead.eat(",") && ahead.sees("@") {
                self.cursor = ahead;
            }
        }
        Ok(())
    }

    /// Without a blank before it, the sign would be part of a name.
    fn eat_after_blank(&mut self, sign: &str) -> bool {
        !self.cursor.gap().is_empty() && self.cursor.eat(sign)
    }

    fn label(&mut self) -> Result<Label<'a>> {
        let token = lexer::label(&mut self.cursor, self.level)?;
        let span = token.span;
        let is_bare = token.quoted.is_none();
        self.needs_full_level |= is_bare && has_parameter(token.span);
        if is_bare && span.contains("?/") && span.ends_with('!') {
            let note =
                format!("`{span}` is one action; for an input and its reply, put a blank before the `/`");
            self.warnings.push(Warning::new(note).at(self.here.clone()));
        }
        let call = if is_bare && self.level == Level::Full { lexer::call(token.span) } else { None };
        let Some(call) = call else {
            let name = name(token, self.level)?;
            return Ok(Label {
                span,
                name,
                kind: ActionKind::Plain,
                arguments: Vec::new(),
                written: Vec::new(),
            });
        };
        let mut cursor = Cursor::new(call.arguments, Lexicon { end: "`)`", ..FAM });
        let arguments = if cursor.is_at_end() { Vec::new() } else { cursor.list(argument)? };
        cursor.expect_end()?;
        let bare = |text| name(Token::bare(text), Level::Full);
        let written = lexer::pieces(call.arguments.trim()).into_iter().map(bare).collect::<Result<_>>()?;
        Ok(Label { span, name: bare(call.name)?, kind: call.kind, arguments, written })
    }

    fn condition(&mut self) -> Result<Expression<'a>> {
        let condition = expression::parse(&mut self.cursor)?;
        if self.cursor.sees("=") {
            return Err(self.cursor.unexpected("an operator").with_help("compare with `==`"));
        }
        Ok(condition)
    }
}

/// Whether a label surely declares a parameter. Otherwise, as in `at(12:30)`, it may be just text.
fn has_parameter(label: &str) -> bool {
    let Some((_, after)) = label.split_once(':') else { return false };
    after.contains("..") || after.contains('{') || after.trim_start().starts_with("bool")
}

fn argument<'a>(cursor: &mut Cursor<'a>) -> Result<Argument<'a>> {
    let mut ahead = *cursor;
    match identifier(&mut ahead) {
        Ok(name) if ahead.eat(":") => {
            *cursor = ahead;
            Ok(Argument::Parameter(name, values(cursor)?))
        }
        _ => expression::parse(cursor).map(Argument::Value),
    }
}

pub(super) fn update<'a>(cursor: &mut Cursor<'a>) -> Result<Update<'a>> {
    let start = cursor.rest();
    identifier(&mut { *cursor })?;
    let operand = Operand::read(&mut expression::Parser::new(cursor))?;
    let target = Expression { span: cursor.since(start), kind: Kind::Atom(operand) };
    let value = if cursor.eat_any(&[":=", "="]).is_some() {
        Some(expression::parse(cursor)?)
    } else if cursor.is_at_end() || cursor.sees(",") || cursor.sees("@") {
        None
    } else {
        return Err(cursor.unexpected("`=`").with_help(format!("write `{} = ...`", target.span)));
    };
    Ok(Update { span: cursor.since(start), target, value })
}
