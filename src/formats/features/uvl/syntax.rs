//! What one line of UVL says: a feature, a group, an import or a constraint.

use super::super::tree::Cardinality;
use super::lines::quoted_length;
use crate::cursor::{Cursor, Lexicon};
use crate::features::Expr;
use crate::features::parse::{Dialect, Operator, is_word_char};
use crate::text::{normalise, quote};
use crate::{Error, Result, Warning};

const UVL: Dialect = Dialect {
    binary: &[
        ("&", Operator::And, 4),
        ("|", Operator::Or, 3),
        ("=>", Operator::Implies, 2),
        ("<=>", Operator::Iff, 1),
    ],
    not: &["!"],
    implies_left: true,
    name_char: |c| is_name_char(c) || c == '.',
};

const WORDS: Lexicon = Lexicon { ignores_case: false, ..Lexicon::new(is_name_char) };

pub(super) fn is_name_char(c: char) -> bool {
    is_word_char(c) || "#§%?\\';".contains(c)
}

fn refuse(construct: &str, text: &str) -> Error {
    Error::input(format!("{construct} are not supported: `{text}`"))
        .with_help("refam reads UVL's Boolean level: say this with plain features and constraints")
}

/// A name such as `Size."Extra Large"`, as its parts.
fn reference(cursor: &mut Cursor) -> Result<Vec<String>> {
    let mut parts = Vec::new();
    loop {
        let rest = cursor.rest();
        let (part, length) = match rest.strip_prefix('"').and_then(|inner| inner.split_once('"')) {
            Some((quoted, _)) => (quoted, quoted.len() + 2),
            None if rest.starts_with(starts_name) => (cursor.next_token(), cursor.next_token().len()),
            None => ("", 0),
        };
        if part.is_empty() || !parts.is_empty() && !cursor.gap().is_empty() {
            return Err(cursor
                .unexpected("a name")
                .with_help("start a name with a letter, or put it in double quotes"));
        }
        if part.contains('.') {
            return Err(Error::input(format!("the name `{part}` has a dot, which UVL keeps for imports"))
                .with_help("rename it")
                .about(part));
        }
        parts.push(normalise(part).into_owned());
        cursor.take(length);
        if !(cursor.gap().is_empty() && cursor.eat(".")) {
            return Ok(parts);
        }
    }
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// Splits off the leading run of name characters.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let mut cursor = Cursor::new(text, WORDS);
    (cursor.word(), cursor.rest())
}

/// The path of an import, and the name that it goes by.
pub(super) fn import(text: &str) -> Result<(Vec<String>, String)> {
    let mut cursor = Cursor::new(text, WORDS);
    let path = reference(&mut cursor)?;
    let alias = if cursor.eat("as") { reference(&mut cursor)? } else { path.clone() };
    if !cursor.is_at_end() {
        return Err(Error::input(format!("unexpected `{}` in an import", cursor.rest()))
            .with_help("write `folder.file` or `folder.file as name`")
            .about(cursor.rest()));
    }
    Ok((path, alias.join(".")))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    Mandatory,
    Optional,
    Counted(Cardinality),
}

pub(super) fn group(text: &str) -> Option<Group> {
    match text.to_ascii_lowercase().as_str() {
        "mandatory" => Some(Group::Mandatory),
        "optional" => Some(Group::Optional),
        "or" => Some(Group::Counted(Cardinality::OR)),
        "alternative" => Some(Group::Counted(Cardinality::ALTERNATIVE)),
        _ => {
            let bounds = text.strip_prefix('[')?.strip_suffix(']')?;
            let (min, max) = bounds.split_once("..").unwrap_or((bounds, bounds));
            Cardinality::between(min, max).map(Group::Counted)
        }
    }
}

#[derive(Default)]
pub(super) struct Declaration<'a> {
    /// The import that the feature comes from, or empty.
    pub import: String,
    pub name: String,
    pub is_abstract: bool,
    pub constraints: Vec<&'a str>,
}

pub(super) fn feature(line: &str) -> Result<Declaration<'_>> {
    let (word, after) = first_word(line);
    let is_type =
        after.starts_with(|c: char| c == '"' || is_word_char(c)) && first_word(after).0 != "cardinality";
    let mut cursor = match word {
        "Integer" | "Real" | "String" if is_type => return Err(refuse("typed features", line).about(word)),
        "Boolean" if is_type => Cursor::new(after, WORDS),
        _ => Cursor::new(line, WORDS),
    };
    let mut path = reference(&mut cursor)?;
    let rest = cursor.rest();
    if cursor.sees("cardinality") {
        return Err(refuse("feature cardinalities", line).about(rest));
    }
    let name = path.pop().unwrap_or_default();
    let mut declaration = Declaration { import: path.join("."), name, ..Declaration::default() };
    if let Some(attributes) = items(rest, '{', '}') {
        declaration.read(&attributes)?;
    } else if !rest.is_empty() {
        return Err(Error::input(format!("unexpected `{rest}` after the feature `{}`", declaration.name))
            .with_help("put a name with blanks or signs in double quotes, and attributes in braces")
            .about(rest));
    }
    Ok(declaration)
}

impl<'a> Declaration<'a> {
    /// Keeps the attributes that have a meaning. The others are data that no Boolean constraint sees.
    fn read(&mut self, attributes: &[&'a str]) -> Result<()> {
        for &attribute in attributes {
            let malformed = || {
                Error::input(format!("cannot read the attribute `{attribute}`"))
                    .with_help("write `abstract`, `constraint A => B` or `constraints [A => B, C]`")
                    .about(attribute)
            };
            match first_word(attribute) {
                ("abstract", "" | "true") => self.is_abstract = true,
                ("abstract", "false") => self.is_abstract = false,
                ("abstract", _) => return Err(malformed()),
                ("constraint", constraint) => self.constraints.push(constraint),
                ("constraints", list) => {
                    self.constraints.extend(items(list, '[', ']').ok_or_else(malformed)?)
                }
                (_, value) => {
                    let is_abstract = self.is_abstract;
                    self.read(&items(value, '{', '}').unwrap_or_default())?;
                    self.is_abstract = is_abstract;
                }
            }
        }
        Ok(())
    }
}

/// The items of a list with commas, if `text` is one such list in these brackets.
fn items(text: &str, open: char, close: char) -> Option<Vec<&str>> {
    let inner = text.strip_prefix(open)?.strip_suffix(close)?;
    let (mut items, mut start, mut at, mut depth) = (Vec::new(), 0, 0, 0_usize);
    while let Some(next) = inner[at..].chars().next() {
        match next {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => items.push(&inner[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
        at += quoted_length(&inner[..at], &inner[at..]).flatten().unwrap_or(next.len_utf8());
    }
    items.push(&inner[start..]);
    Some(items.into_iter().map(str::trim).filter(|item| !item.is_empty()).collect())
}

/// A Boolean constraint. A name from an import keeps its dots.
pub(super) fn constraint(text: &str, warnings: &mut Vec<Warning>) -> Result<Expr> {
    let (mut plain, mut cursor) = (String::new(), Cursor::new(text, WORDS));
    while let Some(next) = cursor.rest().chars().next() {
        let start = cursor.rest();
        if next == '"' || starts_name(next) {
            let name = reference(&mut cursor)?.join(".");
            if cursor.sees("(") && ["sum", "avg", "len", "floor", "ceil"].contains(&name.as_str()) {
                return Err(
                    refuse("arithmetic constraints and aggregate functions", text).about(cursor.since(start))
                );
            }
            let is_constant = next != '"' && (name == "true" || name == "false");
            plain.push_str(&if is_constant || UVL.is_bare(&name) { name } else { quote(&name) });
        } else if let Some(arrow) = cursor.eat_any(&["<=>", "=>"]) {
            plain.push_str(arrow);
        } else if cursor.sees("!=") || "=<>+-*/'0123456789".contains(next) {
            return Err(refuse("arithmetic and string constraints", text).about(cursor.next_token()));
        } else {
            plain.push_str(cursor.take(next.len_utf8()));
        }
        plain.push_str(cursor.gap());
    }
    UVL.parse(&plain, warnings)
}
