//! Names that two sides share in all but their spelling.
//!
//! Two models are compared on the names that they share. A typo such as `eco` for `Eco` would take
//! that name out of the comparison, which can turn a failure into a pass.

use std::hash::Hash;

use hashbrown::{HashMap, HashSet};

use super::FeatureModel;
use crate::{Error, Result};

/// An item that only the first side has, and one that only the second has, with the same `key`.
pub(crate) fn lookalikes<T: Copy + Eq + Hash, K: Eq + Hash>(
    [first, second]: [&[T]; 2],
    key: impl Fn(T) -> K,
) -> Option<[T; 2]> {
    let (firsts, seconds) = (HashSet::<_>::from_iter(first), HashSet::<_>::from_iter(second));
    let only_second = second.iter().rev().filter(|item| !firsts.contains(item));
    let by_key: HashMap<_, _> = only_second.map(|&item| (key(item), item)).collect();
    let mut only_first = first.iter().filter(|item| !by_key.is_empty() && !seconds.contains(item));
    only_first.find_map(|&item| Some([item, *by_key.get(&key(item))?]))
}

/// Fails if the feature `names` of two sides differ just in letter case. `sides` say whose they are.
pub(crate) fn require_same_case(names: [&[&str]; 2], sides: [&str; 2]) -> Result<()> {
    let Some([own, other]) = lookalikes(names, str::to_lowercase) else { return Ok(()) };
    let message = format!(
        "the features `{own}` of {} and `{other}` of {} differ only in letter case",
        sides[0], sides[1]
    );
    Err(Error::input(message).with_help("spell them alike, or rename one if they are different features"))
}

impl FeatureModel {
    /// Fails if a feature of this model and one of `other` differ just in letter case.
    pub(super) fn require_same_case(&self, other: &Self) -> Result<()> {
        let names = [self, other].map(|model| Vec::from_iter(model.names()));
        require_same_case([&names[0], &names[1]], ["the first feature model", "the second"])
    }
}
