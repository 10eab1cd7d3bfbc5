//! `refam run`

mod options;
mod progress;

use std::path::Path;
use std::process::Command;

use super::context::{Context, Status};
use super::planned::{Given, Loaded};
use super::results::open_store;
use super::signals;
use super::suite::bind_without_conditions;
use crate::features::Product;
use crate::model::Model;
use crate::run::{
    Adapter, Journal, Outcome, ProductRun, RunSummary, Runner, Share, Stop, Store, System, Verdict, Walk,
};
use crate::suite::{Plan, Suite, Target, Test, Traceability};
use crate::{Error, Limits, Location, Result, overwrite};
pub(super) use options::{Args, RetryArgs, Selection, WaitArgs};
use progress::Progress;

/// What all products of one command share.
struct Job<'a> {
    model: &'a Model,
    suite: &'a Suite,
    plan: Option<&'a Plan>,
    /// The suite whose tests are wanted, how they are chosen, and those that are chosen for any product.
    wanted: &'a Suite,
    selection: &'a Selection,
    tests: Vec<&'a Test>,
    walk: Option<Walk>,
    share: Option<Share<'a>>,
    stop: Stop,
    limits: &'a Limits,
}

impl Job<'_> {
    fn needs(&self, product: &Product) -> Result<bool> {
        self.plan.map_or(Ok(true), |plan| Ok(plan.needs_build(plan.find(product)?)))
    }

    /// The tests for `product`, among which some may not apply to it.
    fn tests_for(&self, product: &Product) -> Result<Vec<&Test>> {
        if let Some(share) = &self.share {
            return Ok(share.tests(product)?.to_vec());
        }
        let tests = self.selection.of_some(self.wanted, |when| Ok(product.satisfies(when)))?;
        match self.plan {
            Some(plan) => plan.demanded(product, &tests),
            None => Ok(tests),
        }
    }

    fn walk_for(&self, product: &Product) -> Result<Option<Walk>> {
        let is_own = self.share.as_ref().map_or(Ok(true), |share| share.has_walk(product))?;
        Ok(self.walk.filter(|_| is_own))
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        if let Some(path) = &self.junit {
            require_folder(path)?;
        }
        let Self { input, implementation, old, scope, .. } = &self;
        let given = Given {
            model: Some(&self.model),
            suite: self.suite.as_deref(),
            input,
            implementation,
            old,
            scope,
        };
        let Loaded { model, mut suite, plan } = given.load(context, self.plan.as_deref())?;
        if self.suite.is_some() {
            suite = bind_without_conditions(context, &model, suite)?;
        }
        let plan = plan.as_ref();
        let targets = self.targets(context, &model, &suite, plan)?;
        // A plan brings its suite along, but without SUITE only the walks are wanted.
        let wanted = if self.suite.is_some() { &suite } else { &Suite::default() };
        let (tests, walk) = (self.selection.of(wanted)?, self.walk(plan, context.seed()));
        if walk.is_none() && self.max_length.is_some() {
            return Err(Error::input("--max-length has no effect without a walk")
                .with_help("give --random, or a plan that was made with it"));
        }
        let mut share = self.shard.zip(plan).map(|(shard, plan)| Share::new(shard, plan, wanted));
        if walk.is_some() {
            share = share.map(Share::with_walks);
        }
        // This comes before the run, after which the time may be up.
        let traceability =
            self.junit.as_ref().map(|_| Traceability::new(&model, &suite, &context.limits)).transpose()?;
        self.reserve_outputs()?;
        let mut store = self.results.as_deref().map(|path| open_store(context, path)).transpose()?;

        context.take_over();
        let stop = Stop::new(signals::interruption(), &context.limits);
        let job = Job {
            model: &model,
            suite: &suite,
            plan,
            wanted,
            selection: &self.selection,
            tests,
            walk,
            share,
            stop,
            limits: &context.limits,
        };
        let mut journal = store.as_mut().map(|store| self.journal(store, &job)).transpose()?;
        let (mut runs, mut no_build, mut has_failure) = (Vec::new(), Vec::new(), false);
        for target in &targets {
            // A walk that is asked for here is also taken where a partial plan has nothing to do.
            let is_walked = self.random.is_some() && job.share.is_none();
            if !is_walked && !job.needs(&target.product)? {
                no_build.extend(target.product.name());
                continue;
            }
            let mut progress = Progress::new(context, (targets.len() > 1).then_some(&target.product));
            let run =
                self.test(&job, target, journal.as_mut(), has_failure, |outcome| progress.add(outcome))?;
            progress.finish(&run)?;
            has_failure |= run.outcomes.iter().any(|outcome| outcome.verdict == Verdict::Failed);
            runs.push(run);
        }
        drop(journal);
        let has_runs = !runs.is_empty();
        let mut summary = RunSummary::new(runs, &job.tests, self.build.as_deref());
        // Nothing to run is a pass only if the plan alone says what to run.
        let is_as_planned = self.random.is_none() && !self.selection.picks_tests();
        if plan.is_some_and(Plan::is_partial) && (is_as_planned || has_runs) {
            summary = summary.of_partial_plan(no_build);
        }
        // A plan accounts for its own gaps, and tests that were picked need not apply everywhere.
        if plan.is_none() && self.product.is_none() && !self.selection.picks_tests() {
            summary = summary.of_each_product();
        }
        if let Some(traceability) = &traceability {
            summary = summary.with_requirements(traceability);
        }
        self.conclude(context, &job, store, summary)
    }

    fn conclude(
        &self,
        context: &Context,
        job: &Job,
        store: Option<Store>,
        mut summary: RunSummary,
    ) -> Result<Status> {
        if let Some(path) = &self.junit {
            let name = self.model.file_stem().unwrap_or_default().to_string_lossy();
            context.write(Some(path), summary.junit_xml(&name))?;
        }
        if let Some(store) = store {
            summary = summary.with_conflicts(&store);
            store.close()?;
        }
        if let Some(shard) = self.shard {
            summary = summary.of_shard(shard, job.model, job.suite, job.limits);
        }
        context.answer(&summary, &summary)?;
        Ok(Status::of_verdict(summary.holds()))
    }

    /// A run may take hours, so an output that would destroy another file is an error before it.
    fn reserve_outputs(&self) -> Result<()> {
        if let Some(path) = &self.results {
            overwrite::reserve(path)?;
        }
        // The adapter's program and its files are inputs too.
        for path in self.command.iter().map(Path::new).filter(|path| path.is_file()) {
            overwrite::note_input(path);
        }
        match &self.junit {
            Some(path) => overwrite::reserve(path),
            None => Ok(()),
        }
    }

    fn journal<'a>(&self, store: &'a mut Store, job: &'a Job) -> Result<Journal<'a>> {
        let words: Vec<_> = self.command.iter().map(|word| word.to_string_lossy()).collect();
        let journal = Journal::new(store, job.model, job.suite, self.build.as_deref().unwrap_or_default());
        let mut journal = journal.limits(job.limits).source(words.join(" ")).resume(self.resume);
        if let Some(share) = &job.share {
            journal = journal.share(share);
        }
        match job.plan {
            Some(plan) => journal.plan(plan),
            None => Ok(journal),
        }
    }

    fn targets(
        &self,
        context: &Context,
        model: &Model,
        suite: &Suite,
        plan: Option<&Plan>,
    ) -> Result<Vec<Target>> {
        let text = match (self.product.as_deref(), plan) {
            (Some(text), _) => text,
            (None, Some(plan)) => {
                let products = self.scope.read(context, model.features(), |configurations| {
                    configurations.planned_products(plan)
                })?;
                return Ok(products.into_iter().map(Target::from).collect());
            }
            (None, None) if self.scope.products.is_some() => {
                let scope = self.scope.scope(context, model.features())?;
                return Ok(scope.products().unwrap_or_default().iter().cloned().map(Target::from).collect());
            }
            (None, None) if model.features().ids().next().is_none() => "true",
            (None, None) => {
                return Err(Error::input("the model has features, so the product under test must be named")
                    .with_help("give --product, as in `--product only:A,B`, or --products or --plan"));
            }
        };
        Ok(vec![if plan.is_some() || self.results.is_some() {
            self.scope.full_product(context, model, text, plan)?.into()
        } else {
            self.scope.read(context, model.features(), |configurations| {
                configurations.target(text, &[model], Some(suite))
            })?
        }])
    }

    fn test<'a>(
        &self,
        job: &Job,
        target: &'a Target,
        journal: Option<&mut Journal>,
        has_failure: bool,
        listener: impl FnMut(&Outcome),
    ) -> Result<ProductRun<'a>> {
        let (product, timeouts) = (&target.product, self.timeouts());
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        let adapter = Adapter::new(command, product).leaving_open(&target.open).timeouts(timeouts);
        let mut adapter = adapter.stop(&job.stop).verbose(self.verbose);
        if let Some(build) = &self.build {
            adapter = adapter.build(build);
        }

        let runner = Runner::new(job.model, product).timeouts(timeouts).stop(&job.stop).limits(job.limits);
        let mut runner = runner.after_failure(has_failure).max_errors(self.max_errors.get());
        runner = runner.attempts(self.retries.attempts()).listener(listener);
        if let Some(journal) = journal {
            runner = runner.journal(journal)?;
        }
        let mut outcomes = runner.run(job.tests_for(product)?, &mut adapter)?;
        let mut walk = None;
        if let Some(settings) = job.walk_for(product)? {
            let report = runner.walk(settings, &mut adapter)?;
            outcomes.extend_from_slice(&report.outcomes);
            walk = (!report.is_resumed()).then_some(report);
        }
        Ok(ProductRun { product, outcomes, walk, simulated: adapter.is_simulated() })
    }
}

/// A run may take hours, so a report that has nowhere to go is an error before it.
fn require_folder(file: &Path) -> Result<()> {
    let Some(folder) = file.parent().filter(|it| !it.as_os_str().is_empty() && !it.is_dir()) else {
        return Ok(());
    };
    let error = Error::input(format!("there is no folder {}", folder.display()));
    Err(error.with_help("create it, or name another file").at(Location::whole(file.display().to_string())))
}
