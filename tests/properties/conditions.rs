//! Short forms and simplest cases of conditions, against the enumeration of products.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::features::{Cases, Expr, FeatureModel, Readable, Scope};
use refam::model::ModelBuilder;
use refam::{Limits, Projection};

use crate::feature_models::{NAMES, Selection, allows, tree, wide_expr};
use crate::random::{constraint, guard, projection, seeded};

fn literal(name: &str, selected: bool) -> Expr {
    if selected { Expr::feature(name) } else { !Expr::feature(name) }
}

/// A conjunction over different features, with as many literals as `sizes` allows.
fn cube(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Expr> {
    (prop::sample::subsequence(&NAMES[..], sizes), any::<[bool; 9]>()).prop_map(|(names, signs)| {
        Expr::all(names.into_iter().zip(signs).map(|(name, sign)| literal(name, sign)))
    })
}

fn long_condition() -> impl Strategy<Value = Expr> {
    prop::collection::vec(cube(5..9), 20..40).prop_map(Expr::any)
}

fn conjuncts(condition: &Expr) -> Vec<Expr> {
    match condition {
        Expr::And(operands) => operands.clone(),
        other => vec![other.clone()],
    }
}

fn members<'a>(condition: &Expr, products: &'a [Selection]) -> BTreeSet<&'a Selection> {
    products.iter().filter(|chosen| allows(condition, chosen)).collect()
}

/// The length of a shortest cube that has a product, and only products that satisfy `condition`.
fn shortest_implicant(condition: &Expr, products: &[Selection]) -> usize {
    let bits = |chosen: &Selection| (0..9).filter(|&at| chosen.contains(NAMES[at])).map(|at| 1 << at).sum();
    let table = Vec::<(u32, bool)>::from_iter(products.iter().map(|it| (bits(it), allows(condition, it))));
    let is_enough = |mask: &u32| {
        let outside = BTreeSet::from_iter(table.iter().filter(|row| !row.1).map(|row| row.0 & mask));
        table.iter().any(|row| !outside.contains(&(row.0 & mask)))
    };
    let mut masks = Vec::from_iter(0..1_u32 << 9);
    masks.sort_by_key(|mask| mask.count_ones());
    masks.into_iter().find(is_enough).unwrap().count_ones() as usize
}

fn readable(features: FeatureModel, scope: &Expr, condition: &Expr, limits: &Limits) -> Readable {
    let mut builder = ModelBuilder::new("random", "s0");
    builder.features(features);
    builder.build().unwrap().wording(&Scope::all().when(scope.clone()), limits).of(condition)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_shortened_condition_has_the_same_products_and_no_more_names(
        tree in tree(), conditions in prop::collection::vec(prop_oneof![wide_expr(), cube(1..6)], 8),
    ) {
        let (model, products) = (tree.model(), tree.products());
        for condition in conditions {
            let short = model.shorten(condition.clone(), &Limits::default());
            prop_assert_eq!(members(&short, &products), members(&condition, &products), "{}", short);
            prop_assert!(short.features().count() <= condition.features().count());
        }
    }

    #[test]
    fn short_forms_are_exact_and_cases_are_prime_implicants_with_the_right_counts(
        constraint in constraint(), other in wide_expr(), scope in guard(), condition in long_condition(),
        projection in projection(), nodes in prop_oneof![3 => Just(usize::MAX), 1 => 50..2000_usize],
    ) {
        let all = (0..1 << 9).map(|bits| (0..9).filter(|at| bits >> at & 1 == 1).map(|at| NAMES[at]).collect());
        let in_scope = constraint.clone() & other.clone() & scope.clone();
        let products = Vec::<Selection>::from_iter(all.filter(|chosen| allows(&in_scope, chosen)));
        prop_assume!(!products.is_empty());
        let (whole, limits) = (members(&condition, &products), Limits::default().projection(projection));
        let features = FeatureModel::new(NAMES, [constraint, other]).unwrap();
        match readable(features, &scope, &condition, &limits.max_nodes(nodes)) {
            Readable::All => prop_assert_eq!(whole.len(), products.len()),
            Readable::Exact(exact) => prop_assert_eq!(members(&exact, &products), whole),
            Readable::Cases(ref found @ Cases { ref cases, ref share, .. }) => {
                for case in cases {
                    let own = members(&case.when, &products);
                    prop_assert!(!own.is_empty() && own.is_subset(&whole), "{}", case.when);
                    prop_assert!(case.product_count.iter().all(|count| *count == own.len().into()));
                    for spared in 0..conjuncts(&case.when).len() {
                        let mut rest = conjuncts(&case.when);
                        rest.remove(spared);
                        prop_assert!(!members(&Expr::all(rest), &products).is_subset(&whole), "{}", case.when);
                    }
                }
                let part = members(&found.formula(), &products);
                prop_assert_eq!(&part, &cases.iter().flat_map(|case| members(&case.when, &products)).collect());
                prop_assert!(part.len() < whole.len());
                if nodes == usize::MAX {
                    let share = share.as_ref().unwrap();
                    prop_assert_eq!((&share.part, &share.whole), (&part.len().into(), &whole.len().into()));
                    let shortest = cases[0].when.features().count();
                    prop_assert!(projection == Projection::Solver || shortest <= shortest_implicant(&condition, &products));
                }
            }
            other => prop_assert!(nodes != usize::MAX, "{:?}", other),
        }
    }
}

#[test]
fn what_is_left_of_a_group_is_named_by_its_members() {
    for (size, excluded, expected) in
        [(2, 1, "M1"), (3, 2, "M2"), (4, 2, "M2 | M3"), (60, 59, "M59"), (9, 1, "Group & !M0")]
    {
        let member = |at: usize| Expr::feature(format!("M{at}"));
        let pairs = (0..size).flat_map(|at| (0..at).map(move |other| !member(at) | !member(other)));
        let below = (0..size).map(|at| member(at).implies(Expr::feature("Group")));
        let some = Expr::feature("Group").implies(Expr::any((0..size).map(member)));
        let names = ["Group".to_owned()].into_iter().chain((0..size).map(|at| format!("M{at}")));
        let model = FeatureModel::new(names, pairs.chain(below).chain([some])).unwrap();
        let condition = Expr::feature("Group") & Expr::all((0..excluded).map(|at| !member(at)));
        assert_eq!(model.shorten(condition, &Limits::default()).to_string(), expected);
    }
}

#[test]
fn a_dead_member_of_a_group_is_not_named() {
    let constraints =
        ["A | B | C | Dead", "!(A & B) & !(A & C) & !(B & C)", "Dead => !A & !B & !C & X & Y", "!X | !Y"];
    let model =
        FeatureModel::new(["A", "B", "C", "Dead", "X", "Y"], constraints.map(|it| it.parse().unwrap()))
            .unwrap();
    assert_eq!(model.shorten("!A & !B".parse().unwrap(), &Limits::default()).to_string(), "C");
}
