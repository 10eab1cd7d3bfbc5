//! The options that say how a command's models are read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use super::context::Context;
use crate::features::{FeatureModel, Scope};
use crate::formats::Reader;
use crate::model::{Action, ActionKind, Model};
use crate::text::{listed, nearest, split_list};
use crate::{Error, Location, Result};

#[derive(Clone, clap::Args)]
pub(super) struct ModelArgs {
    /// The feature model; replaces one that the model declares
    #[arg(long, value_name = "FILE")]
    pub features: Option<PathBuf>,
    /// The model's format [default: told from its content]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Reader::formats()))]
    format: Option<String>,
    /// Which of a file's diagrams to read: its number from 1, or its name; give it twice for two files
    #[arg(long, value_name = "N")]
    diagram: Vec<String>,
    /// The state in which a model starts if it marks none; give it twice for two files
    #[arg(long, value_name = "STATE")]
    initial: Vec<String>,
    /// Of a sequence diagram, read only what this lifeline receives and sends
    #[arg(long, value_name = "NAME")]
    lifeline: Option<String>,
    /// Turn these actions into tau, whatever their arguments
    #[arg(long, value_name = "A,B")]
    hide: Vec<String>,
    /// Turn all other actions into tau
    #[arg(long, value_name = "A,B")]
    only: Vec<String>,
    /// Leave guard and effect text out when two diagrams are compared
    #[arg(long)]
    ignore_text: bool,
    /// Read `i` in .aut files as a visible action, not as tau
    #[arg(long)]
    visible_i: bool,
}

type Narrowing<'a> = &'a dyn Fn(&FeatureModel) -> Result<Scope>;

/// A model's file, and the feature model file of that side alone.
type Side<'a> = (&'a Path, Option<&'a Path>);

impl ModelArgs {
    /// The options as another command would take them, but for `--features`, which names a file.
    pub fn options(&self) -> Vec<String> {
        let lists = [
            ("format", self.format.as_slice()),
            ("diagram", &self.diagram),
            ("initial", &self.initial),
            ("lifeline", self.lifeline.as_slice()),
            ("hide", &self.hide),
            ("only", &self.only),
        ];
        let lists = lists
            .into_iter()
            .flat_map(|(option, values)| values.iter().map(move |value| format!("--{option}={value}")));
        let flags = [("--ignore-text", self.ignore_text), ("--visible-i", self.visible_i)];
        let flags = flags.into_iter().filter(|&(_, is_given)| is_given).map(|(flag, _)| flag.into());
        lists.chain(flags).collect()
    }

    /// Reads one model, and prints its warnings.
    pub fn unexplored(&self, context: &Context, path: &Path) -> Result<Model> {
        self.read(context, |reader| reader.model(path))
    }

    pub fn model(&self, context: &Context, path: &Path) -> Result<Model> {
        self.model_for(context, path, &|_| Ok(Scope::all()))
    }

    pub fn model_for(&self, context: &Context, path: &Path, narrowing: Narrowing) -> Result<Model> {
        let model = self.unexplored(context, path)?;
        model.scaffold(&narrowing(model.features())?, &context.limits).map(|()| model)
    }

    pub fn partial_model(&self, context: &Context, path: &Path) -> Result<Model> {
        self.model(context, path)
    }

    /// Reads one model in a way of the caller's choosing.
    pub fn read(&self, context: &Context, read: impl FnOnce(Reader) -> Result<Model>) -> Result<Model> {
        let model = read(self.reader(context, self.features.as_deref())?)?;
        self.check(context, &[&model])?;
        Ok(self.hidden(model))
    }

    pub fn pair(&self, context: &Context, first: Side, second: Side) -> Result<(Model, Model)> {
        self.pair_for(context, first, second, None)
    }

    pub fn pair_for(
        &self,
        context: &Context,
        first: Side,
        second: Side,
        narrowing: Option<Narrowing>,
    ) -> Result<(Model, Model)> {
        let (first, second) = self.unexplored_pair(context, first, second)?;
        let scope = narrowing.map_or(Ok(Scope::all()), |narrowing| narrowing(first.features()))?;
        first.scaffold(&scope, &context.limits)?;
        second.scaffold(
            &scope.counterparts(first.features(), second.features(), &context.limits)?,
            &context.limits,
        )?;
        Ok((first, second))
    }

    /// Reads two models that are to be compared, and prints their warnings.
    pub fn unexplored_pair(&self, context: &Context, first: Side, second: Side) -> Result<(Model, Model)> {
        let files = [first.1, second.1].map(|own| own.or(self.features.as_deref()));
        let reader = self.reader(context, files[0])?;
        let other = if files[0] == files[1] { reader.clone() } else { self.reader(context, files[1])? };
        let other = self.diagram.iter().fold(other, |other, diagram| other.diagram(diagram));
        let other = self.initial.iter().fold(other, |other, state| other.initial(state));
        let (first, second) = reader.pair(first.0, &other, second.0)?;
        self.check(context, &[&first, &second])?;
        Ok((self.hidden(first), self.hidden(second)))
    }

    fn reader(&self, context: &Context, features: Option<&Path>) -> Result<Reader> {
        let diagram = self.diagram.first().map(String::as_str);
        let reader = reader(context, self.format.as_deref(), diagram, features)?.visible_i(self.visible_i);
        let reader = self.initial.iter().take(1).fold(reader, |reader, state| reader.initial(state));
        Ok(self.lifeline.iter().fold(reader, |reader, lifeline| reader.lifeline(lifeline)))
    }

    /// The model without what the options leave out.
    fn hidden(&self, mut model: Model) -> Model {
        if self.ignore_text {
            model = model.ignoring_text();
        }
        if !self.only.is_empty() {
            model = model.only(names(&self.only));
        }
        if self.hide.is_empty() { model } else { model.hide(names(&self.hide)) }
    }

    /// Fails on an option that means nothing for `models`, and else prints their warnings.
    fn check(&self, context: &Context, models: &[&Model]) -> Result<()> {
        let unused = |option: &str, message: &str, help: &str| {
            Err(Error::input(message).with_help(help).at(Location::whole(option)))
        };
        for (option, values) in [("--diagram", &self.diagram), ("--initial", &self.initial)] {
            if values.len() > models.len() {
                return unused(
                    option,
                    "this is given more often than there are models",
                    "give it once for each",
                );
            }
        }
        if !self.diagram.is_empty() && models.iter().all(|model| model.diagram().is_none()) {
            return unused("--diagram", "no diagram was read", "drop the option");
        }
        if self.lifeline.is_some() && !models.iter().any(|model| model.is_scenario()) {
            let help = "drop the option, or pick one with --diagram";
            return unused("--lifeline", "no sequence diagram was read", help);
        }
        let is_internal = |name| Action::new(name).kind() == ActionKind::Internal;
        if names(&self.only).next().is_some() && names(&self.only).all(is_internal) {
            return unused(
                "--only",
                "`tau` cannot be seen, so nothing would be left",
                "name a visible action",
            );
        }
        // A warning may say why an action is missing, so the warnings come first.
        context.warn(models.iter().flat_map(|model| model.warnings()))?;
        for (option, lists) in [("--hide", &self.hide), ("--only", &self.only)] {
            require_actions(lists, models).map_err(|error| error.at(Location::whole(option)))?;
        }
        Ok(())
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
    let actions: Vec<_> = models.iter().flat_map(|model| model.written_actions()).collect();
    for name in names(lists) {
        let pattern = Action::new(name);
        if models.iter().any(|model| model.has_action_like(&pattern)) {
            continue;
        }
        let visible = || actions.iter().copied().filter(|action| action.kind() != ActionKind::Internal);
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

/// A reader for the options `--format`, `--diagram` and `--features`.
pub(super) fn reader(
    context: &Context,
    format: Option<&str>,
    diagram: Option<&str>,
    features: Option<&Path>,
) -> Result<Reader> {
    let reader = format.into_iter().fold(Reader::new().limits(&context.limits), Reader::format);
    let reader = diagram.into_iter().fold(reader, Reader::diagram);
    features.into_iter().try_fold(reader, Reader::features_from)
}

/// The names in comma-separated lists, without their quotes.
fn names(lists: &[String]) -> impl Iterator<Item = &str> {
    let items = lists.iter().flat_map(|list| split_list(list)).filter(|name| !name.is_empty());
    items.map(|name| name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name))
}
