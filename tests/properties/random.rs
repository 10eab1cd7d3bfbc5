//! Small random families, and the enumeration of their products.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use refam::features::{Expr, FeatureModel, Product};
use refam::model::{Model, ModelBuilder};
use refam::{Limits, Projection};

pub const FEATURES: [&str; 4] = ["A", "B", "C", "D"];

/// A fixed seed, unless `PROPTEST_RNG_SEED` gives another. `PROPTEST_CASES` overrides `cases`.
pub fn seeded(cases: u32) -> Config {
    let config = Config::default();
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(2012) } else { config.rng_seed };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { config.cases } else { cases };
    Config { cases, rng_seed, failure_persistence: None, ..config }
}

pub fn projection() -> impl Strategy<Value = Projection> {
    use Projection::*;
    prop::sample::select(&[Whole, Resolution, Enumeration, Solver, Solver][..])
}

/// Limits under which a small model and its feature model are handled as large ones would be.
pub fn limits() -> impl Strategy<Value = Limits> {
    let budget = prop_oneof![2 => Just(u64::MAX), 1 => 0..500_u64];
    (projection(), budget)
        .prop_map(|(projection, budget)| Limits::default().projection(projection).largest_budget(budget))
}

/// `limits` with diagrams first, in a table of nodes that is quick to set up.
pub fn on_diagrams(limits: Limits) -> Limits {
    limits.engine(refam::Engine::Diagrams).max_state_nodes(1 << 18)
}

/// Limits under which diagrams come first, and run out of nodes at ever later points.
pub fn cut_short() -> impl Iterator<Item = Limits> {
    (4..15).map(|power| on_diagrams(Limits::default()).max_state_nodes(1 << power))
}

/// An expression over [`FEATURES`].
pub fn expr() -> impl Strategy<Value = Expr> + Clone {
    let feature = prop::sample::select(&FEATURES[..]).prop_map(Expr::feature);
    feature.prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            3 => inner.clone().prop_map(|a| !a),
            2 => (inner.clone(), inner.clone()).prop_map(|(a, b)| a & b),
            2 => (inner.clone(), inner.clone()).prop_map(|(a, b)| a | b),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| a.implies(b)),
            1 => (inner.clone(), inner).prop_map(|(a, b)| a.iff(b)),
        ]
    })
}

pub fn guard() -> impl Strategy<Value = Expr> + Clone {
    prop_oneof![Just(Expr::True), expr()]
}

/// A constraint over [`FEATURES`] that some product satisfies.
pub fn constraint() -> impl Strategy<Value = Expr> {
    guard().prop_filter("void", |constraint| selections().any(|chosen| allows(constraint, &chosen)))
}

fn selections() -> impl Iterator<Item = Vec<&'static str>> {
    let chosen = |bits: u32| FEATURES.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1);
    (0..1 << FEATURES.len()).map(move |bits| chosen(bits).map(|(_, name)| *name).collect())
}

fn allows(constraint: &Expr, chosen: &[&str]) -> bool {
    constraint.evaluate(&|name| chosen.contains(&name))
}

/// Every product of [`FEATURES`] under `constraint`.
pub fn products(constraint: &Expr) -> Vec<Product> {
    let free = FeatureModel::new(FEATURES, []).unwrap();
    selections()
        .filter(|chosen| allows(constraint, chosen))
        .map(|chosen| free.product(chosen).unwrap())
        .collect()
}

/// Source, action, target and guard. State 0 is initial.
pub type Edge = (usize, &'static str, usize, Expr);

pub fn edge(states: usize, actions: &'static [&'static str]) -> impl Strategy<Value = Edge> {
    (0..states, prop::sample::select(actions), 0..states, guard())
}

/// Up to `most` transitions.
pub fn edges(
    states: usize,
    actions: &'static [&'static str],
    most: usize,
) -> impl Strategy<Value = Vec<Edge>> {
    prop::collection::vec(edge(states, actions), 0..=most)
}

/// The model with these transitions, over [`FEATURES`] under `constraint`. States are `s0`, `s1`, ...
pub fn model(edges: &[Edge], constraint: &Expr) -> Model {
    let mut builder = ModelBuilder::new("random", "s0");
    builder.features(FeatureModel::new(FEATURES, [constraint.clone()]).unwrap());
    for (source, action, target, guard) in edges {
        builder.transition(&format!("s{source}"), action, &format!("s{target}"), guard.clone());
    }
    builder.build().unwrap()
}
