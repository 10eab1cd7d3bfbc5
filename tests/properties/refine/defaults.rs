//! The default relations pass no system that does nothing, and none that hangs.

use proptest::prelude::*;
use refam::features::{Expr, Product};
use refam::refine::{Check, Compare, Order, Relation};
use refam::run::property::assert_refines;
use refam::{ErrorKind, Result};

use super::check::{assert_fails_in, assert_replays, expected};
use super::naive::{Lts, hangs_alone, refute};
use super::{pair_over, tunings};
use crate::random::{Edge, constraint, edges, limits, model, products, seeded};

const WITH_LIVELOCKS: &[&str] = &["i?", "j?", "x!", "a", "tau", "tau", "tau"];
const WITH_HANGS: &[&str] = &["a", "b", "tau", "tau"];

fn is_hang<T>(answer: &Result<T>) -> bool {
    answer.as_ref().is_err_and(|error| error.kind() == ErrorKind::Inconclusive(refam::Inconclusive::Livelock))
}

/// `edges` with a `tau` that no product has, so that the default is a weak relation.
fn with_tau(mut edges: Vec<Edge>) -> Vec<Edge> {
    edges.push((0, "tau", 0, Expr::False));
    edges
}

/// The union of these products: it chooses one of them by a first step.
fn union(edges: &[Edge], products: &[Product]) -> Lts {
    const STRIDE: usize = 4;
    let mut steps = Vec::new();
    for (at, product) in products.iter().enumerate() {
        let first = 1 + at * STRIDE;
        steps.push((0, "choose", first));
        steps.extend(Lts::of(edges, product).0.iter().map(|step| (first + step.0, step.1, first + step.2)));
    }
    Lts(steps)
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn io_failures_equals_its_definition_where_livelocks_are_common(
        edges in pair_over(Just(WITH_LIVELOCKS)), constraint in constraint(),
    ) {
        let ([own, other], products) = (edges.each_ref().map(|edges| model(edges, &constraint)), products(&constraint));
        let fails = Vec::from_iter(products.iter().map(|p| expected(&edges, [p; 2], Relation::IoFailures, false).is_some()));
        for tuning in tunings() {
            let verdict = Check::new(&own, &other).relation(Relation::IoFailures).counterexamples(3).tuning(tuning).run()?;
            assert_fails_in(&verdict, &products, &fails);
            assert_replays(&verdict, &edges);
        }
    }

    #[test]
    fn io_failures_is_ioco_for_an_input_enabled_system_without_livelocks_or_plain_actions(
        edges in pair_over(Just(&["i?", "x!", "y!", "tau"][..])), product in prop::sample::select(products(&Expr::True)),
    ) {
        let [mut own, other] = edges.each_ref().map(|edges| Lts::of(edges, &product));
        let refusing = Vec::from_iter(own.states().filter(|&state| !own.menu(state).contains("i?")));
        own.0.extend(refusing.into_iter().map(|state| (state, "i?", state)));
        prop_assume!([&own, &other].iter().all(|lts| !lts.states().any(|state| lts.is_livelock(state))));
        prop_assert_eq!(refute(&own, &other, Relation::IoFailures), refute(&own, &other, Relation::Ioco));
    }

    #[test]
    fn a_check_by_default_gives_no_verdict_just_if_it_holds_and_a_product_hangs(
        edges in pair_over(Just(WITH_HANGS)), constraint in constraint(), equivalence: bool, limits in limits(),
    ) {
        let edges = edges.map(with_tau);
        let ([own, other], products) = (edges.each_ref().map(|edges| model(edges, &constraint)), products(&constraint));
        let fails = Vec::from_iter(products.iter().map(|p| expected(&edges, [p; 2], Relation::WeakFailures, equivalence).is_some()));
        let hangs = products.iter().zip(&fails).any(|(product, fails)| {
            let [own, other] = edges.each_ref().map(|edges| Lts::of(edges, product));
            !fails && (hangs_alone(&own, &other) || equivalence && hangs_alone(&other, &own))
        });
        for tuning in tunings() {
            let answer = Check::new(&own, &other).equivalence(equivalence).limits(&limits).tuning(tuning).run();
            prop_assert_eq!(is_hang(&answer), hangs && !fails.contains(&true));
            if !is_hang(&answer) {
                let verdict = answer?;
                assert_fails_in(&verdict, &products, &fails);
                prop_assert_eq!(verdict.warnings.iter().any(|it| it.message().contains("can hang")), hangs);
            }
        }
    }

    #[test]
    fn a_comparison_by_default_gives_no_verdict_just_if_it_holds_and_the_left_hangs(
        edges in edges(3, WITH_HANGS, 7), left in constraint(), right in constraint(), single: bool,
    ) {
        let edges = with_tau(edges);
        let model = model(&edges, &Expr::True);
        let sides = [left, right].map(|side| if single { products(&side)[0].condition() } else { side });
        let [own, other] = sides.each_ref().map(|side| union(&edges, &products(side)));
        let compare = Compare::new(&model, sides[0].clone(), sides[1].clone());
        let holds = compare.clone().relation(Relation::WeakFailures).run()?.holds;
        prop_assert_eq!(is_hang(&compare.run()), holds && hangs_alone(&own, &other));
    }

    #[test]
    fn an_order_by_default_has_no_product_refine_another_by_hanging(
        edges in edges(3, WITH_HANGS, 7), constraint in constraint(),
    ) {
        let edges = with_tau(edges);
        let systems = Vec::from_iter(products(&constraint).iter().map(|product| Lts::of(&edges, product)));
        let is_misled = systems.iter().any(|own| {
            systems.iter().any(|other| hangs_alone(own, other) && refute(own, other, Relation::WeakFailures).is_none())
        });
        prop_assert_eq!(is_hang(&Order::new(&model(&edges, &constraint)).run()), is_misled);
    }
}

#[test]
#[should_panic(expected = "can hang")]
fn an_assertion_without_a_relation_does_not_pass_a_system_that_hangs() {
    let [own, other] = ["tau", "a"].map(|action| model(&[(0, action, 0, Expr::True)], &Expr::True));
    assert_refines(&own, &other, Relation::WeakFailures);
    assert_refines(&own, &other, None);
}
