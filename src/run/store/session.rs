//! One product's use of a store: what it may skip, and what it adds.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::SystemTime;

use hashbrown::HashMap;

use super::Store;
use super::evidence::{Evidence, StoredProduct, decisive, differences, origin};
use super::index::{Attempt, Index};
use super::journal::Common;
use super::log::Batch;
use super::record::{Part, RUN_ID, Record, RunHeader, Time, short};
use super::subject::{Attempted, Subjects};
use crate::Result;
use crate::features::Product;
use crate::run::import::Provenance;
use crate::run::{Outcome, Verdict, Walk};
use crate::suite::requirements::ProductRequirements;
use crate::suite::{Names, PlannedProduct, Suite, Test};

pub(in crate::run) struct Session<'a> {
    store: &'a mut Store,
    common: &'a Common<'a>,
    product: &'a Product,
    subjects: Subjects<'a>,
    header: RunHeader,
    /// The product that the plan relies on, by test.
    skips: HashMap<&'a str, &'a PlannedProduct>,
    known: Option<KnownProducts<'a>>,
    /// The run's id once it has a record: for real results, and for simulated ones.
    ids: [Option<String>; 2],
    pending: Batch,
}

/// The products that have been looked up in the store.
struct KnownProducts<'a> {
    /// They are right for this build, and while the store has this many systems.
    build: Option<usize>,
    system_count: usize,
    own: StoredProduct,
    /// By name, each with the features in which it differs from this one.
    origins: HashMap<&'a str, (StoredProduct, Names)>,
}

impl<'a> Common<'a> {
    fn evidence<'i>(&'a self, index: &'i Index, simulated: bool) -> Evidence<'i, 'a> {
        Evidence { index, build: index.build(&self.header.build, simulated), current: &self.current }
    }

    /// What `known` holds, unless that is out of date.
    fn known_products<'s>(
        &self,
        known: &'s mut Option<KnownProducts<'a>>,
        evidence: &Evidence,
        own: &RunHeader,
    ) -> &'s mut KnownProducts<'a> {
        let (build, system_count) = (evidence.build, evidence.index.system_count());
        known.take_if(|known| known.build != build || known.system_count != system_count);
        known.get_or_insert_with(|| {
            let names = match (&self.plan, own.name.as_deref()) {
                (Some(planned), Some(name)) => planned.names.stored_as(name),
                (_, name) => vec![name],
            };
            KnownProducts {
                build,
                system_count,
                own: evidence.product(&names, &own.product),
                origins: HashMap::new(),
            }
        })
    }
}

impl<'a> Session<'a> {
    pub(super) fn new(
        store: &'a mut Store,
        common: &'a Common<'a>,
        product: &'a Product,
        requirements: Option<ProductRequirements>,
    ) -> Result<Self> {
        let mut header = RunHeader {
            name: product.name().map(String::from),
            product: product.features().map(Into::into).collect(),
            requirements,
            ..common.header.clone()
        };
        let mut skips = HashMap::new();
        if let Some(planned) = &common.plan {
            let own = planned.plan.find(product)?;
            header.name = Some(own.name.to_string());
            header.numbered = planned.names.is_unique(&own.name) && planned.plan.has_made_up(&own.name);
            skips.extend(
                own.reuse.iter().filter_map(|it| Some((&*it.test, *planned.by_name.get(&*it.from)?))),
            );
        }
        let mut subjects = Subjects::new(common.current.model, &common.current.limits);
        if let Some(share) = common.share {
            let mut tests = Vec::new();
            for test in share.tests(product)? {
                if subjects.walker(product)?.applies(test)? {
                    tests.push(test.id.clone());
                }
            }
            if share.has_walk(product)? {
                tests.push(Walk::ID.into());
            }
            header.part = Some(Part { shard: share.shard, plan: short(&share.digest).into(), tests });
        }
        let (ids, pending) = ([None, None], Batch::default());
        Ok(Self { store, common, product, subjects, header, skips, known: None, ids, pending })
    }

    pub fn suite(&self) -> &'a Suite {
        self.common.suite
    }

    pub fn is_shard(&self) -> bool {
        self.header.part.is_some()
    }

    pub fn applies(&mut self, test: &Test) -> Result<bool> {
        self.subjects.walker(self.product)?.applies(test)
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
        let (index, stored) = (evidence.index, evidence.test(test));
        let own = &self.common.known_products(&mut self.known, &evidence, &self.header).own;
        // A merge looks for a shard's results by their ids and names, so no other can stand in.
        let is_found_by_merge = |attempt: &Attempt| {
            attempt.verdict != Verdict::NotRun
                && index.test(attempt).subject.id == test.id
                && index.run(attempt).header.name == self.header.name
        };
        if self.header.part.is_some() && !evidence.history(own, stored).any(is_found_by_merge) {
            return Ok(None);
        }
        let earlier = evidence.deciding_attempt(&mut self.subjects, own, stored);
        Ok(earlier.and_then(|attempt| resumed_outcome(&test.id, attempt)))
    }

    /// The verdict of an earlier walk that had the seed of `walk` and went at least as far, if that is to stand.
    pub fn resumed_walk(&mut self, walk: Walk, simulated: bool) -> Result<Option<Outcome>> {
        if !self.common.resumes {
            return Ok(None);
        }
        self.store.read_on()?;
        let evidence = self.common.evidence(&self.store.index, simulated);
        let index = evidence.index;
        let own = &self.common.known_products(&mut self.known, &evidence, &self.header).own;
        // A merge looks for a shard's walk under the product's name.
        let is_same_walk = |attempt: &Attempt| {
            index.test(attempt).subject.seed == Some(walk.seed)
                && index.run(attempt).header.name == self.header.name
        };
        // Only a new walk replaces an error, whatever the seed was then.
        let earlier =
            evidence.walks(own, walk.steps).filter(|it| is_same_walk(it) || it.verdict == Verdict::Error);
        Ok(decisive(earlier).and_then(|attempt| resumed_outcome(&Walk::ID.into(), attempt)))
    }

    /// The outcome of `test` if the plan skips it and the pass that it relies on is recorded.
    pub fn reused(&mut self, test: &Test, simulated: bool) -> Result<Option<Outcome>> {
        let common = self.common;
        let (Some(planned), Some(&from)) = (&common.plan, self.skips.get(&*test.id)) else { return Ok(None) };
        self.store.read_on()?;
        let evidence = common.evidence(&self.store.index, simulated);
        let KnownProducts { own, origins, .. } =
            common.known_products(&mut self.known, &evidence, &self.header);
        let stored = evidence.test(test);
        // Only a new attempt on this product replaces an error.
        let deciding = evidence.deciding_attempt(&mut self.subjects, own, stored);
        if deciding.is_some_and(|attempt| attempt.verdict == Verdict::Error) {
            return Ok(None);
        }
        let (there, differs) = origins.entry(&from.name).or_insert_with(|| {
            let there = evidence.product(&planned.names.stored_as(&from.name), &from.product);
            (there, differences(&self.header.product, &from.product))
        });
        let Ok(pass) = evidence.reuse(&mut self.subjects, planned.plan, own, there, stored) else {
            return Ok(None);
        };
        let origin = origin(evidence.index, pass, from.name.clone(), differs.clone(), &self.header.sensitive);
        let message = Some(format!("it passed on {}", from.name));
        Ok(Some(Outcome { origin: Some(origin), ..Outcome::new(&test.id, Verdict::Reused, message) }))
    }

    /// Notes an outcome for the next [`Session::commit`]. A test must apply to the product.
    pub fn record(&mut self, attempted: Attempted, outcome: &Outcome, simulated: bool) -> Result<()> {
        let subject = self.subjects.of(self.product, attempted, outcome.id.clone())?;
        self.begin(simulated);
        let subject = serde_json::value::to_raw_value(&subject).expect("a subject has only string keys");
        // The origin of a reused result says all that its message does.
        let details = if outcome.origin.is_none() { outcome.details() } else { String::new() };
        let failure = outcome.deviation.as_ref().filter(|_| outcome.verdict == Verdict::Failed);
        self.pending.push(&Record {
            run: self.ids[usize::from(simulated)].as_deref().unwrap_or_default(),
            // Clocks may differ or be set back, but what comes later in a file must not look earlier.
            time: Time::now().max(self.store.index.last_time),
            header: None,
            verdict: Some(outcome.verdict),
            test: Some(&subject),
            message: (!details.is_empty()).then(|| details.into()),
            steps: failure.map(|failure| failure.run.as_slice().into()),
            origin: outcome.origin.as_ref().map(|origin| &*origin.run),
        });
        Ok(())
    }

    /// Notes that the run has begun, unless that was done.
    pub fn begin(&mut self, simulated: bool) {
        let known = &mut self.ids[usize::from(simulated)];
        if known.is_none() {
            // The hasher's keys are random, so the ids of different machines differ too.
            let id = format!("{:0RUN_ID$x}", std::hash::RandomState::new().hash_one(SystemTime::now()));
            let header = RunHeader { simulated, ..self.header.clone() };
            self.pending.push(&Record::of_run(&id, Time::now(), header));
            *known = Some(id);
        }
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
        if written.is_err() {
            // The record that began the run may have been lost, and later ones must not name it.
            self.ids = [None, None];
            self.pending = Batch::default();
        }
        written
    }
}

/// The outcome of `id` that an earlier `attempt` gives, if it got an answer from the system.
fn resumed_outcome(id: &Arc<str>, attempt: &Attempt) -> Option<Outcome> {
    let outcome = Outcome::new(id, attempt.verdict, attempt.message.as_deref().map(String::from));
    attempt.verdict.is_answer().then_some(Outcome { resumed: true, ..outcome })
}
