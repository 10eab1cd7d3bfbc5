use std::cell::RefCell;
use std::collections::HashMap;

use proptest::prelude::*;
use refam::features::{Expr, FeatureModel, Product, Scope};
use refam::model::ModelBuilder;
use refam::refine::{Check, Evidence, FamilyVerdict, Relation};
use refam::{Limits, Projection};

use super::naive::{Lts, refute};
use super::replay::replay;
use super::runs::assert_is_run;
use super::{pair, tunings};
use crate::random::{Edge, constraint, limits, model, products, projection, seeded};

thread_local! {
    static REFUTED: RefCell<HashMap<(Lts, Lts, Relation), Option<usize>>> = RefCell::default();
}

/// [`refute`], which is slow, and is asked the same for each tuning and for all products that are alike.
fn refute_once(own: &Lts, other: &Lts, relation: Relation) -> Option<usize> {
    let question = (own.clone(), other.clone(), relation);
    REFUTED.with_borrow_mut(|known| *known.entry(question).or_insert_with(|| refute(own, other, relation)))
}

/// The length of a shortest counterexample for one product of each side.
pub fn expected(
    edges: &[Vec<Edge>; 2],
    products: [&Product; 2],
    relation: Relation,
    equivalence: bool,
) -> Option<usize> {
    let [own, other] = [0, 1].map(|side| Lts::of(&edges[side], products[side]));
    let back = equivalence.then(|| refute_once(&other, &own, relation)).flatten();
    refute_once(&own, &other, relation).into_iter().chain(back).min()
}

#[track_caller]
pub fn assert_fails_in(verdict: &FamilyVerdict, products: &[Product], fails: &[bool]) {
    let said: Vec<_> = products.iter().map(|product| product.satisfies(&verdict.failing_when)).collect();
    assert_eq!(said, fails, "{}", verdict.relation);
    assert_eq!(verdict.product_count, Some(products.len().into()));
    assert_eq!(verdict.failing_count, Some(fails.iter().filter(|&&fails| fails).count().into()));
}

pub fn assert_replays(verdict: &FamilyVerdict, edges: &[Vec<Edge>; 2]) {
    for found in verdict.counterexamples.iter().filter(|found| found.evidence != Evidence::NoCounterpart) {
        let product = found.product.as_ref().unwrap();
        assert!(product.satisfies(&verdict.failing_when));
        let products = [product, found.counterpart.as_ref().unwrap_or(product)];
        let [own, other] =
            (if found.reversed { [1, 0] } else { [0, 1] }).map(|side| Lts::of(&edges[side], products[side]));
        let length = replay(found, &own, &other);
        assert_is_run(found, &own, |state| format!("s{state}"));
        // A simulation that was checked on demand fails by a trace, whose length the definition does not give.
        let is_trace_of_game =
            verdict.relation.name().contains("simulation") && found.evidence == Evidence::Trace;
        if found.is_shortest && !is_trace_of_game {
            assert_eq!(
                Some(length),
                expected(edges, products, verdict.relation, verdict.equivalence),
                "{found}"
            );
        }
    }
}

fn assert_shards_add_up(check: &Check, whole: &FamilyVerdict, projection: Projection) {
    let shards =
        ["1/3", "2/3", "3/3"].map(|shard| check.clone().shard(shard.parse().unwrap()).run().unwrap());
    assert_eq!(
        shards.iter().map(|shard| shard.product_count.clone()).sum::<Option<_>>(),
        whole.product_count
    );
    assert_eq!(
        shards.iter().map(|shard| shard.failing_count.clone()).sum::<Option<_>>(),
        whole.failing_count
    );
    let merged = check.merge(shards.map(|shard| shard.failing_when)).unwrap();
    assert_eq!((merged.holds, &merged.failing_count), (whole.holds, &whole.failing_count));
    // Left to itself, the solver may pick another of the failing products.
    assert!(merged.to_string() == whole.to_string() || projection == Projection::Solver);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_relation_fails_in_exactly_the_products_in_which_its_definition_does(
        edges in pair(), constraint in constraint(), equivalence in prop::bool::weighted(0.2),
        limits in limits(),
    ) {
        let ([own, other], products) = (edges.each_ref().map(|edges| model(edges, &constraint)), products(&constraint));
        for &relation in Relation::ALL {
            let fails: Vec<_> = products.iter().map(|p| expected(&edges, [p; 2], relation, equivalence).is_some()).collect();
            for tuning in tunings() {
                let verdict = Check::new(&own, &other).limits(&limits).relation(relation).equivalence(equivalence).counterexamples(2).tuning(tuning).run()?;
                assert_fails_in(&verdict, &products, &fails);
                prop_assert_eq!((verdict.holds, verdict.counterexamples.is_empty()), (!fails.contains(&true), !fails.contains(&true)));
                assert_replays(&verdict, &edges);
                prop_assert!(verdict.counterexamples.iter().all(|found| found.is_shortest));
                prop_assert!(verdict.counterexamples.windows(2).all(|two| two[0].product != two[1].product));
            }
        }
    }

    #[test]
    fn the_hierarchy_agrees_with_each_relation_alone(edges in pair(), constraint in constraint(), equivalence: bool, limits in limits()) {
        let ([own, other], products) = (edges.each_ref().map(|edges| model(edges, &constraint)), products(&constraint));
        let hierarchy = Check::new(&own, &other).limits(&limits).equivalence(equivalence).hierarchy()?;
        prop_assert!(hierarchy.verdicts.iter().map(|verdict| &verdict.relation).eq(&Relation::ALL[..9]));
        for verdict in &hierarchy.verdicts {
            let fails: Vec<_> = products.iter().map(|p| expected(&edges, [p; 2], verdict.relation, equivalence).is_some()).collect();
            assert_fails_in(verdict, &products, &fails);
            assert_replays(verdict, &edges);
            prop_assert_eq!(verdict.holds, hierarchy.strongest.iter().any(|strong| strong.implies(verdict.relation)));
            prop_assert_eq!(verdict.holds, !hierarchy.weakest_failing.iter().any(|&weak| verdict.relation.implies(weak)));
            prop_assert_eq!(verdict.counterexamples.is_empty(), !hierarchy.weakest_failing.contains(&verdict.relation));
        }
    }

    #[test]
    fn a_product_must_refine_every_counterpart(
        mut edges in pair(), constraints in [constraint(), constraint()], relation in prop::sample::select(Relation::ALL), equivalence: bool,
        projection in projection(),
    ) {
        let limits = Limits::default().projection(projection);
        // The specification calls its last feature E, so the sides share A, B and C.
        let renamed = |expr: &Expr| expr.to_string().replace('D', "E").parse::<Expr>().unwrap();
        let features = FeatureModel::new(["A", "B", "C", "E"], [renamed(&constraints[1])])?;
        let selected = |product: &Product| features.product(product.features().map(|name| if name == "D" { "E" } else { name })).unwrap();
        let (firsts, seconds) = (products(&constraints[0]), Vec::from_iter(products(&constraints[1]).iter().map(selected)));
        let mut builder = ModelBuilder::new("specification", "s0");
        builder.features(features.clone());
        for (source, action, target, guard) in &mut edges[1] {
            *guard = renamed(guard);
            builder.transition(&format!("s{source}"), action, &format!("s{target}"), guard.clone());
        }
        let (own, other) = (model(&edges[0], &constraints[0]), builder.build()?);
        let verdict = Check::new(&own, &other).limits(&limits).relation(relation).equivalence(equivalence).run()?;

        let agree = |p: &Product, q: &Product| ["A", "B", "C"].iter().all(|name| p.has(name) == q.has(name));
        let fails = |p| {
            let counterparts: Vec<_> = seconds.iter().filter(|q| agree(p, q)).collect();
            counterparts.is_empty() || counterparts.iter().any(|q| expected(&edges, [p, q], relation, equivalence).is_some())
        };
        let fails: Vec<_> = firsts.iter().map(fails).collect();
        let unmatched = seconds.iter().filter(|q| !firsts.iter().any(|p| agree(p, q))).count();
        assert_fails_in(&verdict, &firsts, &fails);
        assert_shards_add_up(&Check::new(&own, &other).limits(&limits).relation(relation).equivalence(equivalence), &verdict, projection);
        assert_replays(&verdict, &edges);
        prop_assert_eq!(verdict.unmatched.and_then(|lack| lack.product_count), (unmatched > 0).then(|| unmatched.into()));
        prop_assert_eq!(verdict.holds, !(fails.contains(&true) || equivalence && unmatched > 0));
    }

    #[test]
    fn a_scope_leaves_the_other_products_out(edges in pair(), condition in constraint(), listed: bool, projection in projection()) {
        let limits = Limits::default().projection(projection);
        let ([own, other], products) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), products(&condition));
        let scope = if listed { Scope::listed(products.clone()) } else { Scope::all().when(condition) };
        let check = Check::new(&own, &other).relation(Relation::default_for(&own, &other)).limits(&limits).scope(scope);
        let verdict = check.run()?;
        assert_shards_add_up(&check, &verdict, projection);
        let fails: Vec<_> = products.iter().map(|p| expected(&edges, [p; 2], verdict.relation, false).is_some()).collect();
        assert_fails_in(&verdict, &products, &fails);
        prop_assert!(verdict.counterexamples.iter().all(|found| products.contains(found.product.as_ref().unwrap())));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_relation_on_plain_systems_agrees_with_its_definition(mut edges in pair()) {
        edges.iter_mut().flatten().for_each(|edge| edge.3 = Expr::True);
        let ([own, other], product) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), &products(&Expr::True)[0]);
        for &relation in Relation::ALL {
            for tuning in &tunings()[..4] {
                let verdict = Check::new(&own, &other).relation(relation).tuning(*tuning).run()?;
                prop_assert_eq!(verdict.holds, expected(&edges, [product; 2], relation, false).is_none(), "{}", relation);
                assert_replays(&verdict, &edges);
            }
        }
    }

    #[test]
    fn a_relation_implies_what_it_claims_to(edges in pair(), product in prop::sample::select(products(&Expr::True))) {
        let holding: Vec<_> = Relation::ALL.iter().filter(|&&relation| expected(&edges, [&product; 2], relation, false).is_none()).collect();
        for (strong, weak) in holding.iter().flat_map(|strong| Relation::ALL.iter().map(move |weak| (strong, weak))) {
            prop_assert!(!strong.implies(*weak) || holding.contains(&weak), "{} without {}", strong, weak);
        }
    }
}

#[test]
fn a_scope_narrows_a_list_and_may_leave_nothing_of_it() {
    let [a, b] = ["A", "B"].map(Expr::feature);
    let (own, other) = (model(&[(0, "a", 0, b.clone())], &Expr::True), model(&[], &Expr::True));
    let listed = Scope::listed(products(&a.clone().iff(b.clone())));
    let holds =
        |condition| Check::new(&own, &other).scope(listed.clone().when(condition)).run().map(|it| it.holds);
    assert_eq!([holds(a.clone()).ok(), holds(!a.clone()).ok()], [Some(false), Some(true)]);
    assert!(holds(a & !b).unwrap_err().to_string().contains("none of the listed products"));
}

#[test]
fn merging_refuses_the_conditions_of_another_check() {
    let (own, other) = (model(&[(0, "a", 0, Expr::feature("A"))], &Expr::True), model(&[], &Expr::True));
    for foreign in [!Expr::feature("A"), Expr::feature("B")] {
        let error = Check::new(&own, &other).merge([foreign]).unwrap_err();
        assert!(error.to_string().contains("not of this check"), "{error}");
    }
}

#[test]
fn products_of_the_specification_outside_the_scope_need_no_counterpart() {
    let [a, b] = ["A", "B"].map(Expr::feature);
    let (own, other) = (model(&[], &a), model(&[], &(a.clone() | b.clone())));
    let holds =
        |condition| Check::new(&own, &other).equivalence(true).scope(Scope::all().when(condition)).run();
    assert_eq!([!b.clone(), b].map(|condition| holds(condition).unwrap().holds), [true, false]);
}

#[test]
fn a_guard_must_fit_the_feature_model_that_the_other_side_lends() {
    let mut builder = ModelBuilder::new("loose", "s0");
    builder.transition("s0", "a", "s0", Expr::feature("E"));
    let error = Check::new(&builder.build().unwrap(), &model(&[], &Expr::True)).run().unwrap_err();
    assert!(error.to_string().contains("loose:1: unknown feature `E`"), "{error}");
}
