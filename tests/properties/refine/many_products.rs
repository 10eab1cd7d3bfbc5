//! Families with thousands of products or features. Each is a small family in disguise, so the
//! naive twins still know the answer.

use proptest::prelude::*;
use refam::features::{Expr, FeatureModel, Product, Scope};
use refam::model::{Model, ModelBuilder};
use refam::refine::{Check, Relation, Tuning};
use refam::{ErrorKind, Limit, Limits, Projection};

use super::check::{assert_replays, expected};
use super::pair;
use crate::random::{Edge, FEATURES, constraint, products, seeded};

const BITS: usize = 11;

fn bit(at: usize) -> Expr {
    Expr::feature(format!("F{at}"))
}

fn bits(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|at| format!("F{at}"))
}

/// Whether `condition` holds where the features are the binary digits of `number`.
fn holds(condition: &Expr, number: usize) -> bool {
    condition.evaluate(&|name| number >> name[1..].parse::<usize>().unwrap() & 1 == 1)
}

fn parity(positions: impl Iterator<Item = usize>) -> Expr {
    positions.map(bit).reduce(|odd, next| !odd.iff(next)).unwrap()
}

fn with(features: &FeatureModel, edges: &[Edge]) -> Model {
    let mut builder = ModelBuilder::new("wide", "s0");
    builder.features(features.clone());
    for (source, action, target, guard) in edges {
        builder.transition(&format!("s{source}"), action, &format!("s{target}"), guard.clone());
    }
    builder.build().unwrap()
}

/// What one of [`FEATURES`] stands for: the parity of every fourth bit.
fn meaning(name: &str) -> Expr {
    parity((FEATURES.iter().position(|known| *known == name).unwrap()..BITS).step_by(FEATURES.len()))
}

fn disguised(edges: &[Edge]) -> Vec<Edge> {
    let spell = |letter| match letter {
        'A'..='D' => format!("({})", meaning(&String::from(letter))),
        _ => letter.into(),
    };
    let guard = |guard: &Expr| String::from_iter(guard.to_string().chars().map(spell)).parse().unwrap();
    // Out of reach, but it makes every feature count.
    let idle = (9, "a", 9, parity(0..BITS));
    edges.iter().map(|edge| (edge.0, edge.1, edge.2, guard(&edge.3))).chain([idle]).collect()
}

#[test]
fn products_in_several_blocks_each_get_their_own_verdict() {
    // 1,728 products, so the last block is not full.
    let constraint = bit(0) | bit(5) | (bit(2) & (bit(7) | bit(9)));
    let features = FeatureModel::new(bits(BITS), [constraint.clone()]).unwrap();
    let (small, meanings) = (products(&Expr::True), FEATURES.map(meaning));
    let original = |number| {
        let is_like = |product: &Product| {
            FEATURES.iter().zip(&meanings).all(|(name, meaning)| product.has(name) == holds(meaning, number))
        };
        (number, small.iter().position(is_like).unwrap())
    };
    let wide = Vec::from_iter((0..1 << BITS).filter(|&number| holds(&constraint, number)).map(original));
    proptest!(seeded(12), |(edges in pair(), relation in prop::sample::select(Relation::ALL))| {
        let fails = Vec::from_iter(small.iter().map(|p| expected(&edges, [p; 2], relation, false).is_some()));
        prop_assume!(fails.contains(&true) && fails.contains(&false));
        let [own, other] = edges.each_ref().map(|edges| with(&features, &disguised(edges)));
        let verdicts = [(Some(true), 1), (Some(true), 3), (None, 2), (Some(false), 1)].map(|(bitsets, threads)| {
            let check = Check::new(&own, &other).relation(relation).limits(&Limits::default().threads(threads));
            check.tuning(Tuning { bitsets, ..Tuning::default() }).run().unwrap()
        });
        prop_assert!(verdicts.iter().all(|verdict| verdict.failing_when == verdicts[0].failing_when));
        let count = wide.iter().filter(|product| fails[product.1]).count();
        prop_assert_eq!(&verdicts[0].failing_count, &Some(count.into()));
        for &(number, original) in wide.iter().step_by(5) {
            prop_assert_eq!(holds(&verdicts[0].failing_when, number), fails[original]);
        }
    });
}

#[test]
fn a_condition_too_long_for_a_sum_of_products_is_still_exact() {
    let odd = parity(0..BITS);
    let guards = [odd.clone(), (odd.clone() & (bit(1) | bit(8))) | (bit(3) & bit(4) & !bit(10))];
    for (guard, constraint) in guards.iter().flat_map(|g| [(g, Expr::True), (g, bit(2) | bit(6) | !bit(9))]) {
        let features = FeatureModel::new(bits(BITS), [constraint.clone()]).unwrap();
        let (own, other) = (with(&features, &[(0, "a", 0, guard.clone())]), with(&features, &[]));
        let when = Check::new(&own, &other).run().unwrap().failing_when;
        for number in (0..1 << BITS).filter(|&number| holds(&constraint, number)) {
            assert_eq!(holds(&when, number), holds(guard, number), "{number:b} under {guard}");
        }
    }
}

#[test]
fn a_failure_over_many_features_stands_though_its_products_cannot_all_be_given() {
    // Each step needs one of two features. Neighbours exclude each other, so most ways belong to no product.
    const STEPS: usize = 52;
    let features =
        FeatureModel::new(bits(2 * STEPS), (2..2 * STEPS).map(|at| !(bit(at - 2) & bit(at)))).unwrap();
    let ways = Vec::from_iter((0..2 * STEPS).map(|at| (at / 2, "a", at / 2 + 1, bit(at))));
    let free = FeatureModel::new(bits(2 * STEPS), [!bit(0)]).unwrap();
    let check = |features, guard, tuning| {
        let [own, other] =
            [&[&ways[..], &[(STEPS, "b", 0, guard)]].concat(), &ways].map(|it| with(features, it));
        let limits = Limits::default().projection(Projection::Solver);
        Check::new(&own, &other).relation(Relation::Trace).limits(&limits).tuning(tuning).run().unwrap()
    };
    let solver = Tuning { solver: true, ..Tuning::default() };
    let arrives = (0..2 * STEPS).step_by(2).map(|at| bit(at) | bit(at + 1)).reduce(|a, b| a & b).unwrap();
    let verdict = check(&free, Expr::True, solver);
    let product = verdict.counterexamples[0].product.as_ref().unwrap();
    assert_eq!(
        verdict.cut_short.as_ref().map(|limit| limit.kind()),
        Some(ErrorKind::Limit(Limit::DiagramSteps))
    );
    assert!(product.satisfies(&verdict.failing_when) && product.satisfies(&arrives));
    // Just two products take all steps, and neither has all of these.
    for tuning in [solver, Tuning::default()] {
        assert!(check(&features, bit(0) & bit(3) & bit(5), tuning).holds);
        let verdict = check(&features, Expr::True, tuning);
        assert_eq!((verdict.failing_count, verdict.cut_short.is_some()), (Some(2_u8.into()), false));
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_feature_model_too_large_for_one_diagram_gives_the_same_verdict(
        edges in pair(), constraint in constraint(), scope in constraint(), relation in prop::sample::select(Relation::ALL),
    ) {
        const SPARE: usize = 2500;
        let inside = products(&(constraint.clone() & scope.clone()));
        let fails = Vec::from_iter(inside.iter().map(|p| expected(&edges, [p; 2], relation, false).is_some()));
        prop_assume!(fails.contains(&true) && fails.contains(&false) && constraint != Expr::True);
        // The constraint binds only by way of two features that no guard names.
        let rules = [bit(0), bit(0).implies(bit(1)), bit(1).implies(constraint.clone())];
        let features = FeatureModel::new(FEATURES.map(String::from).into_iter().chain(bits(2 + SPARE)), rules)?;
        let [own, other] = edges.each_ref().map(|edges| with(&features, edges));
        let verdict = Check::new(&own, &other).relation(relation).scope(Scope::all().when(scope)).run()?;
        prop_assert_eq!(&Vec::from_iter(inside.iter().map(|p| p.satisfies(&verdict.failing_when))), &fails);
        let counts = [inside.len(), fails.iter().filter(|&&fails| fails).count()];
        prop_assert_eq!(
            [verdict.product_count.clone(), verdict.failing_count.clone()],
            counts.map(|count| Some(refam::BigUint::from(count) << SPARE))
        );
        assert_replays(&verdict, &edges);
        let product = verdict.counterexamples[0].product.as_ref().unwrap();
        prop_assert!(product.has("F1") && product.satisfies(&constraint));
    }
}
