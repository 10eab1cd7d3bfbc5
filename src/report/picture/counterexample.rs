//! A counterexample as a run on each of its two sides.

use hashbrown::HashSet;

use super::component::{Marks, Painter};
use super::figure::Sheet;
use super::legend;
use super::model::Medium;
use super::neighbourhood::Room;
use super::panel::{Drawing, Panel};
use crate::distinct::once_each;
use crate::features::{Expr, Product, Scope};
use crate::model::schematic::Schematic;
use crate::model::{Action, Modality, Run, RunStep, StateGraph};
use crate::refine::{Counterexample, Role, Semantics, Stop, Variant};
use crate::{Limits, Result};

/// A side that lists more states than this, or a component that has more than the second number, is drawn in
/// part: the end of its run, and a few neighbours.
const WHOLE_GRAPH: usize = 16;
const WHOLE_COMPONENT: usize = 40;
const MOST_STATES: usize = 14;
const NEIGHBOURS: usize = 3;
/// The states of one step that are drawn before those of the step before it.
const STATES_OF_A_STEP: usize = 4;
const MOST_COMPONENTS: usize = 12;
/// The components of one side stand side by side up to this width.
pub(super) const SIDE_ROOM: f64 = 900.0;

/// A step as the picture numbers it. Hidden steps count, as they do in the counterexample's run.
pub(in crate::report) struct Step {
    pub name: String,
    pub is_hidden: bool,
    /// How many steps of the trace have been taken with this one.
    observed: usize,
}

impl Step {
    /// For a run that is drawn without a trace.
    pub fn of_run(step: &RunStep) -> Self {
        Self { name: step.name(), is_hidden: step.is_hidden(), observed: 0 }
    }
}

/// The steps of the run, and then those of the trace that the run does not take.
pub(in crate::report) fn steps(found: &Counterexample) -> Vec<Step> {
    let (mut steps, mut observed) = (Vec::new(), 0);
    for step in found.run.iter().flat_map(|run| &run.steps) {
        let is_hidden = step.is_hidden() && found.relation.is_weak();
        observed += usize::from(!is_hidden);
        steps.push(Step { name: step.name(), is_hidden, observed });
    }
    let step = |(action, observed): (&Action, usize)| Step {
        name: action.label().into(),
        is_hidden: false,
        observed,
    };
    steps.extend(found.steps().into_iter().zip(1..).skip(observed).map(step));
    steps
}

/// Where a side is at the start, and after each of the [`steps`] that it can take.
pub(in crate::report) struct Stops {
    stops: Vec<Stop>,
    /// Positions among those. While one side takes hidden steps, the other stays at its stop.
    by_step: Vec<usize>,
}

impl Stops {
    /// A stop for the start, and for each step of `run`.
    pub(super) fn of_run(graph: &StateGraph, run: &Run) -> Self {
        let mut state = graph.initial();
        let mut stops = vec![Stop { states: vec![state], transitions: Vec::new() }];
        for step in &run.steps {
            state = step.transition.map_or(state, |transition| transition.target);
            stops.push(Stop { states: vec![state], transitions: step.transition.into_iter().collect() });
        }
        Self { by_step: (0..stops.len()).collect(), stops }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Stop> {
        self.by_step.iter().map(|&at| &self.stops[at])
    }

    /// Each stop once, with the number of steps that the side is there.
    fn distinct(&self) -> impl Iterator<Item = (&Stop, usize)> {
        self.by_step.chunk_by(|a, b| a == b).map(|same| (&self.stops[same[0]], same.len()))
    }
}

/// One side of a question, with the transitions that its products have.
pub(in crate::report) struct Side<'a> {
    pub graph: &'a StateGraph,
    /// What it is, such as a file or a configuration.
    pub subject: String,
    pub(super) schematic: Schematic,
    /// By the guards of the graph, and by those of the schematic.
    modalities: Vec<Modality>,
    drawn_modalities: Vec<Modality>,
    semantics: Semantics,
}

impl<'a> Side<'a> {
    pub fn product(graph: &'a StateGraph, product: &Product, subject: String) -> Self {
        let modality =
            |guard: &Expr| if product.satisfies(guard) { Modality::Must } else { Modality::Prohibited };
        let schematic = Schematic::of(graph);
        let [modalities, drawn_modalities] =
            [graph.guards(), &schematic.guards].map(|all| all.iter().map(modality).collect());
        Self { graph, subject, schematic, modalities, drawn_modalities, semantics: Semantics::Fm }
    }

    pub fn configuration(
        graph: &'a StateGraph,
        when: &Expr,
        semantics: Semantics,
        limits: &Limits,
    ) -> Result<Self> {
        let (schematic, scope) = (Schematic::of(graph), Scope::all().when(when.clone()));
        let modalities = graph.model().modalities_of(graph.guards(), &scope, limits)?;
        let drawn_modalities = graph.model().modalities_of(&schematic.guards, &scope, limits)?;
        Ok(Self { graph, subject: when.to_string(), schematic, modalities, drawn_modalities, semantics })
    }

    /// The two sides of a check, unless the counterexample is no run.
    pub fn checked(found: &'a Counterexample) -> Option<[Self; 2]> {
        let (product, graphs) = (found.product.as_ref()?, &found.grounds.as_ref()?.graphs);
        let products = [product, found.counterpart.as_ref().unwrap_or(product)];
        Some([0, 1].map(|at| Self::product(&graphs[at], products[at], graphs[at].name().into())))
    }

    /// Whether the component at a position is there in none of its products.
    pub fn lacks(&self, component: usize) -> bool {
        let presence = self.schematic.components.get(component).map(|it| self.drawn_modalities[it.presence]);
        presence == Some(Modality::Prohibited)
    }

    pub fn is_partial(&self) -> bool {
        self.drawn_modalities.contains(&Modality::Optional)
    }

    /// Follows `found` on this side, which is the first or the second of its question.
    pub fn replay(&self, found: &Counterexample, position: usize, limits: &Limits) -> Result<Replay> {
        let shows = found.reversed == (position == 1);
        let stops = self.stops(found, position, shows, limits)?;
        let lines = |is_wanted: fn(Role) -> bool| {
            let sources = found.sources.iter().filter(|it| it.shows == shows && is_wanted(it.role));
            Vec::from_iter(sources.filter_map(|source| Some(source.origin?.index())))
        };
        let marks = self.marks(&stops, lines(|role| role != Role::Nearby));
        let mut sheet =
            self.paint(&marks, &lines(|role| !matches!(role, Role::Enabled | Role::Nearby)), limits)?;
        if self.semantics == Semantics::Fm && self.is_partial() && stops.iter().len() > steps(found).len() {
            sheet.note += " Some product has each marked step, but none shows all of the counterexample.";
        }
        if self.is_compiled() && found.grounds.as_ref().is_some_and(|grounds| !grounds.are_whole) {
            sheet.note += " The model may have more states than were explored.";
        }
        let name = found.sides[position];
        let heading = format!("{}{}: {}", name[..1].to_uppercase(), &name[1..], self.subject);
        Ok(Replay { heading, sheet, stops })
    }

    /// Whether its picture has the states that the model compiles to, as far as they were explored.
    pub(super) fn is_compiled(&self) -> bool {
        self.schematic.is_graph() && self.graph.model().description().is_some()
    }

    /// The components that `marks` are in. Those with a `forbidding` line come first.
    pub(super) fn paint(&self, marks: &Marks, forbidding: &[usize], limits: &Limits) -> Result<Sheet> {
        let schematic = &self.schematic;
        let least = HashSet::<_>::from_iter(&marks.focus).len().min(MOST_STATES);
        let whole = if schematic.is_graph() { WHOLE_GRAPH } else { WHOLE_COMPONENT };
        let room = Room { whole, part: MOST_STATES.min(least + NEIGHBOURS), least };
        let painter =
            Painter { model: self.graph.model(), schematic, modalities: &self.drawn_modalities, marks };
        painter.sheet(&self.involved(forbidding, marks), room, Medium::File, limits)
    }

    fn stops(&self, found: &Counterexample, position: usize, shows: bool, limits: &Limits) -> Result<Stops> {
        let within = found.grounds.as_ref().and_then(|grounds| grounds.runs[position].as_ref());
        let variant = |has: fn(&Modality) -> bool| {
            Variant::with_guards(self.graph, self.modalities.iter().map(has).collect()).within(within)
        };
        let (may, must) = (variant(|it| *it != Modality::Prohibited), variant(|it| *it == Modality::Must));
        let variants = if self.semantics == Semantics::Must { [&must, &may] } else { [&may, &must] };
        let along_trace = found.walk(variants, shows, limits)?;

        let Stops { mut stops, mut by_step } = match found.run.as_ref().filter(|_| shows) {
            Some(run) => Stops::of_run(self.graph, run),
            None => Stops { stops: Vec::new(), by_step: vec![0] },
        };
        let rest = steps(found).into_iter().skip(by_step.len() - 1).map(|step| step.observed);
        by_step.extend(
            rest.take_while(|&observed| observed < along_trace.len()).map(|observed| stops.len() + observed),
        );
        stops.extend(along_trace);
        Ok(Stops { stops, by_step })
    }

    /// The marks of a run with these `stops`, in which the `telling` lines stand out.
    pub(super) fn marks(&self, stops: &Stops, telling: Vec<usize>) -> Marks {
        let (graph, schematic, mut marks) =
            (self.graph, &self.schematic, Marks { telling, ..Marks::default() });
        let places = |stop: &Stop, most: usize| {
            Vec::from_iter(once_each(
                stop.states.iter().take(most).flat_map(|&state| schematic.places_of(graph, state)),
            ))
        };
        let (mut numbers, mut latest) = (0..0, Vec::new());
        for (stop, count) in stops.distinct() {
            numbers = numbers.end..numbers.end + count;
            marks.ends = places(stop, usize::MAX);
            for &place in &marks.ends {
                marks.visits.entry(place).or_default().extend(numbers.clone());
            }
            for line in once_each(stop.transitions.iter().flat_map(|&step| schematic.lines_of(graph, step))) {
                marks.steps.entry(line).or_default().push(numbers.start);
            }
            latest.push(places(stop, STATES_OF_A_STEP));
        }
        let lines = schematic.components.iter().flat_map(|component| &component.lines);
        let telling = lines.filter(|line| marks.telling.contains(&line.id));
        marks.focus = telling.flat_map(|line| [line.source, line.target]).take(MOST_STATES / 2).collect();
        marks.focus.extend(latest.into_iter().rev().flatten());
        marks
    }

    /// The components that take part, each as a group of its own. First come those that forbid a step, then those
    /// that make the difference in another way, and then those that moved last.
    fn involved(&self, forbidding: &[usize], marks: &Marks) -> Vec<Vec<usize>> {
        let weight = |at: usize| {
            let ids = || self.schematic.components[at].lines.iter().map(|line| line.id);
            let last_step = ids().filter_map(|id| marks.steps.get(&id)?.last()).max();
            (ids().any(|id| forbidding.contains(&id)), ids().any(|id| marks.telling.contains(&id)), last_step)
        };
        let mut involved = Vec::from_iter(0..self.schematic.components.len());
        involved.sort_by_cached_key(|&at| std::cmp::Reverse(weight(at)));
        let count = involved.iter().take_while(|&&at| weight(at) != (false, false, None)).count();
        involved.into_iter().take(count.clamp(1, MOST_COMPONENTS)).map(|at| vec![at]).collect()
    }
}

/// What one side makes of a counterexample.
pub(in crate::report) struct Replay {
    pub heading: String,
    pub sheet: Sheet,
    pub stops: Stops,
}

/// The run of `found` as a table, and the lines at which its sides part. Each may be empty.
pub(in crate::report) fn details(found: &Counterexample) -> [String; 2] {
    let run = found.run.as_ref().filter(|run| !run.steps.is_empty()).map(ToString::to_string);
    let mut sources = String::new();
    found.write_sources(&mut sources).expect("a string takes any text");
    [run.unwrap_or_default(), sources.trim().into()]
}

/// The story of `found`, above its two sides.
pub(super) fn panel(found: &Counterexample, sides: Option<[Side; 2]>, limits: &Limits) -> Result<Panel> {
    let mut columns = Vec::new();
    for (position, side) in sides.iter().flatten().enumerate() {
        let Replay { heading, sheet, .. } = side.replay(found, position, limits)?;
        let Drawing { panel, note } = sheet.drawing(SIDE_ROOM);
        let room = panel.width.max(380.0);
        let parts = [Panel::words("heading", &heading, room), panel, Panel::words("note", &note, room)];
        columns.push(Panel::column(parts, 12.0));
    }
    let both = Panel::row(columns, 56.0);
    let room = both.width.max(super::LEAST_ROOM);
    let words =
        [Panel::words("heading", &found.heading(), room), Panel::words("story", &found.story(), room)];
    let keys = sides.map(|sides| legend::of_counterexample(sides.iter().any(Side::is_partial)));
    let parts = [
        Panel::column(words, 4.0),
        Panel::column(details(found).map(|text| Panel::table(&text)), 12.0),
        both,
        Panel::row(keys.unwrap_or_default(), 20.0),
    ];
    Ok(Panel::column(parts, 20.0))
}
