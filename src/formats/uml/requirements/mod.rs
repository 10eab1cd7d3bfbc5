//! Reading requirements: use cases and activity diagrams, from a file or a folder.

mod agape;
mod ea;
pub(in crate::formats) mod folder;

use std::path::Path;
use std::sync::Arc;

use super::diagram::{self, Body, Declarations, Diagram, Kind, activity, with_diagrams};
use super::usecase;
use crate::design::requirements::{Draft, Requirements};
use crate::features::{Expr, FeatureModel};
use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax, combine_freely};
use crate::model::{DiagramKind, Model, ModelBuilder, TextGuard};
use crate::text::{listed, nearest};
use crate::{Error, Location, Result, Warning};

pub(in crate::formats) const TEMPLATE: Syntax = Syntax {
    name: "usecases",
    extensions: &["uc", "usecase", "usecases"],
    recognises: usecase::recognises,
    read: |source, options| model(source, &TEMPLATE, options),
};
pub(in crate::formats) const AGAPE: Syntax = Syntax {
    name: "agape",
    extensions: &[],
    recognises: agape::recognises,
    read: |source, options| model(source, &AGAPE, options),
};

/// Requirements that are read, and not yet linked.
#[derive(Default)]
struct Found {
    drafts: Vec<Draft>,
    /// The drafts that were asked for, if not all were. The others are there to be included.
    wanted: Option<std::ops::Range<usize>>,
    /// How many diagrams they come from, if they are those of one file.
    diagrams: usize,
    features: Option<Arc<FeatureModel>>,
    warnings: Vec<Warning>,
    text_guards: Vec<TextGuard>,
}

/// The use cases and activity diagrams in `source`, which is a folder or a file in this `syntax`.
pub(in crate::formats) fn read_all(
    source: Source,
    syntax: &Syntax,
    options: &Options,
) -> Result<Requirements> {
    let whole = Location::whole(source.name());
    let mut found = find(source, syntax, options).map_err(|error| error.at(whole.clone()))?;
    let mut requirements = found.link(whole.file(), options)?;
    let features = requirements.features();
    let mut warnings = features.warnings().to_vec();
    if found.features.is_none() && features.len() > 0 {
        warnings.push(combine_freely(&listed(features.names().map(Expr::feature), 6), whole));
    }
    requirements.warnings.append(&mut warnings);
    Ok(requirements)
}

impl Found {
    fn of(drafts: Vec<Draft>, declarations: Declarations) -> Self {
        let Declarations { features, warnings, mut text_guards, .. } = declarations;
        for draft in &drafts {
            let Draft::Written(case) = draft else { continue };
            let texts =
                case.flows.iter().filter_map(|flow| Some((flow.guard.text.clone()?, flow.location.clone())));
            text_guards.extend(texts.map(|(text, location)| TextGuard { text, location }));
        }
        Self { drafts, features, warnings, text_guards, ..Self::default() }
    }

    fn absorb(&mut self, mut other: Self) {
        self.drafts.append(&mut other.drafts);
        self.warnings.append(&mut other.warnings);
        self.text_guards.append(&mut other.text_guards);
    }

    fn link(&mut self, name: &str, options: &Options) -> Result<Requirements> {
        let wanted = |at| self.wanted.as_ref().is_none_or(|wanted| wanted.contains(&at));
        let (drafts, warnings) = (std::mem::take(&mut self.drafts), std::mem::take(&mut self.warnings));
        let mut requirements =
            Requirements::new(name.into(), drafts, wanted, self.features.clone(), warnings, &options.limits)?;
        requirements.is_one_model = self.diagrams <= 1;
        Ok(requirements)
    }

    /// The model in which any one of the requirements runs.
    fn model(mut self, name: &str, options: &Options) -> Result<Model> {
        let requirements = self.link(name, options)?;
        let (flows, marks) = requirements.flows()?;
        let actions = requirements.all.iter().map(|requirement| requirement.actions).sum();
        let mut declarations = Declarations::new(Vec::new(), requirements.warnings, options)?;
        (declarations.features, declarations.text_guards) = (self.features, self.text_guards);
        let finish = |builder: ModelBuilder| Ok((builder.build_described(flows, None)?, None));
        let mut builder = ModelBuilder::empty(name);
        builder.marks = marks;
        declarations.build_with(builder, DiagramKind::Activity { actions }, finish)
    }

    /// Wants just the requirement that the user has named.
    fn pick(&mut self, wanted: &str) -> Result<()> {
        let headings = || self.drafts.iter().map(Draft::heading);
        let lower = crate::text::normalise(wanted.trim()).to_lowercase();
        let named = headings().position(|heading| {
            [heading.key(), &heading.name].iter().any(|name| name.to_lowercase() == lower)
        });
        let numbered = lower.parse::<usize>().ok().filter(|number| (1..=self.drafts.len()).contains(number));
        let at = named.or(numbered.map(|number| number - 1)).ok_or_else(|| {
            let names = || headings().map(|heading| heading.name.as_str());
            let help = nearest(wanted, names()).map(|near| format!("did you mean `{near}`?"));
            Error::input(format!("there is no requirement `{wanted}`"))
                .with_help(help.unwrap_or_else(|| format!("there are {}", listed(names(), 12))))
        })?;
        self.wanted = Some(at..at + 1);
        Ok(())
    }
}

/// The features that the use cases among `drafts` list in their variation points.
fn implied<'a>(drafts: impl Iterator<Item = &'a Draft>) -> Result<Option<Arc<FeatureModel>>> {
    let cases = drafts.filter_map(|draft| if let Draft::Written(case) = draft { Some(case) } else { None });
    Ok(usecase::implied_features(cases)?.map(Arc::new))
}

fn model(source: Source, syntax: &Syntax, options: &Options) -> Result<Model> {
    let name = source.name();
    find(source, syntax, options)?.model(&name, options)
}

fn find(source: Source, syntax: &Syntax, options: &Options) -> Result<Found> {
    let mut found = if source.is_folder() {
        folder::read_all(source.path(), options)?
    } else {
        read(source, syntax, options, false)?.ok_or_else(|| {
            Error::input("this is neither an activity diagram nor a use case")
                .with_help("give PlantUML, a Mermaid flowchart, XMI, AGAPE's XML, or text that starts with `Use case: NAME`")
        })?
    };
    if let Some(wanted) = options.diagram.as_ref().filter(|_| found.wanted.is_none()) {
        found.pick(wanted)?;
    }
    Ok(found)
}

/// The requirements in one file, or `None` if it is in no format that has any.
fn read(source: Source, syntax: &Syntax, options: &Options, in_folder: bool) -> Result<Option<Found>> {
    let (name, format) = (source.name(), syntax.name);
    let found = if format == TEMPLATE.name {
        let text = source.text()?;
        let template = |options: &Options| {
            let (cases, declarations) = usecase::read(&name, &text, options)?;
            Ok(Found::of(cases.into_iter().map(Draft::Written).collect(), declarations))
        };
        template(options).and_then(|found| match implied(found.drafts.iter())? {
            // Features that the text implies turn its square brackets into guards.
            Some(features) if found.features.is_none() && !in_folder => {
                template(&options.with_features(features))
            }
            _ => Ok(found),
        })
    } else if format == AGAPE.name && !(in_folder && source.head().contains("<testCases")) {
        let mut declarations = Declarations::new(Vec::new(), Vec::new(), options)?;
        agape::read(source, &mut declarations).map(|draft| Found::of(vec![draft], declarations))
    } else if [diagram::XMI.name, diagram::PLANTUML.name, diagram::MERMAID.name].contains(&format) {
        with_diagrams(source, syntax, |diagrams| {
            let kinds = kinds(diagrams);
            let has_some = diagrams.iter().any(|diagram| kinds.contains(&diagram.kind));
            let picked = (options.diagram.is_some() || !has_some && !in_folder)
                .then(|| options.pick(diagrams, &kinds))
                .transpose()?;
            drawn(diagrams, picked, options)
        })
    } else {
        return Ok(None);
    };
    found.map(Some).map_err(|error| error.at(Location::whole(name)))
}

/// The kinds among `diagrams` that have flows. Use cases have them only as structured scenarios.
pub(in crate::formats) fn kinds(diagrams: &[Diagram]) -> Vec<Kind> {
    let has_scenarios = diagrams.iter().any(|diagram| matches!(diagram.body, Body::Xmi(root) if diagram.kind == Kind::UseCase && ea::has_scenarios(root)));
    [Kind::Activity].into_iter().chain(has_scenarios.then_some(Kind::UseCase)).collect()
}

/// The requirements in `diagrams`. If one is `picked`, the others are there only to be included.
fn drawn(
    diagrams: &[Diagram],
    mut picked: Option<(&Diagram, Declarations)>,
    options: &Options,
) -> Result<Found> {
    let (kinds, mut all, takes_all) = (kinds(diagrams), Found::default(), picked.is_none());
    // One diagram's features serve those of the file that declare none.
    let flows = || diagrams.iter().zip(1..).filter(|(diagram, _)| kinds.contains(&diagram.kind));
    all.features = match &picked {
        Some((_, declarations)) => declarations.features.clone(),
        None => None,
    };
    for (diagram, _) in flows().filter(|_| takes_all || all.features.is_none()).collect::<Vec<_>>() {
        if let Some(own) =
            Declarations::of(diagram, options).ok().and_then(|declarations| declarations.features)
        {
            all.features = Some(all.features.take().map_or(Ok(own.clone()), |known| {
                folder::united(known, &own, Path::new(diagram.location.file()))
            })?);
        }
    }
    for (diagram, number) in flows() {
        let own = picked
            .take_if(|(picked, _)| std::ptr::eq(*picked, diagram))
            .map(|(_, declarations)| declarations);
        if own.is_none() && matches!(diagram.body, Body::Xmi(element) if element.is_placeholder()) {
            continue;
        }
        let is_wanted = takes_all || own.is_some();
        let part = own.map_or_else(|| Declarations::of(diagram, options), Ok).and_then(|mut declarations| {
            declarations.features.clone_from(&all.features);
            let drafts = match diagram.body {
                Body::Xmi(root) if diagram.kind == Kind::UseCase => {
                    ea::read(root, &mut declarations)?.into_iter().map(Draft::Written).collect()
                }
                _ => {
                    vec![activity::read(diagram, (diagrams.len() > 1).then_some(number), &mut declarations)?]
                }
            };
            Ok(Found::of(drafts, declarations))
        });
        if is_wanted {
            let (first, part) = (all.drafts.len(), part.map_err(|error| error.at(diagram.location.clone()))?);
            all.absorb(part);
            all.wanted = (!takes_all).then_some(first..all.drafts.len());
            all.diagrams += 1;
        } else if let Ok(mut part) = part {
            all.drafts.append(&mut part.drafts);
        }
    }
    Ok(all)
}

/// The model of `diagram`, with those of `diagrams` that it includes.
pub(in crate::formats) fn compile_diagram(
    diagrams: &[Diagram],
    diagram: &Diagram,
    declarations: Declarations,
    options: &Options,
) -> Result<Model> {
    drawn(diagrams, Some((diagram, declarations)), options)?.model(diagram.location.file(), options)
}
