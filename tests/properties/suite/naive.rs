//! Tests in one product, straight from the definitions and one run at a time.

use std::collections::BTreeSet;

use refam::features::Product;
use refam::model::{Action, ActionKind, Model, StateGraph, StateId, Transition};
use refam::suite::{Cover, Ending, Step, Test};

use super::graph;
use crate::network::Network;

pub type States = BTreeSet<StateId>;

/// A state, a written transition or a pair of those, by their indices.
pub type Item = (usize, Option<usize>);

pub struct Lts {
    pub graph: StateGraph,
    product: Product,
    steps: Vec<Transition>,
    /// By origin, in a random network: the component of a line that has a reply.
    pub repliers: Vec<Option<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Inconclusive,
    Fail,
    Hang,
}

fn ends_in_input(test: &Test) -> bool {
    test.trace.last().and_then(Step::action).is_some_and(|action| action.kind() == ActionKind::Input)
}

fn is_output(step: &Step) -> bool {
    step.action().is_some_and(|action| action.kind() == ActionKind::Output)
}

/// How many steps of `trace` lie before the end of the run of outputs that goes on after `done` steps.
fn end_of_burst(trace: &[Step], done: usize) -> usize {
    done + trace[done..].iter().take_while(|step| is_output(step)).count()
}

/// Whether no step is in `part` more often than in `whole`.
fn is_among(part: &[Step], whole: &[Step]) -> bool {
    let count = |steps: &[Step], step| steps.iter().filter(|&own| own == step).count();
    part.iter().all(|step| count(part, step) <= count(whole, step))
}

impl Lts {
    pub fn new(model: &Model, product: &Product) -> Self {
        let graph = graph(model);
        let steps = graph.transitions().filter(|&step| product.satisfies(graph.guard(step))).collect();
        Self { graph, product: product.clone(), steps, repliers: Vec::new() }
    }

    fn from(&self, state: StateId) -> impl Iterator<Item = (Transition, &Action)> {
        self.steps
            .iter()
            .filter(move |step| step.source == state)
            .map(|&step| (step, self.graph.action(step.action)))
    }

    pub fn enables(&self, state: StateId, action: &Action) -> bool {
        self.from(state).any(|(_, own)| own == action)
    }

    fn has(&self, state: StateId, kind: ActionKind) -> bool {
        self.from(state).any(|(_, action)| action.kind() == kind)
    }

    pub fn is_stable(&self, state: StateId) -> bool {
        !self.has(state, ActionKind::Internal)
    }

    /// It is stable and has no output, or its `tau` steps lead neither to a stable state nor to an output.
    pub fn is_quiescent(&self, state: StateId) -> bool {
        let is_silent = |state| !self.has(state, ActionKind::Output);
        self.is_stable(state) && is_silent(state)
            || self.closure([state].into()).into_iter().all(|it| !self.is_stable(it) && is_silent(it))
    }

    fn reach(&self, mut states: States, by: impl Fn(&Action) -> bool) -> States {
        while let Some(step) = self.steps.iter().find(|step| {
            states.contains(&step.source)
                && !states.contains(&step.target)
                && by(self.graph.action(step.action))
        }) {
            states.insert(step.target);
        }
        states
    }

    fn closure(&self, states: States) -> States {
        self.reach(states, |action| action.kind() == ActionKind::Internal)
    }

    pub fn reachable(&self) -> States {
        self.reach([self.graph.initial()].into(), |_| true)
    }

    /// The transitions from the reachable states, enabled or not.
    pub fn reachable_steps(&self) -> Vec<Transition> {
        self.reachable().into_iter().flat_map(|state| self.graph.outgoing(state)).collect()
    }

    /// Where one step leads from `state`, with no `tau` before or after it.
    fn targets(&self, state: StateId, next: &Step) -> States {
        match next.action() {
            Some(wanted) => {
                self.from(state).filter(|(_, own)| *own == wanted).map(|(step, _)| step.target).collect()
            }
            None if self.is_quiescent(state) => [state].into(),
            None => States::new(),
        }
    }

    fn along(&self, start: StateId, trace: &[Step]) -> States {
        trace.iter().fold(self.closure([start].into()), |states, next| self.next(&states, next))
    }

    pub fn next(&self, states: &States, next: &Step) -> States {
        self.closure(states.iter().flat_map(|&state| self.targets(state, next)).collect())
    }

    pub fn after(&self, trace: &[Step]) -> States {
        self.along(self.graph.initial(), trace)
    }

    fn ends(&self, state: StateId, ending: &Ending) -> bool {
        let enabled = ending.actions().iter().filter(|action| self.enables(state, action)).count();
        match ending {
            Ending::Refuses(_) => self.is_stable(state) && enabled == 0,
            Ending::Ready(ready) => {
                enabled == ready.len() && self.from(state).all(|(_, own)| ready.contains(own))
            }
            _ => true,
        }
    }

    fn observes(&self, trace: &[Step], ending: &Ending) -> bool {
        self.after(trace).into_iter().any(|state| self.ends(state, ending))
    }

    pub fn shows(&self, test: &Test) -> bool {
        self.observes(&test.trace, &test.ending)
    }

    pub fn applies(&self, test: &Test) -> bool {
        test.only_when.as_ref().is_none_or(|only| self.product.satisfies(only)) && self.shows(test)
    }

    /// Where the model can be after `done` steps of the test, in any order of a burst that is under way.
    fn in_any_order(&self, test: &Test, done: usize) -> States {
        let (trace, end) = (&test.trace, end_of_burst(&test.trace, done));
        let come = trace[..done].iter().rev().take_while(|step| done < end && is_output(step)).count();
        let mut orders = vec![trace[..done - come].to_vec()];
        for _ in 0..come {
            let longer = |order: Vec<Step>| {
                trace[done - come..end].iter().map(move |next| [order.clone(), vec![next.clone()]].concat())
            };
            orders =
                orders.into_iter().flat_map(longer).filter(|order| is_among(order, &trace[..end])).collect();
        }
        orders.iter().flat_map(|order| self.after(order)).collect()
    }

    /// The transitions that the test can meet, enabled or not.
    pub fn met(&self, test: &Test) -> Vec<Transition> {
        let meets = |done: usize, action: &Action| {
            let is_own = matches!(action.kind(), ActionKind::Internal | ActionKind::Output);
            match test.trace.get(done) {
                Some(next) => is_own || next.action() == Some(action),
                None => test.ending != Ending::Open || is_own && ends_in_input(test),
            }
        };
        let layers = (0..=test.trace.len()).flat_map(|done| {
            let steps =
                self.in_any_order(test, done).into_iter().flat_map(|state| self.graph.outgoing(state));
            steps.filter(move |step| meets(done, self.graph.action(step.action)))
        });
        layers.collect()
    }

    /// `network` is what the model was composed from, if it was.
    pub fn footprint(&self, test: &Test, network: Option<&Network>) -> BTreeSet<String> {
        let names = self.met(test).into_iter().flat_map(|step| self.graph.guard(step).features());
        let mut features: BTreeSet<_> = names.map(ToString::to_string).collect();
        let Some(network) = network else { return features };
        for done in 0..=test.trace.len() {
            let is_met = |names: &[String], is_unprompted: bool| match test.trace.get(done) {
                Some(next) => {
                    let given = next.action().filter(|action| action.kind() != ActionKind::Output);
                    is_unprompted
                        || given.is_some_and(|action| names.iter().any(|name| name == action.name()))
                }
                None => test.ending != Ending::Open || is_unprompted && ends_in_input(test),
            };
            for state in self.in_any_order(test, done) {
                features.extend(network.written_features(&self.graph.describe(state), is_met));
            }
        }
        features
    }

    fn items(&self, cover: Cover, last: Option<Transition>, step: Transition) -> Vec<Item> {
        let origins = |step: Transition| self.graph.origins(step.id).map(|origin| origin.index());
        // A line with a reply is covered by that, and is no pair with itself.
        let finished =
            |step: Transition| origins(step).filter(move |&origin| !self.awaits_reply(step.target, origin));
        match cover {
            Cover::States => vec![(step.target.index(), None)],
            Cover::Transitions => finished(step).map(|origin| (origin, None)).collect(),
            _ => last
                .into_iter()
                .flat_map(finished)
                .flat_map(|a| origins(step).map(move |b| (a, Some(b))))
                .collect(),
        }
    }

    fn awaits_reply(&self, state: StateId, origin: usize) -> bool {
        let Some(Some(component)) = self.repliers.get(origin) else { return false };
        self.graph
            .describe(state)
            .split(", ")
            .any(|part| part.starts_with(component) && part.contains("(before"))
    }

    fn start_items(&self, cover: Cover) -> BTreeSet<Item> {
        (cover == Cover::States).then(|| (self.graph.initial().index(), None)).into_iter().collect()
    }

    pub fn coverable(&self, cover: Cover) -> BTreeSet<Item> {
        let mut items = self.start_items(cover);
        for (step, _) in self.reachable().into_iter().flat_map(|state| self.from(state)) {
            items.extend(self.items(cover, None, step));
            items
                .extend(self.from(step.target).flat_map(|(second, _)| self.items(cover, Some(step), second)));
        }
        items
    }

    /// The transitions on the runs that take inputs and plain actions only in states without an output.
    pub fn coverable_without_a_race(&self) -> BTreeSet<Item> {
        let is_free = |step: &&Transition| {
            self.graph.action(step.action).kind() == ActionKind::Output
                || !self.has(step.source, ActionKind::Output)
        };
        let steps = self.steps.iter().filter(is_free).copied().collect();
        Self {
            graph: self.graph.clone(),
            product: self.product.clone(),
            steps,
            repliers: self.repliers.clone(),
        }
        .coverable(Cover::Transitions)
    }

    pub fn has_output_pending(&self, trace: &[Step]) -> bool {
        self.after(trace).into_iter().any(|state| self.has(state, ActionKind::Output))
    }

    pub fn stimulates_while_an_output_is_pending(&self, test: &Test) -> bool {
        let is_stimulus = |action: &Action| action.kind() != ActionKind::Output;
        let stimulates = |done: usize| match test.trace.get(done) {
            Some(next) => next.action().is_some_and(is_stimulus),
            None => test.ending.actions().iter().any(is_stimulus),
        };
        (0..=test.trace.len()).any(|done| stimulates(done) && self.has_output_pending(&test.trace[..done]))
    }

    /// What lies on some run along the whole trace.
    pub fn covered(&self, cover: Cover, test: &Test) -> BTreeSet<Item> {
        if !self.applies(test) {
            return BTreeSet::new();
        }
        let (mut items, mut seen) = (self.start_items(cover), Vec::new());
        let mut stack = vec![(0, self.graph.initial(), None)];
        while let Some(place @ (done, state, last)) = stack.pop() {
            if seen.contains(&place) {
                continue;
            }
            seen.push(place);
            let next = test.trace.get(done);
            if next == Some(&Step::Quiescence) && !self.targets(state, &Step::Quiescence).is_empty() {
                stack.push((done + 1, state, last));
            }
            for (step, action) in self.from(state) {
                let is_silent = action.kind() == ActionKind::Internal;
                let done = done + usize::from(!is_silent);
                if (is_silent || next.and_then(Step::action) == Some(action))
                    && !self.along(step.target, &test.trace[done..]).is_empty()
                {
                    items.extend(self.items(cover, last, step));
                    stack.push((done, step.target, Some(step)));
                }
            }
        }
        items
    }

    /// Whether the test would show that `state` lacks `action`: by a refusal, or by looking at the outputs.
    pub fn sees_absence(&self, test: &Test, state: StateId, action: &Action) -> bool {
        let (trace, is_last) = (&test.trace, self.after(&test.trace).contains(&state));
        let names_it = matches!(test.ending, Ending::Ready(_)) || test.ending.actions().contains(action);
        let looks = |done: usize| match trace.get(done) {
            Some(next) if next.action().is_none_or(|action| action.kind() == ActionKind::Output) => {
                self.after(&trace[..done]).contains(&state) && !self.along(state, &trace[done..]).is_empty()
            }
            Some(_) => false,
            None => is_last && test.ending == Ending::Open && ends_in_input(test),
        };
        let is_seen = is_last && names_it && self.ends(state, &test.ending)
            || action.kind() == ActionKind::Output && (0..=trace.len()).any(looks);
        is_seen && self.applies(test)
    }

    /// The verdicts of a test that applies here, on `system`. With `early`, its outputs need not
    /// wait until the test looks for them.
    pub fn verdicts(&self, system: &Lts, test: &Test, early: bool) -> BTreeSet<Verdict> {
        let mut run = Run { judge: self, system, test, early, found: BTreeSet::new() };
        run.go(0, system.graph.initial());
        run.found
    }
}

impl Lts {
    /// What a system is ready for in `state`, if that is stable or leads to no stable state.
    fn ready_set(&self, state: StateId) -> Option<BTreeSet<String>> {
        let rests =
            self.is_stable(state) || !self.closure([state].into()).into_iter().any(|it| self.is_stable(it));
        let steps = self.closure([state].into()).into_iter().flat_map(|state| self.from(state));
        let visible = steps.filter(|(_, action)| action.kind() != ActionKind::Internal);
        rests.then(|| visible.map(|(_, action)| action.label().to_owned()).collect())
    }

    fn may_refuse(&self, state: StateId, actions: &[Action]) -> bool {
        self.ready_set(state)
            .is_some_and(|ready| actions.iter().all(|action| !ready.contains(action.label())))
    }
}

struct Run<'a> {
    judge: &'a Lts,
    system: &'a Lts,
    test: &'a Test,
    early: bool,
    found: BTreeSet<Verdict>,
}

impl Run<'_> {
    fn allows(&self, done: usize, step: &Step) -> bool {
        !self.judge.after(&[&self.test.trace[..done], std::slice::from_ref(step)].concat()).is_empty()
    }

    fn astray(&mut self, is_allowed: bool) {
        self.found.insert(if is_allowed { Verdict::Inconclusive } else { Verdict::Fail });
    }

    /// The states that the system can be in, with a hang if it can get past all hope of an answer.
    fn wait(&mut self, state: StateId, awaited: impl Fn(&Action) -> bool) -> States {
        let (system, states) = (self.system, self.system.closure([state].into()));
        let answers =
            |state| system.is_stable(state) || system.from(state).any(|(_, action)| awaited(action));
        let hangs = states.iter().any(|&state| !system.closure([state].into()).into_iter().any(answers));
        self.found.extend(hangs.then_some(Verdict::Hang));
        states
    }

    fn responses(&mut self, state: StateId) -> Vec<(Step, StateId)> {
        let (system, mut responses) = (self.system, Vec::new());
        for state in self.wait(state, |action| action.kind() == ActionKind::Output) {
            let outputs = system.from(state).filter(|(_, action)| action.kind() == ActionKind::Output);
            responses.extend(outputs.map(|(step, action)| (Step::Action(action.clone()), step.target)));
            responses.extend(
                system.targets(state, &Step::Quiescence).into_iter().map(|_| (Step::Quiescence, state)),
            );
        }
        responses
    }

    /// Each way in which the system can take (`true`) or refuse `action`, and where it is then.
    fn offer(&mut self, done: usize, state: StateId, action: &Action) -> Vec<(bool, StateId)> {
        let (system, mut ways) = (self.system, Vec::new());
        for state in self.wait(state, |own| own == action) {
            for (_, output) in system.from(state).filter(|(_, own)| own.kind() == ActionKind::Output) {
                if self.early {
                    self.astray(self.allows(done, &Step::Action(output.clone())));
                }
            }
            ways.extend(
                system.targets(state, &Step::Action(action.clone())).into_iter().map(|target| (true, target)),
            );
            if system.may_refuse(state, std::slice::from_ref(action)) {
                ways.push((false, state));
            }
        }
        ways
    }

    fn go(&mut self, done: usize, state: StateId) {
        let Some(next) = self.test.trace.get(done) else { return self.end(state) };
        match next.action().filter(|action| action.kind() != ActionKind::Output) {
            Some(action) => {
                let may_refuse = |state| self.judge.may_refuse(state, std::slice::from_ref(action));
                let is_excused = action.kind() == ActionKind::Input
                    || self.judge.after(&self.test.trace[..done]).into_iter().any(may_refuse);
                for (is_taken, state) in self.offer(done, state, action) {
                    if is_taken { self.go(done + 1, state) } else { self.astray(is_excused) }
                }
            }
            None => self.observe(&self.test.trace[..done], state),
        }
    }

    /// Observes once more, after the steps that really `came`.
    fn observe(&mut self, came: &[Step], state: StateId) {
        let trace = &self.test.trace;
        let wanted = &trace[..end_of_burst(trace, came.len()).max(came.len() + 1)];
        for (response, state) in self.responses(state) {
            let came = [came, &[response]].concat();
            let states = self.judge.after(&came);
            if states.is_empty() || !is_among(&came, wanted) {
                self.astray(!states.is_empty());
            } else if came.len() < wanted.len() {
                self.observe(&came, state);
            } else if states == self.judge.after(wanted) {
                self.go(wanted.len(), state);
            } else {
                self.astray(true);
            }
        }
    }

    fn end(&mut self, state: StateId) {
        let (system, test) = (self.system, self.test);
        match &test.ending {
            Ending::Refuses(actions) => {
                let mut actions = actions.clone();
                actions.retain(|action| action.kind() != ActionKind::Output);
                actions.sort_by_key(|it| {
                    (it.kind() == ActionKind::Input, self.judge.graph.find_action(it.label()))
                });
                self.refuse(state, &actions, false);
            }
            Ending::Ready(_) => {
                let wanted =
                    BTreeSet::from_iter(test.ending.actions().iter().map(|it| it.label().to_owned()));
                let allowed = Vec::from_iter(
                    self.judge.after(&test.trace).into_iter().map(|it| self.judge.ready_set(it)),
                );
                for state in self.wait(state, |_| false) {
                    match system.ready_set(state) {
                        None => {}
                        Some(ready) if ready == wanted => self.finish(state),
                        ready => self.astray(allowed.contains(&ready)),
                    }
                }
            }
            _ => self.finish(state),
        }
    }

    fn refuse(&mut self, state: StateId, actions: &[Action], is_excused: bool) {
        let (judge, test, done) = (self.judge, self.test, self.test.trace.len());
        if let Some((action, rest)) = actions.split_first() {
            let is_allowed = self.allows(done, &Step::Action(action.clone()));
            for (is_taken, state) in self.offer(done, state, action) {
                match action.kind() {
                    ActionKind::Plain if is_taken => self.astray(is_allowed),
                    _ => self.refuse(state, rest, is_excused || is_taken && is_allowed),
                }
            }
        } else if test.ending.actions().iter().all(|action| action.kind() == ActionKind::Plain) {
            self.finish(state);
        } else {
            for (response, _) in self.responses(state) {
                let explains = |state| {
                    judge.may_refuse(state, test.ending.actions())
                        && !judge.targets(state, &response).is_empty()
                };
                match judge.after(&test.trace).into_iter().any(explains) {
                    true => _ = self.found.insert(Verdict::Pass),
                    false => self.astray(is_excused || self.allows(done, &response)),
                }
            }
        }
    }

    fn finish(&mut self, state: StateId) {
        if !ends_in_input(self.test) {
            self.found.insert(Verdict::Pass);
            return;
        }
        for (response, _) in self.responses(state) {
            self.found.insert(if self.allows(self.test.trace.len(), &response) {
                Verdict::Pass
            } else {
                Verdict::Fail
            });
        }
    }
}
