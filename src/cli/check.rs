//! `refam check`

use std::path::PathBuf;

use serde_json::{Value, json};

use super::context::{Context, Status, count_json};
use super::input::ModelArgs;
use super::picture::SvgArgs;
use super::relation::{self, Wanted};
use super::scope::ScopeArgs;
use super::suite::{relation_json, up_to};
use crate::features::{FeatureModel, Product};
use crate::formats::testing::shards;
use crate::model::step_text::with_shared_text;
use crate::refine::{Check, FamilyVerdict};
use crate::report::Picture;
use crate::{Error, ErrorKind, Inconclusive, Result, Shard};

/// Find exactly the products of an implementation that do not conform to a specification
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  refam check vending-impl.fam vending.fam --relation failures --where Tea"
)]
pub(super) struct Args {
    /// The model of the implementation
    #[arg(value_name = "IMPL")]
    implementation: PathBuf,
    /// The specification
    #[arg(value_name = "SPEC")]
    specification: PathBuf,
    /// What conformance means; `all` places the pair in the hierarchy
    /// [default: io-failures if SPEC has outputs, else weak-failures if there is tau, else failures]
    #[arg(long, ignore_case = true, value_parser = relation::one_or_all())]
    relation: Option<Wanted>,
    /// Observe only the tests of this suite, in place of a relation
    #[arg(long, value_name = "SUITE")]
    suite: Option<PathBuf>,
    /// Check both directions
    #[arg(long)]
    equivalence: bool,
    /// Show counterexamples for up to this many products
    #[arg(long, value_name = "N", default_value_t = 1)]
    counterexamples: usize,
    /// Check only part I of N of the products; keep the --json of each for --merge
    #[arg(long, value_name = "I/N", conflicts_with_all = ["suite", "svg"])]
    shard: Option<Shard>,
    /// Answer from the JSON of all shards, as one run would
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["shard", "suite"])]
    merge: Vec<PathBuf>,
    /// The feature model of IMPL alone
    #[arg(long, value_name = "FILE")]
    impl_features: Option<PathBuf>,
    /// The feature model of SPEC alone
    #[arg(long, value_name = "FILE")]
    spec_features: Option<PathBuf>,
    #[command(flatten)]
    svg: SvgArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        context.asks(json!({"relation": self.relation.map(Wanted::name)}));
        let scope = |features: &FeatureModel| self.scope.scope(context, features);
        let (implementation, specification) = self.input.pair_for(
            context,
            (&self.implementation, self.impl_features.as_deref()),
            (&self.specification, self.spec_features.as_deref()),
            // A suite's conditions speak of all products.
            if self.suite.is_none() && self.scope.narrows() { Some(&scope) } else { None },
        )?;
        context.rests_on(&[&implementation, &specification]);
        // Pictures and shards need the labels that the check sees. The tests of a suite name plain actions.
        let labelled = with_shared_text([&implementation, &specification], &context.limits)?
            .filter(|_| self.suite.is_none());
        let [implementation, specification] = labelled.unwrap_or([implementation, specification]);
        let mut check = Check::new(&implementation, &specification)
            .equivalence(self.equivalence)
            .counterexamples(self.counterexamples)
            .scope(scope(implementation.features())?)
            .limits(&context.limits);
        let suite = up_to(context, self.suite.as_deref(), self.relation.is_some())?;
        match self.relation {
            _ if suite.is_some() => {}
            Some(Wanted::All) if self.shard.is_some() || !self.merge.is_empty() => {
                return Err(
                    Error::input("a check in shards is of one relation").with_help("name it with --relation")
                );
            }
            Some(Wanted::All) => return self.place(context, &check),
            Some(Wanted::One(relation)) => check = check.relation(relation),
            None => context.asks(json!({"relation": check.relation})),
        }
        let verdict = match (suite, self.shard) {
            (Some(suite), _) => suite.check(&check),
            (None, Some(shard)) => run_shard(context, &check, shard),
            (None, None) if self.merge.is_empty() => check.run(),
            (None, None) => {
                let (failing, cut_short) = shards::read(&self.merge, &check)?;
                check.merge_found(failing, cut_short)
            }
        }?;
        context.warn(&verdict.warnings)?;
        self.svg.write(context, || Picture::of_verdict(&check, &verdict))?;
        let json = || {
            let mut keys = verdict_json(&verdict);
            if let Some(part) = self.shard {
                keys["shard"] = stamp(&check, part);
            }
            keys
        };
        let part = self.shard.map(|shard| format!("Shard {shard}: ")).unwrap_or_default();
        context.answer(json, || format!("{part}{verdict}\n"))?;
        Ok(Status::of(verdict.holds))
    }

    /// The answer for all relations together is that of the strongest.
    fn place(&self, context: &Context, check: &Check) -> Result<Status> {
        let hierarchy = check.hierarchy()?;
        context.warn(&hierarchy.warnings)?;
        self.svg.write(context, || Picture::of_hierarchy(check, &hierarchy))?;
        context.answer(|| relation::hierarchy_json(&hierarchy, verdict_json), || format!("{hierarchy}\n"))?;
        Ok(Status::of(hierarchy.weakest_failing.is_empty()))
    }
}

/// A shard has no verdict if a product hangs, or if not all of a file could be judged.
/// It still tells the merge that none of its products fails, since a failure in another shard
/// decides the whole check.
fn run_shard(context: &Context, check: &Check, part: Shard) -> Result<FamilyVerdict> {
    check.clone().shard(part).run().inspect_err(|error| {
        if matches!(
            error.kind(),
            ErrorKind::Inconclusive(Inconclusive::Livelock | Inconclusive::Text | Inconclusive::PartialModel)
        ) {
            context.asks(
                json!({"relation": check.relation, "failing_when": "false", "shard": stamp(check, part)}),
            );
        }
    })
}

fn stamp(check: &Check, part: Shard) -> Value {
    json!(shards::Stamp { part, digest: shards::digest(check) })
}

pub(super) fn verdict_json(verdict: &FamilyVerdict) -> Value {
    let mut keys = json!({
        "relation": relation_json(verdict.relation, verdict.up_to),
        "equivalence": verdict.equivalence,
        "holds": verdict.holds,
        "product_count": count_json(verdict.product_count.as_ref()),
        "failing_count": count_json(verdict.failing_count.as_ref()),
        "failing_when": verdict.failing_when,
        "counterexamples": verdict.counterexamples,
    });
    relation::add_completeness(&mut keys, verdict.cut_short.as_ref());
    if let Some(products) = &verdict.failing_products {
        keys["failing_products"] = products.iter().map(Product::name).collect();
    }
    if let Some(unmatched) = &verdict.unmatched {
        let count = count_json(unmatched.product_count.as_ref());
        keys["unmatched"] =
            json!({"when": unmatched.when, "product_count": count, "product": unmatched.product});
    }
    keys
}
