//! The states that have been found of a description, each as its words, and the way back from words
//! to a state.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::StateId;

#[derive(Clone, Debug)]
pub(super) struct StateWords {
    words: Vec<u64>,
    extents: Extents,
}

#[derive(Clone, Debug)]
enum Extents {
    /// Each state has this many words, and at least one.
    Width(usize),
    /// Where the words of each state start, and where those of the last one end.
    Starts(Vec<usize>),
}

impl StateWords {
    pub fn new(width: Option<usize>) -> Self {
        Self { words: Vec::new(), extents: width.map_or(Extents::Starts(vec![0]), Extents::Width) }
    }

    pub fn len(&self) -> usize {
        match &self.extents {
            Extents::Width(width) => self.words.len() / width,
            Extents::Starts(starts) => starts.len() - 1,
        }
    }

    #[inline]
    pub fn of(&self, state: StateId) -> &[u64] {
        match &self.extents {
            Extents::Width(width) => &self.words[state.index() * width..][..*width],
            Extents::Starts(starts) => &self.words[starts[state.index()]..starts[state.index() + 1]],
        }
    }

    pub fn push(&mut self, words: &[u64]) {
        self.words.extend(words.iter().copied());
        if let Extents::Starts(starts) = &mut self.extents {
            starts.push(self.words.len());
        }
    }

    /// Just the `wanted` states, in that order.
    pub fn select(&self, wanted: impl Iterator<Item = StateId>) -> Self {
        let width = if let Extents::Width(width) = self.extents { Some(width) } else { None };
        let mut selected = Self::new(width);
        for state in wanted {
            selected.push(self.of(state));
        }
        selected
    }
}

/// Finds a state by its words. An entry keeps its hash, so that growing the table reads no state.
#[derive(Default)]
pub(super) struct StateIndex {
    entries: HashTable<(u32, StateId)>,
    hasher: DefaultHashBuilder,
}

impl StateIndex {
    /// The state that has these `words`. If none of `states` has, that is `new`.
    #[inline]
    pub fn find_or_insert(&mut self, states: &StateWords, words: &[u64], new: StateId) -> StateId {
        let hash = match words {
            [word] => self.hasher.hash_one(word),
            _ => self.hasher.hash_one(words),
        } as u32;
        // The table reads both the high and the low bits of a hash.
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |&(own, state): &(u32, StateId)| own == hash && states.of(state).iter().eq(words);
        self.entries.entry(widened(hash), is_same, |entry| widened(entry.0)).or_insert((hash, new)).get().1
    }
}
