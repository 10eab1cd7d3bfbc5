//! The files that a plan was made from: recording them, reading them again, and confirming that none has changed.

use std::path::{Path, PathBuf};

use super::{ModelFile, ModelOptions};
use crate::features::FeatureModel;
use crate::formats::features::{Configurations, read_configuration, read_products};
use crate::formats::testing::suite::read_suite;
use crate::model::Model;
use crate::suite::plan::{Sources, has_changed};
use crate::suite::{Grounds, Plan, Suite, digest};
use crate::{Error, Limits, Result, Setting, Warning};

/// Where the inputs of a plan are. In reading them, whatever is set here takes the place of what the plan says.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InputFiles {
    /// The model.
    pub model: Option<PathBuf>,
    /// The suite.
    pub suite: Option<PathBuf>,
    /// The model of the implementation.
    pub implementation: Option<PathBuf>,
    /// The feature model of the implementation alone.
    pub implementation_features: Option<PathBuf>,
    /// The earlier version of the model, for a partial plan.
    pub since: Option<PathBuf>,
    /// The feature model of the earlier version alone.
    pub old_features: Option<PathBuf>,
    /// The list of products.
    pub products: Option<PathBuf>,
    /// The configuration that narrows the products.
    pub condition: Option<PathBuf>,
    /// How the models are read.
    pub options: ModelOptions,
}

/// The inputs of a plan, just as it had them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlanInputs {
    /// The model.
    pub model: Model,
    /// The model of the implementation, if one was read.
    pub implementation: Option<Model>,
    /// The [`Plan::remaining_suite`], which is not yet bound to the model.
    pub suite: Suite,
}

impl InputFiles {
    /// Records in `plan` that it was made from these files, and for the products of `configurations`.
    pub fn record_in(&self, plan: &mut Plan, configurations: &Configurations) {
        let files = self.clone();
        plan.inputs.products = files.products.is_some().then(|| digest::of_products(configurations.list()));
        plan.inputs.condition =
            files.condition.is_some().then(|| digest::of_condition(&configurations.within));
        plan.sources = Sources {
            model: files.model,
            suite: files.suite,
            implementation: files.implementation,
            implementation_features: files.implementation_features,
            since: files.since,
            old_features: files.old_features,
            products: files.products,
            condition: files.condition,
            options: files.options.recorded(),
            features: files.options.features,
            max_states: configurations.limits.given_max_states(),
        };
    }

    /// Reads the inputs of `plan`, and adds the warnings of its models to `warnings`.
    ///
    /// # Errors
    /// If one is missing, has a mistake, or has changed since the plan was made.
    pub fn read(&self, plan: &Plan, limits: &Limits, warnings: &mut Vec<Warning>) -> Result<PlanInputs> {
        let sources = &plan.sources;
        let mut implementation = None;
        if plan.grounds == Grounds::Impl {
            let path = Input::new("IMPL", Setting::Impl, &self.implementation, &sources.implementation);
            let (given, recorded) = (&self.implementation_features, &sources.implementation_features);
            let features = Input::new("feature model of IMPL", Setting::ImplFeatures, given, recorded);
            implementation = Some(ModelFile { path: path.require()?, features: features.find()? });
        } else if self.implementation.is_some() || self.implementation_features.is_some() {
            return Err(Error::input("the plan rests on no model of the implementation").with_help(format!(
                "drop {} and {}, or make the plan with {}",
                Setting::Impl,
                Setting::ImplFeatures,
                Setting::Reuse.set_to("impl")
            )));
        }
        let inputs = self.read_beside(plan, implementation, limits, warnings)?;
        self.confirm(plan, &inputs, limits)?;
        Ok(PlanInputs { suite: plan.remaining_suite(inputs.suite), ..inputs })
    }

    /// As [`InputFiles::read`], together with the model of an `implementation` that is to be checked against
    /// the plan's model. The plan need not rest on that one.
    ///
    /// # Errors
    /// As [`InputFiles::read`].
    pub fn read_for_check(
        &self,
        plan: &Plan,
        implementation: ModelFile,
        limits: &Limits,
        warnings: &mut Vec<Warning>,
    ) -> Result<PlanInputs> {
        let inputs = self.read_beside(plan, Some(implementation), limits, warnings)?;
        if let Err(changed) = self.confirm(plan, &inputs, limits) {
            // The plan may be right all the same. It may rest on another implementation, or the model may
            // mean something else beside this one, as when it takes over its features.
            let has_lost_its_own = plan.grounds == Grounds::Impl
                && !plan.sources.implementation.as_ref().is_some_and(|own| own.exists());
            if has_lost_its_own {
                return Err(changed);
            }
            self.read(plan, limits, warnings)?;
        }
        Ok(PlanInputs { suite: plan.remaining_suite(inputs.suite), ..inputs })
    }

    fn read_beside(
        &self,
        plan: &Plan,
        implementation: Option<ModelFile>,
        limits: &Limits,
        warnings: &mut Vec<Warning>,
    ) -> Result<PlanInputs> {
        let sources = &plan.sources;
        let path = Input::new("model", Setting::Model, &self.model, &sources.model).require()?;
        let suite =
            read_suite(Input::new("suite", Setting::SuiteFile, &self.suite, &sources.suite).require()?)?;
        let (options, limits) = (self.options_for(plan)?, &limits_for(plan, limits));
        let Some(implementation) = implementation else {
            return Ok(PlanInputs {
                model: options.model(path, limits, warnings)?,
                implementation: None,
                suite,
            });
        };
        let (model, own) =
            options.pair([ModelFile { path, features: None }, implementation], limits, warnings)?;
        Ok(PlanInputs { model, implementation: Some(own), suite })
    }

    /// The options that the models of `plan` are read with.
    fn options_for(&self, plan: &Plan) -> Result<ModelOptions> {
        let options = self.options.or_recorded(&plan.sources.options)?;
        let features =
            Input::new("feature model", Setting::Features, &self.options.features, &plan.sources.features);
        Ok(ModelOptions { features: features.find()?.map(PathBuf::from), ..options })
    }

    fn confirm(&self, plan: &Plan, inputs: &PlanInputs, limits: &Limits) -> Result<()> {
        if let (Grounds::Impl, Some(implementation)) = (plan.grounds, &inputs.implementation) {
            plan.check_implementation(implementation)?;
        }
        plan.check_inputs(&inputs.model, &inputs.suite)?;
        self.confirm_old_version(plan, &inputs.model, limits)?;
        self.confirm_products(plan, inputs.model.features(), limits)
    }

    fn confirm_old_version(&self, plan: &Plan, model: &Model, limits: &Limits) -> Result<()> {
        if !plan.is_partial() {
            if self.since.is_none() && self.old_features.is_none() {
                return Ok(());
            }
            let (since, features) = (Setting::Since, Setting::OldFeatures);
            return Err(Error::input("the plan rests on no earlier version of the model")
                .with_help(format!("drop {since} and {features}, or make the plan with {since}")));
        }
        let sources = &plan.sources;
        let path = Input::new("OLD", Setting::Since, &self.since, &sources.since).require()?;
        let features = Input::new(
            "feature model of OLD",
            Setting::OldFeatures,
            &self.old_features,
            &sources.old_features,
        );
        let (file, limits) = (ModelFile { path, features: features.find()? }, limits_for(plan, limits));
        // Its warnings were given when the plan was made, and nothing else rests on it now.
        plan.check_old_version(&self.options_for(plan)?.earlier_version(
            file,
            model,
            &limits,
            &mut Vec::new(),
        )?)
    }

    fn confirm_products(&self, plan: &Plan, features: &FeatureModel, limits: &Limits) -> Result<()> {
        if let Some(then) = &plan.inputs.products {
            let list =
                Input::new("list of products", Setting::Products, &self.products, &plan.sources.products);
            list.confirm(then, |path| {
                Ok(digest::of_products(&read_products(path, features, limits)?.products))
            })?;
        }
        if let Some(then) = &plan.inputs.condition {
            let file =
                Input::new("configuration", Setting::WhereFile, &self.condition, &plan.sources.condition);
            file.confirm(then, |path| {
                Ok(digest::of_condition(&read_configuration(path, features, limits)?))
            })?;
        }
        Ok(())
    }
}

/// `limits`, with the user's bound on states that `plan` was made with unless they have one.
fn limits_for(plan: &Plan, limits: &Limits) -> Limits {
    match limits.given_max_states().or(plan.sources.max_states) {
        Some(states) => limits.clone().max_states(states),
        None => limits.clone(),
    }
}

/// One input of a plan: what messages call it, the setting that gives it, and where it may be.
#[derive(Clone, Copy)]
struct Input<'a> {
    what: &'static str,
    setting: Setting,
    given: Option<&'a Path>,
    recorded: Option<&'a Path>,
}

impl<'a> Input<'a> {
    fn new(
        what: &'static str,
        setting: Setting,
        given: &'a Option<PathBuf>,
        recorded: &'a Option<PathBuf>,
    ) -> Self {
        Self { what, setting, given: given.as_deref(), recorded: recorded.as_deref() }
    }

    /// Its file, if the plan has such an input.
    fn find(self) -> Result<Option<&'a Path>> {
        match (self.given, self.recorded) {
            (None, Some(path)) if !path.exists() => {
                Err(Error::input(format!("the plan's {} is not at {}", self.what, path.display()))
                    .with_help(format!("give it with {}", self.setting)))
            }
            (given, recorded) => Ok(given.or(recorded)),
        }
    }

    fn require(self) -> Result<&'a Path> {
        self.find()?.ok_or_else(|| {
            let settings = match self.setting {
                Setting::Model => format!("{}, and the suite with {}", Setting::Model, Setting::SuiteFile),
                setting => setting.to_string(),
            };
            Error::input(format!("the plan does not say where its {} is", self.what))
                .with_help(format!("give it with {settings}, or make a new plan with `refam plan`"))
        })
    }

    /// Confirms that a file which selected the plan's products has the digest that it had `then`. The same
    /// setting also picks some of the planned products, so a given file that differs is not taken for it.
    fn confirm(self, then: &str, digest: impl Fn(&Path) -> Result<String>) -> Result<()> {
        if self.given.map(&digest).transpose()?.is_some_and(|now| now == then) {
            return Ok(());
        }
        let given = self.given.filter(|_| !self.recorded.is_some_and(Path::exists));
        let path = Self { given, ..self }.require()?;
        if digest(path)? == then {
            Ok(())
        } else {
            Err(has_changed(&format!("{} in {}", self.what, path.display())))
        }
    }
}
