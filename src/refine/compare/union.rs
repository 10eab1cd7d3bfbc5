//! `fm` semantics: a configuration shows what one of its products shows.
//!
//! This is the search for decorated traces, with LEFT's products over the first copy of the features and
//! RIGHT's over the second. Its invariant carries over: a subset lists each state with the products of RIGHT
//! that can be in it. An observation is allowed if that holds for some product, so the second copy is
//! quantified away before each comparison.

use super::Reading;
use super::showing::{Judgement, Replay};
use crate::features::{Product, Scope, Set, Space};
use crate::model::Explorer;
use crate::model::walker::FamilyExplorer;
use crate::refine::evidence::confirm::Observer;
use crate::refine::evidence::variant::Variant;
use crate::refine::evidence::{hangs, unconfirmed};
use crate::refine::pair::WholePair;
use crate::refine::query::Query;
use crate::refine::search::algebra::Diagrams;
use crate::refine::search::cycles::can_hang;
use crate::refine::search::decorated::{Fault, Goal, Path, Search};
use crate::refine::search::graph::Graph;
use crate::refine::search::{Question, family};
use crate::refine::{Counterexample, Relation};
use crate::{Error, Limit, Result, tuning};

pub(super) fn refute(
    pair: &WholePair,
    sides: [&Reading; 2],
    relation: Relation,
) -> Result<Option<Counterexample>> {
    let graph = &pair.graphs[0];
    let (mut space, [left, right]) = products(pair, sides)?;
    let guards = space.guards_twice(graph.guards())?;
    let question = pair.question(pair.guarded(), Query::of(relation))?;
    let mut open = space.minus(left, right)?;
    // Where a set may hold assignments that are no products, RIGHT is just the products that the
    // solver has named. Each observation that they lack is one of a further product, or of none.
    let mut known = right;
    if space.is_exact() {
        let refining = refining_one_product(&mut space, question, &guards, open, right)?;
        open = space.minus(open, refining)?;
    } else {
        known = space.like(&sides[1].product)?;
    }
    for _ in 0..tuning::ROUNDS_WITHOUT_PROJECTION {
        let seconds = space.swapped(known)?;
        let mut algebra = Diagrams::<true> { bdd: &mut space.bdd, guards: &guards };
        let failing = Search::new(question, &mut algebra, Goal::AnyFailure)?.run(open, seconds)?;
        let failing = failing.ok_or_else(unconfirmed)?;
        let Some(product) = space.pick(failing)? else {
            if failing == Set::FALSE {
                return Ok(None);
            }
            open = space.minus(open, failing)?;
            continue;
        };
        let path = shortest(&mut space, question, &guards, &product, seconds)?;
        let trace = path.trace(&pair.actions);
        let menu = path.menus.last().filter(|_| path.fault != Fault::Step);
        let menu =
            menu.map(|labels| labels.iter().map(|&label| pair.actions[label as usize].clone()).collect());
        let mut explorer = FamilyExplorer::with(Explorer::of_graph(graph.clone(), pair.limits), &mut space)?;
        let mut replay = Replay { walker: explorer.walker(&mut space), relation };
        match replay.judge(right, &trace, menu)? {
            Judgement::Shown(_) if space.is_exact() => return Err(unconfirmed()),
            Judgement::Shown(showing) => {
                let witness = space.pick(showing)?.ok_or_else(unconfirmed)?;
                let witness = space.like(&witness)?;
                known = space.or(known, witness)?;
            }
            Judgement::Forbidden(evidence) => {
                let found = Counterexample::new(relation, trace, evidence);
                return confirmed(pair, sides[1], product, found).map(Some);
            }
        }
    }
    Err(Limit::Projection.reached())
}

/// Why there is no verdict, if some product of LEFT can hang after a trace after which none of RIGHT can.
pub(super) fn hang(pair: &WholePair, sides: [&Reading; 2], names: [&str; 2]) -> Result<Option<Error>> {
    let (mut space, [left, right]) = products(pair, sides)?;
    let (guards, seconds) = (space.guards_twice(pair.graphs[0].guards())?, space.swapped(right)?);
    let (question, open) = (pair.question(pair.guarded(), Query::HANGS)?, space.minus(left, right)?);
    let mut algebra = Diagrams::<true> { bdd: &mut space.bdd, guards: &guards };
    if !can_hang(&mut algebra, question.graphs[0], pair.limits)? {
        return Ok(None);
    }
    let failing = Search::new(question, &mut algebra, Goal::AllFailures)?.run(open, seconds)?;
    let Some(product) = space.pick(failing.ok_or_else(unconfirmed)?)? else {
        // An assignment that is no product must not excuse a hang.
        return space.require_exact().map(|()| None);
    };
    let path = shortest(&mut space, question, &guards, &product, seconds)?;
    hangs::describe(
        &Variant::new(&pair.graphs[0], &product),
        &product,
        &path.trace(&pair.actions),
        names,
        pair.limits,
    )
    .map(Some)
}

/// A space for the model's guards, and the products of each side.
fn products<'a>(pair: &'a WholePair, sides: [&Reading; 2]) -> Result<(Space<'a>, [Set; 2])> {
    let graph = &pair.graphs[0];
    let named = graph.guards().iter().chain(sides.map(|side| &side.condition));
    let mut space = Space::new(graph.features(), &Scope::all(), named, pair.limits)?;
    let products = [space.of(&sides[0].condition)?, space.of(&sides[1].condition)?];
    Ok((space, products))
}

/// A shortest run of `product`, which is known to fail, that none of `seconds` can match.
fn shortest(
    space: &mut Space,
    question: Question<Graph<u32>>,
    guards: &[Set],
    product: &Product,
    seconds: Set,
) -> Result<Path> {
    let alone = space.like(product)?;
    let mut algebra = Diagrams::<true> { bdd: &mut space.bdd, guards };
    let mut search = Search::new(question, &mut algebra, Goal::ShortestFailure)?;
    search.run(alone, seconds)?;
    search.path(alone)?.ok_or_else(unconfirmed)
}

/// Those of `open` that refine a single product of `right`, or none if that is costly to say.
/// The subsets of the exact search can be many, so these are dropped first.
fn refining_one_product(
    space: &mut Space,
    question: Question<Graph<u32>>,
    guards: &[Set],
    open: Set,
    right: Set,
) -> Result<Set> {
    let seconds = space.swapped(right)?;
    let pairs = space.and(open, seconds)?;
    let refining = space.bdd.attempt(tuning::PAIRING_STEPS, |bdd| {
        let attempt = family::search(question, &mut Diagrams::<false> { bdd, guards }, pairs, usize::MAX)?;
        match attempt.failing.complete() {
            Ok(failing) => bdd.and(pairs, !failing),
            // This search is only a short cut, and the one that follows may stay within the limit.
            Err(_) => Ok(Set::FALSE),
        }
    })?;
    space.without_second(refining.unwrap_or(Set::FALSE))
}

/// `found` with its run and its sources, once `product` is seen to show it.
fn confirmed(
    pair: &WholePair,
    right: &Reading,
    product: Product,
    found: Counterexample,
) -> Result<Counterexample> {
    let graph = &pair.graphs[0];
    let variants =
        [Variant::new(graph, &product), Variant::with_guards(graph, right.may.clone()).like(&right.product)];
    let observers = variants.each_ref().map(|variant| Observer::of(variant, found.relation));
    if !observers[0].shows(&found, pair.limits)? {
        return Err(unconfirmed());
    }
    Ok(Counterexample { product: Some(product), ..found }.located(observers, pair.limits))
}
