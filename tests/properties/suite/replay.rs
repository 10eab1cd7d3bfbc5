//! Replaying logs, against following each in one product at a time.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::features::{Product, Scope};
use refam::model::{Action, ActionKind};
use refam::suite::{Cover, Criteria, Ending, Refusals, Step, Suite, Test};
use refam::verify::{Keep, Log, LogVerdict, Replay};
use refam::{Error, ErrorKind, Limit, Limits};

use super::naive::{Lts, States};
use super::{Family, family};
use crate::random::{limits, seeded};

/// A run of some product, which may stray from it.
fn random_log(family: &Family, random: &mut fastrand::Rng) -> Vec<Step> {
    let lts = Lts::new(&family.model, random.choice(&family.products).unwrap());
    let steps =
        Vec::from_iter(lts.graph.actions()[1..].iter().cloned().map(Step::Action).chain([Step::Quiescence]));
    let (mut log, mut states) = (Vec::new(), lts.after(&[]));
    for _ in 0..random.usize(1..40) {
        let strays = random.u8(..50) == 0;
        let choices =
            Vec::from_iter(steps.iter().filter(|step| strays || !lts.next(&states, step).is_empty()));
        let step = random.choice(choices).unwrap_or(&Step::Quiescence);
        states = lts.next(&states, step);
        log.push(step.clone());
    }
    log
}

/// How many events of `log` a product allows, and where it can be then.
fn follow(lts: &Lts, log: &[Step]) -> (usize, States) {
    let mut states = lts.after(&[]);
    for (done, step) in log.iter().enumerate() {
        let next = lts.next(&states, step);
        if next.is_empty() {
            return (done, states);
        }
        states = next;
    }
    (log.len(), states)
}

/// Checks `verdict` on the products in `scope`, and returns the part of `log` that one of them allows.
fn check<'l>(verdict: &LogVerdict, log: &'l [Step], family: &Family, scope: &[&Product]) -> &'l [Step] {
    let each = Vec::from_iter(family.each().map(|(product, lts)| (product, follow(&lts, log), lts)));
    let in_scope = || each.iter().filter(|(product, ..)| scope.contains(product));
    let longest = in_scope().map(|(_, (done, _), _)| *done).max().unwrap();
    assert_eq!((verdict.holds(), verdict.events), (Some(longest == log.len()), longest));
    let mut allowed = BTreeSet::new();
    for (product, (done, states), lts) in in_scope() {
        let gets_furthest = *done == longest;
        assert_eq!(product.satisfies(verdict.when.as_ref().unwrap()), gets_furthest && longest == log.len());
        let Some(departure) = &verdict.departure else { continue };
        assert_eq!(product.satisfies(departure.when_before.as_ref().unwrap()), gets_furthest);
        let actions = lts.graph.actions()[1..].iter().cloned().map(Step::Action);
        let steps = actions.chain(log[..longest].iter().find(|step| **step == Step::Quiescence).cloned());
        let steps = steps.filter(|step| gets_furthest && !lts.next(states, step).is_empty());
        allowed.extend(steps.map(|step| step.label().to_owned()));
    }
    if let Some(departure) = &verdict.departure {
        assert_eq!((departure.line, &*departure.observed), (longest + 1, log[longest].label()));
        assert_eq!(BTreeSet::from_iter(departure.allowed.iter().cloned()), allowed);
    }
    &log[..longest]
}

fn as_logs(logs: &[Vec<Step>]) -> impl Iterator<Item = Log<'_>> {
    logs.iter().map(|log| Log::of_events("log", log.iter().map(Step::label)))
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_log_is_judged_as_in_each_product(family in family(), limits in limits(), seed: u64, restarts: bool) {
        let mut random = fastrand::Rng::with_seed(seed);
        let logs = Vec::from_iter((0..4).map(|_| random_log(&family, &mut random)));
        let some = Vec::from_iter(family.products.iter().filter(|_| random.bool()));
        let (scope, products) = if some.is_empty() || random.bool() {
            (Scope::all(), Vec::from_iter(&family.products))
        } else {
            (Scope::listed(some.iter().copied().cloned()), some)
        };
        // An explorer that has half of the states that it may have is replaced.
        let limits = if restarts { limits.max_states(family.graph().states().len() + 1) } else { limits };
        let replayed = Replay::new(&family.model).scope(scope).limits(&limits).run(as_logs(&logs)).unwrap();
        // It also finds states that no product reaches, so that may be too few.
        let limit = Some(ErrorKind::Limit(Limit::MaxStates));
        let is_cut_short = |log: &LogVerdict| log.no_verdict.as_ref().map(Error::kind) == limit;
        prop_assume!(!restarts || !replayed.logs.iter().any(is_cut_short));
        for (verdict, log) in replayed.logs.iter().zip(&logs) {
            check(verdict, log, &family, &products);
        }
        for product in products {
            let fits = |verdict: &LogVerdict| product.satisfies(verdict.when.as_ref().unwrap());
            prop_assert_eq!(product.satisfies(replayed.when.as_ref().unwrap()), replayed.logs.iter().all(fits));
        }
    }

    #[test]
    fn hiding_an_action_drops_it_from_the_log_and_the_model(family in family(), seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let graph = family.graph();
        let Some(name) = random.choice(&graph.actions()[1..]).map(Action::label) else { return Ok(()) };
        let hidden = Family { model: family.model.clone().hide([name]), ..family.clone() };
        let visible = hidden.graph();
        let logs = [random_log(&family, &mut random)];
        let mut rest = logs[0].clone();
        rest.retain(|step| step.action().is_none_or(|action| visible.actions().contains(action)));
        let mut verdict = Replay::new(&family.model).hide([name]).run(as_logs(&logs)).unwrap().logs.remove(0);
        if rest.is_empty() {
            prop_assert_eq!(verdict.holds(), None);
        } else {
            verdict.departure.iter_mut().for_each(|departure| departure.line -= verdict.hidden);
            check(&verdict, &rest, &hidden, &Vec::from_iter(&family.products));
        }
    }

    #[test]
    fn logs_cover_what_tests_with_all_their_events_do(family in family(), seed: u64, each: bool) {
        let mut random = fastrand::Rng::with_seed(seed);
        let logs = [random_log(&family, &mut random)];
        let replay = |keep| Replay::new(&family.model).keep(keep).run(as_logs(&logs)).unwrap();
        let replayed = replay(Keep::ForCoverage);
        let allowed = check(&replayed.logs[0], &logs[0], &family, &Vec::from_iter(&family.products));
        let suite = Suite::new([Test::new(allowed.to_vec(), Ending::Open)]).unwrap();
        let criteria = Criteria::new(Cover::Transitions, Refusals::None).each_product(each);
        let expected = suite.coverage(&family.model, &Scope::all(), &criteria, &Limits::default()).unwrap();
        prop_assert_eq!(replayed.coverage(each).unwrap().to_string(), expected.to_string());

        let saved = replay(Keep::All).add_tests(Suite::default()).unwrap();
        let is_input = |step: &Step| step.action().is_some_and(|it| it.kind() == ActionKind::Input);
        prop_assert!(saved.tests().len() == 1 || allowed.is_empty() && is_input(&logs[0][0]));
        for test in saved.tests() {
            prop_assert!(test.trace.starts_with(allowed));
            prop_assert!(family.each().any(|(_, lts)| lts.applies(test)), "{}", test);
        }
    }
}
