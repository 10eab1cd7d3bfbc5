//! What a step does to the variables.

use std::fmt;
use std::ops::Range;

use super::{Network, Place, Term, Variable};
use crate::text::counted;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Update {
    pub operation: Operation,
    /// The first of the variables that it works on.
    pub place: Place,
    /// How many those are: one, all of an array, or all of a queue.
    pub width: usize,
    /// What is assigned or pushed.
    pub value: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Assign,
    Push,
    Pop,
    Clear,
}

impl Update {
    pub fn assign(variable: usize, value: Term) -> Self {
        let place = Place { among: variable..variable + 1, offset: Term::Value(0) };
        Self { operation: Operation::Assign, place, width: 1, value }
    }

    /// The variable that it assigns to, if that is always the same one.
    pub fn variable(&self) -> Option<usize> {
        let is_fixed = self.place.among.len() == 1 && self.place.offset == Term::Value(0);
        (self.operation == Operation::Assign && is_fixed).then_some(self.place.among.start)
    }

    /// The variables that it may change.
    pub fn writes(&self) -> Range<usize> {
        self.place.among.clone()
    }

    /// Its offset and its value, in the order in which they are evaluated.
    pub fn terms(&self) -> [&Term; 2] {
        [&self.place.offset, &self.value]
    }
}

/// With variables by their positions.
impl fmt::Display for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { operation, place, width, value } = self;
        match self.variable() {
            Some(variable) => write!(f, "{variable} = {value}"),
            None => write!(f, "{operation:?} {width} from {} + {}: {value}", place.among.start, place.offset),
        }
    }
}

impl Network {
    /// Runs `update`, whose [`Update::terms`] have these values. Gives the slots that it may have changed.
    /// If it goes wrong, it changes none.
    #[inline]
    pub(super) fn apply(
        &self,
        update: &Update,
        [offset, value]: [i64; 2],
        slots: &mut [i64],
    ) -> Result<Range<usize>> {
        let first = update.place.among.start + offset as usize;
        let own = &mut slots[first..first + update.width];
        match update.operation {
            Operation::Assign => own.fill(self.within_range(first, value)?),
            _ => self.apply_to_queue(update.operation, first, value, own)?,
        }
        Ok(first..first + update.width)
    }

    /// `queue` has the values of the variables from `first` on.
    fn apply_to_queue(
        &self,
        operation: Operation,
        first: usize,
        value: i64,
        queue: &mut [i64],
    ) -> Result<()> {
        let (name, unused) = (&self.variables[first].name, self.variables[first + 1].initial);
        let (length, items) = (queue[0] as usize, &mut queue[1..]);
        let new_length = match operation {
            Operation::Push if length == items.len() => {
                return Err(Error::input(format!(
                    "the queue `{name}` is full, with {}",
                    counted(length, "item")
                ))
                .with_help("add a `when` condition on its `len`, or give it more room"));
            }
            Operation::Push => {
                items[length] = self.within_range(first + 1 + length, value)?;
                length + 1
            }
            Operation::Pop if length == 0 => {
                return Err(Error::input(format!("the queue `{name}` is empty, and has no item to pop"))
                    .with_help("add a `when` condition on its `len`"));
            }
            Operation::Pop => {
                items.copy_within(1..length, 0);
                length - 1
            }
            Operation::Clear | Operation::Assign => 0,
        };
        items[new_length..].fill(unused);
        queue[0] = new_length as i64;
        Ok(())
    }

    #[inline]
    fn within_range(&self, variable: usize, value: i64) -> Result<i64> {
        let Variable { name, domain, saturates, .. } = &self.variables[variable];
        let value = if *saturates { value.min(domain.bounds().1) } else { value };
        if domain.contains(value) {
            return Ok(value);
        }
        let (value, range) = (domain.show(value, &self.symbols), domain.describe(&self.symbols));
        Err(Error::input(format!("`{name}` would become {value}, outside its range {range}"))
            .with_help("add a `when` condition to the transition, or widen the range"))
    }
}
