//! Where a statement ends. It goes on in the next line at `when` or `do`, and after an operator or a comma.
//!
//! A line that is a statement by itself never goes on with another. Signs may end a name, as in
//! `initial c++`, so this is what keeps such a line apart from the next.

use std::sync::Arc;

use typed_arena::Arena;

use super::lexer::{
    CLAIM_KEYWORDS, FAM, INFIX_OPERATORS, Level, Line, PREFIX_OPERATORS, unquoted_length, without_comment,
};
use super::parser::Parser;
use crate::Location;
use crate::cursor::Cursor;
use crate::features::parse::is_word_char;

/// Keeps texts that the tree points into: imported files, and statements without their comments.
pub(super) type Texts = Arena<Arc<String>>;

const OPERATORS: [char; 12] = ['&', '|', '+', '-', '*', '/', '%', '<', '>', '=', ':', ','];

/// The statements of a file.
pub(super) struct Lines<'a> {
    file: Arc<str>,
    level: Level,
    texts: &'a Texts,
    /// Whether a formula may stand by itself, as in a file of properties.
    pub has_bare_formulas: bool,
    /// From the start of a line on.
    pub rest: &'a str,
    /// The number of that line.
    pub number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(file: &str, text: &'a str, level: Level, texts: &'a Texts) -> Self {
        Self { file: file.into(), level, texts, has_bare_formulas: false, rest: text, number: 1 }
    }

    /// The statement that starts in the next line, and its whole lines. It is empty if that line has no code.
    pub fn statement(&mut self) -> (Line<'a>, &'a str) {
        let (start, here) = (self.rest, Location::new(self.file.clone(), self.number));
        let (first, mut rest) = split_line(start);
        let (mut whole, mut last) = (first, code_of(first));
        let opens_component = Cursor::new(last, FAM).sees("component") && last.ends_with('{');
        let mut open_braces = brace_balance(last);
        while !last.is_empty() && !opens_component {
            let Some((next, after)) = next_with_code(rest) else { break };
            let code = code_of(next);
            let closes_brace = open_braces > 0 && code.starts_with('}');
            let fits =
                closes_brace || ends_open(last) || goes_on(code) || self.formula_goes_on(first, last, code);
            if !fits || has_arrow(code) || !closes_brace && self.starts_anew(whole, code, &here) {
                break;
            }
            open_braces += brace_balance(code);
            (whole, last, rest) = (&start[..start.len() - after.len()], code, after);
        }
        self.rest = rest;
        self.number += whole.lines().count().max(1);
        if whole.len() > first.len() {
            let lines = Vec::from_iter(whole.lines().map(without_comment));
            whole = self.texts.alloc(lines.join("\n").into());
        }
        (Line::new(whole, here), whole)
    }

    /// Whether a statement with this `first` line has a formula, and an operator of that between two lines.
    fn formula_goes_on(&self, first: &str, last: &str, next: &str) -> bool {
        let is_operator = |word: &&str| last_word(last).eq_ignore_ascii_case(word);
        (self.has_bare_formulas || starts_claim(first) && !has_arrow(first))
            && (PREFIX_OPERATORS.iter().chain(&INFIX_OPERATORS).any(is_operator)
                || Cursor::new(next, FAM).eat_any(&INFIX_OPERATORS).is_some())
    }

    /// Whether the line `next` is a statement by itself, which does not go on with the lines `before` it.
    fn starts_anew(&self, before: &str, next: &str, here: &Location) -> bool {
        let is_statement = |code: &str| {
            Parser::new(&Line::remark(code, here.clone()), self.level, &mut Vec::new()).statement().is_ok()
        };
        // An expression may well go on with a variable called `fair`.
        let is_whole = || is_statement(&Vec::from_iter(before.lines().map(without_comment)).join("\n"));
        is_statement(next) && (!starts_claim(next) || self.has_bare_formulas || is_whole())
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        while !self.rest.is_empty() {
            let (line, _) = self.statement();
            if !line.code.is_empty() {
                return Some(line);
            }
        }
        None
    }
}

/// Whether a line starts in a way that only makes sense after another.
pub(super) fn goes_on(code: &str) -> bool {
    let starts_with_sign = code.starts_with(OPERATORS) || code.starts_with(['?', '@', '[', ']', ')']);
    starts_with_sign || Cursor::new(code, FAM).eat_any(&["when", "do", "else", "and", "or", "!="]).is_some()
}

pub(super) fn has_arrow(code: &str) -> bool {
    let mut rest = code;
    loop {
        rest = &rest[unquoted_length(rest, |c| c == '-')..];
        match rest.strip_prefix('-') {
            Some(after) if after.starts_with('>') => return true,
            Some(after) => rest = after,
            None => return false,
        }
    }
}

/// Whether a line ends with something that needs more. The `?` and the `!` of an action do not.
fn ends_open(code: &str) -> bool {
    code.ends_with(OPERATORS)
        || code.ends_with(['(', '[', '{'])
        || code.strip_suffix('?').is_some_and(|before| before.ends_with(char::is_whitespace))
        || ["when", "do", "and", "or", "not"].iter().any(|word| last_word(code).eq_ignore_ascii_case(word))
}

fn last_word(code: &str) -> &str {
    &code[code.trim_end_matches(is_word_char).len()..]
}

fn starts_claim(code: &str) -> bool {
    Cursor::new(code, FAM).eat_any(&CLAIM_KEYWORDS).is_some()
}

/// How many more braces `code` opens than it closes, outside quotes.
fn brace_balance(mut code: &str) -> isize {
    let mut balance = 0;
    loop {
        code = &code[unquoted_length(code, |c| c == '{' || c == '}')..];
        let Some(after) = code.strip_prefix(['{', '}']) else { return balance };
        balance += if code.starts_with('{') { 1 } else { -1 };
        code = after;
    }
}

fn code_of(line: &str) -> &str {
    without_comment(line).trim()
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// The first line of `text` that has code, and what follows it.
fn next_with_code(mut text: &str) -> Option<(&str, &str)> {
    while !text.is_empty() {
        let (line, after) = split_line(text);
        if !code_of(line).is_empty() {
            return Some((line, after));
        }
        text = after;
    }
    None
}
