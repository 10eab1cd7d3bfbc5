//! The refinement engine against enumeration of products.

mod check;
mod compare;
mod cut_short;
mod defaults;
mod games;
mod many_products;
mod many_states;
mod naive;
mod on_demand;
mod order;
mod picture;
mod rare;
mod replay;
mod runs;
mod symbolic;

use proptest::prelude::*;
use refam::refine::Tuning;

use crate::random::{Edge, edge, edges};

const STATES: usize = 5;

fn alphabet() -> impl Strategy<Value = &'static [&'static str]> {
    const ALPHABETS: &[&[&str]] = &[
        &["a", "b"],
        &["a", "b", "tau"],
        &["a", "tau", "tau"],
        &["i?", "j?", "x!", "y!", "tau"],
        &["i?", "x!", "a"],
        &["i?", "x!", "a", "tau", "tau"],
    ];
    prop::sample::select(ALPHABETS)
}

/// Two families that are much alike, so that relations often hold and often only just fail.
fn pair() -> impl Strategy<Value = [Vec<Edge>; 2]> {
    pair_over(alphabet())
}

fn pair_over(
    alphabet: impl Strategy<Value = &'static [&'static str]>,
) -> impl Strategy<Value = [Vec<Edge>; 2]> {
    (alphabet, 2..=STATES).prop_flat_map(|(actions, states)| {
        let own = || prop::collection::vec(edge(states, actions), 0..3);
        (edges(states, actions, 12), own(), own())
            .prop_map(|(shared, first, second)| [first, second].map(|own| [shared.clone(), own].concat()))
    })
}

fn tunings() -> [Tuning; 10] {
    let (diagrams, bitsets) = (
        Tuning { bitsets: Some(false), ..Tuning::default() },
        Tuning { bitsets: Some(true), ..Tuning::default() },
    );
    [
        Tuning::default(),
        Tuning { reduce: Some(true), no_traces: true, ..diagrams },
        Tuning { reduce: Some(false), no_traces: true, ..bitsets },
        // Diagrams and the solver take turns, and `order` changes from representatives to pairs.
        Tuning { no_pruning: true, budget: Some(2), ..diagrams },
        Tuning { no_pruning: true, ..bitsets },
        Tuning { no_joining: true, sweeps: true, ..diagrams },
        Tuning { no_joining: true, no_pruning: true, ..bitsets },
        Tuning { one_by_one: true, ..bitsets },
        Tuning { solver: true, ..diagrams },
        // The probes run out of steps, so that all stages of a search on demand are reached.
        Tuning { on_demand: true, budget: Some(30), ..Tuning::default() },
    ]
}
