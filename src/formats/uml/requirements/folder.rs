//! A folder of requirements, whose subfolders are subsystems.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{AGAPE, Found, TEMPLATE, read};
use crate::features::FeatureModel;
use crate::features::feature_model::Rule;
use crate::files::unreadable;
use crate::formats::features::{is_feature_model, read_feature_model};
use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax};
use crate::formats::uml::diagram::{MERMAID, PLANTUML, XMI};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::listed;
use crate::{Error, Location, Result, Setting, Warning};

/// The files under `folder` that are not hidden, in the order of their names. A folder that is linked twice is read once.
pub(in crate::formats) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    files(folder, 0, &mut hashbrown::HashSet::new(), &mut found).map(|()| found)
}

/// The feature model among the `files` of a folder, if they have one.
pub(in crate::formats) fn feature_model_among(files: &[PathBuf]) -> Result<Option<FeatureModel>> {
    let mut models = Vec::new();
    for path in files {
        if is_feature_model(&Source::peek(path)?) {
            models.push(path);
        }
    }
    if models.len() > 1 {
        let names = listed(models.iter().map(|path| path.display()), 4);
        return Err(Error::input(format!("there are several feature models here: {names}"))
            .with_help(format!("choose one with {}", Setting::Features)));
    }
    models.first().map(read_feature_model).transpose()
}

fn files(
    folder: &Path,
    depth: usize,
    seen: &mut hashbrown::HashSet<PathBuf>,
    found: &mut Vec<PathBuf>,
) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(too_deep());
    }
    if !seen.insert(folder.canonicalize().map_err(|cause| unreadable(folder, &cause))?) {
        return Ok(());
    }
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause| unreadable(folder, &cause))?;
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    let (folders, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    found.extend(others.into_iter().filter(|path| path.is_file()));
    folders.iter().try_for_each(|inner| files(inner, depth + 1, seen, found))
}

/// One feature model for files that each declare their own: all their features and constraints.
pub(super) fn united(
    mut all: Arc<FeatureModel>,
    other: &Arc<FeatureModel>,
    file: &Path,
) -> Result<Arc<FeatureModel>> {
    if Arc::ptr_eq(&all, other) || all.same_as(other) {
        return Ok(all);
    }
    let is_plain = |model: &FeatureModel| {
        model.constraints.iter().all(|constraint| matches!(constraint.rule, Rule::Formula(_)))
    };
    let mut other = other.clone();
    if !is_plain(&other) {
        std::mem::swap(&mut all, &mut other);
    }
    if !is_plain(&other) || all.helpers > 0 {
        return Err(Error::input("this file names another feature model than those before it")
            .with_help(format!("name one file everywhere, or give it with {}", Setting::Features))
            .at(Location::whole(file.display().to_string())));
    }
    let model = Arc::make_mut(&mut all);
    for feature in other.features() {
        if model.id(&feature.name).is_none() {
            model.declare(crate::features::feature_model::Feature { parent: None, ..feature.clone() })?;
        }
    }
    for constraint in &other.constraints {
        if !model.constraints.iter().any(|known| known.rule == constraint.rule) {
            model.constrain(constraint.rule.clone(), constraint.location.clone())?;
        }
    }
    Ok(all)
}

/// The requirements in one file of a folder, or `None` if it is in no format that has any.
fn read_file(source: Source, options: &Options) -> Result<Option<Found>> {
    const SYNTAXES: &[Syntax] = &[XMI, PLANTUML, MERMAID, AGAPE, TEMPLATE];
    let syntax = match &options.format {
        Some(name) => SYNTAXES.iter().find(|syntax| syntax.name == name),
        None => Syntax::by_content(SYNTAXES, &source).or_else(|| Syntax::by_extension(SYNTAXES, &source)),
    };
    syntax.map_or(Ok(None), |syntax| read(source, syntax, options, true))
}

pub(super) fn read_all(folder: &Path, options: &Options) -> Result<Found> {
    let paths = files_in(folder)?;
    let mut every = options.clone();
    every.diagram = None;
    let options = &every;
    let (mut parts, mut models, mut skipped, mut features) =
        (Vec::new(), Vec::new(), Vec::new(), options.features.clone());
    for path in &paths {
        options.limits.check()?;
        let source = Source::peek(path)?;
        if is_feature_model(&source) {
            models.push(path.clone());
        } else if let Some(part) = read_file(source, options)?.filter(|part| !part.drafts.is_empty()) {
            if let Some(own) = &part.features {
                features = Some(features.map_or(Ok(own.clone()), |all| united(all, own, path))?);
            }
            crate::overwrite::note_input(path);
            parts.push((path, part));
        } else {
            skipped.push(path.strip_prefix(folder).unwrap_or(path).display());
        }
    }
    let mut all = Found::default();
    if features.is_none() {
        features = match feature_model_among(&models)? {
            Some(model) => Some(Arc::new(model)),
            None => super::implied(parts.iter().flat_map(|(_, part)| &part.drafts))?,
        };
    }
    for (path, mut part) in parts {
        // Features that another file declares turn this one's text into guards.
        if let Some(features) = &features
            && !part.text_guards.is_empty()
            && part.features.as_ref().is_none_or(|own| own.len() != features.len())
        {
            part =
                read_file(Source::open(path)?, &options.with_features(features.clone()))?.unwrap_or_default();
        }
        let inner = path.parent().and_then(|parent| parent.strip_prefix(folder).ok()).into_iter().flatten();
        let package: Vec<String> = inner.map(|name| name.to_string_lossy().into()).collect();
        part.drafts
            .iter_mut()
            .for_each(|draft| _ = draft.heading_mut().package.splice(..0, package.iter().cloned()));
        all.absorb(part);
    }
    if !skipped.is_empty() {
        let message = format!("these files hold no use case and no activity diagram: {}", listed(skipped, 8));
        all.warnings.push(Warning::new(message).at(Location::whole(folder.display().to_string())));
    }
    Ok(Found { features, ..all })
}
