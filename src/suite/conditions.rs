//! Writing sets of products as conditions over features.

use hashbrown::HashMap;

use crate::Result;
use crate::features::{Expr, Set, Space};

/// Conditions for sets, each worked out once.
pub(super) struct Conditions {
    among: Set,
    /// Whether a condition may name features that the space does not know.
    shortens: bool,
    known: HashMap<Set, Expr>,
}

impl Conditions {
    /// Conditions that tell a set's members from the other products of `among`.
    pub fn among(among: Set) -> Self {
        Self { among, shortens: true, known: HashMap::new() }
    }

    /// The same for generated code, which may be told of no more features than the guards name.
    pub fn over_guards(among: Set) -> Self {
        Self { shortens: false, ..Self::among(among) }
    }

    pub fn of(&mut self, space: &mut Space, set: Set) -> Result<Expr> {
        if !self.known.contains_key(&set) {
            let condition = space.condition_among(set, self.among)?;
            self.known.insert(set, if self.shortens { space.shorten(condition) } else { condition });
        }
        Ok(self.known[&set].clone())
    }
}
