//! A limit that ends a search loses no failure that was found, and invents none.

use proptest::prelude::*;
use refam::features::{Expr, Product};
use refam::refine::{Check, FamilyVerdict, Relation};
use refam::{ErrorKind, Limits};

use super::check::{assert_replays, expected};
use super::{pair, tunings};
use crate::random::{Edge, model, products, seeded};

/// Panics unless the verdict names only failing products, and all of them if it claims to.
fn assert_sound(verdict: &FamilyVerdict, edges: &[Vec<Edge>; 2], products: &[Product]) {
    for product in products {
        let fails = expected(edges, [product; 2], verdict.relation, verdict.equivalence).is_some();
        let is_named = product.satisfies(&verdict.failing_when);
        assert!(is_named == fails || fails && verdict.cut_short.is_some(), "{product} in {verdict}");
    }
    assert_eq!(verdict.holds, verdict.failing_when == Expr::False);
    assert!(!verdict.holds || verdict.cut_short.is_none());
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn too_few_states_give_a_part_of_the_failing_products_or_no_verdict(
        edges in pair(), relation in prop::sample::select(Relation::ALL), equivalence: bool,
        tuning in prop::sample::select(tunings().to_vec()),
    ) {
        let ([own, other], products) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), products(&Expr::True));
        for states in 1..8 {
            let limits = Limits::default().max_states(states);
            let check = Check::new(&own, &other).relation(relation).equivalence(equivalence).tuning(tuning).limits(&limits);
            match check.run() {
                Ok(verdict) => {
                    assert_sound(&verdict, &edges, &products);
                    if !equivalence {
                        assert_replays(&verdict, &edges);
                    }
                }
                Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Limit(refam::Limit::MaxStates)),
            }
            match check.hierarchy() {
                Ok(hierarchy) => {
                    hierarchy.verdicts.iter().for_each(|verdict| assert_sound(verdict, &edges, &products));
                    prop_assert!(hierarchy.verdicts.len() == 9 || hierarchy.cut_short.is_some());
                    prop_assert!(hierarchy.cut_short.is_none() || !hierarchy.weakest_failing.is_empty());
                }
                Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Limit(refam::Limit::MaxStates)),
            }
        }
    }
}

#[test]
fn an_early_failure_survives_the_change_to_checking_products_one_by_one() {
    // The specification's subsets remember which of the last steps were `a`, and what `i?` may do depends on all.
    let always = |(from, action, to)| (from, action, to, Expr::True);
    let register = (1..16).flat_map(|at| [(at, "a", at + 1), (at, "b", at + 1), (at, "i?", at)]);
    let other =
        Vec::from_iter([(0, "a", 0), (0, "b", 0), (0, "a", 1)].into_iter().chain(register).map(always));
    let own = [always((0, "a", 0)), always((0, "b", 0)), (0, "x!", 0, Expr::feature("A"))];
    let [own, other] = [&own[..], &other].map(|edges| model(edges, &Expr::True));
    let limits = Limits::default().max_states(3000);
    let verdict = Check::new(&own, &other).relation(Relation::Ioco).limits(&limits).run().unwrap();
    assert!(verdict.failing_when == Expr::feature("A") && verdict.cut_short.is_some(), "{verdict}");
}

#[test]
fn an_early_failure_survives_a_search_that_is_too_long_for_the_other_products() {
    let chain = Vec::from_iter((0..100).map(|at| (at, "a", at + 1, Expr::True)));
    let faulty = [&chain[..], &[(0, "b", 0, Expr::feature("A")), (99, "b", 0, Expr::feature("B"))]].concat();
    let ([own, other], limits) =
        ([&faulty, &chain].map(|it| model(it, &Expr::True)), Limits::default().max_states(20));
    for relation in [Relation::Failures, Relation::Simulation] {
        for tuning in tunings().into_iter().filter(|tuning| !tuning.one_by_one && tuning.reduce != Some(true))
        {
            let verdict =
                Check::new(&own, &other).relation(relation).tuning(tuning).limits(&limits).run().unwrap();
            assert_eq!(verdict.failing_when, Expr::feature("A"), "{relation} with {tuning:?}");
            assert_eq!(
                verdict.cut_short.map(|limit| limit.kind()),
                Some(ErrorKind::Limit(refam::Limit::MaxStates))
            );
        }
    }
}
