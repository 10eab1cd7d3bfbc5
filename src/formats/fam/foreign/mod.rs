//! A model in any format as a component: `instance pump = "pump.aut"`.
//!
//! The file is read as a model of its own, and its state graph becomes the component.

mod convert;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::draft::{ComponentDraft, NetworkDraft};
use super::features::Included;
use super::instances::{Renaming, check_distinct};
use super::lexer::Line;
use super::scope::Scope;
use super::tree;
use crate::features::{self, Expr, FeatureModel};
use crate::formats::syntax::source::beside;
use crate::formats::syntax::{Options, combine_freely};
use crate::model::Model;
use crate::text::listed;
use crate::{Error, Limit, Result, Warning};

pub(super) struct Foreign<'a> {
    line: &'a Line<'a>,
    statement: &'a tree::Foreign<'a>,
    name: String,
    path: PathBuf,
    renamings: Vec<Renaming<'a>>,
    pub model: Model,
}

impl<'a> Foreign<'a> {
    pub fn read(
        line: &'a Line<'a>,
        statement: &'a tree::Foreign<'a>,
        scope: &mut Scope,
        options: &Options,
    ) -> Result<Self> {
        let path = beside(&line.here, &statement.file.text);
        let name = match &statement.name {
            Some(name) => scope.spelling(name)?,
            None => path.file_stem().unwrap_or_default().to_string_lossy().into(),
        };
        let renamings = Renaming::all(&statement.renamings, scope)?;
        check_distinct(&renamings)?;
        let model =
            read_file(&path, line, None, options).map_err(|error| error.about(statement.file.span))?;
        Ok(Self { line, statement, name, path, renamings, model })
    }

    /// Its feature model, if the file has one. If it has none, its features combine freely, unless the system
    /// `has_features` that its guards must name.
    pub fn features(&self, has_features: bool, warnings: &mut Vec<Warning>) -> Option<Included<'a>> {
        let renamed =
            |name: &str| self.renamings.iter().find(|it| it.old == name).map_or(name, |it| &it.new).into();
        let names = self.model.features.names().map(renamed).collect();
        if self.model.features.len() == 0 || has_features && !self.model.declares_features {
            return None;
        }
        if !self.model.declares_features {
            warnings.push(combine_freely(
                &listed(self.model.features.names().map(Expr::feature), 6),
                self.line.here.clone(),
            ));
        }
        Some(Included { model: self.model.features.clone(), names, line: self.line.clone() })
    }

    /// Tells the model of the system's `features`, which may turn the text of a diagram's guards into conditions.
    pub fn meet(&mut self, features: Option<&Arc<FeatureModel>>, options: &Options) -> Result<()> {
        let mut names = Vec::from_iter(self.model.features.names().map(String::from));
        if let Some(features) = features.filter(|_| !self.model.text_guards().is_empty()) {
            let is_feature = |renaming: &&Renaming| features.id(&renaming.new).is_some();
            names.extend(self.renamings.iter().filter(is_feature).map(|renaming| renaming.old.clone()));
            names.extend(features.names().map(String::from));
            names.sort_unstable();
            names.dedup();
            self.model =
                read_file(&self.path, self.line, Some(FeatureModel::new(names, [])?.into()), options)?;
            return Ok(());
        }
        // Only the constraints of the system may keep states from being explored, since the user may have
        // replaced the file's own.
        let is_shared = |name: &String| {
            features.is_some_and(|it| it.id(name).is_some())
                && self.renamings.iter().all(|it| it.old != *name)
        };
        match features {
            Some(features) if names.iter().all(is_shared) => {
                self.model = self.model.clone().with_features(features.clone())?
            }
            Some(_) if options.features.is_some() => {
                self.model = self.model.clone().with_features(FeatureModel::new(names, [])?)?
            }
            _ => {}
        }
        Ok(())
    }

    /// What its reader had to say, and which guards are not evaluated.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        let unevaluated = self.model.text_guards().iter().map(|guard| {
            Warning::new(format!(
                "the guard `{}` is only text, so it may hold or not at any time",
                guard.text
            ))
            .at(guard.location.clone())
        });
        self.model.warnings().iter().cloned().chain(unevaluated)
    }

    /// Adds the component, and notes its mistakes in the scope.
    pub fn lower(&self, network: &mut NetworkDraft, scope: &mut Scope, options: &Options) -> Result<()> {
        let start = network.check_new(&self.name, self.statement.file.span).and_then(|()| {
            Limit::Instances.check(network.network.components.len() + 1)?;
            let graph = self.model.state_graph(&features::Scope::all(), &options.limits)?;
            Ok((graph, scope.guard(self.statement.presence.as_ref())?))
        });
        let Some((graph, presence)) = scope.mistakes.checked(self.line, start)? else { return Ok(()) };
        let mut own = ComponentDraft::new(self.name.clone());
        own.component.presence = presence;
        Renaming::apply(&self.renamings, self.line, scope, |scope| {
            for feature in self.model.features.names() {
                scope.renamings.renamed(feature);
            }
            let added = convert::add_graph(&graph, own, network, scope);
            scope.mistakes.checked(self.line, added).map(drop)
        })
    }
}

fn read_file(
    path: &Path,
    line: &Line,
    features: Option<Arc<FeatureModel>>,
    outer: &Options,
) -> Result<Model> {
    let Ok(real) = path.canonicalize() else {
        return Err(Error::input(format!("there is no file `{}`", path.display()))
            .with_help("give the path from this file's folder"));
    };
    let mut including = outer.including.clone();
    including.extend(Path::new(line.here.file()).canonicalize());
    if including.contains(&real) {
        return Err(Error::input(format!("`{}` would be a component of itself", path.display()))
            .with_help("move what these files share into another"));
    }
    Limit::ComponentDepth.check(including.len())?;
    let Options { initial, constants, limits, visible_i, read_component, .. } = outer.clone();
    let read = read_component.ok_or_else(|| Error::internal("nothing can read a component"))?;
    read(path, Options { features, initial, constants, limits, visible_i, including, ..Options::default() })
}
