//! Feature models, configurations and lists of products.

mod build;
mod cargo;
mod choice;
mod configuration;
pub(crate) mod dimacs;
mod featureide;
pub(super) mod kconfig;
pub(super) mod merc;
mod products;
mod sxfm;
mod table;
mod tree;
mod uvl;
pub(super) mod write;

use std::path::Path;

pub use build::{BuildFormat, BuildWriter, Builds, Unselected};
pub use choice::Configurations;
pub use configuration::read_configuration;
pub use products::{ProductList, read_products};

use super::syntax::source::{Source, has_extension};
use super::syntax::{Options, Syntax};
use crate::features::FeatureModel;
use crate::{Error, Location, Result, Setting};

pub(super) type FeatureSyntax = Syntax<fn(Source, &Options) -> Result<FeatureModel>>;

/// The formats of feature models, in the order in which they are asked whether they recognise a file.
const SYNTAXES: &[FeatureSyntax] = &[
    cargo::SYNTAX,
    kconfig::SYNTAX,
    uvl::SYNTAX,
    featureide::SYNTAX,
    dimacs::SYNTAX,
    sxfm::SYNTAX,
    merc::SYNTAX,
];

/// What the user may call a feature model's format.
pub fn feature_formats() -> Vec<&'static str> {
    SYNTAXES.iter().map(|syntax| syntax.name).collect()
}

/// Whether `source` holds a feature model, and no behaviour.
pub(super) fn is_feature_model(source: &Source) -> bool {
    merc::is_feature_diagram(source.path())
        || !has_extension(source.path(), "fam") && Syntax::by_content(SYNTAXES, source).is_some()
}

/// Reads a feature model in one of the [`feature_formats`]. Its content tells which.
///
/// # Errors
/// If the file cannot be read, is malformed, or uses a construct that is not Boolean.
pub fn read_feature_model(path: impl AsRef<Path>) -> Result<FeatureModel> {
    read_features(path.as_ref(), &Options::default())
}

/// Of the `options`, the limits count, and the constants as values for a Kconfig tree's variables.
pub(super) fn read_features(path: &Path, options: &Options) -> Result<FeatureModel> {
    read(open(path, options)?, options)
}

pub(super) fn open(path: &Path, options: &Options) -> Result<Source<'static>> {
    Source::open(&kconfig::top_file(path, &options.constants))
}

pub(super) fn read(source: Source, options: &Options) -> Result<FeatureModel> {
    read_as(syntax(&source, None), source, options)
}

/// The format that is `named`, or else the one that `source` is in.
pub(super) fn syntax(source: &Source, named: Option<&str>) -> Option<&'static FeatureSyntax> {
    let named = named.and_then(|name| SYNTAXES.iter().find(|syntax| syntax.name.eq_ignore_ascii_case(name)));
    // The first line of a feature diagram lists features, which may look like a line of any format.
    let feature_diagram = merc::is_feature_diagram(source.path()).then_some(&merc::SYNTAX);
    let by_name = || kconfig::has_usual_name(source.path()).then_some(&kconfig::SYNTAX);
    named
        .or(feature_diagram)
        .or_else(|| Syntax::by_content(SYNTAXES, source))
        .or_else(|| Syntax::by_extension(SYNTAXES, source))
        .or_else(by_name)
}

pub(super) fn read_as(
    syntax: Option<&FeatureSyntax>,
    source: Source,
    options: &Options,
) -> Result<FeatureModel> {
    let name = source.name();
    let syntax = syntax.ok_or_else(|| {
        let formats =
            "refam reads feature models in Kconfig, Cargo.toml, UVL, FeatureIDE XML, DIMACS and SXFM";
        let way_out = if source.is_folder() {
            "name such a file in this folder".into()
        } else {
            format!("{} names one", Setting::Format)
        };
        Error::input("this is no feature model")
            .with_help(format!("{formats}; {way_out}"))
            .at(Location::new(&*name, 1))
    })?;
    let model = (syntax.read)(source, options).map_err(|error| error.at(Location::whole(name)))?;
    tree::check_group_sizes(&model).map(|()| model)
}
