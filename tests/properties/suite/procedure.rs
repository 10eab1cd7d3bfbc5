//! `run`, emitted tests, `reuse --impl` and the gate agree on how a test is run.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use proptest::prelude::*;
use refam::Limits;
use refam::features::{Expr, Product, Scope};
use refam::formats::{Emitter, Framework};
use refam::run::{Gate, Journal, Objection, Reply, Runner, Simulator, Store, System, Verdict};
use refam::suite::{Planner, Reuser};

use super::{Family, MIXED, TALKATIVE, dice, family, suite};
use crate::random::{edges, model, seeded};

/// Runs an emitted Gherkin scenario by the table of steps in the manual.
struct Scenario<'a, S> {
    product: &'a Product,
    system: S,
    wanted: BTreeSet<String>,
    allowed: BTreeSet<String>,
    ready_set: BTreeSet<String>,
    /// By point of the next burst and response: the point that it leads to, or none if it is just allowed.
    points: BTreeMap<usize, BTreeMap<String, Option<usize>>>,
    may_have_moved: bool,
}

fn quoted(sentence: &str) -> Vec<String> {
    sentence.split('"').skip(1).step_by(2).map(String::from).collect()
}

impl<'a, S: System> Scenario<'a, S> {
    /// `None` if the scenario is skipped.
    fn run(text: &str, product: &'a Product, system: S) -> Option<Verdict> {
        let (wanted, allowed, ready_set, points) = Default::default();
        let mut scenario =
            Self { product, system, wanted, allowed, ready_set, points, may_have_moved: false };
        for line in text.lines() {
            let Some(("Given" | "When" | "Then" | "And", sentence)) = line.trim().split_once(' ') else {
                continue;
            };
            if sentence.starts_with("a product where") {
                scenario.holds(sentence).then_some(())?;
            } else if let Some(verdict) = scenario.step(sentence).unwrap_or(Some(Verdict::Error)) {
                return Some(verdict);
            }
        }
        Some(Verdict::Passed)
    }

    fn holds(&self, sentence: &str) -> bool {
        self.product.satisfies(&quoted(sentence).pop().unwrap().parse().unwrap())
    }

    /// Gives a verdict if the step ends the scenario.
    fn step(&mut self, sentence: &str) -> Reply<Option<Verdict>> {
        let names = quoted(sentence);
        let is = |start| sentence.starts_with(start);
        if is("the system is reset") {
            self.system.reset()?;
        } else if is("at point") {
            let mut numbers = sentence.split([' ', ',']).filter_map(|word| word.parse().ok());
            if self.holds(sentence) {
                self.points
                    .entry(numbers.next().unwrap())
                    .or_default()
                    .insert(names[0].clone(), numbers.next());
            }
        } else if is("its responses are") {
            return self.burst(names.len());
        } else if is("the model also allows that ready set") {
            let ready_set = format!("{:?}", std::mem::take(&mut self.ready_set));
            if self.holds(sentence) {
                self.allowed.insert(ready_set);
            }
        } else if is("the model also allows") || is("the test wants") || is("another ready set") {
            if self.holds(sentence) {
                let set = match &sentence[..5] {
                    "the m" => &mut self.allowed,
                    "the t" => &mut self.wanted,
                    _ => &mut self.ready_set,
                };
                set.insert(names[0].clone());
            }
        } else if is("it accepts") || is("it refuses") {
            self.wanted.insert(if is("it accepts") { "accepted" } else { "refused" }.into());
            let came = if self.system.offer(&names[0])? { "accepted" } else { "refused" };
            return Ok(self.judge(came));
        } else if is("it is given") && names.len() == 2 {
            self.may_have_moved |= self.system.input(&names[0])? && self.holds(sentence);
        } else if is("it is given") {
            return Ok((!self.system.input(&names[0])?).then_some(Verdict::Inconclusive));
        } else if is("its response is") {
            self.wanted.extend(names);
            let came = self.observe()?;
            return Ok(self.judge(&came));
        } else {
            assert!(is("it is ready for"), "{sentence}");
            self.wanted.insert(format!("{:?}", BTreeSet::from_iter(names)));
            let came = BTreeSet::from_iter(self.system.enabled()?.unwrap());
            return Ok(self.judge(&format!("{came:?}")));
        }
        Ok(None)
    }

    fn observe(&mut self) -> Reply<String> {
        Ok(self.system.observe(Duration::ZERO)?.map_or("quiescence".into(), |name| format!("{name}!")))
    }

    fn burst(&mut self, length: usize) -> Reply<Option<Verdict>> {
        let (points, mut point) = (std::mem::take(&mut self.points), 0);
        for _ in 0..length {
            match points[&point].get(&self.observe()?) {
                Some(&Some(target)) => point = target,
                Some(None) => return Ok(Some(Verdict::Inconclusive)),
                None => return Ok(Some(Verdict::Failed)),
            }
        }
        Ok(None)
    }

    fn judge(&mut self, came: &str) -> Option<Verdict> {
        let (wanted, allowed) = (std::mem::take(&mut self.wanted), std::mem::take(&mut self.allowed));
        if wanted.contains(came) {
            None
        } else if allowed.contains(came) || self.may_have_moved {
            Some(Verdict::Inconclusive)
        } else {
            Some(Verdict::Failed)
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    /// The same seed and the same requests make a simulator give the same answers.
    #[test]
    fn an_emitted_test_gives_the_verdict_of_run(family in family(), other in edges(3, MIXED, 8), dice in dice()) {
        let (model, other) = (&family.model, model(&other, &Expr::True));
        for (seed, test) in (0..).zip(suite(&family, &dice).tests()) {
            let scenario = Emitter::new(model, Framework::Gherkin).emit([test], &Limits::default())?;
            for (product, system) in family.products.iter().step_by(3).zip([model, &other].into_iter().cycle()) {
                let simulator = || Simulator::new(system, product, seed);
                let outcome = Runner::new(model, product).attempts(1).run([test], &mut simulator())?.pop();
                let emitted = Scenario::run(&scenario, product, simulator());
                prop_assert_eq!(emitted, outcome.map(|it| it.verdict), "{} in {}:\n{}", test, product, scenario);
            }
        }
    }

    #[test]
    fn reuse_foresees_each_verdict_of_run(
        specified in edges(3, MIXED, 8), implemented in edges(3, MIXED, 8), dice in dice(),
    ) {
        // The implementation does nothing without `A`, so most tests get a reason that lists their verdicts.
        let guarded = |edges: Vec<_>, guard: Expr| {
            Vec::from_iter(edges.into_iter().map(|(from, action, to, _)| (from, action, to, guard.clone())))
        };
        let family = Family::new(&guarded(specified, Expr::True), &Expr::True);
        let implementation = model(&guarded(implemented, Expr::feature("A")), &Expr::True);
        let (suite, without, with) = (suite(&family, &dice), &family.products[0], &family.products[1]);
        let reuse = Reuser::new(&family.model, &suite).implementation(&implementation).between(with, without)?;
        let mut runner = Runner::new(&family.model, with).max_errors(usize::MAX);
        let mut system = Simulator::new(&implementation, with, 0);
        for blocked in &reuse.blocked {
            let Some((foreseen, _)) = blocked.reason.split_once("; on TO") else { continue };
            let test = suite.tests().iter().find(|test| test.id == blocked.test).unwrap();
            for outcome in runner.run([test; 10], &mut system)? {
                let word = match outcome.verdict {
                    Verdict::Passed => "pass",
                    Verdict::Inconclusive => "be inconclusive",
                    Verdict::Failed => "fail",
                    _ => "hang",
                };
                let is_foreseen = foreseen.contains(word) && !foreseen.contains(&format!("{word} by an early"));
                prop_assert!(is_foreseen, "{}: {}, but {}", test, outcome, foreseen);
            }
        }
    }

    #[test]
    fn the_gate_never_blames_a_correct_system(edges in prop_oneof![edges(3, MIXED, 9), edges(3, TALKATIVE, 9)], dice in dice(), seed: u64) {
        let family = Family::new(&edges, &Expr::True);
        let (model, suite, product) = (&family.model, suite(&family, &dice), &family.products[5]);
        let Ok(plan) = Planner::new(model, &suite).plan(&Scope::listed([product.clone()])) else { return Ok(()) };
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut store = Store::open(&file)?;
        let mut journal = Journal::new(&mut store, model, &suite, "v");
        let runner = Runner::new(model, product).max_errors(usize::MAX);
        runner.journal(&mut journal)?.run(suite.tests(), &mut Simulator::new(model, product, seed))?;
        drop(journal);
        let objections = Gate::new(&plan, model, &suite).simulated(true).decide(&store, "v")?.objections;
        let blames = |it: &Objection| matches!(it, Objection::Failed(_) | Objection::Inconclusive(_) | Objection::Missing(_));
        prop_assert!(!objections.iter().any(blames), "{:?}", objections);
    }
}
