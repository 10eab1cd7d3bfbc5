//! What an activity does: UML's token game.
//!
//! A join waits only for the flows that can still reach it, so a branch that a product lacks, or
//! that ends early, does not block the others.

use hashbrown::{HashMap, HashSet};
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::NodeIndex;

use super::shape::{Shape, graph};
use super::{Activity, Kind, START};
use crate::{Limit, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Token {
    Before(usize),
    After(usize),
    /// On an edge that leaves a bar.
    Leaving(usize),
    /// On an edge that enters a bar.
    Waiting(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Marking {
    tokens: Vec<Token>,
    /// Whether the last value was valid. It stays true if no branch asks.
    valid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// A node is visited, with one of its values if it has any.
    Node(usize, Option<usize>),
    Edge(usize),
    /// A flow stops at a node that has no exit.
    Stop,
    /// A scenario stops before this edge, as its loop has no way out.
    Cut(usize),
}

/// In which orders parallel steps are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// Branch after branch, and an end of all flows last.
    One,
    /// Every interleaving, and an end of all flows last.
    Interleaved,
    /// Whatever can happen.
    Free,
}

pub(crate) struct Game<'a> {
    pub activity: &'a Activity,
    pub shape: Shape,
    order: Order,
    /// For each join, the nodes between its fork and itself.
    regions: HashMap<usize, HashSet<usize>>,
    asks_validity: bool,
}

impl Token {
    /// The node that it is at, or is about to reach.
    fn node(self, activity: &Activity) -> usize {
        match self {
            Self::Before(node) | Self::After(node) => node,
            Self::Leaving(edge) | Self::Waiting(edge) => activity.edges[edge].target,
        }
    }
}

impl Marking {
    pub fn start() -> Self {
        Self { tokens: vec![Token::Before(START)], valid: true }
    }

    pub fn ended() -> Self {
        Self { tokens: Vec::new(), valid: true }
    }

    pub fn flows(&self) -> usize {
        self.tokens.len()
    }

    pub fn is_over(&self) -> bool {
        self.tokens.is_empty()
    }

    /// The nodes that the flows are at.
    pub fn places(&self, activity: &Activity) -> impl Iterator<Item = usize> {
        self.tokens.iter().map(|token| token.node(activity))
    }

    /// Its validity, and then a word for each token: a position, with the kind in the lowest two bits.
    pub fn words(&self) -> impl Iterator<Item = u64> {
        let tokens = self.tokens.iter().map(|&token| match token {
            Token::Before(node) => node << 2,
            Token::After(node) => node << 2 | 1,
            Token::Leaving(edge) => edge << 2 | 2,
            Token::Waiting(edge) => edge << 2 | 3,
        });
        [self.valid.into()].into_iter().chain(tokens.map(|word| word as u64))
    }

    pub fn from_words(words: &[u64]) -> Self {
        let kinds = [Token::Before, Token::After, Token::Leaving, Token::Waiting];
        let tokens = words[1..].iter().map(|&word| kinds[word as usize & 3](word as usize >> 2));
        Self { tokens: tokens.collect(), valid: words[0] == 1 }
    }
}

impl<'a> Game<'a> {
    pub fn new(activity: &'a Activity, order: Order) -> Self {
        let (shape, mut regions, mut dominators) = (Shape::of(activity), HashMap::new(), None);
        let is_join = |&node: &usize| activity.nodes[node].kind == Kind::Bar && shape.entries[node].len() > 1;
        for join in (0..activity.nodes.len()).filter(is_join) {
            let dominators =
                dominators.get_or_insert_with(|| simple_fast(&graph(activity), NodeIndex::new(START)));
            let fork = dominators.immediate_dominator(NodeIndex::new(join)).map(NodeIndex::index);
            regions
                .insert(join, shape.leading_to(activity, join, |node| fork.is_some_and(|fork| fork != node)));
        }
        let asks_validity = activity.edges.iter().any(|edge| edge.marks.on_valid.is_some());
        Self { activity, shape, order, regions, asks_validity }
    }

    fn node(&self, token: Token) -> usize {
        token.node(self.activity)
    }

    /// The earliest stage that a flow is in. No loop before it can be taken again.
    pub fn stage(&self, marking: &Marking) -> usize {
        let node = |&token: &Token| match token {
            Token::Leaving(edge) => self.activity.edges[edge].source,
            _ => self.node(token),
        };
        marking.tokens.iter().map(|token| self.shape.stages[node(token)]).min().unwrap_or(usize::MAX)
    }

    fn is_ready(&self, marking: &Marking, token: Token) -> bool {
        let (Token::Waiting(_), join) = (token, self.node(token)) else { return true };
        let may_come = |&other: &Token| match other {
            Token::Waiting(_) if self.node(other) == join => false,
            _ => self.regions[&join].contains(&self.node(other)),
        };
        self.shape.entries[join].iter().all(|&edge| marking.tokens.contains(&Token::Waiting(edge)))
            || !marking.tokens.iter().any(may_come)
    }

    /// What can happen next, in diagram order. Guards are the caller's to check.
    pub fn moves(&self, marking: &Marking) -> Result<Vec<(Event, Marking)>> {
        Limit::ParallelFlows.check(marking.tokens.len()).map_err(|limit| {
            limit.of_sketch().at(self.activity.nodes[self.node(marking.tokens[0])].location.clone())
        })?;
        let kind = |at: &usize| match marking.tokens[*at] {
            Token::Before(node) => self.activity.nodes[node].kind,
            _ => Kind::Junction,
        };
        let ends_all = |at: &usize| matches!(kind(at), Kind::End | Kind::Failure);
        let mut ready: Vec<_> =
            (0..marking.tokens.len()).filter(|&at| self.is_ready(marking, marking.tokens[at])).collect();
        if ready.is_empty() && !marking.is_over() {
            // Joins wait for each other, and neither flow can come.
            ready.push(0);
        }
        // What nobody sees need not be interleaved.
        let unseen = |at: &&usize| !ends_all(at) && (self.order == Order::One || kind(at) != Kind::Action);
        if let Some(&first) = ready.iter().find(unseen) {
            ready = vec![first];
        } else if ready.iter().all(ends_all) {
            ready.sort_by_key(|at| kind(at) != Kind::Failure);
            ready.truncate(1);
        } else if self.order != Order::Free {
            ready.retain(|at| !ends_all(at));
        }
        let mut moves = Vec::new();
        ready.dedup_by_key(|at| marking.tokens[*at]);
        ready.into_iter().for_each(|at| self.advance(marking, at, &mut moves));
        if self.order != Order::One {
            moves.iter_mut().for_each(|(_, next)| next.tokens.sort_unstable());
        }
        Ok(moves)
    }

    fn advance(&self, marking: &Marking, at: usize, moves: &mut Vec<(Event, Marking)>) {
        let Activity { nodes, edges } = self.activity;
        let with = |tokens: &[Token]| Marking {
            tokens: [&marking.tokens[..at], tokens, &marking.tokens[at + 1..]].concat(),
            valid: marking.valid,
        };
        let along = |edge: usize| {
            let target = edges[edge].target;
            let waits = self.regions.contains_key(&target);
            (Event::Edge(edge), with(&[if waits { Token::Waiting(edge) } else { Token::Before(target) }]))
        };
        let forked =
            |bar: usize| with(&nodes[bar].exits.iter().map(|&edge| Token::Leaving(edge)).collect::<Vec<_>>());
        match marking.tokens[at] {
            Token::Leaving(edge) => moves.push(along(edge)),
            Token::After(node) if nodes[node].exits.is_empty() => moves.push((Event::Stop, with(&[]))),
            Token::After(node) => {
                let fits =
                    |&edge: &usize| edges[edge].marks.on_valid.is_none_or(|valid| valid == marking.valid);
                moves.extend(nodes[node].exits.iter().copied().filter(fits).map(along));
            }
            Token::Waiting(own) => {
                let (join, mut next) = (edges[own].target, forked(edges[own].target));
                for &edge in self.shape.entries[join].iter().filter(|&&edge| edge != own) {
                    if let Some(other) = next.tokens.iter().position(|&token| token == Token::Waiting(edge)) {
                        next.tokens.remove(other);
                    }
                }
                moves.push((Event::Node(join, None), next));
            }
            Token::Before(node) => {
                let next = match nodes[node].kind {
                    Kind::Bar => forked(node),
                    Kind::FlowEnd => with(&[]),
                    Kind::End | Kind::Failure => Marking::ended(),
                    _ => with(&[Token::After(node)]),
                };
                for (value, datum) in nodes[node].marks.values.iter().enumerate() {
                    let valid = datum.valid || !self.asks_validity;
                    moves.push((Event::Node(node, Some(value)), Marking { valid, ..next.clone() }));
                }
                if nodes[node].marks.values.is_empty() {
                    moves.push((Event::Node(node, None), next));
                }
            }
        }
    }
}

impl Event {
    /// Whether the flow only passes, so that there is nothing to do, to choose or to weigh.
    pub fn is_idle(self, Activity { nodes, edges }: &Activity) -> bool {
        let (marks, is_plain) = match self {
            Self::Node(at, _) => {
                let node = &nodes[at];
                (&node.marks, at != START && node.kind != Kind::Action && !node.is_end() && !node.decides())
            }
            Self::Edge(at) => {
                (&edges[at].marks, edges[at].label.is_empty() && !nodes[edges[at].source].decides())
            }
            Self::Stop | Self::Cut(_) => return false,
        };
        is_plain && marks.probability.or(marks.cost).is_none()
    }

    /// The event's probability and its cost.
    pub fn figures(self, activity: &Activity) -> (f64, f64) {
        match self {
            Self::Node(node, value) => {
                let node = &activity.nodes[node];
                let share = value.map_or(1.0, |at| node.shares[at]);
                let cost = value.and_then(|at| node.marks.values[at].cost).unwrap_or(0.0);
                (share * node.marks.probability.unwrap_or(1.0), cost + node.marks.cost.unwrap_or(0.0))
            }
            Self::Edge(edge) => (activity.edges[edge].share, activity.edges[edge].marks.cost.unwrap_or(0.0)),
            Self::Stop | Self::Cut(_) => (1.0, 0.0),
        }
    }
}
