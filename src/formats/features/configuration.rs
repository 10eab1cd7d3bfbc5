//! One configuration in a file: FeatureIDE's XML, a `.config`, or a list of the selected features.

use std::path::Path;

use super::build::read as flags;
use super::kconfig::config;
use crate::features::{Expr, FeatureId, FeatureModel, Product, Sat};
use crate::formats::syntax::source::{Source, has_extension};
use crate::formats::syntax::xml::{self, Xml, elements};
use crate::text::normalise;
use crate::{Error, Limits, Location, Result, Warning};

/// Reads a configuration of `model`.
///
/// A list of features stands for these, what they force, and no other concrete feature.
/// What a `.config` leaves out has its default.
/// In FeatureIDE's XML, a feature that is neither selected nor unselected stays open.
///
/// # Errors
/// If the file cannot be read, names an unknown feature, or leaves no product.
pub fn read_configuration(path: impl AsRef<Path>, model: &FeatureModel, limits: &Limits) -> Result<Expr> {
    let source = legible(Source::open_any(path.as_ref())?, model)?;
    let file = source.name();
    let condition = if is_xml(&source) {
        decisions(source, model)
            .and_then(|condition| Sat::new(model, limits).require_some(&condition).map(|()| condition))
    } else {
        product_of_text(source, model, limits).map(|product| product.condition())
    };
    condition.map_err(|error| error.at(Location::whole(file)))
}

/// An empty file is more likely a mistake than a product, unless a tree has defaults for everything.
pub(super) fn legible<'a>(source: Source<'a>, model: &FeatureModel) -> Result<Source<'a>> {
    if model.kconfig().is_some() && source.head().trim().is_empty() { Ok(source) } else { source.legible() }
}

pub(super) fn is_xml(source: &Source) -> bool {
    source.head().trim_start().starts_with('<')
}

/// The product that a file describes. It is named after the file.
pub(crate) fn product(
    path: &Path,
    model: &FeatureModel,
    limits: &Limits,
    warnings: &mut Vec<Warning>,
) -> Result<Product> {
    product_in(legible(Source::open_any(path)?, model)?, model, limits, warnings)
}

pub(super) fn product_in(
    source: Source,
    model: &FeatureModel,
    limits: &Limits,
    warnings: &mut Vec<Warning>,
) -> Result<Product> {
    let place = Location::whole(source.name());
    // In `board-1.5_defconfig` or `config.board`, the dot starts no extension.
    let is_whole = config::is_for_tree(&source.head(), model)
        && !["config", "defconfig", "conf"].iter().any(|extension| has_extension(source.path(), extension));
    let name = if is_whole { source.path().file_name() } else { source.path().file_stem() };
    let name = name.unwrap_or_default().to_string_lossy().into_owned();
    // FeatureIDE builds a product without the features that are left undefined.
    let completed = |condition: Expr| {
        if let Ok(product) = model.settle(&condition, limits) {
            return Ok(product);
        }
        let product = model.least(&condition, limits)?;
        let message = "the features that it leaves undefined are taken as not selected";
        warnings.push(Warning::new(message).at(place.clone()));
        Ok(product)
    };
    let product = if is_xml(&source) {
        decisions(source, model).and_then(completed)
    } else {
        product_of_text(source, model, limits)
    };
    Ok(product.map_err(|error| error.at(place))?.named(normalise(&name)))
}

/// What FeatureIDE's XML selects and unselects, by hand or by propagation.
fn decisions(source: Source, model: &FeatureModel) -> Result<Expr> {
    let (file, text) = (source.name(), xml::text(source)?);
    let xml = Xml::parse(&file, &text)?;
    if !matches!(xml.root().tag_name().name(), "configuration" | "extendedConfiguration") {
        return Err(xml.unknown(xml.root(), "<configuration>"));
    }
    let mut literals = Vec::new();
    for element in elements(xml.root()) {
        if !element.has_tag_name("feature") {
            return Err(xml.unknown(element, "<feature>"));
        }
        xml.check_spelling(element, &["name", "manual", "automatic"])?;
        let here = |error: Error| error.at(xml.place(element));
        let name =
            model.name(model.resolve(&normalise(xml.attribute(element, "name")?.trim())).map_err(here)?);
        for state in ["manual", "automatic"].into_iter().filter_map(|key| element.attribute(key)) {
            match state.trim().to_ascii_lowercase().as_str() {
                "selected" => literals.push(Expr::literal(name.clone(), true)),
                "unselected" => literals.push(Expr::literal(name.clone(), false)),
                "undefined" => {}
                _ => {
                    return Err(here(
                        Error::input(format!("unknown selection `{state}` of `{name}`")).about(state),
                    )
                    .with_help("write selected, unselected or undefined"));
                }
            }
        }
    }
    Ok(Expr::all(literals))
}

/// The product of a line of flags, of a `.config`, or of a list: names on lines of their own, or with commas or
/// blanks between them.
fn product_of_text(source: Source, model: &FeatureModel, limits: &Limits) -> Result<Product> {
    let (file, text, mut selected) = (source.name(), source.text()?, Vec::new());
    if let Some(format) = flags::format_of(&text) {
        return flags::product(&file, &text, format, model, limits);
    }
    if config::recognises(&text, model) {
        return config::product(&file, &text, model, limits);
    }
    for (at, line) in text.lines().map(str::trim).enumerate() {
        if !line.starts_with('#') || model.id(line).is_some() {
            selected.extend(names(line, model).map_err(|error| error.at(Location::new(&*file, at + 1)))?);
        }
    }
    model.only_concrete(&selected, limits)
}

/// The features that `text` lists with commas or blanks. A name with either is put in double quotes,
/// unless it is all that stands there.
pub(crate) fn names(text: &str, model: &FeatureModel) -> Result<Vec<FeatureId>> {
    let text = normalise(text.trim());
    if let Some(feature) = model.id(&text) {
        return Ok(vec![feature]);
    }
    if !text.matches('"').count().is_multiple_of(2) {
        return Err(Error::input(format!("a quote is never closed in `{text}`")).with_help("close it"));
    }
    let mut features = Vec::new();
    for (at, part) in text.split('"').enumerate() {
        if at % 2 == 1 {
            features.push(model.resolve(part)?);
            continue;
        }
        for item in part.split(',').map(str::trim) {
            let words: Option<Vec<_>> = item.split_whitespace().map(|word| model.id(word)).collect();
            match words.filter(|_| model.id(item).is_none()) {
                Some(words) => features.extend(words),
                None => features.push(model.resolve(item)?),
            }
        }
    }
    Ok(features)
}
