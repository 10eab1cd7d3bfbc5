//! Weighted use case trees, from left to right. A branch is as thick as its final weight.

use super::panel::{Drawing, Group, Panel, rect, text};
use super::text::{LINE, cut, width};
use crate::design::budget::{Budget, Node, NodeKind};
use crate::text::{counted, grouped};

const MOST_NODES: usize = 120;
const HEIGHT: f64 = 2.0 * LINE + 8.0;
const PITCH: f64 = HEIGHT + 10.0;
const BRANCH: f64 = 84.0;

/// A node that is drawn.
struct Card<'a> {
    node: &'a Node,
    parent: Option<usize>,
    name: String,
    remark: String,
    /// The heights of its first and last child's middles.
    span: Option<(f64, f64)>,
    y: f64,
}

/// The positions of the heaviest nodes, in order. No child outweighs its parent, so they are trees.
fn heaviest(nodes: &[Node]) -> Vec<usize> {
    let mut kept = Vec::from_iter(0..nodes.len());
    kept.sort_by(|&a, &b| nodes[b].final_weight.total_cmp(&nodes[a].final_weight));
    kept.truncate(MOST_NODES);
    kept.sort_unstable();
    kept
}

fn remark(budget: &Budget, node: &Node, undrawn: usize) -> String {
    let weight = (node.weight > 0.0).then(|| format!("{:.1}%", 100.0 * node.final_weight));
    let tests = node.leaf.filter(|_| budget.tests > 0).map(|leaf| counted(budget.leaves[leaf].share, "test"));
    // The copies of an element share its tests.
    let tests = tests.map(|tests| if node.reused { format!("shares {tests}") } else { tests });
    let more = (undrawn > 0).then(|| format!("+{} more", grouped(undrawn)));
    let remarks = node.remarks().into_iter().map(String::from);
    Vec::from_iter(weight.into_iter().chain(tests).chain(remarks).chain(more)).join(" · ")
}

fn cards(budget: &Budget) -> Vec<Card<'_>> {
    let kept = heaviest(&budget.nodes);
    let place = |at: usize| kept.binary_search(&at).ok();
    let mut undrawn = vec![0; kept.len()];
    for (_, node) in budget.nodes.iter().enumerate().filter(|&(at, _)| place(at).is_none()) {
        if let Some(parent) = node.parent.and_then(place) {
            undrawn[parent] += 1;
        }
    }
    let card = |(&at, undrawn): (&usize, usize)| {
        let node = &budget.nodes[at];
        let (name, remark) = (cut(&node.name, 260.0), remark(budget, node, undrawn));
        Card { node, parent: node.parent.and_then(place), name, remark, span: None, y: 0.0 }
    };
    let mut cards: Vec<_> = kept.iter().zip(undrawn).map(card).collect();
    // Backwards, children come before their parents, and leaves take the rows from the bottom up.
    let mut rows = (0..cards.len()).filter(|&at| cards.iter().all(|card| card.parent != Some(at))).count();
    for at in (0..cards.len()).rev() {
        rows -= usize::from(cards[at].span.is_none());
        let y =
            cards[at].span.map_or(rows as f64 * PITCH + HEIGHT / 2.0, |(top, bottom)| top.midpoint(bottom));
        cards[at].y = y;
        if let Some(parent) = cards[at].parent {
            cards[parent].span = Some((y, cards[parent].span.map_or(y, |span| span.1)));
        }
    }
    cards
}

pub(super) fn draw(budget: &Budget) -> Drawing {
    let cards = cards(budget);
    let mut widths = vec![0.0_f64; cards.iter().map(|card| card.node.depth + 1).max().unwrap_or(0)];
    for Card { node, name, remark, .. } in &cards {
        widths[node.depth] = widths[node.depth].max(width(name).max(0.87 * width(remark)) + 28.0);
    }
    let left = |depth: usize| widths[..depth].iter().map(|width| width + BRANCH).sum::<f64>();
    let (mut branches, mut boxes, mut panel) = (String::new(), String::new(), Panel::default());
    for &Card { node, parent, ref name, ref remark, y, .. } in &cards {
        let (x, width) = (left(node.depth), widths[node.depth]);
        if let Some(parent) = parent {
            let (start, from, bend, end) = (x - BRANCH, cards[parent].y, x - 0.7 * BRANCH, x - 0.4 * BRANCH);
            let (class, thickness) =
                (if node.weight > 0.0 { "" } else { " idle" }, 1.2 + 16.0 * node.final_weight);
            branches += &format!(
                "<path class=\"branch{class}\" stroke-width=\"{thickness:.1}\" \
                 d=\"M{start:.1} {from:.1}C{bend:.1} {from:.1} {bend:.1} {y:.1} {end:.1} {y:.1}H{x:.1}\"/>\n"
            );
            if node.weight > 0.0 {
                boxes += &text("remark", x - 17.0, y - 8.0 - thickness / 2.0, &format!("{:.2}", node.weight));
            }
        }
        let is_tested = node.leaf.is_some_and(|leaf| budget.leaves[leaf].share > 0);
        let class = match node.kind {
            _ if node.weight == 0.0 => "state idle",
            _ if is_tested => "state run",
            NodeKind::Actor => "state actor",
            _ => "state",
        };
        let radius = if node.kind == NodeKind::UseCase { HEIGHT / 2.0 } else { 3.0 };
        let content = rect("box", [x, y - HEIGHT / 2.0, width, HEIGHT], radius)
            + &text("name", x + width / 2.0, y - LINE / 2.0 + 1.0, name)
            + &text("remark", x + width / 2.0, y + LINE / 2.0 - 1.0, remark);
        boxes += &Group::new(class, format!("{}\n{}", node.name, node.location)).around(&content);
        (panel.width, panel.height) = (panel.width.max(x + width), panel.height.max(y + HEIGHT / 2.0));
    }
    panel.markup = branches + &boxes;
    let mut note = String::from(
        "A branch shows a node's weight among its siblings, and the node its final weight, the product from the root.",
    );
    if cards.len() < budget.nodes.len() {
        note += &format!(
            " Drawn: the heaviest {} of {}.",
            grouped(cards.len()),
            counted(budget.nodes.len(), "node")
        );
    }
    Drawing { panel, note }
}
