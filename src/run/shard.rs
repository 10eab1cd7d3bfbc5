//! Splitting a plan's runs among machines.
//!
//! A test that is reused anywhere is in the same shard on every product. So each skip finds the
//! pass that it relies on, and any failure that forbids it, in its own shard, and shards need share
//! nothing while they run. The runs of all other tests are dealt out one by one.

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
}

impl<'a> Share<'a> {
    /// The share of `shard` in `plan`, which must have been made from `suite`.
    ///
    /// Each piece of work goes where its products have the fewest runs so far, and among equals
    /// where the runs and steps are fewest in all. The largest pieces are placed first.
    pub fn new(shard: Shard, plan: &'a Plan, suite: &'a Suite) -> Self {
        let tests = suite.tests().iter().enumerate().filter(|(_, test)| test.external.is_none());
        let positions: HashMap<_, _> = tests.map(|(at, test)| (&*test.id, at)).collect();
        let skips = plan.products.iter().flat_map(|planned| &planned.reuse);
        let reused: HashSet<_> = skips.map(|skip| &*skip.test).collect();
        let (mut wholes, mut pieces) = (vec![Piece::default(); suite.tests().len()], Vec::new());
        for (product, planned) in plan.products.iter().enumerate() {
            for (id, test) in planned.run.iter().filter_map(|id| Some((&**id, *positions.get(&**id)?))) {
                match reused.contains(id) {
                    true => wholes[test].runs.push(product),
                    false => pieces.push(Piece { test, runs: vec![product], skips: Vec::new() }),
                }
            }
            let skipped = planned.reuse.iter().filter_map(|skip| positions.get(&*skip.test));
            skipped.for_each(|&test| wholes[test].skips.push(product));
        }
        let wholes = wholes.into_iter().enumerate().filter(|(_, piece)| !piece.runs.is_empty());
        pieces.extend(wholes.map(|(test, piece)| Piece { test, ..piece }));
        let steps = |piece: &Piece| suite.tests()[piece.test].trace.len() + 1;
        pieces.sort_by_key(|piece| {
            (Reverse(piece.runs.len()), piece.runs[0], Reverse(steps(piece)), piece.test)
        });

        let count = shard.count.min(pieces.len());
        let (mut runs, mut totals) = (vec![vec![0_usize; count]; plan.products.len()], vec![(0, 0); count]);
        let mut own = vec![Vec::new(); plan.products.len()];
        for piece in &pieces {
            let load = |&at: &usize| {
                (piece.runs.iter().map(|&product| runs[product][at]).sum::<usize>(), totals[at])
            };
            let at = (0..count).min_by_key(load).unwrap_or_default();
            piece.runs.iter().for_each(|&product| runs[product][at] += 1);
            totals[at].0 += piece.runs.len();
            totals[at].1 += piece.runs.len() * steps(piece);
            if at + 1 == shard.index {
                piece.runs.iter().chain(&piece.skips).for_each(|&product| own[product].push(piece.test));
            }
        }
        let tests = plan.products.iter().zip(own).map(|(planned, mut own)| {
            own.sort_unstable();
            (&*planned.name, own.into_iter().map(|at| &suite.tests()[at]).collect())
        });
        Self { shard, digest: digest(plan), plan, tests: tests.collect() }
    }

    /// The tests that the shard runs or reuses on `product`, in the order of the suite.
    ///
    /// # Errors
    /// If the plan lacks the product.
    pub fn tests(&self, product: &Product) -> Result<&[&'a Test]> {
        Ok(&self.tests[&*self.plan.find(product)?.name])
    }
}

/// One test on some products, which stay together. All are given by their positions.
#[derive(Clone, Default)]
struct Piece {
    test: usize,
    runs: Vec<usize>,
    skips: Vec<usize>,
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
