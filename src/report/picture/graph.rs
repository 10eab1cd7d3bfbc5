//! Boxes and labelled arrows, laid out in layers from the top down (Sugiyama et al., 1981).
//!
//! A label is a box of its own in the middle of its arrow, so nothing can cover it. That of a loop
//! lies in a margin beside its node.

use graphlay::{
    Direction, Edge, GraphBuilder, LayoutOptions, LoopSide, Margins, NodeId, Point, PortSides, Shape, Size,
};
use petgraph::algo::has_path_connecting;
use petgraph::graph::{DiGraph, NodeIndex};

use super::node::{Node, PADDING};
use super::panel::{Group, Panel};
use crate::{Error, Result};

const HEAD: f64 = 9.0;
/// How far a loop reaches out of its box.
const LOOP: f64 = 24.0;
const GAP: f64 = 20.0;
const CORNER: f64 = 9.0;
const PORT_GAP: f64 = 12.0;
/// A node grows with its arrows, up to this many.
const MOST_PORTS: usize = 30;

pub(super) struct Arrow {
    pub group: Group,
    pub ends: [usize; 2],
    /// Empty if it has none.
    pub label: Panel,
}

/// Arrows point down, or up if the graph `rises`, unless earlier ones force them the other way.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
    pub rises: bool,
}

impl Arrow {
    fn label_size(&self) -> Option<Size> {
        (self.label.height > 0.0).then(|| Size::new(self.label.width, self.label.height))
    }
}

impl Graph {
    /// The node at a position, and those around it from the inside out.
    fn lineage(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&inner| self.nodes[inner].parent)
    }

    fn holds_others(&self, at: usize) -> bool {
        self.nodes.iter().any(|node| node.parent == Some(at))
    }

    /// The innermost node in which `arrow` lies.
    fn container(&self, &Arrow { ends: [source, target], .. }: &Arrow) -> Option<usize> {
        let mut around_source = self.lineage(source).skip(usize::from(source == target));
        around_source.find(|&outer| self.lineage(target).any(|other| other == outer))
    }

    /// For each arrow, whether it would close a cycle with those before it, among the nodes of its container.
    fn closing(&self) -> Vec<bool> {
        let mut acyclic = DiGraph::<(), ()>::new();
        for _ in self.nodes.iter() {
            acyclic.add_node(());
        }
        let closes = |arrow: &Arrow| {
            let container = self.container(arrow);
            let outermost = |end| self.lineage(end).find(|&it| self.nodes[it].parent == container);
            let [Some(source), Some(target)] = arrow.ends.map(|end| outermost(end).map(NodeIndex::new))
            else {
                return false;
            };
            let closes = has_path_connecting(&acyclic, target, source, None);
            if !closes {
                acyclic.add_edge(source, target, ());
            }
            closes
        };
        self.arrows.iter().map(closes).collect()
    }

    fn options(&self) -> LayoutOptions {
        let mut options = LayoutOptions::layered_default();
        options.direction = Direction::TopBottom;
        options.routing.lane_gap = 12.0;
        (options.self_loops.side, options.self_loops.size) = (LoopSide::CrossPositive, LOOP);
        let spacing = &mut options.spacing;
        (spacing.layer_gap, spacing.node_gap, spacing.dummy_gap) = (24.0, GAP, 16.0);
        (spacing.stub, spacing.port_gap, spacing.port_stroke_clear) = (11.0, PORT_GAP, 9.0);
        (spacing.isolated_gap, spacing.isolated_max_columns) = (GAP, 5);
        (spacing.compound_header, spacing.compound_padding) = (0.0, PADDING);
        if self.rises {
            options.routing.style = graphlay::RoutingStyle::Diagonal;
            options.spacing.layer_gap = 56.0;
        }
        options
    }

    /// Whether `arrow` is a loop with its label in a margin beside it. Other arrows would cross a margin that is
    /// higher than its node, and a node that holds others has no room for their margins.
    fn is_labelled_beside(&self, Arrow { ends: [source, target], label, .. }: &Arrow) -> bool {
        let node = &self.nodes[*source];
        let has_others = || {
            self.arrows
                .iter()
                .any(|it| it.ends[0] != it.ends[1] && it.ends.contains(source) && it.label.height > 0.0)
        };
        source == target
            && node.parent.is_none()
            && (label.height <= node.size().height + 6.0 || !has_others())
    }

    /// The room that the node at a position takes, with the label of its loop.
    fn footprint(&self, at: usize) -> graphlay::Node {
        let own = &self.nodes[at];
        let parent = own.parent.map(node_id);
        let mut node =
            graphlay::Node { size: own.size(), shape: own.outline(), parent, ..Default::default() };
        if own.is_box() {
            // Each arrow needs a place of its own on the border.
            let arrows = self.arrows.iter().filter(|arrow| arrow.ends.contains(&at)).count();
            node.size.width = node.size.width.max(PORT_GAP * arrows.min(MOST_PORTS) as f64);
        }
        let own_loop = self.arrows.iter().find(|arrow| arrow.ends[0] == at && self.is_labelled_beside(arrow));
        if let Some(label) = own_loop.and_then(Arrow::label_size) {
            let along = (label.height - node.size.height).max(0.0) / 2.0;
            node.margin = Margins {
                along_neg: along,
                along_pos: along,
                cross_neg: 0.0,
                cross_pos: LOOP + label.width + GAP,
            };
            node.port_sides = Some(PortSides::FacingOnly);
        }
        node
    }

    /// Joins the regions and the notes of each state by edges that are not drawn. Without edges they would be
    /// put below the rest, in the way of the arrows that leave the state.
    fn tie_loose_parts(&self, builder: &mut GraphBuilder) {
        let mut knots = hashbrown::HashMap::new();
        for (at, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.is_loose()) {
            let Some(parent) = node.parent.map(node_id) else { continue };
            let knot =
                graphlay::Node { size: Size::new(1.0, 1.0), parent: Some(parent), ..Default::default() };
            let knot = *knots.entry(parent).or_insert_with(|| builder.add_node(knot));
            builder.connect(knot, node_id(at));
        }
    }

    pub fn draw(&self) -> Result<Panel> {
        let mut builder = GraphBuilder::new();
        for at in 0..self.nodes.len() {
            builder.add_node(self.footprint(at));
        }
        self.tie_loose_parts(&mut builder);
        let mut routes = Vec::new();
        for (arrow, closes) in self.arrows.iter().zip(self.closing()) {
            let [source, target] = arrow.ends.map(node_id);
            let label = arrow.label_size().filter(|_| !self.is_labelled_beside(arrow)).map(|size| {
                let parent = self.container(arrow).map(node_id);
                // Lines meet an ellipse in the middle, so one leaves its label where it entered.
                builder.add_node(graphlay::Node { size, shape: Shape::Ellipse, parent, ..Default::default() })
            });
            let stops = Vec::from_iter([Some(source), label, Some(target)].into_iter().flatten());
            let leg = |(at, ends): (usize, &[NodeId])| {
                let is_upward = if source == target { at == 1 } else { closes != self.rises };
                let [upper, lower] = if is_upward { [ends[1], ends[0]] } else { [ends[0], ends[1]] };
                // The heavier leg stays short, so a label is near its source.
                let weight = if closes { 2.0 } else { 4.0 } - at as f64;
                (builder.add_edge(Edge { weight, ..Edge::new(upper, lower) }), is_upward)
            };
            routes.push((Vec::from_iter(stops.windows(2).enumerate().map(leg)), label));
        }
        let layout = graphlay::layout(&builder.build(), &self.options())
            .map_err(|cause| Error::internal(format!("cannot lay out the picture: {cause}")))?;

        let (mut low, mut high) = (layout.bounds.min, layout.bounds.max);
        let (mut lines, mut labels) = (String::new(), String::new());
        for (arrow, (legs, label)) in self.arrows.iter().zip(routes) {
            let legs = legs.into_iter().map(|(leg, is_upward)| {
                let mut points = layout.edges[leg.index()].points.clone();
                if is_upward {
                    points.reverse();
                }
                points
            });
            lines += &arrow.group.around(&stroke(legs.collect()));
            let Some(size) = arrow.label_size() else { continue };
            let source = layout.nodes[arrow.ends[0]];
            let beside = Point::new(
                source.center.x + (source.size.width + size.width) / 2.0 + LOOP + 3.0,
                source.center.y,
            );
            let centre = label.map_or(beside, |label| layout.nodes[label.index()].center);
            let (left, top) = (centre.x - size.width / 2.0, centre.y - size.height / 2.0);
            low.y = low.y.min(top);
            high = Point::new(high.x.max(left + size.width), high.y.max(top + size.height));
            labels += &arrow.label.at(left, top);
        }
        // A node that holds others lies beneath them, and beneath the arrows.
        let mut order = Vec::from_iter(0..self.nodes.len());
        order.sort_by_key(|&at| self.lineage(at).count());
        let boxes = |holds_others: bool| {
            let nodes = order.iter().filter(|&&at| self.holds_others(at) == holds_others);
            let markup = |&at: &usize| {
                self.nodes[at].markup(layout.nodes[at].center, layout.nodes[at].size, holds_others)
            };
            String::from_iter(nodes.map(markup))
        };
        let markup = [boxes(true), lines, labels, boxes(false)].concat();
        let panel = Panel { width: high.x - low.x + 4.0, height: high.y - low.y + 4.0, markup };
        Ok(Panel { markup: panel.at(2.0 - low.x, 2.0 - low.y), ..panel })
    }
}

fn node_id(at: usize) -> NodeId {
    NodeId(at as u32)
}

fn distance(a: Point, b: Point) -> f64 {
    (a.x - b.x).hypot(a.y - b.y)
}

/// The point at `length` from `from`, on the way to `to`.
fn towards(from: Point, to: Point, length: f64) -> Point {
    let part = length / distance(from, to);
    Point::new(from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part)
}

fn pair(point: Point) -> String {
    format!("{:.1} {:.1}", point.x, point.y)
}

/// A path through `points`, with round corners.
fn rounded(points: &[Point]) -> String {
    let Some((&first, &last)) = points.first().zip(points.last()) else { return String::new() };
    let mut path = format!("M{}", pair(first));
    for corner in points.windows(3) {
        let side = |end| towards(corner[1], end, CORNER.min(distance(corner[1], end) / 2.0));
        path += &format!("L{}Q{} {}", pair(side(corner[0])), pair(corner[1]), pair(side(corner[2])));
    }
    format!("{path}L{}", pair(last))
}

/// The lines of one arrow, and its head at the end of the last.
pub(super) fn stroke(mut legs: Vec<Vec<Point>>) -> String {
    for points in legs.iter_mut() {
        points.dedup_by(|a, b| distance(*a, *b) < 0.5);
    }
    let Some([.., before, end]) = legs.last_mut().map(Vec::as_mut_slice) else { return String::new() };
    let (tip, base) = (*end, towards(*end, *before, HEAD));
    *end = towards(tip, *before, (HEAD - 1.0).min(distance(tip, *before) - 0.1));
    let (across, along) = ((base.y - tip.y) * 0.45, (tip.x - base.x) * 0.45);
    let [left, right] =
        [1.0, -1.0].map(|sign| pair(Point::new(base.x + sign * across, base.y + sign * along)));
    let (path, tip) = (String::from_iter(legs.iter().map(|points| rounded(points))), pair(tip));
    format!("<path class=\"line\" d=\"{path}\"/><path class=\"head\" d=\"M{tip}L{left}L{right}Z\"/>")
}
