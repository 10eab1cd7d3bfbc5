//! Names and types: what is declared, and what each name, type and guard of the tree means there.
//!
//! Some values are *open*: a component's parameters while it is checked, and the names that a wrong
//! line was to declare. What depends on one is open too, and is checked only as far as it is known.
//! A network is only made from a file with no wrong line, with values for all parameters, so it has none.

use std::sync::Arc;

use hashbrown::HashMap;

use super::mistakes::{Mistakes, may_be_equal};
use super::parser::data_in_guard_help;
use super::tree::{Declaration, Definition, Expression, Guard, Name, Values, ValuesKind};
use crate::features::{Expr, FeatureModel};
use crate::formats::syntax::expression::{self, Kind};
use crate::formats::syntax::typing::{ANY_TYPE, Environment, Symbols, Typed};
use crate::model::compose::{Domain, Term, Variable};
use crate::text::{nearest, normalise};
use crate::{Error, Limit, Result};

/// The variable that stands for an open value in a term.
const OPEN: usize = usize::MAX;

const TYPE_HELP: &str = "a type is `bool`, a range such as `0..3`, or `{red, green}`";

#[derive(Clone)]
enum Meaning {
    Constant(Typed),
    Variable(usize),
    Type(Domain),
    /// It may be any of these.
    Open,
}

/// What [`Values`] turn out to be.
enum Set {
    Type(Domain),
    Single(Typed),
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

/// Each value of `domain`, as a constant. A range with an open bound has just one, which is open.
pub(super) fn members(domain: &Domain) -> Result<Vec<Typed>> {
    if [ANY_TYPE, Domain::INTEGERS].contains(domain) {
        return Ok(vec![open(domain.clone())]);
    }
    let values = domain.values(Limit::Choices.most()).ok_or_else(|| Limit::Choices.reached())?;
    Ok(values.into_iter().map(|value| Typed { term: Term::Value(value), domain: domain.clone() }).collect())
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
            let values = self.set(&hole.values)?.values()?;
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

    pub fn value_named(&self, name: &str) -> Result<Typed> {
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

/// Types and constants.
impl Scope {
    pub fn domain(&mut self, values: &Values) -> Result<Domain> {
        let wrong = |message: &str| Err(Error::input(message).with_help(TYPE_HELP).about(values.span));
        if values.span.eq_ignore_ascii_case("int") && !self.meanings.contains_key(values.span) {
            return wrong("integers need bounds");
        }
        match self.set(values)? {
            Set::Type(domain) => Ok(domain),
            Set::Single(_) => wrong(&format!("expected a type, found `{}`", values.span)),
        }
    }

    /// For each argument of an instance that `written` stands for, the values that it can have.
    pub fn choices(&mut self, written: &Values) -> Result<Vec<Vec<Typed>>> {
        let ValuesKind::Name(name) = &written.kind else { return Ok(vec![self.set(written)?.values()?]) };
        let choices = self.spellings(name)?.into_iter().map(|spelling| self.set_named(&spelling)?.values());
        choices.collect::<Result<_>>().map_err(|error| error.about(name.span))
    }

    fn set(&mut self, values: &Values) -> Result<Set> {
        let set = match &values.kind {
            ValuesKind::Bool => Ok(Set::Type(Domain::Bool)),
            ValuesKind::Enumeration(names) => self.enumeration(names).map(Set::Type),
            ValuesKind::Range(bounds) => self.range(bounds).map(Set::Type),
            ValuesKind::Name(name) => self.spelling(name).and_then(|name| self.set_named(&name)),
            ValuesKind::Value(value) => self.constant(value).map(Set::Single),
        };
        set.map_err(|error| error.about(values.span))
    }

    fn set_named(&self, name: &str) -> Result<Set> {
        match self.meaning(name)? {
            Meaning::Type(domain) => Ok(Set::Type(domain)),
            Meaning::Open => Ok(Set::Type(ANY_TYPE)),
            _ => self.evaluated(self.value_named(name)?).map(Set::Single),
        }
    }

    fn enumeration(&mut self, names: &[Name]) -> Result<Domain> {
        let (mut values, mut is_open) = (Vec::new(), false);
        for name in names {
            for spelling in self.spellings(name)? {
                is_open |= spelling.contains('{');
                values.push(self.symbol(spelling).map_err(|error| error.about(name.span))?);
            }
        }
        values.dedup();
        Ok(if is_open { ANY_TYPE } else { Domain::Symbols(values.into()) })
    }

    fn range(&mut self, [low, high]: &[Expression; 2]) -> Result<Domain> {
        let mut bound =
            |bound| self.constant(bound)?.require(&Domain::INTEGERS).map_err(|error| error.about(bound.span));
        match (bound(low)?, bound(high)?) {
            (Term::Value(low), Term::Value(high)) if low > high => {
                Err(Error::input(format!("the range {low}..{high} is empty"))
                    .with_help("write the smaller bound first"))
            }
            (Term::Value(low), Term::Value(high)) => Ok(Domain::Range(low, high)),
            _ => Ok(Domain::INTEGERS),
        }
    }

    fn constant(&mut self, expression: &Expression) -> Result<Typed> {
        let value = self.value(expression)?;
        self.evaluated(value).map_err(|error| error.about(expression.span))
    }

    fn evaluated(&self, Typed { term, domain }: Typed) -> Result<Typed> {
        let variables = term.variables();
        if let Some(&variable) = variables.iter().find(|&&variable| variable != OPEN) {
            let message =
                format!("expected a constant, found the variable `{}`", self.variables[variable].name);
            return Err(Error::input(message).with_help("use numbers, and names from `const` lines"));
        }
        Ok(if variables.is_empty() {
            Typed { term: Term::Value(term.evaluate(&[])?), domain }
        } else {
            open(domain)
        })
    }
}

impl Set {
    fn values(self) -> Result<Vec<Typed>> {
        match self {
            Self::Type(domain) => members(&domain),
            Self::Single(value) => Ok(vec![value]),
        }
    }
}

impl<'a> Environment<Name<'a>> for Scope {
    fn atom(&mut self, name: &Name) -> Result<Typed> {
        let spelling = self.spelling(name)?;
        self.value_named(&spelling)
    }

    /// Here `x{1..3}` is three arguments.
    fn arguments(&mut self, arguments: &[expression::Expression<Name<'a>>]) -> Result<Vec<Typed>> {
        let mut values = Vec::new();
        for argument in arguments {
            let Kind::Atom(name) = &argument.kind else {
                values.push(self.value(argument)?);
                continue;
            };
            for spelling in self.spellings(name)? {
                values.push(self.value_named(&spelling).map_err(|error| error.about(name.span))?);
            }
        }
        Ok(values)
    }

    fn check_comparable(&self, left: &Domain, right: &Domain) -> Result<()> {
        let (Domain::Symbols(first), Domain::Symbols(second)) = (left, right) else { return Ok(()) };
        if first.iter().any(|value| second.contains(value)) {
            return Ok(());
        }
        let [left, right] = [left, right].map(|side| side.describe(&self.symbols.names));
        Err(Error::input(format!("{left} and {right} have no value in common"))
            .with_help("compare a variable with one of its own values"))
    }
}

/// Features.
impl Scope {
    /// The condition of a guard, if there is one. `renamed` gives the feature that a name stands for.
    /// It gives `None` if that is not known yet, and the name then stays and is not checked.
    pub fn guard(
        &mut self,
        guard: Option<&Guard>,
        mut renamed: impl FnMut(&str) -> Option<String>,
    ) -> Result<Expr> {
        let Some(guard) = guard else { return Ok(Expr::True) };
        let mut features = Vec::new();
        for name in &guard.features {
            let spelling = self.spelling(name)?;
            let feature = renamed(&spelling);
            if let Some(feature) = &feature {
                self.check_feature(feature, is_open(name, feature), guard)
                    .map_err(|error| error.about(name.span))?;
            }
            features.push(feature.unwrap_or(spelling));
        }
        Ok(guard.with_names(features))
    }

    /// Without a feature model, any name may yet be a feature, since another file can bring one.
    fn check_feature(&self, name: &str, is_open: bool, guard: &Guard) -> Result<()> {
        if self.features.as_ref().is_some_and(|features| features.id(name).is_some()) {
            return Ok(());
        }
        if let Some(Meaning::Variable(_)) = self.meanings.get(name) {
            return Err(Error::input(format!("`{name}` is a variable, and a guard names only features"))
                .with_help(data_in_guard_help(guard.span)));
        }
        let Some(features) = &self.features else { return Ok(()) };
        if self.mistakes.explain(name)
            || is_open && features.names().any(|feature| may_be_equal(feature, name))
        {
            return Ok(());
        }
        features.resolve(name).map(drop)
    }
}
