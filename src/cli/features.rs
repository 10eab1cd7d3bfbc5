//! `refam features`

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::context::{Context, Status, count_json};
use super::scope::ScopeArgs;
use crate::features::{Analysis, FeatureModel, Scope, UnmatchedProduct};
use crate::formats::features::feature_formats;
use crate::formats::read_features_of_any;
use crate::text::{counted, grouped, listed};
use crate::{BigUint, Error, ErrorKind, Location, Result};

/// How many features of each kind the text names without `--all`.
const SHOWN: usize = 20;
/// The work for a count that would hold up a verdict, in about microseconds.
const BRIEF_COUNT: u64 = 500_000;

/// Show a feature model's core and dead features and count its products, or compare it with another
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  refam features car.uvl --where Radio\n  refam features new.uvl --refines old.uvl"
)]
pub(super) struct Args {
    #[command(flatten)]
    input: FeatureModelArgs,
    /// Check that each product agrees with a product of this feature model, on the features that both have
    #[arg(long, value_name = "OTHER")]
    refines: Option<PathBuf>,
    /// Name every core and dead feature, however many there are
    #[arg(long)]
    all: bool,
    /// Do not count the products
    #[arg(long)]
    no_count: bool,
    #[command(flatten)]
    scope: ScopeArgs,
}

#[derive(clap::Args)]
pub(super) struct FeatureModelArgs {
    /// The feature model, or a model that has one
    #[arg(value_name = "FM")]
    pub path: PathBuf,
    /// The feature model's format [default: told from its content]
    #[arg(long, ignore_case = true, value_parser = feature_formats())]
    format: Option<String>,
}

impl FeatureModelArgs {
    /// Reads the feature model, and prints its warnings.
    pub fn read(&self, context: &Context) -> Result<FeatureModel> {
        read(context, &self.path, self.format.as_deref())
    }
}

fn read(context: &Context, path: &Path, format: Option<&str>) -> Result<FeatureModel> {
    let model = read_features_of_any(path, format, &context.limits)?;
    context.warn(model.warnings()).map(|()| model)
}

/// With nothing to compare, any model would refine any other.
fn require_shared_feature(model: &FeatureModel, other: &FeatureModel, path: &Path) -> Result<()> {
    if other.len() == 0 || other.names().any(|name| model.id(name).is_some()) {
        return Ok(());
    }
    Err(Error::input("the two feature models have no feature in common")
        .with_help(format!("features are matched by name, and this one has {}", listed(other.names(), 4)))
        .at(Location::whole(path.display().to_string())))
}

struct Answer {
    model: FeatureModel,
    analysis: Analysis,
    count: Option<BigUint>,
    refinement: Option<(FeatureModel, Option<UnmatchedProduct>)>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let model = self.input.read(context)?;
        context.asks(json!({"features": model.len()}));
        // That the model itself is void is an answer. That the user's choice of products is, is a mistake.
        let scope = if self.scope.narrows() { self.scope.scope(context, &model)? } else { Scope::all() };
        let mut refinement = None;
        if let Some(path) = &self.refines {
            context.asks(json!({"features": model.len(), "relation": "refines"}));
            let other = read(context, path, None)?;
            let unmatched = model.unmatched(&other, &scope, &context.limits)?;
            if unmatched.is_none() {
                require_shared_feature(&model, &other, path)?;
            }
            refinement = Some((other, unmatched));
        }
        let analysis = model.analyse(&scope, &context.limits)?;
        let count = self.count(context, &model, &scope)?;
        let answer = Answer { model, analysis, count, refinement };
        context.answer(|| answer.json(), || self.text(&answer))?;
        Ok(Status::of(answer.analysis.satisfiable && !matches!(answer.refinement, Some((_, Some(_))))))
    }

    fn count(&self, context: &Context, model: &FeatureModel, scope: &Scope) -> Result<Option<BigUint>> {
        let count = match self.refines {
            _ if self.no_count => Ok(None),
            Some(_) => model.count_within(BRIEF_COUNT, scope, &context.limits),
            None => model.count(scope, &context.limits),
        };
        // Time that runs out here costs the count, not the rest of the answer.
        count.or_else(|error| if matches!(error.kind(), ErrorKind::Limit(_)) { Ok(None) } else { Err(error) })
    }

    fn text(&self, answer: &Answer) -> String {
        let Answer { model, analysis, .. } = answer;
        let file = self.input.path.display();
        let products = match &answer.count {
            _ if !analysis.satisfiable => "no product".into(),
            Some(count) => products(count),
            None if self.no_count => "satisfiable".into(),
            None => "satisfiable, with too many products to count".into(),
        };
        let within =
            self.scope.condition.as_ref().map(|condition| format!(" where {condition}")).unwrap_or_default();
        let mut text = format!("{file}: {}, {products}{within}\n", counted(model.len(), "feature"));
        if !analysis.satisfiable {
            return text + "These constraints are in conflict:\n" + &constraints(&analysis.conflict);
        }
        for (kind, meaning, names) in [("core", "every", &analysis.core), ("dead", "no", &analysis.dead)] {
            let colon = if names.is_empty() { "" } else { ": " };
            text += &format!(
                "  {} {kind} (in {meaning} product){colon}{}\n",
                grouped(names.len()),
                self.names(names)
            );
        }
        if !self.all && analysis.core.len().max(analysis.dead.len()) > SHOWN {
            text += "  --all names them all\n";
        }
        if let (Some(path), Some((other, unmatched))) = (&self.refines, &answer.refinement) {
            text += &self.verdict(model, path, other, unmatched.as_ref());
        }
        text
    }

    fn verdict(
        &self,
        model: &FeatureModel,
        path: &Path,
        other: &FeatureModel,
        unmatched: Option<&UnmatchedProduct>,
    ) -> String {
        let (file, other_file) = (self.input.path.display(), path.display());
        let mut text = match unmatched {
            None => format!("\nholds: {file} refines {other_file}\n"),
            Some(UnmatchedProduct { product, conflict }) => format!(
                "\nfails: {file} does not refine {other_file}\nThe product {product} has no counterpart, because of:\n{}",
                constraints(conflict)
            ),
        };
        for (file, own, other) in [(file, model, other), (other_file, other, model)] {
            let names = self.names(own.names().filter(|name| other.id(name).is_none()));
            if !names.is_empty() {
                text += &format!("Not compared, as only {file} has them: {names}\n");
            }
        }
        text
    }

    fn names(&self, names: impl IntoIterator<Item = impl ToString>) -> String {
        listed(names, if self.all { usize::MAX } else { SHOWN })
    }
}

/// A count that is too long to read is rounded down. `--json` has every digit.
fn products(count: &BigUint) -> String {
    match count.to_string() {
        digits if digits.len() > 30 => {
            format!("about {}.{}e{} products", &digits[..1], &digits[1..3], digits.len() - 1)
        }
        digits => counted(digits, "product"),
    }
}

fn constraints(conflict: &[(Location, String)]) -> String {
    conflict.iter().map(|(place, rule)| format!("  {place}: {rule}\n")).collect()
}

fn constraints_json(conflict: &[(Location, String)]) -> Value {
    conflict
        .iter()
        .map(|(place, rule)| json!({"file": place.file(), "line": place.line(), "constraint": rule}))
        .collect()
}

impl Answer {
    fn json(&self) -> Value {
        let mut keys = json!({
            "features": self.model.len(),
            "satisfiable": self.analysis.satisfiable,
            "core": self.analysis.core,
            "dead": self.analysis.dead,
            "product_count": count_json(self.count.as_ref()),
            "conflict": constraints_json(&self.analysis.conflict),
        });
        if let Some((_, unmatched)) = &self.refinement {
            let example = |found: &UnmatchedProduct| json!({"product": found.product, "conflict": constraints_json(&found.conflict)});
            keys["relation"] = json!("refines");
            keys["holds"] = json!(unmatched.is_none());
            keys["counterexamples"] = unmatched.iter().map(example).collect();
        }
        keys
    }
}
