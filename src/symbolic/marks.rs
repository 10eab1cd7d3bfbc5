//! Steps that need some of their commands to be marked, as in "all regions may answer, and one of them must".
//!
//! Listing the choices of a marked command would multiply the events. Instead, sets are kept apart by the marks that
//! they have so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::diagrams::{Diagrams, States};
use crate::Result;

/// For each set of marks, what the choices of commands that have just those marks make possible.
#[derive(Clone)]
pub(super) struct ByMarks(BTreeMap<u32, States>);

impl ByMarks {
    /// Any one of these alternatives.
    pub fn any(alternatives: impl IntoIterator<Item = (u32, States)>) -> Result<Self> {
        let mut sets = BTreeMap::<_, Vec<_>>::new();
        for (marks, states) in alternatives.into_iter().filter(|(_, states)| !states.is_empty()) {
            sets.entry(marks).or_default().push(states);
        }
        let union = |(marks, sets): (u32, Vec<States>)| Ok((marks, sets[0].diagrams().clone().any(sets)?));
        sets.into_iter().map(union).collect::<Result<_>>().map(Self)
    }

    /// One alternative of each of `parts`, such that they have all `needed` marks among them.
    pub fn complete(parts: &[Self], needed: u32, diagrams: &Arc<Diagrams>) -> Result<States> {
        if needed == 0 {
            return diagrams
                .all(parts.iter().map(|part| part.having(0, diagrams)).collect::<Result<Vec<_>>>()?);
        }
        Self::all(parts, diagrams)?.having(needed, diagrams)
    }

    /// One alternative of each of `parts`.
    fn all(parts: &[Self], diagrams: &Arc<Diagrams>) -> Result<Self> {
        match parts {
            [] => Self::any([(0, diagrams.constant(true))]),
            [only] => Ok(only.clone()),
            _ => {
                let (first, second) = parts.split_at(parts.len() / 2);
                Self::all(first, diagrams)?.and(&Self::all(second, diagrams)?)
            }
        }
    }

    /// For each of `parts`, [`Self::all`] of the others.
    pub fn all_others(parts: &[Self], diagrams: &Arc<Diagrams>) -> Result<Vec<Self>> {
        let mut others = vec![Self::all(&[], diagrams)?];
        for part in parts.iter().take(parts.len().saturating_sub(1)) {
            others.push(others[others.len() - 1].and(part)?);
        }
        let mut later = Self::all(&[], diagrams)?;
        for (earlier, part) in others.iter_mut().zip(parts).rev() {
            *earlier = earlier.and(&later)?;
            later = later.and(part)?;
        }
        Ok(others)
    }

    fn and(&self, other: &Self) -> Result<Self> {
        let pairs = self.0.iter().flat_map(|own| other.0.iter().map(move |theirs| (own, theirs)));
        let both = pairs.map(|(own, theirs)| Ok((own.0 | theirs.0, own.1.and(theirs.1)?)));
        Self::any(both.collect::<Result<Vec<_>>>()?)
    }

    /// The alternatives that have all `needed` marks.
    pub fn having(&self, needed: u32, diagrams: &Arc<Diagrams>) -> Result<States> {
        diagrams.any(
            self.0.iter().filter(|(marks, _)| *marks & needed == needed).map(|(_, states)| states.clone()),
        )
    }
}
