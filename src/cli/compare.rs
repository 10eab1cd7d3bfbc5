//! `refam compare`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::picture::SvgArgs;
use super::relation::{self, Wanted};
use super::scope::ScopeArgs;
use super::steps::StepsArgs;
use super::suite::up_to;
use crate::Result;
use crate::features::Product;
use crate::refine::{Compare, Semantics};
use crate::report::{Picture, Question};

/// Decide whether one configuration of a model refines another
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam compare vending.fam only:Soda,Coin 'Tea & !Card' --relation trace")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// The refining configuration: an expression, only:A,B, @FILE, or a name from --products
    left: String,
    /// The refined configuration
    right: String,
    /// What refinement means, or `all`; partial configurations allow traces, failures and readies
    /// [default: as for `check`, as far as the configurations allow]
    #[arg(long, ignore_case = true, value_parser = relation::one_or_all())]
    relation: Option<Wanted>,
    /// Observe only the tests of this suite, in place of a relation
    #[arg(long, value_name = "SUITE")]
    suite: Option<PathBuf>,
    /// What a partial configuration can be seen to do
    #[arg(long, ignore_case = true, value_enum, default_value_t)]
    semantics: Semantics,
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
        context.asks(Question::Comparison(self.relation.map(Wanted::name), self.semantics));
        let model = self.input.model(context, &self.model)?;
        context.rests_on(&[&model]);
        let (left, right, list) = self.scope.read(context, model.features(), |configurations| {
            Ok((
                configurations.condition(&self.left)?,
                configurations.condition(&self.right)?,
                configurations.list().to_vec(),
            ))
        })?;
        let mut compare = Compare::new(&model, left, right).semantics(self.semantics).limits(&context.limits);
        let suite = up_to(context, self.suite.as_deref(), self.relation.is_some())?;
        match self.relation {
            _ if suite.is_some() => {}
            Some(Wanted::All) => return self.compare_hierarchy(context, &compare, &list),
            Some(Wanted::One(relation)) => compare = compare.relation(relation),
            None => {
                context.asks(Question::Comparison(Some(compare.chosen_relation()?.name()), self.semantics))
            }
        }
        let mut comparison = match suite {
            Some(suite) => suite.compare(&compare)?,
            None => compare.run()?,
        };
        comparison.name_products(&list);
        self.steps.apply(&mut comparison.counterexamples);
        context.warn(&comparison.warnings)?;
        self.svg.write(context, || Picture::of_comparison(&compare, &comparison))?;
        context.answer(&comparison, format_args!("{comparison}\n"))?;
        Ok(Status::of(comparison.holds))
    }

    fn compare_hierarchy(&self, context: &Context, compare: &Compare, list: &[Product]) -> Result<Status> {
        let mut hierarchy = compare.hierarchy()?;
        for comparison in &mut hierarchy.verdicts {
            comparison.name_products(list);
            self.steps.apply(&mut comparison.counterexamples);
        }
        context.warn(&hierarchy.warnings)?;
        let weakest_failing = hierarchy.verdicts.iter().find(|comparison| !comparison.holds);
        if let Some(drawn) = weakest_failing.or(hierarchy.verdicts.last()) {
            self.svg.write(context, || Picture::of_comparison(compare, drawn))?;
        }
        context.answer(&hierarchy, format_args!("{hierarchy}\n"))?;
        Ok(Status::of(hierarchy.holds()))
    }
}
