//! Distinctions that random systems seldom show.

use refam::features::{Expr, Scope};
use refam::formats::Reader;
use refam::refine::{Check, Compare, Order, Relation};
use refam::{ErrorKind, Limits, Projection};

use super::tunings;
use crate::random::model;

type Steps<'a> = &'a [(usize, &'static str, usize)];

/// Panics unless adding `more` to `own` breaks `relation` to `other`, in a family and in one product.
#[track_caller]
fn assert_breaks(relation: Relation, own: Steps, more: Steps, other: Steps) {
    let under = |steps: Steps, guard: &Expr| {
        Vec::from_iter(steps.iter().map(|&(from, action, to)| (from, action, to, guard.clone())))
    };
    let other = model(&under(other, &Expr::True), &Expr::True);
    for guard in [Expr::feature("A"), Expr::True] {
        let own = model(&[under(own, &Expr::True), under(more, &guard)].concat(), &Expr::True);
        for tuning in tunings() {
            let verdict = Check::new(&own, &other).relation(relation).tuning(tuning).run().unwrap();
            assert_eq!(verdict.failing_when, guard, "{relation} with {tuning:?}");
        }
    }
}

#[test]
fn under_ioco_a_larger_subset_can_forbid_more() {
    // Only after `j?` does the specification say anything about a further `i?`.
    let other = [(0, "i?", 1), (0, "j?", 1), (0, "j?", 2), (2, "i?", 3), (3, "x!", 1)];
    let own = [(0, "i?", 1), (0, "j?", 1), (1, "i?", 2), (2, "x!", 3)];
    assert_breaks(Relation::Ioco, &own, &[(2, "y!", 3)], &other);
    assert_breaks(Relation::IoFailures, &own, &[(2, "y!", 3)], &other);
}

#[test]
fn a_livelock_enables_what_its_silent_steps_lead_to_and_no_more() {
    let (other, polling) =
        ([(0, "i?", 0), (0, "j?", 0)], [(0, "tau", 1), (1, "tau", 0), (0, "i?", 0), (1, "j?", 0)]);
    assert_breaks(Relation::IoFailures, &polling, &[(1, "tau", 2), (2, "tau", 2), (2, "i?", 0)], &other);
    // As a specification, it excuses no refusal of them.
    assert_breaks(Relation::IoFailures, &other, &[(0, "tau", 1), (1, "i?", 0)], &polling);
}

#[test]
fn a_specification_that_is_never_stable_demands_only_what_it_can_take() {
    let other = [(0, "tau", 0), (0, "x!", 1), (1, "tau", 1), (1, "x!", 1), (1, "i?", 1)];
    let own = [(0, "x!", 1), (1, "x!", 1), (1, "i?", 1)];
    assert_breaks(Relation::IoFailures, &own, &[(1, "x!", 0)], &other);
}

#[test]
fn one_stable_state_must_explain_the_whole_refusal() {
    let other = [(0, "tau", 1), (0, "tau", 2), (1, "i?", 0), (2, "a", 0)];
    assert_breaks(Relation::IoFailures, &other, &[(0, "tau", 3)], &other);
}

#[test]
fn branching_bisimulation_sees_the_choices_that_a_silent_step_gives_up() {
    let both = [(0, "tau", 1), (1, "a", 2), (0, "b", 2)];
    assert_breaks(Relation::BranchingBisimulation, &both, &[(0, "a", 2)], &both);
}

#[test]
fn reducing_for_a_strong_relation_keeps_silent_steps() {
    assert_breaks(Relation::Trace, &[(0, "a", 1)], &[(1, "tau", 2)], &[(0, "a", 1)]);
}

#[test]
fn a_state_that_was_explored_is_explored_again_for_products_that_come_later() {
    let always = |(from, action, to)| (from, action, to, Expr::True);
    let detour = [(0, "b", 2), (2, "b", 3), (3, "a", 1), (1, "c", 1)].map(always);
    let own = model(&[&detour[..], &[(0, "a", 1, Expr::feature("A"))]].concat(), &Expr::True);
    let other = model(&[(0, "a", 0), (0, "b", 0)].map(always), &Expr::True);
    for tuning in tunings() {
        let verdict = Check::new(&own, &other).relation(Relation::Trace).tuning(tuning).run().unwrap();
        assert_eq!(verdict.failing_when, Expr::True, "{tuning:?}");
    }
}

/// Panics unless the products with `L` refine the others just if `holds`, also where only the solver knows them.
#[track_caller]
fn assert_compares(relation: Relation, lines: &str, holds: bool) {
    let text = format!("features L, A, B \n initial s \n {}", lines.replace(';', "\n"));
    let (model, left) = (Reader::new().parse("rare.fam", &text).unwrap(), Expr::feature("L"));
    for projection in [Projection::Whole, Projection::Solver] {
        let compare = Compare::new(&model, left.clone(), !left.clone()).relation(relation);
        let comparison = compare.limits(&Limits::default().projection(projection)).run().unwrap();
        let verb = if holds { "LEFT refines" } else { "LEFT does not refine" };
        assert!(comparison.holds == holds && comparison.to_string().starts_with(verb), "{comparison}");
    }
}

#[test]
fn an_assignment_that_is_no_product_neither_excuses_nor_hides_a_trace() {
    assert_compares(Relation::Trace, "constraint A => L; s -> t : a [A]", false);
    let hidden = "constraint A => B; s -> t : a [L & A & !B]; s -> u : b; u -> v : b [L & B]";
    assert_compares(Relation::Trace, hidden, false);
}

#[test]
fn products_that_reach_a_state_in_different_ways_all_count() {
    let then = "t -> u : b [L | A & B]; t -> u : c [L | !A & B]";
    assert_compares(Relation::Trace, &format!("s -> t : a [A]; s -> t : a [!A]; {then}"), true);
    let silently = format!("s -> t : tau [A]; s -> r : tau [!A]; r -> t : tau; {then}");
    assert_compares(Relation::WeakTrace, &silently, true);
    assert_compares(Relation::Ready, "s -> t : a [A & B]; s -> t : a [L]", true);
}

#[test]
fn a_counterexample_takes_no_silent_step_that_its_product_lacks() {
    let lines = "constraint !B; s -> t : tau [B]; s -> r : a; r -> t : a [L]; t -> u : b [L]; u -> u : c [A]";
    assert_compares(Relation::WeakTrace, lines, false);
}

#[test]
fn ioco_orders_no_nondeterministic_products_that_only_the_solver_knows() {
    let edges =
        [(0, "i?", 1), (0, "i?", 2), (1, "x!", 0)].map(|(from, action, to)| (from, action, to, Expr::True));
    let (model, limits) = (model(&edges, &Expr::True), Limits::default().projection(Projection::Solver));
    let error = Order::new(&model).relation(Relation::Ioco).limits(&limits).run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit(refam::Limit::Projection));
}

#[test]
fn a_scope_with_an_unknown_feature_is_refused() {
    let model = model(&[], &Expr::True);
    let error = Check::new(&model, &model).scope(Scope::all().when(Expr::feature("E"))).run().unwrap_err();
    assert!(error.to_string().contains("unknown feature `E`"), "{error}");
}

#[test]
fn merged_shards_blame_a_counterpart_that_is_guilty_whichever_product_the_solver_picks() {
    let own = "features A, B, D \n initial s \n s -> t : tau \n s -> s : a [A & D]";
    let other = "features A, B, E \n initial s \n s -> t : tau \n s -> s : a [A & E] \n s -> t : a [B]";
    let [own, other] = [own, other].map(|text| Reader::new().parse("rare.fam", text).unwrap());
    let limits = Limits::default().projection(Projection::Solver);
    let check = Check::new(&own, &other).relation(Relation::ReadyTrace).equivalence(true).limits(&limits);
    let merged = check.clone().counterexamples(8).merge([check.run().unwrap().failing_when]).unwrap();
    assert_eq!(merged.counterexamples.len(), 6);
}
