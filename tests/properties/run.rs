//! Running tests: a conforming product never fails, and a flipped guard is always caught.

use std::collections::BTreeMap;

use proptest::prelude::*;
use refam::Limits;
use refam::features::{Expr, Product, Scope};
use refam::formats::{Export, write_suite};
use refam::model::Model;
use refam::run::{Runner, Share, Simulator, Tally, Verdict, Walk};
use refam::suite::{Cover, Criteria, Deriver, Planner, Refusals, Suite};

use crate::common::Folder;
use crate::random::{Edge, constraint, edges, model, products, seeded};

const PLAIN: &[&str] = &["a", "b", "c"];
const MIXED: &[&str] = &["a", "b", "tau", "i?", "j?", "x!", "y!"];

/// Keeps the first transition of each source and action.
fn deterministic() -> impl Strategy<Value = Vec<Edge>> {
    edges(4, PLAIN, 10).prop_map(|mut edges| {
        let mut seen = std::collections::HashSet::new();
        edges.retain(|edge| seen.insert((edge.0, edge.1)));
        edges
    })
}

fn suite(model: &Model) -> Suite {
    let criteria = Criteria::new(Cover::Transitions, Refusals::All).each_product(true);
    Deriver::new(criteria).derive(model, &Scope::all(), &Limits::default()).unwrap().suite
}

/// The model with the guard of one transition negated.
fn flipped(edges: &[Edge], at: usize, constraint: &Expr) -> Model {
    let mut edges = edges.to_vec();
    edges[at].3 = !edges[at].3.clone();
    model(&edges, constraint)
}

fn reachable(edges: &[Edge], product: &Product) -> Vec<usize> {
    let mut reached = vec![0];
    while let Some(edge) = edges
        .iter()
        .find(|it| reached.contains(&it.0) && !reached.contains(&it.2) && product.satisfies(&it.3))
    {
        reached.push(edge.2);
    }
    reached
}

fn tally(model: &Model, suite: &Suite, product: &Product, system: &Model, seed: u64) -> Tally {
    let outcomes = Runner::new(model, product).run(suite.tests(), &mut Simulator::new(system, product, seed));
    outcomes.unwrap().iter().map(|outcome| outcome.verdict).collect()
}

/// The same through real processes.
fn counts(model: &Model, suite: &Suite, product: &Product, system: &Model) -> serde_json::Value {
    let text = |model| Export::new(model, "fam", &Default::default()).unwrap().text().to_owned();
    let folder = Folder::with(&[("m.fam", &text(model)), ("system.fam", &text(system))]);
    write_suite(folder.path().join("s.json"), suite).unwrap();
    let (product, refam) = (product.condition().to_string(), env!("CARGO_BIN_EXE_refam"));
    folder
        .refam(&[
            "run",
            "m.fam",
            "s.json",
            "--json",
            "--product",
            &product,
            "--",
            refam,
            "simulate",
            "system.fam",
        ])
        .json()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_flipped_guard_is_caught_in_every_product(edges in deterministic(), constraint in constraint()) {
        let model = model(&edges, &constraint);
        let (suite, mutants) = (suite(&model), Vec::from_iter((0..edges.len()).map(|at| flipped(&edges, at, &constraint))));
        for product in products(&constraint) {
            let own = tally(&model, &suite, &product, &model, 0);
            prop_assert_eq!(own.failed + own.inconclusive + own.errors, 0);
            let reached = reachable(&edges, &product);
            for (edge, mutant) in edges.iter().zip(&mutants) {
                let is_caught = tally(&model, &suite, &product, mutant, 0).failed > 0;
                prop_assert_eq!(is_caught, reached.contains(&edge.0), "{:?} in {}", edge, product);
            }
        }
    }

    #[test]
    fn a_conforming_product_never_fails(edges in edges(4, MIXED, 10), constraint in constraint(), seed: u64) {
        let model = model(&edges, &constraint);
        let suite = suite(&model);
        for product in products(&constraint) {
            prop_assert_eq!(tally(&model, &suite, &product, &model, seed).failed, 0);
            let walk = Runner::new(&model, &product).walk(Walk::new(100, seed), &mut Simulator::new(&model, &product, seed));
            prop_assert_eq!(walk.unwrap().test, None);
        }
    }

    #[test]
    fn a_walk_finds_a_flipped_guard_and_its_test_shows_it_again(edges in deterministic(), at: prop::sample::Index, seed: u64) {
        prop_assume!(!edges.is_empty());
        let at = at.index(edges.len());
        let (model, mutant) = (model(&edges, &Expr::True), flipped(&edges, at, &Expr::True));
        for product in products(&Expr::True) {
            let (mut runner, mut system) = (Runner::new(&model, &product), Simulator::new(&mutant, &product, 0));
            let test = runner.walk(Walk::new(300, seed), &mut system).unwrap().test;
            prop_assert_eq!(test.is_some(), reachable(&edges, &product).contains(&edges[at].0));
            for test in test.iter() {
                prop_assert!(test.trace.len() <= 4, "{}", test);
                prop_assert_eq!(runner.run([test], &mut system).unwrap()[0].verdict, Verdict::Failed);
            }
        }
    }

    #[test]
    fn shards_are_disjoint_whole_and_balanced(edges in deterministic(), count in 1..6_usize, reuses: bool) {
        let model = model(&edges, &Expr::True);
        let (suite, products) = (suite(&model), products(&Expr::True));
        let planner = Planner::new(&model, &suite);
        let plan = if reuses { planner.by_footprint() } else { planner }.plan(&Scope::listed(products)).unwrap();
        let share = |index| Share::new(format!("{index}/{count}").parse().unwrap(), &plan, &suite);
        let (shares, mut loads, mut homes) = (Vec::from_iter((1..=count).map(share)), vec![0; count], BTreeMap::new());
        let skips = || plan.products.iter().flat_map(|planned| &planned.reuse);
        for planned in &plan.products {
            let product = model.features().product(planned.product.iter()).unwrap().named(planned.name.clone());
            let mut dealt = Vec::new();
            for (at, share) in shares.iter().enumerate() {
                for test in share.tests(&product).unwrap() {
                    dealt.push(&test.id);
                    loads[at] += usize::from(planned.run.contains(&test.id));
                    let is_reused = skips().any(|skip| skip.test == test.id);
                    prop_assert!(!is_reused || *homes.entry(&test.id).or_insert(at) == at);
                }
            }
            let mut owed = Vec::from_iter(planned.run.iter().chain(planned.reuse.iter().map(|skip| &skip.test)));
            dealt.sort();
            owed.sort();
            prop_assert_eq!(dealt, owed);
        }
        let runs = |id| plan.products.iter().filter(|planned| planned.run.contains(id)).count();
        let largest = skips().map(|skip| runs(&skip.test)).max().unwrap_or(1);
        prop_assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= largest, "{:?}", loads);
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn real_processes_pass_a_product_and_catch_its_mutant(edges in deterministic(), picks: [prop::sample::Index; 2]) {
        prop_assume!(!edges.is_empty());
        let (model, product) = (model(&edges, &Expr::True), picks[0].get(&products(&Expr::True)).clone());
        let (suite, at) = (suite(&model), picks[1].index(edges.len()));
        let own = counts(&model, &suite, &product, &model);
        prop_assert_eq!([&own["failed"], &own["inconclusive"], &own["errors"]], [0, 0, 0]);
        let is_caught = counts(&model, &suite, &product, &flipped(&edges, at, &Expr::True))["failed"] != 0;
        prop_assert_eq!(is_caught, reachable(&edges, &product).contains(&edges[at].0));
    }

    #[test]
    fn real_processes_never_fail_a_conforming_product(edges in edges(4, MIXED, 10), pick: prop::sample::Index) {
        let (model, product) = (model(&edges, &Expr::True), pick.get(&products(&Expr::True)).clone());
        prop_assert_eq!(&counts(&model, &suite(&model), &product, &model)["failed"], 0);
    }
}
