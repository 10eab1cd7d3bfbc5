//! Partial plans: just the runs that a change of the model makes necessary.
//!
//! A pair of a test and a product is necessary if the [`Impact`] of the change calls it
//! new or to rerun. An obsolete test that applies to none of the products any more is dropped from the suite,
//! here and by all who follow the plan. It may name what the model has lost, which no other test may.

use std::sync::Arc;

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::{Plan, PlannedProduct};
use crate::features::{Expr, Product, Scope, Set, Space};
use crate::model::Model;
use crate::suite::{Impact, Suite, Test, TestImpact};
use crate::{Limits, Result};

/// What a partial plan says about the change of the model that it was made for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Since {
    /// The products that need no build, since they have no test to run and no walk to take.
    pub no_build: SomeProducts,
    /// Those of them whose model may have changed all the same, in a way that no test meets.
    pub untested: SomeProducts,
    /// The tests that no longer apply to some product.
    pub obsolete: Vec<Obsolete>,
}

/// Some of the products that a plan is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SomeProducts {
    /// The names of those that are in the plan.
    pub names: Vec<Arc<str>>,
    /// The condition for all of them, unless the plan is for listed products.
    pub when: Option<String>,
}

/// A test that applied to a product before a change of the model, and no longer does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Obsolete {
    /// The test's id.
    pub id: Arc<str>,
    /// The condition for those products. There is none if the test is left with no product at all.
    pub when: Option<String>,
}

impl Plan {
    /// Whether the plan has just the runs that a change of the model makes necessary.
    pub fn is_partial(&self) -> bool {
        self.since.is_some()
    }

    /// False for a product of a partial plan on which the change makes no run necessary.
    pub fn needs_build(&self, planned: &PlannedProduct) -> bool {
        planned.has_tests()
            || self.since.as_ref().is_none_or(|since| !since.no_build.names.contains(&planned.name))
    }

    /// The `suite` that the plan was made from, without the obsolete tests that are left with no product.
    /// Only then can a suite be bound to the model of a partial plan.
    pub fn remaining_suite(&self, suite: Suite) -> Suite {
        match &self.since {
            Some(since) => remaining(suite, &since.obsolete),
            None => suite,
        }
    }
}

fn remaining(mut suite: Suite, obsolete: &[Obsolete]) -> Suite {
    let dropped = HashSet::<_>::from_iter(obsolete.iter().filter(|it| it.when.is_none()).map(|it| &it.id));
    suite.tests.retain(|test| !dropped.contains(&test.id));
    // A `when` from before the change may name a feature that is gone.
    for test in &mut suite.tests {
        test.when = None;
    }
    suite
}

/// What a change of the model means for a plan.
pub(super) struct Change {
    /// The tests that remain.
    pub suite: Suite,
    /// By remaining test.
    impacts: Vec<TestImpact>,
    obsolete: Vec<Obsolete>,
    /// The products that have changed, or were added.
    changed: Expr,
}

impl Change {
    pub fn new(old: &Model, new: &Model, suite: &Suite, scope: &Scope, limits: &Limits) -> Result<Self> {
        let Impact { tests: mut impacts, changed, added, .. } = suite.impact(old, new, scope, limits)?;
        let tests = || suite.tests().iter().zip(&impacts);
        // The impact is about today's products, so it is silent on a test whose products were all removed.
        let silent = Vec::from_iter(tests().filter(|(_, it)| applies_in_neither(it)).map(|(test, _)| test));
        let (before, now) = (applicable(old, &silent, limits)?, applicable(new, &silent, limits)?);
        let mut obsolete = Vec::new();
        for (test, impact) in tests() {
            let id = test.id.clone();
            if impact.obsolete != Expr::False {
                let when = still_applies(impact).then(|| impact.obsolete.to_string());
                obsolete.push(Obsolete { id, when });
            } else if before.contains(&id) && !now.contains(&id) {
                obsolete.push(Obsolete { id, when: None });
            }
        }
        let suite = remaining(suite.clone(), &obsolete);
        let ids = HashSet::<_>::from_iter(suite.tests().iter().map(|test| test.id.clone()));
        impacts.retain(|impact| ids.contains(&impact.id));
        Ok(Self { suite, impacts, obsolete, changed: changed.when | added.when })
    }

    /// The conditions that a space must know for [`Change::needs`].
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.impacts.iter().flat_map(|impact| [&impact.new, &impact.rerun]).chain([&self.changed])
    }

    /// What the change makes necessary, in a plan that has walks or not.
    pub fn needs(&self, space: &mut Space, has_walks: bool) -> Result<Needs> {
        let (mut runs, mut wanted) = (Vec::new(), Vec::new());
        for impact in &self.impacts {
            let (new, rerun) = (space.of(&impact.new)?, space.of(&impact.rerun)?);
            runs.push(space.or(new, rerun)?);
            wanted.extend([new, rerun]);
        }
        let (tested, changed) = (space.bdd.any(runs.clone())?, space.of(&self.changed)?);
        let untested = space.minus(changed, tested)?;
        if !has_walks {
            return Ok(Needs { runs, wanted, built: tested, untested });
        }
        // A walk may well meet a change that no test does.
        wanted.push(untested);
        Ok(Needs { runs, wanted, built: space.or(tested, untested)?, untested: Set::FALSE })
    }

    /// The record for a `plan` of these `products`, with `needs`.
    pub fn record(
        &self,
        space: &mut Space,
        needs: &Needs,
        plan: &Plan,
        products: &[Product],
        scope: &Scope,
    ) -> Result<Since> {
        let no_build = space.minus(space.scope(), needs.built)?;
        let mut describe = |set| -> Result<SomeProducts> {
            let mut names = Vec::new();
            for (planned, product) in plan.products.iter().zip(products) {
                if space.contains(set, product)? {
                    names.push(planned.name.clone());
                }
            }
            let when =
                if scope.products().is_none() { Some(space.short_condition(set)?.to_string()) } else { None };
            Ok(SomeProducts { names, when })
        };
        Ok(Since {
            no_build: describe(no_build)?,
            untested: describe(needs.untested)?,
            obsolete: self.obsolete.clone(),
        })
    }
}

/// The products on which a change makes something necessary.
pub(super) struct Needs {
    /// By remaining test: those on which it must run.
    pub runs: Vec<Set>,
    /// A plan that chooses its products has one of each of these sets.
    pub wanted: Vec<Set>,
    /// Those with a test to run, or a walk to take.
    pub built: Set,
    /// The others whose model has changed.
    untested: Set,
}

fn still_applies(impact: &TestImpact) -> bool {
    [&impact.new, &impact.rerun, &impact.unaffected] != [&Expr::False; 3]
}

fn applies_in_neither(impact: &TestImpact) -> bool {
    impact.obsolete == Expr::False && !still_applies(impact)
}

/// The ids of those of `tests` that apply to some valid product of `model`.
fn applicable(model: &Model, tests: &[&Test], limits: &Limits) -> Result<HashSet<Arc<str>>> {
    if tests.is_empty() {
        return Ok(HashSet::new());
    }
    let fitting = tests.iter().filter(|test| test.fits(model));
    let suite = Suite::new(fitting.map(|&test| Test { when: None, ..test.clone() }))?;
    let suite = suite.bind_without_conditions(model, limits)?;
    Ok(suite.tests().iter().filter(|test| !suite.is_obsolete(test)).map(|test| test.id.clone()).collect())
}
