//! A model as guarded commands over a fixed list of slots. In this form, the steps of all states can be
//! worked out at once, as relations between sets of states.
//!
//! The commands must give just the steps that the explorer finds, with absent components in their initial
//! states. Each path that is found with them is [replayed](super::ReplayedPath) on the description.

use hashbrown::HashMap;

use super::compose::{Operator, Phase, Term};
use super::hide::Hiding;
use super::system::Behaviour;
use super::{Action, Model, OriginId, StateGraph};
use crate::features::{Expr, Scope};
use crate::{Limits, Result, tuning};

/// A description that can be written as commands.
pub(crate) trait AsCommands {
    /// Of a wide range, a slot has only `near_values` values.
    fn commands(&self, near_values: usize, limits: &Limits) -> Result<Commands>;

    /// How the description spells the state in which the slots have these `values`.
    fn state_with(&self, values: &[i64]) -> Vec<u64>;
}

#[derive(Clone, Debug)]
pub(crate) struct Commands {
    /// A network has its variables, and then its components. A list of states has one slot, for their numbers.
    pub slots: Vec<Slot>,
    pub events: Vec<Event>,
    /// Where a run may end.
    pub is_final: Term,
    /// Where a written transition leaves the state, although no event may offer it.
    pub is_waiting: Term,
    /// By origin, as far as it is known: where its component is in the state that it leaves.
    pub sources: Vec<Term>,
    /// The graph whose states the one slot numbers, if the model has no commands of its own.
    pub graph: Option<StateGraph>,
    /// The values of the slots that properties read, if those are not the slots of the commands.
    pub observed: Option<Vec<Term>>,
    /// False if two lists of values may stand for one state, so that states and steps cannot be counted.
    pub has_distinct_states: bool,
    /// Whether the slots are in a good order already, so that mainly the features need their places. Steps that
    /// involve all slots then tell nothing. The first slot stays first, so that the events which read it are tried
    /// in their order.
    pub is_ordered: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// Slots of two models that have one name are likely to have the same values.
    pub name: String,
    /// In ascending order.
    pub values: Vec<i64>,
    pub initial: i64,
    /// Whether the slot's range is too wide to list, so that `values` are just those near `initial`.
    pub is_partial: bool,
    /// Whether its values just number the cases found in the right model. A faulty model may then need more values.
    pub may_grow: bool,
}

/// Steps with one action. In each step, one command of every part runs, in the order of the parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Event {
    pub action: Action,
    /// The action before any of it was hidden, by the model or by the user.
    pub unhidden: Action,
    /// What must hold besides the commands' conditions.
    pub condition: Term,
    pub parts: Vec<Vec<Command>>,
    /// For each of these bits, some command of a step has it among its marks. If there are any, no part reads or
    /// writes what another assigns.
    pub needed: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Command {
    /// The guard as it is written. A state graph has a transition even where this is false.
    pub guard: Expr,
    /// It reads the state before the step. If it goes wrong, the model has an error, whatever the other parts do.
    pub condition: Term,
    /// Each list assigns its values at once, and sees what earlier lists and parts have assigned. A value that
    /// its slot cannot have is an error.
    pub assignments: Vec<Vec<(usize, Term)>>,
    /// A slot that gets a value only after all parts have run. No other part writes it.
    pub target: Option<(usize, i64)>,
    /// The written transitions that it stands for.
    pub origins: Vec<OriginId>,
    /// The component that moves, if there are components.
    pub component: Option<usize>,
    /// Which part of its transition it is, if that is an input with a reply.
    pub phase: Phase,
    /// See [`Event::needed`].
    pub marks: u32,
}

impl Slot {
    /// How many bits tell its values apart.
    pub fn bits(&self) -> usize {
        self.values.len().next_power_of_two().trailing_zeros() as usize
    }

    /// Adds values that only a faulty model takes, if it may need any.
    pub fn add_spare_values(&mut self) {
        if self.may_grow {
            let count = (2 * self.values.len() + tuning::FEWEST_SPARE_VALUES).next_power_of_two();
            self.values = (0..count as i64).collect();
        }
    }
}

impl Command {
    /// A command that changes nothing.
    pub fn when(condition: Term) -> Self {
        let (assignments, origins) = Default::default();
        Self {
            guard: Expr::True,
            condition,
            assignments,
            target: None,
            origins,
            component: None,
            phase: Phase::Whole,
            marks: 0,
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        std::iter::once(&self.condition).chain(self.assignments.iter().flatten().map(|(_, value)| value))
    }

    /// The slots that it may change, repeats included.
    pub fn writes(&self) -> impl Iterator<Item = usize> {
        self.assignments.iter().flatten().map(|&(slot, _)| slot).chain(self.target.map(|(slot, _)| slot))
    }
}

impl Event {
    pub fn new(action: Action, parts: Vec<Vec<Command>>) -> Self {
        Self { unhidden: action.clone(), action, condition: Term::TRUE, parts, needed: 0 }
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.parts.iter().flatten()
    }
}

impl Term {
    /// Whether `slot` has `value`.
    pub fn slot_is(slot: usize, value: i64) -> Self {
        Self::binary(Operator::Equal, Self::Variable(slot), Self::Value(value))
    }

    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(Vec::from_iter(terms), Self::or).map_or(Self::FALSE, Self::folded)
    }

    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(Vec::from_iter(terms), Self::and).map_or(Self::TRUE, Self::folded)
    }
}

impl Model {
    /// The model as commands. Of a wide range, a slot has only `near_values` values. A model that has no
    /// commands of its own is explored, for the products in `scope`.
    pub(crate) fn commands(&self, near_values: usize, scope: &Scope, limits: &Limits) -> Result<Commands> {
        let Some(description) = self.as_commands() else {
            return Ok(Commands::of_graph(self.state_graph(scope, limits)?));
        };
        let mut commands = description.commands(near_values, limits)?;
        for event in &mut commands.events {
            event.action = self.after_hiding(event.action.clone());
        }
        Ok(commands)
    }

    /// What is left of an `action` of the description, after what the user hides.
    pub(crate) fn after_hiding(&self, action: Action) -> Action {
        match &self.behaviour {
            Behaviour::Flat(_) => action,
            Behaviour::Described(it) => Hiding::after_all(&it.hidings, action),
        }
    }

    /// Whether [`Self::commands`] needs no exploring, so that sets of states may get further than a search.
    pub(crate) fn has_commands(&self) -> bool {
        self.as_commands().is_some()
    }

    pub(crate) fn as_commands(&self) -> Option<&dyn AsCommands> {
        self.description().filter(|_| !self.is_flat())?.as_commands()
    }
}

impl Commands {
    pub fn new(slots: Vec<Slot>, events: Vec<Event>, is_final: Term) -> Self {
        let (sources, graph, observed) = Default::default();
        Self {
            slots,
            events,
            is_final,
            is_waiting: Term::FALSE,
            sources,
            graph,
            observed,
            has_distinct_states: true,
            is_ordered: false,
        }
    }

    /// The `term` of a property, over the slots of the commands.
    pub fn observing(&self, term: &Term) -> Term {
        let Some(observed) = &self.observed else { return term.clone() };
        match term {
            Term::Variable(slot) => observed[*slot].clone(),
            Term::Binary(operator, parts) => {
                Term::Binary(*operator, parts.each_ref().map(|it| self.observing(it)).into())
            }
            Term::Choice(parts) => Term::Choice(parts.each_ref().map(|it| self.observing(it)).into()),
            // Only networks have arrays.
            Term::Value(_) | Term::Guard(_) | Term::Element(_) | Term::Index(_) => term.clone(),
        }
    }

    fn of_graph(graph: StateGraph) -> Self {
        let (mut events, mut positions) = (Vec::new(), HashMap::new());
        for transition in graph.transitions() {
            let (action, unhidden) = (graph.action(transition.action), graph.unhidden_action(transition.id));
            let at = *positions.entry((action, unhidden)).or_insert_with(|| {
                events.push(Event {
                    unhidden: unhidden.clone(),
                    ..Event::new(action.clone(), vec![Vec::new()])
                });
                events.len() - 1
            });
            events[at].parts[0].push(Command {
                guard: graph.guard(transition).clone(),
                target: Some((0, transition.target.0.into())),
                origins: graph.origins(transition.id).collect(),
                ..Command::when(Term::slot_is(0, transition.source.0.into()))
            });
        }
        drop(positions);
        let slot = Slot {
            name: "state".into(),
            values: (0..graph.states().len() as i64).collect(),
            initial: graph.initial().0.into(),
            is_partial: false,
            may_grow: false,
        };
        let finals =
            graph.final_states().map(|(state, when)| Term::slot_is(0, state.0.into()).and(Term::guard(when)));
        let is_final = Term::any(finals);
        Self { graph: Some(graph), ..Self::new(vec![slot], events, is_final) }
    }
}
