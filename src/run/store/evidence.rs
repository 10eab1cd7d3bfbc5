//! Which recorded attempts count for a test on a product, and when a pass may be reused.
//!
//! `run`, `emit`, `results import` and the release gate all decide by this one code.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::failures::Failures;
use super::index::{Attempt, Index};
use super::record::short;
use super::subject::Subjects;
use crate::features::Product;
use crate::model::Model;
use crate::run::{Origin, Verdict};
use crate::suite::script::Script;
use crate::suite::view::View;
use crate::suite::{Grounds, Names, Plan, Test};

/// The version of the model by which results are judged.
pub(super) struct CurrentModel<'m> {
    pub digest: String,
    pub subjects: Subjects<'m>,
    failures: Failures<'m>,
}

impl<'m> CurrentModel<'m> {
    /// `digest` is that of `model`.
    pub fn new(model: &'m Model, digest: String) -> Self {
        Self { digest, subjects: Subjects::new(model), failures: Failures::new(model) }
    }
}

/// The results of one build, real or simulated, as they bear on the present model.
pub(super) struct Evidence<'a, 'm> {
    pub index: &'a Index,
    pub build: Option<usize>,
    pub present: &'m CurrentModel<'m>,
}

/// One product, as the store knows it. It is out of date once [`Index::system_count`] has changed.
pub(super) struct StoredProduct<'m> {
    pub systems: Vec<usize>,
    features: HashSet<Arc<str>>,
    view: OnceCell<View<'m>>,
}

/// A test, as the store knows it.
#[derive(Clone, Copy)]
pub(super) struct StoredTest<'t> {
    pub content: Option<usize>,
    pub test: Option<&'t Test>,
}

/// Why a skip of the plan is not taken.
#[derive(Clone, Copy, Debug)]
pub(super) enum NoReuse<'a> {
    FailedSomewhere(&'a Attempt),
    NoPass,
    Unsound,
}

impl<'a, 'm> Evidence<'a, 'm> {
    pub fn key<'t>(&self, test: &'t Test) -> StoredTest<'t> {
        StoredTest { content: self.index.contents.get(short(&test.digest())), test: Some(test) }
    }

    /// Results with no name count too if the features alone tell the product, so that it `is_unique`.
    pub fn site(&self, name: Option<&str>, features: &Names, is_unique: bool) -> StoredProduct<'m> {
        let names = [Some(name), (is_unique && name.is_some()).then_some(None)].into_iter().flatten();
        let systems = names.filter_map(|name| self.index.system(self.build?, name, features)).collect();
        StoredProduct { systems, features: features.iter().cloned().collect(), view: OnceCell::new() }
    }

    /// The attempts at a test at `site`, under any version of the model.
    pub fn history(&self, site: &StoredProduct, key: StoredTest) -> impl Iterator<Item = &'a Attempt> {
        let (index, content) = (self.index, key.content);
        let pairs = site.systems.iter().filter_map(move |&system| Some((system, content?)));
        pairs.flat_map(move |(system, content)| index.history(system, content))
    }

    /// The attempt that decides about a test at `site`.
    pub fn deciding_attempt(&self, site: &StoredProduct<'m>, key: StoredTest) -> Option<&'a Attempt> {
        let (index, met) = (self.index, OnceCell::new());
        let counts = |attempt: &&Attempt| match attempt.verdict {
            Verdict::Failed => !self.is_set_aside(attempt),
            Verdict::Error => !index.is_replaced(attempt, &site.systems),
            Verdict::Reused => false,
            _ if self.is_of_present_model(attempt) => true,
            // A result outlasts a change of the model that its test cannot meet.
            _ => key.test.is_some_and(|test| {
                let met = met.get_or_init(|| self.present.subjects.of_test(self.view(site), test).model);
                *met == index.test(attempt).subject.model
            }),
        };
        decisive(self.history(site, key).filter(counts))
    }

    fn is_of_present_model(&self, attempt: &Attempt) -> bool {
        self.index.run(attempt).header.model == self.present.digest
    }

    /// Whether the model has changed since `failure`, and now allows what the system did.
    pub fn is_set_aside(&self, failure: &Attempt) -> bool {
        !self.is_of_present_model(failure) && self.present.failures.is_allowed(self.index, failure)
    }

    fn view<'s>(&self, site: &'s StoredProduct<'m>) -> &'s View<'m> {
        site.view.get_or_init(|| {
            let model = self.present.subjects.model;
            let is_selected = |id| site.features.contains(model.features().name(id));
            View::of(model, &Product::new(model.features(), is_selected))
        })
    }

    /// The pass at `origin` that may stand in for a run at `site`, as `plan` wants.
    pub fn reuse(
        &self,
        plan: &Plan,
        site: &StoredProduct,
        origin: &StoredProduct<'m>,
        key: StoredTest,
    ) -> Result<&'a Attempt, NoReuse<'a>> {
        let failures =
            self.build.zip(key.content).map(|(build, content)| self.index.failures(build, content));
        if let Some(failure) = failures.into_iter().flatten().find(|failure| !self.is_set_aside(failure)) {
            return Err(NoReuse::FailedSomewhere(failure));
        }
        let pass = self.deciding_attempt(origin, key).filter(|attempt| attempt.verdict == Verdict::Passed);
        let pass = pass.ok_or(NoReuse::NoPass)?;
        if plan.is_sealed || self.is_sound(plan, site, origin, key) {
            Ok(pass)
        } else {
            Err(NoReuse::Unsound)
        }
    }

    /// Whether the grounds of `plan` allow a skip, as far as the model can tell. A plan of format 1
    /// does not show whether it was edited, so its skips are not taken on trust.
    fn is_sound(
        &self,
        plan: &Plan,
        site: &StoredProduct,
        origin: &StoredProduct<'m>,
        key: StoredTest,
    ) -> bool {
        let Some(test) = key.test.filter(|test| test.is_reusable()) else { return false };
        let model = self.present.subjects.model;
        let agrees = |name| site.features.contains(name) == origin.features.contains(name);
        let has_grounds = match plan.grounds {
            Grounds::None => false,
            Grounds::Footprint => {
                let footprint = self.view(origin).footprint(&Script::new(test, model));
                footprint.into_iter().all(|feature| agrees(model.features().name(feature)))
            }
            Grounds::Impl => true,
        };
        has_grounds && plan.sensitive.iter().all(agrees)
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

/// The names of the planned products that share their features with another.
pub(super) fn twins(plan: &Plan) -> HashSet<&str> {
    let mut counts = HashMap::<_, usize>::new();
    plan.products.iter().for_each(|planned| *counts.entry(&planned.product).or_default() += 1);
    plan.products
        .iter()
        .filter(|planned| counts[&planned.product] > 1)
        .map(|planned| &*planned.name)
        .collect()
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
