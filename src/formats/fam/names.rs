//! Constants, types and variables: their declarations, and what their names mean.

use std::sync::Arc;

use hashbrown::HashMap;

use super::cursor::Cursor;
use crate::features::FeatureModel;
use crate::features::parse::is_word_char;
use crate::formats::syntax::data::{Infix, Language, Parser, Symbols, Typed};
use crate::model::compose::{Domain, Operator, Term, Variable};
use crate::text::{nearest, unquote};
use crate::{Error, Limit, Result};

#[derive(Clone)]
pub(super) enum Meaning {
    Value(Typed),
    Type(Domain),
}

#[derive(Default)]
pub(super) struct Names {
    meanings: HashMap<String, Meaning>,
    /// In the order of their declaration, so that a component's can be forgotten at its end.
    declared: Vec<String>,
    pub symbols: Symbols,
    spellings: usize,
    pub variables: Vec<Variable>,
    /// Set once every file has been read, if there is a feature model.
    pub features: Option<Arc<FeatureModel>>,
}

impl Language for Names {
    const IS_JAVASCRIPT: bool = false;
    const INFIX: &[(&str, Infix, u8)] = &[
        ("||", Infix::Or, 1),
        ("|", Infix::Or, 1),
        ("or", Infix::Or, 1),
        ("&&", Infix::And, 2),
        ("&", Infix::And, 2),
        ("and", Infix::And, 2),
        ("/", Infix::Other(Operator::Divide), 6),
        ("%", Infix::Other(Operator::Modulo), 6),
    ];

    fn meaning(&mut self, name: &str) -> Result<Typed> {
        match self.meanings.get(name) {
            Some(Meaning::Value(value)) => Ok(value.clone()),
            Some(Meaning::Type(_)) => {
                Err(Error::input(format!("`{name}` is a type")).with_help("write one of its values"))
            }
            None if self.is_feature(name) => {
                Err(Error::input(format!("`{name}` is a feature, and no value"))
                    .with_help(format!("write it in the guard after the action, as `[{name}]`")))
            }
            None => Err(Error::input(format!("unknown name `{name}`")).with_help(self.advice(name))),
        }
    }

    fn symbols(&self) -> &[String] {
        &self.symbols.names
    }
}

/// Every way to take one value from each list.
pub(super) fn combinations<T: Clone>(lists: &[Vec<T>]) -> Result<Vec<Vec<T>>> {
    lists.iter().try_fold(vec![Vec::new()], |heads, list| {
        Limit::Choices.check(heads.len() * list.len())?;
        let extended = |head: &Vec<T>, last: &T| head.iter().chain([last]).cloned().collect();
        Ok(heads.iter().flat_map(|head| list.iter().map(move |last| extended(head, last))).collect())
    })
}

/// Each value of `domain`, as a constant.
pub(super) fn constants(domain: &Domain) -> Result<Vec<Typed>> {
    let values = domain.values(Limit::Choices.most()).ok_or_else(|| Limit::Choices.reached())?;
    Ok(values.into_iter().map(|value| Typed { term: Term::Value(value), domain: domain.clone() }).collect())
}

impl Names {
    fn is_feature(&self, name: &str) -> bool {
        self.features.as_ref().is_some_and(|features| features.id(name).is_some())
    }

    fn advice(&self, unknown: &str) -> String {
        let is_owned = |(owner, own): (&str, &str)| owner == unknown || own == unknown;
        if self.variables.iter().filter_map(|variable| variable.name.rsplit_once('.')).any(is_owned) {
            return "a component's variables are its own: declare a shared one outside any component".into();
        }
        match nearest(unknown, self.declared.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => {
                "declare it with `var` or `const`, or put an action with free text in double quotes".into()
            }
        }
    }

    /// Fails if the text of a guard names a variable, as it would in most other languages.
    pub fn refuse_data_in(&self, guard: &str) -> Result<()> {
        let is_variable = |word: &str| {
            matches!(self.meanings.get(word), Some(Meaning::Value(Typed { term: Term::Variable(_), .. })))
        };
        let mut words = guard.split(|c| !is_word_char(c));
        let Some(name) = words.find(|word| is_variable(word) && !self.is_feature(word)) else {
            return Ok(());
        };
        Err(Error::input(format!("`{name}` is a variable, and a guard names only features"))
            .with_help(format!("write the condition after the guard, as `when {}`", guard.trim())))
    }

    pub fn declare(&mut self, name: &str, meaning: Meaning) -> Result<()> {
        if self.meanings.try_insert(name.into(), meaning).is_err() {
            return Err(
                Error::input(format!("the name `{name}` is already in use")).with_help("choose another")
            );
        }
        self.declared.push(name.into());
        Ok(())
    }

    /// Runs `work`, and then forgets the names that it declared.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.declared.len();
        let result = work(self);
        self.declared.drain(outer..).for_each(|name| _ = self.meanings.remove(&name));
        result
    }

    /// Reads the line if it declares a name, and says whether it did. `owner` starts a variable's full name.
    pub fn declaration(&mut self, mut line: Cursor, owner: &str) -> Result<bool> {
        let form = |form: &'static str| move |error: Error| error.or_help(format!("write it as `{form}`"));
        if line.eat("const") {
            self.constant_line(&mut line).map_err(form("const SIZE = 3"))?;
        } else if line.eat("type") {
            self.type_line(&mut line).map_err(form("type Side = {left, right}"))?;
        } else if line.eat("var") {
            self.variable_line(&mut line, owner).map_err(form("var count : 0..3 = 0"))?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn constant_line(&mut self, line: &mut Cursor) -> Result<()> {
        let name = line.identifier()?;
        let (value, domain) = line.expect("=").and_then(|()| self.constant(line))?;
        line.end()
            .and_then(|()| self.declare(&name, Meaning::Value(Typed { term: Term::Value(value), domain })))
    }

    fn type_line(&mut self, line: &mut Cursor) -> Result<()> {
        let name = line.identifier()?;
        let domain = line.expect("=").and_then(|()| self.domain(line))?;
        line.end().and_then(|()| self.declare(&name, Meaning::Type(domain)))
    }

    fn variable_line(&mut self, line: &mut Cursor, owner: &str) -> Result<()> {
        let name = line.identifier()?;
        let domain = line.expect(":").and_then(|()| self.domain(line))?;
        let (initial, found) = line.expect("=").and_then(|()| self.constant(line))?;
        line.end()?;
        Typed { term: Term::Value(initial), domain: found.clone() }.require(&domain)?;
        if !domain.contains(initial) {
            let (value, range) =
                (found.show(initial, &self.symbols.names), domain.describe(&self.symbols.names));
            return Err(
                Error::input(format!("{value} is outside the range {range}")).with_help("start within it")
            );
        }
        let variable = Typed { term: Term::Variable(self.variables.len()), domain: domain.clone() };
        self.variables.push(Variable { name: [owner, &name].concat(), domain, initial, saturates: false });
        self.declare(&name, Meaning::Value(variable))
    }

    pub fn expression(&mut self, line: &mut Cursor) -> Result<Typed> {
        let mut parser = Parser::new(line.rest, self);
        let value = parser.expression()?;
        line.rest = parser.rest;
        if line.rest.starts_with('=')
            && value.term.variables().len() == 1
            && !value.domain.same_type(&Domain::Bool)
        {
            return Err(line.unexpected("an operator").with_help("compare with `==`"));
        }
        Ok(value)
    }

    fn constant(&mut self, line: &mut Cursor) -> Result<(i64, Domain)> {
        let Typed { term, domain } = self.expression(line)?;
        if let Some(&variable) = term.variables().first() {
            let message =
                format!("expected a constant, found the variable `{}`", self.variables[variable].name);
            return Err(Error::input(message).with_help("use numbers, and names from `const` lines"));
        }
        Ok((term.evaluate(&[])?, domain))
    }

    /// `bool`, `0..3`, `{red, green}` or the name of a type.
    pub fn domain(&mut self, line: &mut Cursor) -> Result<Domain> {
        let (before, help) = (*line, "a type is `bool`, a range such as `0..3`, or `{red, green}`");
        if { before }.eat("int") && !self.meanings.contains_key("int") {
            return Err(Error::input("integers need bounds").with_help(help));
        }
        self.domain_or_value(line)?.map_err(|_| before.unexpected("a type").with_help(help))
    }

    /// The values of a type, or a single one.
    pub fn values(&mut self, line: &mut Cursor) -> Result<Vec<Typed>> {
        self.domain_or_value(line)?.map_or_else(|value| Ok(vec![value]), |domain| constants(&domain))
    }

    fn domain_or_value(&mut self, line: &mut Cursor) -> Result<Result<Domain, Typed>> {
        if line.eat("bool") {
            return Ok(Ok(Domain::Bool));
        }
        if line.eat("{") {
            let names = line.list(Cursor::identifier)?;
            let mut values = names.iter().map(|name| self.symbol(name)).collect::<Result<Vec<_>>>()?;
            values.dedup();
            return line.expect("}").map(|()| Ok(Domain::Symbols(values.into())));
        }
        let mut after_name = *line;
        if let Some(Meaning::Type(domain)) =
            after_name.identifier().ok().and_then(|name| self.meanings.get(&name))
        {
            *line = after_name;
            return Ok(Ok(domain.clone()));
        }
        let typed = |(value, domain)| Typed { term: Term::Value(value), domain };
        let first = self.constant(line)?;
        if !line.eat("..") {
            return Ok(Err(typed(first)));
        }
        let last = self.constant(line)?;
        let (low, high) = (first.0, last.0);
        [first, last].into_iter().try_for_each(|bound| typed(bound).require(&Domain::INTEGERS).map(drop))?;
        if low > high {
            return Err(Error::input(format!("the range {low}..{high} is empty"))
                .with_help("write the smaller bound first"));
        }
        Ok(Ok(Domain::Range(low, high)))
    }

    /// A value of an enumeration. Enumerations that have the same name for a value share it.
    fn symbol(&mut self, name: &str) -> Result<i64> {
        let value = self.symbols.value(name);
        let own = Typed { term: Term::Value(value), domain: Domain::Symbols([value].into()) };
        match self.meanings.get(name) {
            Some(Meaning::Value(known)) if known.term == own.term && known.domain == own.domain => {}
            _ => self.declare(name, Meaning::Value(own))?,
        }
        Ok(value)
    }

    pub fn show(&self, constant: &Typed) -> String {
        constant.domain.show(constant.term.evaluate(&[]).unwrap_or_default(), &self.symbols.names)
    }

    /// Replaces `door{i}` with `door2`, and `door{1..2}` with `door1, door2`, outside quotes.
    pub fn interpolate(&mut self, mut rest: &str) -> Result<String> {
        let mut text = String::new();
        while let Some(at) = rest.find(['"', '{']) {
            let start = rest[..at].trim_end_matches(is_word_char).len();
            let end = match rest[at..].strip_prefix('"') {
                Some(quoted) => rest.len() - unquote(quoted).map_or(0, |(_, after)| after.len()),
                None if start == at => at + 1,
                None => {
                    text += &rest[..start];
                    rest = &rest[start..];
                    text += &self.spellings(&mut rest)?.join(", ");
                    continue;
                }
            };
            text += &rest[..end];
            rest = &rest[end..];
        }
        Ok(text + rest)
    }

    /// The names that the word at the start of `rest` stands for.
    fn spellings(&mut self, rest: &mut &str) -> Result<Vec<String>> {
        let mut pieces = Vec::new();
        loop {
            let after = rest.trim_start_matches(is_word_char);
            pieces.push(vec![rest[..rest.len() - after.len()].to_owned()]);
            *rest = after;
            let Some(inside) = rest.strip_prefix('{') else { break };
            let mut inside = Cursor { rest: inside.trim_start() };
            pieces.push(self.values(&mut inside)?.iter().map(|value| self.show(value)).collect());
            *rest = inside.rest.strip_prefix('}').ok_or_else(|| inside.unexpected("`}`"))?;
        }
        let spellings = combinations(&pieces)?;
        Limit::RangeNames.spend(&mut self.spellings, spellings.len() - 1)?;
        Ok(spellings.iter().map(|pieces| pieces.concat()).collect())
    }
}
