//! What a change of the model means for its products and its tests (Lochau, slide 49).

mod answer;
mod delta;

use std::sync::Arc;

use super::script::Script;
use super::symbolic::{Spellings, Walker};
use super::{Suite, Test};
use crate::features::{Expr, Product, Scope, Set, Space};
use crate::model::Model;
use crate::refine::family::unmatched;
use crate::refine::spelling::require_same_spelling;
use crate::{BigUint, Limits, Result};
use delta::{Difference, differences};

/// What a change from one version of a model to the next means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Impact {
    /// How many products the new version has in the scope, unless that is too costly to count.
    pub product_count: Option<BigUint>,
    /// Its products that can reach other transitions than one of their counterparts.
    pub changed: Affected,
    /// Its products that have no counterpart in the old version.
    pub added: Affected,
    /// The old version's products that have no counterpart in the new one.
    pub removed: Affected,
    /// One for each test of the suite.
    pub tests: Vec<TestImpact>,
}

/// Some products of one version.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Affected {
    /// Exactly those products.
    pub when: Expr,
    /// How many they are, unless that is too costly to count.
    pub count: Option<BigUint>,
    /// The listed ones among them, if products of the new version were listed.
    pub listed: Option<Vec<Product>>,
}

/// What a change means for one test. No product of the new version satisfies two of the conditions.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct TestImpact {
    /// The test's id.
    pub id: Arc<str>,
    /// Where it applied to a counterpart, and no longer applies.
    pub obsolete: Expr,
    /// Where it applies now, and applied to no counterpart.
    pub new: Expr,
    /// Where it still applies, but can meet other transitions than in some counterpart.
    pub rerun: Expr,
    /// Where it meets the same transitions as in every counterpart. That says nothing of a new build.
    pub unaffected: Expr,
}

impl Suite {
    /// What the change from `old` to `new` means for the products of `new` in `scope`.
    ///
    /// ```
    /// use refam::features::Scope;
    /// use refam::formats::Reader;
    /// use refam::suite::{Ending, Step, Suite, Test};
    ///
    /// let old = Reader::new().parse("old.fam", "features Tea \n initial s \n s -> s : tea")?;
    /// let new = Reader::new().parse("new.fam", "features Tea \n initial s \n s -> s : tea [Tea]")?;
    /// let suite = Suite::new([Test::new([Step::new("tea")], Ending::Open)])?;
    /// let impact = suite.impact(&old, &new, &Scope::all(), &Default::default())?;
    /// assert_eq!(impact.changed.when.to_string(), "!Tea");
    /// assert_eq!(impact.tests[0].obsolete.to_string(), "!Tea");
    /// assert_eq!(impact.tests[0].unaffected.to_string(), "Tea");
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a test names something that both versions lack, the versions spell an action or a feature
    /// differently, the scope is empty, or a limit is reached.
    pub fn impact(&self, old: &Model, new: &Model, scope: &Scope, limits: &Limits) -> Result<Impact> {
        require_same_spelling([old, new])?;
        self.check_names(&[new, old])?;
        old.require_whole().and(new.require_whole())?;
        let named = old.guards().iter().chain(new.guards()).chain(self.restrictions());
        let (mut space, pairs) = Space::joint(new.features(), old.features(), scope, named, limits)?;
        let walkers = [Walker::new(old, &mut space, limits)?, Walker::new(new, &mut space, limits)?];
        let (pairs, spellings) = (space.and(pairs, space.scope())?, Spellings::among(space.valid()));
        let differences = differences(&walkers, &mut space)?;
        let (changed, matched) =
            (changed(&walkers[0], &mut space, pairs, &differences)?, space.firsts(pairs)?);
        let mut change = Change { space, walkers, pairs, differences, changed, spellings };
        let tests = self.tests().iter().map(|test| change.test(test)).collect::<Result<_>>()?;
        let space = &mut change.space;
        let added = space.minus(space.scope(), matched)?;
        let removed = match unmatched(old.features(), new.features(), scope.condition(), limits)? {
            Some(removed) => Affected { when: removed.when, count: removed.product_count, listed: None },
            None => Affected { when: Expr::False, count: Some(BigUint::ZERO), listed: None },
        };
        let (changed, added) = (affected(space, changed)?, affected(space, added)?);
        Ok(Impact { product_count: space.count(space.scope())?, changed, added, removed, tests })
    }
}

fn affected(space: &mut Space, set: Set) -> Result<Affected> {
    Ok(Affected { when: space.condition(set)?, count: space.count(set)?, listed: space.listed(set)? })
}

/// The products that reach a difference from one of their counterparts in `pairs`.
fn changed(old: &Walker, space: &mut Space, pairs: Set, differences: &[Vec<Difference>]) -> Result<Set> {
    let (reached, mut changed) = (old.model.reachable(space, pairs, &old.limits)?, Set::FALSE);
    for (&there, differences) in reached.iter().zip(differences) {
        for difference in differences {
            let meeting = space.and(there, difference.products)?;
            changed = space.or(changed, meeting)?;
        }
    }
    space.firsts(changed)
}

struct Change<'a> {
    space: Space<'a>,
    /// The old model, and the new one.
    walkers: [Walker<'a>; 2],
    /// Each new product in the scope, with each of its counterparts.
    pairs: Set,
    differences: Vec<Vec<Difference>>,
    changed: Set,
    spellings: Spellings,
}

impl Change<'_> {
    /// Those of `pairs` in which the test can meet a difference. Up to the first one, the versions
    /// are in the same states, so it is enough to walk the old one.
    fn meeting(&mut self, test: &Test, pairs: Set) -> Result<Set> {
        let scripts = self.walkers.each_ref().map(|walker| Script::new(test, walker.model));
        let (mut met, mut done) = (Vec::new(), 0);
        self.walkers[0].walk(&mut self.space, &scripts[0], pairs, |layer| {
            for &(state, there) in layer {
                let meets =
                    |it: &&Difference| scripts[it.side].meets(self.walkers[it.side].model, done, it.step);
                met.extend(
                    self.differences[state.index()].iter().filter(meets).map(|it| (there, it.products)),
                );
            }
            done += 1;
        })?;
        let met = met
            .into_iter()
            .map(|(there, products)| self.space.and(there, products))
            .collect::<Result<_>>()?;
        self.space.bdd.any(met)
    }

    fn test(&mut self, test: &Test) -> Result<TestImpact> {
        let (space, [old, new]) = (&mut self.space, &self.walkers);
        old.limits.check()?;
        let was_known =
            test.only_when.as_ref().is_none_or(|only| old.model.features().check_names(only).is_ok());
        let before = old.applies(space, test, if was_known { self.pairs } else { Set::FALSE })?;
        let now = new.applies(space, test, if test.fits(new.model) { space.scope() } else { Set::FALSE })?;
        let (in_both, fresh) = (space.and(before, now)?, space.minus(self.pairs, before)?);
        // The model says nothing of an external test, so any change of its product may matter to it.
        let disturbed = if test.external.is_some() { self.changed } else { self.meeting(test, in_both)? };
        let space = &mut self.space;
        let disturbed = space.or(disturbed, fresh)?;
        let (applied, disturbed) = (space.firsts(before)?, space.firsts(disturbed)?);
        let kept = space.and(applied, now)?;
        let sets = [(applied, !now), (now, !applied), (kept, disturbed), (kept, !disturbed)];
        let [obsolete, new, rerun, unaffected] = sets.map(|(products, among)| {
            let set = space.and(products, among)?;
            self.spellings.of(space, set)
        });
        Ok(TestImpact {
            id: test.id.clone(),
            obsolete: obsolete?,
            new: new?,
            rerun: rerun?,
            unaffected: unaffected?,
        })
    }
}
