//! The requirements on edges, vertices and whole models. A walk passes a vertex or a model by any of its edges.

use hashbrown::HashMap;

use super::file::Element;
use super::{Walk, title};
use crate::model::OriginId;
use crate::model::requirements::Mark;

/// The written transitions by which a walk passes each element.
#[derive(Default)]
pub(super) struct Marked<'a> {
    edges: Vec<(&'a Element, OriginId)>,
    by_vertex: HashMap<usize, Vec<OriginId>>,
    by_model: HashMap<usize, Vec<OriginId>>,
}

impl<'a> Marked<'a> {
    pub fn add_edge(
        &mut self,
        edge: &'a Element,
        origin: OriginId,
        model: usize,
        ends: impl Iterator<Item = usize>,
    ) {
        self.edges.push((edge, origin));
        self.by_model.entry(model).or_default().push(origin);
        for vertex in ends {
            self.by_vertex.entry(vertex).or_default().push(origin);
        }
    }
}

impl Walk<'_> {
    /// A mark for each element with requirements. No walk passes those of the `blocked` ones.
    pub(super) fn marks(&self, initial: usize, blocked: &[Element]) -> Vec<Mark> {
        let Marked { edges, by_vertex, by_model } = &self.marked;
        let mark =
            |element: &Element, kind: &'static str, name: &str, origins: Option<&Vec<OriginId>>| Mark {
                origins: origins.cloned().unwrap_or_default(),
                ..Mark::new(element.requirements(), self.at(element), kind, format!("the {kind} {name}"))
            };
        let mut marks = Vec::new();
        for (at, graph) in self.graphs.iter().enumerate() {
            marks.push(mark(&graph.own, "model", title(&graph.own), by_model.get(&at)));
        }
        for (at, vertex) in self.vertices.iter().enumerate() {
            let own = mark(vertex.element, "vertex", &self.places[at], by_vertex.get(&at));
            marks.push(Mark { is_at_start: at == initial, ..own });
        }
        for &(edge, origin) in edges {
            let shown = self.network.written[origin.index()].1.show();
            marks.push(Mark::of_transition(edge.requirements(), self.at(edge), shown, origin));
        }
        marks.extend(blocked.iter().map(|element| mark(element, "blocked element", title(element), None)));
        marks.retain(|mark| !mark.ids.is_empty());
        marks
    }
}
