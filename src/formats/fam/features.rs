//! The `features` and `constraint` lines of `.fam`.

use std::path::PathBuf;

use super::cursor::Cursor;
use crate::features::feature_model::{Feature, Rule};
use crate::features::parse::REFAM;
use crate::features::{Expr, FeatureModel};
use crate::formats::features::read_feature_model;
use crate::formats::syntax::Options;
use crate::formats::syntax::source::beside;
use crate::{Error, Location, Result, Setting, Warning};

/// What the lines have said so far. They may come in any order.
#[derive(Default)]
pub(crate) struct FeatureLines {
    file: Option<(PathBuf, Location)>,
    names: Vec<(String, Location)>,
    constraints: Vec<(Expr, Location)>,
}

impl FeatureLines {
    /// Reads the line if it is one of these, and says whether it was.
    pub fn read(&mut self, mut line: Cursor, here: &Location, warnings: &mut Vec<Warning>) -> Result<bool> {
        if line.eat("constraint") {
            self.constraints.push((REFAM.parse_at(line.rest, here, warnings)?, here.clone()));
        } else if line.eat("features") {
            self.features(line, here)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn features(&mut self, mut line: Cursor, here: &Location) -> Result<()> {
        let help = "write `features Soda, \"Hot tea\"` or `features from \"file.uvl\"`";
        let mut after_from = line;
        if after_from.eat("from")
            && let Some(name) = after_from.quoted()?
        {
            let path = beside(here, &name);
            let (first, place) = self.file.get_or_insert_with(|| (path.clone(), here.clone()));
            if first.canonicalize().ok() != path.canonicalize().ok() {
                return Err(Error::input(format!(
                    "a second feature model file; the first is named at {place}"
                ))
                .with_help("keep one, and add to it with `features` and `constraint` lines"));
            }
            line = after_from;
        } else if !line.is_done() {
            let names = line.list(Cursor::feature).map_err(|error| error.with_help(help))?;
            self.names.extend(names.into_iter().map(|name| (name, here.clone())));
        }
        line.end().map_err(|error| error.with_help(help))
    }

    /// The feature model that the lines declare, unless the reader has one to replace it.
    pub fn finish(self, options: &Options, warnings: &mut Vec<Warning>) -> Result<Option<FeatureModel>> {
        let declares = self.file.is_some() || !self.names.is_empty();
        if options.features.is_some() {
            if let Some((_, place)) = self.constraints.first().filter(|_| !declares) {
                let note = format!(
                    "{} replaces the whole feature model, so `constraint` lines are not used",
                    Setting::Features
                );
                warnings.push(Warning::new(note).at(place.clone()));
            }
            return Ok(None);
        }
        if !declares && self.constraints.is_empty() {
            return Ok(None);
        }
        let mut model = match self.file {
            Some((path, place)) if !path.exists() => {
                return Err(Error::input(format!("there is no file `{}`", path.display()))
                    .with_help(format!("give the path from this file's folder, or use {}", Setting::Features))
                    .at(place));
            }
            Some((path, _)) => read_feature_model(&path)?,
            None => FeatureModel::default(),
        };
        for (name, place) in self.names {
            if model.helpers > 0 {
                return Err(Error::input("features cannot be added to a file that has helper variables")
                    .with_help(format!("declare `{name}` in that file"))
                    .at(place));
            }
            let feature = Feature { name: name.into(), is_abstract: false, parent: None };
            model.declare(feature).map_err(|error| error.at(place))?;
        }
        self.constraints
            .into_iter()
            .try_for_each(|(expr, place)| model.constrain(Rule::Formula(expr), place))?;
        Ok(Some(model))
    }
}
