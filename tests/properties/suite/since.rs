//! Partial plans, against the definition of impact on each product and each of its counterparts.

use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;
use refam::features::{Expr, Product, Scope};
use refam::suite::{Plan, PlannedProduct, Planner, Suite, Test};

use super::change::{counterparts, knows_restriction, named, two_families};
use super::naive::Lts;
use super::{Family, dice, suite};
use crate::random::{limits, seeded};

fn applies(family: &Family, lts: &Lts, test: &Test) -> bool {
    let mut actions = test.trace.iter().filter_map(|step| step.action()).chain(test.ending.actions());
    actions.all(|action| lts.graph.actions().contains(action))
        && knows_restriction(&family.model, test)
        && lts.applies(test)
}

/// An earlier version also refused the actions that it did not have yet.
fn applied(old: &Family, lts: &Lts, test: &Test) -> bool {
    knows_restriction(&old.model, test) && lts.applies(test)
}

fn ids(suite: &Suite, is_wanted: impl Fn(&Test) -> bool) -> BTreeSet<Arc<str>> {
    suite.tests().iter().filter(|test| is_wanted(test)).map(|test| test.id.clone()).collect()
}

/// The tests that apply to `product`, unless it has counterparts and they meet the same in each.
fn necessary([old, new]: &[Family; 2], suite: &Suite, product: &Product) -> BTreeSet<Arc<str>> {
    let (before, now) = (counterparts(product, new, old), Lts::new(&new.model, product));
    ids(suite, |test| {
        let met = |product, lts: &Lts| named(lts, product, lts.met(test));
        let is_same = |(other, lts): &(&Product, Lts)| {
            applied(old, lts, test) && named(lts, other, lts.met(test)) == met(product, &now)
        };
        applies(new, &now, test) && (before.is_empty() || !before.iter().all(is_same))
    })
}

/// The tests that one of `products` has lost, or that applied to some product and now apply to none.
fn obsolete([old, new]: &[Family; 2], suite: &Suite, products: &[Product]) -> BTreeSet<Arc<str>> {
    ids(suite, |test| {
        let has_lost_it = |product| {
            !applies(new, &Lts::new(&new.model, product), test)
                && counterparts(product, new, old).iter().any(|(_, lts)| applied(old, lts, test))
        };
        let applies_somewhere = |family: &Family| family.each().any(|(_, lts)| applies(family, &lts, test));
        products.iter().any(has_lost_it) || (applies_somewhere(old) && !applies_somewhere(new))
    })
}

/// Tests of both versions. One that applies to neither is a mistake, which no plan takes.
fn suite_for(versions: &[Family; 2], dice: &super::Dice) -> Suite {
    let suites = versions.each_ref().map(|family| suite(family, dice));
    let tests = (0..dice.len()).map(|at| suites[at % 2].tests()[at].clone());
    let applies_somewhere =
        |test: &Test| versions.iter().any(|family| family.each().any(|(_, lts)| applies(family, &lts, test)));
    Suite::new(tests.filter(applies_somewhere)).unwrap()
}

fn planned_tests(planned: &PlannedProduct) -> BTreeSet<Arc<str>> {
    planned.tests().cloned().collect()
}

fn obsolete_ids(plan: &Plan) -> BTreeSet<Arc<str>> {
    plan.since.iter().flat_map(|since| &since.obsolete).map(|test| test.id.clone()).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_partial_plan_has_just_the_necessary_runs_of_listed_products(
        versions in two_families(), dice in dice(), stride in 1..4_usize, reuses: bool, limits in limits(),
    ) {
        let ([old, new], suite) = (&versions, suite_for(&versions, &dice));
        let listed = Vec::from_iter(new.products.iter().step_by(stride).cloned());
        let planner = Planner::new(&new.model, &suite).since(&old.model).limits(&limits);
        let planner = if reuses { planner.by_footprint() } else { planner };
        let plan = planner.plan(&Scope::listed(listed.clone())).unwrap();
        for (product, planned) in listed.iter().zip(&plan.products) {
            let expected = necessary(&versions, &suite, product);
            prop_assert_eq!(plan.since.as_ref().unwrap().no_build.names.contains(&planned.name), expected.is_empty());
            prop_assert_eq!(planned_tests(planned), expected, "on {}", product);
            for skip in &planned.reuse {
                prop_assert!(plan.products.iter().any(|from| from.name == skip.from && from.run.contains(&skip.test)));
            }
        }
        prop_assert_eq!(obsolete_ids(&plan), obsolete(&versions, &suite, &listed));
        let remaining = plan.remaining_suite(suite.clone());
        let whole = Planner::new(&new.model, &remaining).limits(&limits).plan(&Scope::listed(listed)).unwrap();
        prop_assert_eq!((&plan.unrunnable, &plan.uncovered), (&whole.unrunnable, &whole.uncovered));
        prop_assert!(plan.unrunnable.iter().all(|id| !obsolete_ids(&plan).contains(id)));
    }

    #[test]
    fn the_chosen_products_of_a_partial_plan_run_every_test_where_it_is_necessary(
        versions in two_families(), dice in dice(), limits in limits(),
    ) {
        let ([old, new], suite) = (&versions, suite_for(&versions, &dice));
        let plan = Planner::new(&new.model, &suite).since(&old.model).limits(&limits).plan(&Scope::all()).unwrap();
        let no_build: Expr = plan.since.as_ref().unwrap().no_build.when.as_ref().unwrap().parse().unwrap();
        let mut wanted = BTreeSet::new();
        for product in &new.products {
            let expected = necessary(&versions, &suite, product);
            prop_assert_eq!(product.satisfies(&no_build), expected.is_empty());
            for planned in plan.products.iter().filter(|planned| planned.is(product)) {
                prop_assert_eq!(&planned_tests(planned), &expected);
            }
            wanted.extend(expected);
        }
        prop_assert!(plan.products.iter().all(PlannedProduct::has_tests) && plan.unrunnable.is_empty());
        prop_assert_eq!(BTreeSet::from_iter(plan.products.iter().flat_map(planned_tests)), wanted);
        prop_assert_eq!(obsolete_ids(&plan), obsolete(&versions, &suite, &new.products));
    }
}
