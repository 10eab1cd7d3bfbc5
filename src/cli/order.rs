//! `refam order`

use std::path::PathBuf;

use super::context::{Context, Status, chosen_format};
use super::input::ModelArgs;
use super::relation;
use super::scope::ScopeArgs;
use crate::Result;
use crate::refine::{Order, Relation, Semantics};
use crate::report::{Picture, Question};

/// Group equivalent products, and show which refine which
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam order vending.fam --relation trace --to svg -o order.svg")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// Order these configurations instead of all products
    #[arg(value_name = "CONFIG")]
    configurations: Vec<String>,
    /// What refinement means [default: as for `check`]
    #[arg(long, ignore_case = true, value_parser = relation::one())]
    relation: Option<Relation>,
    /// What a partial configuration can be seen to do
    #[arg(long, ignore_case = true, value_enum, default_value_t)]
    semantics: Semantics,
    /// Give up with exit 3 beyond this many classes
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_classes: usize,
    /// The form of the answer [default: the one that --output ends in, else text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Format>,
    /// Write the answer to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Dot,
    Svg,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        context.asks(Question::Relation(self.relation.map(Relation::name)));
        let model = self.input.model(context, &self.model)?;
        context.rests_on(&[&model]);
        let configurations = self.scope.conditions(context, model.features(), &self.configurations)?;
        let mut order = Order::new(&model)
            .configurations(configurations, self.semantics)
            .scope(self.scope.scope(context, model.features())?)
            .max_classes(self.max_classes)
            .limits(&context.limits);
        if let Some(relation) = self.relation {
            order = order.relation(relation);
        } else if self.configurations.is_empty() {
            context.asks(Question::Relation(Some(Relation::default_for(&model, &model).name())));
        }
        let mut ordering = order.run()?;
        ordering.configurations = self.configurations;
        context.warn(&ordering.warnings)?;
        if self.output.is_some() || !context.options.json {
            let note = context.text_guard_note();
            let content = match chosen_format(self.to, self.output.as_deref()).unwrap_or_default() {
                Format::Dot => {
                    let comments = note.lines().skip(1).map(|line| format!("// {line}\n"));
                    ordering.dot() + &String::from_iter(comments)
                }
                Format::Svg => {
                    let members = |at: usize| ordering.members(&ordering.classes[at]);
                    Picture::of_ordering(&ordering, members)?.noting(&note).to_string()
                }
                Format::Text if !context.options.json => format!("{ordering}{note}"),
                Format::Text | Format::Json => context.document(&ordering),
            };
            context.write(self.output.as_deref(), content)?;
        }
        if context.options.json {
            context.answer(&ordering, &ordering)?;
        }
        Ok(Status::Done)
    }
}
