//! Finding a step of one state that other states cannot match.

use hashbrown::HashSet;

use crate::Result;
use crate::refine::Relation;
use crate::refine::evidence::unconfirmed;
use crate::refine::search::Question;
use crate::refine::search::closure::Closure;
use crate::refine::search::graph::{Graph, Label, State, TAU};
use crate::refine::search::lts::Lts;
use crate::refine::search::partition::{Moment, Partition};

/// What a search knows of the pairs that are not related.
#[derive(Clone, Copy)]
pub(crate) enum Refutations<'a> {
    Bisimulation(&'a Partition),
    /// When a state of IMPL and one of SPEC were refuted, if they were.
    Simulation(&'a dyn Fn([State; 2]) -> Option<u32>),
}

/// A formula is wanted that holds in `own`, and in none of `others`.
#[derive(Default)]
pub(super) struct Goal {
    pub own: State,
    pub others: Vec<State>,
}

/// A step, and the goals that refute its answers.
pub(super) struct Attack {
    pub label: Label,
    /// Whether it is a step of the other state, which `own` cannot match.
    pub is_negated: bool,
    /// Only under branching bisimilarity does this have any others.
    pub before: Goal,
    pub after: Goal,
}

impl Attack {
    fn answers(&self) -> usize {
        self.before.others.len() + self.after.others.len()
    }
}

pub(super) struct Attacker<'a> {
    relation: Relation,
    graphs: [&'a Graph<()>; 2],
    refutations: Refutations<'a>,
    closure: Closure,
}

impl Refutations<'_> {
    #[inline]
    fn moment(self, own: State, other: State) -> Option<Moment> {
        match self {
            Self::Bisimulation(partition) => partition.parted([own, other]),
            Self::Simulation(refuted) => refuted([own, other]).map(Moment::of_round),
        }
    }

    #[inline]
    fn precedes(self, own: State, other: State, bound: Moment) -> bool {
        self.moment(own, other).is_some_and(|moment| moment < bound)
    }

    /// One of `candidates` that was told from all `others` in the rounds before `bound`.
    fn apart_from_all(self, candidates: &[State], others: &[State], bound: Moment) -> Option<State> {
        let mut candidates = candidates.iter().copied();
        let Self::Bisimulation(partition) = self else {
            return candidates.find(|&own| others.iter().all(|&other| self.precedes(own, other, bound)));
        };
        let block = |state| partition.block_before(state, bound.round);
        let taken = HashSet::<_>::from_iter(others.iter().map(|&other| block(other)));
        candidates.find(|&own| !taken.contains(&block(own)))
    }
}

impl<'a> Attacker<'a> {
    pub fn new(question: Question<'a, Graph<()>>, refutations: Refutations<'a>) -> Self {
        let Question { relation, graphs, .. } = question;
        Self {
            relation,
            graphs,
            refutations,
            closure: Closure::new(graphs[0].states().max(graphs[1].states())),
        }
    }

    /// The one of the goal's others that was refuted last, and when.
    pub fn hardest(&self, goal: &Goal) -> Result<Option<(State, Moment)>> {
        let mut hardest = None;
        for &other in &goal.others {
            let moment = self.refutations.moment(goal.own, other).ok_or_else(unconfirmed)?;
            if hardest.is_none_or(|(_, latest)| moment > latest) {
                hardest = Some((other, moment));
            }
        }
        Ok(hardest)
    }

    /// An attack on all of the goal's others, or else on the `hardest`. Takes those out of the goal.
    pub fn attack(&mut self, goal: &mut Goal, hardest: State, bound: Moment) -> Result<Attack> {
        if let Some(attack) = self.best(goal.own, &goal.others, bound) {
            goal.others = Vec::new();
            return Ok(attack);
        }
        let direct = if goal.others.len() > 1 { self.best(goal.own, &[hardest], bound) } else { None };
        let negated = match self.relation {
            Relation::ReadySimulation => self.missing_action(goal.own, hardest),
            relation if relation.is_symmetric() => self.best(hardest, &[goal.own], bound),
            _ => None,
        };
        goal.others.retain(|&other| other != hardest);
        let negated = negated.map(|attack| Attack { is_negated: true, ..attack });
        direct.into_iter().chain(negated).min_by_key(Attack::answers).ok_or_else(unconfirmed)
    }

    /// A step of SPEC's state `other` with an action that `own` does not enable.
    fn missing_action(&self, own: State, other: State) -> Option<Attack> {
        let mut labels = self.graphs[1].edges(other).iter().map(|edge| edge.label);
        let label = labels.find(|&label| self.graphs[0].labelled(own, label).is_empty())?;
        Some(Attack { label, is_negated: true, before: Goal::default(), after: Goal::default() })
    }

    /// Of the steps of `own` whose answers were all refuted before `bound`, one with the fewest.
    fn best(&mut self, own: State, others: &[State], bound: Moment) -> Option<Attack> {
        let Self { relation, graphs, refutations, .. } = *self;
        let vias =
            if relation.is_weak() { self.closure.of(graphs[1], others.iter().copied()) } else { others };
        let vias = vias.to_vec();
        if relation == Relation::BranchingBisimulation {
            return self.best_branching(own, &vias, bound);
        }
        // Under weak bisimilarity the attack is a weak step too, since that is what a round looks at.
        let is_weak = relation == Relation::WeakBisimulation;
        let sources = if is_weak { self.closure.of(graphs[0], [own]).to_vec() } else { vec![own] };
        let mut labels =
            Vec::from_iter(sources.iter().flat_map(|&it| graphs[0].edges(it)).map(|it| it.label));
        labels.extend(is_weak.then_some(TAU));
        labels.sort_unstable();
        labels.dedup();
        let mut best = None::<Attack>;
        for label in labels {
            let answers = match relation {
                Relation::WeakSimulation if label == TAU => others.to_vec(),
                _ => self.after(graphs[1], &vias, label).to_vec(),
            };
            if best.as_ref().is_some_and(|best| best.answers() <= answers.len()) {
                continue;
            }
            if let Some(own) =
                refutations.apart_from_all(self.after(graphs[0], &sources, label), &answers, bound)
            {
                let (before, after) = (Goal::default(), Goal { own, others: answers });
                if best.insert(Attack { label, is_negated: false, before, after }).answers() == 0 {
                    break;
                }
            }
        }
        best
    }

    /// Where `label` leads from `states`. Under weak bisimilarity, both are closed under `tau`.
    fn after(&mut self, graph: &Graph<()>, states: &[State], label: Label) -> &[State] {
        let targets = states.iter().flat_map(|&state| graph.labelled(state, label)).map(|edge| edge.target);
        match self.relation {
            Relation::WeakBisimulation if label == TAU => self.closure.distinct(states.iter().copied()),
            Relation::WeakBisimulation => self.closure.of(graph, targets),
            _ => self.closure.distinct(targets),
        }
    }

    /// The step may come after `tau` steps that were still inert at `bound`. An answer from one of `vias` is
    /// refuted where it ends, or else where it starts.
    fn best_branching(&mut self, own: State, vias: &[State], bound: Moment) -> Option<Attack> {
        let (graph, refutations) = (self.graphs[0], self.refutations);
        let is_refuted = |own, other| refutations.precedes(own, other, bound);
        let attack = |source, label, target| {
            let (mut before, mut after) = (Vec::new(), Vec::new());
            for &via in vias {
                let known = after.len();
                // Staying put answers `tau`, as in semi-branching bisimulation (Basten, 1996).
                if label == TAU {
                    after.push(via);
                }
                for edge in graph.labelled(via, label) {
                    after.push(edge.target);
                }
                if after[known..].iter().all(|&end| is_refuted(target, end)) {
                    continue;
                }
                after.truncate(known);
                if !is_refuted(source, via) {
                    return None;
                }
                before.push(via);
            }
            let (before, after) = (Goal { own: source, others: before }, Goal { own: target, others: after });
            Some(Attack { label, is_negated: false, before, after })
        };
        let sources = self.closure.within(graph, [own], |state| !is_refuted(own, state));
        let mut best = sources.iter().find_map(|&source| {
            let attacks =
                graph.edges(source).iter().filter_map(|edge| attack(source, edge.label, edge.target));
            attacks.min_by_key(Attack::answers)
        })?;
        best.after.others = self.closure.distinct(best.after.others).to_vec();
        Some(best)
    }
}
