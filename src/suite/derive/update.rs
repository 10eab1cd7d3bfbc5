//! Regenerating into a suite that exists: ids and all that the user added survive.

use hashbrown::HashSet;

use super::Derivation;
use super::prune::{Draft, Standing, steps};
use crate::features::{Expr, Set};
use crate::model::Model;
use crate::suite::collection::check_actions;
use crate::suite::procedure::RACE;
use crate::suite::script::Script;
use crate::suite::{Suite, Test};
use crate::{Result, Setting, Warning, tuning};

impl Test {
    /// Whether the user wrote the test, or added to it.
    fn is_pinned(&self) -> bool {
        let annotated = self.name.is_some() || self.only_when.is_some() || !self.reuse;
        let labelled = self.tags.iter().any(|tag| tag != RACE) || self.own_requirements().next().is_some();
        annotated || labelled || self.external.is_some() || !self.has_derived_id()
    }

    fn set_tag(&mut self, tag: &str, is_due: bool) {
        if !is_due {
            self.tags.retain(|own| own != tag);
        } else if !self.tags.iter().any(|own| own == tag) {
            self.tags.push(tag.into());
        }
    }

    /// Whether `model` has all the actions of the test, and the features of its `only_when`.
    pub(crate) fn fits(&self, model: &Model) -> bool {
        let knows = |only: &Expr| model.features().check_names(only).is_ok();
        check_actions(self, &[model]).is_ok() && self.only_when.as_ref().is_none_or(knows)
    }
}

impl Suite {
    /// Its tests that are not obsolete in `model` by their names alone.
    pub(super) fn fitting(&self, model: &Model) -> Self {
        let mut fitting = Self::default();
        fitting.tests.extend(
            self.tests.iter().filter(|test| test.fits(model)).map(|test| Test { when: None, ..test.clone() }),
        );
        fitting
    }
}

impl Derivation<'_> {
    /// The `fresh` drafts, unless completing the `old` suite is nearly as short.
    pub(super) fn building_on(&mut self, old: &Suite, fresh: Vec<Draft>) -> Result<Vec<Draft>> {
        let model = self.model;
        let usable = old.tests().iter().filter(|test| test.external.is_none() && test.fits(model));
        let usable = Vec::from_iter(usable.map(|test| (test, self.compile(test))));
        let known = HashSet::<_>::from_iter(usable.iter().map(|(_, script)| script));
        if fresh.iter().all(|draft| known.contains(&draft.script)) {
            return Ok(fresh);
        }
        let mut seeds = Vec::new();
        for (test, script) in &usable {
            if self.rounds.max_length.is_none_or(|steps| test.trace.len() <= steps) {
                let products = self.allowed(test)?;
                let standing = if test.is_pinned() { Standing::Pinned } else { Standing::Old };
                seeds.push(Draft {
                    standing,
                    only_when: test.only_when.clone(),
                    ..self.rounds.draft(script.clone(), products)?
                });
            }
        }
        let pinned = Vec::from_iter(seeds.iter().filter(|draft| draft.standing == Standing::Pinned).cloned());
        let score_of_fresh = self.score.take();
        let completed = self.completed(seeds)?;
        let (completed, fresh) =
            (self.with_short_tests(completed)?, self.rounds.prune([pinned, fresh].concat())?);
        let most = steps(&fresh) + steps(&fresh) / tuning::STEPS_PER_STEP_FOR_OLD_TESTS;
        if steps(&completed) <= most {
            return Ok(completed);
        }
        self.score = score_of_fresh;
        Ok(fresh)
    }

    /// The old tests that stay, in their order, and then the new ones.
    pub(super) fn merge(&mut self, old: &Suite, drafts: &[Draft], prune: bool) -> Result<Suite> {
        let (model, mut suite) = (self.model, Suite::default());
        let derived =
            drafts.iter().filter(|draft| draft.standing != Standing::Pinned).map(|draft| &draft.script);
        let (wanted, mut in_suite) = (HashSet::<_>::from_iter(derived.clone()), HashSet::new());
        for test in old.tests() {
            let script = self.compile(test);
            let is_derived = test.external.is_none() && test.fits(model) && wanted.contains(&script);
            if is_derived || test.is_pinned() && !prune {
                suite.tests.push(self.with_condition(test, &script, &mut suite.warnings)?);
            }
            if is_derived {
                if self.is_held_back(test, &script)? {
                    let message = format!(
                        "test `{}` covers less than is counted here, because of its only_when; see `refam coverage`",
                        test.id
                    );
                    suite.warnings.push(Warning::new(message).at(test.place()));
                }
                in_suite.insert(script);
            }
        }
        let mut ids: HashSet<_> = suite.tests.iter().map(|test| test.id.clone()).collect();
        for script in derived {
            if in_suite.insert(script.clone()) {
                let test = script.test(self.rounds.survey.graph()).avoiding(&ids);
                ids.insert(test.id.clone());
                suite.tests.push(self.with_condition(&test, script, &mut suite.warnings)?);
            }
        }
        Ok(suite)
    }

    /// A test that fits the model may refuse an action that no product ever enables.
    pub(super) fn compile(&mut self, test: &Test) -> Script {
        for action in test.actions().filter(|action| self.model.may_have(action)) {
            self.rounds.survey.family.explorer.add_action(action);
        }
        Script::compile(test, &mut self.rounds.survey.family.explorer)
    }

    /// The products of the scope in which the `only_when` of `test` holds.
    fn allowed(&mut self, test: &Test) -> Result<Set> {
        let scope = self.rounds.space.scope();
        test.allowed_among(&mut self.rounds.space, scope)
    }

    /// Whether the user's condition keeps `test` from some goal. A copy without it would defeat its purpose.
    fn is_held_back(&mut self, test: &Test, script: &Script) -> Result<bool> {
        let (scope, products) = (self.rounds.space.scope(), self.allowed(test)?);
        let mut gains = |products| -> Result<HashSet<_>> {
            let hits = self.rounds.hits(script, products)?;
            Ok(hits.iter().map(|hit| (hit.item, hit.products)).collect())
        };
        Ok(products != scope && gains(products)? != gains(scope)?)
    }

    /// The test with its condition and its requirements in today's model, and a warning if it is obsolete. A derived one is
    /// tagged if it races there.
    fn with_condition(&mut self, test: &Test, script: &Script, warnings: &mut Vec<Warning>) -> Result<Test> {
        let (family, space) = (&mut self.rounds.survey.family, &mut self.rounds.space);
        let (fits, valid) = (test.fits(self.model), space.valid());
        let shown = if fits { family.walker(space).condition(script, valid)? } else { Set::FALSE };
        if space.is_empty(shown)? {
            let why =
                if fits { "applies to no product" } else { "names an action or a feature that is gone" };
            let message = format!(
                "test `{}` is obsolete: it {why}; mend it, or drop it with {}",
                test.id,
                Setting::Prune
            );
            warnings.push(Warning::new(message).at(test.place()));
        }
        let when = test.external.is_none().then(|| self.conditions.of(space, shown)).transpose()?;
        let mut test = Test { when, ..test.clone() };
        let applying = if fits { test.allowed_among(space, shown)? } else { Set::FALSE };
        self.tracer.hand_down(family, space, &mut test, applying)?;
        if fits && test.has_derived_id() {
            test.set_tag(RACE, self.rounds.races(script)?);
        }
        Ok(test)
    }
}
