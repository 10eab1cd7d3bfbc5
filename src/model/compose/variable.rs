//! Variables and their types. An array or a queue is a run of variables, one after the other.

use std::ops::Range;
use std::sync::Arc;

use crate::Location;

/// The value of a variable that nothing has been assigned to yet.
pub(crate) const UNSET: i64 = i64::MIN;

/// The values that a variable or an expression can have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Domain {
    Bool,
    /// From the first to the second.
    Range(i64, i64),
    /// Positions among the network's symbols.
    Symbols(Arc<[i64]>),
}

impl Domain {
    pub const INTEGERS: Self = Self::Range(i64::MIN, i64::MAX);

    pub fn bounds(&self) -> (i64, i64) {
        match self {
            Self::Bool => (0, 1),
            Self::Range(low, high) => (*low, *high),
            Self::Symbols(all) => all.iter().fold((i64::MAX, 0), |(low, high), &v| (low.min(v), high.max(v))),
        }
    }

    pub fn contains(&self, value: i64) -> bool {
        match self {
            Self::Symbols(all) => all.contains(&value),
            _ => (self.bounds().0..=self.bounds().1).contains(&value),
        }
    }

    /// Every value, unless there are more than `most`.
    pub fn values(&self, most: usize) -> Option<Vec<i64>> {
        let (low, high) = self.bounds();
        match self {
            Self::Symbols(all) => (all.len() <= most).then(|| all.to_vec()),
            _ => (high.abs_diff(low) < most as u64).then(|| (low..=high).collect()),
        }
    }

    pub fn same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub fn show(&self, value: i64, symbols: &[String]) -> String {
        match self {
            Self::Bool => (value != 0).to_string(),
            Self::Range(..) => value.to_string(),
            Self::Symbols(_) => symbols[value as usize].clone(),
        }
    }

    /// The domain as a declaration writes it.
    pub fn describe(&self, symbols: &[String]) -> String {
        match self {
            Self::Bool => "bool".into(),
            Self::Range(low, high) => format!("{low}..{high}"),
            Self::Symbols(all) => {
                format!("{{{}}}", crate::text::listed(all.iter().map(|&v| &symbols[v as usize]), 12))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Such as `Door(1).uses`, or `call[2]`.
    pub name: String,
    pub domain: Domain,
    pub initial: i64,
    /// Whether it stays at the top of its range, which then stands for all larger values too.
    pub saturates: bool,
    pub role: Role,
}

/// A queue is its length, and then a variable for each item that it has room for. Those that are not
/// in use keep their initial values, so that equal queues make equal states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Scalar,
    /// It has the name of its queue.
    Length,
    /// The head has position 0.
    Item {
        position: usize,
    },
}

impl Variable {
    pub fn new(name: String, domain: Domain, initial: i64) -> Self {
        Self { name, domain, initial, saturates: false, role: Role::Scalar }
    }
}

/// A `var` line, in one instance.
#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub name: String,
    pub location: Location,
    pub variables: Range<usize>,
    /// If it is an array, one for each of its indices.
    pub sizes: Vec<usize>,
    /// If it is a queue, or an array of queues.
    pub capacity: Option<usize>,
}
