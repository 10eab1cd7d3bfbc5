//! `inspect` against the enumeration of products.

use proptest::prelude::*;
use refam::features::{Expr, Product, Scope};
use refam::formats::Reader;
use refam::model::{Finding, Modality, Model};

use crate::random::{Edge, FEATURES, constraint, edges, guard, limits, products, seeded};

const STATES: usize = 4;

fn reaches(edges: &[Edge], product: &Product, goal: usize) -> bool {
    let mut reached = vec![0];
    for (source, _, target, guard) in (0..STATES).flat_map(|_| edges) {
        if reached.contains(source) && product.satisfies(guard) {
            reached.push(*target);
        }
    }
    reached.contains(&goal)
}

/// The model with each edge on the line of its number, from 1. A state that no edge enters is not declared final.
fn family(edges: &[Edge], finals: &[(usize, Expr)], constraint: &Expr) -> Model {
    let mut text = String::new();
    for (source, action, target, guard) in edges {
        text += &format!("s{source} -> s{target} : {action} [{guard}]\n");
    }
    for (state, when) in finals {
        if *state == 0 || edges.iter().any(|edge| edge.2 == *state) {
            text += &format!("final s{state} [{when}]\n");
        }
    }
    text += &format!("initial s0\nfeatures {}\nconstraint {constraint}", FEATURES.join(", "));
    Reader::new().parse("random.fam", &text).unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn inspect_agrees_with_enumeration(
        edges in edges(STATES, &["a", "b"], 8), constraint in constraint(), narrowing in guard(), listed: bool,
        limits in limits(), finals in prop::collection::vec((0..STATES, guard()), 0..3),
    ) {
        let mut products = products(&(constraint.clone() & narrowing.clone()));
        let mut scope = Scope::all().when(narrowing);
        if listed {
            products = products.into_iter().step_by(3).collect();
            scope = Scope::listed(products.clone());
        }
        let found = family(&edges, &finals, &constraint).inspect(&scope, &limits);
        prop_assume!(!products.is_empty());
        let found = found.unwrap();
        prop_assert_eq!(found.product_count, Some(products.len().into()));
        let satisfying = |condition: &Expr| Vec::from_iter(products.iter().filter(|product| product.satisfies(condition)));
        let reaching = |state| Vec::from_iter(products.iter().filter(|product| reaches(&edges, product, state)));

        for (at, (source, _, _, guard)) in edges.iter().enumerate() {
            let modality = match satisfying(guard).len() {
                0 => Modality::Prohibited,
                count if count == products.len() => Modality::Must,
                _ => Modality::Optional,
            };
            prop_assert_eq!(found.modalities[at], modality);
            let there = reaching(*source);
            let is_dead = !there.iter().any(|product| product.satisfies(guard));
            let is_false_optional = !is_dead && *guard != Expr::True && there.iter().all(|product| product.satisfies(guard));
            let reported = |findings: &[Finding]| {
                findings.iter().find(|finding| finding.location.line() == Some(at + 1)).map(|finding| satisfying(&finding.reached))
            };
            prop_assert_eq!(reported(&found.dead), is_dead.then(|| there.clone()));
            prop_assert_eq!(reported(&found.false_optional), is_false_optional.then_some(there));
        }

        let mut deadlocking = Vec::new();
        for state in 0..STATES {
            let leaving = Vec::from_iter(edges.iter().filter(|edge| edge.0 == state));
            let mut stuck = reaching(state);
            stuck.retain(|product| !leaving.iter().any(|edge| product.satisfies(&edge.3)));
            let hidden = if leaving.is_empty() { Vec::new() } else { stuck.clone() };
            stuck.retain(|product| !finals.iter().any(|(own, when)| *own == state && product.satisfies(when)));
            deadlocking.extend(stuck.clone());
            for (list, stuck) in [(&found.hidden_deadlocks, hidden), (&found.deadlocks, stuck)] {
                let reported = list.iter().find(|deadlock| deadlock.state == format!("s{state}"));
                prop_assert_eq!(reported.map(|deadlock| satisfying(&deadlock.when)), (!stuck.is_empty()).then(|| stuck.clone()));
                let Some(deadlock) = reported else { continue };
                prop_assert!(stuck.contains(&&deadlock.product));
                prop_assert_eq!(deadlock.hidden, !leaving.is_empty());
                let ends = deadlock.trace.as_ref().unwrap().iter().fold(vec![0], |states, action| {
                    let taken = |edge: &&Edge| states.contains(&edge.0) && edge.1 == action.label() && deadlock.product.satisfies(&edge.3);
                    edges.iter().filter(taken).map(|edge| edge.2).collect()
                });
                prop_assert!(ends.contains(&state));
            }
        }
        let deadlocking = products.iter().filter(|product| deadlocking.contains(product)).count();
        prop_assert_eq!(found.deadlocking_count, Some(deadlocking.into()));
        prop_assert_eq!(found.deadlock_states, found.deadlocks.len().into());
        prop_assert_eq!(found.reachable_states, Some((0..STATES).filter(|&state| !reaching(state).is_empty()).count().into()));
        prop_assert_eq!(found.reachable_transitions, Some((edges.len() - found.dead.len()).into()));
    }
}

const MANY_FEATURES: usize = 20;

/// Five features with their values.
fn cube() -> impl Strategy<Value = Vec<(usize, bool)>> {
    prop::collection::vec((0..MANY_FEATURES, any::<bool>()), 5)
}

proptest! {
    #![proptest_config(seeded(3))]

    /// The union of these sets has so large a diagram that it is counted on clauses.
    #[test]
    fn products_that_are_stuck_in_many_ways_are_counted_once(
        dead_ends in prop::collection::vec(cube(), 70), invalid in cube(), left_out in cube(),
    ) {
        let spelt = |cube: &[(usize, bool)]| {
            let literal = |&(feature, value): &(usize, bool)| format!("{}F{feature}", if value { "" } else { "!" });
            Vec::from_iter(cube.iter().map(literal)).join(" & ")
        };
        let features = Vec::from_iter((0..MANY_FEATURES).map(|feature| format!("F{feature}"))).join(", ");
        let mut text = format!("features {features}\nconstraint !({})\ninitial s\ns -> s : a\n", spelt(&invalid));
        for (state, cube) in dead_ends.iter().enumerate() {
            text += &format!("s -> s{state} : b [{}]\n", spelt(cube));
        }
        let model = Reader::new().parse("m.fam", &text).unwrap();
        let scope = Scope::all().when(format!("!({})", spelt(&left_out)).parse().unwrap());
        let found = model.inspect(&scope, &refam::Limits::default()).unwrap();

        let has = |product: u32, cube: &[(usize, bool)]| {
            cube.iter().all(|&(feature, value)| (product >> feature & 1 == 1) == value)
        };
        let stuck = (0..1 << MANY_FEATURES)
            .filter(|&product| !has(product, &invalid) && !has(product, &left_out))
            .filter(|&product| dead_ends.iter().any(|cube| has(product, cube)));
        prop_assert_eq!(found.deadlocking_count, Some(stuck.count().into()));
    }
}
