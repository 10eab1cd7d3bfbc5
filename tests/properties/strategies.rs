//! The library's own strategies, searches and assertions.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{TestError, TestRunner};
use refam::features::{FeatureModel, Product};
use refam::formats::Reader;
use refam::model::Model;
use refam::refine::Relation;
use refam::run::property::{self, Families, Search, assert_refines};
use refam::run::{Reply, Simulator, System, Verdict};
use refam::suite::{Ending, Test};

use crate::common::state_graph;
use crate::random::seeded;

fn families() -> Families {
    Families::new(["A", "B", "C"], ["a", "b", "tau", "i?", "x!"])
}

fn parse(text: &str) -> Model {
    Reader::new().parse("m.fam", text).unwrap()
}

/// A value of `strategy`, and each that it shrinks through.
fn shrinking<S: Strategy>(strategy: S, runner: &mut TestRunner) -> Vec<S::Value> {
    let mut tree = strategy.new_tree(runner).unwrap();
    let first = tree.current();
    [first]
        .into_iter()
        .chain(std::iter::from_fn(|| tree.simplify().then(|| tree.current())).take(40))
        .collect()
}

#[test]
fn every_value_stays_valid_as_it_shrinks() {
    let runner = &mut TestRunner::new(seeded(1));
    for _ in 0..25 {
        let models = shrinking(families().strategy(), runner);
        models
            .iter()
            .for_each(|model| assert!(property::products(model.features()).new_tree(runner).is_ok()));
        let model = &models[0];
        let is_valid = |product: &Product| model.features().product(product.features()).is_ok();
        assert!(shrinking(property::products(model.features()), runner).iter().all(is_valid));
        for (product, trace) in shrinking(property::traces(model, 6), runner) {
            assert!(
                is_valid(&product)
                    && Test::new(trace, Ending::Open).applies(model, &product, &Default::default()).unwrap()
            );
        }
        for (product, test) in shrinking(property::tests(model, 6), runner) {
            assert!(
                is_valid(&product) && test.applies(model, &product, &Default::default()).unwrap(),
                "{test}"
            );
        }
    }
}

#[test]
fn products_shrink_to_the_features_that_matter() {
    let features = FeatureModel::new(["A", "B", "C", "D", "E"], ["D => B".parse().unwrap()]).unwrap();
    let failure = TestRunner::new(seeded(200)).run(&property::products(&features), |product| {
        prop_assert!(!product.has("D"));
        Ok(())
    });
    let Err(TestError::Fail(_, product)) = failure else { panic!("{failure:?}") };
    assert_eq!(product.to_string(), "{B, D}");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_deterministic_family_is_one_and_conforms_to_itself(model in families().deterministic(true).strategy()) {
        let graph = state_graph(&model);
        let clash = Search::new(&model).steps(1).traces(|product, _| {
            let enabled = graph.transitions().filter(|&step| product.satisfies(graph.guard(step)));
            let mut seen = std::collections::HashSet::new();
            enabled.into_iter().all(|step| graph.action(step.action).label() != "tau" && seen.insert((step.source, step.action)))
        })?;
        prop_assert!(clash.is_none(), "{:?}", clash);
        let breach = Search::new(&model).steps(200).conformance(|product| Simulator::new(&model, product, 1))?;
        prop_assert!(breach.is_none(), "{:?}", breach);
    }
}

const MANY: &str = "features A, B, C, D, E, F, G, H, I, J, K, L \n initial s \n s -> t : pay \n s -> s : look \n t -> s : drink";

#[test]
fn a_fault_where_two_features_meet_shrinks_to_those_and_the_shortest_trace() {
    let (model, faulty) = (parse(MANY), parse(&format!("{MANY} [!(C & J)]")));
    let breach = Search::new(&model).products(8).steps(100).conformance(|it| Simulator::new(&faulty, it, 0));
    let breach = breach.unwrap().unwrap();
    assert_eq!(format!("{} {}", breach.product, breach.test.unwrap()), "{C, J} pay drink");
}

#[test]
fn a_property_that_breaks_late_shrinks_to_the_steps_that_matter() {
    let model = parse(MANY);
    let search = Search::new(&model).products(4).steps(500);
    let breach =
        search.traces(|it, trace| !it.has("K") || trace.iter().filter(|&&step| step == "drink").count() < 9);
    let breach = breach.unwrap().unwrap();
    assert_eq!((breach.product.to_string(), breach.test.unwrap().trace.len()), ("{K}".into(), 18));
}

#[test]
fn a_panic_of_the_system_is_a_breach_that_names_the_product() {
    struct Fragile(bool);

    impl System for Fragile {
        fn reset(&mut self) -> Reply<()> {
            Ok(())
        }

        fn offer(&mut self, _: &str) -> Reply<bool> {
            assert!(!self.0, "out of cups");
            Ok(true)
        }
    }

    let model = parse("features A, B \n initial s \n s -> s : drink");
    let breach = Search::new(&model).conformance(|product| Fragile(product.has("B"))).unwrap().unwrap();
    assert_eq!(breach.outcome.verdict, Verdict::Error);
    assert_eq!(
        breach.to_string(),
        "error: the system panicked: out of cups\ngiven:   (reset), drink\nproduct: {B}"
    );
}

#[test]
#[should_panic(expected = "trace refinement fails for 1 of 2 products")]
fn a_failed_refinement_says_which_products_fail() {
    let specification = parse("features A \n initial s \n s -> s : a [A]");
    assert_refines(&parse("features A \n initial s \n s -> s : a"), &specification, Relation::Trace);
}
