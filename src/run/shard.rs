//! Splitting a plan's runs among machines.
//!
//! A test that is reused anywhere is in the same shard on every product. So each skip finds the
//! pass that it relies on, and any failure that forbids it, in its own shard, and shards need share
//! nothing while they run. The runs of all other tests are dealt out one by one, and so are the
//! products' walks.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use crate::features::Product;
use crate::suite::digest::Digest;
use crate::suite::{Plan, Suite, Test};
use crate::{Result, Shard};

/// What one shard has to do of a plan.
///
/// ```
/// use refam::run::Share;
/// use refam::suite::{Ending, Planner, Step, Suite, Test};
///
/// let model = refam::formats::Reader::new().parse("door.fam", "initial s \n s -> s : knock \n s -> s : ring")?;
/// let suite = Suite::new(["knock", "ring"].map(|action| Test::new([Step::new(action)], Ending::Open)))?;
/// let plan = Planner::new(&model, &suite).plan(&refam::features::Scope::all())?;
/// let share = Share::new("1/2".parse()?, &plan, &suite);
/// assert_eq!(share.tests(&model.features().product([""; 0])?)?.len(), 1);
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Debug)]
pub struct Share<'a> {
    pub(super) shard: Shard,
    /// Of the plan's inputs and runs.
    pub(super) digest: String,
    plan: &'a Plan,
    /// By the name of the product.
    tests: HashMap<&'a str, Vec<&'a Test>>,
    /// The names of the products on which the shard takes a random walk.
    walks: HashSet<&'a str>,
}

impl<'a> Share<'a> {
    /// The share of `shard` in `plan`, which must have been made from `suite`.
    ///
    /// Each item of work goes where its products have the fewest runs so far, and among equals
    /// where the runs and steps are fewest in all. The largest items are placed first.
    pub fn new(shard: Shard, plan: &'a Plan, suite: &'a Suite) -> Self {
        let steps = |item: &WorkItem| suite.tests()[item.test].trace.len() + 1;
        let mut items = work_items(plan, suite);
        items.sort_by_key(|item| (Reverse(item.runs.len()), item.runs[0], Reverse(steps(item)), item.test));

        let idle = Load { runs_by_product: vec![0; plan.products.len()], runs: 0, steps: 0 };
        let mut loads = vec![idle; shard.count.min(items.len())];
        let mut own_tests = vec![Vec::new(); plan.products.len()];
        for item in &items {
            let Some((at, load)) = loads.iter_mut().enumerate().min_by_key(|(_, load)| load.cost_of(item))
            else {
                break;
            };
            load.add(item, steps(item));
            if at + 1 == shard.index {
                for &product in item.runs.iter().chain(&item.skips) {
                    own_tests[product].push(item.test);
                }
            }
        }
        let tests = plan.products.iter().zip(own_tests).map(|(planned, mut own)| {
            own.sort_unstable();
            (&*planned.name, own.into_iter().map(|at| &suite.tests()[at]).collect())
        });
        Self { shard, digest: digest(plan), plan, tests: tests.collect(), walks: HashSet::new() }
    }

    /// Also gives the shard its share of the random walks, of which each product that is built has one.
    #[must_use]
    pub fn with_walks(self) -> Self {
        let built = self.plan.products.iter().filter(|planned| self.plan.needs_build(planned));
        let own = built.skip(self.shard.index - 1).step_by(self.shard.count);
        Self { walks: own.map(|planned| &*planned.name).collect(), ..self }
    }

    /// Whether the walk of `product` is this shard's.
    ///
    /// # Errors
    /// If the plan lacks the product.
    pub fn has_walk(&self, product: &Product) -> Result<bool> {
        Ok(self.walks.contains(&*self.plan.find(product)?.name))
    }

    /// The tests that the shard runs or reuses on `product`, in the order of the suite.
    ///
    /// # Errors
    /// If the plan lacks the product.
    pub fn tests(&self, product: &Product) -> Result<&[&'a Test]> {
        Ok(&self.tests[&*self.plan.find(product)?.name])
    }
}

/// One test on some products, which stay in one shard. All are given by their positions.
struct WorkItem {
    test: usize,
    /// The products that run the test.
    runs: Vec<usize>,
    /// The products that reuse its result.
    skips: Vec<usize>,
}

/// One item for each test that is reused somewhere, and one for each run of any other test.
fn work_items(plan: &Plan, suite: &Suite) -> Vec<WorkItem> {
    let tests = suite.tests().iter().enumerate().filter(|(_, test)| test.external.is_none());
    let positions: HashMap<_, _> = tests.map(|(at, test)| (&*test.id, at)).collect();
    let mut by_test = Vec::from_iter((0..suite.tests().len()).map(|test| WorkItem {
        test,
        runs: Vec::new(),
        skips: Vec::new(),
    }));
    for (product, planned) in plan.products.iter().enumerate() {
        for &test in planned.run.iter().filter_map(|id| positions.get(&**id)) {
            by_test[test].runs.push(product);
        }
        for &test in planned.reuse.iter().filter_map(|skip| positions.get(&*skip.test)) {
            by_test[test].skips.push(product);
        }
    }
    let mut items = Vec::new();
    for item in by_test {
        if item.skips.is_empty() {
            let single = |&product| WorkItem { test: item.test, runs: vec![product], skips: Vec::new() };
            items.extend(item.runs.iter().map(single));
        } else if !item.runs.is_empty() {
            items.push(item);
        }
    }
    items
}

/// The work that one shard has been given so far.
#[derive(Clone)]
struct Load {
    runs_by_product: Vec<usize>,
    runs: usize,
    steps: usize,
}

impl Load {
    /// The lower this is, the better the shard suits `item`.
    fn cost_of(&self, item: &WorkItem) -> [usize; 3] {
        let runs_on_its_products = item.runs.iter().map(|&product| self.runs_by_product[product]).sum();
        [runs_on_its_products, self.runs, self.steps]
    }

    fn add(&mut self, item: &WorkItem, steps_of_test: usize) {
        for &product in &item.runs {
            self.runs_by_product[product] += 1;
        }
        self.runs += item.runs.len();
        self.steps += item.runs.len() * steps_of_test;
    }
}

fn digest(plan: &Plan) -> String {
    let mut digest = Digest::default();
    digest.texts([&plan.inputs.model, &plan.inputs.features, &plan.inputs.suite]);
    for planned in &plan.products {
        digest.texts([&planned.name].into_iter().chain(&*planned.product));
        digest.texts(&planned.run);
    }
    digest.finish()
}
