//! Derived suites, and coverage.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use refam::Limits;
use refam::features::{Expr, Scope};
use refam::model::ActionKind;
use refam::suite::{Cover, Criteria, Deriver, Obstacle, Refusals, Suite, Test};

use super::naive::Item;
use super::{Family, STATES, dice, family, some_edges, suite, versions};
use crate::random::{constraint, limits, seeded};

fn cover() -> impl Strategy<Value = Cover> {
    prop::sample::select(&[Cover::States, Cover::Transitions, Cover::TransitionPairs][..])
}

/// An item, and the position of a product unless one is as good as another.
type Goals = BTreeSet<(Item, Option<usize>)>;

pub fn goals(family: &Family, cover: Cover, each: bool, tests: Option<&[Test]>) -> Goals {
    let mut goals = Goals::new();
    for (at, (_, lts)) in family.each().enumerate() {
        let covered = tests.map(|tests| tests.iter().flat_map(|test| lts.covered(cover, test)).collect());
        goals.extend(
            covered
                .unwrap_or_else(|| lts.coverable(cover))
                .into_iter()
                .map(|item| (item, each.then_some(at))),
        );
    }
    goals
}

pub fn items(goals: &Goals) -> usize {
    BTreeSet::from_iter(goals.iter().map(|goal| goal.0)).len()
}

pub fn is_race(test: &Test) -> bool {
    test.tags == ["race"]
}

fn derive(deriver: &Deriver, family: &Family) -> refam::suite::Derived {
    deriver.derive(&family.model, &Scope::all(), &Limits::default()).unwrap()
}

/// The fewest steps, resets included, that take every reachable transition of a deterministic LTS.
fn shortest_tour(edges: &[(usize, usize)]) -> usize {
    let (mut distances, mut layer) = (BTreeMap::new(), vec![(0, 0_u32)]);
    for steps in 1.. {
        layer.retain(|&place| *distances.entry(place).or_insert(steps) == steps);
        layer.sort_unstable();
        layer.dedup();
        if layer.is_empty() {
            break;
        }
        let successors = |&(state, taken): &(usize, u32)| {
            let leaving = edges.iter().enumerate().filter(move |(_, edge)| edge.0 == state);
            leaving.map(move |(at, edge)| (edge.1, taken | 1 << at)).chain([(0, taken)])
        };
        layer = layer.iter().flat_map(successors).collect();
    }
    let all = distances.keys().fold(0, |all, place| all | place.1);
    distances
        .iter()
        .filter(|(place, _)| place.1 == all && all > 0)
        .map(|(_, &steps)| steps)
        .min()
        .unwrap_or(0)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_derived_suite_covers_all_it_can_with_exact_conditions_and_no_spare_test(
        family in family(), cover in cover(), each: bool,
        limits in limits(),
    ) {
        let derived = Deriver::new(Criteria::new(cover, Refusals::None).each_product(each)).derive(&family.model, &Scope::all(), &limits)?;
        let (tests, wanted) = (derived.suite.tests(), goals(&family, cover, each, None));
        prop_assert_eq!(&goals(&family, cover, each, Some(tests)), &wanted);
        prop_assert_eq!(derived.covered, items(&wanted));
        for (at, test) in tests.iter().enumerate() {
            prop_assert!(family.each().any(|(_, lts)| lts.applies(test)));
            for (product, lts) in family.each() {
                prop_assert_eq!(product.satisfies(test.when.as_ref().unwrap()), lts.applies(test));
            }
            let mut others = [&tests[..at], &tests[at + 1..]].concat();
            // A race cannot stand in for a test that a correct system passes.
            others.retain(|other| is_race(test) || !is_race(other));
            // A suite for pairs also takes each transition that is in no pair.
            let also = if cover == Cover::TransitionPairs { Cover::Transitions } else { cover };
            let is_missed = |cover| !goals(&family, cover, each, Some(&tests[at..=at])).is_subset(&goals(&family, cover, each, Some(&others)));
            prop_assert!(is_missed(cover) || is_missed(also), "{} is redundant", test);
        }
    }

    #[test]
    fn coverage_counts_what_runs_along_the_tests_take(family in family(), dice in dice(), cover in cover(), each: bool, limits in limits()) {
        let (suite, criteria) = (suite(&family, &dice), Criteria::new(cover, Refusals::None).each_product(each));
        let found = suite.coverage(&family.model, &Scope::all(), &criteria, &limits).unwrap();
        let (wanted, covered) = (goals(&family, cover, each, None), goals(&family, cover, each, Some(suite.tests())));
        prop_assert_eq!((found.total, found.missing.len()), (items(&wanted), items(&(&wanted - &covered))));
        let listed = Scope::listed(family.products.clone());
        let rows = suite.coverage(&family.model, &listed, &criteria, &limits).unwrap().products;
        for ((_, lts), row) in family.each().zip(rows) {
            let covered = BTreeSet::from_iter(suite.tests().iter().flat_map(|test| lts.covered(cover, test)));
            prop_assert_eq!((row.covered, row.total), (covered.len(), lts.coverable(cover).len()));
        }
    }

    #[test]
    fn every_absence_that_can_be_seen_is_tested(
        edges in some_edges(), constraint in constraint(), all: bool, each: bool, ignored: bool,
    ) {
        let (family, refusals) = (Family::new(&edges, &constraint), if all { Refusals::All } else { Refusals::Optional });
        let criteria = Criteria::new(Cover::Transitions, refusals).each_product(each).ignored_inputs(ignored);
        let (derived, model, mut seen) = (derive(&Deriver::new(criteria), &family), family.graph(), 0);
        for (state, action) in model.states().flat_map(|state| model.actions()[1..].iter().map(move |it| (state, it))) {
            let is_optional = model.outgoing(state).any(|t| model.action(t.action) == action && *model.guard(t) != Expr::True);
            let mut lacking = Vec::from_iter(family.each().map(|(_, lts)| lts));
            lacking.retain(|lts| lts.reachable().contains(&state) && lts.is_stable(state) && !lts.enables(state, action));
            if lacking.is_empty() || !all && !is_optional {
                continue;
            } else if action.kind() == ActionKind::Input && !ignored {
                let item = format!("no {action} in {}", model.describe(state));
                prop_assert!(derived.uncoverable.iter().any(|gap| gap.item == item && gap.reason == Some(Obstacle::Input)));
                continue;
            }
            let tested = lacking.iter().filter(|lts| derived.suite.tests().iter().any(|t| lts.sees_absence(t, state, action)));
            prop_assert!(tested.count() >= if each { lacking.len() } else { 1 }, "no {} in {}", action, model.describe(state));
            seen += 1;
        }
        prop_assert_eq!(derived.refusals, seen);
    }

    #[test]
    fn one_deterministic_product_gets_a_shortest_tour(edges in prop::collection::vec((0..STATES + 1, 0..STATES + 1), 0..=9)) {
        const NAMES: [&str; 9] = ["a", "b", "c", "d", "e", "f", "g", "h", "k"];
        let labelled = edges.iter().zip(NAMES).map(|(edge, name)| (edge.0, name, edge.1, Expr::True));
        let derived = derive(&Deriver::default(), &Family::new(&Vec::from_iter(labelled), &Expr::True));
        prop_assert_eq!(derived.suite.steps(), shortest_tour(&edges));
    }

    #[test]
    fn short_tests_cover_what_any_test_of_that_length_can(family in family(), longest in 0..3_usize, each: bool, limits in limits()) {
        let criteria = Criteria::new(Cover::Transitions, Refusals::None).each_product(each);
        let derived = Deriver::new(criteria).max_length(longest).derive(&family.model, &Scope::all(), &limits)?;
        prop_assert!(derived.suite.tests().iter().all(|test| test.trace.len() <= longest));
        let (graph, mut traces) = (family.graph(), vec![Vec::new()]);
        for _ in 0..longest {
            let steps = || graph.actions()[1..].iter().cloned().map(refam::suite::Step::Action);
            let longer = traces.iter().flat_map(|trace| steps().map(|step| [trace.clone(), vec![step]].concat()));
            traces = longer.chain([Vec::new()]).collect();
        }
        let all = Vec::from_iter(traces.into_iter().map(|trace| Test::new(trace, Default::default())));
        let covered = |tests| goals(&family, Cover::Transitions, each, tests);
        prop_assert_eq!(covered(Some(derived.suite.tests())), covered(Some(&all)));
        let too_far = derived.uncoverable.iter().filter(|gap| gap.reason == Some(Obstacle::TooFar));
        prop_assert_eq!(too_far.count(), items(&(&covered(None) - &covered(Some(&all)))));
    }

    #[test]
    fn a_unit_test_tells_products_with_its_feature_from_products_without(edges in some_edges(), each: bool) {
        let family = Family::new(&edges, &Expr::True);
        let derived = derive(&Deriver::new(Criteria::default().each_product(each)).feature("A"), &family);
        let (with, without): (Vec<_>, Vec<_>) = family.each().partition(|(product, _)| product.has("A"));
        for test in derived.suite.tests() {
            prop_assert!(with.iter().zip(&without).any(|(with, without)| with.1.shows(test) != without.1.shows(test)));
        }
    }

    #[test]
    fn regenerating_keeps_the_users_tests_and_then_changes_nothing(versions in versions(), dice in dice(), each: bool) {
        let [old, new] = versions.map(|edges| Family::new(&edges, &Expr::True));
        let (deriver, written) = (Deriver::new(Criteria::default().each_product(each)), suite(&old, &dice));
        let before = Suite::new([&written.tests()[..2], derive(&deriver, &old).suite.tests()].concat()).unwrap();
        let after = derive(&deriver.clone().replacing(before, false), &new).suite;
        prop_assert!(after.tests().iter().zip(&written.tests()[..2]).all(|(now, then)| now.id == then.id && now.trace == then.trace));
        let covered = |tests| goals(&new, Cover::Transitions, each, tests);
        let is_held_back = after.warnings().iter().any(|warning| warning.message().contains("covers less"));
        prop_assert!(is_held_back || covered(Some(after.tests())) == covered(None));
        let again = derive(&deriver.replacing(after.clone(), false), &new);
        prop_assert_eq!(again.suite.tests(), after.tests());
    }
}

#[test]
fn a_derived_test_does_not_stay_for_being_like_one_of_the_users() {
    let (derived, mut written) = (Test::new([], Default::default()), Test::new([], Default::default()));
    written.id = "mine".into();
    let deriver = Deriver::default().replacing(Suite::new([written, derived.clone()]).unwrap(), false);
    let family = Family::new(&[(0, "a", 0, Expr::True)], &Expr::True);
    assert_eq!(derive(&deriver, &family).dropped, [derived.id]);
}

#[test]
fn a_restricted_test_gets_no_twin_but_a_warning_if_coverage_suffers() {
    let (a, b) = (Expr::feature("A"), Expr::feature("B"));
    let family = Family::new(&[(0, "a", 1, a.clone())], &Expr::True);
    let deriver = Deriver::new(Criteria::new(Cover::Transitions, Refusals::None));
    for (only, warnings) in [(b, 0), (!a, 1)] {
        let mut test = derive(&deriver, &family).suite.tests()[0].clone();
        test.only_when = Some(only);
        let after = derive(&deriver.clone().replacing(Suite::new([test]).unwrap(), false), &family).suite;
        assert_eq!((after.tests().len(), after.warnings().len()), (1, warnings));
    }
}
