//! Which recorded attempts count for a test on a product, and when a pass may be reused.
//!
//! `run`, `emit`, `results import` and the release gate all decide by this one code.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::current_model::CurrentModel;
use super::index::{Attempt, Index};
use super::record::{Kind, WALK_CONTENT, short};
use super::subject::Subjects;
use crate::features::Product;
use crate::run::{Origin, Verdict};
use crate::suite::{Grounds, Names, Plan, Test};

/// The results of one build, real or simulated, as they bear on the current model.
pub(super) struct Evidence<'a, 'm> {
    pub index: &'a Index,
    pub build: Option<usize>,
    pub current: &'m CurrentModel<'m>,
}

/// One product, as the store knows it. It is out of date once [`Index::system_count`] has changed.
pub(super) struct StoredProduct {
    pub systems: Vec<usize>,
    product: Product,
}

/// A test, as the store knows it.
#[derive(Clone, Copy, Default)]
pub(super) struct StoredTest<'t> {
    pub content: Option<usize>,
    pub test: Option<&'t Test>,
    pub has_burst: bool,
}

/// Why a skip of the plan is not taken.
#[derive(Clone, Copy, Debug)]
pub(super) enum NoReuse<'a> {
    FailedSomewhere(&'a Attempt),
    NoPass,
    Unsound,
}

impl<'a> Evidence<'a, '_> {
    pub fn test<'t>(&self, test: &'t Test) -> StoredTest<'t> {
        let content = self.index.contents.get(short(&test.digest()));
        StoredTest { content, test: Some(test), has_burst: test.has_burst() }
    }

    /// The product with these `features`, whose results are stored under any of `names`.
    pub fn product(&self, names: &[Option<&str>], features: &Names) -> StoredProduct {
        let systems =
            names.iter().filter_map(|&name| self.index.system(self.build?, name, features)).collect();
        let (all, selected) = (self.current.model.features(), HashSet::<_>::from_iter(features.iter()));
        StoredProduct { systems, product: Product::new(all, |id| selected.contains(all.name(id))) }
    }

    /// The attempts at `test` on `product`, under any version of the model.
    pub fn history(&self, product: &StoredProduct, test: StoredTest) -> impl Iterator<Item = &'a Attempt> {
        let (index, content) = (self.index, test.content);
        let pairs = product.systems.iter().filter_map(move |&system| Some((system, content?)));
        pairs.flat_map(move |(system, content)| index.history(system, content))
    }

    /// The attempt that decides about `test` on `product`.
    pub fn deciding_attempt(
        &self,
        subjects: &mut Subjects,
        product: &StoredProduct,
        test: StoredTest,
    ) -> Option<&'a Attempt> {
        let (index, met) = (self.index, OnceCell::new());
        let counts = |attempt: &&Attempt| match attempt.verdict {
            Verdict::Failed => !self.is_set_aside(attempt),
            Verdict::Error => !index.is_replaced(attempt, &product.systems),
            Verdict::Reused => false,
            _ if self.current.has_judged(index, attempt) => true,
            // A result outlasts a change of the model if its test is known not to meet that change.
            _ => {
                let met = met.get_or_init(|| subjects.digest_of_met(&product.product, test.test?).ok());
                met.as_ref() == Some(&index.test(attempt).subject.model)
            }
        };
        decisive(self.history(product, test).filter(counts))
    }

    /// The walks on `product` that count, the latest first: each failure and each error that stands, and the
    /// others if they have at least so many `steps` of the current model.
    pub fn walks(&self, product: &StoredProduct, steps: usize) -> impl Iterator<Item = &'a Attempt> {
        let index = self.index;
        let walks = StoredTest { content: index.contents.get(WALK_CONTENT), ..StoredTest::default() };
        self.history(product, walks).filter(move |walk| match walk.verdict {
            Verdict::Failed => !self.is_set_aside(walk),
            Verdict::Error => !index.is_replaced(walk, &product.systems),
            _ => {
                let is_long = matches!(index.test(walk).subject.kind, Kind::Walk(own) if own >= steps);
                is_long && self.current.has_judged(index, walk)
            }
        })
    }

    pub fn is_set_aside(&self, failure: &Attempt) -> bool {
        self.current.sets_aside(self.index, failure)
    }

    /// The pass on `origin` that may stand in for a run on `product`, as `plan` wants.
    pub fn reuse(
        &self,
        subjects: &mut Subjects,
        plan: &Plan,
        product: &StoredProduct,
        origin: &StoredProduct,
        test: StoredTest,
    ) -> Result<&'a Attempt, NoReuse<'a>> {
        if let (Some(build), Some(content)) = (self.build, test.content)
            && let Some(failure) = self.index.failures(build, content).find(|it| !self.is_set_aside(it))
        {
            return Err(NoReuse::FailedSomewhere(failure));
        }
        let pass = match self.deciding_attempt(subjects, origin, test) {
            Some(attempt) if attempt.verdict == Verdict::Passed => attempt,
            _ => return Err(NoReuse::NoPass),
        };
        let is_trusted = plan.is_sealed && (plan.heeds_every_order || !test.has_burst);
        if is_trusted || has_grounds(subjects, plan, &product.product, &origin.product, test) {
            Ok(pass)
        } else {
            Err(NoReuse::Unsound)
        }
    }
}

/// Whether the grounds of `plan` allow a skip, as far as the model can tell. A plan of format 1 does not
/// show whether it was edited, so its skips are not taken on trust. Nor are those of a plan that heeded only
/// the tests' own orders of outputs.
fn has_grounds(
    subjects: &mut Subjects,
    plan: &Plan,
    product: &Product,
    origin: &Product,
    test: StoredTest,
) -> bool {
    let Some(test) = test.test.filter(|test| test.is_reusable()) else { return false };
    if plan.sensitive.iter().any(|name| product.has(name) != origin.has(name)) {
        return false;
    }
    match plan.grounds {
        Grounds::None => false,
        Grounds::Footprint => subjects
            .footprint(origin, test)
            .is_ok_and(|footprint| footprint.into_iter().all(|id| product.get(id) == origin.get(id))),
        // The verdicts of other orders could be told only with the model of the implementation.
        Grounds::Impl => {
            let has_one_order =
                |product| subjects.has_other_orders(product, test).is_ok_and(|others| !others);
            !test.has_burst() || [origin, product].into_iter().all(has_one_order)
        }
    }
}

impl NoReuse<'_> {
    pub fn explain(self, index: &Index, from: &str) -> String {
        match self {
            Self::FailedSomewhere(failure) => {
                format!("it failed on {} in this build, so it is reused nowhere", index.run(failure).label())
            }
            Self::NoPass => format!("the plan relies on a pass on {from}, and this build has none"),
            Self::Unsound => format!("the plan relies on {from}, but its own grounds do not allow that"),
        }
    }
}

/// Of attempts that come latest first, and have no replaced error among them: a failure, or else an
/// error, or else a pass, or else the latest that ran.
pub(super) fn decisive<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> Option<&'a Attempt> {
    attempts.min_by_key(|attempt| match attempt.verdict {
        Verdict::Failed => 0,
        Verdict::Error => 1,
        Verdict::Passed => 2,
        Verdict::Reused => 3,
        Verdict::Inconclusive => 4,
        Verdict::NotRun => 5,
    })
}

/// Which products of a plan can be told by their features alone.
pub(super) struct PlannedNames<'a> {
    /// Those that share their features with another.
    ambiguous: HashSet<&'a str>,
}

impl<'a> PlannedNames<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut counts = HashMap::<_, usize>::new();
        for planned in &plan.products {
            *counts.entry(&planned.product).or_default() += 1;
        }
        let ambiguous = plan.products.iter().filter(|planned| counts[&planned.product] > 1);
        Self { ambiguous: ambiguous.map(|planned| &*planned.name).collect() }
    }

    /// Whether the plan has no other product with the features of the one called `name`.
    pub fn is_unique(&self, name: &str) -> bool {
        !self.ambiguous.contains(name)
    }

    /// The names under which results count for the product called `name`. Those without a name do if its
    /// features tell it from all others.
    pub fn stored_as<'n>(&self, name: &'n str) -> Vec<Option<&'n str>> {
        if self.is_unique(name) { vec![Some(name), None] } else { vec![Some(name)] }
    }
}

/// The features that just one of two products has, in the order of their names.
pub(super) fn differences(one: &Names, other: &Names) -> Names {
    let [one, other] = [one, other].map(|names| BTreeSet::from_iter(names.iter()));
    one.symmetric_difference(&other).map(|&name| name.clone()).collect()
}

/// How the reuse of `pass` is accounted for, by a product that `differs` from the one that ran it.
pub(super) fn origin(
    index: &Index,
    pass: &Attempt,
    from: Arc<str>,
    differs: Names,
    sensitive: &Names,
) -> Origin {
    let recorded = index.test(pass).subject.footprint.as_deref().unwrap_or_default();
    let footprint = BTreeSet::from_iter(recorded.iter().chain(&**sensitive));
    Origin {
        from,
        run: index.run(pass).id.clone(),
        footprint: footprint.into_iter().cloned().collect(),
        differs,
    }
}
