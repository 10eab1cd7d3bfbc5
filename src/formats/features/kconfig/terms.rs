//! The words, strings and expressions in a line of Kconfig. Macros are expanded within a word or a string.

use super::lines::SourceLine;
use super::macros::{Macros, call_length};
use crate::cursor::{Cursor, Lexicon};
use crate::features::comparison::Comparison;
use crate::features::kconfig::{Expression, Kconfig, Operand, SymbolId, Tristate};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Result, Setting};

const LEXICON: Lexicon = Lexicon { skip: skip_comment, ignores_case: false, ..Lexicon::new(is_word_char) };

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-./$".contains(c)
}

fn skip_comment(text: &str) -> &str {
    let text = text.trim_start();
    if text.starts_with('#') { &text[text.len()..] } else { text }
}

/// Takes the next word as it is written, with its macros. It may be empty.
pub(super) fn raw_word<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str> {
    let (text, mut length) = (cursor.rest(), 0);
    while text[length..].starts_with(is_word_char) {
        length += if text[length..].starts_with("$(") { call_length(&text[length..])? } else { 1 };
    }
    Ok(cursor.take(length))
}

/// Where an expression stands. In a condition, `m` holds only if modules are enabled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Condition,
    Value,
}

pub(super) struct Terms<'a> {
    pub macros: Macros<'a>,
    /// The tree so far, in which names are looked up.
    pub tree: Kconfig,
}

impl Terms<'_> {
    /// Lets `read` read from `line`, and gives its errors their place.
    pub fn in_line<'l, T>(
        &mut self,
        line: &'l SourceLine,
        read: impl FnOnce(&mut Self, &mut Cursor<'l>) -> Result<T>,
    ) -> Result<T> {
        self.macros.here = line.location.clone();
        read(self, &mut Cursor::new(&line.text, LEXICON))
            .map_err(|error| error.in_text(&line.text, &line.location))
    }

    fn word(&mut self, cursor: &mut Cursor, wanted: &str) -> Result<String> {
        if cursor.sees("if") || !cursor.rest().starts_with(is_word_char) {
            return Err(cursor.unexpected(wanted));
        }
        let written = raw_word(cursor)?;
        let word = self.macros.expand(written)?;
        if word.trim().is_empty() || word.contains("$(") {
            let help = format!("set its variable in the environment, or with {}", Setting::Const);
            return Err(Error::input(format!("`{written}` has no value")).with_help(help).about(written));
        }
        Ok(word.trim().into())
    }

    /// Takes a string in either kind of quotes, if one comes next.
    fn quoted(&mut self, cursor: &mut Cursor) -> Result<Option<String>> {
        let Some(quote) = cursor.rest().chars().next().filter(|c| matches!(c, '"' | '\'')) else {
            return Ok(None);
        };
        let (mut rest, mut text) = (&cursor.rest()[1..], String::new());
        loop {
            let mut chars = rest.chars();
            match chars.next() {
                None => return Err(cursor.unexpected(&format!("text with a closing `{quote}`"))),
                Some('\\') => text.extend(chars.next()),
                Some('$') => {
                    let (value, length) = self.variable(rest)?;
                    text += &value;
                    chars = rest[length..].chars();
                }
                Some(end) if end == quote => break,
                Some(other) => text.push(other),
            }
            rest = chars.as_str();
        }
        cursor.take_up_to(&rest[1..]);
        Ok(Some(text))
    }

    /// The value and the length of what starts `text` with a `$`. The older forms `$NAME` and `${NAME}` stay as
    /// they are unless the environment has that name.
    pub fn variable(&mut self, text: &str) -> Result<(String, usize)> {
        if text.starts_with("$(") {
            let length = call_length(text)?;
            return Ok((self.macros.expand(&text[..length])?, length));
        }
        let (name, length) = old_variable(text);
        Ok((self.macros.environment(name).unwrap_or_else(|| text[..length].into()), length))
    }

    /// A prompt, a title or a path. One word needs no quotes.
    pub fn text(&mut self, cursor: &mut Cursor) -> Result<String> {
        self.quoted(cursor)?.map_or_else(|| self.word(cursor, "text in quotes"), Ok)
    }

    pub fn symbol(&mut self, cursor: &mut Cursor) -> Result<SymbolId> {
        let start = *cursor;
        match self.operand(cursor)? {
            Operand::Symbol(id) => Ok(id),
            Operand::Tristate(_) | Operand::Text(_) => Err(start.unexpected("the name of a symbol")),
        }
    }

    pub fn operand(&mut self, cursor: &mut Cursor) -> Result<Operand> {
        Ok(match self.quoted(cursor)? {
            Some(text) => Operand::constant(&text),
            None => {
                let word = self.word(cursor, "a symbol or a value")?;
                Tristate::named(&word)
                    .map_or_else(|| Operand::Symbol(self.tree.intern(&word)), Operand::Tristate)
            }
        })
    }

    /// The `if` that may end a line.
    pub fn optional_condition(&mut self, cursor: &mut Cursor) -> Result<Expression> {
        if cursor.eat("if") { self.expression(cursor, Role::Condition) } else { Ok(Expression::YES) }
    }

    pub fn expression(&mut self, cursor: &mut Cursor, role: Role) -> Result<Expression> {
        self.disjunction(cursor, role, 0)
    }

    fn disjunction(&mut self, cursor: &mut Cursor, role: Role, depth: usize) -> Result<Expression> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || cursor.eat("||") {
            let mut factors = Vec::new();
            while factors.is_empty() || cursor.eat("&&") {
                factors.push(self.factor(cursor, role, depth)?);
            }
            alternatives.push(if factors.len() == 1 { factors.remove(0) } else { Expression::And(factors) });
        }
        Ok(if alternatives.len() == 1 { alternatives.remove(0) } else { Expression::Or(alternatives) })
    }

    fn factor(&mut self, cursor: &mut Cursor, role: Role, depth: usize) -> Result<Expression> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if cursor.eat("!") {
            return Ok(Expression::Not(Box::new(self.factor(cursor, role, depth + 1)?)));
        }
        if cursor.eat("(") {
            let inner = self.disjunction(cursor, role, depth + 1)?;
            return cursor.expect(")").map(|()| inner);
        }
        let left = self.operand(cursor)?;
        Ok(match Comparison::SIGNS.into_iter().find(|(sign, _)| cursor.eat(sign)) {
            Some((_, comparison)) => Expression::Compare(left, comparison, self.operand(cursor)?),
            None if role == Role::Condition && left == Operand::Tristate(Tristate::Module) => {
                Expression::ModuleIfEnabled
            }
            None => Expression::Operand(left),
        })
    }
}

/// The name in the `$NAME` or `${NAME}` that starts `text`, and the length of all of it.
pub(super) fn old_variable(text: &str) -> (&str, usize) {
    let start = if text.starts_with("${") { 2 } else { 1 };
    let name =
        text[start..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
    match start {
        1 => (name, name.len() + 1),
        _ if text[start + name.len()..].starts_with('}') => (name, name.len() + 3),
        _ => ("", 1),
    }
}
