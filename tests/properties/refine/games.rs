//! The evidence against simulations and bisimulations: a shortest trace where one exists, and else a formula.

use proptest::prelude::*;
use refam::Limits;
use refam::features::Expr;
use refam::refine::Relation::{self, *};
use refam::refine::{Check, Counterexample, Evidence, Tuning};

use super::check::assert_replays;
use super::many_states::unfolded;
use super::naive::{Lts, Set, is_weak, refute};
use crate::random::{Edge, model, products, seeded};

const GAMES: [Relation; 6] =
    [Simulation, ReadySimulation, Bisimulation, WeakSimulation, WeakBisimulation, BranchingBisimulation];

/// The first number of steps for which the initial states are not strongly bisimilar. There must be one.
fn least_depth(own: &Lts, other: &Lts) -> usize {
    let mut related: Set<_> = own.states().flat_map(|s| other.states().map(move |t| (s, t))).collect();
    let mut depth = 0;
    while related.contains(&(0, 0)) {
        let before = related.clone();
        let matches = |(a, s), (b, t)| a == b && before.contains(&(s, t));
        related.retain(|&(s, t)| {
            own.steps(s).all(|step| other.steps(t).any(|reply| matches(step, reply)))
                && other.steps(t).all(|step| own.steps(s).any(|reply| matches(reply, step)))
        });
        depth += 1;
    }
    depth
}

/// How deeply the modalities are nested in a formula that names no parts.
fn depth(formula: &str) -> usize {
    let (mut outer, mut current, mut deepest) = (Vec::new(), 0, 0);
    for letter in formula.chars() {
        match letter {
            '<' => current += 1,
            '(' => outer.push(current),
            '&' => current = outer[outer.len() - 1],
            ')' => drop(outer.pop()),
            _ => {}
        }
        deepest = deepest.max(current);
    }
    deepest
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_trace_is_given_if_there_is_one_and_else_a_formula_of_least_depth(
        edges in prop_oneof![unfolded(&["a", "a", "b", "tau", "tau"]), unfolded(&["a", "tau"])], no_traces: bool,
    ) {
        let ([own, other], product) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), &products(&Expr::True)[0]);
        let [mine, yours] = edges.each_ref().map(|edges| Lts::of(edges, product));
        for relation in GAMES {
            let verdict = Check::new(&own, &other).relation(relation).tuning(Tuning { no_traces, ..Tuning::default() }).run()?;
            prop_assert_eq!(verdict.holds, refute(&mine, &yours, relation).is_none(), "{}", relation);
            assert_replays(&verdict, &edges);
            let Some(found) = verdict.counterexamples.first() else { continue };
            let traces = if is_weak(relation) { WeakTrace } else { Trace };
            let back = refute(&yours, &mine, traces).filter(|_| relation.name().contains("bisim"));
            let shortest = refute(&mine, &yours, traces).into_iter().chain(back).min().filter(|_| !no_traces);
            prop_assert_eq!((found.evidence == Evidence::Trace).then_some(found.trace.len()), shortest, "{}", found);
            if let (Evidence::Formula(formula), Bisimulation) = (&found.evidence, relation) {
                prop_assert_eq!(depth(&formula.to_string()), least_depth(&mine, &yours), "{}", formula);
            }
        }
    }
}

/// The counterexample of a check that may store only so many `states`.
fn refutation(edges: [&[Edge]; 2], relation: Relation, states: usize) -> Option<Counterexample> {
    let [own, other] = edges.map(|edges| model(edges, &Expr::True));
    let check = Check::new(&own, &other).relation(relation).limits(&Limits::default().max_states(states));
    check.run().unwrap().counterexamples.pop()
}

#[test]
fn a_formula_for_a_lossy_buffer_is_about_as_long_as_the_buffer() {
    const PLACES: usize = 40;
    let steps = |at| [(at, "a", at + 1), (at + 1, "b", at), (at + 1, "tau", at)];
    let right =
        Vec::from_iter((0..PLACES).flat_map(steps).map(|(from, action, to)| (from, action, to, Expr::True)));
    let mut wrong = right.clone();
    wrong[3 * 30 + 2].2 = 7;
    for relation in [WeakBisimulation, BranchingBisimulation] {
        let found = refutation([&wrong, &right], relation, 1000).unwrap();
        let Evidence::Formula(formula) = &found.evidence else { panic!("{found}") };
        assert!(formula.to_string().matches('<').count() < 12 * PLACES, "{formula}");
    }
}

#[test]
fn a_hidden_timer_is_not_compared_pair_by_pair() {
    const TICKS: usize = 600;
    let steps = |at| [(at, "tau", at + 1, Expr::True), (at, ["a", "b"][at % 2], TICKS + 1, Expr::True)];
    let right = Vec::from_iter((0..TICKS).flat_map(steps));
    let mut wrong = right.clone();
    wrong[2 * 100].2 = 201;
    let holds = |relation| refutation([&wrong, &right], relation, 8 * TICKS).is_none();
    assert_eq!([WeakSimulation, WeakBisimulation, BranchingBisimulation].map(holds), [true, true, false]);
}
