//! The lines of the model that explain why a system has failed.

use super::driver::Event;
use super::product::ProductModel;
use crate::Result;
use crate::model::obstacle::{Obstacle, Reason, list_values};
use crate::model::run::{Path, Route};
use crate::model::walker::StateSet;
use crate::model::{ActionId, OriginId, StateGraph, StateId, Transition};
use crate::suite::procedure::{Reaction, Stimulus};
use crate::text::cut_short;

const LEADING_LINES_SHOWN: usize = 4;
const LINES_SHOWN: usize = 6;
const NOT_IN_PRODUCT: &str = "not in this product";

/// A reaction that the model does not allow, and where it came.
pub(super) struct Violation<'a> {
    pub stimulus: Stimulus,
    pub reaction: &'a Reaction,
    /// Where the model can be.
    pub states: &'a StateSet,
    /// The index among the events of the last input or plain action, or else of an output after it, and where
    /// the model could be before that.
    pub cause: Option<(usize, &'a StateSet)>,
}

/// A written transition, and what is to be said about it.
struct Line {
    origin: OriginId,
    /// Its part on the way to the failure, or what stops it.
    remark: Option<String>,
    /// The step in which the model takes it, if it does.
    taken_in: Option<Transition>,
}

impl Violation<'_> {
    /// The lines that led to the response that was expected, those that the stimulus is about, and those that
    /// forbid what came. If there are none of these, the lines that leave the state.
    pub fn lines(&self, product: &ProductModel, events: &[Event]) -> Result<Vec<String>> {
        let graph = product.graph();
        let leaving = Vec::from_iter(self.states.states().flat_map(|state| graph.outgoing(state)));
        let is_awaited =
            |step: &Transition| self.stimulus.awaits(step.action, graph.action(step.action).kind());
        let mut awaited = Vec::from_iter(leaving.iter().copied().filter(is_awaited));
        let expected = Vec::from_iter(awaited.iter().copied().filter(|&step| product.enables(step)));
        if !expected.is_empty() {
            awaited
                .retain(|&step| product.enables(step) || *self.reaction == Reaction::Did(Some(step.action)));
        }

        let mut lines =
            Vec::from_iter(awaited.iter().take(LINES_SHOWN).flat_map(|&step| lines_of(product, step)));
        if expected.is_empty() {
            let obstacles = self.obstacles(product);
            lines = if obstacles.is_empty() { lines } else { obstacles };
        }
        let mut leading = Vec::new();
        if self.stimulus == Stimulus::Observe || leaving.is_empty() && lines.is_empty() {
            leading = self.leading_lines(product, events, &expected)?;
        }
        if lines.is_empty() && leading.is_empty() {
            lines.extend(leaving.iter().take(LINES_SHOWN).flat_map(|&step| lines_of(product, step)));
        }
        Ok(joined(graph, leading, lines).iter().map(|line| line.show(product)).collect())
    }

    /// What keeps the model from doing what the system did.
    fn obstacles(&self, product: &ProductModel) -> Vec<Line> {
        let (graph, &Reaction::Did(Some(action))) = (product.graph(), self.reaction) else {
            return Vec::new();
        };
        let states = self.states.states().take(graph.states_to_ask());
        let of_state = |state| graph.obstacles(state, graph.action(action), None, product.product(), true);
        let mut obstacles = Vec::from_iter(states.flat_map(of_state));
        // Where no output is due, the many lines that have one elsewhere say nothing.
        if self.stimulus == Stimulus::Observe || obstacles.iter().any(Obstacle::is_at_hand) {
            obstacles.retain(Obstacle::is_at_hand);
        }
        let line = |Obstacle { origin, reason }| {
            let is_off = matches!(reason, Reason::SwitchedOff | Reason::Absent { .. });
            let remark = if is_off { NOT_IN_PRODUCT.into() } else { reason.to_string() };
            Line { origin, remark: Some(remark), taken_in: None }
        };
        obstacles.into_iter().map(line).collect()
    }

    /// The lines that took the last input and gave the last output, and the hidden steps on the way to the
    /// `expected` ones, or to rest.
    fn leading_lines(
        &self,
        product: &ProductModel,
        events: &[Event],
        expected: &[Transition],
    ) -> Result<Vec<Line>> {
        let graph = product.graph();
        let mut goals = Vec::from_iter(expected.iter().map(|step| step.source));
        if goals.is_empty() {
            goals.extend(self.states.states().filter(|&state| product.is_stable(state)).take(1));
        }
        goals.dedup();
        let mut lines = Vec::new();
        for goal in goals.into_iter().take(LINES_SHOWN) {
            let Some(path) = self.path_to(goal, product, events)? else { continue };
            let steps = Vec::from_iter(path.steps.into_iter().flatten());
            let last_visible = steps.iter().rposition(|step| step.action != ActionId::TAU);
            for (at, step) in steps.into_iter().enumerate() {
                let remark = match graph.action(step.action) {
                    _ if step.action == ActionId::TAU => "hidden".into(),
                    action if action.is_refusable() => format!("took {action}"),
                    action if Some(at) == last_visible => format!("gave {action}"),
                    _ => continue,
                };
                let with_remark = |line| Line { remark: Some(remark.clone()), ..line };
                lines.extend(lines_of(product, step).into_iter().map(with_remark));
            }
        }
        Ok(lines)
    }

    /// A shortest way to `goal` by all that has happened since the cause.
    fn path_to(&self, goal: StateId, product: &ProductModel, events: &[Event]) -> Result<Option<Path>> {
        let Some((first, before)) = self.cause else { return Ok(None) };
        let action =
            |event: &Event| if let Event::Did(Some(action)) = *event { Some(Some(action)) } else { None };
        let moves = Vec::from_iter(events[first..].iter().filter_map(action));
        let admits = |done, state| done < moves.len() || state == goal;
        let route =
            Route { starts: &Vec::from_iter(before.states()), moves: &moves, is_weak: true, admits: &admits };
        let successors = |state| product.graph().is_expanded(state).then(|| product.successors(state));
        route.shortest(|state| successors(state).into_iter().flatten(), product.limits())
    }
}

/// All lines of a step that the product has, and of any other those that keep it from the product.
fn lines_of(product: &ProductModel, step: Transition) -> Vec<Line> {
    let graph = product.graph();
    if product.enables(step) {
        let taken = |origin| Line { origin, remark: None, taken_in: Some(step) };
        return graph.telling_origins(step).into_iter().map(taken).collect();
    }
    let lacking = |origin| Line { origin, remark: Some(NOT_IN_PRODUCT.into()), taken_in: None };
    graph.lacking_origins(step.id, Some(product.product())).into_iter().map(lacking).collect()
}

/// The first few of the `leading` lines and of the others, each once.
fn joined(graph: &StateGraph, mut leading: Vec<Line>, mut lines: Vec<Line>) -> Vec<Line> {
    // A flat model makes two transitions of an input with its reply, which are then on one line.
    let is_one_line = |a: OriginId, b: OriginId| {
        let place = graph.location(a);
        a == b || graph.model().outline.is_none() && place.line().is_some() && place == graph.location(b)
    };
    for lines in [&mut leading, &mut lines] {
        let mut seen = hashbrown::HashSet::new();
        lines.retain(|line| seen.insert(line.origin));
    }
    lines.truncate(LINES_SHOWN);
    // A reply is chosen where its input is taken.
    leading.retain(|input| match lines.iter_mut().find(|line| is_one_line(line.origin, input.origin)) {
        Some(reply) => {
            reply.taken_in = reply.taken_in.and(input.taken_in);
            false
        }
        None => true,
    });
    if leading.len() > LEADING_LINES_SHOWN {
        // Of many components that take an input together, those matter that are to answer.
        let answers = |own: &Line| {
            lines.iter().any(|it| graph.component_of(it.origin) == graph.component_of(own.origin))
        };
        leading.sort_by_key(|line| !answers(line));
        leading.truncate(LEADING_LINES_SHOWN);
    }
    leading.extend(lines);
    leading
}

impl Line {
    fn show(&self, product: &ProductModel) -> String {
        let (graph, mut remarks) = (product.graph(), Vec::from_iter(self.remark.clone()));
        let values = self.taken_in.map(|step| graph.deciding_values(step, self.origin, product.product()));
        remarks.extend(values.filter(|values| !values.is_empty()).map(|values| list_values(&values)));
        let line = graph.source_line(self.origin);
        let text = format!("{}: {}", line.location, cut_short(&line.transition));
        if remarks.is_empty() { text } else { format!("{text} ({})", remarks.join("; ")) }
    }
}
