//! The runs in a picture of a counterexample, against following the transitions by hand.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::features::{Expr, Product};
use refam::refine::{Check, Relation};
use refam::report::Picture;

use super::pair;
use crate::random::{Edge, model, seeded};

type States = BTreeSet<usize>;

/// The states that one side of the picture marks after each step.
fn marked(svg: &str, side: usize, steps: usize) -> Vec<States> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let is_start = |node: &roxmltree::Node| node.attribute("class") == Some("start");
    let drawing = document.descendants().filter(is_start).nth(side).unwrap().parent().unwrap();
    let mut marked = vec![States::new(); steps + 1];
    for state in drawing.children().filter(|node| node.has_attribute("data-state")) {
        let number: usize = state.first_element_child().unwrap().text().unwrap()[1..].parse().unwrap();
        for step in state.attribute("data-steps").unwrap_or_default().split_whitespace() {
            marked.get_mut(step.parse::<usize>().unwrap()).map(|states| states.insert(number));
        }
    }
    marked
}

fn after(edges: &[Edge], product: &Product, states: &States, action: &str) -> States {
    let steps =
        edges.iter().filter(|it| states.contains(&it.0) && it.1 == action && product.satisfies(&it.3));
    steps.map(|it| it.2).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn one_side_marks_a_run_and_the_other_all_that_it_has(edges in pair()) {
        let models = edges.each_ref().map(|edges| model(edges, &Expr::True));
        for &relation in Relation::ALL.iter() {
            let check = Check::new(&models[0], &models[1]).relation(relation).equivalence(true);
            let Ok(verdict) = check.run() else { continue };
            let svg = Picture::of_verdict(&check, &verdict).unwrap().to_string();
            let name = relation.name();
            let is_plain = ["trace", "failures", "ready"].contains(&name.trim_start_matches("weak-"));
            let Some(found) = verdict.counterexamples.first().filter(|_| is_plain) else { continue };
            let (product, steps) = (found.product.as_ref().unwrap(), &found.run.as_ref().unwrap().steps);
            for (side, edges) in edges.iter().enumerate() {
                let is_shown = found.reversed == (side == 1);
                let settle = |mut states: States| {
                    for _ in edges.iter().filter(|_| name.starts_with("weak")) {
                        states.extend(after(edges, product, &states, "tau"));
                    }
                    states
                };
                let (marked, mut possible) = (marked(&svg, side, steps.len()), settle([0].into()));
                for (at, states) in marked.iter().enumerate() {
                    if is_shown {
                        prop_assert!(states.len() == 1 && states.is_subset(&possible), "{}", found);
                    } else {
                        prop_assert_eq!(states, &possible, "{}", found);
                    }
                    let Some(step) = steps.get(at) else { break };
                    possible = match (is_shown, step.is_hidden() && name.starts_with("weak")) {
                        (true, _) => after(edges, product, states, step.observed.label()),
                        (false, true) => possible,
                        (false, false) => settle(after(edges, product, states, step.observed.label())),
                    };
                }
            }
        }
    }
}
