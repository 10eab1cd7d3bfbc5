//! How arrays and queues lie among the variables of a network, and where their items are.

use std::ops::Range;
use std::sync::Arc;

use crate::formats::syntax::typing::Typed;
use crate::model::compose::{Domain, Index, Operation, Operator, Place, Role, Term, Update, Variable};
use crate::{Error, Result};

/// A type that a variable can have.
#[derive(Clone)]
pub(super) struct Shape {
    /// If it is an array, one for each of its indices.
    pub sizes: Vec<usize>,
    /// If it is a queue, or an array of queues.
    pub capacity: Option<usize>,
    pub domain: Domain,
}

/// A variable, or a part of one.
#[derive(Clone)]
pub(super) struct Reference {
    /// That of the whole variable.
    pub name: Arc<str>,
    /// Where the part starts.
    pub place: Place,
    pub shape: Shape,
}

impl Shape {
    pub fn is_scalar(&self) -> bool {
        self.sizes.is_empty() && self.capacity.is_none()
    }

    /// How many of the network's variables it takes.
    pub fn width(&self) -> usize {
        self.sizes
            .iter()
            .fold(self.capacity.map_or(1, |capacity| capacity + 1), |all, &size| all.saturating_mul(size))
    }

    /// Adds those variables, for one that is called `name`.
    pub fn lay_out(&self, name: &str, initial: i64, variables: &mut Vec<Variable>) {
        let mut names = vec![name.to_owned()];
        for &size in &self.sizes {
            names = names.iter().flat_map(|name| (0..size).map(move |at| format!("{name}[{at}]"))).collect();
        }
        let variable = |name| Variable::new(name, self.domain.clone(), initial);
        for name in names {
            let Some(capacity) = self.capacity else {
                variables.push(variable(name));
                continue;
            };
            let length = Variable::new(name.clone(), Domain::Range(0, capacity as i64), 0);
            let item = |position| Variable {
                role: Role::Item { position },
                ..variable(format!("{name}[{position}]"))
            };
            variables.push(Variable { role: Role::Length, ..length });
            variables.extend((0..capacity).map(item));
        }
    }
}

impl Reference {
    pub fn whole(name: &str, variables: Range<usize>, shape: Shape) -> Self {
        Self { name: name.into(), place: Place { among: variables, offset: Term::Value(0) }, shape }
    }

    /// Its value. `written` is how the user spelt it.
    pub fn read(&self, written: &str) -> Result<Typed> {
        if self.shape.is_scalar() {
            return Ok(Typed { term: self.first_value(), domain: self.shape.domain.clone() });
        }
        Err(if self.shape.sizes.is_empty() {
            Error::input(format!("`{written}` is a queue, and no single value"))
                .with_help(format!("write `len({written})`, `head({written})` or `{written}[0]`"))
        } else {
            Error::input(format!("`{written}` is an array, and no single value")).with_help(format!(
                "pick an item, as in `{written}[0]`, or go through them with `any` or `all`"
            ))
        })
    }

    /// The value of its first variable. For a queue, that is the length.
    pub fn first_value(&self) -> Term {
        match self.place.offset {
            Term::Value(0) => Term::Variable(self.place.among.start),
            _ => Term::Element(self.place.clone().into()),
        }
    }

    /// The item of an array or a queue.
    pub fn item(mut self, index: Term, written: &str) -> Result<Self> {
        let checked = |length| Term::Index(Index { operands: [index, length], of: self.name.clone() }.into());
        let step = if !self.shape.sizes.is_empty() {
            let index = checked(Term::Value(self.shape.sizes.remove(0) as i64));
            match self.shape.width() {
                1 => index,
                width => Term::binary(Operator::Multiply, index, Term::Value(width as i64)),
            }
        } else if self.shape.capacity.is_some() {
            let index = checked(self.first_value());
            self.shape.capacity = None;
            // The items come after the length.
            self.place.among.start += 1;
            index
        } else {
            return Err(Error::input(format!("`{written}` is no array and no queue"))
                .with_help("leave out the index, or declare it as in `var call : bool[4] = false`"));
        };
        let offset = match self.place.offset {
            Term::Value(0) => step,
            offset => Term::binary(Operator::Add, offset, step),
        };
        self.place = Place { offset, among: self.place.among }.folded(self.shape.width());
        Ok(self)
    }

    pub fn update(self, operation: Operation, value: Term) -> Update {
        Update { operation, width: self.shape.width(), place: self.place, value: value.folded() }
    }
}
