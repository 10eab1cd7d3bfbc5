//! The JavaScript of GraphWalker's guards and actions: whole numbers, Booleans and text.
//!
//! Each model has its own variables, and all share the global ones. A variable has the type of what
//! is assigned to it.

use hashbrown::HashMap;

use crate::cursor::{Cursor, Lexicon};
use crate::features::parse::is_word_char;
use crate::formats::syntax::expression::{self, Atom, Infix};
use crate::formats::syntax::typing::{Environment, Symbols, Typed};
use crate::model::compose::{Domain, Operator, Term, UNSET, Update, Variable, Wording};
use crate::text::{nearest, normalise};
use crate::{Error, Result};

/// The guard of an edge, whole and in parts.
pub(super) struct Guard {
    pub condition: Term,
    pub conjuncts: Vec<Term>,
    pub wording: Wording,
}

const SUBSET: &str =
    "refam reads assignments, `++`, `--`, `+`, `-`, `*`, `%`, comparisons, `!`, `&&`, `||` and `?:`";
const STATEMENTS: [&str; 12] =
    ["if", "else", "for", "while", "do", "switch", "function", "return", "try", "throw", "delete", "new"];

const GLOBAL: &str = "global.";

const JAVASCRIPT: Lexicon = Lexicon {
    ignores_case: false,
    end: "nothing",
    ..Lexicon::new(|c| is_word_char(c) || matches!(c, '.' | '$'))
};

enum Operand<'a> {
    Number(i64),
    Text(&'a str),
    Variable(&'a str),
}

impl<'a> Atom<'a> for Operand<'a> {
    const INFIX: &'static [(&'static str, Infix, u8)] = &[
        ("===", Infix::Other(Operator::Equal), 5),
        ("!==", Infix::Other(Operator::NotEqual), 5),
        ("%", Infix::Other(Operator::Remainder), 8),
    ];
    const NOT: &'static [&'static str] = &["!"];

    fn read(parser: &mut expression::Parser<'a, '_>) -> Result<Self> {
        let cursor = &mut *parser.cursor;
        if let Some(quote) = ['"', '\''].into_iter().find(|&quote| cursor.rest().starts_with(quote)) {
            let closed = cursor.rest()[1..].split_once(quote).filter(|(text, _)| !text.contains('\\'));
            let (text, after) = closed.ok_or_else(|| cursor.unexpected("text with no escapes"))?;
            cursor.take_up_to(after);
            return Ok(Self::Text(text));
        }
        let word = cursor.word();
        let error = match word.parse() {
            _ if word.is_empty() => cursor.unexpected("a value"),
            _ if !word.starts_with(|c: char| c.is_ascii_digit()) => return Ok(Self::Variable(word)),
            Ok(_) if word.len() > 1 && word.starts_with('0') => {
                Error::input(format!("`{word}` may be octal")).with_help("leave out the zeros in front")
            }
            Ok(number) => return Ok(Self::Number(number)),
            Err(_) => Error::input(format!("`{word}` is not a whole number of at most 18 digits")),
        };
        Err(error.about(word))
    }
}

/// Whose variables a script sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Scope {
    #[default]
    Model,
    Global,
}

impl Scope {
    /// GraphWalker runs all of a script globally if `global.` stands anywhere in it, even in a comment.
    pub fn of(script: &str) -> Self {
        if script.contains(GLOBAL) { Self::Global } else { Self::Model }
    }
}

#[derive(Default)]
pub(super) struct Script {
    /// What the full name of a variable that is not global starts with.
    pub owner: String,
    /// That of the script that is being read.
    scope: Scope,
    ids: HashMap<String, usize>,
    variables: Vec<Variable>,
    symbols: Symbols,
    /// Whether errors are thrown away, and so need no advice.
    is_learning: bool,
}

impl Environment<Operand<'_>> for Script {
    fn atom(&mut self, operand: &Operand) -> Result<Typed> {
        match *operand {
            Operand::Number(value) => Ok(Typed::number(Term::Value(value))),
            Operand::Text(text) => {
                let value = self.symbols.value(&format!("\"{text}\""));
                Ok(Typed { term: Term::Value(value), domain: Domain::Symbols([].into()) })
            }
            Operand::Variable(name) => self.variable(&normalise(name)),
        }
    }

    /// JavaScript takes a number for a condition.
    fn truth(value: Typed) -> Result<Term> {
        if value.domain.same_type(&Domain::INTEGERS) {
            return Ok(Term::binary(Operator::NotEqual, value.term, Term::FALSE));
        }
        value.require(&Domain::Bool)
    }
}

/// Says which script `error` is about.
fn within(text: &str) -> impl Fn(Error) -> Error {
    move |error| {
        let message = format!("in the JavaScript `{:.80}`: {}", text.trim(), error.message());
        error.with_message(message).or_help(SUBSET)
    }
}

fn unsupported(what: &str) -> Error {
    Error::input(format!("`{what:.40}` is not supported")).about(what)
}

impl Script {
    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// The variables, none of which has a value yet, and all texts.
    pub fn finish(mut self) -> (Vec<Variable>, Vec<String>) {
        let texts = Domain::Symbols((0..self.symbols.names.len() as i64).collect());
        let textual = self.variables.iter_mut().filter(|variable| variable.domain.same_type(&texts));
        textual.for_each(|variable| variable.domain = texts.clone());
        (self.variables, self.symbols.names)
    }

    fn variable(&self, name: &str) -> Result<Typed> {
        let full = self.full_name(name)?;
        let &at = self.ids.get(&full).ok_or_else(|| {
            let known = if self.is_learning { &[] } else { &self.variables[..] };
            let near = nearest(&full, known.iter().map(|variable| variable.name.as_str()));
            let near = near.map(|near| near.strip_prefix(&self.owner).unwrap_or(near));
            let is_the_models = self.ids.contains_key(&[&self.owner, name].concat());
            let help = match near {
                _ if is_the_models => format!(
                    "a script that mentions `global.` sees only global variables; call it `global.{name}` everywhere"
                ),
                Some(near) => format!("did you mean `{near}`?"),
                None => "set it in the model's `actions`".into(),
            };
            let shown = if self.scope == Scope::Global { &full } else { name };
            Error::input(format!("`{shown}` is never given a value")).with_help(help)
        })?;
        Ok(Typed { term: Term::Variable(at), domain: self.variables[at].domain.clone() })
    }

    fn full_name(&self, name: &str) -> Result<String> {
        if name.contains('.') || ["null", "undefined", "typeof", "new", "this"].contains(&name) {
            return Err(unsupported(name));
        }
        Ok([if self.scope == Scope::Global { GLOBAL } else { &self.owner }, name].concat())
    }

    pub fn guard(&mut self, text: &str) -> Result<Guard> {
        self.scope = Scope::of(text);
        let code = code_of(text);
        let code = code.trim().trim_end_matches(';');
        self.guard_in(code).map_err(|error| within(text)(error.within(code)))
    }

    fn guard_in(&mut self, code: &str) -> Result<Guard> {
        let mut guard = Guard { condition: Term::TRUE, conjuncts: Vec::new(), wording: Wording::default() };
        if code.is_empty() {
            return Ok(guard);
        }
        let mut cursor = Cursor::new(code, JAVASCRIPT);
        let condition = expression::parse::<Operand>(&mut cursor)?;
        if !cursor.is_at_end() {
            return Err(unsupported(cursor.rest()));
        }
        guard.condition = self.condition(&condition)?;
        for conjunct in condition.conjuncts() {
            guard.conjuncts.push(self.condition(conjunct)?);
            guard.wording.conjuncts.push(conjunct.span.into());
        }
        Ok(guard)
    }

    /// Gives a type to what `statement` assigns, and says whether it could.
    pub fn learn(&mut self, statement: &str, scope: Scope) -> bool {
        self.is_learning = true;
        let could = self.statements(statement, scope).is_ok();
        self.is_learning = false;
        could
    }

    pub fn actions(&mut self, scripts: &[String]) -> Result<Vec<Update>> {
        let mut updates = Vec::new();
        for text in scripts {
            updates.extend(self.statements(text, Scope::of(text)).map_err(within(text))?);
        }
        Ok(updates)
    }

    fn statements(&mut self, text: &str, scope: Scope) -> Result<Vec<Update>> {
        self.scope = scope;
        let (code, mut updates) = (code_of(text), Vec::new());
        let mut cursor = Cursor::new(&code, JAVASCRIPT);
        while !cursor.is_at_end() {
            if cursor.eat_any(&[";", ","]).is_none() {
                updates.push(self.statement(&mut cursor).map_err(|error| error.within(&code))?);
            }
        }
        Ok(updates)
    }

    fn statement(&mut self, cursor: &mut Cursor) -> Result<Update> {
        let start = cursor.rest();
        cursor.eat_any(&["var", "let", "const"]);
        let before = cursor.eat_any(&["++", "--"]);
        let name = cursor.word();
        let sign = before.or_else(|| cursor.eat_any(&["++", "--", "+=", "-=", "*=", "="]));
        let Some(sign) = sign.filter(|_| name.starts_with(|c: char| !c.is_ascii_digit())) else {
            return Err(unsupported(if STATEMENTS.contains(&name) { name } else { start }));
        };
        let value =
            if matches!(sign, "++" | "--") { None } else { Some(expression::parse::<Operand>(cursor)?) };
        let starts_new_line = cursor.gap().contains('\n') && cursor.rest().starts_with(char::is_alphabetic);
        if !(cursor.is_at_end() || cursor.sees(";") || cursor.sees(",") || starts_new_line) {
            return Err(unsupported(cursor.rest()));
        }
        let value = match value {
            Some(value) => self.value(&value)?,
            None => Typed::number(Term::Value(1)),
        };
        let operator = match &sign[..1] {
            "=" => return self.assign(name, value),
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            _ => Operator::Multiply,
        };
        let [old, value] = [self.variable(name)?, value].map(|operand| operand.require(&Domain::INTEGERS));
        self.assign(name, Typed::number(Term::binary(operator, old?, value?)))
    }

    fn assign(&mut self, name: &str, value: Typed) -> Result<Update> {
        let name = self.full_name(&normalise(name))?;
        let at = *self.ids.entry(name).or_insert_with_key(|name| {
            let (name, domain) = (name.clone(), value.domain.clone());
            self.variables.push(Variable::new(name, domain, UNSET));
            self.variables.len() - 1
        });
        let term = value.require(&self.variables[at].domain);
        let term = term.map_err(|error| error.with_help("a variable keeps one type throughout the model"))?;
        Ok(Update::assign(at, term))
    }
}

/// GraphWalker deletes each `global.` before it runs a script.
fn code_of(script: &str) -> String {
    without_comments(&script.replace(GLOBAL, ""))
}

fn without_comments(mut rest: &str) -> String {
    let mut code = String::new();
    while let Some(at) = rest.find(['/', '"', '\'']) {
        let (before, from) = rest.split_at(at);
        let through =
            |end: &str, skip: usize| from[skip..].find(end).map_or(from.len(), |at| skip + at + end.len());
        let (length, replacement) = match from.as_bytes() {
            [b'/', b'/', ..] => (through("\n", 2), Some("\n")),
            [b'/', b'*', ..] => (through("*/", 2), Some(" ")),
            [b'/', ..] => (1, None),
            _ => (through(&from[..1], 1), None),
        };
        code.extend([before, replacement.unwrap_or(&from[..length])]);
        rest = &from[length..];
    }
    code + rest
}
