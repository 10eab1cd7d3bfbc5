//! Two models and a suite: the impact of a change, and refinement up to the suite.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::Limits;
use refam::features::{Expr, FeatureModel, Product, Scope};
use refam::model::{Model, ModelBuilder, Transition};
use refam::refine::{Check, Compare, Semantics};
use refam::suite::{Ending, Step, Suite, Test};

use super::naive::Lts;
use super::{Family, STATES, dice, family, suite, versions};
use crate::random::{Edge, constraint, limits, seeded};

/// The enabled ones of `steps`, by their names.
pub fn named(lts: &Lts, product: &Product, steps: Vec<Transition>) -> BTreeSet<String> {
    let model = &lts.graph;
    let enabled = steps.into_iter().filter(|&step| product.satisfies(model.guard(step)));
    enabled
        .map(|t| {
            format!("{} {} {}", model.describe(t.source), model.action(t.action), model.describe(t.target))
        })
        .collect()
}

/// Has every state, so that each is matched with its namesake.
fn whole(edges: &[Edge], constraint: &Expr) -> Family {
    let loops = (0..STATES).map(|state| (state, "a", state, Expr::False));
    Family::new(&Vec::from_iter(edges.iter().cloned().chain(loops)), constraint)
}

/// The family in which the feature `D` is gone, and what it guarded is as without it.
fn without_d(edges: &[Edge]) -> Family {
    let features = FeatureModel::new(["A", "B", "C"], []).unwrap();
    let mut builder = ModelBuilder::new("smaller", "s0");
    builder.features(features.clone());
    let all = whole(edges, &"!D".parse().unwrap());
    let graph = all.graph();
    for step in graph.transitions() {
        let guard = graph.guard(step).to_string().replace('D', "false").parse().unwrap();
        let [source, target] = [step.source, step.target].map(|state| graph.describe(state));
        builder.transition(&source, graph.action(step.action).label(), &target, guard);
    }
    let products = all.products.iter().map(|product| features.product(product.features()).unwrap());
    Family { model: builder.build().unwrap(), products: products.collect(), network: None }
}

pub fn counterparts<'a>(product: &Product, own: &Family, other: &'a Family) -> Vec<(&'a Product, Lts)> {
    let shared =
        || own.model.features().names().filter(|&name| other.model.features().names().any(|it| it == name));
    other
        .each()
        .filter(|(candidate, _)| shared().all(|name| candidate.has(name) == product.has(name)))
        .collect()
}

/// Two versions whose feature models are the same, or differ in a constraint or in a feature.
pub fn two_families() -> impl Strategy<Value = [Family; 2]> {
    (versions(), constraint(), constraint(), 0..4).prop_map(|([old, new], first, second, kind)| match kind {
        0 => [whole(&old, &first), whole(&new, &first)],
        1 => [whole(&old, &first), whole(&new, &second)],
        2 => [whole(&old, &first), without_d(&new)],
        _ => [without_d(&old), whole(&new, &second)],
    })
}

pub fn knows_restriction(model: &Model, test: &Test) -> bool {
    test.only_when
        .iter()
        .flat_map(Expr::features)
        .all(|name| model.features().names().any(|own| own == &**name))
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn impact_equals_its_definition([old, new] in two_families(), dice in dice(), limits in limits()) {
        let suite = suite(&old, &dice);
        let impact = suite.impact(&old.model, &new.model, &Scope::all(), &limits).unwrap();
        for product in &old.products {
            prop_assert_eq!(product.satisfies(&impact.removed.when), counterparts(product, &old, &new).is_empty());
        }
        for (product, now) in new.each() {
            let before = counterparts(product, &new, &old);
            let live = |product, lts: &Lts| named(lts, product, lts.reachable_steps());
            prop_assert_eq!(product.satisfies(&impact.added.when), before.is_empty());
            prop_assert_eq!(product.satisfies(&impact.changed.when), before.iter().any(|(other, lts)| live(other, lts) != live(product, &now)));
            for (test, found) in suite.tests().iter().zip(&impact.tests) {
                let mut actions = test.trace.iter().filter_map(|step| step.action()).chain(test.ending.actions());
                let applies = actions.all(|action| now.graph.actions().contains(action)) && knows_restriction(&new.model, test) && now.applies(test);
                let applied = |lts: &Lts| knows_restriction(&old.model, test) && lts.applies(test);
                let met = |product, lts: &Lts| named(lts, product, lts.met(test));
                let is_same = before.iter().all(|(other, lts)| applied(lts) && met(other, lts) == met(product, &now));
                let did = before.iter().any(|(_, lts)| applied(lts));
                let expected = [did && !applies, !did && applies, did && applies && !is_same, did && applies && is_same];
                let conditions = [&found.obsolete, &found.new, &found.rerun, &found.unaffected];
                prop_assert_eq!(conditions.map(|when| product.satisfies(when)), expected, "{} on {}", test, product);
            }
        }
    }

    #[test]
    fn renaming_states_changes_nothing(family in family(), dice in dice()) {
        let (model, mut builder) = (family.graph(), ModelBuilder::new("renamed", "0"));
        builder.features(model.features().clone());
        for step in model.transitions() {
            let [source, target] = [step.source, step.target].map(|state| state.index().to_string());
            builder.transition(&source, model.action(step.action).label(), &target, model.guard(step).clone());
        }
        let impact = suite(&family, &dice).impact(&family.model, &builder.build().unwrap(), &Scope::all(), &Limits::default()).unwrap();
        prop_assert_eq!(impact.changed.when, Expr::False);
        prop_assert!(impact.tests.iter().all(|test| test.rerun == Expr::False && test.new == Expr::False));
    }

    #[test]
    fn check_up_to_a_suite_fails_where_only_the_implementation_shows_a_test(
        [own, other] in two_families(), dice in dice(), equivalence: bool,
        limits in limits(),
    ) {
        let suite = suite(&own, &dice.into_iter().map(|(seed, _)| (seed, Expr::True)).collect());
        let answer = suite.check(&Check::new(&own.model, &other.model).limits(&limits).equivalence(equivalence).counterexamples(3));
        let is_idle = own.each().all(|(product, lts)| {
            let sides = counterparts(product, &own, &other);
            let applies = |test: &Test| lts.shows(test) || sides.iter().any(|(_, side)| side.shows(test));
            !sides.is_empty() && !suite.tests().iter().any(applies)
        });
        prop_assert!(!is_idle || answer.as_ref().map_or(true, |verdict| !verdict.holds));
        let Ok(verdict) = answer else {
            prop_assert!(is_idle);
            return Ok(());
        };
        for (product, lts) in own.each() {
            let sides = counterparts(product, &own, &other);
            let refutes = |side: &Lts, test| lts.shows(test) != side.shows(test) && (equivalence || lts.shows(test));
            let fails = sides.is_empty() || sides.iter().any(|(_, side)| suite.tests().iter().any(|test| refutes(side, test)));
            prop_assert_eq!(product.satisfies(&verdict.failing_when), fails);
            prop_assert!(!(fails && verdict.holds));
            for id in verdict.counterexamples.iter().filter(|it| it.product.as_ref() == Some(product)).flat_map(|it| &it.test) {
                let test = suite.tests().iter().find(|test| test.id == *id).unwrap();
                prop_assert!(sides.iter().any(|(_, side)| refutes(side, test)));
            }
        }
        prop_assert_eq!(verdict.holds, verdict.counterexamples.is_empty());
    }

    #[test]
    fn compare_up_to_a_suite_sets_the_products_tests_against_each_other(
        family in family(), dice in dice(), sides in [constraint(), constraint()],
        limits in limits(),
    ) {
        let within = |side: usize| Vec::from_iter(family.each().filter(|(product, _)| product.satisfies(&sides[side])));
        let (suite, left, right) = (suite(&family, &dice), within(0), within(1));
        let compare = |semantics, left: &Expr, right: &Expr| {
            suite.compare(&Compare::new(&family.model, left.clone(), right.clone()).limits(&limits).semantics(semantics)).map(|found| found.holds)
        };
        let holds = |left: &[(&Product, Lts)], right: &[(&Product, Lts)]| {
            let some_apply = suite.tests().iter().any(|test| left.iter().chain(right).any(|it| it.1.applies(test)));
            let is_shown = |test: &Test| !left.iter().any(|it| it.1.applies(test)) || right.iter().any(|it| it.1.shows(test));
            some_apply.then(|| suite.tests().iter().all(is_shown))
        };
        let expected = (!left.is_empty() && !right.is_empty()).then(|| holds(&left, &right)).flatten();
        prop_assert_eq!(compare(Semantics::Fm, &sides[0], &sides[1]).ok(), expected);
        for (semantics, (own, other)) in [Semantics::May, Semantics::Must].into_iter().zip(left.chunks(1).zip(right.chunks(1))) {
            prop_assert_eq!(compare(semantics, &own[0].0.condition(), &other[0].0.condition()).ok(), holds(own, other));
        }
    }
}

#[test]
fn an_optional_transition_is_a_may_observation_of_a_suite_and_no_must_observation() {
    let (a, b) = (Expr::feature("A"), Expr::feature("B"));
    let family = Family::new(&[(0, "a", 0, a & b.clone())], &Expr::True);
    let suite = Suite::new([Test::new([Step::new("a")], Ending::Open)]).unwrap();
    let compare = |semantics| Compare::new(&family.model, b.clone(), !b.clone()).semantics(semantics);
    assert_eq!(
        [Semantics::May, Semantics::Must].map(|it| suite.compare(&compare(it)).unwrap().holds),
        [false, true]
    );
}
