//! Tracing tests to requirements.
//!
//! A model marks transitions with the ids of requirements. A test *inherits* an id in the products in which it
//! takes such a transition, and the user may give it further ids. Only the model decides what is inherited: a
//! suite's file lists those ids for its readers, and says which they are so that they can be replaced.

mod coverage;
mod product;
mod traceability;
mod tracer;

pub use coverage::{RequirementCoverage, Tested, TracedTest};
pub(crate) use product::{ProductRequirements, Standing, TestKey};
pub use traceability::Traceability;
pub(super) use tracer::Tracer;

use super::Test;
use crate::features::Expr;

impl Test {
    /// The requirements that the user has given it.
    pub(crate) fn own_requirements(&self) -> impl Iterator<Item = &String> {
        self.requirements.iter().filter(|id| !self.inherited.contains_key(*id))
    }

    /// Replaces what it has inherited. An id that the user has given it stays the user's.
    pub(crate) fn inherit(&mut self, inherited: impl IntoIterator<Item = (String, Expr)>) {
        self.requirements = self.own_requirements().cloned().collect();
        self.inherited.clear();
        for (id, when) in inherited {
            if !self.requirements.contains(&id) {
                self.requirements.push(id.clone());
                self.inherited.insert(id, when);
            }
        }
    }

    /// The products in which a test of a bound suite has the requirement `id`, unless it has it wherever it applies.
    pub(super) fn inherited_only_when(&self, id: &str) -> Option<Expr> {
        let when = self.inherited.get(id).filter(|when| **when != Expr::True)?;
        Some(Expr::all([when].into_iter().chain(&self.when).chain(&self.only_when).cloned()))
    }
}

/// A key that sorts ids as people do, with `REQ-9` before `REQ-10`.
pub(crate) fn natural_order(id: &str) -> (Vec<(usize, Vec<u8>)>, String) {
    let runs = id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| {
        if !run[0].is_ascii_digit() {
            return (usize::MAX, run.to_vec());
        }
        let digits = Vec::from_iter(run.iter().copied().skip_while(|&digit| digit == b'0'));
        (digits.len(), digits)
    };
    (runs.map(key).collect(), id.into())
}
