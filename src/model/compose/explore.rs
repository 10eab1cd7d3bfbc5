//! The search for the states that some product in a scope can reach.
//!
//! Knowing *that* a state is reachable takes one path to it, which is far cheaper than knowing
//! all of `R(s)`. So a first pass keeps only the products of the first path to each state. The
//! exact fixpoint runs only if that leaves the target of some transition in doubt.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::finish::{Graph, Joint};
use super::steps::{Part, Steps, Visitor};
use super::{Network, States};
use crate::features::{FeatureModel, Scope, Set, Space};
use crate::model::{Model, ModelBuilder, OriginId, StateId};
use crate::{Error, Limit, Limits, Location, Result};

/// Unless `--max-states` is given, at most this many states are explored of unbounded data, or in part.
const UNBOUNDED_STATES: usize = 200_000;
/// Exploring for coverage goes on this far, so that a small model is whole and its tours short.
const AMPLE_STATES: usize = 2_000;
/// Transitions are limited too: to this many for each state that may be stored.
const TRANSITIONS_PER_STATE: usize = 4;

/// The target of a step that goes wrong, which is an error only if some product can take it.
pub(super) const FAULT: StateId = StateId(u32::MAX);

/// How far a network is explored. Only one with no guards over features can do with less than all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Reaching the limit on states is an error.
    Whole,
    /// Up to that limit.
    Limit,
    /// Up to that limit, or until every written transition has occurred.
    Coverage,
}

impl Model {
    /// Explores its components, if that is still to do, under `features` and for the products in `scope`.
    /// The result says nothing of other products.
    pub(crate) fn compose(
        mut self,
        features: Option<&Arc<FeatureModel>>,
        scope: &Scope,
        limits: &Limits,
    ) -> Result<Self> {
        let Some(network) = self.uncomposed.take() else { return Ok(self) };
        let mut builder = ModelBuilder::empty(&self.name);
        (builder.features, builder.warnings) = (features.cloned(), self.warnings);
        builder.start_was_given = self.start_was_given;
        let written_actions = network.actions();
        let composed = network.compile(builder, scope, limits, Extent::Whole);
        Ok(Self { written_actions, ..composed.map_err(|error| error.at(Location::whole(self.name)))? })
    }
}

impl Network {
    /// Compiles the network into `builder`, which holds its feature model if there is one.
    pub fn compile(
        mut self,
        builder: ModelBuilder,
        scope: &Scope,
        limits: &Limits,
        extent: Extent,
    ) -> Result<Model> {
        let partial = extent != Extent::Whole;
        let mut limits = limits.clone();
        let is_unbounded = self.bound_variables();
        if is_unbounded || partial {
            limits = limits.with_default_max_states(UNBOUNDED_STATES);
        }
        let (features, is_declared) = self.feature_model(&builder)?;
        let mut search = Search::new(&self, builder, &features, scope, &limits)?;
        search.may_stop_early = extent == Extent::Coverage;
        let mut outcome = search.run(false);
        if outcome.is_ok() && search.is_in_doubt() {
            outcome = search.run(true);
        }
        let unfinished = match outcome {
            Ok(()) => None,
            Err(Stop::Fault(at, products)) => return Err(search.fault(at, products, &features)?),
            Err(Stop::Full(limit)) if is_unbounded => Some(limit.with_help(
                "the model's data may be unbounded: bound it with a guard, or raise --max-states",
            )),
            Err(Stop::Full(limit)) if partial => Some(limit),
            Err(Stop::Full(error) | Stop::Failed(error)) => return Err(error),
        };
        if let Some(limit) = unfinished.as_ref().filter(|_| !partial) {
            return Err(limit.clone());
        }
        let mut model = search.graph.into_model(&self, &features, unfinished)?;
        model.declares_features = is_declared;
        Ok(model)
    }
}

enum Stop {
    /// These products can take the transition at this position, which goes wrong.
    Fault(usize, Set),
    /// There are too many states, but what was found is sound.
    Full(Error),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

struct Search<'a> {
    network: &'a Network,
    limits: &'a Limits,
    space: Space<'a>,
    graph: Graph,
    /// Each state with its first word, which is all of it in most models.
    index: HashTable<(u64, StateId)>,
    hasher: DefaultHashBuilder,
    /// Joints by their parts and their arguments, or by their rule if they have nothing else.
    joints: HashMap<Vec<Part>, HashMap<Vec<i64>, u32>>,
    lone_joints: Vec<Option<u32>>,
    /// The products that have each component.
    presences: Vec<Set>,
    /// Each joint's guard.
    guards: Vec<Set>,
    faults: HashMap<usize, Error>,
    unseen: hashbrown::HashSet<OriginId>,
    may_stop_early: bool,
    /// Room for the state that is being made, packed and unpacked.
    next: (Vec<u64>, Vec<i64>),
}

/// Adds the steps of one state to the search.
struct Expansion<'a, 'b> {
    search: &'a mut Search<'b>,
    source: StateId,
    slots: &'a [i64],
}

impl Visitor for Expansion<'_, '_> {
    #[inline]
    fn step(&mut self, parts: &[Part], arguments: Result<&[i64]>) -> Result<()> {
        self.search.add(self.source, self.slots, parts, arguments)
    }

    fn narrow(&mut self, products: Set, part: Part) -> Result<Option<Set>> {
        let Search { network, presences, space, .. } = self.search;
        let allowed = match part {
            Part::Takes(rule) => presences[network.rules[rule].component],
            Part::Absent(component) => !presences[component],
        };
        if allowed == Set::TRUE {
            return Ok(Some(products));
        }
        let products = space.and(products, allowed);
        Ok(space.meet(products, space.scope())?.then_some(products))
    }
}

impl<'a> Search<'a> {
    fn new(
        network: &'a Network,
        builder: ModelBuilder,
        features: &'a FeatureModel,
        scope: &Scope,
        limits: &'a Limits,
    ) -> Result<Self> {
        let guards = network.written.iter().flat_map(|(_, written)| [&written.presence, &written.guard]);
        let mut space = Space::new(features, scope, guards, limits)?;
        let mut presences = vec![Set::TRUE; network.components.len()];
        for rules in network.rules.chunk_by(|a, b| a.component == b.component) {
            presences[rules[0].component] = space.function(&network.components[rules[0].component].presence);
        }
        let mut search = Self {
            network,
            limits,
            presences,
            space,
            graph: Graph::new(builder, States::new(network)),
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            joints: HashMap::new(),
            lone_joints: vec![None; network.rules.len()],
            guards: Vec::new(),
            faults: HashMap::new(),
            unseen: (0..network.written.len()).map(OriginId::new).collect(),
            may_stop_early: false,
            next: Default::default(),
        };
        search.next.0 = search.graph.states.initial();
        search.intern_next();
        search.graph.reached[0] = Set::TRUE;
        Ok(search)
    }

    fn is_in_doubt(&self) -> bool {
        !self.faults.is_empty() || self.graph.reached.contains(&Set::FALSE)
    }

    /// Spreads products along transitions: all of them if `exact`, else just to new states.
    fn run(&mut self, exact: bool) -> Result<(), Stop> {
        let mut steps = Steps::new(self.network);
        let mut waits: Vec<_> = self.graph.reached.iter().map(|&products| products != Set::FALSE).collect();
        let mut queue: VecDeque<_> = (0..waits.len()).filter(|&at| waits[at]).map(StateId::new).collect();
        let mut visits = 0;
        while let Some(state) = queue.pop_front() {
            visits += 1;
            self.limits.tick(visits)?;
            let transitions = self.transitions_of(state, &mut steps)?;
            waits.resize(self.graph.reached.len(), false);
            waits[state.index()] = false;
            for at in transitions {
                let target = self.graph.steps[at].target;
                if self.spread(state, at, exact)? && !std::mem::replace(&mut waits[target.index()], true) {
                    queue.push_back(target);
                }
            }
        }
        Ok(self.space.bdd.check()?)
    }

    /// Lets the products of `source` take a transition, and says whether its target gained any.
    #[inline]
    fn spread(&mut self, source: StateId, at: usize, exact: bool) -> Result<bool, Stop> {
        let step = self.graph.steps[at];
        let before = self.graph.reached.get(step.target.index()).copied().unwrap_or(Set::FALSE);
        if before != Set::FALSE && !exact {
            return Ok(false);
        }
        let arriving = self.space.and(self.graph.reached[source.index()], self.guards[step.joint as usize]);
        if before == Set::FALSE && !self.space.meet(arriving, self.space.scope())? {
            return Ok(false);
        }
        if step.target == FAULT {
            return Err(Stop::Fault(at, self.space.and(arriving, self.space.scope())));
        }
        let after = self.space.or(before, arriving);
        self.graph.reached[step.target.index()] = after;
        Ok(after != before)
    }

    fn transitions_of(&mut self, state: StateId, steps: &mut Steps) -> Result<Range<usize>, Stop> {
        if let Some(known) = &self.graph.spans[state.index()] {
            return Ok(known.start as usize..known.end as usize);
        }
        self.check_room().map_err(Stop::Full)?;
        let (first, slots) = (self.graph.steps.len(), Vec::from_iter(self.graph.states.slots(state)));
        steps.visit(&slots, &mut Expansion { search: self, source: state, slots: &slots })?;
        let end = self.graph.steps.len();
        if first == end {
            self.graph.blocked.extend(steps.waiting().find_map(|rule| Some((state, rule.origin?))));
        }
        self.graph.spans[state.index()] = Some(first as u32..end as u32);
        Ok(first..end)
    }

    fn check_room(&self) -> Result<()> {
        let states = self.graph.reached.len();
        if self.may_stop_early && self.unseen.is_empty() && states > AMPLE_STATES {
            return Err(Limit::MaxStates
                .reached()
                .with_message("the model was explored only as far as coverage needs"));
        }
        let most = Limits::default().max_states.max(self.limits.max_states) * TRANSITIONS_PER_STATE;
        if self.graph.steps.len() > most.min(u32::MAX as usize / 2) {
            let error = Limit::MaxStates
                .reached()
                .with_message(format!("the model has more than {most} transitions"));
            return Err(error.with_help("give variables smaller ranges, or raise --max-states"));
        }
        self.limits
            .check_states(states)
            .map_err(|error| error.with_help("give variables smaller ranges, or raise --max-states"))
    }

    fn add(
        &mut self,
        source: StateId,
        slots: &[i64],
        parts: &[Part],
        arguments: Result<&[i64]>,
    ) -> Result<()> {
        self.limits.tick(self.graph.steps.len())?;
        let joint = self.joint(parts, arguments.as_ref().map_or(&[], |arguments| arguments))?;
        let made = arguments.map_err(|fault| self.network.at_part(parts[0], fault));
        let target = match made.and_then(|_| self.make_next(source, slots, parts)) {
            Ok(()) => self.intern_next(),
            Err(fault) => {
                self.faults.insert(self.graph.steps.len(), fault);
                FAULT
            }
        };
        self.graph.steps.push(super::finish::Step { source, joint, target });
        Ok(())
    }

    fn joint(&mut self, parts: &[Part], arguments: &[i64]) -> Result<u32> {
        let known = match (parts, arguments) {
            (&[Part::Takes(rule)], []) => self.lone_joints[rule],
            _ => self.joints.get(parts).and_then(|by_arguments| by_arguments.get(arguments)).copied(),
        };
        if let Some(known) = known {
            return Ok(known);
        }
        Limit::JointActions.check(self.guards.len() + 1)?;
        let (joint, new) = (Joint::new(self.network, parts, arguments), self.guards.len() as u32);
        self.guards.push(self.space.function(&joint.guard));
        joint.origins.iter().for_each(|origin| _ = self.unseen.remove(origin));
        self.graph.joints.push(joint);
        match (parts, arguments) {
            (&[Part::Takes(rule)], []) => self.lone_joints[rule] = Some(new),
            _ => _ = self.joints.entry(parts.into()).or_default().insert(arguments.into(), new),
        }
        Ok(new)
    }

    /// Moves each part to its target, and runs its updates.
    fn make_next(&mut self, source: StateId, slots: &[i64], parts: &[Part]) -> Result<()> {
        let (network, states, (packed, values)) = (self.network, &self.graph.states, &mut self.next);
        packed.copy_from_slice(states.packed(source));
        values.clear();
        for &part in parts {
            let Part::Takes(rule) = part else { continue };
            let rule = &network.rules[rule];
            states.set(packed, network.variables.len() + rule.component, rule.target as i64);
            for (variable, term) in &rule.updates {
                if values.is_empty() {
                    values.extend(slots);
                }
                let value = term.evaluate(values).and_then(|value| network.within_range(*variable, value));
                values[*variable] = value.map_err(|fault| network.at_part(part, fault))?;
                states.set(packed, *variable, values[*variable]);
            }
        }
        Ok(())
    }

    fn intern_next(&mut self) -> StateId {
        let (graph, packed, hasher) = (&mut self.graph, &self.next.0[..], &self.hasher);
        let hash = |packed: &[u64]| match packed {
            [word] => hasher.hash_one(word),
            _ => hasher.hash_one(packed),
        };
        let is_same = |&(first, state): &(u64, StateId)| {
            first == packed[0] && (packed.len() == 1 || graph.states.packed(state) == packed)
        };
        if let Some(&(_, known)) = self.index.find(hash(packed), is_same) {
            return known;
        }
        let new = graph.add_state(packed);
        self.index.insert_unique(hash(packed), (packed[0], new), |known| hash(graph.states.packed(known.1)));
        new
    }

    /// The error of the transition at `at`, with a product and a way for it to get there.
    fn fault(mut self, at: usize, products: Set, features: &FeatureModel) -> Result<Error> {
        let (fault, product) = (self.faults[&at].clone(), self.space.pick(products)?);
        let Some(product) = product else { return Ok(fault) };
        Ok(self.graph.into_model(self.network, features, None)?.explain(&fault, at, &product))
    }
}
