//! The preprocessor's names: constants, variables, macros and procedures.

use std::cell::Cell;

use hashbrown::HashMap;

use crate::features::Expr;
use crate::features::parse::is_word_char;
use crate::formats::uml::diagram::guard::outside;
use crate::formats::uml::diagram::sheet::unquoted;
use crate::{Error, Result};

/// How deep includes and macros may nest.
pub(super) const MAX_NESTING: usize = 64;
/// How many bytes they may add to a diagram. Each line counts [`LINE_BYTES`] more.
const MAX_ADDED_BYTES: usize = 32 << 20;
const LINE_BYTES: usize = 32;

#[derive(Default)]
pub(super) struct Macros {
    by_name: HashMap<String, Macro>,
    added: Cell<usize>,
}

struct Macro {
    /// Each with its default.
    parameters: Vec<(String, String)>,
    /// `None` for a function or a value that would have to be computed.
    body: Option<Vec<String>>,
    is_block: bool,
}

pub(super) fn unsupported(what: &str) -> Error {
    Error::input(format!("PlantUML's `{what}` is not supported"))
        .about(what)
        .with_help("write it out, or expand the file first with `plantuml -preproc`")
}

pub(super) fn endless() -> Error {
    Error::input("includes or macros expand without end")
        .with_help("look for a file that includes itself, or a macro that uses itself")
}

fn is_name_char(c: char) -> bool {
    is_word_char(c) || c == '$'
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len()))
}

fn split_outside<'a>(text: &'a str, sign: &str) -> Vec<&'a str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for at in outside(text) {
        if at >= start && text[at..].starts_with(sign) {
            pieces.push(text[start..at].trim());
            start = at + sign.len();
        }
    }
    pieces.push(text[start..].trim());
    pieces
}

/// The arguments in the parentheses that start `text`, and what follows them.
fn arguments(text: &str) -> Option<(Vec<&str>, &str)> {
    text.strip_prefix('(')?;
    let (list, rest) = text.split_at(outside(text).nth(1).unwrap_or(text.len()));
    let list = list[1..].strip_suffix(')')?;
    Some((if list.trim().is_empty() { Vec::new() } else { split_outside(list, ",") }, rest))
}

impl Macro {
    fn new(parameters: &[&str], body: Option<Vec<String>>, is_block: bool) -> Self {
        let parameters = parameters.iter().map(|text| text.split_once('=').unwrap_or((text, "")));
        let parameters = parameters.map(|(name, default)| (name.trim().into(), unquoted(default).into()));
        Self { parameters: parameters.collect(), body, is_block }
    }

    /// The value of each parameter. An argument may name its parameter, as in `$colour="red"`.
    fn bind<'a>(&'a self, arguments: &[&'a str]) -> HashMap<&'a str, &'a str> {
        let mut values: HashMap<_, _> =
            self.parameters.iter().map(|(name, default)| (&**name, &**default)).collect();
        for (at, &argument) in arguments.iter().enumerate() {
            let named = argument.split_once('=').map(|(name, value)| (name.trim_end(), value));
            let named = named.filter(|(name, _)| name.starts_with('$') || values.contains_key(name));
            let (name, value) =
                named.or(self.parameters.get(at).map(|(name, _)| (&**name, argument))).unzip();
            if let Some((slot, value)) = name.and_then(|name| values.get_mut(name)).zip(value) {
                *slot = unquoted(value);
            }
        }
        values
    }
}

impl Macros {
    /// Counts what an include or a macro adds.
    pub fn add(&self, lines: usize, bytes: usize) -> Result<()> {
        self.added.set(self.added.get() + lines * LINE_BYTES + bytes);
        if self.added.get() > MAX_ADDED_BYTES { Err(endless()) } else { Ok(()) }
    }

    fn apply(&self, name: &str, called: &Macro, arguments: &[&str]) -> Result<Vec<String>> {
        let body = called.body.as_ref().ok_or_else(|| unsupported(&format!("computed {name}")))?;
        self.add(body.len().max(1), called.parameters.len())?;
        let values = called.bind(arguments);
        let substitute = |line: &String| {
            let mut text = String::new();
            for (word, sign) in line.split_inclusive(|c| !is_name_char(c)).map(split_name) {
                let value = values.get(word).unwrap_or(&word);
                self.add(0, value.len() + 1)?;
                text.extend([value, sign]);
            }
            Ok(text.replace("##", ""))
        };
        body.iter().map(substitute).collect()
    }

    /// `NAME text` or `NAME(a, b) text`.
    pub fn define(&mut self, text: &str) {
        let (name, rest) = split_name(text);
        let (parameters, body) = arguments(rest).unwrap_or((Vec::new(), rest));
        self.by_name.insert(name.into(), Macro::new(&parameters, Some(vec![body.trim().into()]), false));
    }

    pub fn define_block(&mut self, head: &str, body: Option<Vec<String>>) {
        let (name, rest) = split_name(head.trim());
        let parameters = arguments(rest.trim_start()).unwrap_or_default().0;
        self.by_name.insert(name.into(), Macro::new(&parameters, body, true));
    }

    pub fn undefine(&mut self, name: &str) {
        self.by_name.remove(name);
    }

    /// Follows `$name = value` or `$name ?= value`, and says whether `text` is one of these.
    pub fn assign(&mut self, text: &str) -> bool {
        let (name, rest) = split_name(text);
        let rest = rest.trim_start();
        let Some(value) = rest.strip_prefix('=').or(rest.strip_prefix("?=")) else { return false };
        if rest.starts_with('=') || !self.by_name.contains_key(name) {
            let body = self.value(value).map(|value| vec![value]);
            self.by_name.insert(name.into(), Macro::new(&[], body, false));
        }
        true
    }

    /// The value of literals and variables joined by `+`.
    fn value(&self, text: &str) -> Option<String> {
        let terms = split_outside(text, "+").into_iter().map(|term| match term {
            "%true()" => Some("1".into()),
            "%false()" => Some("0".into()),
            _ if term.starts_with(['"', '\'']) => term[1..].strip_suffix(['"', '\'']).map(String::from),
            _ if term.contains('(') => None,
            _ => self.expand(term).ok(),
        });
        let terms: Vec<String> = terms.collect::<Option<_>>()?;
        let sum = terms.iter().try_fold(0_i64, |sum, term| sum.checked_add(term.parse().ok()?));
        Some(sum.filter(|_| terms.len() > 1).map_or(terms.concat(), |sum| sum.to_string()))
    }

    /// The condition of an `!ifdef`.
    pub fn are_defined(&self, condition: &str) -> Result<bool> {
        Ok(self.by_name.contains_key(condition)
            || !condition.starts_with('$')
                && condition.parse::<Expr>()?.evaluate(&|name| self.by_name.contains_key(name)))
    }

    /// The condition of an `!if`.
    pub fn holds(&self, condition: &str) -> Result<bool> {
        self.truth(condition, 0).ok_or_else(|| unsupported(&format!("!if {condition}")))
    }

    fn truth(&self, text: &str, depth: usize) -> Option<bool> {
        let inner = |text: &str| (depth < MAX_NESTING).then(|| self.truth(text, depth + 1))?;
        for (sign, decisive) in [("||", true), ("&&", false)] {
            if let parts @ [_, _, ..] = &split_outside(text, sign)[..] {
                let values = parts.iter().map(|part| inner(part)).collect::<Option<Vec<_>>>()?;
                return Some(values.contains(&decisive) == decisive);
            }
        }
        for (sign, equal) in [("==", true), ("!=", false)] {
            if let [left, right] = split_outside(text, sign)[..] {
                return Some((self.value(left)? == self.value(right)?) == equal);
            }
        }
        let (function, rest) = text.split_at(text.find('(').unwrap_or(0));
        match (function, arguments(rest).as_ref().map(|(list, rest)| (&list[..], *rest))) {
            ("", Some(([only], ""))) => inner(only),
            ("%not", Some(([only], ""))) => inner(only).map(|holds| !holds),
            ("%variable_exists" | "%function_exists", Some(([only], ""))) => {
                Some(self.by_name.contains_key(unquoted(only)))
            }
            _ => self.value(text)?.parse::<i64>().ok().map(|number| number != 0),
        }
    }

    /// The lines that `text` stands for, if it is a call of a procedure or a long macro.
    pub fn call(&self, text: &str) -> Result<Option<Vec<String>>> {
        let (name, rest) = split_name(text);
        match (
            self.by_name.get(name).filter(|found| found.is_block),
            arguments(rest).unwrap_or((Vec::new(), rest)),
        ) {
            (Some(found), (arguments, "")) => self.apply(name, found, &arguments).map(Some),
            _ => Ok(None),
        }
    }

    pub fn expand(&self, text: &str) -> Result<String> {
        if self.by_name.is_empty() { Ok(text.into()) } else { self.replace(text, &mut Vec::new()) }
    }

    /// A name among those being replaced, which are `open`, stays as it is.
    fn replace(&self, text: &str, open: &mut Vec<String>) -> Result<String> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some(start) = rest.find(is_name_char) {
            // The letter of `\n` is no part of the name after it.
            let start = start + usize::from(rest[..start].ends_with('\\') && rest[start..].starts_with('n'));
            let (name, after) = split_name(&rest[start..]);
            expanded.push_str(&rest[..start]);
            let found = self.by_name.get(name).filter(|_| !open.iter().any(|open| open == name));
            let call = found.and_then(|found| match arguments(after) {
                Some(call) if found.is_block || !found.parameters.is_empty() => Some((found, call)),
                _ => found.parameters.is_empty().then_some((found, (Vec::new(), after))),
            });
            let Some((found, (arguments, after))) = call else {
                expanded.push_str(name);
                rest = after;
                continue;
            };
            if open.len() > MAX_NESTING {
                return Err(endless());
            }
            // An argument may call the same macro, so it is expanded first.
            open.push(String::new());
            let expand = |text: &str| if found.is_block { Ok(text.into()) } else { self.replace(text, open) };
            let arguments = arguments.into_iter().map(expand).collect::<Result<Vec<_>>>()?;
            let body = self.apply(name, found, &Vec::from_iter(arguments.iter().map(String::as_str)))?;
            open.pop();
            open.push(name.into());
            expanded += &self.replace(&body.join(" "), open)?;
            open.pop();
            rest = after;
        }
        Ok(expanded + rest)
    }
}
