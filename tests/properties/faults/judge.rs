//! Running one test against one faulty model of one product, straight from the definitions.

use std::collections::BTreeSet;

use refam::model::{Action, ActionKind};
use refam::suite::{Ending, Step, Test};

type States = BTreeSet<usize>;

/// A plain transition system. State 0 is initial.
#[derive(Debug, Default)]
pub struct Lts(pub Vec<(usize, Action, usize)>);

fn is(step: &Step, kind: ActionKind) -> bool {
    step.action().is_some_and(|action| action.kind() == kind)
}

impl Lts {
    fn from(&self, state: usize) -> impl Iterator<Item = (&Action, usize)> {
        self.0.iter().filter(move |step| step.0 == state).map(|step| (&step.1, step.2))
    }

    fn has(&self, state: usize, kind: ActionKind) -> bool {
        self.from(state).any(|(action, _)| action.kind() == kind)
    }

    fn closure(&self, mut states: States) -> States {
        let mut stack = Vec::from_iter(states.clone());
        while let Some(state) = stack.pop() {
            let silent = self.from(state).filter(|(action, _)| action.kind() == ActionKind::Internal);
            stack.extend(silent.map(|(_, target)| target).filter(|&target| states.insert(target)));
        }
        states
    }

    fn start(&self) -> States {
        self.closure([0].into())
    }

    fn is_stable(&self, state: usize) -> bool {
        !self.has(state, ActionKind::Internal)
    }

    /// What is enabled in `state`, if it is stable or `tau` steps lead to no stable state.
    fn ready_set(&self, state: usize) -> Option<BTreeSet<&str>> {
        let later = self.closure([state].into());
        let rests = self.is_stable(state) || !later.iter().any(|&it| self.is_stable(it));
        let actions = later.into_iter().flat_map(|it| self.from(it)).map(|(action, _)| action.label());
        rests.then(|| actions.filter(|&label| label != "tau").collect())
    }

    fn resting(&self, states: &States, wanted: impl Fn(&BTreeSet<&str>) -> bool) -> States {
        states
            .iter()
            .copied()
            .filter(|&state| self.ready_set(state).is_some_and(|ready| wanted(&ready)))
            .collect()
    }

    fn refusing(&self, states: &States, action: &Action) -> States {
        self.resting(states, |ready| !ready.contains(action.label()))
    }

    fn after(&self, states: &States, step: &Step) -> States {
        let Some(action) = step.action() else {
            return self.resting(states, |ready| ready.iter().all(|label| !label.ends_with('!')));
        };
        let steps = states.iter().flat_map(|&state| self.from(state));
        self.closure(steps.filter(|(own, _)| *own == action).map(|(_, target)| target).collect())
    }

    fn along(&self, states: &States, trace: &[Step]) -> States {
        trace.iter().fold(states.clone(), |states, step| self.after(&states, step))
    }

    /// The visible steps from `states`, quiescence included.
    fn steps(&self, states: &States) -> Vec<Step> {
        let actions = states.iter().flat_map(|&state| self.from(state)).map(|(action, _)| action.label());
        let labels = BTreeSet::from_iter(actions.filter(|&label| label != "tau").chain(["quiescence"]));
        labels.into_iter().map(Step::new).filter(|step| !self.after(states, step).is_empty()).collect()
    }

    pub fn shows(&self, test: &Test) -> bool {
        let named = BTreeSet::from_iter(test.ending.actions().iter().map(Action::label));
        self.along(&self.start(), &test.trace).into_iter().any(|state| {
            let ready = self.ready_set(state).filter(|_| self.is_stable(state));
            match test.ending {
                Ending::Refuses(_) => ready.is_some_and(|ready| ready.is_disjoint(&named)),
                Ending::Ready(_) => ready == Some(named.clone()),
                _ => true,
            }
        })
    }
}

/// A right model and a faulty one, each in the states that a run of a test has led to.
#[derive(Clone)]
pub struct Run<'a> {
    right: &'a Lts,
    faulty: &'a Lts,
    allowed: States,
    actual: States,
}

impl<'a> Run<'a> {
    pub fn new(right: &'a Lts, faulty: &'a Lts) -> Self {
        Self { right, faulty, allowed: right.start(), actual: faulty.start() }
    }

    fn allows(&self, step: &Step) -> bool {
        !self.right.after(&self.allowed, step).is_empty()
    }

    fn wrongly_shows(&self, step: &Step) -> bool {
        !self.allows(step) && !self.faulty.after(&self.actual, step).is_empty()
    }

    fn wrongly_refusing(&self, action: &Action) -> States {
        let is_allowed = !self.right.refusing(&self.allowed, action).is_empty();
        if is_allowed { States::new() } else { self.faulty.refusing(&self.actual, action) }
    }

    fn wrongly_responds(&self) -> bool {
        let is_response = |step: &&Step| step.action().is_none() || is(step, ActionKind::Output);
        self.faulty.steps(&self.actual).iter().filter(is_response).any(|step| !self.allows(step))
    }

    fn fails_at(&self, step: &Step) -> bool {
        match step.action() {
            Some(action) if action.kind() == ActionKind::Plain => !self.wrongly_refusing(action).is_empty(),
            Some(action) if action.kind() == ActionKind::Input => false,
            _ => self.wrongly_responds(),
        }
    }

    fn after(&self, step: &Step) -> Self {
        let mut actual = self.faulty.after(&self.actual, step);
        if let Some(input) = step.action().filter(|action| action.kind() == ActionKind::Input) {
            actual.extend(self.wrongly_refusing(input));
        }
        Self { allowed: self.right.after(&self.allowed, step), actual, ..*self }
    }

    /// Whether `test`, which applies, can fail from its step `done` on.
    pub fn can_fail(&self, test: &Test, done: usize) -> bool {
        let rest = &test.trace[done..];
        let burst = &rest[..rest.iter().take_while(|step| is(step, ActionKind::Output)).count()];
        match rest.first() {
            None => self.ending_can_fail(test),
            Some(step) if burst.is_empty() => {
                self.fails_at(step) || self.after(step).can_fail(test, done + 1)
            }
            Some(_) => {
                self.burst_can_fail(burst, &self.right.along(&self.allowed, burst), test, done + burst.len())
            }
        }
    }

    fn burst_can_fail(&self, owed: &[Step], written: &States, test: &Test, end: usize) -> bool {
        if owed.is_empty() {
            return self.allowed == *written && self.can_fail(test, end);
        }
        self.wrongly_responds()
            || (0..owed.len()).filter(|&at| self.allows(&owed[at]) && !owed[..at].contains(&owed[at])).any(
                |at| {
                    self.after(&owed[at]).burst_can_fail(
                        &[&owed[..at], &owed[at + 1..]].concat(),
                        written,
                        test,
                        end,
                    )
                },
            )
    }

    /// The actions of a refusal must be in the order in which the test tries them.
    fn ending_can_fail(&self, test: &Test) -> bool {
        let (mut run, actions) = (self.clone(), test.ending.actions());
        let mut observes = test.trace.last().is_some_and(|step| is(step, ActionKind::Input));
        if let Ending::Ready(_) = test.ending {
            let is_allowed =
                |ready: &BTreeSet<&str>| !self.right.resting(&self.allowed, |own| own == ready).is_empty();
            if !self.faulty.resting(&self.actual, |ready| !is_allowed(ready)).is_empty() {
                return true;
            }
            run.actual = self
                .faulty
                .resting(&self.actual, |ready| *ready == actions.iter().map(Action::label).collect());
            return observes && run.wrongly_responds();
        }
        for action in actions.iter().filter(|action| action.kind() == ActionKind::Plain) {
            if run.wrongly_shows(&Step::Action(action.clone())) {
                return true;
            }
            run.actual = run.faulty.refusing(&run.actual, action);
        }
        for input in actions.iter().filter(|action| action.kind() == ActionKind::Input) {
            let step = Step::Action(input.clone());
            let taking = if run.allows(&step) { States::new() } else { run.faulty.after(&run.actual, &step) };
            run.actual = &run.faulty.refusing(&run.actual, input) | &taking;
        }
        observes |= actions.iter().any(|action| action.kind() != ActionKind::Plain);
        observes && run.wrongly_responds()
    }

    /// Whether some trace, or some refusal of a plain action, can fail. Only a model with outputs is observed.
    pub fn is_killable(&self, has_outputs: bool) -> bool {
        let (mut seen, mut stack) = (BTreeSet::new(), vec![self.clone()]);
        while let Some(run) = stack.pop() {
            if !seen.insert((run.allowed.clone(), run.actual.clone())) {
                continue;
            }
            let can_refuse = run.allowed.iter().any(|&state| run.right.is_stable(state));
            let offers = run.faulty.steps(&run.actual);
            if can_refuse && offers.iter().any(|step| is(step, ActionKind::Plain) && run.wrongly_shows(step))
            {
                return true;
            }
            for step in
                run.right.steps(&run.allowed).iter().filter(|step| has_outputs || step.action().is_some())
            {
                if run.fails_at(step) {
                    return true;
                }
                stack.push(run.after(step));
            }
        }
        false
    }
}

/// A test that `lts` shows. Its ending lists actions in the order of `actions`.
pub fn random_test(lts: &Lts, actions: &[Action], observes: bool, random: &mut fastrand::Rng) -> Test {
    let (mut states, mut trace) = (lts.start(), Vec::new());
    for _ in 0..random.usize(..7) {
        let steps = lts.steps(&states).into_iter().filter(|step| observes || step.action().is_some());
        if let Some(step) = random.choice(Vec::from_iter(steps)) {
            states = lts.after(&states, &step);
            trace.push(step);
        }
    }
    let ready = random.choice(states).and_then(|state| lts.ready_set(state)).unwrap_or_default();
    let (enabled, absent): (Vec<_>, Vec<_>) =
        actions.iter().cloned().partition(|action| ready.contains(action.label()));
    let ending = match random.u8(..6) {
        0 | 1 => Ending::Refuses(absent.into_iter().filter(|_| random.bool()).collect()),
        2 => Ending::Ready(enabled),
        _ => Ending::Open,
    };
    Test::new(trace, ending)
}
