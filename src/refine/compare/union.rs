//! `fm` semantics: a configuration shows what one of its products shows.
//!
//! LEFT's products are over the first copy of the features, and RIGHT's over the second.

use super::Reading;
use super::replay::{Judgement, Replay};
use crate::features::{Product, Scope, Set, Space};
use crate::model::replay::Variant;
use crate::refine::evidence::confirm::Observer;
use crate::refine::evidence::sources::sources;
use crate::refine::evidence::unconfirmed;
use crate::refine::pair::{Pair, Query};
use crate::refine::search::algebra::Diagrams;
use crate::refine::search::decorated::{Fault, Goal, Path, Search};
use crate::refine::search::livelock::hanging;
use crate::refine::search::{Question, family};
use crate::refine::{Counterexample, Relation, hangs};
use crate::{Error, Limit, Result};

/// The steps allowed for finding a single product of RIGHT for each product of LEFT.
const PAIRING_STEPS: usize = 2_000_000;
/// How often the search starts again, where the feature model could not be projected.
const MAX_ROUNDS: usize = 200;

pub(super) fn refute(
    pair: &Pair,
    sides: [&Reading; 2],
    relation: Relation,
) -> Result<Option<Counterexample>> {
    let model = pair.models[0];
    let (mut space, [left, right]) = products(pair, sides)?;
    let guards = space.guards_twice(model.guards())?;
    let question = pair.question(pair.guarded(), Query::of(relation))?;
    let mut open = space.minus(left, right)?;
    // Where a set may hold assignments that are no products, RIGHT is just the products that the
    // solver has named. Each observation that they lack is one of a further product, or of none.
    let mut known = right;
    if space.is_exact() {
        let explained = explained(&mut space, question, &guards, open, right)?;
        open = space.minus(open, explained)?;
    } else {
        known = space.like(&sides[1].product)?;
    }
    for _ in 0..MAX_ROUNDS {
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
        let spell = |labels: &Vec<u32>| {
            labels.iter().map(|&label| pair.actions[label as usize].clone()).collect::<Vec<_>>()
        };
        let (trace, menu) = (spell(&path.labels), path.menus.last().map(spell).unwrap_or_default());
        let mut replay = Replay { model, space: &mut space, guards: &guards, weak: relation.is_weak() };
        let decoration = (path.fault != Fault::Step).then_some(relation.decoration());
        match replay.judge(right, &trace, menu, decoration)? {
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
pub(super) fn hang(pair: &Pair, sides: [&Reading; 2], names: [&str; 2]) -> Result<Option<Error>> {
    let (mut space, [left, right]) = products(pair, sides)?;
    let (guards, seconds) = (space.guards_twice(pair.models[0].guards())?, space.swapped(right)?);
    let (question, open) = (pair.question(pair.guarded(), Query::HANGS)?, space.minus(left, right)?);
    let mut algebra = Diagrams::<true> { bdd: &mut space.bdd, guards: &guards };
    if hanging(&mut algebra, question.graphs[0], pair.limits)?.is_empty() {
        return Ok(None);
    }
    let failing = Search::new(question, &mut algebra, Goal::AllFailures)?.run(open, seconds)?;
    let Some(product) = space.pick(failing.ok_or_else(unconfirmed)?)? else {
        // An assignment that is no product must not excuse a hang.
        return space.require_exact().map(|()| None);
    };
    let path = shortest(&mut space, question, &guards, &product, seconds)?;
    hangs::describe(pair.models[0], &product, &pair.actions, &path, names).map(Some)
}

/// A space for the model's guards, and the products of each side.
fn products<'a>(pair: &Pair<'a>, sides: [&Reading; 2]) -> Result<(Space<'a>, [Set; 2])> {
    let model = pair.models[0];
    let named = model.guards().iter().chain(sides.map(|side| &side.condition));
    let mut space = Space::new(model.features(), &Scope::all(), named, pair.limits)?;
    let products = [space.of(&sides[0].condition)?, space.of(&sides[1].condition)?];
    Ok((space, products))
}

/// A shortest run of `product`, which is known to fail, that none of `seconds` can match.
fn shortest(
    space: &mut Space,
    question: Question<u32>,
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
fn explained(
    space: &mut Space,
    question: Question<u32>,
    guards: &[Set],
    open: Set,
    right: Set,
) -> Result<Set> {
    let seconds = space.swapped(right)?;
    let pairs = space.and(open, seconds)?;
    let refining = space.bdd.attempt(PAIRING_STEPS, |bdd| {
        let attempt = family::search(question, &mut Diagrams::<false> { bdd, guards }, pairs, usize::MAX)?;
        match attempt.failing.complete() {
            Ok(failing) => bdd.and(pairs, !failing),
            // This search is only a short cut, and the one that follows may stay within the limit.
            Err(_) => Ok(Set::FALSE),
        }
    })?;
    space.without_second(refining.unwrap_or(Set::FALSE))
}

/// `found` with its sources, once `product` is seen to show it.
fn confirmed(
    pair: &Pair,
    right: &Reading,
    product: Product,
    found: Counterexample,
) -> Result<Counterexample> {
    let model = pair.models[0];
    let variants = [Variant::new(model, &product), Variant::with_guards(model, right.may.clone())];
    let observers = variants.each_ref().map(|variant| Observer::of(variant, found.relation));
    if !observers[0].shows(&found, pair.limits)? {
        return Err(unconfirmed());
    }
    Ok(Counterexample { product: Some(product), sources: sources(&found, observers), ..found })
}
