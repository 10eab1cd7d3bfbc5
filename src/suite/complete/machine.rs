//! A family as a Mealy machine with guards.
//!
//! Its states are where a product waits. An edge is a *stimulus*, which is an input or a plain action,
//! with its *response*: all the outputs up to the next quiescence. Each product that reaches a state has at
//! most one edge from it for a stimulus. If it has none, it refuses a plain action, and leaves an input open.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::determinise::{Link, Subsets};
use super::unsuitable::{Defect, Unsuitable};
use crate::features::bdd::Manager;
use crate::features::{Scope, Set, Space};
use crate::index::index;
use crate::model::walker::{FamilyExplorer, FamilyWalker};
use crate::model::{ActionId, ActionKind, Explorer, Model, StateGraph, StateId, TransitionId};
use crate::{Limit, Limits, Result, tuning};

index! {
    /// A state of the machine.
    pub(super) State
}

index! {
    /// A sequence of outputs. Equal sequences have the same index.
    pub(super) Response
}

/// Edges sort by their stimuli.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub stimulus: ActionId,
    pub response: Response,
    pub target: State,
    pub guard: Set,
}

/// What one stimulus does in two states, for the products of `guard`.
#[derive(Clone, Copy)]
pub(super) struct JointStep {
    pub stimulus: ActionId,
    /// One of the two states may have no edge.
    pub edges: [Option<Edge>; 2],
    pub guard: Set,
}

struct Waiting {
    /// A state of the model that stands for it in messages.
    name: StateId,
    reached: Set,
    /// Sorted.
    edges: Vec<Edge>,
}

pub(super) struct Machine {
    pub graph: StateGraph,
    /// The assignments that the suite is for: the scope, and perhaps some that are no products.
    pub products: Set,
    /// The outputs at the start, and the first state. The stimulus of each is `tau`.
    pub starts: Vec<Edge>,
    /// The stimuli whose absence a test can show: plain actions, and inputs if the system ignores those.
    pub refusable: Vec<ActionId>,
    /// The transitions that take a stimulus while an output is due. They are not part of the machine.
    pub races: Vec<TransitionId>,
    pub has_outputs: bool,
    ignores_inputs: bool,
    states: Vec<Waiting>,
    responses: Vec<Vec<ActionId>>,
}

impl Machine {
    /// Fails if a product of `scope` is no Mealy machine, or if a limit is reached.
    pub fn new(
        model: &Model,
        scope: &Scope,
        ignores_inputs: bool,
        space: &mut Space,
        limits: &Limits,
    ) -> Result<Self> {
        let explorer = with_all_actions(model, scope, limits)?;
        let has_outputs = model.mentions(ActionKind::Output);
        let mut machine = Self {
            graph: explorer.graph().clone(),
            products: Set::FALSE,
            starts: Vec::new(),
            refusable: Vec::new(),
            races: Vec::new(),
            has_outputs,
            // Only an output can show that an input was not ignored.
            ignores_inputs: ignores_inputs && has_outputs,
            states: Vec::new(),
            responses: Vec::new(),
        };
        let actions = (0..machine.graph.actions().len()).map(ActionId::new);
        machine.refusable = actions.filter(|&action| machine.is_refusable(action)).collect();

        let mut family = FamilyExplorer::with(explorer, space)?;
        let mut walker = family.walker(space);
        let subsets = Subsets::new(&mut walker, !machine.refusable.is_empty())?;
        machine.products = subsets.products;
        machine.races = races(&subsets, &mut walker)?;
        Builder {
            machine,
            subsets: &subsets,
            walker,
            states: HashMap::new(),
            responses: HashMap::new(),
            steps: 0,
        }
        .build()
    }

    pub fn states(&self) -> impl ExactSizeIterator<Item = State> + Clone + use<> {
        (0..self.states.len()).map(State::new)
    }

    /// How the user knows `state`.
    pub fn name(&self, state: State) -> String {
        self.graph.describe(self.states[state.index()].name).into()
    }

    /// The products that can wait in `state`. What is said about a state holds only for them.
    pub fn reached(&self, state: State) -> Set {
        self.states[state.index()].reached
    }

    pub fn edges(&self, state: State) -> &[Edge] {
        &self.states[state.index()].edges
    }

    pub fn kind(&self, action: ActionId) -> ActionKind {
        self.graph.action(action).kind()
    }

    pub fn outputs(&self, response: Response) -> &[ActionId] {
        &self.responses[response.index()]
    }

    /// The products that have no edge for `stimulus` in `state`.
    pub fn lacking(&self, state: State, stimulus: ActionId, bdd: &mut Manager) -> Result<Set> {
        lacking_all(with_key(self.edges(state), stimulus, |edge| edge.stimulus), bdd)
    }

    /// Whether a test can tell a state that has `edge` from one that has no edge for its stimulus.
    pub fn differs_from_refusal(&self, edge: Edge) -> bool {
        self.kind(edge.stimulus) == ActionKind::Plain
            || self.ignores_inputs && !self.outputs(edge.response).is_empty()
    }

    /// Whether a test can see a difference between the two sides of `step`.
    pub fn tells_apart(&self, step: &JointStep) -> bool {
        match step.edges {
            [Some(one), Some(other)] => one.response != other.response,
            [Some(only), None] | [None, Some(only)] => self.differs_from_refusal(only),
            [None, None] => false,
        }
    }

    /// What the stimuli that one of two states accepts do in both.
    pub fn joint_steps(&self, states: [State; 2], bdd: &mut Manager) -> Result<Vec<JointStep>> {
        let mut rests = states.map(|state| self.edges(state));
        let mut steps = Vec::with_capacity(rests[0].len());
        while let Some(stimulus) = rests.iter().filter_map(|rest| Some(rest.first()?.stimulus)).min() {
            let [ones, others] = rests.map(|rest| leading(rest, stimulus, |edge| edge.stimulus));
            rests = [&rests[0][ones.len()..], &rests[1][others.len()..]];
            let mut add = |edges, guard| {
                if guard != Set::FALSE {
                    steps.push(JointStep { stimulus, edges, guard });
                }
            };
            let lacking = [lacking_all(ones, bdd)?, lacking_all(others, bdd)?];
            for &one in ones {
                for &other in others {
                    add([Some(one), Some(other)], bdd.and(one.guard, other.guard)?);
                }
                add([Some(one), None], bdd.and(one.guard, lacking[1])?);
            }
            for &other in others {
                add([None, Some(other)], bdd.and(lacking[0], other.guard)?);
            }
        }
        Ok(steps)
    }

    fn is_refusable(&self, action: ActionId) -> bool {
        match self.kind(action) {
            ActionKind::Plain => true,
            ActionKind::Input => self.ignores_inputs,
            ActionKind::Output | ActionKind::Internal => false,
        }
    }
}

/// The products that have none of `edges`.
fn lacking_all(edges: &[Edge], bdd: &mut Manager) -> Result<Set> {
    edges.iter().try_fold(Set::TRUE, |lacking, edge| bdd.and(lacking, !edge.guard))
}

/// Those of `items` that have this `key`, by which they are sorted.
pub(super) fn with_key<T, K: Ord>(items: &[T], key: K, key_of: impl Fn(&T) -> K) -> &[T] {
    leading(&items[items.partition_point(|item| key_of(item) < key)..], key, key_of)
}

/// The first of `items`, for as long as they have this `key`.
fn leading<T, K: Eq>(items: &[T], key: K, key_of: impl Fn(&T) -> K) -> &[T] {
    &items[..items.iter().take_while(|item| key_of(item) == key).count()]
}

/// An explorer of the whole graph for `scope`. It also has the actions that the model names, or that
/// only other products take, since a system may have one of those by mistake.
fn with_all_actions<'m>(model: &Model, scope: &Scope, limits: &Limits) -> Result<Explorer<'m>> {
    // The usual limit on states would let a model fill the memory that is far too large for a complete suite.
    let most_states = limits.states_of_a_small_model * tuning::GROWTH_OF_THE_SECOND_BUDGET;
    let graph = model.state_graph(scope, &limits.with_default_max_states(most_states))?;
    let mut explorer = Explorer::of_graph(graph, limits);
    let family = model.explore_up_to(limits.states_of_a_small_model, &Scope::all(), limits)?;
    for action in family.graph().actions().iter().chain(&model.example_actions()) {
        explorer.add_action(action);
    }
    Ok(explorer)
}

/// One transition for each line of the model that takes a stimulus while an output is due.
fn races(subsets: &Subsets, walker: &mut FamilyWalker) -> Result<Vec<TransitionId>> {
    let (graph, space) = (walker.explorer.graph(), &mut *walker.reading.space);
    let (mut races, mut origins) = (Vec::new(), BTreeSet::new());
    for subset in &subsets.subsets {
        for &(action, products) in &subset.racing {
            let products = space.and(products, subset.reached)?;
            for step in subset.states.iter().flat_map(|&state| graph.labelled(state, action)) {
                let guard = space.function(graph.guard(step))?;
                if space.meet(products, guard)? && origins.insert(graph.origins(step.id).next()) {
                    races.push(step.id);
                }
            }
        }
    }
    Ok(races)
}

/// Joins each stimulus with the outputs after it.
struct Builder<'a, 'w, 'm, 's> {
    machine: Machine,
    subsets: &'a Subsets,
    walker: FamilyWalker<'w, 'm, 's>,
    /// By the position of a subset in which some product waits.
    states: HashMap<usize, State>,
    responses: HashMap<Vec<ActionId>, Response>,
    /// The actions of all edges so far.
    steps: usize,
}

impl Builder<'_, '_, '_, '_> {
    fn build(mut self) -> Result<Machine> {
        let (subsets, mut waiting) = (self.subsets, Vec::new());
        for (at, subset) in subsets.subsets.iter().enumerate() {
            let space = &mut *self.walker.reading.space;
            let reached = space.bdd.all(vec![subset.reached, subset.waiting, subsets.products])?;
            if reached != Set::FALSE {
                let is_stable =
                    |&&state: &&StateId| self.machine.graph.labelled(state, ActionId::TAU).next().is_none();
                let name = *subset.states.iter().find(is_stable).unwrap_or(&subset.states[0]);
                self.states.insert(at, State::new(waiting.len()));
                self.machine.states.push(Waiting { name, reached, edges: Vec::new() });
                waiting.push(subset);
            }
        }
        Limit::CompleteStates.check(waiting.len())?;
        self.machine.starts = self.edges(&subsets.starts, subsets.products)?;
        for (at, subset) in waiting.into_iter().enumerate() {
            self.machine.states[at].edges = self.edges(&subset.links, self.machine.states[at].reached)?;
        }
        Ok(self.machine)
    }

    fn response(&mut self, outputs: &[ActionId]) -> Response {
        *self.responses.entry(outputs.to_vec()).or_insert_with_key(|outputs| {
            self.machine.responses.push(outputs.clone());
            Response::new(self.machine.responses.len() - 1)
        })
    }

    fn is_output(&self, link: &Link) -> bool {
        self.machine.kind(link.action) == ActionKind::Output
    }

    /// The edges of `products` that begin with a stimulus among `links`.
    fn edges(&mut self, links: &[Link], products: Set) -> Result<Vec<Edge>> {
        let mut edges = Vec::new();
        for link in links {
            if !self.is_output(link) {
                self.follow_outputs(*link, products, &mut edges)?;
            }
        }
        edges.sort_unstable();
        Ok(edges)
    }

    /// Adds an edge for each way in which outputs lead some of `products` from `first` to quiescence.
    fn follow_outputs(&mut self, first: Link, products: Set, edges: &mut Vec<Edge>) -> Result<()> {
        // Each link has the guard of its whole path, and comes with the length of the path before it.
        let (mut stack, mut path) = (vec![(first, 0)], Vec::new());
        while let Some((link, length)) = stack.pop() {
            if !self.walker.reading.space.bdd.meet(link.guard, products)? {
                continue;
            }
            path.truncate(length);
            path.push(link.action);
            if length > self.subsets.subsets.len() {
                self.refuse_cycle(link, products)?;
                continue;
            }
            let subset = &self.subsets.subsets[link.target];
            for next in &subset.links {
                if self.is_output(next) {
                    let guard = self.walker.reading.space.and(link.guard, next.guard)?;
                    stack.push((Link { guard, ..*next }, length + 1));
                }
            }
            let space = &mut *self.walker.reading.space;
            let guard = space.and(link.guard, subset.waiting)?;
            if space.bdd.meet(guard, products)? {
                Limit::CompleteSteps.spend(&mut self.steps, path.len())?;
                self.walker.explorer.limits().tick(edges.len())?;
                let response = self.response(&path[1..]);
                edges.push(Edge {
                    stimulus: first.action,
                    response,
                    target: self.states[&link.target],
                    guard,
                });
            }
        }
        Ok(())
    }

    /// Fails if one of `products` takes `link`, which is on a cycle of outputs.
    fn refuse_cycle(&mut self, link: Link, products: Set) -> Result<()> {
        let space = &mut *self.walker.reading.space;
        let looping = space.and(link.guard, products)?;
        for next in &self.subsets.subsets[link.target].links {
            let products = space.and(looping, next.guard)?;
            if !space.is_empty(products)? {
                let found =
                    Unsuitable { defect: Defect::EndlessOutput(next.action), subset: link.target, products };
                return Err(found.error(self.subsets, products, &mut self.walker)?);
            }
        }
        Ok(())
    }
}
