//! The arguments that say where a plan's inputs are.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use crate::formats::{InputFiles, ModelFile, PlanInputs, read_plan, read_suite};
use crate::model::Model;
use crate::suite::{Plan, Suite};
use crate::{Location, Result};

#[derive(Default, clap::Args)]
pub(super) struct ImplArgs {
    /// The model of the implementation on which the plan's skips rest [default: where the plan says]
    #[arg(long = "impl", value_name = "IMPL", requires = "plan")]
    pub implementation: Option<PathBuf>,
    /// The feature model of IMPL alone [default: where the plan says]
    #[arg(long, value_name = "FILE", requires = "plan")]
    pub impl_features: Option<PathBuf>,
}

#[derive(Default, clap::Args)]
pub(super) struct OldArgs {
    /// The earlier version of the model that a partial plan was made for [default: where the plan says]
    #[arg(long, value_name = "OLD", requires = "plan")]
    pub since: Option<PathBuf>,
    /// The feature model of OLD alone [default: where the plan says]
    #[arg(long, value_name = "FILE", requires = "plan")]
    pub old_features: Option<PathBuf>,
}

/// What the command line says about the inputs. It takes the place of what a plan says.
pub(super) struct Given<'a> {
    pub model: Option<&'a Path>,
    pub suite: Option<&'a Path>,
    pub input: &'a ModelArgs,
    pub implementation: &'a ImplArgs,
    pub old: &'a OldArgs,
    pub scope: &'a ScopeArgs,
}

/// The suite is not yet bound to the model.
pub(super) struct Loaded {
    pub model: Model,
    pub suite: Suite,
    pub plan: Option<Plan>,
}

impl Given<'_> {
    pub fn files(&self) -> InputFiles {
        InputFiles {
            model: self.model.map(PathBuf::from),
            suite: self.suite.map(PathBuf::from),
            implementation: self.implementation.implementation.clone(),
            implementation_features: self.implementation.impl_features.clone(),
            since: self.old.since.clone(),
            old_features: self.old.old_features.clone(),
            products: self.scope.products.clone(),
            condition: self.scope.condition_file().map(PathBuf::from),
            options: self.input.options(),
        }
    }

    /// The model and the suite, and the plan at `plan` if they and its other inputs are as it had them.
    pub fn load(&self, context: &Context, plan: Option<&Path>) -> Result<Loaded> {
        let Some(path) = plan else {
            let model = self.input.model(context, self.model.expect("only a plan can name the model"))?;
            let suite = self.suite.map(read_suite).transpose()?.unwrap_or_default();
            return Ok(Loaded { model, suite, plan: None });
        };
        let plan = read_plan(path)?;
        let PlanInputs { model, suite, .. } = self.inputs_of(context, &plan, path, None)?;
        Ok(Loaded { model, suite, plan: Some(plan) })
    }

    /// The inputs of the `plan` at `path`, if all are as it had them, beside an implementation that is `checked`.
    pub fn inputs_of(
        &self,
        context: &Context,
        plan: &Plan,
        path: &Path,
        checked: Option<ModelFile>,
    ) -> Result<PlanInputs> {
        let inputs = context.with_warnings(|warnings| match checked {
            Some(implementation) => {
                self.files().read_for_check(plan, implementation, &context.limits, warnings)
            }
            None => self.files().read(plan, &context.limits, warnings),
        });
        inputs.map_err(|error| error.at(Location::whole(path.display().to_string())))
    }
}
