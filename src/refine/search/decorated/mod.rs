//! Inclusion of decorated traces, ioco and io-failures: one search over *nodes*, each an IMPL state with
//! the subset of SPEC states that the same observation leads to.
//!
//! The invariant: a product is in a node only if, after some observation, IMPL can be in the node's state
//! and SPEC in just the states of its subset. That holds at the start, and each step of IMPL keeps it, since
//! the subset follows the same step. So a product that fails at a node really fails. Conversely, every step
//! from a visited node arrives at a node that is visited or covered, so no failure is missed.

mod expand;
mod path;
mod prefetch;
mod steps;
mod visit;

use hashbrown::{HashMap, HashSet};

use super::algebra::Algebra;
use super::antichain::Antichain;
use super::cycles::{Cycles, Endless};
use super::graph::{ABSENT, Label, State, TAU};
use super::guide::Guide;
use super::lts::Lts;
use super::subsets::{Member, Subset, Subsets};
use super::{Question, check_size};
use crate::Result;
use crate::model::agenda::ranks;
use crate::refine::Relation;
use crate::refine::relation::Decoration;
use crate::tuning::{GUIDED_VISITS, NODES_IN_CACHE};
pub(crate) use path::{Fault, Path};
use steps::Arrival;

/// The label of observing that no output comes.
pub(crate) const QUIESCENCE: Label = Label::MAX;

/// A further test of each node, which says whether it passes.
pub(crate) type Judge<'a, A> = &'a mut dyn FnMut(State, &[Member<A>]) -> Result<bool>;

/// When a search may end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    AllFailures,
    AnyFailure,
    /// For one product of IMPL.
    ShortestFailure,
}

pub(crate) struct Search<'a, A: Algebra, G: Lts> {
    question: Question<'a, G>,
    algebra: &'a mut A,
    goal: Goal,
    subsets: Subsets<'a, A, G>,
    antichain: Antichain<A>,
    weak: bool,
    decoration: Decoration,
    /// What the question sees of endless `tau` steps, and where IMPL and SPEC have those.
    endless: Option<Endless>,
    cycles: [Cycles<A>; 2],
    /// For each subset that has been asked about, the products in which SPEC can diverge there.
    spec_diverges: HashMap<Subset, A::Set>,
    /// On demand: the subsets whose cycles are known, and the visit at which IMPL's are next looked for.
    analysed: HashSet<Subset>,
    next_analysis: usize,
    guide: Option<Guide>,
    visits: usize,
    failing: A::Set,
    first_failure: Option<(u32, Fault)>,
    /// `tau` steps make no trace longer. So in a weak search for a shortest failure, the visible steps wait here
    /// until all nodes before them have been visited.
    deferred: Option<Vec<Arrival<A::Set>>>,
    pub judge: Option<Judge<'a, A>>,
    /// The search gives up once its nodes and its subsets have cost this much.
    pub budget: usize,
}

impl<'a, A: Algebra, G: Lts<Guard = A::Guard>> Search<'a, A, G> {
    pub fn new(question: Question<'a, G>, algebra: &'a mut A, goal: Goal) -> Result<Self> {
        let Question { graphs, relation, tuning, .. } = question;
        let mut search = Self {
            question,
            algebra,
            goal,
            subsets: Subsets::new(graphs[1], relation.is_weak() && !G::ON_DEMAND),
            antichain: Antichain::new(graphs[0].states(), relation, tuning),
            weak: relation.is_weak(),
            decoration: if question.only_hangs { Decoration::None } else { relation.decoration() },
            endless: match relation {
                _ if question.only_hangs => Some(Endless::Hang),
                Relation::FailuresDivergences => Some(Endless::Divergence),
                Relation::IoFailures => Some(Endless::Livelock),
                _ => None,
            },
            cycles: [Cycles::none(), Cycles::none()],
            spec_diverges: HashMap::new(),
            analysed: HashSet::new(),
            next_analysis: 1,
            guide: (G::ON_DEMAND && goal != Goal::ShortestFailure).then(Guide::new),
            visits: 0,
            failing: A::NONE,
            first_failure: None,
            deferred: (relation.is_weak() && goal == Goal::ShortestFailure).then(Vec::new),
            judge: None,
            budget: usize::MAX,
        };
        search.cycles = [search.known_cycles(graphs[0])?, search.known_cycles(graphs[1])?];
        Ok(search)
    }

    /// Those of `products` that fail, as far as the goal asks, or `None` if the budget ran out.
    /// SPEC is in `spec_products`.
    pub fn run(&mut self, products: A::Set, spec_products: A::Set) -> Result<Option<A::Set>> {
        let [implementation, specification] = self.question.initial;
        let start = self.subsets.start(self.algebra, specification, spec_products)?;
        self.reach(implementation, start, products, (ABSENT, TAU))?;
        while let Some((at, waiting)) = self.next_node()? {
            self.visits += 1;
            self.question.limits.tick(self.visits)?;
            self.question.check_reserve(self.algebra)?;
            let nodes = self.antichain.nodes.len();
            let deferred = self.deferred.as_deref().map_or(0, size_of_val);
            check_size(
                self.question.limits,
                nodes,
                self.antichain.bytes() + self.subsets.bytes() + deferred,
            )?;
            if nodes + self.subsets.work() > self.budget {
                return Ok(None);
            }
            if nodes > NODES_IN_CACHE {
                self.prefetch();
            }
            if A::DIAGRAMS && self.goal != Goal::ShortestFailure {
                let graph = self.question.graphs[0];
                let successors = |state| graph.edges(state).iter().map(|edge| edge.target);
                let at_once = self.question.tuning.sweeps && !G::ON_DEMAND;
                self.antichain
                    .reconsider_order(at_once, || ranks(graph.states(), implementation, successors));
            }
            let open = self.algebra.minus(waiting, self.failing)?;
            if open != A::NONE {
                self.visit(at, open)?;
            }
            if self.failing == products || (self.goal != Goal::AllFailures && self.failing != A::NONE) {
                break;
            }
            if self.failing != A::NONE {
                self.question.check_first()?;
            }
        }
        Ok(Some(self.failing))
    }

    /// The node to visit next, and the products that are new in it.
    #[inline]
    fn next_node(&mut self) -> Result<Option<(u32, A::Set)>> {
        if !G::ON_DEMAND {
            return self.next_in_order();
        }
        if self.visits == self.next_analysis {
            // An analysis reads all that is known, so doubling the time between two keeps their sum linear.
            self.next_analysis *= 2;
            self.revisit_new_cycles()?;
        }
        if self.visits == GUIDED_VISITS {
            self.guide = None;
        }
        if let Some(guide) = &mut self.guide {
            guide.next_turn();
            while let Some(at) = guide.pop() {
                let waiting = self.antichain.take_waiting(at);
                if waiting != A::NONE {
                    return Ok(Some((at, waiting)));
                }
            }
        }
        if let Some(next) = self.next_in_order()? {
            return Ok(Some(next));
        }
        self.revisit_new_cycles()?;
        Ok(self.antichain.pop())
    }

    #[inline]
    fn next_in_order(&mut self) -> Result<Option<(u32, A::Set)>> {
        if let Some(next) = self.antichain.pop() {
            return Ok(Some(next));
        }
        self.take_deferred_steps()?;
        Ok(self.antichain.pop())
    }

    /// The products that have failed so far.
    pub fn failing(&self) -> A::Set {
        self.failing
    }
}
