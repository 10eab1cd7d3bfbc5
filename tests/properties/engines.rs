//! Inspections on sets of states against those of the search, which other tests hold to the definitions.

use proptest::prelude::*;
use refam::features::{Expr, Product, Scope};
use refam::formats::Reader;
use refam::model::{Deadlock, Finding, Inspection, Model};
use refam::{Engine, ErrorKind, Limit, Limits, Projection};

use crate::network::{network, network_with_everything};
use crate::random::{constraint, products, projection, seeded};

/// All that an inspection says, with each condition as its value in each of `products`.
fn facts(found: &Inspection, products: &[Product]) -> Vec<String> {
    let values = |condition: &Expr| {
        Vec::from_iter(products.iter().map(|product| u8::from(product.satisfies(condition))))
    };
    let finding =
        |kind, it: &Finding| format!("{kind} {} {} {:?}", it.location, it.blocked, values(&it.reached));
    let deadlock = |kind, it: &Deadlock| format!("{kind} {} {} {:?}", it.state, it.hidden, values(&it.when));
    let mut facts = vec![format!("{} deadlocks in {:?}", found.deadlock_states, found.deadlocking_count)];
    facts.extend(found.dead.iter().map(|it| finding("dead", it)));
    facts.extend(found.false_optional.iter().map(|it| finding("false optional", it)));
    facts.extend(found.deadlocks.iter().map(|it| deadlock("deadlock", it)));
    facts.extend(found.hidden_deadlocks.iter().map(|it| deadlock("hidden", it)));
    facts.sort();
    facts
}

/// Panics unless both engines inspect `model` alike, or both find that a step goes wrong.
pub fn assert_engines_agree(model: &Model, scope: &Scope, products: &[Product], projection: Projection) {
    let [by_search, by_diagrams] = [Engine::Search, Engine::Diagrams].map(|engine| {
        let limits = Limits::default().projection(projection).engine(engine);
        let found = model.inspect(scope, &limits);
        assert_eq!(limits.statistics().engine, engine);
        found
    });
    let (expected, found) = match (by_search, by_diagrams) {
        (Ok(expected), Ok(found)) => (expected, found),
        (Err(_), Err(error)) => return assert!(error.message().contains("\n  trace:"), "{error}"),
        (expected, found) => panic!("{:?}, and on diagrams {:?}", expected.err(), found.err()),
    };
    if projection == Projection::Solver {
        // Diagrams then do not know the valid products, and so may give another reason for a dead transition.
        let places = |found: &Inspection| Vec::from_iter(found.dead.iter().map(|it| it.location.clone()));
        assert_eq!(places(&found), places(&expected));
        let deadlocks =
            |found| Vec::from_iter(facts(found, products).into_iter().filter(|it| it.contains("deadlock")));
        assert_eq!(deadlocks(&found), deadlocks(&expected));
    } else {
        assert_eq!(facts(&found, products), facts(&expected, products));
        assert_eq!(found.reachable_states, expected.reachable_states);
        assert_eq!(found.reachable_transitions, expected.reachable_transitions);
    }
    for deadlock in found.deadlocks.iter().filter(|deadlock| deadlock.trace.is_some()) {
        assert!(deadlock.product.satisfies(&deadlock.when));
        let is_alike = |other: &&Deadlock| other.state == deadlock.state && other.product == deadlock.product;
        if let Some(trace) = expected.deadlocks.iter().find(is_alike).and_then(|other| other.trace.as_ref()) {
            assert!(deadlock.trace.as_ref().is_some_and(|own| own.len() >= trace.len()));
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn both_engines_inspect_components_alike(network in network(false), projection in projection(), listens in prop::bool::weighted(0.1)) {
        let network = if listens { network.with_listeners() } else { network };
        let model = Reader::new().parse("random.fam", &network.text()).unwrap();
        assert_engines_agree(&model, &Scope::all(), &products(&network.constraint), projection);
    }

    #[test]
    fn trials_of_other_orders_change_no_inspection(network in network_with_everything(false), steps in 0..3000_u64) {
        let (model, products) = (Reader::new().parse("random.fam", &network.text()).unwrap(), products(&network.constraint));
        let inspect = |limits: Limits| model.inspect(&Scope::all(), &limits).map(|found| (facts(&found, &products), found.reachable_states));
        let on_diagrams = Limits::default().engine(Engine::Diagrams).largest_budget(steps);
        prop_assert_eq!(inspect(on_diagrams).ok(), inspect(Limits::default().engine(Engine::Search)).ok());
    }

    #[test]
    fn both_engines_find_the_steps_that_go_wrong_in_a_scope(
        network in network_with_everything(true), condition in constraint(), projection in projection(),
    ) {
        let both = network.constraint.clone() & condition.clone();
        prop_assume!(products(&network.constraint).iter().any(|product| product.satisfies(&condition)));
        let model = Reader::new().parse("random.fam", &network.text()).unwrap();
        assert_engines_agree(&model, &Scope::all().when(condition), &products(&both), projection);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn running_out_of_nodes_gives_no_inspection_or_the_right_one(network in network(false)) {
        let (model, products) = (Reader::new().parse("random.fam", &network.text()).unwrap(), products(&network.constraint));
        let expected = model.inspect(&Scope::all(), &Limits::default().engine(Engine::Search))?;
        for nodes in std::iter::successors(Some(1_usize), |nodes| Some(nodes + nodes / 2 + 1)) {
            let limits = Limits::default().max_state_nodes(nodes);
            let by_either = model.inspect(&Scope::all(), &limits.clone().without_head_start())?;
            prop_assert_eq!(facts(&by_either, &products), facts(&expected, &products));
            match model.inspect(&Scope::all(), &limits.engine(Engine::Diagrams)) {
                Ok(found) => {
                    prop_assert_eq!(facts(&found, &products), facts(&expected, &products));
                    break;
                }
                Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Limit(Limit::StateNodes)),
            }
        }
    }
}
