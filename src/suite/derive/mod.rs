//! Deriving one small suite for a whole family.

mod answer;
mod complete;
mod differences;
mod faults;
mod goals;
mod nearest;
mod prune;
mod races;
mod rounds;
mod tour_graph;
mod update;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::collection::check_reserved;
use super::conditions::Conditions;
use super::cover::items::ItemId;
use super::cover::pacing::Pacing;
use super::cover::survey::{Question, Survey};
use super::requirements::Tracer;
use super::{Cover, Criteria, Gap, Guarantee, Obstacle, Score, Suite, Test};
use crate::features::{Expr, Scope, Set, Space};
use crate::model::Model;
use crate::symbolic::System;
use crate::{Limits, Result, tuning};
use faults::FaultGoal;
use goals::{Goals, Unit};
use prune::{Draft, Standing, steps};
use rounds::{Rounds, Strategy};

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
    extra_states: usize,
    seed: u64,
    old: Suite,
    prune: bool,
    always_scores: bool,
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
    /// How many faults they kill, if that was their aim or was [asked for](Deriver::with_score), and is known.
    pub score: Option<Score>,
    /// What it means to pass the suite, if it is a complete one.
    pub guarantee: Option<Guarantee>,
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

    /// How many more states than its model a system may have, for a complete suite. The default is 0.
    #[must_use]
    pub fn extra_states(mut self, states: usize) -> Self {
        self.extra_states = states;
        self
    }

    /// Seeds the search for a shorter suite. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Also counts the faults that a suite kills which does not aim at them, as [`super::Mutator::quick_score`] does. A
    /// complete suite has its guarantee instead.
    #[must_use]
    pub fn with_score(mut self) -> Self {
        self.always_scores = true;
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
    /// If the feature is unknown or does not vary, or a limit is reached. For a complete suite, also if a
    /// product is not deterministic, or a setting would void the guarantee.
    pub fn derive(&self, model: &Model, scope: &Scope, limits: &Limits) -> Result<Derived> {
        let _phase = limits.phase("deriving tests");
        check_reserved(model)?;
        if self.criteria.cover == Cover::Complete {
            return self.derive_complete(model, scope, limits);
        }
        self.require_no_extra_states()?;
        self.require_room_for_faults(model)?;
        let mut derivation = Derivation::new(self, model, scope, limits)?;
        let drafts = derivation.completed(Vec::new())?;
        let mut drafts = derivation.with_short_tests(drafts)?;
        if !self.prune && !self.old.tests().is_empty() {
            drafts = derivation.building_on(&self.old, drafts)?;
        }
        if let Some(feature) = &self.feature {
            derivation.add_differences(feature, &mut drafts)?;
        }
        let mut derived = self.finish(&mut derivation, &drafts, scope)?;
        derived.score = self.final_score(&derived, model, scope, limits)?;
        Ok(derived)
    }

    /// The suite of `drafts` and of the old tests that stay.
    fn finish(&self, derivation: &mut Derivation, drafts: &[Draft], scope: &Scope) -> Result<Derived> {
        let (suite, old) = (derivation.merge(&self.old, drafts, self.prune)?, &self.old);
        let (added, dropped) = (only_in(&suite, old), only_in(old, &suite));
        let limits = derivation.rounds.survey.family.explorer.limits();
        let asked = answer::Asked::new(self, derivation.model, scope, &dropped, limits);
        let mut derived = Derived {
            suite,
            covered: 0,
            refusals: 0,
            uncoverable: Vec::new(),
            score: derivation.score.take(),
            guarantee: None,
            added,
            dropped,
            asked,
        };
        derivation.account(drafts, &mut derived);
        Ok(derived)
    }
}

fn only_in(suite: &Suite, other: &Suite) -> Vec<Arc<str>> {
    let known: HashSet<_> = other.tests().iter().map(|test| &test.id).collect();
    suite.tests().iter().map(|test| test.id.clone()).filter(|id| !known.contains(id)).collect()
}

/// The work of one call of [`Deriver::derive`].
struct Derivation<'a> {
    model: &'a Model,
    rounds: Rounds<'a>,
    unit: Option<Unit>,
    uncoverable: Vec<Gap>,
    partly_reached: HashSet<ItemId>,
    conditions: Conditions,
    tracer: Tracer,
    fault_goal: Option<FaultGoal>,
    score: Option<Score>,
}

impl<'a> Derivation<'a> {
    fn new(deriver: &Deriver, model: &'a Model, scope: &Scope, limits: &Limits) -> Result<Self> {
        let Deriver { criteria, old, max_length, .. } = deriver;
        let feature = deriver.feature.as_deref().map(Expr::feature);
        let restrictions = old.restrictions().filter(|only| model.features().check_names(only).is_ok());
        let named = model.conditions().iter().chain(&feature).chain(restrictions);
        let mut space = Space::new(model.features(), scope, named, limits)?;
        let unit = Unit::of(deriver, &mut space)?;

        let mut question = Question::new(criteria, scope, &space);
        (question.max_length, question.exact_in) = (*max_length, Set::TRUE);
        question.wants_wide_paths |= unit.is_some();
        question.pacing = Pacing::race_free(model);
        let is_usable =
            |test: &&Test| test.fits(model) && max_length.is_none_or(|most| test.trace.len() <= most);
        let old_tests = old.tests().iter().filter(|test| !deriver.prune && is_usable(test));
        let mut survey = Survey::new(model, &mut space, &question, old_tests, limits)?;
        if !survey.items.is_whole() {
            // The limit has already bounded the region, whose tours can have more steps than it has states.
            survey.family.explorer.allow_usual_max_states();
        }

        let Goals { wanted, race_free, uncoverable, partly_reached } =
            Goals::new(&survey, &mut space, unit, &question)?;
        let conditions = Conditions::among(space.valid());
        let tracer = Tracer::new(&mut survey.family, &mut space, survey.items.extent)?;
        let rounds = Rounds {
            survey,
            space,
            goals: wanted,
            race_free_goals: race_free,
            each: question.each,
            max_length: *max_length,
            random: fastrand::Rng::with_seed(deriver.seed),
            work: 0,
            densities: HashMap::new(),
        };
        let fault_goal = (criteria.cover == Cover::Faults).then(|| FaultGoal {
            scope: scope.clone(),
            criteria: *criteria,
            seed: deriver.seed,
            may_use_diagrams: System::may_help(model, limits),
        });
        Ok(Self {
            model,
            rounds,
            unit,
            uncoverable,
            partly_reached,
            conditions,
            tracer,
            fault_goal,
            score: None,
        })
    }

    fn first_strategy(&self) -> Strategy {
        if self.rounds.each || self.unit.is_some() { Strategy::Broad } else { Strategy::Narrow }
    }

    /// `drafts`, and short tests for what only a race can reach.
    fn with_short_tests(&mut self, mut drafts: Vec<Draft>) -> Result<Vec<Draft>> {
        if !self.rounds.can_race() {
            return Ok(drafts);
        }
        let short = self.rounds.short_tests(&drafts, self.first_strategy())?;
        if short.is_empty() {
            return Ok(drafts);
        }
        drafts.extend(short);
        self.pruned(drafts)
    }

    /// The shortest completion of `seeds` that the strategies find.
    fn shortest(&mut self, seeds: Vec<Draft>) -> Result<Vec<Draft>> {
        let first = self.first_strategy();
        let mut best = self.attempt(&seeds, first, usize::MAX)?.unwrap_or_default();
        let family = &self.rounds.survey.family;
        if self.unit.is_some() || family.guards().iter().all(|guard| guard.is_constant()) {
            return Ok(best);
        }
        let size = family.graph().transitions().len().max(steps(&best));
        let retries = (tuning::TRANSITIONS_OF_ALL_RETRIES / size).min(tuning::MOST_RETRIES_OF_A_SUITE);
        let mut strategies = vec![Strategy::Shuffled; retries];
        if first == Strategy::Broad {
            strategies.insert(0, Strategy::Narrow);
        }
        for strategy in strategies {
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
        self.pruned(drafts).map(Some)
    }

    fn pruned(&mut self, drafts: Vec<Draft>) -> Result<Vec<Draft>> {
        let drafts = self.unit_tests(drafts)?;
        let drafts = self.rounds.prune(drafts)?;
        self.unit_tests(drafts)
    }

    /// The unit tests among `drafts`, if only those are wanted. With nondeterminism, a test of a feature's
    /// own transition may also have runs that need no such feature.
    fn unit_tests(&mut self, drafts: Vec<Draft>) -> Result<Vec<Draft>> {
        let Some(unit) = self.unit else { return Ok(drafts) };
        let (family, space) = (&mut self.rounds.survey.family, &mut self.rounds.space);
        let (scope, mut kept) = (space.scope(), Vec::new());
        for draft in drafts {
            let shown = family.walker(space).condition(&draft.script, scope)?;
            if draft.standing == Standing::Pinned || unit.depending(space, shown)? != Set::FALSE {
                kept.push(draft);
            }
        }
        Ok(kept)
    }

    /// Counts what `drafts` cover, and lists what they do not.
    fn account(&mut self, drafts: &[Draft], derived: &mut Derived) {
        let Rounds { survey, goals, .. } = &self.rounds;
        let mut is_hit = vec![false; goals.len()];
        for hit in drafts.iter().flat_map(|draft| &draft.hits) {
            is_hit[hit.item.index()] = true;
        }
        derived.uncoverable = std::mem::take(&mut self.uncoverable);
        for item in
            survey.items.ids().filter(|&item| goals[item.index()] != Set::FALSE && survey.items.counts(item))
        {
            if !is_hit[item.index()] {
                derived.uncoverable.push(survey.gap(item, Some(Obstacle::Indifferent)));
            } else if !self.partly_reached.contains(&item) {
                let is_refusal = survey.items.get(item).is_refusal();
                let count = if is_refusal { &mut derived.refusals } else { &mut derived.covered };
                *count += 1;
            }
        }
        derived.uncoverable.sort_by_key(|gap| gap.reason);
    }
}
