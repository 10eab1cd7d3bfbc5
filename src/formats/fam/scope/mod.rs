//! Names and types: what is declared, and what each name, type and guard of the tree means there.
//!
//! Some values are *open*: a component's parameters while it is checked, and the names that a wrong
//! line was to declare. What depends on one is open too, and is checked only as far as it is known.
//! A network is only made from a file with no wrong line, with values for all parameters, so it has none.

mod guards;
mod values;

use std::sync::Arc;

use hashbrown::HashMap;

use super::mistakes::{Mistakes, may_be_equal};
use super::tree::{Declaration, Definition, Expression, Name};
use crate::features::FeatureModel;
use crate::formats::syntax::typing::{ANY_TYPE, Symbols, Typed};
use crate::model::compose::{Domain, Term, Variable};
use crate::text::{nearest, normalise};
use crate::{Error, Limit, Result};
pub(super) use values::members;

/// The variable that stands for an open value in a term.
const OPEN: usize = usize::MAX;

#[derive(Clone)]
enum Meaning {
    Constant(Typed),
    Variable(usize),
    Type(Domain),
    /// It may be any of these.
    Open,
}

#[derive(Default)]
pub(super) struct Scope {
    /// By their names. A hole whose value is open stays in a name as it is written.
    meanings: HashMap<String, Meaning>,
    /// In the order of their declaration, so that a component's can be forgotten at its end.
    declared: Vec<String>,
    /// How many names the ranges in holes have added.
    range_names: usize,
    pub symbols: Symbols,
    pub variables: Vec<Variable>,
    /// Set once every file has been read, if there is a feature model.
    pub features: Option<Arc<FeatureModel>>,
    pub mistakes: Mistakes,
}

/// An open value of this type.
pub(super) fn open(domain: Domain) -> Typed {
    Typed { term: Term::Variable(OPEN), domain }
}

/// Whether a hole of `name` is still there in its `spelling`, because its value is open.
pub(super) fn is_open(name: &Name, spelling: &str) -> bool {
    !name.holes.is_empty() && spelling.contains('{')
}

/// Every way to take one item from each list.
pub(super) fn combinations<T: Clone>(lists: &[Vec<T>]) -> Result<Vec<Vec<T>>> {
    lists.iter().try_fold(vec![Vec::new()], |heads, list| {
        Limit::Choices.check(heads.len() * list.len())?;
        let extended = |head: &Vec<T>, last: &T| head.iter().chain([last]).cloned().collect();
        Ok(heads.iter().flat_map(|head| list.iter().map(move |last| extended(head, last))).collect())
    })
}

/// Declarations.
impl Scope {
    /// Runs `work`, and then forgets the names that it declared.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.declared.len();
        let result = work(self);
        for name in self.declared.drain(outer..) {
            self.meanings.remove(&name);
        }
        result
    }

    /// Runs `work`, which only checks, so that its variables do not become part of the model.
    pub fn dry_run(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (variables, range_names) = (self.variables.len(), self.range_names);
        let result = work(self);
        self.variables.truncate(variables);
        self.range_names = range_names;
        result
    }

    /// `owner` starts the full name of a variable.
    pub fn declare(&mut self, Declaration { name, definition }: &Declaration, owner: &str) -> Result<()> {
        let spelling = self.spelling(name)?;
        let meaning = match definition {
            Definition::Constant(value) => Meaning::Constant(self.constant(value)?),
            Definition::Type(values) => Meaning::Type(self.domain(values)?),
            Definition::Variable { values, initial } => {
                let domain = self.domain(values)?;
                let initial =
                    self.initial_value(initial, &domain).map_err(|error| error.about(initial.span))?;
                self.variables.push(Variable {
                    name: [owner, &spelling].concat(),
                    domain,
                    initial,
                    saturates: false,
                });
                Meaning::Variable(self.variables.len() - 1)
            }
        };
        self.insert(spelling, meaning).map_err(|error| error.about(name.span))
    }

    /// Gives a parameter its value.
    pub fn bind(&mut self, parameter: &Name, value: Typed) -> Result<()> {
        let spelling = self.spelling(parameter)?;
        self.insert(spelling, Meaning::Constant(value)).map_err(|error| error.about(parameter.span))
    }

    fn insert(&mut self, name: String, meaning: Meaning) -> Result<()> {
        if let Some(first) = self.meanings.get_mut(&name) {
            // Later lines may mean either of the two.
            *first = Meaning::Open;
            return Err(
                Error::input(format!("the name `{name}` is already in use")).with_help("choose another")
            );
        }
        self.meanings.insert(name.clone(), meaning);
        self.declared.push(name);
        Ok(())
    }

    fn initial_value(&mut self, expression: &Expression, domain: &Domain) -> Result<i64> {
        let found = self.constant(expression)?;
        let Term::Value(value) = found.clone().require(domain)? else { return Ok(0) };
        if domain.contains(value) || *domain == ANY_TYPE {
            return Ok(value);
        }
        let (value, range) =
            (found.domain.show(value, &self.symbols.names), domain.describe(&self.symbols.names));
        Err(Error::input(format!("{value} is outside the range {range}")).with_help("start within it"))
    }

    /// Declares a value of an enumeration. Enumerations that have the same name for a value share it.
    fn symbol(&mut self, name: String) -> Result<i64> {
        let value = self.symbols.value(&name);
        let own = Typed { term: Term::Value(value), domain: Domain::Symbols([value].into()) };
        match self.meanings.get(&name) {
            Some(Meaning::Constant(known)) if known.term == own.term && known.domain == own.domain => {}
            Some(Meaning::Open) => {}
            _ if name.contains('{') => self.insert(name, Meaning::Open)?,
            _ => self.insert(name, Meaning::Constant(own))?,
        }
        Ok(value)
    }
}

/// Names.
impl Scope {
    /// What `name` stands for: `door2` for `door{i}`, and `door1` and `door2` for `door{1..2}`.
    pub fn spellings(&mut self, name: &Name) -> Result<Vec<String>> {
        if name.holes.is_empty() {
            return Ok(vec![name.text.to_string()]);
        }
        let (mut pieces, mut done) = (Vec::new(), 0);
        for hole in &name.holes {
            pieces.push(vec![name.text[done..hole.range.start].to_owned()]);
            let values = self.values(&hole.values)?;
            let shown = |value| self.show(value).unwrap_or_else(|| name.text[hole.range.clone()].into());
            pieces.push(values.iter().map(shown).collect());
            done = hole.range.end;
        }
        pieces.push(vec![name.text[done..].to_owned()]);
        let spellings = combinations(&pieces)?;
        Limit::RangeNames.spend(&mut self.range_names, spellings.len() - 1)?;
        Ok(spellings.iter().map(|pieces| normalise(&pieces.concat()).into_owned()).collect())
    }

    /// Like [`Self::spellings`], where no list may stand.
    pub fn spelling(&mut self, name: &Name) -> Result<String> {
        let [spelling] = self.spellings(name)?.try_into().map_err(|all: Vec<_>| {
            Error::input(format!(
                "`{}` stands for {} names, and just one can stand here",
                name.text,
                all.len()
            ))
            .with_help("put a single value in the braces, such as a component's parameter")
            .about(name.span)
        })?;
        Ok(spelling)
    }

    /// A constant as it is written, unless it is open.
    pub fn show(&self, constant: &Typed) -> Option<String> {
        let Term::Value(value) = constant.term else { return None };
        Some(constant.domain.show(value, &self.symbols.names))
    }

    /// The position and the type of the variable that an update assigns to.
    pub fn variable(&mut self, name: &Name) -> Result<(usize, Domain)> {
        let spelling = self.spelling(name)?;
        match self.meaning(&spelling).map_err(|error| error.about(name.span))? {
            Meaning::Variable(variable) => Ok((variable, self.variables[variable].domain.clone())),
            Meaning::Open => Ok((OPEN, ANY_TYPE)),
            Meaning::Constant(_) | Meaning::Type(_) => {
                Err(Error::input(format!("`{spelling}` is no variable"))
                    .with_help("declare a variable with `var`")
                    .about(name.span))
            }
        }
    }

    fn meaning(&self, name: &str) -> Result<Meaning> {
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            return number(name).map(Meaning::Constant);
        }
        if let Some(meaning) = self.meanings.get(name) {
            return Ok(meaning.clone());
        }
        if self.mistakes.explain(name) || self.declared.iter().any(|declared| may_be_equal(declared, name)) {
            return Ok(Meaning::Open);
        }
        if self.features.as_ref().is_some_and(|features| features.id(name).is_some()) {
            return Err(Error::input(format!("`{name}` is a feature, and no value"))
                .with_help(format!("write it in the guard after the action, as `[{name}]`")));
        }
        Err(Error::input(format!("unknown name `{name}`")).with_help(self.advice(name)))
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

    fn value_named(&self, name: &str) -> Result<Typed> {
        match self.meaning(name)? {
            Meaning::Constant(value) => Ok(value),
            Meaning::Variable(at) => {
                Ok(Typed { term: Term::Variable(at), domain: self.variables[at].domain.clone() })
            }
            Meaning::Open => Ok(open(ANY_TYPE)),
            Meaning::Type(_) => {
                Err(Error::input(format!("`{name}` is a type")).with_help("write one of its values"))
            }
        }
    }
}

fn number(digits: &str) -> Result<Typed> {
    match digits.parse() {
        Ok(value) => Ok(Typed::number(Term::Value(value))),
        Err(_) if digits.contains('{') => Ok(open(Domain::INTEGERS)),
        Err(_) => Err(Error::input(format!("`{digits}` is not a whole number of at most 18 digits"))
            .with_help("a name starts with a letter; put an action with free text in double quotes")),
    }
}
