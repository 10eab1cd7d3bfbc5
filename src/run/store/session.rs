//! One product's use of a store: what it may skip, and what it adds.

use std::hash::BuildHasher;
use std::time::SystemTime;

use hashbrown::HashMap;

use super::Store;
use super::evidence::{Evidence, StoredProduct, differences, origin};
use super::index::Index;
use super::journal::Common;
use super::log::Batch;
use super::record::{Part, RUN_ID, Record, RunHeader, Time, short};
use super::subject::Attempted;
use crate::Result;
use crate::features::Product;
use crate::run::import::Provenance;
use crate::run::{Outcome, Verdict};
use crate::suite::script::Script;
use crate::suite::view::View;
use crate::suite::{Names, PlannedProduct, Suite, Test};

pub(in crate::run) struct Session<'a> {
    store: &'a mut Store,
    common: &'a Common<'a>,
    product: &'a Product,
    view: View<'a>,
    header: RunHeader,
    /// The product that the plan relies on, by test.
    skips: HashMap<&'a str, &'a PlannedProduct>,
    sites: Option<KnownProducts<'a>>,
    /// The run's id once it has a record: for real results, and for simulated ones.
    ids: [Option<String>; 2],
    pending: Batch,
}

/// The products that have been looked up.
struct KnownProducts<'a> {
    /// The version of the index, and the build, for which they are right.
    key: (usize, Option<usize>),
    own: StoredProduct<'a>,
    /// By name, each with the features in which it differs from this one.
    origins: HashMap<&'a str, (StoredProduct<'a>, Names)>,
}

impl<'a> Common<'a> {
    fn evidence<'i>(&'a self, index: &'i Index, simulated: bool) -> Evidence<'i, 'a>
    where
        'a: 'i,
    {
        let build = index.build(&self.header.build, simulated);
        Evidence { index, build, present: &self.present }
    }

    /// Whether the plan has no other product with the features of the one called `name`.
    fn is_unique(&self, name: &str) -> bool {
        self.plan.as_ref().is_some_and(|planned| !planned.twins.contains(name))
    }

    /// Whether the plan made up `name`, and the features alone tell the product.
    fn is_numbered(&self, name: &str) -> bool {
        self.is_unique(name) && self.plan.as_ref().is_some_and(|planned| planned.plan.has_made_up(name))
    }

    /// What `known` holds, unless that is out of date.
    fn sites<'s>(
        &self,
        known: &'s mut Option<KnownProducts<'a>>,
        evidence: &Evidence<'_, 'a>,
        own: &RunHeader,
    ) -> &'s mut KnownProducts<'a> {
        let (key, name) = ((evidence.index.system_count(), evidence.build), own.name.as_deref());
        known.take_if(|sites| sites.key != key);
        known.get_or_insert_with(|| {
            let own = evidence.site(name, &own.product, name.is_some_and(|name| self.is_unique(name)));
            KnownProducts { key, own, origins: HashMap::new() }
        })
    }
}

impl<'a> Session<'a> {
    pub(super) fn new(store: &'a mut Store, common: &'a Common<'a>, product: &'a Product) -> Result<Self> {
        let (mut name, mut skips) = (product.name(), HashMap::new());
        if let Some(planned) = &common.plan {
            let own = planned.plan.find(product)?;
            name = Some(&own.name);
            skips.extend(
                own.reuse.iter().filter_map(|it| Some((&*it.test, *planned.by_name.get(&*it.from)?))),
            );
        }
        let features = product.features().map(Into::into).collect();
        let numbered = name.is_some_and(|name| common.is_numbered(name));
        let header =
            RunHeader { name: name.map(String::from), numbered, product: features, ..common.header.clone() };
        let (view, (sites, ids, pending)) =
            (View::of(common.present.subjects.model, product), Default::default());
        let mut session = Self { store, common, product, view, header, skips, sites, ids, pending };
        if let Some(share) = common.share {
            let tests = share.tests(product)?.iter().filter(|test| session.applies(test));
            let tests = tests.map(|test| test.id.clone()).collect();
            session.header.part = Some(Part { shard: share.shard, plan: short(&share.digest).into(), tests });
        }
        Ok(session)
    }

    pub fn suite(&self) -> &'a Suite {
        self.common.suite
    }

    pub fn is_shard(&self) -> bool {
        self.header.part.is_some()
    }

    pub fn applies(&self, test: &Test) -> bool {
        test.is_allowed(self.product) && self.view.shows(&Script::new(test, self.view.model))
    }

    /// Whether a result says that it is of another build.
    pub fn is_of_other_build(&self, provenance: &Provenance) -> bool {
        provenance.build.as_ref().is_some_and(|build| *build != self.header.build)
    }

    /// Whether a result says that it is of another product.
    pub fn is_of_other_product(&self, provenance: &Provenance) -> bool {
        provenance.product.as_ref().is_some_and(|it| !differences(it, &self.header.product).is_empty())
    }

    /// Makes this the session of an import. It must have no record yet.
    pub fn importing(mut self) -> Self {
        self.header.imported = true;
        self
    }

    /// The verdict that an earlier run gave `test`, if that is to stand.
    pub fn resumed(&mut self, test: &Test, simulated: bool) -> Result<Option<Outcome>> {
        if !self.common.resumes {
            return Ok(None);
        }
        self.store.read_on()?;
        let evidence = self.common.evidence(&self.store.index, simulated);
        let (index, key) = (evidence.index, evidence.key(test));
        let own = &self.common.sites(&mut self.sites, &evidence, &self.header).own;
        // A merge looks for a shard's results by their ids and names, so no other can stand in.
        let is_owed = self.header.part.is_some()
            && !evidence.history(own, key).any(|it| {
                it.verdict != Verdict::NotRun
                    && index.test(it).subject.id == test.id
                    && index.run(it).header.name == self.header.name
            });
        let earlier = evidence.deciding_attempt(own, key).filter(|_| !is_owed);
        let finished = earlier.filter(|attempt| attempt.verdict.is_answer());
        Ok(finished.map(|attempt| Outcome {
            resumed: true,
            ..Outcome::new(&test.id, attempt.verdict, attempt.message.as_deref().map(String::from))
        }))
    }

    /// The outcome of `test` if the plan skips it and the pass that it relies on is recorded.
    pub fn reused(&mut self, test: &Test, simulated: bool) -> Result<Option<Outcome>> {
        let common = self.common;
        let Some((planned, &from)) = common.plan.as_ref().zip(self.skips.get(&*test.id)) else {
            return Ok(None);
        };
        self.store.read_on()?;
        let evidence = common.evidence(&self.store.index, simulated);
        let KnownProducts { own, origins, .. } = common.sites(&mut self.sites, &evidence, &self.header);
        let key = evidence.key(test);
        // Only a new attempt on this product replaces an error.
        if evidence.deciding_attempt(own, key).is_some_and(|attempt| attempt.verdict == Verdict::Error) {
            return Ok(None);
        }
        let (there, differs) = origins.entry(&from.name).or_insert_with(|| {
            let site = evidence.site(Some(&from.name), &from.product, common.is_unique(&from.name));
            (site, differences(&self.header.product, &from.product))
        });
        Ok(evidence.reuse(planned.plan, own, there, key).ok().map(|pass| {
            let origin =
                origin(evidence.index, pass, from.name.clone(), differs.clone(), &self.header.sensitive);
            let message = Some(format!("it passed on {}", from.name));
            Outcome { origin: Some(origin), ..Outcome::new(&test.id, Verdict::Reused, message) }
        }))
    }

    /// Notes an outcome for the next [`Session::commit`]. A test must apply to the product.
    pub fn record(&mut self, attempted: Attempted, outcome: &Outcome, simulated: bool) {
        self.begin(simulated);
        let subject = self.common.present.subjects.of(&self.view, attempted, outcome.id.clone());
        let subject = serde_json::value::to_raw_value(&subject).expect("a subject has only string keys");
        let details = outcome.origin.is_none().then(|| outcome.details()).filter(|text| !text.is_empty());
        let failure = outcome.deviation.as_ref().filter(|_| outcome.verdict == Verdict::Failed);
        self.pending.push(&Record {
            run: self.ids[usize::from(simulated)].as_deref().unwrap_or_default(),
            // Clocks may differ or be set back, but what comes later in a file must not look earlier.
            time: Time::now().max(self.store.index.last_time),
            header: None,
            verdict: Some(outcome.verdict),
            test: Some(&subject),
            message: details.map(Into::into),
            steps: failure.map(|failure| failure.run.as_slice().into()),
            origin: outcome.origin.as_ref().map(|origin| &*origin.run),
        });
    }

    /// Notes that the run has begun, unless that was done.
    pub fn begin(&mut self, simulated: bool) {
        self.ids[usize::from(simulated)].get_or_insert_with(|| {
            // The hasher's keys are random, so the ids of different machines differ too.
            let id = format!("{:0RUN_ID$x}", std::hash::RandomState::new().hash_one(SystemTime::now()));
            self.pending.push(&Record::of_run(
                &id,
                Time::now(),
                RunHeader { simulated, ..self.header.clone() },
            ));
            id
        });
    }

    /// As [`Session::commit`], but even a kill leaves all that was noted or none of it.
    pub fn commit_atomically(&mut self) -> Result<()> {
        self.pending.is_atomic = true;
        self.commit()
    }

    /// Writes all that was noted, which is safe from a kill on return.
    pub fn commit(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let written = self.store.append(|_| Ok(std::mem::take(&mut self.pending)));
        // The record that began the run may have been lost, and later ones must not name it.
        written.inspect_err(|_| (self.ids, self.pending) = Default::default())
    }
}
