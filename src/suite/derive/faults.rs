//! The part of a suite that kills faults. Tours then cover what it has not.

use super::prune::{Draft, Standing};
use super::{Derivation, Derived, Deriver};
use crate::features::Scope;
use crate::model::{ActionKind, Model};
use crate::suite::faults::{Analysis, Effort, Killing, is_limit_on_faults};
use crate::suite::{Cover, Criteria, Mutator, Refusals, Score, Test};
use crate::{Engine, Error, Limits, Result, Setting};

/// Which faults a suite is to kill.
pub(super) struct FaultGoal {
    pub scope: Scope,
    pub criteria: Criteria,
    pub seed: u64,
    /// By the user's limits, which tours have since raised.
    pub may_use_diagrams: bool,
}

impl Deriver {
    /// The score of a `derived` suite, if one is wanted and known.
    pub(super) fn final_score(
        &self,
        derived: &Derived,
        model: &Model,
        scope: &Scope,
        limits: &Limits,
    ) -> Result<Option<Score>> {
        if derived.score.is_none() && (!self.always_scores || self.criteria.cover == Cover::Faults) {
            return Ok(None);
        }
        let suite = derived.suite.fitting(model);
        let mutator = Mutator::new(model, &suite).criteria(self.criteria).limits(limits);
        match &derived.score {
            None => mutator.quick_score(scope),
            // The tours that were added for coverage may kill some of what a bound on the length has left.
            Some(score) if score.survived > 0 => mutator.score(scope).map(Some),
            Some(score) => Ok(Some(score.clone())),
        }
    }

    /// Fails if faults are to be killed, but a setting rules out the tests that this can take.
    pub(super) fn require_room_for_faults(&self, model: &Model) -> Result<()> {
        let obstacle = if self.criteria.cover != Cover::Faults {
            return Ok(());
        } else if self.feature.is_some() {
            Setting::Feature.to_string()
        } else if self.criteria.refusals == Refusals::None && model.mentions(ActionKind::Plain) {
            Setting::Refusals.set_to("none")
        } else {
            return Ok(());
        };
        Err(Error::input(format!("a suite with {obstacle} cannot kill every fault"))
            .with_help(format!("leave that out, or give {}", Setting::Cover.set_to("transitions"))))
    }
}

impl Derivation<'_> {
    /// `seeds` with the tests that the goals still need, and without those that can be spared.
    pub(super) fn completed(&mut self, mut seeds: Vec<Draft>) -> Result<Vec<Draft>> {
        if self.fault_goal.is_none() {
            return self.shortest(seeds);
        }
        // In a large model, only the tours' search finds the ways to deep transitions. And where each vertex
        // is checked, a tour leaves few faults.
        if !self.rounds.survey.items.is_whole() || self.model.checks_vertices() {
            seeds = self.shortest(seeds)?;
        }
        let killing = match self.killing(&seeds) {
            Err(limit) if is_limit_on_faults(&limit) => None,
            killing => killing?,
        };
        let Some(Killing { is_needed, added, score }) = killing else { return self.shortest(seeds) };
        for (seed, is_needed) in seeds.iter_mut().zip(is_needed) {
            if is_needed {
                seed.standing = seed.standing.max(Standing::Killing);
            }
        }
        for test in &added {
            let script = self.compile(test);
            let draft = self.rounds.draft(script, self.rounds.space.scope())?;
            seeds.push(Draft { standing: Standing::Killing, ..draft });
        }
        self.score = Some(score);
        self.shortest(seeds)
    }

    /// The tests that kill the faults which `seeds` leave, if faults are a goal.
    fn killing(&self, seeds: &[Draft]) -> Result<Option<Killing>> {
        let Some(FaultGoal { scope, criteria, seed, may_use_diagrams }) = &self.fault_goal else {
            return Ok(None);
        };
        let (survey, limits) = (&self.rounds.survey, self.rounds.survey.family.explorer.limits());
        let limits = &if *may_use_diagrams { limits.clone() } else { limits.clone().engine(Engine::Search) };
        let _phase = limits.phase("killing faults");
        let as_test =
            |seed: &Draft| Test { only_when: seed.only_when.clone(), ..seed.script.test(survey.graph()) };
        let given = Vec::from_iter(seeds.iter().map(as_test));
        let restrictions = given.iter().filter_map(|test| test.only_when.as_ref());
        let effort = if survey.items.is_whole() { Effort::Full } else { Effort::Partial };
        let model = self.model.with_written_transitions(limits)?;
        let mut analysis = Analysis::new(&model, scope, criteria, restrictions, effort, limits)?;
        analysis.kill_all(&given, self.rounds.max_length.unwrap_or(usize::MAX), *seed).map(Some)
    }
}
