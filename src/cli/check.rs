//! `refam check`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::picture::SvgArgs;
use super::relation::{self, Wanted};
use super::scope::ScopeArgs;
use super::steps::StepsArgs;
use super::suite::up_to;
use crate::model::step_text::with_shared_text;
use crate::refine::Check;
use crate::report::{Picture, Question};
use crate::{Error, Result, Shard};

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
    /// Stop at the first counterexample; more products may fail than are then reported
    #[arg(long, conflicts_with_all = ["suite", "merge"])]
    first: bool,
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
    steps: StepsArgs,
    #[command(flatten)]
    svg: SvgArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        context.asks(Question::Relation(self.relation.map(Wanted::name)));
        let (implementation, specification) = self.input.pair(
            context,
            (&self.implementation, self.impl_features.as_deref()),
            (&self.specification, self.spec_features.as_deref()),
        )?;
        context.rests_on(&[&implementation, &specification]);
        // Pictures and shards need the labels that the check sees. The tests of a suite name plain actions.
        let labelled = with_shared_text([&implementation, &specification], &context.limits)?
            .filter(|_| self.suite.is_none());
        let [implementation, specification] = labelled.unwrap_or([implementation, specification]);
        let mut check = Check::new(&implementation, &specification)
            .equivalence(self.equivalence)
            .counterexamples(self.counterexamples)
            .first(self.first)
            .scope(self.scope.scope(context, implementation.features())?)
            .limits(&context.limits);
        let suite = up_to(context, self.suite.as_deref(), self.relation.is_some())?;
        match self.relation {
            _ if suite.is_some() => {}
            Some(Wanted::All) if self.shard.is_some() || !self.merge.is_empty() => {
                return Err(
                    Error::input("a check in shards is of one relation").with_help("name it with --relation")
                );
            }
            Some(Wanted::All) => return self.check_hierarchy(context, &check),
            Some(Wanted::One(relation)) => check = check.relation(relation),
            None => context.asks(Question::Relation(Some(check.relation.name()))),
        }
        let mut verdict = match (suite, self.shard) {
            (Some(suite), _) => suite.check(&check)?,
            (None, Some(part)) => return self.check_shard(context, &check, part),
            (None, None) if self.merge.is_empty() => check.run()?,
            (None, None) => check.merge_files(&self.merge)?,
        };
        self.steps.apply(&mut verdict.counterexamples);
        context.warn(&verdict.warnings)?;
        self.svg.write(context, || Picture::of_verdict(&check, &verdict))?;
        context.answer(&verdict, format_args!("{verdict}\n"))?;
        Ok(Status::of(verdict.holds))
    }

    fn check_hierarchy(&self, context: &Context, check: &Check) -> Result<Status> {
        let mut hierarchy = check.hierarchy()?;
        for verdict in &mut hierarchy.verdicts {
            self.steps.apply(&mut verdict.counterexamples);
        }
        context.warn(&hierarchy.warnings)?;
        self.svg.write(context, || Picture::of_hierarchy(check, &hierarchy))?;
        context.answer(&hierarchy, format_args!("{hierarchy}\n"))?;
        Ok(Status::of(hierarchy.holds()))
    }

    fn check_shard(&self, context: &Context, check: &Check, part: Shard) -> Result<Status> {
        let mut shard = check.run_shard(part).inspect_err(|error| {
            if let Some(question) = Question::of_shard(check, part, error) {
                context.asks(question);
            }
        })?;
        self.steps.apply(&mut shard.verdict.counterexamples);
        context.warn(&shard.verdict.warnings)?;
        context.answer(&shard, format_args!("{shard}\n"))?;
        Ok(Status::of(shard.verdict.holds))
    }
}
