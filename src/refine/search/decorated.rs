//! Inclusion of decorated traces, ioco and io-failures: one breadth-first search over pairs of an
//! IMPL state and the subset of SPEC states that the same observation leads to.

use super::algebra::Algebra;
use super::antichain::{Antichain, Step};
use super::graph::{ABSENT, Edge, Label, State, TAU};
use super::livelock::{ByState, hanging};
use super::subsets::{Member, Subset, Subsets};
use super::suspension::{Side, refusing_too_much};
use super::{Question, check_size, menus};
use crate::Result;
use crate::model::ActionKind;
use crate::model::agenda::ranks;
use crate::refine::Relation;
use crate::refine::relation::Decoration;

/// The label of observing that no output comes.
pub(crate) const QUIESCENCE: Label = Label::MAX;

/// The nodes whose memory is fetched together, once a search has more than fit in the cache.
const BATCH: usize = 32;
const FITS_IN_CACHE: usize = 10_000;

/// What goes wrong at the end of a [`Path`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// SPEC cannot follow the last step.
    Step,
    /// SPEC cannot match what IMPL refuses or enables.
    Menu,
    Divergence,
}

/// A run of IMPL that SPEC cannot match.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    /// The visible steps.
    pub labels: Vec<Label>,
    /// What IMPL enables before each of them, and at the end.
    pub menus: Vec<Vec<Label>>,
    pub fault: Fault,
}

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

pub(crate) struct Search<'a, A: Algebra> {
    question: Question<'a, A::Guard>,
    algebra: &'a mut A,
    goal: Goal,
    subsets: Subsets<'a, A>,
    antichain: Antichain<A>,
    weak: bool,
    /// IMPL and SPEC, if the relation sees quiescence.
    suspension: Option<[Side<'a, A>; 2]>,
    /// For each side, if the question is about hangs.
    hanging: Option<[ByState<A>; 2]>,
    decoration: Decoration,
    /// For each side, if the relation sees divergence.
    divergent: Option<[Vec<A::Set>; 2]>,
    /// For each subset that has been asked about, the products in which SPEC can diverge there.
    chaotic: Vec<Option<A::Set>>,
    failing: A::Set,
    first_failure: Option<(u32, Fault)>,
    unclosed: Vec<u32>,
    pub judge: Option<Judge<'a, A>>,
    /// The search gives up once it has stored this much.
    pub budget: usize,
}

impl<'a, A: Algebra> Search<'a, A> {
    pub fn new(question: Question<'a, A::Guard>, algebra: &'a mut A, goal: Goal) -> Result<Self> {
        let Question { graphs, relation, tuning, limits, .. } = question;
        let divergent = if relation == Relation::FailuresDivergences {
            Some([
                menus::divergent(algebra, graphs[0], limits)?,
                menus::divergent(algebra, graphs[1], limits)?,
            ])
        } else {
            None
        };
        let hanging = if question.only_hangs {
            Some([hanging(algebra, graphs[0], limits)?, hanging(algebra, graphs[1], limits)?])
        } else {
            None
        };
        let suspension = relation.sees_quiescence().then(|| Side::both(question, algebra)).transpose()?;
        // Under ioco a smaller subset leaves more inputs unspecified, so it stands for no larger one.
        let prunes = !relation.sees_quiescence() && !tuning.no_pruning;
        Ok(Self {
            question,
            algebra,
            goal,
            subsets: Subsets::new(graphs[1], relation.is_weak()),
            antichain: Antichain::new(graphs[0].states(), prunes, !tuning.no_joining),
            weak: relation.is_weak(),
            suspension,
            hanging,
            decoration: if question.only_hangs { Decoration::None } else { relation.decoration() },
            divergent,
            chaotic: Vec::new(),
            failing: A::NONE,
            first_failure: None,
            unclosed: Vec::new(),
            judge: None,
            budget: usize::MAX,
        })
    }

    /// Those of `products` that fail, as far as the goal asks, or `None` if the budget ran out.
    /// SPEC is in `spec_products`.
    pub fn run(&mut self, products: A::Set, spec_products: A::Set) -> Result<Option<A::Set>> {
        let [implementation, specification] = self.question.initial;
        let start = self.subsets.start(self.algebra, specification, spec_products)?;
        self.reach(implementation, start, products, (ABSENT, TAU))?;
        let mut steps = 0_usize;
        while let Some((at, waiting)) = self.antichain.pop() {
            steps += 1;
            self.question.limits.tick(steps)?;
            self.question.check_reserve(self.algebra)?;
            let nodes = self.antichain.nodes.len();
            check_size(self.question.limits, nodes, self.antichain.bytes() + self.subsets.bytes())?;
            if nodes + self.subsets.stored() / 8 > self.budget {
                return Ok(None);
            }
            if steps.is_multiple_of(BATCH) && nodes > FITS_IN_CACHE {
                self.warm_cache();
            }
            if A::DIAGRAMS && self.goal != Goal::ShortestFailure {
                let graph = self.question.graphs[0];
                let successors = |state| graph.edges(state).iter().map(|edge| edge.target);
                self.antichain.reconsider_order(|| ranks(graph.states(), implementation, successors));
            }
            let open = self.algebra.minus(waiting, self.failing)?;
            if open != A::NONE {
                self.visit(at, open)?;
            }
            if self.failing == products || (self.goal != Goal::AllFailures && self.failing != A::NONE) {
                break;
            }
        }
        Ok(Some(self.failing))
    }

    /// The products that have failed so far.
    pub fn failing(&self) -> A::Set {
        self.failing
    }

    /// Reads what the next nodes will need. Here the cache misses overlap; one by one they would not.
    fn warm_cache(&self) {
        let [own, other] = self.question.graphs;
        let mut rows = [[&[][..]; 2]; BATCH];
        for (row, node) in rows.iter_mut().zip(self.antichain.upcoming(BATCH)) {
            let member = self.subsets.first_member(node.subset);
            *row = [own.edges(node.state), member.map_or(&[], |member| other.edges(member))];
        }
        let ends = rows.as_flattened().iter().filter_map(|edges| edges.first().zip(edges.last()));
        let mut sum = ends.fold(0, |sum, (first, last)| sum ^ first.target ^ last.target);
        for edge in rows.iter().flat_map(|row| row[0]) {
            sum ^= self.antichain.newest_subset(edge.target);
        }
        std::hint::black_box(sum);
    }

    /// The run that failed, after a search for the shortest one in `product`.
    pub fn path(&mut self, product: A::Set) -> Result<Option<Path>> {
        let Some((mut at, fault)) = self.first_failure else { return Ok(None) };
        let (mut labels, mut states) = (Vec::new(), vec![self.antichain.nodes[at as usize].state]);
        while let (parent, label) = self.antichain.nodes[at as usize].from
            && parent != ABSENT
        {
            if !(self.weak && label == TAU) {
                labels.push(label);
                states.push(self.antichain.nodes[parent as usize].state);
            }
            at = parent;
        }
        labels.reverse();
        let menus = states.iter().rev().map(|&state| self.menu(state, product)).collect::<Result<_>>()?;
        Ok(Some(Path { labels, menus, fault }))
    }

    /// What IMPL's `state` enables in `product`, in order.
    fn menu(&mut self, state: State, product: A::Set) -> Result<Vec<Label>> {
        let edges = self.question.graphs[0].edges(state).iter();
        let mut offers = Vec::from_iter(edges.map(|edge| (edge.label, self.algebra.guard(edge.guard))));
        if let Some([implementation, _]) = &self.suspension {
            offers.extend(implementation.livelocks.offers(state));
        }
        let mut menu = Vec::new();
        for (label, offering) in offers {
            if self.algebra.meet(product, offering)? {
                menu.push(label);
            }
        }
        menu.sort_unstable();
        menu.dedup();
        Ok(menu)
    }

    /// Takes `failing` out of `products`, and out of the whole search.
    #[inline]
    fn fail(&mut self, at: u32, fault: Fault, failing: A::Set, products: A::Set) -> Result<A::Set> {
        if failing != A::NONE {
            self.first_failure.get_or_insert((at, fault));
            self.question.note_failure();
            self.failing = self.algebra.or(self.failing, failing)?;
        }
        self.algebra.minus(products, failing)
    }

    #[inline]
    fn visit(&mut self, at: u32, mut products: A::Set) -> Result<()> {
        let node = &self.antichain.nodes[at as usize];
        let (state, mut subset) = (node.state, node.subset);
        if subset == self.subsets.empty() {
            self.fail(at, Fault::Step, products, products)?;
            return Ok(());
        }
        let members = self.subsets.members(subset);
        if self.question.reflexive
            && self.suspension.is_none()
            && members.binary_search_by_key(&state, |member| member.0).is_ok()
        {
            return Ok(());
        }
        if let Some(judge) = &mut self.judge
            && !judge(state, members)?
        {
            products = self.fail(at, Fault::Menu, products, products)?;
        }
        if let Some([own, allowed]) = &self.divergent {
            if self.chaotic.len() <= subset as usize {
                self.chaotic.resize(subset as usize + 1, None);
            }
            let mut chaotic = self.chaotic[subset as usize].unwrap_or(A::NONE);
            if self.chaotic[subset as usize].is_none() {
                for &(other, there) in self.subsets.members(subset) {
                    let diverging = self.algebra.and(there, allowed[other as usize])?;
                    chaotic = self.algebra.or(chaotic, diverging)?;
                }
                self.chaotic[subset as usize] = Some(chaotic);
            }
            products = self.algebra.minus(products, chaotic)?;
            let diverging = self.algebra.and(products, own[state as usize])?;
            products = self.fail(at, Fault::Divergence, diverging, products)?;
        }
        let hanging = self.hanging_alone(state, subset, products)?;
        products = self.fail(at, Fault::Divergence, hanging, products)?;
        let refusing = self.refusing(state, subset, products)?;
        products = self.fail(at, Fault::Menu, refusing, products)?;
        let unmatched = match self.decoration {
            Decoration::None => A::NONE,
            _ if self.question.relation.decorates_every_state() => {
                let (own, graph, decoration) =
                    (self.question.graphs[0].edges(state), self.question.graphs[1], self.decoration);
                let keep = |algebra: &mut A, other, there| {
                    matching(algebra, decoration, there, own, graph.edges(other))
                };
                let filtered = self.subsets.filter(self.algebra, subset, keep)?;
                let (narrowed, matched) = self.subsets.narrow(self.algebra, filtered, products)?;
                subset = narrowed;
                self.algebra.minus(products, matched)?
            }
            _ => self.unmatched(state, subset, products)?,
        };
        products = self.fail(at, Fault::Menu, unmatched, products)?;
        if products != A::NONE {
            self.expand(at, state, subset, products)?;
        }
        Ok(())
    }

    /// Those of `products` in which `state` hangs and no member of `subset` does, if that is asked.
    #[inline]
    fn hanging_alone(&mut self, state: State, subset: Subset, products: A::Set) -> Result<A::Set> {
        let Some([own, allowed]) = &self.hanging else { return Ok(A::NONE) };
        let Some(&hanging) = own.get(&state) else { return Ok(A::NONE) };
        let mut alone = self.algebra.and(products, hanging)?;
        for &(member, there) in self.subsets.members(subset) {
            let also = self.algebra.and(there, allowed.get(&member).copied().unwrap_or(A::NONE))?;
            let also = self.algebra.some(also)?;
            alone = self.algebra.minus(alone, also)?;
        }
        Ok(alone)
    }

    /// Those of `products` in which `state` refuses more than io-failures allows, if that is asked.
    #[inline]
    fn refusing(&mut self, state: State, subset: Subset, products: A::Set) -> Result<A::Set> {
        match &self.suspension {
            Some(sides) if self.question.relation == Relation::IoFailures => {
                refusing_too_much(self.algebra, sides, state, self.subsets.members(subset), products)
            }
            _ => Ok(A::NONE),
        }
    }

    /// Those of `products` in which no member of `subset` shows what `state` shows.
    #[inline]
    fn unmatched(&mut self, state: State, subset: Subset, products: A::Set) -> Result<A::Set> {
        let [implementation, specification] = self.question.graphs;
        let own = implementation.edges(state);
        let hiding = match self.decoration {
            Decoration::Completion => own,
            _ if self.weak => implementation.silent(state),
            _ => &[],
        };
        let hidden = menus::enabling(self.algebra, hiding)?;
        let mut open = self.algebra.minus(products, hidden)?;
        for &(other, there) in self.subsets.members(subset) {
            if open == A::NONE {
                break;
            }
            // Starting from the open products keeps the sets small, unless they are of the other copy.
            let there = if A::POINTWISE { self.algebra.and(there, open)? } else { there };
            let matched = matching(self.algebra, self.decoration, there, own, specification.edges(other))?;
            let matched = self.algebra.some(matched)?;
            open = self.algebra.minus(open, matched)?;
        }
        Ok(open)
    }

    #[inline]
    fn expand(&mut self, at: u32, state: State, subset: Subset, products: A::Set) -> Result<()> {
        for edge in self.question.graphs[0].edges(state) {
            let mut moving = self.algebra.and(products, self.algebra.guard(edge.guard))?;
            if moving == A::NONE {
                continue;
            }
            if self.weak && edge.label == TAU {
                if self.goal != Goal::ShortestFailure {
                    self.reach(edge.target, subset, moving, (at, TAU))?;
                }
                continue;
            }
            let kind = self.question.actions[edge.label as usize].kind();
            if self.question.relation == Relation::Uioco && kind == ActionKind::Input {
                moving = self.specified(subset, edge.label, moving)?;
            }
            let (next, followed) = self.subsets.advance(self.algebra, subset, edge.label, moving)?;
            let obliged = if self.question.relation.leaves_open(kind) { followed } else { moving };
            self.step(edge.target, next, [obliged, followed], (at, edge.label))?;
        }
        self.observe_quiescence(at, state, subset, products)?;
        Ok(())
    }

    /// IMPL steps in the products `obliged`, and SPEC follows in those of them that are `followed`.
    #[inline]
    fn step(
        &mut self,
        target: State,
        next: Subset,
        [obliged, followed]: [A::Set; 2],
        from: Step,
    ) -> Result<()> {
        if followed != A::NONE {
            self.reach(target, next, followed, from)?;
        }
        if followed != obliged {
            // The failure waits its turn, since a shorter one may still be in the queue.
            let (lost, empty) = (self.algebra.minus(obliged, followed)?, self.subsets.empty());
            self.antichain.arrive(self.algebra, &mut self.subsets, (target, empty), lost, from)?;
        }
        Ok(())
    }

    #[inline]
    fn reach(&mut self, state: State, subset: Subset, products: A::Set, from: Step) -> Result<()> {
        let new = self.antichain.arrive(self.algebra, &mut self.subsets, (state, subset), products, from)?;
        if let Some(at) = new
            && self.weak
            && self.goal == Goal::ShortestFailure
        {
            self.follow_tau(at, subset, products)?;
        }
        Ok(())
    }

    /// `tau` steps make no trace longer, so their nodes must be queued before any deeper one.
    fn follow_tau(&mut self, first: u32, subset: Subset, product: A::Set) -> Result<()> {
        self.unclosed.push(first);
        while let Some(at) = self.unclosed.pop() {
            for edge in self.question.graphs[0].silent(self.antichain.nodes[at as usize].state) {
                if self.algebra.meet(product, self.algebra.guard(edge.guard))? {
                    let place = (edge.target, subset);
                    self.unclosed.extend(self.antichain.arrive(
                        self.algebra,
                        &mut self.subsets,
                        place,
                        product,
                        (at, TAU),
                    )?);
                }
            }
        }
        Ok(())
    }

    /// Those of `products` in which each stable member of `subset` enables `input`.
    fn specified(&mut self, subset: Subset, input: Label, mut products: A::Set) -> Result<A::Set> {
        let graph = self.question.graphs[1];
        for &(state, there) in self.subsets.members(subset) {
            let excused = menus::enabling(
                self.algebra,
                graph.silent(state).iter().chain(graph.labelled(state, input)),
            )?;
            let refusing = self.algebra.minus(there, excused)?;
            products = self.algebra.minus(products, refusing)?;
        }
        Ok(products)
    }

    /// Takes the step of observing that no output comes, if the relation sees that.
    #[inline]
    fn observe_quiescence(&mut self, at: u32, state: State, subset: Subset, products: A::Set) -> Result<()> {
        let Some([implementation, specification]) = &self.suspension else { return Ok(()) };
        let quiescent = implementation.quiescent(self.algebra, state, products)?;
        if quiescent != A::NONE {
            let still = self.subsets.filter(self.algebra, subset, |algebra, member, there| {
                specification.quiescent(algebra, member, there)
            })?;
            let (next, followed) = self.subsets.narrow(self.algebra, still, quiescent)?;
            self.step(state, next, [quiescent, followed], (at, QUIESCENCE))?;
        }
        Ok(())
    }
}

/// Those of `products` in which a SPEC state with the edges `other` can show what IMPL's `own` do.
#[inline]
fn matching<A: Algebra>(
    algebra: &mut A,
    decoration: Decoration,
    products: A::Set,
    own: &[Edge<A::Guard>],
    other: &[Edge<A::Guard>],
) -> Result<A::Set> {
    match decoration {
        Decoration::Readies => menus::alike(algebra, products, other, own),
        _ => menus::within(algebra, products, other, own),
    }
}
