//! How a user wants models to be read, with a check that each wish means something.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Reader;
use super::constants::require_constants;
use crate::features::FeatureModel;
use crate::model::{Action, ActionKind, Model};
use crate::text::{listed, nearest, split_list};
use crate::verify::Replay;
use crate::{Error, Limits, Location, Result, Setting, Warning};

/// What starts each option that a plan records.
const PREFIX: &str = "--";

/// The options for reading one model, or two that are compared.
///
/// Unlike a [`Reader`], it refuses an option that has no effect, such as hiding an action that no model has.
/// Its methods add the models' warnings to a list even if they then fail, since a warning may say why.
///
/// ```
/// let mut options = refam::formats::ModelOptions::default();
/// options.hide.push("tae".into());
/// let error = options.model("models/vending.fam", &Default::default(), &mut Vec::new()).unwrap_err();
/// assert_eq!(error.help(), Some("did you mean `tea`?"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelOptions {
    /// See [`Reader::features_from`].
    pub features: Option<PathBuf>,
    /// See [`Reader::format`].
    pub format: Option<String>,
    /// See [`Reader::diagram`]. One is for all models, and two are one for each.
    pub diagram: Vec<String>,
    /// See [`Reader::initial`]. One is for all models, and two are one for each.
    pub initial: Vec<String>,
    /// See [`Reader::constant`]. Each is `NAME=VALUE`, and is for every model that has such a constant.
    pub constants: Vec<String>,
    /// The names among those that may belong to a model which is not read now.
    pub(crate) optional_constants: Vec<String>,
    /// See [`Reader::lifeline`].
    pub lifeline: Option<String>,
    /// The actions for [`Model::hide`]. Each item may list several, with commas between them.
    pub hide: Vec<String>,
    /// The actions for [`Model::only`], in the same form.
    pub only: Vec<String>,
    /// See [`Model::ignoring_text`].
    pub ignore_text: bool,
    /// See [`Reader::visible_i`].
    pub visible_i: bool,
}

/// The file of one of two models.
#[derive(Clone, Copy, Debug)]
pub struct ModelFile<'a> {
    /// The model.
    pub path: &'a Path,
    /// The feature model of this one alone.
    pub features: Option<&'a Path>,
}

impl ModelOptions {
    /// Reads one model.
    ///
    /// # Errors
    /// As [`Reader::model`] and [`ModelOptions::apply`].
    pub fn model(
        &self,
        path: impl AsRef<Path>,
        limits: &Limits,
        warnings: &mut Vec<Warning>,
    ) -> Result<Model> {
        self.apply(self.reader(limits)?.model(path)?, warnings)
    }

    /// Reads a model that logs are to be replayed on. A hidden name may be one that only the logs have.
    ///
    /// # Errors
    /// As [`ModelOptions::model`].
    pub fn replay(
        &self,
        path: impl AsRef<Path>,
        limits: &Limits,
        warnings: &mut Vec<Warning>,
    ) -> Result<Replay> {
        let model = self.reader(limits)?.model(path)?;
        let has_names = names(&self.hide).next().is_some();
        Self { hide: if has_names { Vec::new() } else { self.hide.clone() }, ..self.clone() }
            .check(&[&model], warnings)?;
        Ok(Replay::new(&model).only(names(&self.only)).hide(names(&self.hide)).limits(limits))
    }

    /// Reads two models that are to be compared.
    ///
    /// # Errors
    /// As [`Reader::pair`] and [`ModelOptions::apply`].
    pub fn pair(
        &self,
        files: [ModelFile; 2],
        limits: &Limits,
        warnings: &mut Vec<Warning>,
    ) -> Result<(Model, Model)> {
        let features = files.map(|file| file.features.or(self.features.as_deref()));
        let reader = self.reader_with(features[0], limits)?;
        let mut other =
            if features[0] == features[1] { reader.clone() } else { self.reader_with(features[1], limits)? };
        if let Some(diagram) = self.diagram.last() {
            other = other.diagram(diagram);
        }
        if let Some(state) = self.initial.last() {
            other = other.initial(state);
        }
        let (first, second) = reader.pair(files[0].path, &other, files[1].path)?;
        self.check(&[&first, &second], warnings)?;
        Ok((self.hidden(first), self.hidden(second)))
    }

    /// Reads an earlier version of `model`, which was read with these options. They need not mean anything
    /// for it: it may still lack an action that is hidden.
    ///
    /// # Errors
    /// As [`Reader::model`].
    pub fn earlier_version(
        &self,
        file: ModelFile,
        model: &Model,
        limits: &Limits,
        warnings: &mut Vec<Warning>,
    ) -> Result<Model> {
        let reader = self.reader_with(file.features.or(self.features.as_deref()), limits)?;
        let earlier = reader.earlier_version(file.path, model)?;
        warnings.extend_from_slice(earlier.warnings());
        Ok(self.hidden(earlier))
    }

    /// Reads the feature model at `path`, and perhaps an `other` to compare it with. Each file may also be a
    /// model that has one. Of the options, the constants count, and the format is that of the first feature model.
    ///
    /// # Errors
    /// If a file cannot be read or has a mistake, or neither has a constant that is set.
    pub fn feature_models(
        &self,
        path: &Path,
        other: Option<&Path>,
        limits: &Limits,
    ) -> Result<(FeatureModel, Option<FeatureModel>)> {
        let reader = Self { constants: self.constants.clone(), ..Self::default() }.reader(limits)?;
        let (first, constants) = reader.features_of_any(path, self.format.as_deref())?;
        let (other, more) = other.map(|path| reader.features_of_any(path, None)).transpose()?.unzip();
        require_constants(reader.expected_constants(), constants.iter().chain(more.iter().flatten()))?;
        Ok((first, other))
    }

    /// The reader for one model, or for requirements or a design.
    ///
    /// # Errors
    /// If the feature model cannot be read, or a constant is malformed or set twice.
    pub fn reader(&self, limits: &Limits) -> Result<Reader> {
        self.reader_with(self.features.as_deref(), limits)
    }

    /// Takes from a `model` that came from [`ModelOptions::reader`] what the options leave out.
    ///
    /// # Errors
    /// If an option means nothing for the model.
    pub fn apply(&self, model: Model, warnings: &mut Vec<Warning>) -> Result<Model> {
        self.check(&[&model], warnings)?;
        Ok(self.hidden(model))
    }

    fn reader_with(&self, features: Option<&Path>, limits: &Limits) -> Result<Reader> {
        let mut reader = Reader::new().limits(limits).visible_i(self.visible_i);
        if let Some(format) = &self.format {
            reader = reader.format(format);
        }
        if let Some(diagram) = self.diagram.first() {
            reader = reader.diagram(diagram);
        }
        if let Some(state) = self.initial.first() {
            reader = reader.initial(state);
        }
        for (name, value) in self.constant_values()? {
            reader = reader.constant(&name, value);
        }
        reader.optional_constants.clone_from(&self.optional_constants);
        if let Some(lifeline) = &self.lifeline {
            reader = reader.lifeline(lifeline);
        }
        match features {
            Some(path) => reader.features_from(path),
            None => Ok(reader),
        }
    }

    fn hidden(&self, mut model: Model) -> Model {
        if self.ignore_text {
            model = model.ignoring_text();
        }
        if !self.only.is_empty() {
            model = model.only(names(&self.only));
        }
        if self.hide.is_empty() { model } else { model.hide(names(&self.hide)) }
    }

    /// Fails on an option that means nothing for `models`.
    fn check(&self, models: &[&Model], warnings: &mut Vec<Warning>) -> Result<()> {
        let refuse = |setting, message: &str, help: &str| {
            Err(Error::input(message).with_help(help).at(Location::of(setting)))
        };
        for (setting, values) in [(Setting::Diagram, &self.diagram), (Setting::Initial, &self.initial)] {
            if values.len() > models.len() {
                return refuse(
                    setting,
                    "this is given more often than there are models",
                    "give it once for each",
                );
            }
        }
        if !self.diagram.is_empty() && models.iter().all(|model| model.diagram().is_none()) {
            return refuse(Setting::Diagram, "no diagram was read", "drop the option");
        }
        if self.lifeline.is_some() && !models.iter().any(|model| model.is_scenario()) {
            let help = format!("drop the option, or pick one with {}", Setting::Diagram);
            return refuse(Setting::Lifeline, "no sequence diagram was read", &help);
        }
        let is_internal = |name| Action::new(name).kind() == ActionKind::Internal;
        if names(&self.only).next().is_some() && names(&self.only).all(is_internal) {
            return refuse(
                Setting::Only,
                "`tau` cannot be seen, so nothing would be left",
                "name a visible action",
            );
        }
        warnings.extend(models.iter().flat_map(|model| model.warnings()).cloned());
        for (setting, lists) in [(Setting::Hide, &self.hide), (Setting::Only, &self.only)] {
            require_actions(lists, models).map_err(|error| error.at(Location::of(setting)))?;
        }
        Ok(())
    }

    /// The options as a plan records them, but for the feature model, which it has among its files.
    pub(crate) fn recorded(&self) -> Vec<String> {
        let lists = [
            ("format", self.format.as_slice()),
            ("diagram", &self.diagram),
            ("initial", &self.initial),
            ("const", &self.constants),
            ("lifeline", self.lifeline.as_slice()),
            ("hide", &self.hide),
            ("only", &self.only),
        ];
        let mut recorded = Vec::new();
        for (key, values) in lists {
            recorded.extend(values.iter().map(|value| format!("{PREFIX}{key}={value}")));
        }
        for (key, is_set) in [("ignore-text", self.ignore_text), ("visible-i", self.visible_i)] {
            if is_set {
                recorded.push(format!("{PREFIX}{key}"));
            }
        }
        recorded
    }

    /// These options, and for each that is not set, what a plan has `recorded`.
    pub(super) fn or_recorded(&self, recorded: &[String]) -> Result<Self> {
        let mut options = self.clone();
        for option in recorded {
            let option = option.strip_prefix(PREFIX).unwrap_or_default();
            let (key, value) =
                option.split_once('=').map_or((option, None), |(key, value)| (key, Some(value.to_owned())));
            match (key, value) {
                ("format", value @ Some(_)) => options.format = options.format.or(value),
                ("lifeline", value @ Some(_)) => options.lifeline = options.lifeline.or(value),
                ("diagram", Some(value)) if self.diagram.is_empty() => options.diagram.push(value),
                ("initial", Some(value)) if self.initial.is_empty() => options.initial.push(value),
                ("const", Some(value)) => options.add_recorded_constant(&value)?,
                ("hide", Some(value)) if self.hide.is_empty() => options.hide.push(value),
                ("only", Some(value)) if self.only.is_empty() => options.only.push(value),
                ("diagram" | "initial" | "hide" | "only", Some(_)) => {}
                ("ignore-text", None) => options.ignore_text = true,
                ("visible-i", None) => options.visible_i = true,
                _ => {
                    return Err(Error::input("the plan was made with options that this refam does not know")
                        .with_help("use a newer version of refam"));
                }
            }
        }
        Ok(options)
    }
}

/// Fails unless each name in `lists` means an action of one of `models`.
fn require_actions(lists: &[String], models: &[&Model]) -> Result<()> {
    if lists.is_empty() {
        return Ok(());
    }
    if names(lists).next().is_none() {
        return Err(Error::input("no action is named").with_help("name some, or drop the option"));
    }
    for name in names(lists) {
        let pattern = Action::new(name);
        if models.iter().any(|model| model.has_action_like(&pattern)) {
            continue;
        }
        let actions = Vec::from_iter(models.iter().flat_map(|model| model.example_actions()));
        let visible = || actions.iter().filter(|action| action.kind() != ActionKind::Internal);
        let help = match nearest(name, visible().flat_map(|action| [action.label(), action.gate()])) {
            Some(near) => format!("did you mean `{near}`?"),
            None => {
                format!("the actions are {}", listed(BTreeSet::from_iter(visible().map(Action::gate)), 12))
            }
        };
        return Err(Error::input(format!("there is no action `{name}`")).with_help(help));
    }
    Ok(())
}

/// The names in comma-separated lists, without their quotes.
fn names(lists: &[String]) -> impl Iterator<Item = &str> {
    let items = lists.iter().flat_map(|list| split_list(list)).filter(|name| !name.is_empty());
    items.map(|name| name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name))
}
