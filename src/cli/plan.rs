//! `refam plan`

use std::path::PathBuf;

use serde_json::json;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::jobs::{self, Commands};
use super::scope::ScopeArgs;
use super::suite::{
    CriteriaArgs, GroundsArgs, RefusalsArg, STEPS_SHOWN, assumptions, bind_without_conditions, section,
};
use crate::formats::features::write;
use crate::formats::testing::plan::{plan_csv, plan_json};
use crate::formats::{read_configuration, read_plan, read_suite};
use crate::model::Model;
use crate::suite::plan::Sources;
use crate::suite::{Gap, Grounds, Plan, PlannedProduct, Planner, Suite, digest};
use crate::text::{counted, grouped, listed, percent};
use crate::{Error, Location, Result, Warning};

#[derive(Clone, Copy, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Target {
    /// The plan that `run --plan` reads
    Json,
    /// One row for each test on each product
    Csv,
    /// Just the products, as the table that --products reads
    Products,
    /// A workflow for GitHub Actions
    Github,
    /// A pipeline for GitLab CI
    Gitlab,
}

/// Decide which products to build, and which tests to run on each
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  refam plan vending.fam suite.json --products shipped.csv \\\n      --reuse footprint -o plan.json",
    mut_arg("each_product", |arg| arg.help("Count it as a gap unless each item is covered in every planned product that can reach it"))
)]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// The suite
    suite: PathBuf,
    /// When a product may skip a test that passed on another
    #[arg(long, value_name = "GROUNDS", ignore_case = true, value_enum, default_value_t)]
    reuse: Grounds,
    #[command(flatten)]
    grounds: GroundsArgs,
    /// Exit 0, and let the gate pass, even if a test runs nowhere or behaviour is left uncovered
    #[arg(long)]
    allow_gaps: bool,
    /// Choose products that also have every valid interaction of T features
    #[arg(long, value_name = "T", conflicts_with = "products", value_parser = clap::value_parser!(u8).range(1..=3))]
    strength: Option<u8>,
    /// The output's format [default: text; with --output, json unless the name ends in .csv]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Target>,
    /// For jobs: where they find the plan, as saved with -o
    #[arg(long, value_name = "FILE", default_value = "plan.json")]
    plan_file: PathBuf,
    /// For jobs: a shell command that builds the product in $REFAM_PRODUCT and $REFAM_FEATURES
    #[arg(long, value_name = "COMMAND")]
    build_command: Option<String>,
    /// For jobs: the shell command that starts the adapter
    #[arg(long, value_name = "COMMAND", default_value = "./adapter")]
    adapter: String,
    /// For jobs: let the gate accept an inconclusive result where the model leaves the system a choice
    #[arg(long, requires = "to")]
    allow_inconclusive: bool,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    criteria: CriteriaArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        self.check_grounds()?;
        let (model, implementation) = match self.reuse {
            Grounds::None => (self.input.partial_model(context, &self.model)?, None),
            _ => self.grounds.models(context, &self.input, &self.model)?,
        };
        context.rests_on(&Vec::from_iter(implementation.iter().chain([&model])));
        let suite = bind_without_conditions(context, &model, read_suite(&self.suite)?)?;
        suite.require_applicable(suite.tests())?;
        let list = self.scope.list(context, model.features())?;
        let products = self.scope.products.is_some().then(|| digest::of_products(&list));
        let scope = self.scope.scope_among(context, model.features(), list)?;
        let planner = self.planner(context, &model, &suite, implementation.as_ref());
        let (mut plan, uncovered) = planner.plan_with_gaps(&scope)?;
        plan.inputs.products = products;
        if let Some(path) = self.scope.condition_file() {
            let condition = read_configuration(path, model.features(), &context.limits)?;
            plan.inputs.condition = Some(digest::of_condition(&condition));
        }
        plan.sources = self.sources(context);
        plan.allows_gaps = self.allow_gaps;
        let status = if plan.has_gaps() && !self.allow_gaps {
            Status::Fails
        } else if plan.runs() == 0 {
            context.warn([&Warning::new("the plan has no test to run, so no build can pass its gate")])?;
            Status::NoVerdict
        } else {
            Status::Done
        };
        let export = self.export(context, &model, &plan)?;
        let saved_at = self.output.as_deref().filter(|_| export.is_none());
        let json = || plan_json(&plan, saved_at, &context.warnings());
        let answer = match (&self.output, export) {
            (None, Some(text)) if context.options.json => {
                context.document(json!({"to": self.to, "text": text})).into()
            }
            (None, Some(text)) => {
                context.warn(&(status == Status::Fails).then(|| Warning::new(gaps(&plan))))?;
                text.into()
            }
            (output, export) => {
                if output.is_some() {
                    context.write(output.as_deref(), &export.map_or_else(json, String::into_bytes))?;
                }
                let prints_json = context.options.json || output.is_none() && self.to.is_some();
                if prints_json {
                    json()
                } else {
                    (self.text(&plan, &suite, &uncovered) + &context.text_guard_note()).into()
                }
            }
        };
        context.write(None, &answer).map(|()| status)
    }

    fn sources(&self, context: &Context) -> Sources {
        Sources {
            model: Some(self.model.clone()),
            features: self.input.features.clone(),
            suite: Some(self.suite.clone()),
            products: self.scope.products.clone(),
            condition: self.scope.condition_file().map(Into::into),
            implementation: self.grounds.implementation.clone(),
            implementation_features: self.grounds.impl_features.clone(),
            options: self.input.options(),
            max_states: context.limits.given_max_states(),
        }
    }

    /// The plan in the format that is wanted, unless that is its own.
    fn export(&self, context: &Context, model: &Model, plan: &Plan) -> Result<Option<String>> {
        let extension =
            self.output.as_ref().and_then(|path| path.extension()).map(|it| it.to_ascii_lowercase());
        let target = match (self.to, extension.as_ref().and_then(|it| it.to_str())) {
            (None, Some("csv")) => Target::Csv,
            (None, Some("yml" | "yaml")) => {
                return Err(Error::input("jobs can be for GitHub Actions or for GitLab CI")
                    .with_help("give --to github or --to gitlab"));
            }
            (to, _) => to.unwrap_or(Target::Json),
        };
        Ok(Some(match target {
            Target::Json => return Ok(None),
            Target::Csv => plan_csv(plan),
            Target::Products => {
                let product = |it: &PlannedProduct| {
                    Ok(model.features().product(it.product.iter())?.named(it.name.clone()))
                };
                write::table(
                    model.features(),
                    &plan.products.iter().map(product).collect::<Result<Vec<_>>>()?,
                )
            }
            Target::Github => jobs::github(plan, &self.commands(context, plan)?)?,
            Target::Gitlab => jobs::gitlab(plan, &self.commands(context, plan)?)?,
        }))
    }

    fn commands(&self, context: &Context, plan: &Plan) -> Result<Commands> {
        let path = |path: &PathBuf| path.display().to_string();
        if read_plan(&self.plan_file)
            .is_ok_and(|saved| Plan { sources: plan.sources.clone(), ..saved } != *plan)
        {
            let message = "the jobs read this file, which holds another plan; save this one there with -o, without --to";
            context.warn([&Warning::new(message).at(Location::whole(path(&self.plan_file)))])?;
        }
        Ok(Commands {
            inputs: [path(&self.model), path(&self.suite)]
                .into_iter()
                .chain(self.input.features.iter().map(|file| format!("--features={}", path(file))))
                .chain(self.input.options())
                .collect(),
            plan: path(&self.plan_file),
            build: self.build_command.clone(),
            adapter: self.adapter.clone(),
            allows_inconclusive: self.allow_inconclusive,
        })
    }

    fn check_grounds(&self) -> Result<()> {
        let (fault, help) = match (self.reuse, &self.grounds.implementation) {
            (Grounds::Impl, None) => {
                ("--reuse impl needs a model of the implementation", "give it with --impl")
            }
            (Grounds::None | Grounds::Footprint, Some(_)) => {
                ("--impl has no effect without --reuse impl", "add --reuse impl, or drop --impl")
            }
            _ => return Ok(()),
        };
        Err(Error::input(fault).with_help(help))
    }

    fn planner<'a>(
        &self,
        context: &Context,
        model: &'a Model,
        suite: &'a Suite,
        own: Option<&'a Model>,
    ) -> Planner<'a> {
        let planner = Planner::new(model, suite)
            .sensitive(&self.grounds.sensitive)
            .criteria(self.criteria.criteria(RefusalsArg::None))
            .seed(context.options.seed.unwrap_or_default())
            .limits(&context.limits);
        let planner = self.strength.into_iter().map(usize::from).fold(planner, Planner::strength);
        match own {
            Some(implementation) => planner.by_implementation(implementation),
            None if self.reuse == Grounds::Footprint => planner.by_footprint(),
            None => planner,
        }
    }

    fn text(&self, plan: &Plan, suite: &Suite, uncovered: &[Gap]) -> String {
        let (runs, saved) = (plan.runs(), plan.saved());
        let mut text = format!(
            "Build {}, and make {}",
            counted(plan.products.len(), "product"),
            counted(runs, "test run")
        );
        text += &match &plan.hypothesis {
            Some(hypothesis) => {
                let share = (100 * saved).checked_div(runs + saved).unwrap_or(0);
                format!(".\nReuse saves {} of {} ({share}%).\n", grouped(saved), counted(runs + saved, "run"))
                    + &assumptions(hypothesis, &plan.unmodelled)
            }
            None => ". None is skipped without --reuse.\n".into(),
        };
        let noun = self.criteria.criteria(RefusalsArg::None).noun();
        let ids = hashbrown::HashSet::<_>::from_iter(&plan.unrunnable);
        let unrunnable: Vec<_> = suite.tests().iter().filter(|test| ids.contains(&test.id)).collect();
        // A suite that was derived for the listed products leaves neither of these.
        let is_for_others = unrunnable.iter().any(|test| test.has_derived_id())
            || uncovered.iter().any(|gap| gap.reason.is_none());
        let unrunnable = unrunnable.into_iter().map(|test| format!("{}  {test:.STEPS_SHOWN$}", test.id));
        text += &section("Products", plan.products.iter().map(|planned| product_line(planned, noun)));
        text += &section("Tests that no planned product can run", unrunnable);
        text += &section("Left uncovered", plan.uncovered.iter().cloned());
        if plan.has_gaps() && !self.allow_gaps {
            text += "\nThe plan has gaps. Add products or tests, or accept the gaps with --allow-gaps.\n";
            if self.scope.products.is_some() && is_for_others {
                text += "`refam tests --products` derives a suite for just the listed products.\n";
            }
        }
        text + &match &self.output {
            Some(path) => format!("\nWrote {}.\n", path.display()),
            None => "\nGive -o FILE to save the plan.\n".into(),
        }
    }
}

fn product_line(planned: &PlannedProduct, noun: &str) -> String {
    let (name, features) = (&planned.name, listed(planned.product.iter(), 12));
    let mut line = format!("{name} {{{features}}}: run {}", grouped(planned.run.len()));
    if !planned.reuse.is_empty() {
        line += &format!(", reuse {} from {}", grouped(planned.reuse.len()), listed(planned.relies_on(), 4));
    }
    if let Some((covered, total)) = planned.coverage {
        line += &format!(
            "; covers {} of {} ({}%)",
            grouped(covered),
            counted(total, noun),
            percent(covered, total)
        );
    }
    line
}

fn gaps(plan: &Plan) -> String {
    let (tests, items) = (counted(plan.unrunnable.len(), "test"), counted(plan.uncovered.len(), "item"));
    format!(
        "the plan has gaps: {tests} cannot run, and it leaves {items} uncovered; without --to, they are listed"
    )
}
