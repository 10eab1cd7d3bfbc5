//! The Hasse diagram of classes of products.

use petgraph::unionfind::UnionFind;

use super::graph::{Arrow, Graph};
use super::node::Node;
use super::panel::{Drawing, Group, Panel};
use super::text::wrap;
use crate::Result;
use crate::refine::Ordering;
use crate::text::{counted, grouped};

const MOST_CLASSES: usize = 64;
const MOST_ARROWS: usize = 200;
/// Unrelated parts of the order stand side by side up to this width.
const ROW_ROOM: f64 = 1200.0;

/// As many classes as there is room for, each after all that it refines.
fn uppermost(ordering: &Ordering) -> Vec<usize> {
    let count = ordering.classes.len();
    let (mut above, mut below) = (vec![0; count], vec![Vec::new(); count]);
    for &(lower, upper) in &ordering.edges {
        above[lower] += 1;
        below[upper].push(lower);
    }
    let (mut waiting, mut arrows) = (above.clone(), 0);
    let mut classes: Vec<_> = (0..count).filter(|&class| above[class] == 0).collect();
    let mut next = 0;
    while next < MOST_CLASSES
        && let Some(&class) = classes.get(next)
    {
        arrows += above[class];
        if arrows > MOST_ARROWS {
            break;
        }
        for &lower in &below[class] {
            waiting[lower] -= 1;
            if waiting[lower] == 0 {
                classes.push(lower);
            }
        }
        next += 1;
    }
    classes.truncate(next);
    classes.sort_unstable();
    classes
}

/// The diagram of some classes, which are in order.
fn diagram(ordering: &Ordering, classes: &[usize], name: &dyn Fn(usize) -> String) -> Result<Panel> {
    let node = |&class: &usize| {
        let count = ordering.classes[class].product_count.as_ref();
        let size = count.map(|count| format!(" · {}", counted(count, "product"))).unwrap_or_default();
        let (name, remarks) = (name(class), vec![format!("class {}{size}", class + 1)]);
        Node { lines: wrap(&name, 150.0, 5), group: Group::new("state", name), remarks, ..Node::default() }
    };
    let arrow = |&(lower, upper): &(usize, usize)| {
        let ends = [classes.binary_search(&lower).ok()?, classes.binary_search(&upper).ok()?];
        let group = Group::new("arrow must", format!("class {} refines class {}", lower + 1, upper + 1));
        Some(Arrow { group, ends, label: Panel::default() })
    };
    let (nodes, arrows) =
        (classes.iter().map(node).collect(), ordering.edges.iter().filter_map(arrow).collect());
    Graph { nodes, arrows, rises: true }.draw()
}

pub(super) fn draw(ordering: &Ordering, name: impl Fn(usize) -> String) -> Result<Drawing> {
    let mut classes = uppermost(ordering);
    let mut related = UnionFind::new(ordering.classes.len());
    for &(lower, upper) in ordering.edges.iter().filter(|edge| classes.binary_search(&edge.0).is_ok()) {
        related.union(lower, upper);
    }
    classes.sort_by_key(|&class| related.find(class));
    let parts = classes.chunk_by(|&a, &b| related.equiv(a, b)).map(|part| diagram(ordering, part, &name));
    let panel = Panel::flow(parts.collect::<Result<_>>()?, ROW_ROOM, 28.0);
    let mut note = String::from(match ordering.edges.len() {
        0 => "No class refines another.",
        _ => "An arrow leads from a class up to one that it refines.",
    });
    if classes.len() < ordering.classes.len() {
        let (drawn, all) = (grouped(classes.len()), grouped(ordering.classes.len()));
        note += &format!(" Drawn: the uppermost {drawn} of {all} classes.");
    }
    Ok(Drawing { panel, note })
}
