//! A formula that one state satisfies and another does not (Cleaveland, 1990; Korver, 1991).
//!
//! It needs only the moment at which each pair was shown to differ. Some step from such a pair has
//! only answers that were refuted earlier, so the construction is well founded.

use hashbrown::HashMap;

use super::algebra::Plain;
use super::graph::{Graph, Label, State};
use super::moves::Moves;
use super::{Question, check_size};
use crate::Result;
use crate::refine::evidence::formula::{FormulaBuilder, Term};
use crate::refine::evidence::unconfirmed;
use crate::refine::{Formula, Relation};

/// IMPL's state, then SPEC's.
type Pair = [State; 2];

/// A step that the other side cannot match.
#[derive(Clone)]
struct Attack {
    side: usize,
    label: Label,
    /// The pairs that refute the answers: before the step, and after it.
    before: Vec<Pair>,
    after: Vec<Pair>,
}

/// A formula that IMPL satisfies and SPEC does not, and one way to a point where they part.
#[derive(Clone, Debug)]
pub(crate) struct Distinction {
    pub formula: Formula,
    /// Both sides can take all but the last of these steps.
    pub labels: Vec<Label>,
}

struct Distinguisher<'a> {
    question: Question<'a, Graph<()>>,
    moves: [Moves<'a, Plain>; 2],
    refuted: &'a dyn Fn(Pair) -> Option<u32>,
}

/// The steps are those of `question`. The formula's modalities are those of `relation`, which
/// differs if the graphs are saturated.
pub(crate) fn distinguish(
    question: Question<Graph<()>>,
    relation: Relation,
    refuted: &dyn Fn(Pair) -> Option<u32>,
) -> Result<Distinction> {
    let moves = question.graphs.map(|graph| Moves::new(graph, question.relation));
    let mut distinguisher = Distinguisher { question, moves, refuted };
    let mut builder = FormulaBuilder::default();
    let (mut attacks, mut terms) = (HashMap::<Pair, Attack>::new(), HashMap::<Pair, Term>::new());
    let mut stack = vec![question.initial];
    while let Some(&pair) = stack.last() {
        let Some(attack) = attacks.get(&pair) else {
            question.limits.check()?;
            check_size(question.limits, attacks.len(), attacks.len() * 160)?;
            let attack = distinguisher.attack(pair)?.ok_or_else(unconfirmed)?;
            stack.extend(attack.before.iter().chain(&attack.after).filter(|&pair| !terms.contains_key(pair)));
            attacks.insert(pair, attack);
            continue;
        };
        stack.pop();
        let [before, after] = [&attack.before, &attack.after].map(|pairs| {
            let own = |pair| if attack.side == 0 { terms[pair] } else { builder.not(terms[pair]) };
            let conjuncts = pairs.iter().map(own).collect();
            builder.all(conjuncts)
        });
        let step = builder.step(relation, before, &question.actions[attack.label as usize], after);
        terms.insert(pair, if attack.side == 0 { step } else { builder.not(step) });
    }
    let (mut labels, mut next) = (Vec::new(), Some(&question.initial));
    while let Some(attack) = next.map(|pair| &attacks[pair]) {
        next = attack.after.first().or(attack.before.first());
        if next.is_none() || !attack.after.is_empty() {
            labels.push(attack.label);
        }
    }
    Ok(Distinction { formula: builder.finish(terms[&question.initial]), labels })
}

impl Distinguisher<'_> {
    /// Of the steps that refute `pair`, one with few answers.
    fn attack(&mut self, pair: Pair) -> Result<Option<Attack>> {
        let Question { relation, graphs, .. } = self.question;
        let Some(moment) = (self.refuted)(pair) else { return Ok(None) };
        let (mut best, mut answers) = (None::<Attack>, Vec::new());
        let size = |attack: &Attack| attack.before.len() + attack.after.len();
        for side in 0..if relation.is_symmetric() || relation == Relation::ReadySimulation { 2 } else { 1 } {
            let refutes = |own, other| {
                let pair = if side == 0 { [own, other] } else { [other, own] };
                let allowed = side == 0 || relation.is_symmetric();
                (self.refuted)(pair).is_some_and(|earlier| allowed && earlier < moment).then_some(pair)
            };
            let sources = match relation {
                Relation::BranchingBisimulation => {
                    self.moves[side].silently(&mut Plain, pair[side])?.collect()
                }
                _ => vec![(pair[side], true)],
            };
            for (source, _) in sources {
                'edges: for edge in graphs[side].edges(source) {
                    self.moves[1 - side].answers(&mut Plain, pair[1 - side], edge.label, &mut answers)?;
                    let mut attack =
                        Attack { side, label: edge.label, before: Vec::new(), after: Vec::new() };
                    for answer in &answers {
                        match (
                            refutes(edge.target, answer.target),
                            answer.via.and_then(|via| refutes(source, via)),
                        ) {
                            (Some(after), _) => attack.after.push(after),
                            (None, Some(before)) => attack.before.push(before),
                            (None, None) => continue 'edges,
                        }
                    }
                    if best.as_ref().is_none_or(|best| size(&attack) < size(best)) {
                        best = Some(attack);
                    }
                }
                if best.is_some() {
                    break;
                }
            }
        }
        Ok(best)
    }
}
