//! Complete suites: each system with few enough states either conforms, or fails a test.

mod mealy;

use std::collections::BTreeMap;

use proptest::prelude::*;
use refam::features::{Expr, Product, Scope};
use refam::model::Action;
use refam::suite::{Cover, Criteria, Derived, Deriver, Refusals, Test};
use refam::{Limits, Result};

use super::naive::Lts;
use super::{Family, family};
use crate::random::{Edge, constraint, guard, limits, seeded};
use mealy::{Mealy, Outcome, Reaction, outputs};

/// The stimuli of a Mealy machine, of plain actions, and of a mixture.
const ALPHABETS: &[[&str; 2]] = &[["i?", "j?"], ["a", "b"], ["i?", "a"]];

/// What may come after a stimulus.
const WORDS: &[&[&str]] = &[&["x!"], &["y!"], &[], &["x!", "y!"], &["tau", "x!"], &["tau"]];

/// Enumerating all systems costs too much for a suite with more steps.
const STEPS_FOR_ENUMERATION: usize = 400;

#[derive(Clone, Copy, Debug)]
struct Options {
    extra_states: usize,
    ignored_inputs: bool,
}

fn options() -> impl Strategy<Value = Options> {
    (0..2_usize, prop::bool::weighted(0.25))
        .prop_map(|(extra_states, ignored_inputs)| Options { extra_states, ignored_inputs })
}

fn derive(family: &Family, scope: &Scope, options: Options, limits: &Limits) -> Result<Derived> {
    let criteria = Criteria::new(Cover::Complete, Refusals::All).ignored_inputs(options.ignored_inputs);
    Deriver::new(criteria).extra_states(options.extra_states).derive(&family.model, scope, limits)
}

/// The transitions of a model, in which `s0` leads to the first of the states `s1`, `s2` and so on.
#[derive(Default)]
struct Sketch(Vec<Edge>);

impl Sketch {
    fn path(&mut self, source: usize, actions: &[&'static str], target: usize, guard: Expr) {
        let mut from = source;
        for (at, &action) in actions.iter().enumerate() {
            let to = if at + 1 == actions.len() { target } else { 100 + self.0.len() };
            self.0.push((from, action, to, if at == 0 { guard.clone() } else { Expr::True }));
            from = to;
        }
    }

    fn reaction(
        &mut self,
        source: usize,
        stimulus: &'static str,
        word: &[&'static str],
        target: usize,
        guard: Expr,
    ) {
        self.path(source + 1, &[&[stimulus], word].concat(), target + 1, guard);
    }
}

/// Deterministic families. Each state has two reactions to each stimulus, of which a product has at most one.
fn machines(states: usize, is_partial: bool) -> impl Strategy<Value = Family> {
    let reaction = || (prop_oneof![3 => 0..2_usize, 1 => 0..WORDS.len()], 0..states);
    let rarely = |guard| prop_oneof![2 => Just(Expr::True), 1 => guard];
    let cells = prop::collection::vec((reaction(), reaction(), rarely(guard()), guard()), 2 * states);
    (prop::sample::select(ALPHABETS), cells, guard(), constraint()).prop_map(
        move |(stimuli, cells, greets, constraint)| {
            let is_plain = !stimuli[0].ends_with('?');
            let word = |at: usize| if is_plain { &WORDS[5][..usize::from(at == 5)] } else { WORDS[at] };
            let mut sketch = Sketch::default();
            sketch.path(0, &[if is_plain { "tau" } else { "x!" }], 1, !greets.clone());
            sketch.path(0, &["tau"], 1, greets);
            for (at, (first, second, choice, presence)) in cells.into_iter().enumerate() {
                let stimulus = stimuli[at % 2];
                let presence = if is_partial || !stimulus.ends_with('?') { presence } else { Expr::True };
                sketch.reaction(at / 2, stimulus, word(first.0), first.1, presence.clone() & choice.clone());
                sketch.reaction(at / 2, stimulus, word(second.0), second.1, presence & !choice);
            }
            Family::new(&sketch.0, &constraint)
        },
    )
}

/// One product with its tests, against systems with at most `states` states.
struct Trial<'a> {
    model: Mealy,
    tests: Vec<&'a Test>,
    states: usize,
    /// The responses that systems may have: the model's, none, and each with an output too many.
    words: Vec<Vec<Action>>,
    /// Whether the guarantee leaves out systems that are in one state for two of the model's.
    excuses_confusion: bool,
}

impl<'a> Trial<'a> {
    fn new(lts: &Lts, model: Mealy, product: &Product, derived: &'a Derived) -> Self {
        let guarantee = derived.guarantee.as_ref().unwrap();
        assert!(guarantee.states.as_ref().unwrap().contains(&model.states), "{model:?} and {guarantee}");
        let applies = |test: &&Test| product.satisfies(test.when.as_ref().unwrap());
        let tests = Vec::from_iter(derived.suite.tests().iter().filter(applies));
        for test in &tests {
            assert!(matches!(model.run(test), Outcome::Passes), "{product} does not pass {test}");
        }
        let mut words = vec![Vec::new()];
        for (word, _) in model.reactions.values().flatten() {
            let longer = word.iter().chain(outputs(lts).first()).cloned().collect();
            for word in [word.clone(), longer] {
                if !words.contains(&word) {
                    words.push(word);
                }
            }
        }
        let excuses_confusion = product.satisfies(&guarantee.assuming_when);
        Self { states: model.states + guarantee.extra_states, model, tests, words, excuses_confusion }
    }

    /// What a system may do with a stimulus, if it can go to `targets` states. It takes every input.
    fn reactions(&self, stimulus: usize, targets: usize) -> Vec<Reaction> {
        let taking =
            self.words.iter().flat_map(|word| (0..targets).map(|target| Some((word.clone(), target))));
        taking.chain((!self.model.is_input(stimulus)).then_some(None)).collect()
    }

    fn is_in_order(&self, system: &Mealy) -> bool {
        self.model.allows(system) || self.excuses_confusion && self.model.is_confused_by(system)
    }

    /// Tries every system that has the entries of `system`. An entry is chosen only once a test needs it.
    fn enumerate(&self, system: &Mealy) {
        let mut needs = Vec::new();
        for test in &self.tests {
            match system.run(test) {
                Outcome::Fails => return,
                Outcome::Needs(steps, entry) => needs.push((steps, entry)),
                Outcome::Passes | Outcome::Inconclusive => {}
            }
        }
        let Some((_, entry)) = needs.into_iter().min() else {
            return assert!(self.is_in_order(system), "{system:?} fails no test of {:?}", self.model);
        };
        for reaction in self.reactions(entry.1, self.states.min(system.states + 1)) {
            let mut larger = system.clone();
            larger.states = system.states.max(reaction.as_ref().map_or(0, |(_, target)| target + 1));
            larger.reactions.insert(entry, reaction);
            self.enumerate(&larger);
        }
    }

    fn try_all_systems(&self) {
        self.enumerate(&Mealy { states: 1, reactions: BTreeMap::new(), ..self.model.clone() });
    }

    /// The model with its inputs completed, its states split until it has all that it may have, and one or
    /// two reactions changed.
    fn mutant(&self, random: &mut fastrand::Rng) -> Mealy {
        let mut system = self.model.clone();
        for (&(_, stimulus), reaction) in system.reactions.iter_mut().filter(|(_, it)| it.is_none()) {
            if self.model.is_input(stimulus) {
                *reaction = random.choice(self.reactions(stimulus, self.model.states)).unwrap();
            }
        }
        while system.states < self.states {
            let taken = Vec::from_iter(system.reactions.values_mut().flatten());
            let Some((_, target)) = random.choice(taken) else { break };
            let original = std::mem::replace(target, system.states);
            for stimulus in 0..system.stimuli.len() {
                let copy = system.reactions[&(original, stimulus)].clone();
                system.reactions.insert((system.states, stimulus), copy);
            }
            system.states += 1;
        }
        for _ in 0..random.usize(1..=2) {
            let Some((&(_, stimulus), reaction)) = random.choice(&mut system.reactions) else { break };
            match reaction {
                Some((_, target)) if random.bool() => *target = random.usize(..system.states),
                _ => *reaction = random.choice(self.reactions(stimulus, system.states)).unwrap(),
            }
        }
        system
    }

    fn try_mutants(&self, count: usize) {
        let mut random = fastrand::Rng::with_seed(1);
        for system in std::iter::repeat_with(|| self.mutant(&mut random)).take(count) {
            let fails = |test: &&Test| matches!(system.run(test), Outcome::Fails);
            assert!(
                self.is_in_order(&system) || self.tests.iter().any(fails),
                "{system:?} fails no test of {:?}",
                self.model
            );
        }
    }
}

/// Checks the guarantee for the first and the last product of `family`, and one between them.
fn check(family: &Family, derived: &Derived, mutants: usize) {
    let step = (family.products.len().saturating_sub(1) / 2).max(1);
    for product in family.products.iter().step_by(step) {
        let lts = Lts::new(&family.model, product);
        let trial = Trial::new(&lts, Mealy::of(&lts).unwrap(), product, derived);
        trial.try_mutants(mutants);
        let steps: usize = trial.tests.iter().map(|test| test.trace.len()).sum();
        if trial.states <= 4 && steps <= STEPS_FOR_ENUMERATION {
            trial.try_all_systems();
        }
    }
}

/// The one product without features.
fn single(sketch: &Sketch) -> Family {
    let none = Expr::all(crate::random::FEATURES.map(|name| !Expr::feature(name)));
    Family::new(&sketch.0, &none)
}

#[test]
fn every_tiny_machine_has_a_suite_that_is_complete_against_every_system() {
    // Each state has no reaction to each stimulus, or one of two responses with one of two targets.
    for (stimuli, words, choices) in
        [(ALPHABETS[0], [WORDS[0], WORDS[2]], 5_usize), (ALPHABETS[1], [WORDS[2]; 2], 3)]
    {
        for number in 0..choices.pow(4) {
            let mut sketch = Sketch::default();
            sketch.path(0, &["tau"], 1, Expr::True);
            for cell in 0..4 {
                if let Some(choice) = (number / choices.pow(cell) % choices).checked_sub(1) {
                    let (source, stimulus) = (cell as usize / 2, stimuli[cell as usize % 2]);
                    sketch.reaction(source, stimulus, words[choice / 2], choice % 2, Expr::True);
                }
            }
            let family = single(&sketch);
            let lts = Lts::new(&family.model, &family.products[0]);
            // An extra state makes the suite of a partial machine long, so only some of the many get one.
            for extra_states in 0..=usize::from(choices == 3 || number % 7 == 0) {
                let options = Options { extra_states, ignored_inputs: false };
                let derived = derive(&family, &Scope::all(), options, &Limits::default()).unwrap();
                Trial::new(&lts, Mealy::of(&lts).unwrap(), &family.products[0], &derived).try_all_systems();
            }
        }
    }
}

#[test]
#[should_panic(expected = "fails no test")]
fn the_enumeration_finds_a_wrong_system_with_more_states_than_were_asked_for() {
    let mut sketch = Sketch::default();
    sketch.path(0, &["tau"], 1, Expr::True);
    sketch.reaction(0, "i?", WORDS[0], 0, Expr::True);
    let (family, options) = (single(&sketch), Options { extra_states: 1, ignored_inputs: false });
    let derived = derive(&family, &Scope::all(), options, &Limits::default()).unwrap();
    let lts = Lts::new(&family.model, &family.products[0]);
    let trial = Trial::new(&lts, Mealy::of(&lts).unwrap(), &family.products[0], &derived);
    Trial { states: 3, ..trial }.try_all_systems();
}

#[test]
fn a_model_with_too_many_lookalikes_keeps_the_weaker_guarantee() {
    // In a ring of six states, `k?` tells the first from the last. So only neighbours can be told apart.
    let mut sketch = Sketch::default();
    sketch.path(0, &["tau"], 1, Expr::True);
    for state in 0..6_usize {
        sketch.reaction(state, "i?", WORDS[0], (state + 1) % 6, Expr::True);
        sketch.reaction(state, "j?", WORDS[0], 0, Expr::True);
    }
    sketch.reaction(0, "k?", WORDS[0], 3, Expr::True);
    sketch.reaction(5, "k?", WORDS[1], 1, Expr::True);
    let family = single(&sketch);
    let options = Options { extra_states: 1, ignored_inputs: false };
    let derived = derive(&family, &Scope::all(), options, &Limits::default()).unwrap();
    assert_eq!(derived.guarantee.as_ref().unwrap().assuming_when, Expr::True);
    check(&family, &derived, 2000);
}

/// Whether a product can be in a state that is quiescent and not stable.
fn has_livelock(lts: &Lts) -> bool {
    lts.reachable().into_iter().any(|state| lts.is_quiescent(state) && !lts.is_stable(state))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_family_of_machines_is_complete_for_each_product(
        family in prop_oneof![machines(3, false), machines(5, false), machines(2, true)],
        options in options(),
        limits in limits(),
    ) {
        check(&family, &derive(&family, &Scope::all(), options, &limits).unwrap(), 30);
    }

    #[test]
    fn a_partial_machine_is_complete_for_a_listed_product(mut family in machines(3, true), ignored_inputs: bool) {
        family.products.truncate(1);
        let (scope, options) = (Scope::listed(family.products.clone()), Options { extra_states: 0, ignored_inputs });
        check(&family, &derive(&family, &scope, options, &Limits::default()).unwrap(), 100);
    }

    #[test]
    fn any_model_is_refused_just_if_a_product_is_not_deterministic(mut family in family(), limits in limits()) {
        family.products.retain(|product| !has_livelock(&Lts::new(&family.model, product)));
        let options = Options { extra_states: 0, ignored_inputs: false };
        let (suitable, unsuitable): (Vec<_>, Vec<_>) =
            family.products.iter().cloned().partition(|product| Mealy::of(&Lts::new(&family.model, product)).is_some());
        for product in unsuitable {
            let scope = Scope::listed(suitable.iter().cloned().chain([product]));
            let error = derive(&family, &scope, options, &limits).unwrap_err();
            prop_assert!(error.message().starts_with("a complete suite needs"), "{error}");
        }
        if !suitable.is_empty() {
            family.products = suitable;
            check(&family, &derive(&family, &Scope::listed(family.products.clone()), options, &limits).unwrap(), 30);
        }
    }
}
