//! Writing sets of products as conditions over features.

use hashbrown::HashMap;

use crate::Result;
use crate::features::{Expr, Set, Space};

/// Conditions for sets, each worked out once.
pub(super) struct Conditions {
    among: Set,
    known: HashMap<Set, Expr>,
}

impl Conditions {
    /// Conditions that tell a set's members from the other products of `among`.
    pub fn among(among: Set) -> Self {
        Self { among, known: HashMap::new() }
    }

    pub fn of(&mut self, space: &mut Space, set: Set) -> Result<Expr> {
        if !self.known.contains_key(&set) {
            self.known.insert(set, space.condition_among(set, self.among)?);
        }
        Ok(self.known[&set].clone())
    }
}
