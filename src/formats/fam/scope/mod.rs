//! Names and types: what is declared, and what each name, type and guard of the tree means there.
//!
//! Some values are *open*: a component's parameters while it is checked, and the names that a wrong
//! line was to declare. What depends on one is open too, and is checked only as far as it is known.
//! A network is only made from a file with no wrong line, with values for all parameters, so it has none.

mod formulas;
mod functions;
mod guards;
mod members;
mod names;
mod observed;
mod operands;
mod shape;
mod values;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::lexer::FAM;
use super::mistakes::Mistakes;
use super::tree::{Declaration, Definition, Expression, Function, Name};
use crate::cursor::Cursor;
use crate::features::FeatureModel;
use crate::formats::syntax::expression;
use crate::formats::syntax::typing::{Symbols, Typed};
use crate::model::compose::{self, Domain, Term, Variable};
use crate::{Error, Limit, Location, Result};
use functions::Expansion;
pub(super) use guards::Renamings;
use members::Directory;
use observed::Observed;
use shape::{Reference, Shape};
pub(super) use values::members;

/// The variable that stands for an open value in a term.
const OPEN: usize = usize::MAX - 1;

#[derive(Clone)]
enum Meaning<'a> {
    /// A constant, or what a `def` was given for a parameter.
    Value(Typed),
    Variable(Reference),
    Type(Shape),
    /// With the number of names that were declared before it, which are all that it can use.
    Function(Rc<Function<'a>>, usize),
    /// It may be any of these.
    Open,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// By their names, with their positions in `declared`. A hole whose value is open stays in a name.
    meanings: HashMap<String, (usize, Meaning<'a>)>,
    /// In the order of their declaration, so that a component's can be forgotten at its end.
    declared: Vec<String>,
    expansion: Expansion<'a>,
    /// How many names the ranges in holes have added.
    range_names: usize,
    pub symbols: Symbols,
    pub variables: Vec<Variable>,
    declarations: Vec<(compose::Declaration, Reference)>,
    directory: Directory,
    /// Set if the names are those that a property can use.
    observed: Option<Observed<'a>>,
    /// Set once every file has been read, if there is a feature model.
    pub features: Option<Arc<FeatureModel>>,
    /// The features on the `features` lines so far, which serve until then.
    pub listed_features: HashSet<String>,
    /// The features that expressions have named, until the caller takes them.
    pub named_features: Vec<Arc<str>>,
    pub renamings: Renamings,
    /// As [`crate::formats::syntax::Options::constants`].
    pub given_constants: BTreeMap<String, String>,
    /// The names on all `const` lines.
    pub constants: BTreeSet<String>,
    pub mistakes: Mistakes,
}

/// How far a scope had come.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    variables: usize,
    declarations: usize,
    range_names: usize,
    operands: usize,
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

impl<'a> Scope<'a> {
    /// Runs `work`, and then forgets the names that it declared.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.declared.len();
        let result = work(self);
        for name in self.declared.drain(outer..) {
            self.meanings.remove(&name);
        }
        result
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let (variables, declarations) = (self.variables.len(), self.declarations.len());
        Checkpoint {
            variables,
            declarations,
            range_names: self.range_names,
            operands: self.expansion.operands,
        }
    }

    /// Takes back the variables since `checkpoint`, so that they do not become part of the model.
    pub fn rewind(&mut self, checkpoint: Checkpoint) {
        self.variables.truncate(checkpoint.variables);
        self.declarations.truncate(checkpoint.declarations);
        (self.range_names, self.expansion.operands) = (checkpoint.range_names, checkpoint.operands);
    }

    /// `owner` starts the full name of a variable. A `def` is not looked into: see [`Self::check_function`].
    pub fn declare(&mut self, declaration: &Declaration<'a>, owner: &str, here: &Location) -> Result<()> {
        let spelling = self.spelling(&declaration.name)?;
        let meaning = match &declaration.definition {
            Definition::Constant(value) => Meaning::Value(self.constant_called(&spelling, value)?),
            Definition::Type(kind) => self.shape(kind)?.map_or(Meaning::Open, Meaning::Type),
            Definition::Variable { kind, initial } => {
                let added = self.add_variables([owner, &spelling].concat(), kind, initial.as_ref(), here)?;
                added.map_or(Meaning::Open, Meaning::Variable)
            }
            Definition::Function(function) => Meaning::Function(function.clone(), self.declared.len()),
        };
        self.insert(spelling, meaning).map_err(|error| error.about(declaration.name.span))
    }

    /// The value of a constant: the one that the user gives for it, or else the `written` one.
    fn constant_called(&mut self, name: &str, written: &Expression) -> Result<Typed> {
        self.constants.insert(name.into());
        let own = self.constant(written)?;
        let Some(text) = self.given_constants.get(name).cloned() else { return Ok(own) };
        let mut cursor = Cursor::new(&text, FAM);
        let given = expression::parse(&mut cursor).and_then(|value: Expression| {
            cursor.expect_end()?;
            let given = self.constant(&value)?;
            given.clone().require(&own.domain).map(|_| given)
        });
        given.map_err(|error| {
            Error::input(format!("`{name}` cannot be set to `{text}`: {}", error.message()))
                .with_help(format!("give a value of the same type as `{}`", written.span))
                .about(written.span)
        })
    }

    /// Gives a parameter its value.
    pub fn bind(&mut self, parameter: &Name, value: Typed) -> Result<()> {
        let spelling = self.spelling(parameter)?;
        self.insert(spelling, Meaning::Value(value)).map_err(|error| error.about(parameter.span))
    }

    fn insert(&mut self, name: String, meaning: Meaning<'a>) -> Result<()> {
        if let Some((_, first)) = self.meanings.get_mut(&name) {
            // Later lines may mean either of the two.
            *first = Meaning::Open;
            return Err(
                Error::input(format!("the name `{name}` is already in use")).with_help("choose another")
            );
        }
        self.meanings.insert(name.clone(), (self.declared.len(), meaning));
        self.declared.push(name);
        Ok(())
    }

    /// Declares a value of an enumeration. Enumerations that have the same name for a value share it.
    fn symbol(&mut self, name: String) -> Result<i64> {
        let value = self.symbols.value(&name);
        let own = Typed { term: Term::Value(value), domain: Domain::Symbols([value].into()) };
        match self.meanings.get(&name).map(|(_, meaning)| meaning) {
            Some(Meaning::Value(known)) if known.term == own.term && known.domain == own.domain => {}
            Some(Meaning::Open) => {}
            _ if name.contains('{') => self.insert(name, Meaning::Open)?,
            _ => self.insert(name, Meaning::Value(own))?,
        }
        Ok(value)
    }
}
