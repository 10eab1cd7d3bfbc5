//! The weighted trees, node by node, for showing them.

use super::graph::{NodeKind, Tie};
use super::weights::Stage;
use crate::Location;

/// Beyond this many nodes, copies are shown without their subtrees.
const MAX_NODES: usize = 20_000;

/// A node of a weighted tree.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Node {
    pub name: String,
    pub kind: NodeKind,
    /// The position of its parent, which comes before it. A root has none.
    pub parent: Option<usize>,
    /// Why it is its parent's child.
    pub tie: Option<Tie>,
    /// The number of nodes above it.
    pub depth: usize,
    /// Its integration stage. An actor's is 0.
    pub level: usize,
    /// Its weight among its siblings, which add up to 1. It is 0 if the node takes no tests.
    pub weight: f64,
    /// The product of the weights from its root down to it.
    pub final_weight: f64,
    /// Whether an earlier node stands for the same element.
    pub reused: bool,
    /// Whether its subtree is left out, since the trees are too large. The first copy has it.
    pub folded: bool,
    /// If it is a leaf of the stage, its position in [`Budget::leaves`](super::Budget::leaves).
    pub leaf: Option<usize>,
    /// Where the element is declared.
    #[serde(flatten)]
    pub location: Location,
}

impl Node {
    /// What sets it apart from a plain use case, in words.
    pub(crate) fn remarks(&self) -> Vec<&'static str> {
        let tie = match self.tie {
            Some(Tie::Include) => Some("included"),
            Some(Tie::Extend) => Some("extension"),
            Some(Tie::Generalisation) if self.kind != NodeKind::Actor => Some("special case"),
            Some(Tie::Reference) => Some("referred to"),
            _ => None,
        };
        let kind = (self.kind != NodeKind::UseCase).then(|| self.kind.name());
        let reused = self.reused.then_some(if self.folded { "reused, as above" } else { "reused" });
        [kind, tie, reused].into_iter().flatten().collect()
    }
}

/// The nodes of all trees in preorder. `leaves` gives each element's position among the leaves.
pub(super) fn nodes(stage: &Stage, leaves: &[Option<usize>]) -> Vec<Node> {
    unfold(stage, leaves, false).or_else(|| unfold(stage, leaves, true)).unwrap_or_default()
}

fn unfold(stage: &Stage, leaves: &[Option<usize>], folds: bool) -> Option<Vec<Node>> {
    let (design, forest) = (stage.design, &stage.forest);
    let (mut nodes, mut seen) = (Vec::<Node>::new(), vec![false; design.elements.len()]);
    let roots = forest.roots.iter().zip(stage.roots());
    let mut stack: Vec<_> = roots.map(|(&root, weight)| (root, None, false, weight)).rev().collect();
    while let Some((at, above, is_stub, weight)) = stack.pop() {
        let (parent, tie): (Option<usize>, _) = Option::unzip(above);
        let (element, above) = (&design.elements[at], parent.map(|parent| &nodes[parent]));
        let level = above.map_or(0, |above| above.level) + stage.levels(at);
        if level > stage.number && !is_stub {
            continue;
        }
        let below = stage.below(at, level);
        let folded = folds && seen[at] && !is_stub && !below.is_empty();
        let is_leaf = weight > 0.0 && below.iter().all(|&part| part == 0.0);
        let node = Node {
            name: element.name.clone(),
            kind: element.kind,
            parent,
            tie,
            depth: above.map_or(0, |above| above.depth + 1),
            level,
            weight,
            final_weight: above.map_or(1.0, |above| above.final_weight) * weight,
            reused: seen[at] || is_stub && element.kind.is_use_case(),
            folded,
            leaf: leaves[at].filter(|_| is_leaf),
            location: element.location.clone(),
        };
        seen[at] |= !is_stub;
        if !is_stub && !folded {
            let branches = forest.branches[at].iter().zip(below).rev();
            stack
                .extend(branches.map(|(to, part)| (to.child, Some((nodes.len(), to.tie)), to.is_stub, part)));
        }
        nodes.push(node);
        if !folds && nodes.len() > MAX_NODES {
            return None;
        }
    }
    Some(nodes)
}
