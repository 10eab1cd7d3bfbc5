//! Regenerating into a suite that exists: ids and all that the user added survive.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::prune::{Draft, Standing, steps};
use super::{Deriver, Job, requirements};
use crate::features::{Expr, Set};
use crate::model::Model;
use crate::suite::collection::check_actions;
use crate::suite::script::Script;
use crate::suite::symbolic::allowed;
use crate::suite::{Suite, Test};
use crate::{Result, Setting, Warning};

/// Old tests have stored results and familiar ids, which is worth one more step in this many.
const PATIENCE: usize = 4;

impl Test {
    /// Whether the user wrote the test, or added to it.
    fn is_pinned(&self, modelled: &BTreeSet<&String>) -> bool {
        let annotated = self.name.is_some() || self.only_when.is_some() || !self.reuse;
        let labelled = !self.tags.is_empty() || self.requirements.iter().any(|own| !modelled.contains(own));
        annotated || labelled || self.external.is_some() || !self.has_derived_id()
    }

    /// Whether `model` has all the actions of the test, and the features of its `only_when`.
    pub(crate) fn fits(&self, model: &Model) -> bool {
        let knows = |only: &Expr| model.features().check_names(only).is_ok();
        check_actions(self, &[model]).is_ok() && self.only_when.as_ref().is_none_or(knows)
    }
}

impl Job<'_, '_> {
    /// The `fresh` drafts, unless completing the `old` suite is nearly as short.
    pub(super) fn building_on(
        &mut self,
        deriver: &Deriver,
        old: &Suite,
        fresh: Vec<Draft>,
    ) -> Result<Vec<Draft>> {
        let model = self.rounds.walker.model;
        let usable = || old.tests().iter().filter(|test| test.external.is_none() && test.fits(model));
        let known: HashSet<_> = usable().map(|test| Script::new(test, model)).collect();
        if fresh.iter().all(|draft| known.contains(&draft.script)) {
            return Ok(fresh);
        }
        let (mut seeds, modelled) = (Vec::new(), requirements::of_model(model));
        for test in usable().filter(|test| deriver.max_length.is_none_or(|steps| test.trace.len() <= steps)) {
            let scope = self.rounds.space.scope();
            let products = allowed(self.rounds.space, test, scope)?;
            let draft = self.rounds.draft(Script::new(test, model), products)?;
            seeds.push(Draft {
                standing: if test.is_pinned(&modelled) { Standing::Pinned } else { Standing::Old },
                ..draft
            });
        }
        let pinned: Vec<_> =
            seeds.iter().filter(|draft| draft.standing == Standing::Pinned).cloned().collect();
        let (completed, fresh) = (self.shortest(seeds)?, self.rounds.prune([pinned, fresh].concat())?);
        Ok(if steps(&completed) <= steps(&fresh) + steps(&fresh) / PATIENCE { completed } else { fresh })
    }

    /// The old tests that stay, in their order, and then the new ones.
    pub(super) fn merge(&mut self, old: &Suite, drafts: &[Draft], prune: bool) -> Result<Suite> {
        let (model, mut suite) = (self.rounds.walker.model, Suite::default());
        let modelled = requirements::of_model(model);
        let drafts = Vec::from_iter(drafts.iter().filter(|draft| draft.standing != Standing::Pinned));
        let mut is_new: HashMap<_, _> = drafts.iter().map(|draft| (&draft.script, true)).collect();
        for test in old.tests() {
            let script = Script::new(test, model);
            let is_derived = test.external.is_none() && test.fits(model) && is_new.contains_key(&script);
            if is_derived || test.is_pinned(&modelled) && !prune {
                is_new.get_mut(&script).filter(|_| is_derived).into_iter().for_each(|new| *new = false);
                suite.tests.push(self.rebound(test, &script, &mut suite.warnings)?);
                if is_derived && self.is_held_back(test, &script)? {
                    let message = format!(
                        "test `{}` covers less than is counted here, because of its only_when; see `refam coverage`",
                        test.id
                    );
                    suite.warnings.push(Warning::new(message).at(test.place()));
                }
            }
        }
        let mut ids: HashSet<_> = suite.tests.iter().map(|test| test.id.clone()).collect();
        for draft in drafts.iter().filter(|draft| is_new.insert(&draft.script, false) == Some(true)) {
            let test = draft.script.test(model).avoiding(&ids);
            ids.insert(test.id.clone());
            suite.tests.push(self.rebound(&test, &draft.script, &mut suite.warnings)?);
        }
        Ok(suite)
    }

    /// Whether the user's condition keeps `test` from some goal. An unrestricted twin would defeat it.
    fn is_held_back(&mut self, test: &Test, script: &Script) -> Result<bool> {
        let scope = self.rounds.space.scope();
        let products = allowed(self.rounds.space, test, scope)?;
        let mut gains = |products| -> Result<HashSet<_>> {
            let hits = self.rounds.draft(script.clone(), products)?.hits;
            Ok(hits.iter().map(|hit| (hit.item, hit.products)).collect())
        };
        Ok(products != scope && gains(products)? != gains(scope)?)
    }

    /// The test with its condition in today's model, and a warning if it is obsolete.
    fn rebound(&mut self, test: &Test, script: &Script, warnings: &mut Vec<Warning>) -> Result<Test> {
        let (walker, space) = (self.rounds.walker, &mut *self.rounds.space);
        let fits = test.fits(walker.model);
        let shown = if fits { walker.walk(space, script, space.valid(), |_| {})? } else { Set::FALSE };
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
        let when = test.external.is_none().then(|| self.spellings.of(space, shown)).transpose()?;
        Ok(Test { when, ..test.clone() })
    }
}
