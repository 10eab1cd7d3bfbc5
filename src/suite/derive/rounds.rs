//! Covering a family in rounds: choose a set of products, tour what all of them can do, and strike
//! off what those tests cover in any product. No product is ever enumerated.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use hashbrown::HashMap;

use super::arena::Arena;
use super::prune::Draft;
use crate::features::{Set, Space};
use crate::suite::cover::items::{ItemId, Items};
use crate::suite::postman::Postman;
use crate::suite::script::Script;
use crate::suite::symbolic::Walker;
use crate::{Limit, Result};

/// About how many arcs the first round may look at to shorten its tour. Later ones get less.
const EFFORT: usize = 1_000_000;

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

pub(super) struct Rounds<'r, 'a> {
    pub walker: &'r Walker<'r>,
    pub space: &'r mut Space<'a>,
    pub items: &'r Items,
    /// By item: the products in which it should be covered.
    pub goals: &'r [Set],
    /// Whether in each of those, or in just one.
    pub each: bool,
    pub max_length: Option<usize>,
    pub random: Rng,
    /// The arcs that all rounds so far have had.
    pub work: usize,
    pub densities: HashMap<Set, f64>,
}

impl Rounds<'_, '_> {
    /// The script, with what it contributes to the goals when it runs on `products`.
    pub fn draft(&mut self, script: Script, products: Set) -> Result<Draft> {
        let mut hits = self.items.hits(self.walker, self.space, &script, products)?;
        let mut useful = HashMap::new();
        for hit in &mut hits {
            let sets = (hit.products, self.goals[hit.item.index()]);
            if !useful.contains_key(&sets) {
                let gain = match self.space.meet(sets.0, sets.1)? {
                    false => Set::FALSE,
                    true if self.each => self.space.and(sets.0, sets.1)?,
                    true => Set::TRUE,
                };
                useful.insert(sets, gain);
            }
            hit.products = useful[&sets];
        }
        hits.retain(|hit| hit.products != Set::FALSE);
        Ok(Draft::new(script, hits))
    }

    /// `drafts` and as many more as the goals need, unless the new ones take over `budget` steps.
    pub fn complete(
        &mut self,
        mut drafts: Vec<Draft>,
        strategy: Strategy,
        budget: usize,
    ) -> Result<Option<Vec<Draft>>> {
        let mut left = self.goals.to_vec();
        drafts.iter().try_for_each(|draft| self.strike(&mut left, draft))?;
        let open = self.items.ids().filter(|_| strategy == Strategy::Broad);
        let mut queue: BinaryHeap<_> =
            open.map(|item| (self.rank(left[item.index()]), Reverse(item))).collect();
        let mut steps = 0;
        for round in 1..=Limit::Tours.most() {
            let arena = match strategy {
                Strategy::Broad => self.broad(&left, &mut queue)?,
                _ => self.narrow(&left, strategy == Strategy::Shuffled)?,
            };
            let Some(arena) = arena else { return Ok(Some(drafts)) };
            for script in self.tour(&arena, round)? {
                steps += script.moves.len() + 1;
                let draft = self.draft(script, self.space.scope())?;
                self.strike(&mut left, &draft)?;
                drafts.push(draft);
            }
            self.walker.limits.check_states(steps)?;
            if steps > budget {
                return Ok(None);
            }
        }
        Err(Limit::Tours.reached())
    }

    fn tour(&mut self, arena: &Arena, round: usize) -> Result<Vec<Script>> {
        let (graph, limits) = (&arena.graph, &self.walker.limits);
        let effort = EFFORT.saturating_sub(self.work) / round.saturating_mul(round);
        self.work += graph.arcs.len() + effort / 4;
        let longest = self.max_length.map(|steps| steps.saturating_add(1));
        let tour = Postman { graph, longest, effort, random: &mut self.random, limits }.tour()?;
        Ok(arena.scripts(self.walker, &tour))
    }

    fn strike(&mut self, left: &mut [Set], draft: &Draft) -> Result<()> {
        for hit in &draft.hits {
            let rest = self.space.minus(left[hit.item.index()], hit.products)?;
            left[hit.item.index()] = if self.space.is_empty(rest)? { Set::FALSE } else { rest };
        }
        Ok(())
    }

    /// Narrows `products` to those in each of `sets`, for as long as some remain.
    fn squeeze(&mut self, mut products: Set, sets: impl IntoIterator<Item = Set>) -> Result<Set> {
        for set in sets {
            if self.space.meet(products, set)? {
                products = self.space.and(products, set)?;
            }
        }
        Ok(products)
    }

    /// Some of `products` that agree on every guard, and enable many.
    fn settled(&mut self, products: Set) -> Result<Set> {
        let guards = &self.walker.guards;
        self.squeeze(products, guards.iter().copied())
    }

    fn narrow(&mut self, left: &[Set], shuffled: bool) -> Result<Option<Arena>> {
        let mut groups = HashMap::<Set, (usize, usize)>::new();
        for (at, &set) in left.iter().enumerate().filter(|entry| *entry.1 != Set::FALSE) {
            groups.entry(set).or_insert((0, at)).0 += 1;
        }
        let mut order: Vec<_> =
            groups.into_iter().map(|(set, (size, first))| (Reverse(size), first, set)).collect();
        order.sort_unstable();
        if shuffled {
            self.random.shuffle(&mut order);
        }
        if order.is_empty() {
            return Ok(None);
        }
        let products = self.squeeze(self.space.scope(), order.iter().map(|group| group.2))?;
        let products = self.settled(products)?;
        Arena::new(self.walker, self.items, self.space, products, &|item| left[item.index()] != Set::FALSE)
            .map(Some)
    }

    fn broad(
        &mut self,
        left: &[Set],
        queue: &mut BinaryHeap<(u64, Reverse<ItemId>)>,
    ) -> Result<Option<Arena>> {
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
        let products = self.sharing_a_way(seed, lacking)?;
        // Items that these products would only cover in part wait for rounds of their own.
        let mut fits: HashMap<_, _> = HashMap::from([(lacking, true), (Set::FALSE, false)]);
        for &set in left {
            if !fits.contains_key(&set) {
                fits.insert(set, self.space.is_subset(set, products)?);
            }
        }
        Arena::new(self.walker, self.items, self.space, products, &|item| fits[&left[item.index()]]).map(Some)
    }

    /// Many of `products` that have one way to `item` in common.
    fn sharing_a_way(&mut self, item: ItemId, products: Set) -> Result<Set> {
        let (walker, mut narrows) = (self.walker, Vec::new());
        for &guard in &walker.guards {
            narrows.push(self.space.meet(products, !guard)?);
        }
        let one = self.settled(products)?;
        if one == products {
            return Ok(one);
        }
        let arena = Arena::new(walker, self.items, self.space, one, &|other| other == item)?;
        let mut path = arena.path_to_item(|step| narrows[walker.model.transition(step).guard.index()]);
        if self.max_length.is_some_and(|steps| arena.graph.cost(&path) > steps.saturating_add(1)) {
            path = arena.path_to_item(|_| false);
        }
        let conditions =
            path.into_iter().map(|arc| arena.condition(walker, self.space, arc)).collect::<Result<_>>()?;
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
