//! The options that say how a command's models are read.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use super::context::Context;
use crate::Result;
use crate::features::{FeatureModel, Scope};
use crate::formats::{ModelFile, ModelOptions, Reader};
use crate::model::Model;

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
    pub fn options(&self) -> ModelOptions {
        let Self { features, format, diagram, initial, lifeline, hide, only, ignore_text, visible_i } =
            self.clone();
        ModelOptions { features, format, diagram, initial, lifeline, hide, only, ignore_text, visible_i }
    }

    /// Reads one model, and prints its warnings.
    pub fn unexplored(&self, context: &Context, path: &Path) -> Result<Model> {
        context.with_warnings(|warnings| self.options().model(path, &context.limits, warnings))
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
        let options = self.options();
        let model = read(options.reader(&context.limits)?)?;
        context.with_warnings(|warnings| options.apply(model, warnings))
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
        let files = [first, second].map(|(path, features)| ModelFile { path, features });
        context.with_warnings(|warnings| self.options().pair(files, &context.limits, warnings))
    }
}

/// A reader for the options `--format`, `--diagram` and `--features`.
pub(super) fn reader(
    context: &Context,
    format: Option<&str>,
    diagram: Option<&str>,
    features: Option<&Path>,
) -> Result<Reader> {
    let options = ModelOptions {
        format: format.map(String::from),
        diagram: Vec::from_iter(diagram.map(String::from)),
        features: features.map(PathBuf::from),
        ..ModelOptions::default()
    };
    options.reader(&context.limits)
}
