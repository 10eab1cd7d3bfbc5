//! `refam templates`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use serde_json::{Value, json};

use super::context::{Context, Status, count_json};
use super::input::reader;
use super::scope::ScopeArgs;
use crate::design::Template;
use crate::design::template::{Call, Combination, Group};
use crate::features::{Product, Scope};
use crate::formats::{Framework, Reader, TemplateWriter};
use crate::text::{counted, listed};
use crate::{Error, ErrorKind, Limit, Location, Result, Warning};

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
    pub fn run(mut self, context: &Context) -> Result<Status> {
        if let (None, Some(path)) = (self.to, &self.output) {
            self.to = Some(framework_of(path)?);
        }
        self.answer(context).map_err(|error| match error.kind() {
            ErrorKind::Limit(_) => error.at(Location::whole(self.file.display().to_string())),
            _ => error,
        })
    }

    fn answer(&self, context: &Context) -> Result<Status> {
        let reader =
            reader(context, self.format.as_deref(), self.diagram.as_deref(), self.features.as_deref())?;
        let reader = self.oracles.iter().fold(reader, Reader::oracles);
        let line = reader.template(&self.file, &self.lifeline, self.to.or(self.language))?;
        context.warn(line.warnings())?;
        let product = self
            .product
            .as_ref()
            .map(|text| self.scope.product_for(context, line.features(), line.guards(), text));
        let product = product.transpose()?;
        let template = product.as_ref().map_or_else(|| line.clone(), |product| line.for_product(product));
        template.check_values("")?;
        let combination =
            Combination { strength: self.strength.map(usize::from), seed: context.options.seed.unwrap_or(0) };
        let scope = self.scope.scope(context, line.features())?;
        match self.to {
            Some(framework) => {
                let mut writer = TemplateWriter::new(framework);
                writer.combination = combination;
                let scope = product.map_or(scope, |product| Scope::listed([product]));
                self.write(context, writer, &line, &line.groups(&scope, true, &context.limits)?)
            }
            None => show(context, [&line, &template], product.as_ref(), &scope, combination),
        }
    }

    fn write(
        &self,
        context: &Context,
        mut writer: TemplateWriter,
        line: &Template,
        groups: &[Group],
    ) -> Result<Status> {
        if let Some(stem) = self.output.as_ref().and_then(|path| path.file_stem()) {
            writer = writer.name(&stem.to_string_lossy());
        }
        let (code, tests) = writer.groups(line, groups, &context.limits)?;
        let several = format!(
            "the products fall into {} groups with different tests, and all are written; --product writes those of one",
            groups.len()
        );
        context.warn(&(groups.len() > 1).then(|| Warning::new(several)))?;
        if line.calls().next().is_none() {
            // Unlike one product that has no call, this is a slip, and a file without tests would pass.
            let message =
                format!("no other lifeline calls `{}`, so there is no test to write", self.lifeline);
            return Err(Error::input(message)
                .with_help("name a lifeline that receives messages")
                .at(Location::whole(self.file.display().to_string())));
        }
        context.warn(&(tests == 0).then(|| Warning::new("there is no test to write")))?;
        if self.output.is_some() || !context.options.json {
            context.write(self.output.as_deref(), code.as_bytes())?;
        }
        let file = self.output.as_ref().map(|path| path.display().to_string());
        let json = || {
            let (key, value) = file.as_ref().map_or(("text", &code), |file| ("file", file));
            json!({"to": self.to.map(|to| to.to_string()), "tests": tests, key: value})
        };
        let text =
            || file.iter().map(|file| format!("Wrote {} to {file}\n", counted(tests, "test"))).collect();
        context.answer(json, text).map(|()| Status::Done)
    }
}

fn framework_of(output: &Path) -> Result<Framework> {
    match output.extension().and_then(|extension| extension.to_str()) {
        Some("java") => Ok(Framework::Junit),
        Some("py") => Ok(Framework::Pytest),
        Some("rs") => Ok(Framework::Rust),
        _ => Err(Error::input(format!("`{}` does not tell the framework", output.display()))
            .with_help("give --to junit, pytest or rust")),
    }
}

/// Shows the template of the line or of a product, and who shares which tests.
fn show(
    context: &Context,
    [line, template]: [&Template; 2],
    product: Option<&Product>,
    scope: &Scope,
    combination: Combination,
) -> Result<Status> {
    let groups = affordable(context, line.groups(scope, false, &context.limits), product.is_some())?;
    let is_shown = |group: &&Group| product.is_none_or(|product| product.satisfies(&group.when));
    let mut rows = Vec::new();
    for group in groups.iter().flatten().filter(is_shown) {
        let cases = affordable(context, group.template.cases(combination, &context.limits), false)?;
        rows.push((group, cases.map(|cases| cases.len())));
    }
    let json = || {
        let mut keys = json!(template);
        keys["product"] = json!(product);
        keys["groups"] = groups.as_ref().map_or(Value::Null, |_| rows.iter().map(group_json).collect());
        keys
    };
    let text = || {
        let heading =
            if product.is_some() { "Products with the same tests" } else { "Products by their tests" };
        let of = product.map(|product| format!("Product {product}\n")).unwrap_or_default();
        let lines: String = rows.iter().map(group_text).collect();
        format!("{of}{template}\n{}", if lines.is_empty() { lines } else { format!("\n{heading}\n{lines}") })
    };
    context.answer(json, text).map(|()| Status::Done)
}

/// The template stands without what was too costly, or what concerns only `other_products`.
fn affordable<T>(context: &Context, result: Result<T>, other_products: bool) -> Result<Option<T>> {
    match result {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::Limit(
                    Limit::TemplateVariants
                        | Limit::VariantCalls
                        | Limit::TemplateTests
                        | Limit::TemplateCalls
                        | Limit::TemplateParts
                )
            ) || other_products && error.kind() == ErrorKind::Input =>
        {
            let note = format!(
                "not all tests are counted: {}; {}",
                error.message(),
                error.help().unwrap_or_default()
            );
            context.warn([&Warning::new(note)]).map(|()| None)
        }
        result => result.map(Some),
    }
}

fn group_json((group, tests): &(&Group, Option<usize>)) -> Value {
    let call =
        |call: &Call| json!({"operation": call.operation(), "conditions": Vec::from_iter(call.conditions())});
    json!({
        "when": group.when,
        "product_count": count_json(group.product_count.as_ref()),
        "products": group.products.as_ref().map(|products| Vec::from_iter(products.iter().map(Product::name))),
        "calls": Vec::from_iter(group.template.calls().map(call)),
        "tests": tests,
    })
}

fn group_text((group, tests): &(&Group, Option<usize>)) -> String {
    let call =
        |call: &Call| format!("{} ({})", call.operation(), counted(call.conditions().len(), "condition"));
    let products = group.product_count.iter().map(|count| counted(count, "product"));
    let sizes = listed(products.chain(tests.map(|tests| counted(tests, "test"))), 2);
    let calls = Some(listed(group.template.calls().map(call), 8)).filter(|calls| !calls.is_empty());
    format!("  {}: {sizes}\n    {}\n", group.name(), calls.as_deref().unwrap_or("no calls"))
}
