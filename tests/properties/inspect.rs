//! `inspect` against the enumeration of products.

use proptest::prelude::*;
use refam::features::{Expr, Product, Scope};
use refam::model::{Finding, Modality};

use crate::random::{Edge, constraint, edges, guard, limits, model, products, seeded};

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

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn inspect_agrees_with_enumeration(
        edges in edges(STATES, &["a", "b"], 8), constraint in constraint(), narrowing in guard(), listed: bool,
        limits in limits(),
    ) {
        let mut products = products(&(constraint.clone() & narrowing.clone()));
        let mut scope = Scope::all().when(narrowing);
        if listed {
            products = products.into_iter().step_by(3).collect();
            scope = Scope::listed(products.clone());
        }
        let found = model(&edges, &constraint).inspect(&scope, &limits);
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

        for state in 0..STATES {
            let leaving = Vec::from_iter(edges.iter().filter(|edge| edge.0 == state));
            let mut stuck = reaching(state);
            stuck.retain(|product| !leaving.is_empty() && !leaving.iter().any(|edge| product.satisfies(&edge.3)));
            let reported = found.hidden_deadlocks.iter().find(|deadlock| deadlock.state == format!("s{state}"));
            prop_assert_eq!(reported.map(|deadlock| satisfying(&deadlock.when)), (!stuck.is_empty()).then(|| stuck.clone()));
            if let Some(deadlock) = reported {
                prop_assert!(stuck.contains(&&deadlock.product));
                let ends = deadlock.trace.iter().flatten().fold(vec![0], |states, action| {
                    let taken = |edge: &&Edge| states.contains(&edge.0) && edge.1 == action.label() && deadlock.product.satisfies(&edge.3);
                    edges.iter().filter(taken).map(|edge| edge.2).collect()
                });
                prop_assert!(ends.contains(&state));
            }
        }
    }
}
