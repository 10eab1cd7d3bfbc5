//! State diagrams, from each tool into one [`Statechart`].

mod label;
mod rose;
mod slash;
mod syntax;
mod text;
mod xmi;

use std::sync::Arc;

use super::markup::Markup;
use super::{Body, Declarations, Diagram, Line};
use crate::design::statechart::{Machine, Statechart};
use crate::features::FeatureModel;
use crate::formats::fam::remarks::final_states;
use crate::formats::syntax::Options;
use crate::model::{DiagramKind, Model, ModelBuilder};
use crate::{Error, Result, Setting, Warning};

pub(crate) fn chart(diagram: &Diagram, declarations: &mut Declarations) -> Result<Statechart> {
    match &diagram.body {
        Body::PlantUml(sheet) => text::read(sheet, Markup::PlantUml, &diagram.location, declarations),
        Body::Mermaid(sheet) => text::read(sheet, Markup::Mermaid, &diagram.location, declarations),
        Body::Xmi(machine) => xmi::read(*machine, declarations),
        Body::Rose(drawing) => rose::read(drawing.object, declarations),
    }
}

pub(super) fn compile(diagram: &Diagram, mut declarations: Declarations, options: &Options) -> Result<Model> {
    let mut chart = chart(diagram, &mut declarations)?;
    let final_lines = declarations.take_any(&["final"]);
    declarations.check_all_taken()?;
    let features = declarations.features.clone().unwrap_or_default();
    declare_final_states(&mut chart, &final_lines, features.clone(), &mut declarations.warnings)?;
    let mut builder = ModelBuilder::empty(diagram.location.file());
    let mut machine = Machine::new(chart, &mut builder.warnings)?;
    if machine.entrance.is_none() {
        let given = options.given_initial(machine.chart.named_states(), &mut builder)?;
        machine.entrance = Some(given.ok_or_else(no_start)?);
    }
    declarations.build_with(builder, DiagramKind::State, |builder| {
        let (model, chart) = machine.into_model(builder, &features, &options.limits)?;
        Ok((model, Some(chart)))
    })
}

fn no_start() -> Error {
    Error::input("the state diagram has no usable start")
        .with_help(format!(
            "add `[*] --> Idle` outside all states, or name the first state with {}",
            Setting::Initial
        ))
        .of_sketch()
}

/// Applies the lines `refam: final A, B [guard]`, which make states final with no arrow to `[*]`.
fn declare_final_states(
    chart: &mut Statechart,
    lines: &[(Line, usize)],
    features: Arc<FeatureModel>,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let remarks = lines.iter().map(|(line, _)| (&*line.text, &line.location));
    let (names, states): (Vec<_>, Vec<_>) = chart.named_states().unzip();
    for (at, when) in final_states(remarks, &names, features, warnings)? {
        let state = &mut chart[states[at]];
        state.final_when = state.final_when.clone() | when;
    }
    Ok(())
}
