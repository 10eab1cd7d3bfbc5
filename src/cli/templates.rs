//! `refam templates`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use super::context::{Context, Status};
use super::input::reader;
use super::scope::ScopeArgs;
use crate::design::Combination;
use crate::formats::{Framework, Reader, TemplateWriter};
use crate::text::counted;
use crate::{Error, Result};

/// Make tests with their assertions from a sequence diagram, for a whole line or for one product
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  refam templates piece-movement.puml --lifeline Game --product Chess --to junit"
)]
pub(super) struct Args {
    /// A sequence diagram in PlantUML, Mermaid or XMI
    #[arg(value_name = "DIAGRAM")]
    file: PathBuf,
    /// The object under test: a lifeline's alias, name or class
    #[arg(long, value_name = "NAME")]
    lifeline: String,
    /// Only this product: an expression, only:A,B, @FILE or a name from --products
    #[arg(long, value_name = "CONFIG")]
    product: Option<String>,
    /// Write the tests for this framework: junit, pytest or rust [default: told from -o, or else show the template]
    #[arg(long, value_name = "FRAMEWORK")]
    to: Option<Framework>,
    /// Write the tests to this file, not to standard output; a Java class is named after it
    #[arg(short, long, value_name = "FILE", conflicts_with = "language")]
    output: Option<PathBuf>,
    /// Combine the test values T-wise [default: in all ways]
    #[arg(long, value_name = "T")]
    strength: Option<NonZeroUsize>,
    /// A file of states and test values, beside those in the diagram
    #[arg(long, value_name = "FILE")]
    oracles: Vec<PathBuf>,
    /// Show the conditions that are in java, python or rust [default: the first that is named]
    #[arg(long, conflicts_with = "to")]
    language: Option<Framework>,
    /// The feature model; replaces one that the diagram declares
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
    /// The diagram's format [default: told from its content]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["plantuml", "mermaid", "xmi"]))]
    format: Option<String>,
    /// Which of the file's diagrams to read: its number from 1, or its name
    #[arg(long, value_name = "N")]
    diagram: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let framework = self.framework()?;
        let reader =
            reader(context, self.format.as_deref(), self.diagram.as_deref(), self.features.as_deref())?;
        let reader = self.oracles.iter().fold(reader, Reader::oracles);
        let line = reader.template(&self.file, &self.lifeline, framework.or(self.language))?;
        context.warn(line.warnings())?;
        let (product, scope) = self.scope.read(context, line.features(), |configurations| {
            let product = self.product.as_ref().map(|text| configurations.product(text, line.guards()));
            Ok((product.transpose()?, configurations.scope()?))
        })?;
        let combination = Combination { strength: self.strength.map(usize::from), seed: context.seed() };
        let Some(framework) = framework else {
            let overview = line.overview(product.as_ref(), &scope, combination, &context.limits)?;
            context.warn(&overview.warnings)?;
            context.answer(&overview, &overview)?;
            return Ok(Status::Done);
        };
        let mut writer = TemplateWriter::new(framework).combination(combination);
        if let Some(stem) = self.output.as_ref().and_then(|path| path.file_stem()) {
            writer = writer.name(&stem.to_string_lossy());
        }
        let code = writer.generate(&line, product.as_ref(), &scope, &context.limits)?;
        context.warn(&code.warnings)?;
        let news = |path: &Path| {
            format!("Wrote {} to {}\n", counted(code.tests.unwrap_or(0), "test"), path.display())
        };
        context.deliver(&code, &code.text, self.output.as_deref(), news)?;
        Ok(Status::Done)
    }

    /// The framework that `--to` names, or else the extension of `--output`.
    fn framework(&self) -> Result<Option<Framework>> {
        let (None, Some(path)) = (self.to, &self.output) else { return Ok(self.to) };
        Framework::of_file(path).map(Some).ok_or_else(|| {
            Error::input(format!("`{}` does not tell the framework", path.display()))
                .with_help("give --to junit, pytest or rust")
        })
    }
}
