//! Deriving one small suite for a whole family.

mod answer;
mod arena;
mod goals;
mod prune;
mod requirements;
mod rounds;
mod update;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::collection::check_reserved;
use super::cover::items::Items;
use super::symbolic::{Spellings, Walker};
use super::{Criteria, Gap, Obstacle, Suite};
use crate::features::{Expr, Scope, Set, Space};
use crate::model::Model;
use crate::{Limits, Result};
use goals::{Goals, Unit};
use prune::{Draft, Standing, steps};
use rounds::{Rounds, Strategy};

/// Bound the further attempts at a shorter suite, and the transitions that they have between them.
const MAX_RETRIES: usize = 16;
const RETRY_WORK: usize = 20_000;

/// Derives suites.
///
/// ```
/// use refam::features::Scope;
/// use refam::suite::{Criteria, Deriver};
///
/// let text = "features Tea \n initial idle \n idle -> paid : pay \n paid -> idle : tea [Tea]";
/// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
/// let derived = Deriver::new(Criteria::default()).derive(&model, &Scope::all(), &Default::default())?;
/// let tests: Vec<_> = derived.suite.tests().iter().map(ToString::to_string).collect();
/// assert_eq!(tests, ["pay tea", "pay, then refuses tea"]);
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Deriver {
    criteria: Criteria,
    feature: Option<String>,
    max_length: Option<usize>,
    seed: u64,
    old: Suite,
    prune: bool,
}

/// A derived suite, and what it achieves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Derived {
    /// The tests, each with its exact condition.
    pub suite: Suite,
    /// How many states, transitions or pairs they cover.
    pub covered: usize,
    /// How many refusals they cover.
    pub refusals: usize,
    /// What cannot be covered, and why.
    pub uncoverable: Vec<Gap>,
    /// The ids that the old suite lacked.
    pub added: Vec<Arc<str>>,
    /// The ids that only the old suite has.
    pub dropped: Vec<Arc<str>>,
    asked: answer::Asked,
}

impl Deriver {
    /// Derives suites that meet `criteria`.
    pub fn new(criteria: Criteria) -> Self {
        Self { criteria, ..Self::default() }
    }

    /// Derives only the unit tests of a feature: those that tell products with it from products without.
    #[must_use]
    pub fn feature(mut self, name: &str) -> Self {
        self.feature = Some(crate::text::normalise(name).into());
        self
    }

    /// Bounds the steps of each test's trace.
    #[must_use]
    pub fn max_length(mut self, steps: usize) -> Self {
        self.max_length = Some(steps);
        self
    }

    /// Seeds the search for a shorter suite. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Regenerates `old`. A test that stays keeps its id and the user's keys. A test that the user
    /// wrote or annotated always stays, unless `prune` asks for just what would be derived anew.
    #[must_use]
    pub fn replacing(mut self, old: Suite, prune: bool) -> Self {
        (self.old, self.prune) = (old, prune);
        self
    }

    /// A suite for the products of `scope`. The conditions of its tests hold for all valid products.
    ///
    /// # Errors
    /// If the feature is unknown or does not vary, or a limit is reached.
    pub fn derive(&self, model: &Model, scope: &Scope, limits: &Limits) -> Result<Derived> {
        check_reserved(model)?;
        // The limit has already cut such a model short, and its tours have more steps than it has states.
        let roomy = limits.clone().max_states(limits.max_states.max(Limits::default().max_states));
        let limits = if model.is_whole() { limits } else { &roomy };
        let feature = self.feature.as_deref().map(Expr::feature);
        let restrictions = self.old.restrictions().filter(|only| model.features().check_names(only).is_ok());
        let named = model.guards().iter().chain(&feature).chain(restrictions);
        let mut space = Space::new(model.features(), scope, named, limits)?;
        let (walker, each) = (Walker::new(model, &mut space, limits)?, self.criteria.is_for_each(scope));
        let items = Items::new(&walker, &mut space, &self.criteria)?;
        let Goals { wanted, uncoverable } = Goals::new(self, &walker, &mut space, &items, each)?;
        let (unit, spellings) = (Unit::of(self, &mut space)?, Spellings::among(space.valid()));
        let rounds = Rounds {
            walker: &walker,
            space: &mut space,
            items: &items,
            goals: &wanted,
            each,
            max_length: self.max_length,
            random: fastrand::Rng::with_seed(self.seed),
            work: 0,
            densities: HashMap::new(),
        };
        let mut job = Job { rounds, unit, spellings };
        let mut drafts = job.shortest(Vec::new())?;
        if !self.prune && !self.old.tests().is_empty() {
            drafts = job.building_on(self, &self.old, drafts)?;
        }
        let (mut suite, old) = (job.merge(&self.old, &drafts, self.prune)?, &self.old);
        job.add_requirements(&mut suite)?;
        let (added, dropped) = (only_in(&suite, old), only_in(old, &suite));
        let asked = answer::Asked::new(self, model, scope, &dropped);
        let mut derived = Derived { suite, covered: 0, refusals: 0, uncoverable, added, dropped, asked };
        job.account(&drafts, &mut derived);
        Ok(derived)
    }
}

fn only_in(suite: &Suite, other: &Suite) -> Vec<Arc<str>> {
    let known: HashSet<_> = other.tests().iter().map(|test| &test.id).collect();
    suite.tests().iter().map(|test| test.id.clone()).filter(|id| !known.contains(id)).collect()
}

struct Job<'r, 'a> {
    rounds: Rounds<'r, 'a>,
    unit: Option<Unit>,
    spellings: Spellings,
}

impl Job<'_, '_> {
    /// The shortest completion of `seeds` that the strategies find.
    fn shortest(&mut self, seeds: Vec<Draft>) -> Result<Vec<Draft>> {
        let first = if self.rounds.each || self.unit.is_some() { Strategy::Broad } else { Strategy::Narrow };
        let mut best = self.attempt(&seeds, first, usize::MAX)?.unwrap_or_default();
        let varies = self.rounds.walker.guards.iter().any(|guard| !guard.is_constant());
        if self.unit.is_some() || !varies {
            return Ok(best);
        }
        let retries =
            (RETRY_WORK / self.rounds.walker.model.transitions().len().max(steps(&best))).min(MAX_RETRIES);
        let narrow = (first == Strategy::Broad).then_some(Strategy::Narrow);
        for strategy in narrow.into_iter().chain(std::iter::repeat_n(Strategy::Shuffled, retries)) {
            match self.attempt(&seeds, strategy, steps(&best) * 3 / 2)? {
                Some(other) if steps(&other) < steps(&best) => best = other,
                None if self.rounds.each => break,
                _ => {}
            }
        }
        Ok(best)
    }

    fn attempt(&mut self, seeds: &[Draft], strategy: Strategy, budget: usize) -> Result<Option<Vec<Draft>>> {
        let Some(drafts) = self.rounds.complete(seeds.to_vec(), strategy, budget)? else { return Ok(None) };
        let drafts = self.telling(drafts)?;
        let drafts = self.rounds.prune(drafts)?;
        self.telling(drafts).map(Some)
    }

    /// The unit tests among `drafts`. With nondeterminism, a test of a feature's own transition may
    /// also have runs that need no such feature.
    fn telling(&mut self, drafts: Vec<Draft>) -> Result<Vec<Draft>> {
        let Some(unit) = self.unit else { return Ok(drafts) };
        let (walker, space, mut kept) = (self.rounds.walker, &mut *self.rounds.space, Vec::new());
        for draft in drafts {
            let shown = walker.walk(space, &draft.script, space.scope(), |_| {})?;
            if draft.standing == Standing::Pinned || unit.telling(space, shown)? != Set::FALSE {
                kept.push(draft);
            }
        }
        Ok(kept)
    }

    fn account(&self, drafts: &[Draft], derived: &mut Derived) {
        let Rounds { items, goals, walker, .. } = self.rounds;
        let mut is_hit = vec![false; goals.len()];
        drafts.iter().flat_map(|draft| &draft.hits).for_each(|hit| is_hit[hit.item.index()] = true);
        for item in items.ids().filter(|&item| goals[item.index()] != Set::FALSE && items.counts(item)) {
            if !is_hit[item.index()] {
                derived.uncoverable.push(items.gap(walker.model, item, None, Some(Obstacle::Indifferent)));
            } else if items.list[item.index()].is_refusal() {
                derived.refusals += 1;
            } else {
                derived.covered += 1;
            }
        }
        derived.uncoverable.sort_by_key(|gap| gap.reason);
    }
}
