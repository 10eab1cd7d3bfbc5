//! Which variables to decide first: those near the centre of a tree decomposition
//! (Korhonen and Järvisalo, 2021), here found by the min-fill heuristic.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::features::cnf::Lit;
use crate::tuning;

/// The primal graph: variables are neighbours if they share a clause.
struct Graph {
    /// The adjacency matrix, as bits.
    rows: Vec<Vec<u64>>,
    steps: u64,
}

/// What eliminating a vertex costs. The cheapest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// Twice the edges that joining its neighbours adds.
    fill: usize,
    degree: usize,
}

/// A node of the tree decomposition: a vertex, with its neighbours at the time that it is eliminated.
struct Bag {
    vertex: usize,
    neighbours: Vec<usize>,
}

impl Graph {
    fn new(variables: usize, clauses: &[Vec<Lit>]) -> Self {
        let mut graph = Self { rows: vec![vec![0; variables.div_ceil(64)]; variables], steps: 0 };
        for clause in clauses {
            let clause: Vec<_> = clause.iter().map(|literal| literal.vidx()).collect();
            let width = if clause.len() > tuning::LONGEST_CLIQUE { 2 } else { clause.len() };
            for clique in clause.windows(width) {
                graph.join(clique);
            }
        }
        graph
    }

    fn join(&mut self, clique: &[usize]) {
        self.steps += clique.len().pow(2) as u64;
        for &first in clique {
            let others = clique.iter().filter(|&&second| second != first);
            for second in others {
                self.rows[first][second / 64] |= 1 << (second % 64);
            }
        }
    }

    fn neighbours(&self, vertex: usize) -> Vec<usize> {
        bitvec::slice::BitSlice::<u64>::from_slice(&self.rows[vertex]).iter_ones().collect()
    }

    fn cost(&mut self, vertex: usize) -> Cost {
        let neighbours = self.neighbours(vertex);
        let words: Vec<_> = self.rows[vertex].iter().enumerate().filter(|(_, word)| **word != 0).collect();
        let missing = |&other: &usize| {
            words
                .iter()
                .map(|&(at, word)| (word & !self.rows[other][at]).count_ones() as usize)
                .sum::<usize>()
                - 1
        };
        let fill = neighbours.iter().map(missing).sum();
        self.steps += (self.rows[vertex].len() + neighbours.len() * (words.len() + 2)) as u64;
        Cost { fill, degree: neighbours.len() }
    }

    /// The bags in the order of elimination, or `None` if they take more than `budget` steps.
    fn bags(&mut self, budget: u64) -> Option<Vec<Bag>> {
        let mut costs = Vec::new();
        while costs.len() < self.rows.len() && self.steps < budget {
            costs.push(Some(self.cost(costs.len())));
        }
        let mut queue: BinaryHeap<_> = costs.iter().copied().zip(0..).map(Reverse).collect();
        let mut bags = Vec::new();
        while let Some(Reverse((cost, vertex))) = queue.pop() {
            if self.steps >= budget {
                return None;
            }
            let Some(Cost { fill, .. }) = costs[vertex].take_if(|latest| Some(*latest) == cost) else {
                continue;
            };
            let neighbours = self.neighbours(vertex);
            if fill > 0 {
                self.join(&neighbours);
            }
            for &other in neighbours.iter() {
                self.rows[other][vertex / 64] &= !(1 << (vertex % 64));
            }
            for &other in &neighbours {
                costs[other] = match costs[other] {
                    // The edges that go missing are those to the neighbours that `vertex` lacks.
                    Some(Cost { fill: own, degree }) if fill == 0 => Some(Cost {
                        fill: own.saturating_sub(2 * degree.saturating_sub(neighbours.len())),
                        degree: degree - 1,
                    }),
                    _ => Some(self.cost(other)),
                };
                queue.push(Reverse((costs[other], other)));
            }
            bags.push(Bag { vertex, neighbours });
        }
        (bags.len() == self.rows.len()).then_some(bags)
    }
}

/// For each variable, how far it is from the centre of its part of the decomposition; and the steps
/// taken. All are equally far if the decomposition takes more than `budget` steps.
pub(super) fn depths(variables: usize, clauses: &[Vec<Lit>], budget: u64) -> (Vec<u32>, u64) {
    if variables > tuning::DECOMPOSED_VARIABLES {
        return (vec![0; variables], 0);
    }
    let mut graph = Graph::new(variables, clauses);
    let depths = graph.bags(budget).map_or_else(|| vec![0; variables], |bags| distances(&bags));
    (depths, graph.steps)
}

/// A bag's parent is that of its first neighbour to be eliminated. The search starts at each tree's centroid.
fn distances(bags: &[Bag]) -> Vec<u32> {
    let mut position = vec![0; bags.len()];
    for (at, bag) in bags.iter().enumerate() {
        position[bag.vertex] = at;
    }
    let (mut adjacent, mut sizes, mut roots) =
        (vec![Vec::new(); bags.len()], vec![1; bags.len()], Vec::new());
    for (at, bag) in bags.iter().enumerate() {
        let Some(parent) = bag.neighbours.iter().map(|&other| position[other]).min() else {
            roots.push(at);
            continue;
        };
        sizes[parent] += sizes[at];
        adjacent[parent].push(at);
        adjacent[at].push(parent);
    }
    let centre = |&root: &usize| {
        let heavy_child =
            |&bag: &usize| adjacent[bag].iter().copied().find(|&c| c < bag && 2 * sizes[c] > sizes[root]);
        std::iter::successors(Some(root), heavy_child).last().unwrap_or(root)
    };
    let mut queue: VecDeque<_> = roots.iter().map(|root| (centre(root), usize::MAX, 0)).collect();
    let mut depths = vec![u32::MAX; bags.len()];
    while let Some((bag, from, depth)) = queue.pop_front() {
        let mut next = depth;
        for &variable in bags[bag].neighbours.iter().chain([&bags[bag].vertex]) {
            if depths[variable] == u32::MAX {
                (depths[variable], next) = (depth, depth + 1);
            }
        }
        queue.extend(adjacent[bag].iter().filter(|&&other| other != from).map(|&other| (other, bag, next)));
    }
    depths
}
