//! May and must semantics: a plain search in which steps follow one kind of transition, and
//! refusals are judged by the other.
//!
//! The search for traces reaches every pair of a state of LEFT and the subset of RIGHT after the same trace, or
//! a smaller subset. Each such pair is also asked whether some member can show what the state shows.

use super::{Reading, Semantics};
use crate::Result;
use crate::features::bdd::{Bdd, Manager};
use crate::refine::evidence::confirm::{Observer, confirm};
use crate::refine::evidence::explain::explain;
use crate::refine::pair::WholePair;
use crate::refine::query::Query;
use crate::refine::relation::Decoration;
use crate::refine::search::algebra::Plain;
use crate::refine::search::decorated::{Goal, Search};
use crate::refine::search::graph::{Graph, Label, State};
use crate::refine::search::plain::Witness;
use crate::refine::{Counterexample, Relation};

/// Both sides, once with the transitions that traces follow and once with those that forbid a refusal.
struct Graphs {
    moves: [Graph<()>; 2],
    offers: [Graph<()>; 2],
}

fn has(labels: &[Label], label: &Label) -> bool {
    labels.binary_search(label).is_ok()
}

fn labels(graph: &Graph<()>, state: State) -> Vec<Label> {
    let mut labels: Vec<_> = graph.edges(state).iter().map(|edge| edge.label).collect();
    labels.dedup();
    labels
}

impl Graphs {
    /// A menu that LEFT shows in `state`, and RIGHT in none of `others`.
    fn unmatched(
        &self,
        bdd: &mut Manager,
        decoration: Decoration,
        state: State,
        others: &[State],
    ) -> Result<Option<Vec<Label>>> {
        let least = labels(&self.offers[0], state);
        let refuses_as_much =
            |&other: &State| labels(&self.offers[1], other).iter().all(|label| has(&least, label));
        match decoration {
            Decoration::None => Ok(None),
            Decoration::Completion if !least.is_empty() => Ok(None),
            Decoration::Completion | Decoration::Refusals => {
                Ok((!others.iter().any(refuses_as_much)).then_some(least))
            }
            Decoration::Readies => {
                // A state's ready sets are an interval, which several of RIGHT's may cover only together. So each
                // interval is a decision diagram, with a variable for each action.
                let universe = labels(&self.moves[0], state);
                let mut readies = |side: usize, state| {
                    let (least, most) = (labels(&self.offers[side], state), labels(&self.moves[side], state));
                    if least.iter().any(|label| !has(&universe, label) || !has(&most, label)) {
                        return Ok(Bdd::FALSE);
                    }
                    let absent =
                        universe.iter().filter(|label| !has(&most, label)).map(|&label| (label, false));
                    bdd.cube(least.iter().map(|&label| (label, true)).chain(absent))
                };
                let mut parts: Vec<_> =
                    others.iter().map(|&other| Ok(!readies(1, other)?)).collect::<Result<_>>()?;
                parts.push(readies(0, state)?);
                let uncovered = bdd.all(parts)?;
                Ok((uncovered != Bdd::FALSE).then(|| bdd.smallest(uncovered)))
            }
        }
    }
}

pub(super) fn refute(
    pair: &WholePair,
    sides: [&Reading; 2],
    relation: Relation,
    semantics: Semantics,
) -> Result<Option<Counterexample>> {
    let (may, must) = (sides.map(|side| &side.may[..]), sides.map(|side| &side.must[..]));
    let (moves, offers) = if semantics == Semantics::May { (may, must) } else { (must, may) };
    let graphs = Graphs { moves: pair.plain(&moves.concat()), offers: pair.plain(&offers.concat()) };
    let (mut bdd, mut algebra, mut menu) = (Manager::new(pair.limits), Plain, None);
    let mut judge = |state, members: &[(State, bool)]| {
        let others: Vec<_> = members.iter().map(|member| member.0).collect();
        menu = graphs.unmatched(&mut bdd, relation.decoration(), state, &others)?;
        Ok(menu.is_none())
    };
    let question = pair.question(&graphs.moves, Query::of(Relation::Trace))?;
    let mut search = Search::new(question, &mut algebra, Goal::ShortestFailure)?;
    search.judge = Some(&mut judge);
    search.run(true, true)?;
    let Some(mut path) = search.path(true)? else { return Ok(None) };
    path.menus = Vec::from_iter(menu);
    let variants = sides.map(|side| side.variants(&pair.graphs[0], semantics));
    let observers = variants.each_ref().map(|[moves, offers]| Observer { moves, offers, relation });
    let found = explain(&Witness::Path(path), &pair.actions, observers[1]);
    confirm(&found, observers, pair.limits)?;
    // Every product shows a must observation, but a may observation can be no product's.
    let product = (semantics == Semantics::Must || sides[0].is_settled()).then(|| sides[0].product.clone());
    Ok(Some(Counterexample { product, ..found }.located(observers, pair.limits)))
}
