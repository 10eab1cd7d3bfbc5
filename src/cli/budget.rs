//! `refam budget`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::context::{Context, Status, chosen_format};
use super::input::reader;
use super::scope::ScopeArgs;
use crate::design::budget::{Budget, Design, Request, Strategy};
use crate::formats::{read_specification, read_weights, update_specification};
use crate::report::Picture;
use crate::text::{counted, listed};
use crate::{Error, Location, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Each leaf's weight and share
    Text,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Xml,
    Json,
    /// A picture of the weighted trees
    Svg,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Sequences {
    /// One for each message that no other causes (UIT_sd)
    Diagram,
    /// One for each message that enters each test unit (UIT)
    Unit,
}

/// Share a number of tests among use cases and sequence diagrams by weight, and list the test procedures
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  refam budget shop.puml --count 40\n  \
                  refam budget design/ --coverage 80 --spec choices.tsl --update-spec -o suite.md",
    group = clap::ArgGroup::new("goal").required(true).multiple(true)
)]
pub(super) struct Args {
    /// Use cases and their diagrams: PlantUML, Mermaid, XMI, Rose or the text template, or folders of those
    #[arg(value_name = "USECASES", required = true)]
    paths: Vec<PathBuf>,
    /// Share this many tests
    #[arg(long, value_name = "N", group = "goal", conflicts_with = "coverage")]
    count: Option<usize>,
    /// Cover this much of the weight with the fewest tests
    #[arg(long, value_name = "PERCENT", group = "goal", value_parser = percent)]
    coverage: Option<f64>,
    /// The integration stage, from 1 [default: the last]
    #[arg(long, value_name = "I")]
    stage: Option<NonZeroUsize>,
    /// Plan just the tree of this actor, use case or design package [default: all main trees]
    #[arg(long, value_name = "NAME")]
    tree: Option<String>,
    /// Show the weighted trees
    #[arg(long, group = "goal")]
    trees: bool,
    /// Weights that override the design's: lines such as `Checkout = 9`
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// The test specification, with your choices for the categories
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// Create the test specification, or update it from the design and keep your edits
    #[arg(long, requires = "spec", group = "goal")]
    update_spec: bool,
    /// How a diagram is split into message sequences
    #[arg(long, value_name = "PER", default_value = "diagram", ignore_case = true)]
    sequences: Sequences,
    /// Give no tests to use cases that lead to no diagram
    #[arg(long)]
    diagrams_only: bool,
    /// Plan for this product: an expression, only:A,B, @FILE or a name from --products
    #[arg(long, value_name = "CONFIG")]
    product: Option<String>,
    /// The output's format; all but text and svg list the procedures [default: told from --output, or text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Format>,
    /// Write the plan to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The feature model; replaces one that the design declares
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
    /// The files' format [default: told from their content]
    #[arg(long, ignore_case = true, value_parser = ["plantuml", "mermaid", "xmi", "rose", "usecases"])]
    format: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
}

fn percent(text: &str) -> Result<f64, String> {
    let percent =
        text.trim_end_matches('%').trim().parse().ok().filter(|percent| *percent > 0.0 && *percent <= 100.0);
    percent.ok_or_else(|| "expected a percentage above 0 and up to 100, such as 80".into())
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let design = self.design(context)?;
        let budget = design.budget(&self.request(context, &design)?, &context.limits);
        let budget =
            budget.map_err(|error| error.at(Location::whole(self.paths[0].display().to_string())))?;
        context.warn(&budget.warnings)?;
        let default = if context.options.json { Format::Json } else { Format::Text };
        let content = || {
            Ok(match chosen_format(self.to, self.output.as_deref()).unwrap_or(default) {
                Format::Text => self.text(&budget),
                Format::Markdown => budget.markdown(),
                Format::Svg => Picture::of_budget(&budget).to_string(),
                Format::Csv => budget.csv(),
                Format::Xml => budget.xml()?,
                Format::Json => context.document(&budget),
            })
        };
        let news = |path: &Path| format!("{}\nWritten to {}\n", self.text(&budget), path.display());
        context.answer_in_format(&budget, content, self.output.as_deref(), news)?;
        Ok(Status::Done)
    }

    fn design(&self, context: &Context) -> Result<Design> {
        let reader = reader(context, self.format.as_deref(), None, self.features.as_deref())?;
        let mut design = reader.design(&self.paths)?;
        self.weights.iter().try_for_each(|path| read_weights(path, &mut design))?;
        context.warn(design.warnings())?;
        Ok(design)
    }

    fn request(&self, context: &Context, design: &Design) -> Result<Request> {
        let mut request = Request::new(match (self.count, self.coverage) {
            (Some(count), _) => Strategy::Count(count),
            (None, Some(percent)) => Strategy::Coverage(percent),
            (None, None) => Strategy::NoTests,
        });
        request.stage = self.stage.map(usize::from);
        request.tree.clone_from(&self.tree);
        request.per_unit = self.sequences == Sequences::Unit;
        request.diagrams_only = self.diagrams_only;
        request.scope = match &self.product {
            Some(text) => self.scope.spanned(context, design.features(), [text])?,
            None => self.scope.scope(context, design.features())?,
        };
        if let Some(path) = &self.spec {
            if self.update_spec {
                super::signals::postponed(|| update_specification(path, design))?;
            }
            let hint = |error: Error| {
                if path.exists() { error } else { error.with_help("--update-spec creates it") }
            };
            request.specification = read_specification(path, design).map_err(hint)?;
            context.warn(request.specification.warnings())?;
        }
        Ok(request)
    }

    fn text(&self, budget: &Budget) -> String {
        let files = listed(self.paths.iter().map(|path| path.display()), 3);
        let mut text = if self.trees { format!("{files}: {budget:#}") } else { format!("{files}: {budget}") };
        if let Some(path) = self.spec.as_ref().filter(|_| self.update_spec) {
            text += &format!("\nThe test specification {} is up to date.\n", path.display());
        }
        let procedures = budget.procedure_count();
        if procedures > 0 && self.output.is_none() {
            text += &format!("\n--to markdown lists the {}.\n", counted(procedures, "test procedure"));
        }
        text
    }
}
