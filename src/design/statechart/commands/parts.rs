//! The states of each part.
//!
//! A step has a *lead*: the trunk, and perhaps one leaf, which is the only one whose transitions may lead out of it.
//! The machine runs each lead with all other leaves hidden, and the [scenarios](super::scenarios) add what those do.
//!
//! A part's states are all that these steps lead to in any company, which may be more than the machine reaches.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::super::VertexId;
use super::super::focus::Focus;
use super::super::machine::Machine;
use super::super::partition::{Nesting, Partition, TRUNK};
use super::super::situation::Situation;
use super::events::Listeners;
use super::scenarios::{Cause, Scenario};
use crate::model::Action;
use crate::{Limit, Limits, Result, tuning};

/// What a situation has of one part. What is remembered of a vertex belongs to that vertex's part.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct PartState {
    pub situation: Situation,
    /// Whether the part is a leaf of an active state.
    is_entered: bool,
}

impl PartState {
    /// The state of `part` in `at`, which must show the trunk too.
    pub fn new(at: &Situation, part: usize, partition: &Partition) -> Self {
        let is_own = |vertex: VertexId| partition.part_of(vertex) == part;
        let situation = Situation {
            active: at.active.iter().copied().filter(|&vertex| is_own(vertex)).collect(),
            memory: at.memory.iter().copied().filter(|&(_, inner)| is_own(inner)).collect(),
        };
        Self { situation, is_entered: part != TRUNK && at.active.contains(&partition.regions[part].owner) }
    }
}

/// Where a scenario starts.
#[derive(Clone)]
pub(super) struct Lead {
    /// The trunk, if no leaf leads.
    pub leaf: usize,
    /// The states of the trunk and of that leaf.
    pub sources: [usize; 2],
    pub at: Situation,
}

pub(super) struct Parts<'a> {
    pub nesting: &'a Nesting<'a>,
    pub machine: &'a Machine,
    pub partition: &'a Partition,
    pub listeners: Listeners<'a>,
    pub outputs: &'a [String],
    limits: &'a Limits,
    /// By part. The first is the initial one.
    pub states: Vec<Vec<PartState>>,
    positions: Vec<HashMap<PartState, usize>>,
    pub scenarios: Vec<Scenario<'a>>,
    move_count: usize,
    /// The leaves that depend on others in a way that joints cannot express. If there are any, the joints are wrong.
    pub entangled: BTreeSet<usize>,
}

impl<'a> Parts<'a> {
    /// Knows just the `initial` situation, or else the ways to start. `outputs` are the chart's.
    pub fn new(
        nesting: &'a Nesting<'a>,
        partition: &'a Partition,
        initial: Option<&Situation>,
        outputs: &'a [String],
        limits: &'a Limits,
    ) -> Result<Self> {
        let mut parts = Self {
            nesting,
            machine: nesting.machine,
            partition,
            listeners: Listeners::new(nesting.machine, partition),
            outputs,
            limits,
            states: vec![Vec::new(); partition.len()],
            positions: vec![HashMap::new(); partition.len()],
            scenarios: Vec::new(),
            move_count: 0,
            entangled: BTreeSet::new(),
        };
        for part in 0..partition.len() {
            parts.state_in(initial.unwrap_or(&Situation::default()), part)?;
        }
        if initial.is_none() {
            let lead = parts.lead(0, TRUNK, 0);
            for run in parts.machine.start(parts.focus(TRUNK, TRUNK))? {
                parts.add_scenario(&lead, &Action::new("tau"), Cause::Start, &run, &[])?;
            }
            parts.follow_all()?;
        }
        Ok(parts)
    }

    /// Takes in the `states` of each part of another machine, and says whether they keep their positions. They do if
    /// both start alike.
    pub fn add_states(&mut self, states: &[Vec<PartState>]) -> Result<bool> {
        for (part, states) in states.iter().enumerate() {
            for (position, state) in states.iter().enumerate() {
                if self.position_of(state.clone(), part)? != position {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    pub fn into_states(self) -> Vec<Vec<PartState>> {
        self.states
    }

    /// Finds all states and steps, unless some leaves turn out to be entangled.
    pub fn explore(&mut self) -> Result<()> {
        // By the trunk's state and by part: from how many of that part's states it has led.
        let mut led = Vec::<Vec<usize>>::new();
        let count = |parts: &Self| parts.states.iter().map(Vec::len).sum::<usize>();
        let mut known = 0;
        while known < count(self) && self.entangled.is_empty() {
            known = count(self);
            let mut trunk = 0;
            while trunk < self.states[TRUNK].len() {
                if trunk == led.len() {
                    led.push(vec![0; self.partition.len()]);
                    self.lead_from(&self.lead(trunk, TRUNK, trunk))?;
                }
                for leaf in self.partition.leaves() {
                    while let Some(state) = self.next_state(trunk, leaf, &mut led[trunk][leaf]) {
                        self.lead_from(&self.lead(trunk, leaf, state))?;
                    }
                }
                trunk += 1;
            }
            self.follow_all()?;
        }
        Ok(())
    }

    pub fn focus(&self, lead: usize, follower: usize) -> Focus<'a> {
        Focus { parts: Some((self.partition, [lead, follower])), ..Focus::ALL }
    }

    /// Counts the work for this many runs or moves.
    pub fn spend(&mut self, runs: usize) -> Result<()> {
        Limit::ChartMoves.spend(&mut self.move_count, runs)?;
        self.limits.spend(runs * tuning::STEPS_OF_A_RUN_OF_A_CHART)
    }

    /// The position of the state that `part` has in `at`, which must show the trunk too.
    pub fn state_in(&mut self, at: &Situation, part: usize) -> Result<usize> {
        self.position_of(PartState::new(at, part, self.partition), part)
    }

    fn position_of(&mut self, state: PartState, part: usize) -> Result<usize> {
        let states = &mut self.states[part];
        let position = *self.positions[part].entry(state).or_insert_with_key(|new| {
            states.push(new.clone());
            states.len() - 1
        });
        Limit::ChartPartStates.check(states.len())?;
        Ok(position)
    }

    /// The first state of `leaf` from `next` on that agrees with this state of the `trunk`. Moves `next` past it.
    pub fn next_state(&self, trunk: usize, leaf: usize, next: &mut usize) -> Option<usize> {
        let (around, owner) = (&self.states[TRUNK][trunk].situation, self.partition.regions[leaf].owner);
        let agrees = |&state: &usize| {
            let PartState { situation, is_entered } = &self.states[leaf][state];
            let is_remembered =
                |state| self.partition.part_of(state) == leaf || around.memory.contains(&(state, owner));
            *is_entered == around.active.contains(&owner)
                && situation.memory.iter().all(|it| is_remembered(it.0))
        };
        let found = (*next..self.states[leaf].len()).find(agrees);
        *next = found.map_or(self.states[leaf].len(), |state| state + 1);
        found
    }

    fn lead(&self, trunk: usize, leaf: usize, state: usize) -> Lead {
        let at = self.states[TRUNK][trunk].situation.with(&self.states[leaf][state].situation);
        Lead { leaf, sources: [trunk, state], at }
    }

    fn lead_from(&mut self, lead: &Lead) -> Result<()> {
        self.spend(1)?;
        let (machine, mut events) = (self.machine, Vec::new());
        for arrow in machine.ready_arrows(&lead.at) {
            if self.partition.part_of(arrow.source) != lead.leaf {
                continue;
            }
            if !machine.is_event(arrow) {
                for run in machine.fire(&lead.at, &[arrow], self.focus(lead.leaf, TRUNK))? {
                    self.add_scenario(lead, &arrow.action, Cause::Single(arrow), &run, &[])?;
                }
            } else if lead.leaf == TRUNK || self.nesting.may_leave(arrow, self.partition.regions[lead.leaf]) {
                events.push(&arrow.action);
            }
        }
        if lead.leaf == TRUNK {
            events.extend(&self.listeners.events_of_leaves);
        }
        crate::distinct::once_each(events).try_for_each(|event| self.broadcast(lead, event))
    }
}
