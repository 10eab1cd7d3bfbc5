//! Diagrams from clauses, and an order of the variables that keeps them small.

use super::{Bdd, Manager, Var};
use crate::{Result, tuning};

impl Manager {
    /// The conjunction of `literals`.
    pub fn cube(&mut self, literals: impl IntoIterator<Item = (Var, bool)>) -> Result<Bdd> {
        let mut literals = Vec::from_iter(literals);
        literals.sort_unstable();
        literals.into_iter().rev().try_fold(Bdd::TRUE, |rest, (var, value)| {
            let literal = self.literal(var, value)?;
            self.and(literal, rest)
        })
    }

    /// The conjunction of `parts`. Neighbours in the order are joined first, as in a merge sort.
    pub fn all(&mut self, mut parts: Vec<Bdd>) -> Result<Bdd> {
        parts.sort_by_key(|&part| self.top(part));
        while parts.len() > 1 {
            parts =
                parts.chunks(2).map(|pair| self.and(pair[0], pair[pair.len() - 1])).collect::<Result<_>>()?;
        }
        Ok(parts.pop().unwrap_or(Bdd::TRUE))
    }

    /// The disjunction of `parts`.
    pub fn any(&mut self, parts: Vec<Bdd>) -> Result<Bdd> {
        Ok(!self.all(parts.into_iter().map(|part| !part).collect())?)
    }
}

/// Reorders `items` so that the members of each edge lie close together: FORCE (Aloul, Markov and
/// Sakallah, 2003). Edges hold items, which are numbers below `bound`.
pub(crate) fn force_order(mut items: Vec<usize>, bound: usize, edges: &[Vec<usize>]) -> Vec<usize> {
    let (mut best, mut least_span) = (items.clone(), usize::MAX);
    let mut position = vec![0; bound];
    for _ in 0..tuning::FORCE_ROUNDS {
        for (at, &item) in items.iter().enumerate() {
            position[item] = at;
        }
        // For each item, the sum of the centres of its edges, and their number.
        let (mut centres, mut degrees, mut span) = (vec![0.0; bound], vec![0_usize; bound], 0);
        for edge in edges.iter().filter(|edge| edge.len() > 1) {
            let positions = edge.iter().map(|&item| position[item]);
            span += positions.clone().max().unwrap_or(0) - positions.clone().min().unwrap_or(0);
            let centre = positions.sum::<usize>() as f64 / edge.len() as f64;
            for &item in edge {
                centres[item] += centre;
                degrees[item] += 1;
            }
        }
        if span == least_span {
            break;
        }
        if span < least_span {
            (best, least_span) = (items.clone(), span);
        }
        let goal = |item: usize| match degrees[item] {
            0 => position[item] as f64,
            degree => centres[item] / degree as f64,
        };
        items.sort_by(|&a, &b| goal(a).total_cmp(&goal(b)));
    }
    best
}
