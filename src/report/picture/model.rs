//! A model's states and transitions, with their modalities and perhaps a run.

use std::collections::BTreeSet;

use graphlay::Point;
use hashbrown::HashMap;

use super::graph::{Arrow, Graph, Label, Node, Span, stroke};
use super::neighbourhood::{Neighbourhood, Room};
use super::panel::{Group, Panel, text};
use super::text::{LINE, cut, width, wrap};
use crate::Result;
use crate::features::Expr;
use crate::model::{Modality, StateGraph, StateId, Transition, TransitionId};
use crate::text::{counted, grouped, listed, split_list};

/// The transitions that one arrow's label names.
const LABELS: usize = 6;
/// How wide a line of a label or of a name may be.
const TEXT_ROOM: f64 = 170.0;
/// A part of a model gets fewer states until it is no wider than this.
const WIDEST: f64 = 1250.0;

/// What to point out in a model.
#[derive(Default)]
pub(super) struct Marks {
    /// The states to draw first.
    pub focus: Vec<StateId>,
    /// The transitions to draw first.
    pub wanted: Vec<Transition>,
    /// After how many steps of a run each state is reached, and in which steps each transition is taken.
    pub visits: HashMap<StateId, Vec<usize>>,
    pub steps: HashMap<TransitionId, Vec<usize>>,
    /// The first step in which the run enters each state, be it on its way by `tau`.
    pub entries: HashMap<StateId, usize>,
    /// Where the run ends, and the transitions that make the difference there.
    pub ends: Vec<StateId>,
    pub telling: Vec<TransitionId>,
}

/// A drawn model.
pub(in crate::report) struct Drawing {
    pub panel: Panel,
    /// What is left out, or nothing.
    pub note: String,
}

/// A modality's class, and the sign that tells it where colours and dashes cannot.
fn look(modality: Modality) -> (&'static str, &'static str) {
    match modality {
        Modality::Must => ("must", "● "),
        Modality::Optional => ("optional", "○ "),
        Modality::Prohibited => ("prohibited", "× "),
    }
}

fn classes<const N: usize>(always: &str, optional: [(bool, &str); N]) -> String {
    optional.iter().filter(|class| class.0).fold(always.into(), |all, class| format!("{all} {}", class.1))
}

pub(super) struct Painter<'a> {
    pub model: &'a StateGraph,
    /// By guard.
    pub modalities: &'a [Modality],
    pub marks: &'a Marks,
}

impl Painter<'_> {
    pub fn draw(&self, mut room: Room) -> Result<Drawing> {
        loop {
            let (drawing, is_part) = self.attempt(room)?;
            if !is_part || drawing.panel.width <= WIDEST || room.part <= room.least {
                return Ok(drawing);
            }
            room.part = room.part.saturating_sub(2).max(room.least);
        }
    }

    /// The drawing, and whether it is of just a part.
    fn attempt(&self, room: Room) -> Result<(Drawing, bool)> {
        let Self { model, modalities, marks } = *self;
        let Neighbourhood { states, arrows } =
            Neighbourhood::new(model, modalities, &marks.focus, &marks.wanted, room);
        let places: HashMap<_, _> = states.iter().enumerate().map(|(at, &state)| (state, at)).collect();
        let mut undrawn: Vec<_> = states.iter().map(|&state| model.outgoing(state).len()).collect();
        for steps in arrows.iter() {
            undrawn[places[&steps[0].source]] -= steps.len();
        }
        let drawn: usize = arrows.iter().map(Vec::len).sum();

        let mut graph = Graph::default();
        graph.nodes.extend(states.iter().zip(undrawn).map(|(&state, undrawn)| self.node(state, undrawn)));
        if let Some(&initial) = places.get(&model.initial()) {
            let (group, ends) = (Group::new("start", "the start"), [graph.nodes.len(), initial]);
            graph.nodes.push(Node { group, lines: Vec::new(), remark: None });
            graph.arrows.push(Arrow { group: Group::new("arrow must", ""), ends, labels: Vec::new() });
        }
        for steps in arrows {
            graph.arrows.push(self.arrow([steps[0].source, steps[0].target].map(|end| places[&end]), steps));
        }
        let (all_states, all_steps) = (model.states().len(), model.transitions().len());
        let mut note = if (states.len(), drawn) == (all_states, all_steps) {
            String::new()
        } else {
            format!(
                "Drawn: {} of {}, and {} of {}. “+3 more” counts a state's transitions that are left out.",
                grouped(states.len()),
                counted(all_states, "state"),
                grouped(drawn),
                counted(all_steps, "transition"),
            )
        };
        let is_part = !note.is_empty();
        if states.iter().any(|&state| self.departures(state).is_some()) {
            note += &format!(
                " “…” stands for the rest of the initial state: {}.",
                model.describe(model.initial())
            );
        }
        Ok((Drawing { panel: graph.draw()?, note }, is_part))
    }

    fn node(&self, state: StateId, undrawn: usize) -> Node {
        let (name, visits) = (self.model.describe(state), self.marks.visits.get(&state));
        let entry = self.marks.entries.get(&state).copied();
        let class = classes(
            "state",
            [(visits.is_some() || entry.is_some(), "run"), (self.marks.ends.contains(&state), "end")],
        );
        Node {
            group: Group::new(class, &*name)
                .with("state", [state.index()])
                .with("entry", entry)
                .with("steps", visits.into_iter().flatten().copied()),
            lines: wrap(&self.departures(state).unwrap_or_else(|| name.to_string()), TEXT_ROOM, 10),
            remark: (undrawn > 0).then(|| format!("+{} more", grouped(undrawn))),
        }
    }

    /// Of a state with many parts, those that the initial state lacks.
    fn departures(&self, state: StateId) -> Option<String> {
        const MANY_PARTS: usize = 4;
        let [own, initial] = [state, self.model.initial()].map(|state| self.model.describe(state));
        let initial: Vec<_> = split_list(&initial).collect();
        let parts: Vec<_> = split_list(&own).filter(|part| !initial.contains(part)).collect();
        let is_long = !self.model.local_states(state).is_empty() && initial.len() >= MANY_PARTS;
        (is_long && !parts.is_empty()).then(|| format!("… {}", parts.join(", ")))
    }

    fn modality(&self, step: &Transition) -> Modality {
        self.modalities[step.guard.index()]
    }

    /// The group for some transitions, which looks like the most certain of them.
    fn group(&self, kind: &str, steps: &[Transition], title: String) -> Group {
        let modality = steps.iter().map(|step| self.modality(step)).min_by_key(|&modality| modality as u8);
        let taken = steps.iter().filter_map(|step| self.marks.steps.get(&step.id));
        let numbers = BTreeSet::from_iter(taken.flatten().copied());
        let is_telling = steps.iter().any(|step| self.marks.telling.contains(&step.id));
        let class = format!("{kind} {}", modality.map_or("", |modality| look(modality).0));
        Group::new(classes(&class, [(!numbers.is_empty(), "run"), (is_telling, "telling")]), title)
            .with("guards", BTreeSet::from_iter(steps.iter().map(|step| step.guard.index())))
            .with("steps", numbers)
    }

    fn arrow(&self, ends: [usize; 2], mut steps: Vec<Transition>) -> Arrow {
        let shown = if steps.len() > LABELS { LABELS - 1 } else { steps.len() };
        if shown < steps.len() {
            let is_marked = |id| self.marks.steps.contains_key(&id) || self.marks.telling.contains(&id);
            steps.sort_by_key(|step| (!is_marked(step.id), self.modality(step) as u8));
        }
        let mut labels: Vec<_> = steps[..shown].iter().map(|&step| self.label(step)).collect();
        if shown < steps.len() {
            let rest = steps[shown..].iter().map(|step| self.model.action(step.action));
            let lines = vec![vec![("guard", format!("and {} more", grouped(steps.len() - shown)))]];
            labels.push(Label { group: Group::new("rest", listed(rest, 40)), lines });
        }
        Arrow { group: self.group("arrow", &steps, String::new()), ends, labels }
    }

    fn label(&self, step: Transition) -> Label {
        let model = self.model;
        let mut spans = vec![("sign", look(self.modality(&step)).1.to_owned())];
        let numbers = self.marks.steps.get(&step.id).into_iter().flatten().filter(|&&number| number > 0);
        let numbers = listed(numbers, 3);
        if !numbers.is_empty() {
            spans.push(("number", numbers + ": "));
        }
        let mut lines = vec![spans];
        for (at, part) in wrap(model.action(step.action).label(), TEXT_ROOM, 3).into_iter().enumerate() {
            append(&mut lines, ("action", part), at == 0);
        }
        let guard = Some(model.guard(step)).filter(|guard| **guard != Expr::True).map(Expr::to_string);
        // The outputs of a diagram's transition come after its guard was passed.
        let origins = model.origins(step.id).filter(|_| !model.owes_output(step.source));
        let texts = origins.filter_map(|origin| model.model.written(origin)?.guard_text.clone());
        for guard in guard.into_iter().chain(texts).take(3) {
            for part in wrap(&format!("[{guard}]"), TEXT_ROOM, 2) {
                let used: f64 = lines.last().into_iter().flatten().map(|span| width(&span.1)).sum();
                let fits = used + width(&part) <= TEXT_ROOM;
                append(&mut lines, ("guard", if fits { format!(" {part}") } else { part }), fits);
            }
        }
        let title = format!("{}\n{}", cut(&model.show(step), 4000.0), listed(model.locations(step.id), 4));
        Label { group: self.group("label", &[step], title), lines }
    }
}

/// Adds `span` to the last line if it `joins` that, or else as an indented line of its own.
fn append(lines: &mut Vec<Vec<Span>>, span: Span, joins: bool) {
    match lines.last_mut() {
        Some(line) if joins => line.push(span),
        _ => lines.push(vec![("indent", "   ".into()), span]),
    }
}

/// A sample of an arrow with this class, and what it means.
pub(super) fn key(class: &str, meaning: &str) -> Panel {
    let sample = stroke(vec![vec![Point::new(0.0, LINE / 2.0), Point::new(40.0, LINE / 2.0)]]);
    let markup =
        Group::new(format!("arrow {class}"), "").around(&sample) + &text("note", 46.0, LINE / 2.0, meaning);
    Panel { width: 46.0 + width(meaning), height: LINE, markup }
}

pub(super) fn modality_key(modality: Modality, meaning: &str) -> Panel {
    let (class, sign) = look(modality);
    key(class, &format!("{sign}{meaning}"))
}

/// What the three kinds of arrow mean.
pub(in crate::report) fn legend() -> Panel {
    let keys = [
        modality_key(Modality::Must, "must: in every product"),
        modality_key(Modality::Optional, "optional: in some"),
        modality_key(Modality::Prohibited, "prohibited: in none"),
    ];
    Panel::row(keys, 20.0)
}

/// The states around `focus`, or the whole model if it is small and `states` does not say otherwise.
pub(in crate::report) fn around(
    model: &StateGraph,
    modalities: &[Modality],
    focus: Vec<StateId>,
    states: Option<usize>,
) -> Result<Drawing> {
    let whole = if focus.is_empty() { 40 } else { 0 };
    let room = states.map_or(Room { whole, part: 16, least: 6 }, |states| Room {
        whole: states,
        part: states,
        least: states,
    });
    let focus = if focus.is_empty() { vec![model.initial()] } else { focus };
    Painter { model, modalities, marks: &Marks { focus, ..Marks::default() } }.draw(room)
}
