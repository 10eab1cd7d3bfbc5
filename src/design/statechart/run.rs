//! Following transitions to their end: out of states, through pseudostates, and into states.

use super::focus::{Deed, Entry, Focus};
use super::machine::{Arrow, Machine, RegionFacts};
use super::situation::Situation;
use super::{Effect, Reach, Region, VertexId, VertexKind};
use crate::Result;
use crate::features::Expr;
use crate::model::OriginId;

/// A step that is under way, or has ended.
#[derive(Clone)]
pub(super) struct Run<'a> {
    machine: &'a Machine,
    focus: Focus<'a>,
    /// All that it has done, if its focus is on some parts.
    pub trail: Vec<Entry>,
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
    pub(super) fn start<'a>(&'a self, focus: Focus<'a>) -> Result<Vec<Run<'a>>> {
        let mut run = Run::new(self, focus, Situation::default(), Vec::new());
        run.enter(self.entrance.unwrap_or(VertexId::ROOT));
        run.finish()
    }

    /// The ways in which firing `arrows`, one after the other, can end.
    pub(super) fn fire<'a>(
        &'a self,
        at: &Situation,
        arrows: &[&'a Arrow],
        focus: Focus<'a>,
    ) -> Result<Vec<Run<'a>>> {
        Run::new(self, focus, at.clone(), arrows.iter().rev().copied().collect()).finish()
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
    fn new(machine: &'a Machine, focus: Focus<'a>, at: Situation, waiting: Vec<&'a Arrow>) -> Self {
        Self {
            machine,
            focus,
            trail: Vec::new(),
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

    fn note(&mut self, deed: Deed) {
        if self.focus.parts.is_some() {
            self.trail.push(Entry { deed, outputs: self.outputs.len(), origins: self.origins.len() });
        }
    }

    fn finish(self) -> Result<Vec<Self>> {
        let (mut ended, mut stack) = (Vec::new(), vec![self]);
        while let Some(mut run) = stack.pop() {
            run.focus.check_branches(ended.len() + stack.len())?;
            if !run.fresh.is_empty() {
                let (vertex, known) = (run.fresh.remove(0), run.possible.len());
                let is_wanted =
                    |run: &Self| run.possible[known..].iter().all(|guard| run.focus.allows(guard));
                stack.extend(run.pass(vertex).into_iter().rev().filter(is_wanted));
            } else if let Some(region) = run.unfilled.pop() {
                run.fill(region);
                stack.push(run);
            } else if let Some(arrow) = run.waiting.pop() {
                run.note(Deed::Fired(arrow.source));
                run.certain.push(arrow.guard.certain.clone());
                run.take(arrow);
                stack.push(run);
            } else {
                run.focus.spend(run.origins.len(), run.at.active.len())?;
                ended.push(run);
            }
        }
        Ok(ended)
    }

    fn is_empty(&self, region: Region) -> bool {
        let inside = self.machine.active_in(&self.at, region.owner);
        inside.iter().all(|&vertex| self.machine.chart[vertex].region != region)
    }

    fn open(&mut self, region: Region) {
        if !self.focus.hides_region(region) {
            self.note(Deed::Opened(region));
            self.unfilled.push(region);
        }
    }

    fn fill(&mut self, region: Region) {
        self.note(Deed::Filled(region));
        if let Some(start) = self.machine.region(region).start.filter(|_| self.is_empty(region)) {
            self.enter(start);
        }
    }

    /// The ways to go on from a pseudostate that was just reached.
    fn pass(mut self, vertex: VertexId) -> Vec<Self> {
        let (machine, role) = (self.machine, self.machine.role(vertex));
        self.note(Deed::Passed(vertex));
        match machine.chart[vertex].kind {
            VertexKind::Terminate => {
                self.note(Deed::Terminated);
                self.at = Situation::default();
                (self.fresh, self.unfilled, self.waiting) = Default::default();
            }
            VertexKind::Wait => {
                if let Some(join) = role.join {
                    return self.join(join);
                }
            }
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
        for arrow in arrows {
            self.note(Deed::Turned(fork));
            self.enter(arrow.target);
        }
    }

    /// The last branch to come goes on. If some are hidden, this one may be the last or not.
    fn join(mut self, join: VertexId) -> Vec<Self> {
        let (ports, focus) = (&self.machine.role(join).ports, self.focus);
        if !ports.iter().all(|&port| focus.hides(port) || self.at.active.contains(&port)) {
            return vec![self];
        }
        let mut runs = Vec::new();
        if ports.iter().any(|&port| focus.hides(port)) {
            runs.push(self.clone());
            runs[0].note(Deed::Assumed { join, is_complete: false });
            self.note(Deed::Assumed { join, is_complete: true });
        }
        for &port in ports {
            self.note(Deed::Turned(join));
            self.exit(self.machine.left_between(port, join));
        }
        self.enter(join);
        runs.push(self);
        runs
    }

    /// Goes back to where the regions of `history` were. False if its default transition must be taken.
    fn restore(&mut self, history: VertexId, deep: bool) -> bool {
        let (machine, own) = (self.machine, self.machine.chart[history].region);
        let memory = self.at.memory.clone();
        let remembers = |region| memory.iter().any(|&(state, _)| machine.chart[state].region == region);
        let is_done = remembers(own) || machine.role(history).outgoing.is_empty();
        if is_done {
            self.exit(history);
            self.open(own);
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
        self.note(Deed::Followed(arrow.source, arrow.origin));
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
        self.note(Deed::Exited(vertex));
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
            if self.focus.hides(vertex) {
                return self.note(Deed::Aimed(target));
            }
            self.note(Deed::Entered(vertex));
            self.at.active.insert(vertex);
            self.perform(&chart[vertex].entry);
            machine.regions(vertex).rev().for_each(|region| self.open(region));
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
