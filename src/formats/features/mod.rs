//! Feature models, configurations and lists of products.

pub(crate) mod configuration;
pub(crate) mod dimacs;
mod featureide;
mod products;
mod sxfm;
mod table;
mod tree;
mod uvl;
pub(crate) mod write;

use std::path::Path;

pub use configuration::read_configuration;
pub use products::{ProductList, read_products};

use super::source::{Source, has_extension};
use super::{Reader, Syntax, merc};
use crate::features::FeatureModel;
use crate::{Error, Limits, Location, Result};

pub(super) type FeatureSyntax = Syntax<fn(Source) -> Result<FeatureModel>>;

/// The formats of feature models, in the order in which they are asked whether they recognise a file.
const SYNTAXES: &[FeatureSyntax] =
    &[uvl::SYNTAX, featureide::SYNTAX, dimacs::SYNTAX, sxfm::SYNTAX, merc::SYNTAX];

/// What `--format` may call a feature model's format.
pub(crate) fn feature_formats() -> Vec<&'static str> {
    SYNTAXES.iter().map(|syntax| syntax.name).collect()
}

/// Whether a file that starts with `head` is a feature model.
pub(super) fn recognises(head: &str) -> bool {
    SYNTAXES.iter().any(|syntax| (syntax.recognises)(head))
}

/// Reads a feature model in UVL, FeatureIDE XML, DIMACS or SXFM. Its content tells which.
///
/// # Errors
/// If the file cannot be read, is malformed, or uses a construct that is not Boolean.
pub fn read_feature_model(path: impl AsRef<Path>) -> Result<FeatureModel> {
    read(Source::open(path.as_ref())?)
}

pub(super) fn read(source: Source) -> Result<FeatureModel> {
    read_as(syntax(&source), source)
}

/// Reads a feature model in the given format; or else any feature model, or that of a model.
pub(crate) fn read_features_of_any(
    path: &Path,
    format: Option<&str>,
    limits: &Limits,
) -> Result<FeatureModel> {
    let source = Source::open(path)?;
    let named = format.and_then(|name| SYNTAXES.iter().find(|syntax| syntax.name.eq_ignore_ascii_case(name)));
    let (syntax, head) = (named.or_else(|| syntax(&source)), source.head());
    let is_model =
        || has_extension(path, "fam") || super::SYNTAXES.iter().any(|syntax| (syntax.recognises)(&head));
    if syntax.is_some() || !is_model() {
        return read_as(syntax, source);
    }
    let model = Reader::new().limits(limits).whole(source)?;
    let mut features = model.features().clone();
    features.warnings = model.warnings().into();
    Ok(features)
}

fn syntax(source: &Source) -> Option<&'static FeatureSyntax> {
    let head = source.head();
    let recognised = SYNTAXES.iter().find(|syntax| (syntax.recognises)(&head));
    recognised.or_else(|| SYNTAXES.iter().find(|syntax| syntax.has_extension_of(source)))
}

fn read_as(syntax: Option<&FeatureSyntax>, source: Source) -> Result<FeatureModel> {
    let name = source.name();
    let syntax = syntax.ok_or_else(|| {
        Error::input("this is no feature model")
            .with_help("refam reads feature models in UVL, FeatureIDE XML, DIMACS and SXFM")
            .at(Location::new(&*name, 1))
    })?;
    let model = (syntax.read)(source).map_err(|error| error.at(Location::whole(name)))?;
    tree::check_group_sizes(&model).map(|()| model)
}
