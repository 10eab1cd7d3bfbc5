//! Boxes and labelled arrows, laid out in layers from the top down (Sugiyama et al., 1981).
//!
//! A label is a box of its own in the middle of its arrow, so nothing can cover it. That of a loop
//! lies in a margin beside its node.

use graphlay::{
    Direction, Edge, GraphBuilder, LayoutOptions, LoopSide, Margins, NodeId, Point, PortSides, Shape, Size,
};
use petgraph::algo::has_path_connecting;
use petgraph::graph::{DiGraph, NodeIndex};

use super::panel::{Group, Panel, rect, text};
use super::text::{BASELINE, LINE, width};
use crate::formats::syntax::xml::legible;
use crate::{Error, Result};

const DOT: f64 = 12.0;
const HEAD: f64 = 9.0;
/// How far a loop reaches out of its box.
const LOOP: f64 = 24.0;
const GAP: f64 = 20.0;
const CORNER: f64 = 9.0;

/// A box, or a dot if it has no lines.
pub(super) struct Node {
    pub group: Group,
    pub lines: Vec<String>,
    /// A last line in small print.
    pub remark: Option<String>,
}

/// A piece of a line of text, with its class.
pub(super) type Span = (&'static str, String);

/// One of the things that an arrow stands for.
pub(super) struct Label {
    pub group: Group,
    pub lines: Vec<Vec<Span>>,
}

pub(super) struct Arrow {
    pub group: Group,
    pub ends: [usize; 2],
    pub labels: Vec<Label>,
}

/// Arrows point down, or up if the graph `rises`, unless earlier ones force them the other way.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
    pub rises: bool,
}

impl Node {
    fn size(&self) -> Size {
        if self.lines.is_empty() {
            return Size::new(DOT, DOT);
        }
        let widths = self.lines.iter().chain(&self.remark).map(|line| width(line));
        let count = self.lines.len() + usize::from(self.remark.is_some());
        Size::new(widths.fold(24.0, f64::max) + 28.0, count as f64 * LINE + 15.0)
    }

    fn markup(&self, centre: Point) -> String {
        let size = self.size();
        let radius = if self.lines.is_empty() { DOT / 2.0 } else { 10.0 };
        let top = centre.y - size.height / 2.0;
        let mut markup = rect("box", [centre.x - size.width / 2.0, top, size.width, size.height], radius);
        let names = self.lines.iter().map(|line| ("name", line));
        for (at, (class, line)) in names.chain(self.remark.iter().map(|line| ("remark", line))).enumerate() {
            markup += &text(class, centre.x, top + 7.5 + (at as f64 + 0.5) * LINE, line);
        }
        self.group.around(&markup)
    }
}

impl Arrow {
    fn label_size(&self) -> Option<Size> {
        let lines = self.labels.iter().flat_map(|label| &label.lines);
        let widths = lines.clone().map(|line| line.iter().map(|span| width(&span.1)).sum::<f64>());
        Some(Size::new(widths.reduce(f64::max)? + 8.0, lines.count() as f64 * LINE + 2.0))
    }

    fn label_markup(&self, centre: Point) -> String {
        let Some(size) = self.label_size() else { return String::new() };
        let (left, top) = (centre.x - size.width / 2.0, centre.y - size.height / 2.0);
        let (x, mut y) = (left + 4.0, top + 1.0 - LINE / 2.0 + BASELINE);
        let mut line = |spans: &Vec<Span>| {
            let span = |(class, text): &Span| format!("<tspan class=\"{class}\">{}</tspan>", legible(text));
            let spans = String::from_iter(spans.iter().map(span));
            y += LINE;
            format!("<text x=\"{x:.1}\" y=\"{y:.1}\" xml:space=\"preserve\">{spans}</text>")
        };
        let labels =
            self.labels.iter().map(|it| it.group.around(&String::from_iter(it.lines.iter().map(&mut line))));
        rect("paper", [left, top, size.width, size.height], 0.0) + &String::from_iter(labels)
    }
}

impl Graph {
    /// For each arrow, whether it would close a cycle with those before it.
    fn closing(&self) -> Vec<bool> {
        let mut acyclic = DiGraph::<(), ()>::new();
        for _ in self.nodes.iter() {
            acyclic.add_node(());
        }
        let closes = |arrow: &Arrow| {
            let [source, target] = arrow.ends.map(NodeIndex::new);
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
        (spacing.layer_gap, spacing.node_gap, spacing.dummy_gap) = (28.0, GAP, 16.0);
        (spacing.stub, spacing.port_gap, spacing.port_stroke_clear) = (11.0, 12.0, 9.0);
        (spacing.isolated_gap, spacing.isolated_max_columns) = (GAP, 5);
        if self.rises {
            options.routing.style = graphlay::RoutingStyle::Diagonal;
            options.spacing.layer_gap = 56.0;
        }
        options
    }

    /// The room that the node at a position takes, with the label of its loop.
    fn footprint(&self, at: usize) -> graphlay::Node {
        let mut node = graphlay::Node { size: self.nodes[at].size(), ..Default::default() };
        if let Some(label) =
            self.arrows.iter().find(|arrow| arrow.ends == [at, at]).and_then(Arrow::label_size)
        {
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

    pub fn draw(&self) -> Result<Panel> {
        let mut builder = GraphBuilder::new();
        let ids: Vec<NodeId> = (0..self.nodes.len()).map(|at| builder.add_node(self.footprint(at))).collect();
        let mut routes = Vec::new();
        for (arrow, closes) in self.arrows.iter().zip(self.closing()) {
            let [source, target] = arrow.ends.map(|end| ids[end]);
            let label = arrow.label_size().filter(|_| source != target).map(|size| {
                // Lines meet an ellipse in the middle, so one leaves its label where it entered.
                builder.add_node(graphlay::Node { size, shape: Shape::Ellipse, ..Default::default() })
            });
            let stops = Vec::from_iter([Some(source), label, Some(target)].into_iter().flatten());
            let leg = |(at, ends): (usize, &[NodeId])| {
                builder.add_edge(Edge {
                    reverse_for_ranking: source != target && closes != self.rises,
                    // The heavier leg stays short, so a label is near its source.
                    weight: if closes { 2.0 } else { 4.0 } - at as f64,
                    ..Edge::new(ends[0], ends[1])
                })
            };
            routes.push((Vec::from_iter(stops.windows(2).enumerate().map(leg)), label));
        }
        let layout = graphlay::layout(&builder.build(), &self.options())
            .map_err(|cause| Error::internal(format!("cannot lay out the picture: {cause}")))?;

        let (mut low, mut high) = (layout.bounds.min, layout.bounds.max);
        let (mut lines, mut labels) = (String::new(), String::new());
        for (arrow, (legs, label)) in self.arrows.iter().zip(routes) {
            let legs = legs.iter().map(|leg| layout.edges[leg.index()].points.clone()).collect();
            lines += &arrow.group.around(&stroke(legs));
            let Some(size) = arrow.label_size() else { continue };
            let source = layout.nodes[arrow.ends[0]];
            let beside = Point::new(
                source.center.x + (source.size.width + size.width) / 2.0 + LOOP + 3.0,
                source.center.y,
            );
            let centre = label.map_or(beside, |label| layout.nodes[label.index()].center);
            low.y = low.y.min(centre.y - size.height / 2.0);
            high =
                Point::new(high.x.max(centre.x + size.width / 2.0), high.y.max(centre.y + size.height / 2.0));
            labels += &arrow.label_markup(centre);
        }
        let boxes = self.nodes.iter().zip(&layout.nodes).map(|(node, place)| node.markup(place.center));
        let (x, y, boxes) = (2.0 - low.x, 2.0 - low.y, String::from_iter(boxes));
        let markup = format!("<g transform=\"translate({x:.1} {y:.1})\">\n{lines}{labels}{boxes}</g>\n");
        Ok(Panel { width: high.x - low.x + 4.0, height: high.y - low.y + 4.0, markup })
    }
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
