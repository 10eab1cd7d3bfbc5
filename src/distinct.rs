//! Things that repeat: leaving them out, or numbering their names.

use std::hash::Hash;

use hashbrown::{HashMap, HashSet};

/// The first occurrence of each item, in order.
pub(crate) fn once_each<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(move |item| seen.insert(item.clone()))
}

/// How often each name was asked for.
#[derive(Default)]
pub(crate) struct Distinct(HashMap<String, usize>);

impl Distinct {
    /// `name`, or `name #2` and so on if that is taken.
    pub fn name(&mut self, name: String) -> String {
        self.spelt(name, |name, number| format!("{name} #{number}"))
    }

    /// Like [`Self::name`], with another spelling of the number.
    pub fn spelt(&mut self, mut name: String, numbered: fn(&str, usize) -> String) -> String {
        loop {
            let uses = self.0.entry_ref(&name).or_default();
            *uses += 1;
            if *uses == 1 {
                return name;
            }
            name = numbered(&name, *uses);
        }
    }
}
