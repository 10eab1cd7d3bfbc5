//! What the arrows of a component say, and how they look.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::component::{LABELS, Painter, classes};
use super::label::{self, Label, Span};
use super::legend::look;
use super::panel::Group;
use super::text::cut;
use crate::model::Modality;
use crate::model::schematic::Line;
use crate::text::{grouped, listed};

/// How much a label says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Whole,
    /// Just the actions. A listing has the rest.
    Actions,
}

impl Painter<'_> {
    /// That of the most certain of `lines`.
    fn modality(&self, lines: &[Line]) -> Modality {
        lines
            .iter()
            .map(|line| self.modalities[line.guard])
            .min_by_key(|&it| it as u8)
            .unwrap_or(Modality::Must)
    }

    /// The steps of the run that take one of `lines`.
    fn steps(&self, lines: &[Line]) -> BTreeSet<usize> {
        lines.iter().filter_map(|line| self.marks.steps.get(&line.id)).flatten().copied().collect()
    }

    pub fn group(&self, kind: &str, lines: &[Line], title: String) -> Group {
        let (steps, is_telling) =
            (self.steps(lines), lines.iter().any(|line| self.marks.telling.contains(&line.id)));
        let class = format!("{kind} {}", look(self.modality(lines)).0);
        Group::new(classes(&class, [(!steps.is_empty(), "run"), (is_telling, "telling")]), title)
            .with("guards", BTreeSet::from_iter(lines.iter().map(|line| line.guard)))
            .with("lines", lines.iter().map(|line| line.id))
            .with("steps", steps)
    }

    pub fn spans(&self, line: &Line, detail: Detail) -> Vec<Span> {
        let written = self.schematic.written(line.id);
        match detail {
            Detail::Whole => label::spans(&written, self.is_diagram()),
            Detail::Actions => label::actions(&written).into_iter().take(1).collect(),
        }
    }

    /// At most `most` labels for `lines`. Those that have the same action share one if it says no more.
    pub fn labels(&self, lines: &[Line], detail: Detail, most: usize) -> Vec<Label> {
        let (mut alike, mut positions) = (Vec::<Vec<Line>>::new(), HashMap::new());
        for line in lines {
            let position = match detail {
                Detail::Whole => alike.len(),
                Detail::Actions => *positions.entry(self.spans(line, detail)).or_insert(alike.len()),
            };
            alike.resize(alike.len().max(position + 1), Vec::new());
            alike[position].push(*line);
        }
        let mut rest = Vec::new();
        if alike.len() > most {
            alike.sort_by_key(|lines| {
                (!lines.iter().any(|line| self.marks.has(line)), self.modality(lines) as u8)
            });
            rest = alike.split_off(most - 1);
        }
        let mut labels = Vec::from_iter(alike.iter().map(|lines| self.label(lines, detail)));
        if !rest.is_empty() {
            let actions = rest.iter().map(|lines| self.schematic.written(lines[0].id).action.clone());
            let spans = vec![("guard", format!("and {} more", grouped(rest.len())))];
            labels.push(Label { group: Group::new("rest", listed(actions, 40)), spans });
        }
        labels
    }

    fn label(&self, lines: &[Line], detail: Detail) -> Label {
        let (words, numbers) = (self.spans(&lines[0], detail), listed(self.steps(lines).range(1..), 3));
        let has_sign = self.model.features().len() > 0 && !words.is_empty();
        let sign = has_sign.then(|| ("sign", look(self.modality(lines)).1.to_owned()));
        let number = (!numbers.is_empty()).then(|| ("number", numbers + ": "));
        let title = lines.iter().take(LABELS).map(|line| {
            let words = Vec::from_iter(self.spans(line, Detail::Whole).into_iter().map(|span| span.1));
            format!("{}: {}", self.schematic.location(line.id), cut(&words.join(" "), 4000.0))
        });
        let group = self.group("label", lines, Vec::from_iter(title).join("\n"));
        Label { group, spans: sign.into_iter().chain(number).chain(words).collect() }
    }
}
