use super::Partition;
use crate::Limits;
use crate::refine::Relation;
use crate::refine::search::graph::{Edge, Graph, State, TAU};
use crate::refine::search::lts::Lts;

/// For each pair, the first round of the definition's fixpoint in which a step has no answer, if there is one.
fn rounds(graph: &Graph<()>, relation: Relation) -> Vec<Vec<Option<u32>>> {
    let states = graph.states();
    let silently = |state: usize| {
        let mut reached = vec![false; states];
        reached[state] = true;
        for source in (0..states).rev().filter(|_| relation.is_weak()) {
            for edge in graph.silent(source as State) {
                reached[edge.target as usize] |= reached[source];
            }
        }
        Vec::from_iter((0..states).filter(|&other| reached[other]))
    };
    let (closures, mut parted) =
        (Vec::from_iter((0..states).map(silently)), vec![vec![None; states]; states]);
    let is_branching = relation == Relation::BranchingBisimulation;
    for round in 1.. {
        let related = |a: usize, b: usize| parted[a][b].is_none();
        let answers = |own: usize, other: usize| {
            graph.edges(own as State).iter().all(|step| {
                let fits = |end: usize| match is_branching {
                    true => related(step.target as usize, end),
                    false => closures[end].iter().any(|&end| related(step.target as usize, end)),
                };
                let vias = closures[other].iter().filter(|&&via| !is_branching || related(own, via));
                let mut replies = vias.flat_map(|&via| graph.labelled(via as State, step.label));
                relation.is_weak() && step.label == TAU && fits(other)
                    || replies.any(|reply| fits(reply.target as usize))
            })
        };
        let cell = |a: usize, b: usize| parted[a][b].or((!answers(a, b) || !answers(b, a)).then_some(round));
        let next = Vec::from_iter((0..states).map(|a| Vec::from_iter((0..states).map(|b| cell(a, b)))));
        if std::mem::replace(&mut parted, next) == parted {
            break;
        }
    }
    parted
}

#[test]
fn two_states_share_a_block_just_if_they_are_bisimilar() {
    use Relation::*;
    let (mut random, limits) = (fastrand::Rng::with_seed(3), Limits::default());
    for relation in [Bisimulation, WeakBisimulation, BranchingBisimulation].repeat(200) {
        let states = random.u32(2..24);
        let edge = |_| {
            let source = random.u32(1..states);
            let (label, near) = (random.u32(..5).saturating_sub(2), source.saturating_sub(4));
            let beyond = if label == TAU { source } else { states.min(source + 2) };
            (source, Edge::plain(label, random.u32(near..beyond)))
        };
        let edges = Vec::from_iter((0..states * 3 / 2).map(edge));
        let graph = Graph::new(states as usize, edges.iter().copied());
        let partition = match relation {
            WeakBisimulation => Partition::weak(&graph, None, &limits),
            _ => Partition::by_signatures(&graph, relation.is_weak(), None, &limits),
        };
        let (partition, expected) = (partition.unwrap(), rounds(&graph, relation));
        for (a, b) in (0..states).flat_map(|a| (0..states).map(move |b| (a, b))) {
            let (found, expected) = (partition.parted([a, b]), expected[a as usize][b as usize]);
            assert_eq!(found.is_some(), expected.is_some(), "{relation} of {a} and {b} in {edges:?}");
            assert!(relation.is_weak() || found.map(|moment| moment.round) == expected, "{edges:?}");
        }
    }
}
