//! The verdicts that a model of the implementation gives a test.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::features::Expr;
use refam::model::Action;
use refam::run::{self, Runner, Simulator};
use refam::suite::{Cause, Ending, Reuser, Step, Suite, Test};

use super::naive::{Lts, Verdict};
use super::{Family, MIXED, TALKATIVE, dice, suite};
use crate::random::{Edge, edges, model, seeded};

/// The possible verdicts, as a reason words them.
fn worded(judge: &Lts, system: &Lts, test: &Test) -> String {
    let [prompted, all] = [false, true].map(|early| judge.verdicts(system, test, early));
    let word = |verdict: &Verdict| {
        let word = match verdict {
            Verdict::Pass => "pass",
            Verdict::Inconclusive => "be inconclusive",
            Verdict::Fail => "fail",
            Verdict::Hang => "hang",
        };
        format!("{word}{}", if prompted.contains(verdict) { "" } else { " by an early output" })
    };
    format!(
        "can {}{}",
        if all.len() == 1 { "only " } else { "" },
        Vec::from_iter(all.iter().map(word)).join(" or ")
    )
}

fn under(guard: &Expr, edges: Vec<Edge>) -> Vec<Edge> {
    edges.into_iter().map(|edge| (edge.0, edge.1, edge.2, guard.clone())).collect()
}

/// Three systems. With few actions, an input is often taken in one state and ignored in another.
fn systems() -> impl Strategy<Value = [Vec<Edge>; 3]> {
    const FEW: &[&str] = &["i?", "x!", "tau"];
    prop::sample::select(&[MIXED, FEW, TALKATIVE][..])
        .prop_flat_map(|actions| [(); 3].map(|()| edges(3, actions, 8)))
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Between similar products a wrong set of verdicts is often wrong in both. These two are unrelated.
    #[test]
    fn each_product_gets_exactly_the_verdicts_of_its_runs(
        [specified, first, second] in systems(), dice in dice(),
    ) {
        let family = Family::new(&under(&Expr::True, specified), &Expr::True);
        let (suite, a) = (suite(&family, &dice), Expr::feature("A"));
        let own = model(&[under(&!a.clone(), first), under(&a, second)].concat(), &Expr::True);
        let products = [&family.products[0], &family.products[1]];
        let reuse = Reuser::new(&family.model, &suite).implementation(&own).between(products[0], products[1])?;
        for test in suite.tests().iter().filter(|test| test.reuse && reuse.cases.contains(&test.id)) {
            let [from, to] = products.map(|product| worded(&Lts::new(&family.model, product), &Lts::new(&own, product), test));
            let blocked = reuse.blocked.iter().find(|blocked| blocked.test == test.id);
            prop_assert_eq!(
                blocked.map(|blocked| (blocked.cause, blocked.reason.clone())),
                (from != to).then(|| (Cause::Verdicts, format!("on FROM it {from}; on TO it {to}"))),
                "{}", test
            );
        }
    }

    /// So two products with the same verdicts in `reuse --impl` have the same ones against `simulate`.
    #[test]
    fn a_simulator_gives_exactly_the_verdicts_of_its_model([specified, simulated, _] in systems(), dice in dice()) {
        /// Runs go on after this many only while a verdict is missing.
        const LEAST_RUNS: usize = 20;
        let family = Family::new(&under(&Expr::True, specified), &Expr::True);
        let (own, product) = (model(&under(&Expr::True, simulated), &Expr::True), &family.products[0]);
        let (judge, mut system) = (Lts::new(&family.model, product), Simulator::new(&own, product, 0));
        let mut runner = Runner::new(&family.model, product).max_errors(usize::MAX).attempts(1);
        for test in suite(&family, &dice).tests().iter().filter(|test| judge.applies(test)) {
            let possible = judge.verdicts(&Lts::new(&own, product), test, false);
            // A real system may hang in any livelock. A simulator hangs in some, and rests in the others.
            let answers = BTreeSet::from_iter(possible.iter().copied().filter(|&it| it != Verdict::Hang));
            let mut seen = BTreeSet::new();
            let is_complete = |seen: &BTreeSet<_>| seen.contains(&Verdict::Hang) || seen.is_superset(&answers);
            for runs in 0..20_000 {
                seen.insert(match runner.run([test], &mut system)?[0].verdict {
                    run::Verdict::Passed => Verdict::Pass,
                    run::Verdict::Inconclusive => Verdict::Inconclusive,
                    run::Verdict::Failed => Verdict::Fail,
                    _ => Verdict::Hang,
                });
                if runs >= LEAST_RUNS && is_complete(&seen) {
                    break;
                }
            }
            prop_assert!(seen.is_subset(&possible) && is_complete(&seen), "{}: {:?} of {:?}", test, seen, possible);
        }
    }
}

#[test]
fn what_follows_an_input_that_may_be_taken_or_ignored_is_no_failure() {
    let always = |(from, action, to)| (from, action, to, Expr::True);
    let family =
        Family::new(&[(0, "i?", 1), (0, "i?", 2), (2, "j?", 3), (3, "x!", 0)].map(always), &Expr::True);
    let taking = [(1, "j?", 2, Expr::feature("A")), always((0, "i?", 1)), always((2, "x!", 0))];
    let test = Test::new([Step::new("i?")], Ending::Refuses(vec![Action::new("j?")]));
    let (suite, own) = (Suite::new([test]).unwrap(), model(&taking, &Expr::True));
    let reuse = Reuser::new(&family.model, &suite)
        .implementation(&own)
        .between(&family.products[0], &family.products[1]);
    assert_eq!(
        reuse.unwrap().blocked[0].reason,
        "on FROM it can only pass; on TO it can only be inconclusive"
    );
}
