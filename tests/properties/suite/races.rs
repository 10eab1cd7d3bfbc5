//! Derived tests race only where they must, and say so.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::Limits;
use refam::features::{Expr, Scope};
use refam::formats::Reader;
use refam::run::{Runner, Simulator, Verdict};
use refam::suite::{Cover, Criteria, Deriver, Refusals, Test};

use super::derive::{goals, is_race};
use super::{Family, STATES, family};
use crate::random::{constraint, edges, guard, limits, products, seeded};

/// At most one transition for each state and action, no `tau`, and no outputs that never cease.
fn deterministic() -> impl Strategy<Value = Family> {
    const ACTIONS: &[&str] = &["a", "i?", "j?", "x!", "y!"];
    (edges(STATES, ACTIONS, 12), constraint()).prop_map(|(mut edges, constraint)| {
        let mut seen = BTreeSet::new();
        edges.retain(|edge| !edge.1.ends_with('!') || edge.0 < edge.2);
        edges.retain(|edge| seen.insert((edge.0, edge.1)));
        Family::new(&edges, &constraint)
    })
}

/// A family whose only choice is the order of its outputs. Each optional component answers some inputs with
/// a few outputs of its own, and may be interrupted before the last.
fn concurrent() -> impl Strategy<Value = String> {
    let reply = (prop::sample::select(&["i", "j"][..]), 1..3_usize, guard(), any::<bool>());
    prop::collection::vec((guard(), prop::collection::vec(reply, 1..3)), 2..4).prop_map(|components| {
        let mut text = String::from("features A, B, C, D\n");
        for (own, (presence, replies)) in components.into_iter().enumerate() {
            text += &format!("component C{own} [{presence}] {{\ninitial r0_0\n");
            for (at, (input, outputs, guard, is_interruptible)) in replies.iter().enumerate() {
                let (rest, next) = (format!("r{at}_0"), format!("r{}_0", (at + 1) % replies.len()));
                text += &format!("{rest} -> r{at}_{outputs} : {input}? [{guard}]\n{rest} -> {next} : {input}? [!({guard})]\n");
                text += &format!("r{at}_2 -> r{at}_1 : x{own}!\nr{at}_1 -> {next} : y{own}!\n");
                if *is_interruptible {
                    text += &format!("r{at}_1 -> {rest} : stop{own}?\n");
                }
            }
            text += "}\n";
        }
        text
    })
}

fn derived(family: &Family, criteria: Criteria, limits: &Limits) -> Vec<Test> {
    Deriver::new(criteria).derive(&family.model, &Scope::all(), limits).unwrap().suite.tests().to_vec()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn just_the_tests_that_race_are_tagged(family in family(), each: bool, ignored: bool, limits in limits()) {
        let criteria = Criteria::new(Cover::Transitions, Refusals::Optional).each_product(each).ignored_inputs(ignored);
        for test in derived(&family, criteria, &limits) {
            let applying = Vec::from_iter(family.each().map(|(_, lts)| lts).filter(|lts| lts.applies(&test)));
            if applying.iter().any(|lts| lts.stimulates_while_an_output_is_pending(&test)) {
                prop_assert!(is_race(&test), "{}", test);
            } else if is_race(&test) {
                prop_assert!(applying.iter().any(|lts| lts.has_output_pending(&test.trace)), "{}", test);
            }
        }
    }

    #[test]
    fn what_needs_no_race_is_covered_without_one(family in deterministic(), each: bool) {
        let mut tests = derived(&family, Criteria::new(Cover::Transitions, Refusals::None).each_product(each), &Limits::default());
        tests.retain(|test| !is_race(test));
        let covered = goals(&family, Cover::Transitions, each, Some(&tests));
        for (at, (product, lts)) in family.each().enumerate() {
            for item in lts.coverable_without_a_race() {
                prop_assert!(covered.contains(&(item, each.then_some(at))), "{:?} in {}", item, product);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(15))]

    #[test]
    fn a_model_whose_only_choice_is_the_order_passes_each_test_that_is_no_race(
        text in concurrent(), each: bool, ignored: bool, longest in prop::option::weighted(0.3, 2..8_usize),
        limits in limits(), seed: u64,
    ) {
        let model = Reader::new().parse("random.fam", &text)?;
        let mut deriver = Deriver::new(Criteria::default().each_product(each).ignored_inputs(ignored));
        if let Some(steps) = longest {
            deriver = deriver.max_length(steps);
        }
        let suite = deriver.derive(&model, &Scope::all(), &limits)?.suite;
        for product in products(&Expr::True) {
            let product = model.features().product(product.features())?;
            let tests = suite.tests().iter().filter(|test| !is_race(test)).flat_map(|test| [test; 3]);
            for outcome in Runner::new(&model, &product).attempts(1).run(tests, &mut Simulator::new(&model, &product, seed))? {
                prop_assert_eq!(outcome.verdict, Verdict::Passed, "{} on {}", outcome, product);
            }
        }
    }
}
