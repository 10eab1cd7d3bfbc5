//! Which recorded attempts count for a test on a product, and when a pass may be reused.
//!
//! `run`, `emit`, `results import` and the release gate all decide by this one code.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::index::{Attempt, Index, Selection};
use super::record::short;
use super::subject::Subjects;
use crate::features::Product;
use crate::run::{Origin, Verdict};
use crate::suite::view::View;
use crate::suite::{Grounds, Names, Plan, Test};

/// The results of one build, real or simulated, as they bear on one version of the model.
pub(super) struct Evidence<'a, 'm> {
    pub index: &'a Index,
    pub world: Option<usize>,
    pub model_digest: &'a str,
    /// Without the model, an older result counts only beside one from the present model.
    pub subjects: Option<&'m Subjects<'m>>,
}

/// One product, as the store knows it. It is out of date once [`Index::version`] has changed.
pub(super) struct Site<'m> {
    targets: Vec<usize>,
    features: HashSet<Arc<str>>,
    selected: Selection,
    view: OnceCell<View<'m>>,
}

/// A test, as the store knows it.
#[derive(Clone, Copy)]
pub(super) struct Key<'t> {
    pub content: Option<usize>,
    pub test: Option<&'t Test>,
}

/// Why a skip of the plan is not taken.
#[derive(Clone, Copy, Debug)]
pub(super) enum Denial<'a> {
    FailedSomewhere(&'a Attempt),
    NoPass,
    Unsound,
}

impl<'a, 'm> Evidence<'a, 'm> {
    pub fn key<'t>(&self, test: &'t Test) -> Key<'t> {
        Key { content: self.index.contents.get(short(&test.digest())), test: Some(test) }
    }

    /// Results with no name count too if the features alone tell the product, so that it `is_unique`.
    pub fn site(&self, name: Option<&str>, features: &Names, is_unique: bool) -> Site<'m> {
        let names = [Some(name), (is_unique && name.is_some()).then_some(None)].into_iter().flatten();
        let targets = names.filter_map(|name| self.index.target(self.world?, name, features)).collect();
        let selected = Selection::of(features.iter().filter_map(|name| self.index.features.get(name)));
        Site { targets, features: features.iter().cloned().collect(), selected, view: OnceCell::new() }
    }

    /// The attempts at a test at `site`, under any version of the model.
    pub fn history(&self, site: &Site, key: Key) -> impl Iterator<Item = &'a Attempt> {
        let (index, content) = (self.index, key.content);
        let pairs = site.targets.iter().filter_map(move |&target| Some((target, content?)));
        pairs.flat_map(move |(target, content)| index.history(target, content))
    }

    /// The attempt that decides about a test at `site`.
    pub fn standing(&self, site: &Site<'m>, key: Key) -> Option<&'a Attempt> {
        let (index, relevant) = (self.index, OnceCell::new());
        let is_current = |attempt: &&Attempt| {
            index.run(attempt).about.model == self.model_digest
                || relevant.get_or_init(|| self.relevant(site, key)).as_ref()
                    == Some(&index.test(attempt).subject.model)
        };
        decisive(
            self.history(site, key).filter(|attempt| attempt.verdict != Verdict::Reused).filter(is_current),
        )
    }

    /// The digest of what the test can meet at `site` in the present model.
    fn relevant(&self, site: &Site<'m>, key: Key) -> Option<String> {
        let Some((subjects, test)) = self.subjects.zip(key.test) else {
            let current =
                self.history(site, key).find(|it| self.index.run(it).about.model == self.model_digest);
            return Some(self.index.test(current?).subject.model.clone());
        };
        let view = site.view.get_or_init(|| {
            let features = subjects.model.features();
            View::of(subjects.model, &Product::new(features, |id| site.features.contains(features.name(id))))
        });
        Some(subjects.of(view, test).model)
    }

    /// The pass at `origin` that may stand in for a run at `site`, as `plan` wants.
    pub fn reuse(
        &self,
        plan: &Plan,
        site: &Site,
        origin: &Site<'m>,
        key: Key,
    ) -> Result<&'a Attempt, Denial<'a>> {
        if let Some(failure) = self.world.zip(key.content).and_then(|(w, c)| self.index.failure(w, c)) {
            return Err(Denial::FailedSomewhere(failure));
        }
        let pass = self.standing(origin, key).filter(|attempt| attempt.verdict == Verdict::Passed);
        let pass = pass.ok_or(Denial::NoPass)?;
        // A plan is a file, and may have been edited since it was made.
        let recorded = self.index.test(pass);
        let is_sound = match plan.grounds {
            Grounds::None => false,
            Grounds::Footprint => site.selected.agrees(&origin.selected, &recorded.footprint),
            Grounds::Impl => true,
        };
        let is_reusable = recorded.subject.footprint.is_some() && key.test.is_none_or(Test::is_reusable);
        let agrees = |name| site.features.contains(name) == origin.features.contains(name);
        let is_allowed = is_sound && is_reusable && plan.sensitive.iter().all(agrees);
        if is_allowed { Ok(pass) } else { Err(Denial::Unsound) }
    }
}

impl Denial<'_> {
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

/// Of attempts that come latest first: a failure, or else a pass, or else the latest that ran.
pub(super) fn decisive<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> Option<&'a Attempt> {
    attempts.min_by_key(|attempt| match attempt.verdict {
        Verdict::Failed => 0,
        Verdict::Passed => 1,
        Verdict::Reused => 2,
        Verdict::Inconclusive | Verdict::Error => 3,
        Verdict::NotRun => 4,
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
