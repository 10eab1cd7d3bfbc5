//! A counterexample as a run on each of its two sides.

use super::model::{Drawing, Marks, Painter, key, modality_key};
use super::neighbourhood::Room;
use super::panel::Panel;
use crate::features::{Expr, Product, Scope};
use crate::model::{Modality, StateGraph};
use crate::refine::{Counterexample, Role, Semantics, Stop, Variant};
use crate::{Limits, Result};

/// A side with more states than this is drawn in part: the end of its run, and a few neighbours.
const WHOLE: usize = 16;
const MOST_STATES: usize = 14;
const NEIGHBOURS: usize = 3;
/// The states of one step that are drawn before those of the step before it.
const STATES_OF_A_STEP: usize = 4;

/// One side of a question, with the transitions that its products have.
pub(in crate::report) struct Side<'a> {
    pub graph: &'a StateGraph,
    /// What it is, such as a file or a configuration.
    pub subject: String,
    modalities: Vec<Modality>,
    semantics: Semantics,
}

impl<'a> Side<'a> {
    pub fn product(graph: &'a StateGraph, product: &Product, subject: String) -> Self {
        let modality = |guard| if product.satisfies(guard) { Modality::Must } else { Modality::Prohibited };
        Self {
            graph,
            subject,
            modalities: graph.guards().iter().map(modality).collect(),
            semantics: Semantics::Fm,
        }
    }

    pub fn configuration(
        graph: &'a StateGraph,
        when: &Expr,
        semantics: Semantics,
        limits: &Limits,
    ) -> Result<Self> {
        let modalities = graph.guard_modalities(&Scope::all().when(when.clone()), limits)?;
        Ok(Self { graph, subject: when.to_string(), modalities, semantics })
    }

    /// The two sides of a check, unless the counterexample is no run.
    pub fn checked(found: &'a Counterexample) -> Option<[Self; 2]> {
        let (product, graphs) = (found.product.as_ref()?, &found.grounds.as_ref()?.graphs);
        let products = [product, found.counterpart.as_ref().unwrap_or(product)];
        Some([0, 1].map(|at| Self::product(&graphs[at], products[at], graphs[at].name().into())))
    }

    pub fn is_partial(&self) -> bool {
        self.modalities.contains(&Modality::Optional)
    }

    /// Follows `found` on this side, which is the first or the second of its question.
    pub fn replay(&self, found: &Counterexample, position: usize, limits: &Limits) -> Result<Replay> {
        let run = found.grounds.as_ref().and_then(|grounds| grounds.runs[position].as_ref());
        let variant = |has: fn(&Modality) -> bool| {
            Variant::with_guards(self.graph, self.modalities.iter().map(has).collect()).within(run)
        };
        let (may, must) = (variant(|it| *it != Modality::Prohibited), variant(|it| *it == Modality::Must));
        let variants = if self.semantics == Semantics::Must { [&must, &may] } else { [&may, &must] };
        let shows = found.reversed == (position == 1);
        let stops = found.walk(variants, shows, limits)?;
        let marks = self.marks(found, &stops, shows);
        let least = hashbrown::HashSet::<_>::from_iter(&marks.focus).len().min(MOST_STATES);
        let room = Room { whole: WHOLE, part: MOST_STATES.min(least + NEIGHBOURS), least };
        let mut drawing =
            Painter { model: self.graph, modalities: &self.modalities, marks: &marks }.draw(room)?;
        if self.semantics == Semantics::Fm && self.is_partial() && stops.len() > found.steps().len() {
            drawing.note += " Some product has each marked step, but none shows all of the counterexample.";
        }
        if found.grounds.as_ref().is_some_and(|grounds| !grounds.are_whole) {
            drawing.note += " The model may have more states than were explored.";
        }
        let name = found.sides[position];
        let heading = format!("{}{}: {}", name[..1].to_uppercase(), &name[1..], self.subject);
        Ok(Replay { heading, drawing, stops })
    }

    fn marks(&self, found: &Counterexample, stops: &[Stop], shows: bool) -> Marks {
        let (graph, mut marks) = (self.graph, Marks::default());
        for (number, stop) in stops.iter().enumerate() {
            for &state in stop.states.iter() {
                marks.visits.entry(state).or_default().push(number);
            }
            for step in stop.transitions.iter() {
                marks.steps.entry(step.id).or_default().push(number);
            }
            for step in stop.transitions.iter() {
                marks.entries.entry(step.target).or_insert(number);
            }
            marks.wanted.extend(&stop.transitions);
        }
        let sources = || found.sources.iter().filter(|it| it.shows == shows && it.role != Role::Nearby);
        let last = stops.iter().rev().take(if shows { 2 } else { 1 }).flat_map(|stop| &stop.states);
        for &state in last.filter(|&&state| sources().any(|source| source.state == graph.describe(state))) {
            for step in graph.outgoing(state) {
                let mut written = graph.origins(step.id).map(|origin| graph.as_written(origin).show());
                if written.any(|written| sources().any(|source| source.transition == written)) {
                    marks.telling.push(step.id);
                    marks.wanted.push(step);
                    marks.focus.extend([step.source, step.target]);
                }
            }
        }
        marks.focus.truncate(MOST_STATES / 2);
        marks.ends = stops.last().map(|stop| stop.states.clone()).unwrap_or_default();
        for stop in stops.iter().rev() {
            marks.focus.extend(stop.states.iter().take(STATES_OF_A_STEP));
            marks.focus.extend(stop.transitions.iter().rev().take(STATES_OF_A_STEP).map(|step| step.source));
        }
        marks
    }
}

/// What one side makes of a counterexample.
pub(in crate::report) struct Replay {
    pub heading: String,
    pub drawing: Drawing,
    /// Where it is at the start, and after each step that it can take.
    pub stops: Vec<Stop>,
}

/// What the arrows of a counterexample mean, if a side `is_partial` or not.
pub(in crate::report) fn legend(is_partial: bool) -> Panel {
    let keys = [
        Some(key("must run", "the run")),
        Some(key("must telling", "the difference")),
        Some(modality_key(Modality::Must, if is_partial { "in every product" } else { "in the product" })),
        is_partial.then(|| modality_key(Modality::Optional, "in some")),
        Some(modality_key(Modality::Prohibited, "switched off")),
    ];
    Panel::row(keys.into_iter().flatten(), 20.0)
}

/// The story of `found`, above its two sides.
pub(super) fn panel(found: &Counterexample, sides: Option<[Side; 2]>, limits: &Limits) -> Result<Panel> {
    let mut columns = Vec::new();
    for (position, side) in sides.iter().flatten().enumerate() {
        let Replay { heading, drawing, .. } = side.replay(found, position, limits)?;
        let room = drawing.panel.width.max(380.0);
        let parts = [
            Panel::words("heading", &heading, room),
            drawing.panel,
            Panel::words("note", &drawing.note, room),
        ];
        columns.push(Panel::column(parts, 12.0));
    }
    let both = Panel::row(columns, 56.0);
    let room = both.width.max(super::LEAST_ROOM);
    let words =
        [Panel::words("heading", &found.heading(), room), Panel::words("story", &found.story(), room)];
    let legend = sides.map(|sides| legend(sides.iter().any(Side::is_partial)));
    Ok(Panel::column([Panel::column(words, 4.0), both, legend.unwrap_or_default()], 20.0))
}
