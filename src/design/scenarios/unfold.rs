//! T1, the all-loops criterion: an acyclic graph whose paths are exactly the scenarios.
//!
//! A state is a marking and the repeats of each loop that can still be taken. Products stay out of
//! it: each state knows the products that can finish from it, so no search meets a dead end.

use std::collections::VecDeque;

use hashbrown::HashMap;
use num_bigint::BigUint;

use crate::design::activity::Activity;
use crate::design::activity::tokens::{Event, Game, Marking};
use crate::features::{Set, Space};
use crate::{Limit, Limits, Result};

/// Totals are given up once they have told this many more sets of products apart than there are states.
const TOTALS_BUDGET: usize = 300_000;

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub event: Event,
    pub target: usize,
    pub guard: Set,
}

/// The first state is the start, and one with no moves is an end.
pub(super) struct Unfolding<'a> {
    pub activity: &'a Activity,
    /// Only those that some product takes on its way to an end.
    pub moves: Vec<Vec<Move>>,
    /// Every move leads to a later state of these.
    pub order: Vec<usize>,
    finishing: Vec<Set>,
    /// The products that have a scenario, if there are any.
    pub products: Option<Set>,
}

/// A path, as the position of its move in each state that has several.
pub(super) type Choices = Vec<u32>;

/// Sums over paths: their number, their probabilities, and their risks.
#[derive(Clone, Default)]
pub(super) struct Totals {
    pub paths: BigUint,
    probability: f64,
    pub risk: f64,
}

type State = (Marking, Vec<(usize, usize)>);

pub(super) struct Rules<'a, 'g> {
    pub game: &'g Game<'a>,
    pub guards: &'g [Set],
    pub endless: &'g HashMap<usize, Set>,
    pub loops: usize,
}

impl Rules<'_, '_> {
    fn successors(&self, (marking, repeats): &State, space: &mut Space) -> Result<Vec<(Event, Set, State)>> {
        let (Game { activity, shape, .. }, mut all, mut spent) = (self.game, Vec::new(), Vec::new());
        for (event, next) in self.game.moves(marking)? {
            let (mut repeats, mut guard) = (repeats.clone(), Set::TRUE);
            if let Event::Edge(edge) = event {
                guard = self.guards[edge];
                if shape.closes[edge] {
                    let at = repeats.binary_search_by_key(&edge, |(edge, _)| *edge).unwrap_or_else(|at| {
                        repeats.insert(at, (edge, 0));
                        at
                    });
                    repeats[at].1 += 1;
                    if repeats[at].1 > self.loops {
                        spent.push(edge);
                        continue;
                    }
                }
            }
            let stage = self.game.stage(&next);
            repeats.retain(|&(edge, _)| shape.stages[activity.edges[edge].source] >= stage);
            if guard != Set::FALSE {
                all.push((event, guard, (next, repeats)));
            }
        }
        // A product that is left with nothing but an endless loop's repeat stops here.
        for edge in spent {
            let open = space.bdd.any(all.iter().map(|(_, guard, _)| *guard).collect())?;
            let trapped = space.and(self.guards[edge], self.endless[&activity.edges[edge].target])?;
            let guard = space.minus(trapped, open)?;
            if guard != Set::FALSE {
                all.push((Event::Cut(edge), guard, (Marking::ended(), Vec::new())));
            }
        }
        Ok(all)
    }
}

impl<'a> Unfolding<'a> {
    pub fn new(rules: &Rules<'a, '_>, scope: Set, space: &mut Space, limits: &Limits) -> Result<Self> {
        let start: State = (Marking::start(), Vec::new());
        let (mut numbers, mut queue) = (HashMap::<_, _>::from([(start.clone(), 0)]), VecDeque::from([start]));
        let (mut moves, mut finishing, mut waiting) = (Vec::new(), Vec::new(), vec![0_usize]);
        let mut size = 0;
        while let Some(state) = queue.pop_front() {
            limits.tick(moves.len()).and(limits.check_states(moves.len()))?;
            let mut own = Vec::new();
            for (event, guard, next) in rules.successors(&state, space)? {
                // A state with many flows or loops takes the memory of several.
                Limit::ScenarioStates.spend(&mut size, 1 + (next.0.flows() + next.1.len()) / 8)?;
                let target = *numbers.entry(next).or_insert_with_key(|next| {
                    queue.push_back(next.clone());
                    waiting.push(0);
                    waiting.len() - 1
                });
                waiting[target] += 1;
                own.push(Move { event, target, guard });
            }
            own.shrink_to_fit();
            moves.push(own);
            finishing.push(if state.0.is_over() { Set::TRUE } else { Set::FALSE });
        }
        let mut order = vec![0];
        for at in 0..moves.len() {
            for step in &moves[order[at]] {
                waiting[step.target] -= 1;
                if waiting[step.target] == 0 {
                    order.push(step.target);
                }
            }
        }
        for &state in order.iter().rev() {
            for step in &moves[state] {
                let through = space.and(step.guard, finishing[step.target])?;
                finishing[state] = space.or(finishing[state], through)?;
            }
        }
        let products = Some(space.and(scope, finishing[0])?);
        let mut unfolding = Self { activity: rules.game.activity, moves, order, finishing, products };
        unfolding.prune(space)?;
        Ok(unfolding)
    }

    fn prune(&mut self, space: &mut Space) -> Result<()> {
        let mut reached = vec![None; self.moves.len()];
        if space.is_empty(self.products.unwrap_or(Set::FALSE))? {
            self.products = None;
        }
        reached[0] = self.products;
        for &state in &self.order {
            let mut kept = Vec::new();
            for &step in &self.moves[state] {
                let Some(products) = reached[state] else { break };
                if let Some(going) = self.narrowed(products, step, space)? {
                    reached[step.target] = Some(space.or(reached[step.target].unwrap_or(Set::FALSE), going)?);
                    kept.push(step);
                }
            }
            self.moves[state] = kept;
        }
        self.order.retain(|&state| reached[state].is_some());
        Ok(())
    }

    /// Those of `products`, which are some, that take `step` and can then finish, if there are any.
    pub fn narrowed(&self, products: Set, step: Move, space: &mut Space) -> Result<Option<Set>> {
        let taking = space.and(products, step.guard)?;
        let going = space.and(taking, self.finishing[step.target])?;
        Ok((going == products || !space.is_empty(going)?).then_some(going))
    }

    /// The moves of a path.
    pub fn replay<'s>(&'s self, choices: &'s [u32]) -> impl Iterator<Item = Move> + 's {
        let (mut state, mut choices) = (0, choices.iter());
        std::iter::from_fn(move || {
            let moves = &self.moves[state];
            let step = *moves.get(if moves.len() > 1 { *choices.next()? as usize } else { 0 })?;
            state = step.target;
            Some(step)
        })
    }

    /// Every path, in diagram order.
    pub fn paths(&self, space: &mut Space, limits: &Limits) -> Result<Vec<Choices>> {
        let (mut paths, mut choices, mut size) = (Vec::new(), Choices::new(), 0);
        // Each beginning to go on with shares so many choices with the current one, and adds its own.
        let mut stack = Vec::from_iter(self.products.map(|all| (0, all, 0, None)));
        while let Some((state, products, shared, own)) = stack.pop() {
            limits.tick(paths.len())?;
            choices.truncate(shared);
            choices.extend(own);
            let state = self.next_choice(state);
            for (at, &step) in self.moves[state].iter().enumerate().rev() {
                if let Some(going) = self.narrowed(products, step, space)? {
                    stack.push((step.target, going, choices.len(), Some(at as u32)));
                }
            }
            if self.moves[state].is_empty() {
                Limit::ScenarioSteps.spend(&mut size, choices.len())?;
                paths.push(choices.clone());
            }
        }
        Ok(paths)
    }

    /// Whether there are more than `most` paths. Each beginning has one, so only the shortest are counted.
    pub fn has_more_than(&self, most: usize, space: &mut Space, limits: &Limits) -> Result<bool> {
        let (mut queue, mut ended) = (VecDeque::from_iter(self.products.map(|all| (0, all))), 0);
        for done in 0.. {
            limits.tick(done)?;
            let Some((state, products)) = queue.pop_front() else { break };
            let moves = &self.moves[self.next_choice(state)];
            ended += usize::from(moves.is_empty());
            for &step in moves {
                queue.extend(self.narrowed(products, step, space)?.map(|going| (step.target, going)));
            }
            if ended + queue.len() > most {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first state from `state` on that has several moves, or none. Whoever can finish gets there.
    fn next_choice(&self, mut state: usize) -> usize {
        while let [only] = self.moves[state][..] {
            state = only.target;
        }
        state
    }

    /// The totals over all paths, or `None` if products tell too many of their beginnings apart.
    pub fn totals(&self, space: &mut Space, limits: &Limits) -> Result<Option<Totals>> {
        // Each state's sums, by the products that get there. Lists keep the order of addition fixed.
        let mut sums = vec![Vec::<(Set, Totals)>::new(); self.moves.len()];
        let (mut slots, mut total) = (HashMap::new(), Totals::default());
        if let Some(all) = self.products {
            sums[0].push((all, Totals { paths: 1_u8.into(), probability: 1.0, risk: 0.0 }));
        }
        for (done, &state) in self.order.iter().enumerate() {
            limits.tick(done)?;
            for (products, sum) in std::mem::take(&mut sums[state]) {
                if self.moves[state].is_empty() {
                    total.add(&sum, (1.0, 0.0));
                }
                for &step in &self.moves[state] {
                    let Some(going) = self.narrowed(products, step, space)? else { continue };
                    let slot = *slots.entry((step.target, going)).or_insert_with(|| {
                        sums[step.target].push((going, Totals::default()));
                        sums[step.target].len() - 1
                    });
                    sums[step.target][slot].1.add(&sum, step.event.figures(self.activity));
                }
                if slots.len() > self.moves.len() + TOTALS_BUDGET {
                    return Ok(None);
                }
            }
        }
        Ok(Some(total))
    }
}

impl Totals {
    /// Adds the paths of `other`, each made longer by a move with these figures.
    pub fn add(&mut self, other: &Self, (probability, cost): (f64, f64)) {
        self.paths += &other.paths;
        self.probability += probability * other.probability;
        self.risk += probability * (other.risk + cost * other.probability);
    }
}
