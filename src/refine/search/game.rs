//! Simulations and bisimulations: a greatest fixpoint from pairs of states to product sets.
//!
//! The invariant: each pair has at least the products in which its states are really related. It starts with
//! all, and loses a product only if some step has no answer that leads to a pair which still has it. Whenever
//! a pair loses products, the pairs that relied on it are evaluated again. So when the queue is empty, what
//! is left is a simulation in each product, and the sets are exact.
//!
//! It is solved locally (Liu and Smolka, 1998): only pairs on which the initial one depends are made, and a
//! second answer to a step is looked at only in the products where the first has failed.
//!
//! A weak answer goes by way of further *claims*, each that a state can answer a step. They keep the same invariant.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::algebra::Algebra;
use super::graph::{ABSENT, Graph, Label, State};
use super::moves::{Answer, Moves};
use super::{Question, check_size, menus};
use crate::Result;
use crate::refine::Relation;

/// A step of one side, which the other must answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Challenge {
    is_of_spec: bool,
    /// Only a branching bisimulation looks at it. Without it, more steps share their claims.
    source: State,
    label: Label,
    target: State,
}

impl Challenge {
    /// IMPL's state first.
    fn pair(self, own: State, other: State) -> [State; 2] {
        if self.is_of_spec { [other, own] } else { [own, other] }
    }
}

#[derive(Clone, Copy)]
enum Claim {
    Related([State; 2]),
    /// A position in [`Game::challenges`], and the state that can answer it.
    Answers(u32, State),
}

struct Node<S> {
    claim: Claim,
    /// The products in which the claim has not been refuted.
    standing: S,
    /// The first of a list of the nodes that rely on this one.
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
    nodes: Vec<Node<A::Set>>,
    /// The nodes of the two kinds of claim.
    pairs: HashMap<u64, u32>,
    replies: HashMap<(Challenge, State), u32>,
    challenges: Vec<Challenge>,
    /// A node, and the next entry of its list.
    watchers: Vec<(u32, u32)>,
    queue: VecDeque<u32>,
    answers: Vec<Answer<A::Set>>,
    /// How many answers were listed beyond the first to each step.
    alternatives: usize,
    /// How often a node has shrunk.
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
            nodes: Vec::new(),
            pairs: HashMap::new(),
            replies: HashMap::new(),
            challenges: Vec::new(),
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
            if self.nodes[root].standing == A::NONE {
                self.question.note_failure();
                break;
            }
            if self.nodes[root].standing != self.products {
                self.question.note_failure();
                self.question.check_first()?;
            }
            let Some(at) = self.queue.pop_front() else { break };
            steps += 1;
            self.question.limits.tick(steps)?;
            self.question.check_reserve(self.algebra)?;
            let bytes = self.nodes.len() * (size_of::<Node<A::Set>>() + 24)
                + self.watchers.len() * 8
                + self.replies.len() * 40;
            check_size(
                self.question.limits,
                self.nodes.len(),
                bytes + self.moves[0].bytes() + self.moves[1].bytes(),
            )?;
            if self.nodes.len() + self.alternatives / 8 > budget {
                return Ok(None);
            }
            self.nodes[at as usize].is_queued = false;
            let standing = self.evaluate(at)?;
            if standing != self.nodes[at as usize].standing {
                self.shrink(at, standing);
            }
        }
        self.failing().map(Some)
    }

    /// The products that have failed so far. Sets only shrink, so they fail in the end too.
    pub fn failing(&mut self) -> Result<A::Set> {
        let root = self.pair(self.question.initial)? as usize;
        self.algebra.minus(self.products, self.nodes[root].standing)
    }

    /// When the pair was shown to be related in no product, if it was.
    pub fn refuted(&self, states: [State; 2]) -> Option<u32> {
        let pair = &self.nodes[*self.pairs.get(&key(states))? as usize];
        (pair.standing == A::NONE).then_some(pair.refuted)
    }

    fn pair(&mut self, states: [State; 2]) -> Result<u32> {
        if let Some(&known) = self.pairs.get(&key(states)) {
            return Ok(known);
        }
        let [own, other] = [0, 1].map(|side| self.question.graphs[side].edges(states[side]));
        let related = match self.question.relation {
            relation if relation.is_weak() => self.products,
            Relation::Simulation => menus::within(self.algebra, self.products, own, other)?,
            _ => menus::alike(self.algebra, self.products, own, other)?,
        };
        let is_open = related != A::NONE && !(self.question.reflexive && states[0] == states[1]);
        let at = self.add(Claim::Related(states), related, is_open);
        self.pairs.insert(key(states), at);
        Ok(at)
    }

    /// The node of the claim that `state` can answer `challenge`.
    fn reply(&mut self, challenge: Challenge, state: State) -> u32 {
        if let Some(&known) = self.replies.get(&(challenge, state)) {
            return known;
        }
        let at = self.add(Claim::Answers(self.challenges.len() as u32, state), self.products, true);
        self.challenges.push(challenge);
        self.replies.insert((challenge, state), at);
        at
    }

    fn add(&mut self, claim: Claim, standing: A::Set, is_queued: bool) -> u32 {
        let at = self.nodes.len() as u32;
        self.nodes.push(Node { claim, standing, watchers: ABSENT, refuted: 0, is_queued });
        if is_queued {
            self.queue.push_back(at);
        }
        at
    }

    /// The products in which a node's claim still stands.
    fn evaluate(&mut self, at: u32) -> Result<A::Set> {
        let Node { claim, mut standing, .. } = self.nodes[at as usize];
        let states = match claim {
            Claim::Related(states) => states,
            Claim::Answers(challenge, state) => {
                let unanswered = self.unanswered(at, self.challenges[challenge as usize], state, standing)?;
                return self.algebra.minus(standing, unanswered);
            }
        };
        let Question { relation, graphs, .. } = self.question;
        for side in 0..if relation.is_symmetric() { 2 } else { 1 } {
            let source = if relation == Relation::BranchingBisimulation { states[side] } else { ABSENT };
            for edge in graphs[side].edges(states[side]) {
                let moving = self.algebra.and(standing, self.algebra.guard(edge.guard))?;
                if moving != A::NONE {
                    let challenge =
                        Challenge { is_of_spec: side == 1, source, label: edge.label, target: edge.target };
                    let unanswered = self.unanswered(at, challenge, states[1 - side], moving)?;
                    standing = self.algebra.minus(standing, unanswered)?;
                }
            }
        }
        Ok(standing)
    }

    /// Those of the `open` products in which `state` has no answer left to `challenge`.
    #[inline]
    fn unanswered(
        &mut self,
        at: u32,
        challenge: Challenge,
        state: State,
        mut open: A::Set,
    ) -> Result<A::Set> {
        let mut answers = std::mem::take(&mut self.answers);
        let moves = &mut self.moves[usize::from(!challenge.is_of_spec)];
        moves.answers(self.algebra, state, challenge.label, &mut answers)?;
        self.alternatives += answers.len().saturating_sub(1);
        let is_copy = |it: &Answer<_>| it.target == challenge.target && it.via.or(it.owed).is_none();
        if self.question.reflexive && answers.iter().any(is_copy) {
            open = A::NONE;
        }
        for answer in &answers {
            let mut answered = self.algebra.and(open, answer.products)?;
            if let Some(via) = answer.via.filter(|_| answered != A::NONE) {
                let before = self.pair(challenge.pair(challenge.source, via))?;
                answered = self.rely(at, before, answered)?;
            }
            if answered != A::NONE {
                let after = match answer.owed {
                    Some(label) => self.reply(Challenge { label, ..challenge }, answer.target),
                    None => self.pair(challenge.pair(challenge.target, answer.target))?,
                };
                answered = self.rely(at, after, answered)?;
                open = self.algebra.minus(open, answered)?;
            }
            if open == A::NONE {
                break;
            }
        }
        self.answers = answers;
        Ok(open)
    }

    /// Those of `products` in which the node `at` still stands. `watcher` is queued if that changes.
    fn rely(&mut self, watcher: u32, at: u32, products: A::Set) -> Result<A::Set> {
        let node = &mut self.nodes[at as usize];
        let standing = self.algebra.and(products, node.standing)?;
        if standing != A::NONE
            && self.watchers.get(node.watchers as usize).is_none_or(|last| last.0 != watcher)
        {
            self.watchers.push((watcher, node.watchers));
            node.watchers = self.watchers.len() as u32 - 1;
        }
        Ok(standing)
    }

    fn shrink(&mut self, at: u32, standing: A::Set) {
        self.clock = self.clock.wrapping_add(1);
        let node = &mut self.nodes[at as usize];
        (node.standing, node.refuted) = (standing, self.clock);
        let mut entry = std::mem::replace(&mut node.watchers, ABSENT);
        while let Some(&(watcher, next)) = self.watchers.get(entry as usize) {
            let node = &mut self.nodes[watcher as usize];
            if node.standing != A::NONE && !std::mem::replace(&mut node.is_queued, true) {
                // One refutation may end a plain search. With sets, it saves work to wait for more losses.
                if A::PLAIN { self.queue.push_front(watcher) } else { self.queue.push_back(watcher) }
            }
            entry = next;
        }
    }
}
