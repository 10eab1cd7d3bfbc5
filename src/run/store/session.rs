//! One product's use of a store: what it may skip, and what it adds.

use std::hash::BuildHasher;
use std::time::SystemTime;

use hashbrown::HashMap;

use super::Store;
use super::evidence::{Evidence, Site, differences, origin};
use super::index::Index;
use super::journal::Terms;
use super::log::Batch;
use super::record::{About, Part, RUN_ID, Record, short};
use crate::Result;
use crate::features::Product;
use crate::run::import::Provenance;
use crate::run::{Outcome, Verdict};
use crate::suite::script::Script;
use crate::suite::view::View;
use crate::suite::{Names, PlannedProduct, Suite, Test};

pub(in crate::run) struct Session<'a> {
    store: &'a mut Store,
    terms: &'a Terms<'a>,
    product: &'a Product,
    view: View<'a>,
    about: About,
    /// The product that the plan relies on, by test.
    skips: HashMap<&'a str, &'a PlannedProduct>,
    sites: Option<Sites<'a>>,
    /// The run's id once it has a record: for real results, and for simulated ones.
    ids: [Option<String>; 2],
    pending: Batch,
}

/// The products that have been looked up.
struct Sites<'a> {
    /// The version of the index, and the world, for which they are right.
    key: (usize, Option<usize>),
    own: Site<'a>,
    /// By name, each with the features in which it differs from this one.
    origins: HashMap<&'a str, (Site<'a>, Names)>,
}

impl<'a> Terms<'a> {
    fn evidence<'i>(&'a self, index: &'i Index, simulated: bool) -> Evidence<'i, 'a>
    where
        'a: 'i,
    {
        let world = index.world(&self.about.build, simulated);
        Evidence { index, world, model_digest: &self.about.model, subjects: Some(&self.subjects) }
    }

    /// Whether the plan has no other product with the features of the one called `name`.
    fn is_unique(&self, name: &str) -> bool {
        self.plan.as_ref().is_some_and(|planned| !planned.twins.contains(name))
    }

    /// What `known` holds, unless that is out of date.
    fn sites<'s>(
        &self,
        known: &'s mut Option<Sites<'a>>,
        evidence: &Evidence<'_, 'a>,
        own: &About,
    ) -> &'s mut Sites<'a> {
        let (key, name) = ((evidence.index.version(), evidence.world), own.name.as_deref());
        known.take_if(|sites| sites.key != key);
        known.get_or_insert_with(|| {
            let own = evidence.site(name, &own.product, name.is_some_and(|name| self.is_unique(name)));
            Sites { key, own, origins: HashMap::new() }
        })
    }
}

impl<'a> Session<'a> {
    pub(super) fn new(store: &'a mut Store, terms: &'a Terms<'a>, product: &'a Product) -> Result<Self> {
        let (mut name, mut skips) = (product.name(), HashMap::new());
        if let Some(planned) = &terms.plan {
            let own = planned.plan.find(product)?;
            name = Some(&own.name);
            skips.extend(
                own.reuse.iter().filter_map(|it| Some((&*it.test, *planned.by_name.get(&*it.from)?))),
            );
        }
        let features = product.features().map(Into::into).collect();
        let about = About { name: name.map(String::from), product: features, ..terms.about.clone() };
        let (view, (sites, ids, pending)) = (View::of(terms.subjects.model, product), Default::default());
        let mut session = Self { store, terms, product, view, about, skips, sites, ids, pending };
        if let Some(share) = terms.share {
            let tests = share.tests(product)?.iter().filter(|test| session.applies(test));
            let tests = tests.map(|test| test.id.clone()).collect();
            session.about.part = Some(Part { shard: share.shard, plan: short(&share.digest).into(), tests });
        }
        Ok(session)
    }

    pub fn suite(&self) -> &'a Suite {
        self.terms.suite
    }

    pub fn is_shard(&self) -> bool {
        self.about.part.is_some()
    }

    pub fn applies(&self, test: &Test) -> bool {
        test.is_allowed(self.product) && self.view.shows(&Script::new(test, self.view.model))
    }

    /// Whether nothing says that a result is of another product or build.
    pub fn is_about(&self, provenance: &Provenance) -> bool {
        provenance.build.as_ref().is_none_or(|build| *build == self.about.build)
            && provenance.product.as_ref().is_none_or(|it| differences(it, &self.about.product).is_empty())
    }

    /// The verdict that an earlier run gave `test`, if that is to stand.
    pub fn resumed(&mut self, test: &Test, simulated: bool) -> Result<Option<Outcome>> {
        if !self.terms.resumes {
            return Ok(None);
        }
        self.store.read_on()?;
        let evidence = self.terms.evidence(&self.store.index, simulated);
        let (index, key) = (evidence.index, evidence.key(test));
        let own = &self.terms.sites(&mut self.sites, &evidence, &self.about).own;
        // A merge looks for a shard's results by their ids and names, so no other can stand in.
        let is_owed = self.about.part.is_some()
            && !evidence.history(own, key).any(|it| {
                it.verdict != Verdict::NotRun
                    && index.test(it).subject.id == test.id
                    && index.run(it).about.name == self.about.name
            });
        let earlier = evidence.standing(own, key).filter(|_| !is_owed);
        let finished = earlier.filter(|attempt| !matches!(attempt.verdict, Verdict::Error | Verdict::NotRun));
        Ok(finished.map(|attempt| Outcome {
            resumed: true,
            ..Outcome::new(&test.id, attempt.verdict, attempt.message.as_deref().map(String::from))
        }))
    }

    /// The outcome of `test` if the plan skips it and the pass that it relies on is recorded.
    pub fn reused(&mut self, test: &Test, simulated: bool) -> Result<Option<Outcome>> {
        let terms = self.terms;
        let Some((planned, &from)) = terms.plan.as_ref().zip(self.skips.get(&*test.id)) else {
            return Ok(None);
        };
        self.store.read_on()?;
        let evidence = terms.evidence(&self.store.index, simulated);
        let Sites { own, origins, .. } = terms.sites(&mut self.sites, &evidence, &self.about);
        let (there, differs) = origins.entry(&from.name).or_insert_with(|| {
            let site = evidence.site(Some(&from.name), &from.product, terms.is_unique(&from.name));
            (site, differences(&self.about.product, &from.product))
        });
        Ok(evidence.reuse(planned.plan, own, there, evidence.key(test)).ok().map(|pass| {
            let origin =
                origin(evidence.index, pass, from.name.clone(), differs.clone(), &self.about.sensitive);
            let message = Some(format!("it passed on {}", from.name));
            Outcome { origin: Some(origin), ..Outcome::new(&test.id, Verdict::Reused, message) }
        }))
    }

    /// Notes an attempt at `test`, which must apply to the product, for the next [`Session::commit`].
    pub fn record(&mut self, test: &Test, outcome: &Outcome, simulated: bool) {
        self.begin(simulated);
        let mut subject = self.terms.subjects.of(&self.view, test);
        subject.id = outcome.id.clone();
        let subject = serde_json::value::to_raw_value(&subject).expect("a subject has only string keys");
        let details = outcome.origin.is_none().then(|| outcome.details()).filter(|text| !text.is_empty());
        self.pending.push(&Record {
            run: self.ids[usize::from(simulated)].as_deref().unwrap_or_default(),
            time: now(),
            about: None,
            verdict: Some(outcome.verdict),
            test: Some(&subject),
            message: details.map(Into::into),
            origin: outcome.origin.as_ref().map(|origin| &*origin.run),
        });
    }

    /// Notes that the run has begun, unless that was done.
    pub fn begin(&mut self, simulated: bool) {
        self.ids[usize::from(simulated)].get_or_insert_with(|| {
            // The hasher's keys are random, so the ids of different machines differ too.
            let id = format!("{:0RUN_ID$x}", std::hash::RandomState::new().hash_one(SystemTime::now()));
            self.pending.push(&Record::of_run(&id, now(), About { simulated, ..self.about.clone() }));
            id
        });
    }

    /// As [`Session::commit`], and waits for the disk.
    pub fn commit_to_disk(&mut self) -> Result<()> {
        self.pending.is_urgent = true;
        self.commit()
    }

    /// Writes all that was noted, or none of it. It is safe from a kill on return.
    pub fn commit(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let written = self.store.append(|_| Ok(std::mem::take(&mut self.pending)));
        // The record that began the run may have been lost, and later ones must not name it.
        written.inspect_err(|_| (self.ids, self.pending) = Default::default())
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_secs())
}
