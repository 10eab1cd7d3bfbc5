//! One component's states and lines, with their modalities and perhaps a run.

use hashbrown::{HashMap, HashSet};

use super::arrows::Detail;
use super::figure::{Figure, ListedArrow};
use super::graph::{Arrow, Graph};
use super::label::{self, Span};
use super::legend::look;
use super::neighbourhood::{ComponentGraph, Neighbourhood, Room};
use super::node::Node;
use super::panel::{Group, Panel};
use super::text::{width, wrap};
use crate::Result;
use crate::features::Expr;
use crate::model::schematic::{Component, Line, Place, Schematic, Shape};
use crate::model::{DiagramKind, Modality, Model};
use crate::text::{counted, grouped};

/// The lines that one arrow's label names, and that a listing has for it.
pub(super) const LABELS: usize = 6;
const MOST_LISTED: usize = 200;
/// How wide a row of a name or a label may be, and that of a loop, which stands beside its state.
const TEXT_ROOM: f64 = 170.0;
const LOOP_ROOM: f64 = 280.0;
/// The rows of one piece of a label, such as its guard.
const ROWS: usize = 3;
/// A part of a component gets fewer states until it is no wider than this.
const WIDEST: f64 = 1250.0;
/// If conditions and updates make a drawing wider than this, they are listed beside it.
const WIDEST_WITH_DATA: f64 = 860.0;

/// What to point out in a model. Lines are known by their ids.
#[derive(Default)]
pub(super) struct Marks {
    /// The places to draw first.
    pub focus: Vec<usize>,
    /// After how many steps of a run each place is occupied, and in which steps each line is taken.
    pub visits: HashMap<usize, Vec<usize>>,
    pub steps: HashMap<usize, Vec<usize>>,
    /// Where the run ends, and the lines that make the difference there.
    pub ends: Vec<usize>,
    pub telling: Vec<usize>,
}

impl Marks {
    pub fn has(&self, line: &Line) -> bool {
        self.steps.contains_key(&line.id) || self.telling.contains(&line.id)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Painter<'a> {
    pub model: &'a Model,
    pub schematic: &'a Schematic,
    /// By the guards of the schematic.
    pub modalities: &'a [Modality],
    pub marks: &'a Marks,
}

pub(super) fn classes<const N: usize>(always: &str, optional: [(bool, &str); N]) -> String {
    optional.iter().filter(|class| class.0).fold(always.into(), |all, class| format!("{all} {}", class.1))
}

impl Painter<'_> {
    /// The component at a position.
    pub fn figure(&self, at: usize, mut room: Room) -> Result<Figure> {
        let component = &self.schematic.components[at];
        let is_live = |line: &Line| self.modalities[line.guard] != Modality::Prohibited;
        let whole = ComponentGraph::new(&self.schematic.places, component, &is_live);
        let focus =
            Vec::from_iter(self.marks.focus.iter().copied().filter(|it| component.places.contains(it)));
        let mut wanted = Vec::from_iter(component.lines.iter().copied().filter(|line| self.marks.has(line)));
        wanted.sort_by_key(|line| self.marks.steps.get(&line.id).map_or(usize::MAX, |steps| steps[0]));
        loop {
            let part = whole.around(&focus, &wanted, room);
            let (panel, listing) = self.draw(component, &whole, &part)?;
            let note = self.omissions(component, &part);
            if note.is_empty() || panel.width <= WIDEST || room.part <= room.least {
                let presence = &self.schematic.guards[component.presence];
                let group =
                    Group::new(format!("component {}", look(self.modalities[component.presence]).0), "");
                return Ok(Figure {
                    group: group.with("component", [at]).with("guards", [component.presence]),
                    name: component.name.clone(),
                    presence: (*presence != Expr::True).then(|| format!("[{presence}]")),
                    declarations: component.declarations.clone(),
                    panel,
                    listing,
                    note,
                });
            }
            room.part = room.part.saturating_sub(2).max(room.least);
        }
    }

    /// Says what `part` leaves out, if anything.
    fn omissions(&self, component: &Component, part: &Neighbourhood) -> String {
        let is_state =
            |&place: &usize| matches!(self.schematic.places[place].shape, Shape::State | Shape::FinalState);
        let drawn =
            (part.places.iter().copied().filter(is_state).count(), part.arrows.iter().map(Vec::len).sum());
        let (states, lines) = (component.places.clone().filter(is_state).count(), component.lines.len());
        if drawn == (states, lines) {
            return String::new();
        }
        format!(
            "Drawn: {} of {}, and {} of {}. “+3 more” counts a state's transitions that are left out.",
            grouped(drawn.0),
            counted(states, "state"),
            grouped(drawn.1),
            counted(lines, "transition"),
        )
    }

    /// The drawing, and a listing of its lines if there is no room for all that they say on the arrows.
    fn draw(
        &self,
        component: &Component,
        whole: &ComponentGraph,
        part: &Neighbourhood,
    ) -> Result<(Panel, Vec<ListedArrow>)> {
        let graph = |detail| self.graph(component, whole, part, detail).draw();
        let has_data =
            part.arrows.iter().flatten().any(|line| label::has_data(&self.schematic.written(line.id)));
        let is_crowded = |lines: &Vec<Line>| {
            let is_long = |span: Span| width(&span.1) > 0.7 * ROWS as f64 * label_room(lines);
            lines.len() > LABELS || lines.iter().flat_map(|line| self.spans(line, Detail::Whole)).any(is_long)
        };
        // A model that lists its states often has hundreds of lines on an arrow, and the page can walk them.
        let is_written = !self.schematic.is_graph() && self.model.description().is_some();
        if !(is_written && part.arrows.iter().any(is_crowded)) {
            let panel = graph(Detail::Whole)?;
            if panel.width <= WIDEST_WITH_DATA || !has_data || self.is_diagram() {
                return Ok((panel, Vec::new()));
            }
        }
        let mut arrows = Vec::from_iter(&part.arrows);
        arrows.sort_by_key(|lines| lines[0].id);
        let listed_arrow = |lines: &Vec<Line>| {
            let [source, target] =
                [lines[0].source, lines[0].target].map(|end| &self.schematic.places[end].name);
            ListedArrow {
                ends: format!("{source} → {target}"),
                labels: self.labels(lines, Detail::Whole, MOST_LISTED),
            }
        };
        Ok((graph(Detail::Actions)?, arrows.into_iter().map(listed_arrow).collect()))
    }

    pub fn is_diagram(&self) -> bool {
        self.model.diagram() == Some(DiagramKind::State)
    }

    fn graph(
        &self,
        component: &Component,
        whole: &ComponentGraph,
        part: &Neighbourhood,
        detail: Detail,
    ) -> Graph {
        let places = &self.schematic.places;
        let positions: HashMap<_, _> =
            part.places.iter().enumerate().map(|(at, &place)| (place, at)).collect();
        let composites: HashSet<_> = part.places.iter().filter_map(|&place| places[place].parent).collect();
        let mut undrawn = Vec::from_iter(part.places.iter().map(|&place| whole.outgoing(place).len()));
        for lines in &part.arrows {
            undrawn[positions[&lines[0].source]] -= lines.len();
        }
        let (mut graph, mut notes) = (Graph::default(), Vec::new());
        for (&place, undrawn) in part.places.iter().zip(undrawn) {
            let mut node = self.node(place, undrawn);
            node.parent = places[place].parent.map(|parent| positions[&parent]);
            if composites.contains(&place) && !node.remarks.is_empty() {
                let (remarks, parent) = (std::mem::take(&mut node.remarks), Some(positions[&place]));
                notes.push(Node {
                    group: Group::new("notes", ""),
                    shape: Shape::Note,
                    remarks,
                    parent,
                    ..Node::default()
                });
            }
            graph.nodes.push(node);
        }
        graph.nodes.extend(notes);
        if let Some(&initial) =
            positions.get(&component.initial).filter(|_| places[component.initial].shape != Shape::Dot)
        {
            let (ends, parent) = ([graph.nodes.len(), initial], graph.nodes[initial].parent);
            graph.nodes.push(Node {
                group: Group::new("start", "the start"),
                shape: Shape::Dot,
                parent,
                ..Node::default()
            });
            graph.arrows.push(Arrow { group: Group::new("arrow must", ""), ends, label: Panel::default() });
        }
        for lines in &part.arrows {
            // With one state, the listing alone says it all.
            let is_bare = detail == Detail::Actions && part.places.len() == 1;
            let labels = if is_bare { Vec::new() } else { self.labels(lines, detail, LABELS) };
            graph.arrows.push(Arrow {
                group: self.group("arrow", lines, String::new()),
                ends: [lines[0].source, lines[0].target].map(|end| positions[&end]),
                label: label::stack(&labels, label_room(lines), ROWS),
            });
        }
        graph
    }

    fn node(&self, place: usize, undrawn: usize) -> Node {
        let Place { name, shape, notes, .. } = &self.schematic.places[place];
        let visits = self.marks.visits.get(&place);
        let is_pseudo = !matches!(shape, Shape::State | Shape::FinalState);
        let class = classes(
            "state",
            [(is_pseudo, "pseudo"), (visits.is_some(), "run"), (self.marks.ends.contains(&place), "end")],
        );
        let notes = notes.iter().flat_map(|note| wrap(note, LOOP_ROOM, ROWS));
        Node {
            group: Group::new(class, name)
                .with("state", [place])
                .with("steps", visits.into_iter().flatten().copied()),
            shape: *shape,
            lines: wrap(name, TEXT_ROOM, 10),
            remarks: notes.chain((undrawn > 0).then(|| format!("+{} more", grouped(undrawn)))).collect(),
            parent: None,
        }
    }
}

/// How wide the label of the arrow with these `lines` may be.
fn label_room(lines: &[Line]) -> f64 {
    if lines[0].source == lines[0].target { LOOP_ROOM } else { TEXT_ROOM }
}
