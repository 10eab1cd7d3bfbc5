//! One product: which search to run, and when to reduce first.
//!
//! Reducing costs several times as much as a search that stays linear, and saves one that does
//! not. So a search gets a linear budget, and the reduction comes only after that.

use super::Question;
use super::algebra::Plain;
use super::cycles::can_hang;
use super::decorated::{Goal, Path, Search};
use super::distinguish::{Distinction, distinguish};
use super::game::Game;
use super::graph::Graph;
use super::lts::Lts;
use super::partition::Partition;
use super::reduce::{Rooted, contract, quotient, saturate, side_by_side};
use crate::Result;
use crate::refine::Relation;

/// Why IMPL does not refine SPEC.
#[derive(Clone, Debug)]
pub(crate) enum Witness {
    Path(Path),
    Distinction(Distinction),
}

/// `None` if the budget ran out.
type Attempt = Option<Option<Witness>>;

/// Why the question's answer is no, if it is.
pub(crate) fn refute(question: Question<Graph<()>>) -> Result<Option<Witness>> {
    let Question { graphs, relation, tuning, .. } = question;
    if question.only_hangs && !can_hang(&mut Plain, graphs[0], question.limits)? {
        return Ok(None);
    }
    let budget = question.linear_budget();
    let attempt = match tuning.reduce {
        Some(false) => search(question, usize::MAX)?,
        Some(true) => None,
        None if relation.is_symmetric() => bisimilar_to_deterministic(question, budget)?,
        None if relation.is_weak() && graphs[1].has_tau() => against_reduced(question, budget)?,
        None => search(question, budget)?,
    };
    if let Some(answer) = attempt {
        return Ok(answer);
    }
    let both = side_by_side(graphs, question.initial);
    if relation == Relation::Bisimulation {
        return part(within(question, &both), relation);
    }
    let reduced = quotient(&both.graph, both.roots, relation, question.limits)?;
    let question = within(question, &reduced);
    match relation {
        _ if reduced.roots[0] == reduced.roots[1] => Ok(None),
        Relation::BranchingBisimulation => {
            part(within(question, &contract(&reduced.graph, reduced.roots, false)), relation)
        }
        Relation::WeakBisimulation => {
            let saturated =
                Rooted { graph: saturate(&reduced.graph, question.limits)?, roots: reduced.roots };
            part(Question { relation: Relation::Bisimulation, ..within(question, &saturated) }, relation)
        }
        _ => Ok(search(question, usize::MAX)?.flatten()),
    }
}

fn within<'a>(question: Question<'a, Graph<()>>, both: &'a Rooted<2>) -> Question<'a, Graph<()>> {
    Question { graphs: [&both.graph; 2], initial: both.roots, reflexive: true, ..question }
}

fn search(question: Question<Graph<()>>, budget: usize) -> Result<Attempt> {
    let mut algebra = Plain;
    if question.relation.is_game() {
        let mut game = Game::new(question, &mut algebra, true);
        let Some(fails) = game.run(budget)? else { return Ok(None) };
        let distinction = fails.then(|| distinguish(question, question.relation, &|pair| game.refuted(pair)));
        return Ok(Some(distinction.transpose()?.map(Witness::Distinction)));
    }
    let mut search = Search::new(question, &mut algebra, Goal::ShortestFailure)?;
    search.budget = budget;
    if search.run(true, true)?.is_none() {
        return Ok(None);
    }
    Ok(Some(search.path(true)?.map(Witness::Path)))
}

/// Closures under `tau` make the subsets of an unreduced SPEC large from the start.
fn against_reduced(question: Question<Graph<()>>, budget: usize) -> Result<Attempt> {
    let Question { graphs, initial, relation, limits, .. } = question;
    let reduced = quotient(graphs[1], [initial[1]], relation, limits)?;
    search(
        Question { graphs: [graphs[0], &reduced.graph], initial: [initial[0], reduced.roots[0]], ..question },
        budget,
    )
}

/// Against a deterministic SPEC, inclusion of readies is strong bisimilarity.
fn bisimilar_to_deterministic(question: Question<Graph<()>>, budget: usize) -> Result<Attempt> {
    if !question.graphs[1].is_deterministic() {
        return Ok(None);
    }
    Ok(search(Question { relation: Relation::Ready, ..question }, budget)?.filter(Option::is_none))
}

/// Refines a partition of one graph until the initial states part.
fn part(question: Question<Graph<()>>, relation: Relation) -> Result<Option<Witness>> {
    let branching = question.relation == Relation::BranchingBisimulation;
    let partition = Partition::new(question.graphs[0], branching, Some(question.initial), question.limits)?;
    let parted = partition.parted(question.initial);
    let distinction = parted.map(|_| distinguish(question, relation, &|pair| partition.parted(pair)));
    Ok(distinction.transpose()?.map(Witness::Distinction))
}
