//! The control flow of a chart, whose places are its vertices.

use super::machine::Machine;
use super::{VertexId, VertexKind};
use crate::model::control::ControlGraph;

impl Machine {
    /// An arrow leads to its target, to the states around that which it enters, and to the starts of all
    /// their regions. History is left out.
    pub(super) fn control_flow(&self) -> ControlGraph {
        let mut graph = ControlGraph::new(self.chart.vertices.len(), self.chart.links.len());
        let mut of_origin = vec![Vec::new(); self.chart.links.len()];
        // By the vertex that waits: what an arrow without a trigger needs beyond being there.
        let mut awaited = vec![Vec::new(); self.chart.vertices.len()];
        for vertex in self.chart.vertices() {
            for arrow in &self.role(vertex).outgoing {
                let edge = graph.add_edge(vertex.index(), arrow.target.index(), arrow.origin);
                if let Some(origin) = arrow.origin {
                    of_origin[origin.index()].push(edge);
                }
                let around = self.chart.lineage(arrow.target).skip(1);
                let entered = around.take_while(|&outer| !self.chart.holds(outer, vertex));
                for state in entered.chain([arrow.target]) {
                    for place in self.starts_in(state).chain([state]) {
                        graph.add_edge(vertex.index(), place.index(), None);
                    }
                }
            }
            if let Some(join) = self.role(vertex).join {
                let edge = graph.add_edge(vertex.index(), join.index(), None);
                awaited[join.index()].push(graph.add_need(vec![edge]));
            }
        }
        let mut finals = std::collections::BTreeMap::<_, Vec<_>>::new();
        for vertex in self.chart.vertices().filter(|&vertex| self.chart[vertex].kind == VertexKind::Final) {
            let edge = graph.add_edge(vertex.index(), vertex.index(), None);
            finals.entry(self.chart[vertex].region).or_default().push(edge);
        }
        for (region, edges) in finals {
            awaited[region.owner.index()].push(graph.add_need(edges));
        }
        for (origin, (link, edges)) in self.chart.links.iter().zip(of_origin).enumerate() {
            graph.needs_of[origin] = vec![graph.add_need(edges)];
            if link.label.triggers.is_empty() {
                graph.needs_of[origin].extend(&awaited[link.source.index()]);
            }
        }
        graph
    }

    /// Where the regions of `state` start.
    pub(super) fn starts_in(&self, state: VertexId) -> impl Iterator<Item = VertexId> {
        self.regions(state).filter_map(|region| self.region(region).start)
    }
}
