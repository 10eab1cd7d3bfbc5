//! A chart as it was drawn. Its places are its vertices, and then the regions of its parallel states.

use hashbrown::HashMap;

use super::machine::Machine;
use super::{Effect, Link, Vertex, VertexId, VertexKind};
use crate::features::Expr;
use crate::model::OriginId;
use crate::model::outline::Written;
use crate::model::schematic::{Component, Place, Schematic, Shape};

impl Machine {
    pub(super) fn schematic(&self) -> Schematic {
        let chart = &self.chart;
        let mut schematic =
            Schematic::new(chart.links.iter().map(|it| (it.location.clone(), self.drawn(it))).collect());
        schematic.places.extend(chart.vertices.iter().map(place));
        schematic.places[VertexId::ROOT.index()].shape = Shape::Implied;

        let mut regions = HashMap::new();
        for vertex in chart.vertices() {
            let region = chart[vertex].region;
            let mut parent = (region.owner != VertexId::ROOT).then(|| region.owner.index());
            if self.role(region.owner).regions.len() > 1 {
                parent = Some(*regions.entry(region).or_insert_with(|| {
                    schematic.places.push(Place { shape: Shape::Region, parent, ..Place::default() });
                    schematic.places.len() - 1
                }));
            }
            schematic.places[vertex.index()].parent = parent;
        }

        let links = chart.links.iter().enumerate();
        let lines =
            links.map(|(at, it)| schematic.line(OriginId::new(at), it.source.index(), it.target.index()));
        let lines = lines.collect();
        let initial =
            self.starts_in(VertexId::ROOT).chain(self.entrance).next().unwrap_or(VertexId::ROOT).index();
        let places = 0..schematic.places.len();
        schematic.components.push(Component { places, lines, initial, ..Component::default() });
        schematic
    }

    /// `trigger [guard] / effect`, with no name made up for a link that has no trigger.
    fn drawn(&self, Link { source, target, label, .. }: &Link) -> Written {
        let written =
            Written::new(&self.chart[*source].key, &label.triggers.join(", "), &self.chart[*target].key);
        let guard_text = if label.is_else { Some("else".into()) } else { label.guard.text.clone() };
        let updates = Vec::from_iter(label.effect.words());
        Written { guard: label.guard.possible.clone(), guard_text, updates, ..written }
    }
}

impl Effect {
    fn words(&self) -> Option<String> {
        let items = [&self.outputs[..], &self.texts[..]].concat();
        (!items.is_empty()).then(|| items.join("; "))
    }
}

fn place(vertex: &Vertex) -> Place {
    let shape = match vertex.kind {
        VertexKind::State if vertex.final_when == Expr::False => Shape::State,
        VertexKind::State => Shape::FinalState,
        VertexKind::Final => Shape::End,
        VertexKind::Terminate => Shape::Sign("×"),
        VertexKind::Initial | VertexKind::Junction => Shape::Dot,
        VertexKind::Choice => Shape::Choice,
        VertexKind::Fork | VertexKind::Join | VertexKind::Bar => Shape::Bar,
        VertexKind::History { deep, .. } => Shape::Sign(if deep { "H*" } else { "H" }),
        VertexKind::Wait => Shape::Implied,
    };
    let effects = [("entry", &vertex.entry), ("exit", &vertex.exit)].into_iter();
    let notes = effects.filter_map(|(when, effect)| Some(format!("{when} / {}", effect.words()?)));
    Place {
        name: vertex.caption.as_ref().unwrap_or(&vertex.key).clone(),
        shape,
        parent: None,
        notes: notes.collect(),
    }
}
