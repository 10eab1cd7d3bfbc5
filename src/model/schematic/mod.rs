//! A model as its author would draw it: each component with its own states, and the lines between them.
//!
//! Making one explores nothing. The states of all components are numbered together as *places*, so a state
//! of the whole model is in several places at once.

mod network;

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use super::outline::{Outline, Written};
use super::{ActionKind, Model, OriginId, StateGraph, StateId, Transition};
use crate::Location;
use crate::features::Expr;

pub(crate) struct Schematic {
    pub components: Vec<Component>,
    pub places: Vec<Place>,
    /// The distinct guards of the lines and the components.
    pub guards: Vec<Expr>,
    /// The declarations outside all components, such as `var n : 0..3 = 0`.
    pub declarations: Vec<String>,
    labels: Labels,
    guard_positions: HashMap<Expr, usize>,
}

/// Where the labels of the lines come from.
enum Labels {
    /// A line is a written transition, and its id is its origin.
    Written(Vec<(Location, Written)>),
    /// A line is a transition of this graph, and a place is a state.
    Graph(Box<StateGraph>),
}

#[derive(Default)]
pub(crate) struct Component {
    /// Empty if the model has no other.
    pub name: String,
    /// The guard of the products that have it.
    pub presence: usize,
    pub declarations: Vec<String>,
    pub places: Range<usize>,
    pub lines: Vec<Line>,
    pub initial: usize,
}

#[derive(Default)]
pub(crate) struct Place {
    pub name: String,
    pub shape: Shape,
    /// The composite state or the region that holds it.
    pub parent: Option<usize>,
    /// Such as `entry / beep!`.
    pub notes: Vec<String>,
}

/// What a place is drawn as.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    #[default]
    State,
    /// A named state in which a run may end.
    FinalState,
    /// An initial pseudostate or a junction.
    Dot,
    /// A diagram's final state.
    End,
    Choice,
    /// A fork or a join.
    Bar,
    /// A pseudostate that has this sign in a circle.
    Sign(&'static str),
    /// One of the parallel parts of a state.
    Region,
    /// Text with no border.
    Note,
    /// Not drawn, since the author did not write it.
    Implied,
}

#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub id: usize,
    pub source: usize,
    pub target: usize,
    pub guard: usize,
}

impl Place {
    pub fn state(name: impl Into<String>, is_final: bool) -> Self {
        let shape = if is_final { Shape::FinalState } else { Shape::State };
        Self { name: name.into(), shape, ..Self::default() }
    }
}

impl Schematic {
    /// One with no components yet, whose lines will be these transitions.
    pub fn new(written: Vec<(Location, Written)>) -> Self {
        let (components, places, declarations, guard_positions) = Default::default();
        let (guards, labels) = (Vec::new(), Labels::Written(written));
        let mut schematic = Self { components, places, guards, declarations, labels, guard_positions };
        schematic.add_guard(Expr::True);
        schematic
    }

    /// The position of `guard`, which is added if it is new.
    pub fn add_guard(&mut self, guard: Expr) -> usize {
        *self.guard_positions.entry(guard).or_insert_with_key(|guard| {
            self.guards.push(guard.clone());
            self.guards.len() - 1
        })
    }

    /// The line for the written transition `origin`.
    pub fn line(&mut self, origin: OriginId, source: usize, target: usize) -> Line {
        let guard = self.written(origin.index()).modal_guard();
        Line { id: origin.index(), source, target, guard: self.add_guard(guard) }
    }

    /// The model of `graph` as it was written, as far as that is known.
    pub fn of(graph: &StateGraph) -> Self {
        match (graph.model.schematic(), graph.tables.resting, &graph.model.outline) {
            (Some(schematic), ..) => schematic,
            (None, Some(resting), Some(outline)) => Self::of_transducer(graph, resting, outline),
            _ => Self::of_states(graph),
        }
    }

    /// The states and transitions of `graph`, whatever they were compiled from.
    pub fn of_states(graph: &StateGraph) -> Self {
        let line = |Transition { id, source, target, guard, .. }| Line {
            id: id.index(),
            source: source.index(),
            target: target.index(),
            guard: guard.index(),
        };
        let (guards, labels) = (graph.guards().into(), Labels::Graph(graph.clone().into()));
        let schematic = Self { guards, labels, ..Self::new(Vec::new()) };
        schematic.with_states(graph, graph.states().len(), graph.transitions().map(line).collect())
    }

    /// A Mealy or Moore machine, which rests in the first states of its `graph`.
    fn of_transducer(graph: &StateGraph, resting: usize, outline: &Outline) -> Self {
        let written = outline.locations.iter().cloned().zip(outline.transitions.iter().cloned());
        let (mut schematic, mut lines) = (Self::new(written.collect()), Vec::new());
        for step in graph.transitions().filter(|step| step.source.index() < resting) {
            let ends = [step.source, after_output(graph, step.target)].map(StateId::index);
            lines.extend(graph.origins(step.id).map(|origin| schematic.line(origin, ends[0], ends[1])));
        }
        schematic.with_states(graph, resting, lines)
    }

    /// Adds the only component, which has the first `count` states of `graph`.
    fn with_states(mut self, graph: &StateGraph, count: usize, lines: Vec<Line>) -> Self {
        let place = |state| Place::state(graph.describe(state), graph.final_when(state) != Expr::False);
        self.places.extend(graph.states().take(count).map(place));
        let initial = self.places_of(graph, graph.initial())[0];
        self.components.push(Component { places: 0..count, lines, initial, ..Component::default() });
        self
    }

    /// What the line `id` says.
    pub fn written(&self, id: usize) -> Cow<'_, Written> {
        let graph = match &self.labels {
            Labels::Written(written) => return Cow::Borrowed(&written[id].1),
            Labels::Graph(graph) => graph,
        };
        let step = graph.transition(super::TransitionId::new(id));
        let [source, target] = [step.source, step.target].map(|state| &self.places[state.index()].name);
        let (action, unhidden) = (graph.action(step.action), graph.unhidden_action(step.id));
        let is_hidden = action != unhidden && action.kind() == ActionKind::Internal;
        let label = if is_hidden { format!("{} (hidden)", unhidden.label()) } else { action.label().into() };
        let written = Written::new(source, &label, target);
        Cow::Owned(Written { guard: graph.guard(step).clone(), ..written })
    }

    /// Where the line `id` is written.
    pub fn location(&self, id: usize) -> Location {
        match &self.labels {
            Labels::Written(written) => written[id].0.clone(),
            Labels::Graph(graph) => graph.first_location(super::TransitionId::new(id)),
        }
    }

    /// Whether its places are the states of a graph.
    pub fn is_graph(&self) -> bool {
        matches!(self.labels, Labels::Graph(_))
    }

    /// The places that a state of `graph` is in.
    pub fn places_of(&self, graph: &StateGraph, state: StateId) -> Vec<usize> {
        if self.is_graph() {
            return vec![state.index()];
        }
        match graph.local_states(state) {
            _ if graph.tables.resting.is_some() => vec![after_output(graph, state).index()],
            locals if locals.is_empty() => graph.position(state).places,
            locals => self.components.iter().zip(locals).map(|(it, local)| it.places.start + local).collect(),
        }
    }

    /// The ids of the lines that take part in a transition of `graph`.
    pub fn lines_of(&self, graph: &StateGraph, step: Transition) -> Vec<usize> {
        if self.is_graph() {
            vec![step.id.index()]
        } else {
            graph.origins(step.id).map(OriginId::index).collect()
        }
    }
}

/// Where a Mealy or Moore machine rests once it has given the output that it owes in `state`, if any.
fn after_output(graph: &StateGraph, state: StateId) -> StateId {
    graph.outgoing(state).next().filter(|_| graph.owes_output(state)).map_or(state, |output| output.target)
}

impl Model {
    /// Its schematic, if it is made of components or is a state diagram.
    pub(crate) fn schematic(&self) -> Option<Schematic> {
        self.description()?.schematic()
    }
}
