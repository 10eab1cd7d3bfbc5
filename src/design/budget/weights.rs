//! Activities 4, 5 and 7: weights among siblings, the cut at a stage, and final weights.

use std::collections::BTreeMap;

use super::forest::Forest;
use super::graph::{DEFAULT_WEIGHT, Design, NodeKind};

/// A forest, cut at an integration stage.
pub(super) struct Stage<'a> {
    pub design: &'a Design,
    pub forest: Forest,
    pub number: usize,
    /// The deepest stage there is.
    pub last: usize,
    /// For each element, how many levels lie between it and the nearest leaf that can take tests.
    distance: Vec<Option<usize>>,
    /// For each element, the levels of its subtree, with its own.
    height: Vec<usize>,
}

impl<'a> Stage<'a> {
    /// `has_messages` tells the diagrams that can take tests. Without a `number`, nothing is cut.
    pub fn new(
        design: &'a Design,
        forest: Forest,
        number: Option<usize>,
        has_messages: &[bool],
        diagrams_only: bool,
    ) -> Self {
        let (mut distance, mut height) = (vec![None; design.elements.len()], vec![0; design.elements.len()]);
        let levels = |element: usize| design.elements[element].kind.levels();
        for &parent in &forest.finished {
            let children = forest.branches[parent].iter().filter(|branch| !branch.is_stub);
            let children = children.map(|branch| branch.child).filter(|&child| distance[child].is_some());
            let below = children.clone().filter_map(|child| Some(distance[child]? + levels(child))).min();
            height[parent] = levels(parent) + children.map(|child| height[child]).max().unwrap_or(0);
            distance[parent] = match design.elements[parent].kind {
                kind if kind.is_diagram() => has_messages[parent].then_some(0),
                kind if diagrams_only || kind == NodeKind::Actor => below,
                NodeKind::Package => below.map(|_| 0),
                _ => Some(0),
            };
        }
        let last = forest.roots.iter().map(|&root| height[root]).max().unwrap_or(0).max(1);
        Self { design, forest, number: number.unwrap_or(last), last, distance, height }
    }

    pub fn levels(&self, element: usize) -> usize {
        self.design.elements[element].kind.levels()
    }

    /// The weight before it is normalised, or `None` if the element takes no tests below `level`.
    fn given(&self, parent: Option<usize>, child: usize, level: usize) -> Option<f64> {
        (level + self.levels(child) + self.distance[child]? <= self.number).then_some(())?;
        let local = parent.and_then(|parent| self.design.local_weights.get(&(parent, child)).copied());
        Some(local.or(self.design.elements[child].weight).unwrap_or(DEFAULT_WEIGHT))
    }

    fn given_below(&self, parent: usize, level: usize) -> impl Iterator<Item = f64> {
        self.forest.branches[parent].iter().map(move |branch| {
            self.given(Some(parent), branch.child, level).filter(|_| !branch.is_stub).unwrap_or(0.0)
        })
    }

    /// The weight of each branch of `parent`, which is at `level`. They are all 0 below a leaf.
    pub fn below(&self, parent: usize, level: usize) -> Vec<f64> {
        normalised(self.given_below(parent, level).collect())
    }

    /// The weight of each root. An actor weighs as much as its use cases, so that equal weights
    /// mean the same under an actor with many and under one with few.
    pub fn roots(&self) -> Vec<f64> {
        let weight = |&root: &usize| {
            let own = self.given(None, root, 0).unwrap_or(0.0);
            match self.design.elements[root].kind {
                NodeKind::Actor => own / DEFAULT_WEIGHT * self.given_below(root, 0).sum::<f64>(),
                _ => own,
            }
        };
        normalised(self.forest.roots.iter().map(weight).collect())
    }

    /// The leaves in the order of the trees, each with the final weights of its copies added up.
    pub fn leaves(&self) -> Vec<(usize, f64)> {
        let mut totals = vec![None; self.design.elements.len()];
        // Copies at one level have the same subtree, and so have all that the stage does not cut.
        let mut copies = vec![BTreeMap::new(); totals.len()];
        let add = |copies: &mut [BTreeMap<usize, f64>], element: usize, above: usize, weight| {
            let above = if above + self.height[element] <= self.number { 0 } else { above };
            *copies[element].entry(above + self.levels(element)).or_insert(0.0) += weight;
        };
        for (&root, weight) in self.forest.roots.iter().zip(self.roots()).filter(|(_, weight)| *weight > 0.0)
        {
            add(&mut copies, root, 0, weight);
        }
        for &parent in self.forest.finished.iter().rev() {
            for (level, weight) in std::mem::take(&mut copies[parent]) {
                let below = self.below(parent, level);
                if below.iter().all(|&part| part == 0.0) {
                    *totals[parent].get_or_insert(0.0) += weight;
                }
                for (branch, part) in
                    self.forest.branches[parent].iter().zip(below).filter(|(_, part)| *part > 0.0)
                {
                    add(&mut copies, branch.child, level, weight * part);
                }
            }
        }
        self.forest.discovered.iter().filter_map(|&leaf| Some((leaf, totals[leaf]?))).collect()
    }
}

pub(super) fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let sum: f64 = weights.iter().sum();
    if sum > 0.0 {
        for weight in weights.iter_mut() {
            *weight /= sum;
        }
    }
    weights
}
