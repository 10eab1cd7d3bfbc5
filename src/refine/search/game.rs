//! Simulations and bisimulations: a greatest fixpoint from pairs of states to product sets.
//!
//! The invariant: each pair has at least the products in which its states are really related. It starts with
//! all, and loses a product only if some step has no answer that leads to a pair which still has it. Whenever
//! a pair loses products, the pairs that relied on it are evaluated again. So when the queue is empty, what
//! is left is a simulation in each product, and the sets are exact.
//!
//! It is solved locally (Liu and Smolka, 1998): only pairs on which the initial one depends are made, and a
//! second answer to a step is looked at only in the products where the first has failed.

use std::collections::VecDeque;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::algebra::Algebra;
use super::graph::{ABSENT, Graph, State};
use super::moves::{Answer, Moves};
use super::{Question, check_size, menus};
use crate::Result;
use crate::refine::Relation;

struct Pair<S> {
    states: [State; 2],
    related: S,
    /// The first of a list of the pairs that rely on this one.
    watchers: u32,
    /// When it last shrank. All that this rested on shrank before.
    refuted: u32,
    is_queued: bool,
}

pub(crate) struct Game<'a, A: Algebra> {
    question: Question<'a, Graph<A::Guard>>,
    algebra: &'a mut A,
    products: A::Set,
    moves: [Moves<'a, A>; 2],
    pairs: Vec<Pair<A::Set>>,
    index: HashMap<u64, u32>,
    /// A pair, and the next entry of its list.
    watchers: Vec<(u32, u32)>,
    queue: VecDeque<u32>,
    answers: Vec<Answer<A::Set>>,
    /// How many answers were listed beyond the first to each step.
    alternatives: usize,
    /// How often a pair has shrunk.
    clock: u32,
}

fn key(states: [State; 2]) -> u64 {
    u64::from(states[0]) << 32 | u64::from(states[1])
}

impl<'a, A: Algebra> Game<'a, A> {
    pub fn new(question: Question<'a, Graph<A::Guard>>, algebra: &'a mut A, products: A::Set) -> Self {
        Self {
            question,
            algebra,
            products,
            moves: question.graphs.map(|graph| Moves::new(graph, question.relation)),
            pairs: Vec::new(),
            index: HashMap::new(),
            watchers: Vec::new(),
            queue: VecDeque::new(),
            answers: Vec::new(),
            alternatives: 0,
            clock: 0,
        }
    }

    /// The products in which the initial states are not related, or `None` if the search outgrows `budget`.
    pub fn run(&mut self, budget: usize) -> Result<Option<A::Set>> {
        let (root, mut steps) = (self.pair(self.question.initial)? as usize, 0);
        loop {
            if self.pairs[root].related == A::NONE {
                self.question.note_failure();
                break;
            }
            if self.pairs[root].related != self.products {
                self.question.note_failure();
                self.question.check_first()?;
            }
            let Some(at) = self.queue.pop_front() else { break };
            steps += 1;
            self.question.limits.tick(steps)?;
            self.question.check_reserve(self.algebra)?;
            let bytes = self.pairs.len() * (size_of::<Pair<A::Set>>() + 24) + self.watchers.len() * 8;
            check_size(
                self.question.limits,
                self.pairs.len(),
                bytes + self.moves[0].bytes() + self.moves[1].bytes(),
            )?;
            if self.pairs.len() + self.alternatives / 8 > budget {
                return Ok(None);
            }
            self.pairs[at as usize].is_queued = false;
            let related = self.evaluate(at)?;
            if related != self.pairs[at as usize].related {
                self.shrink(at, related);
            }
        }
        self.failing().map(Some)
    }

    /// The products that have failed so far. Sets only shrink, so they fail in the end too.
    pub fn failing(&mut self) -> Result<A::Set> {
        let root = self.pair(self.question.initial)? as usize;
        self.algebra.minus(self.products, self.pairs[root].related)
    }

    /// When the pair was shown to be related in no product, if it was.
    pub fn refuted(&self, states: [State; 2]) -> Option<u32> {
        let pair = &self.pairs[*self.index.get(&key(states))? as usize];
        (pair.related == A::NONE).then_some(pair.refuted)
    }

    fn pair(&mut self, states: [State; 2]) -> Result<u32> {
        let entry = match self.index.entry(key(states)) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(entry) => entry,
        };
        let [own, other] = [0, 1].map(|side| self.question.graphs[side].edges(states[side]));
        let related = match self.question.relation {
            relation if relation.is_weak() => self.products,
            Relation::Simulation => menus::within(self.algebra, self.products, own, other)?,
            _ => menus::alike(self.algebra, self.products, own, other)?,
        };
        let at = self.pairs.len() as u32;
        let is_queued = related != A::NONE && !(self.question.reflexive && states[0] == states[1]);
        self.pairs.push(Pair { states, related, watchers: ABSENT, refuted: 0, is_queued });
        if is_queued {
            self.queue.push_back(at);
        }
        Ok(*entry.insert(at))
    }

    /// The products in which each step from the pair still has an answer.
    fn evaluate(&mut self, at: u32) -> Result<A::Set> {
        let Pair { states, mut related, .. } = self.pairs[at as usize];
        let mut answers = std::mem::take(&mut self.answers);
        for side in 0..if self.question.relation.is_symmetric() { 2 } else { 1 } {
            let oriented = |own, other| if side == 0 { [own, other] } else { [other, own] };
            for edge in self.question.graphs[side].edges(states[side]) {
                let mut open = self.algebra.and(related, self.algebra.guard(edge.guard))?;
                if open == A::NONE {
                    continue;
                }
                self.moves[1 - side].answers(self.algebra, states[1 - side], edge.label, &mut answers)?;
                self.alternatives += answers.len().saturating_sub(1);
                if self.question.reflexive
                    && answers.iter().any(|answer| answer.target == edge.target && answer.via.is_none())
                {
                    continue;
                }
                for answer in &answers {
                    let mut answered = self.algebra.and(open, answer.products)?;
                    if let Some(via) = answer.via {
                        answered = self.rely(at, oriented(states[side], via), answered)?;
                    }
                    answered = self.rely(at, oriented(edge.target, answer.target), answered)?;
                    open = self.algebra.minus(open, answered)?;
                    if open == A::NONE {
                        break;
                    }
                }
                related = self.algebra.minus(related, open)?;
            }
        }
        self.answers = answers;
        Ok(related)
    }

    /// Those of `products` in which `states` are still related. `watcher` is queued if that changes.
    fn rely(&mut self, watcher: u32, states: [State; 2], products: A::Set) -> Result<A::Set> {
        if products == A::NONE {
            return Ok(products);
        }
        let at = self.pair(states)?;
        let pair = &mut self.pairs[at as usize];
        let related = self.algebra.and(products, pair.related)?;
        if related != A::NONE
            && self.watchers.get(pair.watchers as usize).is_none_or(|last| last.0 != watcher)
        {
            self.watchers.push((watcher, pair.watchers));
            pair.watchers = self.watchers.len() as u32 - 1;
        }
        Ok(related)
    }

    fn shrink(&mut self, at: u32, related: A::Set) {
        self.clock = self.clock.wrapping_add(1);
        let pair = &mut self.pairs[at as usize];
        (pair.related, pair.refuted) = (related, self.clock);
        let mut entry = std::mem::replace(&mut pair.watchers, ABSENT);
        while let Some(&(watcher, next)) = self.watchers.get(entry as usize) {
            let pair = &mut self.pairs[watcher as usize];
            if pair.related != A::NONE && !std::mem::replace(&mut pair.is_queued, true) {
                // One refutation may end a plain search. With sets, it saves work to wait for more losses.
                if A::PLAIN { self.queue.push_front(watcher) } else { self.queue.push_back(watcher) }
            }
            entry = next;
        }
    }
}
