//! Following transitions to their end: out of states, through pseudostates, and into states.

use std::collections::BTreeSet;

use super::machine::{Arrow, Machine, RegionFacts};
use super::{Effect, Reach, Region, Vertex, VertexId, VertexKind};
use crate::features::Expr;
use crate::model::OriginId;
use crate::{Limit, Result};

/// All that the machine's future depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Situation {
    /// With each vertex, the states around it. Empty once the machine has terminated.
    pub active: BTreeSet<VertexId>,
    /// The state that a region with history was last in, with itself and with each state within it.
    pub memory: BTreeSet<(VertexId, VertexId)>,
}

/// A step that is under way, or has ended.
#[derive(Clone)]
pub(super) struct Run<'a> {
    machine: &'a Machine,
    pub at: Situation,
    pub outputs: Vec<&'a str>,
    /// The items of the effects on the way that are text.
    pub texts: Vec<&'a str>,
    pub origins: Vec<OriginId>,
    /// The feature parts of the guards on the way.
    pub possible: Vec<Expr>,
    /// What makes sure that the step goes this way, or another, whatever its text guards mean.
    pub certain: Vec<Expr>,
    /// Pseudostates that were just reached, and those that were passed. One reached again is a resting place.
    fresh: Vec<VertexId>,
    passed: Vec<VertexId>,
    /// Regions that were entered, and start by default unless a transition leads into them.
    unfilled: Vec<Region>,
    /// Transitions still to fire, the next one last.
    waiting: Vec<&'a Arrow>,
}

impl Machine {
    /// The ways in which the machine can start.
    pub(super) fn start(&self) -> Result<Vec<Run<'_>>> {
        let mut run = Run::new(self, Situation::default(), Vec::new());
        run.enter(self.entrance.unwrap_or(VertexId::ROOT));
        run.finish()
    }

    /// The ways in which firing `arrows`, one after the other, can end.
    pub(super) fn fire<'a>(&'a self, at: &Situation, arrows: &[&'a Arrow]) -> Result<Vec<Run<'a>>> {
        Run::new(self, at.clone(), arrows.iter().rev().copied().collect()).finish()
    }

    /// The active vertices right inside `owner`, region by region.
    pub(super) fn active_in(&self, at: &Situation, owner: VertexId) -> Vec<VertexId> {
        if self.role(owner).regions.is_empty() {
            return Vec::new();
        }
        let is_inside =
            |&vertex: &VertexId| vertex != VertexId::ROOT && self.chart[vertex].region.owner == owner;
        let mut inside: Vec<_> = at.active.iter().copied().filter(is_inside).collect();
        inside.sort_by_key(|&vertex| self.chart[vertex].region);
        inside
    }

    /// `top` and the active vertices within it, each before those that it holds.
    pub(super) fn active_from(&self, at: &Situation, top: VertexId) -> Vec<VertexId> {
        let (mut found, mut stack) = (Vec::new(), vec![top]);
        while let Some(vertex) = stack.pop() {
            found.push(vertex);
            stack.extend(self.active_in(at, vertex).into_iter().rev());
        }
        found
    }

    /// The products in which the machine has terminated, or rests in its final states.
    pub(super) fn ended_when(&self, at: &Situation) -> Expr {
        if at.active.is_empty() { Expr::True } else { self.ended_within(at, VertexId::ROOT) }
    }

    /// A final state inside a composite state does not end the machine, unless that state is the only
    /// one of its region, and so just frames the picture.
    fn ended_within(&self, at: &Situation, owner: VertexId) -> Expr {
        let mut conditions = Vec::new();
        for vertex in self.active_in(at, owner) {
            let Vertex { kind, region, final_when, .. } = &self.chart[vertex];
            let is_frame = self.role(vertex).outgoing.is_empty() && self.region(*region).state_count == 1;
            let ended = match kind {
                VertexKind::Final => Expr::True,
                _ if is_frame => final_when.clone() | self.ended_within(at, vertex),
                _ => final_when.clone(),
            };
            if ended == Expr::False {
                return Expr::False;
            }
            conditions.push(ended);
        }
        if conditions.is_empty() { Expr::False } else { Expr::all(conditions) }
    }

    /// The outermost vertex that is left on the way from `source` to `target`.
    pub(super) fn left_between(&self, source: VertexId, target: VertexId) -> VertexId {
        let chart = &self.chart;
        let is_shared =
            |&outer: &VertexId| chart.regions_around(target).any(|region| region == chart[outer].region);
        chart.lineage(source).find(is_shared).unwrap_or(VertexId::ROOT)
    }
}

impl<'a> Run<'a> {
    fn new(machine: &'a Machine, at: Situation, waiting: Vec<&'a Arrow>) -> Self {
        Self {
            machine,
            at,
            outputs: Vec::new(),
            texts: Vec::new(),
            origins: Vec::new(),
            possible: Vec::new(),
            certain: Vec::new(),
            fresh: Vec::new(),
            passed: Vec::new(),
            unfilled: Vec::new(),
            waiting,
        }
    }

    fn finish(self) -> Result<Vec<Self>> {
        let (mut ended, mut stack) = (Vec::new(), vec![self]);
        while let Some(mut run) = stack.pop() {
            Limit::StepBranches.check(ended.len() + stack.len())?;
            if !run.fresh.is_empty() {
                let vertex = run.fresh.remove(0);
                stack.extend(run.pass(vertex).into_iter().rev());
            } else if let Some(region) = run.unfilled.pop() {
                run.fill(region);
                stack.push(run);
            } else if let Some(arrow) = run.waiting.pop() {
                run.certain.push(arrow.guard.certain.clone());
                run.take(arrow);
                stack.push(run);
            } else {
                ended.push(run);
            }
        }
        Ok(ended)
    }

    fn is_empty(&self, region: Region) -> bool {
        let inside = self.machine.active_in(&self.at, region.owner);
        inside.iter().all(|&vertex| self.machine.chart[vertex].region != region)
    }

    fn fill(&mut self, region: Region) {
        if let Some(start) = self.machine.region(region).start.filter(|_| self.is_empty(region)) {
            self.enter(start);
        }
    }

    /// The ways to go on from a pseudostate that was just reached.
    fn pass(mut self, vertex: VertexId) -> Vec<Self> {
        let (machine, role) = (self.machine, self.machine.role(vertex));
        match machine.chart[vertex].kind {
            VertexKind::Terminate => {
                self.at = Situation::default();
                (self.fresh, self.unfilled, self.waiting) = Default::default();
            }
            VertexKind::Wait => role.join.into_iter().for_each(|join| self.join(join)),
            VertexKind::History { deep, .. } if self.restore(vertex, deep) => {}
            _ if role.outgoing.is_empty() || role.outgoing.iter().any(|arrow| arrow.has_trigger) => {}
            _ if self.passed.contains(&vertex) => {}
            _ => {
                self.passed.push(vertex);
                if !role.forks {
                    return self.branch(vertex);
                }
                self.fork(vertex);
            }
        }
        vec![self]
    }

    fn branch(mut self, vertex: VertexId) -> Vec<Self> {
        let (role, kind) = (self.machine.role(vertex), self.machine.chart[vertex].kind);
        // A choice always has a way on. A junction with no `else` may disable the whole transition.
        let may_fail = kind == VertexKind::Junction && !role.has_else;
        let follow = |mut run: Self, arrow: &'a Arrow| {
            run.certain.push(if may_fail { &arrow.guard.certain } else { &arrow.guard.possible }.clone());
            run.take(arrow);
            run
        };
        if let [only] = &role.outgoing[..]
            && kind != VertexKind::Initial
        {
            return vec![follow(self, only)];
        }
        let mut runs: Vec<_> = role.outgoing.iter().map(|arrow| follow(self.clone(), arrow)).collect();
        // A region stays inactive in the products in which none of its initial transitions exists.
        let guards = || role.outgoing.iter().map(|arrow| arrow.guard.possible.clone());
        if kind == VertexKind::Initial && !role.has_else && guards().all(|guard| guard != Expr::True) {
            self.possible.push(!Expr::any(guards()));
            self.certain.push(!Expr::any(guards()));
            self.exit(vertex);
            runs.push(self);
        }
        runs
    }

    fn fork(&mut self, fork: VertexId) {
        let (machine, arrows) = (self.machine, &self.machine.role(fork).outgoing);
        let left = arrows.iter().map(|arrow| machine.left_between(fork, arrow.target));
        self.exit(left.min_by_key(|&outer| machine.chart.lineage(outer).count()).unwrap_or(fork));
        arrows.iter().for_each(|arrow| self.record(arrow));
        arrows.iter().for_each(|arrow| self.enter(arrow.target));
    }

    fn join(&mut self, join: VertexId) {
        let ports = &self.machine.role(join).ports;
        if ports.iter().all(|port| self.at.active.contains(port)) {
            ports.iter().for_each(|&port| self.exit(self.machine.left_between(port, join)));
            self.enter(join);
        }
    }

    /// Goes back to where the regions of `history` were. False if its default transition must be taken.
    fn restore(&mut self, history: VertexId, deep: bool) -> bool {
        let (machine, own) = (self.machine, self.machine.chart[history].region);
        let memory = self.at.memory.clone();
        let remembers = |region| memory.iter().any(|&(state, _)| machine.chart[state].region == region);
        let is_done = remembers(own) || machine.role(history).outgoing.is_empty();
        if is_done {
            self.exit(history);
            self.unfilled.push(own);
        }
        for region in machine.remembered_by(history) {
            if !self.is_empty(region) && region != own {
                continue;
            }
            for &(state, _) in memory
                .iter()
                .filter(|(state, inner)| state == inner && machine.chart[*state].region == region)
            {
                let inner = memory.iter().filter(|entry| deep && entry.0 == state).map(|entry| entry.1);
                let then = Situation { active: inner.collect(), ..Situation::default() };
                machine.active_from(&then, state).into_iter().for_each(|vertex| self.enter(vertex));
            }
        }
        is_done
    }

    fn perform(&mut self, effect: &'a Effect) {
        self.outputs.extend(effect.outputs.iter().map(String::as_str));
        self.texts.extend(effect.texts.iter().map(String::as_str));
    }

    fn record(&mut self, arrow: &'a Arrow) {
        self.possible.push(arrow.guard.possible.clone());
        self.perform(&arrow.effect);
        self.origins.extend(arrow.origin);
    }

    fn take(&mut self, arrow: &'a Arrow) {
        let (machine, chart) = (self.machine, &self.machine.chart);
        let inner = chart.lineage(arrow.target).find(|&inner| chart[inner].region.owner == arrow.source);
        match (arrow.reach, inner) {
            (Reach::Internal, _) => return self.record(arrow),
            (Reach::Local, Some(inner)) => {
                let inside = machine.active_in(&self.at, arrow.source).into_iter();
                inside
                    .filter(|&vertex| chart[vertex].region == chart[inner].region)
                    .for_each(|vertex| self.exit(vertex));
            }
            _ => self.exit(machine.left_between(arrow.source, arrow.target)),
        }
        self.record(arrow);
        self.enter(arrow.target);
    }

    /// Leaves `vertex`, if it is active, and all within it, from the inside out.
    fn exit(&mut self, vertex: VertexId) {
        if !self.at.active.contains(&vertex) {
            return;
        }
        let (machine, chart) = (self.machine, &self.machine.chart);
        let facts = if vertex == VertexId::ROOT {
            RegionFacts::default()
        } else {
            machine.region(chart[vertex].region)
        };
        if facts.has_history && chart[vertex].kind == VertexKind::State {
            let within =
                if facts.has_deep_history { machine.active_from(&self.at, vertex) } else { vec![vertex] };
            let states = within
                .into_iter()
                .filter(|&inner| matches!(chart[inner].kind, VertexKind::State | VertexKind::Final));
            self.at.memory.extend(states.map(|inner| (vertex, inner)));
        }
        machine.active_in(&self.at, vertex).into_iter().for_each(|inner| self.exit(inner));
        self.perform(&chart[vertex].exit);
        self.at.active.remove(&vertex);
        self.fresh.retain(|&fresh| fresh != vertex);
        self.unfilled.retain(|region| region.owner != vertex);
        self.waiting.retain(|arrow| arrow.source != vertex);
    }

    /// Enters `target` and the states around it that are not active, from the outside in.
    fn enter(&mut self, target: VertexId) {
        let (machine, chart) = (self.machine, &self.machine.chart);
        let path: Vec<_> =
            chart.lineage(target).take_while(|vertex| !self.at.active.contains(vertex)).collect();
        for vertex in path.into_iter().rev() {
            self.at.active.insert(vertex);
            self.perform(&chart[vertex].entry);
            self.unfilled.extend(machine.regions(vertex).rev());
            match chart[vertex].kind {
                _ if vertex == VertexId::ROOT => {}
                VertexKind::State | VertexKind::Final => {
                    self.at.memory.retain(|&(state, _)| chart[state].region != chart[vertex].region);
                }
                _ => self.fresh.push(vertex),
            }
        }
    }
}
