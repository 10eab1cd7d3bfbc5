//! A best-first search for one item, in a model that is too large to explore whole.
//!
//! The invariant: each node that is expanded ends a path that all its products can take, and all of them
//! lack the item. It holds because a step keeps just the products that satisfy its guard.
//!
//! Nodes come in the order of weighted A*, by their depth and an [`Estimator`]'s guess. Many states have
//! the same guess, so those are put off that are not *novel*: each of their places and values has been
//! seen with that guess before. Nothing is dropped for its guess or for lack of novelty. So if no node is
//! left, and none was cut off for its length, the item cannot be reached from where the search began.
//!
//! A search that gives stimuli only at quiescence must get through bursts of outputs, whose orders the guess
//! cannot tell apart. So the first output of each state is free, and one order runs to its end before the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::estimate::Estimator;
use super::items::{Item, cost};
use super::pacing::Pacing;
use crate::features::{Set, Space};
use crate::model::control::Position;
use crate::model::walker::FamilyExplorer;
use crate::model::{ActionId, ActionKind, OriginId, StateId, Transition};
use crate::suite::script::is_output;
use crate::{Result, tuning};

/// What to search for.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// An [`Item::Transition`] or an [`Item::Absence`] of this.
    pub origin: OriginId,
    pub is_absence: bool,
}

impl Goal {
    pub fn of(item: Item) -> Option<Self> {
        match item {
            Item::Transition(origin) => Some(Self { origin, is_absence: false }),
            Item::Absence(origin) => Some(Self { origin, is_absence: true }),
            _ => None,
        }
    }
}

/// The end of a path from the initial state.
#[derive(Clone, Copy)]
pub(super) struct PathEnd {
    pub state: StateId,
    /// The products that can take the path.
    pub products: Set,
    /// The number of its visible steps.
    pub length: usize,
}

pub(super) enum Outcome {
    Found(Path),
    /// None of the products can get there.
    Exhausted,
    /// The goal is the absence of something whose absence no test can see.
    Untestable,
    GaveUp,
}

pub(super) struct Path {
    /// Which of the starts it goes on from.
    pub start: usize,
    /// Each step, by its position among the transitions from its source. That is the same in every explorer.
    pub choices: Vec<usize>,
    /// The products in which it covers the goal.
    pub products: Set,
}

#[derive(Clone, Copy)]
struct Node {
    /// Its `products` are those of its parent until `guard` is applied, which most nodes never need.
    end: PathEnd,
    guard: Set,
    depth: u64,
    /// Its parent, and the position of the step from there. `None` for a start.
    reached_by: Option<(usize, usize)>,
    /// Whether the step from its parent only waited for an output, and is the first of those.
    is_free: bool,
}

struct Estimate {
    position: Position,
    guess: u64,
}

pub(super) struct Search<'s, 'm> {
    family: &'s mut FamilyExplorer<'m>,
    space: &'s mut Space<'m>,
    estimator: &'s Estimator,
    goal: Goal,
    pub max_length: Option<usize>,
    pub pacing: Pacing,
    pub tests_absent_inputs: bool,
    /// The starts come first.
    nodes: Vec<Node>,
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    /// The products with which each state has been expanded.
    expanded: HashMap<StateId, Set>,
    /// Each guess with each place, and with each variable and its value, that it has been seen with.
    seen_places: HashSet<(u64, usize)>,
    seen_values: HashSet<(u64, usize, i64)>,
    has_cut_off: bool,
}

impl<'s, 'm> Search<'s, 'm> {
    /// `estimator` must be aimed at the goal.
    pub fn new(
        family: &'s mut FamilyExplorer<'m>,
        space: &'s mut Space<'m>,
        estimator: &'s Estimator,
        goal: Goal,
    ) -> Self {
        Self {
            family,
            space,
            estimator,
            goal,
            max_length: None,
            pacing: Pacing::AtOnce,
            tests_absent_inputs: false,
            nodes: Vec::new(),
            queue: BinaryHeap::new(),
            expanded: HashMap::new(),
            seen_places: HashSet::new(),
            seen_values: HashSet::new(),
            has_cut_off: false,
        }
    }

    /// Searches from all `starts` at once, and gives up after looking at about `budget` transitions.
    pub fn run(mut self, starts: &[PathEnd], budget: usize) -> Result<Outcome> {
        self.nodes.extend(starts.iter().map(|&end| Node {
            end,
            guard: Set::TRUE,
            depth: 0,
            reached_by: None,
            is_free: false,
        }));
        for at in 0..starts.len() {
            self.enqueue(at, None);
        }
        while let Some(Reverse((_, at))) = self.queue.pop() {
            if !self.enter(at)? {
                continue;
            }
            if let Some(outcome) = self.look_for_goal(at)? {
                return Ok(outcome);
            }
            if self.nodes.len() > budget {
                return Ok(Outcome::GaveUp);
            }
            self.add_successors(at)?;
        }
        Ok(if self.has_cut_off { Outcome::GaveUp } else { Outcome::Exhausted })
    }

    /// `parent` is what is known of the node's parent, whose places and values have all been recorded.
    fn enqueue(&mut self, at: usize, parent: Option<&Estimate>) {
        let Some(Estimate { position, guess }) = self.estimate(at) else { return };
        // A step changes little, so under its parent's guess there is little to look up.
        let known = parent.filter(|parent| parent.guess == guess).map(|parent| &parent.position);
        let mut is_novel = self.nodes[at].is_free;
        for (at, &place) in position.places.iter().enumerate() {
            if known.is_none_or(|known| known.places.get(at) != Some(&place)) {
                is_novel |= self.seen_places.insert((guess, place));
            }
        }
        for (at, &value) in position.values.iter().enumerate() {
            if known.is_none_or(|known| known.values[at] != value) {
                is_novel |= self.seen_values.insert((guess, at, value));
            }
        }
        let delay = if is_novel { 0 } else { tuning::DELAY_OF_A_FAMILIAR_STATE };
        self.queue.push(Reverse((self.nodes[at].depth + tuning::WEIGHT_OF_A_GUESS * guess + delay, at)));
    }

    /// `None` if the goal cannot be reached from the node.
    fn estimate(&self, at: usize) -> Option<Estimate> {
        let position = self.family.graph().position(self.nodes[at].end.state);
        Some(Estimate { guess: self.estimator.distance(&position)?, position })
    }

    /// Works out the products of a node, and expands its state, unless all of them have been there before.
    fn enter(&mut self, at: usize) -> Result<bool> {
        let Node { end, guard, .. } = &mut self.nodes[at];
        end.products = self.space.and(end.products, *guard)?;
        let before = self.expanded.get(&end.state).copied().unwrap_or(Set::FALSE);
        if self.space.is_subset(end.products, before)? {
            return Ok(false);
        }
        self.expanded.insert(end.state, self.space.or(before, end.products)?);
        self.family.walker(self.space).expand(end.state)?;
        Ok(true)
    }

    fn add_successors(&mut self, parent: usize) -> Result<()> {
        let Node { end, depth, .. } = self.nodes[parent];
        let estimate = self.estimate(parent);
        let mut has_free_output = self.pacing == Pacing::AtQuiescence;
        for (choice, step) in Vec::from_iter(self.family.graph().outgoing(end.state)).into_iter().enumerate()
        {
            let guard = self.pacing.guard(self.family, self.space, step)?;
            // This leaves the solver out, which `enter` asks about the few nodes that are expanded.
            if !self.space.bdd.meet(end.products, guard)? || !self.is_short_enough(end, step) {
                continue;
            }
            let end = PathEnd { state: step.target, length: end.length + cost(step), ..end };
            let is_free = has_free_output && is_output(self.family.graph(), Some(step.action));
            has_free_output &= !is_free;
            let depth = depth + u64::from(!is_free);
            self.nodes.push(Node { end, guard, depth, reached_by: Some((parent, choice)), is_free });
            self.family.explorer.limits().tick(self.nodes.len())?;
            self.enqueue(self.nodes.len() - 1, estimate.as_ref());
        }
        Ok(())
    }

    fn is_short_enough(&mut self, end: PathEnd, step: Transition) -> bool {
        let fits = self.max_length.is_none_or(|longest| end.length + cost(step) <= longest);
        self.has_cut_off |= !fits;
        fits
    }

    fn look_for_goal(&mut self, at: usize) -> Result<Option<Outcome>> {
        let (end, graph) = (self.nodes[at].end, self.family.graph());
        // A transition with a reply is absent where its input is, and is covered by that reply.
        let Goal { origin, is_absence } = self.goal;
        let has_origin = |step: &Transition| {
            graph.origins(step.id).any(|own| own == origin)
                && !graph.awaits_reply(if is_absence { step.source } else { step.target }, origin)
        };
        let steps =
            Vec::from_iter(graph.outgoing(end.state).enumerate().filter(|(_, step)| has_origin(step)));
        for (choice, step) in steps {
            let (products, last_choice) = if is_absence {
                match self.family.graph().action(step.action).kind() {
                    ActionKind::Internal => return Ok(Some(Outcome::Untestable)),
                    ActionKind::Input if !self.tests_absent_inputs => return Ok(Some(Outcome::Untestable)),
                    _ => (self.refusing(end, step.action)?, None),
                }
            } else if self.is_short_enough(end, step) {
                let guard = self.pacing.guard(self.family, self.space, step)?;
                (self.space.and(end.products, guard)?, Some(choice))
            } else {
                continue;
            };
            if !self.space.is_empty(products)? {
                return Ok(Some(Outcome::Found(self.path_to(at, last_choice, products))));
            }
        }
        Ok(None)
    }

    /// The products of `end` that refuse `action` there.
    fn refusing(&mut self, end: PathEnd, action: ActionId) -> Result<Set> {
        let allowed = self.pacing.allows(self.family, self.space, end.state, action)?;
        let products = self.space.and(end.products, allowed)?;
        let mut walker = self.family.walker(self.space);
        let there = walker.gather(vec![(end.state, products)])?;
        let refusing = walker.refusing(&there, |own| own == action)?;
        walker.products(&refusing)
    }

    fn path_to(&self, mut at: usize, last_choice: Option<usize>, products: Set) -> Path {
        let mut choices = Vec::from_iter(last_choice);
        while let Some((parent, choice)) = self.nodes[at].reached_by {
            choices.push(choice);
            at = parent;
        }
        choices.reverse();
        Path { start: at, choices, products }
    }
}
