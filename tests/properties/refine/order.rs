use proptest::prelude::*;
use refam::ErrorKind;
use refam::features::Expr;
use refam::refine::{Order, Ordering, Relation};

use super::compare::{RELATIONS, Reading, SEMANTICS, family};
use super::naive::{Lts, Set, refute};
use super::tunings;
use crate::random::{constraint, edges, limits, model, products, seeded};

/// Panics unless the edges are the Hasse diagram of `refines`, on members with these `classes`.
fn assert_orders(ordering: &Ordering, classes: &[usize], refines: &[Vec<bool>]) {
    let mut related = Set::new();
    for (a, b) in (0..classes.len()).flat_map(|a| (0..classes.len()).map(move |b| (a, b))) {
        let stand_alike = refines[a] == refines[b] && refines.iter().all(|row| row[a] == row[b]);
        assert_eq!(classes[a] == classes[b], stand_alike);
        related.extend((refines[a][b] && classes[a] != classes[b]).then_some((classes[a], classes[b])));
    }
    assert_eq!(Set::from_iter(classes).len(), ordering.classes.len());
    let is_direct = |&(a, b): &(usize, usize)| {
        !classes.iter().any(|&via| related.contains(&(a, via)) && related.contains(&(via, b)))
    };
    let lists_all = ordering.warnings.iter().any(|warning| warning.to_string().contains("no partial order"));
    assert_eq!(
        ordering.edges,
        Vec::from_iter(related.iter().copied().filter(|edge| lists_all || is_direct(edge)))
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn products_are_ordered_as_pairwise_checks_would(
        (edges, relation) in prop_oneof![
            (family(), prop::sample::select(Relation::ALL)),
            (edges(3, &["i?", "x!", "y!"], 9), Just(Relation::Ioco)),
            (edges(3, &["i?", "x!", "a", "tau"], 9), Just(Relation::IoFailures)),
        ],
        constraint in constraint(), tuning in prop::sample::select(tunings().to_vec()),
        limits in limits(),
    ) {
        let (model, products) = (model(&edges, &constraint), products(&constraint));
        let ordering = Order::new(&model).limits(&limits).relation(relation).tuning(tuning).run();
        prop_assume!(!ordering.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit(refam::Limit::Projection)));
        let ordering = ordering?;
        let class = |product: &refam::features::Product| ordering.classes.iter().position(|class| product.satisfies(&class.when)).unwrap();
        let (classes, systems) = (Vec::from_iter(products.iter().map(class)), Vec::from_iter(products.iter().map(|p| Lts::of(&edges, p))));
        for (at, class) in ordering.classes.iter().enumerate() {
            prop_assert_eq!(&class.product_count, &Some(classes.iter().filter(|&&own| own == at).count().into()));
        }
        let row = |own| systems.iter().map(|other| refute(own, other, relation).is_none()).collect();
        assert_orders(&ordering, &classes, &Vec::from_iter(systems.iter().map(row)));
        let within = |classes| Order::new(&model).relation(relation).max_classes(classes).run().err().map(|error| error.kind());
        let classes = ordering.classes.len();
        prop_assert_eq!([within(classes - 1), within(classes)], [Some(ErrorKind::Limit(refam::Limit::MaxClasses)), None]);
    }

    #[test]
    fn configurations_are_ordered_as_pairwise_comparisons_would(
        edges in family(), configurations in prop::collection::vec(constraint(), 1..5),
        relation in prop::sample::select(RELATIONS), semantics in prop::sample::select(SEMANTICS),
    ) {
        let model = model(&edges, &Expr::True);
        let ordering = Order::new(&model).relation(relation).configurations(configurations.clone(), semantics).run()?;
        let class = |at| ordering.classes.iter().position(|class| class.configurations.contains(&at)).unwrap();
        let readings = Vec::from_iter(configurations.iter().map(|condition| Reading::new(&edges, &products(condition), semantics)));
        let row = |own: &Reading| readings.iter().map(|other| own.refute(other, relation).is_none()).collect();
        assert_orders(&ordering, &Vec::from_iter((0..readings.len()).map(class)), &Vec::from_iter(readings.iter().map(row)));
    }
}
