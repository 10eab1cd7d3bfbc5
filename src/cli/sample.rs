//! `refam sample`

use std::path::PathBuf;

use hashbrown::HashSet;
use serde_json::{Value, json};

use super::context::{Context, Status};
use super::features::FeatureModelArgs;
use super::scope::ScopeArgs;
use crate::features::{FeatureModel, Product, Sampling, Scope};
use crate::formats::features::write;
use crate::text::{counted, listed};
use crate::{Error, Result};

/// How many of a product's features the text names.
const SHOWN: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Target {
    /// The table that --products reads
    Csv,
    /// A folder with a FeatureIDE configuration for each product
    Featureide,
    Json,
}

/// Choose few valid products that between them have every valid interaction of T features
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  refam sample car.uvl -o products.csv\n  refam sample car.uvl --products shipped.csv --strength 3",
    mut_arg("products", |arg| arg.help("Start from these products: a CSV, a FeatureIDE configuration, or a folder of those"))
)]
pub(super) struct Args {
    #[command(flatten)]
    input: FeatureModelArgs,
    /// How many features interact, from 1 to 3; 2 is pairwise
    #[arg(long, value_name = "T", default_value = "2", value_parser = clap::value_parser!(u8).range(1..=3))]
    strength: u8,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Leave abstract features out of the interactions
    #[arg(long)]
    concrete: bool,
    /// Scale the work for making the sample smaller: 1 is a few seconds at most, and 0 is quickest
    #[arg(long, value_name = "X", default_value = "1", value_parser = effort)]
    effort: f64,
    /// The output's format [default: text; with --output, CSV unless that is a folder or ends in .json]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Target>,
    /// Write the sample to this file or folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

/// Parses a factor of work.
pub(super) fn effort(text: &str) -> Result<f64, String> {
    let effort = text.parse().ok().filter(|effort: &f64| effort.is_finite() && *effort >= 0.0);
    effort.ok_or_else(|| "expected a number that is not negative, such as 0.1 or 10".into())
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let target = self.target()?;
        let model = self.input.read(context)?;
        let scope = self.scope.scope(context, &model)?;
        let start = scope.products().unwrap_or_default();
        let sample = named(model.sample(&self.sampling(context, &model, &scope), &context.limits)?);
        let json = || self.json(&sample, start.len());
        let content = || match target {
            Some(Target::Csv) => write::table(&model, &sample),
            Some(Target::Json) => context.document(json()),
            _ => self.headline(&sample, start.len()) + "\n" + &products(&sample),
        };
        let Some(path) = &self.output else { return context.answer(json, content).map(|()| Status::Done) };
        if target == Some(Target::Featureide) {
            context.warn(&context.uninterrupted(|| write::configurations(path, &model, &sample))?)?;
        } else {
            context.write(Some(path), content().as_bytes())?;
        }
        context.answer(json, || {
            format!("{}, written to {}\n", self.headline(&sample, start.len()), path.display())
        })?;
        Ok(Status::Done)
    }

    fn target(&self) -> Result<Option<Target>> {
        match (self.to, &self.output) {
            (Some(Target::Featureide), None) => {
                Err(Error::input("FeatureIDE's configurations are one file each")
                    .with_help("name a folder with --output"))
            }
            (None, Some(path)) if path.is_dir() || path.to_string_lossy().ends_with('/') => {
                Ok(Some(Target::Featureide))
            }
            (None, Some(path)) if path.extension().is_some_and(|extension| extension == "json") => {
                Ok(Some(Target::Json))
            }
            (None, Some(_)) => Ok(Some(Target::Csv)),
            (to, _) => Ok(to),
        }
    }

    fn sampling(&self, context: &Context, model: &FeatureModel, scope: &Scope) -> Sampling {
        let sampling = Sampling::new(self.strength.into())
            .when(scope.condition().clone())
            .starting_from(scope.products().unwrap_or_default().iter().cloned())
            .effort(self.effort)
            .seed(context.options.seed.unwrap_or(0));
        let concrete = model.features().iter().filter(|feature| !feature.is_abstract);
        if self.concrete { sampling.among(concrete.map(|feature| &feature.name)) } else { sampling }
    }

    fn headline(&self, sample: &[Product], given: usize) -> String {
        let interaction = ["choice of one feature", "pair of features", "triple of features"]
            [usize::from(self.strength) - 1];
        let given = if given == 0 {
            String::new()
        } else {
            format!(" ({given} given, {} added)", sample.len() - given)
        };
        let within =
            self.scope.condition.as_ref().map(|condition| format!(" where {condition}")).unwrap_or_default();
        format!(
            "{}: {}{given} with every valid {interaction}{within}",
            self.input.path.display(),
            counted(sample.len(), "product")
        )
    }

    fn json(&self, sample: &[Product], given: usize) -> Value {
        let names: Vec<_> = sample.iter().map(Product::name).collect();
        json!({"strength": self.strength, "given": given, "names": names, "products": sample})
    }
}

/// Gives names that are not taken, and that sort in order, to the products that have none.
fn named(sample: Vec<Product>) -> Vec<Product> {
    let taken: HashSet<_> = sample.iter().filter_map(Product::name).map(String::from).collect();
    let digits = sample.len().to_string().len();
    let mut free = (1..).map(|number| format!("p{number:0digits$}")).filter(|name| !taken.contains(name));
    let name = |product: Product| {
        if product.name().is_some() { product } else { product.named(free.next().unwrap_or_default()) }
    };
    sample.into_iter().map(name).collect()
}

fn products(sample: &[Product]) -> String {
    let line = |product: &Product| match listed(product.features(), SHOWN) {
        features if features.is_empty() => format!("  {}: no feature\n", product.name().unwrap_or_default()),
        features => format!("  {}: {features}\n", product.name().unwrap_or_default()),
    };
    let is_cut = sample.iter().any(|product| product.features().count() > SHOWN);
    sample.iter().map(line).collect::<String>()
        + if is_cut { "-o FILE.csv writes them in full\n" } else { "" }
}
