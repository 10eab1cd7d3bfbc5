//! Choosing one of a file's diagrams, by its name or number.

use super::{Body, Declarations, Diagram, Kind};
use crate::features::Scope;
use crate::formats::syntax::Options;
use crate::model::{DiagramKind, Model};
use crate::text::{counted, listed, nearest, normalise};
use crate::{Error, Location, Result, Setting, Warning, tuning};

impl Options {
    /// The diagram that was asked for, or else the first of one of `kinds`, with what it declares.
    pub(crate) fn pick<'d, 'a>(
        &self,
        diagrams: &'d [Diagram<'a>],
        kinds: &[Kind],
    ) -> Result<(&'d Diagram<'a>, Declarations)> {
        let at = self.choice(diagrams, kinds)?;
        let mut declarations = self.declarations(diagrams, at, kinds)?;
        declarations.warnings.splice(..0, self.note_on_others(diagrams, at, kinds));
        Ok((&diagrams[at], declarations))
    }

    fn choice(&self, diagrams: &[Diagram], kinds: &[Kind]) -> Result<usize> {
        if diagrams.is_empty() {
            return Err(Error::input("there is no diagram in this file").with_help(
                "a diagram starts with `@startuml` in PlantUML, and with a line such as `stateDiagram-v2` in \
                 Mermaid; XMI must be UML 2 with a state machine, an activity, an interaction or a use case",
            ));
        }
        match &self.diagram {
            Some(wanted) => find(diagrams, wanted),
            None => Ok(candidates(diagrams, kinds).next().or(fitting(diagrams, kinds).next()).unwrap_or(0)),
        }
    }

    /// What `compile` makes of the diagram that [`Self::pick`] gives. If that one was not asked for
    /// and is only a sketch, as many in a modelling tool's file are, the next one takes its place.
    pub(super) fn pick_usable(
        &self,
        diagrams: &[Diagram],
        kinds: &[Kind],
        compile: impl Fn(&Diagram, Declarations) -> Result<Model>,
    ) -> Result<Model> {
        let (first, mut sketches) = (self.choice(diagrams, kinds)?, Vec::new());
        for at in [first].into_iter().chain(candidates(diagrams, kinds).skip(1)) {
            self.limits.check()?;
            let mut read = compile(&diagrams[at], self.declarations(diagrams, at, kinds)?);
            if self.diagram.is_none() && candidates(diagrams, kinds).any(|other| other > at) {
                read = read.and_then(|model| self.refuse_endless_forks(model));
            }
            let mut model = match read {
                Err(error) if error.is_sketch() && self.diagram.is_none() => {
                    sketches.push((error, &diagrams[at]));
                    continue;
                }
                result => result?,
            };
            let passed = sketches.iter().map(|(error, sketch)| passed_over(sketch, error));
            model.warnings.splice(..0, passed.chain(self.note_on_others(diagrams, at, kinds)));
            return Ok(model);
        }
        Err(sketches.swap_remove(0).0)
    }

    /// Whether an activity forks without end, and so is only a sketch, shows when it is run for a while.
    fn refuse_endless_forks(&self, model: Model) -> Result<Model> {
        if matches!(model.diagram(), Some(DiagramKind::Activity { .. })) {
            model.explore_up_to(tuning::STATES_OF_A_GLANCE, &Scope::all(), &self.limits)?;
        }
        Ok(model)
    }

    fn declarations(&self, diagrams: &[Diagram], at: usize, kinds: &[Kind]) -> Result<Declarations> {
        let declarations = Declarations::of(&diagrams[at], self)?;
        if kinds.contains(&diagrams[at].kind) {
            Ok(declarations)
        } else {
            Err(wrong_kind(diagrams, at, kinds))
        }
    }

    fn note_on_others(&self, diagrams: &[Diagram], at: usize, kinds: &[Kind]) -> Option<Warning> {
        fitting(diagrams, kinds).nth(1).filter(|_| self.diagram.is_none())?;
        let others =
            fitting(diagrams, kinds).filter(|&other| other != at).map(|other| entry(diagrams, other));
        let (own, others) = (entry(diagrams, at), listed(others, 12));
        let note = format!("reading diagram {own}; {} picks another: {others}", Setting::Diagram);
        Some(Warning::new(note).at(Location::whole(diagrams[at].location.file())))
    }
}

/// A modelling tool's file is full of sketches. A diagram in text was typed, and so is likely the one meant.
fn passed_over(sketch: &Diagram, cause: &Error) -> Warning {
    let here = cause.location().unwrap_or(&sketch.location).clone();
    let warning = Warning::new(format!("this diagram is passed over: {}", cause.message())).at(here);
    match sketch.body {
        Body::PlantUml(_) | Body::Mermaid(_) => {
            warning.barring_verdict(format!("finish it, or pick one with {}", Setting::Diagram))
        }
        Body::Xmi(_) | Body::Rose(_) => warning,
    }
}

fn fitting(diagrams: &[Diagram], kinds: &[Kind]) -> impl Iterator<Item = usize> {
    (0..diagrams.len()).filter(|&at| kinds.contains(&diagrams[at].kind))
}

/// The diagrams that may be read when none is asked for.
fn candidates(diagrams: &[Diagram], kinds: &[Kind]) -> impl Iterator<Item = usize> {
    fitting(diagrams, kinds).filter(|&at| !diagrams[at].is_empty())
}

impl Diagram<'_> {
    fn is_empty(&self) -> bool {
        match &self.body {
            Body::PlantUml(sheet) | Body::Mermaid(sheet) => sheet.lines.is_empty() && sheet.fault.is_none(),
            Body::Xmi(element) if self.kind == Kind::Sequence => {
                element.descendants().all(|inner| !["Message", "InteractionUse"].contains(&inner.kind()))
            }
            Body::Xmi(element) => element.descendants().nth(1).is_none(),
            Body::Rose(drawing) => {
                drawing.object.kind().ends_with("Diagram") && drawing.object.objects("items").next().is_none()
            }
        }
    }
}

/// A diagram's number, kind and name.
fn entry(diagrams: &[Diagram], at: usize) -> String {
    let name = diagrams[at].names.first().map(|name| format!(" `{name}`")).unwrap_or_default();
    format!("{} ({}{name})", at + 1, diagrams[at].kind.name())
}

fn entries(diagrams: &[Diagram]) -> String {
    listed((0..diagrams.len()).map(|at| entry(diagrams, at)), 30)
}

/// The position of the diagram with this number, or else this name, or else this kind.
fn find(diagrams: &[Diagram], wanted: &str) -> Result<usize> {
    let wanted = normalise(wanted.trim());
    if let Some(number) = wanted.parse().ok().filter(|number| (1..=diagrams.len()).contains(number)) {
        return Ok(number - 1);
    }
    let lower = wanted.to_lowercase();
    let tests: [&dyn Fn(&Diagram) -> bool; 3] = [
        &|diagram| diagram.names.iter().any(|name| *name == wanted),
        &|diagram| diagram.names.iter().any(|name| name.to_lowercase() == lower),
        &|diagram| diagram.kind.name() == lower,
    ];
    for test in tests {
        let found: Vec<_> = (0..diagrams.len()).filter(|&at| test(&diagrams[at])).collect();
        match found[..] {
            [] => {}
            [at] => return Ok(at),
            _ => {
                let numbers = listed(found.iter().map(|&at| entry(diagrams, at)), 30);
                return Err(Error::input(format!("`{wanted}` fits {}", counted(found.len(), "diagram")))
                    .with_help(format!("give its number: {numbers}")));
            }
        }
    }
    let names = diagrams.iter().flat_map(|diagram| &diagram.names).map(String::as_str);
    let help = match nearest(&wanted, names) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the file has {}", entries(diagrams)),
    };
    Err(Error::input(format!("there is no diagram `{wanted}`")).with_help(help))
}

fn wrong_kind(diagrams: &[Diagram], at: usize, kinds: &[Kind]) -> Error {
    let diagram = &diagrams[at];
    let message = match diagram.kind {
        _ if diagram.is_empty() => "the diagram is empty".to_owned(),
        Kind::Other => "this kind of diagram shows no behaviour".to_owned(),
        kind => format!("{} diagrams cannot be used here", kind.name()),
    };
    let mut help = format!("these kinds can be used: {}", listed(kinds.iter().map(|kind| kind.name()), 5));
    if diagram.kind == Kind::UseCase {
        help += "; `refam budget` reads use case diagrams";
    }
    if diagrams.len() > 1 {
        help += &format!("; {} picks among {}", Setting::Diagram, entries(diagrams));
    }
    Error::input(message).with_help(help).at(diagram.location.clone())
}
