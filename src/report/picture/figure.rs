//! A drawn model, in parts that an SVG file and a page each arrange in their own way.

use super::label::{self, Label};
use super::panel::{Drawing, Group, Panel};
use crate::text::{counted, listed};

/// How wide a row of a listing may be, and how many rows one piece of a line may have there.
const LISTING_ROOM: f64 = 520.0;
const LISTING_ROWS: usize = 40;
const LEAST_ROOM: f64 = 300.0;
/// The declarations that a file shows of one component.
const MOST_DECLARATIONS: usize = 60;

/// The lines between two states, in full.
pub(in crate::report) struct ListedArrow {
    /// Such as `shut → ajar`.
    pub ends: String,
    pub labels: Vec<Label>,
}

/// One component.
pub(in crate::report) struct Figure {
    pub group: Group,
    /// Empty if the model has no other component.
    pub name: String,
    /// Its guard, unless every product has it.
    pub presence: Option<String>,
    pub declarations: Vec<String>,
    pub panel: Panel,
    /// Empty if the arrows say it all.
    pub listing: Vec<ListedArrow>,
    /// What is left out, or nothing.
    pub note: String,
}

/// The instances of a component that share one place in the picture.
pub(in crate::report) struct Instances {
    /// The first is shown. A page has the others too.
    pub figures: Vec<Figure>,
    /// Those of all instances, drawn or not.
    pub names: Vec<String>,
}

#[derive(Default)]
pub(in crate::report) struct Sheet {
    pub components: Vec<Instances>,
    /// The declarations outside all components.
    pub declarations: Vec<String>,
    /// What is left out, or nothing.
    pub note: String,
}

fn declarations(texts: &[String], room: f64) -> Panel {
    let more =
        (texts.len() > MOST_DECLARATIONS).then(|| format!("and {} more", texts.len() - MOST_DECLARATIONS));
    let rows = texts.iter().take(MOST_DECLARATIONS).chain(&more);
    Panel::column(rows.map(|text| Panel::words("note", text, room)), 0.0)
}

impl Instances {
    /// Says which instances the first stands for, if there are others.
    pub fn note(&self) -> String {
        match self.names.len() {
            1 => String::new(),
            count => format!(
                "One of {} from the same lines: {}.",
                counted(count, "instance"),
                listed(&self.names, 3)
            ),
        }
    }

    /// The first instance. Its listing is beside the drawing if there is that much `room`.
    fn panel(&self, room: f64) -> Panel {
        let Figure { group, name, presence, panel, listing, note, .. } = &self.figures[0];
        let arrows = listing.iter().map(|ListedArrow { ends, labels }| {
            let ends = Label { group: Group::new("listed", ""), spans: vec![("ends", ends.clone())] };
            Panel::column(
                [&[ends][..], labels].map(|labels| label::stack(labels, LISTING_ROOM, LISTING_ROWS)),
                0.0,
            )
        });
        let arrows = Vec::from_iter(arrows);
        // Below a wide drawing, the listing fills its width.
        let columns =
            (panel.width / arrows.iter().map(|it| it.width).fold(LEAST_ROOM, f64::max)).round().max(1.0);
        let listing = Panel::row(Panel::columns(arrows, columns, 8.0), 24.0);
        let body = Panel::flow(
            [panel.clone(), listing].into_iter().filter(|it| it.height > 0.0).collect(),
            room,
            24.0,
        );
        let room = body.width.max(LEAST_ROOM);
        let heading = Vec::from_iter([name].into_iter().chain(presence).map(String::as_str)).join(" ");
        let head = [
            Panel::words("heading", heading.trim(), room),
            declarations(&self.figures[0].declarations, room),
        ];
        let notes = Panel::words("note", format!("{note} {}", self.note()).trim(), room);
        let whole = Panel::column([Panel::column(head, 2.0), body, notes], 10.0);
        if name.is_empty() { whole } else { whole.framed(group) }
    }
}

impl Sheet {
    /// All its parts, in rows that are about as wide as `room`.
    pub(super) fn drawing(&self, room: f64) -> Drawing {
        let components = Panel::flow(self.components.iter().map(|it| it.panel(room)).collect(), room, 16.0);
        let shared = declarations(&self.declarations, components.width.max(LISTING_ROOM));
        Drawing { panel: Panel::column([shared, components], 16.0), note: self.note.clone() }
    }
}
