//! Reading a model in any format.

mod designs;
mod detect;

use std::path::Path;
use std::sync::Arc;

use super::fam;
use super::features::{self, merc, read_feature_model};
use super::syntax::source::{Source, has_extension};
use super::syntax::{Options, Syntax, combine_freely};
use crate::design::interaction::Peer;
use crate::features::{Expr, FeatureModel, Scope};
use crate::model::{Model, ModelBuilder};
use crate::text::{listed, normalise};
use crate::{Limits, Location, Result, Setting};
use detect::{SYNTAXES, detect};

/// Reads models. The format is told from a file's content, unless it is named.
///
/// ```
/// use refam::formats::Reader;
///
/// let text = "features Tea \n initial idle \n idle -> idle : tea [Tea]";
/// let model = Reader::new().parse("drinks.fam", text)?;
/// assert_eq!(model.transitions().len(), 1);
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    options: Options,
}

/// Given the feature model, the only products that a question is about. Components are composed
/// for just these, so the model must not be asked about any other.
pub(crate) type Narrowing<'a> = &'a dyn Fn(&FeatureModel) -> Result<Scope>;

/// No narrowing.
const ALL_PRODUCTS: Narrowing = &|_| Ok(Scope::all());

/// A model whose guards may still be waiting for a feature model.
struct Draft {
    model: Model,
    syntax: &'static Syntax,
}

impl Reader {
    /// A reader with the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the feature model, or replaces the one in the file.
    #[must_use]
    pub fn features(mut self, features: impl Into<Arc<FeatureModel>>) -> Self {
        self.options.features = Some(features.into());
        self
    }

    /// Like [`Reader::features`], with the feature model in the file at `path`.
    /// If that is one of MERC's `.fd` files, actions in `.aut` files carry guards.
    ///
    /// # Errors
    /// If the file cannot be read as a feature model.
    pub fn features_from(mut self, path: impl AsRef<Path>) -> Result<Self> {
        self.options.guards_in_labels = merc::is_feature_diagram(path.as_ref());
        Ok(self.features(read_feature_model(path.as_ref())?))
    }

    /// Names the format, as one of [`Reader::formats`].
    #[must_use]
    pub fn format(mut self, name: &str) -> Self {
        self.options.format = Some(name.to_lowercase());
        self
    }

    /// Picks one of a file's diagrams by its number, from 1, or its name. The default is the first.
    #[must_use]
    pub fn diagram(mut self, number_or_name: &str) -> Self {
        self.options.diagram = Some(number_or_name.into());
        self
    }

    /// Names the state in which a model starts if its file marks none.
    ///
    /// ```
    /// let text = "stateDiagram-v2 \n Off --> On : press \n On --> Off : press";
    /// let lamp = refam::formats::Reader::new().initial("Off").parse("lamp.mmd", text)?;
    /// assert_eq!(lamp.describe(lamp.initial()), "Off");
    /// # Ok::<(), refam::Error>(())
    /// ```
    #[must_use]
    pub fn initial(mut self, state: &str) -> Self {
        self.options.initial = Some(normalise(state).into());
        self
    }

    /// The names of the formats that can be read.
    pub fn formats() -> impl Iterator<Item = &'static str> {
        SYNTAXES.iter().map(|syntax| syntax.name)
    }

    /// Bounds the work of reading, which for a composed model is a search.
    #[must_use]
    pub fn limits(mut self, limits: &Limits) -> Self {
        self.options.limits = limits.clone();
        self
    }

    /// Whether `i` in an `.aut` file is a visible action. By default it is internal, like `tau`.
    #[must_use]
    pub fn visible_i(mut self, visible: bool) -> Self {
        self.options.visible_i = visible;
        self
    }

    /// Whether a model with unbounded data may be explored in part: far enough to reach each
    /// written transition, if the limits allow. By default, reaching a limit is an error.
    ///
    /// Such a model yields tests, but no answer about all of its behaviour.
    #[must_use]
    pub fn partial(mut self, allowed: bool) -> Self {
        self.options.partial = allowed;
        self
    }

    /// Like [`Reader::partial`], but as far as the limits allow: a test or a walk may go anywhere.
    pub(crate) fn for_replay(self) -> Self {
        Self { options: Options { partial: true, replays: true, ..self.options } }
    }

    /// Takes a use case diagram, which shows no behaviour, as a model with one action for each use case.
    pub(crate) fn listing_use_cases(self) -> Self {
        Self { options: Options { lists_use_cases: true, ..self.options } }
    }

    /// Reads the model in the file at `path`.
    ///
    /// # Errors
    /// If the file cannot be read, or has a mistake, or a limit is reached.
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Model> {
        self.model_for(path.as_ref(), ALL_PRODUCTS)
    }

    /// Like [`Reader::model`], for a question about some products only.
    pub(crate) fn model_for(&self, path: &Path, narrowing: Narrowing) -> Result<Model> {
        self.single(Source::open(path)?, narrowing)
    }

    /// The model in `source`, for all of its products.
    fn whole(&self, source: Source) -> Result<Model> {
        self.single(source, ALL_PRODUCTS)
    }

    fn single(&self, source: Source, narrowing: Narrowing) -> Result<Model> {
        let draft = self.draft(source)?;
        let features = draft.declared();
        let scope = match &features {
            Some(features) if draft.is_uncomposed() => narrowing(features)?,
            _ => Scope::all(),
        };
        let model = draft.compose(features.as_ref(), &scope, &self.options.limits)?.alone()?;
        self.options.check_initial_was_used(&[&model])?;
        Ok(model)
    }

    /// Reads the model in `text`, as if it were in a file called `name`.
    ///
    /// # Errors
    /// If the text has a mistake, or a limit is reached.
    pub fn parse(&self, name: &str, text: &str) -> Result<Model> {
        self.whole(Source::of_text(name, text)?)
    }

    /// Reads two models that are to be compared, side by side: `first` with this reader, and
    /// `second` with `other`. If only one of them has a feature model, it serves both.
    ///
    /// # Errors
    /// As [`Reader::model`].
    pub fn pair(
        &self,
        first: impl AsRef<Path>,
        other: &Self,
        second: impl AsRef<Path>,
    ) -> Result<(Model, Model)> {
        self.pair_for(other, (first.as_ref(), second.as_ref()), None)
    }

    /// Like [`Reader::pair`], for a question about some products of the first, and their counterparts.
    pub(crate) fn pair_for(
        &self,
        other: &Self,
        paths: (&Path, &Path),
        narrowing: Option<Narrowing>,
    ) -> Result<(Model, Model)> {
        let is_for_all = narrowing.is_none();
        let read = |own: &Self, peer: &Self, path| {
            let borrows_guards = own.options.features.is_none() && peer.options.guards_in_labels;
            let guards_in_labels = own.options.guards_in_labels || borrows_guards;
            let options = Options { guards_in_labels, ..own.options.clone() };
            let draft = Self { options }.draft(Source::open(path)?)?;
            // If nothing depends on the other side, composing need not wait for it.
            match draft.declared().filter(|_| is_for_all) {
                Some(features) => draft.compose(Some(&features), &Scope::all(), &own.options.limits),
                None => Ok(draft),
            }
        };
        let (first, second) =
            self.options.limits.join(|| read(self, other, paths.0), || read(other, self, paths.1));
        let (mut first, mut second) =
            self.compose_both(other, (first?, second?), narrowing.unwrap_or(ALL_PRODUCTS))?;
        if self.options.initial == other.options.initial {
            self.options.check_initial_was_used(&[&first.model, &second.model])?;
        } else {
            self.options.check_initial_was_used(&[&first.model])?;
            other.options.check_initial_was_used(&[&second.model])?;
        }
        let own = self.beside(paths.0, &mut first, &mut second)?;
        let other = other.beside(paths.1, &mut second, &mut first)?;
        let shared = match (first.model.declares_features, second.model.declares_features) {
            (true, true) => return Ok((first.model, second.model)),
            (true, false) => first.model.features.clone(),
            (false, true) => second.model.features.clone(),
            (false, false) => return share_free_features(first.alone()?, second.alone()?),
        };
        Ok((own.share(first.model, paths.0, &shared)?, other.share(second.model, paths.1, &shared)?))
    }

    fn compose_both(
        &self,
        other: &Self,
        drafts: (Draft, Draft),
        narrowing: Narrowing,
    ) -> Result<(Draft, Draft)> {
        let (first, second) = drafts;
        if !first.is_uncomposed() && !second.is_uncomposed() {
            return Ok((first, second));
        }
        let own = first.declared().or(second.declared());
        let theirs = second.declared().or(first.declared());
        let (scope, counterparts) = match own.as_ref().zip(theirs.as_ref()) {
            Some((own, theirs)) => {
                let scope = narrowing(own)?;
                let counterparts = scope.counterparts(own, theirs, &self.options.limits)?;
                (scope, counterparts)
            }
            None => Default::default(),
        };
        let (first, second) = self.options.limits.join(
            || first.compose(own.as_ref(), &scope, &self.options.limits),
            || second.compose(theirs.as_ref(), &counterparts, &other.options.limits),
        );
        Ok((first?, second?))
    }

    /// If `draft` alone is a sequence diagram, reads it again, with its messages named after the
    /// actions of `peer`. Returns the reader that did so.
    fn beside(&self, path: &Path, draft: &mut Draft, peer: &mut Draft) -> Result<Self> {
        if !draft.model.is_scenario() || peer.model.is_scenario() {
            return Ok(self.clone());
        }
        let mut reader = self.clone();
        reader.options.peer = Some(Arc::new(Peer::of(&peer.model)));
        *draft = reader.draft(Source::open(path)?)?;
        Peer::hide_untriggered(&mut peer.model, &draft.model);
        Ok(reader)
    }

    /// Gives `model` the other side's features. A diagram is read again, as they turn text into guards.
    fn share(&self, model: Model, path: &Path, features: &Arc<FeatureModel>) -> Result<Model> {
        if model.declares_features || model.text_guards().is_empty() {
            return model.with_features(features.clone());
        }
        Ok(self.clone().features(features.clone()).draft(Source::open(path)?)?.model)
    }

    /// Like [`Reader::model`], but a file with just a feature model is a model that does nothing.
    pub(crate) fn model_or_features(&self, path: &Path) -> Result<Model> {
        let source = Source::open(path)?;
        if !features::is_feature_model(&source) {
            return self.whole(source);
        }
        let mut builder = ModelBuilder::new(&source.name(), "");
        let features = features::read(source)?;
        builder.warnings = features.warnings().into();
        builder.features(features);
        builder.build()
    }

    fn draft(&self, source: Source) -> Result<Draft> {
        let whole = Location::whole(source.name());
        let syntax = detect(&source, &self.options)?;
        let mut model = (syntax.read)(source, &self.options).map_err(|error| error.at(whole))?;
        model.warnings.splice(..0, model.features.warnings().iter().cloned());
        Ok(Draft { model, syntax })
    }
}

impl Draft {
    fn declared(&self) -> Option<Arc<FeatureModel>> {
        self.model.declares_features.then(|| self.model.features.clone())
    }

    fn is_uncomposed(&self) -> bool {
        self.model.uncomposed.is_some()
    }

    fn compose(self, features: Option<&Arc<FeatureModel>>, scope: &Scope, limits: &Limits) -> Result<Self> {
        Ok(Self { model: self.model.compose(features, scope, limits)?, ..self })
    }

    /// The model, now that no feature model will come from elsewhere.
    fn alone(self) -> Result<Model> {
        let mut model = self.model;
        if model.declares_features || model.features.len() == 0 {
            return Ok(model);
        }
        let names = listed(model.features.names().map(Expr::feature), 6);
        if self.syntax.name == fam::SYNTAX.name {
            let help =
                format!("declare it in a line `features {names}`, or give a file with {}", Setting::Features);
            model.check_guards(&FeatureModel::default()).map_err(|error| error.with_help(help))?;
        }
        model.warnings.push(combine_freely(&names, Location::whole(model.name.clone())));
        Ok(model)
    }
}

fn share_free_features(mut first: Model, mut second: Model) -> Result<(Model, Model)> {
    let more = second.features.names().filter(|name| first.features.id(name).is_none());
    let union = Arc::new(FeatureModel::new(first.features.names().chain(more), [])?);
    (first.features, second.features) = (union.clone(), union);
    Ok((first, second))
}

/// Reads a feature model in the given format; or else any feature model, or that of a model.
pub(crate) fn read_features_of_any(
    path: &Path,
    format: Option<&str>,
    limits: &Limits,
) -> Result<FeatureModel> {
    let source = Source::open(path)?;
    let syntax = features::syntax(&source, format);
    let is_model = || has_extension(path, "fam") || Syntax::by_content(SYNTAXES, &source).is_some();
    if syntax.is_some() || !is_model() {
        return features::read_as(syntax, source);
    }
    let model = Reader::new().limits(limits).whole(source)?;
    let mut features = model.features().clone();
    features.warnings = model.warnings().into();
    Ok(features)
}
