//! Covering a family in rounds: choose a set of products, tour what all of them can do, and cross off
//! what those tests cover in any product. No product is ever enumerated.
//!
//! Each round chooses products that agree on all guards along a way to an item that is left for them. So
//! its tour covers that item in them, and fewer goals are left after every round. Tours never race, and
//! leave to [`Rounds::short_tests`] what they cannot cover for that reason.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use hashbrown::HashMap;

use super::nearest::NearestFirst;
use super::prune::Draft;
use super::tour_graph::TourGraph;
use crate::features::{Set, Space};
use crate::suite::cover::hits::Hit;
use crate::suite::cover::items::ItemId;
use crate::suite::cover::pacing::Pacing;
use crate::suite::cover::survey::Survey;
use crate::suite::postman::Postman;
use crate::suite::script::Script;
use crate::{Limit, Result, tuning};

/// How a round chooses its products.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    /// One rich product, for a few long tests.
    Narrow,
    /// As that, but from the items in a random order.
    Shuffled,
    /// As many products as can share a way to the most widespread item, for tests that apply widely.
    Broad,
}

pub(super) struct Rounds<'a> {
    pub survey: Survey<'a>,
    pub space: Space<'a>,
    /// By item: the products in which it should be covered.
    pub goals: Vec<Set>,
    /// By item: those of them in which that takes no race.
    pub race_free_goals: Vec<Set>,
    /// Whether in each of its products, or in just one.
    pub each: bool,
    pub max_length: Option<usize>,
    pub random: Rng,
    /// The arcs that all rounds so far have had.
    pub work: usize,
    /// For each set, the share of all assignments that it has.
    pub densities: HashMap<Set, f64>,
}

/// What a series of rounds has yet to cover, and how it goes about that.
pub(super) struct Agenda {
    /// By item: the products in which it is still to be covered.
    pub left: Vec<Set>,
    strategy: Strategy,
    pacing: Pacing,
    /// For [`Strategy::Broad`], each item that is left, under a rank that may be too high by now.
    queue: BinaryHeap<(u64, Reverse<ItemId>)>,
}

impl Rounds<'_> {
    /// The script, with what it contributes to the goals when it runs on `products`. That is nothing if it
    /// races, so that it cannot take the place of a test that a correct system passes.
    pub fn draft(&mut self, script: Script, products: Set) -> Result<Draft> {
        let hits = if self.races(&script)? { Vec::new() } else { self.hits(&script, products)? };
        Ok(Draft::new(script, hits))
    }

    /// What `script` covers of the goals when it runs on `products`.
    pub fn hits(&mut self, script: &Script, products: Set) -> Result<Vec<Hit>> {
        let Survey { family, items, .. } = &mut self.survey;
        let mut hits = items.hits(family, &mut self.space, script, products)?;
        let mut gains = HashMap::new();
        for hit in &mut hits {
            let (covered, goal) = (hit.products, self.goals[hit.item.index()]);
            if !gains.contains_key(&(covered, goal)) {
                let gain = match self.space.meet(covered, goal)? {
                    false => Set::FALSE,
                    true if self.each => self.space.and(covered, goal)?,
                    true => Set::TRUE,
                };
                gains.insert((covered, goal), gain);
            }
            hit.products = gains[&(covered, goal)];
        }
        hits.retain(|hit| hit.products != Set::FALSE);
        Ok(hits)
    }

    /// `drafts` and as many more as the race-free goals need, unless the new ones take over `budget` steps.
    pub fn complete(
        &mut self,
        mut drafts: Vec<Draft>,
        strategy: Strategy,
        budget: usize,
    ) -> Result<Option<Vec<Draft>>> {
        let mut agenda = self.agenda(self.race_free_goals.clone(), &drafts, strategy, self.survey.pacing)?;
        let mut steps = 0;
        for round in 1..=Limit::Tours.most() {
            let Some(tour_graph) = self.next_round(&mut agenda)? else { return Ok(Some(drafts)) };
            let mut has_gained = false;
            for script in self.tour(&tour_graph, round)? {
                let script = self.avoiding_races(script, tour_graph.products)?;
                steps += script.moves.len() + 1;
                let draft = self.draft(script, self.space.scope())?;
                has_gained |= self.cross_off(&mut agenda.left, &draft)?;
                drafts.push(draft);
            }
            if !has_gained {
                self.give_up(&mut agenda, tour_graph.products)?;
            }
            self.survey.family.explorer.limits().check_states(steps)?;
            if steps > budget {
                return Ok(None);
            }
        }
        Err(Limit::Tours.reached())
    }

    fn tour(&mut self, tour_graph: &TourGraph, round: usize) -> Result<Vec<Script>> {
        let (graph, limits) = (&tour_graph.graph, self.survey.family.explorer.limits());
        let effort = tuning::EFFORT_FOR_SHORTER_TOURS.saturating_sub(self.work) / round.saturating_mul(round);
        self.work += graph.arcs.len() + effort / 4;
        let longest = self.max_length.map(|steps| steps.saturating_add(1));
        let tour = Postman { graph, longest, effort, random: &mut self.random, limits }.tour()?;
        Ok(tour_graph.scripts(self.survey.graph(), &tour))
    }

    /// The agenda for those of `goals` that `drafts` leave.
    pub fn agenda(
        &mut self,
        goals: Vec<Set>,
        drafts: &[Draft],
        strategy: Strategy,
        pacing: Pacing,
    ) -> Result<Agenda> {
        let (mut left, mut queue) = (goals, BinaryHeap::new());
        for draft in drafts {
            self.cross_off(&mut left, draft)?;
        }
        if strategy == Strategy::Broad {
            queue.extend(self.survey.items.ids().map(|item| (self.rank(left[item.index()]), Reverse(item))));
        }
        Ok(Agenda { left, strategy, pacing, queue })
    }

    /// The graph of the next round, unless nothing is left.
    pub fn next_round(&mut self, agenda: &mut Agenda) -> Result<Option<TourGraph>> {
        match agenda.strategy {
            Strategy::Broad => self.broad(agenda),
            Strategy::Narrow | Strategy::Shuffled => self.narrow(agenda),
        }
    }

    /// Takes what `draft` covers out of `left`, and says whether there was any of that.
    pub fn cross_off(&mut self, left: &mut [Set], draft: &Draft) -> Result<bool> {
        let mut has_gained = false;
        for hit in &draft.hits {
            let before = left[hit.item.index()];
            let rest = self.space.minus(before, hit.products)?;
            left[hit.item.index()] = if self.space.is_empty(rest)? { Set::FALSE } else { rest };
            has_gained |= rest != before;
        }
        Ok(has_gained)
    }

    /// Drops the items for which `products` were chosen, after a round that has gained nothing. That happens
    /// where waiting for quiescence makes a test too long, or loses the run that has its item.
    pub fn give_up(&mut self, agenda: &mut Agenda, products: Set) -> Result<()> {
        for left in agenda.left.iter_mut().filter(|left| **left != Set::FALSE) {
            if self.space.is_subset(products, *left)? {
                *left = Set::FALSE;
            }
        }
        Ok(())
    }

    /// Some of `products` that agree on every guard, and enable many.
    fn settled(&mut self, products: Set) -> Result<Set> {
        let guards = self.survey.family.guards().iter().chain(self.survey.items.presences());
        self.space.narrow_greedily(products, guards.copied())
    }

    fn narrow(&mut self, agenda: &Agenda) -> Result<Option<TourGraph>> {
        let Agenda { left, strategy, pacing, .. } = agenda;
        // For each set, how many items are left for just those products, and the first of them.
        let mut groups = HashMap::<Set, (usize, usize)>::new();
        for (item, &set) in left.iter().enumerate().filter(|&(_, &set)| set != Set::FALSE) {
            let (size, _) = groups.entry(set).or_insert((0, item));
            *size += 1;
        }
        if groups.is_empty() {
            return Ok(None);
        }
        let mut sets = Vec::from_iter(groups.keys().copied());
        sets.sort_by_cached_key(|set| {
            let (size, first) = groups[set];
            (Reverse(size), first)
        });
        if *strategy == Strategy::Shuffled {
            self.random.shuffle(&mut sets);
        }
        let scope = self.space.scope();
        let products = self.space.narrow_greedily(scope, sets)?;
        let products = self.settled(products)?;
        let is_wanted = |item: ItemId| left[item.index()] != Set::FALSE;
        TourGraph::new(&self.survey, &mut self.space, products, *pacing, &is_wanted).map(Some)
    }

    fn broad(&mut self, agenda: &mut Agenda) -> Result<Option<TourGraph>> {
        let Agenda { left, pacing, queue, .. } = agenda;
        let seed = loop {
            let Some((rank, Reverse(item))) = queue.pop() else { return Ok(None) };
            let now = self.rank(left[item.index()]);
            if left[item.index()] != Set::FALSE {
                queue.push((now, Reverse(item)));
                if now == rank {
                    break item;
                }
            }
        };
        let lacking = left[seed.index()];
        let products = self.sharing_a_way(seed, lacking, *pacing)?;
        // Items that these products would only cover in part wait for rounds of their own.
        let mut fits: HashMap<_, _> = HashMap::from([(lacking, true), (Set::FALSE, false)]);
        for &set in &*left {
            if !fits.contains_key(&set) {
                fits.insert(set, self.space.is_subset(set, products)?);
            }
        }
        let is_wanted = |item: ItemId| fits[&left[item.index()]];
        TourGraph::new(&self.survey, &mut self.space, products, *pacing, &is_wanted).map(Some)
    }

    /// Many of `products` that have one way to `item` in common.
    fn sharing_a_way(&mut self, item: ItemId, products: Set, pacing: Pacing) -> Result<Set> {
        // By guard: whether some of the products lack it.
        let mut narrows = Vec::new();
        for &guard in self.survey.family.guards() {
            narrows.push(self.space.meet(products, !guard)?);
        }
        let alike = self.settled(products)?;
        if alike == products {
            return Ok(products);
        }
        let (survey, space) = (&self.survey, &mut self.space);
        let graph = TourGraph::new(survey, space, alike, pacing, &|other| other == item)?;
        // One race weighs more than all the steps of a path that leave products behind.
        let penalty = |arc| {
            let guard = graph.transition(arc).map(|step| survey.graph().transition(step).guard);
            let is_narrowing = guard.is_some_and(|guard| narrows[guard.index()]);
            usize::from(graph.is_race(arc)) * graph.graph.node_count() + usize::from(is_narrowing)
        };
        let mut path = NearestFirst::new(&graph.graph, penalty).next_path();
        if self.max_length.is_some_and(|steps| graph.graph.cost(&path) > steps.saturating_add(1)) {
            path = NearestFirst::new(&graph.graph, |_| 0).next_path();
        }
        let conditions =
            path.into_iter().map(|arc| graph.condition(survey, space, arc)).collect::<Result<_>>()?;
        let way = self.space.bdd.all(conditions)?;
        self.space.and(products, way)
    }

    /// Orders sets by their size.
    fn rank(&mut self, set: Set) -> u64 {
        self.density(set).to_bits()
    }

    fn density(&mut self, set: Set) -> f64 {
        if set.is_constant() {
            return f64::from(set == Set::TRUE);
        }
        if let Some(&known) = self.densities.get(&set) {
            return known;
        }
        let (low, high) = self.space.bdd.branches(set, self.space.bdd.top(set));
        let density = f64::midpoint(self.density(low), self.density(high));
        self.densities.insert(set, density);
        density
    }
}
