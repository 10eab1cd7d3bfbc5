//! The states that have been found of a description, each as its words, and the way back from words
//! to a state.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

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

/// Finds a state by its words: a hash table with linear probing.
///
/// In a large search, nearly all the time of a lookup is the wait for memory. Here the place of an entry
/// follows from its hash alone, so the waits for all successors of a state can overlap, which a library's
/// table does not allow. An entry keeps its hash, so that growing the table reads no state.
pub(super) struct StateIndex {
    /// Their number is a power of two, and at most seven eighths are used.
    slots: Vec<Slot>,
    used: usize,
    hasher: DefaultHashBuilder,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Slot {
    hash: u32,
    state: StateId,
}

const EMPTY: Slot = Slot { hash: 0, state: StateId(u32::MAX) };

impl Default for StateIndex {
    fn default() -> Self {
        Self { slots: vec![EMPTY; 16], used: 0, hasher: DefaultHashBuilder::default() }
    }
}

impl StateIndex {
    #[inline]
    fn hash(&self, words: &[u64]) -> u32 {
        let hash = if let [word] = words { self.hasher.hash_one(word) } else { self.hasher.hash_one(words) };
        (hash ^ hash >> 32) as u32
    }

    /// Where the search for an entry with `hash` starts.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    /// The slot of the first entry with `hash` that `is_wanted`, or else the empty one where it belongs.
    #[inline]
    fn probe(&self, hash: u32, is_wanted: impl Fn(StateId) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.slots[at] != EMPTY && !(self.slots[at].hash == hash && is_wanted(self.slots[at].state)) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    /// Brings into the cache what the lookups of these states will read first.
    #[inline]
    pub fn prefetch<'w>(&self, states: impl Iterator<Item = &'w [u64]>) {
        std::hint::black_box(states.fold(0, |sum, words| sum ^ self.slots[self.home(self.hash(words))].hash));
    }

    /// The state that has these `words`. If none of `states` has, that is `new`.
    #[inline]
    pub fn find_or_insert(&mut self, states: &StateWords, words: &[u64], new: StateId) -> StateId {
        let hash = self.hash(words);
        let at = self.probe(hash, |state| states.of(state).iter().eq(words));
        if self.slots[at] != EMPTY {
            return self.slots[at].state;
        }
        self.slots[at] = Slot { hash, state: new };
        self.used += 1;
        if self.used > self.slots.len() / 8 * 7 {
            self.grow();
        }
        new
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![EMPTY; 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != EMPTY) {
            let at = self.probe(slot.hash, |_| false);
            self.slots[at] = slot;
        }
    }
}
