//! Derived tests race only where they must, and say so.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::Limits;
use refam::features::Scope;
use refam::suite::{Cover, Criteria, Deriver, Refusals, Test};

use super::derive::{goals, is_race};
use super::{Family, STATES, family};
use crate::random::{constraint, edges, limits, seeded};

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

fn derived(family: &Family, criteria: Criteria, limits: &Limits) -> Vec<Test> {
    Deriver::new(criteria).derive(&family.model, &Scope::all(), limits).unwrap().suite.tests().to_vec()
}

proptest! {
    #![proptest_config(seeded(100))]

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
