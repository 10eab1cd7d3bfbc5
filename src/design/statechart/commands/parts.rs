//! The states of each part, and the steps among them.
//!
//! A step has a *lead*: the trunk, and perhaps one leaf, which is the only one whose transitions may lead out of it.
//! The machine runs the lead with all other leaves hidden. Each such run is a *scenario*. The leaves that it bears on
//! are its *followers*: the machine runs again with one of them in view, in each of its states, and the runs in which
//! the lead does the same as before give that leaf's moves. So the work grows with the sum of the leaves' sizes.
//!
//! A part's states are all that these steps lead to in any company, which may be more than the machine reaches.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::super::VertexId;
use super::super::focus::{Deed, Focus};
use super::super::machine::{Arrow, Machine};
use super::super::partition::{Nesting, Partition, TRUNK};
use super::super::run::Run;
use super::super::select::Firing;
use super::super::situation::Situation;
use super::events::{Broadcast, Listeners};
use super::joint::{Joint, Move};
use super::trail::View;
use crate::features::Expr;
use crate::model::Action;
use crate::{Limit, Limits, Result, tuning};

/// What a situation has of one part. What is remembered of a vertex belongs to that vertex's part.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct PartState {
    pub situation: Situation,
    /// Whether the part is a leaf of an active state.
    is_entered: bool,
}

/// Where a scenario starts.
#[derive(Clone)]
pub(super) struct Lead {
    /// The trunk, if no leaf leads.
    pub leaf: usize,
    /// The states of the trunk and of that leaf.
    sources: [usize; 2],
    pub at: Situation,
}

#[derive(Clone)]
pub(super) enum Cause<'a> {
    Start,
    /// A transition that fires alone.
    Single(&'a Arrow),
    Event(Broadcast<'a>),
}

struct Scenario<'a> {
    lead: Lead,
    cause: Cause<'a>,
    /// What the lead does, and the guards on its way.
    deeds: Vec<Deed>,
    guards: Vec<Expr>,
    /// Each with the number of its states whose moves are known.
    followers: Vec<(usize, usize)>,
    joint: Joint,
    /// The joins at which some move waits for a hidden branch, and those from which some move takes a branch away.
    awaited: BTreeSet<VertexId>,
    abandoned: BTreeSet<VertexId>,
}

pub(super) struct Parts<'a> {
    pub nesting: &'a Nesting<'a>,
    pub machine: &'a Machine,
    pub partition: &'a Partition,
    pub listeners: Listeners<'a>,
    outputs: &'a [String],
    limits: &'a Limits,
    /// By part. The first is the initial one.
    pub states: Vec<Vec<PartState>>,
    positions: Vec<HashMap<PartState, usize>>,
    scenarios: Vec<Scenario<'a>>,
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

    /// The steps that were found.
    pub fn joints(&mut self) -> Result<Vec<Joint>> {
        let mut joints = Vec::new();
        for Scenario { joint, awaited, abandoned, .. } in std::mem::take(&mut self.scenarios) {
            let mut joint = joint.simplified();
            for &join in &awaited {
                let Some(mut waiting) = joint.take() else { break };
                let leaves = Vec::from_iter(self.partition.waiting_at(join, self.machine));
                if abandoned.contains(&join) {
                    self.entangled.extend(&leaves);
                }
                for &leaf in &leaves {
                    let staying = || (0..self.states[leaf].len()).map(Move::staying_in).collect();
                    waiting.parts.entry(leaf).or_insert_with(staying);
                }
                // The last branch to come goes on. So after any other, one is still missing.
                joint = waiting.with_some(|part, own| {
                    let active = &self.states[part][own.target].situation.active;
                    let mut ports = self.machine.role(join).ports.iter();
                    ports.any(|&port| self.partition.part_of(port) == part && !active.contains(&port))
                })?;
            }
            joints.extend(joint);
        }
        Ok(joints)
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
    fn state_in(&mut self, at: &Situation, part: usize) -> Result<usize> {
        let is_own = |vertex: VertexId| self.partition.part_of(vertex) == part;
        let situation = Situation {
            active: at.active.iter().copied().filter(|&vertex| is_own(vertex)).collect(),
            memory: at.memory.iter().copied().filter(|&(_, inner)| is_own(inner)).collect(),
        };
        let is_entered = part != TRUNK && at.active.contains(&self.partition.regions[part].owner);
        let states = &mut self.states[part];
        let position =
            *self.positions[part].entry(PartState { situation, is_entered }).or_insert_with_key(|new| {
                states.push(new.clone());
                states.len() - 1
            });
        Limit::ChartPartStates.check(states.len())?;
        Ok(position)
    }

    /// The first state of `leaf` from `next` on that agrees with this state of the `trunk`. Moves `next` past it.
    fn next_state(&self, trunk: usize, leaf: usize, next: &mut usize) -> Option<usize> {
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

    /// `guards` must hold besides those of `run`.
    pub fn add_scenario(
        &mut self,
        lead: &Lead,
        action: &Action,
        cause: Cause<'a>,
        run: &Run,
        guards: &[Expr],
    ) -> Result<()> {
        self.spend(1)?;
        let mut followers = self.partition.touched_by(&run.trail, self.machine);
        let mut needed = 0;
        match &cause {
            Cause::Single(arrow) if !arrow.has_trigger => {
                followers.extend(self.partition[arrow.source].leaves.clone())
            }
            Cause::Event(broadcast) => {
                followers.extend(broadcast.leaves());
                needed = broadcast.needed();
            }
            _ => {}
        }
        followers.remove(&lead.leaf);
        let mut parts = BTreeMap::from_iter(followers.iter().map(|&leaf| (leaf, Vec::new())));
        let (mut leading_origins, escapes) = (Vec::new(), self.partition.escapes(&run.trail, lead.leaf));
        for (part, source) in BTreeMap::from([(TRUNK, lead.sources[0]), (lead.leaf, lead.sources[1])]) {
            let guards = run.possible.iter().chain(guards).filter(|_| part == lead.leaf);
            let own = self.move_in(run, part, source, self.view(&cause, TRUNK), guards)?;
            leading_origins.extend(own.share.links().filter(|_| part == TRUNK || escapes));
            parts.insert(part, vec![own]);
        }
        let starts = matches!(cause, Cause::Start);
        let mut scenario = Scenario {
            lead: lead.clone(),
            cause,
            deeds: self.partition.deeds_beside(&run.trail, TRUNK).collect(),
            guards: run.possible.iter().filter(|&guard| *guard != Expr::True).cloned().collect(),
            followers: followers.into_iter().map(|leaf| (leaf, 0)).collect(),
            joint: Joint { action: action.clone(), parts, needed, starts, leading_origins },
            awaited: BTreeSet::new(),
            abandoned: BTreeSet::new(),
        };
        scenario.note_joins(run, self.machine);
        self.scenarios.push(scenario);
        Ok(())
    }

    fn view(&self, cause: &Cause, follower: usize) -> View {
        let fires_alone =
            if let Cause::Event(broadcast) = cause { self.fires_alone(broadcast) } else { true };
        View { follower, fires_alone }
    }

    fn move_in<'e>(
        &mut self,
        run: &Run,
        part: usize,
        source: usize,
        view: View,
        guards: impl Iterator<Item = &'e Expr>,
    ) -> Result<Move> {
        Ok(Move {
            source,
            target: self.state_in(&run.at, part)?,
            guard: Expr::all(crate::distinct::once_each(guards).cloned()),
            share: self.partition.share(run, part, view, self.outputs),
            marks: 0,
        })
    }

    /// Adds the moves from the followers' new states.
    fn follow_all(&mut self) -> Result<()> {
        let mut scenarios = std::mem::take(&mut self.scenarios);
        for scenario in &mut scenarios {
            for at in 0..scenario.followers.len() {
                let (trunk, leaf) = (scenario.lead.sources[0], scenario.followers[at].0);
                while let Some(state) = self.next_state(trunk, leaf, &mut scenario.followers[at].1) {
                    if state == 0 || !scenario.joint.starts {
                        self.follow(scenario, leaf, state)?;
                    }
                }
            }
        }
        self.scenarios = scenarios;
        Ok(())
    }

    fn follow(&mut self, scenario: &mut Scenario<'a>, leaf: usize, source: usize) -> Result<()> {
        let (machine, partition, lead) = (self.machine, self.partition, scenario.lead.leaf);
        let (at, focus) =
            (scenario.lead.at.with(&self.states[leaf][source].situation), self.focus(lead, leaf));
        let only = |arrows| vec![(Firing { arrows, guards: Vec::new() }, 0)];
        let firings = match &scenario.cause {
            Cause::Start => only(Vec::new()),
            Cause::Single(arrow) if machine.is_ready(&at, arrow) => only(vec![*arrow]),
            Cause::Single(_) => Vec::new(),
            Cause::Event(broadcast) => self.joining_in(broadcast, &at, [lead, leaf])?,
        };
        for (Firing { arrows, guards }, marks) in firings {
            let runs = if scenario.joint.starts {
                machine.start(focus)?
            } else {
                machine.fire(&at, &arrows, focus)?
            };
            self.spend(runs.len())?;
            for run in runs {
                let escapes = partition.escapes(&run.trail, leaf);
                if escapes && partition.escapes(&run.trail, lead) {
                    self.entangled.insert(leaf);
                }
                // Such a run belongs to another scenario, perhaps one that this leaf leads.
                if escapes || partition.deeds_beside(&run.trail, leaf).ne(scenario.deeds.iter().copied()) {
                    continue;
                }
                let own_guards = run.possible.iter().filter(|guard| !scenario.guards.contains(guard));
                let view = self.view(&scenario.cause, leaf);
                let own = self.move_in(&run, leaf, source, view, own_guards.chain(&guards))?;
                scenario.joint.parts.entry(leaf).or_default().push(Move { marks, ..own });
                scenario.note_joins(&run, machine);
            }
        }
        Ok(())
    }
}

impl Scenario<'_> {
    fn note_joins(&mut self, run: &Run, machine: &Machine) {
        for entry in &run.trail {
            match entry.deed {
                Deed::Assumed { join, is_complete: false } => self.awaited.extend([join]),
                Deed::Exited(vertex) => self.abandoned.extend(machine.role(vertex).join),
                _ => {}
            }
        }
    }
}
