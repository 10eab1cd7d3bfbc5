//! The methods for models that are too large to explore whole, on models small enough to enumerate.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use refam::features::{Expr, Product, Scope};
use refam::formats::Reader;
use refam::suite::{Cover, Criteria, Deriver, Obstacle, Planner, Refusals, Reuser, Test};
use refam::{Engine, Limits};

use super::change::named;
use super::derive::{goals, items};
use super::naive::Lts;
use super::{Family, dice, suite};
use crate::network::{Network, network};
use crate::random::{cut_short, expr, guard, limits, on_diagrams, products, seeded};

/// Nine more components, which is enough for them to move along in the products that lack them.
fn listeners(presence: &Expr, guard: &Expr) -> String {
    let body = format!("initial s0\n  s0 -> s1 : b [true]\n  s1 -> s0 : b [{guard}]");
    (0..9).map(|at| format!("component L{at} [{presence}] {{\n  {body}\n}}\n")).collect()
}

/// `text` is that of `network`, perhaps with other guards or with more components.
fn parse(text: &str, network: &Network) -> Family {
    let model = Reader::new().parse("random.fam", text).unwrap();
    Family { model, products: products(&network.constraint), network: Some(network.clone()) }
}

/// The text of a network, with or without [`listeners`], and the network itself.
fn texts() -> impl Strategy<Value = (String, Network)> {
    let texts = (network(false), prop::option::of((expr(), guard()))).prop_map(|(network, crowd)| {
        let more = crowd.map(|(presence, guard)| listeners(&presence, &guard));
        (network.text() + &more.unwrap_or_default(), network)
    });
    texts.prop_filter("too large to enumerate", |(text, network)| {
        let graph = parse(text, network).model.state_graph(&Scope::all(), &Limits::default());
        graph.unwrap().transitions().len() < 120
    })
}

fn families() -> impl Strategy<Value = Family> {
    texts().prop_map(|(text, network)| parse(&text, &network))
}

fn either_engine() -> impl Strategy<Value = Limits> {
    prop_oneof![limits().prop_map(|limits| limits.engine(Engine::Search)), limits().prop_map(on_diagrams)]
}

/// `text` with another guard on one of its transitions.
fn with_guard(text: &str, pick: Index, guard: &Expr) -> String {
    let mut lines = Vec::from_iter(text.lines().map(String::from));
    let at = *pick.get(&Vec::from_iter((0..lines.len()).filter(|&at| lines[at].contains(" -> "))));
    let (start, end) = (lines[at].find('[').unwrap(), lines[at].find(']').unwrap());
    lines[at].replace_range(start + 1..end, &guard.to_string());
    lines.join("\n")
}

/// The enabled transitions that `test` can meet.
fn met(product: &Product, lts: &Lts, test: &Test) -> BTreeSet<String> {
    named(lts, product, lts.met(test))
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn diagrams_rule_out_just_what_the_whole_graph_does_wherever_they_end(family in families(), each: bool, ignored: bool) {
        let deriver = Deriver::new(Criteria::default().each_product(each).ignored_inputs(ignored));
        let counts = |limits: &Limits| {
            let derived = deriver.derive(&family.model, &Scope::all(), limits).unwrap();
            let infeasible = derived.uncoverable.iter().filter(|gap| gap.reason == Some(Obstacle::Infeasible));
            (derived.covered, derived.refusals, infeasible.count())
        };
        let expected = counts(&Limits::default());
        for limits in cut_short() {
            prop_assert_eq!(counts(&limits.on_demand()), expected);
        }
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_search_covers_all_that_can_be_covered(family in families(), each: bool, ignored: bool, limits in either_engine()) {
        let criteria = Criteria::default().each_product(each).ignored_inputs(ignored);
        let derived = Deriver::new(criteria).derive(&family.model, &Scope::all(), &limits.on_demand())?;
        let (tests, wanted) = (derived.suite.tests(), goals(&family, Cover::Transitions, each, None));
        prop_assert_eq!(&goals(&family, Cover::Transitions, each, Some(tests)), &wanted);
        prop_assert_eq!(derived.covered, items(&wanted));
        prop_assert!(derived.uncoverable.iter().all(|gap| gap.reason != Some(Obstacle::NotReached)));
        for (product, lts) in family.each() {
            for test in tests {
                prop_assert_eq!(product.satisfies(test.when.as_ref().unwrap()), lts.applies(test));
            }
        }
    }

    #[test]
    fn a_search_keeps_to_the_greatest_length(family in families(), longest in 0..4_usize, each: bool, limits in either_engine()) {
        let deriver = Deriver::new(Criteria::default().each_product(each)).max_length(longest);
        let derived = deriver.derive(&family.model, &Scope::all(), &limits.on_demand())?;
        prop_assert!(derived.suite.tests().iter().all(|test| test.trace.len() <= longest));
        let covered = goals(&family, Cover::Transitions, each, Some(derived.suite.tests()));
        let missed = &goals(&family, Cover::Transitions, each, None) - &covered;
        let gaps = derived.uncoverable.iter().filter(|gap| gap.kind == "transition" && gap.reason == Some(Obstacle::NotReached));
        prop_assert!(gaps.count() >= items(&missed));
    }

    #[test]
    fn coverage_and_plans_are_those_of_the_whole_graph(family in families(), dice in dice(), each: bool, limits in either_engine()) {
        let (suite, model, limits) = (suite(&family, &dice), &family.model, limits.on_demand());
        let criteria = Criteria::new(Cover::Transitions, Refusals::None).each_product(each);
        let found = suite.coverage(model, &Scope::all(), &criteria, &limits)?;
        let [wanted, covered] = [None, Some(suite.tests())].map(|tests| goals(&family, Cover::Transitions, each, tests));
        prop_assert_eq!((found.total, found.missing.len()), (items(&wanted), items(&(&wanted - &covered))));
        prop_assert!(found.missing.iter().all(|gap| gap.reason.is_none()));

        let listed = Scope::listed(family.products.iter().step_by(3).cloned());
        let rows = |limits| Vec::from_iter(suite.coverage(model, &listed, &criteria, limits).unwrap().products.iter().map(|row| (row.covered, row.total)));
        let usual = Limits::default();
        prop_assert_eq!(rows(&limits), rows(&usual));
        for scope in [&listed, &Scope::all()] {
            let gaps = |limits| Planner::new(model, &suite).limits(limits).plan(scope).map(|plan| (plan.unrunnable, plan.uncovered.len())).unwrap();
            prop_assert_eq!(gaps(&limits), gaps(&usual));
        }
    }

    #[test]
    fn a_reused_test_meets_the_same_transitions(family in families(), dice in dice(), pick: Index) {
        let (suite, from) = (suite(&family, &dice), pick.get(&family.products));
        let source = Lts::new(&family.model, from);
        for (to, target) in family.each().step_by(2) {
            let reuse = Reuser::new(&family.model, &suite).between(from, to)?;
            for test in suite.tests() {
                prop_assert_eq!(reuse.cases.contains(&test.id), source.applies(test) && target.applies(test));
                prop_assert!(!reuse.results.contains(&test.id) || met(from, &source, test) == met(to, &target, test));
            }
        }
    }

    #[test]
    fn impact_along_tests_misses_no_difference((text, network) in texts(), dice in dice(), pick: Index, other in guard()) {
        let (old, new) = (parse(&text, &network), parse(&with_guard(&text, pick, &other), &network));
        let suite = suite(&old, &dice);
        let impact = suite.impact(&old.model, &new.model, &Scope::all(), &Limits::default().on_demand())?;
        for ((product, before), (_, now)) in old.each().zip(new.each()) {
            let is_changed = named(&before, product, before.reachable_steps()) != named(&now, product, now.reachable_steps());
            prop_assert!(!is_changed || product.satisfies(&impact.changed.when));
            for (test, found) in suite.tests().iter().zip(&impact.tests) {
                let (applied, applies) = (before.applies(test), now.applies(test));
                let is_same = met(product, &before, test) == met(product, &now, test);
                prop_assert_eq!(product.satisfies(&found.obsolete), applied && !applies);
                prop_assert_eq!(product.satisfies(&found.new), !applied && applies);
                let [rerun, unaffected] = [&found.rerun, &found.unaffected].map(|when| product.satisfies(when));
                prop_assert_eq!(rerun || unaffected, applied && applies);
                prop_assert!(!unaffected || is_same, "{} on {}", test, product);
                // The states of components that move along can differ where no product can tell.
                prop_assert!(!rerun || !is_same || text.contains("L0"), "{} on {}", test, product);
            }
        }
    }
}
