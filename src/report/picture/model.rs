//! Which components of a model are drawn, and which of their states.

use hashbrown::HashMap;

use super::component::{Marks, Painter};
use super::figure::{Instances, Sheet};
use super::neighbourhood::Room;
use crate::features::Scope;
use crate::model::schematic::{Schematic, Shape};
use crate::model::{Explored, Modality, Model, StateGraph, StateId};
use crate::text::{counted, listed, nearest, normalise, split_list};
use crate::{Error, Limits, Result, Setting, tuning};

const MOST_STATES: usize = 200;
/// Up to this many states are drawn whole: of a model that lists its states, and of a component or a diagram.
const WHOLE_GRAPH: usize = 40;
const WHOLE_COMPONENT: usize = 100;
/// Up to this many instances of one component are drawn side by side.
const FEW_INSTANCES: usize = 3;
const MOST_FIGURES: usize = 200;

/// Which part of a model to draw. By default, all of each small component, and the start of a large one.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    around: Vec<String>,
    states: Option<usize>,
}

/// What a picture is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::report) enum Medium {
    File,
    /// It can turn from one instance of a component to another.
    Page,
}

/// A model as it is drawn.
pub(in crate::report) struct Subject<'a> {
    pub model: &'a Model,
    pub schematic: Schematic,
    /// The graph that the schematic was made from, if it needs one.
    pub explored: Option<Explored>,
}

impl<'a> Subject<'a> {
    /// The model as it was written. Only an activity is explored for that.
    pub fn new(model: &'a Model, limits: &Limits) -> Result<Self> {
        match model.schematic() {
            Some(schematic) => Ok(Self { model, schematic, explored: None }),
            None => Self::explored(model, Schematic::of, limits),
        }
    }

    /// The whole family is explored, so that what some products lack is seen as prohibited.
    fn explored(model: &'a Model, schematic: fn(&StateGraph) -> Schematic, limits: &Limits) -> Result<Self> {
        let explored = model.explore_up_to(tuning::STATES_OF_A_PICTURE, &Scope::all(), limits)?;
        Ok(Self { model, schematic: schematic(explored.graph()), explored: Some(explored) })
    }
}

impl View {
    /// Draws the neighbourhood of the state with this name, such as `Alarm.armed`, or just the component with
    /// this name. It may be given several times.
    pub fn around(mut self, state: impl Into<String>) -> Self {
        self.around.push(state.into());
        self
    }

    /// Draws up to this many states of each component, from 1 to 200.
    pub fn states(self, states: usize) -> Self {
        Self { states: Some(states), ..self }
    }

    /// Whether it names a state of the whole system, such as `count=2`, which only exploring can find.
    pub(in crate::report) fn is_of_composed_states(&self, subject: &Subject) -> bool {
        self.around.iter().any(|name| named_places(&subject.schematic, name).is_empty())
    }

    pub(in crate::report) fn draw(
        &self,
        subject: &Subject,
        scope: &Scope,
        medium: Medium,
        limits: &Limits,
    ) -> Result<Sheet> {
        if let Some(states) = self.states.filter(|states| !(1..=MOST_STATES).contains(states)) {
            return Err(Error::input(format!("a picture cannot have {}", counted(states, "state")))
                .with_help(format!("draw 1 to {MOST_STATES}, and choose which with {}", Setting::Around)));
        }
        let (mut subject, composed) = (subject, self.composed(subject, limits)?);
        let focus = match &composed {
            Some((composed, focus)) => {
                subject = composed;
                focus.clone()
            }
            None => self.around.iter().flat_map(|name| named_places(&subject.schematic, name)).collect(),
        };
        let Subject { model, schematic, explored } = subject;
        let whole = match explored {
            None => WHOLE_COMPONENT,
            Some(_) if focus.is_empty() => WHOLE_GRAPH,
            Some(_) => 0,
        };
        let room = self.states.map_or(Room { whole, part: 16, least: 6 }, |states| Room {
            whole: states,
            part: states,
            least: states,
        });
        let is_wanted = |&at: &usize| {
            focus.is_empty() || focus.iter().any(|it| schematic.components[at].places.contains(it))
        };
        let components = Vec::from_iter((0..schematic.components.len()).filter(is_wanted));
        let modalities = model.modalities_of(&schematic.guards, scope, limits)?;
        let painter = Painter {
            model,
            schematic,
            modalities: &modalities,
            marks: &Marks { focus, ..Marks::default() },
        };
        let groups = if self.around.is_empty() {
            painter.instances(&components)
        } else {
            components.iter().map(|&at| vec![at]).collect()
        };
        let mut sheet = painter.sheet(&groups, room, medium, limits)?;
        if matches!(explored, Some(Explored::Part(..))) {
            sheet.note += " The model has more states than were explored.";
        }
        Ok(sheet)
    }

    /// The states of the whole system, and those among them that the view names, if it is of such states.
    fn composed<'a>(
        &self,
        subject: &Subject<'a>,
        limits: &Limits,
    ) -> Result<Option<(Subject<'a>, Vec<usize>)>> {
        if !self.is_of_composed_states(subject) {
            return Ok(None);
        }
        let composed = Subject::explored(subject.model, Schematic::of_states, limits)?;
        let mut focus = Vec::new();
        for graph in composed.explored.iter().map(Explored::graph) {
            for name in &self.around {
                let state = composed_state(graph, name).ok_or_else(|| unknown_state(subject, graph, name))?;
                focus.push(state.index());
            }
        }
        Ok(Some((composed, focus)))
    }
}

/// Each state under its full name, and the initial state of each component under the name of that.
fn names(schematic: &Schematic) -> impl Iterator<Item = (String, usize)> {
    schematic.components.iter().flat_map(move |component| {
        let prefix = if component.name.is_empty() { String::new() } else { format!("{}.", component.name) };
        let states = component.places.clone().filter(move |&at| schematic.places[at].shape != Shape::Implied);
        let states = states.map(move |at| (format!("{prefix}{}", schematic.places[at].name), at));
        states.chain([(component.name.clone(), component.initial)]).filter(|(name, _)| !name.is_empty())
    })
}

/// The place called `name`, or one for each item of that list. Empty if one is missing.
fn named_places(schematic: &Schematic, name: &str) -> Vec<usize> {
    let name = normalise(name.trim());
    let find = |wanted: &str| names(schematic).find(|(own, _)| own == wanted).map(|(_, place)| place);
    find(&name).map(|place| vec![place]).or_else(|| split_list(&name).map(find).collect()).unwrap_or_default()
}

/// The state called `name`, or else the first that has all the parts of `name`.
fn composed_state(graph: &StateGraph, name: &str) -> Option<StateId> {
    let name = normalise(name.trim());
    let has_parts = |&state: &StateId| {
        let description = graph.describe(state);
        split_list(&name).all(|part| split_list(&description).any(|own| own == part))
    };
    graph.states().find(|&state| graph.describe(state) == name).or_else(|| graph.states().find(has_parts))
}

fn unknown_state(subject: &Subject, graph: &StateGraph, name: &str) -> Error {
    const SUGGESTED_FROM: usize = 10_000;
    let written = names(&subject.schematic).map(|(name, _)| name).take(SUGGESTED_FROM);
    let known = Vec::from_iter(
        written.chain(graph.states().take(SUGGESTED_FROM).map(|it| graph.describe(it).into())),
    );
    let help = match nearest(name, known.iter().flat_map(|name| split_list(name))) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("its initial state is `{}`", graph.describe(graph.initial())),
    };
    Error::input(format!("{} has no state `{name}`", graph.name())).with_help(help)
}

impl Painter<'_> {
    /// The `components` in groups that share a place in the picture, because there are many that come from the
    /// same lines. Those that the products lack come last in their group.
    fn instances(&self, components: &[usize]) -> Vec<Vec<usize>> {
        let (mut groups, mut positions) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for &at in components {
            let first_line =
                self.schematic.components[at].lines.first().map(|line| self.schematic.location(line.id));
            let position =
                first_line.map_or(groups.len(), |place| *positions.entry(place).or_insert(groups.len()));
            groups.resize(groups.len().max(position + 1), Vec::new());
            groups[position].push(at);
        }
        let arranged = |mut group: Vec<usize>| {
            if group.len() <= FEW_INSTANCES {
                return group.into_iter().map(|at| vec![at]).collect();
            }
            group.sort_by_key(|&at| {
                self.modalities[self.schematic.components[at].presence] == Modality::Prohibited
            });
            vec![group]
        };
        groups.into_iter().flat_map(arranged).collect()
    }

    /// These `groups` of components, as far as there is room for them.
    pub(super) fn sheet(
        &self,
        groups: &[Vec<usize>],
        room: Room,
        medium: Medium,
        limits: &Limits,
    ) -> Result<Sheet> {
        let components = &self.schematic.components;
        let mut sheet = Sheet { declarations: self.schematic.declarations.clone(), ..Sheet::default() };
        let mut spare = if medium == Medium::Page { MOST_FIGURES.saturating_sub(groups.len()) } else { 0 };
        let mut is_drawn = vec![false; components.len()];
        for group in groups.iter().take(MOST_FIGURES) {
            limits.check()?;
            let further = spare.min(group.len() - 1);
            spare -= further;
            let figures = group[..=further].iter().map(|&at| self.figure(at, room)).collect::<Result<_>>()?;
            let names = group.iter().map(|&at| components[at].name.clone()).collect();
            sheet.components.push(Instances { figures, names });
            group.iter().for_each(|&at| is_drawn[at] = true);
        }
        let undrawn = components.iter().zip(is_drawn).filter(|(_, is_drawn)| !is_drawn);
        let undrawn = listed(undrawn.map(|(component, _)| &component.name), 8);
        if !undrawn.is_empty() {
            sheet.note = format!("Not drawn: {undrawn}.");
        }
        Ok(sheet)
    }
}
