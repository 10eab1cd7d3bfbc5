//! Smaller graphs with the same behaviour.

use hashbrown::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::graph::{ABSENT, Edge, Graph, Label, State, TAU};
use super::partition::Partition;
use crate::features::bdd::Bdd;
use crate::refine::Relation;
use crate::{Limits, Result};

/// A visible loop that stands for a `tau` cycle during refinement.
const DIVERGENCE: Label = Label::MAX;

/// A graph with `N` states of interest.
pub(crate) struct Rooted<const N: usize, G = ()> {
    pub graph: Graph<G>,
    pub roots: [State; N],
}

/// Both graphs as one.
pub(crate) fn side_by_side([first, second]: [&Graph<()>; 2], roots: [State; 2]) -> Rooted<2> {
    let offset = first.states() as State;
    let shifted =
        second.all().map(|(source, edge)| (source + offset, Edge::plain(edge.label, edge.target + offset)));
    let graph = Graph::new(first.states() + second.states(), first.all().chain(shifted));
    Rooted { graph, roots: [roots[0], roots[1] + offset] }
}

/// What one product can reach from `root`, given for each guard whether it `holds`.
pub(crate) fn product(graph: &Graph<u32>, root: State, holds: &[bool]) -> Rooted<1> {
    let (mut numbers, mut found, mut edges) = (vec![ABSENT; graph.states()], vec![root], Vec::new());
    numbers[root as usize] = 0;
    let mut next = 0;
    while let Some(&state) = found.get(next) {
        for edge in graph.edges(state).iter().filter(|edge| holds[edge.guard as usize]) {
            let number = &mut numbers[edge.target as usize];
            if *number == ABSENT {
                *number = found.len() as State;
                found.push(edge.target);
            }
            edges.push((next as State, Edge::plain(edge.label, *number)));
        }
        next += 1;
    }
    Rooted { graph: Graph::new(found.len(), edges.iter().copied()), roots: [0] }
}

/// The quotient by a bisimilarity that preserves `relation`: strong for a strong relation, and else branching,
/// with divergence kept where the relation depends on it.
pub(crate) fn quotient<const N: usize>(
    graph: &Graph<()>,
    roots: [State; N],
    relation: Relation,
    limits: &Limits,
) -> Result<Rooted<N>> {
    if !relation.is_weak() {
        let partition = Partition::by_signatures(graph, false, None, limits)?;
        return Ok(merge(graph, roots, &partition.block_of, partition.len(), Some));
    }
    let is_blind_to_divergence = relation.is_game() || relation == Relation::WeakTrace;
    let acyclic = contract(graph, roots, !is_blind_to_divergence);
    let partition = Partition::by_signatures(&acyclic.graph, true, None, limits)?;
    let looping = |label| (label != TAU).then_some(if label == DIVERGENCE { TAU } else { label });
    Ok(merge(&acyclic.graph, acyclic.roots, &partition.block_of, partition.len(), looping))
}

/// A quotient that serves all products. Each label with its guard counts as an action, and only an
/// unguarded `tau` as silent. A product then just blocks and hides actions, and bisimilarity is a congruence for both.
pub(crate) fn guarded_quotient(
    graph: &Graph<u32>,
    root: State,
    guards: &[Bdd],
    relation: Relation,
    limits: &Limits,
) -> Result<Rooted<1, u32>> {
    let (mut numbers, mut meanings) = (HashMap::<_, _>::from([((TAU, Bdd::TRUE), TAU)]), vec![(TAU, 0)]);
    let mut edges = Vec::with_capacity(graph.size() - graph.states());
    for (source, Edge { label, target, guard }) in graph.all() {
        let number = *numbers.entry((label, guards[guard as usize])).or_insert(meanings.len() as Label);
        meanings.resize(meanings.len().max(number as usize + 1), (TAU, 0));
        meanings[number as usize] = (label, guard);
        edges.push((source, Edge::plain(number, target)));
    }
    let Rooted { graph, roots } =
        quotient(&Graph::new(graph.states(), edges.iter().copied()), [root], relation, limits)?;
    let edges = graph.all().map(|(source, edge)| {
        let (label, guard) = meanings[edge.label as usize];
        (source, Edge { label, target: edge.target, guard })
    });
    Ok(Rooted { graph: Graph::new(graph.states(), edges), roots })
}

/// Merges the states of each class. `looping` gives the label, if any, of an edge within a class.
fn merge<const N: usize>(
    graph: &Graph<()>,
    roots: [State; N],
    class_of: &[u32],
    classes: usize,
    looping: impl Fn(Label) -> Option<Label> + Clone,
) -> Rooted<N> {
    let edges = graph.all().filter_map(move |(source, edge)| {
        let (source, target) = (class_of[source as usize], class_of[edge.target as usize]);
        Some((source, Edge::plain(if source == target { looping(edge.label)? } else { edge.label }, target)))
    });
    Rooted {
        graph: Graph::new(classes, edges).deduplicated(),
        roots: roots.map(|root| class_of[root as usize]),
    }
}

/// Merges each `tau` cycle, and numbers the states so that `tau` edges lead downwards.
pub(crate) fn contract<const N: usize>(
    graph: &Graph<()>,
    roots: [State; N],
    marks_cycles: bool,
) -> Rooted<N> {
    let (component_of, components) = tau_components(graph);
    let looping = |label| if label == TAU { marks_cycles.then_some(DIVERGENCE) } else { Some(label) };
    merge(graph, roots, &component_of, components, looping)
}

/// For each state its strongly connected component of `tau` edges, and how many those are. A `tau` edge never
/// leads to a component with a higher number.
pub(crate) fn tau_components<G: Copy + Default + Ord>(graph: &Graph<G>) -> (Vec<u32>, usize) {
    let silent = graph.all().filter(|(_, edge)| edge.label == TAU);
    let mut taus = DiGraph::<(), ()>::with_capacity(graph.states(), 0);
    for _ in 0..graph.states() {
        taus.add_node(());
    }
    taus.extend_with_edges(silent.map(|(source, edge)| (source, edge.target)));
    let (components, mut component_of) = (kosaraju_scc(&taus), vec![ABSENT; graph.states()]);
    for (number, component) in components.iter().enumerate() {
        for state in component {
            component_of[state.index()] = number as u32;
        }
    }
    (component_of, components.len())
}
