//! Writing a model in another format, so that it reads back with the same meaning.

mod aut;
mod constraints;
mod diagram;
mod dot;
mod fam;
mod vibes;

use super::features::dimacs;
use crate::features::{Expr, Scope};
use crate::model::property::Specification;
use crate::model::{Model, StateGraph, StateId, Transition};
use crate::text::listed;
use crate::{Error, Limits, Location, Result, Setting, Warning};

type Write = fn(&StateGraph, &mut Export) -> Result<()>;

const WRITERS: &[(&str, Write)] = &[
    ("fam", fam::write),
    ("aut", aut::write),
    ("dot", dot::write),
    ("vibes", vibes::write),
    ("plantuml", diagram::plantuml),
    ("mermaid", diagram::mermaid),
];

/// The format that holds just the feature model.
const DIMACS: &str = "dimacs";

/// A model as the text of a file.
///
/// ```
/// use refam::formats::{Export, Reader};
///
/// let model = Reader::new().parse("lamp.fam", "initial off \n off -> on : press")?;
/// let export = Export::new(&model, "aut", &Default::default())?;
/// assert_eq!(export.text(), "des (0,1,2)\n(0,\"press\",1)\n");
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Export {
    text: String,
    warnings: Vec<Warning>,
    keeps_text_guards: bool,
    keeps_final_states: bool,
    /// The names of the properties that it has.
    kept_properties: Vec<String>,
}

impl Export {
    /// Writes `model` in one of [`Export::formats`].
    ///
    /// # Errors
    /// If the format cannot hold something in the model, which the error names; or as [`Model::state_graph`].
    pub fn new(model: &Model, format: &str, limits: &Limits) -> Result<Self> {
        let export = if format.eq_ignore_ascii_case(DIMACS) {
            dimacs::write(model.features(), &Expr::True).map(|text| Self { text, ..Self::default() })
        } else {
            let (_, write) =
                WRITERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(format)).ok_or_else(|| {
                    let known = listed(Self::formats(), WRITERS.len() + 1);
                    Error::input(format!("unknown format `{format}`"))
                        .with_help(format!("use one of {known}"))
                })?;
            Self::of_graph(&model.state_graph(&Scope::all(), limits)?, format, *write)
        };
        export.map_err(|error| error.at(Location::whole(model.name())))
    }

    fn of_graph(graph: &StateGraph, format: &str, write: Write) -> Result<Self> {
        let mut export = Self::default();
        write(graph, &mut export)?;
        if !graph.model.text_guards().is_empty() && !export.keeps_text_guards {
            let guards = listed(graph.model.text_guards().iter().map(|guard| format!("[{}]", guard.text)), 6);
            let note = format!("guards kept as text are left out, so either branch is possible: {guards}");
            export.warnings.push(Warning::new(note).at(Location::whole(graph.name())));
        }
        if !export.keeps_final_states && graph.final_states().next().is_some() {
            let states =
                listed(graph.final_states().map(|(state, _)| format!("`{}`", graph.describe(state))), 6);
            let note =
                format!("{format} has no final states, so to stop in {states} will count as a deadlock");
            export.warnings.push(Warning::new(note).at(Location::whole(graph.name())));
        }
        let Specification { properties, lost, .. } = &graph.model.specification;
        let names = properties.iter().map(|property| &property.name).chain(lost);
        let left_out = Vec::from_iter(names.filter(|name| !export.kept_properties.contains(name)));
        if !left_out.is_empty() {
            let names = listed(left_out.iter().map(|name| format!("`{name}`")), 6);
            let note = format!(
                "the export has no place for these properties, so verify them on the model itself: {names}"
            );
            export.warnings.push(Warning::new(note).at(Location::whole(graph.name())));
        }
        Ok(export)
    }

    /// The names of the formats that can be written.
    pub fn formats() -> impl Iterator<Item = &'static str> {
        WRITERS.iter().map(|(name, _)| *name).chain([DIMACS])
    }

    /// The content of the file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What must be kept beside the file, because the format has no place for it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Adds a line that is made of `parts`.
    fn line(&mut self, parts: &[&str]) {
        self.text.extend(parts.iter().copied());
        self.text.push('\n');
    }

    fn leaves_out_features(&mut self, graph: &StateGraph, format: &str) {
        if graph.model.declares_features && graph.features().len() > 0 {
            let note =
                format!("{format} holds no feature model; export that with {}", Setting::To.set_to("dimacs"));
            self.warnings.push(Warning::new(note).at(Location::whole(graph.name())));
        }
    }
}

fn cannot_hold(format: &str, what: &str) -> Error {
    Error::input(format!("{format} cannot hold {what}"))
        .with_help(format!("change it, or use {}", Setting::To.set_to("fam")))
}

/// The spelling of each state, action and guard, worked out once however often it is used.
struct Spellings {
    states: Vec<String>,
    actions: Vec<Result<String>>,
    guards: Vec<Result<String>>,
}

impl Spellings {
    fn new(
        graph: &StateGraph,
        state: impl Fn(StateId) -> Result<String>,
        action: impl Fn(&str) -> Result<String>,
        guard: impl Fn(&Expr) -> Result<String>,
    ) -> Result<Self> {
        Ok(Self {
            states: graph.states().map(state).collect::<Result<_>>()?,
            actions: graph.actions().iter().map(|each| action(each.label())).collect(),
            guards: graph.guards().iter().map(guard).collect(),
        })
    }

    /// Source, action, target and guard, or an error at the transition's line.
    fn of(&self, graph: &StateGraph, transition: Transition) -> Result<[&str; 4]> {
        let placed =
            |error: &Error| graph.locations(transition.id).into_iter().fold(error.clone(), Error::at);
        Ok([
            &self.states[transition.source.index()],
            self.actions[transition.action.index()].as_ref().map_err(placed)?,
            &self.states[transition.target.index()],
            self.guards[transition.guard.index()].as_ref().map_err(placed)?,
        ])
    }
}
