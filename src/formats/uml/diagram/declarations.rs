//! The lines that a diagram addresses to refam: `refam: features A, B`, `refam: constraint A | B`
//! and `refam: features from "file.uvl"`. They stand in comments or notes, so the diagram renders.

use std::sync::Arc;

use super::sheet::{after_any, after_word};
use super::{Body, Diagram, Line, guard};
use crate::design::Guard;
use crate::features::FeatureModel;
use crate::formats::fam::remarks::{feature_model, is_about_features};
use crate::formats::syntax::Options;
use crate::model::diagram::{Chart, Drawn};
use crate::model::{DiagramKind, Model, ModelBuilder, TextGuard};
use crate::text::nearest;
use crate::{Error, Location, Result, Warning};

pub(crate) struct Declarations {
    /// The reader's feature model, or else the diagram's own.
    pub features: Option<Arc<FeatureModel>>,
    pub warnings: Vec<Warning>,
    /// The guards that [`Self::guard`] found text in.
    pub text_guards: Vec<TextGuard>,
    /// The other `refam:` lines, each with the number of the sheet's lines before it.
    remarks: Vec<(Line, usize)>,
    /// The words that readers have asked for, from which a slip gets its suggestion.
    keywords: Vec<&'static str>,
}

impl Declarations {
    /// Fails if the diagram's text or its declarations have a mistake.
    pub fn of(diagram: &Diagram, options: &Options) -> Result<Self> {
        match &diagram.body {
            Body::PlantUml(sheet) | Body::Mermaid(sheet) => {
                sheet.fault.clone().map_or(Ok(()), Err)?;
                Self::new(sheet.remarks.clone(), sheet.warnings.clone(), options)
            }
            Body::Rose(drawing) => Self::new(
                drawing.declarations().into_iter().map(|line| (line, 0)).collect(),
                drawing.model.warnings.clone(),
                options,
            ),
            Body::Xmi(element) => Self::new(
                element.declarations().into_iter().map(|line| (line, 0)).collect(),
                Vec::new(),
                options,
            ),
        }
    }

    /// The declarations among `all`, which are lines without their `refam:`.
    pub fn new(all: Vec<(Line, usize)>, mut warnings: Vec<Warning>, options: &Options) -> Result<Self> {
        let (own, remarks): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|(line, _)| is_about_features(&line.text));
        let features =
            feature_model(own.iter().map(|(line, _)| (&*line.text, &line.location)), options, &mut warnings)?;
        Ok(Self {
            features,
            warnings,
            text_guards: Vec::new(),
            remarks,
            keywords: vec!["features", "constraint"],
        })
    }

    /// Takes the `refam:` lines that start with `keyword`, without it, each with the number of the
    /// sheet's lines before it.
    pub fn take(&mut self, keyword: &str) -> Vec<(Line, usize)> {
        let mut taken = Vec::new();
        self.remarks.retain(|(line, after)| {
            let rest = after_word(&line.text, keyword);
            taken.extend(rest.map(|rest| (Line::new(rest, &line.location), *after)));
            rest.is_none()
        });
        taken
    }

    /// Like [`Self::take`], for several keywords, which stay in the lines.
    pub fn take_any(&mut self, keywords: &[&'static str]) -> Vec<(Line, usize)> {
        self.keywords.extend(keywords);
        self.remarks.extract_if(.., |(line, _)| after_any(&line.text, keywords).is_some()).collect()
    }

    /// Splits a guard, given without its brackets, into its feature part and its text.
    pub fn guard(&mut self, text: &str, here: &Location) -> Result<Guard> {
        let (none, mut warnings) = (FeatureModel::default(), Vec::new());
        let guard = guard::split(text, self.features.as_deref().unwrap_or(&none), &mut warnings);
        self.warnings.extend(warnings.into_iter().map(|warning| warning.at(here.clone())));
        let guard = guard.map_err(|error| error.at(here.clone()))?;
        let listed = guard.text.clone().map(|text| TextGuard { text, location: here.clone() });
        self.text_guards.extend(listed.filter(|listed| self.text_guards.last() != Some(listed)));
        Ok(guard)
    }

    /// Fails on a `refam:` line that no reader took.
    pub fn check_all_taken(&self) -> Result<()> {
        let Some((line, _)) = self.remarks.first() else { return Ok(()) };
        let word = line.text.split_whitespace().next().unwrap_or_default();
        let help = match nearest(word, self.keywords.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "write `refam: features A, B` or `refam: constraint A | B`".into(),
        };
        let message = format!("`refam: {word}` means nothing in this kind of diagram");
        Err(Error::input(message).with_help(help).at(line.location.clone()))
    }

    /// Finishes the model of a diagram, with its features, its warnings and its text guards.
    pub fn build(self, builder: ModelBuilder, kind: DiagramKind) -> Result<Model> {
        self.build_with(builder, kind, |builder| Ok((builder.build()?, None)))
    }

    /// Like [`Self::build`], where `finish` makes the model, and the chart if it is a state diagram's.
    pub fn build_with(
        mut self,
        mut builder: ModelBuilder,
        kind: DiagramKind,
        finish: impl FnOnce(ModelBuilder) -> Result<(Model, Option<Chart>)>,
    ) -> Result<Model> {
        self.check_all_taken()?;
        if let Some(features) = self.features {
            builder.features(features);
        }
        builder.warnings.splice(..0, self.warnings);
        let (mut model, chart) = finish(builder)?;
        self.text_guards.sort_by(|a, b| a.location.cmp(&b.location));
        model.drawn = Some(Drawn { kind, text_guards: self.text_guards, ignores_text: false, chart });
        Ok(model)
    }
}
