//! Inclusion of decorated traces, ioco and io-failures: one search over *nodes*, each an IMPL state with
//! the subset of SPEC states that the same observation leads to.
//!
//! The invariant: a product is in a node only if, after some observation, IMPL can be in the node's state
//! and SPEC in just the states of its subset. That holds at the start, and each step of IMPL keeps it, since
//! the subset follows the same step. So a product that fails at a node really fails. Conversely, every step
//! from a visited node arrives at a node that is visited or covered, so no failure is missed.
//!
//! On demand, a visit first expands the node's states, and only then closes its subset under `tau`.
//! SPEC's livelocks and divergences follow from that closure. IMPL is never closed, since its closure may
//! be its whole state space. Its livelocks and divergences are looked for among the states that have been
//! expanded, now and then and at the end, and their nodes are visited again. Learning of them late is
//! sound, because they only add to what IMPL can show.

use hashbrown::{HashMap, HashSet};

use super::algebra::Algebra;
use super::antichain::{Antichain, Step};
use super::cycles::{Cycles, Endless};
use super::graph::{ABSENT, Edge, Label, State, TAU};
use super::guide::Guide;
use super::lts::Lts;
use super::subsets::{EMPTY, Member, Subset, Subsets};
use super::suspension::{Side, refusing_too_much};
use super::{Question, check_size, menus};
use crate::Result;
use crate::model::agenda::ranks;
use crate::model::{Action, ActionKind};
use crate::refine::relation::Decoration;
use crate::refine::{Relation, evidence};
use crate::tuning::{GUIDED_VISITS, NODES_IN_CACHE, PREFETCHED_NODES};

/// The label of observing that no output comes.
pub(crate) const QUIESCENCE: Label = Label::MAX;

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
    /// The states of the whole run, `tau` steps included, and those on the `tau` cycles that it may rest on.
    pub states: Vec<State>,
    pub fault: Fault,
}

impl Path {
    /// The visible steps, given the actions by label.
    pub fn trace(&self, actions: &[Action]) -> Vec<Action> {
        let action = |&label: &Label| match label {
            QUIESCENCE => Action::new(evidence::QUIESCENCE),
            _ => actions[label as usize].clone(),
        };
        self.labels.iter().map(action).collect()
    }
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
    unclosed: Vec<u32>,
    pub judge: Option<Judge<'a, A>>,
    /// The search gives up once it has stored this much.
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
            unclosed: Vec::new(),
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
            check_size(self.question.limits, nodes, self.antichain.bytes() + self.subsets.bytes())?;
            if nodes + self.subsets.stored() / 8 > self.budget {
                return Ok(None);
            }
            if !G::ON_DEMAND && self.visits.is_multiple_of(PREFETCHED_NODES) && nodes > NODES_IN_CACHE {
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
            return Ok(self.antichain.pop());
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
        if let Some(next) = self.antichain.pop() {
            return Ok(Some(next));
        }
        self.revisit_new_cycles()?;
        Ok(self.antichain.pop())
    }

    /// The cycles among the expanded states of one side.
    fn known_cycles(&mut self, graph: &G) -> Result<Cycles<A>> {
        let Question { actions, limits, .. } = self.question;
        match self.endless {
            Some(endless) => {
                Cycles::new(self.algebra, graph, endless, |label| G::kind(actions, label), limits)
            }
            None => Ok(Cycles::none()),
        }
    }

    /// Looks for IMPL's cycles anew, and queues the nodes of the states that turn out to be on one.
    fn revisit_new_cycles(&mut self) -> Result<()> {
        let cycles = self.known_cycles(self.question.graphs[0])?;
        if !cycles.is_empty() {
            for at in 0..self.antichain.nodes.len() {
                let state = self.antichain.nodes[at].state;
                let new = self.algebra.minus(cycles.at(state), self.cycles[0].at(state))?;
                self.antichain.revisit(self.algebra, at as u32, new)?;
            }
        }
        self.cycles[0] = cycles;
        Ok(())
    }

    /// Expands a state of IMPL, on demand.
    #[inline]
    fn expand_state(&mut self, state: State) -> Result<()> {
        if G::ON_DEMAND {
            self.question.graphs[0].expand(state)?;
            self.antichain.make_room(self.question.graphs[0].states());
        }
        Ok(())
    }

    /// Finds out, on demand, all that a visit reads of SPEC. Gives `subset` closed under `tau`, if the
    /// relation is weak.
    fn expand_subset(&mut self, mut subset: Subset, products: A::Set) -> Result<Subset> {
        let Question { graphs: [_, graph], actions, limits, .. } = self.question;
        subset = if self.weak {
            self.subsets.closure_in(self.algebra, subset, products)?
        } else {
            self.subsets.narrow(self.algebra, subset, products)?.0
        };
        let mut has_tau = false;
        for at in 0..self.subsets.members(subset).len() {
            let (member, _) = self.subsets.members(subset)[at];
            self.subsets.expand(member)?;
            has_tau |= !graph.silent(member).is_empty();
        }
        if let Some(endless) = self.endless
            && has_tau
            && self.analysed.insert(subset)
        {
            let region = Vec::from_iter(self.subsets.members(subset).iter().map(|&(member, _)| member));
            let kind = |label| G::kind(actions, label);
            self.cycles[1].extend(self.algebra, graph, &region, endless, kind, limits)?;
        }
        Ok(subset)
    }

    /// The products that have failed so far.
    pub fn failing(&self) -> A::Set {
        self.failing
    }

    /// Reads what the next nodes will need. Here the cache misses overlap; one by one they would not.
    fn warm_cache(&self) {
        let [own, other] = self.question.graphs;
        let mut rows = [[&[][..]; 2]; PREFETCHED_NODES];
        for (row, node) in rows.iter_mut().zip(self.antichain.upcoming(PREFETCHED_NODES)) {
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

    /// The run that failed, after a search in just one `product`.
    pub fn path(&mut self, product: A::Set) -> Result<Option<Path>> {
        let Some((mut at, fault)) = self.first_failure else { return Ok(None) };
        let last = self.antichain.nodes[at as usize].state;
        self.expand_state(last)?;
        let (mut labels, mut menus, mut states) = (Vec::new(), vec![self.menu(last, product)?], vec![last]);
        while let (parent, label) = self.antichain.nodes[at as usize].from
            && parent != ABSENT
        {
            let source = self.antichain.nodes[parent as usize].state;
            states.push(source);
            if !(self.weak && label == TAU) {
                labels.push(label);
                menus.push(self.menu(source, product)?);
            }
            at = parent;
        }
        labels.reverse();
        menus.reverse();
        states.extend(self.cycles[0].states());
        Ok(Some(Path { labels, menus, states, fault }))
    }

    /// What IMPL's `state` enables in `product`, in order.
    fn menu(&mut self, state: State, product: A::Set) -> Result<Vec<Label>> {
        let edges = self.question.graphs[0].edges(state).iter();
        let mut offers = Vec::from_iter(edges.map(|edge| (edge.label, self.algebra.guard(edge.guard))));
        offers.extend(self.cycles[0].offers(state));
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
        if subset == EMPTY {
            self.fail(at, Fault::Step, products, products)?;
            return Ok(());
        }
        if G::ON_DEMAND {
            self.expand_state(state)?;
            subset = self.expand_subset(subset, products)?;
            if let Some(guide) = &mut self.guide {
                guide.leave(state, self.question.graphs[0]);
            }
        }
        let members = self.subsets.members(subset);
        if self.question.reflexive
            && !self.question.relation.sees_quiescence()
            && members.binary_search_by_key(&state, |member| member.0).is_ok()
        {
            return Ok(());
        }
        if let Some(judge) = &mut self.judge
            && !judge(state, members)?
        {
            products = self.fail(at, Fault::Menu, products, products)?;
        }
        match self.endless {
            Some(Endless::Divergence) => {
                // Once SPEC can diverge, anything is allowed.
                let free = self.spec_diverges(subset)?;
                products = self.algebra.minus(products, free)?;
                let diverging = self.algebra.and(products, self.cycles[0].at(state))?;
                products = self.fail(at, Fault::Divergence, diverging, products)?;
            }
            Some(Endless::Hang) => {
                let hanging = self.hanging_alone(state, subset, products)?;
                products = self.fail(at, Fault::Divergence, hanging, products)?;
            }
            Some(Endless::Livelock) => {
                let (sides, members) =
                    (Side::both(&self.question, &self.cycles), self.subsets.members(subset));
                let refusing = refusing_too_much(self.algebra, &sides, state, members, products)?;
                products = self.fail(at, Fault::Menu, refusing, products)?;
            }
            None => {}
        }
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
            self.follow_edges(at, state, subset, products)?;
        }
        Ok(())
    }

    /// The products in which some member of `subset` can diverge.
    fn spec_diverges(&mut self, subset: Subset) -> Result<A::Set> {
        if self.cycles[1].is_empty() {
            return Ok(A::NONE);
        }
        if let Some(&known) = self.spec_diverges.get(&subset) {
            return Ok(known);
        }
        let mut products = A::NONE;
        for &(member, there) in self.subsets.members(subset) {
            let diverging = self.algebra.and(there, self.cycles[1].at(member))?;
            products = self.algebra.or(products, diverging)?;
        }
        self.spec_diverges.insert(subset, products);
        Ok(products)
    }

    /// Those of `products` in which `state` hangs and no member of `subset` does.
    fn hanging_alone(&mut self, state: State, subset: Subset, products: A::Set) -> Result<A::Set> {
        let mut alone = self.algebra.and(products, self.cycles[0].at(state))?;
        for &(member, there) in self.subsets.members(subset) {
            if alone == A::NONE {
                break;
            }
            let also = self.algebra.and(there, self.cycles[1].at(member))?;
            let also = self.algebra.some(also)?;
            alone = self.algebra.minus(alone, also)?;
        }
        Ok(alone)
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
    fn follow_edges(&mut self, at: u32, state: State, subset: Subset, products: A::Set) -> Result<()> {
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
            let kind = G::kind(self.question.actions, edge.label);
            if self.question.relation == Relation::Uioco && kind == ActionKind::Input {
                moving = self.specified(subset, edge.label, moving)?;
            }
            let (next, followed) = self.subsets.advance(self.algebra, subset, edge.label, moving)?;
            let obliged = if self.question.relation.leaves_open(kind) { followed } else { moving };
            self.step(edge.target, next, [obliged, followed], (at, edge.label))?;
        }
        if self.question.relation.sees_quiescence() {
            self.observe_quiescence(at, state, subset, products)?;
        }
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
            let lost = self.algebra.minus(obliged, followed)?;
            let node = self.antichain.arrive(self.algebra, &mut self.subsets, (target, EMPTY), lost, from)?;
            // The failure usually waits its turn, since a shorter one may still be in the queue. On demand,
            // a limit could come first.
            if let Some(at) = node
                && G::ON_DEMAND
                && self.goal != Goal::ShortestFailure
            {
                self.fail(at, Fault::Step, lost, lost)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn reach(&mut self, state: State, subset: Subset, products: A::Set, from: Step) -> Result<()> {
        let node = self.antichain.arrive(self.algebra, &mut self.subsets, (state, subset), products, from)?;
        let Some(at) = node else { return Ok(()) };
        if self.weak && self.goal == Goal::ShortestFailure {
            self.follow_tau(at, subset, products)?;
        }
        if G::ON_DEMAND
            && let Some(guide) = &mut self.guide
        {
            guide.add(at, state, subset, self.question.graphs);
        }
        Ok(())
    }

    /// `tau` steps make no trace longer, so their nodes must be queued before any deeper one.
    fn follow_tau(&mut self, first: u32, subset: Subset, product: A::Set) -> Result<()> {
        self.unclosed.push(first);
        while let Some(at) = self.unclosed.pop() {
            let state = self.antichain.nodes[at as usize].state;
            self.expand_state(state)?;
            for edge in self.question.graphs[0].silent(state) {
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

    /// Takes the step of observing that no output comes.
    #[inline]
    fn observe_quiescence(&mut self, at: u32, state: State, subset: Subset, products: A::Set) -> Result<()> {
        let [implementation, specification] = Side::both(&self.question, &self.cycles);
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
