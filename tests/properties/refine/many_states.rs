//! Systems with enough states to crowd an antichain, to split blocks for many rounds, and to
//! outlast a search's budget.

use proptest::prelude::*;
use refam::Limits;
use refam::features::Expr;
use refam::refine::{Check, Relation, Tuning};

use super::check::{assert_fails_in, assert_replays, expected};
use super::tunings;
use crate::random::{Edge, guard, model, products, seeded};

const STATES: usize = 7;

/// A system, and a bisimilar one with two copies of each state in which one step may then go astray.
pub fn unfolded(labels: &'static [&'static str]) -> impl Strategy<Value = [Vec<Edge>; 2]> {
    (any::<u64>(), any::<bool>()).prop_map(move |(seed, is_swapped)| {
        let mut random = fastrand::Rng::with_seed(seed);
        let label = |random: &mut fastrand::Rng| labels[random.usize(..labels.len())];
        let mut small = Vec::new();
        for state in 1..STATES {
            small.push((random.usize(state.saturating_sub(2)..state), label(&mut random), state, Expr::True));
            let more = (random.usize(..STATES), label(&mut random), random.usize(..STATES), Expr::True);
            small.extend(random.bool().then_some(more));
        }
        let mut large = Vec::new();
        for (edge, copy) in small.iter().flat_map(|edge| [(edge, 0), (edge, STATES)]) {
            large.push((edge.0 + copy, edge.1, edge.2 + STATES * random.usize(..2), Expr::True));
        }
        let astray = random.usize(..large.len());
        large[astray].2 = random.usize(..2 * STATES);
        if is_swapped { [large, small] } else { [small, large] }
    })
}

/// A system that does `c` after at least `length` steps of `a` and `b`; and two shift registers, which note which of
/// the last steps were `a`, and which `b`. Those allow `c` under the `guards` of their places.
fn shift_registers(length: usize, guards: impl Fn(usize) -> [Expr; 2]) -> [Vec<Edge>; 2] {
    let always = |source, action, target| (source, action, target, Expr::True);
    let either = |source, target| ["a", "b"].map(|action| always(source, action, target));
    let waiting = (0..=length).flat_map(|at| either(at, length.min(at + 1)));
    let mut registers = Vec::from(either(0, 0));
    for (register, action) in ["a", "b"].into_iter().enumerate() {
        let first = 1 + register * length;
        registers.push(always(0, action, first));
        registers.extend((first + 1..first + length).flat_map(|state| either(state - 1, state)));
        registers.extend((0..length).map(|at| (first + at, "c", 0, guards(at)[register].clone())));
    }
    [waiting.chain([always(length, "c", 0)]).collect(), registers]
}

/// A system whose states meet many subsets of the other: shift registers with a few more steps.
fn crowding() -> impl Strategy<Value = [Vec<Edge>; 2]> {
    const LENGTH: usize = 5;
    let more = (0..=LENGTH, prop::sample::select(&["a", "b", "c"][..]), 0..=LENGTH, guard());
    (prop::collection::vec(guard(), LENGTH + 1), prop::collection::vec(more, 0..4)).prop_map(
        |(guards, more)| {
            let [own, other] = shift_registers(LENGTH, |at| [guards[at].clone(), !guards[at + 1].clone()]);
            [own, [other, more].concat()]
        },
    )
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn reducing_larger_systems_changes_no_verdict(edges in unfolded(&["a", "b", "tau", "tau"])) {
        use Relation::*;
        let ([own, other], product) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), &products(&Expr::True)[0]);
        for relation in [Bisimulation, BranchingBisimulation, WeakBisimulation, WeakFailures, FailuresDivergences] {
            let holds = expected(&edges, [product; 2], relation, false).is_none();
            for tuning in &tunings()[..3] {
                prop_assert_eq!(Check::new(&own, &other).relation(relation).tuning(*tuning).run()?.holds, holds, "{}", relation);
            }
        }
    }

    #[test]
    fn replacing_waiting_nodes_keeps_counterexamples_shortest(edges in unfolded(&["a", "a", "b", "tau"])) {
        let ([own, other], product) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), &products(&Expr::True)[0]);
        for relation in [Relation::Trace, Relation::Failures, Relation::WeakTrace, Relation::WeakFailures] {
            let verdict = Check::new(&own, &other).relation(relation).tuning(Tuning { reduce: Some(false), ..Tuning::default() }).run()?;
            prop_assert_eq!(verdict.holds, expected(&edges, [product; 2], relation, false).is_none());
            assert_replays(&verdict, &edges);
        }
    }

    #[test]
    fn reducing_keeps_livelocks_and_what_they_enable(edges in unfolded(&["i?", "a", "x!", "tau", "tau", "tau"])) {
        let ([own, other], product) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), &products(&Expr::True)[0]);
        for tuning in &tunings()[..3] {
            let verdict = Check::new(&own, &other).relation(Relation::IoFailures).tuning(*tuning).run()?;
            prop_assert_eq!(verdict.holds, expected(&edges, [product; 2], Relation::IoFailures, false).is_none());
            assert_replays(&verdict, &edges);
        }
    }
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn a_state_that_meets_many_subsets_loses_none(edges in crowding()) {
        let ([own, other], products) = (edges.each_ref().map(|edges| model(edges, &Expr::True)), products(&Expr::True));
        let fails = Vec::from_iter(products.iter().map(|p| expected(&edges, [p; 2], Relation::Trace, false).is_some()));
        for tuning in tunings() {
            let verdict = Check::new(&own, &other).relation(Relation::Trace).tuning(tuning).run()?;
            assert_fails_in(&verdict, &products, &fails);
            assert_replays(&verdict, &edges);
        }
    }
}

#[test]
fn the_one_failure_among_a_thousand_incomparable_subsets_is_found() {
    let alternating =
        |at: usize| if at.is_multiple_of(2) { [Expr::True, Expr::False] } else { [Expr::False, Expr::True] };
    let [own, other] = shift_registers(10, alternating).map(|edges| model(&edges, &Expr::True));
    let verdict = Check::new(&own, &other).relation(Relation::Trace).run().unwrap();
    let trace = String::from_iter(verdict.counterexamples[0].trace.iter().map(|action| action.label()));
    assert_eq!(trace, "abababababc");
}

#[test]
fn a_search_that_outlasts_its_budget_still_finds_the_last_pair() {
    // Two cycles of coprime lengths pass through all pairs of their states, the two last states last.
    let cycle = |length: usize, has_exit: &dyn Fn(usize) -> bool| {
        let steps = (0..length).map(|at| (at, "a", (at + 1) % length, Expr::True));
        let exits = (0..length).filter(|&at| has_exit(at)).map(|at| (at, "b", length, Expr::True));
        model(&Vec::from_iter(steps.chain(exits)), &Expr::True)
    };
    let (own, lacking, whole) = (cycle(37, &|at| at == 36), cycle(41, &|at| at != 40), cycle(41, &|_| true));
    for relation in [Relation::Trace, Relation::WeakTrace, Relation::Simulation, Relation::WeakSimulation] {
        let holds =
            |other| Check::new(&own, other).relation(relation).counterexamples(0).run().unwrap().holds;
        assert_eq!([holds(&lacking), holds(&whole)], [false, true], "{relation}");
    }
    let verdict = Check::new(&own, &lacking).relation(Relation::Trace).run().unwrap();
    assert_eq!(verdict.counterexamples[0].trace.len(), 37 * 41);
}

/// `tau` steps, each `stride`th of them guarded, and then `a`.
fn silent_chain(length: usize, stride: usize, guard: impl Fn(usize) -> Expr) -> Vec<Edge> {
    let step = |at| (at, "tau", at + 1, if at % stride == 0 { guard(at / stride) } else { Expr::True });
    (0..length).map(step).chain([(length, "a", 0, Expr::True)]).collect()
}

#[test]
fn a_long_silent_chain_in_a_family_is_not_compared_pair_by_pair() {
    let guard = |at: usize| Expr::feature("A") | Expr::feature(["B", "C"][at % 2]);
    // The first is reduced as a family. In the second nothing is silent in all products.
    for (stride, bitsets) in [(500, false), (1, true)] {
        let whole = silent_chain(1000, stride, guard);
        let more = [&whole[..], &[(1000, "b", 0, Expr::feature("D"))]].concat();
        let [own, other] = [&more, &whole].map(|edges| model(edges, &Expr::True));
        for relation in [Relation::WeakBisimulation, Relation::BranchingBisimulation] {
            let check =
                Check::new(&own, &other).relation(relation).limits(&Limits::default().max_states(20_000));
            let verdict = check.tuning(Tuning { bitsets: Some(bitsets), ..Tuning::default() }).run().unwrap();
            assert_eq!(verdict.failing_count, Some(5_u8.into()), "{relation}");
        }
    }
}
