//! Finding paths to the items that are still open, one [`Search`] after another.
//!
//! After an item, a path goes on to the nearest one that is left, so that few tests can cover many. The
//! searches run in an explorer of their own, and only the paths that they find are added to the caller's.

use super::estimate::Estimator;
use super::items::{ItemId, Items, cost};
use super::pacing::Pacing;
use super::search::{Goal, Outcome, Path, PathEnd, Search};
use super::survey::Question;
use crate::features::{Set, Space};
use crate::model::walker::FamilyExplorer;
use crate::model::{Model, OriginId};
use crate::{Error, ErrorKind, Limit, Result, tuning};

pub(super) struct PathFinder<'f, 'm> {
    pub model: &'m Model,
    pub question: &'f Question,
    pub items: &'f Items,
    pub space: &'f mut Space<'m>,
    /// It gains the states of the paths.
    pub family: &'f mut FamilyExplorer<'m>,
    scratch: FamilyExplorer<'m>,
    estimator: Estimator,
    /// By item: the products for which a path is still wanted.
    pub open: Vec<Set>,
    /// By item: the products that may be able to cover it. A search that runs out of states narrows them.
    pub possible: &'f mut [Set],
    /// The initial state, and every state of the paths so far.
    ends: Vec<PathEnd>,
    /// By origin: how often a path could not go on to it.
    misses: Vec<usize>,
    /// That of the searches now.
    pacing: Pacing,
}

/// Whether `error` says only that an explorer can hold no more.
pub(super) fn is_full(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Limit(Limit::MaxStates | Limit::JointActions))
}

impl<'f, 'm> PathFinder<'f, 'm> {
    pub fn new(
        model: &'m Model,
        question: &'f Question,
        items: &'f Items,
        space: &'f mut Space<'m>,
        family: &'f mut FamilyExplorer<'m>,
        open: Vec<Set>,
        possible: &'f mut [Set],
    ) -> Result<Self> {
        Ok(Self {
            scratch: FamilyExplorer::new(model, space, family.explorer.limits())?,
            estimator: Estimator::new(model),
            ends: vec![PathEnd { state: family.graph().initial(), products: question.products, length: 0 }],
            misses: vec![0; family.graph().origin_count()],
            pacing: question.pacing,
            model,
            question,
            items,
            space,
            family,
            open,
            possible,
        })
    }

    /// Looks for paths with the pacing of the question, and then for any paths to what is left. Each item gets a short
    /// search from the initial state, and diagrams take over where that is not enough.
    pub fn run(mut self) -> Result<()> {
        let mut has_tried_diagrams = self.family.explorer.limits().uses_diagrams();
        if has_tried_diagrams {
            self.use_diagrams()?;
        }
        for pacing in self.question.pacing.and_then_any() {
            self.pacing = pacing;
            self.pass(tuning::STEPS_OF_A_SHORT_SEARCH, Start::Initial)?;
            if !std::mem::replace(&mut has_tried_diagrams, true) {
                self.use_diagrams()?;
            }
            self.long_passes()?;
        }
        Ok(())
    }

    /// The items that are left share a larger budget, and start from all the paths so far, for as long as that finds
    /// something.
    fn long_passes(&mut self) -> Result<()> {
        // A user who allows more states is willing to wait for them.
        let allowed = self.family.explorer.limits().given_max_states().unwrap_or(0);
        for _ in 0..tuning::MOST_LONG_PASSES {
            let open = self.open.iter().filter(|&&products| products != Set::FALSE).count();
            let share = allowed.max(tuning::STEPS_OF_A_LONG_PASS) / open.max(2);
            let known = self.ends.len();
            self.pass(share.max(tuning::STEPS_OF_A_SHORT_SEARCH), Start::Anywhere)?;
            if self.ends.len() == known {
                break;
            }
        }
        Ok(())
    }

    fn pass(&mut self, budget: usize, start: Start) -> Result<()> {
        for item in self.items.ids() {
            let Some(goal) = Goal::of(self.items.get(item)) else { continue };
            for _ in 0..self.most_paths() {
                if self.open[item.index()] == Set::FALSE || !self.add_path(item, goal, budget, start)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// For one item in one pass. All products of a family may need ever more paths. Listed ones need at most one each.
    pub fn most_paths(&self) -> usize {
        if self.question.wants_wide_paths { tuning::MOST_PATHS_TO_AN_ITEM } else { usize::MAX }
    }

    /// Looks for a new path to `item`, and says whether it found one.
    fn add_path(&mut self, item: ItemId, goal: Goal, budget: usize, start: Start) -> Result<bool> {
        let wanted = self.open[item.index()];
        self.estimator.aim_at(goal.origin);
        let mut starts = vec![self.ends[0]];
        if start == Start::Anywhere {
            starts.extend(self.most_promising(wanted)?);
        }
        let ruled_out = match self.search(goal, &starts, wanted, budget)? {
            Outcome::Found(path) => {
                let Some(end) = self.add(item, starts[path.start], &path)? else { return Ok(false) };
                if !goal.is_absence {
                    self.go_on(end, path.products)?;
                }
                return Ok(true);
            }
            Outcome::GaveUp => return Ok(false),
            // A race may still get there.
            Outcome::Exhausted if self.pacing != Pacing::AtOnce => return Ok(false),
            Outcome::Exhausted => wanted,
            Outcome::Untestable => Set::TRUE,
        };
        self.open[item.index()] = Set::FALSE;
        self.possible[item.index()] = self.space.minus(self.possible[item.index()], ruled_out)?;
        Ok(false)
    }

    /// Of the states on the paths that some of `products` can take, those that seem nearest to the goal.
    fn most_promising(&mut self, products: Set) -> Result<Vec<PathEnd>> {
        let mut guesses = Vec::new();
        for &end in &self.ends[1..] {
            if self.space.meet(end.products, products)?
                && let Some(guess) = self.estimator.distance(&self.family.graph().position(end.state))
            {
                guesses.push((guess, end));
            }
        }
        guesses.sort_by_key(|&(guess, end)| (guess, end.length));
        Ok(guesses.into_iter().take(tuning::STARTS_OF_A_LONG_SEARCH).map(|(_, end)| end).collect())
    }

    /// Extends a path, for some of `products`, from one open transition to the next.
    fn go_on(&mut self, mut end: PathEnd, mut products: Set) -> Result<()> {
        let mut missed_here = Vec::new();
        while missed_here.len() < tuning::MISSES_THAT_END_A_PATH
            && let Some(origin) = self.next_origin(end, products, &missed_here)?
        {
            let item = ItemId(origin.0);
            let wanted = self.space.and(products, self.open[item.index()])?;
            self.estimator.aim_at(origin);
            let goal = Goal { origin, is_absence: false };
            match self.search(goal, &[end], wanted, tuning::STEPS_OF_A_SHORT_SEARCH)? {
                Outcome::Found(path) if self.may_narrow(products, path.products)? => {
                    let Some(further) = self.add(item, end, &path)? else { break };
                    (end, products) = (further, path.products);
                    missed_here.clear();
                }
                _ => {
                    self.misses[origin.index()] += 1;
                    missed_here.push(origin);
                }
            }
        }
        Ok(())
    }

    fn next_origin(&mut self, end: PathEnd, products: Set, missed: &[OriginId]) -> Result<Option<OriginId>> {
        self.estimator.nearest(&self.family.graph().position(end.state), |origin| {
            let open = self.open[origin.index()];
            if open == Set::FALSE
                || self.misses[origin.index()] >= tuning::MOST_MISSES_OF_A_TRANSITION
                || missed.contains(&origin)
            {
                Ok(false)
            } else if self.question.wants_wide_paths {
                self.space.is_subset(products, open)
            } else {
                self.space.meet(products, open)
            }
        })
    }

    /// Whether a path that `products` can take may go on in a way that only the `remaining` ones can.
    fn may_narrow(&mut self, products: Set, remaining: Set) -> Result<bool> {
        Ok(!self.question.wants_wide_paths || self.space.is_subset(products, remaining)?)
    }

    /// Searches for `goal`, at which the estimator is aimed, in the `wanted` products.
    fn search(&mut self, goal: Goal, starts: &[PathEnd], wanted: Set, budget: usize) -> Result<Outcome> {
        let limits = self.family.explorer.limits();
        // The states of earlier searches save some work, but must leave room for this one.
        if self.scratch.graph().states().len()
            > (limits.max_states / 8).min(tuning::STATES_KEPT_BETWEEN_SEARCHES)
        {
            self.scratch = FamilyExplorer::new(self.model, self.space, limits)?;
        }
        let mut copies = Vec::new();
        for &end in starts {
            let state = self.scratch.explorer.copy_state(self.family.graph(), end.state);
            copies.push(PathEnd { state, products: self.space.and(end.products, wanted)?, ..end });
        }
        let mut search = Search::new(&mut self.scratch, self.space, &self.estimator, goal);
        search.max_length = self.question.max_length;
        search.pacing = self.pacing;
        search.tests_absent_inputs = self.question.criteria.ignored_inputs;
        match search.run(&copies, budget) {
            Err(error) if is_full(&error) => Ok(Outcome::GaveUp),
            outcome => outcome,
        }
    }

    /// Adds `path` to the caller's explorer, and gives its end. `None` if the explorer has no room for it.
    fn add(&mut self, item: ItemId, start: PathEnd, path: &Path) -> Result<Option<PathEnd>> {
        match self.take_steps(start, &path.choices) {
            Ok(end) => self.close(item, path.products).map(|()| Some(end)),
            Err(error) if is_full(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn take_steps(&mut self, mut end: PathEnd, choices: &[usize]) -> Result<PathEnd> {
        for &choice in choices {
            end = self.take_step(end, choice)?;
        }
        // A diagram's transition is covered by its last output. Until then, there is only one way to go.
        while self.family.graph().owes_output(end.state) {
            end = self.take_step(end, 0)?;
        }
        Ok(end)
    }

    fn take_step(&mut self, from: PathEnd, choice: usize) -> Result<PathEnd> {
        let step = self.family.graph().outgoing(from.state).nth(choice);
        let step = step.ok_or_else(|| Error::internal("two explorers disagree on the steps from a state"))?;
        self.family.walker(self.space).expand(step.target)?;
        let guard = self.pacing.guard(self.family, self.space, step)?;
        let products = self.space.and(from.products, guard)?;
        let graph = self.family.graph();
        let is_answered = |(item, _): &(ItemId, Set)| !graph.awaits_reply(step.target, OriginId(item.0));
        for (item, presence) in Vec::from_iter(self.items.of_origins(graph, step).filter(is_answered)) {
            let covering = self.space.and(products, presence)?;
            self.close(item, covering)?;
        }
        let end = PathEnd { state: step.target, products, length: from.length + cost(step) };
        self.ends.push(end);
        Ok(end)
    }

    /// Notes that a path covers `item` in `products`.
    pub fn close(&mut self, item: ItemId, products: Set) -> Result<()> {
        let open = &mut self.open[item.index()];
        *open = self.question.still_open(self.space, *open, products)?;
        Ok(())
    }
}

/// Where a search for a new path starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Initial,
    /// Also in the states of earlier paths.
    Anywhere,
}
