//! `refam export`

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::picture::ViewArgs;
use super::scope::ScopeArgs;
use crate::Result;
use crate::features::FeatureModel;
use crate::formats::{Export, Generated};
use crate::model::Model;
use crate::report::Picture;

const SVG: &str = "svg";

/// Write a model, or one product of it, in another format
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  refam export vending.fam --to aut --product only:Tea,Coin -o tea.aut\n  \
    refam export vending.fam --to svg --where Free -o free.svg"
)]
pub(super) struct Args {
    /// The model, or with --to dimacs also a feature model
    model: PathBuf,
    /// The format to write; dimacs holds just the feature model, and svg is a picture
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = PossibleValuesParser::new(Export::formats().chain([SVG])))]
    to: String,
    /// Write only this product: an expression, only:A,B, @FILE or a name from --products
    #[arg(long, value_name = "CONFIG")]
    product: Option<String>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        if self.to.eq_ignore_ascii_case(SVG) {
            return self.write(context, &self.picture(context)?.to_string());
        }
        self.view.require_unused()?;
        let export = Export::new(&self.selected(context)?, &self.to, &context.limits)?;
        context.warn(export.warnings())?;
        self.write(context, export.text())
    }

    fn write(&self, context: &Context, text: &str) -> Result<Status> {
        let generated = Generated::new(&self.to, text);
        context.deliver(&generated, text, self.output.as_deref(), |_| String::new())?;
        Ok(Status::Done)
    }

    fn picture(&self, context: &Context) -> Result<Picture> {
        let model = self.input.model(context, &self.model)?;
        let scope = self.scope.product_or_scope(
            context,
            model.features(),
            model.conditions(),
            self.product.as_deref(),
        )?;
        Picture::of_model(&model, &scope, &self.view.view(), &context.limits)
    }

    /// The model, with just the products that the options leave.
    fn selected(&self, context: &Context) -> Result<Model> {
        let only_features = self.to.eq_ignore_ascii_case("dimacs");
        let narrowing = |features: &FeatureModel| match &self.product {
            Some(text) => self.scope.spanned(context, features, [text]),
            None => self.scope.scope(context, features),
        };
        let model = self.input.read(context, |reader| {
            if only_features { reader.model_or_features(&self.model) } else { reader.model(&self.model) }
        })?;
        let scope = match &self.product {
            Some(text) if !only_features => {
                let product = self.scope.read(context, model.features(), |configurations| {
                    configurations.product(text, model.conditions())
                })?;
                return model.project(&product, &context.limits);
            }
            None if !self.scope.narrows() => return Ok(model),
            _ => narrowing(model.features())?,
        };
        model.narrowed(&scope)
    }
}
