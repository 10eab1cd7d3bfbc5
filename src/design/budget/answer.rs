//! A weighted test plan as people read it.

use std::fmt;

use super::{Budget, Design, Leaf, Mention, Node, NodeKind, Strategy};
use crate::Setting;
use crate::features::Expr;
use crate::text::{counted, grouped, listed};

/// Nodes below this depth are indented no further.
const MAX_INDENT: usize = 40;

/// How many elements of each kind a design has.
#[derive(Clone, Debug, serde::Serialize)]
pub(super) struct DesignSize {
    actors: usize,
    use_cases: usize,
    realisations: usize,
    packages: usize,
    sequence_diagrams: usize,
    collaboration_diagrams: usize,
    messages: usize,
    links: usize,
    #[serde(skip)]
    diagrams: usize,
}

impl DesignSize {
    pub fn of(design: &Design) -> Self {
        Self {
            actors: design.count(NodeKind::Actor),
            use_cases: design.count(NodeKind::UseCase),
            realisations: design.count(NodeKind::Realisation),
            packages: design.count(NodeKind::Package),
            sequence_diagrams: design.count(NodeKind::Sequence),
            collaboration_diagrams: design.count(NodeKind::Collaboration),
            messages: design.drawn_messages,
            links: design.drawn_links,
            diagrams: design.interactions().count(),
        }
    }
}

impl Budget {
    /// How many test procedures its leaves have together.
    pub fn procedure_count(&self) -> usize {
        self.leaves.iter().map(|leaf| leaf.procedures().count()).sum()
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DesignSize { use_cases, diagrams, messages, .. } = self.design;
        writeln!(
            f,
            "{}, {}, {}",
            counted(use_cases, "use case"),
            counted(diagrams, "diagram"),
            counted(messages, "message")
        )?;
        let stage = format!("stage {} of {}", self.stage, self.last_stage);
        if f.alternate() {
            writeln!(f, "\nWeighted trees at {stage}:\n  weight   final")?;
            self.nodes.iter().try_for_each(|node| write_node(f, node))?;
        }
        if self.strategy != Strategy::NoTests {
            let (tests, percent) = (counted(self.tests, "test"), self.coverage * 100.0);
            writeln!(
                f,
                "\n{tests} at {stage}, with a functional coverage of {percent:.1}%:\n  weight  tests"
            )?;
            self.leaves.iter().try_for_each(|leaf| write_leaf(f, leaf))?;
        }
        write_elements(f, "Out of scope", &self.out_of_scope)?;
        write_elements(f, "Not linked", &self.unlinked)?;
        if !self.is_one_tree && !self.design_trees.is_empty() {
            let names = listed(self.design_trees.iter().map(|tree| format!("`{}`", tree.name)), 8);
            writeln!(f, "\nDesign trees, for {}: {names}", Setting::Tree)?;
        }
        Ok(())
    }
}

fn write_node(f: &mut fmt::Formatter<'_>, node: &Node) -> fmt::Result {
    match node.weight {
        0.0 => write!(f, "{:>8}{:>8}", "-", "-")?,
        weight => write!(f, "{weight:8.4}{:8.4}", node.final_weight)?,
    }
    let depth = if node.depth > MAX_INDENT { format!("(depth {}) ", node.depth) } else { String::new() };
    let remarks = node.remarks();
    let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
    writeln!(f, "  {}{depth}{}{remarks}", "  ".repeat(node.depth.min(MAX_INDENT)), node.name)
}

fn write_leaf(f: &mut fmt::Formatter<'_>, leaf: &Leaf) -> fmt::Result {
    let content = match leaf.capacity {
        Some(_) => counted(leaf.cases.len(), "test case"),
        None => leaf.element.kind.name().into(),
    };
    let when = if leaf.when == Expr::True { String::new() } else { format!(" [{}]", leaf.when) };
    writeln!(f, "{:8.4}{:>7}  {} ({content}){when}", leaf.weight, grouped(leaf.share), leaf.title())
}

fn write_elements(f: &mut fmt::Formatter<'_>, heading: &str, elements: &[Mention]) -> fmt::Result {
    if !elements.is_empty() {
        writeln!(f, "\n{heading}:")?;
    }
    elements.iter().try_for_each(|it| writeln!(f, "  {}: {} `{}`", it.location, it.kind.name(), it.name))
}
