//! The runs of a model beside those of an automaton, and the products in which one is accepted.
//!
//! An accepted run ends in a strongly connected component of this graph. But a component of the family need not be
//! one of any product, so within each, the fixpoint of Emerson and Lei (1986) works out the sets of products.

use super::digraph::{Arc, Digraph, Ways, Worklist};
use super::positions::{Bound, Positions, Values};
use crate::features::{Set, Space};
use crate::verify::automaton::{Acceptance, Automaton, Edge};
use crate::{Limit, Limits, Result};

const UNSEEN: u32 = u32::MAX;

/// A node is a state of the model with one of the automaton. The first nodes are those that it was started from.
pub(super) struct Pairs<'p> {
    automaton: &'p Automaton,
    /// By literal. One that the automaton does not use has none.
    literals: Vec<Values>,
    graph: Digraph,
    /// By edge: the position, and the edge of the automaton that reads it.
    readings: Vec<(u32, u32)>,
    automaton_edges: Vec<&'p Edge>,
    /// False if some nodes were left without their edges.
    pub is_whole: bool,
}

/// The strongly connected component that is at hand.
struct Component<'c> {
    nodes: &'c [u32],
    /// Those that stay in it, each with its source.
    edges: Vec<(usize, usize)>,
    acceptance: Vec<Acceptance>,
}

impl<'p> Pairs<'p> {
    /// The pairs that `products` reach from the `starts`, breadth first. At most `most_nodes` get their edges.
    pub fn new(
        positions: &mut Positions,
        automaton: &'p Automaton,
        starts: impl Iterator<Item = usize>,
        products: Set,
        most_nodes: usize,
    ) -> Result<Self> {
        let mut literals = vec![Values::default(); automaton.literals.len()];
        for literal in automaton.used_literals() {
            literals[literal] = positions.values(&automaton.literals[literal], Bound::Surely)?;
        }
        let (mut first_edges, mut automaton_edges) = (Vec::new(), Vec::new());
        for state in &automaton.states {
            first_edges.push(automaton_edges.len());
            automaton_edges.extend(&state.edges);
        }
        let (space, limits) = (&mut positions.splitter.space, positions.limits);
        let mut nodes = Nodes {
            pairs: Vec::new(),
            numbers: vec![Vec::new(); automaton.states.len()],
            states: positions.reached.len(),
        };
        for state in starts {
            nodes.number(state, 0, limits)?;
        }
        let (mut graph, mut readings) = (Digraph::default(), Vec::new());
        while let Some(&(state, own)) = nodes.pairs.get(graph.node_count()) {
            limits.spend(1 + positions.graph.span(state as usize).len() / 2)?;
            let edges =
                if graph.node_count() < most_nodes { &automaton.states[own as usize].edges[..] } else { &[] };
            for (edge, number) in edges.iter().zip(first_edges[own as usize]..) {
                for position in positions.graph.span(state as usize) {
                    let step = positions.graph.edges[position];
                    let mut reading = products;
                    for &literal in &edge.literals {
                        reading = space.and(reading, literals[literal][position])?;
                    }
                    let products = space.and(reading, step.products)?;
                    if products != Set::FALSE {
                        graph.edges.push(Arc {
                            target: nodes.number(step.target as usize, edge.target, limits)?,
                            products,
                        });
                        readings.push((position as u32, number as u32));
                    }
                }
            }
            graph.end_node();
        }
        let is_whole = graph.node_count() <= most_nodes;
        Ok(Self { automaton, literals, graph, readings, automaton_edges, is_whole })
    }

    /// The products in which taking `edge` does what `acceptance` asks for.
    #[inline]
    fn meeting(&self, acceptance: Acceptance, edge: usize) -> Set {
        let (position, own) = self.readings[edge];
        match acceptance {
            Acceptance::Fulfil(until) if self.automaton_edges[own as usize].postpones(until) => Set::FALSE,
            Acceptance::Fulfil(_) => Set::TRUE,
            Acceptance::Satisfy(literal) => self.literals[literal][position as usize],
        }
    }

    /// The components that have an edge for all that acceptance asks for, if perhaps in different products.
    fn promising<'c>(
        &self,
        (numbers, order): &'c (Vec<u32>, Vec<u32>),
    ) -> impl Iterator<Item = Component<'c>> {
        let number = |node: u32| numbers[node as usize];
        order.chunk_by(move |&first, &next| number(first) == number(next)).filter_map(move |nodes| {
            let leaving = nodes
                .iter()
                .flat_map(|&node| self.graph.span(node as usize).map(move |edge| (node as usize, edge)));
            let edges = Vec::from_iter(
                leaving.filter(|&(_, edge)| number(self.graph.edges[edge].target) == number(nodes[0])),
            );
            let mut read = Vec::new();
            for &(_, edge) in &edges {
                if let Err(place) = read.binary_search(&self.readings[edge].1) {
                    read.insert(place, self.readings[edge].1);
                }
            }
            let acceptance =
                self.automaton.acceptance(read.iter().map(|&own| self.automaton_edges[own as usize]));
            let is_met = |&wanted: &Acceptance| {
                edges.iter().any(|&(_, edge)| self.meeting(wanted, edge) != Set::FALSE)
            };
            (!edges.is_empty() && acceptance.iter().all(is_met)).then_some(Component {
                nodes,
                edges,
                acceptance,
            })
        })
    }

    /// By node: the products in which some run from there is accepted.
    pub fn accepting(&self, space: &mut Space, limits: &Limits) -> Result<Vec<Set>> {
        let (components, count) = (self.graph.components(), self.graph.node_count());
        let mut accepting = vec![Set::FALSE; count];
        let mut promising = self.promising(&components).peekable();
        if promising.peek().is_none() {
            return Ok(accepting);
        }
        limits.check_room(8 * self.graph.edges.len())?;
        let (reversed, queue) = (self.graph.reversed(), Worklist::new(count));
        let (hull, nearing) = (accepting.clone(), accepting.clone());
        let mut fixpoint = Fixpoint { pairs: self, reversed, hull, nearing, queue, space, limits };
        for component in promising {
            fixpoint.solve(&component)?;
            for &node in component.nodes {
                accepting[node as usize] = std::mem::replace(&mut fixpoint.hull[node as usize], Set::FALSE);
            }
        }
        let mut queue = Worklist::of(&accepting);
        fixpoint.reversed.spread(&mut accepting, &mut queue, |_| Set::TRUE, fixpoint.space, limits)?;
        Ok(accepting)
    }

    /// In the pairs of one product: the positions of an accepted run from the first node, before its loop and in it.
    pub fn lasso(&self, product: Set, space: &mut Space) -> Result<Option<[Vec<usize>; 2]>> {
        let components = self.graph.components();
        let mut accepted = hashbrown::HashMap::new();
        for Component { nodes, edges, acceptance } in self.promising(&components) {
            let mut meeting = Vec::new();
            for &wanted in &acceptance {
                let mut own = hashbrown::HashSet::new();
                for &(_, edge) in &edges {
                    own.extend(space.bdd.meet(product, self.meeting(wanted, edge))?.then_some(edge));
                }
                meeting.push(own);
            }
            if meeting.iter().all(|edges| !edges.is_empty()) {
                accepted.insert(components.0[nodes[0] as usize], meeting);
            }
        }
        let target = |edge: usize| self.graph.edges[edge].target as usize;
        let is_accepted = |node: usize| accepted.contains_key(&components.0[node]);
        let stem = if is_accepted(0) {
            Some(Vec::new())
        } else {
            Ways::shortest(&self.graph, 0, |_| true, |edge| is_accepted(target(edge)))
        };
        let Some(stem) = stem else { return Ok(None) };

        let entry = stem.last().map_or(0, |&edge| target(edge));
        let stays = |edge| components.0[target(edge)] == components.0[entry];
        let (mut open, mut cycle) = (Vec::from_iter(&accepted[&components.0[entry]]), Vec::new());
        while !open.is_empty() || cycle.last().is_none_or(|&edge| target(edge) != entry) {
            let is_wanted = |edge| {
                if open.is_empty() { target(edge) == entry } else { open.iter().any(|it| it.contains(&edge)) }
            };
            let here = cycle.last().map_or(entry, |&edge| target(edge));
            let Some(way) = Ways::shortest(&self.graph, here, stays, is_wanted) else { return Ok(None) };
            open.retain(|edges| !way.iter().any(|edge| edges.contains(edge)));
            cycle.extend(way);
        }
        Ok(Some(
            [stem, cycle].map(|edges| edges.into_iter().map(|edge| self.readings[edge].0 as usize).collect()),
        ))
    }
}

struct Nodes {
    /// By node: the state of the model, and that of the automaton.
    pairs: Vec<(u32, u32)>,
    /// The other way round, first by the state of the automaton.
    numbers: Vec<Vec<u32>>,
    states: usize,
}

impl Nodes {
    #[inline]
    fn number(&mut self, state: usize, own: usize, limits: &Limits) -> Result<u32> {
        if self.numbers[own].is_empty() {
            limits.check_room(4 * self.states)?;
            self.numbers[own] = vec![UNSEEN; self.states];
        }
        if self.numbers[own][state] == UNSEEN {
            Limit::MaxStates
                .check_against(limits.max_states.max(Limits::DEFAULT_MAX_STATES), self.pairs.len())?;
            self.numbers[own][state] = self.pairs.len() as u32;
            self.pairs.push((state as u32, own as u32));
        }
        Ok(self.numbers[own][state])
    }
}

struct Fixpoint<'f, 'a> {
    pairs: &'f Pairs<'f>,
    reversed: Digraph,
    /// By node: the products that may yet have an accepted run from there within the component. Others have none.
    hull: Vec<Set>,
    /// By node: those of them that can get to an edge which meets the acceptance at hand.
    nearing: Vec<Set>,
    queue: Worklist,
    space: &'f mut Space<'a>,
    limits: &'f Limits,
}

impl Fixpoint<'_, '_> {
    fn solve(&mut self, component: &Component) -> Result<()> {
        component.nodes.iter().for_each(|&node| self.hull[node as usize] = Set::TRUE);
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            self.drop_dead_ends(component)?;
            for &acceptance in &component.acceptance {
                has_shrunk |= self.keep_nearing(component, acceptance)?;
            }
        }
        Ok(())
    }

    /// Leaves only the products with an endless run in the hull.
    fn drop_dead_ends(&mut self, component: &Component) -> Result<()> {
        component.nodes.iter().for_each(|&node| self.queue.push(node as usize));
        while let Some(node) = self.queue.pop(self.limits)? {
            let mut stuck = self.hull[node];
            for &Arc { target, products } in self.pairs.graph.leaving(node) {
                if stuck == Set::FALSE {
                    break;
                }
                let going_on = self.space.and(products, self.hull[target as usize])?;
                stuck = self.space.minus(stuck, going_on)?;
            }
            if stuck != Set::FALSE {
                self.hull[node] = self.space.minus(self.hull[node], stuck)?;
                let sources = self.reversed.leaving(node).iter().map(|edge| edge.target as usize);
                sources
                    .filter(|&source| self.hull[source] != Set::FALSE)
                    .for_each(|source| self.queue.push(source));
            }
        }
        Ok(())
    }

    /// Leaves only the products that can meet `acceptance` within the hull, and says whether any were dropped.
    fn keep_nearing(&mut self, component: &Component, acceptance: Acceptance) -> Result<bool> {
        let Self { pairs, reversed, hull, nearing, queue, space, limits } = self;
        for &(source, edge) in &component.edges {
            let (Arc { target, products }, meeting) =
                (pairs.graph.edges[edge], pairs.meeting(acceptance, edge));
            if meeting != Set::FALSE && nearing[source] != hull[source] {
                let (meeting, staying) =
                    (space.and(meeting, products)?, space.and(hull[source], hull[target as usize])?);
                let own = space.and(meeting, staying)?;
                nearing[source] = space.or(nearing[source], own)?;
                queue.push(source);
            }
        }
        reversed.spread(nearing, queue, |node| hull[node], space, limits)?;
        let mut has_shrunk = false;
        for node in component.nodes.iter().map(|&node| node as usize) {
            has_shrunk |= hull[node] != nearing[node];
            hull[node] = std::mem::replace(&mut nearing[node], Set::FALSE);
        }
        Ok(has_shrunk)
    }
}
